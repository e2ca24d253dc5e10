// Swaps a scattered piece's levels of detail, one piece at a time.
//
//     #include "res://addons/strewn/shaders/scatter_swap.gdshaderinc"
//     void vertex() { STREWN_SWAP; }
//
// Call it last in vertex(), with VERTEX in model space. You set no uniform: StrewnScatter3D gives each instance the
// distances at which its level starts (INSTANCE_CUSTOM.x) and stops (y), and at which the piece is gone (z).
// Its w is how stained with meat it is, from 0 to 1.
// A mesh that was not scattered has none, and is left as it is.
//
// For one level to dissolve into the next, `#define STREWN_DISSOLVES` before the include, and put `STREWN_DISSOLVE;` in fragment().

// The tint (rgb) and stain (a) of a piece from take_piece, which has no instance to hold them.
uniform vec4 strewn_tint = vec4(1.0, 1.0, 1.0, 0.0);

// The share of its last distance at which a piece starts to shrink away.
const float STREWN_EASE_FROM = 0.85;

// One level dissolves into the next from this share of the distance at which it stops.
const float STREWN_DISSOLVE_FROM = 0.9;

// How much of its size a piece has: zero where this level is not the one to draw.
float strewn_presence(vec3 pivot, vec3 eye, vec4 span) {
	if (span.z <= 0.0) {
		return 1.0;
	}
	float away = distance(pivot, eye);
	if (away < span.x || away >= span.y) {
		return 0.0;
	}
	return 1.0 - smoothstep(span.z * STREWN_EASE_FROM, span.z, away);
}

// Whether vertex() runs for SDFGI's voxels. That pass looks along an axis and has no main camera, so every level is drawn in it.
#define STREWN_IS_SDFGI_PASS (PROJECTION_MATRIX[3][3] == 1.0 && MAIN_CAM_INV_VIEW_MATRIX == mat4(1.0) && INV_VIEW_MATRIX != mat4(1.0) && max(INV_VIEW_MATRIX[2].x, max(INV_VIEW_MATRIX[2].y, INV_VIEW_MATRIX[2].z)) == 1.0 && VIEWPORT_SIZE.x <= 128.0)

#define STREWN_SPAN (STREWN_IS_SDFGI_PASS ? vec4(0.0) : INSTANCE_CUSTOM)

// How far a level that starts at `start` has dissolved in, from 0 to 1.
float strewn_dissolved(float away, float start) {
	return start > 0.01 ? clamp((away / start - STREWN_DISSOLVE_FROM) / (1.0 - STREWN_DISSOLVE_FROM), 0.0, 1.0) : 1.0;
}

#ifdef STREWN_DISSOLVES
// The place in the dissolve's pattern, and the share of the level that is left out, which is negative while it dissolves in.
varying vec4 strewn_dissolve;

vec4 strewn_dissolve_at(vec3 offset, float away, vec4 span) {
	float missing = 1.0 - strewn_dissolved(away, span.x);
	float gone = span.y < span.z ? strewn_dissolved(away, span.y) : 0.0;
	// Both levels have the same pattern, whose patches are a few pixels across. It stays on the piece, so it needs no TAA.
	return missing > gone ? vec4(offset * 160.0 / span.x, -missing) : vec4(offset * 160.0 / max(span.y, 0.01), gone);
}

// With an `overlap` of 1, each level fills the other's holes. With 2, one of them is always whole, so a solid has no cracks.
bool strewn_is_dissolved(vec4 dissolve, float overlap) {
	if (abs(dissolve.w) < 1e-4) {
		return false;
	}
	float pattern = abs(fract(dot(sin(dissolve.xyz + sin(dissolve.yzx * 0.7) * 1.5), vec3(0.31, 0.37, 0.43))) * 2.0 - 1.0);
	return (dissolve.w > 0.0 ? 1.0 - pattern : pattern) > (1.0 - abs(dissolve.w)) * overlap;
}

#define STREWN_DISSOLVE if (strewn_is_dissolved(strewn_dissolve, 2.0)) discard
#define STREWN_SHOWN_SPAN (STREWN_SPAN * vec4(STREWN_DISSOLVE_FROM, 1.0, 1.0, 1.0))
#define STREWN_SET_DISSOLVE strewn_dissolve = strewn_dissolve_at(mat3(MODEL_MATRIX) * VERTEX, distance(MODEL_MATRIX[3].xyz, MAIN_CAM_INV_VIEW_MATRIX[3].xyz), STREWN_SPAN);
#else
#define STREWN_SHOWN_SPAN STREWN_SPAN
#define STREWN_SET_DISSOLVE
#endif

// MAIN_CAM_INV_VIEW_MATRIX is the player's eye in shadow passes too, so shadows show the level that is seen.
// TIME changes nothing here, but reading it stops Godot from keeping a lamp's shadow map of an earlier level.
#define STREWN_SWAP COLOR.rgb *= strewn_tint.rgb; STREWN_SET_DISSOLVE VERTEX *= strewn_presence(MODEL_MATRIX[3].xyz, MAIN_CAM_INV_VIEW_MATRIX[3].xyz, STREWN_SHOWN_SPAN) + min(TIME, 0.0)

// Whether vertex() runs for a shadow map. The pass for motion vectors has another view than the main camera's too, but it keeps
// that camera's projection, which is not a lamp's square one, and nearly its direction.
#define STREWN_IS_SHADOW_PASS (PROJECTION_MATRIX[3][3] == 1.0 ? dot(INV_VIEW_MATRIX[2].xyz, MAIN_CAM_INV_VIEW_MATRIX[2].xyz) < 0.9999 || distance(INV_VIEW_MATRIX[3], MAIN_CAM_INV_VIEW_MATRIX[3]) > 2.0 : abs(abs(PROJECTION_MATRIX[0][0] / PROJECTION_MATRIX[1][1]) - 1.0) < 1e-3 && distance(INV_VIEW_MATRIX[3], MAIN_CAM_INV_VIEW_MATRIX[3]) > 0.1)
