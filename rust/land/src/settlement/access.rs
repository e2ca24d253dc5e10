//! The ways in: least-cost paths from the green, by Dijkstra's algorithm on a grid.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, IVec2};

use super::claims::{Area, Claim};
use super::draft::Draft;
use super::kinds::Paving;
use super::streets::{self, MOST_GRADE};

/// The side of a grid cell, in metres.
const CELL: f64 = 3.0;
/// Cells share a random cost in blocks of this many, so that paths wind on level ground.
const BLOCK: i32 = 4;
const NEIGHBOURS: [[i32; 2]; 8] = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [1, -1], [-1, -1]];
/// At most this many roads get a lane to the green.
const MOST_LINKS: usize = 8;

/// The cheapest path from the green to each cell.
pub struct Paths {
    /// Cells on each side of the origin.
    half: i32,
    /// For each cell that can be reached, the cost in centimetres of level walking, and the cell before it.
    reached: Vec<Option<(u32, usize)>>,
}

impl Paths {
    pub fn from(draft: &Draft, start: DVec2) -> Self {
        let half = (draft.room() / CELL) as i32 + 2;
        let mut paths = Self { half, reached: vec![None; ((2 * half + 1) * (2 * half + 1)) as usize] };
        let height = |index: usize| {
            let at = paths.point(index);
            let relief = draft.ground.relief(Area::square(at, 2.0))?;
            draft.ground.height(at).filter(|_| relief.range() < 3.0 && at.length() < draft.room() + CELL)
        };
        let heights: Vec<Option<f64>> = (0..paths.reached.len()).map(height).collect();
        let mut open = BinaryHeap::from_iter(paths.index(start).map(|index| Reverse((0, index, index))));
        while let Some(Reverse((cost, index, before))) = open.pop() {
            let (None, Some(height)) = (paths.reached[index], heights[index]) else { continue };
            paths.reached[index] = Some((cost, before));
            for step in NEIGHBOURS.map(|step| IVec2::from(step).as_dvec2() * CELL) {
                let Some(next) = paths.index(paths.point(index) + step) else { continue };
                let (None, Some(other)) = (paths.reached[next], heights[next]) else { continue };
                let (grade, block) =
                    ((other - height).abs() / step.length(), paths.cell(next).div_euclid(IVec2::splat(BLOCK)));
                let rate = 1.0 + 60.0 * grade * grade + f64::from(draft.hash.at(block.x, block.y).unit());
                if grade < MOST_GRADE {
                    open.push(Reverse((cost + (step.length() * rate * 100.0) as u32, next, index)));
                }
            }
        }
        paths
    }

    fn cell(&self, index: usize) -> IVec2 {
        let side = 2 * self.half + 1;
        IVec2::new(index as i32 % side, index as i32 / side) - self.half
    }

    fn point(&self, index: usize) -> DVec2 {
        self.cell(index).as_dvec2() * CELL
    }

    fn index(&self, at: DVec2) -> Option<usize> {
        let cell = (at / CELL).round();
        let IVec2 { x, y } = (cell.abs().max_element() <= self.half.into()).then(|| cell.as_ivec2() + self.half)?;
        Some((y * (2 * self.half + 1) + x) as usize)
    }

    /// The cost of walking to `at`, in metres of level ground.
    pub fn cost(&self, at: DVec2) -> Option<f64> {
        self.reached[self.index(at)?].map(|(cost, _)| f64::from(cost) / 100.0)
    }

    /// Each point that can be reached, with its cost.
    pub fn points(&self) -> impl Iterator<Item = (DVec2, f64)> {
        (0..self.reached.len()).map(|index| self.point(index)).filter_map(|at| Some((at, self.cost(at)?)))
    }

    /// Adds a lane from `end` towards the green, as far as the first lane that it meets. Returns whether `end` is now joined.
    pub fn add_lane(&self, draft: &mut Draft, end: DVec2, paving: Paving) -> bool {
        let lanes = draft.streets.iter().filter(|own| own.surface.is_some());
        let joints: Vec<DVec2> = lanes.flat_map(|own| own.points.iter().copied()).collect();
        let (mut points, Some(mut index)) = (vec![end], self.index(end)) else { return false };
        loop {
            let tip = points[points.len() - 1];
            let nearest = joints.iter().min_by(|a, b| a.distance_squared(tip).total_cmp(&b.distance_squared(tip)));
            if let Some(&joint) = nearest.filter(|joint| joint.distance(tip) < 5.0) {
                points.extend((joint.distance(tip) > 0.5).then_some(joint));
                break;
            }
            let Some((_, before)) = self.reached[index].filter(|own| own.1 != index) else { return false };
            index = before;
            points.push(self.point(index));
        }
        for _ in 0..6 {
            for index in 1..points.len() - 1 {
                let eased = points[index].midpoint(points[index - 1].midpoint(points[index + 1]));
                if draft.ground.relief(Area::square(eased, 1.5)).is_some() {
                    points[index] = eased;
                }
            }
        }
        let is_clear = |pair: &[DVec2]| {
            draft.claims.is_free(Area::strip(pair[0], pair[1], paving.width).grown(0.5), &[Claim::Solid])
        };
        let is_clear = points.windows(2).all(is_clear);
        if is_clear && points.len() > 1 {
            points.reverse();
            streets::add(draft, points, Some(paving));
        }
        is_clear
    }
}

/// Joins the green to each road, or else to the rim as near +Z as the ground allows, and lists the entrances.
pub fn join(draft: &mut Draft, paths: &Paths) {
    let (room, paving, mut links) = (draft.room(), draft.style.main_street, 0);
    let roads: Vec<Vec<DVec2>> =
        draft.streets.iter().filter(|own| own.surface.is_none()).map(|own| own.points.clone()).collect();
    for road in roads {
        let inside = road.chunk_by(|a, b| (a.length() < room) == (b.length() < room));
        for run in inside.filter(|run| run[0].length() < room) {
            let ends = [run[0], run[run.len() - 1]];
            let outer = ends[usize::from(ends[1].length() > ends[0].length())];
            draft.plan.entrances.extend(ends.into_iter().filter(|&end| end == outer || end.length() > room - 5.0));
        }
        let crosses = |lane: DVec2| road.iter().any(|at| at.distance(lane) < 3.0);
        let mut lanes = draft.streets.iter().filter(|own| own.surface.is_some()).flat_map(|own| &own.points);
        let nearest = road.iter().filter_map(|&at| Some((at, paths.cost(at)?))).min_by(|a, b| a.1.total_cmp(&b.1));
        if lanes.any(|&at| crosses(at))
            || links < MOST_LINKS && nearest.is_some_and(|(at, _)| paths.add_lane(draft, at, paving))
        {
            links += 1;
        }
    }
    draft.plan.entrances.dedup();
    if links == 0 {
        // A road that stops short of the settlement draws the way in towards itself.
        let roads = draft.streets.iter().filter(|own| own.surface.is_none()).flat_map(|own| &own.points);
        let goal = roads.min_by(|a, b| a.length().total_cmp(&b.length())).map_or(DVec2::Y * room, |&at| at);
        let score = |&(at, cost): &(DVec2, f64)| cost * 0.1 + at.distance(goal) + (room - at.length()).max(0.0) * 4.0;
        let end = paths.points().min_by(|a, b| score(a).total_cmp(&score(b))).map(|(at, _)| at);
        let end = end.filter(|&end| paths.add_lane(draft, end, paving));
        draft.plan.entrances.extend(end.or(draft.streets.last().map(|own| own.points[0])));
    }
}
