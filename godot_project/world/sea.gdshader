// Opaque water, paler over the shallows, with ripples that calm with distance so that they do not shimmer.
shader_type spatial;

// The ground's height over the island's square.
uniform sampler2D ground : filter_linear, repeat_disable, hint_default_black;
uniform float ground_size = 10240.0;
uniform vec3 deep : source_color = vec3(0.06, 0.2, 0.33);
uniform vec3 shallow : source_color = vec3(0.25, 0.52, 0.52);

varying vec2 place;

void vertex() {
	place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xz;
}

void fragment() {
	vec2 tilt = vec2(0.0);
	vec2 wave = vec2(0.21, 0.09);
	for (int octave = 0; octave < 5; octave++) {
		float phase = dot(place, wave) + 2.5 * sin(dot(place, wave.yx) * 0.37) + 30.0 * tilt.x + TIME * 3.1 * sqrt(length(wave));
		tilt += normalize(wave) * cos(phase) * 0.05 * (1.0 - smoothstep(0.1, 0.8, fwidth(phase)));
		wave = mat2(vec2(0.5, 1.6), vec2(-1.6, 0.5)) * wave;
	}
	float height = texture(ground, place / ground_size + 0.5).r;
	ALBEDO = mix(deep, shallow, smoothstep(-11.0, 0.0, height));
	NORMAL = mat3(VIEW_MATRIX) * normalize(vec3(tilt.x, 1.0, tilt.y));
	ROUGHNESS = 0.25;
	SPECULAR = 0.3;
}
