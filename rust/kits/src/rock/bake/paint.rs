//! The colour and the relief of one place on a rock.

use glam::{Mat3, Quat, Vec2, Vec3};
use strewn_geometry::simd::{floor, normalized};
use strewn_geometry::solid_noise::{WorleyCell, bands, lumps, scattered, worley};
use strewn_geometry::{Recipe, lerp, smoothstep};

use super::creases::Crease;
use crate::rock::joints::Grain;
use crate::rock::{Family, Rock, Surface};

/// The middle dimension from which a piece has its family's full pit cell.
const FULL_PITS: f32 = 1.3;
/// A pit is this fraction of its cell from rim to rim.
const PIT_WIDTH: f32 = 0.84;

pub struct Spot {
    pub at: Vec3,
    pub normal: Vec3,
    pub crease: Crease,
    pub hollow: f32,
    /// The texel's width, in texels of the finest LOD.
    pub blur: f32,
}

/// One octave of noise, rotated off the axes and off the other octaves.
struct Octave {
    into: Mat3,
    /// Takes a gradient back out, leaving it about one unit long.
    back: Mat3,
    seed: u32,
    /// In texels of the finest LOD.
    texels: f32,
}

impl Octave {
    /// Faded out where it is too fine for the texel.
    #[inline(always)]
    fn lumps(&self, at: Vec3, sharpness: f32) -> (f32, Vec3) {
        let visible = self.visible(sharpness);
        let (value, gradient) = lumps(self.into * at, self.seed);
        (value * visible, self.back * gradient * visible)
    }

    #[inline(always)]
    fn cell(&self, at: Vec3) -> WorleyCell {
        worley(self.into * at, self.seed)
    }

    /// 0 where it is too fine for the texel, and 1 where it is not.
    #[inline]
    fn visible(&self, sharpness: f32) -> f32 {
        (self.texels * sharpness - 0.7).clamp(0.0, 1.0)
    }
}

pub struct Painter<'a> {
    family: &'a Family,
    surface: Surface,
    texel: f32,
    bed: Vec3,
    bed_thickness: f32,
    /// The size of the largest marks.
    scale: f32,
    seed: u32,
    /// How much darker the stone is near the ground. A piece that may be tipped has no such side.
    dampness: f32,
    /// Largest first.
    octaves: [Octave; 5],
    streaks: Octave,
    chips: [Octave; 2],
    pits: Octave,
    /// Under 1 where the map is too coarse for the family's pits. They would be craters, so fewer are painted.
    fineness: f32,
}

impl Rock {
    pub(super) fn middle_size(&self) -> f32 {
        self.size.element_sum() - self.size.min_element() - self.size.max_element()
    }

    /// Metres from one pit to the next, on maps whose texels are `texel` metres across.
    pub fn pit_cell(&self, texel: f32) -> f32 {
        (self.family.pit_cell * (self.middle_size() / FULL_PITS).min(1.0)).max(texel * 3.0)
    }
}

impl<'a> Painter<'a> {
    pub fn new(rock: &'a Rock, texel: f32) -> Self {
        let (family, middle, grain) = (&rock.family, rock.middle_size(), Grain::new(rock));
        let (bed, hash) = (grain.bed.as_vec3(), rock.hash().with(u64::MAX - 1));
        // Marks grow with the piece, but more slowly, so that a large one does not look like a small one blown up.
        let scale = (0.55 * middle).min(0.75 * middle.sqrt()).max(texel * 40.0);
        let octave = |number: u64, size: f32, axis: Vec3, squeeze: f32| {
            let seed = hash.with(number).bits() as u32;
            let turn = Mat3::from_quat(Quat::from_scaled_axis(scattered(seed) * 3.0));
            let squeezed =
                Mat3::IDENTITY + Mat3::from_cols(axis * axis.x, axis * axis.y, axis * axis.z) * (squeeze - 1.0);
            let shape = turn * squeezed;
            Octave { into: shape / size, back: shape.transpose() / squeeze.max(1.0).sqrt(), seed, texels: size / texel }
        };
        let layered = 1.0 + 0.9 * family.banding;
        let finest = texel * 1.5;
        let ratio = libm::powf(finest / scale, 0.25);
        Self {
            family,
            surface: rock.surface,
            texel,
            bed,
            bed_thickness: (grain.thickness() as f32).clamp(scale * 0.3, scale * 0.6),
            scale,
            seed: hash.bits() as u32,
            dampness: if rock.footprint().tips { 0.0 } else { 0.14 },
            octaves: [0, 1, 2, 3, 4].map(|number| {
                octave(number, scale * libm::powf(ratio, number as f32), bed, if number < 3 { layered } else { 1.0 })
            }),
            streaks: octave(5, scale * 0.2, Vec3::Y, 0.1),
            chips: [octave(6, scale * 0.62, bed, layered), octave(7, scale * 0.2, bed, layered)],
            fineness: (family.pit_cell / rock.pit_cell(texel)).min(1.0).sqrt(),
            pits: octave(8, rock.pit_cell(texel), bed, 1.0),
        }
    }

    /// How far from an edge it is rounded.
    pub fn edge_width(&self) -> f32 {
        (self.scale * (0.02 + 0.045 * self.family.weathering)).max(self.texel * 2.5)
    }

    /// The value and the slope of one set of fine layers, faded out where they are too thin for the texel.
    #[inline(always)]
    fn layers(&self, height: f32, number: u32, thickness: f32, blur: f32) -> Vec2 {
        Vec2::from(bands(height / thickness, self.seed.wrapping_add(number)))
            * (thickness / (self.texel * blur) - 0.6).clamp(0.0, 1.0)
    }

    /// The colour in sRGB, and the normal. It runs in SIMD, so it must make no call and have no loop.
    #[inline(always)]
    pub fn paint(&self, spot: &Spot) -> (Vec3, Vec3) {
        let Spot { at, normal, ref crease, hollow, blur } = *spot;
        let (family, Surface { relief, grain, vary, edges, fracture }) = (self.family, self.surface);
        let (sharpness, [broad, patchy, knobbly, rough, fine]) = (blur.recip(), &self.octaves);
        let (broad, patchy, knobbly) =
            (broad.lumps(at, sharpness), patchy.lumps(at, sharpness), knobbly.lumps(at, sharpness));
        let (rough, fine) = (rough.lumps(at, sharpness), fine.lumps(at, sharpness));
        let frothy = family.pits * family.pits;
        let mut slope = broad.1 * 0.04
            + fine.1 * 0.08
            + (patchy.1 * 0.05 + knobbly.1 * 0.06 + rough.1 * 0.075) * (1.0 + 3.0 * frothy);
        let mut shade = 1.0 + grain * (knobbly.0 * (0.05 + 0.16 * frothy) + rough.0 * 0.055 + fine.0 * 0.05);

        // Chips: flat scars, each with its own tilt and tone.
        let wander = (Vec3::new(patchy.0, knobbly.0, -patchy.0) * 0.05
            + Vec3::new(rough.0, -broad.0, knobbly.0) * 0.012)
            * self.scale;
        let (large, small) = (self.chips[0].cell(at + wander), self.chips[1].cell(at + wander));
        let (large_tilt, small_tilt) = (scattered(large.bits), scattered(small.bits));
        let scarred = smoothstep(-0.3, 0.4, large_tilt.y + patchy.0 * 0.5);
        slope += large_tilt * 0.17 + small_tilt * 0.2 * scarred;
        shade += vary * large_tilt.x * 0.045 + grain * small_tilt.x * 0.05 * scarred;

        // Flakes: thin skins that have spalled off, each leaving a ragged little step.
        let skin = (broad.0 + patchy.0 * 0.5 + knobbly.0 * 0.17 + rough.0 * 0.06) * 1.5 + 8.0;
        let (layer, across) = (floor(skin) as u32, skin - floor(skin) as f32);
        let step = (1.0 - across / (0.13 * blur.sqrt())).max(0.0) * smoothstep(-0.4, 0.3, small_tilt.z + large_tilt.z);
        slope += normalized(broad.1 + patchy.1 * 1.2 + knobbly.1 * 0.8) * step * 0.6;
        shade += vary * scattered(layer ^ self.seed).x * 0.04 - grain * step * 0.13;

        let crack = (1.0 - large.border * self.chips[0].texels * sharpness * 0.7).max(0.0) * sharpness;
        let crack =
            crack * smoothstep(0.0, 0.25, fracture * 1.25 - (0.5 + 0.25 * broad.0 + 0.55 * patchy.0).clamp(0.0, 1.0));
        shade -= crack * 0.5;
        slope -= self.chips[0].back * large.offset * crack * 0.8;

        // Beds, and the fine layers within them.
        let height = at.dot(self.bed) + (broad.0 * 0.06 + patchy.0 * 0.018) * self.scale;
        let (tone, _) = bands(height / self.bed_thickness, self.seed);
        let mut second =
            lerp(broad.0 * 0.8 + patchy.0 * 0.35 + knobbly.0 * 0.15, tone + patchy.0 * 0.15, family.banding * 0.72);
        let sideways = 1.0 - smoothstep(0.8, 1.0, normal.dot(self.bed).abs());
        let strength = family.banding * sideways * (0.6 + 0.5 * broad.0 + 0.3 * patchy.0).max(0.0);
        // Each bed's layers were laid at a slant of their own, which weathering brings out.
        let slant =
            scattered(floor(height / self.bed_thickness * 0.7 + 1e4) as u32 ^ self.seed) * 0.45 * family.weathering;
        let height = height + at.dot(slant.reject_from_normalized(self.bed));
        let layers = self.layers(height, 1, self.bed_thickness * 0.22, blur)
            + self.layers(height, 2, (self.bed_thickness * 0.06).max(self.texel * 1.8), blur);
        slope += self.bed * layers.y * strength * 0.15;
        shade += grain * layers.x * strength * 0.06;
        second += layers.x * strength * 0.2;

        // Pits and crystals share one lattice.
        let (cell, visible) = (
            worley(self.pits.into * at + Vec3::new(rough.0, fine.0, knobbly.0) * 0.24, self.pits.seed),
            self.pits.visible(sharpness),
        );
        let own = scattered(cell.bits);
        let pitted = own.x * 0.5 + 0.5 < family.pits * (1.0 + patchy.0 * 0.9) * self.fineness;
        let radius = PIT_WIDTH * 0.5 * (0.85 + 0.3 * own.y);
        let depth = (1.0 - cell.offset.length_squared() / (radius * radius)).max(0.0) * f32::from(pitted);
        slope += self.pits.back * cell.offset * visible * 2.6 * (depth * 4.0).min(1.0);
        shade -= grain * visible * (depth * 1.3).min(1.0) * (0.3 + 0.1 * own.z);
        let crystal = smoothstep(0.35, 0.7, fine.0 + own.z * 0.35) * 0.12
            - smoothstep(0.3, 0.75, -fine.0 - rough.0 * 0.15) * 0.22;
        shade += grain * family.speckle * crystal * self.fineness;

        let mut color =
            Vec3::from(family.color).lerp(family.second_color.into(), lerp(0.4, smoothstep(-0.5, 0.6, second), vary));
        let run = self.streaks.lumps(at, 1.0).0 * 0.55 + broad.0 * -0.4 + patchy.0 * 0.2 + rough.0 * 0.1 + hollow * 0.5;
        let stain = smoothstep(0.05, 0.75, run) * (1.0 - 0.6 * normal.y.max(0.0));
        color = color.lerp(family.stain_color.into(), vary * stain * 0.6);
        let growth =
            patchy.0 * -0.4 + knobbly.0 * 0.35 + rough.0 * 0.22 + fine.0 * 0.12 + broad.0 * 0.3 + normal.y * 0.2;
        let lichen =
            smoothstep(0.0, 0.12, growth - 0.85 + 0.8 * family.lichen.sqrt() * 0.8) * family.lichen.min(0.05) * 20.0;
        color = color.lerp(family.lichen_color.into(), vary * lichen * 0.6);

        let worn = crease.ridge * crease.ridge * (0.7 + 0.6 * knobbly.0 + 0.4 * rough.0).max(0.0);
        let damp = smoothstep(self.scale * 0.3, -self.scale * 0.05, at.y + patchy.0 * self.scale * 0.08);
        shade *= 1.0 + edges * (worn * 0.24 - crease.groove * 0.28 - hollow.clamp(-0.3, 0.8) * 0.45)
            - vary * damp * self.dampness;

        let rounded = normal + crease.rounding * edges * (0.85 + 0.3 * knobbly.0);
        (color * shade, normalized(rounded - slope.reject_from_normalized(normal) * relief))
    }
}
