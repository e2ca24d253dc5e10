//! One batch or plain mesh on the rendering server.

use std::mem::replace;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use glam::DVec3;
use godot::classes::rendering_server::{InstanceFlags, ShadowCastingSetting, VisibilityRangeFadeMode};
use godot::classes::{Material, RenderingServer};
use godot::prelude::*;
use strewn_scatter::batching::{Batch, Role, Summary};
use strewn_scatter::impostors::Impostor;

use super::Anchor;
use super::materials::{Materials, Paint};
use super::meshes::{OwnedRid, ServerMesh};
use super::sub_batch::{self, SubBatch};
use crate::convert;
use crate::upload::sub_meshes::instance_uniforms;

/// An instance and what it draws. Fields are freed in this order, users before what they use.
pub struct Drawn {
    pub instance: OwnedRid,
    /// With its capacity, if this is a batch.
    pub multimesh: Option<(OwnedRid, usize)>,
    /// Drawn in place of `instance` while nothing overrides their materials.
    sub_batches: Vec<SubBatch>,
    pub mesh: Rc<ServerMesh>,
    /// The variant that a batch draws.
    pub piece: Weak<strewn_geometry::LazyPiece>,
    /// Held so that their slots are not given to others while it is shown.
    pub impostors: Vec<Arc<Impostor>>,
    pub material: Option<Gd<Material>>,
    pub paint: Paint,
    /// [`Materials::revision`] when `material` was picked.
    pub painted_at: u64,
    pub origin: DVec3,
    /// The transform and the layers that the server has for it.
    place: Option<(Transform3D, u32)>,
    /// It has been moved since it was last shown.
    pub has_jumped: bool,
    pub summary: Option<Summary>,
    pub shown: bool,
    /// It is shown, and so is its node.
    is_visible: bool,
    /// See [`Batch::is_in_sdfgi`].
    is_in_sdfgi: bool,
}

impl Drawn {
    /// A batch if it has a `capacity`.
    pub fn hidden(mesh: Rc<ServerMesh>, capacity: Option<usize>, anchor: &Anchor) -> Self {
        let multimesh = capacity.map(|capacity| (sub_batch::multimesh(mesh.rid(), capacity), capacity));
        let uniforms = match &*mesh {
            ServerMesh::Piece { mesh, is_external: true, .. } => instance_uniforms(mesh),
            _ => Vec::new(),
        };
        let base = multimesh.as_ref().map_or(mesh.rid(), |(multimesh, _)| multimesh.0);
        let sub_batch = |own| Some(SubBatch::hidden(own, capacity?, anchor.scenario));
        Self {
            instance: sub_batch::instance(base, anchor.scenario, &uniforms),
            multimesh,
            sub_batches: mesh.sub_meshes().iter().filter_map(sub_batch).collect(),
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
            is_visible: false,
            is_in_sdfgi: true,
        }
    }

    pub fn instances(&self) -> impl Iterator<Item = Rid> {
        [self.instance.0].into_iter().chain(self.sub_batches.iter().map(|own| own.instance.0))
    }

    pub fn set_visible(&mut self, is_visible: bool) {
        let (mut server, is_whole) =
            (RenderingServer::singleton(), self.sub_batches.is_empty() || self.material.is_some());
        self.is_visible = is_visible;
        for instance in self.instances() {
            server.instance_set_visible(instance, is_visible && is_whole == (instance == self.instance.0));
        }
    }

    /// `buffer` is as long as its capacity needs. What is past the batch's instances is left from other batches, and is not drawn.
    pub fn fill(&mut self, batch: &Batch, buffer: &mut PackedFloat32Array) {
        let mut server = RenderingServer::singleton();
        let mut upload = |multimesh: Rid, buffer: &PackedFloat32Array| {
            // Bounds come first: without them, Godot works out its own from the buffer.
            server.multimesh_set_custom_aabb(multimesh, convert::aabb(batch.bounds));
            server.multimesh_set_buffer(multimesh, buffer);
            server.multimesh_set_visible_instances(multimesh, batch.count() as i32);
        };
        buffer.as_mut_slice()[..batch.buffer.len()].copy_from_slice(&batch.buffer);
        upload(self.multimesh.as_ref().expect("a batch has one").0.0, buffer);
        for own in &self.sub_batches {
            own.place(&batch.buffer, buffer.as_mut_slice());
            upload(own.multimesh.0, buffer);
        }
        let ([from, to], was_in_sdfgi) = (batch.visible, replace(&mut self.is_in_sdfgi, batch.is_in_sdfgi()));
        for instance in self.instances() {
            if self.summary.as_ref().is_none_or(|old| old.visible != batch.visible) {
                let fade = VisibilityRangeFadeMode::DISABLED;
                server.instance_geometry_set_visibility_range(instance, from, to, 0.0, 0.0, fade);
            }
            if self.summary.as_ref().is_none_or(|old| old.role != batch.role) {
                server.instance_geometry_set_cast_shadows_setting(instance, shadows_of(batch.role));
            }
            if was_in_sdfgi != self.is_in_sdfgi {
                server.instance_geometry_set_flag(instance, InstanceFlags::USE_BAKED_LIGHT, self.is_in_sdfgi);
            }
        }
        (self.summary, self.piece) = ((!batch.is_placeholder).then(|| batch.summary()), Arc::downgrade(&batch.piece));
        self.impostors.clone_from(&batch.impostors);
    }

    pub fn capacity(&self) -> usize {
        self.multimesh.as_ref().map_or(0, |&(_, capacity)| capacity)
    }

    pub fn is_occluder(&self) -> bool {
        matches!(*self.mesh, ServerMesh::Occluder(_))
    }

    pub fn repaint(&mut self, materials: &mut Materials) {
        let keeps_its_own = matches!(*self.mesh, ServerMesh::Piece { is_external: true, .. })
            && !materials.override_all()
            && matches!(self.paint, Paint::Surface { given: None, .. });
        let material = (!keeps_its_own && !self.is_occluder()).then(|| materials.for_paint(&self.paint));
        self.painted_at = materials.revision;
        if material != self.material {
            let rid = material.as_ref().map_or(Rid::Invalid, |material| material.get_rid());
            RenderingServer::singleton().instance_geometry_set_material_override(self.instance.0, rid);
            self.material = material;
            if !self.sub_batches.is_empty() {
                self.set_visible(self.is_visible);
            }
        }
    }

    /// Lets go of its materials, so that the pool keeps none of the user's from being freed.
    pub fn unpaint(&mut self) {
        if self.material.take().is_some() {
            RenderingServer::singleton().instance_geometry_set_material_override(self.instance.0, Rid::Invalid);
        }
        if let Paint::Surface { given, .. } = &mut self.paint {
            *given = None;
        }
    }

    pub fn place(&mut self, anchor: &Anchor) {
        let place = (anchor.transform * convert::translation(self.origin), anchor.render_layers);
        if self.place.replace(place) != Some(place) {
            let mut server = RenderingServer::singleton();
            for instance in self.instances() {
                server.instance_set_transform(instance, place.0);
                server.instance_set_layer_mask(instance, place.1);
            }
            self.has_jumped = true;
        }
    }
}

pub fn shadows_of(role: Role) -> ShadowCastingSetting {
    match role {
        Role::Both => ShadowCastingSetting::ON,
        Role::Seen => ShadowCastingSetting::OFF,
        Role::Shadow => ShadowCastingSetting::SHADOWS_ONLY,
    }
}
