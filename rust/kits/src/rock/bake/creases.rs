//! Finds the edges of the mesh near a place, so that the maps can round and bleach them.

use glam::Vec3;
use rustc_hash::FxHashMap;
use strewn_geometry::simd::Vectors;
use strewn_geometry::{Aabb, triangle};

use super::BATCH;
use super::boxes::Boxes;

struct Edge {
    ends: [Vec3; 2],
    /// Dotted with a step from its first end, this gives the fraction of its length.
    per_length: Vec3,
    /// Midway between those of its faces.
    normal: Vec3,
    /// From 0 for flat to 1 for a right angle. Negative in a hollow.
    sharpness: f32,
}

/// The effect of nearby edges on one point.
pub struct Crease {
    /// Adding this to the point's normal rounds the edges.
    pub rounding: Vec3,
    /// 1 on a sharp outer edge, and 0 away from any.
    pub ridge: f32,
    /// The same for inner edges.
    pub groove: f32,
}

/// The effect of nearby edges on a batch of points.
pub struct CreaseBatch {
    rounding: Vectors<BATCH>,
    /// The sum of the edges' pulls, the ridge and the groove.
    sums: Vectors<BATCH>,
}

impl CreaseBatch {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Crease {
        let Vec3 { x: pull, y: ridge, z: groove } = self.sums.get(lane);
        Crease { rounding: self.rounding.get(lane) * pull.max(1.0).recip(), ridge, groove }
    }
}

pub struct Creases {
    edges: Vec<Edge>,
    /// The edges within `width` of each face.
    nearby: Vec<Vec<u32>>,
    width: f32,
}

impl Creases {
    pub fn new(faces: &[[Vec3; 3]], width: f32) -> Self {
        let (mut edges, mut waiting) = (Vec::new(), FxHashMap::default());
        for face @ &[a, b, c] in faces {
            let normal = triangle::doubled_area(*face).normalize_or(Vec3::Y);
            for ends @ [from, to] in [[a, b], [b, c], [c, a]] {
                let [start, end] = ends.map(|at| at.to_array().map(f32::to_bits));
                let Some(other) = waiting.remove(&(end, start)) else {
                    waiting.insert((start, end), normal);
                    continue;
                };
                let sharpness = strewn_geometry::smoothstep(0.97, 0.55, normal.dot(other));
                if sharpness > 0.02 {
                    let sharpness = sharpness.copysign(normal.cross(other).dot(to - from));
                    edges.push(Edge {
                        ends,
                        per_length: (to - from) / from.distance_squared(to),
                        normal: (normal + other).normalize_or(normal),
                        sharpness,
                    });
                }
            }
        }
        let reaches = Boxes::new(edges.iter().map(|edge| Aabb::around(edge.ends).grown(width)).collect());
        let near = |&face: &[Vec3; 3]| {
            let (bounds, normal) = (Aabb::around(face), triangle::doubled_area(face).normalize_or(Vec3::Y));
            let close = |&index: &u32| {
                let [from, to] = edges[index as usize].ends.map(|end| (end - face[0]).dot(normal));
                let beyond = |side: usize| {
                    let outward = (face[(side + 1) % 3] - face[side]).cross(normal).normalize_or_zero();
                    edges[index as usize].ends.iter().all(|&end| (end - face[side]).dot(outward) > width * 1.2)
                };
                from.min(to) < width && from.max(to) > -width && !(0..3).any(beyond)
            };
            reaches.touching(bounds).into_iter().filter(close).collect()
        };
        Self { nearby: faces.iter().map(near).collect(), edges, width }
    }

    /// The edges that may be near any place on that face.
    pub fn beside(&self, face: usize) -> &[u32] {
        &self.nearby[face]
    }

    /// For places that face `normals`, and are near no edges but `edges`.
    #[inline(always)]
    pub fn near(&self, edges: &[u32], places: &Vectors<BATCH>, normals: &Vectors<BATCH>) -> CreaseBatch {
        let (mut batch, per_width) = (CreaseBatch { rounding: Vectors::ZERO, sums: Vectors::ZERO }, self.width.recip());
        for &index in edges {
            let Edge { ends, per_length, normal, sharpness } = self.edges[index as usize];
            let strength = sharpness.clamp(0.0, 0.3) / 0.3;
            for lane in 0..BATCH {
                let from = places.get(lane) - ends[0];
                let squared = (from - (ends[1] - ends[0]) * from.dot(per_length).clamp(0.0, 1.0)).length_squared();
                let nearness = (1.0 - squared.sqrt() * per_width).max(0.0);
                let (pull, sums) = (nearness * nearness * strength, batch.sums.get(lane));
                batch.rounding.set(lane, batch.rounding.get(lane) + (normal - normals.get(lane)) * pull);
                let ridge = nearness * sharpness;
                batch.sums.set(lane, Vec3::new(sums.x + pull, sums.y.max(ridge), sums.z.max(-ridge)));
            }
        }
        batch
    }
}
