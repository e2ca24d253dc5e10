//! Where a place is from the nearest road, water and pad. Maps, ground materials and the water's mesh read these.

use glam::{DVec2, Vec2};

use super::feature::Kind;
use super::line::closeness;
use super::{Line, MARK_REACH, Nearby, PadKind, RoadStyle, RoadSurface};

/// Metres that a lake's bed falls for each metre from the shore.
const LAKE_SHELF: f32 = 0.3;
/// The deepest that a lake's bed is cut.
const LAKE_DEPTH: f32 = 2.5;

/// The nearest road.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RoadMark {
    /// Metres from its edge, which is negative on the road.
    pub edge: f32,
    /// Metres from its centre line.
    pub distance: f32,
    /// What it is made of. At a junction the best surface covers the others.
    pub surface: RoadSurface,
    /// Whether it is a bridge here.
    pub is_bridge: bool,
    /// Whether another road covers the place too.
    pub is_junction: bool,
}

/// The nearest river or lake.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WaterMark {
    /// Metres from its edge, which is negative in the water.
    pub edge: f32,
    /// The height of its surface.
    pub level: f32,
    /// How far below the surface its bed is cut.
    pub depth: f32,
    /// Points downstream. Its length is one in a river and zero in a lake.
    pub flow: Vec2,
    /// Metres that the surface falls in one metre.
    pub fall: f32,
}

/// The nearest pad.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PadMark {
    /// Metres from its edge, which is negative on the pad.
    pub edge: f32,
    /// From its middle, along its own axes.
    pub local: Vec2,
    /// The height that it levels to.
    pub height: f32,
    /// What it does.
    pub kind: PadKind,
}

/// The depth in the middle of a river.
pub fn river_depth(half_width: f32) -> f32 {
    (0.25 + 0.16 * half_width).min(1.8)
}

impl<'a> Nearby<'a> {
    /// The lines of the roads.
    pub fn road_lines(self) -> impl Iterator<Item = (&'a Line, RoadStyle)> {
        let roads = self.parts().filter_map(|(feature, lines, _)| Some((lines, feature.road()?.style)));
        roads.flat_map(|(lines, style)| lines.iter().map(move |line| (line, style)))
    }

    /// The nearest road within [`MARK_REACH`] of `at`.
    pub fn road(self, at: DVec2) -> Option<RoadMark> {
        let (mut found, mut best_cover, mut first_heading) = (None::<RoadMark>, None, None);
        let mut is_junction = false;
        for (line, style) in self.road_lines() {
            let nearest = line.nearest(at);
            if nearest.edge < 0.0 {
                best_cover = best_cover.max(Some(style.surface));
                if nearest.is_beside {
                    let heading = (line.ends[1] - line.ends[0]).as_vec2() / line.length;
                    is_junction |= first_heading.get_or_insert(heading).perp_dot(heading).abs() > 0.4;
                }
            }
            if nearest.edge < found.map_or(MARK_REACH, |mark| mark.edge) {
                let (edge, distance, is_bridge) = (nearest.edge, nearest.distance, line.is_bridge);
                found = Some(RoadMark { edge, distance, surface: style.surface, is_bridge, is_junction });
            }
        }
        found.map(|mark| RoadMark { surface: best_cover.unwrap_or(mark.surface), is_junction, ..mark })
    }

    /// The nearest river or lake within [`MARK_REACH`] of `at`. Where two meet, their levels blend.
    pub fn water(self, at: DVec2) -> Option<WaterMark> {
        let (mut sum, mut total) =
            (WaterMark { edge: MARK_REACH, level: 0.0, depth: 0.0, flow: Vec2::ZERO, fall: 0.0 }, 0.0);
        // Levels are summed from the first one found, so that a lake is exactly level.
        let mut datum = None;
        let mut add = |weight: f32, mark: WaterMark| {
            (sum.edge, sum.depth) = (sum.edge.min(mark.edge), sum.depth.max(mark.depth));
            sum.level += weight * (mark.level - *datum.get_or_insert(mark.level));
            (sum.flow, sum.fall, total) =
                (sum.flow + weight * mark.flow, sum.fall + weight * mark.fall, total + weight);
        };
        let mut parts = self.parts().peekable();
        while let Some((feature, lines, lake)) = parts.next() {
            if let Kind::River(..) = feature.kind {
                for (line, nearest) in lines.iter().map(|line| (line, line.nearest(at))) {
                    if nearest.edge < MARK_REACH {
                        let across = nearest.distance / nearest.half_width;
                        let mark = WaterMark {
                            edge: nearest.edge,
                            level: nearest.height,
                            depth: river_depth(nearest.half_width) * (1.0 - across * across),
                            flow: (line.ends[1] - line.ends[0]).as_vec2() / line.length,
                            fall: (line.heights[0] - line.heights[1]) / line.length,
                        };
                        add(line.weight(&nearest, MARK_REACH), mark);
                    }
                }
            } else if let Some(lake) = lake {
                let more = std::iter::from_fn(|| parts.next_if(|next| next.0 == feature)).flat_map(|next| next.1);
                let (distance, is_inside) =
                    lines.iter().chain(more).fold((MARK_REACH, lake.holds_centre), |(distance, is_inside), line| {
                        (distance.min(line.nearest(at).distance), is_inside != line.is_crossed(self.centre(), at))
                    });
                let edge = if is_inside { -distance } else { distance };
                if edge < MARK_REACH {
                    let weight = 4.0 * closeness((1.0 + edge / 2.0).max(0.0)) * (1.0 - edge / MARK_REACH);
                    let depth = (-edge * LAKE_SHELF).min(LAKE_DEPTH);
                    add(weight, WaterMark { edge, level: lake.level, depth, flow: Vec2::ZERO, fall: 0.0 });
                }
            }
        }
        let level = datum.filter(|_| total > 0.0)? + sum.level / total;
        Some(WaterMark { level, flow: sum.flow / total, fall: sum.fall / total, ..sum })
    }

    /// The nearest pad within [`MARK_REACH`] of `at`.
    pub fn pad(self, at: DVec2) -> Option<PadMark> {
        let (edge, pad) = self.pads().map(|pad| (pad.edge(at), pad)).min_by(|a, b| a.0.total_cmp(&b.0))?;
        (edge < MARK_REACH).then(|| PadMark { edge, local: pad.local(at), height: pad.height, kind: pad.kind })
    }
}
