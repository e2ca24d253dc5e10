//! A rule's weight at a place: its chance, times each of its conditions.

use glam::DVec2;
use strewn_geometry::Hash;

use super::Choice;
use super::claims::LiveRolls;
use super::land::{Input, Land};
use super::patches::{NoiseCache, Patches};
use crate::maps::brush::RuleBrushes;
use crate::rules::{Band, Rule};
use crate::terrain::{Channel, Spot};

/// A rule's conditions, with biome and map names resolved for one land.
pub(super) struct Conditions {
    /// Makes this rule's rolls independent of other rules'.
    pub salt: Hash,
    biomes: Vec<Channel>,
    maps: Vec<(Option<Input>, Band)>,
    pub patches: Option<Patches>,
    pub brushes: RuleBrushes,
    /// The maps that the pieces' size and tint follow.
    pub scale_map: Option<Input>,
    pub tint_map: Option<Input>,
    /// Whether the rule asks for a road, and for water, which then do not clear its pieces.
    pub wants: [bool; 2],
    /// Ground with a squared gradient under this is well inside the slope band, so its angle is not computed.
    flat_gradient_squared: f32,
}

impl Conditions {
    /// `missing` is called for each name that `land` lacks, with "biome" or "map", the name, and the known names.
    pub fn new(
        (layer_key, rule): (u8, &Rule),
        land: &Land,
        world: Hash,
        mut missing: impl FnMut(&str, &str, &[String]),
    ) -> Self {
        let steepest = libm::tanf((rule.slope.max - rule.slope.softness - 0.01).clamp(0.0, 89.0).to_radians());
        let mut conditions = Self {
            salt: Hash::new(Choice::Claim as u64).with(rule.key.into()),
            biomes: Vec::new(),
            maps: Vec::new(),
            patches: rule.patch.map(|patch| Patches::new(patch, world)),
            // A rule that grows on other pieces follows its hosts.
            brushes: if rule.grows_on.is_empty() {
                RuleBrushes::new(&land.maps, layer_key, rule.key)
            } else {
                RuleBrushes::default()
            },
            scale_map: land.input(&rule.scale_map),
            tint_map: land.input(&rule.tint_map),
            wants: ["road", "water"].map(|name| rule.maps.get(name).is_some_and(|band| band.weight(0.0) == 0.0)),
            flat_gradient_squared: if rule.slope.weight(0.0) == 1.0 { steepest * steepest } else { 0.0 },
        };
        for name in &rule.biomes {
            match land.terrain.biome(name) {
                Some(biome) => conditions.biomes.push(biome),
                None => missing("biome", name, &land.terrain.layout().biomes),
            }
        }
        let looks = [&rule.scale_map, &rule.tint_map].into_iter().filter(|name| !name.is_empty());
        for name in rule.maps.keys().chain(looks).filter(|name| land.input(name).is_none()) {
            missing("map", name, &land.input_names());
        }
        conditions.maps.extend(rule.maps.iter().map(|(name, &band)| (land.input(name), band)));
        conditions
    }

    /// Every map that it reads.
    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        self.maps.iter().map(|(map, _)| *map).chain([self.scale_map, self.tint_map]).flatten()
    }

    /// The rule's weight at one place, apart from `near` and the brushes.
    pub fn weight(&self, rule: &Rule, land: &Land, spot: &Spot, at: DVec2) -> f32 {
        let in_biomes = if rule.biomes.is_empty() { 1.0 } else { self.in_biomes(spot) };
        let mut weight = rule.chance * in_biomes * rule.height.weight(spot.height());
        let mut weigh = |factor: &dyn Fn() -> f32| weight = if weight > 0.0 { weight * factor() } else { 0.0 };
        weigh(&|| rule.slope.weight(spot.slope_degrees()));
        weigh(&|| self.patches.map_or(1.0, |patches| patches.share(at, &mut NoiseCache::default())));
        for (map, band) in &self.maps {
            weigh(&|| band.weight(map.map_or(0.0, |map| land.value(map, spot, at))));
        }
        weight
    }

    #[inline]
    fn in_biomes(&self, spot: &Spot) -> f32 {
        self.biomes.iter().map(|&biome| spot.value(biome)).sum::<f32>().min(1.0)
    }

    /// Multiplies the weights of `rolls` by each condition, cheapest condition first.
    #[inline(always)]
    pub fn weigh(&self, rule: &Rule, land: &Land, rolls: &mut LiveRolls, samples: &mut NoiseCache) {
        if self.brushes.can_thin() {
            rolls.weigh(|ground| self.brushes.share(&land.maps, ground.slot.at));
        }
        if !rule.biomes.is_empty() {
            rolls.weigh(|ground| self.in_biomes(&ground.spot));
        }
        for (map, band) in &self.maps {
            rolls.weigh(|ground| band.weight(map.map_or(0.0, |map| land.value(map, &ground.spot, ground.slot.at))));
        }
        if rule.height != Band::ANY {
            rolls.weigh(|ground| rule.height.weight(ground.height));
        }
        if rule.slope != Band::ANY {
            rolls.weigh(|ground| {
                if ground.gradient_squared < self.flat_gradient_squared {
                    1.0
                } else {
                    rule.slope.weight(ground.spot.slope_degrees())
                }
            });
        }
        if let Some(patches) = &self.patches {
            rolls.weigh(
                #[inline(always)]
                |ground| patches.share(ground.slot.at, samples),
            );
        }
    }

    /// Each condition's factor, and a description of the ground that gave it.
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
        let patch = self.patches.map(|patches| patches.share(at, &mut NoiseCache::default())).map(|share| {
            (share, format!("the place is {} its patches", if share > 0.0 { "at the edge of" } else { "outside" }))
        });
        biomes.into_iter().chain(maps).chain(ground).chain(patch).collect()
    }
}
