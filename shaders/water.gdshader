// Water for a level plane: clear over the shallows, with foam at the shore and reflections. It reads the depth buffer, so it
// suits any terrain.
shader_type spatial;
render_mode depth_draw_always;

uniform vec3 deep_color : source_color = vec3(0.04, 0.17, 0.27);
uniform vec3 shallow_color : source_color = vec3(0.13, 0.38, 0.36);
// The depth at which the bed no longer shows, in metres.
uniform float clear_depth : hint_range(0.1, 50.0) = 2.5;
// The depth to which foam reaches.
uniform float foam_depth : hint_range(0.0, 5.0) = 0.6;
uniform float choppiness : hint_range(0.0, 1.0) = 0.35;
// Steps along a reflected ray, in search of the shore. At 0 it reflects only the sky.
uniform int reflection_steps : hint_range(0, 32) = 12;
// A seamless normal map of ripples.
uniform sampler2D ripples : hint_normal, filter_linear_mipmap_anisotropic, repeat_enable;
uniform sampler2D depth_buffer : hint_depth_texture, filter_nearest, repeat_disable;
uniform sampler2D screen : hint_screen_texture, filter_linear, repeat_disable;

varying highp vec3 world;

void vertex() {
	world = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
}

// What is drawn at a place on the screen, in view space.
vec3 seen_at(vec2 uv, mat4 unproject) {
	float depth = textureLod(depth_buffer, uv, 0.0).r;
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	depth = depth * 2.0 - 1.0;
#endif
	vec4 seen = unproject * vec4(uv * 2.0 - 1.0, depth, 1.0);
	return seen.xyz / seen.w;
}

// Each layer moves a whole number of repeats in the hour after which TIME wraps.
vec2 ripple(vec2 at, vec2 repeats_an_hour, float time) {
	return texture(ripples, at + repeats_an_hour * time / 3600.0).xy * 2.0 - 1.0;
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

	// The ray doubles its stride, so a few steps reach a far shore.
	vec3 ray = reflect(-VIEW, normalize(mix(VIEW_MATRIX[1].xyz, normal, 0.1)));
	vec4 mirrored = vec4(0.0);
	float travelled = 0.5 + away * 0.04;
	for (int index = 0; index < reflection_steps; index++) {
		vec3 at = VERTEX + ray * travelled;
		vec4 clip = PROJECTION_MATRIX * vec4(at, 1.0);
		vec2 uv = clip.xy / clip.w * 0.5 + 0.5;
		vec2 inside = smoothstep(0.5, 0.46, abs(uv - 0.5) - vec2(0.035, 0.0));
		if (at.z > 0.0 || inside.x * inside.y <= 0.0) {
			break;
		}
		float behind = seen_at(uv, INV_PROJECTION_MATRIX).z - at.z;
		if (behind > 0.0) {
			// Halving the last stride finds the point where the ray went behind.
			float stride = travelled * 0.21;
			float found = travelled - stride;
			for (int again = 0; again < 4; again++) {
				clip = PROJECTION_MATRIX * vec4(VERTEX + ray * found, 1.0);
				uv = clip.xy / clip.w * 0.5 + 0.5;
				stride *= 0.5;
				found -= stride * sign(seen_at(uv, INV_PROJECTION_MATRIX).z - VERTEX.z - ray.z * found);
			}
			mirrored = vec4(textureLod(screen, uv, 0.0).rgb, inside.x * inside.y * step(behind, travelled));
			break;
		}
		travelled *= 1.75;
	}
	float fresnel = 0.03 + 0.97 * pow(1.0 - max(dot(normal, VIEW), 0.0), 5.0);
	float shown = mirrored.a * fresnel * (1.0 - foam) * 0.8;

	// The water's edge runs up the beach and back.
	depth = max(depth - 0.07 - 0.05 * sin(TIME * TAU / 6.0 + broad.x * 14.0) - middle.y * 0.08, 0.0);
	float murk = 1.0 - exp(-depth / clear_depth * 2.5);
	ALBEDO = mix(mix(shallow_color, deep_color, 1.0 - exp(-depth / clear_depth * 0.45)), vec3(0.85), foam) * (1.0 - shown);
	EMISSION = mirrored.rgb * shown;
	ALPHA = max(max(murk, fresnel), foam * 0.9) * smoothstep(0.0, 0.03, depth);
	NORMAL = normal;
	ROUGHNESS = mix(mix(0.06, 0.25, smoothstep(30.0, 1500.0, away)), 0.8, foam);
	SPECULAR = 0.35 * (1.0 - mirrored.a * 0.9);
}
