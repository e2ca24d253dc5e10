//! Placement: a pure function of world seed, density, rules, terrain and site.
//!
//! 1. Each slot of each site is jittered over the site's whole square, and the rules compete for it (`site`).
//! 2. A candidate loses to any conflicting candidate of higher priority, whether or not that one survives (`spacing`).
//! 3. Those that are removed, kept out or on earthworks go, and planted pieces are added (`edits`, `hand_edits`). A group becomes its members (`groups`).
//! 4. Survivors are turned, tilted and snapped to the ground (`snap`).
//!
//! Every decision has its own hash, so an edit changes only the sites that it touches and their neighbours in conflict.

mod blocks;
mod claims;
mod conditions;
mod coverage;
mod derived;
mod edits;
mod explain;
mod faces;
mod forest;
mod groups;
mod hand_edits;
mod harvesting;
mod hashes;
mod keep_out;
mod keep_out_index;
mod land;
mod near;
mod on_meshes;
mod patches;
mod quat_lanes;
mod question;
mod rays;
mod site;
mod snap;
mod spacing;

use std::sync::Arc;

use glam::{DVec2, DVec3, Mat3, Quat, Vec3};
use strewn_geometry::{Hash, LazyPiece, Rect, VariantState};
use strewn_runtime::Cancel;

pub use crate::piece_id::{Address, PieceId, SITE_REACH};
use crate::pose::Pose;
use claims::Claims;
pub use derived::Derived;
pub use explain::{Outcome, RuleWeight, Verdict};
pub use faces::Area;
use forest::TreeRule;
pub use forest::{Forest, cover_at_depth, crown, crown_area};
pub use hand_edits::{HandEdits, HandPiece};
pub use harvesting::EditedPlace;
pub use hashes::LayerHashes;
pub use keep_out::{ClippedKeepOut, KeepOut};
pub use keep_out_index::{KeepOutIndex, take_unchanged};
pub use land::{Input, Land, UnknownMap};
pub use patches::{NoiseCache, Patches};
pub use question::{Answer, Question, Refusal};
pub use rays::Hit;
use site::{Lattice, Slot};

use crate::changes::{Changes, Editor};
use crate::limits;
use crate::rules::{Layer, Radii, Rule, Rules, RulesError};
use crate::terrain::{Spot, Terrain};
use strewn_geometry::simd::Instructions;

/// The decisions made for one slot. Stored worlds depend on these numbers.
#[derive(Clone, Copy)]
pub(crate) enum Choice {
    Priority = 0,
    JitterX = 1,
    JitterZ = 2,
    Claim = 3,
    Variant = 4,
    Scale = 5,
    Turn = 6,
    Tilt = 7,
    TiltBearing = 8,
    Tint = 9,
    Sink = 10,
    Thinning = 11,
    SwapDistance = 12,
    Tip = 13,
    TipFace = 14,
    Meat = 15,
    KeepOut = 16,
    Quality = 17,
}

impl Choice {
    /// The roll for this decision, in the slot with that `hash`.
    #[inline(always)]
    fn of(self, hash: Hash) -> Hash {
        hash.rolled(Hash::new(self as u64))
    }
}

/// A slot that a rule has claimed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    /// Its lasting name.
    pub id: PieceId,
    /// Its x and z.
    pub at: DVec2,
    /// The layer's place in [`Placer::layers`].
    pub layer: usize,
    /// The rule's place in that layer.
    pub rule: usize,
    /// The variant's place in that rule.
    pub variant: usize,
    /// Uniform.
    pub scale: f32,
    /// Its turn about Y, as a share of the way from minus to plus half a turn.
    turn: f32,
    /// After scaling.
    pub radii: Radii,
    /// The density above which it is admitted. Less is higher priority.
    threshold: f64,
    hash: Hash,
}

impl Candidate {
    #[inline(always)]
    pub(crate) fn choose(&self, choice: Choice) -> Hash {
        choice.of(self.hash)
    }

    /// Whether a game has planted it.
    #[inline]
    pub fn is_planted(&self) -> bool {
        self.threshold == 0.0 && !self.id.is_scattered()
    }

    /// The same slot, shown as another variant of its rule.
    pub(crate) fn as_variant(&self, variant: usize) -> Self {
        Self { variant, ..*self }
    }
}

/// A piece in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placed {
    /// What it is.
    pub candidate: Candidate,
    /// Its pivot, never above the ground unless it is tipped.
    pub origin: DVec3,
    /// Its turn and tilt.
    pub turn: Quat,
    /// Multiplies its colours.
    pub tint: Vec3,
    /// Where that is between its rule's two tints.
    pub tint_share: f32,
    /// Its stage of the meat, from 0 to 3. Only pieces that can show it do.
    pub meat: f32,
}

impl Placed {
    /// Its turn, tilt and scale.
    pub fn basis(&self) -> Mat3 {
        Mat3::from_quat(self.turn) * self.candidate.scale
    }
}

/// A query would take too long, or too much memory.
#[derive(Debug, thiserror::Error)]
#[error("the area holds at least {count} {unit}, and one query may cover {most}. Ask for less, or for one layer")]
pub struct QueryTooLarge {
    count: usize,
    unit: &'static str,
    most: usize,
}

impl QueryTooLarge {
    fn check(count: usize, unit: &'static str, most: usize) -> Result<(), Self> {
        if count > most { Err(Self { count, unit, most }) } else { Ok(()) }
    }
}

/// [`Placer::margin`] for each of `lattices`, which are coarsest first.
fn margins(lattices: &[Lattice], gap: f32) -> Vec<f64> {
    // The second list is how far from a slot the land matters to its claim.
    let (mut margins, mut claims) = (Vec::<f64>::new(), Vec::new());
    for own in lattices {
        let anchors = own.near.iter().flatten().map(|near| f64::from(near.range[1]) + margins[near.layer]);
        claims.push(anchors.fold(own.map_reach, f64::max));
        let rivals =
            lattices.iter().zip(&claims).map(|(rival, claim)| (own.widest.separation(rival.widest, gap), claim));
        let rivals = rivals.filter(|&(apron, _)| apron > 0.0).map(|(apron, claim)| apron + claim);
        margins.push(own.snap_reach.max(own.spread + rivals.fold(claims[own.rank], f64::max)) + 0.1);
    }
    let with_hosts =
        |own: &Lattice| own.host_layers().map(|host| margins[host] + own.host_reach).fold(margins[own.rank], f64::max);
    lattices.iter().map(with_hosts).collect()
}

/// Everything that placement depends on. A copy is cheap.
#[derive(Clone)]
pub struct Placer {
    land: Land,
    /// Highest rank first.
    lattices: Arc<[Lattice]>,
    hashes: Arc<[LayerHashes]>,
    /// See [`Self::margin`].
    margins: Arc<[f64]>,
    seed: u64,
    density: f64,
    hand_edits: Arc<HandEdits>,
    changes: Changes,
    /// Who makes its next edits, and when.
    pub editor: Editor,
    keep_outs: KeepOutIndex,
    gap: f32,
    meat_map: Option<Input>,
    instructions: Instructions,
}

impl Placer {
    /// Binds `rules` to `land`.
    pub fn new(rules: &Rules, land: impl Into<Land>, seed: u64, density: f64) -> Result<Self, RulesError> {
        let mut land = land.into();
        rules.check()?;
        let mut layers = rules.layers.clone();
        for rule in layers.iter_mut().flat_map(|layer| &mut layer.rules) {
            rule.height = rule.height.above(land.terrain.layout().sea_level, rule.above_sea);
        }
        layers.sort_by(|a, b| b.spacing.total_cmp(&a.spacing).then(a.key.cmp(&b.key)));
        let mut on_meshes = on_meshes::take_rules(&mut layers, land.host.is_some(), seed).into_iter();
        let trees = TreeRule::all(&layers, &land, seed, density);
        land.forest = Some(Forest::new(trees.clone(), &land));
        let lattices = (0..layers.len())
            .map(|rank| Lattice::new(&layers, rank, &land, seed, density, on_meshes.next().unwrap_or_default()));
        let lattices: Arc<[Lattice]> = lattices.collect();
        let mut placer = Self {
            hashes: hashes::layer_hashes(&lattices, &trees, seed, density, rules.gap),
            margins: margins(&lattices, rules.gap).into(),
            lattices,
            seed,
            density,
            hand_edits: Arc::default(),
            changes: Changes::default(),
            editor: Editor::default(),
            keep_outs: KeepOutIndex::default(),
            meat_map: land.input("meat"),
            land,
            gap: rules.gap,
            instructions: Instructions::widest(),
        };
        placer.bind_changes(Changes::new(seed));
        Ok(placer)
    }

    /// The same placer, worked out with other instructions.
    pub fn with_instructions(self, instructions: Instructions) -> Self {
        Self { instructions, ..self }
    }

    /// The world seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Slots for each site.
    pub fn density(&self) -> f64 {
        self.density
    }

    /// The ground.
    pub fn terrain(&self) -> &Arc<Terrain> {
        &self.land.terrain
    }

    /// The ground and its maps.
    pub fn land(&self) -> &Land {
        &self.land
    }

    /// Replaces them with others that are [like](Land::is_like) them.
    pub fn set_land(&mut self, land: Land) {
        assert!(land.is_like(&self.land), "the rules were bound to other names");
        if Arc::ptr_eq(&land.terrain, &self.land.terrain) && Arc::ptr_eq(&land.maps, &self.land.maps) {
            return;
        }
        let forest = self.land.forest.as_ref().map(|old| Forest::new(old.trees.clone(), &land));
        self.land = Land { forest, ..land };
    }

    /// How far from its pivot the land can matter to a piece of `layer`: under its sole, or to the claim of its own slot,
    /// of its group or of a rival.
    pub fn margin(&self, layer: usize) -> f64 {
        self.margins[layer]
    }

    /// Coarsest first.
    pub fn layers(&self) -> impl ExactSizeIterator<Item = &Layer> {
        self.lattices.iter().map(|lattice| &lattice.layer)
    }

    /// The layers on whose pieces some rule of `layer` grows.
    pub fn host_layers(&self, layer: usize) -> impl Iterator<Item = usize> {
        self.lattices[layer].host_layers()
    }

    /// How far from their pivots that may be.
    pub fn host_reach(&self, layer: usize) -> f64 {
        self.lattices[layer].host_reach
    }

    /// The layer at that place in [`Self::layers`].
    pub fn layer(&self, index: usize) -> &Layer {
        &self.lattices[index].layer
    }

    /// The content hashes of the layer at that place in [`Self::layers`].
    pub fn hashes(&self, layer: usize) -> LayerHashes {
        self.hashes[layer]
    }

    /// Whether both have the same rules, seed and density, as far as the pieces and their shapes go.
    pub fn has_same_pieces(&self, other: &Self) -> bool {
        self.hashes.iter().map(|own| own.pieces).eq(other.hashes.iter().map(|own| own.pieces))
    }

    /// The rule that claimed `candidate`.
    pub fn rule(&self, candidate: &Candidate) -> &Rule {
        &self.layer(candidate.layer).rules[candidate.rule]
    }

    /// The piece that `candidate` shows.
    pub fn piece(&self, candidate: &Candidate) -> &Arc<LazyPiece> {
        &self.rule(candidate).variants[candidate.variant]
    }

    /// Every piece that its drawn layers can show, those without meat first, with the id of its material override.
    pub fn drawn_pieces(&self) -> Vec<(Arc<LazyPiece>, Option<i64>)> {
        let rules = || self.layers().filter(|layer| layer.view.distance > 0.0).flat_map(|layer| &layer.rules);
        let stages = [0.0, 2.0, 3.0].into_iter().take(if self.meat_map.is_some() { 3 } else { 1 });
        let all = stages.flat_map(|meat| {
            let reaching = rules().filter(move |rule| meat == 0.0 || rule.chance > 0.0 && rule.meat >= meat);
            reaching.flat_map(move |rule| {
                let single = rule.variants.iter().filter(|piece| piece.members.is_empty());
                single.map(move |piece| {
                    (piece.in_state(VariantState::meat(meat)).clone(), rule.material.map(|own| own.id))
                })
            })
        });
        all.collect()
    }

    /// Rules that name a biome or map that the terrain lacks, and what to do about each.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.lattices.iter().flat_map(|lattice| lattice.warnings.iter().map(String::as_str))
    }

    /// The pieces of one layer whose pivots are in `rect` and that `wanted` accepts: scattered and then planted, each in
    /// order of id.
    ///
    /// After `cancel` the answer is incomplete.
    pub fn place(&self, layer: usize, rect: Rect, cancel: &Cancel, wanted: impl Fn(&Candidate) -> bool) -> Vec<Placed> {
        let standing = self.standing(layer, rect, cancel, &wanted);
        let mut pieces = Vec::with_capacity(standing.len());
        self.snap_all(&standing, |placed| pieces.push(placed));
        let others = self.planted_in(layer, rect).chain(self.on_host(layer, rect, cancel));
        pieces.extend(others.filter(|placed| wanted(&placed.candidate)));
        pieces
    }

    /// The survivors that are not kept out or erased, with the remains of those that are removed.
    fn standing(
        &self,
        layer: usize,
        rect: Rect,
        cancel: &Cancel,
        wanted: impl Fn(&Candidate) -> bool,
    ) -> Vec<Candidate> {
        let wanted = |candidate: &Candidate| wanted(candidate) && !self.hand_edits.is_erased(candidate.id);
        if self.lattices[layer].remains.iter().all(Option::is_none) {
            return self.survivors(layer, rect, cancel, |candidate| wanted(candidate) && !self.is_removed(candidate));
        }
        let shown =
            |candidate: &Candidate| if self.is_removed(candidate) { self.remains(candidate) } else { Some(*candidate) };
        let survivors =
            self.survivors(layer, rect, cancel, |candidate| shown(candidate).is_some_and(|own| wanted(&own)));
        survivors.iter().filter_map(shown).collect()
    }

    /// The pieces and members that win their places, are not kept out, and that `stays` accepts.
    fn survivors(
        &self,
        layer: usize,
        rect: Rect,
        cancel: &Cancel,
        stays: impl Fn(&Candidate) -> bool,
    ) -> Vec<Candidate> {
        let spread = self.lattices[layer].spread;
        let kept_out = self.kept_out(layer, rect.grown(spread));
        if spread == 0.0 {
            return spacing::survivors(self, layer, rect, cancel, |candidate| stays(candidate) && !kept_out(candidate));
        }
        let groups = spacing::survivors(self, layer, rect.grown(spread), cancel, |group| !kept_out(group));
        groups
            .into_iter()
            .flat_map(|group| self.members(group))
            .filter(|own| rect.contains(own.at) && stays(own))
            .collect()
    }

    /// The pieces in `rect` of the layers that `wanted` accepts.
    pub fn query(&self, rect: Rect, wanted: impl Fn(&Layer) -> bool) -> Result<Vec<Placed>, QueryTooLarge> {
        self.query_unless(&Cancel::default(), rect, wanted)
    }

    fn check_slots(&self, rect: Rect, wanted: impl Fn(&Lattice) -> bool) -> Result<(), QueryTooLarge> {
        let Some(rect) = rect.clipped(self.terrain().extent()) else { return Ok(()) };
        let slots: f64 =
            self.lattices.iter().filter(|lattice| wanted(lattice)).map(|lattice| lattice.slots_in(rect)).sum();
        QueryTooLarge::check(slots as usize, "slots", limits::QUERY_SLOTS)
    }

    fn query_unless(
        &self,
        cancel: &Cancel,
        rect: Rect,
        wanted: impl Fn(&Layer) -> bool,
    ) -> Result<Vec<Placed>, QueryTooLarge> {
        self.check_slots(rect, |lattice| wanted(&lattice.layer))?;
        let Some(rect) = rect.clipped(self.terrain().extent()) else { return Ok(Vec::new()) };
        let lattices = || self.lattices.iter().filter(|lattice| wanted(&lattice.layer));
        let mut survivors = Vec::new();
        // Finest first, since a fine layer passes the limit soonest.
        for layer in lattices().rev().map(|lattice| lattice.rank) {
            for block in self.blocks(layer, rect) {
                survivors.extend(self.standing(layer, block, cancel, |_| true));
                QueryTooLarge::check(survivors.len(), "pieces", limits::QUERY_PIECES)?;
            }
        }
        survivors.sort_by_cached_key(|candidate| (candidate.layer, candidate.id));
        let planted = lattices().flat_map(|lattice| self.planted_in(lattice.rank, rect));
        let mut pieces = Vec::with_capacity(survivors.len());
        self.snap_all(&survivors, |placed| pieces.push(placed));
        pieces.extend(planted.chain(lattices().flat_map(|lattice| self.on_host(lattice.rank, rect, cancel))));
        QueryTooLarge::check(pieces.len(), "pieces", limits::QUERY_PIECES).map(|()| pieces)
    }

    /// The piece with that id, if there is one.
    pub fn find(&self, id: PieceId) -> Option<Placed> {
        if let Some((index, planted)) = self.planted(id) {
            return self.planted_or_remains(id, index, planted);
        }
        let (layer, home) = self.home_of(id)?;
        self.place(layer, home, &Cancel::default(), |candidate| candidate.id == id).pop()
    }

    /// The layer of a scattered piece with that id, and ground that holds its pivot, whether or not there is one.
    fn home_of(&self, id: PieceId) -> Option<(usize, Rect)> {
        self.slot_of(id).map(|(lattice, slot)| (lattice.rank, Rect::around(slot.at, lattice.spread + 0.01)))
    }

    /// The slot that a scattered piece's id names, if the density admits it.
    fn slot_of(&self, id: PieceId) -> Option<(&Lattice, Slot)> {
        let address = id.address()?;
        let lattice = self.lattices.iter().find(|lattice| lattice.layer.key == address.layer_key)?;
        Some((lattice, lattice.slot(address.site, address.slot)?))
    }

    /// What the rule that claims `slot` puts there, if any does.
    fn claim(&self, lattice: &Lattice, slot: Slot) -> Option<Candidate> {
        let (mut claims, mut claimed) =
            (Claims::new(self, lattice, Rect::around(slot.at, 0.0), &Cancel::default()), Vec::new());
        claims.push(slot);
        claims.decide(&mut claimed);
        claimed.pop()
    }

    /// Some pieces hold out longer than others, so that stages mingle where the map is changing.
    #[inline(always)]
    fn meat(&self, candidate: &Candidate, spot: &Spot) -> f32 {
        let Some(map) = self.meat_map else { return 0.0 };
        let value = self.land.value(map, spot, candidate.at);
        (value * candidate.choose(Choice::Meat).between(1.0, 1.6)).min(1.0) * self.rule(candidate).meat
    }
}
