//! Divides a rock's box into the cells between its family's beds and joints.
//!
//! Cells are split again and again, so younger joints stop at older ones, as they do in stone. Beds lie at the same
//! heights in every cell. Neighbours overlap a little, and no two share a plane exactly.

use std::collections::VecDeque;

use glam::{DQuat, DVec3};
use strewn_geometry::{Convex, Hash, Plane, Random};

use super::field::Field;
use super::{Pattern, Rock};

/// A cell is split while it is this many spacings across.
const SPLIT: f64 = 1.45;
/// The most cells, as a multiple of the most that a piece wants at its surface. Only odd families come near it.
const MOST_CELLS: f64 = 8.0;

/// The directions in which one piece of a family splits.
pub struct Grain {
    pub bed: DVec3,
    /// Each joint set's normal and spacing.
    pub joints: Vec<(DVec3, f64)>,
    pub thicknesses: Vec<f64>,
    pub pattern: Pattern,
}

impl Grain {
    pub fn new(rock: &Rock) -> Self {
        let (family, form) = (&rock.family, rock.form);
        let bed = family.bed_normal();
        // Columns stand nearly upright even where the beds do not lie flat.
        let laid = if form.level_beds.is_some() || (form.prisms && bed.y < 0.9) { DVec3::Y } else { bed };
        let turn = DQuat::from_rotation_arc(bed, laid);
        let thicker = form.level_beds.unwrap_or(1.0);
        // Close joints across the crown of an arch would look like the stones of a vault.
        let wider = if form.holes.is_empty() || family.pattern == Pattern::Columns { 1.0 } else { thicker * 0.7 };
        Self {
            bed: laid,
            joints: family
                .joints
                .iter()
                .map(|joint| (turn * joint.normal(), f64::from(joint.spacing) * wider))
                .collect(),
            thicknesses: family.bed_thicknesses.iter().map(|&thickness| f64::from(thickness) * thicker).collect(),
            pattern: if form.prisms { Pattern::Columns } else { family.pattern },
        }
    }

    /// The normals of its beds and joints.
    pub fn planes(&self) -> Vec<DVec3> {
        std::iter::once(self.bed).chain(self.joints.iter().map(|joint| joint.0)).collect()
    }

    pub fn thickness(&self) -> f64 {
        self.thicknesses.iter().sum::<f64>() / self.thicknesses.len() as f64
    }

    /// A typical cell's size across the beds and along them.
    pub fn cell(&self) -> DVec3 {
        let second = if self.pattern == Pattern::Columns { 0 } else { 1.min(self.joints.len() - 1) };
        DVec3::new(self.joints[0].1, self.thickness(), self.joints[second].1)
    }

    /// Moves each spacing towards the beds' mean thickness, by that `share` of the ratio between them.
    pub fn even_out(&mut self, share: f64) {
        let mean = self.thickness();
        let spacings = self.joints.iter_mut().map(|joint| &mut joint.1).chain(&mut self.thicknesses);
        spacings.for_each(|spacing| *spacing *= libm::pow(mean / *spacing, share));
    }

    /// Scales its spacings as little as it must, for a piece of `size` to show from `fewest` to `most` cells.
    pub fn fit(&mut self, size: DVec3, [fewest, most]: [f64; 2]) {
        let across = (size * self.bed).length();
        let along = (size.element_product() / across).sqrt();
        let (cell, size) = (self.cell(), if self.bed.y > 0.9 { size } else { DVec3::new(along, across, along) });
        let count = |scale: f64| {
            let cells = (size / (cell * scale)).max(DVec3::ONE);
            cells.element_product() - (cells - 2.0).max(DVec3::ZERO).element_product()
        };
        let mut scale = 1.0;
        while count(scale) < fewest {
            scale /= 1.04;
        }
        while count(scale) > most {
            scale *= 1.04;
        }
        self.joints.iter_mut().for_each(|joint| joint.1 *= scale);
        self.thicknesses.iter_mut().for_each(|thickness| *thickness *= scale);
    }
}

/// One cell of the lattice.
pub struct Cell {
    pub space: Convex,
    /// The number of the bed that its middle is in.
    pub bed: usize,
    /// Identifies the rib: a stack of cells that only beds divide.
    pub rib: Hash,
}

pub struct Splitter<'a> {
    pub grain: &'a Grain,
    pub field: &'a Field,
    pub random: &'a mut Random,
    /// How far each cell reaches into its neighbours, in spacings.
    pub overlap: f64,
    /// At 1 joints lean and run through the beds, since joints that stop at each bed look like brickwork.
    pub worn: f64,
}

impl Splitter<'_> {
    /// The cells that might hold some of the body.
    pub fn cells(&mut self, whole: Convex, hash: Hash, most: f64) -> Vec<Cell> {
        let beds = self.beds(&whole);
        let first = if self.grain.pattern == Pattern::Columns { self.prisms(&whole) } else { vec![whole] };
        let mut waiting: VecDeque<_> = (0..).zip(first).map(|(number, space)| (space, hash.with(number))).collect();
        let mut cells = Vec::new();
        while let Some((space, rib)) = waiting.pop_front() {
            let middle = space.middle();
            let reach = space.corners().map(|corner| corner.distance(middle)).fold(0.0, f64::max);
            let distance = self.field.distance(middle);
            if distance > reach {
                continue;
            }
            let room = ((cells.len() + waiting.len()) as f64) < most * MOST_CELLS;
            let Some((plane, spacing)) = self.parting(&space, &beds).filter(|_| room && distance > -reach) else {
                cells.push(Cell { bed: beds.partition_point(|&bed| bed < middle.dot(self.grain.bed)), space, rib });
                continue;
            };
            for (number, side) in (0..).zip([plane, plane.reversed()]) {
                let half = self.behind(space.clone(), side, spacing);
                waiting.extend(
                    (!half.is_empty())
                        .then(|| (half, if plane.normal == self.grain.bed { rib } else { rib.with(number) })),
                );
            }
        }
        cells
    }

    fn between(&mut self, low: f32, high: f32) -> f64 {
        self.random.between(low, high).into()
    }

    /// The part of `space` that is behind `plane`, and a little more.
    fn behind(&mut self, mut space: Convex, plane: Plane, spacing: f64) -> Convex {
        space.cut(plane.advanced(spacing * self.overlap * self.between(0.7, 1.3)));
        space
    }

    /// The heights along the beds' normal at which they part.
    fn beds(&mut self, whole: &Convex) -> Vec<f64> {
        let (mut height, top) = whole.span(self.grain.bed);
        let thicknesses = &self.grain.thicknesses;
        let first = self.between(0.0, thicknesses.len() as f32) as usize;
        height -= self.grain.thickness() * self.between(0.0, 1.0);
        let rising = thicknesses.iter().cycle().skip(first).map(|thickness| {
            height += thickness * self.between(0.8, 1.2);
            height
        });
        rising.take_while(|&height| height < top).collect()
    }

    /// Where `space` should be split, if anywhere, and the spacing of such planes.
    fn parting(&mut self, space: &Convex, beds: &[f64]) -> Option<(Plane, f64)> {
        let (grain, middle) = (self.grain, space.middle());
        let (low, high) = space.span(grain.bed);
        let margin = grain.thickness() * (0.2 + self.overlap * 1.5);
        let within = beds.iter().filter(|&&bed| bed > low + margin && bed < high - margin);
        let bed =
            within.min_by(|a, b| (*a - middle.dot(grain.bed)).abs().total_cmp(&(*b - middle.dot(grain.bed)).abs()));
        let bed = bed.map(|&offset| {
            let urge = (high - low) / grain.thickness() * self.between(0.5, 0.9) * (1.0 - 0.6 * self.worn);
            (urge, Plane { normal: grain.bed, offset }, grain.thickness())
        });
        let sets = if grain.pattern == Pattern::Columns { &[][..] } else { &grain.joints };
        let joints = sets.iter().filter_map(|&(normal, spacing)| {
            let (low, high) = space.span(normal);
            let urge = (high - low) / spacing * self.between(0.8, 1.2);
            let at = middle + normal * (low + (high - low) * self.between(0.33, 0.67) - middle.dot(normal));
            let plane =
                Plane::through(at, normal + self.random.offset(0.1).as_dvec3() * (1.0 + 2.6 * self.worn * self.worn));
            (urge > SPLIT).then_some((urge, plane, spacing))
        });
        let (_, mut plane, spacing) = joints.chain(bed).max_by(|a, b| a.0.total_cmp(&b.0))?;
        if grain.pattern == Pattern::Rubble {
            let at = middle - plane.normal * plane.height(middle);
            plane = Plane::through(at, plane.normal + self.random.offset(0.6).as_dvec3());
        }
        Some((plane, spacing))
    }

    /// The Voronoi cells of a jittered hexagonal lattice, drawn out perpendicular to the beds.
    fn prisms(&mut self, whole: &Convex) -> Vec<Convex> {
        let (axis, (first, spacing)) = (self.grain.bed, self.grain.joints[0]);
        let across = first.reject_from(axis).normalize_or(axis.any_orthonormal_vector());
        let along = axis.cross(across);
        let steps = |way: DVec3, step: f64| {
            let (low, high) = whole.span(way);
            (low / step) as i32 - 1..=(high / step) as i32 + 1
        };
        let (mut sites, shift) = (Vec::new(), self.random.offset(0.3).as_dvec3());
        for row in steps(along, spacing * 0.866) {
            for column in steps(across, spacing) {
                let stray = self.random.offset(0.2).as_dvec3() + shift;
                let column = f64::from(column) + f64::from(row & 1) * 0.5;
                sites.push((across * (column + stray.x) + along * (f64::from(row) * 0.866 + stray.z)) * spacing);
            }
        }
        let prism = |&site: &DVec3| {
            let near = sites.iter().filter(|other| **other != site && other.distance(site) < spacing * 1.8);
            near.fold(whole.clone(), |space, &other| {
                self.behind(space, Plane::through(site.midpoint(other), other - site), spacing)
            })
        };
        sites.iter().map(prism).filter(|prism| !prism.is_empty()).collect()
    }
}
