//! Convex solids, made by clipping a box with one plane at a time.
//!
//! Exactly three planes meet at each corner. So a corner is stored as three planes, and the faces follow from the corners.

use glam::{DAffine3, DVec3};

use crate::Aabb;

/// A plane, and the half of space behind it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// Of unit length, pointing out.
    pub normal: DVec3,
    /// How far the plane is from the origin, along `normal`.
    pub offset: f64,
}

impl Plane {
    /// The plane through `point` that faces `direction`.
    pub fn through(point: DVec3, direction: DVec3) -> Self {
        let normal = direction.normalize_or(DVec3::Y);
        Self { normal, offset: normal.dot(point) }
    }

    /// The signed distance of `point` in front of the plane.
    #[inline]
    pub fn height(self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }

    /// Moved forward by `distance`.
    pub fn advanced(self, distance: f64) -> Self {
        Self { offset: self.offset + distance, ..self }
    }

    /// Facing the other way.
    pub fn reversed(self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }
}

#[derive(Clone, Copy, Debug)]
struct Corner {
    /// Anticlockwise from outside.
    planes: [u16; 3],
    at: DVec3,
}

impl Corner {
    /// The two planes of each edge at this corner. The corner at the edge's other end lists them in reverse order.
    fn edges(self) -> [[u16; 2]; 3] {
        let [a, b, c] = self.planes;
        [[a, b], [b, c], [c, a]]
    }
}

/// A convex solid, which may be empty.
#[derive(Clone, Debug)]
pub struct Convex {
    planes: Vec<Plane>,
    corners: Vec<Corner>,
}

impl Convex {
    /// The box from `min` to `max`.
    pub fn cuboid(min: DVec3, max: DVec3) -> Self {
        let planes = DVec3::AXES.into_iter().flat_map(|axis| [Plane::through(min, -axis), Plane::through(max, axis)]);
        let corner = |bits: u16| {
            let [x, y, z] = [bits & 1, bits >> 1 & 1, bits >> 2];
            let planes = if (x + y + z) % 2 == 1 { [x, 2 + y, 4 + z] } else { [x, 4 + z, 2 + y] };
            Corner { planes, at: DVec3::select([x == 1, y == 1, z == 1].into(), max, min) }
        };
        Self { planes: planes.collect(), corners: (0..8).map(corner).collect() }
    }

    /// Whether the whole solid has been cut away.
    pub fn is_empty(&self) -> bool {
        self.corners.is_empty()
    }

    /// Removes what is in front of `plane`.
    pub fn cut(&mut self, plane: Plane) {
        // A cut through a corner would leave two corners at one place.
        const GRAZE: f64 = 1e-9;
        if self.corners().all(|at| plane.height(at) <= GRAZE) {
            return;
        }
        let new = self.planes.len() as u16;
        self.planes.push(plane);
        let (gone, mut kept): (Vec<Corner>, Vec<Corner>) =
            self.corners.iter().partition(|corner| plane.height(corner.at) > -GRAZE);
        let old = kept.len();
        for (corner, [a, b]) in gone.iter().flat_map(|corner| corner.edges().map(|edge| (corner, edge))) {
            if let Some(other) = kept[..old].iter().find(|other| other.edges().contains(&[b, a])) {
                let (inside, outside) = (plane.height(other.at), plane.height(corner.at).max(0.0));
                kept.push(Corner { planes: [a, b, new], at: other.at.lerp(corner.at, inside / (inside - outside)) });
            }
        }
        self.corners = kept;
    }

    /// Whether `point` is inside.
    #[inline]
    pub fn contains(&self, point: DVec3) -> bool {
        !self.is_empty() && self.planes.iter().all(|plane| plane.height(point) <= 0.0)
    }

    /// Its corners.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = DVec3> + Clone {
        self.corners.iter().map(|corner| corner.at)
    }

    /// Each edge once: its ends, and the planes that meet along it.
    pub fn edges(&self) -> impl Iterator<Item = ([DVec3; 2], [Plane; 2])> {
        let directed = self.corners.iter().flat_map(|corner| corner.edges().map(|edge| (corner.at, edge)));
        directed.filter(|(_, [a, b])| a < b).filter_map(|(at, [a, b])| {
            let other = self.corners.iter().find(|other| other.edges().contains(&[b, a]))?;
            Some(([at, other.at], [a, b].map(|index| self.planes[usize::from(index)])))
        })
    }

    /// The mean of its corners.
    pub fn middle(&self) -> DVec3 {
        self.corners().sum::<DVec3>() / self.corners.len() as f64
    }

    /// The least and the greatest of `direction` dotted with its points.
    pub fn span(&self, direction: DVec3) -> (f64, f64) {
        let along = self.corners().map(|at| at.dot(direction));
        along.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)))
    }

    /// The solid's least extent along any face normal.
    pub fn thickness(&self) -> f64 {
        let behind = |plane: u16| self.planes[usize::from(plane)];
        self.used_planes()
            .into_iter()
            .map(behind)
            .map(|plane| plane.offset - self.span(plane.normal).0)
            .fold(f64::INFINITY, f64::min)
    }

    /// The bounding box of it.
    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.corners().map(|at| at.as_vec3()))
    }

    /// Moves the solid by `transform`, which must not mirror.
    pub fn transform(&mut self, transform: &DAffine3) {
        let normals = transform.matrix3.inverse().transpose();
        for plane in &mut self.planes {
            *plane = Plane::through(transform.transform_point3(plane.normal * plane.offset), normals * plane.normal);
        }
        for corner in &mut self.corners {
            corner.at = transform.transform_point3(corner.at);
        }
    }

    /// A copy with each plane moved inwards by `depth(plane index)`.
    pub(crate) fn shrunk(&self, depth: impl Fn(usize) -> f64) -> Self {
        let bounds = self.bounds().grown(self.bounds().size().max_element());
        let mut shrunk = Self::cuboid(bounds.min.as_dvec3(), bounds.max.as_dvec3());
        for number in self.used_planes() {
            shrunk.cut(self.planes[usize::from(number)].advanced(-depth(number.into())));
        }
        shrunk
    }

    fn used_planes(&self) -> Vec<u16> {
        (0..self.planes.len() as u16)
            .filter(|plane| self.corners.iter().any(|corner| corner.planes.contains(plane)))
            .collect()
    }

    /// Each face's plane and corners, anticlockwise. With each corner is the index of the face across the next edge.
    pub fn faces(&self) -> Vec<(Plane, Vec<(DVec3, usize)>)> {
        let used = self.used_planes();
        let face = |&face: &u16| {
            // Each corner, with the planes of the sides that lead to it and away from it.
            let turns: Vec<(DVec3, u16, u16)> = (self.corners.iter())
                .filter_map(|corner| {
                    let place = corner.planes.iter().position(|&plane| plane == face)?;
                    Some((corner.at, corner.planes[(place + 1) % 3], corner.planes[(place + 2) % 3]))
                })
                .collect();
            let ring = std::iter::successors(turns.first(), |turn| turns.iter().find(|other| other.1 == turn.2));
            let ring = ring.take(turns.len()).map(|turn| (turn.0, used.partition_point(|&plane| plane < turn.2)));
            (self.planes[usize::from(face)], ring.collect())
        };
        used.iter().map(face).collect()
    }
}
