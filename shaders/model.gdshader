// A StandardMaterial3D's common features, with the level swap and the wind. StrewnModel sets the uniforms from a
// model's own material, and replaces the render mode and the lines that are marked, where that material needs it.
shader_type spatial;
render_mode cull_back, diffuse_burley;

#define TRIPLANAR // triplanar
#define STREWN_DISSOLVES
#include "scatter_swap.gdshaderinc"
#include "wind.gdshaderinc"
#include "color.gdshaderinc"
#include "season.gdshaderinc"
#include "trampling.gdshaderinc"

uniform vec4 albedo_color : source_color = vec4(1.0);
uniform sampler2D albedo_texture : source_color, filter_linear_mipmap, repeat_enable;
uniform bool vertex_color_is_srgb = true;
uniform float alpha_scissor_threshold = 0.5;
uniform float alpha_hash_scale = 1.0;
uniform float metallic = 0.0;
uniform float metallic_specular = 0.5;
uniform sampler2D metallic_texture : hint_default_white, filter_linear_mipmap, repeat_enable;
uniform vec4 metallic_channel = vec4(1.0, 0.0, 0.0, 0.0);
uniform float roughness = 1.0;
uniform sampler2D roughness_texture : hint_default_white, filter_linear_mipmap, repeat_enable;
uniform vec4 roughness_channel = vec4(1.0, 0.0, 0.0, 0.0);
uniform sampler2D normal_texture : hint_normal, filter_linear_mipmap, repeat_enable;
uniform float normal_scale = 1.0;
uniform sampler2D ao_texture : hint_default_white, filter_linear_mipmap, repeat_enable;
uniform vec4 ao_channel = vec4(1.0, 0.0, 0.0, 0.0);
uniform float ao_light_affect = 0.0;
uniform vec4 emission : source_color = vec4(0.0);
uniform sampler2D emission_texture : source_color, hint_default_black, filter_linear_mipmap, repeat_enable;
uniform float emission_energy_multiplier = 1.0;
uniform vec4 backlight : source_color = vec4(0.0);
uniform vec3 uv1_scale = vec3(1.0);
uniform vec3 uv1_offset = vec3(0.0);
uniform float uv1_triplanar_sharpness = 1.0;
// 1 if a billboard stays upright, and its size in the model's space, or 0 if it keeps its node's.
uniform vec2 model_billboard = vec2(0.0, 1.0);
// Its height, and the metres by which its top sways in a full wind.
uniform vec2 model_sway = vec2(1.0, 0.0);
// Its leaf cycle and autumn colour, and its months and blossom colour, as bytes.
uniform vec4 model_autumn = vec4(0.0);
uniform vec4 model_blossom = vec4(0.0);
uniform float distance_fade_min_distance = 0.0;
uniform float distance_fade_max_distance = 10.0;

// In fragment(), MODEL_MATRIX is the whole batch's.
varying flat float fade; // object_dither
varying flat vec4 stage; // leaves
varying vec3 place; // leaves

// The transform of the node that a vertex came from, in the model's space.
#define NODE transpose(mat4(CUSTOM0, CUSTOM1, CUSTOM2, vec4(0.0, 0.0, 0.0, 1.0)))

#ifdef TRIPLANAR
varying vec3 planes;
varying vec3 shares;
#define READ(map) (texture(map, planes.zy * vec2(-1.0, 1.0)) * shares.x + texture(map, planes.xz) * shares.y + texture(map, planes.xy) * shares.z)
#else
#define READ(map) texture(map, UV)
#endif

// Turns what has the basis `node` in the model's space to face the camera.
mat3 to_billboard(mat3 node, mat3 model, mat3 camera) {
	vec3 up = vec3(0.0, 1.0, 0.0);
	mat3 facing = model_billboard.x > 0.0 ? mat3(normalize(cross(up, camera[2])), up, normalize(cross(camera[0], up))) : camera;
	mat3 placed = model * node;
	vec3 size = model_billboard.y > 0.0 ? vec3(model_billboard.y * length(model[0])) : vec3(length(placed[0]), length(placed[1]), length(placed[2]));
	return inverse(model) * mat3(facing[0] * size.x, facing[1] * size.y, facing[2] * size.z) * inverse(node);
}

// `color` at a stage of the year, with a negative alpha where the leaves have fallen.
vec4 in_season(vec4 color, vec4 now, vec3 at, bool is_srgb) {
	vec2 noise = vec2(strewn_patches(at * 0.9), strewn_patches(at * 6.0)) * 0.6 + 0.5;
	vec3 linear = is_srgb ? pow(color.rgb, vec3(2.2)) : color.rgb;
	float is_kept = float(int(model_autumn.x * 255.0 + 0.5) != STREWN_DECIDUOUS || strewn_greenness(linear) < 0.5 || clamp(noise.x * 0.5 + noise.y * 0.5, 0.01, 0.99) < now.x);
	linear = strewn_leaf_color(linear, now, model_autumn.yzw, model_blossom.yzw, clamp(noise, 0.0, 1.0));
	return vec4(is_srgb ? pow(linear, vec3(1.0 / 2.2)) : linear, color.a * is_kept - (1.0 - is_kept));
}

void vertex() {
#ifdef TRIPLANAR
	vec3 lean = abs(normalize(NORMAL * mat3(NODE)));
	planes = ((inverse(NODE) * vec4(VERTEX, 1.0)).xyz * uv1_scale + uv1_offset) * vec3(1.0, -1.0, 1.0);
	shares = pow(max(lean, 1e-6), vec3(uv1_triplanar_sharpness));
	shares /= shares.x + shares.y + shares.z;
	TANGENT = normalize(mat3(NODE) * vec3(lean.y + lean.z, 0.0, -lean.x));
	BINORMAL = normalize(mat3(NODE) * vec3(0.0, lean.x + lean.z, -lean.y));
#endif
	mat3 turn = to_billboard(mat3(NODE), mat3(MODEL_MATRIX), mat3(MAIN_CAM_INV_VIEW_MATRIX)); VERTEX = NODE[3].xyz + turn * (VERTEX - NODE[3].xyz); // billboard
	NORMAL = normalize(NORMAL * inverse(turn)); TANGENT = normalize(turn * TANGENT); BINORMAL = normalize(turn * BINORMAL); // billboard
	stage = strewn_plant_stage(MODEL_MATRIX[3].xyz, int(model_autumn.x * 255.0 + 0.5), int(model_blossom.x * 255.0 + 0.5)); place = VERTEX; // leaves
	VERTEX.y *= int(model_autumn.x * 255.0 + 0.5) > STREWN_DECIDUOUS ? stage.x : 1.0; VERTEX *= int(model_autumn.x * 255.0 + 0.5) == STREWN_FLOWER ? stage.x : 1.0; // leaves
	VERTEX += strewn_trample(VERTEX, VERTEX.y * float(model_sway.x < 2.2), MODEL_MATRIX); // wind
	UV = UV * uv1_scale.xy + uv1_offset.xy;
	VERTEX += strewn_wind(VERTEX, vec2(model_sway.y * pow(clamp(VERTEX.y / model_sway.x, 0.0, 1.0), 2.0), 0.0), MODEL_MATRIX, TIME); // wind
	fade = smoothstep(distance_fade_min_distance, distance_fade_max_distance, length(VIEW_MATRIX * MODEL_MATRIX[3])); // object_dither
	STREWN_SWAP;
	COLOR.rgb = strewn_albedo(COLOR.rgb, OUTPUT_IS_SRGB || !vertex_color_is_srgb);
}

void fragment() {
	vec4 albedo = albedo_color * READ(albedo_texture) * COLOR;
	if (stage != vec4(1.0, 0.0, 0.0, 0.0)) albedo = in_season(albedo, stage, place, OUTPUT_IS_SRGB); if (albedo.a < 0.0) discard; // leaves
	ALBEDO = albedo.rgb;
	if (fade < max(fract(52.9829189 * fract(dot(FRAGCOORD.xy, vec2(0.06711056, 0.00583715)))), 0.001)) discard; // object_dither
	METALLIC = metallic * dot(READ(metallic_texture), metallic_channel);
	ROUGHNESS = roughness * dot(READ(roughness_texture), roughness_channel);
	SPECULAR = metallic_specular;
	ALPHA = albedo.a; ALPHA_SCISSOR_THRESHOLD = alpha_scissor_threshold; // scissor
	ALPHA = albedo.a; // blend
	ALPHA = albedo.a; ALPHA_HASH_SCALE = alpha_hash_scale; // hash
	NORMAL_MAP = READ(normal_texture).rgb; NORMAL_MAP_DEPTH = normal_scale; // normal
	AO = dot(READ(ao_texture), ao_channel); AO_LIGHT_AFFECT = ao_light_affect; // ao
	EMISSION = (emission.rgb + READ(emission_texture).rgb) * emission_energy_multiplier; // emission
	EMISSION = emission.rgb * READ(emission_texture).rgb * emission_energy_multiplier; // emission_product
	BACKLIGHT = backlight.rgb; // backlight
	STREWN_WEATHER; // weather
	STREWN_DISSOLVE;
}
