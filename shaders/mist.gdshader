// Volumetric fog that lies under trees, where it shows shafts of light and depth, and leaves open ground clear.
shader_type fog;

#include "surface.gdshaderinc"

uniform float density = 0.004;

void fog() {
	vec3 at = (strewn_to_ground * vec4(WORLD_POSITION, 1.0)).xyz;
	vec4 centre = strewn_nearest_centre(at.xz);
	// As if from 500 m away, so that the page is coarse, and the mist fills the gaps between crowns.
	vec4 page = strewn_page(at.xz, vec4(at.xz + vec2(500.0, 0.0), centre.zw));
	DENSITY = 0.0;
	ALBEDO = vec3(0.7, 0.88, 0.84);
	if (page.x > 0.0) {
		vec3 texel = strewn_texel(at.xz, page);
		float sky = 0.0;
		for (int tap = 0; tap < 4; tap++) {
			sky += strewn_plane(vec3(clamp(texel.xy + vec2(float(tap & 1), float(tap >> 1)) * 3.0 - 1.5, 0.0, 64.0), texel.z), 1.0).a * 0.25;
		}
		float height = at.y - strewn_shape_of(ivec3(texel + vec3(0.5, 0.5, 0.0)), page).z;
		DENSITY = density * smoothstep(0.91, 0.8, sky) * smoothstep(14.0, 4.0, abs(height));
	}
}
