//! What moves in a gate: its leaves, the collision of its doorway, and its navigation link.

use glam::IVec2;
use godot::classes::{ClassDb, StaticBody3D};
use godot::prelude::*;
use strewn_kits::wall::{self, TILE};
use strewn_tiles::walls::{SWING_TICKS, TICK_RATE};

use super::bodies::add_shapes;
use crate::convert;
use crate::upload::StrewnPiece;

/// A gate as its state has it.
#[derive(Clone, Copy, PartialEq)]
pub struct DoorState {
    /// The first of its doorway.
    pub tile: IVec2,
    /// From 0 to 1.
    pub open: f32,
    pub navigation_layers: u32,
}

pub struct Door {
    pub root: Gd<Node3D>,
    leaves: Vec<Gd<Node3D>>,
    body: Gd<StaticBody3D>,
    owners: Vec<u32>,
    link: Option<Gd<Node3D>>,
    /// With how far open it is drawn, which trails that by under a tick.
    shown: Option<(DoorState, f32)>,
}

/// By name, since a game may be built without navigation.
fn made(class: &str, properties: VarDictionary) -> Option<Gd<Node3D>> {
    let classes = Some(ClassDb::singleton()).filter(|all| all.class_exists(class))?;
    let mut node: Gd<Node3D> = classes.instantiate(class).try_to().ok()?;
    properties.iter_shared().for_each(|(name, value)| node.set(&name.to_string(), &value));
    Some(node)
}

impl Door {
    pub fn new(frame: &StrewnPiece, leaf: Option<Gd<StrewnPiece>>, place: Transform3D, layer: u32) -> Self {
        let (mut root, mut body) = (Node3D::new_alloc(), StaticBody3D::new_alloc());
        root.set_transform(place);
        body.set_collision_layer(layer);
        let owners = add_shapes(&mut body, frame, Transform3D::IDENTITY);
        let leaves: Vec<_> = leaf.iter().flat_map(|leaf| [(); 2].map(|()| leaf.bind().instantiate())).collect();
        leaves.iter().filter_map(|leaf| leaf.get_node_or_null("Body")).for_each(Gd::free);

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
        let link = made(
            "NavigationLink3D",
            vdict! { "start_position" => Vector3::BACK * TILE, "end_position" => Vector3::FORWARD * TILE },
        );
        let others = link.clone().into_iter().chain(made("NavigationObstacle3D", gap)).chain([body.clone().upcast()]);
        leaves.iter().cloned().chain(others).for_each(|node| root.add_child(&node));
        Self { root, leaves, body, owners, link, shown: None }
    }

    pub fn update(&mut self, state: DoorState, seconds: f32) {
        if self.shown == Some((state, state.open)) {
            return;
        }
        let (step, tick) = (seconds * TICK_RATE as f32 / f32::from(SWING_TICKS), 1.5 / f32::from(SWING_TICKS));
        let open = self
            .shown
            .map_or(state.open, |(_, old)| state.open.clamp(old - step, old + step))
            .clamp(state.open - tick, state.open + tick);
        let places = wall::leaves(strewn_geometry::smoothstep(0.0, 1.0, open));
        self.leaves.iter_mut().zip(places).for_each(|(leaf, place)| leaf.set_transform(convert::transform(&place)));
        self.owners.iter().for_each(|&owner| self.body.shape_owner_set_disabled(owner, state.open == 1.0));
        self.link.iter_mut().for_each(|link| link.set("navigation_layers", &state.navigation_layers.to_variant()));
        self.shown = Some((state, open));
    }
}
