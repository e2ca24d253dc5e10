//! A building on its lot: a pad, a walkway from the door to the street, and perhaps a fenced yard.

use glam::DVec2;

use super::claims::{Area, Claim};
use super::clutter;
use super::draft::{Draft, FENCE_WIDTH, Lot};
use super::kinds::Building;
use super::streets::Station;

/// How many seeds of each building are used.
const VARIANTS: u8 = 3;
/// The most metres by which a pad is above or below the street before its door.
const MOST_STEP: f64 = 0.3;
/// The same, for any other stretch of street that passes close by.
const MOST_KERB: f64 = 0.7;
/// The most metres by which a pad raises or lowers the ground.
const MOST_CUT: f64 = 1.7;
/// Room for clutter beside the walls.
const SIDE: f64 = 1.3;
pub const WALKWAY_WIDTH: f64 = 1.5;

/// Builds beside `station`, with a yard if one is drawn and fits. Returns whether there was room.
pub fn try_building(draft: &mut Draft, building: &Building, station: Station) -> bool {
    let has_yard = draft.chance(building.yard_chance);
    has_yard && try_lot(draft, building, station, true).is_some() || try_lot(draft, building, station, false).is_some()
}

/// The room that is needed round a pad of that `height`, wherever the ground beside it is much higher or lower.
fn banks_round(draft: &Draft, area: Area, height: f64) -> Vec<Area> {
    let edge = (0..25).map(|index| DVec2::new((index % 5).into(), (index / 5).into()) / 2.0 - 1.0);
    let bank = |share: DVec2| {
        let at = area.frame.point(share * (area.half + 1.0));
        let step = (draft.ground.height(at)? - height).abs();
        (step > MOST_KERB).then(|| Area::square(at, step * 1.5))
    };
    edge.filter(|share| share.abs().max_element() == 1.0).filter_map(bank).collect()
}

fn try_lot(draft: &mut Draft, building: &Building, station: Station, has_yard: bool) -> Option<()> {
    let outline = draft.outline(building.piece, VARIANTS);
    let (front, back, side) = match has_yard {
        true => (draft.roll(2.2, 3.0), draft.roll(4.0, 6.0), SIDE + FENCE_WIDTH),
        false => (draft.roll(1.0, 1.6), 0.6, SIDE),
    };
    let corners = [
        (outline.walls[0] - DVec2::new(side, back)).min(outline.whole[0]),
        (outline.walls[1] + DVec2::new(side, front)).max(outline.whole[1]),
    ];
    let verge = draft.streets[station.street].width / 2.0 + draft.roll(0.5, 1.0);
    let frame = station.frame.turned(draft.roll(-0.07, 0.07)).moved(-outline.door.x, -verge - corners[1].y);
    let (area, door) = (frame.area(corners), frame.point(outline.door));
    let walkway = Area::strip(door, station.frame.at, 0.0).grown(WALKWAY_WIDTH / 2.0);
    let is_free = draft.claims.is_free(area, Claim::OBSTACLES) && draft.claims.is_free(walkway, &[Claim::Solid]);
    (is_free && area.frame.at.length() < draft.room()).then_some(())?;

    let (relief, street) = (draft.ground.relief(area.grown(1.0))?, draft.ground.height(station.frame.at)?);
    draft.ground.relief(walkway)?;
    let height = relief.middle().clamp(street - MOST_STEP, street + MOST_STEP);
    let cut = (relief.high - height).max(height - relief.low);
    // On a slope, neighbours stand farther apart, to leave room for the bank between their pads.
    let banked = Area { half: area.half + DVec2::new(0.1 + cut * 0.6, 0.1), ..area };
    (cut < MOST_CUT && draft.claims.is_free(banked, &[Claim::Lot])).then_some(())?;

    let banks = banks_round(draft, area, height);
    banks.iter().all(|&bank| draft.claims.is_free(bank, &[Claim::Street])).then_some(())?;

    banks.into_iter().for_each(|bank| draft.claims.add(bank, Claim::Bank));
    draft.claims.add(banked, Claim::Lot);
    draft.claims.add(frame.area(outline.walls), Claim::Solid);
    draft.claims.add(walkway, Claim::Walkway);
    draft.add_pad(area, height, cut);
    draft.add_piece(&outline, frame, Some(height));
    draft.plan.doors.push(door);
    let lot = Lot { area, is_level: true };
    if has_yard {
        let style = *draft.pick(draft.style.fences);
        draft.add_fence(style, area, outline.door.x - corners[0].x.midpoint(corners[1].x));
        let (garden, fence) = (*draft.pick(clutter::GARDENS), area.frame.moved(0.0, FENCE_WIDTH - area.half.y));
        clutter::add_row(draft, garden, fence, area.half.x - FENCE_WIDTH, Some(lot));
    }
    clutter::line_walls(draft, building.clutter, frame.area(outline.walls), lot);
    Some(())
}
