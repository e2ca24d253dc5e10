//! Collision shapes, and the lines that show them.

use godot::classes::base_material_3d::{Flags, ShadingMode};
use godot::classes::{BoxShape3D, ConcavePolygonShape3D, ConvexPolygonShape3D, Material, Shape3D, StandardMaterial3D};
use godot::prelude::*;
use strewn_geometry::Shape;
use strewn_runtime::{Task, Work};

use crate::convert;

pub fn shape(shape: &Shape) -> Gd<Shape3D> {
    match shape {
        Shape::Cuboid { size, .. } => {
            let mut shape = BoxShape3D::new_gd();
            shape.set_size(convert::vector3(*size));
            shape.upcast()
        }
        Shape::Hull(points) => {
            let mut shape = ConvexPolygonShape3D::new_gd();
            shape.set_points(&points.iter().copied().map(convert::vector3).collect());
            shape.upcast()
        }
        Shape::Concave(faces) => trimesh(faces).upcast(),
    }
}

/// What [`shape`] costs.
pub fn work(shape: &Shape) -> Work {
    match shape {
        Shape::Cuboid { .. } => Work(Task::Shape, 0),
        Shape::Hull(points) => Work(Task::Shape, points.len()),
        Shape::Concave(faces) => Work(Task::Trimesh, faces.len()),
    }
}

/// The ends of a line along each edge.
pub fn edges(shape: &Gd<Shape3D>) -> Vec<Vector3> {
    let lines = shape.clone().get_debug_mesh().and_then(|mesh| mesh.surface_get_arrays(0).get(0));
    lines.and_then(|lines| lines.try_to::<PackedVector3Array>().ok()).unwrap_or_default().to_vec()
}

pub fn outline_material() -> Gd<Material> {
    let mut material = StandardMaterial3D::new_gd();
    material.set_shading_mode(ShadingMode::UNSHADED);
    material.set_flag(Flags::DISABLE_DEPTH_TEST, true);
    material.set_albedo(Color::CYAN);
    material.upcast()
}

/// A concave shape of anticlockwise `faces`.
pub fn trimesh(faces: &[[glam::Vec3; 3]]) -> Gd<ConcavePolygonShape3D> {
    let corners: Vec<_> = faces.iter().copied().flat_map(convert::flipped).map(convert::vector3).collect();
    let mut shape = ConcavePolygonShape3D::new_gd();
    shape.set_faces(&corners.into());
    shape
}
