//! What a game has done to the world: the pieces that it has removed and planted.
//!
//! They apply after the spacing rule, so felling a tree never brings up another. A copy shares almost everything with
//! its original, which lets each edit give the workers a snapshot of their own.
//!
//! Each change is filed under the seed, rule and variant that it was made to. While that is missing the change is
//! dormant: it does nothing, and is still saved. Only an undo drops a change.

mod blob;
mod delta;
mod harvests;
mod identity;
mod matching;
mod plantings;
mod removals;
mod version_1;
mod world;

use std::collections::BTreeMap;
use std::sync::Arc;

use strewn_geometry::Rect;

pub use crate::variant_identity::{VariantIdentity, VariantTraits};
pub use delta::{Delta, Edit, EditKind, Editor};
pub use harvests::{Harvest, Stage};
pub use plantings::Planted;
pub use removals::Removal;

use crate::limits;
use crate::piece_id::PieceId;
use crate::rules::Layer;
use plantings::{Plantings, SERIAL_BITS};
use removals::{Layout, PLANTED, Removals, layout_of};
use world::{RuleChanges, World};

/// The changes hold nothing of the world with this seed.
#[derive(Debug, thiserror::Error, PartialEq)]
#[error("they are from world_seed {0}, and this world's is {1}")]
pub struct OtherSeed(pub i64, pub i64);

/// A variant, by its place in a placer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VariantIndex {
    /// The layer's place in [`crate::place::Placer::layers`].
    pub layer: usize,
    /// The rule's place in that layer.
    pub rule: usize,
    /// The variant's place in that rule.
    pub variant: usize,
}

/// How many changes there are of each kind.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    /// Removals whose rule and layout the world has.
    pub removed: usize,
    /// Plantings whose rule and variant the world has.
    pub planted: usize,
    /// All others.
    pub dormant: usize,
}

/// Removals and plantings. A placer binds them to its rules, and the indices in these methods are that placer's.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Changes {
    seed: u64,
    world: World,
    /// By seed. All their changes are dormant.
    other_worlds: Arc<BTreeMap<u64, World>>,
    /// The layout of each bound layer.
    layouts: Vec<Layout>,
    /// The planted pieces in `world`, dormant or not.
    planted_count: usize,
    /// No planted piece in `world` has a greater scale.
    pub(crate) largest_scale: f32,
}

impl Changes {
    /// No changes, in the world of this seed.
    pub fn new(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }

    /// Checks that the changes were saved with this seed, or hold dormant changes for it.
    pub fn check_seed(&self, seed: u64) -> Result<(), OtherSeed> {
        let is_known = self.seed == seed || self.other_worlds.contains_key(&seed);
        is_known.then_some(()).ok_or(OtherSeed(self.seed as i64, seed as i64))
    }

    /// Makes the changes to other seeds dormant, and wakes this seed's.
    pub fn set_seed(&mut self, seed: u64) {
        if seed != self.seed {
            let others = Arc::make_mut(&mut self.other_worlds);
            let last = std::mem::replace(&mut self.world, others.remove(&seed).unwrap_or_default());
            others.extend((!last.is_empty()).then_some((self.seed, last)));
            (self.seed, self.layouts) = (seed, Vec::new());
            self.measure_plantings();
        }
    }

    fn measure_plantings(&mut self) {
        let scales = self.world.plantings().flat_map(Plantings::iter).map(|(_, planted)| planted.scale);
        (self.planted_count, self.largest_scale) =
            scales.fold((0, 0.0), |(count, most), own| (count + 1, own.max(most)));
    }

    pub(crate) fn bind(&mut self, seed: u64, layers: &[&Layer]) {
        self.set_seed(seed);
        self.world.bind(layers);
        self.layouts = layers.iter().map(|layer| layout_of(layer)).collect();
    }

    /// Makes every change dormant, as it is while there are no rules or no ground.
    pub fn unbind(&mut self) {
        self.layouts.clear();
    }

    /// Counts the changes.
    pub fn counts(&self) -> Counts {
        let (mut removed, mut planted) = (0, 0);
        for (layout, rules) in self.layouts.iter().zip(&self.world.layers) {
            let sets = rules.iter().map(|rule| &rule.removed).chain([&self.world.unfiled_removals]);
            removed += sets.filter_map(|sets| sets.get(layout)).map(Removals::len).sum::<usize>();
            removed += rules.iter().map(|rule| rule.removed_hand_pieces()).sum::<usize>();
            planted += rules.iter().flat_map(|rule| &rule.variants).map(|(_, own)| own.len()).sum::<usize>();
        }
        let all: usize = self.other_worlds.values().chain([&self.world]).map(World::count).sum();
        Counts { removed, planted, dormant: all - removed - planted }
    }

    fn rule_mut(&mut self, layer: usize, rule: usize) -> &mut RuleChanges {
        Arc::make_mut(&mut self.world.layers[layer][rule])
    }

    /// Whether that piece of that rule is removed. `member` gives the second half of its [`Removal`].
    #[inline]
    pub(crate) fn is_removed(&self, layer: usize, rule: usize, id: PieceId, member: impl Fn() -> u32) -> bool {
        let (layout, filed) = (&self.layouts[layer], &self.world.layers[layer][rule].removed);
        filed.get(layout).is_some_and(|removed| removed.with_id(id).any(|removal| removal.1 == member()))
    }

    /// Whether [`Self::unfiled_removals`] has that id.
    #[inline]
    pub(crate) fn is_unfiled(&self, layer: usize, id: PieceId) -> bool {
        self.world.unfiled_removals.get(&self.layouts[layer]).is_some_and(|own| own.with_id(id).next().is_some())
    }

    pub(crate) fn remove(&mut self, layer: usize, rule: usize, removal: Removal) {
        let layout = self.layouts[layer];
        self.rule_mut(layer, rule).removed.entry(layout).or_default().insert(removal);
    }

    /// Undoes a removal, and returns whether there was one.
    pub(crate) fn restore(&mut self, layer: usize, rule: usize, removal: Removal) -> bool {
        let layout = self.layouts[layer];
        let was_filed = self.rule_mut(layer, rule).removed.get_mut(&layout).is_some_and(|own| own.remove(removal));
        self.world.unfiled_removals.get_mut(&layout).is_some_and(|own| own.remove((removal.0, 0))) || was_filed
    }

    fn layout_for(&self, layer: usize, id: PieceId) -> Layout {
        if id.is_scattered() { self.layouts[layer] } else { PLANTED }
    }

    /// The record of a piece, if it has one. A scattered piece that was removed once, and does not grow back, needs none.
    pub(crate) fn harvest(&self, layer: usize, rule: usize, piece: Removal) -> Option<Harvest> {
        self.world.layers[layer][rule].harvests.get(&self.layout_for(layer, piece.0))?.get(piece)
    }

    /// Puts a piece in that state. With `is_shared`, it is kept even once the piece is back, to outrank an older delta.
    pub(crate) fn set_harvest(&mut self, layer: usize, rule: usize, piece: Removal, harvest: Harvest, is_shared: bool) {
        self.world.is_shared |= is_shared;
        let (is_standing, is_scattered) = (harvest.stage() == Stage::Standing, piece.0.is_scattered());
        if is_scattered {
            self.restore(layer, rule, piece);
            (!is_standing).then(|| self.remove(layer, rule, piece));
        }
        let is_unplanted = !is_scattered && !piece.0.is_placed_by_hand() && self.planted(piece.0).is_none();
        let is_forgotten = !self.world.is_shared && (is_standing || is_unplanted);
        let is_needed = !(is_forgotten || harvest.version == 0 || is_scattered && harvest == Harvest::REMOVED);
        let layout = self.layout_for(layer, piece.0);
        self.rule_mut(layer, rule).harvests.entry(layout).or_default().set(piece, is_needed.then_some(harvest));
    }

    /// A rule's pieces that were removed at `time` or before. A removal with no record counts as made at time 0.
    pub(crate) fn removed_by(&self, layer: usize, rule: usize, time: f64) -> impl Iterator<Item = Removal> {
        let (own, layout) = (&self.world.layers[layer][rule], self.layouts[layer]);
        let timed = [layout, PLANTED].into_iter().filter_map(|key| own.harvests.get(&key));
        let (removed, known) = (own.removed.get(&layout), own.harvests.get(&layout));
        let untimed = removed.filter(|all| time >= 0.0 && all.len() > known.map_or(0, |own| own.removed_count()));
        let untimed = untimed
            .into_iter()
            .flat_map(Removals::iter)
            .filter(move |&piece| known.and_then(|own| own.get(piece)).is_none());
        timed.flat_map(move |own| own.removed_by(time)).chain(untimed)
    }

    /// The removals from a layer that came from version 1 of the format, and whose rule is not known yet.
    pub(crate) fn unfiled_removals(&self, layer: usize) -> impl Iterator<Item = PieceId> {
        self.world.unfiled_removals.get(&self.layouts[layer]).into_iter().flat_map(Removals::iter).map(|own| own.0)
    }

    /// The serial number of the next piece that `author` plants. Each has numbers of their own, so no two pick the same id.
    pub(crate) fn next_serial(&self, author: u8) -> u32 {
        let (next, authors) = (self.world.last_serial + 1, limits::AUTHOR.max as u32);
        if author == 0 { next } else { next + u32::from(author).wrapping_sub(next) % authors }
    }

    /// Adds a piece unless it is there already, and returns its id.
    pub(crate) fn plant(&mut self, index: VariantIndex, serial: u32, planted: Planted) -> Result<PieceId, String> {
        planted.check()?;
        if self.planted(planted.id(serial)).is_some() {
            return Ok(planted.id(serial));
        } else if self.planted_count >= limits::PLANTED_PIECES || !(1..1 << SERIAL_BITS).contains(&serial) {
            return Err(format!("there can be at most {} planted pieces", limits::PLANTED_PIECES));
        }
        let variant = self.rule_mut(index.layer, index.rule).variants.get_mut(index.variant);
        let id = variant.ok_or("its rule has no such variant")?.1.insert(serial, planted);
        (self.world.last_serial, self.planted_count) = (self.world.last_serial.max(serial), self.planted_count + 1);
        self.largest_scale = self.largest_scale.max(planted.scale);
        Ok(id)
    }

    /// Forgets a planted piece.
    pub(crate) fn unplant(&mut self, id: PieceId) {
        if let Some((VariantIndex { layer, rule, variant }, _)) = self.planted(id) {
            self.rule_mut(layer, rule).variants[variant].1.remove(id);
            self.planted_count -= 1;
        }
    }

    fn plantings_of(&self, layer: usize) -> impl Iterator<Item = (VariantIndex, &Plantings)> {
        let rules = self.world.layers[layer].iter().enumerate().take_while(|_| self.planted_count > 0);
        rules.flat_map(move |(rule, own)| {
            let index = move |variant| VariantIndex { layer, rule, variant };
            own.variants.iter().enumerate().map(move |(variant, (_, planted))| (index(variant), planted))
        })
    }

    /// The planted piece with that id, unless it is dormant.
    pub(crate) fn planted(&self, id: PieceId) -> Option<(VariantIndex, Planted)> {
        let mut all =
            (0..self.layouts.len()).take_while(|_| id.address().is_none()).flat_map(|own| self.plantings_of(own));
        all.find_map(|(index, planted)| Some((index, *planted.get(id)?)))
    }

    /// A layer's planted pieces whose pivots are in `rect`, in order of id.
    pub(crate) fn planted_in(&self, layer: usize, rect: Rect) -> Vec<(PieceId, VariantIndex, Planted)> {
        let all = self.plantings_of(layer);
        let mut all: Vec<_> =
            all.flat_map(|(index, own)| own.within(rect).map(move |(id, &at)| (id, index, at))).collect();
        all.sort_unstable_by_key(|planted| planted.0);
        all
    }
}
