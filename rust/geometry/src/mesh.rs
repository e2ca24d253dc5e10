//! Indexed triangle meshes and their bounds.

use std::ops::Range;

use glam::{Affine3A, Vec2, Vec3, Vec4};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The low corner.
    pub min: Vec3,
    /// The high corner.
    pub max: Vec3,
}

impl Aabb {
    /// The empty box, which adds nothing to a union.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The bounding box of `points`.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    /// The bounding box of both.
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

    /// Its width, height and depth.
    #[inline]
    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    /// Whether the two share a point.
    #[inline]
    pub fn touches(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    /// Whether `point` is inside or on a face.
    pub fn contains(self, point: Vec3) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }

    /// The bounding box of this box after `transform`.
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
    /// One for each vertex, in sRGB, or none if its colour is all in a texture.
    pub colors: Vec<Vec3>,
    /// One for each vertex, or none. The origin is a texture's top left corner.
    pub uvs: Vec<Vec2>,
    /// One for each of `uvs`, pointing along u. The bitangent is `normal.cross(tangent) * w`.
    pub tangents: Vec<Vec4>,
    /// One for each vertex, or none: its wind amplitudes in metres, with sway in x and flutter in y. Uploaded as UV2.
    pub sways: Vec<Vec2>,
    /// One for each of `sways`, from -1 to 1, uploaded as vertex alpha. For a plant it is the mask of the meat (a
    /// blight), and for a prop it encodes the kind of motion.
    pub alphas: Vec<f32>,
    /// A plant's year, which every vertex carries in `CUSTOM0`.
    pub seasons: Option<crate::Seasons>,
    /// Indices into the vertex lists.
    pub triangles: Vec<[u32; 3]>,
    /// The ranges of triangles that are open surfaces and not watertight, such as leaf cards. All others belong to closed solids.
    pub sheets: Vec<Range<usize>>,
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

    /// Frees the room that its lists have grown but not used.
    pub fn shrink_to_fit(&mut self) {
        [&mut self.positions, &mut self.normals, &mut self.colors].into_iter().for_each(Vec::shrink_to_fit);
        [&mut self.uvs, &mut self.sways].into_iter().for_each(Vec::shrink_to_fit);
        self.tangents.shrink_to_fit();
        self.alphas.shrink_to_fit();
        self.triangles.shrink_to_fit();
    }

    /// Adds all of `other`.
    pub fn append(&mut self, other: Self) {
        let first = self.positions.len() as u32;
        self.positions.extend(other.positions);
        self.normals.extend(other.normals);
        self.colors.extend(other.colors);
        self.uvs.extend(other.uvs);
        self.tangents.extend(other.tangents);
        self.sways.extend(other.sways);
        self.alphas.extend(other.alphas);
        self.seasons = self.seasons.or(other.seasons);
        let before = self.triangles.len();
        self.sheets.extend(other.sheets.iter().map(|sheet| sheet.start + before..sheet.end + before));
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|index| index + first)));
    }

    /// The same mesh, with every triangle marked as open on purpose.
    pub fn into_sheet(self) -> Self {
        Self { sheets: std::iter::once(0..self.triangles.len()).collect(), ..self }
    }

    /// The corners of each triangle.
    pub fn faces(&self) -> impl ExactSizeIterator<Item = [Vec3; 3]> + Clone {
        self.triangles.iter().map(|triangle| triangle.map(|index| self.positions[index as usize]))
    }

    /// Gives each vertex a new normal and colour from its position, normal and colour.
    pub fn shade(&mut self, mut shade: impl FnMut(Vec3, Vec3, Vec3) -> (Vec3, Vec3)) {
        for ((&position, normal), color) in self.positions.iter().zip(&mut self.normals).zip(&mut self.colors) {
            let shaded = shade(position, *normal, *color);
            (*normal, *color) = (shaded.0.normalize_or(Vec3::Y), shaded.1.clamp(Vec3::ZERO, Vec3::ONE));
        }
    }

    /// The bounding box of the vertices.
    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.positions.iter().copied())
    }
}
