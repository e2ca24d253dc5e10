//! The ground that a `StrewnPiece3D` keeps clear. A piece that is carried, animated or attached to a scattered piece must
//! neither clear a trail through the scatter nor keep the scatter from settling.

use std::cell::Cell;
use std::sync::{Mutex, PoisonError};

use godot::classes::Engine;
use godot::classes::notify::Node3DNotification as Notification;
use godot::prelude::*;
use strewn_geometry::Footprint;
use strewn_scatter::place::KeepOut;

use super::{place_of, registry};
use crate::convert;
use crate::resources::{Watch, read_recipe};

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
    /// The last valid footprint, and the watch that says when to read it again. Reading a prop takes up to a millisecond.
    footprint: Mutex<(Option<Footprint>, Option<Watch>)>,
}

thread_local!(static IS_ATTACHING: Cell<bool> = const { Cell::new(false) });

/// Runs the handlers of `piece_neared`. The pieces that they add to the tree clear nothing.
pub fn while_attaching(handlers: impl FnOnce()) {
    let before = IS_ATTACHING.replace(true);
    handlers();
    IS_ATTACHING.set(before);
}

fn is_carried(node: &Gd<Node3D>) -> bool {
    let mut ancestors = std::iter::successors(node.get_parent(), |own| own.get_parent());
    ancestors.any(|own| CARRIERS.iter().any(|&class| own.is_class(class)))
}

impl Clearing {
    pub fn forget_recipe(&mut self) {
        self.footprint = Mutex::default();
    }

    /// What `node` clears, in the space that `inverse` takes global points to.
    pub fn area(&self, node: &Gd<Node3D>, recipe: &Gd<Resource>, inverse: Transform3D) -> Option<KeepOut> {
        let (footprint, watch) = &mut *self.footprint.lock().unwrap_or_else(PoisonError::into_inner);
        if watch.as_ref().is_none_or(Watch::has_changed) {
            let read = read_recipe(Some(recipe), watch.insert(Watch::default()));
            *footprint = read.ok().map(|piece| piece.footprint).or(*footprint);
        }
        let footprint = footprint.as_ref().filter(|_| node.is_inside_tree() || !is_carried(node))?;
        let ancestors = std::iter::successors(Some(node.clone()), |own| own.get_parent()?.try_cast().ok());
        let origins = ancestors.map(|own| convert::ground_point(inverse * place_of(&own).origin).map(KeepOut::rounded));
        KeepOut::under_piece(footprint, convert::affine(&(inverse * place_of(node))), origins.collect())
    }

    pub fn notified(&mut self, what: Notification, node: &mut Gd<Node3D>) {
        if matches!(what, Notification::TRANSFORM_CHANGED | Notification::LOCAL_TRANSFORM_CHANGED) {
            let frame = Engine::singleton().get_process_frames();
            self.moves += u64::from(frame != std::mem::replace(&mut self.last_move, frame));
            if self.moves < FRAMES {
                registry::notified(what, node);
            }
        } else if what == Notification::EXIT_WORLD
            || what == Notification::ENTER_WORLD && !IS_ATTACHING.get() && !is_carried(node)
        {
            registry::notified(what, node);
        }
    }

    /// An animated piece clears its ground where it comes to rest. Call in each frame until this returns true, and after a move.
    pub fn update(&mut self, id: InstanceId) -> bool {
        let has_stopped = self.moves > 0 && Engine::singleton().get_process_frames() > self.last_move + FRAMES;
        if has_stopped && std::mem::take(&mut self.moves) >= FRAMES {
            registry::touch(id);
        }
        self.moves == 0
    }
}
