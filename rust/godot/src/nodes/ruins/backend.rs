//! Puts the ruins' meshes and bodies on Godot's servers.

use std::sync::Arc;

use godot::classes::{ConcavePolygonShape3D, Material, RenderingServer};
use godot::prelude::*;
use strewn_geometry::Mesh;
use strewn_geometry::lamps::Lamps;
use strewn_ruins::stream::{Backend, Faces, Streamer};

use crate::servers::meshes::{self, OwnedRid, ServerMesh};
use crate::servers::{Anchor, LampWatch, StaticBody};
use crate::upload::shapes;

pub struct Instance {
    rid: OwnedRid,
    mesh: ServerMesh,
    pub triangles: usize,
}

impl Instance {
    pub fn is_occluder(&self) -> bool {
        matches!(self.mesh, ServerMesh::Occluder(_))
    }
}

pub struct Body {
    body: StaticBody,
    /// The shape must outlive the body.
    _shape: Gd<ConcavePolygonShape3D>,
}

#[derive(Default)]
pub struct RuinsBackend {
    pub anchor: Anchor,
    material: Option<Gd<Material>>,
    lamps: LampWatch,
}

impl RuinsBackend {
    /// Moves all that `streamer` has made to `anchor`, and draws it with `material`.
    pub fn follow(&mut self, streamer: &Streamer<Self>, anchor: Anchor, material: Option<Gd<Material>>) {
        // The old material lives until nothing is drawn with it.
        let old = (std::mem::replace(&mut self.anchor, anchor), std::mem::replace(&mut self.material, material));
        if old.0 != anchor {
            streamer.bodies().for_each(|body| self.place_body(&body.body));
        }
        if old.0 != anchor || old.1 != self.material {
            streamer.instances().for_each(|instance| self.place(instance));
        }
    }

    /// While the node is hidden, its instances are in no scenario, so that each keeps its own visibility.
    fn place(&self, instance: &Instance) {
        let (mut server, rid, anchor) = (RenderingServer::singleton(), instance.rid.0, &self.anchor);
        server.instance_set_scenario(rid, if anchor.visible { anchor.scenario } else { Rid::Invalid });
        server.instance_set_transform(rid, anchor.transform);
        server.instance_set_layer_mask(rid, anchor.render_layers);
        let material = self.material.as_ref().map_or(Rid::Invalid, |material| material.get_rid());
        server.instance_geometry_set_material_override(rid, material);
    }

    fn instance_of(&mut self, mesh: ServerMesh, triangles: usize) -> Instance {
        let mut server = RenderingServer::singleton();
        let rid = OwnedRid(server.instance_create());
        server.instance_set_base(rid.0, mesh.rid());
        let instance = Instance { rid, mesh, triangles };
        self.set_shown(&instance, false);
        self.place(&instance);
        instance
    }

    fn place_body(&self, body: &StaticBody) {
        body.place(&self.anchor, self.anchor.transform);
        body.set_space(self.anchor.space);
    }
}

impl Backend for RuinsBackend {
    type Instance = Instance;
    type Body = Body;

    fn create_hidden(&mut self, mesh: &Mesh) -> Instance {
        self.instance_of(meshes::surface(mesh, None), mesh.triangles.len())
    }

    fn create_occluder(&mut self, mesh: &Mesh) -> Instance {
        self.instance_of(meshes::occluder(mesh), mesh.triangles.len())
    }

    fn set_shown(&mut self, instance: &Instance, is_shown: bool) {
        RenderingServer::singleton().instance_set_visible(instance.rid.0, is_shown);
    }

    fn create_body(&mut self, faces: &Faces) -> Body {
        let (shape, body) = (shapes::trimesh(faces), StaticBody::new(&self.anchor));
        body.add_shape(shape.get_rid(), Transform3D::IDENTITY);
        self.place_body(&body);
        Body { body, _shape: shape }
    }

    fn disable_body(&mut self, body: &Body) {
        body.body.set_space(Rid::Invalid);
    }

    fn poll_lamps(&mut self) -> Option<Arc<Lamps>> {
        self.lamps.update((&self.anchor).into()).map(|_| self.lamps.lamps().clone())
    }

    fn have_lamps_changed(&self) -> bool {
        self.lamps.is_outdated((&self.anchor).into())
    }
}
