//! The open middle of a settlement, with a lane round it.

use std::f64::consts::{PI, TAU};

use glam::DVec2;

use super::claims::{Area, Claim, Frame, heading};
use super::draft::{Draft, Lot};
use super::streets::{self, MOST_GRADE};

/// Points in the lane round the green.
const POINTS: usize = 16;
/// Places that are tried for the green.
const TRIES: u32 = 300;
/// How far a harbour's green would like its lane to be from the water.
const QUAY: f64 = 9.0;

pub struct Green {
    pub at: DVec2,
    /// The mean radius of its lane.
    pub radius: f64,
    /// The first of the two streets that are the halves of its lane.
    pub street: usize,
}

/// The distance to the nearest water, looking along eight rays, up to 60 m.
fn distance_to_water(draft: &Draft, at: DVec2) -> f64 {
    let rays: [DVec2; 8] = std::array::from_fn(|ray| heading(ray as f64 * TAU / 8.0));
    let mut distances = (1..20).map(|step| f64::from(step) * 3.0);
    distances.find(|&own| rays.iter().any(|&ray| draft.ground.water(at + ray * own).is_some())).unwrap_or(60.0)
}

/// Finds level, dry ground near the middle, and adds the lane round it.
pub fn lay_out(draft: &mut Draft) -> Option<Green> {
    let [least, most] = draft.style.green_radius;
    let radius = (draft.radius * 0.16 * draft.roll(0.9, 1.15)).clamp(least, most);
    let (start, stretch, lobe) = (draft.roll(0.0, TAU), draft.roll(0.04, 0.18), draft.roll(-0.06, 0.06));
    let ring: [DVec2; POINTS + 1] = std::array::from_fn(|index| {
        let turn = (index % POINTS) as f64 * TAU / POINTS as f64;
        heading(start + turn) * radius * (1.0 + stretch * libm::cos(2.0 * turn) + lobe * libm::sin(3.0 * turn))
    });
    let score = |number: u32| {
        // A sunflower spiral, which is densest in the middle.
        let at = heading(start + f64::from(number) * 2.4) * f64::from(number) / f64::from(TRIES) * draft.radius * 0.75;
        let lane = ring.iter().map(|&own| draft.ground.relief(Area::square(at + own, 2.5)));
        lane.collect::<Option<Vec<_>>>()?;
        let slope = draft.ground.relief(Area::square(at, radius * 0.8))?.range() / (radius * 1.6);
        let shore =
            if draft.style.jetties > 0 { (distance_to_water(draft, at) - radius - QUAY).abs() * 2.5 } else { 0.0 };
        (slope < MOST_GRADE * 1.3).then_some((at.length() + slope * 150.0 + shore, at))
    };
    let (_, at) = (0..TRIES).filter_map(score).min_by(|a, b| a.0.total_cmp(&b.0))?;
    let (street, paving) = (draft.streets.len(), draft.style.ring);
    for half in [&ring[..=POINTS / 2], &ring[POINTS / 2..]] {
        streets::add(draft, half.iter().map(|&own| at + own).collect(), Some(paving));
    }
    draft.claims.add(Area::square(at, radius * 0.45), Claim::Lot);
    Some(Green { at, radius, street })
}

/// Puts the centrepiece as near the middle as it fits, and the rest round the edge. Stalls face the lane, and seats face in.
pub fn furnish(draft: &mut Draft, green: &Green) {
    let lot = Some(Lot { area: Area::square(green.at, green.radius * 1.2), is_level: false });
    let around = |turn: f64, distance: f64| Frame { at: green.at, front: heading(turn) }.moved(0.0, distance);
    let (centrepiece, mut turn) = (draft.outline(draft.style.centrepiece, 1), draft.roll(0.0, TAU));
    let mut spiral = (0..80).map(|step| around(turn + f64::from(step) * 2.4, f64::from(step) / 80.0 * green.radius));
    if !spiral.any(|frame| draft.try_piece(&centrepiece, frame, lot)) {
        return;
    }
    let edge = green.radius - draft.style.ring.width / 2.0;
    for &(piece, faces_in) in draft.style.green {
        let outline = draft.outline(piece, 2);
        for _ in 0..40 {
            turn += 0.17;
            let frame =
                |inset: f64| around(turn, edge - inset - outline.size().y / 2.0).turned(f64::from(faces_in) * PI);
            if [0.0, 0.6, 1.2].into_iter().any(|inset| draft.try_piece(&outline, frame(inset), lot)) {
                break;
            }
        }
    }
}
