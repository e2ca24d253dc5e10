//! Chooses the limbs, and the knots (control points) of each limb, that a triangle budget has room for.
//!
//! A knot's priority is the error of leaving it out (Douglas and Peucker, 1973), and a limb's priority follows its size.
//! Everything with a priority over one tolerance is kept. The tolerance is found by bisection.

use strewn_geometry::triangle::nearest_on_segment;

use super::body::{Knot, Limb};

/// The number of sides of the ring at each knot: 0 for a pointed tip.
pub fn rings(knots: &[Knot], sides: usize) -> impl Iterator<Item = usize> {
    // The greatest radius, not counting a trunk's root flare. Only the knots of a flare have `fluting`.
    let girth = knots.iter().map(|knot| knot.radius * (1.0 - knot.fluting * 2.0)).fold(0.0, f32::max);
    let ring = move |radius: f32| ((sides as f32 * (radius / girth).sqrt() * 1.22).round() as usize).clamp(3, sides);
    knots.iter().map(move |knot| if knot.radius > 0.0 { ring(knot.radius) } else { 0 })
}

/// Whether an end cap with that many sides has a centre vertex, for the texture of a cut end.
pub fn has_cap_centre(limb: &Limb, sides: usize) -> bool {
    limb.ends.is_some() && sides > 3
}

pub fn triangles(limb: &Limb) -> usize {
    let rings: Vec<usize> = rings(&limb.knots, limb.sides).collect();
    let end = |sides: usize| if has_cap_centre(limb, sides) { sides } else { sides.saturating_sub(2) };
    rings.windows(2).map(|pair| pair[0] + pair[1]).sum::<usize>() + end(rings[0]) + end(rings[rings.len() - 1])
}

fn knot_priorities(limb: &Limb) -> Vec<f32> {
    let knots = &limb.knots;
    let (mut priorities, mut spans) = (vec![f32::INFINITY; knots.len()], vec![(0, knots.len() - 1, f32::INFINITY)]);
    while let Some((first, last, ceiling)) = spans.pop() {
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
            priorities[index] = (error * limb.detail).min(ceiling);
            spans.extend([(first, index, priorities[index]), (index, last, priorities[index])]);
        }
    }
    priorities
}

/// The best of `limbs` in `budget` triangles, with their side counts multiplied by `roundness`. The first limb, the trunk,
/// is always among them. If even the trunk does not fit, the result is empty.
pub fn select(limbs: &[Limb], budget: usize, roundness: f32) -> Vec<Limb> {
    let mut priorities: Vec<f32> = Vec::new();
    for limb in limbs {
        let own = (limb.length() * 0.15 + limb.knots[0].radius * 2.0) * limb.worth;
        let ceiling = limb.parent.map_or(f32::INFINITY, |parent| priorities[parent]);
        priorities.push(if priorities.is_empty() { f32::MAX } else { own.min(ceiling) });
    }
    let knots: Vec<Vec<f32>> = limbs.iter().map(knot_priorities).collect();
    let kept = |index: usize, tolerance: f32, roundness: f32| {
        let limb = &limbs[index];
        let priorities = &knots[index];
        let mut knots: Vec<Knot> = limb
            .knots
            .iter()
            .zip(priorities)
            .filter(|&(_, &priority)| priority > tolerance)
            .map(|(knot, _)| *knot)
            .collect();
        // Without the knots that end a flare, it would run all the way up.
        if let Some(plain) = limb.knots.iter().position(|knot| knot.fluting == 0.0)
            && plain > 1
            && priorities[2..=plain].iter().all(|&priority| priority <= tolerance)
        {
            let flared = knots.iter_mut().filter(|knot| knot.fluting > 0.0);
            flared.for_each(|knot| *knot = Knot::new(knot.at, limb.knots[plain].radius * 1.15));
        }
        let sides = ((limb.sides as f32 * roundness).round() as usize).max(3);
        Limb { knots, sides, ..*limb }
    };
    let chosen = |tolerance: f32| {
        priorities.iter().enumerate().filter(move |&(_, &priority)| priority > tolerance).map(|(index, _)| index)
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

    let (mut selected, mut new_indices) = (Vec::<Limb>::new(), vec![0; limbs.len()]);
    for index in chosen(range[1]) {
        let mut limb = kept(index, range[1], roundness);
        limb.parent = limb.parent.map(|parent| new_indices[parent]);
        if let Some(parent) = limb.parent {
            // The parent is straighter now, so the limb moves to stay on it.
            let (foot, axis) = (limb.knots[0].at, selected[parent].knots.windows(2));
            let nearest = axis.map(|pair| nearest_on_segment([pair[0].at, pair[1].at], foot));
            let shift =
                nearest.min_by(|a, b| a.distance(foot).total_cmp(&b.distance(foot))).map_or(foot, |at| at) - foot;
            let length = limb.length().max(shift.length() * 4.0);
            limb.knots.iter_mut().for_each(|knot| knot.at += shift * (1.0 - knot.at.distance(foot) / length));
        }
        new_indices[index] = selected.len();
        selected.push(limb);
    }
    selected
}
