//! What a surface's indices draw.

use godot::classes::mesh::PrimitiveType;
use godot::classes::{Mesh, RenderingServer};
use godot::prelude::*;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Primitive {
    #[default]
    Triangles,
    Lines,
    Points,
}

impl Primitive {
    /// A strip counts as what it is made of.
    pub fn of(kind: PrimitiveType) -> Self {
        match kind {
            PrimitiveType::POINTS => Self::Points,
            PrimitiveType::LINES | PrimitiveType::LINE_STRIP => Self::Lines,
            _ => Self::Triangles,
        }
    }

    /// How many indices each has.
    pub fn corners(self) -> usize {
        3 - self as usize
    }
}

impl From<Primitive> for PrimitiveType {
    fn from(primitive: Primitive) -> Self {
        [Self::TRIANGLES, Self::LINES, Self::POINTS][primitive as usize]
    }
}

/// The kind of a `surface` of a `mesh` that is not an ArrayMesh, and so has no method to ask.
pub fn of_other(mesh: &Gd<Mesh>, surface: i32) -> PrimitiveType {
    let is_any = mesh.is_class("PointMesh") || mesh.is_class("ImmediateMesh");
    let kind = is_any.then(|| RenderingServer::singleton().mesh_get_surface(mesh.get_rid(), surface).get("primitive"));
    kind.flatten().and_then(|own| own.try_to().ok()).unwrap_or(PrimitiveType::TRIANGLES)
}

/// The `indices` of a surface of that `kind`, with a strip written out as a list. Strips cannot be joined.
pub fn listed(kind: PrimitiveType, indices: Vec<i32>) -> Vec<i32> {
    let triangle = |(number, &[a, b, c]): (usize, &[i32; 3])| if number % 2 == 0 { [a, b, c] } else { [b, a, c] };
    match kind {
        PrimitiveType::LINE_STRIP => indices.windows(2).flatten().copied().collect(),
        PrimitiveType::TRIANGLE_STRIP => indices.array_windows().enumerate().flat_map(triangle).collect(),
        _ => indices,
    }
}
