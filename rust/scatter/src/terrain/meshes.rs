//! Rasterises triangles into a tile: each vertex takes the height of the highest triangle over it.

use std::sync::{Arc, OnceLock};

use glam::{Affine3A, DVec2, DVec3, Vec3, Vec3Swizzles};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::{Fill, Square, TILE_QUADS, TILE_SIDE, Tile};
use crate::limits;

/// A vertex this many metres outside a triangle is still on it, so that none falls between two meshes.
const SLACK: f64 = 0.002;

/// One surface of a mesh, with its transform.
pub struct Sheet {
    positions: Arc<Vec<Vec3>>,
    /// None if each three positions are a triangle.
    indices: Option<Arc<Vec<i32>>>,
    transform: Affine3A,
    /// Triangle numbers by bounding rectangle. The first worker that needs the tree builds it.
    index: OnceLock<RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>>,
}

impl Sheet {
    /// Triangles that are not finite, or that name no position, are left out.
    pub fn new(positions: Vec<Vec3>, indices: Option<Vec<i32>>, transform: Affine3A) -> Arc<Self> {
        Arc::new(Self {
            positions: Arc::new(positions),
            indices: indices.map(Arc::new),
            transform,
            index: OnceLock::new(),
        })
    }

    /// The same triangles with another transform.
    pub fn moved(&self, transform: Affine3A) -> Arc<Self> {
        Arc::new(Self {
            positions: self.positions.clone(),
            indices: self.indices.clone(),
            transform,
            index: OnceLock::new(),
        })
    }

    /// Builds one tile of the ground that `surfaces` make together.
    pub fn fill(surfaces: Vec<Arc<Self>>, square: Square) -> Fill {
        Box::new(move || {
            let mut heights = vec![f32::NAN; TILE_SIDE * TILE_SIDE];
            let rect = square.rect().grown(SLACK);
            let area = AABB::from_corners(rect.min.to_array(), rect.max.to_array());
            for surface in &surfaces {
                let near = surface.index.get_or_init(|| surface.indexed()).locate_in_envelope_intersecting(&area);
                near.filter_map(|entry| surface.triangle(entry.data))
                    .for_each(|face| rasterise(&mut heights, square, face));
            }
            Tile::new(&heights, [])
        })
    }

    fn triangle(&self, number: usize) -> Option<[DVec3; 3]> {
        let corner = |place: usize| {
            let index = self.indices.as_ref().map_or(place, |indices| indices[place] as usize);
            let at = self.transform.transform_point3(*self.positions.get(index)?).as_dvec3();
            (at.is_finite() && at.y.abs() <= limits::HEIGHT.max).then_some(at)
        };
        Some([corner(number * 3)?, corner(number * 3 + 1)?, corner(number * 3 + 2)?])
    }

    fn indexed(&self) -> RTree<GeomWithData<Rectangle<[f64; 2]>, usize>> {
        let count = self.indices.as_deref().map_or(self.positions.len(), Vec::len) / 3;
        let entries = (0..count).filter_map(|number| {
            let [min, max] = corners(self.triangle(number)?);
            Some(GeomWithData::new(Rectangle::from_corners(min.to_array(), max.to_array()), number))
        });
        RTree::bulk_load(entries.collect())
    }
}

fn corners(face: [DVec3; 3]) -> [DVec2; 2] {
    let [a, b, c] = face.map(Vec3Swizzles::xz);
    [a.min(b).min(c), a.max(b).max(c)]
}

/// Lifts the vertices that are under `face` onto it. The order of faces does not matter.
fn rasterise(heights: &mut [f32], square: Square, face: [DVec3; 3]) {
    let flat = face.map(Vec3Swizzles::xz);
    let area = (flat[1] - flat[0]).perp_dot(flat[2] - flat[0]);
    if area.abs() < 1e-9 {
        return;
    }
    let edges = [1, 2, 0].map(|from| (flat[from], flat[(from + 1) % 3] - flat[from]));
    let least = edges.map(|(_, along)| -SLACK * along.length() / area.abs());
    let ([min, max], origin) = (corners(face), square.rect().min);
    let first = ((min - SLACK - origin) / square.spacing).ceil().as_ivec2().max(glam::IVec2::ZERO);
    let last = ((max + SLACK - origin) / square.spacing).floor().as_ivec2().min(glam::IVec2::splat(TILE_QUADS as i32));
    for (x, z) in (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| (x as usize, z as usize))) {
        let shares = DVec3::from(edges.map(|(from, along)| along.perp_dot(square.place(x, z) - from) / area));
        if shares.cmpge(least.into()).all() {
            let shares = shares.max(DVec3::ZERO);
            let height = shares.dot(face.map(|corner| corner.y).into()) / shares.element_sum();
            heights[z * TILE_SIDE + x] = heights[z * TILE_SIDE + x].max(height as f32);
        }
    }
}
