// Swaps a scattered piece's levels of detail, one piece at a time.
//
//     #include "res://addons/strewn/shaders/scatter_swap.gdshaderinc"
//     void vertex() { STREWN_SWAP; }
//
// Call it last in vertex(), with VERTEX in model space. You set no uniform: StrewnScatter3D gives each instance the
// distances at which its level starts (INSTANCE_CUSTOM.x) and stops (y), and at which the piece is gone (z).
// Its w is how stained with meat it is, from 0 to 1.
// A mesh that was not scattered has none, and is left as it is.

// The tint (rgb) and stain (a) of a piece from take_piece, which has no instance to hold them.
uniform vec4 strewn_tint = vec4(1.0, 1.0, 1.0, 0.0);

// The share of its last distance at which a piece starts to shrink away.
const float STREWN_EASE_FROM = 0.85;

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

// MAIN_CAM_INV_VIEW_MATRIX is the player's eye in shadow passes too, so shadows show the level that is seen.
// TIME changes nothing here, but reading it stops Godot from keeping a lamp's shadow map of an earlier level.
#define STREWN_SWAP COLOR.rgb *= strewn_tint.rgb; VERTEX *= strewn_presence(MODEL_MATRIX[3].xyz, MAIN_CAM_INV_VIEW_MATRIX[3].xyz, STREWN_IS_SDFGI_PASS ? vec4(0.0) : INSTANCE_CUSTOM) + min(TIME, 0.0)

// Whether vertex() runs for a shadow map. The pass for motion vectors has another view than the main camera's too, but it keeps
// that camera's projection, which is not a lamp's square one, and nearly its direction.
#define STREWN_IS_SHADOW_PASS (PROJECTION_MATRIX[3][3] == 1.0 ? dot(INV_VIEW_MATRIX[2].xyz, MAIN_CAM_INV_VIEW_MATRIX[2].xyz) < 0.9999 || distance(INV_VIEW_MATRIX[3], MAIN_CAM_INV_VIEW_MATRIX[3]) > 2.0 : abs(abs(PROJECTION_MATRIX[0][0] / PROJECTION_MATRIX[1][1]) - 1.0) < 1e-3 && distance(INV_VIEW_MATRIX[3], MAIN_CAM_INV_VIEW_MATRIX[3]) > 0.1)
