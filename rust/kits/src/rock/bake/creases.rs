//! Finds the edges of the mesh near a place, so that the maps can round and bleach them.

use std::collections::BTreeMap;

use glam::Vec3;
use strewn_geometry::{Aabb, triangle};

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
#[derive(Default)]
pub struct Crease {
    /// Adding this to the point's normal rounds the edges.
    pub rounding: Vec3,
    /// 1 on a sharp outer edge, and 0 away from any.
    pub ridge: f32,
    /// The same for inner edges.
    pub groove: f32,
}

pub struct Creases {
    edges: Vec<Edge>,
    /// The edges within `width` of each face.
    nearby: Vec<Vec<u32>>,
    width: f32,
}

impl Creases {
    pub fn new(faces: &[[Vec3; 3]], width: f32) -> Self {
        let (mut edges, mut waiting) = (Vec::new(), BTreeMap::new());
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
        let reaches: Vec<Aabb> = edges.iter().map(|edge| Aabb::around(edge.ends).grown(width)).collect();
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
            (0..)
                .zip(&reaches)
                .filter(|(_, reach)| reach.touches(bounds))
                .map(|(index, _)| index)
                .filter(close)
                .collect()
        };
        Self { nearby: faces.iter().map(near).collect(), edges, width }
    }

    /// For a place on that face, which faces `normal`.
    #[inline]
    pub fn near(&self, face: usize, at: Vec3, normal: Vec3) -> Crease {
        let (mut crease, mut total) = (Crease::default(), 0.0);
        for edge in self.nearby[face].iter().map(|&index| &self.edges[index as usize]) {
            let from = at - edge.ends[0];
            let squared =
                (from - (edge.ends[1] - edge.ends[0]) * from.dot(edge.per_length).clamp(0.0, 1.0)).length_squared();
            if squared < self.width * self.width {
                let nearness = 1.0 - squared.sqrt() / self.width;
                let pull = nearness * nearness * edge.sharpness.clamp(0.0, 0.3) / 0.3;
                (crease.rounding, total) = (crease.rounding + (edge.normal - normal) * pull, total + pull);
                crease.ridge = crease.ridge.max(nearness * edge.sharpness);
                crease.groove = crease.groove.max(-nearness * edge.sharpness);
            }
        }
        crease.rounding /= f32::max(total, 1.0);
        crease
    }
}
