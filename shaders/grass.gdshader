// What StrewnGrass3D draws with. Each blade is placed here, from its tile and its number, on the ground that the pages describe.
shader_type spatial;
render_mode cull_disabled;

#include "color.gdshaderinc"
#include "surface.gdshaderinc"
#include "sunlight.gdshaderinc"
#include "wind.gdshaderinc"
#include "season.gdshaderinc"
#include "trampling.gdshaderinc"

// For each kind: height, width, unevenness and clumping.
uniform vec4 shapes[8];
// The colour of its seed heads, and the share of stalks that have one.
uniform vec4 seeds[8];
// The colour of its flowers, and the share of the ground that has drifts of them.
uniform vec4 flowers[8];
// The colour of its other flowers, and its droop.
uniform vec4 second_flowers[8];
uniform sampler2D variation : filter_linear, repeat_enable;
uniform float blades_per_tile = 11520.0;
// Fewer blades are wider.
uniform float width_scale = 1.0;
uniform float view_distance = 80.0;

// As in the code that builds the meshes.
const float TILE = 8.0;
const float FULL_DISTANCE = 4.2;
const float THINNING = 1.8;
const float STRAIGHT_DISTANCE = 8.5;
const float PLAIN_HEAD_DISTANCE = 19.0;
const uint STALK_EVERY = 8u;
// Metres from one clump to the next.
const float CLUMP = 0.55;

// The share of the sun, of the sky, and how much light comes through it.
varying vec3 lighting;
// The normal, which is not flipped on a back face.
varying vec3 lean;

// Where it is on a flower, from the middle, or 0.
varying vec2 petal;
// Where it is across a near blade, from -1 to 1, how far up it, how much that shows, and the blade's own number from 0 to 1.
varying vec4 blade;

// Four numbers from 0 to 1.
vec4 rolls(uvec3 key) {
	uvec4 bits = uvec4(key, 7u) * 1664525u + 1013904223u;
	bits += bits.yzxy * bits.wxyz;
	bits ^= bits >> 16u;
	bits += bits.yzxy * bits.wxyz;
	bits ^= bits >> 16u;
	bits.yw += bits.xz * bits.zx;
	return vec4(bits >> 8u) / 16777216.0;
}

void vertex() {
	int corner = int(VERTEX.z + 0.5);
	uint number = uint(VERTEX.y + 0.5);
	vec2 origin = round((strewn_to_ground * MODEL_MATRIX[3]).xz / TILE);
	vec2 tile = origin + vec2(float(int(VERTEX.x + 0.5) & 7), float(int(VERTEX.x + 0.5) >> 3));
	uvec2 tile_key = uvec2(ivec2(tile) + 0x100000);
	vec4 own = rolls(uvec3(tile_key, number));
	vec4 more = rolls(uvec3(tile_key.yx, number + 0x10000u));
	// The R2 sequence is even however many of its first points are taken.
	vec2 spread = vec2((uvec2(3242174889u, 2447445414u) * number + tile_key.yx * 2654435769u) >> 8u) / 16777216.0;
	vec2 at = (tile + spread) * TILE + (own.xy - 0.5) * min(6.0 / sqrt(float(number) + 1.0), 1.0);

	// Blades take their height, their lean and their shade from the nearest of four clumps.
	vec2 square = floor(at / CLUMP - 0.5);
	vec4 clump = vec4(0.0);
	vec2 outward = vec2(9.0);
	for (int index = 0; index < 4; index++) {
		vec2 other = square + vec2(float(index & 1), float(index >> 1));
		vec4 rolled = rolls(uvec3(uvec2(ivec2(other) + 0x1000000), 1u));
		vec2 from = at / CLUMP - other - 0.15 - rolled.xy * 0.7;
		if (dot(from, from) < dot(outward, outward)) {
			outward = from;
			clump = rolled;
		}
	}

	// The kind is picked at the clump, so that a clump is of one kind, and the carpet ends in tufts.
	vec4 centre = strewn_nearest_centre(at);
	vec4 page = strewn_page(at, centre);
	vec3 texel = strewn_texel(at, page);
	vec4 low = strewn_plane(texel, 2.0);
	vec4 high = strewn_plane(texel, 3.0);
	float density = page.x > 0.0 ? dot(low + high, vec4(1.0)) : 0.0;
	float pick = mix(fract(clump.x * 37.0), more.w, 0.15) * density;
	int kind = 0;
	for (int index = 0; index < 7; index++) {
		pick -= index < 4 ? low[index & 3] : high[index & 3];
		kind += int(pick > 0.0);
	}
	vec4 shape = shapes[kind];
	float room = smoothstep(0.0, 0.2, density * 1.2 - 0.02 - mix(own.z, fract(clump.y * 53.0), 0.6));
	at -= outward * CLUMP * shape.w * 0.75;
	page = strewn_page(at, centre);
	texel = strewn_texel(at, page);
	vec3 ground = strewn_shape(texel, page);
	vec3 root = vec3(at.x - origin.x * TILE, ground.z, at.y - origin.y * TILE);
	vec3 world = (MODEL_MATRIX * vec4(root, 1.0)).xyz;

	// An orthogonal camera shows things as large as a perspective one does from this far away. Its blades still end with the pages.
	bool is_orthogonal = PROJECTION_MATRIX[3][3] == 1.0;
	vec3 to_eye = mat3(strewn_to_ground) * (is_orthogonal ? INV_VIEW_MATRIX[2].xyz : MAIN_CAM_INV_VIEW_MATRIX[3].xyz - world);
	float away = is_orthogonal ? max(1.303 / abs(PROJECTION_MATRIX[1][1]), (distance(at, centre.xy) - 50.0) * 2.2) : length(to_eye);
	float last = min(FULL_DISTANCE * pow(blades_per_tile / (float(number) + 1.0), 1.0 / THINNING), view_distance * mix(0.7, 1.0, own.w));
	float presence = smoothstep(last, last * 0.72, away) * room * float(page.x > 0.0);
	float year = strewn_year();
	float winter = smoothstep(0.2, 0.42, abs(year - 0.53));
	// Metres of snow, of which less falls under trees.
	float snow = presence > 0.0 && strewn_has_weather() ? strewn_weather_at(world).x * 0.55 * smoothstep(0.35, 0.95, strewn_plane(texel, 1.0).a) : 0.0;
	presence *= step(snow, shape.x * mix(0.3, 1.15, fract(clump.z * 11.0) * own.w));
	petal = vec2(0.0);
	blade = vec4(0.0);
	if (presence <= 0.0) {
		// Every corner goes to one point, so nothing is drawn.
		VERTEX = root;
	} else {
		vec4 noise = textureLod(variation, at / 23.0, 0.0) - 0.5;
		vec4 mean = strewn_plane(texel, 1.0);
		mean.rgb = strewn_grass_color(mean.rgb, year, noise.z + (clump.x - 0.5) * 0.4) * (1.0 - 0.14 * strewn_weather_at(world).y);
		// Some drifts flower early, and the others late.
		float bloom = smoothstep(0.06, 0.0, abs(year - (noise.x > 0.0 ? 0.44 : 0.42)) - (noise.x > 0.0 ? 0.22 : 0.2));
		float drift = smoothstep(0.0, 0.16, noise.y + noise.z * 0.4 - 0.42 + flowers[kind].a * 0.9) * float(flowers[kind].a > 0.0);
		bool is_stalk = number % STALK_EVERY == 0u;
		bool is_flower = is_stalk && more.z < (drift * 0.8 + flowers[kind].a * 0.06) * bloom;
		bool is_seed = is_stalk && !is_flower && 1.0 - more.z < seeds[kind].a * (1.0 + noise.w * 2.5 * (1.0 - seeds[kind].a)) * (1.0 - smoothstep(0.42, 0.32, year) * smoothstep(0.1, 0.2, year));
		bool has_head = is_flower || is_seed;

		float height = shape.x * (1.0 + shape.z * ((clump.z - 0.5) * 0.9 + (own.w - 0.5) * 0.9 + noise.z * 1.7));
		height *= mix(0.45, 1.0, smoothstep(0.1, 0.8, density)) * mix(0.5, 1.0, presence) * (is_seed ? 1.25 : (is_flower ? 1.08 : 1.0));
		height = max((height + (has_head ? 0.04 : 0.0)) * (1.0 - 0.3 * winter) - snow * 0.5, 0.02);
		float widening = pow(max(away / 3.0, 1.0), 0.8) * width_scale * presence;
		float width = shape.y * mix(0.7, 1.25, more.x) * widening * (has_head ? 0.4 : 1.0);

		// It arches outwards from its clump, the way that the clump leans, and down the wind.
		vec2 heading = vec2(cos(more.y * TAU), sin(more.y * TAU));
		vec2 arch = (heading * 0.75 + outward * (0.5 + shape.w) + (clump.wz - 0.5) * 0.7 + noise.xw) * second_flowers[kind].a * mix(0.35, 1.1, own.y);
		vec3 clock = strewn_wind_clock(TIME);
		vec2 gusts = world.xz / wind_gust_size - clock.xy;
		float wave = strewn_gust(gusts) * 0.55 + strewn_gust(gusts * 4.0 + noise.yx * 0.8) * 0.45;
		float push = wind_strength * mix(0.6, smoothstep(0.25, 0.8, wave), wind_gustiness);
		float flutter = sin(TAU * (mod(clock.z, 20.0) * (own.x < 0.5 ? 1.15 : 1.6) + own.z + clump.w));
		vec2 downwind = normalize((mat3(strewn_to_ground) * vec3(wind_direction.x, 0.0, wind_direction.y)).xz + 1e-5);
		arch = arch * (has_head ? 0.4 : 1.0) + (downwind * (0.7 + 0.1 * flutter) + heading * 0.08 * flutter) * push;
		vec4 trampled = away < 40.0 ? strewn_trampled(world.xz) : vec4(0.0);
		arch += ((mat3(strewn_to_ground) * vec3(trampled.x, 0.0, trampled.y)).xz + heading * 0.35 * trampled.z) * 4.5 * trampled.z;
		vec3 tip = normalize(vec3(arch.x, 1.0, arch.y)) * height * (1.0 - 0.25 * trampled.z);
		// Far blades are one triangle, so near ones straighten before they get there.
		float curve = smoothstep(STRAIGHT_DISTANCE, STRAIGHT_DISTANCE * 0.6, away);
		float up = corner < 2 ? 0.0 : (corner < 4 ? 0.6 : 1.0);
		vec3 spine = tip * up + vec3(-tip.x, length(tip.xz) * 0.6, -tip.z) * up * (1.0 - up) * 0.9 * curve;

		// A blade turns part of the way to the camera, or many would be seen edge on.
		vec3 view = normalize(to_eye);
		vec3 sideways = normalize(vec3(view.z, 0.0, -view.x) + vec3(1e-4, 0.0, 0.0));
		vec3 side = vec3(-heading.y, 0.0, heading.x);
		side = normalize(side * sign(dot(side, sideways)) + sideways * mix(0.8, 3.0, 1.0 - curve));
		float edge = corner < 4 ? float(corner & 1) - 0.5 : 0.0;
		VERTEX = root + spine + side * edge * width * mix(1.0, mix(0.4, 0.85, curve), up / 0.6) * mix(1.25, 1.0, curve) - vec3(0.0, 0.02, 0.0);

		// Shading fades to the ground's own, so that the carpet has no edge.
		float near = smoothstep(view_distance * 0.8, view_distance * 0.1, away);
		vec3 shade = vec3(1.0 + (clump.w - 0.5) * 0.28 + (more.x - 0.5) * 0.16 + noise.z * 0.4) + vec3(0.28, 0.05, 0.0) * (fract(clump.z * 29.0) - 0.5 + noise.y);
		vec3 color = mix(mean.rgb * shade, seeds[kind].rgb * 0.9, has_head ? 0.25 : step(0.92, own.x) * 0.7);
		color = mix(mean.rgb, color * mix(vec3(0.6, 0.65, 0.62), vec3(1.22, 1.13, 1.16), up), mix(0.3, 1.0, near));
		color *= 1.0 + (push - 0.3 * wind_strength) * 0.3 * up;
		blade = vec4(edge * 2.0, up, smoothstep(11.0, 3.0, away) * float(!has_head), fract(more.x * 41.0));
		if (corner > 4) {
			// A seed head is a spindle along its stalk, and a flower a disc that faces up and towards the camera.
			vec2 rim = vec2(sin(float(corner - 5) * TAU / 6.0), cos(float(corner - 5) * TAU / 6.0));
			float roundness = smoothstep(PLAIN_HEAD_DISTANCE, PLAIN_HEAD_DISTANCE * 0.8, away);
			float size = pow(widening, 0.7) * mix(0.75, 1.2, own.y) * float(has_head) * mix(1.15, 1.0, roundness) * (corner % 2 == 0 ? mix(0.5, 1.0, roundness) : 1.0);
			vec3 petals = cross(normalize(view + vec3(heading.x * 0.4, 0.8, heading.y * 0.4)), sideways);
			vec3 spindle = normalize(tip + vec3(arch.x, 0.0, arch.y) * height) * (0.02 + shape.x * 0.035) * min(size, 1.6);
			VERTEX += is_flower ? (sideways * rim.x + petals * rim.y) * 0.018 * size : sideways * rim.x * 0.005 * size + spindle * rim.y;
			petal = is_flower ? rim : vec2(0.0);
			color = is_flower ? (noise.x > 0.0 ? flowers[kind].rgb : second_flowers[kind].rgb) : seeds[kind].rgb * shade;
			color = mix(mean.rgb, color, mix(0.35, 1.0, near));
		}
		COLOR.rgb = strewn_albedo(color, OUTPUT_IS_SRGB);
		vec3 facing = vec3(arch.x, 0.0, arch.y) * 0.6 + side * edge * 0.8 + vec3(heading.x, 0.0, heading.y) * 0.3;
		lean = normalize(mat3(MODELVIEW_MATRIX) * (strewn_ground_normal(vec4(ground, 0.0)) + facing * near * 0.7));
		// Blades cast no shadows, so what is low among taller blades is taken to be in theirs.
		float sunny = mix(1.0, smoothstep(-0.15, 0.85, up * height / shape.x + (clump.x - 0.5) * 0.4), near * 0.65);
		lighting = vec3(strewn_sunlight(world, away, TIME) * sunny, mean.a, mix(0.2, 0.15 + 0.4 * up, near));
	}
}

void fragment() {
	NORMAL = normalize(lean);
	ALBEDO = COLOR.rgb;
	if (blade.z > 0.0) {
		// A blade is folded along its rib, so one half is darker. Each has a green of its own, and some have withered tips.
		float fold = smoothstep(-0.25, 0.25, blade.x * sign(fract(blade.w * 7.0) - 0.5));
		vec3 tone = vec3(mix(0.72, 1.1, fold) * mix(0.7, 1.25, fract(blade.w * 3.0)) * mix(0.6, 1.05, smoothstep(0.0, 0.5, blade.y)));
		tone *= mix(vec3(0.82, 1.0, 1.0), vec3(1.06, 1.0, 0.9), blade.w) * mix(vec3(1.0), vec3(1.25, 0.88, 0.9), smoothstep(1.5, 1.75, blade.y + blade.w));
		tone = mix(vec3(1.0), tone, blade.z);
		ALBEDO *= OUTPUT_IS_SRGB ? sqrt(tone) : tone;
	}
	if (petal != vec2(0.0) && length(VERTEX) < STRAIGHT_DISTANCE) {
		// Five petals round a golden eye. The gaps are painted, since an alpha test would slow every blade.
		float radius = length(petal);
		float gap = smoothstep(0.0, 0.15, radius - 0.5 - 0.5 * abs(cos(atan(petal.y, petal.x) * 2.5)));
		vec3 flower = mix(strewn_albedo(vec3(0.8, 0.56, 0.1), OUTPUT_IS_SRGB), ALBEDO, smoothstep(0.2, 0.3, radius));
		ALBEDO = mix(mix(flower, strewn_albedo(vec3(0.24, 0.33, 0.13), OUTPUT_IS_SRGB), gap), ALBEDO, smoothstep(5.0, STRAIGHT_DISTANCE, length(VERTEX)));
	}
	AO = lighting.y;
	ROUGHNESS = 1.0;
	SPECULAR = 0.05;
}

void light() {
	vec3 light = LIGHT_COLOR * ATTENUATION * (LIGHT_IS_DIRECTIONAL ? lighting.x : 1.0);
	DIFFUSE_LIGHT += light * strewn_foliage_light(NORMAL, LIGHT, VIEW, vec3(1.0, 1.0, 0.4) * lighting.z);
}
