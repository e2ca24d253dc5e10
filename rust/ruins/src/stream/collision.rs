//! Builds full-resolution collision round each source, whatever LOD is drawn there.
//!
//! Chunks are reference-counted by the sources that need them. A source's set of chunks is updated only when the source has moved,
//! so a source at rest costs one comparison a frame.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use strewn_geometry::Aabb;
use strewn_runtime::{Frame, JobHandle, OutOfTime, Priority, Task, Work};

use super::context::{Backend, Faces, FrameContext, Source};
use crate::World;
use crate::mesh::{BASE, Chunk};

/// A source's chunks are updated after it has moved this far. This is also added to its radius.
const REFRESH_DISTANCE: f32 = 1.0;
/// A chunk stays solid until it is this far beyond a source's reach.
const HYSTERESIS: f32 = 20.0;

/// About how many chunks a new source needs, for the frame budget's estimate.
const USUAL_CHUNKS: usize = 64;

struct SolidChunk<Body> {
    /// How many sources want it.
    users: usize,
    meshing: Option<JobHandle<Vec<Faces>>>,
    /// Shapes that have no body yet.
    waiting: Vec<Faces>,
    bodies: Vec<Body>,
}

impl<Body> SolidChunk<Body> {
    fn is_complete(&self) -> bool {
        self.meshing.is_none() && self.waiting.is_empty()
    }
}

pub(super) struct Collision<Body> {
    /// Each source as it was last updated, and the chunks that it wants.
    known_sources: BTreeMap<u64, (Source, BTreeSet<Chunk>)>,
    last_updated_id: u64,
    chunks: BTreeMap<Chunk, SolidChunk<Body>>,
    /// Incomplete chunks, by their distance in metres from the first source that wanted them.
    pending: BTreeSet<(u32, Chunk)>,
    pending_free: Vec<Body>,
}

impl<Body> Default for Collision<Body> {
    fn default() -> Self {
        let (known_sources, last_updated_id, chunks, pending, pending_free) = Default::default();
        Self { known_sources, last_updated_id, chunks, pending, pending_free }
    }
}

fn distance(world: &World, chunk: Chunk, at: Vec3) -> f32 {
    let bounds = world.lattice.bounds(chunk);
    at.distance(at.clamp(bounds.min, bounds.max))
}

fn chunks_within(world: &World, at: Vec3, radius: f32) -> impl Iterator<Item = Chunk> {
    let all = world.lattice.chunks_in(BASE, Aabb::around([at]).grown(radius));
    all.filter(move |&chunk| distance(world, chunk, at) <= radius)
}

impl<Body> Collision<Body> {
    /// Disables every body now. They are freed over the next frames.
    pub fn clear(&mut self, backend: &mut impl Backend<Body = Body>) {
        let Self { chunks, mut pending_free, .. } = std::mem::take(self);
        pending_free.extend(chunks.into_values().flat_map(|chunk| chunk.bodies));
        pending_free.iter().for_each(|body| backend.disable_body(body));
        self.pending_free = pending_free;
    }

    pub fn bodies(&self) -> impl Iterator<Item = &Body> {
        self.chunks.values().flat_map(|chunk| &chunk.bodies)
    }

    pub fn covers(&self, world: &World, at: Vec3, radius: f32) -> bool {
        chunks_within(world, at, radius).all(|chunk| self.chunks.get(&chunk).is_some_and(SolidChunk::is_complete))
    }

    /// The ids of the sources that have come, moved or gone.
    fn due<'a>(&'a self, sources: &'a BTreeMap<u64, Source>) -> impl Iterator<Item = u64> + 'a {
        let has_moved = |id: &u64, new: &Source| {
            self.known_sources
                .get(id)
                .is_none_or(|(old, _)| old.reach != new.reach || old.at.distance(new.at) > REFRESH_DISTANCE)
        };
        let moved = sources.iter().filter(move |(id, source)| has_moved(id, source)).map(|(id, _)| id);
        moved.chain(self.known_sources.keys().filter(|id| !sources.contains_key(id))).copied()
    }

    pub fn is_settled(&self, sources: &BTreeMap<u64, Source>) -> bool {
        self.pending.is_empty() && self.due(sources).next().is_none()
    }

    pub fn update<B: Backend<Body = Body>>(
        &mut self,
        sources: &BTreeMap<u64, Source>,
        context: &mut FrameContext<B>,
    ) -> Result<(), OutOfTime> {
        // Sources take turns, in up to half of the frame, so that a crowd in motion starves neither a source nor the uploads.
        let mut due: Vec<u64> = self.due(sources).collect();
        due.sort_by_key(|&id| id <= self.last_updated_id);
        for id in due {
            let (source, FrameContext { world, backend, jobs, frame, .. }) = (sources.get(&id), &mut *context);
            if frame.steps() > 0 && frame.is_half_spent() {
                break;
            }
            let work = Work(Task::Plan, self.known_sources.get(&id).map_or(USUAL_CHUNKS, |(_, chunks)| chunks.len()));
            frame.spend(work, || {
                let submit = |chunk: Chunk, distance: u32| {
                    let world = (*world).clone();
                    jobs.submit(Priority::collision(distance), move |_| world.faces(chunk))
                };
                self.update_source(world, (id, source), *backend, submit)
            })?;
        }
        for key @ (_, chunk) in self.pending.clone() {
            if let Some(chunk) = self.chunks.get_mut(&chunk) {
                if let Some(shapes) = chunk.meshing.as_ref().and_then(|job| context.take(job)) {
                    (chunk.meshing, chunk.waiting) = (None, shapes);
                }
                while let Some(faces) = chunk.waiting.last() {
                    let work = Work(Task::Trimesh, faces.len());
                    chunk.bodies.push(context.frame.spend(work, || context.backend.create_body(faces))?);
                    context.jobs.drop_on_worker(chunk.waiting.pop());
                }
            }
            if self.chunks.get(&chunk).is_none_or(SolidChunk::is_complete) {
                self.pending.remove(&key);
            }
        }
        Ok(())
    }

    /// Updates the chunks that one source wants. `submit` starts the meshing of a chunk at a distance.
    fn update_source(
        &mut self,
        world: &World,
        (id, source): (u64, Option<&Source>),
        backend: &mut impl Backend<Body = Body>,
        mut submit: impl FnMut(Chunk, u32) -> JobHandle<Vec<Faces>>,
    ) {
        let (mut wanted, active) =
            (self.known_sources.remove(&id).unzip().1.unwrap_or_default(), source.filter(|own| own.reach > 0.0));
        let is_far = |chunk: &Chunk| active.is_none_or(|own| distance(world, *chunk, own.at) > own.reach + HYSTERESIS);
        for chunk in wanted.extract_if(.., is_far) {
            let is_unused = self.chunks.get_mut(&chunk).is_some_and(|entry| {
                entry.users -= 1;
                entry.users == 0
            });
            let bodies = is_unused.then(|| self.chunks.remove(&chunk)).flatten().into_iter().flat_map(|own| own.bodies);
            self.pending_free.extend(bodies.inspect(|body| backend.disable_body(body)));
        }
        if let Some(&Source { at, reach }) = active {
            for chunk in chunks_within(world, at, reach + REFRESH_DISTANCE).filter(|&chunk| wanted.insert(chunk)) {
                let start = || {
                    let distance = distance(world, chunk, at) as u32;
                    self.pending.insert((distance, chunk));
                    SolidChunk {
                        users: 0,
                        meshing: Some(submit(chunk, distance)),
                        waiting: Vec::new(),
                        bodies: Vec::new(),
                    }
                };
                self.chunks.entry(chunk).or_insert_with(start).users += 1;
            }
        }
        self.known_sources.extend(source.map(|&source| (id, (source, wanted))));
        self.last_updated_id = id;
    }

    /// Frees the bodies that no source is near.
    pub fn free(&mut self, frame: &mut Frame) -> Result<(), OutOfTime> {
        (0..self.pending_free.len())
            .try_for_each(|_| frame.spend(Work(Task::Free, 1), || drop(self.pending_free.pop())))
    }
}
