//! Between the core's maths types and Godot's.

use glam::{Affine3A, DVec2, DVec3, IVec2, Vec3};
use godot::prelude::*;

pub fn vector3(v: Vec3) -> Vector3 {
    Vector3::new(v.x, v.y, v.z)
}

pub fn vec3(v: Vector3) -> Vec3 {
    Vec3::new(v.x, v.y, v.z)
}

pub fn vector2i(v: IVec2) -> Vector2i {
    Vector2i::new(v.x, v.y)
}

pub fn ivec2(v: Vector2i) -> IVec2 {
    IVec2::new(v.x, v.y)
}

pub fn rect2(rect: strewn_geometry::Rect) -> Rect2 {
    let [corner, size] = [rect.min, rect.size()].map(|own| Vector2::new(own.x as f32, own.y as f32));
    Rect2::new(corner, size)
}

pub fn dvec2(v: Vector2) -> DVec2 {
    DVec2::new(v.x.into(), v.y.into())
}

/// A point's place on the ground plane.
pub fn ground_point(v: Vector3) -> DVec2 {
    DVec2::new(v.x.into(), v.z.into())
}

pub fn rgb(color: Color) -> Vec3 {
    Vec3::new(color.r, color.g, color.b)
}

pub fn color(rgb: Vec3) -> Color {
    Color::from_rgb(rgb.x, rgb.y, rgb.z)
}

pub fn transform(t: &Affine3A) -> Transform3D {
    let [x, y, z, origin] = [t.x_axis, t.y_axis, t.z_axis, t.translation].map(|column| vector3(column.into()));
    Transform3D::from_cols(x, y, z, origin)
}

pub fn translation(origin: DVec3) -> Transform3D {
    Transform3D::new(Basis::IDENTITY, vector3(origin.as_vec3()))
}

pub fn aabb(bounds: strewn_geometry::Aabb) -> Aabb {
    Aabb::new(vector3(bounds.min), vector3(bounds.max - bounds.min))
}

pub fn bounds(aabb: Aabb) -> strewn_geometry::Aabb {
    strewn_geometry::Aabb { min: vec3(aabb.position), max: vec3(aabb.end()) }
}

/// The core's front faces are anticlockwise, and Godot's are clockwise.
pub fn flipped<T>([a, b, c]: [T; 3]) -> [T; 3] {
    [a, c, b]
}

/// The number as it would be written, so that the inspector shows 0.55 and not 0.550000012.
pub fn widened(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}

pub fn affine(t: &Transform3D) -> Affine3A {
    let [x, y, z] = [t.basis.col_a(), t.basis.col_b(), t.basis.col_c()].map(vec3);
    Affine3A::from_mat3_translation(glam::Mat3::from_cols(x, y, z), vec3(t.origin))
}

/// The error names the argument as `rect`.
pub fn checked_rect(rect: Rect2) -> Result<strewn_geometry::Rect, String> {
    if !rect.is_finite() || rect.size.x < 0.0 || rect.size.y < 0.0 {
        return Err(format!("rect cannot be {rect}: it must be finite, with no negative size"));
    }
    Ok(strewn_geometry::Rect { min: dvec2(rect.position), max: dvec2(rect.position) + dvec2(rect.size) })
}

/// The ground under a box.
pub fn shadow(bounds: Aabb) -> strewn_geometry::Rect {
    let bounds = bounds.abs();
    strewn_geometry::Rect { min: ground_point(bounds.position), max: ground_point(bounds.end()) }
}

/// What a method returns for saved bytes that it cannot read.
pub fn error_code(error: &strewn_geometry::envelope::EnvelopeError) -> godot::global::Error {
    match error {
        strewn_geometry::envelope::EnvelopeError::Damaged(_) => godot::global::Error::ERR_FILE_CORRUPT,
        _ => godot::global::Error::ERR_FILE_UNRECOGNIZED,
    }
}

/// The object with an `id` that the core has held, unless it has been freed.
pub fn object<T: GodotClass>(id: i64) -> Option<Gd<T>> {
    Gd::try_from_instance_id(InstanceId::try_from_i64(id)?).ok()
}
