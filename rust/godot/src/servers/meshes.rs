//! Meshes on the rendering server.

use glam::DVec3;
use godot::classes::rendering_server::PrimitiveType;
use godot::classes::{ArrayMesh, RenderingServer};
use godot::prelude::*;
use strewn_geometry::Mesh;

use crate::upload::arrays;

/// Something on the rendering server, which is freed when this is dropped.
pub struct Owned(pub Rid);

impl Drop for Owned {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.0);
    }
}

/// A mesh that lasts for as long as this does.
pub enum Held {
    Own(Owned),
    External(Gd<ArrayMesh>),
}

impl Held {
    pub fn rid(&self) -> Rid {
        match self {
            Self::Own(mesh) => mesh.0,
            Self::External(mesh) => mesh.get_rid(),
        }
    }
}

fn upload(primitive: PrimitiveType, arrays: &VarArray) -> Held {
    let mut server = RenderingServer::singleton();
    let mesh = Owned(server.mesh_create());
    server.mesh_add_surface_from_arrays(mesh.0, primitive, arrays);
    Held::Own(mesh)
}

/// See [`arrays::surface`].
pub fn surface(mesh: &Mesh, origin: Option<DVec3>) -> Held {
    upload(PrimitiveType::TRIANGLES, &arrays::surface(mesh, origin))
}

/// See [`arrays::lines`].
pub fn lines(ends: &[Vector3]) -> Held {
    upload(PrimitiveType::LINES, &arrays::lines(ends))
}
