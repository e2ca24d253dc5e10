//! Uploads meshes.

use glam::DVec3;
use godot::classes::RenderingServer;
use godot::classes::rendering_server::{ArrayType, PrimitiveType};
use godot::prelude::*;
use strewn_geometry::Mesh;

use crate::convert;

/// Something on the rendering server, which is freed when this is dropped.
pub struct Owned(pub Rid);

impl Drop for Owned {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.0);
    }
}

fn upload(primitive: PrimitiveType, columns: impl IntoIterator<Item = (ArrayType, Variant)>) -> Owned {
    let mut arrays = VarArray::new();
    arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
    for (kind, column) in columns {
        arrays.set(kind.ord() as usize, &column);
    }
    let mut server = RenderingServer::singleton();
    let mesh = Owned(server.mesh_create());
    server.mesh_add_surface_from_arrays(mesh.0, primitive, &arrays);
    mesh
}

fn column<T: godot::meta::PackedElement>(values: impl Iterator<Item = T>) -> Variant {
    // From a Vec it is one copy, and not a call for each element.
    PackedArray::from(values.collect::<Vec<_>>()).to_variant()
}

/// A mesh of triangles. With an `origin`, each vertex's UV is its x and z in the node's space.
pub fn surface(mesh: &Mesh, origin: Option<DVec3>) -> Owned {
    let uvs = origin.map(|origin| {
        let places = mesh.positions.iter().map(|&position| position + origin.as_vec3());
        (ArrayType::TEX_UV, column(places.map(|place| Vector2::new(place.x, place.z))))
    });
    let columns = [
        (ArrayType::VERTEX, column(mesh.positions.iter().copied().map(convert::vector3))),
        (ArrayType::NORMAL, column(mesh.normals.iter().copied().map(convert::vector3))),
        (ArrayType::COLOR, column(mesh.colors.iter().map(|color| Color::from_rgb(color.x, color.y, color.z)))),
        (ArrayType::INDEX, column(mesh.triangles.iter().copied().flat_map(convert::flipped).map(|index| index as i32))),
    ];
    upload(PrimitiveType::TRIANGLES, columns.into_iter().chain(uvs))
}

/// A mesh of lines, one for each pair of `ends`.
pub fn lines(ends: &[Vector3]) -> Owned {
    upload(PrimitiveType::LINES, [(ArrayType::VERTEX, column(ends.iter().copied()))])
}
