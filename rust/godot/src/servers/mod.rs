//! Puts finished parts on Godot's rendering and physics servers. There is no node for any of them.

mod anchor;
mod bodies;
mod capture_material;
mod drawing;
mod drawn;
mod impostor_capture;
mod impostors;
mod lamp_registry;
mod lamp_watch;
mod materials;
pub mod meshes;
mod pages;
mod pool;
mod static_body;
mod sub_batch;

use godot::classes::Material;
use godot::prelude::*;
use strewn_runtime::{Frame, OutOfTime, Task, Work};
use strewn_scatter::parts::{Occluder, Part};
use strewn_scatter::proximity::{AnnouncedPiece, ProximityEvents};
use strewn_scatter::stream::Backend;

pub use anchor::Anchor;
pub use bodies::{Bodies, piece_at_hit};
pub use capture_material::CaptureMaterials;
pub use drawing::Drawing;
pub use impostor_capture::ImpostorCapture;
pub use lamp_registry::{LampLimits, LampRegistry};
pub use lamp_watch::{LampQuery, LampWatch};
use materials::Paint;
pub use materials::is_drawn_on_impostors;
pub use materials::{DebugView, Materials};
use pages::Pages;
pub use static_body::StaticBody;

pub use crate::upload::Look;
use crate::upload::Progress;

/// A part that exists on the servers.
pub enum Handle {
    /// A rendering instance.
    Drawn(Rid),
    /// A physics body, and its outline in the collision view.
    Solid(Rid, Option<Rid>),
    /// Pieces that are announced.
    Announced(Vec<AnnouncedPiece>),
    /// A page's layer, if it got one.
    Page(Option<usize>),
}

/// All that one node has on the servers. It is freed when this is dropped.
#[derive(Default)]
pub struct Servers {
    pub drawing: Drawing,
    pub bodies: Bodies,
    pub materials: Materials,
    pub pages: Pages,
    pub proximity: ProximityEvents,
    anchor: Anchor,
    /// Meshes, shapes and pooled batches of recipes that are gone.
    unused: Vec<Box<dyn std::any::Any>>,
    /// Parts that were shown for one frame.
    shown_once: Vec<Handle>,
    frames: u32,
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
        self.materials.revision += 1;
        self.drawing.repaint(&mut self.materials);
        outlines_change
    }

    /// Changes what water is drawn with, at once. With None, it is the built-in material.
    pub fn set_water_material(&mut self, user: Option<Gd<Material>>) {
        self.materials.water = user;
        self.materials.revision += 1;
        self.drawing.repaint(&mut self.materials);
    }

    /// Call in each frame. It frees what was uploaded for recipes that are gone.
    pub fn free_unused(&mut self, frame: &mut Frame) -> Result<(), OutOfTime> {
        for handle in std::mem::take(&mut self.shown_once) {
            self.set_shown(&handle, false);
            self.free(handle);
        }
        // Jobs and cells let go of a recipe at any time, with no signal.
        const FRAMES_A_SWEEP: u32 = 32;
        self.frames = (self.frames + 1) % FRAMES_A_SWEEP;
        if self.frames == 0 {
            self.drawing.take_unused(&mut self.unused);
            self.bodies.take_unused(&mut self.unused);
            self.materials.forget_unused();
        }
        (0..self.unused.len()).try_for_each(|_| frame.spend(Work(Task::Free, 1), || drop(self.unused.pop())))
    }
}

impl Backend for Servers {
    type Part = Part;
    type Handle = Handle;

    fn upload_work(&self, part: &Part) -> Option<Work> {
        match part {
            Part::Batch(batch) => {
                let impostors = batch.impostors.iter().find_map(|own| self.materials.impostors.upload_work(own));
                impostors
                    .or_else(|| self.materials.upload_work(&batch.piece))
                    .or_else(|| self.drawing.progress(batch).work())
            }
            Part::Body(body) => self.bodies.upload_work(body),
            Part::Page(_) => self.pages.upload_work(),
            Part::Chunk(_) | Part::Water(_) | Part::Occluder(_) | Part::Floor(_) | Part::Announced(_) => None,
        }
    }

    fn upload(&mut self, part: &Part) {
        let impostors = if let Part::Batch(batch) = part { &batch.impostors[..] } else { &[] };
        if let Some(impostor) = impostors.iter().find(|own| self.materials.impostors.upload_work(own).is_some()) {
            return self.materials.upload_impostor(impostor);
        }
        match part {
            Part::Batch(batch) if self.materials.upload_work(&batch.piece).is_some() => {
                self.materials.upload(&batch.piece)
            }
            Part::Batch(batch) => self.drawing.upload(batch),
            Part::Body(body) => self.bodies.upload(body),
            Part::Page(_) => self.pages.upload(),
            Part::Chunk(_) | Part::Water(_) | Part::Occluder(_) | Part::Floor(_) | Part::Announced(_) => {}
        }
    }

    fn is_uploaded(&self, part: &Part) -> bool {
        let Part::Batch(batch) = part else { return !matches!(part, Part::Page(_)) || self.pages.has_room() };
        Progress::of_all([self.materials.progress(&batch.piece), self.drawing.progress(batch)]) == Progress::Done
    }

    fn create_work(&self, part: &Part) -> Work {
        match part {
            Part::Batch(batch) => self.drawing.create_work(batch),
            Part::Body(body) => Work(Task::Body, body.colliders.len()),
            Part::Chunk(chunk) | Part::Water(chunk) => Work(Task::Mesh, chunk.mesh.positions.len()),
            Part::Occluder(occluder) => Work(Task::Mesh, occluder.mesh.positions.len()),
            Part::Floor(floor) => Work(Task::Floor, floor.heights.len()),
            Part::Page(page) => Work(Task::Map, page.texels.len() / 1024),
            Part::Announced(_) => Work(Task::Recycle, 1),
        }
    }

    fn create_hidden(&mut self, part: &Part) -> Handle {
        let Self { drawing, bodies, materials, anchor, pages, .. } = self;
        match part {
            Part::Page(page) => Handle::Page(pages.create(page)),
            Part::Announced(pieces) => Handle::Announced(pieces.clone()),
            Part::Batch(batch) => Handle::Drawn(drawing.create_batch(batch, true, materials, anchor)),
            Part::Chunk(chunk) => {
                let paint = Paint::Surface { cell: chunk.cell, level: 0, own: None, given: None };
                Handle::Drawn(drawing.create_chunk(chunk, paint, materials, anchor))
            }
            Part::Water(chunk) => Handle::Drawn(drawing.create_chunk(chunk, Paint::Water, materials, anchor)),
            Part::Occluder(Occluder { origin, mesh }) => {
                Handle::Drawn(drawing.create_mesh(meshes::occluder(mesh), *origin, Paint::Outline, materials, anchor))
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

    fn show_once(&mut self, handle: Handle) {
        self.set_shown(&handle, true);
        self.shown_once.push(handle);
    }

    fn set_shown_work(&self, handle: &Handle) -> Work {
        match handle {
            Handle::Drawn(_) | Handle::Page(_) => Work(Task::Show, 1),
            Handle::Solid(body, _) => Work(Task::Enter, self.bodies.weight(*body)),
            Handle::Announced(pieces) => Work(Task::Enter, pieces.len() / 4),
        }
    }

    fn set_shown(&mut self, handle: &Handle, shown: bool) {
        if let Handle::Page(Some(layer)) = handle {
            self.pages.table.set_shown(*layer, shown);
        }
        if let Handle::Announced(pieces) = handle {
            self.proximity.set_shown(pieces, shown);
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
            Handle::Announced(_) | Handle::Page(_) => Work(Task::Recycle, 1),
        }
    }

    fn free(&mut self, handle: Handle) {
        if let Handle::Page(Some(layer)) = handle {
            self.pages.table.remove(layer);
        }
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
