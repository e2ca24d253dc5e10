//! The straight pieces that roads, rivers and shores are sampled as.

use glam::DVec2;
use strewn_geometry::lerp;

/// A straight piece of a road's or a river's centre line, or of a shore.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    /// Where it starts and ends. A river's lines point downstream.
    pub ends: [DVec2; 2],
    /// The height of the road or the water at each end.
    pub heights: [f32; 2],
    /// Half the width at each end.
    pub half_widths: [f32; 2],
    /// Metres from end to end, which is not zero.
    pub length: f32,
    /// Whether it is the deck of a bridge.
    pub is_bridge: bool,
}

/// The point of a line that is nearest to some place.
#[derive(Clone, Copy)]
pub(super) struct Nearest {
    /// Metres from the centre line.
    pub distance: f32,
    /// Metres from the edge, which is negative inside.
    pub edge: f32,
    /// From 0 at the line's start to 1 at its end.
    pub share: f32,
    pub height: f32,
    pub half_width: f32,
    /// Whether the place is beside the line, and not past an end.
    pub is_beside: bool,
}

/// A weight for blending heights, by a distance whose unit is about half a width. It falls so steeply that the nearest
/// road or river decides, and neighbouring lines of that one blend without a crease.
pub(super) fn closeness(distance: f32) -> f32 {
    let square = 1.0 / (distance * distance + 0.3);
    (square * square) * (square * square)
}

impl Line {
    /// None if the ends are in one place, or a height is NaN.
    pub(super) fn new(ends: [DVec2; 2], heights: [f32; 2], widths: [f32; 2]) -> Option<Self> {
        let length = ends[0].distance(ends[1]) as f32;
        let line = Self { ends, heights, half_widths: widths.map(|width| width / 2.0), length, is_bridge: false };
        (length > 1e-4 && !(heights[0] + heights[1]).is_nan()).then_some(line)
    }

    #[inline(always)]
    pub(super) fn nearest(&self, at: DVec2) -> Nearest {
        let (run, offset) = ((self.ends[1] - self.ends[0]).as_vec2(), (at - self.ends[0]).as_vec2());
        let along = offset.dot(run) / (self.length * self.length);
        let share = along.clamp(0.0, 1.0);
        let distance = (offset - run * share).length();
        let half_width = lerp(self.half_widths[0], self.half_widths[1], share);
        let height = lerp(self.heights[0], self.heights[1], share);
        Nearest { distance, edge: distance - half_width, share, height, half_width, is_beside: along == share }
    }

    /// The weight of `nearest`'s height, which falls to zero at `reach` metres from the edge.
    #[inline(always)]
    pub(super) fn weight(&self, nearest: &Nearest, reach: f32) -> f32 {
        self.length * closeness(nearest.distance / (nearest.half_width + 1.0)) * (1.0 - nearest.edge / reach).max(0.0)
    }

    /// Whether the straight path between two places crosses this line. A path through a shared end crosses just one line.
    pub(super) fn is_crossed(&self, from: DVec2, to: DVec2) -> bool {
        let splits = |[start, end]: [DVec2; 2], places: [DVec2; 2]| {
            let [first, second] = places.map(|at| (end - start).perp_dot(at - start) > 0.0);
            first != second
        };
        splits([from, to], self.ends) && splits(self.ends, [from, to])
    }
}
