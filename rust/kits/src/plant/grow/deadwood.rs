//! A stump and a fallen log.

use glam::{Vec3, vec3};
use strewn_geometry::solids::bearing;

use super::{GrowthContext, RandomStream};
use crate::plant::body::{Knot, Limb};
use crate::plant::picture::Row;

pub fn stump(context: &GrowthContext) -> Vec<Limb> {
    let (extents, bark, mut random) = (context.extents, context.species.bark, context.random(RandomStream::Wood));
    let (radius, height) = (extents.radius, extents.size.y * random.between(0.72, 0.95));
    let rings = [(-extents.depth, 1.6, 0.2), (0.0, 1.32, 0.2), (height * 0.35, 1.08, 0.1), (height * 0.8, 1.0, 0.05)];
    let mut knots: Vec<Knot> =
        rings.map(|(up, girth, fluting)| Knot { at: Vec3::Y * up, radius: radius * girth, fluting }).into();
    // The last step turns, so that the cut is on a slant.
    let slant = bearing(random.between(0.0, 1.0)) * height * 0.2 * (height / radius * 0.07).min(0.14);
    knots.push(Knot { at: Vec3::Y * height + slant, radius, fluting: 0.05 });
    let mut limbs = vec![Limb { ends: Some(Row::Cut), detail: 2.0, ..Limb::new(knots, None, bark, 12) }];
    let (count, start) = (random.between(4.5, 7.0) as usize, random.between(0.0, 1.0));
    for index in 0..count {
        let turn = start + (index as f32 + random.between(-0.25, 0.25)) / count as f32;
        let (reach, curl, girth) = (random.between(0.9, 1.15), random.between(-0.05, 0.05), random.between(0.8, 1.15));
        let top = (height * 0.75).min(radius * 1.5);
        let line = [
            (0.16, top * 0.8, 0.5),
            (0.38, top * 0.16, 0.46),
            (0.6, 0.0, 0.3),
            (0.85, -radius * 0.04, 0.17),
            (1.1, -radius * 0.35, 0.0),
        ];
        let knot = |(out, up, thick): (f32, f32, f32)| {
            Knot::new(
                (bearing(turn + curl * out) * extents.size * 0.5 * out * reach).with_y(up),
                radius * thick * girth,
            )
        };
        limbs.push(Limb { moss: 0.35, ..Limb::new(line.map(knot).into(), None, bark, 5) });
    }
    limbs
}

pub fn log(context: &GrowthContext) -> Vec<Limb> {
    let (extents, bark, mut random) = (context.extents, context.species.bark, context.random(RandomStream::Wood));
    let radius = extents.radius;
    let knot = |index: usize| {
        let run = index as f32 / 6.0;
        let stray = random.offset(radius * context.species.wander * 0.6) * vec3(0.0, 0.5, 1.0);
        let girth = radius * (1.04 - 0.26 * run + 0.12 * (1.0 - run * 6.0).max(0.0)) * random.between(0.95, 1.05);
        let at = vec3((run - 0.5) * extents.size.x, extents.log_height() - radius * 0.12 * run, 0.0);
        Knot { at: at + stray, radius: girth, fluting: 0.06 }
    };
    let trunk = Limb::new((0..=6).map(knot).collect(), None, bark, 10);
    let mut limbs = vec![Limb { ends: Some(Row::Cut), detail: 3.0, moss: 1.0, ..trunk }];
    for index in 0..random.between(3.0, 6.0) as usize {
        let (from, _) = limbs[0].along(0.3 + 0.14 * index as f32 + random.between(-0.05, 0.05));
        let side = if index % 2 == 0 { 1.0 } else { -1.0 };
        let out = vec3(random.between(0.3, 0.8), random.between(0.1, 0.8), side).normalize();
        let (reach, girth) = (radius * random.between(1.9, 3.2), radius * random.between(0.2, 0.34));
        let line = [(0.0, 1.3), (0.8, 0.85), (1.0, 0.0)];
        let knots = line.map(|(run, thick)| Knot::new(from.at + out * reach * run, girth * thick));
        limbs.push(Limb { detail: 2.0, ..Limb::new(knots.into(), Some(0), bark, 5) });
    }
    limbs
}
