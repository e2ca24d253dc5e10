// What StrewnGround3D draws with, unless it has a material_override: the biomes' vertex colours, mottled,
// with bare stone on steep slopes.
shader_type spatial;

#include "color.gdshaderinc"

// In sRGB.
uniform vec3 cliff_color = vec3(0.42, 0.4, 0.37);
// The slope at which half of the ground is bare.
uniform float cliff_degrees = 39.0;

// In the node's own space, so that the mottling moves with it. A vertex's x and z in that space are its UV.
varying vec3 place;
varying float slope_degrees;

float lattice(vec2 corner) {
	uvec2 whole = uvec2(ivec2(corner) + 0x40000000);
	uint bits = whole.x * 0x9e3779b1u ^ whole.y * 0x85ebca77u;
	bits = (bits ^ (bits >> 15u)) * 0xc2b2ae3du;
	return float(bits >> 8u) / 8388608.0 - 1.0;
}

// Value noise from -1 to 1 with blotches `size` across. It fades to 0 before a blotch is as small as a pixel.
float mottle(vec2 at, float size, float pixel) {
	at = mat2(vec2(0.8, 0.6), vec2(-0.6, 0.8)) * at / size;
	vec2 corner = floor(at);
	vec2 share = smoothstep(0.0, 1.0, at - corner);
	float near = mix(lattice(corner), lattice(corner + vec2(1.0, 0.0)), share.x);
	float far = mix(lattice(corner + vec2(0.0, 1.0)), lattice(corner + 1.0), share.x);
	return mix(near, far, share.y) * (1.0 - smoothstep(0.25, 0.9, pixel / size));
}

void vertex() {
	place = vec3(UV.x, VERTEX.y, UV.y);
	slope_degrees = degrees(acos(clamp(NORMAL.y, 0.0, 1.0)));
}

void fragment() {
	float pixel = length(fwidth(place)) * 0.7;
	float broad = mottle(place.xz, 90.0, pixel) * 0.6 + mottle(place.zx, 23.0, pixel) * 0.4;
	float patchy = mottle(place.xz, 4.7, pixel) * 0.6 + mottle(place.zx, 1.3, pixel) * 0.4;
	float grain = mottle(place.xz, 0.31, pixel) * 0.5 + mottle(place.zx, 0.09, pixel) * 0.5;

	vec3 soil = COLOR.rgb * (1.0 + vec3(0.2, 0.1, 0.06) * broad + vec3(0.12, 0.08, 0.06) * patchy + 0.09 * grain);
	float beds = mottle(vec2(place.y + 5.0 * broad, (place.x + place.z) * 0.12), 3.0, pixel);
	// Stone under dark ground is dark too.
	vec3 stone = mix(cliff_color, COLOR.rgb, 0.15) * min(dot(COLOR.rgb, vec3(1.1)), 1.0);
	stone *= 1.0 + 0.1 * beds + 0.1 * patchy + 0.08 * grain + 0.16 * broad;
	float bare = smoothstep(-2.5, 2.5, slope_degrees - cliff_degrees + 8.0 * broad + 5.0 * patchy);

	// Crags on the stone: the surface is lit as if it stood out by this many metres.
	float crags = 7.0 * abs(mottle(place.xy, 47.0, pixel * 2.0) + mottle(place.zy, 41.0, pixel * 2.0));
	crags += 1.5 * abs(mottle(place.xy, 9.0, pixel * 2.0) + mottle(place.zy, 11.0, pixel * 2.0)) + 0.25 * beds;
	vec3 across = cross(dFdy(VERTEX), NORMAL);
	vec3 down = cross(NORMAL, dFdx(VERTEX));
	float area = dot(dFdx(VERTEX), across);
	NORMAL = normalize(abs(area) * NORMAL - sign(area) * bare * (dFdx(crags) * across + dFdy(crags) * down));

	ALBEDO = strewn_albedo(mix(soil, stone, bare), OUTPUT_IS_SRGB);
	ROUGHNESS = 1.0;
	SPECULAR = 0.1;
}
