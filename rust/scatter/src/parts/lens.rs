//! The distances at which one piece changes level and eases out.

use strewn_geometry::{REFERENCE_FOV_DEGREES, lerp};

use crate::place::{Candidate, Choice};
use crate::rules::View;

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
    /// What every distance is multiplied by, for a camera that stands far off whatever it shows.
    pub standoff: f32,
    /// Whether each cell has batches of its own, so that they can be told apart.
    pub by_cell: bool,
}

impl Lens {
    /// The reference field of view, at full size and quality.
    pub const PLAIN: Self = Self { detail: 1.0, node_scale: 1.0, quality: 1.0, standoff: 1.0, by_cell: false };

    /// The world metres that the shader is given for one of a rule's or a level's.
    #[inline]
    pub(crate) fn metres(self) -> f32 {
        self.node_scale * self.standoff
    }

    pub(super) fn range_share(self) -> f32 {
        self.quality.sqrt()
    }

    /// Whether cells built for this lens will do for `wanted`. A sprint's kick in the field of view rebuilds nothing.
    pub fn serves(self, wanted: Self) -> bool {
        let within = |a: f32, b: f32, ratio: f32| a <= b * ratio && b <= a * ratio;
        within(self.detail, wanted.detail, 1.25)
            && within(self.node_scale, wanted.node_scale, 1.001)
            && (self.quality, self.standoff, self.by_cell) == (wanted.quality, wanted.standoff, wanted.by_cell)
    }
}

/// Where `candidate` has eased out, in the node's metres. `limit` is its rule's or its rings' own.
///
/// Past `thin_distance` the share that is left falls with 1 / distance, and each piece's hash says when its turn is.
#[inline]
pub(super) fn end_distance(candidate: &Candidate, view: &View, limit: f32) -> f32 {
    let roll = candidate.choose(Choice::Thinning).unit();
    let mut end = view.distance;
    if roll > view.far_share && view.thin_distance < view.distance {
        let early = (roll - view.far_share) / (1.0 - view.far_share);
        end = 1.0 / lerp(1.0 / view.distance, 1.0 / view.thin_distance.max(1.0), early);
    }
    end.min(limit.min(view.distance) * candidate.choose(Choice::SwapDistance).between(1.0 - SPREAD, 1.0))
}

/// What the reaches of its levels are multiplied by, besides its scale.
#[inline]
pub(super) fn spread(candidate: &Candidate) -> f32 {
    candidate.choose(Choice::SwapDistance).between(1.0 - SPREAD, 1.0 + SPREAD)
}
