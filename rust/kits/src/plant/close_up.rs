//! A tree's close-up: the body of its finest LOD, with more detail than the budgets have room for.
//!
//! Limbs are rounder and smoother, and the trunk gains lumps, roots and dead limbs. Each leaf card becomes a twig with several
//! smaller cards, so leaves are smaller and sharper with the same atlas. There are no dark inner cards.

use glam::{Quat, Vec3};
use strewn_geometry::solids::bearing;
use strewn_geometry::{Footprint, Level, Material, Mesh, Piece, Random, Recipe, lerp, smoothstep};

use super::body::{Card, Knot, Limb};
use super::builder::Builder;
use super::extents::Extents;
use super::fit::{Fit, fitted};
use super::mesher::Subdivision;
use super::picture::Row;
use super::species::Habit;
use super::{Plant, levels, silhouette};

/// The distance at which it ends: a multiple of the tree's height, plus some metres.
const REACH: [f32; 2] = [0.55, 11.0];
/// A lower plant has small leaves already.
const LEAST_HEIGHT: f32 = 5.0;
/// A plant with a larger first budget is as fine already.
const MOST_BUDGET: u32 = 3000;
/// Where each small card starts along its parent, the radians by which it turns aside, and its share of the parent's size.
const SPRAYS: [[f32; 3]; 7] = [
    [0.1, 0.85, 0.46],
    [0.17, -0.9, 0.46],
    [0.3, -0.55, 0.5],
    [0.36, 0.6, 0.5],
    [0.4, 0.0, 0.42],
    [0.5, -0.35, 0.44],
    [0.56, 0.2, 0.46],
];
/// An elbow is rounded if it turns by more radians than this, and has a greater radius than this many metres.
const SHARPEST_TURN: f32 = 0.45;
const THINNEST_ROUNDED: f32 = 0.03;
const TRUNK_SIDES: usize = 14;
const ROOTS: usize = 6;

/// The recipe for the close-up of a plant.
pub struct CloseUp(Plant);

impl CloseUp {
    /// None unless `plant` is a tree that would gain by one.
    pub fn of(plant: &Plant) -> Option<Self> {
        let is_tree = matches!(plant.species.habit, Habit::Crown | Habit::Whorls) && plant.species.has_trunk();
        let is_coarse = (plant.species.budgets[0]..=MOST_BUDGET).contains(&plant.budgets[0]);
        (is_tree && is_coarse && plant.size.y >= LEAST_HEIGHT && plant.meat < 2.0).then(|| Self(plant.clone()))
    }

    fn reach(&self) -> f32 {
        self.0.size.y * REACH[0] + REACH[1]
    }
}

/// `knots` with each sharp elbow cut by two. The cut is short, so that a fork at the elbow stays within the wood.
fn rounded(knots: &[Knot]) -> Vec<Knot> {
    let mut all = vec![knots[0]];
    for &[before, elbow, after] in knots.array_windows() {
        if (elbow.at - before.at).angle_between(after.at - elbow.at) > SHARPEST_TURN && elbow.radius > THINNEST_ROUNDED
        {
            all.extend([before, after].map(|other| {
                let share = (elbow.radius * 2.0 / other.at.distance(elbow.at)).min(0.3);
                Knot { at: elbow.at.lerp(other.at, share), radius: lerp(elbow.radius, other.radius, share), ..elbow }
            }));
        } else {
            all.push(elbow);
        }
    }
    all.extend(knots[1..].last());
    all
}

/// `knots` with more between them, about `step` apart, on a curve through the old ones.
fn smoothed(knots: &[Knot], step: f32) -> Vec<Knot> {
    let mut all = vec![knots[0]];
    for (index, &[from, to]) in knots.array_windows().enumerate() {
        let (chord, at) = (to.at - from.at, |index: usize| knots[index.min(knots.len() - 1)].at);
        // How far the curve's direction at each end is from the chord's. Forks lie on the chord, so the curve stays within the wood.
        let bends = [to.at - at(index.saturating_sub(1)), at(index + 2) - from.at]
            .map(|onward| (onward.normalize_or_zero() * chord.length() - chord).clamp_length_max(from.radius * 4.0));
        let count = ((chord.length() / step).ceil() as usize).clamp(1, 6);
        all.extend((1..=count).map(|part| part as f32 / count as f32).map(|share| Knot {
            at: from.at + chord * share + (bends[0] * (1.0 - share) - bends[1] * share) * share * (1.0 - share),
            radius: lerp(from.radius, to.radius, share),
            fluting: lerp(from.fluting, to.fluting, share),
        }));
    }
    all
}

/// `lumpiness` is from 0 to 1.
fn refined(limb: &Limb, extents: &Extents, lumpiness: f32, random: &mut Random) -> Limb {
    let thickness = (limb.knots[0].radius / extents.radius).min(1.0);
    let mut knots = smoothed(&rounded(&limb.knots), lerp(2.4, 0.6, thickness.sqrt()));
    for knot in knots.iter_mut().skip(1).filter(|knot| knot.at.y > 0.0) {
        knot.at += random.offset(knot.radius * 0.14 * lumpiness).with_y(0.0);
        knot.radius *= lerp(1.0, random.between(0.95, 1.07), lumpiness);
        // The buttresses run on up the trunk as shallow ridges.
        knot.fluting = knot.fluting.max(0.07 * smoothstep(0.4, 1.0, knot.radius / extents.radius));
    }
    let sides = if limb.parent.is_none() { TRUNK_SIDES } else { limb.sides + (thickness * 7.0) as usize };
    Limb { knots, sides, ..*limb }
}

/// Roots that leave the trunk's flare, and end as deep as its foot.
fn roots(trunk: &Limb, extents: &Extents, random: &mut Random) -> Vec<Limb> {
    let start = random.between(0.0, 1.0);
    let root = |index: usize| {
        let (turn, curl) =
            (start + (index as f32 + random.between(-0.3, 0.3)) / ROOTS as f32, random.between(-0.07, 0.07));
        let (reach, girth) = (random.between(0.8, 1.3), random.between(0.8, 1.2));
        // Out and up, in the trunk's radii, and its own radius.
        let course = [[0.45, 2.1, 0.4], [0.85, 0.9, 0.46], [1.5, 0.2, 0.38], [2.3, -0.2, 0.27], [3.2, -1.5, 0.0]];
        let knots = course.map(|[out, up, radius]: [f32; 3]| {
            let at = bearing(turn + curl * out) * out * lerp(1.0, reach, out / 3.2) * extents.radius;
            Knot::new(at + extents.axis(up * extents.radius * girth), radius * girth * extents.radius)
        });
        Limb { knots: knots.into(), parent: Some(0), sides: 6, moss: 0.5, ..*trunk }
    };
    (0..ROOTS).map(root).collect()
}

/// Broken limbs on the bare trunk. A conifer keeps many: stubs low down, and crooked limbs with twigs under its crown.
fn dead_limbs(trunk: &Limb, plant: &Plant, extents: &Extents, random: &mut Random) -> Vec<Limb> {
    let is_conifer = plant.species.habit == Habit::Whorls;
    let (count, girths, rise) = if is_conifer { (13, [0.13, 0.2], -0.1) } else { (2, [0.2, 0.3], 0.5) };
    let (bark, tint) =
        if is_conifer { (Row::Dead, Vec3::new(0.86, 0.74, 0.64)) } else { (plant.species.bark, Vec3::splat(0.9)) };
    let (top, mut limbs) = ((plant.species.bole * 1.1).clamp(0.2, 0.6) * plant.size.y, Vec::new());
    let mut add = |knots: Vec<Knot>, sides| limbs.push(Limb { tint, ..Limb::new(knots, Some(0), bark, sides) });
    for index in 0..count {
        let up = (index as f32 + random.between(0.0, 1.0)) / count as f32;
        let (from, _) = trunk.along(((lerp(0.4, 1.0, up) * top + extents.depth) / trunk.length()).min(0.9));
        let out = bearing(index as f32 * 0.382 + random.between(-0.1, 0.1)) + Vec3::Y * rise;
        let (radius, collar) = (from.radius * random.between(girths[0], girths[1]), from.at + out * from.radius * 1.15);
        let mut knots = vec![Knot::new(from.at, radius * 2.6), Knot::new(collar, radius * 1.1)];
        if !is_conifer || up < random.between(0.2, 0.65) {
            let end = collar + (out + random.offset(0.2)) * radius * random.between(1.2, 4.5);
            knots.extend([
                Knot { fluting: 0.3, ..Knot::new(end, radius * 0.72) },
                Knot::new(end + (out + random.offset(0.5)) * radius * 1.8, 0.0),
            ]);
        } else {
            let (step, mut onward) = (random.between(0.018, 0.032) * plant.size.y, out);
            for (joint, girth) in [0.85, 0.7, 0.52, 0.36, 0.14].into_iter().enumerate() {
                // It sags, and then turns up.
                onward = (onward + random.offset(0.28) + Vec3::Y * (joint as f32 - 1.6) * 0.14).normalize();
                let at = knots[knots.len() - 1].at + onward * step;
                knots.push(Knot::new(at, radius * girth));
                let aside = onward.cross(Vec3::Y) * if joint % 2 == 0 { 1.0 } else { -1.0 };
                let bend = at + (onward + aside + random.offset(0.6)) * step * random.between(0.25, 0.5);
                let tip = bend + (onward + random.offset(0.7)) * step * random.between(0.3, 0.7);
                add(vec![Knot::new(at, radius * girth * 0.6), Knot::new(bend, radius * 0.2), Knot::new(tip, 0.0)], 3);
            }
        }
        add(knots, 6);
    }
    limbs
}

/// The twig that takes the place of `card`, and the cards on it.
fn twig(card: &Card, bark: Row, random: &mut Random) -> (Limb, Vec<Card>) {
    let (length, face) = (card.along.length(), card.face());
    let knots = vec![Knot::new(card.foot, length * 0.011), Knot::new(card.spine(0.62), 0.0)];
    // Each twig's leaves have a light side and a dark one.
    let heart = card.heart.map(|heart| heart.lerp(card.centre() - Vec3::Y * length * 0.35, 0.3));
    let spray = |[run, aside, share]: [f32; 3]| {
        let onward = (card.spine(run + 0.3) - card.spine(run)).normalize_or(Vec3::Y);
        let aside = aside * (card.across.length() / length).min(1.0) + random.between(-0.15, 0.15);
        let direction = Quat::from_axis_angle(face, aside) * onward + face * random.between(-0.35, 0.35);
        let size = [length, card.across.length()].map(|side| side * share * random.between(0.85, 1.12));
        let small = Card::new(card.tile, card.spine(run), direction, face + random.offset(0.75), size);
        Card { heart, tint: card.tint * random.between(0.92, 1.08) * lerp(0.93, 1.1, run), ..small }
    };
    (Limb { tint: Vec3::splat(0.8), ..Limb::new(knots, Some(0), bark, 3) }, SPRAYS.map(spray).into())
}

impl Recipe for CloseUp {
    fn footprint(&self) -> Footprint {
        self.0.footprint()
    }

    fn build(&self) -> Piece {
        let (plant, extents) = (&self.0, &Extents::new(&self.0));
        let (builder, allocation) = levels::builder(plant, extents);
        let (Builder { body, mesher, .. }, mut random) = (&builder, Random::new(plant.hash().with(102)));
        let lumpiness = if plant.species.habit == Habit::Whorls { 0.3 } else { 1.0 };
        let mut limbs: Vec<Limb> =
            body.limbs.iter().map(|limb| refined(limb, extents, lumpiness, &mut random)).collect();
        if let Some(trunk) = limbs.first().cloned() {
            limbs.extend(roots(&trunk, extents, &mut random));
            limbs.extend(dead_limbs(&trunk, plant, extents, &mut random));
        }
        let (twigs, cards): (Vec<_>, Vec<_>) =
            body.cards.iter().map(|card| twig(card, plant.species.bark, &mut random)).unzip();
        let mut wood = Mesh::default();
        limbs.iter().chain(&twigs).for_each(|limb| mesher.limb(&mut wood, limb));

        let make = |fit: &Fit| {
            let (mut mesh, scale) = (wood.clone(), libm::powf(fit.area.x * fit.area.y, 0.5).clamp(0.85, 1.3));
            for card in cards.iter().flatten() {
                let upward =
                    card.heart.map_or(0.5, |heart| (card.centre() - heart).normalize_or_zero().y.clamp(0.0, 1.0));
                let (along, across, tint) = (card.along * scale, card.across * scale, card.tint * fit.gain(upward));
                mesher.card(&mut mesh, &Card { along, across, tint, ..*card }, Subdivision::FLAT);
            }
            mesh
        };
        let look = |mesh: &Mesh| silhouette::of(mesh, &plant.picture, extents.room, self.reach());
        let mut mesh = fitted((plant, "close-up", strewn_geometry::textures::cache()), make, look, || {
            builder.of_cards(0, allocation)(&Fit::NONE)
        });
        levels::finish(&mut mesh, plant, extents);
        let material = Material::Cutout(plant.picture.texture().clone());
        Piece { levels: vec![Level { mesh, reach: self.reach(), shadow: None }], shapes: Vec::new(), material }
    }
}
