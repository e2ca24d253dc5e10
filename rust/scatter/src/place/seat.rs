//! Turns and tilts a candidate, and lowers it until the rim of its sole is under the ground.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use glam::{DVec2, DVec3, Mat3, Quat, Vec3, Vec3Swizzles};
use strewn_geometry::Stance;
use strewn_geometry::solids::bearing;

use super::{Candidate, Choice, Placed, Pose};
use crate::rules::Rule;
use crate::terrain::Terrain;

/// The most points at which a rim is tried. A rim that is small beside the terrain's quads takes a quarter of them.
const RIM_POINTS: usize = 32;
/// An octagon this much wider than a circle holds it.
const RIM_MARGIN: f32 = 1.083;
/// The share of the sole's depth that is relied on. The rest covers hollows between the rim's points.
const RELIED_DEPTH: f32 = 0.75;

static RIM: LazyLock<[Vec3; RIM_POINTS]> =
    LazyLock::new(|| std::array::from_fn(|index| bearing(index as f32 / RIM_POINTS as f32) * RIM_MARGIN));

/// The ground's normal, averaged over `reach` on each side.
fn normal(terrain: &Terrain, at: DVec2, reach: f32) -> Option<Vec3> {
    let reach = reach.max(0.05);
    let fall = |axis: DVec2| {
        Some(terrain.height(at - axis * f64::from(reach))? - terrain.height(at + axis * f64::from(reach))?)
    };
    Some(Vec3::new(fall(DVec2::X)?, 2.0 * reach, fall(DVec2::Y)?).normalize())
}

/// How far from a pivot [`seat`] may sample the ground for a piece of `rule`.
pub(super) fn tread(rule: &Rule) -> f64 {
    let poses =
        rule.variants.iter().flat_map(|piece| Pose::tipped(&piece.footprint).chain([Pose::upright(&piece.footprint)]));
    let reaches = poses.map(|Pose { footprint, .. }| footprint.sole_radius * RIM_MARGIN + footprint.sole_depth.abs());
    f64::from(reaches.fold(0.0, f32::max) * rule.scale[1]) + 0.1
}

pub(super) fn seat(terrain: &Terrain, rule: &Rule, candidate: Candidate) -> Option<Placed> {
    let Candidate { at, scale, .. } = candidate;
    let pose = super::pose(rule, &rule.variants[candidate.variant].footprint, candidate.hash);
    let footprint = &pose.footprint;
    let unit = |choice| candidate.choose(choice).unit();
    let sole_radius = footprint.sole_radius * scale;

    let mut turn = Quat::from_rotation_y(unit(Choice::Turn) * TAU);
    if rule.tilt_degrees > 0.0 {
        let lean = rule.tilt_degrees.to_radians() * unit(Choice::Tilt);
        turn = Quat::from_axis_angle(bearing(unit(Choice::TiltBearing)), lean) * turn;
    }
    if rule.stance.unwrap_or(footprint.stance) == Stance::Lying {
        turn = Quat::from_rotation_arc(Vec3::Y, normal(terrain, at, sole_radius)?) * turn;
    }
    let basis = Mat3::from_quat(turn) * scale;

    let sea = terrain.layout().sea_level.unwrap_or(f32::NEG_INFINITY);
    let stride = if f64::from(sole_radius) * 2.0 < terrain.step().min_element() { 4 } else { 1 };
    let mut height = terrain.height(at)?;
    for point in RIM.iter().step_by(stride) {
        let offset = basis * (point * footprint.sole_radius - Vec3::Y * (footprint.sole_depth * RELIED_DEPTH));
        let ground = terrain.height(at + offset.xz().as_dvec2()).filter(|&ground| ground > sea)?;
        height = height.min(ground - offset.y);
    }
    height -= footprint.max_sink * scale * rule.sink * unit(Choice::Sink);
    let basis = if pose.turn == Quat::IDENTITY { basis } else { basis * Mat3::from_quat(pose.turn) };
    height += pose.lift * scale;

    let tint = rule.tints[0] + (rule.tints[1] - rule.tints[0]) * unit(Choice::Tint);
    Some(Placed { candidate, origin: DVec3::new(at.x, height.into(), at.y), basis, tint, meat: 0.0 })
}
