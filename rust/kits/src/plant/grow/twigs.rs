//! Hangs cards on wood: one on each tip, and the rest along the thin ends of the limbs.

use glam::{Quat, Vec3};
use strewn_geometry::{Random, lerp};

use super::{Envelope, GrowthContext, RandomStream};
use crate::plant::body::{Card, Limb};
use crate::plant::species::Habit;

/// Radians from one card to the next around a twig: the golden angle.
const TURN: f32 = 2.4;

/// Each card's limb, and its fraction of the way along that.
fn places(context: &GrowthContext, envelope: &Envelope, limbs: &[Limb], random: &mut Random) -> Vec<(usize, f32)> {
    let mut places: Vec<_> = (0..limbs.len().min(context.cards))
        .map(|limb| (limb * limbs.len() / limbs.len().min(context.cards), 1.0))
        .collect();
    let leafy = |limb: &Limb| {
        let longest = if context.species.habit == Habit::Whorls { envelope.radius() } else { envelope.card * 2.2 };
        // A shrub's stems are in leaf nearly to the ground.
        if limb.parent.is_none() && !context.species.has_trunk() {
            return limb.length() * context.species.leafy.max(0.05);
        }
        let bare_foot = if limb.parent.is_none() { 0.5 } else { 1.0 };
        // A conifer's short boughs have smaller cards, and need more of them.
        let least = if context.species.habit == Habit::Whorls { longest * 0.45 } else { 0.0 };
        (limb.length() * bare_foot).clamp(least, longest) * context.species.leafy.max(0.05)
    };
    let (total, left) = (limbs.iter().map(leafy).sum::<f32>(), context.cards - places.len());
    let mut owed = 0.5;
    for (index, limb) in limbs.iter().enumerate() {
        owed += leafy(limb) / total * left as f32;
        let count = (owed as usize).min(context.cards - places.len());
        let share = |place: usize| {
            (place as f32 + random.between(0.1, 1.0)) / count as f32 * (leafy(limb) / limb.length()).min(0.9)
        };
        places.extend((0..count).map(share).map(|share| (index, 1.0 - share)));
        owed -= count as f32;
    }
    places
}

pub fn hang(context: &GrowthContext, envelope: &Envelope, limbs: &[Limb]) -> Vec<Card> {
    let (species, mut random) = (context.species, context.random(RandomStream::Leaves));
    let conifer = species.habit == Habit::Whorls;
    let card = |(number, (limb, share)): (usize, (usize, f32))| {
        let (knot, onward) = limbs[limb].along(share);
        let heart = envelope.heart(context, knot.at);
        let out = (knot.at - heart).normalize_or(Vec3::Y);
        let is_leader = limb == 0 && share == 1.0;
        let mut aside = Quat::from_axis_angle(onward, number as f32 * TURN) * onward.any_orthonormal_vector();
        let (mut length, mut facing) = (envelope.card * random.between(0.72, 1.22), out + Vec3::Y * 0.3);
        let upward = (species.rise - 0.55).max(0.0) * 3.0 * (1.0 - species.hang) + 0.2 - species.hang * 1.5;
        let mut direction = onward + aside * if share == 1.0 { 0.25 } else { 1.0 } + out * 0.35 + Vec3::Y * upward;
        if conifer {
            // A bough is a flat fan that slopes away on each side, and the top of the tree is finer than its skirts.
            let width = envelope.width(envelope.share(knot.at));
            let side = if share == 1.0 { 0.0 } else { [0.55, -0.55][number % 2] };
            aside = onward.cross(Vec3::Y).normalize_or(Vec3::X) * side;
            direction = onward + aside + Vec3::Y * (0.22 - species.hang * lerp(0.3, 1.5, width) * (1.0 + side.abs()));
            length *= lerp(0.36, 1.1, width.sqrt());
            facing = (Vec3::Y + aside * 2.4) * 1.5;
        }
        let weeping = species.weeps();
        if weeping {
            direction =
                (out + aside * 0.5).with_y(0.0).normalize_or(Vec3::X) + Vec3::Y * lerp(-2.2, 0.45, out.y.max(0.0));
        } else if is_leader {
            (direction, length) = (onward + Vec3::Y, length.max(envelope.card * 0.55));
        }
        facing = if weeping { direction.with_y(0.0) + Vec3::Y * 2.0 } else { facing }
            + random.offset(if weeping { 0.3 } else { 0.75 });
        let mut card = Card::new(species.leaves, knot.at, direction, facing, [length, length * species.card_width]);
        if weeping {
            // It ends up hanging straight down.
            card.arch = libm::acosf(-card.along.normalize().y) * 1.15;
        }
        // What would be under the ground is shortened, or turned up if little would be left.
        let below = -card.spine(1.0).y + knot.at.y * 0.12;
        if below > 0.0 {
            let kept = (knot.at.y * 0.88 / (knot.at.y * 0.88 + below)).max(0.0);
            card.along = if kept > 0.6 { card.along * kept } else { card.along.with_y(card.along.y.abs() * 0.2) };
        }
        Card { heart: Some(heart), tint: context.tint(&mut random, 0.07), ..card }
    };
    places(context, envelope, limbs, &mut context.random(RandomStream::Envelope))
        .into_iter()
        .enumerate()
        .map(card)
        .collect()
}
