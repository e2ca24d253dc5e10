//! Turns and tilts candidates, and lowers each until the rim of its sole is under the ground. Each has a lane.

use std::f32::consts::{FRAC_PI_2, PI};
use std::sync::LazyLock;

use glam::{DVec3, Quat, Vec2, Vec3};
use strewn_geometry::solids::bearing;
use strewn_geometry::{Footprint, Stance};

use super::turns::{Turns, sin_cos};
use super::{Candidate, Choice, Placed, Placer, Pose};
use crate::rules::Rule;
use crate::simd::{LANES, Lanes};
use crate::terrain::{Neighbourhoods, Spot, Terrain, Vertices};

/// A rim that is small beside the terrain's quads is tried at the corners of one octagon, and any other at those of four.
const RIM_POINTS: [usize; 2] = [8, 32];
/// An octagon this much wider than a circle holds it.
const RIM_MARGIN: f32 = 1.083;
/// The share of the sole's depth that is relied on. The rest covers hollows between the rim's points.
const RELIED_DEPTH: f32 = 0.75;

/// One octagon after another.
static RIM: LazyLock<[Vec3; RIM_POINTS[1]]> =
    LazyLock::new(|| std::array::from_fn(|index| bearing((index % 8 * 4 + index / 8) as f32 / 32.0) * RIM_MARGIN));

/// How far from its pivot the ground is sampled for a piece with that footprint.
#[inline(always)]
fn reach(footprint: &Footprint, scale: f32) -> f32 {
    (footprint.sole_radius * RIM_MARGIN + footprint.sole_depth.abs()) * scale + 0.06
}

/// How far from a pivot seating may sample the ground for a piece of `rule`.
pub(super) fn tread(rule: &Rule) -> f64 {
    let poses =
        rule.variants.iter().flat_map(|piece| Pose::tipped(&piece.footprint).chain([Pose::upright(&piece.footprint)]));
    poses.map(|pose| reach(&pose.footprint, rule.scale[1])).fold(0.0, f32::max).into()
}

impl Placer {
    /// Stands each of `candidates` on the ground, and gives it to `take`. There is no piece if its sole would be in the
    /// sea or off the terrain.
    pub(crate) fn seat_all(&self, candidates: &[Candidate], mut take: impl FnMut(Placed)) {
        self.instructions.run(
            #[inline(always)]
            || {
                let (mut seating, mut odd) = (Seating::default(), Vec::new());
                for run in candidates.chunks(LANES) {
                    self.seat_run(run, &mut seating, &mut odd, &mut take);
                }
            },
        );
    }

    /// The same for one.
    pub(crate) fn seat(&self, candidate: &Candidate) -> Option<Placed> {
        let mut seated = None;
        self.seat_all(std::slice::from_ref(candidate), |placed| seated = Some(placed));
        seated
    }

    #[inline(always)]
    fn seat_run<'a>(
        &'a self,
        run: &[Candidate],
        seating: &mut Seating,
        odd: &mut Vec<Odd<'a>>,
        take: &mut impl FnMut(Placed),
    ) {
        let terrain = &**self.terrain();
        let mut entered = [None; LANES];
        odd.clear();
        for (lane, candidate) in run.iter().enumerate().take(LANES) {
            let Some(spot) = terrain.spot(candidate.at) else { continue };
            let (rule, pose) = (
                self.rule(candidate),
                self.lattices[candidate.layer].pose(candidate.rule, candidate.variant, candidate.hash),
            );
            let (reach, radius) =
                (reach(&pose.footprint, candidate.scale), pose.footprint.sole_radius * candidate.scale);
            if !spot.put_vertices(reach, &mut seating.vertices, lane) {
                let points = RIM_POINTS[usize::from(f64::from(radius) * 2.0 >= terrain.step().min_element())];
                odd.push(Odd { lane, spot, at: candidate.at, reach, points, has_gap: false });
            }
            seating.height.0[lane] = spot.height();
            seating.enter(lane, rule, &pose.footprint, candidate);
            entered[lane] = Some((rule, pose, self.meat(candidate, &spot)));
        }
        let mut ground = Ground { terrain, near: terrain.neighbourhoods(&seating.vertices), odd };
        let turns = seating.turns(&mut ground);
        let [heights, lowest] = seating.lower(&turns, &mut ground);
        odd.iter().filter(|odd| odd.has_gap).for_each(|odd| entered[odd.lane] = None);

        let sea = terrain.layout().sea_level.unwrap_or(f32::NEG_INFINITY);
        for (lane, candidate) in run.iter().enumerate().take(LANES) {
            let Some((rule, pose, meat)) = entered[lane].filter(|_| lowest.0[lane] > sea) else { continue };
            let sink = pose.footprint.max_sink * rule.sink * candidate.choose(Choice::Sink).unit();
            let height = heights.0[lane] + (pose.lift - sink) * candidate.scale;
            take(Placed {
                candidate: *candidate,
                origin: DVec3::new(candidate.at.x, height.into(), candidate.at.y),
                turn: if pose.turn.w == 1.0 { turns.lane(lane) } else { tipped(turns.lane(lane), pose) },
                tint: rule.tints[0] + (rule.tints[1] - rule.tints[0]) * candidate.choose(Choice::Tint).unit(),
                meat,
            });
        }
    }
}

#[inline(never)]
fn tipped(turn: Quat, pose: &Pose) -> Quat {
    turn * pose.turn
}

/// A lane whose sole is wide, at the edge of a tile or near a hole, so that each of its heights is looked up.
struct Odd<'a> {
    lane: usize,
    spot: Spot<'a>,
    at: glam::DVec2,
    reach: f32,
    /// How many its rim is tried at.
    points: usize,
    /// One of them had no ground.
    has_gap: bool,
}

impl Odd<'_> {
    #[inline(never)]
    fn height(&mut self, terrain: &Terrain, offset: Vec2) -> f32 {
        let near = self.spot.surroundings(self.reach).map(|height| height(offset));
        let height = near.or_else(|| terrain.height(self.at + offset.as_dvec2()));
        self.has_gap |= height.is_none();
        height.unwrap_or_default()
    }
}

/// The ground round each lane's pivot.
struct Ground<'a, 'b> {
    terrain: &'a Terrain,
    near: Neighbourhoods,
    odd: &'b mut [Odd<'a>],
}

impl Ground<'_, '_> {
    #[inline(always)]
    fn heights(&mut self, x: Lanes, z: Lanes) -> Lanes {
        let mut heights = self.near.heights(x, z);
        if !self.odd.is_empty() {
            heights = self.mended(heights, x, z);
        }
        heights
    }

    #[inline(never)]
    fn mended(&mut self, mut heights: Lanes, x: Lanes, z: Lanes) -> Lanes {
        for odd in self.odd.iter_mut() {
            heights.0[odd.lane] = odd.height(self.terrain, Vec2::new(x.0[odd.lane], z.0[odd.lane]));
        }
        heights
    }
}

/// What the lanes are seated from. One with no candidate keeps old numbers, and its result is not read.
#[derive(Default)]
struct Seating {
    vertices: Vertices,
    /// Of the ground under the pivot.
    height: Lanes,
    /// The rolls for its turn and for the bearing of its tilt.
    rolls: [Lanes; 2],
    /// Half of it, in radians.
    tilt: Lanes,
    /// Metres on each side over which it feels the slope. Zero if it stands plumb.
    feels: Lanes,
    sole_radius: Lanes,
    /// As much as is relied on.
    sole_depth: Lanes,
}

impl Seating {
    #[inline(always)]
    fn enter(&mut self, lane: usize, rule: &Rule, footprint: &Footprint, candidate: &Candidate) {
        let (unit, radius) = (|choice| candidate.choose(choice).unit(), footprint.sole_radius * candidate.scale);
        (self.rolls[0].0[lane], self.rolls[1].0[lane]) = (candidate.turn, unit(Choice::TiltBearing));
        self.tilt.0[lane] = rule.tilt_degrees * (PI / 360.0) * unit(Choice::Tilt);
        let is_lying = rule.stance.unwrap_or(footprint.stance) == Stance::Lying;
        self.feels.0[lane] = if !is_lying {
            0.0
        } else if radius > 0.05 {
            radius
        } else {
            0.05
        };
        self.sole_radius.0[lane] = radius;
        self.sole_depth.0[lane] = footprint.sole_depth * RELIED_DEPTH * candidate.scale;
    }

    #[inline(always)]
    fn turns(&self, ground: &mut Ground) -> Turns {
        let (zero, feels) = (Lanes::splat(0.0), self.feels);
        let (lean, upright) = sin_cos(self.tilt);
        let (sin, cos) = sin_cos(self.rolls[1] * PI - FRAC_PI_2);
        let turns = Turns::about_y(self.rolls[0] * PI - FRAC_PI_2).leant([
            (cos * cos - sin * sin) * lean,
            sin * cos * 2.0 * lean,
            upright,
        ]);
        // The ground's normal, which is straight up for one that feels nothing, and the least turn that takes up to it.
        let x = ground.heights(-feels, zero) - ground.heights(feels, zero);
        let z = ground.heights(zero, -feels) - ground.heights(zero, feels);
        let (y, level) = (feels * 2.0 + 1e-9, x * x + z * z);
        let w = (level + y * y).sqrt() + y;
        let shrink = Lanes::splat(1.0) / (level + w * w).sqrt();
        turns.leant([z * shrink, -x * shrink, w * shrink])
    }

    /// The heights of the pivots at which the rims are buried, and the lowest ground under each rim.
    #[inline(always)]
    fn lower(&self, turns: &Turns, ground: &mut Ground) -> [Lanes; 2] {
        let [across, up, along] = turns.axes();
        let rim = Rim { across, up, along, radius: self.sole_radius, depth: self.sole_depth };
        let (mut heights, mut lowest) = (self.height, Lanes::splat(f32::INFINITY));
        for point in &RIM[..RIM_POINTS[0]] {
            let under = ground.heights(rim.offset(0, point), rim.offset(2, point));
            (heights, lowest) = (heights.least(under - rim.offset(1, point)), lowest.least(under));
        }
        for odd in ground.odd.iter_mut() {
            for point in &RIM[RIM_POINTS[0]..odd.points] {
                let [x, y, z] = [
                    rim.offset(0, point).0[odd.lane],
                    rim.offset(1, point).0[odd.lane],
                    rim.offset(2, point).0[odd.lane],
                ];
                let (under, height, low) =
                    (odd.height(ground.terrain, Vec2::new(x, z)), &mut heights.0[odd.lane], &mut lowest.0[odd.lane]);
                (*height, *low) =
                    (if under - y < *height { under - y } else { *height }, if under < *low { under } else { *low });
            }
        }
        [heights, lowest]
    }
}

/// The rim of each lane's sole, as it is turned.
struct Rim {
    across: [Lanes; 3],
    up: [Lanes; 3],
    along: [Lanes; 3],
    radius: Lanes,
    depth: Lanes,
}

impl Rim {
    /// How far along that `axis` one of its points is from the pivot.
    #[inline(always)]
    fn offset(&self, axis: usize, point: &Vec3) -> Lanes {
        (self.across[axis] * point.x + self.along[axis] * point.z) * self.radius - self.up[axis] * self.depth
    }
}
