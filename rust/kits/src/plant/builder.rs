//! Makes one LOD of a plant's body, from leaf cards or from foliage masses.

use glam::{Vec2, Vec3, vec2, vec3};
use strewn_geometry::Mesh;

use super::allocation::Allocation;
use super::body::{Body, Card, Knot, Limb};
use super::fit::Fit;
use super::masses::{self, Mass};
use super::mesher::{Mesher, Subdivision};
use super::picture::Tile;
use super::species::{Habit, Species};
use super::wood;

/// The fraction of a limb's sides that each LOD keeps.
const ROUNDNESS: [f32; 4] = [1.0, 0.62, 0.5, 0.4];

pub struct Builder<'a> {
    pub species: Species,
    pub body: Body,
    pub mesher: Mesher<'a>,
}

impl Builder<'_> {
    fn masses(&self, count: usize) -> Vec<Mass> {
        let groups = if count == 0 { Vec::new() } else { masses::groups(&self.body.cards, count) };
        groups.iter().map(|group| Mass::new(&self.body.cards, group, self.mesher.picture)).collect()
    }

    /// The dark cards that close a crown's gaps.
    fn cores(&self, count: usize) -> Vec<Card> {
        let (picture, Some(mass)) = (self.mesher.picture, self.species.mass) else { return Vec::new() };
        if self.species.habit == Habit::Hedge {
            let size = self.mesher.extents.size;
            let inner = size - vec3(2.0, 1.0, 2.0) * size.min_element() * 0.11;
            let faces = self.masses(count.min(1)).pop().map(|all| all.boxed(mass, inner, count, picture));
            return faces.into_iter().flatten().map(|card| Card { tint: card.tint * 0.92, ..card }).collect();
        }
        if mass == Tile::Cone {
            let cone = |all: &Mass| all.uprights(mass, 3, vec2(0.62, 0.93), picture).collect::<Vec<_>>();
            return self
                .masses(count)
                .iter()
                .flat_map(cone)
                .map(|card| Card { tint: card.tint * 0.8, ..card })
                .collect();
        }
        let tile = masses::from_above(mass);
        let crossed = |mass: &Mass| {
            let cards = mass.uprights(tile, 2, Vec2::splat(0.52), picture).chain([mass.lid(tile, 0.52, picture)]);
            cards.map(|card| Card { tint: card.tint * 0.86, ..card }).collect::<Vec<_>>()
        };
        self.masses(count).iter().flat_map(crossed).collect()
    }

    fn wood(&self, budget: usize, level: usize) -> Vec<Limb> {
        let mut limbs = wood::select(&self.body.limbs, budget, ROUNDNESS[level]);
        // A log of three sides might not reach the ground.
        if self.species.habit == Habit::Log && limbs.first().is_some_and(|log| log.sides == 3) {
            let drop = self.mesher.extents.radius * 0.35;
            limbs.iter_mut().flat_map(|limb| &mut limb.knots).for_each(|knot| knot.at.y -= drop);
        }
        limbs
    }

    /// A function that makes a LOD of leaf cards for any `Fit`.
    pub fn of_cards(&self, level: usize, allocation: Allocation) -> impl Fn(&Fit) -> Mesh {
        let (all, habit) = (&self.body.cards, self.species.habit);
        let kept = masses::spread(&all.iter().map(Card::centre).collect::<Vec<_>>(), allocation.cards);
        let thinning = all.len() as f32 / kept.len().max(1) as f32;
        let (limbs, cores) = (self.wood(allocation.wood, level), self.cores(allocation.cores));
        let middle = all.iter().map(Card::centre).sum::<Vec3>() / all.len().max(1) as f32;
        let mut wood = Mesh::default();
        limbs.iter().for_each(|limb| self.mesher.limb(&mut wood, limb));
        move |fit| {
            let mut mesh = wood.clone();
            if all.is_empty() {
                mesh.positions
                    .iter_mut()
                    .for_each(|at| *at = self.mesher.extents.confine(*at * fit.scale().min(Vec3::splat(1.4))));
                let gains = mesh.normals.iter().map(|normal| fit.gain(normal.y.max(0.0)));
                mesh.colors.iter_mut().zip(gains).for_each(|(color, gain)| *color = (*color * gain).min(Vec3::ONE));
            }
            let enlarged = |card: &Card| {
                if habit == Habit::Mat {
                    // The card keeps its middle, and its tip its height.
                    let larger = libm::powf(thinning, 0.3) * fit.area.y.sqrt();
                    let along = card.along * vec3(larger, fit.area.x, larger);
                    let foot = card.foot + (card.along - along).with_y(0.0) * 0.5;
                    return Card { foot, along, across: card.across * larger, ..*card };
                } else if matches!(habit, Habit::Tuft | Habit::Fronds) {
                    // The card keeps its foot, and grows wider and leans more. A frond that may reach no farther lies lower.
                    let wanted = fit.area.y / fit.area.x;
                    let farther = wanted.min(if habit == Habit::Tuft { 4.0 } else { 1.25 });
                    let lower = if habit == Habit::Tuft { 1.0 } else { (wanted / farther).min(1.6) };
                    let wider = libm::powf(thinning, 0.55) * fit.area.x * lower;
                    let along = card.along * vec3(farther, 1.0 / lower, farther);
                    let foot = if habit == Habit::Tuft {
                        card.foot * vec3(0.75, 1.0, 0.75).powf(f32::from(level > 0))
                    } else {
                        card.foot
                    };
                    return Card { foot, along, across: card.across * wider, ..*card };
                }
                // The card grows inwards from near its tip, so that the plant keeps its silhouette.
                let (larger, scale) = (libm::powf(thinning, 0.36), fit.scale());
                let foot = card.foot - (card.spine(0.72) - card.foot) * (larger - 1.0);
                Card {
                    foot: middle + (foot - middle) * scale,
                    along: card.along * larger * scale,
                    across: card.across * larger * scale,
                    ..*card
                }
            };
            for card in kept.iter().map(|&index| enlarged(&all[index])) {
                let upward =
                    card.heart.map_or(0.5, |heart| (card.centre() - heart).normalize_or_zero().y.clamp(0.0, 1.0));
                let gain = fit.gain(if matches!(habit, Habit::Tuft | Habit::Mat) { 0.5 } else { upward });
                self.mesher.card(&mut mesh, &Card { tint: card.tint * gain, ..card }, allocation.cut);
            }
            cores.iter().for_each(|card| self.mesher.card(&mut mesh, card, Subdivision::FLAT));
            mesh
        }
    }

    /// A function that makes a LOD of foliage masses for any `Fit`.
    pub fn of_masses(&self, budget: usize, tile: Tile) -> impl Fn(&Fit) -> Mesh {
        let (picture, size, trunk) = (self.mesher.picture, self.mesher.extents.size, self.species.has_trunk());
        let for_wood = if !trunk {
            0
        } else if budget < 16 {
            2
        } else {
            (budget / 5).max(4)
        };
        let quads = (budget - for_wood) / 2;
        let masses =
            self.masses(if masses::is_whole(tile) { 1 } else { (quads / 3).min(self.body.cards.len().div_ceil(4)) });
        let uprights = (quads / masses.len() - 1).min(3);
        let mut wood = Mesh::default();
        if trunk {
            // Straight into the middle of the crown, whichever limb the trunk runs on into.
            let extents = self.mesher.extents;
            let top = masses.iter().map(|mass| mass.centre.y).sum::<f32>() / masses.len() as f32
                * if tile == Tile::Star { 1.1 } else { 1.0 };
            let knots = [(-extents.depth, 1.35), (top * 0.7, 0.7), (top, 0.0)];
            let knots = knots.map(|(height, girth)| Knot::new(extents.axis(height), extents.radius * girth));
            let trunk = [Limb::new(knots.into(), None, self.species.bark, 4)];
            match wood::select(&trunk, budget - (uprights + 1) * 2 * masses.len(), 1.0).first() {
                Some(solid) => self.mesher.limb(&mut wood, solid),
                None => self.mesher.pole(&mut wood, &trunk[0]),
            }
        }
        move |fit| {
            let (mut mesh, mut cards) = (wood.clone(), Vec::new());
            // A tree keeps its height, and a sward its width.
            let wider = if self.species.habit == Habit::Tuft { 0.1 } else { 0.7 };
            let overlap = if masses.len() > 1 { 1.08 } else { 1.0 };
            let scale = vec2(libm::powf(fit.area.x, wider), libm::powf(fit.area.x, 1.0 - wider) * overlap);
            for mass in &masses {
                if self.species.habit == Habit::Hedge {
                    cards = mass.boxed(tile, size * fit.scale(), ((quads - 2) / 3).min(4), picture);
                } else {
                    cards.extend(mass.uprights(tile, uprights, scale, picture).chain([mass.lid(
                        tile,
                        fit.area.y.sqrt(),
                        picture,
                    )]));
                }
            }
            for card in cards {
                // Grass is lit as the ground is, and not as a ball.
                let heart = if self.species.habit == Habit::Tuft { self.body.cards[0].heart } else { card.heart };
                self.mesher.card(
                    &mut mesh,
                    &Card { heart, tint: card.tint * fit.gain(card.face().y.abs()), ..card },
                    Subdivision::FLAT,
                );
            }
            mesh
        }
    }
}
