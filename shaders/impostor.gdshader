// Draws a far piece as one quad, from an octahedral impostor: 8 by 8 pictures of it from all over the upper hemisphere.
//
// An instance's alpha holds its slot in the atlas, plus 32 for each 50 m of the distance past which it grows, less 2048.
// With WRITES_DEPTH, a piece casts the sun's shadow from its frames' depths, and so shades itself as its mesh does. That turns off
// the early depth test, so only batches that need it have it.
shader_type spatial;
render_mode cull_disabled;

#include "scatter_swap.gdshaderinc"
#include "wind.gdshaderinc"
#include "color.gdshaderinc"
#include "surface.gdshaderinc"
#include "sunlight.gdshaderinc"
#include "bedding.gdshaderinc"
#include "season.gdshaderinc"

// Two layers for each slot: the sRGB colour and the coverage, and then the mean normal and the nearness.
// A glossy or glowing piece takes the next slot too: its emission, and then its metallic, its roughness and whether the emission is tinted.
// So does a rock that tips, for its frames from the lower hemisphere. That slot has the same uniforms.
uniform sampler2DArray frames : filter_linear_mipmap, repeat_disable;
// Each slot's bounding cylinder: its centre and radius.
uniform vec4 cylinders[32];
// Its half height, the metres by which its top sways, its greatest backlight, and its specular, which is negative for our own plants.
uniform vec4 looks[32];
// Its sRGB emission, and the power to which it raises the tint.
uniform vec4 glows[32];
// Its backlight, in linear light.
uniform vec4 backlights[32];
// 1 if it has those two layers, the share of it that has Burley's diffuse, 1 if it casts from its depths, and 1 if it gets snow and rain.
uniform vec4 shadings[32];
// A plant's leaf cycle and autumn colour, and its months and blossom colour, each as four bytes.
uniform vec4 autumns[32];
uniform vec4 blossoms[32];
// For a rock that tips, half of the size of its bounding box, and the share of its height that is buried.
uniform vec4 boxes[32];
// 1 if it has spinning parts, which a mesh draws, 1 if it is mostly glass, how many times as tall it is in the space of its frames, and 1 if it is a solid with walls, which has parallax.
uniform vec4 options[32];
// An sRGB colour that replaces the piece's own by its alpha. The debug views set it.
uniform vec4 debug_color = vec4(0.0);

const float FRAMES = 8.0;
// A frame is up to 13 degrees from the sun. This share of its depth keeps a lit face out of its own shadow.
const float SHADOW_BIAS = 0.015;
const float LEAST_METAL = 0.03;
// The linear colour of a bare crown, and how much of the summer's crown it covers.
const vec3 TWIG_COLOR = vec3(0.07, 0.056, 0.046);
const float TWIG_COVER = 0.45;
// What the meat tints a whole plant.
const vec3 STAIN = vec3(1.25, 1.02, 0.9);

// The place in each of the three nearest frames, from -1 to 1.
varying vec4 frame_uvs;
// In xy, the place in the third frame. For a rock that tips, zw give a texel's height above the ground: z + w * its depth.
// For any other piece, w is 0, and z is 1 plus a random share, which shifts the dither of glass.
varying vec4 third_uv;
// For each frame, how far parallax shifts that place sideways at the nearest depth. It has no vertical shift and fades out from above,
// since either would draw walls over roofs.
varying flat vec3 parallaxes;
// Those frames' numbers, and the colour's layer.
varying flat vec4 frame_indices;
// The sums of their weights, how far it has dissolved in, and the least alpha that can show.
varying flat vec4 blend;
// From the piece's space to the view's.
varying flat vec3 x_axis;
varying flat vec3 y_axis;
// How far the quad is in front of the centre, how deep the frames are, the specular, and the range over which alpha is dithered.
varying flat vec4 depths;
// See strewn_plant_stage.
varying flat vec4 stage;
// For each frame, how near the quad itself is along that frame's direction. In w, 1 if it casts its shadow from its texels' depths.
varying vec4 quad_nearness;
// Set in fragment(): the length of the mean normal, the share of Burley's diffuse, the roughness and the specular. In light(), ROUGHNESS
// has been through the roughness limiter, which takes the dither between frames for a sharp curve.
varying vec4 shading;
// See bedding.gdshaderinc.
varying vec4 ground;
varying vec3 bedding;

// The half width and the half height of a picture from that direction.
vec2 extents(vec3 direction, vec2 cylinder) {
	return vec2(cylinder.x, cylinder.y * length(direction.xz) + cylinder.x * abs(direction.y));
}

// Where a frame shows the ray that goes through `corner` along `view`, its parallax, and how near `corner` is. `side` is -1 for the lower hemisphere.
vec4 place_in(vec2 frame, float side, vec3 corner, vec3 view, vec2 cylinder) {
	vec2 square = frame / (FRAMES - 1.0) * 2.0 - 1.0;
	vec2 level = vec2(square.x + square.y, square.x - square.y) * 0.5;
	vec3 direction = normalize(vec3(level.x, (1.0 - abs(level.x) - abs(level.y)) * side, level.y));
	vec3 right = normalize(vec3(direction.z, 0.0, -direction.x));
	vec3 down = cross(right, direction);
	vec3 ray = view / max(dot(view, direction), 0.3);
	vec3 at = corner - ray * dot(corner, direction);
	vec3 place = vec3(dot(at, right), dot(at, down), dot(ray, right) * length(cylinder)) / extents(direction, cylinder).xyx;
	return vec4(place, dot(corner, direction) / length(cylinder));
}

void vertex() {
	int slot_code = int(round(COLOR.a)) + 2048;
	int slot = slot_code & 31;
	vec4 bounds = cylinders[slot];
	vec4 look = looks[slot];
	// From the space of its frames to its own. A placeholder has no stretch.
	vec3 squash = vec3(1.0, 1.0 / max(options[slot].z, 1.0), 1.0);
	vec2 cylinder = vec2(bounds.w, look.x / squash.y);
	vec3 pivot = MODEL_MATRIX[3].xyz;
	float away = distance(pivot, MAIN_CAM_INV_VIEW_MATRIX[3].xyz);
	float growth = slot_code < 32 ? 1.0 : sqrt(max(away / (float(slot_code >> 5) * 50.0), 1.0));
	vec3 size = vec3(growth, sqrt(growth), growth);
	float scale = length(MODEL_MATRIX[0].xyz);

	bool is_orthogonal = PROJECTION_MATRIX[3][3] == 1.0;
	vec3 to_eye = INV_VIEW_MATRIX[3].xyz - (MODEL_MATRIX * vec4(bounds.xyz * size, 1.0)).xyz;
	vec3 view = normalize((is_orthogonal ? INV_VIEW_MATRIX[2].xyz : to_eye) * mat3(MODEL_MATRIX) / (size * squash));
	vec3 right = normalize(vec3(view.z, 0.0, -view.x) + vec3(1e-6, 0.0, 0.0));
	vec2 half_size = extents(view, cylinder);
	vec3 corner = right * VERTEX.x * half_size.x + cross(view, right) * VERTEX.y * half_size.y;

	vec4 box = boxes[slot];
	float side = box.x > 0.0 && view.y < 0.0 ? -1.0 : 1.0;
	vec2 level = (view.xz + 1e-6) / (abs(view.x) + abs(view.z) + max(view.y * side, 0.0) + 2e-6);
	vec2 grid = clamp(vec2(level.x + level.y, level.x - level.y) * 0.5 + 0.5, 0.0, 0.9999) * (FRAMES - 1.0);
	vec2 first = floor(grid);
	vec2 within = grid - first;
	vec2 second = first + (within.x > within.y ? vec2(1.0, 0.0) : vec2(0.0, 1.0));
	vec3 weights = vec3(1.0 - max(within.x, within.y), abs(within.x - within.y), min(within.x, within.y));
	// Sharper weights show less of a second outline, but also too little of a roof that the horizon's frames do not see.
	weights *= look.w < 0.0 ? weights : sqrt(weights);
	vec4 places[3] = {place_in(first, side, corner, view, cylinder), place_in(second, side, corner, view, cylinder), place_in(first + 1.0, side, corner, view, cylinder)};
	frame_uvs = vec4(places[0].xy, places[1].xy);
	third_uv = vec4(places[2].xy, 1.0 + fract(dot(pivot.xz, vec2(0.731, 0.417))), 0.0);
	parallaxes = vec3(places[0].z, places[1].z, places[2].z) * dot(view.xz, view.xz);
	quad_nearness = vec4(places[0].w, places[1].w, places[2].w, 0.0);
	if (box.x > 0.0) {
		// It lies along the slope, on the face that is most nearly down.
		vec3 rise = vec3(MODEL_MATRIX[0].y, MODEL_MATRIX[1].y, MODEL_MATRIX[2].y);
		vec3 upward = normalize(sign(rise) * step(max(abs(rise.x), max(abs(rise.y), abs(rise.z))), abs(rise)));
		third_uv.zw = vec2(dot(corner * squash, upward) + dot(box.xyz, abs(upward)) * (1.0 - 2.0 * box.w), dot(view * squash, upward) * length(cylinder));
	}
	frame_indices = vec4(first.x + first.y * FRAMES + vec3(0.0, dot(second - first, vec2(1.0, FRAMES)), FRAMES + 1.0), float(slot) * 2.0 + 1.0 - side);
	// It is whole before the mesh starts to dissolve out.
	float dissolved = strewn_dissolved(away, INSTANCE_CUSTOM.x) * 2.0;
	bool is_shadow = STREWN_IS_SHADOW_PASS;
	// A model's alpha is dithered a little, so that half of a pane that is half covered shows. Glass is dithered fully, and casts no shadow.
	vec2 dither = options[slot].y > 0.0 ? (is_shadow ? vec2(0.9, 0.0) : vec2(0.01, 0.98)) : (look.w < 0.0 ? vec2(0.5, 0.0) : vec2(0.35, 0.3));
	blend = vec4(vec2(weights.x, weights.x + weights.y) / dot(weights, vec3(1.0)), dissolved, dither.x);

	// The quad stands in front of the piece, so that the ground does not cut it. It casts from behind, or it would shade itself.
	float pull = is_shadow ? (OUTPUT_IS_SRGB || look.z == 0.0 && look.w < 0.3 ? -1.1 : (look.z == 0.0 ? -0.8 : -0.45)) * bounds.w : length(cylinder * vec2(length(view.xz), view.y));
	// It must not hide the spinning parts that are on the near side.
	pull *= is_shadow ? 1.0 : 1.0 - options[slot].x * 0.8;
#ifdef WRITES_DEPTH
	// Compatibility looks the sun's shadow up at the quad, wherever the light is said to fall.
	quad_nearness.w = shadings[slot].z * float(is_shadow && is_orthogonal && !OUTPUT_IS_SRGB);
	pull *= 1.0 - quad_nearness.w;
#endif
	float depth_scale = length(view * squash) * scale * growth;
	corner *= is_orthogonal ? 1.0 : max(1.0 - pull * depth_scale / length(to_eye), 0.0);
	VERTEX = bounds.xyz + corner * squash;
	float up = clamp(VERTEX.y / (bounds.y + look.x), 0.0, 1.0);
	if (look.y > 0.0 && growth == 1.0) {
		VERTEX += strewn_wind(vec3(0.0, VERTEX.y, 0.0), vec2(look.y * up * up, 0.0), MODEL_MATRIX, TIME);
	}
	int cycle = int(autumns[slot].x * 255.0 + 0.5);
	stage = strewn_plant_stage(pivot, cycle, int(blossoms[slot].x * 255.0 + 0.5));
	if (cycle > STREWN_DECIDUOUS) {
		VERTEX *= vec3(cycle == STREWN_FLOWER ? stage.x : 1.0, stage.x, 1.0).xyx;
		stage.x = 1.0;
	}
	VERTEX *= size;
	STREWN_BEDDING(false);
	VERTEX += view * squash * size * pull;
	VERTEX *= strewn_presence(pivot, MAIN_CAM_INV_VIEW_MATRIX[3].xyz, INSTANCE_CUSTOM * vec4(STREWN_DISSOLVE_FROM, 1.0, 1.0, 1.0));

	x_axis = MODELVIEW_MATRIX[0].xyz / scale;
	y_axis = MODELVIEW_MATRIX[1].xyz / scale;
	depths = vec4(vec2(pull, length(cylinder)) * depth_scale, look.w, dither.y);
	// A grown tree stands for several, which would shade each other.
	vec3 stained = pow(max(COLOR.rgb, 1e-4), vec3(glows[slot].a)) * mix(0.8, 1.0, 1.0 / (growth * growth)) * mix(vec3(1.0), STAIN, INSTANCE_CUSTOM.w * 0.4 * float(look.w < 0.0));
	COLOR.rgb = strewn_albedo(stained, OUTPUT_IS_SRGB);
}

// Unlike strewn_albedo, this is exact near black.
vec3 linear(vec3 srgb) {
	return mix(srgb / 12.92, strewn_albedo(srgb, false), step(0.04045, srgb));
}

void fragment() {
	// Each pixel shows one of the three frames, by their weights. A blend would lose thin twigs, and cost three times the fetches.
	float noise = fract(52.9829189 * fract(dot(FRAGCOORD.xy, vec2(0.06711056, 0.00583715))));
	vec3 frame = noise < blend.x ? vec3(frame_uvs.xy, frame_indices.x) : (noise < blend.y ? vec3(frame_uvs.zw, frame_indices.y) : vec3(third_uv.xy, frame_indices.z));
	vec2 spans = vec2(length(dFdx(frame_uvs.xy)), length(dFdy(frame_uvs.xy))) * 32.0;
	// Smaller mips would mix the frames.
	float mip = clamp(0.5 * log2(spans.x * spans.y) - 0.25, 0.0, 3.5);
	float row = floor((frame.z + 0.5) / FRAMES);
	float edge = 1.0 - exp2(ceil(mip)) / 64.0;
	vec2 middle = (vec2(frame.z - row * FRAMES, row) + 0.5) / FRAMES;
	int slot = int(frame_indices.w * 0.5 + 0.25);
	if (options[slot].w > 0.0) {
		// The frames then agree on where a surface is, so walls stay sharp.
		float nearness = textureLod(frames, vec3(middle + clamp(frame.xy, -edge, edge) * 0.5 / FRAMES, frame_indices.w + 1.0), mip).w * 2.0 - 1.0;
		frame.x += nearness * (noise < blend.x ? parallaxes.x : (noise < blend.y ? parallaxes.y : parallaxes.z));
	}
	vec2 uv = middle + clamp(frame.xy, -edge, edge) * 0.5 / FRAMES;
	// Metal is lit only by highlights, and a filtered normal catches highlights that none of its texels does. So metal reads single texels.
	vec3 gloss = vec3(0.0, 1.0, 0.0);
	if (shadings[slot].x > 0.0) {
		gloss = linear(textureLod(frames, vec3(uv, frame_indices.w + 3.0), mip).rgb);
	}
	if (gloss.x > LEAST_METAL) {
		mip = floor(max(mip - 1.5, 0.0));
		float texels = FRAMES * 64.0 * exp2(-mip);
		uv = (floor(uv * texels) + 0.5) / texels;
		gloss = linear(textureLod(frames, vec3(uv, frame_indices.w + 3.0), mip).rgb);
	}
	vec4 color = textureLod(frames, vec3(uv, frame_indices.w), mip);
	vec4 shape = textureLod(frames, vec3(uv, frame_indices.w + 1.0), mip) * 2.0 - 1.0;
	// A frame from higher up has the foot of a wall farther off than the view does: inside the piece, and so in shadow. Nothing is pushed
	// back, since that would sink a roof into its own shadow. What lets light through has no walls.
	shape.w -= options[slot].w * float(backlights[slot].rgb == vec3(0.0)) * min(0.0, noise < blend.x ? quad_nearness.x : (noise < blend.y ? quad_nearness.y : quad_nearness.z));

	vec3 view = PROJECTION_MATRIX[3][3] == 1.0 ? vec3(0.0, 0.0, 1.0) : VIEW;
	NORMAL = normalize(x_axis * shape.x + y_axis * shape.y + cross(x_axis, y_axis) * shape.z + view * 1e-3);
	LIGHT_VERTEX = VERTEX + view * (shape.w * depths.y - depths.x) + NORMAL * depths.y * 0.04;
#ifdef WRITES_DEPTH
	DEPTH = FRAGCOORD.z + quad_nearness.w * (shape.w - SHADOW_BIAS) * depths.y * PROJECTION_MATRIX[2][2];
#endif
	vec3 albedo = strewn_multiply(COLOR.rgb, OUTPUT_IS_SRGB ? color.rgb : linear(color.rgb), OUTPUT_IS_SRGB);
	BACKLIGHT = backlights[slot].rgb;
	// A number from 0 to 1 for each clump, and for each pixel.
	vec2 chance = vec2(0.0, fract(noise * 3.77 + FRAGCOORD.y * 0.41));
	if (stage != vec4(1.0, 0.0, 0.0, 0.0)) {
		chance.x = clamp(strewn_patches(vec3(frame_uvs.xy * 4.0, frame_indices.w)) * 0.6 + 0.5, 0.0, 1.0);
		albedo = OUTPUT_IS_SRGB ? linear(albedo) : albedo;
		if (0.01 + chance.x * 0.55 + chance.y * 0.43 > stage.x && strewn_greenness(albedo) > 0.05) {
			// Twigs leave a thin haze where the leaves were. Our own plants have them, and a model may not.
			color.a *= float(fract(chance.y * 5.3) < TWIG_COVER && depths.z < 0.0);
			albedo = TWIG_COLOR * sqrt(albedo.g / 0.12);
			BACKLIGHT = vec3(0.0);
		} else {
			albedo = strewn_leaf_color(albedo, stage, autumns[slot].yzw, blossoms[slot].yzw, chance);
		}
		albedo = OUTPUT_IS_SRGB ? pow(albedo, vec3(1.0 / 2.2)) : albedo;
	}
	ALBEDO = mix(albedo, strewn_albedo(debug_color.rgb, OUTPUT_IS_SRGB), debug_color.a);
	ALPHA = color.a * float(max(abs(frame.x), abs(frame.y)) < 1.0 && fract(noise * 7.31 + FRAGCOORD.x * 0.37) < blend.z && third_uv.z + third_uv.w * shape.w > 0.0);
	// Each glass piece shifts its dither. Otherwise two that overlap would cover the same pixels, and look as clear as one.
	ALPHA_SCISSOR_THRESHOLD = blend.w + depths.w * fract(chance.y + third_uv.z * options[slot].y);
	vec3 emission = linear(glows[slot].rgb);
	if (shadings[slot].x > 0.0) {
		emission *= linear(textureLod(frames, vec3(uv, frame_indices.w + 2.0), mip).rgb) * mix(vec3(1.0), OUTPUT_IS_SRGB ? linear(COLOR.rgb) : COLOR.rgb, gloss.z);
	}
	EMISSION = OUTPUT_IS_SRGB ? max(1.055 * pow(emission, vec3(1.0 / 2.4)) - 0.055, 0.0) : emission;
	AO = strewn_far_ambient(length(VERTEX));
	METALLIC = gloss.x;
	ROUGHNESS = gloss.y;
	// What glows with its own colour, as an unshaded material does, reflects nothing.
	float specular = abs(depths.z) * (1.0 - gloss.z);
	SPECULAR = specular;
	if (strewn_has_weather() && shadings[slot].w > 0.0) {
		// As on a plant's mesh, snow lies on only some of its sprays.
		float up = (mat3(INV_VIEW_MATRIX) * NORMAL).y;
		up = depths.z < 0.0 ? 0.1 + up * 0.3 + (mat3(INV_VIEW_MATRIX) * view).y * 0.2 + (chance.y - 0.5) * 0.8 - (1.0 - stage.x) * 0.3 : up * 1.15;
		vec2 weather = strewn_weather_on((INV_VIEW_MATRIX * vec4(LIGHT_VERTEX, 1.0)).xyz, up) * vec2(1.0, depths.z < 0.0 ? 0.45 : 1.0);
		STREWN_APPLY_WEATHER(weather);
		METALLIC *= 1.0 - weather.x;
		BACKLIGHT *= 1.0 - weather.x;
	}
	shading = vec4(min(length(shape.xyz), 1.0), shadings[slot].y, ROUGHNESS, specular);
}

float schlick(float cosine) {
	return pow(1.0 - clamp(cosine, 0.0, 1.0), 5.0);
}

// The mean of max(x, 0), where x is anywhere within `spread` of `mean`.
float mean_positive(float mean, float spread) {
	float above = clamp(mean + spread, 0.0, 2.0 * spread);
	return max(above * above / (4.0 * spread + 1e-6), mean);
}

void light() {
	// A short normal is the mean of many that differ.
	vec3 light = LIGHT_COLOR * ATTENUATION * (LIGHT_IS_DIRECTIONAL ? bedding.y : 1.0);
	if (depths.z < 0.0) {
		vec3 normal = mix(LIGHT * 0.25, NORMAL * step(0.0, dot(NORMAL, LIGHT)), shading.x);
		DIFFUSE_LIGHT += light * strewn_foliage_light(normal, LIGHT, VIEW, BACKLIGHT);
	} else {
		// The rest is a standard material's light.
		float between = dot(LIGHT, VIEW);
		// A crown's normals face every way towards the eye, so they spread more towards a light behind it. A solid has a few faces, whose
		// normals spread most towards a light that grazes them. The numbers were fitted to renders.
		bool is_solid = options[int(frame_indices.w * 0.5 + 0.25)].w > 0.0 && BACKLIGHT == vec3(0.0);
		float spread = sqrt(1.0 - shading.x * shading.x) * (is_solid ? 1.25 - 0.25 * between : 1.06 + 0.09 * between);
		float facing = dot(NORMAL, LIGHT) * shading.x;
		// The second term was fitted: without it, crowns are too dark with the sun behind the eye.
		float lit = mean_positive(facing, spread) + spread * max(facing, 0.0) * 0.04;
		// The mean cosines to the light and to the eye, of only those normals that the light reaches.
		float to_light = max((facing + spread) * 0.5, max(facing, 0.0));
		float seen = mean_positive(dot(NORMAL, VIEW) * shading.x + between * (to_light - facing), spread * sqrt(max(1.0 - between * between, 0.0)));
		vec3 halfway = normalize(LIGHT + VIEW);
		float sheen = (2.0 * pow(dot(LIGHT, halfway), 2.0) * shading.z - 0.5) * shading.y;
		vec2 grazing = vec2(schlick(seen), schlick(to_light)) + spread * spread * 0.048;
		DIFFUSE_LIGHT += light * mix(vec3(lit * (1.0 + sheen * grazing.x) * (1.0 + sheen * grazing.y)), vec3(1.0), BACKLIGHT) / PI;

		// Normals that differ widen the highlight.
		float width = min(sqrt(pow(shading.z, 4.0) + 0.7 * max(0.98 - shading.x, 0.0) / max(shading.x, 0.01) + 1e-4), 1.0);
		float lobe = pow(width / (1.0 + pow(max(dot(NORMAL, halfway), 0.0), 2.0) * (width * width - 1.0)), 2.0) / PI;
		vec3 head_on = mix(vec3(0.16 * shading.w * shading.w), ALBEDO, METALLIC);
		vec3 fresnel = mix(head_on, vec3(min(dot(head_on, vec3(16.5)), 1.0)), schlick(dot(LIGHT, halfway)));
#if CURRENT_RENDERER == RENDERER_FORWARD_PLUS
		// Forward+ gives back the light that bounces more than once on a rough surface. This share was fitted to renders of a metal quad.
		float bounced = mix(1.34 * smoothstep(0.19, 1.73, shading.z), 0.4, pow(max(1.0 - seen, 1e-4), 0.77 / max(shading.z, 0.05)));
		fresnel *= 1.0 + head_on * bounced / (1.0 - bounced);
#endif
		SPECULAR_LIGHT += light * SPECULAR_AMOUNT * fresnel * lobe * lit * 0.5 / max(mix(2.0 * to_light * seen, to_light + seen, width), 1e-4);
	}
}
