// A clear sky with a still deck of fair-weather cloud.
shader_type sky;

uniform vec3 zenith : source_color = vec3(0.22, 0.44, 0.8);
// The fog's colour, so that the sea fades into it.
uniform vec3 horizon : source_color = vec3(0.72, 0.81, 0.9);
uniform sampler2D billows : repeat_enable, filter_linear, hint_default_black;

void sky() {
	float up = max(EYEDIR.y, 0.0);
	vec2 deck = EYEDIR.xz / (up + 0.14) * 0.11;
	float thickness = texture(billows, deck).r;
	float sunward = texture(billows, deck + LIGHT0_DIRECTION.xz * 0.008).r;
	float cloud = smoothstep(0.54, 0.72, thickness) * smoothstep(0.01, 0.16, up);
	vec3 lit = vec3(clamp(0.98 + (thickness - sunward) * 2.2, 0.8, 1.15)) * vec3(1.0, 1.0, 1.03);
	float glow = pow(max(dot(EYEDIR, LIGHT0_DIRECTION), 0.0), 400.0);
	COLOR = mix(mix(zenith, horizon, pow(1.0 - up, 4.0)), lit, cloud * 0.9) + glow * vec3(1.6, 1.4, 1.1);
}
