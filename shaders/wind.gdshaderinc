// Moves a plant in the wind.
//
//     #include "res://addons/strewn/shaders/wind.gdshaderinc"
//     void vertex() { STREWN_WIND; }
//
// Call it with VERTEX in model space, before STREWN_SWAP. UV2 holds the metres by which the vertex sways (x) and
// flutters (y) in a full wind, and it never moves farther than their sum. A StrewnWind sets the uniforms of the
// materials that it is given. Without one, they keep these values.

// Where it blows to, in X and Z.
uniform vec2 wind_direction = vec2(1.0, 0.0);
uniform float wind_strength : hint_range(0.0, 1.0) = 0.5;
uniform float wind_gustiness : hint_range(0.0, 1.0) = 0.7;
// Metres from one gust to the next, and how many they travel in a second.
uniform float wind_gust_size = 40.0;
uniform float wind_speed = 8.0;
// How many gusts have passed in X and Z, and the seconds. It is used in place of TIME if w is 1.
uniform vec4 wind_clock = vec4(0.0);
// About the TIME at which that clock was read, or negative while it is stopped.
uniform float wind_clock_time = -1.0;

// The clock at `time`. It follows TIME, since for motion vectors vertex() runs again with the last frame's TIME but the same uniforms.
vec3 strewn_wind_clock(float time) {
	vec3 rates = vec3(wind_direction * wind_speed / wind_gust_size, 1.0);
	float since = time - wind_clock_time;
	// The two may wrap in different frames.
	bool is_running = wind_clock_time >= 0.0 && abs(since) < 60.0;
	return wind_clock.w > 0.5 ? wind_clock.xyz + rates * since * float(is_running) : rates * time;
}

// From 0 to 1. It repeats every 8 gusts, and each wave below every 20 seconds, so that clocks can wrap unseen.
float strewn_gust(vec2 at) {
	vec3 waves = sin(TAU * fract(vec3(1.0, -0.5, 1.625) * at.x + vec3(0.375, 0.875, -1.25) * at.y));
	return 0.5 + dot(waves, vec3(0.25, 0.15, 0.1));
}

// The step in model space of the vertex that is `at`. It depends on nothing but places, so all levels move alike.
vec3 strewn_wind(vec3 at, vec2 amounts, mat4 model, float time) {
	vec3 clock = strewn_wind_clock(time);
	float seconds = mod(clock.z, 20.0);
	float reach = length(at.xz);
	vec2 ground = (model * vec4(at.x, 0.0, at.z, 1.0)).xz;
	float push = wind_strength * mix(0.75, strewn_gust(ground / wind_gust_size - clock.xy), wind_gustiness);

	// Each plant has its own beat, and limbs follow the trunk later the farther out they are.
	float beat = fract(dot(model[3].xz, vec2(0.173, 0.291))) - 0.045 * reach + dot(at, vec3(0.021, -0.008, 0.03));
	vec3 swings = sin(TAU * (seconds * vec3(0.3, 0.85, 0.45) + beat * vec3(1.0, 2.0, 3.0)));
	// What is low is light, and swings faster.
	float swing = mix(swings.x, swings.y, 1.0 / (1.3 + 0.5 * abs(at.y)));
	vec3 downwind = normalize(vec3(wind_direction.x, 1e-4, wind_direction.y) * mat3(model));
	vec3 sway = downwind * (0.58 + 0.36 * swing) + vec3(-downwind.z, 0.0, downwind.x) * 0.2 * swings.z;
	sway.y += 0.25 * swings.z * min(reach * 0.3, 1.0);
	sway /= max(length(sway), 1.0);

	vec3 flutter = sin(TAU * (seconds * vec3(2.15, 2.9, 1.7) + at.yzx * 0.9 + at.zxy * 0.5 + beat)) * 0.577;
	return (sway * amounts.x + flutter * amounts.y) * push;
}

#define STREWN_WIND VERTEX += strewn_wind(VERTEX, UV2, MODEL_MATRIX, TIME)
