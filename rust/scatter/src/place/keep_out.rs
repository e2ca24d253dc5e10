//! Ground that pieces keep off. It applies after the spacing rule, so it changes nothing outside its own edge.

use glam::{Affine3A, DVec2, Vec2, Vec3Swizzles, vec3};
use strewn_geometry::solids::bearing;
use strewn_geometry::{Footprint, Rect, smoothstep};

use super::Candidate;

/// Places are rounded to this many a metre, so that rounding in a transform moves no piece.
const STEPS: f64 = 256.0;
/// A piece that is this many metres above the ground, as on stilts or a slope, still clears it.
const MOST_GAP: f32 = 3.0;
/// A barrel, a boulder or a bush clears less than this many metres round it, and a building more.
const SMALL_RADIUS: f32 = 2.0;

/// An area of the ground: all that is within `radius` of its edges, and if it is `filled`, all that they enclose.
#[derive(Clone, Debug, PartialEq)]
pub struct KeepOut {
    edges: Vec<[DVec2; 2]>,
    filled: bool,
    radius: f64,
    bounds: Rect,
    /// The metres outside it over which pieces thin out.
    pub softness: f64,
    /// The names of the layers that keep off it. Empty is all.
    pub layers: Vec<String>,
    /// It clears only ground between these heights, if it has them.
    pub(super) heights: Option<[f32; 2]>,
    /// Whether pieces that block stay.
    spares_blocking: bool,
    /// Whether announced pieces stay.
    spares_announced: bool,
    /// An announced piece with its pivot at one of these stays.
    hosts: Vec<DVec2>,
}

fn distance_to_edge([from, to]: [DVec2; 2], point: DVec2) -> f64 {
    let share = (point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
    point.distance(from.lerp(to, share.clamp(0.0, 1.0)))
}

impl KeepOut {
    fn new(edges: Vec<[DVec2; 2]>, filled: bool, radius: f64) -> Self {
        let ends = || edges.iter().flatten().copied();
        let bounds = Rect { min: ends().fold(DVec2::MAX, DVec2::min), max: ends().fold(DVec2::MIN, DVec2::max) };
        Self {
            edges,
            filled,
            radius,
            bounds,
            softness: 0.0,
            layers: Vec::new(),
            heights: None,
            spares_blocking: false,
            spares_announced: false,
            hosts: Vec::new(),
        }
    }

    /// Rounds a coordinate or a size that has come through a transform.
    pub fn rounded(metres: f64) -> f64 {
        (metres * STEPS).round() / STEPS
    }

    /// The ground under a piece at `transform`, if it takes up any: its bounds, within the circle that it keeps clear.
    /// So a house clears its floor, and a tree only its foot.
    ///
    /// Games attach pieces to announced ones, and an attachment that cleared its host would be freed and attached again
    /// without end. So an announced piece stays if this one is small, or if its pivot is at one of `origins`.
    pub fn under_piece(footprint: &Footprint, transform: Affine3A, origins: Vec<DVec2>) -> Option<Self> {
        let (bounds, radius) = (footprint.bounds, footprint.clear_radius.max(footprint.block_radius));
        let ways = || (0..32).map(|step| bearing(step as f32 / 32.0).xz());
        let on_square = |way: Vec2| (way / way.abs().max_element() + 1.0) / 2.0;
        let rim = ways().map(|way| (bounds.min.xz() + bounds.size().xz() * on_square(way)).clamp_length_max(radius));
        let points =
            rim.flat_map(|at| [bounds.min.y, bounds.max.y].map(|y| transform.transform_point3(vec3(at.x, y, at.y))));
        let points: Vec<_> = points.collect();
        if radius == 0.0 || !points.iter().all(|point| point.is_finite()) {
            return None;
        }
        let flat: Vec<DVec2> = points.iter().map(|point| point.xz().as_dvec2().map(Self::rounded)).collect();
        let farthest = |way: DVec2| flat.iter().copied().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way)));
        let mut outline: Vec<DVec2> = ways().filter_map(|way| farthest(way.as_dvec2())).collect();
        outline.dedup();
        let heights = points.iter().map(|point| Self::rounded(point.y.into()) as f32);
        let heights = heights.fold([f32::MAX, f32::MIN], |[low, high], own| [low.min(own - MOST_GAP), high.max(own)]);
        Some(Self {
            heights: Some(heights),
            spares_blocking: footprint.block_radius == 0.0,
            spares_announced: radius * transform.x_axis.length() < SMALL_RADIUS,
            hosts: origins,
            ..Self::polygon(&outline)
        })
    }

    /// What `corners` enclose.
    pub fn polygon(corners: &[DVec2]) -> Self {
        Self::new(corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&a, &b)| [a, b]).collect(), true, 0.0)
    }

    /// What is within `radius` of the line through `points`. One point gives a circle.
    pub fn line(points: &[DVec2], radius: f64) -> Self {
        let nexts = points.iter().skip(usize::from(points.len() > 1));
        Self::new(points.iter().zip(nexts).map(|(&a, &b)| [a, b]).collect(), false, radius)
    }

    pub(super) fn spares(&self, candidate: &Candidate, is_announced: bool) -> bool {
        let is_host = || self.hosts.iter().any(|host| host.distance(candidate.at) < 0.02);
        self.spares_blocking && candidate.radii.block > 0.0 || is_announced && (self.spares_announced || is_host())
    }

    /// Whether the layer of that name keeps off it.
    pub fn binds(&self, layer: &str) -> bool {
        self.layers.is_empty() || self.layers.iter().any(|name| name == layer)
    }

    fn encloses(&self, point: DVec2) -> bool {
        let crosses = |[a, b]: &&[DVec2; 2]| {
            (a.y > point.y) != (b.y > point.y) && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x)
        };
        self.filled && self.edges.iter().filter(crosses).count() % 2 == 1
    }

    /// The part of it that can matter to pieces up to `reach` wide with their pivots in `rect`, if any can.
    pub fn part_in(&self, rect: Rect, reach: f64) -> Option<Part<'_>> {
        let margin = self.radius + self.softness + reach;
        self.bounds.grown(margin + 1e-6).clipped(rect)?;
        let (middle, within) = (rect.min.midpoint(rect.max), rect.size().length() / 2.0 + margin);
        let edges: Vec<_> =
            self.edges.iter().copied().filter(|&edge| distance_to_edge(edge, middle) <= within).collect();
        (!edges.is_empty() || self.encloses(middle)).then_some(Part { whole: self, edges })
    }
}

/// The edges of a keep-out that are near one rectangle.
pub struct Part<'a> {
    pub(super) whole: &'a KeepOut,
    edges: Vec<[DVec2; 2]>,
}

impl Part<'_> {
    /// The share of pieces that stay, of those with that radius at `point`.
    pub fn share(&self, point: DVec2, radius: f64) -> f32 {
        let nearest = self.edges.iter().map(|&edge| distance_to_edge(edge, point)).fold(f64::INFINITY, f64::min);
        let clear = nearest - self.whole.radius - radius;
        // With no edge near, the whole rectangle is inside.
        if clear <= 0.0 || self.edges.is_empty() || self.whole.encloses(point) {
            return 0.0;
        }
        smoothstep(0.0, 1.0, (clear / self.whole.softness).min(1.0) as f32)
    }
}
