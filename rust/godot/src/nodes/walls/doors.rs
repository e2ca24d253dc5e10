//! What moves in a gate: its leaves, the collision of its doorway, and its navigation link.

use glam::{Affine3A, IVec2};
use godot::classes::{ClassDb, StaticBody3D};
use godot::prelude::*;
use strewn_kits::wall::{self, TILE};
use strewn_tiles::walls::Walls;
use strewn_walls::DoorState;

use super::backend::body_of;
use crate::convert;
use crate::upload::StrewnPiece;

pub struct Door {
    pub root: Gd<Node3D>,
    pub body: Gd<StaticBody3D>,
    /// The first tile of the doorway.
    tile: IVec2,
    leaves: Vec<Gd<Node3D>>,
    link: Option<Gd<Node3D>>,
    /// The last state, and how far open the leaves are drawn.
    shown: Option<(DoorState, f32)>,
}

/// Makes a node by its class's name, since a game may be built without navigation.
fn node_if_available(class: &str, properties: VarDictionary) -> Option<Gd<Node3D>> {
    let classes = Some(ClassDb::singleton()).filter(|classes| classes.class_exists(class))?;
    let mut node: Gd<Node3D> = classes.instantiate(class).try_to().ok()?;
    properties.iter_shared().for_each(|(name, value)| node.set(&name.to_string(), &value));
    Some(node)
}

impl Door {
    /// A door that is on no physics layer, and whose link is off.
    pub fn new(tile: IVec2, frame: Gd<StrewnPiece>, leaf: Option<Gd<StrewnPiece>>, transform: Affine3A) -> Self {
        let (mut root, body) = (Node3D::new_alloc(), body_of([(frame, Affine3A::IDENTITY)].into_iter()));
        root.set_transform(convert::transform(&transform));
        let leaves: Vec<_> = leaf.iter().flat_map(|leaf| [(); 2].map(|()| leaf.bind().instantiate_meshes())).collect();

        // A baked mesh must have a gap here even if the gate was open, so that the link is the only way through.
        let corners =
            [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)].map(|(x, z)| Vector3::new(x * TILE, 0.0, z * 0.3));
        let gap = vdict! {
            "vertices" => &PackedVector3Array::from(corners),
            "position" => Vector3::DOWN * TILE,
            "height" => TILE * 2.0,
            "avoidance_enabled" => false,
            "affect_navigation_mesh" => true,
        };
        let ends = vdict! {
            "start_position" => Vector3::BACK * TILE,
            "end_position" => Vector3::FORWARD * TILE,
            "enabled" => false,
        };
        let (link, obstacle) =
            (node_if_available("NavigationLink3D", ends), node_if_available("NavigationObstacle3D", gap));
        let others = link.clone().into_iter().chain(obstacle).chain([body.clone().upcast()]);
        leaves.iter().cloned().chain(others).for_each(|node| root.add_child(&node));
        Self { root, body, tile, leaves, link, shown: None }
    }

    /// Turns the navigation link on or off.
    pub fn set_linked(&mut self, is_linked: bool) {
        self.link.iter_mut().for_each(|link| link.set("enabled", &is_linked.to_variant()));
    }

    /// Follows the door's gate for `seconds`, and returns whether the leaves have farther to go.
    pub fn animate(&mut self, walls: &Walls, seconds: f32) -> bool {
        let is_due = |state: &DoorState| self.shown != Some((*state, state.open)) && self.root.is_instance_valid();
        let Some(state) = DoorState::of(walls, self.tile).filter(is_due) else { return false };
        let open = self.shown.map_or(state.open, |(_, drawn)| state.interpolate(drawn, seconds));
        for (leaf, transform) in self.leaves.iter_mut().zip(wall::leaves(strewn_geometry::smoothstep(0.0, 1.0, open))) {
            leaf.set_transform(convert::transform(&transform));
        }
        for owner in self.body.get_shape_owners().to_vec() {
            self.body.shape_owner_set_disabled(owner as u32, state.open == 1.0);
        }
        self.link.iter_mut().for_each(|link| link.set("navigation_layers", &state.navigation_layers.to_variant()));
        self.shown = Some((state, open));
        open != state.open
    }
}
