//! The nodes that draw one part of a split group.

use glam::Affine3A;
use godot::classes::{ArrayMesh, GeometryInstance3D, MeshInstance3D, MultiMeshInstance3D};
use godot::prelude::*;
use strewn_geometry::lamps::{Geometry, Part};
use strewn_geometry::{Aabb, Mesh};
use strewn_runtime::{Task, Work};

use crate::convert;
use crate::upload::{arrays, crowds};

/// The box by which the renderer culls a node, and picks its lamps.
pub fn drawn_bounds(node: &Gd<GeometryInstance3D>) -> Aabb {
    convert::bounds(Some(node.get_custom_aabb()).filter(|own| own.has_surface()).unwrap_or_else(|| node.get_aabb()))
}

/// The cost of [`part_nodes`].
pub fn work(part: &Part) -> Work {
    match &part.geometry {
        Geometry::Instances(transforms) => Work(Task::Nodes, 6 + transforms.len() / 32),
        Geometry::Surfaces(meshes) => Work(Task::Mesh, meshes.iter().map(|mesh| mesh.positions.len()).sum()),
    }
}

/// For each of the group's `originals`, a node that draws `part` of that original, or None if the part has none of it.
pub fn part_nodes(part: &Part, originals: &[Gd<GeometryInstance3D>]) -> Vec<Option<Gd<GeometryInstance3D>>> {
    let mut surfaces_done = 0;
    let each = originals.iter().map(|original| {
        let (mut node, range_offset) = match &part.geometry {
            Geometry::Instances(transforms) => {
                let whole = drawn_bounds(original);
                (batch_node(original, transforms)?, (part.bounds.size().length() - whole.size().length()) / 2.0)
            }
            Geometry::Surfaces(meshes) => (mesh_node(original, meshes, &mut surfaces_done)?, 0.0),
        };
        // Ranges are measured to the middle of the bounds, so every LOD of a part needs the same box.
        node.set_custom_aabb(convert::aabb(part.bounds));
        let ranges = [original.get_visibility_range_begin(), original.get_visibility_range_end()];
        let [begin, end] = ranges.map(|range| if range > 0.0 { (range + range_offset).max(1.0) } else { 0.0 });
        node.set_visibility_range_begin(begin);
        node.set_visibility_range_end(end);
        Some(node)
    });
    each.collect()
}

fn batch_node(original: &Gd<GeometryInstance3D>, transforms: &[Affine3A]) -> Option<Gd<GeometryInstance3D>> {
    let mesh = original.clone().try_cast::<MultiMeshInstance3D>().ok()?.get_multimesh()?.get_mesh()?;
    Some(crowds::batch(&mesh, transforms).upcast())
}

/// `meshes` are the surfaces of all the originals. `done` counts those that belong to earlier ones.
fn mesh_node(original: &Gd<GeometryInstance3D>, meshes: &[Mesh], done: &mut usize) -> Option<Gd<GeometryInstance3D>> {
    let (whole, mut mesh) = (original.clone().try_cast::<MeshInstance3D>().ok()?.get_mesh()?, ArrayMesh::new_gd());
    for (surface, own) in (0..whole.get_surface_count()).zip(meshes.iter().skip(*done)) {
        *done += 1;
        if !own.triangles.is_empty() {
            let index = mesh.get_surface_count();
            arrays::add_surface(&mut mesh, &arrays::surface(own, None));
            mesh.surface_set_material(index, whole.surface_get_material(surface).as_ref());
        }
    }
    (mesh.get_surface_count() > 0).then(|| {
        let mut node = MeshInstance3D::new_alloc();
        node.set_mesh(&mesh);
        node.upcast()
    })
}
