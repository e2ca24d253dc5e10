// The rivers and lakes of a StrewnGround3D. COLOR is the flow in x and z, from -1 to 1, and the fall in one metre.
// UV is x and z in metres. UV2 is the distance from the water's edge, which is negative in the water, and the bed's depth.
shader_type spatial;
render_mode depth_draw_always;

uniform vec3 deep_color : source_color = vec3(0.06, 0.16, 0.17);
uniform vec3 shallow_color : source_color = vec3(0.16, 0.33, 0.3);
// The depth at which the bed no longer shows, in metres.
uniform float clear_depth : hint_range(0.1, 50.0) = 1.1;
// Metres a second, on a gentle reach.
uniform float speed : hint_range(0.0, 5.0) = 0.7;

#include "water.gdshaderinc"

void vertex() {
	// Far ground is coarse and would bury a river, so far water is drawn nearer along its own ray.
	vec4 seen = MODELVIEW_MATRIX * vec4(VERTEX, 1.0);
	float pull = 0.045 * smoothstep(60.0, 500.0, length(seen.xyz));
	POSITION = PROJECTION_MATRIX * vec4(seen.xy * (PROJECTION_MATRIX[3].w == 0.0 ? 1.0 - pull : 1.0), seen.z * (1.0 - pull), 1.0);
}

// Ripples that drift with the flow. Two copies take turns, and each starts again while it is hidden.
vec2 carried(vec2 at, vec2 velocity, float size, float time) {
	vec2 phases = fract(time / 2.0 + vec2(0.0, 0.5));
	vec2 first = texture(ripples, (at - velocity * (phases.x - 0.5) * 2.0) / size).xy;
	vec2 second = texture(ripples, (at - velocity * (phases.y - 0.5) * 2.0) / size + 0.37).xy;
	return mix(first, second, abs(phases.x * 2.0 - 1.0)) * 2.0 - 1.0;
}

void fragment() {
	float away = length(VERTEX);
	float fall = COLOR.b;
	vec2 flow = COLOR.rg * 2.0 - 1.0;
	float current = length(flow);
	vec3 up = VIEW_MATRIX[1].xyz;
	float measured = max(dot(VERTEX - seen_at(SCREEN_UV, INV_PROJECTION_MATRIX), up), 0.0);
	float depth = mix(measured, UV2.y + 0.4, smoothstep(50.0, 140.0, away));

	vec2 velocity = flow * speed * (1.0 + 14.0 * min(fall, 0.25));
	vec2 fine = carried(UV, velocity, 2.3, TIME);
	vec2 broad = carried(UV, velocity * 0.8, 8.0, TIME + 0.6);
	vec2 still = ripple(UV / vec2(7.0, 11.0), vec2(70.0, 40.0), TIME);
	float rapids = smoothstep(0.035, 0.22, fall);
	vec2 tilt = mix(still * 0.12, (fine * 0.6 + broad) * (0.25 + 0.5 * rapids), current);
	vec3 normal = normalize(NORMAL + mat3(VIEW_MATRIX) * vec3(tilt.x, 0.0, tilt.y));

	// Foam gathers at drops, and in flecks along the banks.
	float churn = rapids * 0.62 + 0.25 * current * smoothstep(0.16, 0.0, measured) * smoothstep(60.0, 20.0, away);
	float foam = smoothstep(0.62, 1.05, churn + length(fine) * 0.8 + (broad.x + broad.y) * 0.5 * churn) * smoothstep(0.0, 0.2, churn);
	// Flecks of it drift downstream in lanes.
	foam = max(foam, 0.55 * current * smoothstep(0.1, 0.3, broad.x) * smoothstep(0.16, 0.3, fine.y + still.x * 0.3));
	foam = mix(foam, rapids * 0.12, smoothstep(60.0, 250.0, away));

	vec4 mirrored = reflection(VERTEX, reflect(-VIEW, normalize(mix(up, normal, 0.25 + 0.3 * current))), PROJECTION_MATRIX, INV_PROJECTION_MATRIX);
	// Far off, one ray would paint a whole lake with whatever it met.
	mirrored.a *= mix(1.0, 0.55, smoothstep(1000.0, 3000.0, away));
	float fresnel = 0.08 + 0.92 * pow(1.0 - max(dot(normal, VIEW), 0.0), 4.0);
	float shown = mirrored.a * fresnel * (1.0 - foam) * 0.9;
	// From afar a lake has pale shallows, and lanes where the wind roughens it and it shows more of the sky.
	float distant = smoothstep(150.0, 700.0, away);
	vec2 gusts = ripple(UV / vec2(5200.0, 2600.0) + still * 0.004, vec2(1.0, 0.0), TIME);
	depth = mix(depth, depth * smoothstep(4.0, -30.0, UV2.x + gusts.y * 20.0) + 0.3, distant * (1.0 - current));
	vec3 sheen = vec3(0.01, 0.034, 0.085) * smoothstep(-0.6, 0.6, gusts.x + fresnel * 0.3) * smoothstep(0.0, -30.0, UV2.x) * distant;
	sheen += vec3(0.012, 0.03, 0.02) * smoothstep(-45.0, 0.0, UV2.x + gusts.y * 60.0) * smoothstep(600.0, 1600.0, away) * (1.0 - current);
	float murk = 1.0 - exp(-depth / clear_depth * 2.5);
	ALBEDO = mix(mix(shallow_color, deep_color, 1.0 - exp(-depth / clear_depth * 1.2)) + sheen, vec3(0.85), foam) * (1.0 - shown);
	float opacity = max(max(murk, fresnel), foam * 0.9);
	// Near ripples bend the view of the bed, so there the water draws the bed itself.
	vec2 bent = SCREEN_UV + tilt * min(measured, 0.3) * 7.0 / (away + 3.0);
	bent = seen_at(bent, INV_PROJECTION_MATRIX).z < VERTEX.z ? bent : SCREEN_UV;
	float cover = mix(opacity, 1.0, smoothstep(30.0, 15.0, away));
	float bed_share = 1.0 - opacity / cover;
	// The sides of ripples that face away catch the sky, which a ray on the screen mostly misses.
	float glint = smoothstep(0.0, 0.11, -dot(normal - NORMAL, VIEW)) * current * smoothstep(120.0, 30.0, away);
	ALBEDO = ALBEDO * (1.0 - bed_share) + vec3(0.15, 0.2, 0.25) * glint;
	EMISSION = mirrored.rgb * shown * (1.0 - bed_share) + textureLod(screen, bent, 0.0).rgb * vec3(0.9, 0.92, 0.72) * bed_share;
	ALPHA = cover * smoothstep(0.0, 0.04, depth) * smoothstep(0.8, 0.2, UV2.x);
	NORMAL = normal;
	AO = 1.0 - 0.5 * distant * current;
	ROUGHNESS = mix(mix(0.07, 0.36, smoothstep(30.0, 1500.0, away)), 0.8, foam);
	SPECULAR = mix(0.35, 0.24, distant) * (1.0 - mirrored.a * 0.9);
}
