//! Grows a body, by its species' habit.

mod cactus;
mod caps;
mod colonise;
mod crown;
mod deadwood;
mod envelope;
mod fronds;
mod ground_cover;
mod hedge;
mod trunk;
mod tuft;
mod twigs;
mod whorls;

use glam::Vec3;
use strewn_geometry::{Hash, Random};

use super::body::{Body, Limb};
use super::extents::Extents;
use super::picture::Tile;
use super::species::{Habit, Species};
use super::wood;
use envelope::Envelope;

/// What the builders of one plant share.
pub struct GrowthContext<'a> {
    pub species: &'a Species,
    pub extents: &'a Extents,
    pub seed: Hash,
    /// The most leaf cards.
    pub cards: usize,
    /// The most triangles of wood.
    pub wood_budget: usize,
}

impl GrowthContext<'_> {
    /// A separate random stream for each stream, so that a change to the leaves keeps the wood.
    fn random(&self, stream: RandomStream) -> Random {
        Random::new(self.seed.with(stream as u64))
    }

    /// The leaves' tint, a little lighter, darker, warmer or cooler.
    fn tint(&self, random: &mut Random, spread: f32) -> Vec3 {
        let warmth = random.between(-spread, spread) * f32::from(self.species.leaves != Tile::Twigs);
        Vec3::from(self.species.leaf_tint)
            * Vec3::new(1.0 + warmth, 1.0, 1.0 - warmth * 0.5)
            * random.between(1.0 - spread, 1.0 + spread)
    }
}

enum RandomStream {
    Envelope,
    Wood,
    Leaves,
}

/// The finest LOD's body: all the cards, and as much wood as the budget allows.
pub fn body(context: &GrowthContext) -> Body {
    let in_leaf = |grow: fn(&GrowthContext, &Envelope) -> Vec<Limb>| {
        let envelope = Envelope::new(context);
        let mut limbs = grow(context, &envelope);
        limbs
            .iter_mut()
            .flat_map(|limb| &mut limb.knots)
            .for_each(|knot| knot.at = context.extents.confine_axis(knot.at));
        let limbs = wood::select(&limbs, context.wood_budget, 1.0);
        Body { cards: twigs::hang(context, &envelope, &limbs), limbs }
    };
    let bare = |limbs| Body { limbs, cards: Vec::new() };
    match context.species.habit {
        Habit::Crown => in_leaf(crown::limbs),
        Habit::Whorls => in_leaf(whorls::limbs),
        Habit::Fronds => fronds::body(context),
        Habit::Tuft => Body { limbs: Vec::new(), cards: tuft::cards(context) },
        Habit::Hedge => hedge::body(context),
        Habit::Stump => bare(deadwood::stump(context)),
        Habit::Log => bare(deadwood::log(context)),
        Habit::Caps => bare(caps::limbs(context)),
        Habit::Cactus => bare(cactus::limbs(context)),
        Habit::Mat => Body { limbs: Vec::new(), cards: ground_cover::mat(context) },
        Habit::Litter => bare(ground_cover::litter(context)),
    }
}
