// Reads the pages of a virtual texture that a ground or a grass node keeps round the cameras. The addon sets its uniforms.
// Positions are in that node's own space.

uniform sampler2DArray strewn_pages : filter_linear, repeat_disable;
uniform highp sampler2D strewn_page_table : filter_nearest, repeat_disable, hint_default_transparent;
// From the world's space to the node's.
uniform highp mat4 strewn_to_ground = mat4(1.0);

// The centre that is nearest to `at`, the first row of its table, and the number of mip levels, which is 0 with no pages.
vec4 strewn_nearest_centre(vec2 at) {
	vec4 first = texelFetch(strewn_page_table, ivec2(0), 0);
	vec4 nearest = vec4(first.xy, 1.0, first.w);
	for (int camera = 1; camera < int(first.z); camera++) {
		vec2 other = texelFetch(strewn_page_table, ivec2(camera, 0), 0).xy;
		if (distance(other, at) < distance(nearest.xy, at)) {
			nearest.xyz = vec3(other, 1.0 + float(camera) * first.w);
		}
	}
	return nearest;
}

// The table's entry for the page over `at`. Its x is 0 if there is none.
vec4 strewn_page(vec2 at, vec4 centre) {
	float level = min(ceil(log2(max(distance(at, centre.xy) / 88.0, 1.0))), centre.w - 1.0);
	vec4 pages = floor(vec4(at, centre.xy) / (32.0 * exp2(level)));
	vec2 apart = abs(pages.xy - pages.zw + 0.5);
	ivec2 slot = ivec2(pages.xy) & ivec2(7);
	bool is_in_table = level >= 0.0 && max(apart.x, apart.y) < 4.0;
	return is_in_table ? texelFetch(strewn_page_table, ivec2(slot.y * 8 + slot.x, int(centre.z + level)), 0) : vec4(0.0);
}

// Metres between a page's texels.
float strewn_texel_size(vec4 page) {
	return float(1 << ((int(page.x) - 1) >> 11)) * 0.5;
}

// Where `at` is in a page, from 0 to 64, and the page's layer.
vec3 strewn_texel(vec2 at, vec4 page) {
	return vec3(fract(at / (strewn_texel_size(page) * 64.0)) * 64.0, float((int(page.x) - 1) & 2047));
}

// One of a page's four planes.
vec4 strewn_plane(vec3 texel, float plane) {
	return textureLod(strewn_pages, vec3((texel.xy + vec2(0.5, 0.5 + plane * 65.0)) / vec2(65.0, 260.0), texel.z), 0.0);
}

// From a texel of plane 0.
vec3 strewn_ground_normal(vec4 shape) {
	vec2 level = shape.xy * 2.0 - 1.0;
	return vec3(level.x, sqrt(max(1.0 - dot(level, level), 0.01)), level.y);
}

// Plane 0 at one texel, with the height in z.
vec3 strewn_shape_of(ivec3 texel, vec4 page) {
	vec4 shape = texelFetch(strewn_pages, texel, 0);
	return vec3(shape.xy, page.y + dot(round(shape.zw * 255.0), vec2(4.0, 1.0 / 64.0)) * strewn_texel_size(page));
}

// The same, filtered. A sampler's own filter is too coarse for the two bytes of a height.
vec3 strewn_shape(vec3 texel, vec4 page) {
	ivec3 low = ivec3(texel);
	vec2 share = texel.xy - vec2(low.xy);
	vec3 near = mix(strewn_shape_of(low, page), strewn_shape_of(low + ivec3(1, 0, 0), page), share.x);
	return mix(near, mix(strewn_shape_of(low + ivec3(0, 1, 0), page), strewn_shape_of(low + ivec3(1, 1, 0), page), share.x), share.y);
}
