// Snow and rain as a second pass, for a material that cannot call STREWN_WEATHER.
shader_type spatial;
render_mode blend_premul_alpha, depth_draw_never;

#include "season.gdshaderinc"

void fragment() {
	vec2 weather = strewn_weather_on((INV_VIEW_MATRIX * vec4(VERTEX, 1.0)).xyz, (mat3(INV_VIEW_MATRIX) * NORMAL).y);
	// The first pass shows through, darkened, and this adds the snow and the gloss.
	ALBEDO = strewn_weathered(vec3(0.0), weather, OUTPUT_IS_SRGB);
	ALPHA = weather.x + (1.0 - weather.x) * weather.y * (OUTPUT_IS_SRGB ? 0.26 : 0.48);
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	// It has no PREMUL_ALPHA_FACTOR, so fog would be added twice.
	if (ALPHA < 0.05) {
		discard;
	}
#else
	PREMUL_ALPHA_FACTOR = smoothstep(0.0, 0.2, ALPHA);
#endif
	ROUGHNESS = mix(0.3, 0.9, weather.x);
	SPECULAR = 0.35 * weather.y;
}
