//! What ended it: craters, a lance that bored through towers, and the rift.

use glam::{Affine3A, Vec2, Vec3};

use super::Site;
use crate::Era::Catastrophes;
use crate::Material::{Glass, Rock};
use crate::field::Operation::SmoothUnion;
use crate::mason::{Mason, facing, pier, rod, torus};

/// The rift's floor, and the height to which it has brought down whatever spanned it.
const RIFT_HEIGHTS: [f32; 2] = [-84.0, 300.0];

pub fn write(site: &mut Site, rift_line: &[Vec2]) {
    for _ in 0..site.survey.count(1.0) {
        let radius = site.survey.roll(62.0, 90.0);
        site.survey.claim_circle(radius, 1.0).into_iter().for_each(|plot| crater(site.mason, plot.at, radius));
    }
    for &target in site.targets.iter().step_by(4) {
        let mason = &mut *site.mason;
        mason.begin(Catastrophes, "lance", "A beam from the sky, which melted all in its line", Affine3A::IDENTITY);
        let level = Vec2::from_angle(mason.roll(0.0, 6.3));
        let way = Vec3::new(level.x, -0.35, level.y);
        mason.cut(Glass, [rod(target - way * 90.0, target + way * 90.0, 21.0)]);
    }
    rift(site.mason, rift_line);
}

fn crater(mason: &mut Mason, at: Vec2, radius: f32) {
    let frame = Affine3A::from_translation(mason.ground(at));
    mason.begin(Catastrophes, "crater", "Where something fell from orbit", frame);
    let (broad, fine) = (mason.rough(5.0, [38.0; 3], false), mason.rough(1.6, [12.0; 3], false));
    mason.step(SmoothUnion(14.0), Rock, [torus(radius, 34.0).roughened(broad).moved(0.0, -23.0, 0.0)]);
    // The blast took all that stood over it too, so nothing is left hanging.
    let bowl = rod(Vec3::Y * radius * 0.62, Vec3::Y * 600.0, radius * 1.08).roughened(broad).roughened(fine);
    mason.cut(Glass, [bowl]);
}

fn rift(mason: &mut Mason, line: &[Vec2]) {
    mason.begin(
        Catastrophes,
        "rift",
        "The ground opened along a fault, down to the shallowest works",
        Affine3A::IDENTITY,
    );
    for (index, ends) in line.windows(2).enumerate() {
        // It is deepest in the middle.
        let from_middle = ((index as f32 + 0.5) / (line.len() - 1) as f32 * 2.0 - 1.0).abs();
        let floor = RIFT_HEIGHTS[0] * (1.0 - from_middle * from_middle);
        let (at, tall) = (ends[0].midpoint(ends[1]), RIFT_HEIGHTS[1] - floor);
        let splay = tall * 0.1;
        let (crags, beds) = (mason.rough(7.0, [34.0, 120.0, 34.0], false), mason.rough(2.6, [22.0, 13.0, 22.0], true));
        let wedge =
            pier(ends[0].distance(ends[1]) + 14.0 + splay, tall, 22.0 + splay, -0.1).roughened(crags).roughened(beds);
        mason.cut(
            Rock,
            [wedge.placed(facing(Vec3::new(at.x, floor + tall * 0.5, at.y), (ends[1] - ends[0]).normalize()))],
        );
    }
}
