//! Rendering instances: pooled MultiMeshes for batches, and plain meshes for the rest.
//!
//! A MultiMesh is only ever reused for the same mesh. Giving a filled one another mesh makes Godot read its buffer
//! back from the video card, which stalls the frame. While the view has motion vectors, a batch stays hidden for a frame
//! after it is filled: Godot would take the old instances for where the new ones were, and smear them.

use std::any::Any;
use std::collections::BTreeMap;
use std::rc::Rc;

use glam::DVec3;
use godot::classes::rendering_server::InstanceFlags;
use godot::classes::{Material, RenderingServer};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use strewn_runtime::{Task, Work};
use strewn_scatter::batching::{Batch, FLOATS_PER_INSTANCE, Role, Summary};
use strewn_scatter::parts::Chunk;

use super::Anchor;
use super::drawn::{Drawn, shadows_of};
use super::materials::{Materials, Paint};
use super::meshes::{self, PieceMesh, ServerMesh, Teleporter};
use super::pool::{Fit, Pool, capacity_for};
use crate::upload::materials::Usage;
use crate::upload::meshes::MeshUpload;
use crate::upload::{PieceCache, Progress};

/// A batch with more sub-meshes than this takes too much memory to wait in the pool.
const MOST_POOLED_SUB_MESHES: usize = 3;

fn can_be_pooled(drawn: &Drawn) -> bool {
    drawn.multimesh.is_some() && drawn.mesh.sub_meshes().len() <= MOST_POOLED_SUB_MESHES
}

/// Everything that one node draws.
#[derive(Default)]
pub struct Drawing {
    /// Boxed, since each is moved between these two several times a second.
    live: FxHashMap<Rid, Box<Drawn>>,
    pool: Pool<Box<Drawn>>,
    /// One for each capacity, to carry instances to the server.
    buffers: BTreeMap<usize, PackedFloat32Array>,
    meshes: PieceCache<PieceMesh>,
    teleporter: Teleporter,
    pub has_motion_vectors: bool,
}

impl Drawing {
    /// The batches that are shown, each with its instance and its MultiMesh.
    pub fn batches(&self) -> impl Iterator<Item = (&Summary, [Rid; 2])> + Clone {
        let shown = self.live.values().filter(|drawn| drawn.shown);
        shown.filter_map(|drawn| Some((drawn.summary.as_ref()?, [drawn.instance.0, drawn.multimesh.as_ref()?.0.0])))
    }

    /// The batches and the chunks that are shown.
    pub fn summaries(&self) -> impl Iterator<Item = &Summary> {
        self.live.values().filter(|drawn| drawn.shown).filter_map(|drawn| drawn.summary.as_ref())
    }

    /// The material that overrides the mesh's own on `instance`.
    pub fn material_of(&self, instance: Rid) -> Option<Gd<Material>> {
        self.live.get(&instance)?.material.clone()
    }

    /// How many occluders are shown.
    pub fn occluders(&self) -> usize {
        self.live.values().filter(|drawn| drawn.shown && drawn.is_occluder()).count()
    }

    /// The batches that wait to be reused.
    pub fn pooled(&self) -> usize {
        self.pool.len()
    }

    pub(super) fn progress(&self, batch: &Batch) -> Progress {
        match self.meshes.get(&batch.piece, batch.level) {
            None => Progress::Next(Work(Task::Submit, 1)),
            Some(PieceMesh::Uploading(upload)) => upload.progress(),
            Some(PieceMesh::Ready(_)) => Progress::Done,
        }
    }

    pub(super) fn upload(&mut self, batch: &Batch) {
        let next = match self.meshes.get(&batch.piece, batch.level) {
            Some(PieceMesh::Uploading(upload)) => PieceMesh::Ready(ServerMesh::of_piece(&batch.piece, upload).into()),
            _ => PieceMesh::Uploading(MeshUpload::start(&batch.piece, batch.level, Usage::Instanced)),
        };
        self.meshes.insert(&batch.piece, batch.level, next);
    }

    fn mesh(&self, batch: &Batch) -> &Rc<ServerMesh> {
        let Some(PieceMesh::Ready(mesh)) = self.meshes.get(&batch.piece, batch.level) else {
            unreachable!("a batch's mesh is uploaded before the batch is created")
        };
        mesh
    }

    fn pooled_for(&self, batch: &Batch) -> Option<Fit> {
        self.pool.best_for(self.mesh(batch).rid(), batch.count())
    }

    pub(super) fn create_work(&self, batch: &Batch) -> Work {
        let count = batch.count() * (1 + self.mesh(batch).sub_meshes().len());
        Work(if self.pooled_for(batch).is_some() { Task::Refill } else { Task::Batch }, count)
    }

    pub(super) fn create_batch(
        &mut self,
        batch: &Batch,
        may_reuse: bool,
        materials: &mut Materials,
        anchor: &Anchor,
    ) -> Rid {
        let pooled = self.pooled_for(batch).filter(|_| may_reuse).and_then(|fit| self.pool.take(fit));
        let mut drawn = pooled.unwrap_or_else(|| {
            Drawn::hidden(self.mesh(batch).clone(), Some(capacity_for(batch.count())), anchor).into()
        });
        let buffer = self.buffers.entry(drawn.capacity()).or_default();
        buffer.resize(drawn.capacity() * FLOATS_PER_INSTANCE);
        drawn.fill(batch, buffer);
        let paint = materials.paint_of(batch);
        self.add(drawn, batch.origin, paint, materials, anchor)
    }

    pub(super) fn create_chunk(
        &mut self,
        chunk: &Chunk,
        paint: Paint,
        materials: &mut Materials,
        anchor: &Anchor,
    ) -> Rid {
        let mut drawn = Drawn::hidden(Rc::new(meshes::surface(&chunk.mesh, Some(chunk.origin))), None, anchor);
        let mut server = RenderingServer::singleton();
        server.instance_geometry_set_cast_shadows_setting(drawn.instance.0, shadows_of(chunk.role));
        if chunk.role == Role::Shadow {
            server.instance_geometry_set_flag(drawn.instance.0, InstanceFlags::USE_BAKED_LIGHT, false);
        }
        drawn.summary = Some(Summary::of_mesh(chunk.origin, chunk.bounds, chunk.mesh.triangles.len(), chunk.role));
        self.add(drawn.into(), chunk.origin, paint, materials, anchor)
    }

    pub(super) fn create_mesh(
        &mut self,
        mesh: ServerMesh,
        origin: DVec3,
        paint: Paint,
        materials: &mut Materials,
        anchor: &Anchor,
    ) -> Rid {
        self.add(Drawn::hidden(Rc::new(mesh), None, anchor).into(), origin, paint, materials, anchor)
    }

    fn add(
        &mut self,
        mut drawn: Box<Drawn>,
        origin: DVec3,
        paint: Paint,
        materials: &mut Materials,
        anchor: &Anchor,
    ) -> Rid {
        let instance = drawn.instance.0;
        let is_painted = drawn.material.is_some() && materials.paints_alike(&drawn.paint, &paint, drawn.painted_at);
        (drawn.paint, drawn.origin) = (paint, origin);
        if !is_painted {
            drawn.repaint(materials);
        }
        drawn.place(anchor);
        self.live.insert(instance, drawn);
        instance
    }

    pub(super) fn repaint(&mut self, materials: &mut Materials) {
        self.live.values_mut().for_each(|drawn| drawn.repaint(materials));
        self.pool.iter_mut().for_each(|drawn| drawn.unpaint());
    }

    pub(super) fn set_shown(&mut self, instance: Rid, shown: bool, anchor: &Anchor) {
        let Some(drawn) = self.live.get_mut(&instance) else { return };
        drawn.shown = shown;
        if shown && std::mem::take(&mut drawn.has_jumped) {
            drawn.instances().for_each(|instance| self.teleporter.teleport(instance));
        }
        drawn.set_visible(shown && anchor.visible);
    }

    pub(super) fn free_work(&self, instance: Rid) -> Work {
        let drawn = &self.live[&instance];
        Work(
            if can_be_pooled(drawn) && self.pool.has_room_for(drawn.capacity()) { Task::Recycle } else { Task::Free },
            1,
        )
    }

    pub(super) fn free(&mut self, instance: Rid) {
        if let Some(mut drawn) = self.live.remove(&instance).filter(|drawn| can_be_pooled(drawn)) {
            drawn.impostors.clear();
            if matches!(drawn.paint, Paint::Surface { given: Some(_), .. }) {
                drawn.unpaint();
            }
            self.pool.put((drawn.mesh.rid(), drawn.capacity()), drawn);
        }
    }

    pub(super) fn follow(&mut self, old: &Anchor, new: &Anchor) {
        let mut server = RenderingServer::singleton();
        if old.scenario != new.scenario {
            for instance in self.live.values().chain(self.pool.iter()).flat_map(|drawn| drawn.instances()) {
                server.instance_set_scenario(instance, new.scenario);
            }
        }
        for drawn in self.live.values_mut() {
            if (old.transform, old.render_layers) != (new.transform, new.render_layers) {
                drawn.place(new);
            }
            if old.visible != new.visible && drawn.shown {
                drawn.set_visible(new.visible);
            }
        }
    }

    pub(super) fn take_unused(&mut self, unused: &mut Vec<Box<dyn Any>>) {
        self.pool.take_if(|drawn| drawn.piece.strong_count() == 0, |drawn| unused.push(drawn));
        unused.extend(self.meshes.take_unused().map(|mesh| Box::new(mesh) as _));
    }
}
