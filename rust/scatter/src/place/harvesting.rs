//! Removing pieces, what they leave behind, their growing back, and the same edits from other players.

use strewn_geometry::Rect;

use super::{Candidate, Choice, PieceId, Placed, Placer};
use crate::changes::{Delta, Edit, EditKind, Harvest, OtherSeed, Planted, Removal, Stage, VariantIndex};
use crate::rules::Radii;

/// Where a piece has changed: the index of its layer, and a rectangle that holds its pivot.
pub type EditedPlace = (usize, Rect);

impl Placer {
    fn harvest(&self, layer: usize, rule: usize, piece: Removal) -> Harvest {
        let is_removed = || {
            piece.0.is_scattered()
                && (self.changes.is_removed(layer, rule, piece.0, || piece.1)
                    || self.changes.is_unfiled(layer, piece.0))
        };
        self.changes
            .harvest(layer, rule, piece)
            .unwrap_or_else(|| if is_removed() { Harvest::REMOVED } else { Harvest::default() })
    }

    /// What stands in place of `candidate`, which has been removed.
    pub(super) fn remains(&self, candidate: &Candidate) -> Option<Candidate> {
        let Candidate { layer, rule: old, id, hash, .. } = *candidate;
        let (lattice, rule) = (&self.lattices[layer], self.lattices[layer].remains[old]?);
        (self.harvest(layer, old, self.removal(layer, old, id)).stage() != Stage::Cleared).then_some(())?;
        let variant = candidate.choose(Choice::Variant).index(lattice.groups[rule].choices());
        let (footprint, [least, most]) =
            (&lattice.pose(rule, variant, hash).footprint, lattice.layer.rules[rule].scale);
        // A stump is as wide as its tree, as far as its rule allows.
        let fitting = Some(candidate.radii.block / footprint.block_radius).filter(|scale| scale.is_normal());
        let scale = fitting.unwrap_or(candidate.scale).clamp(least, most);
        let radii = Radii { clear: footprint.clear_radius * scale, block: footprint.block_radius * scale };
        Some(Candidate { rule, variant, scale, radii, ..*candidate })
    }

    pub(super) fn planted_or_remains(&self, id: PieceId, index: VariantIndex, planted: Planted) -> Option<Placed> {
        let placed = self.grown(id, index, planted);
        if self.harvest(index.layer, index.rule, (id, 0)).stage() == Stage::Standing {
            return Some(placed);
        }
        let Candidate { rule, variant, scale, .. } = self.remains(&placed.candidate)?;
        Some(self.grown(id, VariantIndex { rule, variant, ..index }, Planted { scale, ..planted }))
    }

    /// The layer and the rule of the piece with that id, whether or not it is standing.
    fn owner(&self, id: PieceId) -> Option<(usize, usize)> {
        let planted = self.planted(id).map(|(index, _)| (index.layer, index.rule));
        planted.or_else(|| {
            self.slot_of(id).and_then(|(lattice, slot)| self.claim(lattice, slot)).map(|own| (own.layer, own.rule))
        })
    }

    pub(super) fn note_edit(&mut self, layer: usize, rule: usize, kind: EditKind) {
        let edit = Edit { rule: (self.layer(layer).key, self.layer(layer).rules[rule].key), kind };
        self.editor.edits.extend((self.editor.author > 0).then_some(edit));
    }

    fn place_of(&self, layer: usize, id: PieceId) -> Option<EditedPlace> {
        let planted = self.planted(id).map(|(_, planted)| (layer, Rect::around(planted.at(), 0.01)));
        planted.or_else(|| self.home_of(id))
    }

    fn set_harvest(&mut self, layer: usize, rule: usize, piece: Removal, harvest: Harvest, is_shared: bool) {
        let can_return =
            self.lattices[layer].remains[rule].is_some() || self.layer(layer).rules[rule].regrow_time > 0.0;
        if harvest.stage() != Stage::Standing && !can_return {
            self.changes.unplant(piece.0);
        }
        self.changes.set_harvest(layer, rule, piece, harvest, is_shared);
    }

    /// Moves the piece with that id on to the `next` state, if there is one.
    fn edit_harvest(&mut self, id: PieceId, next: impl FnOnce(Harvest, f64) -> Option<Harvest>) -> Option<()> {
        let (layer, rule) = self.owner(id)?;
        let (piece, regrows) = (self.removal(layer, rule, id), self.layer(layer).rules[rule].regrow_time > 0.0);
        let harvest = next(self.harvest(layer, rule, piece), if regrows { self.editor.clock + 0.0 } else { 0.0 })?;
        self.set_harvest(layer, rule, piece, harvest, self.editor.author > 0);
        self.note_edit(layer, rule, EditKind::Harvest(id.0, harvest));
        Some(())
    }

    /// Removes a piece, and returns it. Its rule's remains take its id, and are removed in their turn.
    pub fn remove(&mut self, id: PieceId) -> Option<Placed> {
        let placed = self.find(id)?;
        self.edit_harvest(id, |old, time| Some(old.removed(time))).map(|()| placed)
    }

    /// Undoes a removal, if there was one, and returns the piece if it is in the world again.
    pub fn restore(&mut self, id: PieceId) -> Option<Placed> {
        self.edit_harvest(id, |old, _| (old.stage() != Stage::Standing).then(|| old.restored()))?;
        self.find(id)
    }

    /// Each removed piece whose time has come by `clock`, with its layer and its rule.
    pub fn due_to_regrow(&self, clock: f64) -> impl Iterator<Item = (usize, usize, Removal)> {
        self.layers().enumerate().flat_map(move |(layer, own)| {
            let regrowing = own.rules.iter().enumerate().filter(|(_, rule)| rule.regrow_time > 0.0);
            regrowing.flat_map(move |(rule, own)| {
                // Rounding must not hold back a piece whose time has come exactly.
                let latest = clock * (1.0 + f64::EPSILON * 2.0) - own.regrow_time;
                self.changes.removed_by(layer, rule, latest).map(move |piece| (layer, rule, piece))
            })
        })
    }

    /// Brings those back. Every player's clock does the same, so no edit is noted. It reads no ground. `is_shared` is
    /// whether there are other players.
    pub fn regrow(&mut self, clock: f64, is_shared: bool) -> Vec<EditedPlace> {
        let due: Vec<_> = self.due_to_regrow(clock).collect();
        let regrow = |(layer, rule, piece): (usize, usize, Removal)| {
            self.set_harvest(layer, rule, piece, self.harvest(layer, rule, piece).restored(), is_shared);
            self.place_of(layer, piece.0)
        };
        due.into_iter().filter_map(regrow).collect()
    }

    /// Applies another player's edits, or after an error, none of them. It reads no ground.
    pub fn apply(&mut self, delta: &Delta) -> Result<Vec<EditedPlace>, String> {
        if delta.seed != self.seed {
            return Err(OtherSeed(delta.seed as i64, self.seed as i64).to_string());
        }
        let before = self.changes.clone();
        let places = delta.edits.iter().filter_map(|edit| self.apply_edit(edit).transpose()).collect::<Result<_, _>>();
        places.inspect_err(|_| self.changes = before)
    }

    fn apply_edit(
        &mut self,
        &Edit { rule: (layer_key, rule_key), kind }: &Edit,
    ) -> Result<Option<EditedPlace>, String> {
        let layer = self.layers().position(|own| own.key == layer_key);
        let rule = layer.and_then(|layer| self.layer(layer).rules.iter().position(|own| own.key == rule_key));
        let (layer, rule) =
            layer.zip(rule).ok_or("they name a rule that this world lacks. Every player needs the same rules")?;
        let (id, harvest) = match kind {
            EditKind::Harvest(id, harvest) => (PieceId(id), harvest),
            EditKind::Plant(variant, serial, planted) => {
                let index = VariantIndex { layer, rule, variant: variant.into() };
                (self.changes.plant(index, serial, planted)?, Harvest::default())
            }
        };
        if !harvest.is_valid() || id.address().is_some_and(|address| address.layer_key != layer_key) {
            return Err("a removal has no time or no piece".into());
        }
        let (piece, place) = (self.removal(layer, rule, id), self.place_of(layer, id));
        let known = self.harvest(layer, rule, piece);
        // A piece whose removal arrived first goes again at once.
        self.set_harvest(layer, rule, piece, if harvest.outranks(known) { harvest } else { known }, true);
        Ok(place)
    }
}
