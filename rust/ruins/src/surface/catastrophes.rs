//! The catastrophes: craters, a beam that bored through towers, and the rift.

use glam::{Affine3A, Vec2, Vec3};

use super::SurfaceContext;
use crate::Era::Catastrophes;
use crate::Material::{Glass, Rock};
use crate::field::Operation::SmoothUnion;
use crate::writer::{ProgramWriter, facing, pier, rod, torus};

/// The height of the rift's floor, and the height up to which the rift destroys whatever spanned it.
const RIFT_HEIGHTS: [f32; 2] = [-84.0, 300.0];

pub fn write(site: &mut SurfaceContext, rift_line: &[Vec2]) {
    for _ in 0..site.plots.count(1.0) {
        let radius = site.plots.random_between(62.0, 90.0);
        site.plots.claim_circle(radius, 1.0).into_iter().for_each(|plot| crater(site.writer, plot.at, radius));
    }
    for &target in site.targets.iter().step_by(4) {
        let writer = &mut *site.writer;
        writer.begin(Catastrophes, "lance", "A beam from the sky, which melted all in its line", Affine3A::IDENTITY);
        let level = Vec2::from_angle(writer.random_between(0.0, 6.3));
        let way = Vec3::new(level.x, -0.35, level.y);
        writer.cut(Glass, [rod(target - way * 90.0, target + way * 90.0, 21.0)]);
    }
    rift(site.writer, rift_line);
}

fn crater(writer: &mut ProgramWriter, at: Vec2, radius: f32) {
    let frame = Affine3A::from_translation(writer.ground(at));
    writer.begin(Catastrophes, "crater", "Where something fell from orbit", frame);
    let (broad, fine) = (writer.rough(5.0, [38.0; 3], false), writer.rough(1.6, [12.0; 3], false));
    writer.step(SmoothUnion(14.0), Rock, [torus(radius, 34.0).roughened(broad).moved(0.0, -23.0, 0.0)]);
    // The blast also removes all that stood over the crater, so nothing is left floating.
    let bowl = rod(Vec3::Y * radius * 0.62, Vec3::Y * 600.0, radius * 1.08).roughened(broad).roughened(fine);
    writer.cut(Glass, [bowl]);
}

fn rift(writer: &mut ProgramWriter, line: &[Vec2]) {
    writer.begin(
        Catastrophes,
        "rift",
        "The ground opened along a fault, down to the shallowest works",
        Affine3A::IDENTITY,
    );
    for (index, ends) in line.windows(2).enumerate() {
        // The rift is deepest in the middle.
        let from_middle = ((index as f32 + 0.5) / (line.len() - 1) as f32 * 2.0 - 1.0).abs();
        let floor = RIFT_HEIGHTS[0] * (1.0 - from_middle * from_middle);
        let (at, tall) = (ends[0].midpoint(ends[1]), RIFT_HEIGHTS[1] - floor);
        let splay = tall * 0.1;
        let (crags, beds) =
            (writer.rough(7.0, [34.0, 120.0, 34.0], false), writer.rough(2.6, [22.0, 13.0, 22.0], true));
        let wedge =
            pier(ends[0].distance(ends[1]) + 14.0 + splay, tall, 22.0 + splay, -0.1).roughened(crags).roughened(beds);
        writer.cut(
            Rock,
            [wedge.placed(facing(Vec3::new(at.x, floor + tall * 0.5, at.y), (ends[1] - ends[0]).normalize()))],
        );
    }
}
