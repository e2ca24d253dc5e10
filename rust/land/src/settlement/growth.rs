//! Grows the settlement outwards from its green. One priority queue holds the places along the streets, and the best is
//! taken first: near the green, on level ground and on a main street.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::{FRAC_PI_2, TAU};

use glam::DVec2;

use super::claims::{Area, Claim, Frame};
use super::draft::Draft;
use super::green::Green;
use super::kinds::{Building, Crop};
use super::streets::{self, Station};
use super::{fields, lots};

/// Metres between the places that are tried along a street.
const FRONTAGE_STEP: f64 = 1.0;
/// Metres between the places where a lane may branch off.
const BRANCH_STEP: f64 = 15.0;
/// A branch is tried this many metres of score early, before houses close the gap.
const BRANCH_LEAD: f64 = 22.0;
/// How often a place is tried.
const TRIES: u32 = 3;

#[derive(Clone, Copy)]
enum Place {
    /// The station faces the way that a new lane would go.
    Branch(Station),
    /// The station faces away from the lot, as its building would.
    Frontage { station: Station, tries: u32 },
}

#[derive(Clone, Copy)]
enum Wanted {
    Building(&'static Building),
    Field(&'static Crop),
}

impl Wanted {
    /// How many places may refuse it before it is given up. A field needs much more room than a house.
    fn most_refusals(self) -> u32 {
        if let Self::Field(_) = self { 400 } else { 90 }
    }
}

struct Queue {
    green: DVec2,
    /// Scores in centimetres, least first, each with its index in `places`.
    order: BinaryHeap<Reverse<(i64, usize)>>,
    places: Vec<Place>,
}

impl Queue {
    fn push(&mut self, score: f64, place: Place) {
        self.order.push(Reverse(((score * 100.0) as i64, self.places.len())));
        self.places.push(place);
    }

    fn pop(&mut self) -> Option<(f64, Place)> {
        self.order.pop().map(|Reverse((score, index))| (score as f64 / 100.0, self.places[index]))
    }

    fn add_branch(&mut self, station: Station, frame: Frame) {
        self.push(frame.at.distance(self.green) - BRANCH_LEAD, Place::Branch(Station { frame, ..station }));
    }

    fn add_frontages(&mut self, draft: &Draft, street: usize) {
        let weight = if draft.streets[street].parent.is_none() { 0.8 } else { 1.0 };
        for station in streets::stations(draft, street, FRONTAGE_STEP) {
            for frame in [FRAC_PI_2, -FRAC_PI_2].map(|turn| station.frame.turned(turn)) {
                let Some(relief) = draft.ground.relief(Area::square(frame.moved(0.0, -6.0).at, 1.0)) else { continue };
                let score = frame.at.distance(self.green) * weight + relief.range() * 12.0;
                self.push(score, Place::Frontage { station: Station { frame, ..station }, tries: 1 });
            }
        }
    }

    fn add_street(&mut self, draft: &mut Draft, street: usize) {
        self.add_frontages(draft, street);
        for station in streets::stations(draft, street, BRANCH_STEP).into_iter().skip(1) {
            let turn = draft.roll(1.25, 1.75) * if draft.chance(0.5) { 1.0 } else { -1.0 };
            self.add_branch(station, station.frame.turned(turn));
        }
        if let (Some(_), &[.., before, at]) = (draft.streets[street].parent, &draft.streets[street].points[..]) {
            let frame = Frame { at, front: (at - before).normalize() };
            self.add_branch(Station { frame, street, needs: draft.streets[street].points.len() }, frame);
        }
    }
}

/// What to build, in order from the green outwards.
fn wanted(draft: &mut Draft) -> Vec<Wanted> {
    let (style, size) = (draft.style, draft.radius / 60.0 * (draft.radius / 60.0).sqrt() * draft.roll(0.88, 1.08));
    let (houses, fields) = ((style.houses * size) as usize + 2, (style.fields * size).round() as usize);
    let mut all: Vec<Wanted> = style.first.iter().take(houses - 1).map(Wanted::Building).collect();
    // The table is walked from a random start with random skips, so that neighbours differ.
    let mut row = draft.roll(0.0, 100.0) as usize;
    while all.len() < houses {
        row += draft.roll(1.0, 2.6) as usize;
        all.push(Wanted::Building(&style.common[row % style.common.len()]));
    }
    all.extend(style.outskirts.iter().filter(|_| size > 0.5 && draft.chance(0.75)).map(Wanted::Building));
    all.extend((0..fields).map(|number| Wanted::Field(&fields::CROPS[(row + number) % fields::CROPS.len()])));
    all
}

pub fn grow(draft: &mut Draft, green: &Green) {
    let mut queue = Queue { green: green.at, order: BinaryHeap::new(), places: Vec::new() };
    let ring = [green.street, green.street + 1];
    for street in (0..draft.streets.len()).filter(|street| !ring.contains(street)) {
        queue.add_street(draft, street);
    }
    for street in ring {
        queue.add_frontages(draft, street);
        let spacing = green.radius * TAU / draft.roll(2.5, 4.5);
        for station in streets::stations(draft, street, spacing.max(12.0)) {
            queue.add_branch(station, Frame { front: (station.frame.at - green.at).normalize(), ..station.frame });
        }
    }
    for wanted in wanted(draft) {
        let (mut refusals, mut refused) = (0, Vec::new());
        while let Some((score, place)) = (refusals < wanted.most_refusals()).then(|| queue.pop()).flatten() {
            let (station, tries) = match place {
                Place::Frontage { station, tries } => (station, tries),
                Place::Branch(station) => {
                    streets::grow(draft, station).into_iter().for_each(|street| queue.add_street(draft, street));
                    continue;
                }
            };
            let verge = station.frame.moved(0.0, -draft.streets[station.street].width / 2.0 - 3.0);
            let least = Area { frame: verge, half: DVec2::new(2.5, 2.0) };
            if verge.at.length() > draft.room() || !draft.claims.is_free(least, Claim::OBSTACLES) {
                continue;
            }
            let is_built = match wanted {
                Wanted::Building(building) => lots::try_building(draft, building, station),
                Wanted::Field(crop) => fields::try_field(draft, crop, station),
            };
            if is_built {
                streets::keep(draft, station);
                break;
            }
            refusals += 1;
            refused.extend((tries < TRIES).then_some((score, Place::Frontage { station, tries: tries + 1 })));
        }
        refused.into_iter().for_each(|(score, place)| queue.push(score, place));
    }
}
