// What all plants are drawn with: wood from the lower half of one picture, and leaves cut out of its upper half.
shader_type spatial;
render_mode cull_disabled;

#define STREWN_DISSOLVES
#include "scatter_swap.gdshaderinc"
#include "wind.gdshaderinc"
#include "color.gdshaderinc"
#include "relief.gdshaderinc"
#include "surface.gdshaderinc"
#include "sunlight.gdshaderinc"
#include "bedding.gdshaderinc"
#include "season.gdshaderinc"
#include "trampling.gdshaderinc"

uniform sampler2D picture : source_color, filter_linear_mipmap, repeat_disable;
// How much light comes through a leaf from behind.
uniform float translucency : hint_range(0.0, 1.0) = 0.55;
// An sRGB colour that replaces the plant's own by its alpha. The debug views set it.
uniform vec4 debug_color = vec4(0.0);

const vec2 TILE = vec2(0.125);
const vec2 ROW = vec2(1.0, 0.03125);
// The tiles that a spray and a mass show once their leaves have fallen.
const vec2 TWIGS = vec2(0.625, 0.125);
const vec2 THICKET = vec2(0.75, 0.375);
// What the meat tints leaves and wood.
const vec3 YELLOW = vec3(1.0, 0.83, 0.6);
const vec3 RED = vec3(1.0, 0.45, 0.45);

varying vec3 place;
// The top left of its tile or row. With multisampling, UV itself can be outside them.
// Then its autumn and blossom colours, each as a whole number.
varying flat highp vec4 corner;
// See strewn_plant_stage.
varying flat vec4 stage;
// The normal, which is not flipped on a back face. It grows shorter towards the middle of a mass.
varying vec3 lean;
// In the sun's shadow of a scattered crown: where the ray through it meets the ground, 1, and minus the gaps' broadest noise. Its w is 1
// on the boughs of a scattered plant, when a camera with perspective sees them.
varying vec4 sun_ray;
// See bedding.gdshaderinc.
varying vec4 ground;
varying vec3 bedding;

void vertex() {
	place = VERTEX;
	lean = normalize(mat3(MODELVIEW_MATRIX) * NORMAL);
	vec2 cell = UV.y < 0.5 ? TILE : ROW;
	// CUSTOM0 has its leaf cycle plus 8 times its months, and then its two colours.
	corner = vec4(floor(UV / cell) * cell, CUSTOM0.yz);
	int cycle = int(CUSTOM0.x) & 7;
	stage = strewn_plant_stage(MODEL_MATRIX[3].xyz, cycle, int(CUSTOM0.x) >> 3);
	if (cycle > STREWN_DECIDUOUS) {
		// These wilt, and do not drop their leaves. Snow buries them.
		VERTEX *= vec3(cycle == STREWN_FLOWER ? stage.x : 1.0, stage.x, 1.0).xyx;
		VERTEX.y -= strewn_weather_at(MODEL_MATRIX[3].xyz).x * 0.3 * float(INSTANCE_CUSTOM.z > 0.0);
		stage.x = 1.0;
	}
	VERTEX += strewn_trample(VERTEX, UV2.x, MODEL_MATRIX);
	STREWN_WIND;
	float gives_way = smoothstep(0.5, 0.9, place.y) * float(INSTANCE_CUSTOM.z > 0.0 && PROJECTION_MATRIX[3][3] != 1.0 && !STREWN_IS_SHADOW_PASS);
	sun_ray = vec4(0.0, 0.0, 0.0, gives_way);
	if (corner.y < 0.5 && STREWN_IS_SHADOW_PASS) {
		bool is_mass = corner.y == 0.375;
		if (PROJECTION_MATRIX[3][3] != 1.0) {
			// A lamp's shadow ignores visibility ranges, so every level of a single plant casts. Masses are left out.
			VERTEX *= float(!is_mass || INSTANCE_CUSTOM.z > 0.0);
		} else if (OUTPUT_IS_SRGB) {
			// The Compatibility renderer ignores LIGHT_VERTEX in the sun's shadow, so leaves step back from the sun.
			VERTEX -= normalize(INV_VIEW_MATRIX[2].xyz * mat3(MODEL_MATRIX)) * max(VERTEX.y, 0.0) * (is_mass ? 0.33 : 0.04);
		}
		if (PROJECTION_MATRIX[3][3] == 1.0 && INSTANCE_CUSTOM.z > 0.0) {
			vec3 world = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
			vec3 to_sun = INV_VIEW_MATRIX[2].xyz;
			// Neighbours take one height for the ground, so that their gaps line up. A far one would slide them as the sun moves.
			float height = world.y - round(MODEL_MATRIX[3].y / 32.0) * 32.0;
			sun_ray.xy = world.xz - to_sun.xz / max(to_sun.y, 0.1) * height;
			sun_ray.zw = vec2(float(world.y > MODEL_MATRIX[3].y + 2.0), -strewn_noise(vec3(sun_ray.xy * 0.2, 0.0)));
		}
	}
	STREWN_BEDDING(corner.y >= 0.5 && place.y < 4.0 && INSTANCE_CUSTOM.x < 60.0);
	STREWN_SWAP;
	// A vertex's alpha says how the meat stains it, and scatter says how much.
	float stain = (COLOR.a * 2.0 - 1.0) * (INSTANCE_CUSTOM.w + strewn_tint.a);
	float brightest = max(COLOR.r, max(COLOR.g, COLOR.b));
	vec3 stained = stain > 0.0 ? YELLOW * min(COLOR.g * 1.4, 1.0) : RED * min(brightest * 1.3, 1.0);
	COLOR.rgb = strewn_albedo(mix(COLOR.rgb, stained, abs(stain)), OUTPUT_IS_SRGB);
}

// Cellular noise: how much farther the second nearest point is than the nearest, and a number from 0 to 1 for the nearest.
vec2 plates(vec3 at) {
	vec3 first = floor(at - 0.5);
	vec3 nearest = vec3(9.0, 9.0, 0.0);
	for (int nearby = 0; nearby < 8; nearby++) {
		vec3 cube = first + vec3(float(nearby & 1), float(nearby >> 1 & 1), float(nearby >> 2));
		vec3 jitter = strewn_jitter(cube);
		float away = distance(at, cube + 0.15 + jitter * 0.7);
		nearest = away < nearest.x ? vec3(away, nearest.x, jitter.x) : vec3(nearest.x, min(nearest.y, away), nearest.z);
	}
	return vec2(nearest.y - nearest.x, nearest.z);
}

// strewn_noise at a whole z, for half the work. Every leaf's fragment in the sun's shadow pays for it.
float flat_noise(vec2 at, uint z) {
	uvec2 square = uvec2(ivec2(floor(at)) + 0x10000);
	uvec4 keys = (uvec4(square.x + square.y * 57u + (z + 0x10000u) * 1013u) + uvec4(0u, 57u, 1u, 58u)) * 0x9e3779b1u;
	// From 1 to 2, with no conversion from integers, which is slow.
	vec4 corners = uintBitsToFloat((keys ^ keys >> 15u) * 0x85ebca77u >> 9u | uvec4(0x3f800000u));
	vec2 share = smoothstep(0.0, 1.0, fract(at));
	vec2 edges = mix(corners.xy, corners.zw, share.x);
	return mix(edges.x, edges.y, share.y) - 1.0;
}

// A row's bark: its plates in a metre across and along, the width of the cracks between them, and their depth, from 0 to 1.
vec4 bark_of(float row) {
	return row == 2.0 ? vec4(13.0, 2.2, 0.4, 1.0)
			: row == 3.0 ? vec4(11.0, 1.1, 0.55, 1.0)
			: row == 4.0 ? vec4(24.0, 15.0, 0.2, 0.6)
			: row == 5.0 ? vec4(25.0, 6.5, 0.26, 0.78)
			: row == 7.0 ? vec4(18.0, 0.9, 0.16, 0.7)
			: row == 8.0 ? vec4(17.0, 2.6, 0.25, 0.6)
			: row == 13.0 ? vec4(12.0, 3.6, 0.42, 0.85) : vec4(0.0);
}

vec3 unpacked(highp float color) {
	return vec3(ivec3(int(color)) >> ivec3(16, 8, 0) & ivec3(255)) / 255.0;
}

void fragment() {
	bool is_leaf = corner.y < 0.5;
	// VIEW points at the camera even without perspective, as in the sun's shadow.
	vec3 view = PROJECTION_MATRIX[3][3] == 1.0 ? vec3(0.0, 0.0, 1.0) : VIEW;
	vec3 across = cross(dFdx(VERTEX), dFdy(VERTEX));
	vec2 uv_x = dFdx(UV);
	vec2 uv_y = dFdy(UV);
	float uv_area = max(abs(uv_x.x * uv_y.y - uv_x.y * uv_y.x), 1e-14);
	// The share of the picture that a pixel spans. A tile is never read at under 8 texels, where its leaves would
	// dissolve, nor a row at under 2, and neither bleeds into its neighbours.
	float size = float(textureSize(picture, 0).x);
	float span = is_leaf ? sqrt(sqrt(uv_area) * max(length(uv_x), length(uv_y))) : length(vec2(uv_x.x, uv_y.x));
	span = clamp(span, 1.0 / size, 1.0 / 64.0);
	vec2 uv = clamp(UV, corner.xy + span * 0.6, corner.xy + (is_leaf ? TILE : ROW) - span * 0.6);
	float mip = log2(span * size);

	bool is_in_season = is_leaf && stage != vec4(1.0, 0.0, 0.0, 0.0);
	// A number from 0 to 1 for each clump, and for each leaf.
	vec2 chance = is_in_season ? smoothstep(0.15, 0.85, vec2(strewn_noise(place * 0.8), strewn_noise(place * 9.0))) : vec2(0.0);
	bool is_bare = is_in_season && 0.01 + chance.x * 0.55 + chance.y * 0.43 > stage.x;
	vec4 texel = textureLod(picture, is_bare ? uv - corner.xy + (corner.y < 0.375 ? TWIGS : THICKET) : uv, mip);
	// The dark cards that fill a near crown go with its leaves.
	texel.a *= is_bare && corner.y == 0.375 ? smoothstep(25.0, 60.0, length(VERTEX)) : 1.0;
	// Shadows are looked up a little way out, since a coarser level may have cast them.
	float clearance = 0.1;
	float foot = 0.0;
	// How far bark stands out, in metres.
	float relief = 0.0;
	if (is_leaf) {
		clearance = 0.04 * sqrt(length(across) / uv_area);
		// A card that is seen edge on would show as a streak.
		texel.a *= smoothstep(0.04, corner.y < 0.375 ? 0.13 : 0.22, abs(dot(across, view)) / max(length(across), 1e-18));
		// Leaves that the camera pushes through shrink away. A large card goes sooner, since it is the first to blur.
		float reach = min(clearance * 6.0, 3.5) * sun_ray.w;
		texel.a *= reach > 0.0 ? smoothstep(reach * 0.3, reach, length(VERTEX)) : 1.0;
		if (sun_ray.z > 0.5) {
			// Gaps go through every crown on a ray, so that flecks of sun reach the floor of a dense wood.
			float gap = -sun_ray.w * 0.42 + flat_noise(sun_ray.xy * 0.8, 3u) * 0.34 + flat_noise(sun_ray.xy * 2.9, 6u) * 0.24;
			texel.a *= float(gap < 0.56);
		}
	} else if (span < 1.0 / 65.0 || length(VERTEX) < 24.0) {
		// A row is only stripes. Changing between two stretches of it breaks them into plates.
		float row = corner.y * 32.0 - 16.0;
		bool is_ringed = row == 6.0 || row == 9.0 || row == 12.0;
		float blotch = strewn_noise(place * (is_ringed ? vec3(9.0, 7.0, 9.0) : vec3(12.0, 5.0, 12.0)));
		float grain = strewn_noise(place * vec3(23.0, 14.0, 23.0));
		uv.x += (grain - 0.5) * (is_ringed || row == 10.0 ? 0.0015 : 0.012);
		vec3 other = textureLod(picture, vec2(fract(uv.x + 0.25), uv.y), mip).rgb;
		texel.rgb = mix(textureLod(picture, uv, mip).rgb, other, smoothstep(0.45, 0.55, blotch));
		texel.rgb *= 0.8 + 0.25 * blotch + 0.15 * grain;
		// Flakes, for close views.
		float closeness = smoothstep(14.0, 3.0, length(VERTEX));
		float flake = strewn_noise(place * (is_ringed ? vec3(35.0, 130.0, 35.0) : vec3(90.0, 45.0, 90.0)));
		texel.rgb *= 1.0 + (flake - 0.5) * 0.35 * closeness;
		relief = (sqrt(texel.g) * (is_ringed ? 0.008 : 0.035) + flake * 0.002 + blotch * 0.008) * closeness;
		if (row == 9.0) {
			// Birch: the row's bands give way to fine pores and ragged scars, which crowd together at the foot.
			float scar = strewn_noise(place * vec3(4.5, 9.0, 4.5)) * 0.62 + strewn_noise(place * vec3(13.0, 44.0, 13.0)) * 0.24 + (grain + flake) * 0.07;
			scar = smoothstep(0.62, 0.68, scar + smoothstep(1.1, 0.0, place.y) * 0.2);
			float pore = smoothstep(0.74, 0.84, strewn_noise(place * vec3(19.0, 150.0, 19.0))) * closeness;
			vec3 paper = textureLod(picture, vec2(0.5, uv.y), log2(size / 64.0)).rgb * (0.85 + blotch * vec3(0.3, 0.24, 0.12) + (flake - 0.5) * 0.2);
			float near = smoothstep(24.0, 12.0, length(VERTEX));
			texel.rgb = mix(texel.rgb, paper * mix(1.0 - pore * 0.5, 0.07 + 0.16 * grain, scar), near);
			relief += (scar * grain * 0.006 - pore * 0.001) * closeness;
		}
		vec4 bark = bark_of(row);
		// Plates stand upright, so a level limb would look ringed with them.
		float plated = smoothstep(34.0, 16.0, length(VERTEX)) * smoothstep(1.3, 0.6, length(place.xz)) * float(bark.w > 0.0);
		if (plated > 0.0) {
			vec2 plate = plates(place * bark.xyx + vec3(blotch, grain, blotch - grain) * 0.6 + flake * 0.26 * closeness);
			// Cracks that are thinner than a pixel fade to their mean.
			float sharpness = smoothstep(0.9, 0.3, length(fwidth(place.xz)) * bark.x);
			// They close here and there, or they would look like scales.
			float height = mix(0.68, smoothstep(0.0, bark.z, plate.x + smoothstep(0.5, 0.75, grain) * bark.z * 0.8), sharpness);
			vec3 base = textureLod(picture, vec2(0.1 + plate.y * 0.8, uv.y), log2(size / 64.0)).rgb * (0.75 + 0.3 * blotch + 0.2 * grain);
			base *= 1.0 + ((height - 0.68) * 1.05 + (plate.y - 0.5) * 0.55 * sharpness) * bark.w + (flake - 0.5) * 0.45 * closeness;
			// Lichen pales the plates in patches, and moss darkens others.
			float growth = strewn_noise(place * vec3(3.1, 1.4, 3.1)) * 0.7 + grain * 0.2 + flake * 0.15;
			base = mix(base * (0.7 + growth * 0.65), vec3(1.3, 1.5, 1.1) * base.g, smoothstep(0.64, 0.74, growth) * height * 0.7);
			base = mix(base, vec3(0.72, 0.98, 0.22) * base.g, smoothstep(0.42, 0.3, growth) * 0.8);
			texel.rgb = mix(texel.rgb, base, plated * 0.85);
			relief = mix(relief, height * bark.w * 0.013 * sharpness + (flake * 0.002 + blotch * 0.008) * closeness, plated);
		}
		// In even shade, this is all that shows a trunk to be round.
		texel.rgb *= mix(1.0, 0.5 + 0.65 * abs(dot(normalize(lean), view)), closeness);
		// Moss climbs it in patches.
		foot = smoothstep(0.5, 0.0, bedding.x - strewn_noise(place * vec3(3.0, 1.3, 3.0)) * (0.6 + grain * 0.7) + 0.15) * bedding.z;
	}

	vec3 normal = normalize(lean + view * (1.0 - length(lean)) * 1.4);
	vec3 bumped = strewn_bumped(normal, dFdx(VERTEX), dFdy(VERTEX), vec2(dFdx(relief), dFdy(relief)));
	// From close by, each spray and each leaf faces a way of its own, and clumps of them shade each other.
	float leafy = is_leaf ? smoothstep(70.0, 25.0, length(VERTEX)) : 0.0;
	vec3 own = normal;
	if (leafy > 0.0) {
		vec3 card = normalize(across) * sign(dot(across, normal));
		vec3 twist = sin(texel.g * vec3(19.0, 27.0, 13.0) + vec3(0.0, 2.0, 4.0)) * smoothstep(14.0, 4.0, length(VERTEX));
		own = normalize(normal + (card * 0.5 + twist * 0.35) * leafy);
		float clump = strewn_noise(place * 1.9) * 0.6 + strewn_noise(place * 5.3) * 0.4;
		texel.rgb *= mix(vec3(1.0), mix(vec3(0.5, 0.56, 0.6), vec3(1.55, 1.46, 1.35), smoothstep(0.25, 0.75, clump)), leafy);
	}
	NORMAL = is_leaf ? own : bumped;
	LIGHT_VERTEX = VERTEX + normal * clearance;
	vec3 color = mix(strewn_multiply(COLOR.rgb, texel.rgb, OUTPUT_IS_SRGB), strewn_albedo(ground.rgb * vec3(0.8, 0.95, 0.7) * (0.45 + texel.g), OUTPUT_IS_SRGB), foot * 0.75);
	if (is_bare) {
		color = strewn_multiply(strewn_albedo(vec3(0.6, 0.57, 0.55), OUTPUT_IS_SRGB), texel.rgb, OUTPUT_IS_SRGB);
	} else if (is_in_season) {
		float gamma = OUTPUT_IS_SRGB ? 2.2 : 1.0;
		color = pow(strewn_leaf_color(pow(color, vec3(gamma)), stage, unpacked(corner.z), unpacked(corner.w), chance), vec3(1.0 / gamma));
	}
	ALBEDO = mix(color, strewn_albedo(debug_color.rgb, OUTPUT_IS_SRGB), debug_color.a);
	float green = OUTPUT_IS_SRGB ? pow(COLOR.g, 2.2) : COLOR.g;
	BACKLIGHT = is_leaf && !is_bare ? translucency * vec3(1.0, 1.0, 0.45) * min(green * 2.0, 1.0) : vec3(0.0);
	ALPHA = strewn_is_dissolved(strewn_dissolve, is_leaf ? 1.2 : 2.0) ? 0.0 : texel.a;
	ALPHA_SCISSOR_THRESHOLD = 0.5;
	ROUGHNESS = 1.0;
	SPECULAR = 0.05;
	if (strewn_has_weather()) {
		// Snow lies on the upper side of a spray, in clumps, and mostly on the outside of a crown.
		float up = (mat3(INV_VIEW_MATRIX) * NORMAL).y;
		float top = (mat3(INV_VIEW_MATRIX) * normalize(across) * sign(dot(across, view))).y;
		up = is_leaf ? min(0.3 + up * 0.3 + top * 0.3 + (strewn_noise(place * 2.3) - 0.5) * 0.7, 1.0) - float(is_bare) * 0.36 : up;
		vec2 weather = strewn_weather_on((INV_VIEW_MATRIX * vec4(VERTEX, 1.0)).xyz, up) * vec2(1.0, is_leaf ? 0.45 : 1.0);
		STREWN_APPLY_WEATHER(weather);
		BACKLIGHT *= 1.0 - weather.x;
	}
}

void light() {
	DIFFUSE_LIGHT += LIGHT_COLOR * ATTENUATION * (LIGHT_IS_DIRECTIONAL ? bedding.y : 1.0) * strewn_foliage_light(NORMAL, LIGHT, VIEW, BACKLIGHT);
}
