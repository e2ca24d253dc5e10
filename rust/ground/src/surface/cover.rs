//! Lays materials and grass over the samples, and works out their colours.

use glam::Vec3;
use strewn_geometry::{Hash, Noise, lerp, smoothstep};

use super::Surface;
use super::earthworks::BANK;
use super::layers::Weights;
use super::samples::{Grid, Samples};
use super::write_back::{CANOPY, CONIFERS, CONTACT};
use crate::cuts::Cut;

/// The sizes in metres at which the ground's colour varies, with how much its brightness and its hue do.
const VARIATION: [(f64, [f32; 2]); 3] = [(5.0, [0.08, 0.1]), (50.0, [0.09, 0.12]), (500.0, [0.07, 0.09])];

/// The sRGB colours of a broadleaf forest and of a conifer forest, from far away.
const CROWN_COLORS: [Vec3; 2] = [Vec3::new(0.235, 0.33, 0.14), Vec3::new(0.16, 0.25, 0.14)];

/// What mowing multiplies the grass's colour by.
const MOWN_TINT: Vec3 = Vec3::new(1.16, 1.08, 1.05);
/// The sRGB colours of burnt ground, and of the ash on it.
const BURNT_COLORS: [Vec3; 2] = [Vec3::new(0.11, 0.1, 0.09), Vec3::new(0.27, 0.255, 0.24)];

/// What covers each point of a grid.
pub(super) struct Cover {
    /// They add up to 1.
    pub materials: Weights,
    /// The share of the carpet's blades that each kind of grass has.
    pub grass: Weights,
    /// The mean colour of the ground as it is seen from afar, grass included, in sRGB.
    pub ground_colors: Vec<Vec3>,
    /// The colour of the grass alone.
    pub grass_colors: Vec<Vec3>,
    /// The share of the sky's light that reaches the ground.
    pub light: Vec<f32>,
}

impl Surface {
    pub(super) fn material_weights(&self, samples: &Samples) -> Weights {
        self.material_layers.weights(self.materials.len(), &self.inputs.land.maps, samples)
    }

    /// How much the colour at each point varies in brightness, and how much in hue.
    fn variation(&self, grid: Grid) -> [Vec<f32>; 2] {
        [0, 1].map(|part| {
            let mut sums = vec![0.0; grid.len()];
            for (size, amounts) in VARIATION.into_iter().filter(|&(size, _)| grid.step < size * 0.5) {
                let noise = Noise::new(Hash::new(self.inputs.ground.seed).with(size as u64 + part as u64));
                let amount = amounts[part] * smoothstep(0.5, 0.2, (grid.step / size) as f32);
                sums.iter_mut().zip(grid.noise(noise, size)).for_each(|(sum, own)| *sum += (own * 2.0 - 1.0) * amount);
            }
            sums
        })
    }

    pub(super) fn cover(&self, samples: &Samples) -> Cover {
        let (materials, mut grass) = (
            self.material_weights(samples),
            self.grass_layers.weights(self.kinds.len(), &self.inputs.land.maps, samples),
        );
        let present: Vec<usize> = (0..materials.len()).filter(|&slot| !materials[slot].is_empty()).collect();
        let (mut ground_colors, mut grass_colors, mut light) = (Vec::new(), Vec::new(), Vec::new());
        // A coarse grid is seen from so far away that a forest's trees are thinned or gone, so the ground takes their colour.
        let remoteness = smoothstep(0.0, 8.0, samples.grid.step as f32);
        let [brightness, hue] = self.variation(samples.grid);
        for index in 0..samples.grid.len() {
            let (mut bare, mut fertile, mut fertility, mut rock) = (Vec3::ZERO, self.colors[0], 0.0, 0.0);
            for &slot in &present {
                let (weight, material) = (materials[slot][index], &self.materials[slot]);
                // Cubed, so that the few blades on poor ground have the colour of the lowest material, which is turf.
                let share = weight * material.grass * material.grass * material.grass;
                (bare, fertile) =
                    (bare + self.colors[slot] * weight, fertile + (self.colors[slot] - self.colors[0]) * share);
                fertility += weight * material.grass;
                rock += if material.pattern.kind.is_bedrock() { weight } else { 0.0 };
            }
            let canopy = samples.maps[CANOPY][index];
            let growth = smoothstep(0.1, 0.85, fertility).max(fertility * 0.5) * (1.0 - 0.45 * canopy * canopy);
            let room = samples.open[index]
                * smoothstep(0.1, 0.5, samples.above_sea(index))
                * f32::from(samples.has_ground[index]);
            let (mut blades, mut density) = (fertile * 1e-4, 0.0);
            for (weights, kind) in grass.iter_mut().zip(&self.kinds).filter(|(weights, _)| !weights.is_empty()) {
                weights[index] *= room * lerp(growth, smoothstep(0.5, 0.1, rock), kind.hardiness) * kind.density;
                blades += fertile.lerp(kind.color.into(), kind.color_share) * weights[index];
                density += weights[index];
            }
            // Crests are dry and pale, and hollows damp and dark.
            let relief = Vec3::ONE + Vec3::new(0.8, 0.55, 0.45) * samples.bulges[index].clamp(-0.25, 0.2);
            // Growing things vary in hue, and bare ground mostly in brightness.
            let variation =
                1.0 + brightness[index] + Vec3::new(1.0, 0.15, -0.1) * hue[index] * lerp(0.3, 1.0, fertility);
            let (paint, factor) = (samples.paint[index], variation * relief * samples.tints[index]);
            let finish = |color: Vec3| color * factor * (1.0 - paint.w) + paint.truncate();
            let wetness =
                smoothstep(0.55, 0.1, samples.above_sea(index)).max(samples.maps[BANK][index] * (1.0 - remoteness));
            let blades = blades / (density + 1e-4);
            let crowns = CROWN_COLORS[0].lerp(CROWN_COLORS[1], samples.maps[CONIFERS][index]);
            let seen =
                bare.lerp(blades, smoothstep(0.15, 0.9, density)).lerp(crowns, (canopy * 1.3).min(1.0) * remoteness);
            // A coarse grid blends the sea's bed up the cliffs, where it should look like wet rock and not like sand.
            let seen = seen.lerp(Vec3::splat(seen.z), wetness * remoteness * 0.7);
            ground_colors.push(finish(seen) * (1.0 - 0.27 * wetness) * samples.shade[index]);
            grass_colors.push(finish(blades));
            light.push((1.0 - 0.33 * canopy) * (1.0 - 0.62 * samples.maps[CONTACT][index]));
        }
        let mut cover = Cover { materials, grass, ground_colors, grass_colors, light };
        for index in (0..samples.grid.len()).take_while(|_| !self.inputs.cuts.is_empty()) {
            self.cut(&mut cover, index, samples.grid.point(index));
        }
        cover
    }

    fn cut(&self, cover: &mut Cover, index: usize, at: glam::DVec2) {
        let Some(cut) = self.inputs.cuts.at(at) else { return };
        let weights = cover.grass.iter_mut().filter_map(|weights| weights.get_mut(index));
        let (density, count) = (weights.map(std::mem::take).sum::<f32>(), cover.light.len());
        if cut == Cut::Burnt {
            let ash = Noise::new(Hash::new(1)).even(at / 1.7);
            cover.ground_colors[index] = BURNT_COLORS[0].lerp(BURNT_COLORS[1], ash * ash * ash);
            return;
        }
        cover.grass_colors[index] *= MOWN_TINT;
        cover.ground_colors[index] *= Vec3::ONE.lerp(MOWN_TINT, density.min(1.0));
        // If the user's kinds leave no room for stubble, mown ground has no blades.
        if let Some(stubble) = cover.grass.get_mut(self.kind_names.len()) {
            stubble.resize(count, 0.0);
            stubble[index] = density;
        }
    }
}
