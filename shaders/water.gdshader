// Water for a level plane: clear over the shallows, with foam at the shore and reflections. It reads the depth buffer, so it
// suits any terrain.
shader_type spatial;
render_mode depth_draw_always;

uniform vec3 deep_color : source_color = vec3(0.03, 0.15, 0.27);
uniform vec3 shallow_color : source_color = vec3(0.12, 0.46, 0.45);
// The depth at which the bed no longer shows, in metres.
uniform float clear_depth : hint_range(0.1, 50.0) = 2.5;
// The depth to which foam reaches.
uniform float foam_depth : hint_range(0.0, 5.0) = 0.6;
uniform float choppiness : hint_range(0.0, 1.0) = 0.35;

#include "water.gdshaderinc"

varying highp vec3 world;

void vertex() {
	world = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
}

void fragment() {
	float away = length(VERTEX);
	float depth = max(world.y - (INV_VIEW_MATRIX * vec4(seen_at(SCREEN_UV, INV_PROJECTION_MATRIX), 1.0)).y, 0.0);
	vec2 fine = ripple(world.zx / vec2(5.0, 3.1), vec2(-130.0, 170.0), TIME);
	vec2 middle = ripple(world.xz / vec2(13.0, 23.0), vec2(110.0, 40.0), TIME);
	vec2 broad = ripple((world.xz + world.zx * vec2(0.5, -0.5)) / 190.0, vec2(14.0, 9.0), TIME);
	vec2 tilt = (fine.yx * 0.5 + middle + broad * 0.6) * choppiness * mix(0.35, 1.0, smoothstep(0.0, 1.5, depth));
	vec3 normal = mat3(VIEW_MATRIX) * normalize(vec3(tilt.x, 1.0, tilt.y));

	// Lines of foam roll in to the shore, and break up.
	float shore = 1.0 - depth / max(foam_depth, 1e-3);
	float lines = sin(depth * 5.5 / max(foam_depth, 0.05) * 2.0 + TIME * TAU / 6.0 + middle.x * 5.0 + broad.y * 9.0);
	float foam = smoothstep(0.62, 0.95, shore * 0.62 + lines * 0.24 * step(0.0, shore) + length(fine) * 0.7 * smoothstep(-0.3, 0.5, shore));

	vec3 ray = reflect(-VIEW, normalize(mix(VIEW_MATRIX[1].xyz, normal, 0.1)));
	// The open sea is too rough to mirror anything.
	vec4 mirrored = away < 2400.0 ? reflection(VERTEX, ray, PROJECTION_MATRIX, INV_PROJECTION_MATRIX) : vec4(0.0);
	mirrored.a *= smoothstep(2400.0, 1500.0, away);
	// From afar those lines are too thin to see, and the surf is wider ones that come and go along the shore.
	float breakers = sin(sqrt(depth) * 5.5 + TIME * TAU / 12.0 + broad.y * 5.0) * 0.5 + 0.5;
	float exposure = smoothstep(-0.6, 0.7, sin(world.x / 90.0 + world.z / 170.0) * sin(world.z / 70.0) + broad.x * 2.5);
	float surf = exp(-depth / max(foam_depth, 1e-3) * 0.4) * mix(0.15, 1.0, exposure) * (0.15 + 0.85 * breakers * breakers) * 0.6;
	foam = mix(foam, surf, smoothstep(300.0, 1000.0, away));
	float fresnel = 0.03 + 0.97 * pow(1.0 - max(dot(normal, VIEW), 0.0), 5.0);
	float shown = mirrored.a * fresnel * (1.0 - foam) * 0.8;

	// The water's edge runs up the beach and back.
	depth = max(depth - 0.07 - 0.05 * sin(TIME * TAU / 6.0 + broad.x * 14.0) - middle.y * 0.08, 0.0);
	float murk = 1.0 - exp(-depth / clear_depth * 2.5);
	// From afar, banks of sand and weed break up the shallows, and lanes of wind show more of the sky.
	float distant = smoothstep(200.0, 900.0, away);
	vec2 lanes = ripple(world.xz / vec2(11000.0, 8000.0) + broad * 0.0015, vec2(0.0), 0.0);
	vec3 tint = mix(shallow_color, deep_color, 1.0 - exp(-depth / clear_depth * 0.45 * exp((lanes.y * 1.6 + 0.4) * distant)));
	tint += vec3(0.003, 0.016, 0.018) * smoothstep(-0.6, 0.7, lanes.x + broad.x * 0.5) * distant;
	// And the swell shows as rows of lighter and darker water.
	vec2 swell = ripple((world.xz + world.zx * vec2(0.6, -0.6)) / vec2(2300.0, 700.0), vec2(0.0, 6.0), TIME);
	tint *= 1.0 + (swell.y * 0.4 + broad.y * 0.5) * distant;
	ALBEDO = mix(tint, vec3(0.85), foam) * (1.0 - shown);
	EMISSION = mirrored.rgb * shown;
	ALPHA = max(max(murk, fresnel), foam * 0.9) * smoothstep(0.0, 0.03, depth);
	NORMAL = normalize(mix(normal, VIEW_MATRIX[1].xyz, distant * mix(0.3, 1.0, smoothstep(8.0, 2.0, depth))));
	ROUGHNESS = mix(mix(0.06, 0.38, smoothstep(30.0, 2000.0, away)), 0.8, foam);
	SPECULAR = 0.35 * (1.0 - mirrored.a * 0.9);
}
