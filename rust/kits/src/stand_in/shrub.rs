//! A low crown with no trunk.

use glam::vec3;
use strewn_geometry::{Footprint, Level, Material, Piece, Stance};

use super::foliage::Crown;
use super::{BuildContext, Design, upright_bounds};

pub(super) struct Shrub(Crown);

pub(super) static SHRUBS: [Shrub; 3] = [
    Shrub(Crown { height: 0.35, radius: 0.8, rise: 0.75, color: vec3(0.3, 0.45, 0.18) }),
    Shrub(Crown { height: 0.18, radius: 0.95, rise: 0.5, color: vec3(0.37, 0.47, 0.19) }),
    Shrub(Crown { height: 0.5, radius: 0.62, rise: 1.05, color: vec3(0.24, 0.4, 0.2) }),
];

impl Design for Shrub {
    fn footprint(&self) -> Footprint {
        let Crown { height, radius, rise, .. } = self.0;
        let reach = rise * Crown::OVERGROWTH;
        Footprint {
            bounds: upright_bounds(radius * Crown::OVERGROWTH, height - reach, height + reach),
            clear_radius: 0.25,
            block_radius: 0.0,
            sole_radius: radius * 0.5,
            sole_depth: 0.1,
            max_sink: 0.15,
            stance: Stance::Lying,
            tips: false,
        }
    }

    fn build(&self, context: &mut BuildContext) -> Piece {
        let meshes = [self.0.clumps(12, context), self.0.clumps(4, context), self.0.lump(6, context)];
        Piece { material: Material::Plain, levels: Level::series(meshes, [24.0, 60.0]), shapes: Vec::new() }
    }
}
