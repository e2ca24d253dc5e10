//! A cactus: one ribbed column with upturned arms, or a clump of squat ones.

use glam::Vec3;
use strewn_geometry::lerp;
use strewn_geometry::solids::bearing;

use super::{GrowthContext, RandomStream};
use crate::plant::body::{Knot, Limb};

/// Knots that round a column off at `top`.
fn dome(top: Vec3, radius: f32, height: f32) -> [Knot; 4] {
    [(1.0, 1.0), (0.45, 0.84), (0.12, 0.48), (0.0, 0.0)]
        .map(|(below, girth)| Knot::new(top - Vec3::Y * height * below, radius * girth))
}

pub fn limbs(context: &GrowthContext) -> Vec<Limb> {
    let (species, extents, mut random) = (context.species, context.extents, context.random(RandomStream::Wood));
    let (size, start) = (extents.size, random.between(0.0, 1.0));
    let column = |knots: Vec<Knot>, parent, sides| {
        let knots = knots.into_iter().map(|knot| Knot { at: extents.confine_axis(knot.at), ..knot });
        Limb { detail: 2.0, pattern_scale: 0.33, ..Limb::new(knots.collect(), parent, species.bark, sides) }
    };
    if !species.has_trunk() {
        let barrel = |index: u32| {
            let youth = index as f32 / species.stems as f32;
            let height = size.y * lerp(1.0, 0.3, youth.sqrt()) * random.between(0.8, 1.0);
            let radius = (height * random.between(0.42, 0.56)).min(size.x.min(size.z) * 0.25);
            let out = bearing(start + index as f32 * 0.382)
                * size
                * if index == 0 { 0.06 } else { random.between(0.26, 0.34) };
            let foot = Knot::new(out.with_y(-extents.depth * random.between(0.6, 1.0)), radius * 0.72);
            column([foot].into_iter().chain(dome(out.with_y(height), radius, height * 0.55)).collect(), None, 14)
        };
        return (0..species.stems).map(barrel).collect();
    }
    let (radius, top) = (extents.radius, size.y * random.between(0.88, 1.0));
    let shaft = [(-extents.depth, 0.85), (top * 0.15, 0.95), (top * 0.45, 1.08)];
    let shaft = shaft.map(|(height, girth)| Knot::new(extents.axis(height), radius * girth));
    let crown = dome(extents.axis(top), radius * 0.92, (radius * 1.3).min(top * 0.3));
    let mut limbs = vec![column(shaft.into_iter().chain(crown).collect(), None, 14)];
    for index in 1..species.stems {
        let height = top * lerp(species.bole, 0.58, random.between(0.0, 1.0)).min(0.6);
        let (from, _) = limbs[0].along((height + extents.depth) / limbs[0].length());
        let out =
            bearing(start + index as f32 * 0.382 + random.between(-0.08, 0.08)) * size * random.between(0.3, 0.42);
        let (girth, rise) = (radius * random.between(0.6, 0.76), (top - height) * random.between(0.4, 0.85));
        let bend = out.length().min(rise * 0.5);
        let elbow = [(0.0, 0.0, 0.6), (0.5, 0.05, 0.82), (0.84, 0.36, 0.98), (1.0, 1.0, 1.0)];
        let elbow = elbow.map(|(run, up, thick)| Knot::new(from.at + out * run + Vec3::Y * bend * up, girth * thick));
        let tip = dome(from.at + out + Vec3::Y * rise, girth * 0.95, (girth * 1.3).min(rise * 0.3));
        limbs.push(column(elbow.into_iter().chain(tip).collect(), Some(0), 11));
    }
    limbs
}
