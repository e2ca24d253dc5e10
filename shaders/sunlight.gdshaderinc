// The shadows of hills, far forests and clouds. A StrewnGround3D sets its uniforms while there is a StrewnSun3D.

// The heights below which hills (r), and hills or forests (g), hide the sun.
uniform highp sampler2D strewn_far_shadows : filter_linear, repeat_disable;
// From the world's space to that map's u, height and v.
uniform highp mat4 strewn_to_far_shadows = mat4(1.0);
// The softness of its edges in metres, or 0 with no map. Then the distance at which the sun's own shadows end, and how dark
// clouds' shadows are.
uniform vec3 strewn_sun = vec3(0.0);

// The share of the sun that reaches a point which is `away` metres from the camera.
float strewn_sunlight(vec3 world, float away, float time) {
	if (strewn_sun.x <= 0.0) {
		return 1.0;
	}
	vec3 at = (strewn_to_far_shadows * vec4(world, 1.0)).xyz;
	vec2 lit = smoothstep(-1.6, 0.4, (at.y - textureLod(strewn_far_shadows, at.xz, 0.0).rg) / strewn_sun.x);
	float far = mix(lit.x, mix(lit.y, lit.x, 0.12), smoothstep(0.6, 0.95, away / strewn_sun.y));
	vec2 inside = smoothstep(0.5, 0.49, abs(at.xz - 0.5));
	// Each wave drifts a whole number of times in the hour after which TIME wraps.
	vec2 sky = world.xz / 1400.0;
	vec3 bends = sin(TAU * (vec3(2.3, -1.1, 4.9) * sky.x + vec3(0.9, 2.7, -3.8) * sky.y - time * vec3(36.0, -17.0, 76.0) / 3600.0));
	vec3 waves = sin(TAU * (vec3(1.0, -0.4, 0.7) * sky.x + vec3(0.3, 1.1, -1.5) * sky.y - time * vec3(15.0, -6.0, 11.0) / 3600.0) + bends.yzx * 0.7 + 4.0);
	// They are fainter near the camera, where they would only look like a dull day.
	float darkness = strewn_sun.z * mix(0.25, 1.0, smoothstep(40.0, 300.0, away));
	return mix(1.0, far, inside.x * inside.y) * (1.0 - darkness * smoothstep(0.6, 1.0, waves.x + waves.y + waves.z));
}

// Light on leaves or blades: Lambert's law with a soft edge, and what comes through them towards a camera that faces the light.
vec3 strewn_foliage_light(vec3 normal, vec3 light, vec3 view, vec3 through) {
	float facing = max(dot(normal, light), 0.0);
	float against = max(-dot(light, view), 0.0);
	return (facing + through * ((1.0 - facing) * 0.85 + against * against * against * against * 1.3)) / PI;
}

// The highlight of wet or polished ground and stone. There is none at full roughness.
float strewn_highlight(vec3 normal, vec3 light, vec3 view, float roughness) {
	float gloss = 2.0 / max(roughness * roughness * roughness * roughness, 0.004);
	return pow(max(dot(normal, normalize(light + view)), 0.0), gloss) * gloss * 0.0016 * (1.0 - roughness);
}

// The share of the ambient light that is kept `away` metres from the camera. Haze brightens far shadows instead, and with both,
// hills would look flat.
float strewn_far_ambient(float away) {
	return 1.0 - 0.42 * smoothstep(150.0, 900.0, away) * float(strewn_sun.x > 0.0);
}
