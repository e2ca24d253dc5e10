//! A rule's conditions, weighed over a grid.

use strewn_geometry::simd::Instructions;
use strewn_geometry::{Hash, lerp, smoothstep};
use strewn_scatter::place::{Input, Land, Patches};
use strewn_scatter::rules::{Band, Mask, Patch};

use super::DERIVED_MAPS;
use super::samples::Samples;

/// The maps that masks use. The derived ones are first.
pub(super) struct Names {
    land: Land,
    names: Vec<String>,
    /// None for a derived map, and for a name that the land lacks.
    pub inputs: Vec<Option<Input>>,
}

/// A mask whose names are indices into [`Samples::maps`].
pub(super) struct BoundMask {
    biomes: Vec<usize>,
    maps: Vec<(usize, Band)>,
    slope: Band,
    height: Band,
    patches: Option<(Patch, Patches)>,
}

impl Names {
    pub fn new(land: Land) -> Self {
        Self { land, names: vec![String::new(); DERIVED_MAPS.len()], inputs: vec![None; DERIVED_MAPS.len()] }
    }

    /// The end of a sentence about the first name in `mask` that nothing has.
    pub fn missing(&self, mask: &Mask) -> Option<String> {
        let is_missing = |name: &&String| self.land.input(name).is_none() && !DERIVED_MAPS.contains(&name.as_str());
        let name = mask.biomes.iter().chain(mask.maps.keys()).find(is_missing)?;
        let derived = DERIVED_MAPS.into_iter().filter(|name| self.land.input(name).is_none()).map(String::from);
        let known: Vec<String> = self.land.input_names().into_iter().chain(derived).collect();
        Some(format!(
            "names \"{name}\", which is no biome or map here, so it reads as 0. There are: {}.",
            known.join(", ")
        ))
    }

    /// A user's map hides a derived map of the same name.
    fn index(&mut self, name: &str) -> usize {
        let input = self.land.input(name);
        let is_users = input.is_some_and(|input| !matches!(input, Input::Derived(_)));
        let derived = DERIVED_MAPS.iter().position(|&derived| derived == name && !is_users);
        derived
            .or_else(|| {
                self.names
                    .iter()
                    .skip(DERIVED_MAPS.len())
                    .position(|known| known == name)
                    .map(|index| index + DERIVED_MAPS.len())
            })
            .unwrap_or_else(|| {
                self.names.push(name.into());
                self.inputs.push(input);
                self.names.len() - 1
            })
    }

    /// `world` is the hash of the world seed.
    pub fn bind(&mut self, mask: &Mask, world: Hash) -> BoundMask {
        BoundMask {
            biomes: mask.biomes.iter().map(|name| self.index(name)).collect(),
            maps: mask.maps.iter().map(|(name, band)| (self.index(name), *band)).collect(),
            slope: mask.slope,
            height: mask.height.above(self.land.terrain.layout().sea_level, mask.above_sea),
            patches: mask.patch.map(|patch| (patch, Patches::new(patch, world))),
        }
    }
}

impl BoundMask {
    /// Multiplies each of `weights` by the mask, and returns whether any is still above 0.
    pub fn weigh(&self, samples: &Samples, weights: &mut [f32]) -> bool {
        let maps = self.maps.iter().map(|&(map, band)| (&samples.maps[map], band));
        let bands = maps.chain([(&samples.heights, self.height), (&samples.slopes, self.slope)]);
        for (values, band) in bands.filter(|&(_, band)| band != Band::ANY) {
            Instructions::widest().run(
                #[inline(always)]
                || weights.iter_mut().zip(values).for_each(|(weight, &value)| *weight *= band.weight(value)),
            );
        }
        if !self.biomes.is_empty() {
            let mut sums = vec![0.0_f32; weights.len()];
            for &biome in &self.biomes {
                sums.iter_mut().zip(&samples.maps[biome]).for_each(|(sum, share)| *sum += share);
            }
            weights.iter_mut().zip(sums).for_each(|(weight, sum)| *weight *= sum.min(1.0));
        }
        let has_any = weights.iter().any(|&weight| weight > 0.0);
        if let Some((patch, patches)) = self.patches.filter(|_| has_any) {
            // Patches that are too small for the grid fade to their mean, or they would alias.
            let blur = smoothstep(0.2, 0.6, (samples.grid.step / patch.size) as f32);
            let mean = if patch.inverted { 1.0 - patch.cover } else { patch.cover };
            let [xs, zs] = samples.grid.axes(1.0);
            let shares = if blur < 1.0 { patches.shares(&xs, &zs) } else { vec![mean; weights.len()] };
            weights.iter_mut().zip(shares).for_each(|(weight, share)| *weight *= lerp(share, mean, blur));
        }
        has_any
    }
}
