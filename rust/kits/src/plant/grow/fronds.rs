//! A palm or a fern: fronds that spring from one point, the young upright and the old arching over.

use glam::{Vec3, vec3};
use strewn_geometry::lerp;
use strewn_geometry::solids::bearing;

use super::{GrowthContext, RandomStream, trunk};
use crate::plant::body::{Body, Card, Knot};

pub fn body(context: &GrowthContext) -> Body {
    let (species, extents, mut random) = (context.species, context.extents, context.random(RandomStream::Wood));
    let (size, palm) = (extents.size, species.has_trunk());
    let heart =
        extents.axis(if palm { species.bole * size.y * random.between(1.0, 1.08) } else { -extents.depth * 0.3 });
    let mut limbs = Vec::new();
    if palm {
        let girths = [0.95, 0.88, 0.82, 0.78, 0.74, 0.72].into_iter().zip([0.2, 0.35, 0.5, 0.65, 0.8, 0.92]);
        // It swells where the old fronds' bases cling.
        let knots = girths.chain([(1.15, 0.965), (0.9, 1.0), (0.0, 1.05)]);
        let knots: Vec<_> =
            knots.map(|(girth, up)| Knot::new(extents.axis(heart.y * up), extents.radius * girth)).collect();
        limbs.push(trunk::flared(extents, &knots, species.bark, 0.7));
        limbs[0].knots.iter_mut().for_each(|knot| knot.fluting *= 0.1);
        limbs[0].detail = 3.0;
    }
    let (start, reach) = (random.between(0.0, 1.0), size.x.min(size.z) * 0.5);
    let length = species.card_size * (reach * 1.2).min((size.y - heart.y) * 1.7);
    let frond = |index: usize| {
        let age = (index as f32 + 0.5) / context.cards as f32;
        let out = bearing(start + index as f32 * 0.382 + random.between(-0.05, 0.05) * species.unevenness * 2.0);
        let pitch = lerp(1.45, lerp(-1.3, 1.45, species.rise), age) + random.between(-0.1, 0.1);
        let (sin, cos) = libm::sincosf(pitch);
        let length =
            length * random.between(1.0 - 0.35 * species.unevenness, 1.05) * lerp(0.82, 1.0, (age * 3.0).min(1.0));
        let facing = Vec3::Y * cos - out * sin + random.offset(0.22);
        let card =
            Card::new(species.leaves, heart, out * cos + Vec3::Y * sin, facing, [length, length * species.card_width]);
        // The oldest are going brown.
        let fading = Vec3::ONE.lerp(vec3(1.3, 0.9, 0.9), ((age - 0.8) * 5.0).max(0.0) * random.between(0.0, 1.0));
        // A fern's lower fronds lie in the shade of its upper ones.
        let shade = if palm { 1.0 } else { lerp(1.12, 0.78, age) };
        Card {
            arch: species.droop * random.between(1.9, 2.7) * if pitch < 0.0 { 0.7 } else { 1.0 },
            fold: if palm { 0.55 } else { 0.0 },
            heart: Some(heart - Vec3::Y * reach * 0.7),
            tint: context.tint(&mut random, 0.06) * fading * shade,
            ..card
        }
    };
    Body { cards: (0..context.cards).map(frond).collect(), limbs }
}
