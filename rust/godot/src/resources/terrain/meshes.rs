//! `StrewnMeshTerrain`.

use godot::prelude::*;
use strewn_macros::properties;
use strewn_scatter::limits;

use super::mesh_source::MeshSource;
use super::{TerrainResource, TerrainSource};

/// Ground from meshes: at each sample, the highest triangle. It needs no collision.
///
/// In the editor it follows the meshes as they move. In a game, call `invalidate`.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnMeshTerrain {
    /// A MeshInstance3D, a CSG shape or a GridMap, or a node with some under it, from the node that has this terrain.
    /// Hidden ones count too.
    #[property]
    node: NodePath,

    /// The distance between samples. Pieces stand on the surface through them, so keep it under the size of a bump.
    #[property(default = 0.5, range = limits::SAMPLE_SPACING, step = 0.01, exp, suffix = "m")]
    spacing: f64,

    /// Whether there is a sea.
    #[export_group(name = "Sea", prefix = "sea_")]
    #[property]
    sea_enabled: bool,

    /// Nothing is placed below this height, if there is a sea.
    #[property(range = limits::HEIGHT, step = 0.001, hide_slider, suffix = "m")]
    sea_level: f64,

    base: Base<Resource>,
}

#[godot_api]
impl StrewnMeshTerrain {
    /// Emitted by `invalidate`.
    #[signal]
    fn invalidated(rect: Rect2);

    /// Reads the meshes over `rect` again, and any that have come, gone or moved, and rebuilds only what is over those.
    #[func(gd_self)]
    fn invalidate(this: Gd<Self>, rect: Rect2) {
        super::invalidate(this.upcast(), rect);
    }
}

#[godot_dyn]
impl TerrainResource for StrewnMeshTerrain {
    fn source(&self) -> Box<dyn TerrainSource> {
        Box::new(MeshSource::new(self.node.clone(), self.spacing, self.sea_enabled.then_some(self.sea_level as f32)))
    }
}
