//! The third era, in plated frames: towers of open storeys that lean and have snapped, bridges between them, and flues.

use glam::{Affine3A, UVec3, Vec2, Vec3};

use super::SurfaceContext;
use super::plots::Plot;
use crate::Era::Stackers;
use crate::Material::{Concrete, Interior, Iron};
use crate::field::Term;
use crate::writer::{ProgramWriter, block, drum, facing, pier, ring, torus, vault};

/// Bridges join towers that are no further apart.
const LONGEST_BRIDGE: f32 = 250.0;
/// A tower's foot goes this far under its ground.
const FOOTING: f32 = 90.0;

pub fn build(site: &mut SurfaceContext) {
    let mut joints: Vec<Vec3> = Vec::new();
    for index in 0..site.plots.count(8.0) {
        let (wide, high) = (site.plots.random_between(78.0, 104.0), site.plots.random_between(210.0, 400.0));
        let Some(plot) = site.plots.claim_circle(wide * 0.8, 4.0) else { continue };
        let (foot, lean) = (site.writer.ground(plot.at), site.plots.random_between(-1.0, 1.0));
        let frame = facing(foot, plot.way) * Affine3A::from_rotation_z(lean * lean * lean * 0.2);
        tower(site.writer, frame, wide, high, index % 3 == 1);
        site.drop_rubble(frame.transform_point3(Vec3::X * wide * -0.6), wide * 0.6);
        site.targets.push(frame.transform_point3(Vec3::Y * high * 0.5));

        let joint = frame.transform_point3(Vec3::Y * (high * 0.42));
        let nearest = joints.iter().min_by(|a, b| a.distance(joint).total_cmp(&b.distance(joint)));
        if let Some(&other) =
            nearest.filter(|other| (wide..LONGEST_BRIDGE).contains(&other.with_y(joint.y).distance(joint)))
        {
            let level = joint.y.min(other.y);
            bridge(site.writer, joint.with_y(level), other.with_y(level));
        }
        joints.push(joint);
    }
    for _ in 0..site.plots.count(0.8) {
        site.plots.claim_strip(200.0, 45.0, 160.0, 2.0).into_iter().for_each(|plot| fallen(site, plot));
    }
    for _ in 0..site.plots.count(1.4) {
        site.plots.claim_circle(78.0, 3.0).into_iter().for_each(|plot| flue(site, plot));
    }
}

/// A shaft of storeys between buttresses, round a well. It narrows in three stages, and is broken off at about `high`.
fn tower(writer: &mut ProgramWriter, frame: Affine3A, wide: f32, high: f32, is_round: bool) {
    writer.begin(Stackers, "tower", "Housed the stackers, one to a storey", frame);
    let (scar, inside) = (writer.scar("Its top sheared off, and its side was torn open"), writer.surface(Interior));
    let slant = writer.random_between(24.0, 44.0);
    let top = writer.ragged(0.0, 24.0, 46.0, scar).turned(Vec3::Z, slant).moved(0.0, high, 0.0);
    let torn = Vec3::new(wide * -0.52, high * writer.random_between(0.3, 0.6), wide * writer.random_between(-0.4, 0.4));
    let left = [top, !writer.breach(wide * 0.42, torn).faced(scar)];
    let (slab, column) = (writer.meshable(4.0), writer.meshable(6.0));
    let storey = slab + writer.meshable(12.5);
    let (storeys, mut foot) = (((high + 70.0) / storey / 3.0) as u32 + 1, 0.0);
    for stage in 0..3 {
        let (wide, tall) = (wide * (1.0 - 0.15 * stage as f32), storey * storeys as f32);
        let (middle, sunk) = (foot + tall * 0.5, if stage == 0 { FOOTING } else { 2.0 });
        let stacked = |term: Term, pitch: f32, count: u32| {
            term.repeated(Vec3::new(0.0, storey, pitch), UVec3::new(1, storeys - 1, count)).moved(0.0, middle, 0.0)
        };
        let room = storey - slab;
        let (body, band, floors, windows, fins) = if is_round {
            let (radius, bays) = (wide * 0.56, (wide * 3.5 / (column + 11.0)) as u32);
            let fins = pier(18.0, tall + sunk, column, 0.0)
                .around(bays / 2, radius)
                .turned(Vec3::Y, 180.0 / (bays / 2 * 2) as f32);
            (
                drum(radius, [foot - sunk, foot + tall], 0.0),
                drum(radius + 6.0, [foot + tall - slab * 1.6, foot + tall], 0.0),
                stacked(ring(radius * 0.5, radius - column * 2.0, room), 0.0, 1),
                stacked(vault(column * 2.0, 10.0, room, 1.0).around(bays / 2 * 2, radius - column * 0.5), 0.0, 1),
                fins,
            )
        } else {
            let bays = ((wide - 14.0) / (column + 7.5)) as u32;
            let pitch = (wide - 14.0) / bays as f32;
            (
                block(wide, tall + sunk, wide).moved(0.0, middle - sunk * 0.5, 0.0),
                pier(wide + 8.0, slab * 1.6, wide + 8.0, -0.3).moved(0.0, foot + tall - slab * 0.8, 0.0),
                stacked(block(wide - column * 2.0, room, wide - column * 2.0), 0.0, 1),
                stacked(vault(column * 2.0, pitch - column, room, 1.3).around(4, wide * 0.5), pitch, bays),
                pier(22.0, tall + sunk, 11.0, 0.018).around(4, wide * 0.71).turned(Vec3::Y, 45.0),
            )
        };
        let well = !drum(wide * 0.14, [0.0, 900.0], 0.0).faced(inside);
        let parts = [
            vec![body, !floors.faced(inside), !windows.faced(inside), well.clone()],
            vec![band, well],
            vec![fins.moved(0.0, middle - sunk * 0.5 + 6.0, 0.0)],
        ];
        parts.into_iter().for_each(|part| writer.add(Iron, part.into_iter().chain(left.clone())));
        foot += tall;
    }
}

/// A gallery with windows, from the heart of one tower to the heart of another.
fn bridge(writer: &mut ProgramWriter, from: Vec3, to: Vec3) {
    let (long, way) = (from.distance(to), Vec2::new(to.x - from.x, to.z - from.z).normalize_or(Vec2::X));
    writer.begin(
        Stackers,
        "bridge",
        "Let the stackers visit without touching the ground",
        facing(from.midpoint(to), way),
    );
    let (wall, inside) = (writer.meshable(4.0), writer.surface(Interior));
    let pitch = wall + 11.0;
    let windows = vault(40.0, 11.0, 12.0, 1.0).repeated(Vec3::Z * pitch, UVec3::new(1, 1, (long / pitch) as u32));
    let soffit = drum(long * 0.9, [-40.0, 40.0], 0.0).turned(Vec3::X, 90.0).moved(0.0, -long * 0.9 - wall - 6.0, 0.0);
    let body = block(long - 50.0, wall * 2.0 + 52.0, 18.0).moved(0.0, -20.0, 0.0);
    writer.add(Iron, [body, !windows.turned(Vec3::Y, 90.0).faced(inside), !soffit]);
}

/// A tower that lies where it fell, half sunk.
fn fallen(site: &mut SurfaceContext, plot: Plot) {
    let ends = [-110.0, 110.0].map(|along| site.writer.ground(plot.at + plot.way * along));
    let rise = libm::atan2f(ends[1].y - ends[0].y + 55.0, 220.0);
    let tilt = Affine3A::from_rotation_z(rise - std::f32::consts::FRAC_PI_2) * Affine3A::from_rotation_y(0.5);
    tower(site.writer, facing(ends[0] - Vec3::Y * 22.0, plot.way) * tilt, 72.0, 220.0, false);
    ends.into_iter().for_each(|at| site.drop_rubble(at, 58.0));
}

/// A waisted shell on legs.
fn flue(site: &mut SurfaceContext, plot: Plot) {
    const CURVE: f32 = 420.0;
    const WAIST: [f32; 2] = [42.0, 150.0];
    let (frame, writer) = (facing(site.writer.ground(plot.at), plot.way), &mut *site.writer);
    writer.begin(Stackers, "flue", "Let out the heat of the works below", frame);
    let (scar, shell) = (writer.scar("Its lip crumbled, and one side split"), writer.meshable(5.0));
    let skin = |depth: f32| torus(CURVE + WAIST[0], CURVE + depth).moved(0.0, WAIST[1], 0.0);
    let top = writer.ragged(0.0, 30.0, 50.0, scar).turned(Vec3::Z, 35.0).moved(0.0, 205.0, 0.0);
    let (within, legs) = (drum(110.0, [-FOOTING, 235.0], 0.0), vault(60.0, 17.0, 46.0, 1.5).around(16, 66.0));
    let hollow = skin(shell).faced(writer.surface(Interior));
    writer.add(Concrete, [within.clone(), !skin(0.0), hollow.clone(), !legs.moved(0.0, 14.0, 0.0), top.clone()]);
    let ribs = block(120.0, 600.0, shell).around(16, 60.0).turned(Vec3::Y, 11.25);
    writer.add(Concrete, [within, !skin(-4.0), hollow, ribs, top]);
    site.drop_rubble(frame.transform_point3(Vec3::X * -62.0), 44.0);
}
