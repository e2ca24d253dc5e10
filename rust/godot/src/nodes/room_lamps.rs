//! Picks which of a design's lamps are drawn, when it has more than the renderer draws in one picture.
//!
//! Left to itself, the renderer drops lamps in no useful order, so the room that the camera is in could be dark.

use godot::classes::OmniLight3D;
use godot::classes::light_3d::Param;
use godot::prelude::*;

use super::viewers;
use crate::servers::LampLimits;

/// A lamp that is out of view ranks as if it were this many times as far. It is kept if it is near, since the camera may turn.
const OUT_OF_VIEW: f32 = 4.0;

struct RoomLamp {
    node: Gd<OmniLight3D>,
    position: Vector3,
    range: f32,
    is_drawn: bool,
}

#[derive(Default)]
pub struct RoomLamps {
    /// Empty if the renderer can draw them all.
    lamps: Vec<RoomLamp>,
    /// The global transforms of the rooms and of the camera, when lamps were last picked.
    picked_for: Option<[Transform3D; 2]>,
}

impl RoomLamps {
    pub fn new(nodes: Vec<Gd<OmniLight3D>>) -> Self {
        let is_too_many = nodes.len() > LampLimits::get().per_picture;
        let lamps = nodes.into_iter().filter(|_| is_too_many).map(|mut node| {
            // With fading on, the lamp is out of range from anywhere. Hiding it would have the rooms split again.
            node.set_distance_fade_begin(0.0);
            node.set_distance_fade_length(0.01);
            RoomLamp { position: node.get_position(), range: node.get_param(Param::RANGE), node, is_drawn: true }
        });
        Self { lamps: lamps.collect(), picked_for: None }
    }

    /// Call in each frame.
    pub fn update(&mut self, rooms: &Gd<Node3D>) {
        let Some(camera) = (!self.lamps.is_empty()).then(|| viewers::camera(rooms)).flatten() else { return };
        let [place, view] = [rooms.get_global_transform(), camera.get_camera_transform()];
        if self.picked_for.replace([place, view]) == Some([place, view]) {
            return;
        }
        let planes: Vec<Plane> = camera.get_frustum().iter_shared().collect();
        let rank = |lamp: &RoomLamp| {
            let at = place * lamp.position;
            let is_in_view = planes.iter().all(|plane| plane.distance_to(at) < lamp.range);
            at.distance_to(view.origin) * if is_in_view { 1.0 } else { OUT_OF_VIEW }
        };
        let mut ranked: Vec<(f32, &mut RoomLamp)> = self.lamps.iter_mut().map(|lamp| (rank(lamp), lamp)).collect();
        let most = LampLimits::get().per_picture;
        ranked.select_nth_unstable_by(most, |a, b| a.0.total_cmp(&b.0));
        for (index, (_, lamp)) in ranked.into_iter().enumerate() {
            if std::mem::replace(&mut lamp.is_drawn, index < most) != lamp.is_drawn && lamp.node.is_instance_valid() {
                lamp.node.set_enable_distance_fade(!lamp.is_drawn);
            }
        }
    }
}
