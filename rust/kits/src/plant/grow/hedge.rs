//! A clipped hedge: sprays laid evenly over a box, like tiles on a roof.

use glam::{Vec2, Vec3, vec2, vec3};
use strewn_geometry::Random;

use super::{GrowthContext, RandomStream};
use crate::plant::body::{Body, Card, Knot, Limb};

fn stems(context: &GrowthContext, random: &mut Random) -> Vec<Limb> {
    let (extents, count) = (context.extents, context.species.stems);
    let stem = |index: u32| {
        let foot = vec3(((index as f32 + 0.5) / count as f32 - 0.5) * extents.size.x * 0.9, -extents.depth, 0.0);
        let tip = foot.with_y(extents.size.y * 0.7) + random.offset(extents.size.min_element() * 0.1);
        Limb::new(vec![Knot::new(foot, extents.radius), Knot::new(tip, 0.0)], None, context.species.bark, 3)
    };
    (0..count).map(stem).collect()
}

pub fn body(context: &GrowthContext) -> Body {
    let (species, size, mut random) = (context.species, context.extents.size, context.random(RandomStream::Leaves));
    let faces =
        [(Vec3::Y, Vec3::X), (Vec3::Z, Vec3::X), (Vec3::NEG_Z, Vec3::X), (Vec3::X, Vec3::Z), (Vec3::NEG_X, Vec3::Z)];
    let extent = |out: Vec3, across: Vec3| vec2(size.dot(across), size.dot(out.cross(across).abs()));
    let area: f32 = faces.iter().map(|&(out, across)| extent(out, across).element_product()).sum();
    let length = (species.card_size * (area / context.cards.max(1) as f32).sqrt()).min(size.min_element());
    let (centre, mut cards, mut owed) = (Vec3::Y * size.y * 0.5, Vec::new(), 0.0);
    for (out, across) in faces {
        let (extent, up) = (extent(out, across), out.cross(across).abs());
        owed += extent.element_product() / area * context.cards as f32;
        let count = ((owed + 0.5) as usize).min(context.cards) - cards.len();
        let rows = (count as f32 * extent.y / extent.x).sqrt().round().max(1.0) as usize;
        for index in 0..count {
            // A jittered grid leaves no thin places, and a little rise from each foot keeps the face flat.
            let grid = vec2((index as f32 + 0.5) / count as f32, ((index % rows) as f32 + 0.5) / rows as f32) - 0.5;
            let place = grid * (extent - length * 0.25) + random.offset(length * 0.08).truncate();
            let middle = centre + out * (size.dot(out.abs()) * 0.5 - length * 0.1) + across * place.x + up * place.y;
            let turn = random.between(-1.0, 1.0) * if out.y > 0.0 { std::f32::consts::PI } else { 1.1 };
            let turn = Vec2::from_angle(turn);
            let direction =
                up * turn.x + across * turn.y + out * random.between(0.12, 0.2 + species.unevenness * (1.5 - out.y));
            let foot = middle - direction.normalize() * length * 0.55;
            let card = Card::new(
                species.leaves,
                foot,
                direction,
                out + random.offset(0.3 - 0.2 * out.y),
                [length, length * species.card_width],
            );
            let inner = (size * 0.5 - size.min_element() * 0.4).max(Vec3::ZERO);
            let heart = centre + (middle - centre).clamp((-inner).with_y(-size.y), inner)
                - out * size.min_element() * (0.5 + 2.0 * out.y);
            cards.push(Card { heart: Some(heart), tint: context.tint(&mut random, 0.025), ..card });
        }
    }
    Body { limbs: stems(context, &mut random), cards }
}
