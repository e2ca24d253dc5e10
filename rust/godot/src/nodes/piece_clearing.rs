//! When a `StrewnPiece3D` tells the scatter of its moves. A piece that is carried or animated must neither mow down what
//! it passes nor keep the scatter from settling.

use godot::classes::Engine;
use godot::classes::notify::Node3DNotification as Notification;
use godot::prelude::*;

use super::keep_out_registry as registry;

const CARRIERS: [&str; 7] = [
    "CharacterBody3D",
    "RigidBody3D",
    "AnimatableBody3D",
    "PhysicalBone3D",
    "BoneAttachment3D",
    "PathFollow3D",
    "Camera3D",
];
/// A piece is animated once it has moved in this many frames, and at rest once it has not for as many.
const FRAMES: u64 = 12;

#[derive(Default)]
pub struct Clearing {
    /// Frames in which it has moved since it was last at rest.
    moves: u64,
    last_move: u64,
}

pub fn is_carried(node: &Gd<Node3D>) -> bool {
    let mut ancestors = std::iter::successors(node.get_parent(), |own| own.get_parent());
    ancestors.any(|own| CARRIERS.iter().any(|&class| own.is_class(class)))
}

impl Clearing {
    pub fn notified(&mut self, what: Notification, node: &mut Gd<Node3D>) {
        if matches!(what, Notification::TRANSFORM_CHANGED | Notification::LOCAL_TRANSFORM_CHANGED) {
            let frame = Engine::singleton().get_process_frames();
            self.moves += u64::from(frame != std::mem::replace(&mut self.last_move, frame));
            if self.moves < FRAMES {
                registry::notified(what, node);
            }
        } else if what == Notification::EXIT_WORLD || what == Notification::ENTER_WORLD && !is_carried(node) {
            registry::notified(what, node);
        }
    }

    /// Call in each frame. An animated piece clears its ground where it comes to rest.
    pub fn tick(&mut self, id: InstanceId) {
        let has_stopped = self.moves > 0 && Engine::singleton().get_process_frames() > self.last_move + FRAMES;
        if has_stopped && std::mem::take(&mut self.moves) >= FRAMES {
            registry::touch(id);
        }
    }
}
