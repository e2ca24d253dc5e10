// Surface detail for close views.

// Value noise from 0 to 1.
float strewn_noise(vec3 at) {
	uvec3 cube = uvec3(ivec3(floor(at)) + 0x10000);
	uvec4 keys = uvec4(cube.x + cube.y * 57u + cube.z * 1013u) + uvec4(0u, 57u, 1013u, 1070u);
	uvec4 near = keys * 0x9e3779b1u;
	uvec4 far = near + 0x9e3779b1u;
	vec3 share = smoothstep(0.0, 1.0, fract(at));
	vec4 edges = mix(vec4((near ^ near >> 15u) * 0x85ebca77u >> 16u), vec4((far ^ far >> 15u) * 0x85ebca77u >> 16u), share.x);
	vec2 faces = mix(edges.xz, edges.yw, share.y);
	return mix(faces.x, faces.y, share.z) / 65535.0;
}

// Three numbers from 0 to 1 for a cube of cellular noise.
vec3 strewn_jitter(vec3 cube) {
	uvec3 whole = uvec3(ivec3(cube) + 0x10000);
	uint key = (whole.x + whole.y * 57u + whole.z * 1013u) * 0x9e3779b1u;
	key = (key ^ key >> 15u) * 0x85ebca77u;
	return vec3(uvec3(key >> 8u, key >> 16u, key >> 24u) & uvec3(255u)) / 255.0;
}

// `normal` on a surface that stands out by some relief. The other arguments are the derivatives of VERTEX and of that relief.
vec3 strewn_bumped(vec3 normal, vec3 step_x, vec3 step_y, vec2 rise) {
	vec3 slope = rise.x * cross(step_y, normal) + rise.y * cross(normal, step_x);
	float facing = dot(cross(step_x, step_y), normal);
	return normalize(normal - slope * sign(facing) / max(abs(facing), 1e-12));
}
