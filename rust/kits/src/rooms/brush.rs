//! A design as a list of convex solids, which are added or subtracted in order.

use glam::{DAffine3, DQuat, DVec3, EulerRot, Vec3, dvec3};
use strewn_geometry::Aabb;

use super::{Component, Design, Operation, Primitive};

/// With more outlines than this, one goes round them all.
const MOST_OUTLINES: usize = 64;

/// An omni light in a design.
#[derive(Clone, Copy, Debug)]
pub struct Lamp {
    /// In the design's space.
    pub position: Vec3,
    /// In metres.
    pub range: f32,
    /// Godot's light energy.
    pub energy: f32,
}

/// A flat side of a brush.
pub struct Face {
    /// Anticlockwise from outside.
    pub corners: Vec<usize>,
    /// An index into its shape's face names.
    name: usize,
    /// An index into the design's materials.
    pub material: usize,
}

/// A convex solid.
pub struct Brush {
    /// In its design's space.
    pub corners: Vec<DVec3>,
    pub(super) faces: Vec<Face>,
    /// Whether the brush is added, and not subtracted.
    pub is_solid: bool,
    /// The index of the component that the brush comes from.
    pub component: usize,
}

/// Degrees about X, Y and Z, as Godot takes them.
pub fn rotation(degrees: [f32; 3]) -> DQuat {
    let [x, y, z] = degrees.map(|own| f64::from(own).to_radians());
    DQuat::from_euler(EulerRot::YXZ, y, x, z)
}

/// The corners and faces of `ring` extruded by `offset`. The two ends come first, and then the sides.
fn extruded(ring: Vec<DVec3>, offset: DVec3) -> (Vec<DVec3>, Vec<Vec<usize>>) {
    let count = ring.len();
    let sides = (0..count).map(|side| vec![side, (side + 1) % count, (side + 1) % count + count, side + count]);
    let faces = [(count..count * 2).collect(), (0..count).rev().collect()].into_iter().chain(sides).collect();
    ([ring.clone(), ring.into_iter().map(|at| at + offset).collect()].concat(), faces)
}

impl Component {
    /// The transform of one of the copies.
    pub fn transform(&self, copy: u32) -> DAffine3 {
        let [position, step] = [self.position, self.step].map(|own| Vec3::from(own).as_dvec3());
        DAffine3::from_rotation_translation(rotation(self.turn), position + step * f64::from(copy))
    }

    /// The corners and faces in the component's own space, with each face moved out by `margin`.
    fn polyhedron(&self, margin: f64) -> (Vec<DVec3>, Vec<Face>) {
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
                // A triangle's sides move out evenly as it grows about its incentre.
                let radius = 2.0 * inner.x * inner.y / (inner.x + libm::hypot(inner.x, 2.0 * inner.y));
                let incentre = DVec3::Y * (radius - inner.y);
                let ring = [[-1.0, -1.0], [1.0, -1.0], [0.0, 1.0]].map(|[x, y]| dvec3(x, y, 0.0) * inner);
                let ring = ring.map(|at| (incentre + (at - incentre) * (1.0 + margin / radius)).with_z(-half.z));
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
        let ((corners, faces), place) = (self.polyhedron(0.0), self.transform(0));
        let edges = faces.iter().flat_map(|face| face.corners.iter().zip(face.corners.iter().cycle().skip(1)));
        edges
            .filter(|(from, to)| from < to)
            .flat_map(|(&from, &to)| [from, to])
            .map(|end| place.transform_point3(corners[end]))
            .collect()
    }
}

impl Brush {
    /// A face's outward normal.
    pub(super) fn normal(&self, face: &Face) -> DVec3 {
        let [a, b, c] = [0, 1, 2].map(|corner| self.corners[face.corners[corner]]);
        (b - a).cross(c - a).normalize_or_zero()
    }

    /// Whether `point` is inside or on it.
    pub fn contains(&self, point: DVec3) -> bool {
        self.faces.iter().all(|face| (point - self.corners[face.corners[0]]).dot(self.normal(face)) <= 0.0)
    }

    /// The box round the brush.
    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.corners.iter().map(|at| at.as_vec3()))
    }

    /// The brush that cuts away the wall behind one of a room's faces.
    fn opening(&self, face: &Face, wall: f64, overlap: f64, material: usize) -> Self {
        let out = self.normal(face);
        let ring = face.corners.iter().map(|&corner| self.corners[corner] - out * overlap);
        let (corners, faces) = extruded(ring.collect(), out * (wall + overlap * 2.0));
        Self { corners, faces: faces.into_iter().map(|corners| Face { corners, name: 0, material }).collect(), ..*self }
    }
}

impl Design {
    /// The box round all that is solid.
    pub fn bounds(&self) -> Aabb {
        self.brushes().iter().filter(|brush| brush.is_solid).map(Brush::bounds).fold(Aabb::EMPTY, Aabb::union)
    }

    /// The corners of each solid brush that is not wholly within a larger one. If there are too many, one outline has all corners.
    pub fn outlines(&self) -> Vec<Vec<DVec3>> {
        let mut solids: Vec<Brush> = self.brushes().into_iter().filter(|brush| brush.is_solid).collect();
        solids.sort_by(|a, b| b.bounds().size().element_product().total_cmp(&a.bounds().size().element_product()));
        let mut outermost: Vec<&Brush> = Vec::new();
        for solid in &solids {
            if outermost.len() > MOST_OUTLINES {
                return vec![solids.iter().flat_map(|solid| solid.corners.clone()).collect()];
            } else if !outermost.iter().any(|larger| solid.corners.iter().all(|&at| larger.contains(at))) {
                outermost.push(solid);
            }
        }
        outermost.into_iter().map(|solid| solid.corners.clone()).collect()
    }

    /// A lamp for each copy of each component that has a `light`.
    pub fn lamps(&self) -> impl Iterator<Item = Lamp> {
        self.components.iter().filter(|component| component.light > 0.0).flat_map(|component| {
            (0..component.count).map(|copy| Lamp {
                position: component.transform(copy).translation.as_vec3() + Vec3::Y * component.size[1] * 0.15,
                range: Vec3::from(component.size).length() * 0.7,
                energy: component.light,
            })
        })
    }

    /// The brushes of a design that has passed its check: all the rooms' walls, and then each component.
    ///
    /// Each run of one kind is slightly larger than the last, so that faces which are written as flush overlap, at any rotation.
    pub fn brushes(&self) -> Vec<Brush> {
        let material = |name: &str| self.material(name).unwrap_or_default();
        let runs =
            || self.components.chunk_by(|a, b| (a.operation == Operation::Add) == (b.operation == Operation::Add));
        let epsilon = (4e-4 / runs().count() as f64).min(2e-5);
        let numbered =
            runs().zip(1..).flat_map(|(run, number)| run.iter().map(move |own| (own, epsilon * f64::from(number))));
        let (mut walls, mut others) = (Vec::new(), Vec::new());
        for (component, (own, margin)) in numbered.enumerate() {
            let outside = material(if own.outside.trim().is_empty() { &own.material } else { &own.outside });
            let mut inside = vec![material(&own.material); own.shape.faces().len()];
            own.faces.iter().for_each(|(face, name)| inside[own.face(face).unwrap_or_default()] = material(name));
            let open: Vec<usize> = own.open.iter().filter_map(|name| own.face(name).ok()).collect();
            for place in (0..own.count).map(|copy| own.transform(copy)) {
                let brush = |margin: f64, is_solid: bool, material: &dyn Fn(usize) -> usize| {
                    let (corners, faces) = own.polyhedron(margin);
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
