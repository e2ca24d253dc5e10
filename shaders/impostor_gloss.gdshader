// The last pass of a standard material that is metal, in the capture of an impostor. It draws the material's metallic and its
// smoothness over the gloss pass, and nothing in any other.
shader_type spatial;
render_mode unshaded, cull_disabled, depth_draw_never, fog_disabled;

#include "impostor_gloss.gdshaderinc"

uniform float metallic;
uniform sampler2D metallic_texture : hint_default_white;
uniform vec4 metallic_channel;
uniform float roughness;
uniform sampler2D roughness_texture : hint_default_white;
uniform vec4 roughness_channel;
uniform vec3 uv1_scale;
uniform vec3 uv1_offset;
// As a standard material's: 0 culls the back, and 1 the front.
uniform int cull_mode;

void fragment() {
	if (!STREWN_IS_GLOSS_PASS || cull_mode == int(FRONT_FACING)) {
		discard;
	}
	ALPHA = 1.0;
	vec2 uv = UV * uv1_scale.xy + uv1_offset.xy;
	ALBEDO = STREWN_GLOSS(metallic * dot(texture(metallic_texture, uv), metallic_channel), roughness * dot(texture(roughness_texture, uv), roughness_channel));
}
