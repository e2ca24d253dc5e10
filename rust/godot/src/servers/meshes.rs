//! Meshes on the rendering server.

use std::cell::OnceCell;
use std::rc::Rc;

use glam::DVec3;
use godot::classes::rendering_server::PrimitiveType;
use godot::classes::{ArrayMesh, RenderingServer};
use godot::prelude::*;
use strewn_geometry::{LazyPiece, Material, Mesh};

use crate::convert;
use crate::upload::arrays;
use crate::upload::meshes::MeshUpload;
use crate::upload::sub_meshes::{self, SubMesh};

/// Something on the rendering server, which is freed when this is dropped.
pub struct OwnedRid(pub Rid);

impl Drop for OwnedRid {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.0);
    }
}

/// Tells the server that an instance has not moved smoothly. Or it would seem to TAA and to interpolation to have come from its
/// last place.
#[derive(Default)]
pub struct Teleporter(OnceCell<StringName>);

impl Teleporter {
    pub fn teleport(&self, instance: Rid) {
        let mut server = RenderingServer::singleton();
        // The method changed in Godot 4.5.
        let method = self.0.get_or_init(|| {
            let is_new = server.has_method("instance_teleport");
            if is_new { "instance_teleport" } else { "instance_reset_physics_interpolation" }.into()
        });
        server.call(method, vslice![instance]);
    }
}

/// A mesh that lasts for as long as this does.
pub enum ServerMesh {
    Own(OwnedRid),
    /// It is never drawn, and has no material.
    Occluder(OwnedRid),
    Piece {
        mesh: Gd<ArrayMesh>,
        rid: Rid,
        /// It is a user's model, which has materials of its own.
        is_external: bool,
        sub_meshes: Vec<SubMesh>,
    },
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
        let is_external = matches!(piece.get().material, Material::External { .. });
        Self::Piece { rid: mesh.get_rid(), sub_meshes: sub_meshes::of(&mesh), mesh, is_external }
    }

    pub fn sub_meshes(&self) -> &[SubMesh] {
        if let Self::Piece { sub_meshes, .. } = self { sub_meshes } else { &[] }
    }

    pub fn rid(&self) -> Rid {
        match self {
            Self::Own(mesh) | Self::Occluder(mesh) => mesh.0,
            Self::Piece { rid, .. } => *rid,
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

/// An occluder in the shape of `mesh`.
pub fn occluder(mesh: &Mesh) -> ServerMesh {
    let mut server = RenderingServer::singleton();
    let occluder = OwnedRid(server.occluder_create());
    let vertices: Vec<_> = mesh.positions.iter().copied().map(convert::vector3).collect();
    let indices: Vec<_> = mesh.triangles.as_flattened().iter().map(|&index| index as i32).collect();
    server.occluder_set_mesh(occluder.0, &vertices.into(), &indices.into());
    ServerMesh::Occluder(occluder)
}
