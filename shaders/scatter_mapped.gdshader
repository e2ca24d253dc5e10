// What StrewnScatter3D draws pieces that have maps with, such as rocks, unless it has a material_override.
shader_type spatial;

#include "scatter_swap.gdshaderinc"
#include "color.gdshaderinc"

uniform sampler2D color_map : source_color, filter_linear_mipmap_anisotropic, repeat_disable;
uniform sampler2D normal_map : hint_normal, filter_linear_mipmap_anisotropic, repeat_disable;
// A small tile that repeats over those, for close views. Its alpha is its share of the blend.
uniform sampler2D detail_color_map : source_color, filter_linear_mipmap;
uniform sampler2D detail_normal_map : hint_normal, filter_linear_mipmap;
uniform float detail_repeats = 16.0;

// The grey of a tile that changes nothing.
const vec3 NEUTRAL = vec3(0.7);

void vertex() {
	STREWN_SWAP;
	COLOR.rgb = strewn_albedo(COLOR.rgb, OUTPUT_IS_SRGB);
}

void fragment() {
	vec4 detail = texture(detail_color_map, UV * detail_repeats);
	vec3 neutral = strewn_albedo(NEUTRAL, OUTPUT_IS_SRGB);
	vec3 grit = mix(vec3(1.0), detail.rgb, detail.a) / mix(vec3(1.0), neutral, detail.a);
	ALBEDO = COLOR.rgb * texture(color_map, UV).rgb * grit;
	NORMAL_MAP = mix(texture(normal_map, UV).rgb, texture(detail_normal_map, UV * detail_repeats).rgb, detail.a);
	NORMAL_MAP_DEPTH = 1.0 / (1.0 - detail.a);
	ROUGHNESS = 1.0;
	SPECULAR = 0.1;
}
