//! The first era, in dressed stone: ring arcades, stepped temples, and avenues of columns between seated kings.

use glam::{Affine3A, UVec3, Vec2, Vec3};

use super::SurfaceContext;
use super::plots::Plot;
use crate::Era::Founders;
use crate::Material::{Interior, Masonry};
use crate::field::Term;
use crate::writer::{ProgramWriter, block, drum, facing, pier, ring, rod, vault};

/// Foundations go this far down, which is to below any ground.
const FOOTING: f32 = 160.0;

pub fn build(site: &mut SurfaceContext) {
    for _ in 0..site.plots.count(0.75) {
        let radius = site.plots.random_between(215.0, 245.0) + site.plots.half * 0.06;
        let circles: Vec<_> = (0..24).map(|index| (Vec2::from_angle(index as f32 * 0.2618) * radius, 34.0)).collect();
        site.plots.claim(&circles, radius + 50.0, 0.5).into_iter().for_each(|plot| arcade(site, plot, radius));
    }
    for _ in 0..site.plots.count(1.0) {
        site.plots.claim_strip(380.0, 75.0, 260.0, 3.0).into_iter().for_each(|plot| avenue(site, plot));
    }
    for _ in 0..site.plots.count(1.0) {
        site.plots.claim_circle(115.0, 2.0).into_iter().for_each(|plot| temple(site, plot));
    }
}

/// Tiers of arches in a ring, with a gallery inside each.
fn arcade(site: &mut SurfaceContext, plot: Plot, radius: f32) {
    const TIER: f32 = 44.0;
    const TIERS: u32 = 5;
    let (writer, frame) = (&mut *site.writer, facing(Vec3::new(plot.at.x, 12.0, plot.at.y), plot.way));
    writer.begin(Founders, "arcade", "The wall of the place where the founders met", frame);
    let scar = writer.scar("The upper tiers fell, and on one side the whole wall");
    let top = writer.ragged(0.0, 52.0, 150.0, scar).turned(Vec3::Z, 17.0).moved(0.0, 135.0, 0.0);
    let (high, bays, wall) = (TIER * TIERS as f32, (radius / 6.4) as u32, writer.meshable(8.0));
    let tiers = |term: Term, lift: f32| {
        term.repeated(Vec3::Y * TIER, UVec3::new(1, TIERS, 1)).moved(0.0, high * 0.5 + lift, 0.0)
    };
    let gallery = tiers(ring(radius, writer.meshable(10.0), 30.0), -1.0).faced(writer.surface(Interior));
    let arches = tiers(vault(40.0, 21.0, 31.0, 1.0).around(bays, radius), -0.5);
    let wide = wall * 2.0 + writer.meshable(10.0);
    let body = ring(radius, wide, high + 40.0).moved(0.0, high * 0.5 - 20.0, 0.0);
    writer.add(Masonry, [body, !gallery, !arches, top.clone()]);
    writer.add(Masonry, [tiers(ring(radius, wide + 8.0, wall), TIER * 0.5), top.clone()]);
    let buttress =
        pier(wide + 17.0, high + 20.0, 10.5, 0.012).around(bays, radius).turned(Vec3::Y, 180.0 / bays as f32);
    let outside = !ring(radius, wide - wall, high * 3.0);
    writer.add(Masonry, [buttress.moved(0.0, high * 0.5 - 10.0, 0.0), outside, top.moved(0.0, 5.0, 0.0)]);
    for index in 0..9 {
        let way = Vec2::from_angle(1.5 + index as f32 * 0.41) * (radius + site.writer.random_between(-35.0, 35.0));
        site.drop_rubble(frame.transform_point3(Vec3::new(way.x, 0.0, way.y)), 44.0);
    }
}

/// Battered terraces with a stair up each side, and a shrine on top.
fn temple(site: &mut SurfaceContext, plot: Plot) {
    const TERRACE: f32 = 27.0;
    let (frame, writer) = (facing(site.writer.ground(plot.at), plot.way), &mut *site.writer);
    writer.begin(Founders, "temple", "A stair to the sky, for the founders' dead", frame);
    let scar = writer.scar("A corner slid away");
    let slide = !writer.breach(58.0, Vec3::new(74.0, 74.0, 70.0)).faced(scar);
    writer.add(Masonry, [block(196.0, FOOTING, 196.0).moved(0.0, 4.0 - FOOTING * 0.5, 0.0)]);
    for level in 0..4 {
        let (wide, foot) = (176.0 - level as f32 * 36.0, level as f32 * TERRACE);
        let niches = vault(0.0, 12.0, 17.0, 1.0).repeated(Vec3::Z * 22.0, UVec3::new(1, 1, 7 - level * 2 + level / 2));
        let niches = niches.around(4, wide * 0.5 - 3.0).moved(0.0, foot + 11.0, 0.0).faced(writer.surface(Interior));
        writer.add(
            Masonry,
            [pier(wide, TERRACE + 2.0, wide, 0.16).moved(0.0, foot + TERRACE * 0.5 - 1.0, 0.0), !niches, slide.clone()],
        );
        let cornice = block(wide + 2.0, writer.meshable(4.0), wide + 2.0).moved(0.0, foot + TERRACE, 0.0);
        writer.add(Masonry, [cornice, slide.clone()]);
    }
    let head = TERRACE * 4.0 + writer.meshable(4.0) * 0.5;
    for turn in [0.0, 90.0] {
        let slope = pier(66.0 + head * 0.72 * 2.0, head * 2.0, 66.0 + head * 0.72 * 2.0, 0.72);
        writer.add(Masonry, [slope, block(500.0, 500.0, 24.0).turned(Vec3::Y, turn)]);
    }
    let doors = vault(30.0, 18.0, 32.0, 1.0).around(4, 12.0).moved(0.0, head + 16.0, 0.0);
    let top = writer.ragged(head + 47.0, 12.0, 40.0, scar);
    writer.add(Masonry, [pier(44.0, 56.0, 44.0, 0.07).moved(0.0, head + 26.0, 0.0), !doors, top]);
    site.drop_rubble(frame.transform_point3(Vec3::new(100.0, 0.0, 96.0)), 62.0);
}

/// Two rows of columns along x, of which some still carry their beams, with a pair of kings at the +x end.
fn avenue(site: &mut SurfaceContext, plot: Plot) {
    const BAY: f32 = 40.0;
    const COLUMNS: usize = 8;
    let ends = [-150.0, 0.0, 150.0].map(|along| site.writer.ground(plot.at + plot.way * along).y);
    let frame = facing(Vec3::new(plot.at.x, ends.iter().sum::<f32>() / 3.0, plot.at.y), plot.way);
    site.writer.begin(Founders, "avenue", "The way by which the founders came to their kings", frame);
    let scar = site.writer.scar("Columns snapped, and their drums rolled");
    for z in [-40.0, 40.0] {
        let mut last_stood = false;
        for x in (0..COLUMNS).map(|index| index as f32 * BAY - 185.0) {
            let writer = &mut *site.writer;
            let (stands, snap) = (writer.random_between(0.0, 1.0) < 0.62, writer.random_between(22.0, 80.0));
            let shaft = drum(10.5, [0.0, 108.0], 0.022).moved(x, 0.0, z);
            writer.add(Masonry, [block(27.0, FOOTING, 27.0).moved(x, 11.0 - FOOTING * 0.5, z)]);
            if stands {
                writer.add(Masonry, [shaft]);
                writer.add(Masonry, [drum(-42.0, [96.0, 108.0], -0.52).moved(x, 0.0, z)]);
                writer.add(Masonry, [block(27.0, writer.meshable(6.0), 27.0).moved(x, 109.0, z)]);
                if last_stood {
                    writer.add(Masonry, [block(BAY + 12.0, 17.0, 19.0).moved(x - BAY * 0.5, 119.0, z)]);
                }
            } else {
                let stump = writer.ragged(snap, 9.0, 16.0, scar);
                writer.add(Masonry, [shaft, stump]);
                fallen_drums(writer, frame, Vec3::new(x, 0.0, z), 108.0 - snap);
            }
            last_stood = stands;
        }
    }
    for (z, is_whole) in [(-48.0, true), (48.0, false)] {
        king(site, frame * facing(Vec3::new(175.0, 0.0, z), Vec2::X), is_whole);
    }
}

/// The top `length` of a column, lying in a row that leads away from the avenue.
fn fallen_drums(writer: &mut ProgramWriter, frame: Affine3A, foot: Vec3, length: f32) {
    let way = Vec3::new(writer.random_between(-0.6, 0.6), 0.0, foot.z.signum()).normalize();
    for index in 0..(length / 24.0) as usize {
        let at = foot + way * (30.0 + index as f32 * 27.0) + Vec3::X * writer.random_between(-5.0, 5.0);
        let world = frame.transform_point3(at);
        let lift = writer.ground(Vec2::new(world.x, world.z)).y - world.y + 4.5;
        let lying = drum(9.5, [-10.0, 10.0], 0.0).turned(Vec3::X, writer.random_between(80.0, 100.0));
        let turn = writer.random_between(-30.0, 30.0);
        writer.add(Masonry, [lying.turned(Vec3::Y, turn).moved(at.x, lift, at.z)]);
    }
}

/// A colossus on a throne, which faces +x.
fn king(site: &mut SurfaceContext, frame: Affine3A, is_whole: bool) {
    let writer = &mut *site.writer;
    writer.begin(Founders, "colossus", "A king of the founders, at his own size", frame);
    let wear = writer.rough(0.9, [26.0, 9.0, 26.0], false);
    let both = |term: Term, apart: f32| term.repeated(Vec3::Z * apart, UVec3::new(1, 1, 2));
    let limb = |from: [f32; 3], to: [f32; 3], radius: f32| {
        [-1.0, 1.0].map(|side| {
            rod(Vec3::from(from) * Vec3::new(1.0, 1.0, side), Vec3::from(to) * Vec3::new(1.0, 1.0, side), radius)
        })
    };
    let scar = writer.scar("His head and shoulder fell");
    let left =
        writer.ragged(0.0, 6.0, 30.0, scar).turned(Vec3::X, 27.0).moved(0.0, if is_whole { 400.0 } else { 143.0 }, 0.0);
    let body = [
        block(108.0, FOOTING, 78.0).moved(8.0, 16.0 - FOOTING * 0.5, 0.0),
        block(56.0, 52.0, 68.0).moved(-10.0, 40.0, 0.0),
        pier(14.0, 110.0, 54.0, 0.02).moved(-33.0, 90.0, 0.0),
        both(pier(30.0, 9.0, 14.0, 0.3), 25.0).moved(42.0, 20.0, 0.0),
        both(drum(7.5, [16.0, 76.0], -0.035), 25.0).moved(32.0, 0.0, 0.0),
        block(42.0, 18.0, 34.0).moved(4.0, 72.0, 0.0),
        pier(25.0, 62.0, 40.0, -0.1).moved(-15.0, 107.0, 0.0),
        pier(27.0, 20.0, 46.0, -0.12).moved(-13.0, 126.0, 0.0),
        rod(Vec3::new(-15.0, 134.0, -24.0), Vec3::new(-15.0, 134.0, 24.0), 10.5),
        both(pier(19.0, 8.0, 13.0, 0.2), 29.0).moved(27.0, 88.0, 0.0),
    ];
    let limbs = [
        limb([-12.0, 75.0, 12.5], [31.0, 75.0, 12.5], 11.5),
        limb([-15.0, 131.0, 28.0], [-13.0, 95.0, 28.0], 8.2),
        limb([-13.0, 94.0, 28.0], [19.0, 89.0, 16.0], 6.6),
    ];
    for part in body.into_iter().chain(limbs.into_iter().flatten()) {
        writer.add(Masonry, [part.roughened(wear), left.clone()]);
    }

    let fallen = frame.transform_point3(Vec3::new(62.0, 0.0, 72.0));
    let lift = writer.ground(Vec2::new(fallen.x, fallen.z)).y - fallen.y + 9.0;
    let brows = both(block(10.0, 4.5, 8.0), 12.5).moved(14.0, 3.0, 0.0);
    let head = [
        vec![drum(9.0, [-24.0, 0.0], 0.0)],
        vec![rod(Vec3::new(1.0, -4.0, 0.0), Vec3::new(1.0, 5.0, 0.0), 13.5), !brows],
        vec![pier(7.0, 11.0, 5.0, 0.2).moved(14.0, -1.5, 0.0)],
        vec![pier(8.0, 16.0, 8.0, 0.08).moved(9.0, -20.0, 0.0)],
        vec![pier(15.0, 34.0, 42.0, 0.22).moved(-5.0, -1.0, 0.0)],
        vec![drum(13.0, [9.0, 34.0], -0.14)],
    ];
    for part in head {
        let placed = |term: Term| match is_whole {
            true => term.moved(-13.0, 162.0, 0.0),
            false => term.turned(Vec3::Z, 38.0).turned(Vec3::X, 62.0).moved(62.0, lift, 72.0),
        };
        writer.add(Masonry, part.into_iter().map(placed));
    }
}
