//! The wood of a conifer: one leader, and tiers of boughs that sweep down and turn up at their tips.

use glam::Vec3;
use strewn_geometry::solids::bearing;
use strewn_geometry::{Random, lerp};

use super::{Envelope, GrowthContext, RandomStream, trunk};
use crate::plant::body::{Knot, Limb};

/// The triangles of wood that a bough takes, on average.
const BOUGH_COST: f32 = 8.0;

fn leader(context: &GrowthContext, envelope: &Envelope, random: &mut Random) -> Limb {
    let (extents, mut stray) = (context.extents, Vec3::ZERO);
    let top = envelope.heights[1] - (envelope.card * 0.45).min(envelope.height() * 0.3);
    let mut knot = |up: f32| {
        if up * top > extents.straight {
            stray = stray * 0.7 + random.offset(context.species.wander * envelope.radius() * 0.08 * up).with_y(0.0);
        }
        Knot::new(extents.axis(up * top) + stray, extents.radius * libm::powf(1.0 - up, 0.62))
    };
    let knots: Vec<Knot> = (1..=12).map(|index| knot(index as f32 / 12.0)).collect();
    trunk::flared(extents, &knots, context.species.bark, 0.6)
}

/// The knots of a bough that reaches `out` from `foot`, starting at that slope.
fn bough(context: &GrowthContext, foot: Knot, out: Vec3, [slope, sag]: [f32; 2], random: &mut Random) -> Vec<Knot> {
    let (reach, mut stray) = (out.length(), Vec3::ZERO);
    let knot = |index: usize| {
        let run = index as f32 / 5.0;
        let height = reach * (slope * run - sag * run * run * (2.1 - 1.45 * run * run));
        let at = foot.at + out * run + Vec3::Y * height + stray;
        stray += random.offset(context.species.wander * reach * 0.11);
        Knot::new(at.with_y(at.y.max(foot.at.y * 0.2)), foot.radius * (1.0 - run))
    };
    (0..=5).map(knot).collect()
}

pub fn limbs(context: &GrowthContext, envelope: &Envelope) -> Vec<Limb> {
    let (species, mut random) = (context.species, context.random(RandomStream::Wood));
    let mut limbs = vec![leader(context, envelope, &mut random)];
    let (foot, top) = (limbs[0].knots[0].at.y, limbs[0].knots[limbs[0].knots.len() - 1].at.y);
    let boughs = (context.wood_budget as f32 / BOUGH_COST * lerp(1.5, 0.26, species.unevenness)).clamp(8.0, 150.0);
    let tiers = (boughs / lerp(5.0, 3.0, species.unevenness)).round();
    for tier in 0..tiers as usize {
        let (start, count) =
            (random.between(0.0, 1.0), (boughs / tiers * lerp(1.25, 0.8, tier as f32 / tiers)).round());
        for index in 0..count as usize {
            let up = (tier as f32 + 0.35 + random.between(-0.5, 0.5) * species.unevenness) / tiers;
            // Tiers are closer near the top, where the boughs are short.
            let up = lerp(up, 1.0 - (1.0 - up) * (1.0 - up), 0.3);
            let round = bearing(start + (index as f32 + random.between(-0.25, 0.25)) / count) * envelope.radii;
            let reach =
                envelope.width(up.max(0.0) * 0.94).max(0.03) * (1.0 - species.unevenness * random.between(-0.15, 0.55));
            let out = round * reach * (1.0 - (envelope.card * 0.4 / envelope.radius()).min(0.4));
            let lifted = envelope.heights[0] + species.droop * envelope.radius() * 0.25;
            let (mut from, _) = limbs[0].along((lerp(lifted.min(top * 0.95), top, up) - foot) / (top - foot));
            from.radius = (out.length() * lerp(0.014, 0.026, species.unevenness)).min(from.radius * 0.7);
            let slope = species.rise * lerp(0.0, 2.2, up * up) + random.between(-0.1, 0.1);
            let knots = bough(context, from, out, [slope, species.droop * lerp(0.6, 0.3, up)], &mut random);
            // Short boughs at the top matter as much as long ones.
            let worth = envelope.radius() / out.length();
            limbs.push(Limb {
                worth,
                ..Limb::new(knots, Some(0), species.bark, trunk::sides(from.radius / context.extents.radius))
            });
            let parent = limbs.len() - 1;
            for (share, side) in
                [(0.4, 1.0), (0.55, -1.0)].into_iter().filter(|_| reach > 0.75 - species.unevenness * 0.5)
            {
                let (mut from, direction) = limbs[parent].along(share);
                from.radius *= 0.7;
                let out = (direction.with_y(0.0) + direction.cross(Vec3::Y) * side)
                    * out.length()
                    * random.between(0.25, 0.42);
                let knots = bough(context, from, out, [species.rise, species.droop * 0.6], &mut random);
                limbs.push(Limb::new(knots, Some(parent), species.bark, 3));
            }
        }
    }
    limbs
}
