// Beds a scattered piece into the ground that it stands on. It needs surface.gdshaderinc and sunlight.gdshaderinc.

// For a vertex at `world`, of a piece whose pivot is `pivot`: the ground's sRGB colour and its share of the sky's light, and then the
// vertex's height above the ground, its share of the sun, and 1. If the piece does not stand on this ground, the last is 0.
void strewn_bedding(vec3 world, vec3 pivot, float away, float time, bool wants_color, out vec4 ground, out vec3 bedding) {
	vec3 at = (strewn_to_ground * vec4(world, 1.0)).xyz;
	vec3 foot = (strewn_to_ground * vec4(pivot, 1.0)).xyz;
	vec4 page = strewn_page(foot.xz, strewn_nearest_centre(foot.xz));
	ground = vec4(1.0);
	bedding = vec3(100.0, 1.0, 0.0);
	if (page.x > 0.0) {
		vec3 texel = strewn_texel(foot.xz, page);
		vec3 shape = strewn_shape_of(ivec3(texel + vec3(0.5, 0.5, 0.0)), page);
		if (abs(foot.y - shape.z) < 5.0 + strewn_texel_size(page)) {
			bedding.yz = vec2(strewn_sunlight(world, away, time), 1.0);
			vec4 own = wants_color ? strewn_page(at.xz, strewn_nearest_centre(at.xz)) : vec4(0.0);
			if (own.x > 0.0) {
				ground = strewn_plane(strewn_texel(at.xz, own), 1.0);
				bedding.x = at.y - strewn_shape(strewn_texel(at.xz, own), own).z;
			}
		}
	}
}

// Only scattered pieces are bedded, since a single piece may be in another world, such as an inventory's.
#define STREWN_BEDDING(wants_color) ground = vec4(1.0); bedding = vec3(100.0, 1.0, 0.0); if (INSTANCE_CUSTOM.z > 0.0) { vec4 found_ground; vec3 found_bedding; strewn_bedding((MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz, MODEL_MATRIX[3].xyz, distance(MODEL_MATRIX[3].xyz, MAIN_CAM_INV_VIEW_MATRIX[3].xyz), TIME, wants_color, found_ground, found_bedding); ground = found_ground; bedding = found_bedding; }
