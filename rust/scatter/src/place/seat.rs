//! Turns and tilts a candidate, and lowers it until the rim of its sole is under the ground.

use std::f32::consts::{FRAC_PI_2, PI};
use std::sync::LazyLock;

use glam::{DVec3, Mat3, Quat, Vec2, Vec3};
use strewn_geometry::solids::bearing;
use strewn_geometry::{Footprint, Stance};

use super::{Candidate, Choice, Field, Placed, Pose};
use crate::rules::Rule;
use crate::terrain::{Neighbourhood, Terrain, least};

/// How many candidates are seated at a time.
const RUN: usize = 64;
/// A rim is tried at this many points at a time.
const LANES: usize = 8;
/// The most times that it is. A rim that is small beside the terrain's quads is tried once.
const ROUNDS: usize = 4;
/// An octagon this much wider than a circle holds it.
const RIM_MARGIN: f32 = 1.083;
/// The share of the sole's depth that is relied on. The rest covers hollows between the rim's points.
const RELIED_DEPTH: f32 = 0.75;

/// For each round, the x and the z of an octagon's corners.
static RIM: LazyLock<[[[f32; LANES]; 2]; ROUNDS]> = LazyLock::new(|| {
    std::array::from_fn(|round| {
        let corner = |lane: usize| bearing((lane * ROUNDS + round) as f32 / (LANES * ROUNDS) as f32) * RIM_MARGIN;
        [std::array::from_fn(|lane| corner(lane).x), std::array::from_fn(|lane| corner(lane).z)]
    })
});

/// The sine and cosine of an angle within a quarter turn of zero, by their series, which are good to 5e-7 there.
#[inline(always)]
fn sin_cos(angle: f32) -> (f32, f32) {
    let square = angle * angle;
    let series = |terms: [f32; 6]| terms.into_iter().rev().reduce(|sum, term| sum * square + term).unwrap_or_default();
    let sin = series([1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0, -1.0 / 39_916_800.0]);
    (sin * angle, series([1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0, -1.0 / 3_628_800.0]))
}

/// A turn about a level axis, whose quaternion has that x, z and w, after `turn`.
#[inline(always)]
fn leant(turn: Quat, [x, z, w]: [f32; 3]) -> Quat {
    Quat::from_xyzw(
        w * turn.x + x * turn.w - z * turn.y,
        w * turn.y + z * turn.x - x * turn.z,
        w * turn.z + z * turn.w + x * turn.y,
        w * turn.w - x * turn.x - z * turn.z,
    )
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

/// Gives the heights at some offsets from a pivot, if there is ground at them all.
trait Ground {
    fn heights<const N: usize>(&self, x: [f32; N], z: [f32; N]) -> Option<[f32; N]>;
}

impl Ground for Neighbourhood {
    #[inline(always)]
    fn heights<const N: usize>(&self, x: [f32; N], z: [f32; N]) -> Option<[f32; N]> {
        Some(self.heights_at(x, z))
    }
}

impl<F: Fn(Vec2) -> Option<f32>> Ground for F {
    #[inline(always)]
    fn heights<const N: usize>(&self, x: [f32; N], z: [f32; N]) -> Option<[f32; N]> {
        let mut heights = [0.0; N];
        for lane in 0..N {
            heights[lane] = self(Vec2::new(x[lane], z[lane]))?;
        }
        Some(heights)
    }
}

impl Field {
    /// Stands `candidate` on the ground. There is no piece if its sole would be in the sea or off the terrain.
    pub(crate) fn seat(&self, candidate: &Candidate) -> Option<Placed> {
        let mut seating = self.seating(candidate)?;
        seating.lean();
        seating.finish(self.terrain())
    }

    /// The same for each, a step at a time over a run of them, so that the processor works on several at once.
    pub(super) fn seat_all(&self, candidates: &[Candidate], pieces: &mut Vec<Placed>) {
        let mut seatings = Vec::with_capacity(RUN.min(candidates.len()));
        for run in candidates.chunks(RUN) {
            seatings.clear();
            for candidate in run {
                if let Some(seating) = self.seating(candidate) {
                    seatings.push(seating);
                }
            }
            seatings.iter_mut().for_each(Seating::lean);
            for seating in &seatings {
                if let Some(placed) = seating.finish(self.terrain()) {
                    pieces.push(placed);
                }
            }
        }
    }

    #[inline(always)]
    fn seating<'a>(&'a self, candidate: &'a Candidate) -> Option<Seating<'a>> {
        let (rule, spot) = (self.rule(candidate), self.terrain().spot(candidate.at)?);
        let pose = self.lattices[candidate.layer].pose(candidate.rule, candidate.variant, candidate.hash);
        Some(Seating {
            rule,
            pose,
            candidate,
            near: spot.neighbourhood(reach(&pose.footprint, candidate.scale)),
            height: spot.height(),
            meat: self.meat(candidate, &spot),
            turn: turn(rule, candidate),
        })
    }
}

/// How it is turned and tilted on level ground.
#[inline(always)]
fn turn(rule: &Rule, candidate: &Candidate) -> Quat {
    let half_of_a_turn = |choice| sin_cos(candidate.choose(choice).unit() * PI - FRAC_PI_2);
    let (sin, cos) = half_of_a_turn(Choice::Turn);
    let turn = Quat::from_xyzw(0.0, sin, 0.0, cos);
    if rule.tilt_degrees <= 0.0 {
        return turn;
    }
    let (lean, upright) = sin_cos(rule.tilt_degrees.to_radians() * 0.5 * candidate.choose(Choice::Tilt).unit());
    let (sin, cos) = half_of_a_turn(Choice::TiltBearing);
    leant(turn, [(cos * cos - sin * sin) * lean, 2.0 * sin * cos * lean, upright])
}

/// A candidate on its way to being placed.
struct Seating<'a> {
    rule: &'a Rule,
    pose: &'a Pose,
    candidate: &'a Candidate,
    /// None for a wide sole, or one at the edge of a tile or near a hole.
    near: Option<Neighbourhood>,
    /// Of the ground under the pivot.
    height: f32,
    meat: f32,
    turn: Quat,
}

impl Seating<'_> {
    #[inline(always)]
    fn lean(&mut self) {
        if let Some(turn) = self.near.as_ref().and_then(|near| self.leant_on(near)) {
            self.turn = turn;
        }
    }

    #[inline(always)]
    fn finish(&self, terrain: &Terrain) -> Option<Placed> {
        let Self { rule, pose, candidate, .. } = *self;
        let (turn, height) = match &self.near {
            Some(near) => (self.turn, self.lowered(near, self.turn, 1, terrain)?),
            None => self.on_any_ground(terrain)?,
        };
        let sink = pose.footprint.max_sink * rule.sink * candidate.choose(Choice::Sink).unit();
        Some(Placed {
            candidate: *candidate,
            origin: DVec3::new(candidate.at.x, (height + (pose.lift - sink) * candidate.scale).into(), candidate.at.y),
            turn: if pose.turn == Quat::IDENTITY { turn } else { turn * pose.turn },
            tint: rule.tints[0] + (rule.tints[1] - rule.tints[0]) * candidate.choose(Choice::Tint).unit(),
            meat: self.meat,
        })
    }

    #[inline(never)]
    fn on_any_ground(&self, terrain: &Terrain) -> Option<(Quat, f32)> {
        let (footprint, &Candidate { at, scale, .. }) = (&self.pose.footprint, self.candidate);
        let rounds =
            if f64::from(footprint.sole_radius * scale) * 2.0 < terrain.step().min_element() { 1 } else { ROUNDS };
        match terrain.spot(at)?.surroundings(reach(footprint, scale)) {
            Some(height) => self.on(&|offset| Some(height(offset)), rounds, terrain),
            None => self.on(&|offset: Vec2| terrain.height(at + offset.as_dvec2()), rounds, terrain),
        }
    }

    #[inline(always)]
    fn on(&self, ground: &impl Ground, rounds: usize, terrain: &Terrain) -> Option<(Quat, f32)> {
        let turn = self.leant_on(ground)?;
        Some((turn, self.lowered(ground, turn, rounds, terrain)?))
    }

    /// Its turn, once it lies along the slope if it should.
    #[inline(always)]
    fn leant_on(&self, ground: &impl Ground) -> Option<Quat> {
        if self.rule.stance.unwrap_or(self.pose.footprint.stance) != Stance::Lying {
            return Some(self.turn);
        }
        // The ground's normal, averaged over the sole, and then the least turn that takes up to that.
        let reach = (self.pose.footprint.sole_radius * self.candidate.scale).max(0.05);
        let [west, east, north, south] = ground.heights([-reach, reach, 0.0, 0.0], [0.0, 0.0, -reach, reach])?;
        let normal = Vec3::new(west - east, 2.0 * reach, north - south);
        let lean = Vec3::new(normal.z, -normal.x, normal.length() + normal.y);
        Some(leant(self.turn, (lean * lean.length_recip()).into()))
    }

    /// The height of its pivot at which the rim of its sole is buried.
    #[inline(always)]
    fn lowered(&self, ground: &impl Ground, turn: Quat, rounds: usize, terrain: &Terrain) -> Option<f32> {
        let (footprint, scale) = (&self.pose.footprint, self.candidate.scale);
        let (sole_radius, sea) =
            (footprint.sole_radius * scale, terrain.layout().sea_level.unwrap_or(f32::NEG_INFINITY));
        let axes = Mat3::from_quat(turn);
        let (across, along) = (axes.x_axis * sole_radius, axes.z_axis * sole_radius);
        let middle = axes.y_axis * -(footprint.sole_depth * RELIED_DEPTH * scale);
        let (mut heights, mut lowest) = ([self.height; LANES], [f32::INFINITY; LANES]);
        for [x, z] in &RIM[..rounds] {
            let offsets =
                |axis: usize| std::array::from_fn(|lane| middle[axis] + across[axis] * x[lane] + along[axis] * z[lane]);
            let (under, rises): ([f32; LANES], [f32; LANES]) = (ground.heights(offsets(0), offsets(2))?, offsets(1));
            heights = std::array::from_fn(|lane| least(heights[lane], under[lane] - rises[lane]));
            lowest = std::array::from_fn(|lane| least(lowest[lane], under[lane]));
        }
        if lowest.into_iter().fold(false, |any, under| any | (under <= sea)) {
            return None;
        }
        let half: [f32; LANES / 2] = std::array::from_fn(|lane| least(heights[lane], heights[lane + LANES / 2]));
        Some(least(least(half[0], half[2]), least(half[1], half[3])))
    }
}
