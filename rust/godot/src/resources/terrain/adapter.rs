//! `StrewnTerrain3DAdapter`.

use godot::prelude::*;
use strewn_geometry::Limit;
use strewn_macros::properties;
use strewn_scatter::limits;

use super::terrain3d::Terrain3DSource;
use super::{TerrainResource, TerrainSource};
use crate::properties::{Passes, known};

/// Ground from a Terrain3D node, of version 1.0 or 1.1: the surface that it draws, and a biome for each of its textures.
///
/// It follows sculpting and painting. Leave the scatter at the origin, where Terrain3D always is.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnTerrain3DAdapter {
    /// The Terrain3D, from the node that has this terrain. If it is empty, the nearest is taken from among that node's
    /// ancestors and their children.
    #[property]
    node: NodePath,

    /// What rules call each texture, in order of id. The editor copies them from Terrain3D, which drops them in a game.
    #[property]
    pub(super) texture_names: PackedStringArray,

    /// The mean height of each texture, from 0 to 1, in order of id. Where two textures blend, the higher covers more.
    /// The editor measures them from the alpha of each albedo. A texture that cannot be found counts as 0.5.
    #[property(check = Passes(are_shares))]
    pub(super) texture_heights: PackedFloat32Array,

    /// Whether there is a sea.
    #[export_group(name = "Sea", prefix = "sea_")]
    #[property]
    sea_enabled: bool,

    /// Nothing is placed below this height, if there is a sea.
    #[property(range = limits::HEIGHT, step = 0.001, hide_slider, suffix = "m")]
    sea_level: f64,

    base: Base<Resource>,
}

fn are_shares(heights: &PackedFloat32Array) -> Result<(), String> {
    let mut each = heights.as_slice().iter().enumerate();
    each.try_for_each(|(id, &height)| {
        known(Limit::new(0.0, 1.0).check_single(&format!("texture_heights[{id}]"), height))
    })
}

#[godot_api]
impl StrewnTerrain3DAdapter {
    /// Emitted by `invalidate`.
    #[signal]
    fn invalidated(rect: Rect2);

    /// Call it in the same frame as Terrain3D's `update_maps`, and only what is over `rect` is rebuilt. Without it, all is.
    #[func(gd_self)]
    fn invalidate(this: Gd<Self>, rect: Rect2) {
        super::invalidate(this.upcast(), rect);
    }
}

#[godot_dyn]
impl TerrainResource for StrewnTerrain3DAdapter {
    fn source(&self) -> Box<dyn TerrainSource> {
        Box::new(Terrain3DSource::new(
            self.to_gd(),
            self.node.clone(),
            self.sea_enabled.then_some(self.sea_level as f32),
        ))
    }
}
