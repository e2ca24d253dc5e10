//! Indexed triangle meshes and their bounds.

use glam::{Affine3A, Vec3};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The low corner.
    pub min: Vec3,
    /// The high corner.
    pub max: Vec3,
}

impl Aabb {
    /// Holds nothing, and adds nothing to a union.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The least box round `points`.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    /// The least box round both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Larger by `margin` on every side.
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The middle.
    #[inline]
    pub fn centre(self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// Whether `point` is inside or on a face.
    pub fn contains(self, point: Vec3) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }

    /// The least box round this one after `transform`.
    #[inline]
    pub fn transformed(self, transform: &Affine3A) -> Self {
        let centre = transform.transform_point3(self.centre());
        let half = transform.matrix3.abs() * ((self.max - self.min) * 0.5);
        Self { min: centre - half, max: centre + half }
    }
}

/// One surface. Front faces are anticlockwise.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// One for each vertex.
    pub positions: Vec<Vec3>,
    /// One for each vertex, of unit length.
    pub normals: Vec<Vec3>,
    /// One for each vertex, in sRGB.
    pub colors: Vec<Vec3>,
    /// Indices into the vertex lists.
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// Adds a vertex and returns its index.
    pub fn push_vertex(&mut self, position: Vec3, normal: Vec3, color: Vec3) -> u32 {
        self.positions.push(position);
        self.normals.push(normal.normalize_or(Vec3::Y));
        self.colors.push(color);
        self.positions.len() as u32 - 1
    }

    /// Adds a flat convex polygon with vertices of its own.
    pub fn push_face(&mut self, corners: &[Vec3], color: Vec3) {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        let first = self.positions.len() as u32;
        for &corner in corners {
            self.push_vertex(corner, normal, color);
        }
        self.triangles.extend((2..corners.len() as u32).map(|next| [first, first + next - 1, first + next]));
    }

    /// Adds all of `other`.
    pub fn append(&mut self, other: Self) {
        let first = self.positions.len() as u32;
        self.positions.extend(other.positions);
        self.normals.extend(other.normals);
        self.colors.extend(other.colors);
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|index| index + first)));
    }

    /// Gives each vertex a new normal and colour from its position, normal and colour.
    pub fn shade(&mut self, mut shade: impl FnMut(Vec3, Vec3, Vec3) -> (Vec3, Vec3)) {
        for ((&position, normal), color) in self.positions.iter().zip(&mut self.normals).zip(&mut self.colors) {
            let shaded = shade(position, *normal, *color);
            (*normal, *color) = (shaded.0.normalize_or(Vec3::Y), shaded.1.clamp(Vec3::ZERO, Vec3::ONE));
        }
    }

    /// The least box round the vertices.
    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.positions.iter().copied())
    }
}
