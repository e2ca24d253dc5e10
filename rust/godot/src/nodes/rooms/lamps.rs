//! Picks which of a design's lamps are drawn, when it has more than the renderer draws in one picture.
//!
//! Left to itself, the renderer drops lamps in no useful order, so the room that the camera is in could be dark.

use godot::classes::light_3d::Param;
use godot::classes::{Camera3D, OmniLight3D};
use godot::prelude::*;
use strewn_runtime::{Frame, Task, Work};

use crate::nodes::viewers;
use crate::servers::LampLimits;

/// A lamp that is out of view ranks as if it were this many times as far. A near one is kept, since the camera may turn.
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
    /// The global transforms of the cameras and then of the rooms, when lamps were last picked.
    picked_for: Vec<Transform3D>,
}

impl RoomLamps {
    pub fn new(nodes: Vec<Gd<OmniLight3D>>) -> Self {
        let is_too_many = nodes.len() > LampLimits::get().per_picture;
        let lamps = nodes.into_iter().filter(|node| is_too_many && node.is_instance_valid()).map(|mut node| {
            // With fading on, the lamp is out of range from anywhere. Hiding the lamp would split the rooms again.
            node.set_distance_fade_begin(0.0);
            node.set_distance_fade_length(0.01);
            RoomLamp { position: node.get_position(), range: node.get_param(Param::RANGE), node, is_drawn: true }
        });
        Self { lamps: lamps.collect(), picked_for: Vec::new() }
    }

    /// Whether there is nothing to pick.
    pub fn is_empty(&self) -> bool {
        self.lamps.is_empty()
    }

    /// Call in each frame.
    pub fn update(&mut self, rooms: &Gd<Node3D>, frame: &mut Frame) {
        let cameras = if self.is_empty() { Vec::new() } else { viewers::cameras(rooms, u32::MAX) };
        let views = cameras.iter().map(|camera| camera.get_camera_transform());
        let transforms: Vec<_> = views.chain([rooms.get_global_transform()]).collect();
        let work = Work(Task::Plan, self.lamps.len() * cameras.len());
        if !cameras.is_empty()
            && transforms != self.picked_for
            && frame.spend(work, || self.pick(rooms.get_global_transform(), &cameras)).is_ok()
        {
            self.picked_for = transforms;
        }
    }

    fn pick(&mut self, rooms: Transform3D, cameras: &[Gd<Camera3D>]) {
        let view = |camera: &Gd<Camera3D>| {
            (camera.get_camera_transform().origin, camera.get_frustum().iter_shared().collect())
        };
        let views: Vec<(Vector3, Vec<Plane>)> = cameras.iter().map(view).collect();
        let rank = |lamp: &RoomLamp| {
            let at = rooms * lamp.position;
            let ranks = views.iter().map(|(eye, planes)| {
                let is_in_view = planes.iter().all(|plane| plane.distance_to(at) < lamp.range);
                at.distance_to(*eye) * if is_in_view { 1.0 } else { OUT_OF_VIEW }
            });
            ranks.fold(f32::INFINITY, f32::min)
        };
        let mut ranked: Vec<(f32, &mut RoomLamp)> = self.lamps.iter_mut().map(|lamp| (rank(lamp), lamp)).collect();
        let most = LampLimits::get().per_picture.min(ranked.len() - 1);
        ranked.select_nth_unstable_by(most, |a, b| a.0.total_cmp(&b.0));
        for (index, (_, lamp)) in ranked.into_iter().enumerate() {
            if std::mem::replace(&mut lamp.is_drawn, index < most) != lamp.is_drawn && lamp.node.is_instance_valid() {
                lamp.node.set_enable_distance_fade(!lamp.is_drawn);
            }
        }
    }
}
