// What the sea and the rivers share: ripples, and reflections of what is on the screen.

// Steps along a reflected ray, in search of the shore. At 0 it reflects only the sky.
uniform int reflection_steps : hint_range(0, 32) = 15;
// A seamless normal map of ripples.
uniform sampler2D ripples : hint_normal, filter_linear_mipmap_anisotropic, repeat_enable;
uniform sampler2D depth_buffer : hint_depth_texture, filter_nearest, repeat_disable;
uniform sampler2D screen : hint_screen_texture, filter_linear, repeat_disable;

// What is drawn at a place on the screen, in view space.
vec3 seen_at(vec2 uv, mat4 unproject) {
	float depth = textureLod(depth_buffer, uv, 0.0).r;
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	depth = depth * 2.0 - 1.0;
#endif
	vec4 seen = unproject * vec4(uv * 2.0 - 1.0, depth, 1.0);
	return seen.xyz / seen.w;
}

// Each layer moves a whole number of repeats in the hour after which TIME wraps.
vec2 ripple(vec2 at, vec2 repeats_an_hour, float time) {
	return texture(ripples, at + repeats_an_hour * time / 3600.0).xy * 2.0 - 1.0;
}

// What a ray from a point of the surface meets on the screen, and in alpha how sure that is. Both are in view space.
// The ray doubles its stride, so a few steps reach a far shore.
vec4 reflection(vec3 from, vec3 ray, mat4 project, mat4 unproject) {
	vec4 mirrored = vec4(0.0);
	vec2 slide = vec2(0.0);
	float travelled = 0.5 + length(from) * mix(0.04, 0.006, smoothstep(200.0, 1500.0, length(from)));
	for (int index = 0; index < reflection_steps && length(from) < 7000.0; index++) {
		vec3 at = from + ray * travelled;
		vec4 clip = project * vec4(at, 1.0);
		vec2 uv = clip.xy / clip.w * 0.5 + 0.5 + slide;
		vec2 inside = smoothstep(0.5, 0.46, abs(uv - 0.5) - vec2(0.035, 0.0));
		if (at.z > 0.0 || inside.x * inside.y <= 0.0) {
			break;
		}
		float behind = seen_at(uv, unproject).z - at.z;
		// Where something nearer hides the shore, a stretch of shore beside it will do.
		for (int aside = 0; aside < 4 && behind > travelled; aside++) {
			float shift = (aside < 2 ? 0.06 : 0.16) * float((aside & 1) * 2 - 1);
			float other = seen_at(uv + vec2(shift, 0.0), unproject).z - at.z;
			slide.x += other < travelled ? shift : 0.0;
			behind = other < travelled ? other : behind;
		}
		if (behind > 0.0) {
			// Halving the last stride finds the point where the ray went behind.
			float stride = travelled * 0.21;
			float found = travelled - stride;
			for (int again = 0; again < 4; again++) {
				clip = project * vec4(from + ray * found, 1.0);
				uv = clip.xy / clip.w * 0.5 + 0.5 + slide;
				stride *= 0.5;
				found -= stride * sign(seen_at(uv, unproject).z - from.z - ray.z * found);
			}
			mirrored = vec4(textureLod(screen, uv, 0.0).rgb, inside.x * inside.y * step(behind, travelled) * smoothstep(7000.0, 5500.0, length(from)));
			break;
		}
		travelled *= 1.75;
	}
	return mirrored;
}
