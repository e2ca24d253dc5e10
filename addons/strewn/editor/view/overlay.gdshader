// Covers the screen, and tints each pixel by the place that the depth buffer has there.
shader_type spatial;
render_mode unshaded, depth_test_disabled, depth_draw_never, cull_disabled, fog_disabled;

// Samples along a side of one level. Each level's are four times as far apart as the last's.
const float SIDE = 128.0;
const int LEVELS = 3;
const vec3 TINT = vec3(1.0, 0.12, 0.55);

uniform sampler2D depth_texture : hint_depth_texture, filter_nearest;
// The levels, one under the other.
uniform sampler2D coverage : filter_linear, repeat_disable;
uniform mat4 to_local;
uniform vec2 centre;
// Metres between the finest samples. It is 0 while there are none.
uniform float sample_step = 0.0;
// Its global X and Z, and its radius.
uniform vec3 ring;

float coverage_at(vec2 place) {
	vec2 offset = (place - centre) / sample_step;
	for (int level = 0; level < LEVELS; level++) {
		if (max(abs(offset.x), abs(offset.y)) < SIDE / 2.0 - 0.5) {
			vec2 uv = offset / SIDE + 0.5;
			return textureLod(coverage, vec2(uv.x, (uv.y + float(level)) / float(LEVELS)), 0.0).r;
		}
		offset /= 4.0;
	}
	return 0.0;
}

void vertex() {
	POSITION = vec4(VERTEX.xy * 2.0, 0.5, 1.0);
}

void fragment() {
	float depth = textureLod(depth_texture, SCREEN_UV, 0.0).r;
	vec3 device = vec3(SCREEN_UV * 2.0 - 1.0, depth);
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	device.z = depth * 2.0 - 1.0;
#endif
	vec4 seen = INV_PROJECTION_MATRIX * vec4(device, 1.0);
	vec4 point = INV_VIEW_MATRIX * vec4(seen.xyz / seen.w, 1.0);
	float tint = sample_step > 0.0 ? 0.27 * coverage_at((to_local * point).xz) : 0.0;
	float away = distance(point.xz, ring.xy);
	// Depth jumps at the edge of a leaf, so the line's width has a bound.
	float width = min(fwidth(away) * 1.5, max(ring.z * 0.06, length(seen.xyz / seen.w) * 0.004));
	float line = ring.z > 0.0 ? step(abs(away - ring.z), width) : 0.0;
	float inside = ring.z > 0.0 ? 0.08 * step(away, ring.z) : 0.0;
	ALBEDO = mix(vec3(1.0), TINT, tint / max(tint + inside + line * 4.0, 1e-4));
	ALPHA = depth > 0.0 ? max(tint + inside, line) : 0.0;
}
