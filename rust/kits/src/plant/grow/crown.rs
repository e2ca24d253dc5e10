//! The wood of a broadleaf tree or a shrub.

use glam::{Vec3, Vec3Swizzles};
use strewn_geometry::solids::bearing;
use strewn_geometry::{Random, lerp};

use super::colonise::{Growth, Skeleton};
use super::{Envelope, GrowthContext, RandomStream, trunk};
use crate::plant::body::{Knot, Limb};

/// The fraction of a turn from one lobe to the next: the golden angle.
const TURN: f32 = 0.382;

/// Points in lobes around the envelope, so that the crown has boughs with sky between them.
fn attractors(context: &GrowthContext, envelope: &Envelope, random: &mut Random) -> Vec<Vec3> {
    let uneven = context.species.unevenness;
    // The wood stops short of the envelope, and the leaf cards fill the rest.
    let inset = (envelope.card * lerp(0.55, 0.25, context.species.hang)).min(envelope.radius() * 0.4);
    let lobes =
        (lerp(22.0, 11.0, uneven) * (envelope.height() / envelope.radius() / 2.2).sqrt().clamp(0.9, 2.0)) as usize;
    let each = (context.wood_budget.clamp(200, 3000) * 2 / 3).div_ceil(lobes);
    let (start, mut points) = (random.between(0.0, 1.0), Vec::new());
    for lobe in 0..lobes {
        let up = ((lobe as f32 + random.between(0.2, 1.0)) / lobes as f32).min(0.97);
        let turn = start + lobe as f32 * TURN + random.between(-0.07, 0.07);
        let reach = 1.0 - uneven * random.between(-0.12, 0.5);
        let spread = lerp(0.17, 0.1, uneven) * random.between(0.7, 1.3);
        for _ in 0..each {
            let up = (up + random.between(-1.0, 1.0) * spread * 0.8).clamp(0.02, 1.0);
            let out = envelope.width(up) * reach * (1.0 - random.between(0.0, 0.8) * random.between(0.0, 1.0));
            let round = bearing(turn + random.between(-0.6, 0.6) * spread / envelope.width(up).max(0.3));
            let bottom =
                envelope.heights[0] + (envelope.card * context.species.hang * 0.45).min(envelope.height() * 0.4);
            let height = lerp(bottom + inset * 0.3, envelope.heights[1] - inset.min(envelope.height() * 0.3), up);
            points
                .push(context.extents.axis(height) + round * out * envelope.radii * (1.0 - inset / envelope.radius()));
        }
    }
    points
}

/// The trunks, up to where the crown's attractors take over.
fn stems(context: &GrowthContext, envelope: &Envelope, step: f32, random: &mut Random) -> Skeleton {
    let (species, extents, mut skeleton) = (context.species, context.extents, Skeleton::default());
    let top = envelope.heights[0] + envelope.height() * species.leader * 0.85;
    let start = random.between(0.0, 1.0);
    for stem in 0..species.stems {
        let out = bearing(start + stem as f32 / species.stems as f32) * envelope.radii * random.between(0.6, 1.2);
        let out = if species.stems == 1 { Vec3::ZERO } else { out };
        let mut last = skeleton.add((out * 0.08).with_y(-extents.depth * random.between(0.85, 1.0)), None, false);
        let (count, mut stray) = ((top / step).ceil().max(1.0) as usize, Vec3::ZERO);
        for height in (1..=count).map(|index| index as f32 * (top / count as f32).max(step * 0.5)) {
            if height > extents.straight {
                stray = stray * 0.85 + random.offset(step * species.wander * 0.45).with_y(0.0);
            }
            let at = extents.axis(height) + stray + out * (0.15 + 1.6 * height / extents.size.y).min(0.6);
            let fertile = height > envelope.heights[0] * 0.85 - step * 0.5 || height + step > top;
            last = skeleton.add(at, Some(last), fertile);
        }
    }
    skeleton
}

pub fn limbs(context: &GrowthContext, envelope: &Envelope) -> Vec<Limb> {
    let (species, extents, mut random) = (context.species, context.extents, context.random(RandomStream::Wood));
    let bulk = libm::cbrtf(envelope.radius() * envelope.radius() * envelope.height());
    let step = (bulk * 0.1).max(extents.size.y * 0.025).max(envelope.radius() * 0.06);
    let mut skeleton = stems(context, envelope, step, &mut random);
    let growth = Growth { step, path_weight: lerp(0.1, 0.82, species.rise), wander: species.wander };
    skeleton.colonise(attractors(context, envelope, &mut random), &growth, &mut random);

    let radii = skeleton.radii();
    let knot = |node: usize| {
        let at = skeleton.0[node].at;
        let out = (at - extents.axis(at.y)).xz().length() / envelope.radius();
        let sag = species.droop * out * out * out * envelope.radius().min(at.y * 0.8) * 0.8;
        // The pipe model gives a bare trunk no taper.
        Knot::new(at - Vec3::Y * sag, extents.radius * radii[node] * (1.0 - 0.3 * (at.y / extents.size.y).max(0.0)))
    };
    let limb = |(nodes, parent): &(Vec<usize>, Option<usize>)| {
        let mut knots: Vec<Knot> = nodes.iter().copied().map(knot).collect();
        if parent.is_some() {
            knots[0].radius = knots[1].radius * 1.1;
        }
        let last = knots.len() - 1;
        knots[last].radius = 0.0;
        if parent.is_none() && species.has_trunk() {
            return trunk::flared(extents, &knots, species.bark, 1.0);
        }
        let sides = trunk::sides(knots[0].radius / extents.radius / species.stems as f32);
        // A straight twig is hidden in its leaves, but a straight bough is seen.
        Limb { detail: 1.0 + 4.0 * knots[0].radius / extents.radius, ..Limb::new(knots, *parent, species.bark, sides) }
    };
    skeleton.chains(&radii).iter().map(limb).collect()
}
