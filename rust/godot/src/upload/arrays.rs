//! The arrays from which Godot makes a mesh's surface.

use glam::DVec3;
use godot::classes::ArrayMesh;
use godot::classes::mesh::{ArrayCustomFormat, ArrayFormat, PrimitiveType};
use godot::classes::rendering_server::ArrayType;
use godot::obj::EngineBitfield;
use godot::prelude::*;
use strewn_geometry::Mesh;

use crate::convert;

fn column<T: godot::meta::PackedElement>(values: impl Iterator<Item = T>) -> Variant {
    // From a Vec it is one copy, and not a call for each element.
    let values: Vec<T> = values.collect();
    if values.is_empty() { Variant::nil() } else { PackedArray::from(values).to_variant() }
}

fn table(columns: impl IntoIterator<Item = (ArrayType, Variant)>) -> VarArray {
    let mut arrays = VarArray::new();
    arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
    for (kind, column) in columns {
        arrays.set(kind.ord() as usize, &column);
    }
    arrays
}

/// Adds what [`surface`] gave to `mesh`.
pub fn add_surface(mesh: &mut Gd<ArrayMesh>, arrays: &VarArray) {
    let has_seasons = !arrays.at(ArrayType::CUSTOM0.ord() as usize).is_nil();
    let format = (ArrayCustomFormat::RGB_FLOAT.ord() as u64) << ArrayFormat::CUSTOM0_SHIFT.ord();
    let flags = ArrayFormat::from_ord(if has_seasons { format } else { 0 });
    mesh.add_surface_from_arrays_ex(PrimitiveType::TRIANGLES, arrays).flags(flags).done();
}

/// Triangles. With an `origin`, each vertex's UV is its x and z in the node's space.
pub fn surface(mesh: &Mesh, origin: Option<DVec3>) -> VarArray {
    let uvs = match origin {
        Some(origin) => {
            column(mesh.positions.iter().map(|&at| at + origin.as_vec3()).map(|at| Vector2::new(at.x, at.z)))
        }
        None => column(mesh.uvs.iter().map(|uv| Vector2::new(uv.x, uv.y))),
    };
    let color = |(index, color): (usize, &glam::Vec3)| {
        Color::from_rgba(color.x, color.y, color.z, mesh.alphas.get(index).map_or(1.0, |stain| 0.5 + 0.5 * stain))
    };
    // As whole numbers in floats, since Compatibility reads only the first byte of an RGBA8 channel.
    let seasons = mesh.seasons.map(|seasons| {
        let [autumn, blossom] = seasons.packed().map(u32::from_be_bytes);
        let numbers = [(autumn >> 24) + (blossom >> 24) * 8, autumn & 0xff_ffff, blossom & 0xff_ffff];
        numbers.map(|number| number as f32).repeat(mesh.positions.len())
    });
    table([
        (ArrayType::VERTEX, column(mesh.positions.iter().copied().map(convert::vector3))),
        (ArrayType::NORMAL, column(mesh.normals.iter().copied().map(convert::vector3))),
        (ArrayType::TANGENT, column(mesh.tangents.iter().flat_map(|tangent| tangent.to_array()))),
        (ArrayType::COLOR, column(mesh.colors.iter().enumerate().map(color))),
        (ArrayType::TEX_UV, uvs),
        (ArrayType::TEX_UV2, column(mesh.sways.iter().map(|sway| Vector2::new(sway.x, sway.y)))),
        (ArrayType::CUSTOM0, column(seasons.into_iter().flatten())),
        (ArrayType::INDEX, column(mesh.triangles.iter().copied().flat_map(convert::flipped).map(|index| index as i32))),
    ])
}

/// A line for each pair of `ends`.
pub fn lines(ends: &[Vector3]) -> VarArray {
    table([(ArrayType::VERTEX, column(ends.iter().copied()))])
}
