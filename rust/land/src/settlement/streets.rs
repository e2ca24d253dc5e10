//! The network of roads and lanes: adding to it, growing a lane over the ground, and trimming what nothing uses.

use glam::DVec2;

use super::claims::{Area, Claim, Frame};
use super::draft::{Draft, Street};
use super::kinds::Paving;
use super::plan::Lane;

const ROAD_WIDTH: f64 = 4.0;
/// Metres between a grown lane's points.
const STEP: f64 = 4.0;
/// The steepest grade along a lane.
pub const MOST_GRADE: f64 = 0.25;
/// Room on each side of a street for its curve to stray from the straight lines between its points.
const VERGE: f64 = 0.3;
/// A growing lane keeps this far from other streets, which leaves room for a row of lots on each.
const APART: f64 = 13.0;

/// Adds a street that is needed from end to end, and claims its ground.
pub fn add(draft: &mut Draft, points: Vec<DVec2>, paving: Option<Paving>) {
    let width = paving.map_or(ROAD_WIDTH, |own| own.width);
    for pair in points.windows(2) {
        let strip = Area::strip(pair[0], pair[1], width + 2.0 * VERGE);
        draft.claims.add(Area { half: strip.half + DVec2::Y * 0.6, ..strip }, Claim::Street);
    }
    for &end in [points.first(), points.last()].into_iter().flatten() {
        draft.claims.add(Area::square(end, width / 2.0), Claim::Street);
    }
    let surface = paving.map(|own| own.surface);
    draft.streets.push(Street { needed: points.len(), points, width, surface, parent: None });
}

/// The part of a segment that is within `reach` of the origin.
fn clip(from: DVec2, to: DVec2, reach: f64) -> Option<[DVec2; 2]> {
    let way = (to - from).try_normalize()?;
    let nearest = -from.dot(way);
    let half = (reach * reach - (from + way * nearest).length_squared()).sqrt();
    let (start, end) = ((nearest - half).max(0.0), (nearest + half).min(from.distance(to)));
    (half > 0.0 && start < end).then(|| [from + way * start, from + way * end])
}

/// Adds the stretches of the site's roads that are within reach, with points at most [`STEP`] apart.
pub fn add_roads(draft: &mut Draft, roads: &[Vec<DVec2>]) {
    let (reach, mut runs) = (draft.ground.reach, Vec::<Vec<DVec2>>::new());
    for [from, to] in roads.iter().flat_map(|road| road.windows(2)).filter_map(|own| clip(own[0], own[1], reach)) {
        if !runs.last().is_some_and(|run| run[run.len() - 1].distance(from) < 0.01) {
            runs.push(vec![from]);
        }
        let (steps, last) = ((from.distance(to).min(2.0 * reach) / STEP).ceil().max(1.0), runs.len() - 1);
        runs[last].extend((1..=steps as u32).map(|step| from.lerp(to, f64::from(step) / steps)));
    }
    runs.into_iter().for_each(|run| add(draft, run, None));
}

/// A point on a street.
#[derive(Clone, Copy)]
pub struct Station {
    /// On the centre line, facing along it.
    pub frame: Frame,
    pub street: usize,
    /// How many of the street's points lead to it.
    pub needs: usize,
}

/// Stations along a street, `spacing` apart.
pub fn stations(draft: &Draft, street: usize, spacing: f64) -> Vec<Station> {
    let (mut all, mut next) = (Vec::new(), spacing / 2.0);
    for (index, pair) in draft.streets[street].points.windows(2).enumerate() {
        let (length, front) = (pair[0].distance(pair[1]), (pair[1] - pair[0]).normalize_or(DVec2::Y));
        while next < length {
            all.push(Station { frame: Frame { at: pair[0] + front * next, front }, street, needs: index + 2 });
            next += spacing;
        }
        next -= length;
    }
    all
}

/// Keeps the streets that lead to `station` from being trimmed.
pub fn keep(draft: &mut Draft, station: Station) {
    let mut next = Some((station.street, station.needs));
    while let Some((street, needs)) = next {
        let own = &mut draft.streets[street];
        own.needed = own.needed.max(needs);
        next = own.parent.take();
    }
}

/// Grows a lane from `station` in the direction of its frame, bending towards level ground. Returns the new street.
pub fn grow(draft: &mut Draft, station: Station) -> Option<usize> {
    let (paving, mut tip, mut bend) = (draft.style.lane, station.frame, draft.roll(-0.1, 0.1));
    let mut points = vec![tip.at];
    for step in 0..draft.roll(8.0, 14.0) as usize {
        bend = (bend + draft.roll(-0.06, 0.06)).clamp(-0.12, 0.12);
        let cost = |swerve: f64| {
            let next = tip.turned(bend + swerve).moved(0.0, STEP);
            let strip = Area::strip(tip.at, next.at, paving.width).grown(0.8);
            let ahead = Area::strip(next.at, next.moved(0.0, 8.0).at, 2.0 * APART.min(3.0 + 3.0 * step as f64));
            let grade = (draft.ground.height(next.at)? - draft.ground.height(tip.at)?).abs() / STEP;
            let is_clear = next.at.length() < draft.room()
                && draft.claims.is_free(strip, &[Claim::Solid, Claim::Lot, Claim::Bank])
                && (step == 0 || draft.claims.is_free(ahead, &[Claim::Street]));
            let is_gentle = grade < MOST_GRADE && draft.ground.relief(strip)?.range() < 2.6;
            (is_clear && is_gentle).then_some((grade + swerve.abs() * 0.25, next))
        };
        let Some((_, next)) = [0.0, -0.16, 0.16].into_iter().filter_map(cost).min_by(|a, b| a.0.total_cmp(&b.0)) else {
            break;
        };
        tip = next;
        points.push(tip.at);
    }
    if points.len() < 4 {
        return None;
    }
    add(draft, points, Some(paving));
    let street = draft.streets.len() - 1;
    (draft.streets[street].needed, draft.streets[street].parent) = (0, Some((station.street, station.needs)));
    Some(street)
}

/// Cuts each lane back to its last use, and puts the lanes in the plan.
pub fn trim(draft: &mut Draft) {
    for street in &mut draft.streets {
        street.points.truncate(street.needed);
        if let Some(surface) = street.surface.filter(|_| street.points.len() > 1) {
            draft.plan.lanes.push(Lane { points: street.points.clone(), width: street.width as f32, surface });
        }
    }
}
