//! Meshes on the rendering server.

use glam::DVec3;
use godot::classes::RenderingServer;
use godot::classes::rendering_server::PrimitiveType;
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

fn upload(primitive: PrimitiveType, arrays: &VarArray) -> Owned {
    let mut server = RenderingServer::singleton();
    let mesh = Owned(server.mesh_create());
    server.mesh_add_surface_from_arrays(mesh.0, primitive, arrays);
    mesh
}

/// See [`arrays::surface`].
pub fn surface(mesh: &Mesh, origin: Option<DVec3>) -> Owned {
    upload(PrimitiveType::TRIANGLES, &arrays::surface(mesh, origin))
}

/// See [`arrays::lines`].
pub fn lines(ends: &[Vector3]) -> Owned {
    upload(PrimitiveType::LINES, &arrays::lines(ends))
}
