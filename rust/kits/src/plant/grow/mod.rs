//! Grows a body, by its species' habit.

mod caps;
mod colonise;
mod crown;
mod deadwood;
mod envelope;
mod fronds;
mod hedge;
mod trunk;
mod tuft;
mod twigs;
mod whorls;

use glam::Vec3;
use strewn_geometry::{Hash, Random};

use super::body::{Body, Limb};
use super::frame::Frame;
use super::picture::Tile;
use super::species::{Habit, Species};
use super::wood;
use envelope::Envelope;

/// What the builders of one plant share.
pub struct Plot<'a> {
    pub species: &'a Species,
    pub frame: &'a Frame,
    pub seed: Hash,
    /// How many cards it may have.
    pub cards: usize,
    /// How many triangles its wood may have.
    pub wood_budget: usize,
}

impl Plot<'_> {
    /// A stream of its own for each purpose, so that a change of leaves keeps the wood.
    fn random(&self, purpose: Purpose) -> Random {
        Random::new(self.seed.with(purpose as u64))
    }

    /// The leaves' tint, a little lighter, darker, warmer or cooler.
    fn tint(&self, random: &mut Random, spread: f32) -> Vec3 {
        let warmth = random.between(-spread, spread) * f32::from(self.species.leaves != Tile::Twigs);
        Vec3::from(self.species.leaf_tint)
            * Vec3::new(1.0 + warmth, 1.0, 1.0 - warmth * 0.5)
            * random.between(1.0 - spread, 1.0 + spread)
    }
}

enum Purpose {
    Envelope,
    Wood,
    Leaves,
}

/// Its finest level: all of its cards, and as much of its wood as the budget allows.
pub fn body(plot: &Plot) -> Body {
    let in_leaf = |grow: fn(&Plot, &Envelope) -> Vec<Limb>| {
        let envelope = Envelope::new(plot);
        let mut limbs = grow(plot, &envelope);
        limbs.iter_mut().flat_map(|limb| &mut limb.knots).for_each(|knot| knot.at = plot.frame.confine_axis(knot.at));
        let limbs = wood::select(&limbs, plot.wood_budget, 1.0);
        Body { cards: twigs::hang(plot, &envelope, &limbs), limbs }
    };
    let bare = |limbs| Body { limbs, cards: Vec::new() };
    match plot.species.habit {
        Habit::Crown => in_leaf(crown::limbs),
        Habit::Whorls => in_leaf(whorls::limbs),
        Habit::Fronds => fronds::body(plot),
        Habit::Tuft => Body { limbs: Vec::new(), cards: tuft::cards(plot) },
        Habit::Hedge => hedge::body(plot),
        Habit::Stump => bare(deadwood::stump(plot)),
        Habit::Log => bare(deadwood::log(plot)),
        Habit::Caps => bare(caps::limbs(plot)),
    }
}
