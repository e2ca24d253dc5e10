//! Small props, in clusters that share a purpose: against walls, along fences and beside the streets.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::DVec2;

use super::claims::{Area, Frame};
use super::draft::{Draft, Lot};
use super::kinds::{Cluster, Clutter};
use super::streets;

/// How many seeds of each small prop are used.
const VARIANTS: u8 = 2;
/// Metres between the props of a cluster, and from them to their wall.
const GAP: f64 = 0.14;
/// Metres between the things on a street's verges.
const VERGE_STEP: f64 = 8.0;
/// What stands at the back of a yard.
pub const GARDENS: &[Cluster] = &[
    &["vegetable_bed", "vegetable_bed", "pumpkins"],
    &["washing_line", "vegetable_bed"],
    &["hen_house", "trough", "hay_bales"],
    &["beehives", "vegetable_bed", "wheelbarrow"],
    &["haystack", "tool_rack"],
];

/// Stands a cluster side by side with its back to a wall. `wall` faces away from that, and it reaches `half` to each side.
pub fn add_row(draft: &mut Draft, cluster: Cluster, wall: Frame, half: f64, lot: Option<Lot>) {
    let (sign, mut along) = (if draft.chance(0.5) { 1.0 } else { -1.0 }, draft.roll(0.0, 0.4) - half);
    for &piece in cluster {
        let outline = draft.outline(piece, VARIANTS);
        let (size, middle, skew) =
            (outline.size(), outline.whole[0].midpoint(outline.whole[1]), draft.roll(-0.12, 0.12));
        let skew = skew / size.x.max(1.0);
        let half_size = size / 2.0 + DVec2::new(size.y, size.x) * skew.abs() / 2.0 + GAP / 2.0;
        let mut next = along;
        while next + size.x < half + 0.5 {
            let frame = wall
                .moved(sign * (next + half_size.x), half_size.y + GAP / 2.0)
                .turned(skew)
                .moved(-middle.x, -middle.y);
            if draft.try_piece(&outline, frame, lot) {
                along = next + half_size.x * 2.0;
                break;
            }
            next += 0.3;
        }
    }
}

/// Puts one cluster against the front of a building, and one against a side.
pub fn line_walls(draft: &mut Draft, clutter: &Clutter, walls: Area, lot: Lot) {
    let lot = Some(Lot { area: lot.area.grown(0.3), ..lot });
    let (front, side) = (*draft.pick(clutter.front), *draft.pick(clutter.side));
    add_row(draft, front, walls.frame.moved(0.0, walls.half.y), walls.half.x, lot);
    let turn = if draft.chance(0.5) { FRAC_PI_2 } else { -FRAC_PI_2 };
    add_row(draft, side, walls.frame.turned(turn).moved(0.0, walls.half.x), walls.half.y, lot);
}

/// Puts a signpost at each entrance, and lamps and carts beside the streets among the buildings.
pub fn line_verges(draft: &mut Draft, green: DVec2) {
    let built = draft.plan.doors.iter().map(|door| door.distance(green)).fold(0.0, f64::max);
    let mut unsigned = draft.plan.entrances.clone();
    for street in 0..draft.streets.len() {
        let (half, mut wait, mut count) = (draft.streets[street].width / 2.0, draft.roll(0.0, VERGE_STEP), street);
        for station in streets::stations(draft, street, 1.0) {
            wait -= 1.0;
            let is_entrance = unsigned.iter().any(|own| own.distance(station.frame.at) < 7.0);
            let piece = match is_entrance {
                true => "signpost",
                false if wait < 0.0 && station.frame.at.distance(green) < built => {
                    draft.style.verge[count % draft.style.verge.len()]
                }
                false => continue,
            };
            // Each stands with its +X towards the street, so that a lamp's arm reaches that way and a cart is parked along it.
            let outline = draft.outline(piece, 1);
            let beside = |turn: f64| station.frame.turned(turn).moved(-half - 0.4 - outline.whole[1].x, 0.0);
            if [0.0, PI].into_iter().any(|turn| draft.try_piece(&outline, beside(turn), None)) {
                (wait, count) = (VERGE_STEP, count + 1);
                unsigned.retain(|own| own.distance(station.frame.at) >= 7.0);
            }
        }
    }
}
