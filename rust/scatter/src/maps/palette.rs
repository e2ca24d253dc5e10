//! The colour of the ground, from its biomes and named maps.

use glam::{DVec2, UVec2, Vec3, Vec4};
use strewn_geometry::Rect;

use super::Map;
use crate::terrain::{Channel, Spot, Terrain};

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
        let paint = self.paint(&spot, terrain.extent().min + vertex.as_dvec2() * terrain.step());
        self.biome_color(&spot) * (1.0 - paint.w) + paint.truncate()
    }

    /// The colour at `spot`, before any map is painted over it.
    pub fn biome_color(&self, spot: &Spot) -> Vec3 {
        self.biomes.iter().fold(self.base, |sum, &(biome, color)| sum + (color - self.base) * spot.value(biome))
    }

    /// Whether [`Self::biome_color`] is the same for both.
    pub fn has_biome_colors_of(&self, other: &Self) -> bool {
        (self.base, &self.biomes) == (other.base, &other.biomes)
    }

    /// What the maps paint at `spot`, whose position is `at`, as a colour with premultiplied alpha.
    #[inline]
    pub fn paint(&self, spot: &Spot, at: DVec2) -> Vec4 {
        self.maps.iter().fold(Vec4::ZERO, |under, (mask, color)| {
            let weight = match mask {
                Mask::Channel(channel) => spot.value(*channel),
                Mask::Map(map) => map.value(at),
            };
            under.lerp(color.extend(1.0), weight)
        })
    }

    /// The areas whose colour may differ from what `old` gave them.
    pub fn differences(&self, old: &Self) -> Vec<Rect> {
        if !self.has_biome_colors_of(old) || self.maps.len() != old.maps.len() {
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
