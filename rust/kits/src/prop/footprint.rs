//! A prop's footprint, from the corners of its parts as they are written.

use glam::{Vec3, Vec3Swizzles};
use strewn_geometry::{Footprint, Stance};

use super::{Design, Standing};
use crate::assembly::Layout;

/// What is higher than this keeps no ground clear, as a windmill's sails do not.
const HEADROOM: f32 = 2.4;

/// The radius is rounded up to 5 cm, so that a small change to a part seldom changes placement.
fn radius(points: impl Iterator<Item = Vec3>) -> f32 {
    (points.map(|at| at.xz().length()).fold(0.0, f32::max) * 20.0).ceil() / 20.0
}

pub fn footprint(layout: &Layout, design: &Design) -> Footprint {
    let corners: Vec<Vec3> = layout.corners().collect();
    let below = |height: f32| corners.iter().copied().filter(move |at| at.y <= height);
    let block_radius = radius(layout.shapes.iter().flat_map(|shape| shape.corners()));
    Footprint {
        bounds: layout.bounds(),
        clear_radius: radius(below(HEADROOM)).max(block_radius),
        block_radius,
        sole_radius: radius(below(0.04)),
        sole_depth: design.sole,
        max_sink: 0.02,
        stance: if design.stance == Standing::Plumb { Stance::Plumb } else { Stance::Lying },
        tips: false,
    }
}
