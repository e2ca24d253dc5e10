// What StrewnGround3D draws with, unless it has a material_override.
//
// Pages give the ground's colour, normal and material weights. The two chief materials add their textures, blended by height.
// Each has two samples: at two offsets that noise picks, which hides repeats, or on bedrock and steep banks from two sides, so that
// they do not stretch. A pixel makes at most 20 fetches: 5 for its page, 3 of noise, 8 for materials, 3 more for bedrock and 1 for shadows.
// Within 16 m, bare ground makes up to 8 more for parallax.
shader_type spatial;

#include "color.gdshaderinc"
#include "relief.gdshaderinc"
#include "bedrock.gdshaderinc"
#include "surface.gdshaderinc"
#include "sunlight.gdshaderinc"
#include "season.gdshaderinc"
#include "trampling.gdshaderinc"

// Two layers for each material: sRGB colour with height, and roughness with a normal's y and x in g and a.
uniform sampler2DArray textures : filter_linear_mipmap_anisotropic, repeat_enable;
// Each material's mean colour, and its repeats in a metre, which are negative for bedrock and 0 until it has textures.
uniform vec4 materials[32];
uniform sampler2D variation : filter_linear_mipmap_anisotropic, repeat_enable;
// A bit for each material that is fallen needles.
uniform uint needle_materials = 0u;
// How far grass is drawn, or 0.
uniform float grass_distance = 0.0;
// For ground that has no page: the sRGB colour of bare stone, and the slope at which half of the ground is bare.
uniform vec3 cliff_color = vec3(0.42, 0.4, 0.37);
uniform float cliff_degrees = 39.0;

// The distances over which a far forest's canopy rises, and its height.
const vec3 CANOPY = vec3(4600.0, 6000.0, 14.0);

// The depth of a texture's relief, as a share of its width.
const float RELIEF_DEPTH = 0.018;

// In the node's own space.
varying highp vec3 place;
varying highp vec3 world;
varying flat highp vec4 centre;
varying float slope_degrees;
// The share of the sun, and of the ground that looks like grass.
varying vec2 lighting;
// The normal without the textures' relief, in view space.
varying vec3 plain_normal;
// The green of its linear colour, without the textures.
varying float paleness;

// The directions across and down a texture, each as long as its repeats in a metre, and its offset.
struct Projection {
	vec3 across;
	vec3 down;
	vec2 offset;
};

// A material at one pixel. `tilt` is added to the ground's normal.
struct Detail {
	vec4 color;
	vec3 tilt;
	float roughness;
};

void vertex() {
	world = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
	place = (strewn_to_ground * vec4(world, 1.0)).xyz;
	centre = strewn_nearest_centre(place.xz);
	// Where the last trees fade out, the ground under a forest rises to the height of its crowns.
	float remoteness = smoothstep(CANOPY.x, CANOPY.y, distance(world, MAIN_CAM_INV_VIEW_MATRIX[3].xyz));
	vec4 page = remoteness > 0.0 ? strewn_page(place.xz, centre) : vec4(0.0);
	if (page.x > 0.0) {
		VERTEX.y += CANOPY.z * remoteness * smoothstep(0.95, 0.75, strewn_plane(strewn_texel(place.xz, page), 1.0).a);
	}
	slope_degrees = degrees(acos(clamp(NORMAL.y, 0.0, 1.0)));
}

vec4 fetch(Projection projection, float layer, vec3 at, vec3 step_x, vec3 step_y) {
	mat3 onto = mat3(projection.across, projection.down, vec3(0.0));
	return textureGrad(textures, vec3((at * onto).xy + projection.offset, layer), (step_x * onto).xy, (step_y * onto).xy);
}

vec3 tilt_of(vec4 texel, Projection projection) {
	return (normalize(projection.across) * (texel.a * 2.0 - 1.0) - normalize(projection.down) * (texel.g * 2.0 - 1.0));
}

// For any material but bedrock. A whole `number` above zero is from above, with a turn and an offset of its own. One below zero is
// square onto a bank of 55 degrees, which faces that many eighths of a turn from the x axis.
Projection loose(float number, float repeats) {
	if (number < 0.0) {
		vec2 outwards = vec2(cos(number * TAU / 8.0), sin(number * TAU / 8.0)) * repeats;
		return Projection(vec3(outwards.y, 0.0, -outwards.x), vec3(outwards.x * 0.57, -0.82 * repeats, outwards.y * 0.57), vec2(0.0));
	}
	vec2 way = vec2(cos(number * 0.9), sin(number * 0.9)) * repeats;
	return Projection(vec3(way.x, 0.0, way.y), vec3(-way.y, 0.0, way.x), fract(number * vec2(0.618, 0.271)));
}

// Along axis 0, 1 or 2. Beds stay level on cliffs.
Projection along(int axis, float repeats) {
	return Projection((axis == 0 ? vec3(0.0, 0.04, 1.0) : vec3(1.0, 0.07, 0.0)) * repeats, (axis == 1 ? vec3(0.0, 0.0, 1.0) : vec3(0.0, -1.0, 0.0)) * repeats, vec2(0.37 * float(axis), 0.0));
}

// The two axes that a normal is nearest to, and the second one's share.
vec3 chief_axes(vec3 normal) {
	vec3 near = abs(normal) * vec3(1.0, 0.72, 1.0);
	float least = min(near.x, min(near.y, near.z));
	vec2 axes = near.x == least ? vec2(1.0, 2.0) : (near.y == least ? vec2(0.0, 2.0) : vec2(0.0, 1.0));
	vec2 shares = vec2(near[int(axes.x)], near[int(axes.y)]) - least + 1e-3;
	return vec3(axes, smoothstep(0.3, 0.7, shares.y / (shares.x + shares.y)));
}

// Sharpens a blend, so that what stands higher wins.
float by_height(float share, float first, float second, float softness) {
	return smoothstep(-softness, softness, (share * 2.0 - 1.0) * (0.6 + softness) + (second - first) * min(share * (1.0 - share) * 12.0, 1.0));
}

Detail detail_of(int material, vec3 at, vec3 step_x, vec3 step_y, vec3 axes, float pick, float softness) {
	float repeats = materials[material].w;
	Projection first = loose(floor(pick), repeats);
	Projection second = loose(floor(pick) + 1.0, repeats);
	float share = smoothstep(0.2, 0.8, fract(pick));
	if (repeats < 0.0) {
		first = along(int(axes.x), -repeats);
		second = along(int(axes.y), -repeats);
		share = axes.z;
	}
	float layer = float(material * 2);
	// Much of the ground shows only one of the two.
	Projection chief = first;
	if (share >= 1.0) {
		chief = second;
	}
	vec4 first_color = fetch(chief, layer, at, step_x, step_y);
	vec4 first_normal = fetch(chief, layer + 1.0, at, step_x, step_y);
	if (share <= 0.0 || share >= 1.0) {
		return Detail(first_color, tilt_of(first_normal, chief), first_normal.r);
	}
	vec4 second_color = fetch(second, layer, at, step_x, step_y);
	vec4 second_normal = fetch(second, layer + 1.0, at, step_x, step_y);
	// With only a part of the heights, or bright lines of high texels would mark where the two meet.
	share = by_height(share, first_color.a * 0.5, second_color.a * 0.5, softness + 0.08);
	return Detail(mix(first_color, second_color, share), mix(tilt_of(first_normal, first), tilt_of(second_normal, second), share), mix(first_normal.r, second_normal.r, share));
}

// Parallax occlusion mapping on the texture that covers most of a pixel: how far the ray goes on before it meets the relief.
vec3 parallax(int material, vec3 at, vec3 step_x, vec3 step_y, vec3 axes, float pick, vec3 ray) {
	float repeats = materials[material].w;
	Projection chief = loose(floor(pick + 0.5), repeats);
	if (repeats < 0.0) {
		chief = along(int(axes.z < 0.5 ? axes.x : axes.y), -repeats);
	}
	ray *= RELIEF_DEPTH / max(abs(repeats), 0.35);
	float before = 0.0;
	for (float depth = 0.0; depth < 1.0; depth += 0.125) {
		float gap = 1.0 - depth - fetch(chief, float(material * 2), at + ray * (depth - 0.5), step_x, step_y).a;
		if (gap <= 0.0) {
			return ray * (depth - 0.5 - 0.125 * gap / min(gap - before, -1e-4));
		}
		before = gap;
	}
	return ray * 0.5;
}

// Keeps the three greatest weights so far in order, and the materials of the first two.
void rank(float weight, int material, vec3 noise, inout vec3 best, inout ivec2 chief) {
	// Noise moves each material's edge in a way of its own, and its z moves bedrock's against the rest.
	float ragged = weight * (1.0 + (1.0 - weight) * (dot(noise.xy, fract(float(material) * vec2(0.618, 0.381) + vec2(0.0, 0.5)) - 0.5) * 7.0 - noise.z * sign(materials[material].w)));
	if (ragged > best.x) {
		best = vec3(ragged, best.xy);
		chief = ivec2(material, chief.x);
	} else if (ragged > best.y) {
		best.yz = vec2(ragged, best.y);
		chief.y = material;
	} else {
		best.z = max(best.z, ragged);
	}
}

// What multiplies a cliff's colour: thick beds of pale and rusty stone, and dark stains where water runs down them.
vec3 beds_and_stains(vec3 at, vec2 warp, float up, float away) {
	vec2 beds = textureLod(variation, vec2((at.x + at.z) / 2600.0, (at.y + at.x * 0.27 + warp.x * 90.0) / 330.0), 1.5).yz - 0.5;
	float stain = textureLod(variation, vec2(at.x - at.z * 0.6 + warp.y * 20.0, at.y * 0.12) / 150.0, log2(1.0 + away / 300.0)).z;
	return (1.0 + beds.x * vec3(0.6, 0.52, 0.38) + beds.y * 0.4) * vec3(0.92, 0.96, 0.97) * mix(1.0, 0.72, smoothstep(0.54, 0.66, stain) * smoothstep(0.85, 0.6, up));
}

// 1 where a texel of a page is several metres wide.
float remoteness_at(float away) {
	return smoothstep(250.0, 900.0, away);
}

// Puts back what the textures and the pages lose with distance, from noise at three scales.
void add_far_detail(inout vec3 color, inout vec3 normal, vec4 fine, vec4 broad, vec2 lumps, float away, float grass, float sky) {
	float remote = remoteness_at(away);
	// Coarse pages average steep banks away, and with them the shading of gentle land.
	normal.xz *= 1.0 + 1.1 * smoothstep(400.0, 2000.0, away) * smoothstep(0.7, 0.95, normal.y);
	// Larger bumps, which are too small for the pages at a distance.
	float distant = smoothstep(15.0, 70.0, away) * mix(0.5, 1.0, grass) * (1.0 - 0.6 * remote);
	color *= 1.0 + (fine.z * 0.5 + fine.y * vec3(0.35, 0.15, 0.1)) * distant + broad.z * 0.12 * smoothstep(60.0, 400.0, away);
	color *= 1.0 - smoothstep(0.12, 0.2, fine.z - fine.y * 0.5 + broad.z * 0.4) * vec3(0.3, 0.22, 0.2) * grass * smoothstep(45.0, 90.0, away);
	normal.xz += fine.yz * 0.5 * distant + broad.yz * 0.15 * smoothstep(100.0, 600.0, away);
	// Where trees are no longer drawn, the ground has their colour, and this gives it their crowns.
	float crowns = smoothstep(900.0, 1800.0, away) * smoothstep(0.92, 0.75, sky);
	color *= 1.0 + lumps.y * max(0.9 * crowns, 0.1 * remote);
	normal.xz += lumps * max(2.2 * crowns, (0.1 + 0.25 * length(normal.xz)) * remote);
}

// The ground's sRGB `color` at that time of year: its grass, the leaves that lie on it, and the crowns of a far forest.
vec3 in_season(vec3 color, vec3 mean, float year, float sky, float needles, vec4 fine, float lumps, float away, float pixel) {
	float wooded = smoothstep(0.98, 0.82, sky);
	float crowns = wooded * smoothstep(300.0, 1100.0, away);
	float broadleaf = mix(1.0 - needles, smoothstep(1.25, 1.6, mean.r / mean.b), smoothstep(300.0, 1100.0, away));
	vec3 floor_color = strewn_grass_color(mean, year, fine.z) * color / max(mean, 0.01);
	float fallen = max(smoothstep(0.66, 0.84, year), smoothstep(0.3, 0.05, year) * 0.8) * broadleaf * smoothstep(0.995, 0.86, sky + fine.y * 0.1);
	if (fallen > 0.0) {
		// Each cell of two layers may hold a leaf. Once they are smaller than a pixel, they are their mean.
		vec3 fresh = mix(vec3(0.4, 0.3, 0.2), vec3(0.66, 0.4, 0.14), smoothstep(0.98, 0.82, year) * step(0.5, year));
		vec3 near = floor_color;
		for (int layer = 0; layer < 2; layer++) {
			vec2 at = mat2(vec2(0.8, 0.6), vec2(-0.6, 0.8)) * place.xz * (layer == 0 ? 8.0 : -6.3) + float(layer) * 0.37;
			vec3 roll = strewn_jitter(vec3(floor(mod(at, 4096.0)), float(layer)));
			vec2 way = vec2(cos(roll.x * 40.0), sin(roll.x * 40.0));
			vec2 leaf = abs(mat2(way, vec2(-way.y, way.x)) * (fract(at) - 0.5));
			near = mix(near, fresh * (0.6 + roll.z * 0.65) * vec3(1.0, 0.75 + roll.x * 0.6, 1.0), smoothstep(0.0, 0.05, 0.33 - leaf.y - leaf.x * leaf.x * 1.35) * step(roll.y, fallen));
		}
		floor_color = mix(near, mix(floor_color, fresh * 0.9, fallen * 0.65), smoothstep(0.025, 0.08, pixel));
	}
	vec4 stage = strewn_plant_stage(vec3(lumps, 0.0, 0.0), STREWN_DECIDUOUS, 0);
	vec3 leaves = pow(strewn_leaf_color(pow(max(color, 0.0), vec3(2.2)), stage, vec3(0.84, 0.5, 0.14), vec3(0.0), vec2(lumps + 0.5)), vec3(1.0 / 2.2));
	return mix(floor_color, mix(color, mix(color.g * vec3(1.08, 0.93, 0.8), leaves, stage.x), broadleaf), crowns);
}

void fragment() {
	vec3 step_x = dFdx(place);
	vec3 step_y = dFdy(place);
	float away = length(VERTEX);
	vec4 fine = texture(variation, (place.xz + place.y * vec2(0.5, 0.3)) / 29.0) - 0.5;
	vec4 broad = texture(variation, mat2(vec2(0.8, 0.6), vec2(-0.6, 0.8)) * place.xz / 370.0) - 0.5;
	vec2 lumps = texture(variation, place.xz / 190.0).yz - 0.5;
	float remote = remoteness_at(away);
	vec4 page = strewn_page(place.xz, centre);
	vec3 color = mix(COLOR.rgb, cliff_color, smoothstep(-4.0, 4.0, slope_degrees - cliff_degrees + 16.0 * broad.z + 8.0 * fine.z));
	float grass = 0.0;
	float sky = 1.0;
	float roughness = 1.0;
	float flaking = 0.0;
	float bumps = 0.0;
	// The height of the textures' relief, from 0 to 1.
	float height = 0.5;
	plain_normal = NORMAL;
	paleness = 0.0;
	if (page.x > 0.0) {
		vec3 texel = strewn_texel(place.xz, page);
		vec3 normal = strewn_ground_normal(strewn_plane(texel, 0.0));
		plain_normal = normalize(mat3(VIEW_MATRIX) * (normal * mat3(strewn_to_ground)));
		vec4 mean = strewn_plane(texel, 1.0);
		vec4 low = strewn_plane(texel, 2.0);
		vec4 high = strewn_plane(texel, 3.0);
		color = mean.rgb;
		paleness = mean.g * mean.g;
		sky = mean.a;
		grass = high.a;

		// The metres of ground that a pixel spans.
		float pixel = sqrt(length(step_x) * length(step_y));
		// Tussocks and clods, from -0.5 to 0.5. They are in three dimensions, so they do not stretch on a bank as textures do.
		float clods = 0.0;
		vec3 sharpness = smoothstep(0.9, 0.3, pixel * vec3(0.5, 1.5, 4.2)) * smoothstep(6.0, 18.0, away);
		if (sharpness.x > 0.0) {
			vec3 skewed = NOISE_ROTATION * (place * vec3(1.0, 1.5, 1.0));
			clods = dot(vec3(strewn_noise(skewed * 0.45), strewn_noise(skewed * 1.4), strewn_noise(skewed * 4.0)) - 0.5, sharpness * vec3(0.55, 0.6, 0.5));
		}

		float plain_up = normal.y;
		vec3 eroded = vec3(0.0);
		if (away > 120.0) {
			eroded = gullies(place.xz + lumps * away * 0.004, -normal.xz / normal.y, away * 0.0018) * smoothstep(120.0, 400.0, away);
			normal = normalize(normal / normal.y - vec3(eroded.x, 0.0, eroded.y) * max(length(normal.xz) / normal.y, 0.6));
		}

		vec3 best = vec3(0.0);
		ivec2 chief = ivec2(0);
		vec3 noise = vec3((fine.yz + broad.yz * smoothstep(40.0, 300.0, away)) * (1.0 - 0.6 * remote) + lumps.yx * remote * 0.5 + clods * vec2(0.5, -0.6), eroded.z * 0.8);
		for (int channel = 0; channel < 4; channel++) {
			rank(low[channel], (int(page.z) >> (channel * 5)) & 31, noise, best, chief);
			rank(channel < 3 ? high[channel] : 0.0, (int(page.w) >> (channel * 5)) & 31, noise, best, chief);
		}
		if (materials[chief.x].w != 0.0 && materials[chief.y].w != 0.0) {
			// With the third weight taken off, a material has faded out by the time that it drops to third place.
			float share = (best.y - best.z) / max(best.x + best.y - 2.0 * best.z, 1e-4);
			vec3 axes = chief_axes(normal);
			vec3 at = place;
			// Beds wander, so that a cliff shows no grid.
			at.y += broad.x * 14.0 + fine.x * 0.8;
			float pick = fine.w * 4.0 + broad.w * 20.0 + 20.0;
			// The edge of a bank is ragged, which hides the seam.
			if (normal.y < 0.8 && normal.y < 0.72 + strewn_noise(place * 5.0) * 0.08) {
				pick = atan(normal.z, normal.x) * 8.0 / TAU - 8.0;
			}
			float softness = mix(0.08, 0.3, smoothstep(5.0, 120.0, away)) - 0.18 * remote;
			float nearness = smoothstep(16.0, 8.0, away) * smoothstep(0.9, 0.5, grass);
			if (nearness > 0.0) {
				vec3 ray = mat3(strewn_to_ground) * (-VIEW * mat3(VIEW_MATRIX));
				float facing = dot(ray, normal);
				at += parallax(chief.x, at, step_x, step_y, axes, pick, (ray - normal * facing) / (0.25 + 0.75 * abs(facing)) * nearness);
			}
			Detail detail = detail_of(chief.x, at, step_x, step_y, axes, pick, softness);
			float blend = 0.0;
			if (share > 0.01) {
				Detail other = detail_of(chief.y, at, step_x, step_y, axes, pick, softness);
				blend = by_height(share, detail.color.a, other.color.a, softness);
				detail = Detail(mix(detail.color, other.color, blend), mix(detail.tilt, other.tilt, blend), mix(detail.roughness, other.roughness, blend));
			}
			// The textures are scaled so that their mean is the page's colour, which has the tints and the other materials.
			color *= detail.color.rgb / max(mix(materials[chief.x].rgb, materials[chief.y].rgb, mix(share, blend, 0.35 - 0.3 * remote)), vec3(0.02));
			float bedrock = mix(float(materials[chief.x].w < 0.0), float(materials[chief.y].w < 0.0), blend);
			if (bedrock > 0.0) {
				int rock = materials[chief.x].w < 0.0 ? chief.x : chief.y;
				vec4 crag = crags(place, (detail.color.a - 0.5) * 0.3 + fine.xyw * 1.5, broad.yxz * 14.0, away, pixel, smoothstep(0.45, 0.15, grass));
				// From close by the texture is magnified, and from afar it repeats, so it gives way at both ends.
				float magnified = smoothstep(9.0, 2.0, away);
				detail.tilt = mix(detail.tilt, detail.tilt * mix(1.0, 0.5, smoothstep(5.0, 60.0, away) + magnified) + crag.xyz, bedrock);
				vec3 stone = mix(color, mean.rgb, 0.3 * smoothstep(15.0, 60.0, away) * (1.0 - remote) + 0.5 * magnified * smoothstep(0.7, 1.0, bedrock * (1.0 - share)));
				color = mix(color, stone * crag.w * beds_and_stains(place, broad.xy, normal.y, away), bedrock);
				// The texture again, smaller, for close views.
				Projection close = along(int(axes.z < 0.5 ? axes.x : axes.y), materials[rock].w * -5.3);
				vec4 grit = vec4(0.875, 0.5, 0.0, 0.5);
				if (away < 40.0) {
					grit = mix(grit, fetch(close, float(rock * 2 + 1), place, step_x, step_y), bedrock * abs(axes.z * 2.0 - 1.0) * smoothstep(40.0, 8.0, away));
				}
				detail.tilt += tilt_of(grit, close) * 0.7;
				// Ledges catch dust and light, and overhangs are dark, which shows a cliff's form in shade too.
				color *= (1.0 + (0.875 - grit.r) * 1.2) * (1.0 + clamp(detail.tilt.y, -0.7, 0.7) * 0.4 * bedrock);
				flaking = bedrock * smoothstep(30.0, 10.0, away);
			}
			float rough_turf = (1.0 - bedrock) * max(grass * 0.55, smoothstep(0.92, 0.75, normal.y));
			color *= mix(vec3(1.0), mix(vec3(0.62, 0.68, 0.68), vec3(1.2, 1.12, 1.12), smoothstep(-0.3, 0.2, clods)), rough_turf * sharpness.x);
			// Turf on a steep bank is dull, and in tussocks that shade each other.
			float bank = (1.0 - bedrock) * smoothstep(0.92, 0.72, plain_up) * smoothstep(0.03, 0.08, color.g - color.b) * (1.0 - remote);
			color *= mix(vec3(1.0), mix(vec3(0.58, 0.64, 0.66), vec3(0.86, 0.9, 0.92), smoothstep(-0.14, 0.1, clods + (detail.color.a - 0.5) * 0.3)), bank * mix(0.35, 1.0, smoothstep(4.0, 20.0, away)));
			bumps = clods * rough_turf * 0.3;
			// From close by, the low places of loose ground are shaded by the high ones, which shows its relief in shade too.
			float relief = (1.0 - bedrock) * smoothstep(35.0, 6.0, away);
			color *= mix(1.0, mix(0.84, 1.1, smoothstep(0.1, 0.7, detail.color.a)), relief);
			detail.tilt *= 1.0 + 0.6 * relief;
			normal += detail.tilt - normal * dot(detail.tilt, normal);
			roughness = detail.roughness;
			height = detail.color.a;
		}
		add_far_detail(color, normal, fine, broad, lumps, away, grass, sky);
		if (strewn_year() != 0.5) {
			float needles = dot(vec2(uvec2(needle_materials) >> uvec2(chief) & uvec2(1u)), best.xy) / max(best.x + best.y, 1e-3);
			color = in_season(color, mean.rgb, strewn_year(), sky, smoothstep(0.0, 0.4, needles), fine, lumps.y, away, pixel);
		}
		color *= 1.0 + min(eroded.z, 0.4) * 0.12;
		// The ground between blades is in their shade.
		color *= 1.0 - 0.34 * smoothstep(0.05, 0.7, grass) * smoothstep(grass_distance * 0.7, grass_distance * 0.1, away) * float(grass_distance > 0.0);
		NORMAL = normalize(mat3(VIEW_MATRIX) * (normal * mat3(strewn_to_ground)));
	}
	float flakes = 0.0;
	if (flaking > 0.0) {
		vec2 stone = close_stone(place, length(step_x) + length(step_y));
		color *= mix(1.0, stone.y, flaking);
		flakes = stone.x;
	}
	vec2 weather = strewn_weather_at(world);
	if (weather != vec2(0.0)) {
		// Less snow falls under trees and beside walls. From afar, a forest's dark boughs hide some more.
		float up = (mat3(INV_VIEW_MATRIX) * mix(plain_normal, NORMAL, 0.5)).y;
		float track = away < 45.0 ? strewn_trampled(world.xz).w : 0.0;
		float depth = weather.x * mix(0.3, 1.0, smoothstep(0.45, 0.97, sky));
		float cover = strewn_snow_cover(depth, up * 1.3 - 0.3, fine.z * 1.6 + fine.y + (0.5 - height) * 1.4 + broad.z * remote);
		cover *= 1.0 - smoothstep(0.95, 0.75, sky) * smoothstep(500.0, 1600.0, away) * (0.6 + lumps.y);
		float is_near = smoothstep(60.0, 10.0, away);
		float drifts = (strewn_noise(place * vec3(0.7, 1.0, 1.3)) * 0.13 + strewn_noise(place * 4.1) * 0.014 + strewn_noise(place * 17.0) * 0.012 * (0.12 + track)) * is_near;
		NORMAL = normalize(mix(NORMAL, plain_normal, cover * 0.85 * (1.0 - remote * 0.6)));
		bumps = mix(bumps, drifts - track * 0.16 * depth, cover);
		// Rain stands in the hollows of level, bare ground.
		float puddle = smoothstep(0.0, 0.08, weather.y * 0.34 - 0.42 - fine.z * 0.9 + (0.5 - height) * 0.3) * smoothstep(0.985, 0.997, up) * smoothstep(0.5, 0.1, grass) * (1.0 - cover);
		NORMAL = normalize(mix(NORMAL, plain_normal, puddle));
		color = mix(color * (1.0 - 0.26 * weather.y - 0.12 * puddle), STREWN_SNOW * (1.0 - track * vec3(0.2, 0.17, 0.11)), cover);
		roughness = mix(mix(mix(roughness, min(roughness, 0.42 + grass * 0.3), weather.y), 0.1, puddle), 0.85, cover);
		paleness = mix(paleness, 0.75, cover);
		grass *= 1.0 - cover;
		flaking *= 1.0 - cover;
	}
	NORMAL = strewn_bumped(NORMAL, dFdx(VERTEX), dFdy(VERTEX), vec2(dFdx(flakes), dFdy(flakes)) * flaking + vec2(dFdx(bumps), dFdy(bumps)));
	lighting = vec2(strewn_sunlight(world, away, TIME) * mix(1.0, sky * sky * sky, smoothstep(0.5, 1.0, away / max(strewn_sun.y, 1.0)) * smoothstep(2000.0, 1000.0, away)), grass * (1.0 - 0.6 * remote));
	ALBEDO = strewn_albedo(color, OUTPUT_IS_SRGB);
	// Far snow keeps its ambient light, or it would look grey.
	AO = sky * mix(strewn_far_ambient(away), 1.0, smoothstep(0.3, 0.6, paleness));
	ROUGHNESS = roughness;
	SPECULAR = mix(0.4, 0.05, roughness);
}

void light() {
	vec3 light = LIGHT_COLOR * ATTENUATION * (LIGHT_IS_DIRECTIONAL ? lighting.x : 1.0);
	// Snow or sand that faces a strong sun would lose all its relief to the tone mapper, so it takes less of that light.
	light /= 1.0 + max(paleness * light.g / PI * dot(plain_normal, LIGHT) - 0.25, 0.0) * 0.85;
	DIFFUSE_LIGHT += light * strewn_foliage_light(NORMAL, LIGHT, VIEW, vec3(0.2, 0.2, 0.08) * lighting.y * smoothstep(-0.2, 0.1, dot(NORMAL, LIGHT)));
	if (LIGHT_IS_DIRECTIONAL) {
		// The sky is brightest round the sun, so relief shows in shadow too. This adds no light on the whole.
		DIFFUSE_LIGHT += LIGHT_COLOR * (1.0 - ATTENUATION * lighting.x * step(0.0, dot(plain_normal, LIGHT))) * clamp(dot(NORMAL - plain_normal * dot(NORMAL, plain_normal), LIGHT), -0.4, 0.4) * 0.04;
	}
	SPECULAR_LIGHT += light * strewn_highlight(NORMAL, LIGHT, VIEW, ROUGHNESS) * max(dot(NORMAL, LIGHT), 0.0) * SPECULAR_AMOUNT;
}
