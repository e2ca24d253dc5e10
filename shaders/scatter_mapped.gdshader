// What StrewnScatter3D draws pieces that have maps with, such as rocks, unless it has a material_override.
shader_type spatial;

#define STREWN_DISSOLVES
#include "scatter_swap.gdshaderinc"
#include "color.gdshaderinc"
#include "relief.gdshaderinc"
#include "bedrock.gdshaderinc"
#include "surface.gdshaderinc"
#include "sunlight.gdshaderinc"
#include "bedding.gdshaderinc"
#include "season.gdshaderinc"

uniform sampler2D color_map : source_color, filter_linear_mipmap_anisotropic, repeat_disable;
uniform sampler2D normal_map : hint_normal, filter_linear_mipmap_anisotropic, repeat_disable;
// A small tile that repeats over those, for close views. Its alpha is its share of the blend.
uniform sampler2D detail_color_map : source_color, filter_linear_mipmap;
uniform sampler2D detail_normal_map : hint_normal, filter_linear_mipmap;
uniform float detail_repeats = 16.0;

// The grey of a tile that changes nothing.
const vec3 NEUTRAL = vec3(0.7);

// How far it faces up.
varying float upward;
// Less than 1 on a small stone, or the ground's colour would cover all of it.
varying flat float foot_scale;
// In the world, and how far it takes the blocks and flakes of a cliff, which only a large scattered rock does.
varying highp vec4 cliff;
// See bedding.gdshaderinc.
varying vec4 ground;
varying vec3 bedding;

void vertex() {
	STREWN_BEDDING(true);
	upward = normalize(mat3(MODEL_MATRIX) * NORMAL).y;
	foot_scale = clamp(length(MODEL_MATRIX[1].xyz) * 0.9 - 0.3, 0.06, 1.0);
	cliff = vec4((MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz, bedding.z * smoothstep(0.8, 2.0, length(mat3(MODEL_MATRIX) * VERTEX)));
	STREWN_SWAP;
	COLOR.rgb = strewn_albedo(COLOR.rgb, OUTPUT_IS_SRGB);
}

void fragment() {
	vec4 detail = texture(detail_color_map, UV * detail_repeats);
	vec3 neutral = strewn_albedo(NEUTRAL, OUTPUT_IS_SRGB);
	// The tile again, finer, where a large rock is so near that the first is magnified. Its mips fade it out.
	vec2 finer = UV * detail_repeats * 4.3;
	detail.rgb *= texture(detail_color_map, finer).rgb / neutral;
	vec3 detail_bumps = texture(detail_normal_map, UV * detail_repeats).rgb;
	detail_bumps.xy += (texture(detail_normal_map, finer).xy - 0.5) * 0.8;
	vec3 grit = mix(vec3(1.0), detail.rgb, detail.a) / mix(vec3(1.0), neutral, detail.a);
	vec3 stone = texture(color_map, UV).rgb;
	vec3 bumps = texture(normal_map, UV).rgb;
	float away = length(VERTEX);
	float pixel = sqrt(length(dFdx(cliff.xyz)) * length(dFdy(cliff.xyz)));
	float weathering = cliff.w * smoothstep(140.0, 70.0, away);
	float flakes = 0.0;
	vec3 tilt = vec3(0.0);
	if (weathering > 0.0) {
		vec3 patches = vec3(strewn_noise(cliff.xyz * 0.5), strewn_noise(cliff.xyz * 1.7), strewn_noise(cliff.xyz * vec3(1.1, 0.16, 1.1))) - 0.5;
		vec4 split = blocks((BEDDING * cliff.xyz + patches.yxy * 0.4) / vec3(1.9, 1.2, 1.9), pixel / 1.5);
		vec2 close = close_stone(cliff.xyz * 0.45, pixel * 0.9);
		tilt = split.xyz * weathering;
		flakes = close.x * 2.2;
		grit *= mix(vec3(1.0), split.w * close.y * (vec3(0.78, 0.83, 0.86) + patches.x * 0.5 + patches.y * 0.3) * mix(1.1, 0.6, smoothstep(0.0, 0.3, patches.z)) * (1.0 + split.y * 0.5), weathering);
	}
	NORMAL = strewn_bumped(normalize(NORMAL + mat3(VIEW_MATRIX) * tilt * 0.7), dFdx(VERTEX), dFdy(VERTEX), vec2(dFdx(flakes), dFdy(flakes)) * weathering);
	// The ground's colour climbs its foot, and lies on its top as moss or dust: most of all in hollows, and in the shade of trees.
	float ragged = (bumps.x + bumps.y - 1.0) * 0.9 + (1.0 - grit.g) * 0.9 + (texture(detail_color_map, UV * 3.0).g / neutral.g - 1.0) * 1.2;
	float foot = smoothstep(0.3, 0.02, bedding.x / foot_scale - ragged * 0.3);
	float top = smoothstep(0.95, 1.25, upward + ragged + (1.0 - ground.a) * 0.45 - 0.12) * 0.75;
	vec3 growth = strewn_albedo(strewn_grass_color(ground.rgb, strewn_year(), 0.0) * vec3(0.92, 0.98, 0.85), OUTPUT_IS_SRGB) * grit;
	ALBEDO = mix(COLOR.rgb * stone * grit, growth, max(foot * 0.8, top) * bedding.z);
	AO = mix(1.0, ground.a, smoothstep(0.9, 0.0, bedding.x) * 0.8);
	NORMAL_MAP = mix(bumps, detail_bumps, detail.a);
	NORMAL_MAP_DEPTH = 1.0 / (1.0 - detail.a);
	ROUGHNESS = 1.0;
	SPECULAR = 0.1;
	STREWN_WEATHER;
	STREWN_DISSOLVE;
}

void light() {
	vec3 light = LIGHT_COLOR * ATTENUATION * (LIGHT_IS_DIRECTIONAL ? bedding.y : 1.0) * max(dot(NORMAL, LIGHT), 0.0);
	DIFFUSE_LIGHT += light / PI;
	SPECULAR_LIGHT += light * strewn_highlight(NORMAL, LIGHT, VIEW, ROUGHNESS) * SPECULAR_AMOUNT;
}
