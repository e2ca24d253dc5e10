//! Shapes the ground beside water: a level valley floor along each river, and a shelving shore round each lake.

use glam::DVec2;
use strewn_geometry::{Rect, lerp, smoothstep};

use super::river_shape::flatness;
use super::{Lake, River, WaterPoint};

/// Metres from the water up to a valley's floor or a lake's outline.
pub const FLOOR_HEIGHT: f32 = 0.7;
/// Segments that share a bounding box.
const GROUP_SEGMENTS: usize = 12;
/// Metres outside a lake's outline, and inside it, over which the shore blends into the ground.
const SHORE_WIDTH: f32 = 26.0;

/// A piece of a river's centre line.
struct Segment {
    ends: [WaterPoint; 2],
    /// The ground is level out to this many metres from the line.
    floor: f32,
    /// The ground is untouched beyond this many metres.
    reach: f32,
}

/// The water of a landscape, arranged for tiles to look up.
pub struct Banks {
    rivers: Vec<(Rect, Vec<Segment>)>,
    lakes: Vec<(Rect, Lake)>,
    /// Metres between the terrain's vertices.
    step: f32,
}

/// The water near one vertex.
#[derive(Clone, Copy, Default)]
pub struct Nearby {
    /// From 0 away from rivers to 1 on a valley's floor.
    floor: f32,
    /// The sums for the rivers' level, weighted by inverse distance.
    weights: f64,
    levels: f64,
    /// The nearest lake's level, and the metres inside its outline.
    lake: Option<(f32, f32)>,
}

impl Banks {
    pub fn new(rivers: &[River], lakes: &[Lake], step: f64) -> Self {
        let step = step as f32;
        let mut groups = Vec::new();
        for River { points } in rivers {
            let segment = |index: usize| {
                let flat = flatness(points[index.saturating_sub(8)], points[(index + 8).min(points.len() - 1)]);
                let floor = points[index].width * (0.5 + 1.3 * flat) + 1.5 * step;
                Segment { ends: [points[index], points[index + 1]], floor, reach: floor + 18.0 + 26.0 * flat + step }
            };
            for first in (0..points.len() - 1).step_by(GROUP_SEGMENTS) {
                let group: Vec<_> = (first..(first + GROUP_SEGMENTS).min(points.len() - 1)).map(segment).collect();
                groups.extend(group.iter().map(Segment::bounds).reduce(Rect::union).map(|bounds| (bounds, group)));
            }
        }
        let bounded = |lake: &Lake| {
            let around = lake.outline.iter().map(|&at| Rect::around(at, f64::from(SHORE_WIDTH + 2.0 * step)));
            Some((around.reduce(Rect::union)?, lake.clone()))
        };
        Self { rivers: groups, lakes: lakes.iter().filter_map(bounded).collect(), step }
    }

    /// The water near each vertex of the grid with these ascending coordinates, in rows.
    pub fn nearby(&self, xs: &[f64], zs: &[f64]) -> Vec<Nearby> {
        let area = Rect { min: DVec2::new(xs[0], zs[0]), max: DVec2::new(xs[xs.len() - 1], zs[zs.len() - 1]) };
        let mut all = vec![Nearby::default(); xs.len() * zs.len()];
        let groups = self.rivers.iter().filter(|(bounds, _)| bounds.clipped(area).is_some());
        for segment in groups.flat_map(|(_, segments)| segments) {
            let [from, to] = segment.ends;
            for_vertices_in(segment.bounds(), xs, zs, |index, at| {
                let (share, distance) = project(at, from.at, to.at);
                if distance < segment.reach {
                    let (floor, near) = (smoothstep(segment.reach, segment.floor, distance), &mut all[index]);
                    let closeness = f64::from(1.0 / (distance * distance + 4.0));
                    let weight = f64::from(floor) * closeness * closeness * closeness;
                    near.floor = near.floor.max(floor);
                    near.weights += weight;
                    near.levels += weight * f64::from(lerp(from.level, to.level, share));
                }
            });
        }
        for (_, lake) in self.lakes.iter().filter(|(bounds, _)| bounds.clipped(area).is_some()) {
            self.add_lake(lake, xs, zs, &mut all);
        }
        all
    }

    fn add_lake(&self, lake: &Lake, xs: &[f64], zs: &[f64], all: &mut [Nearby]) {
        let edges = || lake.outline.iter().copied().zip(lake.outline.iter().copied().cycle().skip(1));
        let reach = SHORE_WIDTH + 1.5 * self.step;
        let mut distances = vec![reach; all.len()];
        for (from, to) in edges() {
            for_vertices_in(Rect { min: from.min(to), max: from.max(to) }.grown(reach.into()), xs, zs, |index, at| {
                distances[index] = distances[index].min(project(at, from, to).1);
            });
        }
        for (row, &z) in zs.iter().enumerate() {
            let crossing = |(from, to): (DVec2, DVec2)| from.x + (to.x - from.x) * (z - from.y) / (to.y - from.y);
            let crossings: Vec<f64> = edges().filter(|(from, to)| (from.y > z) != (to.y > z)).map(crossing).collect();
            for (index, &x) in (row * xs.len()..).zip(xs) {
                let is_inside = crossings.iter().filter(|&&crossing| crossing < x).count() % 2 == 1;
                let inside = if is_inside { distances[index] } else { -distances[index] };
                if inside > all[index].lake.map_or(-reach, |(_, other)| other) {
                    all[index].lake = Some((lake.level, inside));
                }
            }
        }
    }

    /// The ground of `height`, shaped for the water `near` it.
    pub fn shape(&self, near: &Nearby, mut height: f32, sea_level: Option<f32>) -> f32 {
        let mut floor = near.floor;
        if let Some((level, inside)) = near.lake {
            let shore = level + FLOOR_HEIGHT - (inside.max(0.0) * 0.16).min(2.5 / self.step * inside.max(0.0)).min(3.0);
            let beyond = if inside > 0.0 { height.min(shore) } else { height };
            height = lerp(shore, beyond, smoothstep(0.0, SHORE_WIDTH, inside.abs() - 1.5 * self.step));
            floor *= smoothstep(self.step, 0.0, inside);
        }
        if near.weights <= 0.0 {
            return height;
        }
        let level = (near.levels / near.weights) as f32;
        if let Some(sea) = sea_level {
            // The floor does not run out into the sea as a spit.
            floor *= smoothstep(sea - 0.4, sea + FLOOR_HEIGHT, height).max(smoothstep(0.0, 0.5, level - sea));
        }
        lerp(height, level + FLOOR_HEIGHT, floor)
    }
}

impl Nearby {
    /// From 0 away from water to 1 beside it.
    pub fn wetness(&self) -> f32 {
        (self.floor * self.floor).max(self.lake.map_or(0.0, |(_, inside)| smoothstep(-SHORE_WIDTH, 0.0, inside)))
    }
}

impl Segment {
    fn bounds(&self) -> Rect {
        let [from, to] = self.ends.map(|end| end.at);
        Rect { min: from.min(to), max: from.max(to) }.grown(self.reach.into())
    }
}

/// How far along a segment its nearest point to `at` is, from 0 to 1, and the metres to that point.
#[inline]
fn project(at: DVec2, from: DVec2, to: DVec2) -> (f32, f32) {
    let (along, offset) = ((to - from).as_vec2(), (at - from).as_vec2());
    let share = (offset.dot(along) / along.length_squared().max(1e-6)).clamp(0.0, 1.0);
    (share, offset.distance(along * share))
}

fn for_vertices_in(bounds: Rect, xs: &[f64], zs: &[f64], mut visit: impl FnMut(usize, DVec2)) {
    let range = |all: &[f64], low, high| all.partition_point(|&at| at < low)..all.partition_point(|&at| at <= high);
    let columns = range(xs, bounds.min.x, bounds.max.x);
    for z in range(zs, bounds.min.y, bounds.max.y) {
        columns.clone().for_each(|x| visit(z * xs.len() + x, DVec2::new(xs[x], zs[z])));
    }
}
