// What StrewnScatter3D draws pieces with, unless it has a material_override.
shader_type spatial;

#define STREWN_DISSOLVES
#include "scatter_swap.gdshaderinc"
#include "color.gdshaderinc"
#include "season.gdshaderinc"

// An sRGB colour that replaces the piece's own by its alpha. The debug views set it.
uniform vec4 debug_color = vec4(0.0);

void vertex() {
	STREWN_SWAP;
	COLOR.rgb = strewn_albedo(mix(COLOR.rgb, debug_color.rgb, debug_color.a), OUTPUT_IS_SRGB);
}

void fragment() {
	ALBEDO = COLOR.rgb;
	ROUGHNESS = 1.0;
	SPECULAR = 0.1;
	STREWN_WEATHER;
	STREWN_DISSOLVE;
}
