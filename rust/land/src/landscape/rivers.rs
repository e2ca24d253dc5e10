//! Traces rivers up the drainage tree from their mouths, and gives them their levels.

use std::collections::VecDeque;

use glam::DVec2;
use strewn_geometry::{lerp, smoothstep};
use strewn_runtime::Cancel;
use strewn_scatter::terrain::Terrain;

use super::banks::FLOOR_HEIGHT;
use super::drainage::Drainage;
use super::grid::Grid;
use super::lakes::Lakes;
use super::survey::height_or_nan;
use super::{Feature, River, Settings, WaterPoint, river_shape};

/// A shorter river is left out, unless it drains a lake.
const LEAST_NODES: usize = 14;
/// Metres over which a river eases to the level of the water that it enters.
const MOUTH_LENGTH: f32 = 30.0;
const WIDTHS: [f32; 2] = [2.0, 18.0];

/// None if cancelled.
pub fn find(
    source: &Terrain,
    ground: &Grid,
    drainage: &Drainage,
    lakes: &Lakes,
    settings: &Settings,
    cancel: &Cancel,
) -> Option<Vec<River>> {
    let mut rivers: Vec<River> = Vec::new();
    if settings.rivers == 0.0 {
        return Some(rivers);
    }
    // From 4 km² down to 0.06 km². A coarse grid needs more, or every other node would be a river.
    let cell_area = (ground.step.element_product() as f32).min(900.0);
    let least_area = 4e6 * libm::exp2f(-6.0 * settings.rivers) / cell_area;
    let is_channel = |node: usize| drainage.areas[node] >= least_area;
    let lake_level = |node: usize| lakes.of_node[node].map(|lake| lakes.lakes[usize::from(lake)].level);
    let is_mouth = |&(node, receiver): &(usize, usize)| {
        is_channel(node)
            && lake_level(node).is_none()
            && (drainage.is_outlet(receiver) || lake_level(receiver).is_some())
    };
    let spacing = (ground.cell() / 4.0).max(6.0);

    // The last node of each river that is still to be traced, and the river that it joins.
    let mut queue: VecDeque<(usize, Option<usize>)> =
        drainage.upstream().filter(is_mouth).map(|(node, _)| (node, None)).collect();
    while let Some((last, trunk)) = queue.pop_front() {
        if cancel.is_set() {
            return None;
        }
        let end = drainage.receivers[last] as usize;
        let (mut nodes, mut tributaries, mut head) = (vec![end, last], Vec::new(), last);
        while lake_level(head).is_none() {
            let around = ground.neighbours().into_iter().map(|(offset, _)| head.wrapping_add(offset));
            let mut donors: Vec<_> = around.filter(|&node| drainage.receivers[node] as usize == head).collect();
            donors.sort_by(|&a, &b| drainage.areas[a].total_cmp(&drainage.areas[b]));
            // A river starts some way above the point where it is large enough to count.
            let Some(main) = donors.pop().filter(|&node| drainage.areas[node] >= 0.3 * least_area) else { break };
            tributaries.extend(donors.into_iter().filter(|&node| is_channel(node) && lake_level(node).is_none()));
            nodes.push(main);
            head = main;
        }
        let drains_lake = lake_level(head).is_some() && lakes.of_node[head] != lakes.of_node[end];
        if nodes.len() < LEAST_NODES && !drains_lake && tributaries.is_empty() {
            continue;
        }

        let point = |&node: &usize| {
            let area = drainage.areas[node].min(drainage.areas[last]) * cell_area;
            let width = 3.6 * (area * 1e-6).sqrt() + 1.0;
            let level = lake_level(node).unwrap_or(ground.values[node] - FLOOR_HEIGHT);
            WaterPoint { at: ground.position(node), level, width: width.clamp(WIDTHS[0], WIDTHS[1]) }
        };
        let mut points: Vec<_> = nodes.iter().rev().map(point).collect();
        let trunk = trunk.map(|trunk| &rivers[trunk].points[..]);
        if let (Some(trunk), Some(mouth)) = (trunk, points.last_mut()) {
            mouth.at = nearest(trunk, mouth.at).at;
        }
        points = river_shape::smoothed(&points, if settings.erodes() { 4 } else { 2 }, spacing);
        if settings.erodes() {
            points =
                river_shape::meandering(&points, settings.hash(Feature::Meanders).with(last as u64), ground.extent);
        }
        let junction = trunk.map(|trunk| end_at_junction(&mut points, trunk, spacing));
        points = river_shape::resampled(&points, spacing);
        if !settings.erodes() {
            follow_ground(&mut points, source);
        }
        let sea = source.layout().sea_level;
        let mouth_level = junction.or(lake_level(end)).or(sea.filter(|&sea| ground.values[end] <= sea));
        set_levels(&mut points, lake_level(head), mouth_level, sea, spacing as f32);
        queue.extend(tributaries.into_iter().map(|node| (node, Some(rivers.len()))));
        rivers.push(River { points });
    }
    Some(rivers)
}

fn nearest(points: &[WaterPoint], at: DVec2) -> WaterPoint {
    let distance = |point: &&WaterPoint| point.at.distance_squared(at);
    *points.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).expect("a river has points")
}

/// Ends `points` on the `trunk` where they first come close to it, and gives the trunk's level there.
fn end_at_junction(points: &mut Vec<WaterPoint>, trunk: &[WaterPoint], spacing: f64) -> f32 {
    let is_close = |&index: &usize| {
        let other = nearest(trunk, points[index].at);
        other.at.distance(points[index].at) < f64::from(other.width) + 2.0 * spacing
    };
    let last = (points.len().saturating_sub(80)..points.len()).find(is_close).unwrap_or(points.len() - 1);
    points.truncate(last + 1);
    let junction = nearest(trunk, points[last].at);
    points.push(WaterPoint { width: points[last].width, ..junction });
    junction.level
}

fn follow_ground(points: &mut [WaterPoint], source: &Terrain) {
    let private = source.with_private_cache();
    for point in points {
        let height = height_or_nan(private.as_ref().unwrap_or(source), point.at);
        if !height.is_nan() {
            point.level = height - 0.3;
        }
    }
}

/// Makes the levels fall all the way from the `lake` that the river drains to the water at its `mouth`.
fn set_levels(points: &mut [WaterPoint], lake: Option<f32>, mouth: Option<f32>, sea: Option<f32>, spacing: f32) {
    let (count, lowest) = (points.len(), mouth.or(sea).unwrap_or(f32::MIN));
    let mut previous = lake.unwrap_or(f32::MAX);
    for (index, point) in points.iter_mut().enumerate() {
        let length = MOUTH_LENGTH.max(3.0 * spacing);
        let eased = |end: Option<f32>, points: usize, level: f32| {
            end.map_or(level, |end| lerp(end, level, smoothstep(0.0, length, points as f32 * spacing)))
        };
        let level = eased(mouth, count - 1 - index, eased(lake, index, point.level));
        point.level = level.min(previous).max(lowest);
        previous = point.level;
    }
}
