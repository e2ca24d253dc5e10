//! Meshes on the rendering server.

use std::rc::Rc;

use glam::DVec3;
use godot::classes::rendering_server::PrimitiveType;
use godot::classes::{ArrayMesh, RenderingServer};
use godot::prelude::*;
use strewn_geometry::{LazyPiece, Material, Mesh};

use crate::upload::arrays;
use crate::upload::meshes::MeshUpload;

/// Something on the rendering server, which is freed when this is dropped.
pub struct OwnedRid(pub Rid);

impl Drop for OwnedRid {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.0);
    }
}

/// A mesh that lasts for as long as this does.
pub enum ServerMesh {
    Own(OwnedRid),
    Piece(Gd<ArrayMesh>),
    /// A user's model, which has materials of its own.
    External(Gd<ArrayMesh>),
}

/// The mesh of one LOD of a piece.
pub enum PieceMesh {
    Uploading(MeshUpload),
    Ready(Rc<ServerMesh>),
}

impl ServerMesh {
    /// Does the last step of `upload`.
    pub fn of_piece(piece: &LazyPiece, upload: &MeshUpload) -> Self {
        let mesh = upload.finish(piece).clone();
        if matches!(piece.get().material, Material::External { .. }) { Self::External(mesh) } else { Self::Piece(mesh) }
    }

    pub fn rid(&self) -> Rid {
        match self {
            Self::Own(mesh) => mesh.0,
            Self::Piece(mesh) | Self::External(mesh) => mesh.get_rid(),
        }
    }
}

fn upload(primitive: PrimitiveType, arrays: &VarArray) -> ServerMesh {
    let mut server = RenderingServer::singleton();
    let mesh = OwnedRid(server.mesh_create());
    server.mesh_add_surface_from_arrays(mesh.0, primitive, arrays);
    ServerMesh::Own(mesh)
}

/// See [`arrays::surface`].
pub fn surface(mesh: &Mesh, origin: Option<DVec3>) -> ServerMesh {
    upload(PrimitiveType::TRIANGLES, &arrays::surface(mesh, origin))
}

/// See [`arrays::lines`].
pub fn lines(ends: &[Vector3]) -> ServerMesh {
    upload(PrimitiveType::LINES, &arrays::lines(ends))
}
