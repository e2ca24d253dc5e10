//! The distances at which one piece changes level and eases out. They travel to the shader in its instance data.
//!
//! A piece's spans always cover every distance from zero, whatever ring it is in. A level that its cell leaves out
//! gives its span to a neighbour, so a camera that is somewhere unexpected sees a coarser piece and never a gap.

use strewn_geometry::{Level, REFERENCE_FOV_DEGREES, lerp};

use crate::place::{Candidate, Choice};
use crate::rules::View;

/// Farther than anything is drawn, and exact in a half float.
const FOREVER: f32 = 61_440.0;
/// Each piece's distances are varied by up to this share, so that no ring shows.
const SPREAD: f32 = 0.12;

/// How much larger things look than at the reference field of view, from the y scale of a perspective projection.
pub fn zoom(projection_y_scale: f32) -> f32 {
    projection_y_scale.abs() * libm::tanf(REFERENCE_FOV_DEGREES.to_radians() / 2.0)
}

/// What, apart from the piece, decides its distances.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    /// The camera's [`zoom`] times the user's bias.
    pub detail: f32,
    /// World metres in one metre of the node's own space.
    pub node_scale: f32,
    /// The share of the pieces that do not block which are drawn. Less also shortens every range.
    pub quality: f32,
}

impl Lens {
    /// The reference field of view, at full size and quality.
    pub const PLAIN: Self = Self { detail: 1.0, node_scale: 1.0, quality: 1.0 };

    pub(super) fn range_share(self) -> f32 {
        self.quality.sqrt()
    }

    /// Whether cells built for this lens will do for `wanted`. A sprint's kick in the field of view rebuilds nothing.
    pub fn serves(self, wanted: Self) -> bool {
        let within = |a: f32, b: f32, ratio: f32| a <= b * ratio && b <= a * ratio;
        within(self.detail, wanted.detail, 1.25)
            && within(self.node_scale, wanted.node_scale, 1.001)
            && self.quality == wanted.quality
    }
}

/// Where one level of one piece is drawn, in world metres from the eye to its pivot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    /// From here.
    pub near: f32,
    /// Up to here, where the next level starts.
    pub far: f32,
    /// Where the whole piece has eased out.
    pub end: f32,
}

impl Span {
    /// Every distance up to `end`, which is in the node's metres.
    pub(super) fn whole(end: f32, lens: Lens) -> Self {
        Self { near: 0.0, far: FOREVER, end: to_half(end * lens.node_scale) }
    }

    /// The test that `scatter_swap.gdshaderinc` makes.
    pub fn shows(&self, distance: f32) -> bool {
        distance >= self.near && distance < self.far && distance < self.end
    }
}

/// Rounds down to a half float, which is what the Compatibility renderer stores.
fn to_half(distance: f32) -> f32 {
    f32::from_bits(distance.clamp(1e-3, FOREVER).to_bits() & !0x1fff)
}

/// Where `candidate` has eased out, in the node's metres. `limit` is its rule's or its rings' own.
///
/// Past `thin_distance` the share that is left falls with 1 / distance, and each piece's hash says when its turn is.
pub(super) fn end_distance(candidate: &Candidate, view: &View, limit: f32) -> f32 {
    let roll = candidate.choose(Choice::Thinning).unit();
    let mut end = view.distance;
    if roll > view.far_share && view.thin_distance < view.distance {
        let early = (roll - view.far_share) / (1.0 - view.far_share);
        end = 1.0 / lerp(1.0 / view.distance, 1.0 / view.thin_distance.max(1.0), early);
    }
    end.min(limit.min(view.distance) * candidate.choose(Choice::SwapDistance).between(1.0 - SPREAD, 1.0))
}

/// Calls `span` for each of `levels` that can be seen between `inner` and `end`, both in the node's metres.
pub(super) fn spans(
    candidate: &Candidate,
    levels: &[Level],
    lens: Lens,
    [inner, end]: [f32; 2],
    mut span: impl FnMut(usize, Span),
) {
    let stretch =
        candidate.scale * lens.detail * candidate.choose(Choice::SwapDistance).between(1.0 - SPREAD, 1.0 + SPREAD);
    let world_end = to_half(end * lens.node_scale);
    let mut near = 0.0;
    for (index, level) in levels.iter().enumerate() {
        let reach = level.reach * stretch;
        if index + 1 == levels.len() || reach >= end {
            return span(index, Span { near, far: FOREVER, end: world_end });
        }
        if reach > inner {
            let far = to_half(reach * lens.node_scale);
            span(index, Span { near, far, end: world_end });
            near = far;
        }
    }
}
