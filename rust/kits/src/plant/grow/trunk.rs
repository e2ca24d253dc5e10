//! A trunk's flared, buried foot, and the sides of each thickness of wood.

use glam::Vec3;

use crate::plant::body::{Knot, Limb};
use crate::plant::extents::{Extents, FLARE};
use crate::plant::picture::Row;

const SIDES: usize = 8;
/// How far up the flare reaches, in radii.
const FLARE_HEIGHT: f32 = 3.4;

/// A trunk that goes on from its foot through those of `knots` that are above it. `flare` is 1 for a broadleaf's.
pub fn flared(extents: &Extents, knots: &[Knot], bark: Row, flare: f32) -> Limb {
    let top = (extents.radius * FLARE_HEIGHT).min(knots[knots.len() - 1].at.y * 0.5);
    let foot = [(-extents.depth, FLARE - 1.3, 0.2), (0.0, 0.62, 0.26), (top * 0.3, 0.16, 0.14), (top, 0.0, 0.0)];
    let foot = foot.map(|(height, swell, fluting)| Knot {
        // Level rings, whatever the lean, so that the whole foot is buried.
        at: if height <= 0.0 { Vec3::Y * height } else { extents.axis(height) },
        radius: extents.radius * (1.0 + swell * flare),
        fluting: fluting * flare,
    });
    let knots = foot.into_iter().chain(knots.iter().copied().filter(|knot| knot.at.y > top * 1.3));
    Limb { detail: 2.2, ..Limb::new(knots.collect(), None, bark, SIDES) }
}

/// The sides of a limb that is that fraction of the trunk's thickness.
pub fn sides(share: f32) -> usize {
    ((share.sqrt() * 7.0).round() as usize).clamp(3, SIDES - 2)
}
