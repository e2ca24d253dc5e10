//! Finds a course for a road by slope and water.
//!
//! The method follows Galin and others, "Procedural generation of roads" (2010): A* on a grid, with long steps for more
//! directions. A step that is steeper than the limit costs so much that the road winds up a slope in switchbacks.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, IVec2, Vec2};
use strewn_geometry::{Limit, OutOfRange, Rect};
use strewn_runtime::Cancel;
use strewn_scatter::terrain::Terrain;
use strewn_scatter::terrain::earthworks::Bezier;

/// Metres between a route's ends.
pub const DISTANCE: Limit = Limit::new(1.0, 30_000.0);
/// The slope that a route keeps under, in degrees.
pub const MAX_SLOPE: Limit = Limit::new(2.0, 30.0);
/// The grid has about this many cells between the ends, unless they would be smaller than [`FINEST_CELL`].
const CELLS_BETWEEN: f64 = 280.0;
const FINEST_CELL: f64 = 5.0;
/// A step is up to this many cells along each axis.
const LONGEST_STEP: i32 = 3;
/// What a metre costs on top of itself: across a river, in a lake or the sea, and over a pad.
const RIVER_COST: f32 = 7.0;
const OPEN_WATER_COST: f32 = 60.0;
const PAD_COST: f32 = 40.0;
/// Metres from a pad that a route keeps, so that their banks do not meet.
const PAD_MARGIN: f32 = 7.0;

/// Why there is no route.
#[derive(Debug, thiserror::Error)]
pub enum RouteError {
    /// The ends are too near or too far apart.
    #[error(transparent)]
    OutOfRange(#[from] OutOfRange),
    /// One end is off the terrain or in a hole.
    #[error("there is no ground at {0}")]
    NoGround(DVec2),
    /// Holes cut one end off from the other.
    #[error("no ground joins the two points")]
    Blocked,
}

/// A search between two places.
#[derive(Clone, Copy)]
pub struct Route {
    ends: [DVec2; 2],
    max_grade: f32,
    cell: f64,
}

/// The ground at one node of the grid.
#[derive(Clone, Copy)]
struct Ground {
    /// Of the water, where there is any. NaN where there is no ground.
    height: f32,
    /// What a metre here costs, apart from its grade.
    cost: f32,
}

#[derive(Clone, Copy)]
struct Node {
    ground: Option<Ground>,
    cost: f32,
    /// The step that reaches it at that cost.
    step: [i8; 2],
    is_done: bool,
}

struct Search<'a> {
    route: Route,
    terrain: &'a Terrain,
    /// The node of the route's start is at zero.
    first: IVec2,
    size: IVec2,
    nodes: Vec<Node>,
}

impl Route {
    /// `max_slope` is in degrees.
    pub fn new(ends: [DVec2; 2], max_slope: f32) -> Result<Self, RouteError> {
        let distance = ends[0].distance(ends[1]);
        DISTANCE.check("the distance between the points", distance)?;
        MAX_SLOPE.check_single("max_slope", max_slope)?;
        Ok(Self {
            ends,
            max_grade: libm::tanf(max_slope.to_radians()),
            cell: (distance / CELLS_BETWEEN).max(FINEST_CELL),
        })
    }

    /// The ground that is searched.
    pub fn area(&self) -> Rect {
        let [from, to] = self.ends;
        Rect { min: from.min(to), max: from.max(to) }.grown(from.distance(to) * 0.45 + 30.0 * self.cell)
    }

    /// A smooth curve from the first end to the second. The terrain must have been read in [`Self::area`].
    pub fn find(&self, terrain: &Terrain, cancel: &Cancel) -> Result<Vec<Bezier>, RouteError> {
        if let Some(end) = self.ends.into_iter().find(|&end| terrain.unshaped_height(end).is_nan()) {
            return Err(RouteError::NoGround(end));
        }
        let node = |at: DVec2| ((at - self.ends[0]) / self.cell).round().as_ivec2();
        let area = self.area().grown(-2.0 * self.cell);
        let (first, size) = (node(area.min), node(area.max) - node(area.min) + 1);
        let unvisited = Node { ground: None, cost: f32::INFINITY, step: [0; 2], is_done: false };
        let mut search =
            Search { route: *self, terrain, first, size, nodes: vec![unvisited; size.element_product() as usize] };
        let mut points = search.run(node(self.ends[1]), cancel).ok_or(RouteError::Blocked)?;
        points.truncate(points.len().max(2) - 1);
        points.push(self.ends[1]);
        Ok(smooth(&simplified(points, self.cell)))
    }
}

impl Search<'_> {
    fn index(&self, node: IVec2) -> Option<usize> {
        let local = node - self.first;
        (local.min_element() >= 0 && local.cmplt(self.size).all()).then_some((local.y * self.size.x + local.x) as usize)
    }

    fn place(&self, node: IVec2) -> DVec2 {
        self.route.ends[0] + node.as_dvec2() * self.route.cell
    }

    fn ground(&mut self, node: IVec2) -> Option<Ground> {
        let (index, at, terrain, cell) = (self.index(node)?, self.place(node), self.terrain, self.route.cell as f32);
        let ground = *self.nodes[index].ground.get_or_insert_with(|| {
            let mut height = terrain.unshaped_height(at);
            let rise = [DVec2::X, DVec2::Y].map(|axis| terrain.unshaped_height(at + axis * 4.0) - height);
            // A road across a steep slope needs a deep cut.
            let mut cost = (Vec2::from(rise).length_squared() / 16.0 * 5.0).min(30.0);
            let nearby = terrain.nearby(at);
            if let Some(sea) = terrain.layout().sea_level.filter(|&sea| height < sea + 0.8) {
                (height, cost) = (sea + 0.8, OPEN_WATER_COST);
            } else if let Some(water) = nearby.and_then(|own| own.water(at)).filter(|own| own.edge < cell * 0.7 + 3.0) {
                height = height.max(water.level);
                cost += if water.flow.length() > 0.5 || water.edge > 0.0 { RIVER_COST } else { OPEN_WATER_COST };
            }
            let is_on_pad = nearby.and_then(|own| own.pad(at)).is_some_and(|pad| pad.edge < cell * 0.7 + PAD_MARGIN);
            Ground { height, cost: 1.0 + cost + if is_on_pad { PAD_COST } else { 0.0 } }
        });
        Some(ground).filter(|ground| !ground.height.is_nan())
    }

    /// None if the step leaves the ground.
    fn step_cost(&mut self, from: IVec2, step: IVec2) -> Option<f32> {
        let (length, parts) = (step.as_vec2().length() * self.route.cell as f32, step.abs().max_element());
        let (start, end) = (self.ground(from)?, self.ground(from + step)?);
        let (mut ground_cost, mut bump) = ((start.cost + end.cost) / 2.0, 0.0_f32);
        for part in 1..parts {
            let share = part as f32 / parts as f32;
            let between = self.ground(from + (step.as_vec2() * share).round().as_ivec2())?;
            ground_cost += between.cost;
            bump = bump.max((between.height - (start.height + (end.height - start.height) * share)).abs());
        }
        // Rounding the nodes between moves them by up to half a cell, which on a slope is no bump.
        let bump = (bump - 0.2 * self.route.cell as f32).max(0.0);
        let steepness = ((end.height - start.height).abs() + bump) / length / self.route.max_grade;
        let excess = (steepness - 0.9).max(0.0);
        Some(length * (ground_cost / parts as f32 + steepness * steepness + 25.0 * excess * (1.0 + excess)))
    }

    /// The places of the nodes from the start to `goal`.
    fn run(&mut self, goal: IVec2, cancel: &Cancel) -> Option<Vec<DVec2>> {
        let range = || -LONGEST_STEP..=LONGEST_STEP;
        let is_shortest = |step: &IVec2| (2..=LONGEST_STEP).all(|factor| *step % factor != IVec2::ZERO);
        let steps: Vec<IVec2> =
            range().flat_map(|z| range().map(move |x| IVec2::new(x, z))).filter(is_shortest).collect();
        let (cell, start) = (self.route.cell as f32, self.index(IVec2::ZERO)?);
        self.nodes[start].cost = 0.0;
        // Non-negative floats sort in the same order as their bits.
        let mut open = BinaryHeap::from([Reverse((0, [0, 0]))]);
        while let Some(Reverse((_, node))) = open.pop().filter(|_| !cancel.is_set()) {
            let (node, index) = (IVec2::from(node), self.index(node.into())?);
            if std::mem::replace(&mut self.nodes[index].is_done, true) {
                continue;
            } else if (node - goal).abs().max_element() <= i32::from(self.ground(goal).is_none()) {
                return Some(self.path_to(node));
            }
            let (cost, heading) = (self.nodes[index].cost, Vec2::from(self.nodes[index].step.map(f32::from)));
            for &step in &steps {
                let Some(next) = self.index(node + step).filter(|&next| !self.nodes[next].is_done) else { continue };
                let Some(own) = self.step_cost(node, step) else { continue };
                let turn = heading.try_normalize().map_or(0.0, |heading| 1.0 - heading.dot(step.as_vec2().normalize()));
                let cost = cost + own + turn * (30.0 + 3.0 * cell);
                if cost < self.nodes[next].cost {
                    (self.nodes[next].cost, self.nodes[next].step) = (cost, step.to_array().map(|own| own as i8));
                    let estimate = cost + (goal - node - step).as_vec2().length() * cell;
                    open.push(Reverse((estimate.to_bits(), (node + step).to_array())));
                }
            }
        }
        None
    }

    fn path_to(&self, last: IVec2) -> Vec<DVec2> {
        let before = |node: &IVec2| {
            let step = IVec2::from(self.nodes[self.index(*node)?].step.map(i32::from));
            (step != IVec2::ZERO).then(|| node - step)
        };
        let mut points: Vec<DVec2> = std::iter::successors(Some(last), before).map(|node| self.place(node)).collect();
        points.reverse();
        points
    }
}

/// Drops the points in straight runs that a smooth curve does not need.
fn simplified(points: Vec<DVec2>, cell: f64) -> Vec<DVec2> {
    let mut kept = vec![points[0]];
    for (index, &point) in points.iter().enumerate().skip(1) {
        let is_straight = |index: usize| {
            let Some(&[before, at, after]) = points.get(index.wrapping_sub(1)..).and_then(<[_]>::first_chunk) else {
                return false;
            };
            (at - before).normalize_or_zero().dot((after - at).normalize_or_zero()) > 0.94
        };
        let is_needed = !(index - 1..=index + 1).all(is_straight) || point.distance(kept[kept.len() - 1]) > 4.0 * cell;
        kept.extend(is_needed.then_some(point));
    }
    kept
}

/// The quadratic B-spline of `points`, which starts at the first and ends at the last.
fn smooth(points: &[DVec2]) -> Vec<Bezier> {
    let knot = |index: usize| match index {
        0 => points[0],
        _ if index + 2 >= points.len() => points[points.len() - 1],
        _ => points[index].midpoint(points[index + 1]),
    };
    let segment = |index: usize| {
        let (from, corner, to) = (knot(index), points[index + 1], knot(index + 1));
        [from, from.lerp(corner, 2.0 / 3.0), to.lerp(corner, 2.0 / 3.0), to]
    };
    (0..points.len().max(3) - 2).map(segment).collect()
}
