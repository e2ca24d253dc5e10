//! A troop of mushrooms, from a flat old one to a young button, or a stack of shelf fungus.

use glam::Vec3;
use strewn_geometry::lerp;
use strewn_geometry::solids::bearing;

use super::{GrowthContext, RandomStream};
use crate::plant::body::{Knot, Limb, Skin};

/// Flat brackets with no stalks, round the pivot, so that half of each is in the trunk that it grows on.
fn shelves(context: &GrowthContext) -> Vec<Limb> {
    let (species, extents, mut random) = (context.species, context.extents, context.random(RandomStream::Wood));
    let (reach, top) = (extents.size.x.min(extents.size.z) * 0.5, extents.size.y);
    let core = [Knot::new(Vec3::NEG_Y * extents.depth, reach * 0.12), Knot::new(Vec3::Y * top * 0.9, reach * 0.08)];
    let shelf = |index: u32| {
        let rise = (index as f32 + 0.5) / species.stems as f32;
        let (width, thickness) = (reach * random.between(0.4, 0.66), top * 0.45 / species.stems as f32);
        let middle = bearing(index as f32 * 0.382 + random.between(0.0, 0.15)) * width * 0.45 + Vec3::Y * top * rise;
        let profile = [(-1.0, 0.35), (-0.2, 1.0), (0.3, 0.9), (1.0, 0.0)];
        let knots = profile.map(|(up, girth)| Knot::new(middle + Vec3::Y * thickness * up, width * girth));
        Limb { tint: context.tint(&mut random, 0.12), ..Limb::new(knots.into(), Some(0), species.bark, 9) }
    };
    std::iter::once(Limb::new(core.into(), None, species.bark, 5)).chain((0..species.stems).map(shelf)).collect()
}

pub fn limbs(context: &GrowthContext) -> Vec<Limb> {
    if context.species.fullness == 0.0 {
        return shelves(context);
    }
    let (species, extents, mut random) = (context.species, context.extents, context.random(RandomStream::Wood));
    let (start, mut limbs) = (random.between(0.0, 1.0), Vec::new());
    for index in 0..species.stems {
        let youth = index as f32 / species.stems as f32;
        let out = bearing(start + index as f32 * 0.382 + random.between(-0.06, 0.06));
        let height = extents.size.y * lerp(0.95, 0.3, youth) * random.between(0.85, 1.0);
        let width = (height * random.between(0.38, 0.5)).min(extents.size.x.min(extents.size.z) * 0.25);
        let foot = (out * extents.size * (0.1 + 0.28 * youth.sqrt())).with_y(-extents.depth * random.between(0.7, 1.0));
        let up = (Vec3::Y + out * random.between(0.05, 0.3) + random.offset(0.08)).normalize();
        let dome = (width * lerp(0.5, 1.1, youth)).min(height * 0.6);
        let neck = foot.with_y(0.0) + (up + Vec3::Y) * 0.5 * (height - dome);
        let stalk = [
            (foot, 0.34),
            (foot.with_y(0.0).lerp(neck, 0.35) - out * width * 0.06, 0.22),
            (neck + up * dome * 0.1, 0.17),
            (neck + up * dome * 0.7, 0.0),
        ];
        limbs.push(Limb::new(stalk.map(|(at, girth)| Knot::new(at, width * girth)).into(), None, species.bark, 5));
        let cap = [(0.0, 1.0), (0.45, 0.88), (0.82, 0.52), (1.0, 0.0)];
        let cap = cap.map(|(rise, girth)| Knot::new(neck + up * dome * rise, width * girth));
        limbs.push(Limb {
            skin: Skin::Tile(species.leaves),
            ends: Some(species.bark),
            // A stalk is never left without its cap.
            worth: f32::INFINITY,
            tint: context.tint(&mut random, 0.04),
            ..Limb::new(cap.into(), Some(limbs.len() - 1), species.bark, 9)
        });
    }
    limbs
}
