//! Converts a model's collision shapes.

use glam::{Affine3A, Vec3};
use godot::classes::{
    BoxShape3D, CapsuleShape3D, ConcavePolygonShape3D, ConvexPolygonShape3D, CylinderShape3D, Shape3D, SphereShape3D,
};
use godot::prelude::*;
use strewn_geometry::{Shape, outermost};
use strewn_kits::model::rings;

use super::scene::FARTHEST;
use crate::convert;

const MOST_SHAPES: usize = 256;
/// The most triangles in one concave shape.
const MOST_FACES: usize = 50_000;

/// The points of a convex shape.
fn points(shape: &Gd<Shape3D>) -> Option<Vec<Vec3>> {
    let listed = |points: PackedVector3Array| points.as_slice().iter().copied().map(convert::vec3).collect();
    let capsule = |radius: f32, half: f32| {
        let cap = [(0.0, 1.0), (0.5, 0.866), (0.866, 0.5), (1.0, 0.0)]
            .map(|(up, out)| (half - radius + up * radius, out * radius));
        rings(cap.into_iter().flat_map(|(y, out)| [(y, out), (-y, out)]))
    };
    godot::classes::match_class! { shape.clone(),
        hull @ ConvexPolygonShape3D => Some(listed(hull.get_points())),
        post @ CylinderShape3D => Some(rings([-0.5, 0.5].map(|end| (end * post.get_height(), post.get_radius())))),
        pill @ CapsuleShape3D => Some(capsule(pill.get_radius(), pill.get_height() / 2.0)),
        ball @ SphereShape3D => Some(capsule(ball.get_radius(), ball.get_radius())),
        cuboid @ BoxShape3D => Some(Shape::Cuboid { size: convert::vec3(cuboid.get_size()), place: Affine3A::IDENTITY }.faces().concat()),
        _ => None,
    }
}

fn concave(shape: &Gd<ConcavePolygonShape3D>, transform: &Affine3A) -> Result<Shape, String> {
    let corners: Vec<Vec3> =
        shape.get_faces().as_slice().iter().map(|&at| transform.transform_point3(convert::vec3(at))).collect();
    let is_mirrored = transform.matrix3.determinant() < 0.0;
    let mut faces: Vec<_> =
        corners.as_chunks().0.iter().map(|&face| if is_mirrored { face } else { convert::flipped(face) }).collect();
    if !(1..=MOST_FACES).contains(&faces.len()) || !corners.iter().all(|at| at.length() < FARTHEST) {
        let limit = format!("it must have from 1 to {MOST_FACES}, within {FARTHEST} m of its origin");
        return Err(format!("the model's ConcavePolygonShape3D has {} triangles: {limit}", faces.len()));
    }
    if shape.is_backface_collision_enabled() {
        faces.extend(faces.clone().into_iter().map(convert::flipped));
    }
    Ok(Shape::Concave(faces))
}

/// Each of `shapes` with its transform baked in, for which a convex one becomes a hull.
pub fn convert(shapes: &[(Gd<Shape3D>, Affine3A)]) -> Result<Vec<Shape>, String> {
    if shapes.len() > MOST_SHAPES {
        return Err(format!("the model has {} collision shapes: it may have up to {MOST_SHAPES}", shapes.len()));
    }
    let one = |(shape, transform): &(Gd<Shape3D>, Affine3A)| {
        if let Ok(mesh) = shape.clone().try_cast() {
            return concave(&mesh, transform);
        }
        let moved: Vec<Vec3> = points(shape).into_iter().flatten().map(|at| transform.transform_point3(at)).collect();
        let hull = moved.iter().all(|at| at.length() < FARTHEST).then(|| Shape::Hull(outermost(&moved)));
        hull.filter(|hull| hull.faces().len() >= 4).ok_or_else(|| {
            let class = shape.get_class();
            format!("the model's {class} cannot be made a convex solid. Remove it, or set collision to another choice")
        })
    };
    shapes.iter().map(one).collect()
}
