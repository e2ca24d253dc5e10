//! Which announced pieces are near a collision source, and which of those the game has been told of.

use std::collections::{BTreeMap, BTreeSet};

use strewn_scatter::place::PieceId;

#[derive(Default)]
pub struct Roll {
    /// How many shown cells hold each: two, for the moment that one replaces another.
    near: BTreeMap<PieceId, usize>,
    told: BTreeSet<PieceId>,
    /// Those whose state may differ from what was told.
    unsure: BTreeSet<PieceId>,
    /// Those that were told of in an earlier world.
    leaving: BTreeSet<PieceId>,
}

impl Roll {
    pub(super) fn switch(&mut self, ids: &[PieceId], shown: bool) {
        for &id in ids {
            let count = self.near.remove(&id).unwrap_or(0).saturating_add_signed(if shown { 1 } else { -1 });
            self.near.extend((count > 0).then_some((id, count)));
            self.unsure.insert(id);
        }
    }

    /// The game was not told after all that it had come near.
    pub fn untell(&mut self, id: PieceId) {
        self.told.remove(&id);
    }

    /// Ids may now name other pieces, so all leave, and those that are near come again.
    pub fn retell(&mut self) {
        self.leaving.append(&mut self.told);
        self.unsure.extend(self.near.keys());
    }

    /// There is no more to tell than this.
    pub fn most_news(&self) -> usize {
        self.unsure.len() + self.leaving.len()
    }

    /// A piece that has come near (true) or left. It counts as told.
    pub fn next_news(&mut self) -> Option<(PieceId, bool)> {
        if let Some(id) = self.leaving.pop_first() {
            return Some((id, false));
        }
        std::iter::from_fn(|| self.unsure.pop_first()).find_map(|id| {
            let is_near = self.near.contains_key(&id);
            (if is_near { self.told.insert(id) } else { self.told.remove(&id) }).then_some((id, is_near))
        })
    }
}
