// Metal panels, seams, machinery and lights, with no texture and no UVs. It is laid along each face, in the mesh's own metres.
//
// Everything is hashed from a panel's whole-number place, so nothing repeats. Each feature is averaged over the pixel, and goes to
// its mean as it gets too small to see, so nothing shimmers.
shader_type spatial;

uniform vec3 color : source_color = vec3(0.5, 0.53, 0.56);
// The height of the largest panels, in metres.
uniform float scale : hint_range(0.01, 100.0) = 3.0;
// Their width, over that.
uniform float stretch : hint_range(0.05, 20.0) = 1.0;
// How many times finer each layer of detail is than the last.
uniform float lacunarity : hint_range(1.0, 8.0) = 2.0;
// At 0 the panels are an even grid.
uniform float randomness : hint_range(0.0, 1.0) = 1.0;
// The shares of panels that are machinery, and that have a light.
uniform float machinery : hint_range(0.0, 1.0) = 0.3;
uniform float lights : hint_range(0.0, 1.0) = 0.1;
uniform vec3 emission_1 : source_color = vec3(0.25, 0.85, 1.0);
uniform vec3 emission_2 : source_color = vec3(1.0, 0.65, 0.25);
// How dark the seams are, and how many metres of shadow each panel's upper edge casts.
uniform float shadow_factor : hint_range(0.0, 1.0) = 0.6;
uniform float shadow_offset : hint_range(0.0, 1.0) = 0.04;
uniform float metallic : hint_range(0.0, 1.0) = 0.3;
// How much the whole surface shines, as a lamp or a screen does.
uniform float glow : hint_range(0.0, 16.0) = 0.0;
// The lights pulse by this many seconds, plus the clock times `time_scale`.
uniform float time = 0.0;
uniform float time_scale = 1.0;

varying vec2 spot;

vec4 rolls(ivec2 cell, int purpose) {
	uvec2 own = uvec2(cell + 16777216);
	uint bits = own.x * 2654435761u ^ (own.y * 40503u + uint(purpose)) * 2246822519u;
	bits = (bits ^ bits >> 15u) * 739982445u;
	bits = (bits ^ bits >> 13u) * 695872825u;
	bits ^= bits >> 16u;
	return vec4(uvec4(bits, bits >> 8u, bits >> 16u, bits >> 24u) & uvec4(255u)) / 256.0;
}

// The share of a pixel that is within `reach` of a line, when it is `away` from that.
float band(float away, float reach, float pixel) {
	return max(min(away + pixel, reach) - max(away - pixel, -reach), 0.0) / (2.0 * pixel);
}

// 1 for something of that size that can be made out, and 0 for what cannot.
float seen(float size, float pixel) {
	return smoothstep(pixel * 1.5, pixel * 5.0, size);
}

// A value about 0 for each cell of a grid, which goes to 0 at the cell's edge.
float blocks(vec2 at, vec2 size, int purpose, float pixel) {
	vec2 inset = (0.5 - abs(fract(at / size) - 0.5)) * size;
	float sharp = smoothstep(0.0, pixel * 1.5, min(inset.x, inset.y));
	return (rolls(ivec2(floor(at / size)), purpose).x - 0.5) * sharp * seen(min(size.x, size.y), pixel);
}

float smudges(vec2 at) {
	ivec2 cell = ivec2(floor(at));
	vec2 share = smoothstep(0.0, 1.0, fract(at));
	float low = mix(rolls(cell, 1).x, rolls(cell + ivec2(1, 0), 1).x, share.x);
	return mix(low, mix(rolls(cell + ivec2(0, 1), 1).x, rolls(cell + ivec2(1, 1), 1).x, share.x), share.y) - 0.5;
}

// What multiplies the colour of a panel of machinery: a grille, pipes or a heap of boxes. `at` is from its middle.
float works(vec2 at, vec2 size, vec4 own, float pixel) {
	float pitch = min(size.x, size.y) / (lacunarity * 2.0);
	if (own.x < 0.3) {
		float slat = fract(at.y / pitch * 2.5);
		return 0.55 + 0.45 * sin(slat * TAU) * seen(pitch * 0.25, pixel);
	} else if (own.x < 0.55) {
		vec2 along = size.x > size.y ? at : at.yx;
		float pipe = cos(along.y / pitch * TAU);
		float joint = band((fract(along.x / pitch * 0.3 + own.y) - 0.5) * pitch / 0.3, pitch * 0.12, pixel);
		return 0.55 + (0.5 * pipe + joint * 0.3 * (1.0 + pipe)) * seen(pitch * 0.6, pixel);
	}
	float sum = 0.55;
	for (int layer = 0; layer < 3; layer++) {
		vec2 cell = vec2(pitch * 2.0, pitch * 1.3);
		sum += blocks(at + own.yz * 40.0, layer == 1 ? cell.yx : cell, 20 + layer, pixel) * (0.7 - 0.18 * float(layer));
		pitch /= lacunarity;
	}
	return max(sum, 0.1);
}

void vertex() {
	vec3 across = abs(NORMAL.y) > 0.99 ? vec3(1.0, 0.0, 0.0) : normalize(cross(vec3(0.0, 1.0, 0.0), NORMAL));
	// Each face is shifted, so that no two are alike.
	spot = vec2(dot(VERTEX, across) + dot(VERTEX, NORMAL) * 1.37 + dot(NORMAL, vec3(23.0, 0.0, 41.0)), dot(VERTEX, cross(NORMAL, across)));
}

void fragment() {
	float pixel = max(max(length(dFdx(spot)), length(dFdy(spot))) * 0.75, 1e-5);
	vec2 size = vec2(stretch, 1.0) * scale;
	vec2 at = spot;
	at.x += rolls(ivec2(0, int(floor(at.y / size.y))), 2).x * size.x * min(randomness * 4.0, 1.0);
	ivec2 cell = ivec2(floor(at / size));
	at -= vec2(cell) * size;

	// It is cut in two, up to four times. `branch` says which part this is.
	int branch = 1;
	for (int cut = 0; cut < 4; cut++) {
		vec4 dice = rolls(cell, 100 + branch);
		if (cut > 1 && dice.x >= randomness * 0.62) {
			break;
		}
		vec2 way = size.x / stretch > size.y * mix(1.0, 0.5 + dice.z, randomness) ? vec2(1.0, 0.0) : vec2(0.0, 1.0);
		float first = dot(size, way) * (0.5 + (dice.y - 0.5) * 0.55 * randomness);
		bool is_second = dot(at, way) > first;
		at -= way * first * float(is_second);
		size = mix(size, is_second ? size - first : vec2(first), way);
		branch = branch * 2 + int(is_second);
	}
	vec4 own = rolls(cell, 200 + branch);
	vec4 more = rolls(cell, 300 + branch);
	vec2 middle = at - size * 0.5;
	vec2 insets = size * 0.5 - abs(middle);
	float inset = min(insets.x, insets.y);
	float least = min(size.x, size.y);
	float seam = min(scale * 0.004, 0.02);
	// All that is the panel's own goes to the mean at its edge, so no step between panels is ever drawn.
	float clear = seen(scale * min(stretch, 1.0) * 0.3, pixel);
	float within = smoothstep(0.0, pixel * 1.5, inset) * clear;

	float tone = 1.0 + (own.x - 0.5) * 0.5 * min(shadow_factor * 2.0, 1.0);
	float frame = least * 0.09;
	float inner = clamp((inset - frame) / (2.0 * pixel) + 0.5, 0.0, 1.0);
	vec3 shine = vec3(0.0);
	if (own.y < machinery) {
		float lip = smoothstep(0.0, shadow_offset * 2.0 + pixel * 2.0, size.y - frame - at.y);
		tone *= mix(1.0, works(middle, size, more, pixel) * mix(1.0 - shadow_factor, 1.0, lip), inner);
	} else {
		float rivet = band(length(insets - seam * 5.0), seam * 1.3, pixel) * seen(seam * 4.0, pixel);
		tone *= 1.0 - rivet * 0.5 * min(metallic * 4.0, 1.0);
	}
	if (own.z < lights) {
		vec2 along = size.x > size.y ? middle : middle.yx;
		float length_seen = band(abs(along.x), max(size.x, size.y) * 0.34, pixel);
		float pulse = 0.85 + 0.15 * sin((time + TIME * time_scale) * (1.0 + more.z * 2.0) + more.w * TAU);
		tone *= 1.0 - 0.75 * band(abs(along.y), least * 0.12, pixel) * band(abs(along.x), max(size.x, size.y) * 0.37, pixel);
		shine = (own.w < 0.65 ? emission_1 : emission_2) * pulse * band(abs(along.y), least * 0.055, pixel) * length_seen;
	}
	tone *= 1.0 - shadow_factor * 0.55 * band(size.y - at.y, shadow_offset, pixel);
	tone *= 1.0 + shadow_factor * 0.5 * band(at.y, seam * 2.5, pixel);
	tone = mix(1.0 - machinery * 0.3, tone, within);
	tone *= 1.0 - min(shadow_factor * 1.5, 1.0) * mix(0.03, band(inset, seam, pixel), clear);
	for (int layer = 1; layer < 3; layer++) {
		float wide = scale * pow(lacunarity + 2.0, float(layer));
		// Each row of these has its own start and width, so no lattice shows.
		vec2 row = rolls(ivec2(layer, int(floor(spot.y / wide))), 3).xy;
		vec2 block = vec2((0.8 + row.y * 2.0) * stretch, 1.0) * wide;
		tone *= 1.0 + 0.45 * randomness * shadow_factor * blocks(spot + vec2(row.x * block.x, 0.0), block, 10 + layer, pixel);
	}
	float grime = smudges(spot * vec2(2.3, 0.7)) * seen(0.4, pixel) + smudges(spot * vec2(31.0, 17.0)) * 0.35 * seen(0.03, pixel);
	grime += smudges(spot * vec2(90.0, 230.0)) * 0.45 * seen(0.006, pixel);
	tone *= 1.0 + grime * mix(0.2, 0.34, min(metallic * 4.0, 1.0));
	shine = mix(mix(emission_1, emission_2, 0.35) * lights * 0.05, shine, within) * 2.2;

	// The Compatibility renderer takes its colours as sRGB.
	vec3 albedo = color * (OUTPUT_IS_SRGB ? pow(max(tone, 0.0), 0.4545) : tone);
	ALBEDO = albedo;
	EMISSION = shine + albedo * glow;
	METALLIC = metallic;
	ROUGHNESS = mix(0.9, 0.55, min(metallic * 3.0, 1.0)) + grime * 0.15;
}
