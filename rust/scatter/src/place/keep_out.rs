//! Areas that are kept clear of pieces. A keep-out applies after the spacing rule, so it changes nothing outside its edge.

use glam::{Affine3A, DVec2, Vec2, Vec3Swizzles, vec3};
use strewn_geometry::solids::bearing;
use strewn_geometry::{Footprint, Rect, smoothstep};

use super::Candidate;

/// Coordinates are rounded to this many steps a metre, so that rounding error in a transform moves no piece.
const STEPS_PER_METRE: f64 = 256.0;
/// A hand-placed piece up to this many metres above the ground, as on stilts or a slope, still clears the ground.
const MAX_GAP: f32 = 3.0;
/// A barrel, a boulder or a bush clears less than this radius, and a building more.
const SMALL_RADIUS: f32 = 2.0;

type Edge = [DVec2; 2];

/// An area of the ground: everything within `radius` of the edges and, if `filled`, everything that the edges enclose.
#[derive(Clone, Debug, PartialEq)]
pub struct KeepOut {
    edges: Vec<Edge>,
    edge_bounds: Rect,
    filled: bool,
    radius: f64,
    /// Width in metres of the border outside the area, over which pieces thin out.
    pub softness: f64,
    /// Names of the layers that are cleared. Empty means all.
    pub layers: Vec<String>,
    /// If set, only ground between these heights is cleared.
    pub heights: Option<[f32; 2]>,
    /// Whether something stands on the area, such as a wall, and so shades the ground beside it.
    pub is_occupied: bool,
    exemptions: Exemptions,
}

/// Scattered pieces that a keep-out leaves in place.
#[derive(Clone, Debug, Default, PartialEq)]
struct Exemptions {
    blocking: bool,
    announced: bool,
    /// An announced piece with its pivot at one of these points stays.
    hosts: Vec<DVec2>,
}

fn distance_to_edge([from, to]: Edge, point: DVec2) -> f64 {
    let share = (point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
    point.distance(from.lerp(to, share.clamp(0.0, 1.0)))
}

/// The even-odd rule.
fn encloses(edges: &[Edge], point: DVec2) -> bool {
    let crosses = |[a, b]: &&Edge| {
        (a.y > point.y) != (b.y > point.y) && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x)
    };
    edges.iter().filter(crosses).count() % 2 == 1
}

impl KeepOut {
    fn new(edges: Vec<Edge>, filled: bool, radius: f64) -> Self {
        let ends = || edges.iter().flatten().copied();
        let edge_bounds = Rect { min: ends().fold(DVec2::MAX, DVec2::min), max: ends().fold(DVec2::MIN, DVec2::max) };
        let (softness, layers, heights, exemptions) = Default::default();
        Self { edges, edge_bounds, filled, radius, softness, layers, heights, is_occupied: false, exemptions }
    }

    /// Rounds a coordinate or a size that has come through a transform.
    pub fn rounded(metres: f64) -> f64 {
        (metres * STEPS_PER_METRE).round() / STEPS_PER_METRE
    }

    /// The ground under a hand-placed piece at `transform`: the piece's bounds, clipped to the circle that the piece keeps
    /// clear. So a house clears its floor, and a tree only its foot. None if the piece takes up no ground.
    ///
    /// Games attach pieces to announced ones, and an attachment that cleared its host would be freed and attached again
    /// without end. So an announced piece stays if the hand-placed piece is small, or if its pivot is at one of `origins`.
    pub fn under_piece(footprint: &Footprint, transform: Affine3A, origins: Vec<DVec2>) -> Option<Self> {
        let (bounds, radius) = (footprint.bounds, footprint.clear_radius.max(footprint.block_radius));
        let directions = || (0..32).map(|step| bearing(step as f32 / 32.0).xz());
        let on_square = |direction: Vec2| (direction / direction.abs().max_element() + 1.0) / 2.0;
        let rim =
            directions().map(|to| (bounds.min.xz() + bounds.size().xz() * on_square(to)).clamp_length_max(radius));
        let points =
            rim.flat_map(|at| [bounds.min.y, bounds.max.y].map(|y| transform.transform_point3(vec3(at.x, y, at.y))));
        let points: Vec<_> = points.collect();
        if radius == 0.0 || !points.iter().all(|point| point.is_finite()) {
            return None;
        }
        let flat: Vec<DVec2> = points.iter().map(|point| point.xz().as_dvec2().map(Self::rounded)).collect();
        let farthest = |to: DVec2| flat.iter().copied().max_by(|a, b| a.dot(to).total_cmp(&b.dot(to)));
        let mut outline: Vec<DVec2> = directions().filter_map(|direction| farthest(direction.as_dvec2())).collect();
        outline.dedup();
        let heights = points.iter().map(|point| Self::rounded(point.y.into()) as f32);
        let heights = heights.fold([f32::MAX, f32::MIN], |[low, high], y| [low.min(y - MAX_GAP), high.max(y)]);
        let exemptions = Exemptions {
            blocking: footprint.block_radius == 0.0,
            announced: radius * transform.x_axis.length() < SMALL_RADIUS,
            hosts: origins,
        };
        Some(Self {
            heights: Some(heights),
            is_occupied: footprint.block_radius > 0.0,
            exemptions,
            ..Self::polygon(&outline)
        })
    }

    /// The area that `corners` enclose.
    pub fn polygon(corners: &[DVec2]) -> Self {
        Self::new(corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&a, &b)| [a, b]).collect(), true, 0.0)
    }

    /// The area within `radius` of the polyline through `points`. One point gives a circle.
    pub fn line(points: &[DVec2], radius: f64) -> Self {
        let nexts = points.iter().skip(usize::from(points.len() > 1));
        Self::new(points.iter().zip(nexts).map(|(&a, &b)| [a, b]).collect(), false, radius)
    }

    /// Holds the area and its soft border.
    pub fn bounds(&self) -> Rect {
        self.edge_bounds.grown(self.radius + self.softness + 1e-6)
    }

    /// The area where this keep-out and `other` can clear different pieces, if only their edges differ.
    ///
    /// The edges that two polygons do not share form closed loops, which enclose the polygons' symmetric difference.
    pub(super) fn difference(&self, other: &Self) -> Option<Self> {
        let [own_settings, other_settings] =
            [self, other].map(|own| (own.filled, own.radius, own.softness, &own.layers, own.heights, &own.exemptions));
        (own_settings == other_settings).then(|| {
            let prefix = self.edges.iter().zip(&other.edges).take_while(|(a, b)| a == b).count();
            let [own, others] = [&self.edges[prefix..], &other.edges[prefix..]];
            let suffix = own.iter().rev().zip(others.iter().rev()).take_while(|(a, b)| a == b).count();
            let edges = [&own[..own.len() - suffix], &others[..others.len() - suffix]].concat();
            Self { softness: self.softness, layers: self.layers.clone(), ..Self::new(edges, self.filled, self.radius) }
        })
    }

    pub(super) fn exempts(&self, candidate: &Candidate, is_announced: bool) -> bool {
        let Exemptions { blocking, announced, hosts } = &self.exemptions;
        let is_host = || hosts.iter().any(|host| host.distance(candidate.at) < 0.02);
        *blocking && candidate.radii.block > 0.0 || is_announced && (*announced || is_host())
    }

    /// Whether the layer with this name is cleared.
    pub fn applies_to(&self, layer: &str) -> bool {
        self.layers.is_empty() || self.layers.iter().any(|name| name == layer)
    }

    /// The edges that matter to pieces with a radius up to `reach` and a pivot in `rect`. None if no such piece is affected.
    pub fn clipped(&self, rect: Rect, reach: f64) -> Option<ClippedKeepOut<'_>> {
        self.bounds().grown(reach).clipped(rect)?;
        let middle = rect.min.midpoint(rect.max);
        let range = rect.size().length() / 2.0 + (self.radius + self.softness + reach);
        let edges = || self.edges.iter().copied();
        let near: Vec<_> = edges().filter(|&edge| distance_to_edge(edge, middle) <= range).collect();
        let spans_a_row = |[a, b]: &Edge| self.filled && a.y.max(b.y) >= rect.min.y && a.y.min(b.y) <= rect.max.y;
        let crossing: Vec<_> = edges().filter(spans_a_row).collect();
        (!near.is_empty() || encloses(&crossing, middle)).then_some(ClippedKeepOut { keep_out: self, near, crossing })
    }
}

/// The edges of a keep-out that matter within one rectangle.
pub struct ClippedKeepOut<'a> {
    /// The whole of it.
    pub keep_out: &'a KeepOut,
    /// The edges close enough to clear or thin a piece.
    near: Vec<Edge>,
    /// A polygon's edges that overlap the rectangle in z, for the even-odd rule.
    crossing: Vec<Edge>,
}

impl ClippedKeepOut<'_> {
    /// The distance from `point` to the area, which is 0 or less inside. It is exact up to the reach and the soft border.
    pub fn clearance(&self, point: DVec2) -> f64 {
        // With no edge near, the whole rectangle is inside.
        if self.near.is_empty() || encloses(&self.crossing, point) {
            return 0.0;
        }
        self.near.iter().map(|&edge| distance_to_edge(edge, point)).fold(f64::INFINITY, f64::min) - self.keep_out.radius
    }

    /// The probability that a piece of this radius at `point` stays.
    pub fn keep_chance(&self, point: DVec2, radius: f64) -> f32 {
        let clearance = self.clearance(point) - radius;
        if clearance <= 0.0 { 0.0 } else { smoothstep(0.0, 1.0, (clearance / self.keep_out.softness).min(1.0) as f32) }
    }
}
