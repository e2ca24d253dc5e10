// Fills the screen with the depth buffer, for the capture of an impostor.
shader_type spatial;
render_mode unshaded, cull_disabled, depth_test_disabled, fog_disabled;

#include "color.gdshaderinc"

uniform sampler2D depth : hint_depth_texture, filter_nearest, repeat_disable;

void vertex() {
	POSITION = vec4(VERTEX.xy * 2.0, 0.5, 1.0);
}

void fragment() {
	ALBEDO = strewn_albedo(vec3(textureLod(depth, SCREEN_UV, 0.0).r), OUTPUT_IS_SRGB);
}
