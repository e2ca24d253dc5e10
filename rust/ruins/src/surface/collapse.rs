//! Decay: heaps of rubble, the blocks that rolled from them, and sand in their lee.

use glam::{Affine3A, Vec2, Vec3};

use super::{RubbleSource, SurfaceContext};
use crate::Era::Collapse;
use crate::Material::{Rubble, Sand};
use crate::field::Operation::SmoothUnion;
use crate::writer::{ProgramWriter, block, drum};

/// The metres that a heap spreads for each that it rises.
const RUBBLE_RUN: f32 = 1.9;
const SAND_RUN: f32 = 3.2;
/// The direction of the wind.
const LEE: Vec2 = Vec2::new(0.8, -0.6);

pub fn write(site: &mut SurfaceContext) {
    let half = site.plots.half;
    for (index, &fall) in site.rubble.iter().filter(|fall| fall.at.abs().max_element() < half).enumerate() {
        heap(site.writer, fall);
        if index % 2 == 0 {
            drift(site.writer, fall);
        }
    }
}

fn heap(writer: &mut ProgramWriter, RubbleSource { at, radius, from }: RubbleSource) {
    writer.begin(Collapse, "rubble", "What fell from a structure, where it came to rest", Affine3A::IDENTITY).parent =
        Some(from);
    let (foot, high) = (writer.ground(at), radius / RUBBLE_RUN);
    let (broad, lumps) = (writer.rough(5.0, [30.0; 3], false), writer.rough(2.2, [10.0; 3], true));
    let cone = drum(radius, [-foot.y - 10.0, high * 0.75], RUBBLE_RUN).roughened(broad).roughened(lumps);
    writer.step(SmoothUnion(4.0), Rubble, [cone.moved(foot.x, foot.y, foot.z)]);

    let stone = writer.steps.iter().find_map(|(_, step)| step.surfaces().last().filter(|own| own.feature == from));
    for _ in 0..(radius / 3.5) as usize {
        let (away, angle, size) =
            (writer.random_between(0.15, 1.7), writer.random_between(0.0, 6.3), writer.random_between(0.0, 1.0));
        let ground = writer.ground(at + Vec2::from_angle(angle) * away * radius);
        let rest = ground.y.max(foot.y + high * (1.0 - away).min(0.75) - 4.0);
        let [wide, tall, deep] =
            [(11.0, 30.0), (7.0, 13.0), (8.0, 18.0)].map(|(least, most)| least + (most - least) * size * size);
        let (tilt, turn) = (writer.random_between(-38.0, 38.0), writer.random_between(0.0, 180.0));
        // A block that is too small for the voxel is left out.
        if tall >= writer.least * 0.95 {
            let stone_block = block(wide, writer.meshable(tall), writer.meshable(deep))
                .turned(Vec3::new(0.6, 0.0, 0.8), tilt)
                .turned(Vec3::Y, turn);
            writer.add(stone.map_or(Rubble, |own| own.material), [stone_block.moved(ground.x, rest + 1.0, ground.z)]);
        }
    }
}

fn drift(writer: &mut ProgramWriter, RubbleSource { at, radius, from }: RubbleSource) {
    writer.begin(Collapse, "drift", "Sand that settled in the lee of a structure", Affine3A::IDENTITY).parent =
        Some(from);
    let foot = writer.ground(at + LEE * radius);
    // On high ground, a drift would bury all the ground below.
    if foot.y < 28.0 {
        let dune =
            drum(radius, [-foot.y - 10.0, radius / SAND_RUN], SAND_RUN).roughened(writer.rough(3.0, [44.0; 3], false));
        writer.step(SmoothUnion(6.0), Sand, [dune.moved(foot.x, foot.y, foot.z)]);
    }
}
