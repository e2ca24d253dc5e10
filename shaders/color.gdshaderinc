// Strewn's vertex colours are sRGB. The Compatibility renderer takes them so, and the others want them linear.
vec3 strewn_albedo(vec3 srgb, bool output_is_srgb) {
	return output_is_srgb ? srgb : pow((max(srgb, vec3(0.0)) + 0.055) / 1.055, vec3(2.4));
}

// The product of two albedos in linear light, on any renderer.
vec3 strewn_multiply(vec3 first, vec3 second, bool output_is_srgb) {
	return output_is_srgb ? max((first + 0.055) * (second + 0.055) / 1.055 - 0.055, vec3(0.0)) : first * second;
}
