//! Rendering instances: pooled MultiMeshes for batches, and plain meshes for the rest.
//!
//! A MultiMesh is only ever reused for the same mesh. Giving a filled one another mesh makes Godot read its buffer
//! back from the video card, which stalls the frame. While the view has motion vectors, a batch stays hidden for a frame
//! after it is filled: Godot would take the old instances for where the new ones were, and smear them.

use std::any::Any;
use std::collections::BTreeMap;
use std::mem::replace;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use glam::DVec3;
use godot::classes::rendering_server::{
    InstanceFlags, MultimeshTransformFormat, ShadowCastingSetting, VisibilityRangeFadeMode,
};
use godot::classes::{Material, RenderingServer};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use strewn_runtime::{Task, Work};
use strewn_scatter::batching::{Batch, FLOATS_PER_INSTANCE, Role, Summary};
use strewn_scatter::impostors::Impostor;
use strewn_scatter::parts::Chunk;

use super::Anchor;
use super::materials::{Materials, Paint};
use super::meshes::{self, OwnedRid, PieceMesh, ServerMesh, Teleporter};
use super::pool::{Fit, Pool, capacity_for};
use crate::convert;
use crate::upload::materials::Usage;
use crate::upload::meshes::{MeshUpload, instance_uniforms};
use crate::upload::{PieceCache, Progress};

/// An instance and what it draws. Fields are freed in this order, users before what they use.
struct Drawn {
    instance: OwnedRid,
    /// With its capacity, if this is a batch.
    multimesh: Option<(OwnedRid, usize)>,
    mesh: Rc<ServerMesh>,
    /// The variant that a batch draws.
    piece: Weak<strewn_geometry::LazyPiece>,
    /// Held so that their slots are not given to others while it is shown.
    impostors: Vec<Arc<Impostor>>,
    material: Option<Gd<Material>>,
    paint: Paint,
    /// [`Materials::revision`] when `material` was picked.
    painted_at: u64,
    origin: DVec3,
    /// The transform and the layers that the server has for it.
    place: Option<(Transform3D, u32)>,
    /// It has been moved since it was last shown.
    has_jumped: bool,
    summary: Option<Summary>,
    shown: bool,
    /// See [`Batch::is_in_sdfgi`].
    is_in_sdfgi: bool,
}

impl Drawn {
    fn hidden(mesh: Rc<ServerMesh>, multimesh: Option<(OwnedRid, usize)>, anchor: &Anchor) -> Self {
        let mut server = RenderingServer::singleton();
        let instance = OwnedRid(server.instance_create());
        server.instance_set_visible(instance.0, false);
        server.instance_set_base(instance.0, multimesh.as_ref().map_or(mesh.rid(), |(multimesh, _)| multimesh.0));
        server.instance_set_scenario(instance.0, anchor.scenario);
        if let ServerMesh::Piece { mesh, is_external: true, .. } = &*mesh {
            for (name, value) in instance_uniforms(mesh) {
                server.instance_geometry_set_shader_parameter(instance.0, &name, &value);
            }
        }
        Self {
            instance,
            multimesh,
            mesh,
            piece: Weak::new(),
            impostors: Vec::new(),
            material: None,
            paint: Paint::Outline,
            painted_at: 0,
            origin: DVec3::ZERO,
            place: None,
            has_jumped: false,
            summary: None,
            shown: false,
            is_in_sdfgi: true,
        }
    }

    fn capacity(&self) -> usize {
        self.multimesh.as_ref().map_or(0, |&(_, capacity)| capacity)
    }

    fn is_occluder(&self) -> bool {
        matches!(*self.mesh, ServerMesh::Occluder(_))
    }

    fn repaint(&mut self, materials: &mut Materials) {
        let keeps_its_own = matches!(*self.mesh, ServerMesh::Piece { is_external: true, .. })
            && !materials.override_all()
            && matches!(self.paint, Paint::Surface { given: None, .. });
        let material = (!keeps_its_own && !self.is_occluder()).then(|| materials.for_paint(&self.paint));
        self.painted_at = materials.revision;
        if material != self.material {
            let rid = material.as_ref().map_or(Rid::Invalid, |material| material.get_rid());
            RenderingServer::singleton().instance_geometry_set_material_override(self.instance.0, rid);
            self.material = material;
        }
    }

    /// Lets go of its materials, so that the pool keeps none of the user's from being freed.
    fn unpaint(&mut self) {
        if self.material.take().is_some() {
            RenderingServer::singleton().instance_geometry_set_material_override(self.instance.0, Rid::Invalid);
        }
        if let Paint::Surface { given, .. } = &mut self.paint {
            *given = None;
        }
    }

    fn place(&mut self, anchor: &Anchor) {
        let place = (anchor.transform * convert::translation(self.origin), anchor.render_layers);
        if self.place.replace(place) != Some(place) {
            let mut server = RenderingServer::singleton();
            server.instance_set_transform(self.instance.0, place.0);
            server.instance_set_layer_mask(self.instance.0, place.1);
            self.has_jumped = true;
        }
    }
}

fn shadows_of(role: Role) -> ShadowCastingSetting {
    match role {
        Role::Both => ShadowCastingSetting::ON,
        Role::Seen => ShadowCastingSetting::OFF,
        Role::Shadow => ShadowCastingSetting::SHADOWS_ONLY,
    }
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
        Work(if self.pooled_for(batch).is_some() { Task::Refill } else { Task::Batch }, batch.count())
    }

    pub(super) fn create_batch(
        &mut self,
        batch: &Batch,
        may_reuse: bool,
        materials: &mut Materials,
        anchor: &Anchor,
    ) -> Rid {
        let mut server = RenderingServer::singleton();
        let pooled = self.pooled_for(batch).filter(|_| may_reuse).and_then(|fit| self.pool.take(fit));
        let mut drawn = pooled.unwrap_or_else(|| self.empty_batch(batch, anchor).into());
        let (instance, multimesh) = (drawn.instance.0, drawn.multimesh.as_ref().expect("a batch has one").0.0);
        // Bounds come first: without them, Godot works out its own from the buffer.
        server.multimesh_set_custom_aabb(multimesh, convert::aabb(batch.bounds));
        // What is past its instances is left from other batches, and is not drawn.
        let buffer = self.buffers.entry(drawn.capacity()).or_default();
        buffer.resize(drawn.capacity() * FLOATS_PER_INSTANCE);
        buffer.as_mut_slice()[..batch.buffer.len()].copy_from_slice(&batch.buffer);
        server.multimesh_set_buffer(multimesh, &*buffer);
        server.multimesh_set_visible_instances(multimesh, batch.count() as i32);
        let [from, to] = batch.visible;
        if drawn.summary.as_ref().is_none_or(|old| old.visible != batch.visible) {
            server.instance_geometry_set_visibility_range(
                instance,
                from,
                to,
                0.0,
                0.0,
                VisibilityRangeFadeMode::DISABLED,
            );
        }
        if drawn.summary.as_ref().is_none_or(|old| old.role != batch.role) {
            server.instance_geometry_set_cast_shadows_setting(instance, shadows_of(batch.role));
        }
        if replace(&mut drawn.is_in_sdfgi, batch.is_in_sdfgi()) != drawn.is_in_sdfgi {
            server.instance_geometry_set_flag(instance, InstanceFlags::USE_BAKED_LIGHT, drawn.is_in_sdfgi);
        }
        (drawn.summary, drawn.piece) = ((!batch.is_placeholder).then(|| batch.summary()), Arc::downgrade(&batch.piece));
        drawn.impostors.clone_from(&batch.impostors);
        let paint = materials.paint_of(batch);
        self.add(drawn, batch.origin, paint, materials, anchor)
    }

    fn empty_batch(&self, batch: &Batch, anchor: &Anchor) -> Drawn {
        let (mut server, mesh, capacity) =
            (RenderingServer::singleton(), self.mesh(batch).clone(), capacity_for(batch.count()));
        let multimesh = OwnedRid(server.multimesh_create());
        // On Compatibility, custom data without colours corrupts vertex colours.
        (server.multimesh_allocate_data_ex(multimesh.0, capacity as i32, MultimeshTransformFormat::TRANSFORM_3D))
            .color_format(true)
            .custom_data_format(true)
            .done();
        server.multimesh_set_mesh(multimesh.0, mesh.rid());
        Drawn::hidden(mesh, Some((multimesh, capacity)), anchor)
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
        let (mut server, Some(drawn)) = (RenderingServer::singleton(), self.live.get_mut(&instance)) else { return };
        drawn.shown = shown;
        if shown && std::mem::take(&mut drawn.has_jumped) {
            self.teleporter.teleport(instance);
        }
        server.instance_set_visible(instance, shown && anchor.visible);
    }

    pub(super) fn free_work(&self, instance: Rid) -> Work {
        let drawn = &self.live[&instance];
        Work(
            if drawn.multimesh.is_some() && self.pool.has_room_for(drawn.capacity()) {
                Task::Recycle
            } else {
                Task::Free
            },
            1,
        )
    }

    pub(super) fn free(&mut self, instance: Rid) {
        if let Some(mut drawn) = self.live.remove(&instance).filter(|drawn| drawn.multimesh.is_some()) {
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
            for drawn in self.live.values().chain(self.pool.iter()) {
                server.instance_set_scenario(drawn.instance.0, new.scenario);
            }
        }
        for (&instance, drawn) in &mut self.live {
            if (old.transform, old.render_layers) != (new.transform, new.render_layers) {
                drawn.place(new);
            }
            if old.visible != new.visible && drawn.shown {
                server.instance_set_visible(instance, new.visible);
            }
        }
    }

    pub(super) fn take_unused(&mut self, unused: &mut Vec<Box<dyn Any>>) {
        self.pool.take_if(|drawn| drawn.piece.strong_count() == 0, |drawn| unused.push(drawn));
        unused.extend(self.meshes.take_unused().map(|mesh| Box::new(mesh) as _));
    }
}
