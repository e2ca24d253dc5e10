//! Meshes one chunk: a point in each cell that the surface passes through, and a quad round each edge that it crosses.
//!
//! An edge belongs to the finest chunks that touch it, and among them to the first in a fixed order. Its quad joins the
//! points of the cells round it, whatever their levels, and a cell's point depends on nothing but the cell. So chunks
//! of any levels meet with no crack.

use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;

use super::cell::{self, Crossing, edge_offset};
use super::lattice::corner;
use super::{CHUNK, Corner, Lattice, Part, Patch};
use crate::field::Tape;

/// Cells along the side of the smallest box that the program is culled for.
const BLOCK: i32 = 4;
/// Faces whose normals have a greater cosine than this are shaded as one.
const SMOOTH: f32 = 0.8;
const NONE: u32 = u32::MAX;

struct Cell {
    /// The crossing on each edge: four along x, then y, then z.
    edges: [u32; 12],
    point: u32,
    last_corner: u32,
}

/// A crossed edge of the chunk, its faces included.
#[derive(Clone, Copy)]
struct Edge {
    start: IVec3,
    axis: usize,
    starts_solid: bool,
}

struct Mesher<'a> {
    lattice: &'a Lattice,
    part: Part,
    first: IVec3,
    /// Covers the neighbouring chunks' cells too.
    tape: Tape<'a>,
    /// The first crossings are those of `edges`, in order.
    edges: Vec<Edge>,
    crossings: Vec<Crossing>,
    cells: Vec<Cell>,
    /// For each of the chunk's own cells, one more than its index in `cells`.
    inside: Vec<u16>,
    outside: FxHashMap<(u8, IVec3), usize>,
    outside_tapes: FxHashMap<(u8, IVec3), Tape<'a>>,
    /// For each of the patch's corners, the one before it at the same point.
    earlier: Vec<u32>,
    patch: Patch,
}

fn slot(cell: IVec3) -> Option<usize> {
    (cell.as_uvec3().max_element() < CHUNK as u32).then(|| cell.dot(IVec3::new(1, CHUNK, CHUNK * CHUNK)) as usize)
}

/// The mesh of `part`. The tape must cover it and a cell of its coarsest neighbour, with a band as wide as that cell.
pub fn contour(tape: &Tape, lattice: &Lattice, part: Part) -> Patch {
    let level = part.chunk.level;
    let apron = lattice.voxel(level + part.rim.into_iter().fold(0, i8::max) as u8);
    let (tape, has_surface) = tape.culled(lattice.bounds(part.chunk).grown(apron), apron);
    if !has_surface {
        return Patch::default();
    }
    let mut mesher = Mesher {
        lattice,
        part,
        first: IVec3::from(part.chunk.at) * CHUNK,
        tape: tape.clone(),
        edges: Vec::new(),
        crossings: Vec::new(),
        cells: Vec::new(),
        inside: vec![0; CHUNK.pow(3) as usize],
        outside: FxHashMap::default(),
        outside_tapes: FxHashMap::default(),
        earlier: Vec::new(),
        patch: Patch::default(),
    };
    mesher.search(&tape, IVec3::ZERO, CHUNK);
    (0..mesher.edges.len()).for_each(|index| mesher.join(index));
    mesher.patch
}

impl Mesher<'_> {
    /// Finds the crossings in the octants of a cube that are not pure air or rock.
    fn search(&mut self, tape: &Tape, start: IVec3, side: i32) {
        let (level, side) = (self.part.chunk.level, side / 2);
        for start in (0..8).map(|number| start + corner(number) * side) {
            match tape.culled(self.lattice.cube(level, self.first + start, side), self.lattice.voxel(level)) {
                (_, false) => {}
                (tape, true) if side > BLOCK => self.search(&tape, start, side),
                (tape, true) => self.sample(&tape, start),
            }
        }
    }

    fn sample(&mut self, tape: &Tape, block: IVec3) {
        const SIDE: usize = BLOCK as usize + 1;
        const STRIDES: [usize; 3] = [SIDE * SIDE, 1, SIDE];
        let (lattice, level, first) = (self.lattice, self.part.chunk.level, self.first + block);
        let offset = |index: usize| IVec3::from(STRIDES.map(|stride| (index / stride % SIDE) as i32));
        let values: [f32; SIDE.pow(3)] =
            std::array::from_fn(|index| tape.value(lattice.point(level, first + offset(index))));
        if values.iter().all(|value| (*value < 0.0) == (values[0] < 0.0)) {
            return;
        }
        for (index, &value) in values.iter().enumerate() {
            let (within, start) = (offset(index), block + offset(index));
            // The next block finds the edges on its own low faces.
            if (within.cmpeq(IVec3::splat(BLOCK)) & start.cmplt(IVec3::splat(CHUNK))).any() {
                continue;
            }
            for axis in (0..3).filter(|&axis| within[axis] < BLOCK) {
                let ends = [value, values[index + STRIDES[axis]]];
                if (ends[0] < 0.0) != (ends[1] < 0.0) {
                    let found =
                        Crossing::find(tape, lattice.point(level, first + within), axis, lattice.voxel(level), ends);
                    self.record(Edge { start, axis, starts_solid: value < 0.0 }, found);
                }
            }
        }
    }

    fn record(&mut self, edge: Edge, crossing: Crossing) {
        for number in 0..4 {
            let Some(slot) = slot(edge.start - edge_offset(edge.axis, number)) else { continue };
            if self.inside[slot] == 0 {
                self.cells.push(Cell { edges: [NONE; 12], point: NONE, last_corner: NONE });
                self.inside[slot] = self.cells.len() as u16;
            }
            self.cells[usize::from(self.inside[slot]) - 1].edges[edge.axis * 4 + number] = self.crossings.len() as u32;
        }
        self.crossings.push(crossing);
        self.edges.push(edge);
    }

    fn crossings_of(&self, cell: usize) -> impl Iterator<Item = &Crossing> {
        self.cells[cell].edges.iter().filter_map(|&edge| self.crossings.get(edge as usize))
    }

    fn put_point(&mut self, cell: usize, point: Vec3, is_shared: bool) {
        self.cells[cell].point = self.patch.points.len() as u32;
        self.patch.points.push(point);
        self.patch.is_shared.push(is_shared);
    }

    /// The cell that contains a given cell of the chunk's level, with its point.
    fn cell(&mut self, at: IVec3) -> usize {
        let Some(slot) = slot(at) else {
            let up = self.part.step_to(at) as u8;
            return self.foreign_cell(self.part.chunk.level + up, (self.first + at) >> up);
        };
        let cell = usize::from(self.inside[slot]) - 1;
        if self.cells[cell].point == NONE {
            let point =
                cell::fit(self.lattice.cube(self.part.chunk.level, self.first + at, 1), self.crossings_of(cell));
            let is_shared = at.max_element() == CHUNK - 1 || at.min_element() == 0 && self.part.rim != [0; 27];
            self.put_point(cell, point, is_shared);
        }
        cell
    }

    fn foreign_cell(&mut self, level: u8, at: IVec3) -> usize {
        if let Some(&cell) = self.outside.get(&(level, at)) {
            return cell;
        }
        let (lattice, voxel, block) = (self.lattice, self.lattice.voxel(level), at.div_euclid(IVec3::splat(BLOCK)));
        let cull = || self.tape.culled(lattice.cube(level, block * BLOCK, BLOCK), voxel).0;
        let tape = self.outside_tapes.entry((level, block)).or_insert_with(cull);
        let values: [f32; 8] =
            std::array::from_fn(|number| tape.value(lattice.point(level, at + corner(number as i32))));
        let edges = std::array::from_fn(|edge| {
            let (axis, offset) = (edge / 4, edge_offset(edge / 4, edge % 4));
            let start = offset.dot(IVec3::new(1, 2, 4)) as usize;
            let ends = [values[start], values[start + (1 << axis)]];
            if (ends[0] < 0.0) == (ends[1] < 0.0) {
                return NONE;
            }
            self.crossings.push(Crossing::find(tape, lattice.point(level, at + offset), axis, voxel, ends));
            self.crossings.len() as u32 - 1
        });
        let (cell, bounds) = (self.cells.len(), lattice.cube(level, at, 1));
        let uncrossed = (edges == [NONE; 12]).then(|| cell::nearest(tape, bounds));
        self.cells.push(Cell { edges, point: NONE, last_corner: NONE });
        self.put_point(cell, uncrossed.unwrap_or_else(|| cell::fit(bounds, self.crossings_of(cell))), true);
        self.outside.insert((level, at), cell);
        cell
    }

    /// The corner that the quad of `own` has in a cell. Its normal is the mean of the cell's normals that are similar.
    fn corner(&mut self, cell: usize, own: &Crossing) -> u32 {
        let alike = self.crossings_of(cell).map(|other| other.normal).filter(|normal| normal.dot(own.normal) > SMOOTH);
        let normal = alike.sum::<Vec3>().normalize_or(own.normal);
        let (wanted, last) =
            (Corner { point: self.cells[cell].point, normal, surface: own.surface }, self.cells[cell].last_corner);
        let mut known = std::iter::successors(Some(last), |&index| self.earlier.get(index as usize).copied());
        known.find(|&index| self.patch.corners.get(index as usize) == Some(&wanted)).unwrap_or_else(|| {
            self.cells[cell].last_corner = self.patch.corners.len() as u32;
            self.patch.corners.push(wanted);
            self.earlier.push(last);
            self.cells[cell].last_corner
        })
    }

    /// Makes the quad round an edge, if the edge is this chunk's.
    fn join(&mut self, index: usize) {
        let (Edge { start, axis, starts_solid }, own) = (self.edges[index], self.crossings[index]);
        let around = [0, 1, 3, 2].map(|number| start - edge_offset(axis, number));
        let steps = around.map(|cell| self.part.step_to(cell));
        let owner = steps.iter().position(|&step| step == 0).and_then(|first| slot(around[first]));
        if owner.is_none() || steps.contains(&-1) {
            return;
        }
        let mut quad = around.map(|at| {
            let cell = self.cell(at);
            self.corner(cell, &own)
        });
        if !starts_solid {
            quad.reverse();
        }
        // Splits the quad along the diagonal whose worse triangle faces most nearly as the surface does.
        let facing = |half: &[u32; 3]| {
            let [a, b, c] = self.patch.positions(*half);
            (b - a).cross(c - a).normalize_or_zero().dot(own.normal)
        };
        let [a, b, c, d] = quad;
        let splits = [[[a, b, c], [a, c, d]], [[b, c, d], [b, d, a]]];
        let [one, other] = splits.map(|[first, second]| facing(&first).min(facing(&second)));
        // Two of the cells may be one coarser cell.
        let halves = splits[usize::from(other > one + 1e-3)].into_iter();
        self.patch.triangles.extend(halves.filter(|[a, b, c]| a != b && b != c && c != a));
    }
}
