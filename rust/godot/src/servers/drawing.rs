//! Rendering instances: pooled MultiMeshes for batches, and plain meshes for the rest.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::DVec3;
use godot::classes::rendering_server::{MultimeshTransformFormat, ShadowCastingSetting, VisibilityRangeFadeMode};
use godot::classes::{Material, RenderingServer};
use godot::prelude::*;
use strewn_scatter::parts::Batch;
use strewn_scatter::stream::{Task, Work};

use super::Anchor;
use super::meshes::{self, Owned};
use super::piece_cache::PieceCache;
use crate::convert;

/// The most instances that the pool's MultiMeshes may have room for between them: about 5 MB.
const POOL_ROOM: usize = 65_536;

/// An instance, with the MultiMesh that it draws if it is a batch. Fields are freed in this order.
struct Vessel {
    instance: Owned,
    multimesh: Option<Owned>,
    capacity: usize,
}

struct Drawn {
    vessel: Vessel,
    /// Held so that they outlive the instance.
    assets: (Rc<Owned>, Gd<Material>),
    origin: DVec3,
    triangles: usize,
    shown: bool,
}

/// Everything that one node draws.
#[derive(Default)]
pub struct Drawing {
    live: BTreeMap<Rid, Drawn>,
    /// Hidden batches, by capacity.
    pool: BTreeMap<usize, Vec<Vessel>>,
    pooled_room: usize,
    meshes: PieceCache<Rc<Owned>>,
}

fn hidden_instance(base: Rid, anchor: &Anchor) -> Owned {
    let mut server = RenderingServer::singleton();
    let instance = Owned(server.instance_create());
    server.instance_set_visible(instance.0, false);
    server.instance_set_base(instance.0, base);
    server.instance_set_scenario(instance.0, anchor.scenario);
    instance
}

fn place(instance: Rid, origin: DVec3, anchor: &Anchor) {
    let mut server = RenderingServer::singleton();
    server.instance_set_transform(instance, anchor.transform * convert::translation(origin));
    server.instance_set_layer_mask(instance, anchor.render_layers);
}

impl Drawing {
    /// The batches that are shown, and the triangles in all their instances.
    pub fn batches_and_triangles(&self) -> (usize, usize) {
        let batches = self.live.values().filter(|drawn| drawn.shown && drawn.vessel.multimesh.is_some());
        batches.fold((0, 0), |(count, triangles), drawn| (count + 1, triangles + drawn.triangles))
    }

    /// The batches that wait to be reused.
    pub fn pooled(&self) -> usize {
        self.pool.values().map(Vec::len).sum()
    }

    pub(super) fn upload_work(&self, batch: &Batch) -> Option<Work> {
        let missing = self.meshes.get(&batch.piece, batch.level).is_none();
        missing.then(|| Work(Task::Mesh, batch.mesh().positions.len()))
    }

    pub(super) fn upload(&mut self, batch: &Batch) {
        self.meshes.insert(&batch.piece, batch.level, Rc::new(meshes::surface(batch.mesh(), None)));
    }

    pub(super) fn raise_batch(&mut self, batch: &Batch, material: Gd<Material>, anchor: &Anchor) -> Rid {
        let mut server = RenderingServer::singleton();
        let mesh = self.meshes.get(&batch.piece, batch.level).expect("uploaded before it is raised").clone();
        let vessel = self.batch_vessel(batch.capacity(), anchor);
        let (instance, multimesh) = (vessel.instance.0, vessel.multimesh.as_ref().expect("a batch has one").0);
        // Bounds come first: without them, Godot works out its own from the buffer.
        server.multimesh_set_custom_aabb(multimesh, convert::aabb(batch.bounds));
        server.multimesh_set_mesh(multimesh, mesh.0);
        server.multimesh_set_buffer(multimesh, &PackedFloat32Array::from(&batch.buffer[..]));
        server.multimesh_set_visible_instances(multimesh, batch.count as i32);
        let [from, to] = batch.visible;
        server.instance_geometry_set_visibility_range(instance, from, to, 0.0, 0.0, VisibilityRangeFadeMode::DISABLED);
        let shadows = if batch.shadows { ShadowCastingSetting::ON } else { ShadowCastingSetting::OFF };
        server.instance_geometry_set_cast_shadows_setting(instance, shadows);
        let triangles = batch.count * batch.mesh().triangles.len();
        self.add(Drawn { vessel, assets: (mesh, material), origin: batch.origin, triangles, shown: false }, anchor)
    }

    fn batch_vessel(&mut self, capacity: usize, anchor: &Anchor) -> Vessel {
        if let Some(vessel) = self.pool.get_mut(&capacity).and_then(Vec::pop) {
            self.pooled_room -= capacity;
            return vessel;
        }
        let mut server = RenderingServer::singleton();
        let multimesh = Owned(server.multimesh_create());
        // On Compatibility, custom data without colours corrupts vertex colours.
        (server.multimesh_allocate_data_ex(multimesh.0, capacity as i32, MultimeshTransformFormat::TRANSFORM_3D))
            .color_format(true)
            .custom_data_format(true)
            .done();
        Vessel { instance: hidden_instance(multimesh.0, anchor), multimesh: Some(multimesh), capacity }
    }

    pub(super) fn raise_mesh(&mut self, mesh: Owned, origin: DVec3, material: Gd<Material>, anchor: &Anchor) -> Rid {
        let vessel = Vessel { instance: hidden_instance(mesh.0, anchor), multimesh: None, capacity: 0 };
        self.add(Drawn { vessel, assets: (Rc::new(mesh), material), origin, triangles: 0, shown: false }, anchor)
    }

    fn add(&mut self, drawn: Drawn, anchor: &Anchor) -> Rid {
        let instance = drawn.vessel.instance.0;
        RenderingServer::singleton().instance_geometry_set_material_override(instance, drawn.assets.1.get_rid());
        place(instance, drawn.origin, anchor);
        self.live.insert(instance, drawn);
        instance
    }

    pub(super) fn switch(&mut self, instance: Rid, shown: bool, anchor: &Anchor) {
        self.live.entry(instance).and_modify(|drawn| drawn.shown = shown);
        RenderingServer::singleton().instance_set_visible(instance, shown && anchor.visible);
    }

    pub(super) fn would_pool(&self, instance: Rid) -> bool {
        let vessel = &self.live[&instance].vessel;
        vessel.multimesh.is_some() && self.pooled_room + vessel.capacity <= POOL_ROOM
    }

    pub(super) fn free(&mut self, instance: Rid) {
        let pooled = self.would_pool(instance);
        let Some(Drawn { vessel, assets: _assets, .. }) = self.live.remove(&instance) else { return };
        let Some(multimesh) = vessel.multimesh.as_ref().filter(|_| pooled) else { return drop(vessel) };
        // Its mesh and material may be freed while it waits.
        let mut server = RenderingServer::singleton();
        server.multimesh_set_mesh(multimesh.0, Rid::Invalid);
        server.instance_geometry_set_material_override(instance, Rid::Invalid);
        self.pooled_room += vessel.capacity;
        self.pool.entry(vessel.capacity).or_default().push(vessel);
    }

    pub(super) fn follow(&self, old: &Anchor, new: &Anchor) {
        let mut server = RenderingServer::singleton();
        if old.scenario != new.scenario {
            for vessel in self.live.values().map(|drawn| &drawn.vessel).chain(self.pool.values().flatten()) {
                server.instance_set_scenario(vessel.instance.0, new.scenario);
            }
        }
        for (&instance, drawn) in &self.live {
            if (old.transform, old.render_layers) != (new.transform, new.render_layers) {
                place(instance, drawn.origin, new);
            }
            if old.visible != new.visible && drawn.shown {
                server.instance_set_visible(instance, new.visible);
            }
        }
    }

    pub(super) fn forget_unused(&mut self) {
        self.meshes.forget_unused();
    }
}
