// Smoke that rises and drifts down the wind. Each instance is one puff, on a quad, and a chimney has PUFFS of them in a row.
shader_type spatial;
render_mode skip_vertex_transform, shadows_disabled;

#include "wind.gdshaderinc"
#include "relief.gdshaderinc"

// As in the code that makes the batch.
const int PUFFS = 20;
// A puff's life. It divides the 20 seconds after which the wind's clock may wrap.
const float SECONDS = 10.0;

// Its age from 0 to 1, and a number of its own.
varying flat vec2 puff;

void vertex() {
	float age = fract(strewn_wind_clock(TIME).z / SECONDS + float(INSTANCE_ID % PUFFS) / float(PUFFS));
	vec3 own = strewn_jitter(vec3(float(INSTANCE_ID), 0.0, 0.0)) - 0.5;
	float grown = age * (0.35 + 0.65 * age);
	vec3 drift = vec3(wind_direction.x, 0.0, wind_direction.y) * wind_strength * 9.0 * grown * sqrt(grown);
	float scale = length(MODEL_MATRIX[1].xyz);
	vec3 centre = MODEL_MATRIX[3].xyz + (drift + vec3(0.0, 8.0 * grown, 0.0) + own * 1.6 * grown) * scale;
	VERTEX = (VIEW_MATRIX * vec4(centre, 1.0)).xyz + VERTEX * mix(0.55, 5.0, grown) * scale;
	NORMAL = VIEW_MATRIX[1].xyz;
	puff = vec2(age, own.x * 40.0);
}

void fragment() {
	vec3 at = vec3(UV * 3.5, puff.x * 2.0 + puff.y);
	float wisps = strewn_noise(at) * 0.65 + strewn_noise(at * 2.7) * 0.35;
	ALBEDO = vec3(0.42, 0.43, 0.46) * (0.75 + 0.4 * wisps);
	ALPHA = smoothstep(0.5, 0.05, distance(UV, vec2(0.5))) * smoothstep(0.15, 0.8, wisps) * smoothstep(0.0, 0.03, puff.x) * pow(1.0 - puff.x, 1.5) * 0.75;
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}
