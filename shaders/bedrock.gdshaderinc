// The forms of bare rock that its textures are too small or too coarse for. It needs relief.gdshaderinc.

// Turns noise off the axes, so that its grid does not show on level ground or on a cliff.
const mat3 NOISE_ROTATION = mat3(vec3(0.8, 0.36, -0.48), vec3(-0.6, 0.48, -0.64), vec3(0.0, 0.8, 0.6));

// Turns a point so that the beds of stone dip.
const mat3 BEDDING = mat3(vec3(0.86, 0.22, 0.46), vec3(-0.2, 0.97, -0.1), vec3(-0.47, 0.0, 0.88));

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

// A cliff's crags, as `blocks` gives them, in two of three sizes: the largest give way to the smallest near the camera. Warps bend
// them, and the middle size shows only as far as the rock is `bare`.
vec4 crags(vec3 at, vec3 warp, vec3 broad_warp, float away, float pixel, float bare) {
	const vec4 PLAIN = vec4(0.0, 0.0, 0.0, 1.0);
	at = BEDDING * at + warp;
	vec4 other = PLAIN;
	if (away < 15.0) {
		other = mix(PLAIN, blocks(at / vec3(0.8, 0.5, 0.8), pixel / 0.6), smoothstep(15.0, 6.0, away) * bare);
	} else if (away < 1600.0) {
		vec4 large = blocks((at + broad_warp) / vec3(26.0, 52.0, 26.0), pixel / 16.0);
		other = mix(PLAIN, large, smoothstep(15.0, 60.0, away) * smoothstep(1600.0, 250.0, away));
	}
	vec4 middle = PLAIN;
	if (pixel < 2.0 && bare > 0.0) {
		middle = mix(PLAIN, blocks(at / vec3(4.6, 3.4, 4.6), pixel / 4.0), smoothstep(-1.0, 10.0, away) * bare);
	}
	return vec4(other.xyz * 0.6 + middle.xyz * 0.75, other.w * middle.w);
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

// Ridges and gullies that run down a slope, about one unit apart: their height and their slope along `across`, each from -1 to 1.
vec2 gully_wave(vec2 at, vec2 across) {
	vec2 share = smoothstep(0.0, 1.0, fract(at));
	vec2 sum = vec2(0.0);
	for (int nearby = 0; nearby < 4; nearby++) {
		vec2 corner = vec2(float(nearby & 1), float(nearby >> 1));
		vec3 jitter = strewn_jitter(vec3(floor(at) + corner, 0.0));
		float phase = TAU * (dot(fract(at) - corner, across) * (0.7 + jitter.y * 0.7) + jitter.x);
		vec2 weight = mix(1.0 - share, share, corner);
		sum += vec2(cos(phase), -sin(phase)) * weight.x * weight.y;
	}
	// An even slope that turns quickly makes a sharp crest.
	return vec2(sum.x / max(length(sum), 0.5), clamp(sum.y * 5.0, -1.0, 1.0) * min(length(sum) * 2.0, 1.0));
}

// The gullies that are too small for far pages, each size branching off the last: a slope to add in xy, and a height from about
// -1 to 1. `slope` is the ground's own, and `pixel` the metres that one spans.
vec3 gullies(vec2 at, vec2 slope, float pixel) {
	vec3 sum = vec3(0.0);
	float steepness = smoothstep(0.25, 0.9, length(slope));
	// Three sizes show at once, from about 50 pixels wide down to 3.
	float level = log2(pixel * 2.6) / 1.5;
	for (float octave = 2.0; octave >= 0.0 && steepness > 0.0; octave -= 1.0) {
		float size = exp2((ceil(level) + octave) * 1.5);
		float above = ceil(level) + octave - level;
		vec2 across = normalize(slope + sum.xy * 0.7 + 1e-5).yx * vec2(1.0, -1.0);
		vec2 wave = gully_wave(at / size, across) * smoothstep(0.0, 0.5, above) * smoothstep(3.0, 1.6, above) * smoothstep(260.0, 120.0, size);
		sum += vec3(across * wave.y * 0.42, wave.x * 0.6) * steepness;
	}
	return sum;
}
