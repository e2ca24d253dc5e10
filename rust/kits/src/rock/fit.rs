//! Fits a rock's blocks to its extents: stretches them to its size, trims them, and gives a plumb piece its skirt.

use glam::{DAffine3, DVec3, Vec3};
use strewn_geometry::solids::bearing;
use strewn_geometry::{Aabb, Convex, Plane};

use super::Rock;
use super::extents::{Extents, FLARE};

/// The sides of the prism that keeps a piece inside its circle.
const PRISM_SIDES: usize = 16;
/// The fraction of its depth at which a plumb piece's blocks end and its skirt begins.
pub const HEM: f64 = 0.12;
const GROUND: Plane = Plane { normal: DVec3::NEG_Y, offset: 0.0 };

/// The bounding box of the part of `blocks` that counts towards a piece's size.
pub fn shown(blocks: &[Convex], extents: &Extents) -> Aabb {
    let shown = blocks.iter().cloned().map(|mut block| {
        if !extents.lying {
            block.cut(GROUND);
        }
        block.bounds()
    });
    shown.fold(Aabb::EMPTY, Aabb::union)
}

/// Stretches `blocks`, which were generated at the size `drawn`, to the rock's size.
pub fn fitted(mut blocks: Vec<Convex>, drawn: DVec3, rock: &Rock, extents: &Extents) -> Vec<Convex> {
    let found = shown(&blocks, extents);
    if !found.size().cmpgt(Vec3::ZERO).all() {
        return Vec::new();
    }
    let foot = if extents.lying { extents.bounds.min.y } else { 0.0 };
    let mut scale = (rock.size.with_y(rock.size.y - foot) / found.size()).as_dvec3();
    let mut origin = found.centre().with_y(if extents.lying { found.min.y } else { 0.0 }).as_dvec3();
    if !extents.passages.is_empty() {
        // The holes were drawn around the passages, and must stay there.
        let exact = rock.size.as_dvec3() / drawn;
        (scale.x, scale.y, origin.x) = (exact.x, exact.y, 0.0);
    }
    let lift = DAffine3::from_translation(DVec3::Y * f64::from(foot));
    let fit = DAffine3::from_scale(DVec3::splat(0.995))
        * lift
        * DAffine3::from_scale(scale)
        * DAffine3::from_translation(-origin);
    blocks.iter_mut().for_each(|block| block.transform(&fit));
    trimmed(blocks, rock, extents)
}

/// The parts of `blocks` that are inside the extents, and their skirts.
pub fn trimmed(blocks: Vec<Convex>, rock: &Rock, extents: &Extents) -> Vec<Convex> {
    let hem = f64::from(extents.depth().min(rock.size.y)) * HEM;
    let half = rock.size.as_dvec3() * 0.5;
    let bottom = if extents.lying { extents.bounds.min.y.into() } else { -hem };
    let within = [(-half).with_y(bottom), half.with_y(rock.size.y.into())];
    let mut blocks: Vec<Convex> = blocks.into_iter().map(|block| confined(block, within, 0.0, extents)).collect();
    if !extents.lying {
        let whole = [extents.bounds.min, extents.bounds.max].map(|corner| corner.as_dvec3());
        let skirts = blocks.iter().filter_map(|block| skirt(block, -hem * 0.9, whole));
        blocks.extend(skirts.map(|skirt| confined(skirt, whole, f64::from(FLARE) * 0.95, extents)).collect::<Vec<_>>());
    }
    blocks.retain(|block| !block.is_empty());
    blocks
}

/// The section of `block` at `height`, drawn down and out to the bottom of `whole`.
fn skirt(block: &Convex, height: f64, [min, max]: [DVec3; 2]) -> Option<Convex> {
    let (mut above, level) = (block.clone(), GROUND.advanced(-height));
    above.cut(level);
    let faces = above.faces();
    let (_, section) = faces.iter().find(|(plane, _)| *plane == level)?;
    // The compass points keep its sharp corners from spreading into spikes.
    let sides = section.iter().map(|&(_, beyond)| faces[beyond].0.normal.with_y(0.0).normalize_or(DVec3::X));
    let mut skirt = Convex::cuboid(min * 1.01, (max * 1.01).with_y(height));
    for out in sides.chain((0..6).map(|side| bearing(side as f32 / 6.0).as_dvec3())) {
        let furthest = section.iter().map(|corner| corner.0).max_by(|a, b| a.dot(out).total_cmp(&b.dot(out)))?;
        skirt.cut(Plane::through(furthest, out + DVec3::Y * f64::from(FLARE) * 0.9));
    }
    Some(skirt)
}

/// The part of `block` that is inside a box and the extents' circle, which widens by `flare`, and outside the passages.
fn confined(mut block: Convex, [min, max]: [DVec3; 2], flare: f64, extents: &Extents) -> Convex {
    let hair = f64::from(extents.bounds.size().max_element()) * 2e-5;
    let walls = DVec3::AXES.into_iter().flat_map(|axis| [Plane::through(min, -axis), Plane::through(max, axis)]);
    let inset = libm::cos(std::f64::consts::PI / PRISM_SIDES as f64) * f64::from(extents.radius);
    let ways = (0..PRISM_SIDES).map(|side| bearing((side as f32 + 0.5) / PRISM_SIDES as f32).as_dvec3());
    let prism = ways.map(|out| Plane::through(out * inset, out + DVec3::Y * flare));
    walls.chain(prism).for_each(|wall| block.cut(wall.advanced(-hair)));
    for passage in &extents.passages {
        let (low, high) = (passage.min.as_dvec3(), passage.max.as_dvec3());
        let sides =
            [Plane::through(low, DVec3::X), Plane::through(high, DVec3::NEG_X), Plane::through(high, DVec3::NEG_Y)];
        let loss = |side: &Plane| {
            let (from, to) = block.span(side.normal);
            (to - side.offset) / (to - from)
        };
        let side = sides.into_iter().min_by(|a, b| loss(a).total_cmp(&loss(b))).unwrap_or(sides[0]);
        block.cut(side.advanced(-hair * 20.0));
    }
    block
}
