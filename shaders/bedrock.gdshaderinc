// The forms of bare rock that its textures are too small or too coarse for. It needs relief.gdshaderinc.

// Turns noise off the axes, so that its grid does not show on level ground or on a cliff.
const mat3 NOISE_ROTATION = mat3(vec3(0.8, 0.36, -0.48), vec3(-0.6, 0.48, -0.64), vec3(0.0, 0.8, 0.6));

// Bedrock split into blocks about one unit wide: the tilt of a block's face, and its brightness, which falls in the joints and
// under the block above. `pixel` is in those units.
vec4 blocks(vec3 at, float pixel) {
	// Joints open and close, or the rock would look like paving.
	float open = smoothstep(0.3, 0.7, strewn_noise(at * 1.3));
	vec3 first = floor(at - 0.5);
	vec2 nearest = vec2(9.0);
	vec3 own = vec3(0.0);
	vec3 offset = vec3(0.0);
	for (int nearby = 0; nearby < 8; nearby++) {
		vec3 cube = first + vec3(float(nearby & 1), float(nearby >> 1 & 1), float(nearby >> 2));
		vec3 jitter = strewn_jitter(cube);
		vec3 apart = at - cube - 0.15 - jitter * 0.7;
		float away = mix(length(apart), max(abs(apart.y), max(abs(apart.x), abs(apart.z))), 0.6);
		if (away < nearest.x) {
			own = fract(jitter * 7.0) - 0.5;
			offset = apart;
		}
		nearest = vec2(min(nearest.x, away), max(nearest.x, min(nearest.y, away)));
	}
	float gap = nearest.y - nearest.x;
	float joint = open * smoothstep(0.05 + pixel, 0.0, gap) * smoothstep(0.25, 0.02, pixel);
	float edge = smoothstep(0.16, 0.0, gap) * (0.25 + 0.75 * open);
	float light = (1.04 + own.x * 0.3) * (1.0 - joint * 0.16) * (1.0 + edge * clamp(offset.y * 0.9, -0.3, 0.18));
	return mix(vec4(0.0, 0.0, 0.0, 1.0), vec4(own * vec3(1.2, 0.9, 1.2) + offset * edge * 1.1, light), smoothstep(0.5, 0.15, pixel));
}

// Bedrock's flakes, grains and lichen, which stay sharp at arm's length on any slope: a height in metres, and a brightness.
// Each fades out before it is smaller than a `pixel`.
vec2 close_stone(vec3 at, float pixel) {
	at = NOISE_ROTATION * at;
	vec3 sharpness = smoothstep(1.0, 0.35, pixel * vec3(9.0, 24.0, 70.0));
	vec3 octaves = (vec3(strewn_noise(at * 7.0), strewn_noise(at * 23.0), strewn_noise(at * 75.0)) - 0.5) * sharpness;
	float layers = strewn_noise(at * vec3(0.9, 2.1, 1.1)) * 5.0 + dot(octaves, vec3(0.75, 0.3, 0.1));
	float edge = smoothstep(0.0, 0.12 + pixel * 6.0, fract(layers));
	float lichen = smoothstep(0.27, 0.33, dot(octaves, vec3(0.8, 0.5, 0.25)));
	float tone = mix(0.72, 1.0, edge) * (1.1 - fract(layers) * 0.14);
	return vec2((floor(layers) + edge) * 0.022 + dot(octaves, vec3(0.018, 0.008, 0.002)), mix(1.0, tone, sharpness.x) * (1.0 + dot(octaves, vec3(0.12, 0.2, 0.3)) + lichen * 0.25));
}
