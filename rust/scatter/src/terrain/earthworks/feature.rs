//! The units that earthworks are indexed and rebuilt in.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, Vec2};
use strewn_geometry::{Hash, Rect};

/// Lines in one span of a road or a river.
pub(super) const SPAN_LINES: usize = 16;

/// What a road is made of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum RoadSurface {
    /// Trodden earth.
    Trail,
    /// Two wheel ruts with grass between them.
    #[default]
    Track,
    /// Paved.
    Cobbles,
}

/// How a road crosses water.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Crossing {
    /// Above it.
    #[default]
    Bridge,
    /// Just under its surface.
    Ford,
}

/// Everything about a road but its course.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RoadStyle {
    /// Metres from edge to edge.
    pub width: f32,
    /// What it is made of.
    pub surface: RoadSurface,
    /// How it crosses water.
    pub crossing: Crossing,
}

/// What a pad does to the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PadKind {
    /// Levels it.
    #[default]
    Level,
    /// Removes it.
    Hole,
    /// Tills it, and keeps its height.
    Field,
}

/// A rectangle of ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pad {
    /// Its middle.
    pub at: DVec2,
    /// The direction of its own x, of length one.
    pub axis: DVec2,
    /// Metres along its own x and z.
    pub size: Vec2,
    /// The height that it levels to.
    pub height: f32,
    /// Metres over which it blends into the ground round it.
    pub bank: f32,
    /// What it does.
    pub kind: PadKind,
}

impl Pad {
    /// `at`, from the pad's middle along its own axes.
    pub(super) fn local(&self, at: DVec2) -> Vec2 {
        DVec2::new((at - self.at).dot(self.axis), (at - self.at).dot(self.axis.perp())).as_vec2()
    }

    /// Metres from the pad's edge to `at`, which is negative inside.
    pub(super) fn edge(&self, at: DVec2) -> f32 {
        let past = self.local(at).abs() - self.size / 2.0;
        past.max(Vec2::ZERO).length() + past.max_element().min(0.0)
    }
}

/// A point on a river's centre line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WaterPoint {
    /// Its x and z.
    pub at: DVec2,
    /// The height of the water's surface.
    pub level: f32,
    /// Metres from bank to bank.
    pub width: f32,
}

/// A whole river's centre line, or a lake's shore, whose last point is its first.
#[derive(Debug)]
pub(super) struct Watercourse {
    pub points: Vec<WaterPoint>,
    /// Whether the points' levels hold. If not, the levels come from the ground.
    pub has_levels: bool,
    pub digest: u64,
}

impl Watercourse {
    pub fn new(points: Vec<WaterPoint>, has_levels: bool) -> Arc<Self> {
        let with_point =
            |hash, point: &WaterPoint| with_numbers(with_place(hash, &point.at), [point.level, point.width]);
        Arc::new(Self {
            digest: points.iter().fold(Hash::new(has_levels.into()), with_point).bits(),
            points,
            has_levels,
        })
    }

    /// The lines of each span.
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        spans_of(self.points.len().saturating_sub(1))
    }

    /// What the water of these `lines` covers.
    pub fn bounds(&self, lines: &Range<usize>) -> Rect {
        let points = self.points[lines.start..=lines.end].iter();
        points.map(|point| Rect::around(point.at, f64::from(point.width) / 2.0)).reduce(Rect::union).expect("a line")
    }
}

/// Splits `lines` into spans of nearly equal length.
pub(super) fn spans_of(lines: usize) -> impl Iterator<Item = Range<usize>> {
    let count = lines.div_ceil(SPAN_LINES);
    (0..count).map(move |span| span * lines / count..(span + 1) * lines / count)
}

/// A stretch of road, with as much of the road before and after it as its heights depend on.
#[derive(Debug)]
pub(super) struct RoadSpan {
    pub style: RoadStyle,
    /// Points on the centre line.
    pub stations: Box<[DVec2]>,
    /// The lines that are the span's own. Line `n` starts at station `n`.
    pub own: Range<usize>,
    /// Whether the road ends at the first station, and at the last.
    pub is_end: [bool; 2],
}

#[derive(Debug)]
pub(super) enum Kind {
    River(Arc<Watercourse>, Range<usize>),
    Lake(Arc<Watercourse>),
    Pad(Pad),
    Road(RoadSpan),
}

/// Two features are the same if their digests are.
#[derive(Debug)]
pub(super) struct Feature {
    pub kind: Kind,
    /// Holds the water, the pad and its bank, or the road's surface.
    pub bounds: Rect,
    pub digest: u64,
}

impl PartialEq for Feature {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

fn with_place(hash: Hash, at: &DVec2) -> Hash {
    hash.with(at.x.to_bits()).with(at.y.to_bits())
}

fn with_numbers(hash: Hash, numbers: impl IntoIterator<Item = f32>) -> Hash {
    numbers.into_iter().fold(hash, |hash, number| hash.with(number.to_bits().into()))
}

/// The rectangle that holds all `points`, of which there is at least one.
pub(super) fn bounds_of(points: &[DVec2]) -> Rect {
    points.iter().map(|&at| Rect::around(at, 0.0)).reduce(Rect::union).expect("a point")
}

impl Feature {
    pub fn new(kind: Kind) -> Arc<Self> {
        let (bounds, hash) = match &kind {
            Kind::River(river, lines) => {
                (river.bounds(lines), Hash::new(0).with(river.digest).with(lines.start as u64))
            }
            Kind::Lake(shore) => (shore.bounds(&(0..shore.points.len() - 1)), Hash::new(1).with(shore.digest)),
            Kind::Pad(pad) => {
                let half = pad.size.as_dvec2() / 2.0;
                let reach = pad.axis.abs() * half.x + pad.axis.perp().abs() * half.y + f64::from(pad.bank);
                let hash = [pad.at, pad.axis].iter().fold(Hash::new(2).with(pad.kind as u64), with_place);
                let hash = with_numbers(hash, [pad.size.x, pad.size.y, pad.height, pad.bank]);
                (Rect { min: pad.at - reach, max: pad.at + reach }, hash)
            }
            Kind::Road(RoadSpan { style, stations, own, is_end }) => {
                let numbers = [own.start, own.end, style.surface as usize, style.crossing as usize];
                let numbers = numbers.into_iter().chain(is_end.map(usize::from));
                let hash = numbers.fold(with_numbers(Hash::new(3), [style.width]), |hash, own| hash.with(own as u64));
                let bounds = bounds_of(&stations[own.start..=own.end]).grown(f64::from(style.width) / 2.0);
                (bounds, stations.iter().fold(hash, with_place))
            }
        };
        Arc::new(Self { kind, bounds, digest: hash.bits() })
    }

    pub fn road(&self) -> Option<&RoadSpan> {
        if let Kind::Road(span) = &self.kind { Some(span) } else { None }
    }

    pub fn is_water(&self) -> bool {
        matches!(self.kind, Kind::River(..) | Kind::Lake(_))
    }

    /// Its river or shore, if the levels of that come from the ground.
    pub fn unlevelled_water(&self) -> Option<&Watercourse> {
        match &self.kind {
            Kind::River(water, _) | Kind::Lake(water) if !water.has_levels => Some(water),
            _ => None,
        }
    }
}
