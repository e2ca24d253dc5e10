//! What a user draws, and how it is cut into features. An edit to a road replaces only the spans near it.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec2;
use strewn_geometry::{OutOfRange, Rect};

use super::feature::{Feature, Kind, RoadSpan, Watercourse, bounds_of, spans_of};
use super::{Earthworks, Pad, RoadStyle, WaterPoint, profile};
use crate::limits;

/// The most metres between points on a centre line or a shore.
const STATION_SPACING: f64 = 2.0;
/// The most stations of context on each side of a span, which only a curve of very close points reaches.
const MOST_CONTEXT: usize = 96;

/// One segment of a curve: its start, two control points and its end.
pub type Bezier = [DVec2; 4];

/// A road, a body of water or a pad.
#[derive(Clone, Debug, PartialEq)]
pub enum Design {
    /// A road, whose heights come from the ground.
    Road(Vec<Bezier>, RoadStyle),
    /// A river of this width. It runs toward its lower end, and its levels come from the ground.
    River(Vec<Bezier>, f32),
    /// A lake inside a closed curve, which fills to the lowest ground on the curve.
    Lake(Vec<Bezier>),
    /// A river with its levels, from source to mouth.
    LevelledRiver(Vec<WaterPoint>),
    /// A lake inside a polygon, at this level.
    LevelledLake(Vec<DVec2>, f32),
    /// A pad.
    Pad(Pad),
}

/// Why a design cannot be built.
#[derive(Debug, thiserror::Error)]
pub enum DesignError {
    /// Too long, too wide or too far away.
    #[error(transparent)]
    OutOfRange(#[from] OutOfRange),
    /// A curve with no length.
    #[error("the curve needs two points that are apart")]
    NoLength,
}

impl Design {
    /// The curve of straight lines through `points`.
    pub fn straight(points: &[DVec2]) -> Vec<Bezier> {
        points.windows(2).map(|ends| [ends[0], ends[0], ends[1], ends[1]]).collect()
    }

    /// Refuses what is past a limit or has no length.
    pub fn check(&self) -> Result<(), DesignError> {
        let (curve, width) = match self {
            Self::Road(curve, RoadStyle { width, .. }) | Self::River(curve, width) => (curve, Some(*width)),
            Self::Lake(curve) => (curve, None),
            Self::LevelledRiver(_) | Self::LevelledLake(..) => return Ok(()),
            Self::Pad(pad) => {
                limits::PAD_SIZE.check_single("the width", pad.size.x)?;
                limits::PAD_SIZE.check_single("the depth", pad.size.y)?;
                limits::PAD_BANK.check_single("the bank", pad.bank)?;
                limits::HEIGHT.check_single("the height", pad.height)?;
                return check_place(pad.at + pad.axis);
            }
        };
        width.map(|width| limits::ROAD_WIDTH.check_single("the width", width)).transpose()?;
        limits::CURVE_POINTS.check("the number of points", curve.len() as f64 + 1.0)?;
        curve.as_flattened().iter().try_for_each(|&at| check_place(at))?;
        let length = curve.iter().map(|controls| length_of(controls)).sum();
        limits::CURVE_LENGTH.check("the curve's length", length)?;
        if length > 0.0 { Ok(()) } else { Err(DesignError::NoLength) }
    }

    /// Whether any of it may be in `rect`.
    pub fn may_touch(&self, rect: Rect) -> bool {
        match self {
            Self::Road(curve, _) | Self::River(curve, _) => curve.iter().any(|controls| is_near(controls, rect)),
            Self::Lake(curve) => is_near(curve.as_flattened(), rect),
            _ => self.features().iter().any(|feature| feature.bounds.clipped(rect).is_some()),
        }
    }

    /// The runs of a road's centre line that may be in `rect`.
    pub fn centre_lines(&self, rect: Rect) -> Vec<Vec<DVec2>> {
        let Self::Road(curve, _) = self else { return Vec::new() };
        let runs = curve.split(|controls| !is_near(controls, rect)).filter(|run| !run.is_empty());
        runs.map(|run| run.iter().flat_map(stations).chain([run[run.len() - 1][3]]).collect()).collect()
    }

    /// The features of anything but a road.
    fn features(&self) -> Vec<Arc<Feature>> {
        let along = |curve: &[Bezier], width: f32| -> Vec<WaterPoint> {
            let places = curve.iter().flat_map(stations).chain(curve.last().map(|last| last[3]));
            places.map(|at| WaterPoint { at, level: 0.0, width }).collect()
        };
        let river = |river: Arc<Watercourse>| river.spans().map(|lines| Kind::River(river.clone(), lines)).collect();
        let lake = |mut shore: Vec<WaterPoint>, has_levels| {
            shore.extend(shore.first().copied().filter(|first| Some(first) != shore.last()));
            (shore.len() > 3).then(|| Kind::Lake(Watercourse::new(shore, has_levels))).into_iter().collect()
        };
        let kinds: Vec<Kind> = match self {
            Self::Road(..) => Vec::new(),
            Self::River(curve, width) => river(Watercourse::new(along(curve, *width), false)),
            Self::Lake(curve) => lake(along(curve, 0.0), false),
            Self::LevelledRiver(points) => river(Watercourse::new(points.clone(), true)),
            Self::LevelledLake(outline, level) => {
                lake(outline.iter().map(|&at| WaterPoint { at, level: *level, width: 0.0 }).collect(), true)
            }
            Self::Pad(pad) => vec![Kind::Pad(*pad)],
        };
        kinds.into_iter().map(Feature::new).collect()
    }
}

fn is_near(points: &[DVec2], rect: Rect) -> bool {
    bounds_of(points).grown(0.1).clipped(rect).is_some()
}

fn check_place(at: DVec2) -> Result<(), DesignError> {
    at.to_array().into_iter().try_for_each(|own| Ok(limits::CURVE_PLACE.check("a position", own).map(drop)?))
}

fn length_of(points: &[DVec2]) -> f64 {
    points.windows(2).map(|ends| ends[0].distance(ends[1])).sum()
}

/// Evenly spaced points on a segment, from its start to just before its end.
fn stations(controls: &Bezier) -> Vec<DVec2> {
    let [a, b, c, d] = *controls;
    let steps = (length_of(controls) / STATION_SPACING).ceil() as usize * 2;
    let at = |t: f64| a + ((b - a) * 3.0 + ((a - b * 2.0 + c) * 3.0 + (d - a + (b - c) * 3.0) * t) * t) * t;
    let dense: Vec<DVec2> = (0..steps).map(|step| at(step as f64 / steps as f64)).chain([d]).collect();
    let length = length_of(&dense);
    let count = (length / STATION_SPACING).ceil() as usize;
    let (mut found, mut covered) = (Vec::with_capacity(count), 0.0);
    for ends in dense.windows(2) {
        let run = ends[0].distance(ends[1]);
        while let Some(past) = Some(found.len() as f64 * length / count as f64 - covered).filter(|&past| past < run)
            && found.len() < count
        {
            found.push(ends[0].lerp(ends[1], past / run));
        }
        covered += run;
    }
    found
}

/// A segment of a road's curve.
struct Segment {
    controls: Bezier,
    /// Without the last, which is the next segment's first.
    stations: Vec<DVec2>,
    spans: Vec<Arc<Feature>>,
}

/// The features that one design has added to a set of earthworks.
#[derive(Default)]
pub struct Work {
    style: RoadStyle,
    road: Vec<Segment>,
    others: Vec<Arc<Feature>>,
}

impl Work {
    /// Makes `works` hold `design` in place of what this last added. The design has passed [`Design::check`].
    /// Returns how many features were made.
    pub fn update(&mut self, design: Option<&Design>, works: &mut Earthworks) -> usize {
        let old = std::mem::replace(&mut self.others, design.map(Design::features).unwrap_or_default());
        self.others.iter().for_each(|feature| works.add(feature));
        old.iter().for_each(|feature| works.remove(feature));
        let (curve, style) = match design {
            Some(Design::Road(curve, style)) => (&curve[..], *style),
            _ => (&[][..], self.style),
        };
        self.others.len() + self.update_road(curve, style, works)
    }

    fn update_road(&mut self, curve: &[Bezier], style: RoadStyle, works: &mut Earthworks) -> usize {
        let is_same = |(old, new): &(&Segment, &Bezier)| style == self.style && old.controls == **new;
        let head = self.road.iter().zip(curve).take_while(is_same).count();
        let tail = self.road[head..].iter().rev().zip(curve[head..].iter().rev()).take_while(is_same).count();
        if head == curve.len() && head == self.road.len() {
            return 0;
        }
        self.style = style;
        let changed = head..curve.len() - tail;
        let new = |&controls: &Bezier| Segment { controls, stations: stations(&controls), spans: Vec::new() };
        let replaced = self.road.splice(head..self.road.len() - tail, curve[changed.clone()].iter().map(new));
        let mut old: Vec<_> = replaced.flat_map(|segment| segment.spans).collect();

        let affected = self.with_context(changed);
        let read = self.with_context(affected.clone());
        let all = self.road[read.clone()].iter().flat_map(|segment| &segment.stations).copied();
        let all: Vec<DVec2> = all.chain(self.road[read.clone()].last().map(|last| last.controls[3])).collect();
        let is_end = [read.start == 0, read.end == self.road.len()];
        let mut first: usize = self.road[read.start..affected.start].iter().map(|own| own.stations.len()).sum();
        let mut made = 0;
        for segment in &mut self.road[affected] {
            let lines = spans_of(segment.stations.len()).map(|lines| first + lines.start..first + lines.end);
            let spans = lines.map(|lines| road_span(&all, lines, is_end, style)).collect();
            old.extend(std::mem::replace(&mut segment.spans, spans));
            segment.spans.iter().for_each(|span| works.add(span));
            (first, made) = (first + segment.stations.len(), made + segment.spans.len());
        }
        old.iter().for_each(|span| works.remove(span));
        made
    }

    /// `segments`, and enough on each side to hold a span's context.
    fn with_context(&self, segments: Range<usize>) -> Range<usize> {
        let needed = |side: &mut dyn Iterator<Item = &Segment>| {
            let (mut length, mut count) = (0.0, 0);
            let is_needed = |segment: &&Segment| {
                let is_short = length <= profile::CONTEXT + STATION_SPACING && count <= MOST_CONTEXT;
                (length, count) = (length + length_of(&segment.stations), count + segment.stations.len());
                is_short
            };
            side.take_while(is_needed).count()
        };
        segments.start - needed(&mut self.road[..segments.start].iter().rev())
            ..segments.end + needed(&mut self.road[segments.end..].iter())
    }
}

/// The span of these `lines`. `is_end` says whether the road ends where `stations` do.
fn road_span(stations: &[DVec2], lines: Range<usize>, is_end: [bool; 2], style: RoadStyle) -> Arc<Feature> {
    let context = |side: &mut dyn Iterator<Item = &[DVec2]>| {
        let mut length = 0.0;
        let is_needed = |ends: &&[DVec2]| {
            let is_short = length < profile::CONTEXT;
            length += ends[0].distance(ends[1]);
            is_short
        };
        side.take(MOST_CONTEXT).take_while(is_needed).count()
    };
    let first = lines.start - context(&mut stations[..=lines.start].windows(2).rev());
    let last = lines.end + context(&mut stations[lines.end..].windows(2));
    Feature::new(Kind::Road(RoadSpan {
        style,
        stations: stations[first..=last].into(),
        own: lines.start - first..lines.end - first,
        is_end: [is_end[0] && first == 0, is_end[1] && last == stations.len() - 1],
    }))
}
