//! Turns and tilts a candidate, and lowers it until the rim of its sole is under the ground.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use glam::{DVec3, Mat3, Quat, Vec2, Vec3, Vec3Swizzles};
use strewn_geometry::solids::bearing;
use strewn_geometry::{Footprint, Stance};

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
#[inline]
fn normal(height: impl Fn(Vec2) -> Option<f32>, reach: f32) -> Option<Vec3> {
    let reach = reach.max(0.05);
    let fall = |axis: Vec2| Some(height(axis * -reach)? - height(axis * reach)?);
    Some(Vec3::new(fall(Vec2::X)?, 2.0 * reach, fall(Vec2::Y)?).normalize())
}

/// The least turn that takes up to `normal`, which points upwards.
#[inline]
fn leaning_to(normal: Vec3) -> Quat {
    Quat::from_xyzw(normal.z, 0.0, -normal.x, 1.0 + normal.y).normalize()
}

/// How far from its pivot the ground is sampled for a piece with that footprint.
#[inline]
fn reach(footprint: &Footprint, scale: f32) -> f32 {
    (footprint.sole_radius * RIM_MARGIN + footprint.sole_depth.abs()) * scale + 0.06
}

/// How far from a pivot [`seat`] may sample the ground for a piece of `rule`.
pub(super) fn tread(rule: &Rule) -> f64 {
    let poses =
        rule.variants.iter().flat_map(|piece| Pose::tipped(&piece.footprint).chain([Pose::upright(&piece.footprint)]));
    poses.map(|pose| reach(&pose.footprint, rule.scale[1])).fold(0.0, f32::max).into()
}

#[inline]
pub(super) fn seat(terrain: &Terrain, rule: &Rule, candidate: Candidate) -> Option<Placed> {
    let pose = super::pose(rule, &rule.variants[candidate.variant].footprint, candidate.hash);
    let spot = terrain.spot(candidate.at)?;
    match spot.surroundings(reach(&pose.footprint, candidate.scale)) {
        Some(height) => seat_on(|offset| Some(height(offset)), spot.height(), terrain, rule, &pose, candidate),
        None => seat_on(
            |offset| terrain.height(candidate.at + offset.as_dvec2()),
            spot.height(),
            terrain,
            rule,
            &pose,
            candidate,
        ),
    }
}

/// `ground` gives the height at an offset from the pivot, under which it is `height`.
#[inline]
fn seat_on(
    ground: impl Fn(Vec2) -> Option<f32>,
    mut height: f32,
    terrain: &Terrain,
    rule: &Rule,
    pose: &Pose,
    candidate: Candidate,
) -> Option<Placed> {
    let Candidate { at, scale, .. } = candidate;
    let footprint = &pose.footprint;
    let unit = |choice| candidate.choose(choice).unit();
    let sole_radius = footprint.sole_radius * scale;

    let mut turn = Quat::from_rotation_y(unit(Choice::Turn) * TAU);
    if rule.tilt_degrees > 0.0 {
        let lean = rule.tilt_degrees.to_radians() * unit(Choice::Tilt);
        turn = Quat::from_axis_angle(bearing(unit(Choice::TiltBearing)), lean) * turn;
    }
    if rule.stance.unwrap_or(footprint.stance) == Stance::Lying {
        turn = leaning_to(normal(&ground, sole_radius)?) * turn;
    }
    let basis = Mat3::from_quat(turn) * scale;

    let sea = terrain.layout().sea_level.unwrap_or(f32::NEG_INFINITY);
    let stride = if f64::from(sole_radius) * 2.0 < terrain.step().min_element() { 4 } else { 1 };
    let mut lowest = f32::INFINITY;
    let (across, along) = (basis.x_axis * footprint.sole_radius, basis.z_axis * footprint.sole_radius);
    let middle = basis.y_axis * -(footprint.sole_depth * RELIED_DEPTH);
    let least = |a: f32, b: f32| if b < a { b } else { a };
    for point in RIM.iter().step_by(stride) {
        let offset = middle + across * point.x + along * point.z;
        let under = ground(offset.xz())?;
        (height, lowest) = (least(height, under - offset.y), least(lowest, under));
    }
    if lowest <= sea {
        return None;
    }
    height -= footprint.max_sink * scale * rule.sink * unit(Choice::Sink);
    let turn = if pose.turn == Quat::IDENTITY { turn } else { turn * pose.turn };
    height += pose.lift * scale;

    let tint = rule.tints[0] + (rule.tints[1] - rule.tints[0]) * unit(Choice::Tint);
    Some(Placed { candidate, origin: DVec3::new(at.x, height.into(), at.y), turn, tint, meat: 0.0 })
}
