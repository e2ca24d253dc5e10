// What StrewnRuins3D draws with, unless it has a material_override: beds in the rock, courses in the walls, stains that
// run down them, and dust on all that faces up. It has no texture.
shader_type spatial;

#include "color.gdshaderinc"
#include "season.gdshaderinc"

// In sRGB.
uniform vec3 dust_color = vec3(0.7, 0.58, 0.43);
// The share of the ambient light that reaches the deep underground.
uniform float buried_light = 0.1;

// Materials, by their numbers.
const int ROCK = 0;
const int SAND = 1;
const int MASONRY = 2;
const int CONCRETE = 3;
const int IRON = 4;
const int INTERIOR = 5;
const int BROKEN = 6;
const int RUBBLE = 7;
const int GLASS = 8;
const int MACHINE = 10;
const int CORE = 11;
const int BACKROOMS = 17;
const int BACKFILL = 18;
const int SECTION = 20;

// In the node's own space, so that the pattern moves with it.
varying vec3 place;
varying vec3 facing;
varying flat int material;

float lattice(vec3 corner) {
	uvec3 whole = uvec3(ivec3(corner) + 0x100000);
	uint bits = whole.x * 0x9e3779b1u ^ whole.y * 0x85ebca77u ^ whole.z * 0x27d4eb2fu;
	bits = (bits ^ (bits >> 15u)) * 0xc2b2ae3du;
	return float(bits >> 8u) / 8388608.0 - 1.0;
}

// Value noise from -1 to 1 with lumps of that `size`. It fades to 0 before a lump is as small as a pixel.
float lumps(vec3 at, vec3 size, float pixel) {
	at.xz = mat2(vec2(0.8, 0.6), vec2(-0.6, 0.8)) * at.xz;
	vec3 corner = floor(at / size);
	vec3 share = smoothstep(0.0, 1.0, at / size - corner);
	vec2 on = vec2(0.0, 1.0);
	vec4 low = vec4(lattice(corner), lattice(corner + on.yxx), lattice(corner + on.xxy), lattice(corner + on.yxy));
	vec4 high = vec4(lattice(corner + on.xyx), lattice(corner + on.yyx), lattice(corner + on.xyy), lattice(corner + 1.0));
	vec4 sheet = mix(low, high, share.y);
	vec2 row = mix(sheet.xz, sheet.yw, share.x);
	return mix(row.x, row.y, share.z) * (1.0 - smoothstep(0.25, 0.9, pixel / min(size.x, size.y)));
}

// For blocks of that `size` in staggered courses: a tint from -1 to 1, and how much of the pixel is joint.
vec2 courses(vec3 at, vec3 up, vec3 size, float joint, float pixel) {
	at = at / size + 0.137;
	at.xz += lattice(vec3(0.0, floor(at.y), 0.0));
	// A joint that lies along the face does not show.
	vec3 across = sqrt(max(1.0 - up * up, 0.0));
	vec3 away = (0.5 - abs(fract(at) - 0.5)) * size / max(across, 0.01) + step(across, vec3(0.3)) * 99.0;
	float line = 1.0 - smoothstep(0.0, joint + pixel, min(away.x, min(away.y, away.z)));
	float is_seen = 1.0 - smoothstep(0.3, 0.9, pixel / size.y);
	return vec2(lattice(floor(at)), line * joint / (joint + pixel * 0.5)) * is_seen;
}

void vertex() {
	place = VERTEX;
	facing = NORMAL;
	material = int(UV.x + 0.5);
}

void fragment() {
	float pixel = length(fwidth(place)) * 0.7;
	vec3 up = normalize(facing);
	float depth = UV2.x;
	float broad = lumps(place, vec3(61.0), pixel);
	float patchy = lumps(place, vec3(9.0), pixel) * 0.6 + lumps(place.zxy, vec3(2.3), pixel) * 0.4;
	float grain = lumps(place, vec3(0.47), pixel) * 0.6 + lumps(place.zxy, vec3(0.11), pixel) * 0.4;

	vec3 color = COLOR.rgb * (1.0 + 0.09 * broad + 0.09 * patchy + 0.07 * grain);
	float relief = 0.25 * patchy + 0.008 * grain;
	float dust = smoothstep(0.62, 0.95, up.y + 0.16 * patchy + 0.1 * broad);
	if (material == ROCK || material == SECTION) {
		vec3 bed = vec3(0.0, place.y + 2.5 * broad + 0.7 * patchy, 0.0);
		float thick = lumps(bed, vec3(8.0), pixel);
		float thin = lumps(bed, vec3(1.7), pixel);
		color *= 1.0 + vec3(0.12, 0.19, 0.22) * thick + 0.12 * thin;
		relief += (0.5 * thin + 1.6 * thick) * (1.0 - dust) + 0.3 * patchy;
		// The wind has swept some of the plain bare.
		dust *= smoothstep(-0.55, 0.1, broad * 0.7 + 0.35 * patchy + lumps(place, vec3(230.0), pixel)) * 0.55 + 0.35;
	} else if (material == RUBBLE || material == BROKEN) {
		vec2 stones = courses(place + vec3(1.4, 1.1, -1.2) * patchy * 2.0, up, vec3(4.1, 2.6, 3.3), 0.3, pixel);
		color *= (1.0 + 0.2 * stones.x) * (1.0 - 0.5 * stones.y);
		relief += 0.6 * patchy;
		dust *= 0.5;
	} else if (material != SAND && material != GLASS) {
		bool is_lining = material > GLASS;
		vec3 size = material == MASONRY ? vec3(8.0, 4.0, 8.0) : material == CONCRETE ? vec3(31.0, 3.4, 31.0) : vec3(4.0, 12.0, 4.0);
		vec2 blocks = courses(place, up, size, material == MASONRY ? 0.16 : is_lining ? 0.035 : 0.07, pixel);
		if (is_lining && material != CORE && material != BACKROOMS && material != BACKFILL && material != MACHINE) {
			// Linings are grey, with a band of their system's colour above each floor of the lattice.
			float band = 1.0 - smoothstep(-pixel, pixel, abs(mod(place.y, 12.0) - 2.2) - 0.7);
			color = mix(color, vec3(dot(color, vec3(0.36))), 0.72 * (1.0 - band)) * (1.0 - 0.22 * band);
		}
		float runs = lumps(place, vec3(5.0, 70.0, 5.0), pixel) * 0.6 + lumps(place, vec3(1.3, 26.0, 1.3), pixel) * 0.4;
		float stain = smoothstep(-0.1, 0.8, runs * (1.0 - abs(up.y)) + 0.45 * broad + 0.2 * patchy);
		color *= (1.0 + (material == MASONRY ? 0.075 : 0.035) * blocks.x) * (1.0 - 0.45 * blocks.y);
		color = mix(color, material == IRON ? vec3(0.42, 0.27, 0.19) : color * vec3(0.64, 0.6, 0.56), stain * 0.8);
		relief *= 0.35;
		dust = max(dust * 0.75, 0.55 * smoothstep(-26.0, 2.0, depth + 9.0 * runs));
	}
	float buried = material == SECTION ? 0.0 : smoothstep(2.0, material < IRON || material == GLASS ? 160.0 : 50.0, depth);
	dust *= material == GLASS ? 0.3 : 1.0 - 0.85 * smoothstep(0.0, 0.8, buried);
	color = mix(color, dust_color * (1.0 + vec3(0.07, 0.09, 0.11) * broad + 0.05 * patchy + 0.06 * grain), dust);

	if (material <= SAND) {
		float ripples = sin(dot(place.xz, vec2(5.2, -3.9)) + 9.0 * patchy) * (1.0 - smoothstep(0.05, 0.3, pixel));
		relief += 0.016 * ripples * dust;
	}

	vec3 across = cross(dFdy(VERTEX), NORMAL);
	vec3 down = cross(NORMAL, dFdx(VERTEX));
	float area = dot(dFdx(VERTEX), across);
	NORMAL = normalize((abs(area) + 1e-12) * NORMAL - sign(area) * (dFdx(relief) * across + dFdy(relief) * down));

	ALBEDO = strewn_albedo(color, OUTPUT_IS_SRGB);
	EMISSION = material == CORE ? ALBEDO * 1.3 : vec3(0.0);
	AO = mix(material == INTERIOR ? 0.45 : 0.82 + 0.18 * up.y, buried_light, buried);
	ROUGHNESS = material == GLASS ? 0.35 : 0.95;
	SPECULAR = material == GLASS ? 0.5 : 0.1;
	if (material != INTERIOR && depth < 2.0) {
		STREWN_WEATHER;
	}
}
