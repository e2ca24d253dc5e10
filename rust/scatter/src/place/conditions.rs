//! A rule's weight at a place: its chance, times each of its conditions.

use glam::DVec2;
use strewn_geometry::{Hash, Noise, smoothstep};

use super::land::{Input, Land};
use crate::rules::{Band, Patch, Rule};
use crate::terrain::{Channel, Spot};

/// Stands where a layer key would in the chain of hashes, so that patches are shared between layers.
const PATCHES: u64 = 1 << 32;

/// A rule's names, looked up.
pub(super) struct Conditions {
    biomes: Vec<Channel>,
    maps: Vec<(Option<Input>, Band)>,
    patch: Option<(Noise, Patch)>,
}

impl Conditions {
    /// `missing` is given the kind and the name of each that `land` lacks, and those that it has.
    pub fn new(rule: &Rule, land: &Land, world: Hash, mut missing: impl FnMut(&str, &str, &[String])) -> Self {
        let mut conditions = Self {
            biomes: Vec::new(),
            maps: Vec::new(),
            patch: rule.patch.map(|patch| (Noise::new(world.with(PATCHES).with(patch.seed)), patch)),
        };
        for name in &rule.biomes {
            match land.terrain.biome(name) {
                Some(biome) => conditions.biomes.push(biome),
                None => missing("biome", name, &land.terrain.layout().biomes),
            }
        }
        for (name, &band) in &rule.maps {
            if land.input(name).is_none() {
                missing("map", name, &land.input_names());
            }
            conditions.maps.push((land.input(name), band));
        }
        conditions
    }

    #[inline]
    fn in_biomes(&self, spot: &Spot) -> f32 {
        self.biomes.iter().map(|&biome| spot.value(biome)).sum::<f32>().min(1.0)
    }

    /// The rule's weight at a spot, or any number up to `floor` once it is known to be no more than that.
    #[inline]
    pub fn weight(&self, rule: &Rule, land: &Land, spot: &Spot, at: DVec2, floor: f32) -> f32 {
        let mut weight = rule.chance;
        if !rule.biomes.is_empty() {
            weight *= self.in_biomes(spot);
        }
        for (map, band) in &self.maps {
            weight *= band.weight(map.map_or(0.0, |map| land.value(map, spot, at)));
        }
        if weight > floor && rule.height != Band::ANY {
            weight *= rule.height.weight(spot.height());
        }
        if weight > floor && rule.slope != Band::ANY {
            weight *= rule.slope.weight(spot.slope_degrees());
        }
        if let Some((noise, patch)) = self.patch.filter(|_| weight > floor) {
            weight *= in_patch(noise, patch, at);
        }
        weight
    }

    /// What each condition multiplies the chance by, and what it found there.
    pub fn factors(&self, rule: &Rule, land: &Land, spot: &Spot, at: DVec2) -> Vec<(f32, String)> {
        let (height, slope, share) = (spot.height(), spot.slope_degrees(), self.in_biomes(spot));
        let biomes = (!rule.biomes.is_empty())
            .then(|| (share, format!("{:.0}% of the ground is {}", share * 100.0, rule.biomes.join(" or "))));
        let maps = rule.maps.keys().zip(&self.maps).map(|(name, (map, band))| {
            let value = map.map_or(0.0, |map| land.value(map, spot, at));
            (band.weight(value), format!("the map \"{name}\" is {value:.2}"))
        });
        let ground = [
            (rule.height.weight(height), format!("the height is {height:.1} m")),
            (rule.slope.weight(slope), format!("the slope is {slope:.0} degrees")),
        ];
        let patch = self.patch.map(|(noise, patch)| in_patch(noise, patch, at)).map(|share| {
            (share, format!("the place is {} its patches", if share > 0.0 { "at the edge of" } else { "outside" }))
        });
        biomes.into_iter().chain(maps).chain(ground).chain(patch).collect()
    }
}

#[inline]
fn in_patch(noise: Noise, patch: Patch, at: DVec2) -> f32 {
    // The edge narrows at the extremes, so that a cover of 0 is none and a cover of 1 is all.
    let edge = (patch.softness * 0.5).min(patch.cover).min(1.0 - patch.cover).max(1e-6);
    let inside = smoothstep(edge, -edge, noise.even(at / patch.size) - patch.cover);
    if patch.inverted { 1.0 - inside } else { inside }
}
