//! One tile of a navigation node: a worker gathers its triangles, Godot's threads bake them, and a region shows the result.

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::Vec3;
use godot::prelude::*;
use strewn_geometry::{Aabb as Bounds, Rect};
use strewn_runtime::{Frame, JobHandle, Task, Work};
use strewn_scatter::navigation::{Source, Unavailable};

use super::bodies::{self, Faces};
use super::sources::Sources;
use super::{add_faces, new_object, server};
use crate::background;
use crate::nodes::builder::{BuildError, result_of};

/// What every tile of a node is baked and shown with.
pub struct Settings {
    /// Is copied for each bake.
    pub mesh: Gd<Resource>,
    /// Metres round a tile that its bake needs, in whole voxels.
    pub border: f64,
    pub map: Rid,
    pub layers: u32,
}

/// The triangles of a tile, their bounds and their hash.
type Gathered = (Vec<[Vec3; 3]>, Bounds, u64);

#[derive(Default)]
enum Stage {
    #[default]
    Idle,
    /// The job may give the index of a source that has none.
    Gathering(JobHandle<Result<Gathered, (usize, Unavailable)>>),
    /// The main thread reads that source's ground.
    Reading(usize, Rect),
    Gathered(Gathered),
    Baking(Gd<Resource>),
}

#[derive(Default)]
pub struct Tile {
    stage: Stage,
    /// Its triangles have been asked for since their last change.
    pub is_current: bool,
    /// None until they have first been looked for.
    pub bodies: Option<Vec<bodies::Key>>,
    /// Keeps them in the cache.
    body_faces: Vec<Faces>,
    /// That of the triangles that were last baked.
    hash: Option<u64>,
    region: Option<Rid>,
}

fn gather(sources: &[(usize, Source)], rect: Rect) -> Result<Gathered, (usize, Unavailable)> {
    let each = sources.iter().map(|(index, source)| source.faces(rect).map_err(|why| (*index, why)));
    let (faces, mut hasher) = (each.collect::<Result<Vec<_>, _>>()?.concat(), DefaultHasher::new());
    faces.as_flattened().iter().for_each(|at| at.to_array().map(f32::to_bits).hash(&mut hasher));
    let bounds = Bounds::around(faces.as_flattened().iter().copied());
    Ok((faces, bounds, hasher.finish()))
}

impl Tile {
    pub fn is_busy(&self) -> bool {
        !matches!(self.stage, Stage::Idle)
    }

    pub fn is_done(&self) -> bool {
        self.is_current && !self.is_busy()
    }

    /// Starts to gather the triangles over `rect`, which has its border. It waits until its bodies have been looked for.
    pub fn start(
        &mut self,
        rect: Rect,
        sources: &Sources,
        cache: &mut bodies::Cache,
        frame: &mut Frame,
    ) -> Result<(), BuildError> {
        let keys = self.bodies.as_ref().ok_or(BuildError::Waiting)?;
        for &key in keys {
            let faces = match cache.get(key) {
                Some(faces) => faces,
                None => frame.spend(Work(Task::Nodes, 1 + key.2), || cache.faces(key))?,
            };
            self.body_faces.extend(self.body_faces.iter().all(|own| !Faces::ptr_eq(own, &faces)).then_some(faces));
        }
        self.body_faces = keys.iter().map(|&key| cache.faces(key)).collect();
        let bodies = self.body_faces.iter().map(|faces| (usize::MAX, Source::Faces(faces.clone())));
        let all: Vec<_> = sources.all().into_iter().chain(bodies).collect();
        (self.stage, self.is_current) = (Stage::Gathering(background::submit(move |_| gather(&all, rect))), true);
        Ok(())
    }

    /// Goes on with what [`Self::start`] began, and returns whether a bake has just finished.
    pub fn advance(
        &mut self,
        rect: Rect,
        sources: &Sources,
        settings: &Settings,
        frame: &mut Frame,
    ) -> Result<bool, BuildError> {
        let next = self.next_stage(rect, sources, settings, frame);
        let was_baking = matches!(self.stage, Stage::Baking(_));
        if !matches!(next, Err(BuildError::Waiting)) {
            self.stage = Stage::Idle;
        }
        self.stage = next?;
        Ok(was_baking)
    }

    fn next_stage(
        &mut self,
        rect: Rect,
        sources: &Sources,
        settings: &Settings,
        frame: &mut Frame,
    ) -> Result<Stage, BuildError> {
        let missing = || BuildError::Failed("this build of Godot has no navigation".into());
        let mut server = server().ok_or_else(missing)?;
        Ok(match &self.stage {
            Stage::Idle => Stage::Idle,
            Stage::Gathering(job) => match result_of(job)? {
                Ok((.., hash)) if self.hash == Some(hash) => Stage::Idle,
                Ok(gathered) => Stage::Gathered(gathered),
                Err((index, Unavailable::Unread(rect))) => Stage::Reading(index, rect),
                Err((_, Unavailable::TooLarge(error))) => return Err(BuildError::Failed(error)),
            },
            &Stage::Reading(index, rect) => {
                sources.read_ground(index, rect, frame)?;
                self.is_current = false;
                Stage::Idle
            }
            Stage::Gathered((faces, bounds, hash)) => {
                let mut geometry = new_object("NavigationMeshSourceGeometryData3D").ok_or_else(missing)?;
                let mut mesh = settings.mesh.duplicate_resource();
                frame.spend(Work(Task::Mesh, faces.len() * 3), || {
                    if !faces.is_empty() {
                        // Every tile's voxels are on one lattice, so that their edges meet.
                        let step = mesh.get("cell_height").to::<f32>();
                        let [low, high] =
                            [bounds.min.y - 1.0, bounds.max.y + 1.0].map(|height| (height / step).round() * step);
                        let [from, to] = [(rect.min, low), (rect.max, high)]
                            .map(|(at, y)| Vector3::new(at.x as f32, y, at.y as f32));
                        mesh.set("filter_baking_aabb", &Aabb::from_position_end(from, to).to_variant());
                        add_faces(&mut geometry, faces);
                        server.call("bake_from_source_geometry_data_async", vslice![mesh, geometry]);
                    }
                })?;
                self.hash = Some(*hash);
                Stage::Baking(mesh)
            }
            Stage::Baking(mesh) if server.call("is_baking_navigation_mesh", vslice![*mesh]).booleanize() => {
                return Err(BuildError::Waiting);
            }
            Stage::Baking(mesh) => {
                let region = *self.region.get_or_insert_with(|| server.call("region_create", &[]).to());
                frame.spend(Work(Task::Nodes, 4), || {
                    server.call("region_set_navigation_layers", vslice![region, settings.layers]);
                    server.call("region_set_navigation_mesh", vslice![region, *mesh]);
                    server.call("region_set_map", vslice![region, settings.map]);
                })?;
                Stage::Idle
            }
        })
    }

    /// Has it baked again, even if its triangles are the same.
    pub fn forget(&mut self) {
        (self.stage, self.is_current, self.hash, self.body_faces) = Default::default();
    }
}

impl Drop for Tile {
    fn drop(&mut self) {
        self.region
            .zip(server())
            .into_iter()
            .for_each(|(region, mut server)| _ = server.call("free_rid", vslice![region]));
    }
}
