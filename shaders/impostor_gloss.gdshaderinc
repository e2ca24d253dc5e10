// How a material tells the capture of an impostor where it is metal. It is not for your own shaders.

// A pixel at the swap is this many of the capture's across. It is 0 without Godot's roughness limiter.
uniform float strewn_pixel_ratio = 0.0;

// The metallic and the smoothness, with the roughness that the limiter adds by default where the normal changes by those steps.
vec3 strewn_gloss(float metal, float rough, vec3 step_x, vec3 step_y, bool is_srgb) {
	float added = min(0.5 * (dot(step_x, step_x) + dot(step_y, step_y)) * strewn_pixel_ratio * strewn_pixel_ratio, 0.18);
	return pow(clamp(vec3(metal, 1.0 - sqrt(rough * rough + added), 0.0), 1e-6, 1.0), vec3(is_srgb ? 1.0 / 2.2 : 1.0));
}

// Only that pass's camera sees a single layer.
#define STREWN_IS_GLOSS_PASS (CAMERA_VISIBLE_LAYERS == 1u)
#define STREWN_GLOSS(metal, rough) strewn_gloss(metal, rough, dFdx(NORMAL), dFdy(NORMAL), OUTPUT_IS_SRGB)
