//! The meat, a blight that turns plants to flesh in three stages. Stage 1 is only colour, so scatter shows it without
//! another mesh.

use glam::{Vec3, vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strewn_geometry::solids::bearing;
use strewn_geometry::{Hash, Mesh, Random, lerp, smoothstep};

use super::body::{Body, Knot, Limb};
use super::extents::Extents;
use super::picture::{Row, Tile};
use super::species::{Habit, Species};
use super::wood;

/// What stained leaves and wood are tinted. `flora.gdshader` has the same numbers.
const YELLOW: Vec3 = vec3(1.0, 0.83, 0.6);
const RED: Vec3 = vec3(1.0, 0.45, 0.45);
/// The share of the wood's triangles that growths take.
const GROWTH_SHARE: f32 = 0.38;

/// What a plant becomes at stage 3.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum MeatForm {
    /// One of the others, by its seed.
    #[default]
    Any,
    /// Raw flesh and red leaves, with spines of bone.
    Spined,
    /// Black and leafless, with hooked thorns.
    Thorn,
    /// Bleached and dry, hung with strings of flesh.
    Husk,
}

impl MeatForm {
    /// Each with its name.
    pub const NAMED: [(&str, Self); 4] =
        [("any", Self::Any), ("spined", Self::Spined), ("thorn", Self::Thorn), ("husk", Self::Husk)];

    /// Never [`Self::Any`]. Seeds in a row take the forms in turn.
    pub(super) fn chosen(self, seed: i64) -> Self {
        if self == Self::Any { Self::NAMED[1 + seed.rem_euclid(3) as usize].1 } else { self }
    }

    /// `species` at stage 3, and the share of its cards that are left.
    pub(super) fn changed(self, species: &Species) -> (Species, f32) {
        let (bark, leaves, leaf_tint, kept) = match self {
            Self::Thorn => (Row::Thorn, Tile::Twigs, [0.5, 0.34, 0.4], 0.6),
            Self::Husk => (Row::Bone, Tile::Tendrils, [1.0; 3], 0.3),
            _ => (Row::Flesh, species.leaves, [0.8, 0.3, 0.66], 0.42),
        };
        let changed = Species { bark, leaf_tint, bark_tint: [1.0; 3], ..*species };
        match species.habit {
            Habit::Crown | Habit::Whorls if self != Self::Spined => {
                let hang = if self == Self::Husk { 1.0 } else { 0.0 };
                (
                    Species {
                        leaves,
                        hang,
                        card_width: 0.9 - 0.3 * hang,
                        card_size: species.card_size.min(2.0),
                        mass: Some(Tile::Thicket),
                        ..changed
                    },
                    kept,
                )
            }
            Habit::Crown | Habit::Whorls => (changed, kept),
            _ if self == Self::Husk => (Species { leaf_tint: [1.0, 0.72, 1.0], ..changed }, 0.75),
            _ => (changed, 0.75),
        }
    }
}

/// Which parts of a plant stage 1 colours: 1 for a leaf that yellows, -1 for a foot that reddens, and 0 for neither.
pub struct Stain {
    towards: Vec3,
    /// How far that way a quarter of the cards are.
    from: f32,
    width: f32,
    /// The height of the red foot.
    foot: f32,
    is_herb: bool,
}

impl Stain {
    pub fn new(body: &Body, species: &Species, extents: &Extents, seed: Hash) -> Self {
        let towards = (bearing(seed.unit()) + Vec3::Y * 0.35) / extents.size;
        let mut along: Vec<f32> = body.cards.iter().map(|card| card.centre().dot(towards)).collect();
        along.sort_by(f32::total_cmp);
        let from = along.get(along.len() * 3 / 4).copied().unwrap_or_default();
        let is_herb = !species.is_woody();
        Self { towards, from, width: 0.3, foot: (extents.size.y * 0.2).max(extents.radius * 3.0), is_herb }
    }

    pub fn on_leaves(&self, centre: Vec3) -> f32 {
        f32::from(centre.dot(self.towards) >= self.from)
    }

    pub fn on_masses(&self, at: Vec3) -> f32 {
        smoothstep(self.from - self.width, self.from + self.width, at.dot(self.towards))
    }

    pub fn on_wood(&self, at: Vec3) -> f32 {
        -smoothstep(self.foot * 1.3, self.foot * 0.4, at.y)
    }

    /// A plant with no wood reddens at the foot of its leaves.
    pub fn on_herbs(&self, at: Vec3) -> f32 {
        if self.is_herb { self.on_wood(at) } else { 0.0 }
    }
}

/// Puts that much of the stain into the vertex colours, and leaves the rest for the shader.
pub fn stain(mesh: &mut Mesh, amount: f32) {
    for (color, stain) in mesh.colors.iter_mut().zip(&mut mesh.alphas) {
        let stained =
            if *stain > 0.0 { YELLOW * (color.y * 1.4).min(1.0) } else { RED * (color.max_element() * 1.3).min(1.0) };
        *color = color.lerp(stained, stain.abs() * amount).clamp(Vec3::ZERO, Vec3::ONE);
        *stain *= 1.0 - amount;
    }
}

/// The triangles that growths may take from a level of `budget`, of which `wood` would be wood.
pub fn budget(budget: usize, wood: usize) -> usize {
    ((wood.max(budget / 2) as f32 * GROWTH_SHARE) as usize).max(14).min(budget.saturating_sub(8))
}

/// A swelling, a spine or a thorn of about that radius, which leaves `foot` towards `out`.
fn growth(form: Option<MeatForm>, foot: Knot, out: Vec3, size: f32, sides: usize) -> Limb {
    let at =
        |run: f32, rise: f32| foot.at + out * (foot.radius * run.min(0.3) * 2.0 + size * run) + Vec3::Y * size * rise;
    let (line, row, sides): (&[_], _, _) = match form {
        Some(MeatForm::Spined) => (&[(0.0, 0.0, 0.42), (2.4, 0.5, 0.25), (4.6, 2.2, 0.0)], Row::Bone, 3),
        Some(MeatForm::Thorn) => (&[(0.0, 0.0, 0.6), (1.8, 0.2, 0.26), (3.2, -0.9, 0.0)], Row::Thorn, 3),
        _ if sides < 6 => (&[(0.0, 0.0, 0.5), (1.0, 0.0, 1.0), (1.9, 0.0, 0.0)], Row::Flesh, sides),
        _ => (&[(0.0, 0.0, 0.5), (0.6, -0.1, 1.0), (1.3, -0.25, 0.85), (1.75, -0.35, 0.0)], Row::Flesh, sides),
    };
    let knots = line.iter().map(|&(run, rise, girth)| Knot::new(at(run, rise), size * girth));
    Limb { detail: 8.0, ..Limb::new(knots.collect(), None, row, sides) }
}

/// Adds growths worth up to `budget` triangles: swellings, and at stage 3 its form's spines or thorns too.
pub fn add_growths(
    body: &mut Body,
    species: &Species,
    extents: &Extents,
    form: Option<MeatForm>,
    mut budget: usize,
    seed: Hash,
) {
    let mut random = Random::new(seed);
    let thick = |limb: &Limb| limb.knots[0].radius >= extents.radius * 0.3;
    let hosts: Vec<usize> = (0..body.limbs.len()).filter(|&index| thick(&body.limbs[index])).collect();
    let sides = match budget {
        0..14 => 3,
        14..60 => 4,
        _ => 6,
    };
    // A hedge's stems are never seen.
    let hidden = species.habit == Habit::Hedge;
    for number in 0.. {
        let round = bearing(number as f32 * 0.382 + seed.unit());
        let (host, foot, out, size) = if hosts.is_empty() || hidden {
            let foot = Knot::new(
                (round * extents.size * random.between(0.1, 0.4) * if hidden { 1.3 } else { 1.0 })
                    .with_y(-extents.depth * random.between(0.3, 0.6)),
                0.0,
            );
            (None, foot, (Vec3::Y + round * 0.4).normalize(), extents.size.min_element() * random.between(0.12, 0.22))
        } else {
            // Most are on the trunk, where they are seen.
            let host = hosts[if number % 3 == 2 { (number / 3 + 1) % hosts.len() } else { 0 }];
            let (foot, onward) = body.limbs[host].along(lerp(0.07, 0.5, (number as f32 * 0.755 + 0.05).fract()));
            let out = (round + random.offset(0.4) + Vec3::Y * 0.3).reject_from_normalized(onward).normalize_or(round);
            let size = (extents.radius.max(extents.size.y * 0.03) * random.between(0.7, 1.5))
                .min(extents.size.min_element() * 0.2);
            (Some(host), foot, out, size)
        };
        let limb = growth(form.filter(|_| number % 5 != 1), foot, out, size, sides);
        let Some(left) = budget.checked_sub(wood::triangles(&limb)) else { return };
        body.limbs.push(Limb { parent: host, worth: 2.5, ..limb });
        budget = left;
    }
}
