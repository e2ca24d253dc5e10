//! Cuts a shell into UV charts: patches that do not overlap themselves when projected onto a plane.

use glam::{Vec2, Vec3};

use super::UnwrapInput;
use crate::triangle::{doubled_area, overlap};

/// The least cosine between a face's normal and its chart's. This limits texel stretch to 1.6.
const FACING: f32 = 0.62;
/// Large charts pack badly. None is wider than this fraction of the square root of the shell's area.
const WIDEST: f32 = 0.42;

pub struct Chart {
    pub triangles: Vec<usize>,
    pub normal: Vec3,
    /// The direction in which u grows.
    pub across: Vec3,
    /// The chart's triangles, projected.
    pub flat: Vec<[Vec2; 3]>,
    density: f32,
}

impl Chart {
    /// Projects `point` with y up, scaled by the chart's density.
    pub fn flatten(&self, point: Vec3) -> Vec2 {
        Vec2::new(point.dot(self.across), point.dot(self.normal.cross(self.across))) * self.density
    }

    /// Rotates the chart so that its bounding box is smallest, and wider than it is tall.
    fn square_up(&mut self, faces: &[[Vec3; 3]]) {
        let size = |way: Vec2| {
            let corners = self.flat.iter().flatten().map(|corner| Vec2::new(corner.dot(way), corner.dot(way.perp())));
            let (min, max) = corners.fold((Vec2::MAX, Vec2::MIN), |(min, max), at| (min.min(at), max.max(at)));
            max - min
        };
        let ways = std::iter::successors(Some(Vec2::X), |way| Some(way.rotate(Vec2::new(0.980_785_25, 0.195_090_32))));
        let tried = ways.take(8).map(|way| (way, size(way)));
        let Some((way, size)) = tried.min_by(|a, b| a.1.element_product().total_cmp(&b.1.element_product())) else {
            return;
        };
        let way = if size.x >= size.y { way } else { way.perp() };
        self.across = (self.across * way.x + self.normal.cross(self.across) * way.y).normalize();
        self.flat = self.triangles.iter().map(|&index| faces[index].map(|corner| self.flatten(corner))).collect();
    }
}

pub fn grow(input: &UnwrapInput) -> Vec<Chart> {
    let (faces, neighbours) = (super::faces(input.shell), input.shell.neighbours());
    let areas: Vec<f32> = faces.iter().map(|&face| doubled_area(face).length() * 0.5).collect();
    let normals: Vec<Vec3> = faces.iter().map(|&face| doubled_area(face).normalize_or(Vec3::Y)).collect();
    let densities: Vec<f32> = faces.iter().map(|&face| (input.density)(face)).collect();
    let reach = areas.iter().sum::<f32>().sqrt() * WIDEST * 0.5;
    let middle = |index: usize| faces[index].iter().sum::<Vec3>() / 3.0;
    let mut largest_first: Vec<usize> = (0..faces.len()).collect();
    largest_first.sort_by(|&a, &b| areas[b].total_cmp(&areas[a]));

    let (mut charts, mut taken) = (Vec::new(), vec![false; faces.len()]);
    for seed in largest_first {
        if taken[seed] {
            continue;
        }
        let (normal, density) = (normals[seed], densities[seed]);
        let mut chart =
            Chart { triangles: Vec::new(), normal, across: normal.any_orthonormal_vector(), flat: Vec::new(), density };
        let mut waiting = std::collections::VecDeque::from([seed]);
        while let Some(index) = waiting.pop_front() {
            let suits = normals[index].dot(normal) > FACING && densities[index] == density;
            if taken[index] || !suits || middle(index).distance(middle(seed)) > reach {
                continue;
            }
            let flat = faces[index].map(|corner| chart.flatten(corner));
            if !chart.flat.iter().any(|other| overlap(&flat, other)) {
                taken[index] = true;
                chart.triangles.push(index);
                chart.flat.push(flat);
                waiting.extend(neighbours[index]);
            }
        }
        chart.square_up(&faces);
        charts.push(chart);
    }
    charts
}
