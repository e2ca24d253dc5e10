// Bends a 1 m plane into a ring of far islands and ranges, as a backdrop. Its node's origin is at sea level.
shader_type spatial;

// Where the ring begins and ends, in metres.
uniform vec2 radii = vec2(6800.0, 19000.0);
// About the height of its farthest peaks. Nearer land is lower.
uniform float height = 1100.0;
// The share of the ring that is land.
uniform float land_share : hint_range(0.0, 1.0) = 0.4;
uniform vec3 grass_color : source_color = vec3(0.3, 0.37, 0.2);
uniform vec3 forest_color : source_color = vec3(0.15, 0.23, 0.13);
uniform vec3 rock_color : source_color = vec3(0.44, 0.43, 0.41);
// Seamless fractal noise. Its seed picks the land.
uniform sampler2D noise : repeat_enable, filter_linear_mipmap, hint_default_black;

varying highp vec2 place;

float height_at(vec2 at) {
	float outward = (length(at) - radii.x) / (radii.y - radii.x);
	float edges = smoothstep(0.12, 0.0, outward) + smoothstep(0.88, 1.0, outward);
	float land = textureLod(noise, at / 26000.0, 0.0).r + land_share * 0.6 - 0.95 + outward * 0.3 - edges * 0.7;
	float ridges = 1.0 - abs(textureLod(noise, at.yx / 17000.0, 0.0).r * 2.0 - 1.0);
	return height * min(land * 2.2, sqrt(abs(land))) * mix(0.5, 1.3, outward) * (0.3 + ridges * ridges);
}

void vertex() {
	float angle = fract(UV.x) * TAU;
	place = vec2(cos(angle), -sin(angle)) * mix(radii.x, radii.y, UV.y * (0.6 + 0.4 * UV.y));
	VERTEX = vec3(place.x, max(height_at(place), -80.0), place.y);
}

void fragment() {
	const float STEP = 45.0;
	float here = height_at(place);
	vec2 slope = (vec2(height_at(place + vec2(STEP, 0.0)), height_at(place + vec2(0.0, STEP))) - here) / STEP;
	float patches = texture(noise, place / 5000.0).r;
	vec3 green = mix(grass_color, forest_color, smoothstep(0.42, 0.55, patches));
	ALBEDO = mix(green, rock_color, smoothstep(0.75, 1.0, length(slope) + here / height * 0.5 - patches * 0.3 + smoothstep(25.0, 0.0, here)));
	NORMAL = normalize(mat3(VIEW_MATRIX) * mat3(MODEL_MATRIX) * vec3(-slope.x * 1.5, 1.0, -slope.y * 1.5));
	AO = 0.5;
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}
