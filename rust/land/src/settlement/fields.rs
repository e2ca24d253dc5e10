//! Fenced fields of crops, and pastures.

use std::f64::consts::{PI, TAU};

use glam::DVec2;

use super::claims::{Area, Claim};
use super::draft::{Draft, Lot};
use super::kinds::Crop;
use super::lots::WALKWAY_WIDTH;
use super::plan::Field;
use super::streets::Station;

/// Fields take these in turn.
pub const CROPS: &[Crop] = &[
    Crop { patch: Some("wheat_rows"), extras: &["scarecrow", "stook"] },
    Crop { patch: Some("cabbage_rows"), extras: &["wheelbarrow"] },
    Crop { patch: None, extras: &["haystack", "haystack", "hay_bales", "trough"] },
    Crop { patch: Some("wheat_rows"), extras: &["plough"] },
    Crop { patch: Some("bean_rows"), extras: &["basket"] },
];
/// The ground that one crop prop covers.
const PATCH: DVec2 = DVec2::new(6.0, 4.0);
/// The strip between the crops and the edge of the lot, at the sides and back, and at the front.
const HEADLAND: [f64; 2] = [1.2, 3.4];
/// The most metres between a field's highest and lowest ground.
const MOST_RELIEF: f64 = 3.0;

/// Lays out a field beside `station`, of a random size. Returns whether there was room.
pub fn try_field(draft: &mut Draft, crop: &Crop, station: Station) -> bool {
    let counts = DVec2::new(draft.roll(2.0, 3.7), draft.roll(2.0, 4.0)).floor();
    let half = counts * PATCH / 2.0 + DVec2::new(HEADLAND[0], HEADLAND[0].midpoint(HEADLAND[1]));
    let verge = draft.streets[station.street].width / 2.0 + 1.2;
    let area = Area { frame: station.frame.moved(0.0, -verge - half.y), half };
    let is_free = area.frame.at.length() < draft.room() && draft.claims.is_free(area.grown(0.5), Claim::OBSTACLES);
    let relief = is_free.then(|| draft.ground.relief(area.grown(1.0))).flatten();
    let Some(relief) = relief.filter(|own| own.range() < MOST_RELIEF) else { return false };
    draft.claims.add(area.grown(0.5), Claim::Lot);
    draft
        .claims
        .add(Area::strip(station.frame.at, area.frame.moved(0.0, half.y - 2.0).at, WALKWAY_WIDTH), Claim::Walkway);
    let style = *draft.pick(&["split_rail", "split_rail", "dry_stone"]);
    draft.add_fence(style, area, 0.0);

    if let Some(patch) = crop.patch {
        let tilled =
            Area { frame: area.frame.moved(0.0, (HEADLAND[0] - HEADLAND[1]) / 2.0), half: counts * PATCH / 2.0 };
        draft.add_pad(area, relief.middle(), relief.range() / 2.0);
        draft.claims.add(tilled, Claim::Solid);
        let (at, size, turn) = (tilled.frame.at, tilled.half * 2.0 + 0.6, tilled.frame.turn());
        draft.plan.fields.push(Field { at, size, turn });
        for number in 0..counts.element_product() as u32 {
            let cell = DVec2::new((number % counts.x as u32).into(), (number / counts.x as u32).into());
            let (local, outline) = ((cell + 0.5) * PATCH - tilled.half, draft.outline(patch, 2));
            let frame = tilled.frame.moved(local.x, local.y).turned(f64::from(draft.chance(0.5)) * PI);
            draft.add_piece(&outline, frame, Some(relief.middle()));
        }
    }
    let lot = Some(Lot { area, is_level: crop.patch.is_some() });
    for &piece in crop.extras {
        let outline = draft.outline(piece, 2);
        for _ in 0..20 {
            let z = if crop.patch.is_some() { half.y - 2.1 } else { draft.roll(-half.y, half.y) };
            let frame = area.frame.moved(draft.roll(-half.x, half.x), z).turned(draft.roll(0.0, TAU));
            if draft.try_piece(&outline, frame, lot) {
                break;
            }
        }
    }
    true
}
