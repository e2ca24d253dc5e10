// The time of year, the snow and the rain. A StrewnSeason sets the uniform of the materials that it is given. Without one, it is a
// dry midsummer.
//
//     #include "res://addons/strewn/shaders/season.gdshaderinc"
//     void fragment() { ALBEDO = ...; STREWN_WEATHER; }
//
// Call it last in fragment(). It lays snow and rain over ALBEDO, ROUGHNESS, SPECULAR and METALLIC.

// The year less a half, the snow, the wetness and the count of shelters. Then the snow's heights, and three rows for each shelter.
uniform highp sampler2D strewn_season : filter_nearest, repeat_disable, hint_default_transparent;

// In sRGB.
const vec3 STREWN_SNOW = vec3(0.79, 0.825, 0.875);
// What a plant does through the year, as in StrewnSpecies.leaf_cycle.
const int STREWN_DECIDUOUS = 1;
const int STREWN_HERB = 2;
const int STREWN_GRASS = 3;
const int STREWN_FLOWER = 4;
const int STREWN_FLOWERING_SHRUB = 5;

// From 0 to 1. Midsummer is 0.5.
float strewn_year() {
	return texelFetch(strewn_season, ivec2(0), 0).x + 0.5;
}

// Whether there is any snow or rain.
bool strewn_has_weather() {
	return texelFetch(strewn_season, ivec2(0), 0).yz != vec2(0.0);
}

// The depth of the snow and the wetness at a point, each from 0 to 1.
vec2 strewn_weather_at(vec3 world) {
	vec4 now = texelFetch(strewn_season, ivec2(0), 0);
	if (now.yz == vec2(0.0)) {
		return vec2(0.0);
	}
	vec2 heights = texelFetch(strewn_season, ivec2(1, 0), 0).xy;
	vec2 weather = vec2(clamp(now.y * 1.5 - 0.5 * clamp((heights.y - world.y) / (heights.y - heights.x), 0.0, 1.0), 0.0, 1.0), now.z);
	for (int row = 2; row < 2 + int(now.w) * 3; row += 3) {
		mat4 to_cube = mat4(texelFetch(strewn_season, ivec2(row, 0), 0), texelFetch(strewn_season, ivec2(row + 1, 0), 0), texelFetch(strewn_season, ivec2(row + 2, 0), 0), vec4(0.0));
		// Metres inside each pair of its faces. A little drifts in at the sides.
		vec3 inside = (1.0 - abs((vec4(world, 1.0) * to_cube).xyz)) / vec3(length(to_cube[0].xyz), length(to_cube[1].xyz), length(to_cube[2].xyz));
		weather *= 1.0 - smoothstep(0.0, 0.3, min(inside.x, inside.z)) * step(-0.01, inside.y);
	}
	return weather;
}

// From -1 to 1, in patches about a unit across.
float strewn_patches(vec3 at) {
	at += sin(at.yzx * 2.3 + at.zxy * 1.1) * 0.55;
	return dot(sin(at * 1.9), cos(at.zxy * 1.7)) / 1.5;
}

// The share of a surface that snow of that `depth` covers. `up` is the y of its normal, and `ragged` is noise from -1 to 1.
float strewn_snow_cover(float depth, float up, float ragged) {
	return smoothstep(0.0, 0.14, min(depth * 2.2 - 0.35, 1.0) - (1.0 - up) * 1.5 + ragged * 0.27) * smoothstep(0.0, 0.04, depth);
}

// The snow's cover and the wetness, on a surface at `world`.
vec2 strewn_weather_on(vec3 world, float up) {
	vec2 weather = strewn_weather_at(world);
	float cover = strewn_snow_cover(weather.x, up, strewn_patches(world * 1.3) * 0.6 + strewn_patches(world * 5.7) * 0.4);
	return vec2(cover, weather.y * mix(0.45, 1.0, smoothstep(-0.4, 0.5, up)) * (1.0 - cover));
}

// An albedo under that cover of snow and that wetness.
vec3 strewn_weathered(vec3 albedo, vec2 weather, bool output_is_srgb) {
	return output_is_srgb ? mix(albedo * (1.0 - 0.26 * weather.y), STREWN_SNOW, sqrt(weather.x)) : mix(albedo * (1.0 - 0.48 * weather.y), pow(STREWN_SNOW, vec3(2.24)), weather.x);
}

#define STREWN_APPLY_WEATHER(weather) ALBEDO = strewn_weathered(ALBEDO, weather, OUTPUT_IS_SRGB); ROUGHNESS = mix(mix(ROUGHNESS, min(ROUGHNESS, 0.3), weather.y), 0.9, weather.x); SPECULAR = mix(SPECULAR, max(SPECULAR, 0.4), weather.y)
#define STREWN_WEATHER if (strewn_has_weather()) { vec2 strewn_weather = strewn_weather_on((INV_VIEW_MATRIX * vec4(VERTEX, 1.0)).xyz, (mat3(INV_VIEW_MATRIX) * NORMAL).y); STREWN_APPLY_WEATHER(strewn_weather); METALLIC *= 1.0 - strewn_weather.x; }

// For a plant at `pivot`: the share of its leaves that it has, how far they have turned, how young they are (or how withered, if
// negative), and its blossom. That is negative while the flowers in its picture are out of season.
// `months` is the first times 16, plus the last.
vec4 strewn_plant_stage(vec3 pivot, int cycle, int months) {
	float year = strewn_year();
	// A count of shelters under 0 marks a picture for an impostor, which gets its stage later.
	if (cycle == 0 && months == 0 || texelFetch(strewn_season, ivec2(0), 0).w < 0.0) {
		return vec4(1.0, 0.0, 0.0, 0.0);
	}
	// Each plant is up to 16 days early or late.
	year = fract(year + (fract(dot(pivot.xz, vec2(0.377, 0.613)) * 3.1) - 0.5) * 0.09 * smoothstep(0.0, 0.08, abs(year - 0.5)));
	float length_in_months = mod(float((months & 15) - (months >> 4)), 12.0) + 1.0;
	float from_middle = abs(mod(year * 12.0 - float((months >> 4) - 1) - length_in_months * 0.5 + 6.0, 12.0) - 6.0);
	float bloom = smoothstep(0.35, -0.25, from_middle - length_in_months * 0.5 - step(12.0, length_in_months));
	float spring = smoothstep(0.15, 0.26, year);
	float young = smoothstep(0.46, 0.28, year);
	if (cycle == STREWN_DECIDUOUS) {
		float turned = smoothstep(0.6, 0.78, year);
		return vec4(spring * smoothstep(0.89, 0.76, year), turned, young - turned * fract(dot(pivot.xz, vec2(0.711, 0.293)) * 2.3), bloom);
	} else if (cycle == STREWN_HERB || cycle == STREWN_GRASS) {
		float dead = max(smoothstep(0.6, 0.8, year), smoothstep(0.23, 0.13, year));
		return vec4(mix(cycle == STREWN_HERB ? 0.45 : 0.8, 1.0, spring * smoothstep(0.95, 0.78, year)), dead, young, 0.0);
	}
	return cycle == STREWN_FLOWER ? vec4(bloom, 0.0, 0.0, 0.0) : vec4(1.0, 0.0, 0.0, cycle == STREWN_FLOWERING_SHRUB ? bloom - 1.0 : bloom);
}

// How much of a linear colour is leaf.
float strewn_greenness(vec3 color) {
	return smoothstep(0.02, 0.16, (color.g - max(color.r * 0.92, color.b)) / (color.g + 1e-4));
}

// A leaf's linear `color` at that `stage`. The other colours are sRGB. `noise` is two numbers from 0 to 1: a clump's, and a leaf's.
vec3 strewn_leaf_color(vec3 color, vec4 stage, vec3 autumn, vec3 blossom, vec2 noise) {
	float is_leaf = strewn_greenness(color);
	float brightness = sqrt(color.g / 0.12);
	color *= mix(vec3(1.0), vec3(1.5, 1.5, 1.1), max(stage.z, 0.0) * is_leaf);
	// Clumps turn one by one, through yellow.
	float turned = clamp(stage.y * 2.0 - noise.x, 0.0, 1.0);
	vec3 yellow = vec3(0.3, 0.26, 0.03);
	vec3 late = pow(autumn, vec3(2.2)) * 0.52 * mix(vec3(0.8, 0.65, 0.8), vec3(1.1, 1.3, 1.0), noise.x * 0.6 + noise.y * 0.4);
	late = mix(late * 0.85, vec3(0.15, 0.07, 0.028), 0.1 + max(-stage.z, 0.0) * 0.55);
	color = mix(color, mix(yellow, late, smoothstep(0.2, 0.8, turned)) * brightness, smoothstep(0.0, 0.5, turned) * is_leaf);
	float petal = smoothstep(0.0, 0.1, stage.w * 0.62 - noise.y * 0.75 - noise.x * 0.25) * step(0.01, blossom.r + blossom.g + blossom.b);
	color = mix(color, pow(blossom, vec3(2.2)) * min(0.4 + 0.3 * brightness, 0.85), petal * is_leaf);
	return mix(color, vec3(0.045, 0.07, 0.025) * (0.6 + noise.y * 0.8), max(-stage.w, 0.0) * (1.0 - is_leaf));
}

// The sRGB colour of grass through the year. `noise` is from -0.5 to 0.5.
vec3 strewn_grass_color(vec3 color, float year, float noise) {
	year += noise * 0.12 * smoothstep(0.0, 0.1, abs(year - 0.5));
	float dry = max(smoothstep(0.58, 0.84, year), smoothstep(0.22, 0.1, year));
	float is_grass = smoothstep(0.0, 0.04, color.g - color.r * 0.95) * smoothstep(0.04, 0.1, color.g - color.b);
	vec3 straw = color.g * mix(vec3(1.22, 1.02, 0.56), vec3(1.1, 0.97, 0.7), smoothstep(0.3, 0.45, abs(year - 0.5)));
	return mix(color, mix(color * mix(vec3(1.0), vec3(0.96, 1.12, 0.95), smoothstep(0.46, 0.3, year)), straw, dry * 0.9), is_grass);
}
