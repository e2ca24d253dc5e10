//! What a group of nodes draws, how that is split on any thread, and the nodes that draw one part.

use std::sync::Arc;

use glam::Affine3A;
use godot::classes::mesh::PrimitiveType;
use godot::classes::{ArrayMesh, GeometryInstance3D, MeshInstance3D, MultiMeshInstance3D};
use godot::prelude::*;
use strewn_geometry::lamps::Lamps;
use strewn_geometry::{Aabb, Hash, Mesh};
use strewn_runtime::{Task, Work};

use crate::convert;
use crate::upload::{arrays, crowds};

/// The geometry of a group.
#[derive(Clone)]
pub enum Shape {
    /// Each node is a MultiMeshInstance3D with the same `transforms`. `bounds` holds one instance of any node's mesh.
    Instances { transforms: Arc<[Affine3A]>, bounds: Aabb },
    /// Each node is a MeshInstance3D. The function makes all their surfaces again, in order, so no copy need be kept.
    Meshes(Arc<dyn Fn() -> Vec<Mesh> + Send + Sync>),
}

/// One part of a shape.
pub struct Part {
    /// The same for any part of that shape that draws the same.
    pub id: u64,
    bounds: Aabb,
    geometry: Geometry,
}

enum Geometry {
    Instances(Vec<Affine3A>),
    Surfaces(Vec<Mesh>),
}

impl Shape {
    /// No parts if the shape can stay whole.
    pub fn split(&self, lamps: &Lamps) -> Vec<Part> {
        let mut parts = Vec::new();
        match self {
            Self::Instances { transforms, bounds } => {
                let mut indices: Vec<usize> = (0..transforms.len()).collect();
                lamps.split_instances(
                    &mut indices,
                    &|&index| bounds.transformed(&transforms[index]),
                    &mut |own, bounds| {
                        let id = own.iter().fold(0_u64, |sum, &index| sum.wrapping_add(Hash::new(index as u64).bits()));
                        let geometry = Geometry::Instances(own.iter().map(|&index| transforms[index]).collect());
                        parts.push(Part { id, bounds, geometry });
                    },
                );
            }
            Self::Meshes(make) => parts.extend(lamps.split_meshes(&make()).into_iter().flatten().map(|part| Part {
                id: part.id,
                bounds: part.bounds,
                geometry: Geometry::Surfaces(part.meshes),
            })),
        }
        if parts.len() > 1 { parts } else { Vec::new() }
    }
}

/// The box by which the renderer culls a node, and picks its lamps.
pub fn drawn_bounds(node: &Gd<GeometryInstance3D>) -> Aabb {
    convert::bounds(Some(node.get_custom_aabb()).filter(|own| own.has_surface()).unwrap_or_else(|| node.get_aabb()))
}

impl Part {
    /// The cost of [`Self::nodes`].
    pub fn work(&self) -> Work {
        match &self.geometry {
            Geometry::Instances(transforms) => Work(Task::Nodes, 6 + transforms.len() / 32),
            Geometry::Surfaces(meshes) => Work(Task::Mesh, meshes.iter().map(|mesh| mesh.positions.len()).sum()),
        }
    }

    /// For each of the group's `originals`, a node that draws this part of that original, or None if the part has none of it.
    pub fn nodes(&self, originals: &[Gd<GeometryInstance3D>]) -> Vec<Option<Gd<GeometryInstance3D>>> {
        let mut surfaces_done = 0;
        let each = originals.iter().map(|original| {
            let (mut node, range_offset) = match &self.geometry {
                Geometry::Instances(transforms) => {
                    let whole = drawn_bounds(original);
                    (batch_node(original, transforms)?, (self.bounds.size().length() - whole.size().length()) / 2.0)
                }
                Geometry::Surfaces(meshes) => (mesh_node(original, meshes, &mut surfaces_done)?, 0.0),
            };
            // Ranges are measured to the middle of the bounds, so every LOD of a part needs the same box.
            node.set_custom_aabb(convert::aabb(self.bounds));
            let ranges = [original.get_visibility_range_begin(), original.get_visibility_range_end()];
            let [begin, end] = ranges.map(|range| if range > 0.0 { (range + range_offset).max(1.0) } else { 0.0 });
            node.set_visibility_range_begin(begin);
            node.set_visibility_range_end(end);
            Some(node)
        });
        each.collect()
    }
}

fn batch_node(original: &Gd<GeometryInstance3D>, transforms: &[Affine3A]) -> Option<Gd<GeometryInstance3D>> {
    let mesh = original.clone().try_cast::<MultiMeshInstance3D>().ok()?.get_multimesh()?.get_mesh()?;
    let mut node = MultiMeshInstance3D::new_alloc();
    node.set_multimesh(&crowds::multimesh(&mesh, transforms));
    Some(node.upcast())
}

/// `meshes` are the surfaces of all the originals. `done` counts those that belong to earlier ones.
fn mesh_node(original: &Gd<GeometryInstance3D>, meshes: &[Mesh], done: &mut usize) -> Option<Gd<GeometryInstance3D>> {
    let (whole, mut mesh) = (original.clone().try_cast::<MeshInstance3D>().ok()?.get_mesh()?, ArrayMesh::new_gd());
    for (surface, own) in (0..whole.get_surface_count()).zip(meshes.iter().skip(*done)) {
        *done += 1;
        if !own.triangles.is_empty() {
            let index = mesh.get_surface_count();
            mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays::surface(own, None));
            mesh.surface_set_material(index, whole.surface_get_material(surface).as_ref());
        }
    }
    (mesh.get_surface_count() > 0).then(|| {
        let mut node = MeshInstance3D::new_alloc();
        node.set_mesh(&mesh);
        node.upcast()
    })
}
