//! Grass or flowers: upright cards over a patch of ground, which lean out from its middle.

use glam::Vec3;
use strewn_geometry::lerp;
use strewn_geometry::solids::bearing;

use super::{GrowthContext, RandomStream};
use crate::plant::body::Card;

pub fn cards(context: &GrowthContext) -> Vec<Card> {
    let (species, size, mut random) = (context.species, context.extents.size, context.random(RandomStream::Leaves));
    let length = size.y * species.card_size.min(1.1);
    let width = (length * species.card_width).min(size.x.min(size.z));
    let patch = (size * 0.5 - width * 0.35).max(size * 0.1).with_y(0.0);
    let start = random.between(0.0, 1.0);
    let card = |index: usize| {
        let out = ((index as f32 + 0.3) / context.cards as f32).sqrt();
        let round = bearing(start + index as f32 * 0.382 + random.between(-0.08, 0.08));
        let foot = (round * out * patch).with_y(-context.extents.depth * random.between(0.2, 0.5));
        // Bearings are spread evenly, so that it is as thick from every side.
        let facing = bearing(start + index as f32 * 0.2071 + random.between(-0.04, 0.04));
        let facing = facing * (facing.dot(round) + 0.3).signum();
        let lean = (1.0 - species.rise) * random.between(0.6, 2.0);
        let scale = 1.0 - species.unevenness * lerp(random.between(0.0, 0.7), out * 0.6, 0.4);
        let card = Card::new(
            species.leaves,
            foot,
            Vec3::Y + facing * lean,
            -facing,
            [length * scale - foot.y, width * scale.sqrt()],
        );
        // From far below, so that it is lit as the ground is.
        Card { heart: Some(-Vec3::Y * size.max_element() * 2.0), tint: context.tint(&mut random, 0.05), ..card }
    };
    (0..context.cards).map(card).collect()
}
