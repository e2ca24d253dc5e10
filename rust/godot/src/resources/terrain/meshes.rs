//! `StrewnMeshTerrain`.

use godot::prelude::*;
use strewn_scatter::limits;

use super::mesh_source::MeshSource;
use super::{TerrainResource, TerrainSource};
use crate::properties::setters;

/// Ground from meshes: at each sample, the highest triangle. It needs no collision.
///
/// In the editor it follows the meshes as they move. In a game, call `invalidate`.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnMeshTerrain {
    /// A MeshInstance3D, a CSG shape or a GridMap, or a node with some under it, from the node that has this terrain.
    /// Hidden ones count too.
    #[export]
    #[var(set)]
    node: NodePath,

    /// The distance between samples. Pieces stand on the surface through them, so keep it under the size of a bump.
    #[export(range = (0.05, 1000.0, 0.01, exp, suffix = "m"))]
    #[var(set)]
    #[init(val = 0.5)]
    spacing: f64,

    /// Whether there is a sea.
    #[export_group(name = "Sea", prefix = "sea_")]
    #[export]
    #[var(set)]
    sea_enabled: bool,

    /// Nothing is placed below this height, if there is a sea.
    #[export(range = (-100_000.0, 100_000.0, 0.001, hide_slider, suffix = "m"))]
    #[var(set)]
    sea_level: f64,

    base: Base<Resource>,
}

setters! {
    impl StrewnMeshTerrain {
        set_node(node: NodePath);
        set_spacing(spacing: f64) in limits::SAMPLE_SPACING;
        set_sea_enabled(sea_enabled: bool);
        set_sea_level(sea_level: f64) in limits::HEIGHT;
    }

    /// Emitted by `invalidate`.
    #[signal]
    fn invalidated(rect: Rect2);

    /// Reads the meshes over `rect` again, and any that have come, gone or moved, and rebuilds only what is over those.
    #[func(gd_self)]
    fn invalidate(this: Gd<Self>, rect: Rect2) {
        super::invalidate(this.upcast(), rect);
    }
}

impl StrewnMeshTerrain {
    fn edited(&mut self, _property: &str) {
        self.base_mut().emit_changed();
    }
}

#[godot_dyn]
impl TerrainResource for StrewnMeshTerrain {
    fn source(&self) -> Box<dyn TerrainSource> {
        Box::new(MeshSource::new(self.node.clone(), self.spacing, self.sea_enabled.then_some(self.sea_level as f32)))
    }
}
