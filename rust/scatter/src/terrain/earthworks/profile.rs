//! The heights along a road: the ground smoothed, then pinned to pads, to water and to other roads.

use glam::DVec2;
use strewn_geometry::{Rect, lerp, smoothstep};

use super::feature::{RoadSpan, bounds_of};
use super::tile::{Entry, Selection};
use super::{Crossing, Line, PadKind, Shaping};
use crate::terrain::Terrain;

/// The ground is averaged over this many metres each way.
const SMOOTHING: f32 = 20.0;
/// A pin's effect fades out over this many metres of road.
pub(super) const PIN_FADE: f32 = 24.0;
/// Metres of road on each side of a point that its height depends on.
pub(super) const CONTEXT: f64 = (SMOOTHING + 2.0 * PIN_FADE) as f64;
/// Metres from the water up to a bridge's deck.
const BRIDGE_CLEARANCE: f32 = 1.2;
/// Metres from the water down to a ford.
const FORD_DEPTH: f32 = 0.22;
/// A bridge starts this many metres before the road's edge meets the water, so that no fill reaches the bed.
const ABUTMENT: f32 = 1.5;
/// Roads take one height where their surfaces are within this many metres of each other.
const JUNCTION_MARGIN: f32 = 1.0;
/// A junction is looked for this many lines before and after a station.
const JUNCTION_LINES: usize = 6;
/// Pins are found this many metres from a road's edge at most.
pub(super) const PIN_REACH: f64 = 4.0;

/// The point of another road that a station is pinned to.
#[derive(Clone, Copy)]
struct Meeting {
    at: DVec2,
    height: f32,
    priority: f32,
    /// Of several, the lowest counts.
    rank: f32,
}

/// A span's heights so far.
struct Profile<'a> {
    span: &'a RoadSpan,
    /// Metres from the first station to each.
    along: Vec<f32>,
    /// NaN where there is no ground.
    heights: Vec<f32>,
    is_bridge: Vec<bool>,
}

/// The area in which `span`'s heights depend on the ground and on other features.
pub(super) fn context_bounds(span: &RoadSpan) -> Rect {
    bounds_of(&span.stations).grown(f64::from(span.style.width) / 2.0 + PIN_REACH)
}

/// The finished lines of `span`.
pub(super) fn lines(terrain: &Terrain, shaping: &Shaping, span: &RoadSpan) -> Box<[Line]> {
    let mut profile = Profile::new(terrain, shaping, span);
    profile.join_other_roads(terrain, shaping);
    profile.lines().map(|(_, line)| line).collect()
}

impl<'a> Profile<'a> {
    /// The heights as they would be with no other road.
    fn new(terrain: &Terrain, shaping: &Shaping, span: &'a RoadSpan) -> Self {
        let runs = span.stations.windows(2).scan(0.0, |along, ends| {
            *along += ends[0].distance(ends[1]) as f32;
            Some(*along)
        });
        let along: Vec<f32> = [0.0].into_iter().chain(runs).collect();
        let ground: Vec<f32> = span.stations.iter().map(|&at| terrain.unshaped_height(at)).collect();
        let mut profile = Self { span, is_bridge: vec![false; along.len()], along, heights: Vec::new() };
        profile.heights = (0..ground.len()).map(|station| profile.smoothed(&ground, station)).collect();
        profile.meet_pads_and_water(terrain, shaping, &ground);
        profile
    }

    /// Metres from `station` to the nearer end of the road, if the span has one.
    fn to_end(&self, station: usize) -> f32 {
        let sides = [self.along[station], self.along[self.along.len() - 1] - self.along[station]];
        sides.into_iter().zip(self.span.is_end).filter(|side| side.1).fold(f32::INFINITY, |near, side| near.min(side.0))
    }

    /// The window shrinks toward an end of the road, which so meets the ground.
    fn smoothed(&self, ground: &[f32], station: usize) -> f32 {
        let radius = self.to_end(station).min(SMOOTHING) + 1e-3;
        let (mut sum, mut total) = (0.0, 0.0);
        for (other, height) in ground.iter().enumerate().filter(|(_, height)| !height.is_nan()) {
            let length = self.along[(other + 1).min(ground.len() - 1)] - self.along[other.saturating_sub(1)];
            let weight = (radius - (self.along[other] - self.along[station]).abs()).max(0.0) * (length + 1e-3);
            (sum, total) = (sum + weight * (height - ground[station]), total + weight);
        }
        ground[station] + sum / total
    }

    fn meet_pads_and_water(&mut self, terrain: &Terrain, shaping: &Shaping, ground: &[f32]) {
        let (bounds, style) = (context_bounds(self.span), self.span.style);
        let entries = Entry::all(shaping.touching(bounds).filter(|feature| feature.road().is_none()));
        let selection = Selection::new(terrain, shaping, &entries, bounds, 0.0);
        let (nearby, clear) = (selection.of(&entries), style.width / 2.0 + ABUTMENT);
        // Metres from each station to the water's edge, and the water's level.
        let water = |(&at, &ground): (&DVec2, &f32)| match terrain.layout.sea_level.filter(|&sea| ground < sea + 0.3) {
            Some(sea) => Some((ground - sea, sea)),
            None => nearby.water(at).map(|water| (water.edge, water.level)).filter(|&(edge, _)| edge < clear),
        };
        let water: Vec<_> = self.span.stations.iter().zip(ground).map(water).collect();
        let wet: Vec<f32> = water
            .iter()
            .zip(&self.along)
            .filter(|(own, _)| own.is_some_and(|own| own.0 < 0.0))
            .map(|own| *own.1)
            .collect();

        let mut pins = Vec::new();
        for (station, &at) in self.span.stations.iter().enumerate() {
            let is_at_crossing = wet.iter().any(|wet| (wet - self.along[station]).abs() < 3.0 * clear);
            let is_on_pad = |pad: &super::PadMark| pad.kind == PadKind::Level && pad.edge < style.width / 2.0;
            match (water[station], style.crossing) {
                (Some((_, level)), Crossing::Bridge) if is_at_crossing => {
                    self.is_bridge[station] = true;
                    pins.push((station, self.heights[station].max(level + BRIDGE_CLEARANCE)));
                }
                (Some((edge, level)), Crossing::Ford) if edge < 0.0 => pins.push((station, level - FORD_DEPTH)),
                (Some((_, level)), _) if !is_at_crossing => {
                    pins.push((station, self.heights[station].max(level + 0.4)))
                }
                _ => pins.extend(nearby.pad(at).filter(is_on_pad).map(|pad| (station, pad.height))),
            }
        }
        self.pin(&pins);
    }

    /// How strongly the road keeps its own height at a junction. One that ends there gives way.
    fn priority(&self, station: usize) -> f32 {
        self.span.style.width * (0.01 + smoothstep(6.0, 16.0, self.to_end(station)))
    }

    fn join_other_roads(&mut self, terrain: &Terrain, shaping: &Shaping) {
        let (stations, own) = (&self.span.stations, &self.span.own);
        let fade = f64::from(PIN_FADE + self.span.style.width / 2.0) + PIN_REACH;
        let mut others: Vec<_> = shaping.touching(bounds_of(&stations[own.start..=own.end]).grown(fade)).collect();
        others.sort_by_key(|feature| feature.digest);
        let mut meetings: Vec<Option<Meeting>> = vec![None; stations.len()];
        for (feature, other) in others.into_iter().filter_map(|feature| Some((feature, feature.road()?))) {
            let is_same_stretch = |line: usize| other.stations[line..=line + 1].iter().all(|at| stations.contains(at));
            let margin = self.span.style.width / 2.0 + JUNCTION_MARGIN;
            let is_near = |&station: &usize| feature.bounds.distance(stations[station]) < margin.into();
            let near: Vec<usize> = (0..stations.len()).filter(is_near).collect();
            if near.is_empty() || other.own.clone().all(is_same_stretch) {
                continue;
            }
            let profile = Profile::new(terrain, shaping, other);
            for (first, line) in profile.lines().filter(|&(first, _)| !is_same_stretch(first)) {
                for &station in &near {
                    let nearest = line.nearest(stations[station]);
                    let (at, priority) =
                        (line.ends[0].lerp(line.ends[1], nearest.share.into()), profile.priority(first));
                    let rank = nearest.edge - 2.0 * priority;
                    if nearest.edge < margin && meetings[station].is_none_or(|known| rank < known.rank) {
                        meetings[station] = Some(Meeting { at, height: nearest.height, priority, rank });
                    }
                }
            }
        }
        // Both roads take the same mean of their heights where their centre lines are closest.
        let pin = |(station, meeting): (usize, Option<Meeting>)| {
            let (other, window) = (meeting?, station.saturating_sub(JUNCTION_LINES)..station + JUNCTION_LINES);
            let nearest = window.filter_map(|first| Some((first, self.line(first)?.nearest(other.at))));
            let (first, nearest) = nearest.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance))?;
            Some((
                station,
                lerp(nearest.height, other.height, other.priority / (other.priority + self.priority(first))),
            ))
        };
        self.pin(&meetings.into_iter().enumerate().filter_map(pin).collect::<Vec<_>>());
    }

    /// Moves each pinned station to its height, and those near it part of the way.
    fn pin(&mut self, pins: &[(usize, f32)]) {
        let shifts = pins.iter().map(|&(station, height)| (self.along[station], height - self.heights[station]));
        let shifts: Vec<_> = shifts.filter(|(_, shift)| !shift.is_nan()).collect();
        for (height, along) in self.heights.iter_mut().zip(&self.along) {
            let (mut sum, mut total, mut strength) = (0.0, 0.0, 0.0_f32);
            for (pinned, shift) in &shifts {
                let distance = (pinned - along).abs();
                let fade = smoothstep(PIN_FADE, 0.0, distance);
                let weight = fade / (distance * distance + 0.01);
                (sum, total, strength) = (sum + weight * shift, total + weight, strength.max(fade));
            }
            if total > 0.0 {
                *height += strength * sum / total;
            }
        }
    }

    /// The line from the station `first` to the next, if there is one and it is on the ground.
    fn line(&self, first: usize) -> Option<Line> {
        let places = *self.span.stations.get(first..)?.first_chunk()?;
        let line = Line::new(places, [self.heights[first], self.heights[first + 1]], [self.span.style.width; 2])?;
        Some(Line { is_bridge: self.is_bridge[first] || self.is_bridge[first + 1], ..line })
    }

    /// The span's own lines, each with its first station.
    fn lines(&self) -> impl Iterator<Item = (usize, Line)> {
        self.span.own.clone().filter_map(|first| Some((first, self.line(first)?)))
    }
}
