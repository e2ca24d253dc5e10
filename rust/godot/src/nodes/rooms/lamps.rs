//! Picks which of a design's lamps are drawn, when it has more than the renderer draws in one picture.
//!
//! Left to itself, the renderer drops lamps in no useful order, so the room that the camera is in could be dark.

use godot::classes::light_3d::Param;
use godot::classes::{Camera3D, OmniLight3D};
use godot::prelude::*;
use strewn_geometry::lamps::{Frustum, pick_lamps};
use strewn_runtime::{Frame, Task, Work};

use crate::convert;
use crate::nodes::viewers::{self, SeenCamera};
use crate::servers::LampLimits;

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
        let views = cameras.iter().map(|camera| camera.transform);
        let transforms: Vec<_> = views.chain([rooms.get_global_transform()]).collect();
        let work = Work(Task::Plan, self.lamps.len() * cameras.len());
        if !cameras.is_empty()
            && transforms != self.picked_for
            && frame.spend(work, || self.pick(rooms.get_global_transform(), &cameras)).is_ok()
        {
            self.picked_for = transforms;
        }
    }

    fn pick(&mut self, rooms: Transform3D, cameras: &[SeenCamera]) {
        let view = |camera: Gd<Camera3D>| Frustum {
            eye: convert::vec3(camera.get_camera_transform().origin),
            planes: camera
                .get_frustum()
                .iter_shared()
                .map(|plane| convert::vec3(plane.normal).extend(plane.d))
                .collect(),
        };
        let lamps: Vec<_> = self.lamps.iter().map(|lamp| (convert::vec3(rooms * lamp.position), lamp.range)).collect();
        let cameras = cameras.iter().filter_map(|camera| Gd::try_from_instance_id(camera.id).ok());
        let picked = pick_lamps(&lamps, &cameras.map(view).collect::<Vec<_>>(), LampLimits::get().per_picture);
        for (lamp, is_picked) in self.lamps.iter_mut().zip(picked) {
            if std::mem::replace(&mut lamp.is_drawn, is_picked) != is_picked && lamp.node.is_instance_valid() {
                lamp.node.set_enable_distance_fade(!lamp.is_drawn);
            }
        }
    }
}
