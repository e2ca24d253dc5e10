//! Shortest paths on the lattice, by A*.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{IVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::System;
use super::grid::{CELL, Grid};

/// What a bend costs, so that tunnels run straight. None is sharper than a right angle, or a ramp would cut its own floor.
const BEND: u32 = 2000;
/// A heading is one of eight level directions. This value means none, at the start and after going straight up or down.
pub const NO_HEADING: usize = 4;
const HEADINGS: usize = 9;

/// One straight piece of tunnel.
#[derive(Clone, Debug)]
pub struct Move {
    /// From its first cell to its last.
    pub offset: IVec3,
    /// The cells that it takes up between the two.
    pub through: Vec<IVec3>,
    /// Its length, in metres.
    metres: u32,
}

impl Move {
    fn new(way: IVec3, run: i32, rise: i32) -> Self {
        let offset = way * run + IVec3::Y * rise;
        let mut through: Vec<_> = (1..run).map(|step| way * step).collect();
        if rise != 0 {
            through.extend((1..run).map(|step| way * step + IVec3::Y * rise));
        } else if way.x != 0 && way.z != 0 {
            through.extend((0..run).flat_map(|step| [way.with_x(0), way.with_z(0)].map(|aside| way * step + aside)));
        }
        Self { offset, through, metres: (offset.as_vec3() * CELL).length().ceil() as u32 }
    }

    /// The moves that a system may make. Coolant drains, so it never climbs.
    pub fn all(system: System) -> Vec<Self> {
        let slope = system.rules().slope_limit;
        let run = slope.map_or(1, |slope| (CELL.y / CELL.x / slope).ceil() as i32);
        let rises: &[i32] = if system == System::Coolant { &[-1] } else { &[-1, 1] };
        let mut moves = Vec::new();
        for way in [IVec3::X, IVec3::Z, IVec3::NEG_X, IVec3::NEG_Z] {
            moves.push(Self::new(way, 1, 0));
            moves.extend(rises.iter().map(|&rise| Self::new(way, run, rise)));
            if system == System::Freight {
                moves.push(Self::new(way + way.cross(IVec3::Y), 1, 0));
            }
        }
        moves.extend(rises.iter().filter(|_| slope.is_none()).map(|&rise| Self::new(IVec3::ZERO, 0, rise)));
        moves
    }

    /// A path's heading after this move.
    #[inline]
    pub fn heading(&self) -> usize {
        (self.offset.x.signum() + self.offset.z.signum() * 3 + 4) as usize
    }

    /// The cost of turning into this move from `heading`, if that is allowed.
    #[inline]
    pub fn bend(&self, heading: usize) -> Option<u32> {
        let way = IVec3::new(heading as i32 % 3 - 1, 0, heading as i32 / 3 - 1);
        (way.dot(self.offset) >= 0).then(|| BEND * u32::from(heading != NO_HEADING && heading != self.heading()))
    }

    /// The move's length times the mean cost of its cells after the first, or None if one is closed. `last` is the last cell's cost.
    #[inline]
    pub fn cost(&self, grid: &Grid, costs: &[u16], from: IVec3, last: u16) -> Option<u32> {
        let open = |cost: u16| (cost > 0).then_some(u32::from(cost));
        let sum = self
            .through
            .iter()
            .try_fold(open(last)?, |sum, &step| Some(sum + open(costs[grid.index(from + step)?])?))?;
        Some(sum * self.metres / (self.through.len() as u32 + 1))
    }
}

/// The cost of a path's last cell, whatever is there.
pub const ARRIVAL: u16 = 100;

/// A path, as the ends of its moves.
pub struct Path {
    /// Where it starts, and where each move ends.
    pub corners: Vec<IVec3>,
    /// All the cells that the path takes up, apart from its two ends.
    pub cells: Vec<IVec3>,
    /// The sum of its moves' costs.
    pub cost: u32,
}

/// The cheapest path from any of `starts` to any of `ends`, which may be closed cells.
pub fn route(grid: &Grid, costs: &[u16], moves: &[Move], starts: &[IVec3], ends: &[IVec3]) -> Option<Path> {
    const NONE: u8 = u8::MAX;
    let cheapest = f32::from(costs.iter().copied().filter(|&cost| cost > 0).fold(ARRIVAL, u16::min));
    let (low, high) = (ends.iter().copied().reduce(IVec3::min)?, ends.iter().copied().reduce(IVec3::max)?);
    let guess = |at: IVec3| (((at - at.clamp(low, high)).as_vec3() * CELL).xz().length() * cheapest) as u32;
    let mut is_end = vec![false; costs.len()];
    ends.iter().filter_map(|&at| grid.index(at)).for_each(|index| is_end[index] = true);

    // For each cell and heading that has been reached: the cost, the last move, and the heading before that move.
    let (mut best, mut open) = (FxHashMap::<u32, (u32, u8, u8)>::default(), BinaryHeap::new());
    let state = |index: usize, heading: usize| (index * HEADINGS + heading) as u32;
    for &at in starts {
        best.insert(state(grid.index(at)?, NO_HEADING), (0, NONE, 0));
        open.push(Reverse((guess(at), state(grid.index(at)?, NO_HEADING))));
    }
    while let Some(Reverse((promise, own))) = open.pop() {
        let (here, heading, cost) = (own as usize / HEADINGS, own as usize % HEADINGS, best[&own].0);
        let mut at = grid.cell(here);
        if is_end[here] {
            let (mut path, mut link) = (Path { corners: vec![at], cells: Vec::new(), cost }, best[&own]);
            while let Some(last) = moves.get(usize::from(link.1)) {
                path.cells.extend((path.corners.len() > 1).then_some(at));
                at -= last.offset;
                path.cells.extend(last.through.iter().map(|&step| at + step));
                path.corners.push(at);
                link = best[&state(grid.index(at)?, link.2.into())];
            }
            path.corners.reverse();
            return Some(path);
        } else if promise != cost + guess(at) {
            continue;
        }
        for (number, next) in (0..).zip(moves) {
            let (Some(bend), Some(there)) = (next.bend(heading), grid.index(at + next.offset)) else { continue };
            let last = if is_end[there] { ARRIVAL } else { costs[there] };
            let Some(total) = next.cost(grid, costs, at, last).map(|length| cost + bend + length) else { continue };
            let known = best.entry(state(there, next.heading())).or_insert((u32::MAX, NONE, 0));
            if total < known.0 {
                *known = (total, number, heading as u8);
                open.push(Reverse((total + guess(at + next.offset), state(there, next.heading()))));
            }
        }
    }
    None
}
