//! Enter and leave events for announced pieces. Each enter is followed by exactly one leave.

use std::collections::{BTreeMap, BTreeSet};

use strewn_geometry::Hash;

use crate::place::{PieceId, Placed, Placer};

/// A piece's id, with a hash of what it is and where. After an edit an id may name another piece, which then enters anew.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AnnouncedPiece {
    /// Its id.
    pub id: PieceId,
    pub(crate) hash: u64,
}

impl AnnouncedPiece {
    /// For one of `placer`'s pieces.
    pub fn new(placer: &Placer, Placed { candidate, origin, turn, .. }: &Placed) -> Self {
        let names = [
            &placer.layer(candidate.layer).name,
            &placer.rule(candidate).name,
            placer.member_name(candidate).unwrap_or(""),
        ];
        let numbers = turn.to_array().into_iter().chain([candidate.scale]).map(|number| number.to_bits().into());
        let numbers = numbers.chain(origin.to_array().map(f64::to_bits)).chain([candidate.variant as u64]);
        let all = numbers.chain(names.map(|name| crc32fast::hash(name.as_bytes()).into()));
        Self { id: candidate.id, hash: all.fold(Hash::new(0), Hash::with).bits() }
    }
}

/// What the game is told next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProximityEvent {
    /// Call [`ProximityEvents::confirm`] if the game is told of it.
    Entered(AnnouncedPiece),
    /// A piece that the game was told of has gone.
    Left(PieceId),
}

/// Which announced pieces are near a collision source, and which of those the game has been told of.
#[derive(Default)]
pub struct ProximityEvents {
    /// How many shown cells hold each piece. It is two for the moment that one cell replaces another.
    near: BTreeMap<AnnouncedPiece, usize>,
    told: BTreeMap<PieceId, AnnouncedPiece>,
    entering: BTreeSet<AnnouncedPiece>,
    leaving: BTreeSet<AnnouncedPiece>,
    /// Pieces that leave although they are still near.
    dismissed: Vec<PieceId>,
}

impl ProximityEvents {
    /// Call when a cell with these `pieces` is shown or hidden.
    pub fn set_shown(&mut self, pieces: &[AnnouncedPiece], is_shown: bool) {
        for &piece in pieces {
            let count = self.near.remove(&piece).unwrap_or(0).saturating_add_signed(if is_shown { 1 } else { -1 });
            self.near.extend((count > 0).then_some((piece, count)));
            if count > 0 { &mut self.entering } else { &mut self.leaving }.insert(piece);
        }
    }

    /// Makes every piece leave, and those that are near enter again.
    pub fn restart(&mut self) {
        self.dismissed.extend(std::mem::take(&mut self.told).into_keys());
        self.entering.extend(self.near.keys());
    }

    /// Upper bound on pending enter and leave events.
    pub fn pending(&self) -> usize {
        self.entering.len() + self.leaving.len() + self.dismissed.len()
    }

    /// The next piece that has left.
    pub fn next_leave(&mut self) -> Option<PieceId> {
        self.dismissed.pop().or_else(|| {
            let has_left =
                |piece: &AnnouncedPiece| !self.near.contains_key(piece) && self.told.get(&piece.id) == Some(piece);
            let piece = std::iter::from_fn(|| self.leaving.pop_first()).find(has_left)?;
            self.told.remove(&piece.id).map(|piece| piece.id)
        })
    }

    /// The next event. A piece leaves before another with its id enters.
    pub fn next_event(&mut self) -> Option<ProximityEvent> {
        self.next_leave().map(ProximityEvent::Left).or_else(|| {
            let is_new =
                |piece: &AnnouncedPiece| self.near.contains_key(piece) && self.told.get(&piece.id) != Some(piece);
            let piece = std::iter::from_fn(|| self.entering.pop_first()).find(is_new)?;
            let Some(old) = self.told.remove(&piece.id) else { return Some(ProximityEvent::Entered(piece)) };
            // The piece has moved to another cell, and its old cell has not been rebuilt yet.
            self.entering.insert(piece);
            Some(ProximityEvent::Left(old.id))
        })
    }

    /// Notes that the game has been told that `piece` entered.
    pub fn confirm(&mut self, piece: AnnouncedPiece) {
        self.told.insert(piece.id, piece);
    }
}
