// A sky with a deck of cloud, lit by the first directional light.
shader_type sky;

uniform vec3 zenith_color : source_color = vec3(0.25, 0.47, 0.8);
uniform vec3 horizon_color : source_color = vec3(0.8, 0.89, 0.97);
// At the horizon itself. Give the fog the same colour, so that the sea fades into the sky.
uniform vec3 haze_color : source_color = vec3(0.62, 0.75, 0.9);
// The light that the land throws back up.
uniform vec3 ground_color : source_color = vec3(0.36, 0.38, 0.24);
uniform vec3 cloud_shade_color : source_color = vec3(0.6, 0.66, 0.77);
// The share of the sky that has cloud.
uniform float cloud_cover : hint_range(0.0, 1.0) = 0.42;
// How brightly the air glows round the sun.
uniform float sun_glow : hint_range(0.0, 2.0) = 0.6;
// Seamless fractal noise.
uniform sampler2D cloud_noise : repeat_enable, filter_linear, hint_default_black;

float thickness_at(vec2 deck) {
	float billows = texture(cloud_noise, deck).r * 0.8 + texture(cloud_noise, deck.yx * 3.7).r * 0.15 + texture(cloud_noise, deck * 13.0).r * 0.05;
	return billows - mix(0.74, 0.18, cloud_cover);
}

void sky() {
	float up = max(EYEDIR.y, 0.0);
	float sunward = max(dot(EYEDIR, LIGHT0_DIRECTION), 0.0) * float(LIGHT0_ENABLED);
	// The wide glow is greener than the sun, or a blue sky would turn pink in it.
	vec3 glow = LIGHT0_COLOR * sun_glow * (pow(sunward, 9.0) * vec3(0.2, 0.29, 0.27) + pow(sunward, 60.0) * 0.6);
	vec3 air = mix(zenith_color, horizon_color, pow(1.0 - up, 4.5));

	vec2 deck = EYEDIR.xz / (up + 0.27) * 0.125;
	float thickness = thickness_at(deck);
	// A cloud is lit where it thins towards the sun, and on its top, which is the side nearer to the zenith.
	vec2 lit_side = normalize(LIGHT0_DIRECTION.xz + 1e-4) * 0.006 - normalize(deck + 1e-5) * 0.008;
	float lit = clamp(0.72 + (thickness - thickness_at(deck + lit_side)) * 9.0 - thickness * 3.6, 0.0, 1.0);
	vec3 cloud = mix(cloud_shade_color, mix(LIGHT0_COLOR, vec3(1.0), 0.55) * mix(2.0, 0.75, smoothstep(0.6, 1.0, cloud_cover)), lit * (0.4 + 0.6 * lit));
	float cover = smoothstep(0.0, 0.06, thickness) * smoothstep(0.0, 0.14, up);

	vec3 disc = LIGHT0_COLOR * smoothstep(0.9996, 0.99985, sunward) * 12.0 * float(!AT_CUBEMAP_PASS);
	COLOR = mix(haze_color, mix(air + disc, mix(cloud, horizon_color, pow(1.0 - up, 9.0)), cover), smoothstep(-0.01, 0.07, EYEDIR.y)) + glow;
	if (AT_CUBEMAP_PASS) {
		COLOR = mix(COLOR, ground_color, smoothstep(-0.02, -0.2, EYEDIR.y));
	}
}
