//! Snaps candidates to the ground: each is rotated, tilted, and lowered until the rim of its sole (the disc that it
//! stands on) is buried. Eight candidates are done at a time, one in each SIMD lane.

use std::f32::consts::{FRAC_PI_2, PI};
use std::sync::LazyLock;

use glam::{DVec3, Quat, Vec2, Vec3};
use strewn_geometry::solids::bearing;
use strewn_geometry::{Footprint, Stance};

use super::quat_lanes::{QuatLanes, sin_cos};
use super::site::following;
use super::{Candidate, Choice, Placed, Placer, Pose};
use crate::rules::Rule;
use crate::terrain::{Neighbourhoods, Spot, Terrain, Vertices};
use strewn_geometry::simd::{LANES, Lanes};

/// A rim that is small beside the terrain's quads is sampled at the corners of one octagon, and a larger rim at four octagons.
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

/// How far from a pivot snapping may sample the ground for a piece of `rule`.
pub(super) fn snap_reach(rule: &Rule) -> f64 {
    let poses =
        rule.variants.iter().flat_map(|piece| Pose::tipped(&piece.footprint).chain([Pose::upright(&piece.footprint)]));
    poses.map(|pose| reach(&pose.footprint, rule.scale[1])).fold(0.0, f32::max).into()
}

impl Placer {
    /// Snaps each of `candidates` to the ground, and passes the piece to `take`. There is no piece if the sole would be in the
    /// sea or off the terrain.
    pub(crate) fn snap_all(&self, candidates: &[Candidate], mut take: impl FnMut(Placed)) {
        self.instructions.run(
            #[inline(always)]
            || {
                let (mut inputs, mut scalar) = (SnapInputs::default(), Vec::new());
                for batch in candidates.chunks(LANES) {
                    self.snap_batch(batch, &mut inputs, &mut scalar, &mut take);
                }
            },
        );
    }

    /// Snaps one candidate.
    pub(crate) fn snap(&self, candidate: &Candidate) -> Option<Placed> {
        let mut snapped = None;
        self.snap_all(std::slice::from_ref(candidate), |placed| snapped = Some(placed));
        snapped
    }

    #[inline(always)]
    fn snap_batch<'a>(
        &'a self,
        batch: &[Candidate],
        inputs: &mut SnapInputs,
        scalar: &mut Vec<ScalarLane<'a>>,
        take: &mut impl FnMut(Placed),
    ) {
        let terrain = &**self.terrain();
        let mut filled = [None; LANES];
        scalar.clear();
        for (lane, candidate) in batch.iter().enumerate().take(LANES) {
            let Some(spot) = terrain.spot(candidate.at) else { continue };
            let (rule, pose) = (
                self.rule(candidate),
                self.lattices[candidate.layer].pose(candidate.rule, candidate.variant, candidate.hash),
            );
            let (reach, radius) =
                (reach(&pose.footprint, candidate.scale), pose.footprint.sole_radius * candidate.scale);
            if !spot.put_vertices(reach, &mut inputs.vertices, lane) {
                let points = RIM_POINTS[usize::from(f64::from(radius) * 2.0 >= terrain.step().min_element())];
                scalar.push(ScalarLane { lane, spot, at: candidate.at, reach, points, has_gap: false });
            }
            inputs.height.0[lane] = spot.height();
            inputs.set_lane(lane, rule, &pose.footprint, candidate);
            filled[lane] = Some((rule, pose, self.meat(candidate, &spot), self.tint_share(candidate, &spot)));
        }
        let mut ground = Ground { terrain, near: terrain.neighbourhoods(&inputs.vertices), scalar };
        let rotations = inputs.rotations(&mut ground);
        let [heights, lowest] = inputs.lower(&rotations, &mut ground);
        scalar.iter().filter(|scalar| scalar.has_gap).for_each(|scalar| filled[scalar.lane] = None);

        let sea = terrain.layout().sea_level.unwrap_or(f32::NEG_INFINITY);
        for (lane, candidate) in batch.iter().enumerate().take(LANES) {
            let Some((rule, pose, meat, tint_share)) = filled[lane].filter(|_| lowest.0[lane] > sea) else { continue };
            let sink = pose.footprint.max_sink * rule.sink * candidate.choose(Choice::Sink).unit();
            let height = heights.0[lane] + (pose.lift - sink) * candidate.scale;
            let placed = Placed {
                candidate: *candidate,
                origin: DVec3::new(candidate.at.x, height.into(), candidate.at.y),
                turn: if pose.turn.w == 1.0 { rotations.lane(lane) } else { tipped(rotations.lane(lane), pose) },
                tint: rule.tints[0] + (rule.tints[1] - rule.tints[0]) * tint_share,
                tint_share,
                meat,
            };
            take(if rule.floats { self.floated(placed) } else { placed });
        }
    }
}

impl Placer {
    #[inline(always)]
    fn tint_share(&self, candidate: &Candidate, spot: &Spot) -> f32 {
        let (map, roll) =
            (self.lattices[candidate.layer].conditions[candidate.rule].tint_map, candidate.choose(Choice::Tint));
        map.map_or(roll.unit(), |map| following(self.land.value(map, spot, candidate.at), roll))
    }

    /// The piece, upright on the water's surface.
    #[inline(never)]
    fn floated(&self, placed: Placed) -> Placed {
        let at = placed.candidate.at;
        let Some(water) = self.terrain().nearby(at).and_then(|nearby| nearby.water(at)) else { return placed };
        let turn = Quat::from_rotation_y(placed.candidate.turn * 2.0 * PI);
        Placed { origin: placed.origin.with_y(water.level.into()), turn, ..placed }
    }
}

#[inline(never)]
fn tipped(turn: Quat, pose: &Pose) -> Quat {
    turn * pose.turn
}

/// A lane whose sole is wide, at the edge of a tile or near a hole, and whose heights are therefore looked up one by one.
struct ScalarLane<'a> {
    lane: usize,
    spot: Spot<'a>,
    at: glam::DVec2,
    reach: f32,
    /// How many points of the rim are sampled.
    points: usize,
    /// Some sample had no ground.
    has_gap: bool,
}

impl ScalarLane<'_> {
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
    scalar: &'b mut [ScalarLane<'a>],
}

impl Ground<'_, '_> {
    #[inline(always)]
    fn heights(&mut self, x: Lanes, z: Lanes) -> Lanes {
        let mut heights = self.near.heights(x, z);
        if !self.scalar.is_empty() {
            heights = self.with_scalar_lanes(heights, x, z);
        }
        heights
    }

    #[inline(never)]
    fn with_scalar_lanes(&mut self, mut heights: Lanes, x: Lanes, z: Lanes) -> Lanes {
        for scalar in self.scalar.iter_mut() {
            heights.0[scalar.lane] = scalar.height(self.terrain, Vec2::new(x.0[scalar.lane], z.0[scalar.lane]));
        }
        heights
    }
}

/// The inputs of each lane. A lane with no candidate keeps stale values, and its result is ignored.
#[derive(Default)]
struct SnapInputs {
    vertices: Vertices,
    /// Of the ground under the pivot.
    height: Lanes,
    /// Random numbers for the yaw and for the direction of the tilt.
    rolls: [Lanes; 2],
    /// Half the tilt angle, in radians.
    tilt: Lanes,
    /// Metres on each side over which the slope is measured. Zero for a piece that stays upright.
    slope_reach: Lanes,
    sole_radius: Lanes,
    /// Multiplied by [`RELIED_DEPTH`].
    sole_depth: Lanes,
}

impl SnapInputs {
    #[inline(always)]
    fn set_lane(&mut self, lane: usize, rule: &Rule, footprint: &Footprint, candidate: &Candidate) {
        let (unit, radius) = (|choice| candidate.choose(choice).unit(), footprint.sole_radius * candidate.scale);
        (self.rolls[0].0[lane], self.rolls[1].0[lane]) = (candidate.turn, unit(Choice::TiltBearing));
        self.tilt.0[lane] = rule.tilt_degrees * (PI / 360.0) * unit(Choice::Tilt);
        let is_lying = rule.stance.unwrap_or(footprint.stance) == Stance::Lying;
        self.slope_reach.0[lane] = if !is_lying {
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
    fn rotations(&self, ground: &mut Ground) -> QuatLanes {
        let (zero, slope_reach) = (Lanes::splat(0.0), self.slope_reach);
        let (lean, upright) = sin_cos(self.tilt);
        let (sin, cos) = sin_cos(self.rolls[1] * PI - FRAC_PI_2);
        let rotations = QuatLanes::about_y(self.rolls[0] * PI - FRAC_PI_2).tilted([
            (cos * cos - sin * sin) * lean,
            sin * cos * 2.0 * lean,
            upright,
        ]);
        // The ground's normal, which is straight up for an upright piece, and the shortest rotation from +Y to that normal.
        let x = ground.heights(-slope_reach, zero) - ground.heights(slope_reach, zero);
        let z = ground.heights(zero, -slope_reach) - ground.heights(zero, slope_reach);
        let (y, level) = (slope_reach * 2.0 + 1e-9, x * x + z * z);
        let w = (level + y * y).sqrt() + y;
        let shrink = Lanes::splat(1.0) / (level + w * w).sqrt();
        rotations.tilted([z * shrink, -x * shrink, w * shrink])
    }

    /// The heights of the pivots at which the rims are buried, and the lowest ground under each rim.
    #[inline(always)]
    fn lower(&self, rotations: &QuatLanes, ground: &mut Ground) -> [Lanes; 2] {
        let [across, up, along] = rotations.axes();
        let rim = Rim { across, up, along, radius: self.sole_radius, depth: self.sole_depth };
        let (mut heights, mut lowest) = (self.height, Lanes::splat(f32::INFINITY));
        for point in &RIM[..RIM_POINTS[0]] {
            let under = ground.heights(rim.offset(0, point), rim.offset(2, point));
            (heights, lowest) = (heights.least(under - rim.offset(1, point)), lowest.least(under));
        }
        for scalar in ground.scalar.iter_mut() {
            for point in &RIM[RIM_POINTS[0]..scalar.points] {
                let [x, y, z] = [
                    rim.offset(0, point).0[scalar.lane],
                    rim.offset(1, point).0[scalar.lane],
                    rim.offset(2, point).0[scalar.lane],
                ];
                let (under, height, low) = (
                    scalar.height(ground.terrain, Vec2::new(x, z)),
                    &mut heights.0[scalar.lane],
                    &mut lowest.0[scalar.lane],
                );
                (*height, *low) =
                    (if under - y < *height { under - y } else { *height }, if under < *low { under } else { *low });
            }
        }
        [heights, lowest]
    }
}

/// The rim of each lane's sole, after rotation.
struct Rim {
    across: [Lanes; 3],
    up: [Lanes; 3],
    along: [Lanes; 3],
    radius: Lanes,
    depth: Lanes,
}

impl Rim {
    /// The offset along `axis` from the pivot to one point of the rim.
    #[inline(always)]
    fn offset(&self, axis: usize, point: &Vec3) -> Lanes {
        (self.across[axis] * point.x + self.along[axis] * point.z) * self.radius - self.up[axis] * self.depth
    }
}
