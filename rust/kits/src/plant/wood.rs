//! Chooses the limbs, and the knots of each limb, that a triangle budget has room for.
//!
//! A knot's priority is the error of leaving it out (Douglas and Peucker, 1973), and a limb's priority follows its size.
//! Everything with a priority over one tolerance is kept. The tolerance is found by bisection.

use strewn_geometry::triangle::nearest_on_segment;

use super::body::{Knot, Limb};

/// The sides of the ring at each knot: 0 for a pointed tip.
pub fn rings(knots: &[Knot], sides: usize) -> impl Iterator<Item = usize> {
    // Not the thickest, which is a trunk's flare.
    let girth = knots.iter().map(|knot| knot.radius * (1.0 - knot.fluting * 2.0)).fold(0.0, f32::max);
    let ring = move |radius: f32| ((sides as f32 * (radius / girth).sqrt() * 1.22).round() as usize).clamp(3, sides);
    knots.iter().map(move |knot| if knot.radius > 0.0 { ring(knot.radius) } else { 0 })
}

/// Whether a flat end with that many sides has a vertex in its middle.
pub fn has_pith(limb: &Limb, sides: usize) -> bool {
    limb.ends.is_some() && sides > 3
}

pub fn triangles(limb: &Limb) -> usize {
    let rings: Vec<usize> = rings(&limb.knots, limb.sides).collect();
    let end = |sides: usize| if has_pith(limb, sides) { sides } else { sides.saturating_sub(2) };
    rings.windows(2).map(|pair| pair[0] + pair[1]).sum::<usize>() + end(rings[0]) + end(rings[rings.len() - 1])
}

fn knot_claims(limb: &Limb) -> Vec<f32> {
    let knots = &limb.knots;
    let (mut claims, mut spans) = (vec![f32::INFINITY; knots.len()], vec![(0, knots.len() - 1, f32::INFINITY)]);
    while let Some((first, last, most)) = spans.pop() {
        let (from, to) = (knots[first], knots[last]);
        let error = |index: usize| {
            let nearest = nearest_on_segment([from.at, to.at], knots[index].at);
            let radius =
                strewn_geometry::lerp(from.radius, to.radius, nearest.distance(from.at) / to.at.distance(from.at));
            (
                index,
                nearest.distance(knots[index].at)
                    + 2.0 * (radius - knots[index].radius).abs()
                    + knots[index].fluting * radius * 2.0,
            )
        };
        if let Some((index, error)) = (first + 1..last).map(error).max_by(|a, b| a.1.total_cmp(&b.1)) {
            claims[index] = (error * limb.detail).min(most);
            spans.extend([(first, index, claims[index]), (index, last, claims[index])]);
        }
    }
    claims
}

/// The best of `limbs` in `budget` triangles, with that fraction of their sides. The first is always kept.
pub fn select(limbs: &[Limb], budget: usize, roundness: f32) -> Vec<Limb> {
    let mut claims: Vec<f32> = Vec::new();
    for limb in limbs {
        let own = (limb.length() * 0.15 + limb.knots[0].radius * 2.0) * limb.worth;
        let most = limb.parent.map_or(f32::INFINITY, |parent| claims[parent]);
        claims.push(if claims.is_empty() { f32::MAX } else { own.min(most) });
    }
    let knots: Vec<Vec<f32>> = limbs.iter().map(knot_claims).collect();
    let kept = |index: usize, tolerance: f32, roundness: f32| {
        let limb = &limbs[index];
        let claims = &knots[index];
        let mut knots: Vec<Knot> =
            limb.knots.iter().zip(claims).filter(|&(_, &claim)| claim > tolerance).map(|(knot, _)| *knot).collect();
        // Without the knots that end a flare, it would run all the way up.
        if let Some(plain) = limb.knots.iter().position(|knot| knot.fluting == 0.0)
            && plain > 1
            && claims[2..=plain].iter().all(|&claim| claim <= tolerance)
        {
            let flared = knots.iter_mut().filter(|knot| knot.fluting > 0.0);
            flared.for_each(|knot| *knot = Knot::new(knot.at, limb.knots[plain].radius * 1.15));
        }
        let sides = ((limb.sides as f32 * roundness).round() as usize).max(3);
        Limb { knots, sides, ..*limb }
    };
    let chosen = |tolerance: f32| {
        claims.iter().enumerate().filter(move |&(_, &claim)| claim > tolerance).map(|(index, _)| index)
    };
    let fits = |tolerance, roundness| {
        chosen(tolerance).map(|index| triangles(&kept(index, tolerance, roundness))).sum::<usize>() <= budget
    };

    let coarsest = limbs.iter().map(|limb| limb.length() + limb.knots[0].radius).fold(0.0, f32::max) * 20.0;
    let roundness =
        (0..=8).map(|step| roundness * (1.0 - step as f32 / 8.0)).find(|&roundness| fits(coarsest, roundness));
    let Some(roundness) = roundness else { return Vec::new() };
    let mut range = [coarsest * 1e-5, coarsest];
    for _ in 0..14 {
        let middle = (range[0] * range[1]).sqrt();
        range[usize::from(fits(middle, roundness))] = middle;
    }

    let (mut selected, mut numbers) = (Vec::<Limb>::new(), vec![0; limbs.len()]);
    for index in chosen(range[1]) {
        let mut limb = kept(index, range[1], roundness);
        limb.parent = limb.parent.map(|parent| numbers[parent]);
        if let Some(parent) = limb.parent {
            // The parent is straighter now, so the limb moves to stay on it.
            let (foot, axis) = (limb.knots[0].at, selected[parent].knots.windows(2));
            let nearest = axis.map(|pair| nearest_on_segment([pair[0].at, pair[1].at], foot));
            let shift =
                nearest.min_by(|a, b| a.distance(foot).total_cmp(&b.distance(foot))).map_or(foot, |at| at) - foot;
            let length = limb.length().max(shift.length() * 4.0);
            limb.knots.iter_mut().for_each(|knot| knot.at += shift * (1.0 - knot.at.distance(foot) / length));
        }
        numbers[index] = selected.len();
        selected.push(limb);
    }
    selected
}
