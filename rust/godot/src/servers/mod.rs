//! Puts finished parts on Godot's rendering and physics servers. There is no node for any of them.

mod anchor;
mod bodies;
mod drawing;
mod lamp_registry;
mod lamp_watch;
mod materials;
pub mod meshes;
mod pool;
mod roll;
mod static_body;

use godot::classes::Material;
use godot::prelude::*;
use strewn_runtime::{Task, Work};
use strewn_scatter::parts::Part;
use strewn_scatter::place::PieceId;
use strewn_scatter::stream::Backend;

pub use anchor::Anchor;
pub use bodies::Bodies;
pub use drawing::Drawing;
pub use lamp_registry::{LampLimits, LampRegistry};
pub use lamp_watch::{LampQuery, LampWatch};
use materials::Paint;
pub use materials::{DebugView, Materials};
pub use static_body::StaticBody;

pub use crate::upload::Look;
use crate::upload::Progress;

/// A part that has been stood up.
pub enum Handle {
    /// A rendering instance.
    Drawn(Rid),
    /// A physics body, and its outline in the collision view.
    Solid(Rid, Option<Rid>),
    /// Pieces that are announced.
    Roll(Vec<PieceId>),
}

/// All that one node has on the servers. It is freed when this is dropped.
#[derive(Default)]
pub struct Servers {
    pub drawing: Drawing,
    pub bodies: Bodies,
    pub materials: Materials,
    pub roll: roll::Roll,
    anchor: Anchor,
}

impl Servers {
    pub fn anchor(&self) -> &Anchor {
        &self.anchor
    }

    /// Moves, hides or rehouses everything at once, as a built-in node would.
    pub fn set_anchor(&mut self, anchor: Anchor) {
        let old = std::mem::replace(&mut self.anchor, anchor);
        if old != anchor {
            self.drawing.follow(&old, &anchor);
            self.bodies.follow(&old, &anchor);
        }
    }

    /// Changes what everything is drawn with, at once. Says whether bodies must be rebuilt to gain or lose outlines.
    pub fn set_materials(&mut self, user: Option<Gd<Material>>, debug_view: DebugView) -> bool {
        let outlines_change =
            (self.materials.debug_view == DebugView::Collision) != (debug_view == DebugView::Collision);
        (self.materials.user, self.materials.debug_view) = (user, debug_view);
        self.drawing.repaint(&mut self.materials);
        outlines_change
    }

    /// Frees the meshes, maps and shapes of recipes that are gone.
    pub fn forget_unused(&mut self) {
        self.drawing.forget_unused();
        self.materials.forget_unused();
        self.bodies.forget_unused();
    }
}

impl Backend for Servers {
    type Part = Part;
    type Handle = Handle;

    fn upload_work(&self, part: &Part) -> Option<Work> {
        match part {
            Part::Batch(batch) => {
                self.materials.upload_work(&batch.piece).or_else(|| self.drawing.progress(batch).work())
            }
            Part::Body(body) => self.bodies.upload_work(body),
            Part::Chunk(_) | Part::Floor(_) | Part::Roll(_) => None,
        }
    }

    fn upload(&mut self, part: &Part) {
        match part {
            Part::Batch(batch) if self.materials.upload_work(&batch.piece).is_some() => {
                self.materials.upload(&batch.piece)
            }
            Part::Batch(batch) => self.drawing.upload(batch),
            Part::Body(body) => self.bodies.upload(body),
            Part::Chunk(_) | Part::Floor(_) | Part::Roll(_) => {}
        }
    }

    fn is_uploaded(&self, part: &Part) -> bool {
        let Part::Batch(batch) = part else { return true };
        Progress::of_all([self.materials.progress(&batch.piece), self.drawing.progress(batch)]) == Progress::Done
    }

    fn create_work(&self, part: &Part) -> Work {
        match part {
            Part::Batch(batch) => self.drawing.create_work(batch),
            Part::Body(body) => Work(Task::Body, body.colliders.len()),
            Part::Chunk(chunk) => Work(Task::Mesh, chunk.mesh.positions.len()),
            Part::Floor(floor) => Work(Task::Floor, floor.heights.len()),
            Part::Roll(_) => Work(Task::Recycle, 1),
        }
    }

    fn create_hidden(&mut self, part: &Part) -> Handle {
        let Self { drawing, bodies, materials, anchor, .. } = self;
        match part {
            Part::Roll(ids) => Handle::Roll(ids.clone()),
            Part::Batch(batch) => Handle::Drawn(drawing.create_batch(batch, true, materials, anchor)),
            Part::Chunk(chunk) => {
                let (mesh, paint) = (
                    meshes::surface(&chunk.mesh, Some(chunk.origin)),
                    Paint::Surface { cell: chunk.cell, level: 0, own: None },
                );
                Handle::Drawn(drawing.create_mesh(mesh, chunk.origin, paint, materials, anchor))
            }
            Part::Floor(floor) => Handle::Solid(bodies.create_floor(floor, anchor), None),
            Part::Body(body) => {
                let lines =
                    (materials.debug_view == DebugView::Collision).then(|| meshes::lines(&bodies.outline(body)));
                let outline =
                    lines.map(|lines| drawing.create_mesh(lines, body.origin, Paint::Outline, materials, anchor));
                Handle::Solid(bodies.create_body(body, anchor), outline)
            }
        }
    }

    fn set_shown_work(&self, handle: &Handle) -> Work {
        match handle {
            Handle::Drawn(_) => Work(Task::Show, 1),
            Handle::Solid(body, _) => Work(Task::Enter, self.bodies.weight(*body)),
            Handle::Roll(ids) => Work(Task::Enter, ids.len() / 4),
        }
    }

    fn set_shown(&mut self, handle: &Handle, shown: bool) {
        if let Handle::Roll(ids) = handle {
            self.roll.switch(ids, shown);
        }
        if let Handle::Solid(body, _) = handle {
            self.bodies.set_shown(*body, shown, &self.anchor);
        }
        if let Handle::Drawn(instance) | Handle::Solid(_, Some(instance)) = handle {
            self.drawing.set_shown(*instance, shown, &self.anchor);
        }
    }

    fn free_work(&self, handle: &Handle) -> Work {
        match handle {
            Handle::Drawn(instance) => self.drawing.free_work(*instance),
            Handle::Solid(body, _) => Work(Task::Free, self.bodies.weight(*body)),
            Handle::Roll(_) => Work(Task::Recycle, 1),
        }
    }

    fn free(&mut self, handle: Handle) {
        if let Handle::Solid(body, _) = handle {
            self.bodies.free(body);
        }
        if let Handle::Drawn(instance) | Handle::Solid(_, Some(instance)) = handle {
            self.drawing.free(instance);
        }
    }

    fn create_to_show(&mut self, part: &Part) -> Handle {
        let Self { drawing, materials, anchor, .. } = self;
        match part {
            Part::Batch(batch) => {
                Handle::Drawn(drawing.create_batch(batch, !drawing.has_motion_vectors, materials, anchor))
            }
            _ => self.create_hidden(part),
        }
    }

    fn needs_a_frame_hidden(&self) -> bool {
        self.drawing.has_motion_vectors
    }
}
