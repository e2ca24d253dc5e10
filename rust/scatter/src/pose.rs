//! The poses of a piece that is tipped onto another face. Each is a rotation about the pivot, and then a lift.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Affine3A, Quat, Vec3Swizzles};
use strewn_geometry::Footprint;

/// A piece is not tipped onto a face that would leave it more than this many times as tall, so slabs stay flat.
const TALLER: f32 = 1.15;

/// Onto its top, and onto each of its sides. Stored worlds depend on this order.
const TURNS: [Quat; 5] = [
    Quat::from_xyzw(1.0, 0.0, 0.0, 0.0),
    Quat::from_xyzw(FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2),
    Quat::from_xyzw(-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2),
    Quat::from_xyzw(0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2),
    Quat::from_xyzw(0.0, 0.0, -FRAC_1_SQRT_2, FRAC_1_SQRT_2),
];

/// One pose that a piece can rest in.
#[derive(Clone, Copy)]
pub(crate) struct Pose {
    pub turn: Quat,
    /// The pivot height at which as much of the piece is buried as when upright.
    pub lift: f32,
    /// The radii and depths in this pose. The bounds are not rotated.
    pub footprint: Footprint,
}

impl Pose {
    pub fn upright(footprint: &Footprint) -> Self {
        Self { turn: Quat::IDENTITY, lift: 0.0, footprint: *footprint }
    }

    /// Empty if the piece cannot be tipped.
    pub fn tipped(footprint: &Footprint) -> impl Iterator<Item = Self> + Clone {
        let own = footprint.bounds;
        TURNS.into_iter().enumerate().filter(|_| footprint.tips).filter_map(move |(number, turn)| {
            let bounds = own.transformed(&Affine3A::from_quat(turn));
            let taller = bounds.size().y / own.size().y;
            let radius = bounds.min.xz().abs().max(bounds.max.xz().abs()).length();
            let widened = |own: f32| if number == 0 || own == 0.0 { own } else { radius };
            let footprint = Footprint {
                clear_radius: widened(footprint.clear_radius),
                block_radius: widened(footprint.block_radius),
                sole_depth: footprint.sole_depth * taller,
                max_sink: footprint.max_sink * taller,
                ..*footprint
            };
            (taller <= TALLER).then_some(Self { turn, lift: own.min.y * taller - bounds.min.y, footprint })
        })
    }
}
