//! The second era, in cast stone: viaducts from edge to edge, processions of hoops, and ribbed domes.

use glam::{UVec3, Vec2, Vec3};

use super::SurfaceContext;
use super::plots::Plot;
use crate::Era::Spanners;
use crate::Material::{Concrete, Interior};
use crate::field::Term;
use crate::writer::{ball, below, block, drum, facing, pier, ring, vault};

pub fn build(site: &mut SurfaceContext) {
    for index in 0..site.plots.count(1.5).min(2 + (site.plots.half / 1000.0) as usize) {
        let (long, deck) = (site.plots.half * 3.6, 150.0 + 64.0 * (index % 2) as f32);
        let plot = site.plots.claim_strip(long, 24.0, site.plots.half * 0.4, 0.6);
        plot.into_iter().for_each(|plot| viaduct(site, plot, long, deck));
    }
    for _ in 0..site.plots.count(0.8) {
        let radius = site.plots.random_between(100.0, 125.0);
        site.plots.claim_strip(270.0, radius * 0.8, 220.0, 1.0).into_iter().for_each(|plot| hoops(site, plot, radius));
    }
    for _ in 0..site.plots.count(1.0) {
        let radius = site.plots.random_between(95.0, 125.0);
        site.plots.claim_circle(radius + 10.0, 2.0).into_iter().for_each(|plot| dome(site, plot, radius));
    }
}

/// Great pointed arches that carry a tier of small ones, and a channel on those.
fn viaduct(site: &mut SurfaceContext, plot: Plot, long: f32, deck: f32) {
    const BAY: f32 = 96.0;
    let (writer, frame) = (&mut *site.writer, facing(Vec3::new(plot.at.x, 0.0, plot.at.y), plot.way));
    writer.begin(Spanners, "viaduct", "Carried water from beyond one edge of the world to beyond the other", frame);
    let (scar, bays, wall) =
        (writer.scar("Spans fell between their piers"), (long / BAY) as u32 | 1, writer.meshable(5.0));
    let (long, wide) = (bays as f32 * BAY, wall * 2.0 + writer.meshable(11.0));
    let across = |term: Term, pitch: f32, count: u32, y: f32| {
        term.repeated(Vec3::Z * pitch, UVec3::new(1, 1, count)).turned(Vec3::Y, 90.0).moved(0.0, y, 0.0)
    };
    let mut left = vec![writer.ragged(deck + 12.0, 26.0, 110.0, scar)];
    let mut gaps = Vec::new();
    for stretch in 0..bays / 5 {
        let x = ((stretch * 5 + writer.random_between(0.0, 4.0) as u32) as f32 - (bays / 2) as f32) * BAY;
        let radius = writer.random_between(50.0, 74.0);
        left.push(!writer.breach(radius, Vec3::new(x, deck - 18.0, 0.0)).faced(scar));
        gaps.push(frame.transform_point3(Vec3::X * x));
    }
    let great = across(vault(60.0, BAY - 24.0, deck, 1.35), BAY, bays, deck * 0.5 - 58.0);
    let small = across(vault(60.0, 15.0, 26.0, 1.0), BAY / 4.0, bays * 4, deck - 31.0);
    let channel = block(long * 2.0, 18.0, wide - wall * 2.0).moved(0.0, deck, 0.0).faced(writer.surface(Interior));
    let slots = across(vault(30.0, 9.0_f32.max(writer.least), 30.0, 1.0), BAY, bays + 1, deck - 82.0);
    let parts = [
        vec![block(long, deck + 10.0, wide).moved(0.0, deck * 0.5 - 5.0, 0.0), !great.clone(), !small, !channel],
        vec![block(long, wall, wide + 7.0).moved(0.0, deck - 48.0, 0.0)],
        vec![block(long, wall, wide + 7.0).moved(0.0, deck - 13.0, 0.0)],
        vec![across(pier(wide + 20.0, deck - 40.0, 22.0, 0.06), BAY, bays + 1, deck * 0.5 - 30.0), !slots],
    ];
    parts.into_iter().for_each(|part| writer.add(Concrete, part.into_iter().chain(left.clone())));
    gaps.into_iter().for_each(|at| site.drop_rubble(at, 56.0));
}

/// Upright rings on one axis, sunk in the ground.
fn hoops(site: &mut SurfaceContext, plot: Plot, radius: f32) {
    let axis = site.writer.ground(plot.at).y.min(45.0) + radius * 0.62;
    for index in 0..4 {
        let (writer, at) = (&mut *site.writer, plot.at + plot.way * (index as f32 - 1.5) * 90.0);
        let frame = facing(Vec3::new(at.x, axis, at.y), plot.way);
        writer.begin(Spanners, "hoop", "One coil of a launcher that threw freight over the horizon", frame);
        let scar = writer.scar("An arc sheared out");
        let (angle, gap) = (writer.random_between(-1.1, 1.1), [0.0, 62.0, 0.0, 105.0][index]);
        let way = Vec2::from_angle(angle) * radius;
        let left = (gap > 0.0).then(|| !writer.breach(gap, Vec3::new(0.0, way.x, way.y)).faced(scar));
        let upright = |term: Term| term.turned(Vec3::Z, 90.0);
        let (groove, tooth) = (writer.meshable(8.0), writer.meshable(9.0));
        let channel = ring(radius - 12.0, 12.0, groove).faced(writer.surface(Interior));
        let parts = [
            vec![ring(radius, 20.0, groove + writer.meshable(6.0) * 2.0), !channel],
            vec![block(24.0, groove + writer.meshable(6.0) * 2.0 + 8.0, tooth).around(20, radius + 5.0)],
        ];
        parts.into_iter().for_each(|part| writer.add(Concrete, part.into_iter().map(upright).chain(left.clone())));
        let foot = pier(40.0, 120.0, radius * 1.7 + 30.0, 0.2).moved(0.0, -radius * 0.5 - 60.0, 0.0);
        writer.add(Concrete, [foot, !upright(drum(radius - 4.0, [-99.0, 99.0], 0.0))]);
        if gap > 0.0 {
            site.drop_rubble(frame.transform_point3(Vec3::new(18.0, 0.0, way.y)), gap * 0.6);
        }
    }
}

/// A shell on an arcaded drum. Its ribs have outlasted much of it.
fn dome(site: &mut SurfaceContext, plot: Plot, radius: f32) {
    const RIBS: u32 = 20;
    const SPRING: f32 = 46.0;
    let (frame, writer) = (facing(site.writer.ground(plot.at), plot.way), &mut *site.writer);
    writer.begin(Spanners, "dome", "Kept the weather off a garden", frame);
    let (scar, shell, inside) =
        (writer.scar("The shell fell in from between its ribs"), writer.meshable(5.0), writer.surface(Interior));
    let sphere = |radius: f32| ball(radius).moved(0.0, SPRING, 0.0);
    let (upper, eye) = (!below(SPRING - 1.0), !drum(radius * 0.18, [0.0, 400.0], 0.0));
    let wound = Vec3::new(radius * 0.72, SPRING + radius * 0.66, 0.0);
    let [wide, narrow] = [0.88, 0.36].map(|share| !writer.breach(radius * share, wound).faced(scar));
    writer.add(Concrete, [sphere(radius), !sphere(radius - shell).faced(inside), upper.clone(), eye.clone(), wide]);
    let blades = block(radius * 1.2, radius * 4.0, writer.meshable(6.0)).around(RIBS, radius * 0.6);
    writer.add(Concrete, [sphere(radius + 5.0), !sphere(radius - shell - 2.0), blades, upper, eye, narrow]);
    writer.add(Concrete, [ring(radius * 0.2, 12.0, shell + 12.0).moved(0.0, SPRING + radius * 0.98 - 1.0, 0.0)]);
    let doors = vault(40.0, radius * 0.18, 50.0, 1.3).around(RIBS, radius).turned(Vec3::Y, 180.0 / RIBS as f32);
    writer
        .add(Concrete, [ring(radius - 3.0, 18.0, 200.0).moved(0.0, SPRING - 100.0, 0.0), !doors.moved(0.0, 10.0, 0.0)]);
    writer.add(Concrete, [ring(radius - 1.0, 24.0, shell).moved(0.0, SPRING, 0.0)]);
    writer.add(Concrete, [pier(22.0, 150.0, 13.0, 0.03).around(RIBS, radius + 8.0).moved(0.0, SPRING - 66.0, 0.0)]);
    site.drop_rubble(frame.transform_point3(Vec3::X * radius * 0.5), radius * 0.5);
}
