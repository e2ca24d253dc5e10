//! The colour of the ground, from its biomes and named maps.

use glam::{UVec2, Vec3};
use strewn_geometry::Rect;

use super::Map;
use crate::terrain::{Channel, Terrain};

/// Where the weight of one colour comes from.
#[derive(Clone)]
enum Mask {
    /// One of the terrain's own maps.
    Channel(Channel),
    Map(Map),
}

/// The ground's colours, in sRGB.
#[derive(Clone, Default)]
pub struct Palette {
    /// Wherever no biome has a colour.
    base: Vec3,
    /// Mixed by weight.
    biomes: Vec<(Channel, Vec3)>,
    /// Painted over the biomes, in order.
    maps: Vec<(Mask, Vec3)>,
}

impl Palette {
    /// Looks up the name of each of `colors`, and ignores unknown names. Of several maps with one name, the first in
    /// `maps` is used, and any of `maps` hides the terrain's own.
    pub fn new<'a>(
        base: Vec3,
        colors: impl IntoIterator<Item = (&'a str, Vec3)>,
        terrain: &Terrain,
        maps: &[Map],
    ) -> Self {
        let mut palette = Self { base, ..Self::default() };
        for (name, color) in colors {
            let overlay = maps.iter().find(|map| map.name == name).cloned().map(Mask::Map);
            palette.biomes.extend(terrain.biome(name).map(|biome| (biome, color)));
            palette.maps.extend(overlay.or(terrain.map(name).map(Mask::Channel)).map(|mask| (mask, color)));
        }
        palette
    }

    /// The colour of one of the terrain's vertices.
    pub(crate) fn color(&self, terrain: &Terrain, vertex: UVec2) -> Vec3 {
        let spot = terrain.vertex(vertex);
        let mixed =
            self.biomes.iter().fold(self.base, |sum, &(biome, color)| sum + (color - self.base) * spot.value(biome));
        self.maps.iter().fold(mixed, |under, (mask, color)| {
            let weight = match mask {
                Mask::Channel(channel) => spot.value(*channel),
                Mask::Map(map) => map.value(terrain.extent().min + vertex.as_dvec2() * terrain.step()),
            };
            under + (*color - under) * weight
        })
    }

    /// The areas whose colour may differ from what `old` gave them.
    pub fn differences(&self, old: &Self) -> Vec<Rect> {
        if (self.base, &self.biomes, self.maps.len()) != (old.base, &old.biomes, old.maps.len()) {
            return vec![Rect::EVERYWHERE];
        }
        let differences = self.maps.iter().zip(&old.maps).flat_map(|(new, old)| match (&new.0, &old.0) {
            (Mask::Map(map), Mask::Map(old_map)) if new.1 == old.1 => map.differences(old_map),
            (Mask::Channel(channel), Mask::Channel(old_channel)) if (channel, new.1) == (old_channel, old.1) => {
                Vec::new()
            }
            _ => vec![Rect::EVERYWHERE],
        });
        differences.collect()
    }
}
