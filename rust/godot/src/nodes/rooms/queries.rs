//! Questions about the shell that is shown. They read a snapshot and bind nothing, so any thread may ask them.

use std::sync::Arc;

use godot::prelude::*;
use strewn_geometry::Limit;
use strewn_kits::rooms::{Capsule, Shell};
use strewn_macros::thread_guard;

use super::StrewnRooms3D;
use crate::nodes::viewers::scale_of;
use crate::nodes::{builder, thread_transform};
use crate::properties::Allows;
use crate::{convert, thread_snapshots};

const BODY_SIZE: Limit = Limit::new(0.01, 1000.0);
const COORDINATE: Limit = Limit::new(-1e7, 1e7);

#[thread_guard]
#[godot_api(secondary)]
impl StrewnRooms3D {
    /// The cubic metres that are solid, in its own space.
    #[any_thread]
    #[func(gd_self)]
    fn get_volume(this: Gd<Self>) -> f64 {
        shell(&this, "get_volume").map_or(0.0, |shell| shell.volume)
    }

    /// The box round what it shows, in its own space.
    #[any_thread]
    #[func(gd_self)]
    fn get_bounds(this: Gd<Self>) -> Aabb {
        shell(&this, "get_bounds").map(|shell| convert::aabb(shell.bounds)).unwrap_or_default()
    }

    /// The names of the rooms that have air which no opening leads to.
    #[any_thread]
    #[func(gd_self)]
    fn get_unreachable_rooms(this: Gd<Self>) -> PackedStringArray {
        shell(&this, "get_unreachable_rooms")
            .iter()
            .flat_map(|shell| shell.unreachable_names())
            .map(GString::from)
            .collect()
    }

    /// The name of the room or the doorway that a global point is in. It is empty outside, and in a wall.
    #[any_thread]
    #[func(gd_self)]
    fn get_room_at(this: Gd<Self>, position: Vector3) -> GString {
        let Some((shell, inverse)) = shell(&this, "get_room_at").zip(thread_transform::inverse(&this)) else {
            return GString::new();
        };
        let air = shell.component_at(convert::vec3(inverse * position).as_dvec3()).filter(|(_, is_solid)| !is_solid);
        air.map(|(index, _)| GString::from(&shell.design.components[index].name)).unwrap_or_default()
    }

    /// Whether an upright capsule, with its foot at a global point, is indoors and touches nothing. It may straddle rooms.
    /// This needs no physics, so a server can use it.
    #[any_thread]
    #[func(gd_self)]
    fn contains_body(this: Gd<Self>, foot: Vector3, radius: f32, height: f32) -> bool {
        let query = capsule(&this, "contains_body", [foot, Vector3::ZERO], [radius, height]);
        query.is_some_and(|(shell, body, _)| shell.contains(body))
    }

    /// Where the foot of such a capsule gets to by `motion`, sliding along what it meets. No speed takes it through a wall.
    /// Until the node is built, and after an error, the foot stays where it is.
    #[any_thread]
    #[func(gd_self)]
    fn move_body(this: Gd<Self>, foot: Vector3, motion: Vector3, radius: f32, height: f32) -> Vector3 {
        let Some((shell, body, inverse)) = capsule(&this, "move_body", [foot, motion], [radius, height]) else {
            return foot;
        };
        let travelled = shell.slide(body, convert::vec3(inverse.basis * motion).as_dvec3());
        foot + inverse.basis.inverse() * convert::vector3(travelled.as_vec3())
    }
}

/// The shell that `node` shows, if any.
pub fn shown_shell(node: InstanceId) -> Option<Arc<Shell>> {
    thread_snapshots::read::<Arc<Shell>>(node).as_deref().cloned()
}

/// The same for a `method` that a script has called, with an error if the node could never have been built.
fn shell(node: &Gd<StrewnRooms3D>, method: &str) -> Option<Arc<Shell>> {
    if !node.is_inside_tree() && !builder::is_built(node) {
        godot_error!(
            "StrewnRooms3D.{method}: the node is not in the scene tree, so its design has not been built. Add it, and await built."
        );
        return None;
    }
    shown_shell(node.instance_id())
}

/// Checks a body's arguments. Returns the shell, the body in the shell's space, and the transform into that space.
fn capsule(
    node: &Gd<StrewnRooms3D>,
    method: &str,
    [foot, motion]: [Vector3; 2],
    [radius, height]: [f32; 2],
) -> Option<(Arc<Shell>, Capsule, Transform3D)> {
    let points = COORDINATE.allows("foot", &foot).and_then(|()| COORDINATE.allows("motion", &motion));
    let sizes =
        BODY_SIZE.allows("radius", &f64::from(radius)).and_then(|()| BODY_SIZE.allows("height", &f64::from(height)));
    points.and(sizes).inspect_err(|error| godot_error!("StrewnRooms3D.{method}: {error}.")).ok()?;
    let (shell, inverse) = shell(node, method).zip(thread_transform::inverse(node))?;
    let end = |up: f32| convert::vec3(inverse * (foot + Vector3::UP * up)).as_dvec3();
    let ends = [radius, (height - radius).max(radius)].map(end);
    Some((shell, Capsule { ends, radius: (radius * scale_of(&inverse)).into() }, inverse))
}
