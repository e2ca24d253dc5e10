//! A host that is made of a scene's meshes. The first worker that needs a mesh decodes and indexes it.

use std::sync::{Arc, OnceLock};

use glam::{Affine3A, Vec3};
use rstar::{AABB, RTree};
use strewn_geometry::{Aabb, Rect};

use super::{Face, Host, Index, entry, rect_under};

/// One surface of triangles, in the buffers that Godot's rendering server keeps.
pub struct PackedSurface {
    /// Positions come first: three floats each, or if it `is_compressed`, four 16-bit shares of `bounds`.
    pub vertices: Box<dyn AsRef<[u8]> + Send + Sync>,
    /// Empty with no colours. Otherwise each vertex's attributes start with its colour, as four bytes.
    pub colors: Box<dyn AsRef<[u8]> + Send + Sync>,
    /// Of two or four bytes each, clockwise. Empty if each three vertices are a triangle.
    pub indices: Box<dyn AsRef<[u8]> + Send + Sync>,
    /// How many vertices it has, and how many indices.
    pub counts: [usize; 2],
    /// See `vertices`.
    pub is_compressed: bool,
    /// Holds its vertices.
    pub bounds: Aabb,
}

impl PackedSurface {
    fn position(&self, index: usize) -> Option<Vec3> {
        let bytes = (*self.vertices).as_ref();
        if self.is_compressed {
            let shares = bytes.as_chunks::<8>().0.get(index)?.as_chunks().0;
            let share = Vec3::from([0, 1, 2].map(|axis| f32::from(u16::from_le_bytes(shares[axis])))) / 65535.0;
            return Some(self.bounds.min + share * self.bounds.size());
        }
        let floats = bytes.as_chunks::<12>().0.get(index)?.as_chunks().0;
        Some([0, 1, 2].map(|axis| f32::from_le_bytes(floats[axis])).into())
    }

    fn face_count(&self) -> usize {
        self.counts[usize::from(self.counts[1] > 0)] / 3
    }

    /// None if it is not finite, or names no vertex.
    fn face(&self, number: usize, transform: &Affine3A) -> Option<Face> {
        let (indices, colors) = ((*self.indices).as_ref(), (*self.colors).as_ref());
        let index = |corner: usize| match indices.len().checked_div(self.counts[1]) {
            Some(width) => {
                indices[corner * width..][..width].iter().rev().fold(0, |all, &byte| all << 8 | usize::from(byte))
            }
            None => corner,
        };
        let order = if transform.matrix3.determinant() < 0.0 { [0, 1, 2] } else { [0, 2, 1] };
        let indices = order.map(|corner| index(number * 3 + corner));
        let [a, b, c] = indices.map(|index| self.position(index).filter(|_| index < self.counts[0]));
        let corners = [a?, b?, c?].map(|at| transform.transform_point3(at));
        let color =
            |index: usize| colors[colors.len() / self.counts[0] * index..].first_chunk().copied().unwrap_or([255; 4]);
        corners.iter().all(|at| at.is_finite()).then(|| Face { corners, colors: indices.map(color) })
    }
}

/// A surface, with its transform and an index of its faces.
type Instance = (Arc<PackedSurface>, Affine3A, OnceLock<Index<u32>>);

/// Copies of some surfaces.
pub struct MeshHost {
    instances: Vec<Instance>,
    index: OnceLock<Index<usize>>,
    bounds: Aabb,
}

impl MeshHost {
    /// Each surface has a transform into the host's space. This reads none of their triangles.
    pub fn new(surfaces: Vec<(Arc<PackedSurface>, Affine3A)>) -> Self {
        let bounds =
            surfaces.iter().map(|(own, transform)| own.bounds.transformed(transform)).fold(Aabb::EMPTY, Aabb::union);
        let instances =
            surfaces.into_iter().map(|(surface, transform)| (surface, transform, OnceLock::new())).collect();
        Self { instances, index: OnceLock::new(), bounds }
    }
}

impl Host for MeshHost {
    fn bounds(&self) -> Aabb {
        self.bounds
    }

    fn faces(&self, rect: Rect) -> Vec<Face> {
        let index = self.index.get_or_init(|| {
            let bounds = self.instances.iter().map(|(own, transform, _)| own.bounds.transformed(transform).grown(0.01));
            RTree::bulk_load(bounds.zip(0..).map(|(own, number)| entry(rect_under(own), number)).collect())
        });
        let area = AABB::from_corners(rect.min.into(), rect.max.into());
        let faces_of = |(surface, transform, faces): &'_ Instance| {
            let all = (0..surface.face_count())
                .filter_map(|number| Some(entry(surface.face(number, transform)?.rect(), number as u32)));
            let near = faces.get_or_init(|| RTree::bulk_load(all.collect())).locate_in_envelope_intersecting(&area);
            near.filter_map(|own| surface.face(own.data as usize, transform)).collect::<Vec<_>>()
        };
        index.locate_in_envelope_intersecting(&area).flat_map(|own| faces_of(&self.instances[own.data])).collect()
    }
}
