//! What time did: heaps of rubble, the blocks that rolled from them, and sand in their lee.

use glam::{Affine3A, Vec2, Vec3};

use super::{Fall, Site};
use crate::Era::Collapse;
use crate::Material::{Rubble, Sand};
use crate::field::Operation::SmoothUnion;
use crate::mason::{Mason, block, drum};

/// The metres that a heap spreads for each that it rises.
const RUBBLE_RUN: f32 = 1.9;
const SAND_RUN: f32 = 3.2;
/// The way that the wind blows.
const LEE: Vec2 = Vec2::new(0.8, -0.6);

pub fn write(site: &mut Site) {
    let half = site.survey.half;
    for (index, &fall) in site.falls.iter().filter(|fall| fall.at.abs().max_element() < half).enumerate() {
        heap(site.mason, fall);
        if index % 2 == 0 {
            drift(site.mason, fall);
        }
    }
}

fn heap(mason: &mut Mason, Fall { at, radius, from }: Fall) {
    mason.begin(Collapse, "rubble", "What fell from a structure, where it came to rest", Affine3A::IDENTITY).parent =
        Some(from);
    let (foot, high) = (mason.ground(at), radius / RUBBLE_RUN);
    let (broad, lumps) = (mason.rough(5.0, [30.0; 3], false), mason.rough(2.2, [10.0; 3], true));
    let cone = drum(radius, [-foot.y - 10.0, high * 0.75], RUBBLE_RUN).roughened(broad).roughened(lumps);
    mason.step(SmoothUnion(4.0), Rubble, [cone.moved(foot.x, foot.y, foot.z)]);

    let stone = mason.steps.iter().find_map(|(_, step)| step.surfaces().last().filter(|own| own.feature == from));
    for _ in 0..(radius / 3.5) as usize {
        let (away, angle, size) = (mason.roll(0.15, 1.7), mason.roll(0.0, 6.3), mason.roll(0.0, 1.0));
        let ground = mason.ground(at + Vec2::from_angle(angle) * away * radius);
        let rest = ground.y.max(foot.y + high * (1.0 - away).min(0.75) - 4.0);
        let [wide, tall, deep] =
            [(11.0, 30.0), (7.0, 13.0), (8.0, 18.0)].map(|(least, most)| least + (most - least) * size * size);
        let (tilt, turn) = (mason.roll(-38.0, 38.0), mason.roll(0.0, 180.0));
        // One that is too small for the voxel is left out.
        if tall >= mason.least * 0.95 {
            let stone_block = block(wide, mason.thick(tall), mason.thick(deep))
                .turned(Vec3::new(0.6, 0.0, 0.8), tilt)
                .turned(Vec3::Y, turn);
            mason.add(stone.map_or(Rubble, |own| own.material), [stone_block.moved(ground.x, rest + 1.0, ground.z)]);
        }
    }
}

fn drift(mason: &mut Mason, Fall { at, radius, from }: Fall) {
    mason.begin(Collapse, "drift", "Sand that settled in the lee of a structure", Affine3A::IDENTITY).parent =
        Some(from);
    let foot = mason.ground(at + LEE * radius);
    // On a height it would bury all the ground below.
    if foot.y < 28.0 {
        let dune =
            drum(radius, [-foot.y - 10.0, radius / SAND_RUN], SAND_RUN).roughened(mason.rough(3.0, [44.0; 3], false));
        mason.step(SmoothUnion(6.0), Sand, [dune.moved(foot.x, foot.y, foot.z)]);
    }
}
