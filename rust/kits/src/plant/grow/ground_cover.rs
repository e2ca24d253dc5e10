//! What lies on the ground: a mat of cards, or a litter of sticks or cones.

use glam::Vec3;
use strewn_geometry::lerp;
use strewn_geometry::solids::bearing;

use super::{GrowthContext, RandomStream};
use crate::plant::body::{Card, Knot, Limb};

/// Each card has its foot in the ground, and rises towards its tip, so that they overlap like tiles.
pub fn mat(context: &GrowthContext) -> Vec<Card> {
    let (species, size, mut random) = (context.species, context.extents.size, context.random(RandomStream::Leaves));
    let narrow = size.x.min(size.z);
    let length = (species.card_size * (size.x * size.z / context.cards.max(1) as f32).sqrt()).min(narrow * 0.6);
    let (patch, start) = ((size * 0.5 - length * 0.4).with_y(0.0), random.between(0.0, 1.0));
    let card = |index: usize| {
        let turn = start + index as f32 * 0.382 + random.between(-0.1, 0.1);
        let out = ((index as f32 + 0.3) / context.cards as f32).sqrt()
            * (1.0 - species.unevenness * random.between(0.0, 0.4));
        let (onward, length) = (bearing(turn + random.between(-0.3, 0.3)), length * random.between(0.8, 1.1));
        let foot = (bearing(turn) * out * patch - onward * length * 0.5)
            .with_y(-context.extents.depth * random.between(0.2, 0.5));
        let lift = (size.y * lerp(0.15, 1.2, species.rise) * random.between(0.5, 1.0)).min(length);
        let facing = Vec3::Y + random.offset(lift / length * 0.5);
        let card = Card::new(
            species.leaves,
            foot,
            onward * length + Vec3::Y * lift,
            facing,
            [length, length * species.card_width],
        );
        // From far below, so that it is lit as the ground is.
        Card { heart: Some(-Vec3::Y * size.max_element() * 2.0), tint: context.tint(&mut random, 0.08), ..card }
    };
    (0..context.cards).map(card).collect()
}

/// `fullness` goes from long, forked sticks to cones.
pub fn litter(context: &GrowthContext) -> Vec<Limb> {
    let (species, size, mut random) = (context.species, context.extents.size, context.random(RandomStream::Wood));
    let (narrow, start, mut limbs) = (size.x.min(size.z), random.between(0.0, 1.0), Vec::new());
    for index in 0..species.stems {
        let radius =
            (size.y * species.girth * lerp(1.0, 2.1, species.fullness)).min(narrow * 0.06) * random.between(0.65, 1.1);
        let length = lerp(narrow * random.between(0.25, 0.55), radius * 4.6, species.fullness).max(radius * 4.0);
        let out = ((index as f32 + 0.5) / species.stems as f32).sqrt() * random.between(0.7, 1.0);
        let centre = bearing(start + index as f32 * 0.382) * out * (size - length).max(size * 0.2) * 0.5;
        let (onward, tint) = (bearing(random.between(0.0, 1.0)), Vec3::splat(random.between(0.72, 1.0)));
        let course = [(-0.5, 1.0, 0.45), (-0.28, 0.95, 1.0), (0.0, 0.85, 0.95), (0.28, 0.7, 0.62), (0.5, 0.4, 0.12)];
        let knots = course.map(|(run, stick, cone): (f32, f32, f32)| {
            let aside = onward.cross(Vec3::Y) * random.between(-0.07, 0.07) * species.wander;
            // Its butt is half buried, so that its thinnest LOD still touches the ground.
            let height = radius * (0.62 + run * random.between(0.2, 0.6)) * f32::from(run > -0.5);
            Knot::new(
                (centre + (onward * run + aside) * length).with_y(height),
                radius * lerp(stick, cone, species.fullness),
            )
        });
        let parent = limbs.len();
        let pattern_scale = lerp(1.0, 11.0, species.fullness);
        limbs.push(Limb { tint, pattern_scale, ..Limb::new(knots.into(), None, species.bark, 6) });
        for fork in [1, 2].into_iter().filter(|_| species.fullness < 0.5) {
            let side = onward.cross(Vec3::Y) * if fork == 1 { 0.7 } else { -0.7 };
            let reach =
                ((onward + side) * length * random.between(0.12, 0.26)).with_y(size.y * random.between(0.2, 0.8));
            let twig = vec![Knot::new(knots[fork].at, radius * 0.55), Knot::new(knots[fork].at + reach, 0.0)];
            limbs.push(Limb { tint, ..Limb::new(twig, Some(parent), species.bark, 3) });
        }
    }
    limbs
}
