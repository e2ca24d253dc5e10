// A flock that wheels round its node. Each instance is one bird, folded from a 1 m plane with five vertices across.
shader_type spatial;
render_mode skip_vertex_transform, cull_disabled;

#include "relief.gdshaderinc"

uniform vec3 color : source_color = vec3(0.1, 0.1, 0.12);
// In metres.
uniform float wingspan = 1.3;
uniform float flock_radius = 26.0;

void vertex() {
	vec3 own = strewn_jitter(vec3(float(INSTANCE_ID), 1.0, 0.0));
	// Laps and wingbeats are whole numbers in the hour after which TIME wraps.
	float hours = TIME / 3600.0;
	float angle = TAU * (fract(hours * floor(130.0 + own.x * 70.0)) + own.y);
	vec3 outward = vec3(cos(angle), 0.0, sin(angle));
	vec3 forward = vec3(-outward.z, 0.0, outward.x);
	vec3 across = normalize(outward + vec3(0.0, 0.2 + own.z * 0.4, 0.0));
	vec3 centre = (outward * mix(1.0, 0.45, own.x) + vec3(own.z - 0.5, own.z * 0.4 + sin(angle * 2.0 + own.x * 9.0) * 0.05, own.y - 0.5) * 0.7) * flock_radius;

	float along_wing = abs(VERTEX.x) * 2.0;
	float flapping = smoothstep(-0.4, 0.2, sin(angle * 3.0 + own.z * TAU));
	float lift = 0.15 + 0.55 * flapping * sin(TAU * (fract(hours * 9000.0) + own.y * 7.0) - along_wing);
	float chord = along_wing < 0.25 ? 0.36 : (along_wing < 0.75 ? 0.2 : 0.02);
	vec3 shape = across * VERTEX.x + forward * (VERTEX.z * chord + along_wing * (0.3 - along_wing * 0.42));
	shape += cross(forward, across) * along_wing * (lift * 0.5 + 0.2 * (1.0 - along_wing));
	VERTEX = (MODELVIEW_MATRIX * vec4(0.0, 0.0, 0.0, 1.0)).xyz + mat3(VIEW_MATRIX) * (centre + shape * wingspan);
	NORMAL = VIEW_MATRIX[1].xyz;
}

void fragment() {
	ALBEDO = color;
	ROUGHNESS = 1.0;
}
