// Where plants have been pushed aside, and where snow has tracks. The addon sets the uniform while there is a StrewnTrampler3D.

// A row that says where its windows are, and then a window of 256 by 256 texels round each camera.
uniform highp sampler2D strewn_trampling : filter_linear, repeat_disable, hint_default_transparent;

// At an X and Z of the world: the direction of the push times its strength, how flat plants are, and how deep a track is.
vec4 strewn_trampled(vec2 at) {
	int windows = int(texelFetch(strewn_trampling, ivec2(0), 0).x * 255.0 + 0.5);
	vec4 found = vec4(0.0);
	float inmost = 0.0;
	for (int window = 0; window < windows; window++) {
		vec4 bytes = round(texelFetch(strewn_trampling, ivec2(window + 1, 0), 0) * 255.0);
		// A block is 3.2 m, and its numbers wrap at 16 bits.
		vec2 blocks = at / 3.2 - (bytes.xz * 256.0 + bytes.yw);
		blocks = at / 3.2 - (bytes.xz * 256.0 + bytes.yw + round(blocks / 65536.0) * 65536.0);
		float inside = 8.0 - max(abs(blocks.x - 8.0), abs(blocks.y - 8.0));
		if (inside > inmost) {
			vec4 texel = textureLod(strewn_trampling, (blocks * 16.0 + vec2(0.0, float(1 + window * 256))) / vec2(256.0, float(1 + windows * 256)), 0.0);
			texel.zw *= smoothstep(0.1, 1.2, inside);
			found = vec4((texel.xy * 2.0 - 1.0) * texel.z, texel.zw);
			inmost = inside;
		}
	}
	return found;
}

// The step in model space of a plant's vertex that is `at`. Only what is low and bends in the wind, by `sway` metres, gives way.
vec3 strewn_trample(vec3 at, float sway, mat4 model) {
	float gives = smoothstep(0.006, 0.02, sway / max(at.y, 0.01)) * smoothstep(2.2, 1.2, at.y) * max(at.y, 0.0);
	if (gives <= 0.0) {
		return vec3(0.0);
	}
	vec4 trampled = strewn_trampled((model * vec4(at, 1.0)).xz);
	return (vec3(trampled.x, 0.0, trampled.y) * mat3(model) / length(model[0].xyz) * 0.6 - vec3(0.0, trampled.z * 0.8, 0.0)) * gives;
}
