//! Pieces that a designer has placed and erased. They belong to the scene, so a game's changes apply on top of them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use strewn_geometry::Rect;

use super::{EditedPlace, PieceId, Placer};
use crate::changes::{Planted, VariantIndex};
use crate::limits;
use crate::spatial_index::SpatialIndex;

/// One piece that was placed by hand. It does not show while the rules lack its layer or its rule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HandPiece {
    /// The key of its layer.
    pub layer: u8,
    /// The key of its rule.
    pub rule: u32,
    /// Wraps round at the rule's number of variants.
    pub variant: usize,
    /// Its height is from the ground, so that it follows the terrain.
    pub pose: Planted,
}

/// All of one scatter's.
#[derive(Default)]
pub struct HandEdits {
    erased: BTreeSet<PieceId>,
    placed: BTreeMap<PieceId, HandPiece>,
    by_position: SpatialIndex<PieceId>,
    largest_scale: f32,
}

impl HandEdits {
    /// Refuses a placed piece whose id is not in [`PieceId::BY_HAND`], or whose pose is past a limit.
    pub fn new(erased: BTreeSet<PieceId>, placed: BTreeMap<PieceId, HandPiece>) -> Result<Self, String> {
        let mut edits = Self { erased, ..Self::default() };
        if placed.len() > limits::PLANTED_PIECES {
            return Err(format!("there can be at most {} placed pieces", limits::PLANTED_PIECES));
        }
        for (id, piece) in &placed {
            if !id.is_placed_by_hand() {
                return Err(format!("a placed piece's id cannot be {}: it must be in {:?}", id.0, PieceId::BY_HAND));
            }
            piece.pose.check().map_err(|error| format!("of the piece {}, {error}", id.0))?;
            edits.by_position.insert(id.0, Rect::around(piece.pose.at(), 0.0), *id);
            edits.largest_scale = edits.largest_scale.max(piece.pose.scale);
        }
        Ok(Self { placed, ..edits })
    }

    #[inline]
    pub(super) fn is_erased(&self, id: PieceId) -> bool {
        !self.erased.is_empty() && self.erased.contains(&id)
    }
}

impl Placer {
    /// Replaces the hand edits, and returns where the pieces differ.
    pub fn set_hand_edits(&mut self, new: Arc<HandEdits>) -> Vec<EditedPlace> {
        let old = std::mem::replace(&mut self.hand_edits, new.clone());
        let only_in = |own: &HandEdits, other: &HandEdits| {
            let changed = own.placed.iter().filter(|&(id, piece)| other.placed.get(id) != Some(piece));
            Vec::from_iter(
                changed
                    .filter_map(|(_, piece)| Some((self.index_of(piece)?.layer, Rect::around(piece.pose.at(), 0.01)))),
            )
        };
        let erased = old.erased.symmetric_difference(&new.erased).filter_map(|&id| self.home_of(id));
        erased.chain(only_in(&old, &new)).chain(only_in(&new, &old)).collect()
    }

    fn index_of(&self, piece: &HandPiece) -> Option<VariantIndex> {
        let layer = self.layers().position(|own| own.key == piece.layer)?;
        let rule = self.layer(layer).rules.iter().position(|own| own.key == piece.rule)?;
        let variants = &self.layer(layer).rules[rule].variants;
        let variant = piece.variant.checked_rem(variants.len())?;
        // A group has no mesh of its own.
        variants[variant].members.is_empty().then_some(VariantIndex { layer, rule, variant })
    }

    /// The piece with that id that a game has planted, or that was placed by hand.
    pub(super) fn planted(&self, id: PieceId) -> Option<(VariantIndex, Planted)> {
        let Some(piece) = self.hand_edits.placed.get(&id) else { return self.changes.planted(id) };
        let mut pose = piece.pose;
        pose.origin[1] += self.terrain().height_if_read(pose.at()).unwrap_or(0.0);
        Some((self.index_of(piece)?, pose))
    }

    /// A layer's pieces that were placed by hand in `rect`, in order of id.
    pub(super) fn placed_by_hand_in(&self, layer: usize, rect: Rect) -> Vec<(PieceId, VariantIndex, Planted)> {
        let is_wanted = |piece: &HandPiece| piece.layer == self.layer(layer).key && rect.contains(piece.pose.at());
        let near = self.hand_edits.by_position.touching(rect).into_iter().copied();
        let ids: BTreeSet<PieceId> = near.filter(|id| is_wanted(&self.hand_edits.placed[id])).collect();
        ids.into_iter().filter_map(|id| self.planted(id).map(|(index, pose)| (id, index, pose))).collect()
    }

    /// No piece that is planted or placed by hand has a greater scale.
    pub(super) fn largest_planted_scale(&self) -> f32 {
        self.changes.largest_scale.max(self.hand_edits.largest_scale)
    }
}
