// A sky with a deck of cloud, lit by the first directional light.
shader_type sky;

uniform vec3 zenith_color : source_color = vec3(0.25, 0.47, 0.8);
uniform vec3 horizon_color : source_color = vec3(0.8, 0.89, 0.97);
// At the horizon itself. Give the fog the same colour, so that the sea fades into the sky.
uniform vec3 haze_color : source_color = vec3(0.62, 0.75, 0.9);
// The light that the land throws back up.
uniform vec3 ground_color : source_color = vec3(0.36, 0.38, 0.24);
uniform vec3 cloud_shade_color : source_color = vec3(0.6, 0.66, 0.77);
// From a clear sky, through a fair one at 0.3, to an overcast one.
uniform float cloud_cover : hint_range(0.0, 1.0) = 0.42;
// How brightly the air glows round the sun.
uniform float sun_glow : hint_range(0.0, 2.0) = 0.6;
// The most steps that a ray takes through the clouds. Each makes 1 fetch in clear air, and up to 10 in a cloud.
uniform int cloud_steps : hint_range(0, 64) = 40;
// Seamless fractal noise, which is high where there is cloud.
uniform sampler2D cloud_noise : repeat_enable, filter_linear, hint_default_black;
// Seamless cellular noise, which is low in the middle of each billow.
uniform sampler3D billow_noise : repeat_enable, filter_linear, hint_default_black;

// Lengths are in heights of the clouds' base above the camera.
const float CLOUD_HEIGHT = 1.0;
// The deck bends down to the horizon, on a globe of this radius.
const float GLOBE = 45.0;

// About how far inside a cloud a point is, without its billows. Its y is its height above the base.
float mass_at(vec3 at) {
	float mass = (textureLod(cloud_noise, at.xz * 0.036 + vec2(0.31, 0.12), 0.0).r - mix(0.66, 0.08, cloud_cover)) * 2.2;
	// A fair sky has fewer overhead, where only their grey bases would show.
	mass -= 0.26 * smoothstep(4.5, 1.5, length(at.xz)) * smoothstep(0.8, 0.5, cloud_cover);
	return min(mass - at.y * at.y * 0.55 - at.y * 0.12, at.y * 1.8 + 0.15 + mass * 0.12);
}

float billows_at(vec3 at) {
	return textureLod(billow_noise, at * 0.6, 0.0).r * 0.22 + textureLod(billow_noise, at.zxy * 1.9, 0.0).r * 0.13 + textureLod(billow_noise, at.yzx * 5.7, 0.0).r * 0.07 - 0.04;
}

// How far along a ray the deck is `height` above its base.
float distance_to(float height, float up) {
	float along = GLOBE * up;
	return sqrt(along * along + (1.0 + height) * (2.0 * GLOBE + 1.0 + height)) - along;
}

// How much of the sun the clouds along a ray show, from 0 to 1, how far away they are, and their opacity.
vec3 cumulus(vec3 ray, vec3 to_sun) {
	float near = distance_to(-0.1, ray.y);
	float far = distance_to(CLOUD_HEIGHT, ray.y);
	float travelled = near;
	vec3 sum = vec3(0.0);
	for (int index = 0; index < cloud_steps && travelled < far && sum.z < 0.98; index++) {
		vec3 at = vec3(ray.x * travelled, mix(-0.1, CLOUD_HEIGHT, (travelled - near) / (far - near)), ray.z * travelled);
		float inside = mass_at(at);
		// Billows only wear a cloud away, so no scraps float beside it.
		float worn = inside > -0.03 ? billows_at(at) : 0.06;
		inside -= worn;
		float stride = max(-inside * 0.85, 0.01 + travelled * 0.003 + float(index * index) * 0.00006);
		if (inside > 0.0) {
			vec3 sunward = at + to_sun * 0.09;
			float close = max(mass_at(sunward) - billows_at(sunward) + 0.02, 0.0);
			float deep = max(mass_at(at + to_sun * 0.3 + vec3(0.0, 0.12, 0.0)) - 0.08, 0.0);
			float lit = exp(-close * 13.0 - deep * 5.0) * 0.72 + 0.3 * smoothstep(0.0, 0.45, at.y) + 0.16 * exp(-deep * 6.0) + (worn - 0.1) * 1.0;
			sum += vec3(lit, travelled, 1.0) * (1.0 - exp(-min(inside * inside * 30.0, inside) * stride * 380.0)) * (1.0 - sum.z);
		}
		travelled += stride;
	}
	return vec3(sum.xy / max(sum.z, 1e-4), min(sum.z / 0.98, 1.0));
}

// The opacity of the thin streaks high above.
float cirrus(vec3 ray) {
	vec2 deck = ray.xz / (ray.y + 0.2);
	float patches = textureLod(cloud_noise, deck * 0.045 + 0.6, 0.0).r;
	float streaks = textureLod(cloud_noise, vec2(deck.x + deck.y * 0.6, deck.y - deck.x * 0.6 + patches * 1.5) * vec2(0.16, 0.5), 0.0).r;
	return smoothstep(0.42, 0.8, patches) * smoothstep(0.25, 0.9, streaks) * min(cloud_cover * 1.2, 0.4);
}

void sky() {
	float up = max(EYEDIR.y, 0.0);
	float sunward = max(dot(EYEDIR, LIGHT0_DIRECTION), 0.0) * float(LIGHT0_ENABLED);
	// The wide glow is greener than the sun, or a blue sky would turn pink in it.
	vec3 glow = LIGHT0_COLOR * sun_glow * (pow(sunward, 9.0) * vec3(0.2, 0.29, 0.27) + pow(sunward, 60.0) * 0.6);
	vec3 air = mix(zenith_color, horizon_color, pow(1.0 - up, 4.5));

	vec3 sunlit = mix(LIGHT0_COLOR, vec3(1.0), 0.32) * mix(2.05, 0.75, smoothstep(0.6, 1.0, cloud_cover));
	air = mix(air, horizon_color * 1.1, cirrus(vec3(EYEDIR.x, up, EYEDIR.z)));
	vec3 clouds = EYEDIR.y > 0.0 ? cumulus(EYEDIR, normalize(LIGHT0_DIRECTION + vec3(0.0, 0.25, 0.0))) : vec3(0.0);
	vec3 cloud = mix(cloud_shade_color * 0.8, sunlit, clouds.x * (0.3 + 0.7 * clouds.x));
	cloud = mix(horizon_color, cloud, exp(-clouds.y * clouds.y * 0.008));

	vec3 disc = LIGHT0_COLOR * smoothstep(0.9996, 0.99985, sunward) * 12.0 * float(!AT_CUBEMAP_PASS);
	COLOR = mix(haze_color, mix(air + disc, cloud, clouds.z), smoothstep(-0.01, 0.07, EYEDIR.y)) + glow;
	if (AT_CUBEMAP_PASS) {
		COLOR = mix(COLOR, ground_color, smoothstep(-0.02, -0.2, EYEDIR.y));
	}
}
