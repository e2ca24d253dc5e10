//! A design as a list of convex solids, each of which is filled or cut out in its turn.

use glam::{DAffine3, DQuat, DVec3, EulerRot, Vec3, dvec3};
use strewn_geometry::Aabb;

use super::{Component, Design, Operation, Primitive};

/// A flat side of a brush.
pub struct Face {
    /// Anticlockwise from outside.
    pub corners: Vec<usize>,
    /// Its place among its shape's names.
    name: usize,
    /// Its place among its design's materials.
    pub material: usize,
}

/// A convex solid.
pub struct Brush {
    /// In its design's space.
    pub corners: Vec<DVec3>,
    pub(super) faces: Vec<Face>,
    /// Whether it is filled, and not cut out.
    pub is_solid: bool,
    /// Which it comes from.
    pub component: usize,
}

/// Degrees about X, Y and Z, as Godot takes them.
pub fn rotation(degrees: [f32; 3]) -> DQuat {
    let [x, y, z] = degrees.map(|own| f64::from(own).to_radians());
    DQuat::from_euler(EulerRot::YXZ, y, x, z)
}

/// A ring of corners and the same moved by `way`, with its two ends and then its sides.
fn extruded(ring: Vec<DVec3>, way: DVec3) -> (Vec<DVec3>, Vec<Vec<usize>>) {
    let count = ring.len();
    let sides = (0..count).map(|side| vec![side, (side + 1) % count, (side + 1) % count + count, side + count]);
    let faces = [(count..count * 2).collect(), (0..count).rev().collect()].into_iter().chain(sides).collect();
    ([ring.clone(), ring.into_iter().map(|at| at + way).collect()].concat(), faces)
}

impl Component {
    /// Where one of its copies is.
    pub fn place(&self, copy: u32) -> DAffine3 {
        let [position, step] = [self.position, self.step].map(|own| Vec3::from(own).as_dvec3());
        DAffine3::from_rotation_translation(rotation(self.turn), position + step * f64::from(copy))
    }

    /// In its own space, with each face moved out by `margin`, and the place of each face's name.
    fn form(&self, margin: f64) -> (Vec<DVec3>, Vec<Face>) {
        let inner = Vec3::from(self.size).as_dvec3() / 2.0;
        let half = inner + margin;
        let ((corners, faces), names): (_, &[usize]) = match self.shape {
            Primitive::Box => {
                let ring = [[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]].map(|[x, z]| dvec3(x, -1.0, z) * half);
                (extruded(ring.into(), DVec3::Y * half.y * 2.0), &[0, 1, 2, 4, 3, 5])
            }
            Primitive::Cylinder => {
                let angle = std::f64::consts::TAU / f64::from(self.sides);
                let rim = inner + margin / libm::cos(angle / 2.0);
                let corner = |side| libm::sincos(f64::from(side) * angle);
                let ring = (0..self.sides).map(corner).map(|(sin, cos)| dvec3(cos * rim.x, -half.y, -sin * rim.z));
                (extruded(ring.collect(), DVec3::Y * half.y * 2.0), &[0, 1, 2])
            }
            Primitive::Prism => {
                // A triangle's sides move out evenly as it grows about the middle of the circle within it.
                let radius = 2.0 * inner.x * inner.y / (inner.x + libm::hypot(inner.x, 2.0 * inner.y));
                let heart = DVec3::Y * (radius - inner.y);
                let ring = [[-1.0, -1.0], [1.0, -1.0], [0.0, 1.0]].map(|[x, y]| dvec3(x, y, 0.0) * inner);
                let ring = ring.map(|at| (heart + (at - heart) * (1.0 + margin / radius)).with_z(-half.z));
                (extruded(ring.into(), DVec3::Z * half.z * 2.0), &[0, 1, 2, 3, 4])
            }
            Primitive::Octahedron => {
                let reach = inner * (1.0 + margin * inner.recip().length());
                let corners =
                    [DVec3::Z, DVec3::X, DVec3::NEG_Z, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y].map(|way| way * reach);
                let (top, bottom) =
                    ((0..4).map(|own| vec![own, (own + 1) % 4, 4]), (0..4).map(|own| vec![(own + 1) % 4, own, 5]));
                ((corners.into(), top.chain(bottom).collect()), &[0, 0, 0, 0, 1])
            }
        };
        let face =
            |(index, corners): (usize, _)| Face { corners, name: names[index.min(names.len() - 1)], material: 0 };
        (corners, faces.into_iter().enumerate().map(face).collect())
    }

    /// The ends of a line along each edge of its first copy.
    pub fn edges(&self) -> Vec<DVec3> {
        let ((corners, faces), place) = (self.form(0.0), self.place(0));
        let edges = faces.iter().flat_map(|face| face.corners.iter().zip(face.corners.iter().cycle().skip(1)));
        edges
            .filter(|(from, to)| from < to)
            .flat_map(|(&from, &to)| [from, to])
            .map(|end| place.transform_point3(corners[end]))
            .collect()
    }
}

impl Brush {
    /// It points outward.
    pub(super) fn normal(&self, face: &Face) -> DVec3 {
        let [a, b, c] = [0, 1, 2].map(|corner| self.corners[face.corners[corner]]);
        (b - a).cross(c - a).normalize_or_zero()
    }

    /// Whether `point` is inside or on it.
    pub fn contains(&self, point: DVec3) -> bool {
        self.faces.iter().all(|face| (point - self.corners[face.corners[0]]).dot(self.normal(face)) <= 0.0)
    }

    /// They follow its turn.
    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.corners.iter().map(|at| at.as_vec3()))
    }

    /// What takes out the wall behind one of a room's faces.
    fn opening(&self, face: &Face, wall: f64, overlap: f64, material: usize) -> Self {
        let out = self.normal(face);
        let ring = face.corners.iter().map(|&corner| self.corners[corner] - out * overlap);
        let (corners, faces) = extruded(ring.collect(), out * (wall + overlap * 2.0));
        Self { corners, faces: faces.into_iter().map(|corners| Face { corners, name: 0, material }).collect(), ..*self }
    }
}

impl Design {
    /// All the rooms' walls, and then each component. It has passed its check.
    ///
    /// Each run of one kind is a hair larger than the last, so that faces which are written as flush overlap instead, whatever their turn.
    pub fn brushes(&self) -> Vec<Brush> {
        let material = |name: &str| self.material(name).unwrap_or_default();
        let runs =
            || self.components.chunk_by(|a, b| (a.operation == Operation::Add) == (b.operation == Operation::Add));
        let hair = (4e-4 / runs().count() as f64).min(2e-5);
        let numbered =
            runs().zip(1..).flat_map(|(run, number)| run.iter().map(move |own| (own, hair * f64::from(number))));
        let (mut walls, mut others) = (Vec::new(), Vec::new());
        for (component, (own, margin)) in numbered.enumerate() {
            let outside = material(if own.outside.trim().is_empty() { &own.material } else { &own.outside });
            let mut inside = vec![material(&own.material); own.shape.faces().len()];
            own.faces.iter().for_each(|(face, name)| inside[own.face(face).unwrap_or_default()] = material(name));
            let open: Vec<usize> = own.open.iter().filter_map(|name| own.face(name).ok()).collect();
            for place in (0..own.count).map(|copy| own.place(copy)) {
                let brush = |margin: f64, is_solid: bool, material: &dyn Fn(usize) -> usize| {
                    let (corners, faces) = own.form(margin);
                    let faces = faces.into_iter().map(|face| Face { material: material(face.name), ..face }).collect();
                    Brush {
                        corners: corners.into_iter().map(|at| place.transform_point3(at)).collect(),
                        faces,
                        is_solid,
                        component,
                    }
                };
                walls.extend((own.operation == Operation::Room).then(|| brush(self.wall.into(), true, &|_| outside)));
                let inner = brush(margin, own.operation == Operation::Add, &|name| inside[name]);
                let open = inner.faces.iter().filter(|face| open.contains(&face.name));
                others.extend(open.map(|face| inner.opening(face, self.wall.into(), 1e-4, outside)));
                others.push(inner);
            }
        }
        walls.into_iter().chain(others).collect()
    }
}
