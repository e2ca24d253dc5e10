//! Takes a world from its plan to the servers, within the frame's budget. Collision comes before drawing.

use glam::Vec3;
use godot::classes::Material;
use godot::prelude::*;
use strewn_ruins::World;
use strewn_scatter::stream::{Costs, Frame, JobHandle, OutOfTime, Workers};

use super::bodies::Bodies;
use super::drawing::Drawing;
use crate::background;
use crate::resources::Planned;
use crate::servers::Anchor;

/// What is asked of the world in one frame, in its own space.
pub struct Wants {
    pub eye: Option<Vec3>,
    pub detail_distance: f32,
    /// Each with its radius.
    pub sources: Vec<(Vec3, f32)>,
}

/// What drawing and collision work with in one frame.
pub struct Shift<'a, 'b> {
    pub world: &'a Planned,
    pub anchor: &'a Anchor,
    pub workers: &'a mut Workers,
    pub frame: &'a mut Frame<'b>,
    pub costs: &'a mut Costs,
    has_failed: bool,
}

impl Shift<'_, '_> {
    /// A job's result, once it is done. One that has panicked gives nothing, and is reported.
    pub fn take<T: Default>(&mut self, ticket: &JobHandle<T>) -> Option<T> {
        Some(ticket.take()?.inspect_err(|_| self.has_failed = true).unwrap_or_default())
    }
}

#[derive(Default)]
pub struct Works {
    pub anchor: Anchor,
    drawing: Drawing,
    bodies: Bodies,
    world: Option<Planned>,
    /// Planning cannot be stopped, so it is done on a thread that the node never waits for.
    planning: Option<(Planned, JobHandle<()>)>,
    /// With their number. They are dropped after the tickets, so that they have nothing left to do.
    workers: Option<(Workers, usize)>,
    costs: Costs,
}

impl Works {
    pub fn world(&self) -> Option<&World> {
        self.world.as_ref().map(|world| &***world)
    }

    /// Drops the world. What was made of it is hidden now, and freed over the next frames.
    pub fn clear(&mut self) {
        self.drawing.clear();
        self.bodies.clear();
        (self.world, self.planning) = (None, None);
    }

    /// Goes over to that world once it is planned.
    pub fn start(&mut self, world: Planned, threads: usize) -> Result<(), String> {
        if self.workers.as_ref().is_none_or(|(_, count)| *count != threads) {
            self.clear();
            self.workers =
                Some((Workers::start(threads).map_err(|error| format!("No thread would start: {error}."))?, threads));
        }
        let wanted = world.clone();
        self.planning = Some((world, background::submit(move |_| _ = wanted.config.seed)?));
        Ok(())
    }

    pub fn follow(&mut self, anchor: Anchor, material: Option<Gd<Material>>) {
        if std::mem::replace(&mut self.anchor, anchor) != anchor {
            self.bodies.follow(&anchor);
            self.drawing.follow(&anchor);
        }
        self.drawing.paint(material, &anchor);
    }

    pub fn update(&mut self, wants: &Wants, frame: &mut Frame) -> Result<(), String> {
        let failure = || "A part of the world could not be built, and is left out. This is a bug in Strewn.".to_owned();
        if let Some(outcome) = self.planning.as_ref().and_then(|(_, ticket)| ticket.take()) {
            let world = self.planning.take().map(|(world, _)| world);
            self.clear();
            self.world = outcome.map(|()| world).map_err(|_| failure())?;
        }
        let mut has_failed = false;
        if let (Some(world), Some((workers, _))) = (&self.world, &mut self.workers) {
            let mut shift = Shift { world, anchor: &self.anchor, workers, frame, costs: &mut self.costs, has_failed };
            let _: Result<(), OutOfTime> =
                self.bodies.update(wants, &mut shift).and_then(|()| self.drawing.update(wants, &mut shift));
            has_failed = shift.has_failed;
            workers.wake();
        }
        let _: Result<(), OutOfTime> =
            self.bodies.free(frame, &mut self.costs).and_then(|()| self.drawing.free(frame, &mut self.costs));
        if has_failed { Err(failure()) } else { Ok(()) }
    }

    pub fn is_settled(&self, wants: &Wants) -> bool {
        let is_done =
            |world: &World| self.drawing.is_settled(wants, &self.anchor) && self.bodies.is_settled(world, wants);
        self.planning.is_none() && self.world().is_none_or(is_done)
    }

    pub fn is_solid_at(&self, at: Vec3) -> bool {
        self.world().is_some_and(|world| self.bodies.covers(world, at, world.config.voxel() * 2.0))
    }

    pub fn stats(&self) -> VarDictionary {
        let mut stats = self.drawing.stats(self.world());
        stats.set("bodies", self.bodies.count() as i64);
        stats
    }
}
