//! Makes the chunks near each source solid, at the world's own voxel whatever is drawn.

use std::collections::BTreeMap;

use glam::Vec3;
use godot::classes::ConcavePolygonShape3D;
use godot::prelude::*;
use strewn_geometry::Aabb;
use strewn_ruins::World;
use strewn_ruins::mesh::{BASE, Chunk};
use strewn_runtime::{Frame, JobHandle, OutOfTime, Priority, Task, Work};

use super::streamer::{FrameContext, Viewers};
use crate::convert;
use crate::servers::{Anchor, StaticBody};

/// A chunk stays solid until it is this much further than a source's radius.
const KEPT: f32 = 20.0;

type Faces = Vec<[Vec3; 3]>;

/// With its shape, which must outlive it.
struct Solid(StaticBody, #[expect(dead_code, reason = "it is only held")] Gd<ConcavePolygonShape3D>);

struct Entry {
    meshing: Option<JobHandle<Vec<Faces>>>,
    waiting: Vec<Faces>,
    solids: Vec<Solid>,
}

impl Entry {
    fn is_whole(&self) -> bool {
        self.meshing.is_none() && self.waiting.is_empty()
    }
}

#[derive(Default)]
pub struct Bodies {
    chunks: BTreeMap<Chunk, Entry>,
    unwanted: Vec<Solid>,
}

fn distance(world: &World, chunk: Chunk, at: Vec3) -> f32 {
    let bounds = world.lattice.bounds(chunk);
    at.distance(at.clamp(bounds.min, bounds.max))
}

/// The chunks within `radius` of a point.
fn near(world: &World, at: Vec3, radius: f32) -> impl Iterator<Item = Chunk> {
    let all = world.lattice.chunks_in(BASE, Aabb::around([at]).grown(radius));
    all.filter(move |&chunk| distance(world, chunk, at) <= radius)
}

impl Bodies {
    pub fn clear(&mut self) {
        let all = std::mem::take(&mut self.chunks).into_values().flat_map(|entry| entry.solids);
        self.unwanted.extend(all.inspect(|solid| solid.0.set_space(Rid::Invalid)));
    }

    pub fn follow(&mut self, anchor: &Anchor) {
        self.unwanted.iter().for_each(|solid| solid.0.set_space(Rid::Invalid));
        for Solid(body, _) in self.chunks.values().flat_map(|entry| &entry.solids) {
            body.place(anchor, anchor.transform);
            body.set_space(anchor.space);
        }
    }

    pub fn count(&self) -> usize {
        self.chunks.values().map(|entry| entry.solids.len()).sum()
    }

    pub fn covers(&self, world: &World, at: Vec3, radius: f32) -> bool {
        near(world, at, radius).all(|chunk| self.chunks.get(&chunk).is_some_and(Entry::is_whole))
    }

    pub fn is_settled(&self, world: &World, viewers: &Viewers) -> bool {
        viewers.sources.iter().all(|&(at, radius)| radius == 0.0 || self.covers(world, at, radius))
    }

    pub fn update(&mut self, viewers: &Viewers, context: &mut FrameContext) -> Result<(), OutOfTime> {
        let (world, sources) = (context.world, || viewers.sources.iter().filter(|(_, radius)| *radius > 0.0));
        let is_far =
            |chunk: &Chunk, _: &mut Entry| sources().all(|&(at, radius)| distance(world, *chunk, at) > radius + KEPT);
        self.unwanted.extend(self.chunks.extract_if(.., is_far).flat_map(|(_, entry)| entry.solids));
        let away = |chunk: Chunk| sources().map(|&(at, _)| distance(world, chunk, at).to_bits()).min().unwrap_or(0);
        for chunk in sources().flat_map(|&(at, radius)| near(world, at, radius)) {
            self.chunks.entry(chunk).or_insert_with(|| {
                let world = world.clone();
                let job = context
                    .jobs
                    .submit(Priority::collision(f32::from_bits(away(chunk)) as u32), move |_| world.faces(chunk));
                Entry { meshing: Some(job), waiting: Vec::new(), solids: Vec::new() }
            });
        }

        let mut unfinished: Vec<_> = self.chunks.iter_mut().filter(|(_, entry)| !entry.is_whole()).collect();
        unfinished.sort_by_key(|(chunk, _)| away(**chunk));
        for (_, entry) in unfinished {
            if let Some(faces) = entry.meshing.as_ref().and_then(|job| context.take(job)) {
                (entry.meshing, entry.waiting) = (None, faces);
            }
            while let Some(faces) = entry.waiting.last() {
                entry.solids.push(
                    context.frame.spend(Work(Task::Trimesh, faces.len()), || create_body(faces, context.anchor))?,
                );
                context.jobs.discard(entry.waiting.pop());
            }
        }
        Ok(())
    }

    /// Frees the bodies that no source is near.
    pub fn free(&mut self, frame: &mut Frame) -> Result<(), OutOfTime> {
        (0..self.unwanted.len()).try_for_each(|_| frame.spend(Work(Task::Free, 1), || drop(self.unwanted.pop())))
    }
}

fn create_body(faces: &Faces, anchor: &Anchor) -> Solid {
    let corners: Vec<_> = faces.iter().copied().flat_map(convert::flipped).map(convert::vector3).collect();
    let (mut shape, body) = (ConcavePolygonShape3D::new_gd(), StaticBody::new(anchor));
    shape.set_faces(&corners.into());
    body.place(anchor, anchor.transform);
    body.add_shape(shape.get_rid(), Transform3D::IDENTITY);
    body.set_space(anchor.space);
    Solid(body, shape)
}
