// What all props and fences are drawn with: a vertex colour, times one strip of the trim sheet.
//
// A vertex's alpha, as a byte, says how it moves:
//   under 120   It spins about a level axis, whose bearing is 1.5 degrees times that. UV2 is where the axis is.
//   128         It sways in the wind by UV2, which is nothing for most. In a merged mesh, a still vertex has a UV2 of -1 and
//               the height of its own prop's origin.
//   192         It glows, and flickers.
//   254         It burns: it glows more, and dances by UV2.y.
shader_type spatial;

#define STREWN_DISSOLVES
#include "scatter_swap.gdshaderinc"
#include "wind.gdshaderinc"
#include "color.gdshaderinc"
#include "relief.gdshaderinc"
#include "surface.gdshaderinc"
#include "sunlight.gdshaderinc"
#include "bedding.gdshaderinc"
#include "season.gdshaderinc"

uniform sampler2D picture : source_color, filter_linear_mipmap_anisotropic;
// Turns in a second. At a multiple of 0.05, nothing jumps when the clock wraps.
uniform float spin_rate = 0.1;
uniform float glow_energy = 1.6;
// How much it is stained and bleached, in patches that differ for each copy.
uniform float weathering : hint_range(0.0, 2.0) = 1.0;
// An sRGB colour that replaces the prop's own by its alpha. The debug views set it.
uniform vec4 debug_color = vec4(0.0);

// What the meat tints it.
const vec3 RED = vec3(1.0, 0.62, 0.6);

// Strips of the trim sheet, from the top.
const int TIMBER = 1;
const int BARK = 2;
const int RIVETED = 4;
const int METAL = 5;
const int CLOTH = 7;
const int STONE = 9;
const int MASONRY = 10;
const int THATCH = 11;
const int SHINGLE = 12;
const int PLASTER = 15;

varying float glow;
varying vec3 spot;
// How far it faces up, and its height above its own origin.
varying vec2 exposure;

// A linear colour after years out of doors, on that strip of the sheet. `joint` is 1 where the sheet is dark.
// Impostors have its mean, in rust/geometry/src/impostor/weathering.rs.
vec3 weathered(vec3 color, int strip, float joint, float grain) {
	float stain = strewn_patches(spot) * 0.6 + strewn_patches(spot * 3.7) * 0.4;
	float blotch = strewn_noise(spot * vec3(2.3, 3.9, 2.3)) - 0.5 + grain * 0.35;
	float grey = dot(color, vec3(0.3, 0.55, 0.15));
	vec3 aged = mix(color, vec3(0.98, 1.0, 0.84) * grey, smoothstep(0.0, 0.8, stain) * 0.3) * (1.0 - stain * 0.34);
	if (strip <= TIMBER) {
		// The sun bleaches wood.
		aged = mix(aged, vec3(1.12, 1.0, 0.84) * grey, smoothstep(-0.5, 0.7, blotch - stain * 0.5 + exposure.x * 0.3) * 0.62);
	} else if (strip == RIVETED || strip == METAL) {
		aged = mix(aged, vec3(1.7, 0.8, 0.4) * grey, smoothstep(-0.15, 0.3, blotch + joint * 0.2) * 0.6);
	} else if (strip == THATCH || strip == SHINGLE) {
		// Lichen spreads over thatch and shingles.
		aged = mix(aged, vec3(0.68, 0.74, 0.36) * grey, smoothstep(0.05, 0.5, stain * 0.6 + blotch * 0.7 + joint * 0.15) * 0.7) * (1.08 + blotch * 0.35);
	} else if (strip == STONE || strip == MASONRY || strip == PLASTER) {
		// Rain streaks walls, and lichen fills their joints.
		float streak = strewn_noise(spot * vec3(4.3, 0.6, 4.3)) - 0.5;
		aged *= mix(vec3(1.1), vec3(0.66, 0.62, 0.52), smoothstep(0.0, 0.6, streak + stain * 0.35 + blotch * 0.35) * (1.0 - abs(exposure.x)));
		aged *= mix(vec3(1.0), vec3(0.74, 0.82, 0.42), smoothstep(0.25, 0.7, blotch + stain * 0.3 + joint * 0.45));
	}
	// Mud splashes its foot.
	aged *= mix(vec3(1.0), vec3(0.66, 0.6, 0.46), smoothstep(0.45, 0.0, abs(exposure.y) - blotch * 0.5) * (1.0 - abs(exposure.x)));
	return max(mix(color, aged, weathering), 0.0);
}

// `across` is level, and square to the axis.
vec3 spun(vec3 way, vec3 across, vec2 turn) {
	vec2 flat_way = vec2(dot(way, across), way.y);
	vec2 step_way = vec2(flat_way.x * turn.x - flat_way.y * turn.y, flat_way.x * turn.y + flat_way.y * turn.x) - flat_way;
	return way + across * step_way.x + vec3(0.0, step_way.y, 0.0);
}
// See bedding.gdshaderinc.
varying vec4 ground;
varying vec3 bedding;

void vertex() {
	float cue = round(COLOR.a * 255.0);
	float seconds = mod(strewn_wind_clock(TIME).z, 20.0);
	float beat = fract(dot(MODEL_MATRIX[3].xz, vec2(0.173, 0.291)));
	glow = 0.0;
	// Taller than wide, as rain leaves them.
	spot = VERTEX * vec3(1.0, 0.55, 1.0) + beat * vec3(17.0, 5.0, 11.0);
	exposure = vec2(NORMAL.y, VERTEX.y - (cue > 124.0 && UV2.x < 0.0 ? UV2.y : 0.0));
	if (cue < 124.0) {
		float bearing = cue * PI / 120.0;
		float angle = TAU * fract(seconds * spin_rate + beat);
		vec3 across = vec3(cos(bearing), 0.0, -sin(bearing));
		vec3 hub = across * UV2.x + vec3(0.0, UV2.y, 0.0);
		VERTEX = hub + spun(VERTEX - hub, across, vec2(cos(angle), sin(angle)));
		NORMAL = spun(NORMAL, across, vec2(cos(angle), sin(angle)));
	} else if (cue > 160.0) {
		vec3 waves = sin(TAU * (seconds * vec3(1.35, 2.9, 4.65) + beat * vec3(1.0, 3.0, 7.0)));
		glow = glow_energy * (cue > 220.0 ? 1.0 : 0.7) * (1.0 + dot(waves, vec3(0.1, 0.08, 0.06)));
		VERTEX += sin(TAU * (seconds * vec3(1.9, 3.15, 2.35) + beat + VERTEX.zxx * 3.1 - VERTEX.y * 1.6)) * UV2.y * 0.57;
		// It casts no shadow, so a light can be put inside it.
		VERTEX *= float(!STREWN_IS_SHADOW_PASS);
	} else if (UV2.x > 0.0) {
		STREWN_WIND;
	}
	STREWN_BEDDING(false);
	STREWN_SWAP;
	vec3 own = COLOR.rgb * mix(vec3(1.0), RED, (INSTANCE_CUSTOM.w + strewn_tint.a) * 0.6);
	COLOR.rgb = strewn_albedo(mix(own, debug_color.rgb, debug_color.a), OUTPUT_IS_SRGB);
}

void fragment() {
	vec3 texel = texture(picture, UV).rgb;
	int strip = int(UV.y * 16.0);
	// Detail that is finer than the sheet: fibres along wood, and grit on the rest. Each octave
	// fades out before it is smaller than a pixel.
	vec3 grain_at = strip <= BARK ? vec3(UV * vec2(40.0, 420.0), 0.0) : spot * vec3(26.0, 47.0, 26.0);
	vec2 sharpness = smoothstep(1.4, 0.5, length(fwidth(grain_at)) * vec2(1.0, 3.1));
	float grain = 0.0;
	if (sharpness.x > 0.0) {
		grain = dot(vec2(strewn_noise(grain_at), strewn_noise(grain_at.yzx * 3.1)) - 0.5, sharpness * vec2(0.8, 1.0));
	}
	// What the sheet paints dark is a joint or a crack.
	float relief = (OUTPUT_IS_SRGB ? texel.g : sqrt(texel.g)) * 0.014 * smoothstep(16.0, 5.0, length(VERTEX)) + grain * 0.0011;
	if (strip == CLOTH && length(VERTEX) < 16.0) {
		// Cloth has creases, which are darker, and a coarse weave.
		float crease = abs(strewn_noise(spot * vec3(9.0, 7.0, 9.0)) - 0.5) + abs(strewn_noise(spot * vec3(21.0, 13.0, 21.0)) - 0.5) * 0.35;
		crease = (min(crease, 0.35) - 0.22) * smoothstep(16.0, 5.0, length(VERTEX));
		relief += crease * 0.028;
		grain = grain * 1.7 + crease * 1.6;
	}
	NORMAL = strewn_bumped(NORMAL, dFdx(VERTEX), dFdy(VERTEX), vec2(dFdx(relief), dFdy(relief)));
	vec3 color = strewn_multiply(COLOR.rgb, texel, OUTPUT_IS_SRGB) * (1.0 + grain * (OUTPUT_IS_SRGB ? 0.15 : 0.33));
	if (glow == 0.0) {
		float gamma = OUTPUT_IS_SRGB ? 2.2 : 1.0;
		color = pow(weathered(pow(color, vec3(gamma)), strip, smoothstep(0.42, 0.2, pow(texel.g, gamma)), grain), vec3(1.0 / gamma));
	}
	float is_metal = float(strip == RIVETED || strip == METAL);
	// A light() of its own would lose the highlights on metal, so far shadows only darken it.
	ALBEDO = (glow > 0.0 ? color * 0.25 : color) * mix(OUTPUT_IS_SRGB ? 0.65 : 0.4, 1.0, bedding.y);
	EMISSION = color * glow * (OUTPUT_IS_SRGB ? 0.95 : 1.6);
	ROUGHNESS = mix(0.9, 0.55, is_metal);
	SPECULAR = mix(0.15, 0.45, is_metal);
	if (glow == 0.0 && strewn_has_weather()) {
		vec2 weather = strewn_weather_on((INV_VIEW_MATRIX * vec4(VERTEX, 1.0)).xyz, (mat3(INV_VIEW_MATRIX) * NORMAL).y * 1.25);
		STREWN_APPLY_WEATHER(weather);
		ALBEDO *= mix(1.0, mix(OUTPUT_IS_SRGB ? 0.65 : 0.4, 1.0, bedding.y), weather.x);
	}
	STREWN_DISSOLVE;
}
