//! Enter and leave events for announced pieces. Each enter is followed by exactly one leave.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec2;
use strewn_geometry::{Hash, Rect};

use crate::place::{PieceId, Placed, Placer};
use crate::spatial_index::SpatialIndex;

/// A piece leaves at this many times the radius at which it enters, so that a source on the edge does not make it flicker.
const LEAVING: f64 = 1.1;

/// A piece's id, with a hash of what it is and where. After an edit an id may name another piece, which then enters anew.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AnnouncedPiece {
    /// Its id.
    pub id: PieceId,
    pub(crate) hash: u64,
    /// The bits of its x and z.
    at: [u64; 2],
    /// The bits of the distance within which it is near. At 0 it is near while its cell is shown.
    radius: u32,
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
        let (at, radius) =
            (candidate.at.to_array().map(f64::to_bits), placer.rule(candidate).announce_radius.to_bits());
        Self { id: candidate.id, hash: all.fold(Hash::new(radius.into()), Hash::with).bits(), at, radius }
    }

    /// Its place, and how far from there a source may be.
    fn circle(&self, is_near: bool) -> (DVec2, f64) {
        (
            self.at.map(f64::from_bits).into(),
            f64::from(f32::from_bits(self.radius)) * if is_near { LEAVING } else { 1.0 },
        )
    }

    fn bounds(&self) -> Rect {
        let (at, radius) = self.circle(true);
        Rect::around(at, radius)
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
    /// The same for pieces that have a radius, which are in `near` only while they are in `within`.
    watched: BTreeMap<AnnouncedPiece, usize>,
    by_place: SpatialIndex<AnnouncedPiece>,
    within: BTreeSet<AnnouncedPiece>,
    told: BTreeMap<PieceId, AnnouncedPiece>,
    entering: BTreeSet<AnnouncedPiece>,
    leaving: BTreeSet<AnnouncedPiece>,
    /// Pieces that leave although they are still near.
    dismissed: Vec<PieceId>,
}

/// Counts `piece` once more or once less, and returns whether it is still counted.
fn count(counts: &mut BTreeMap<AnnouncedPiece, usize>, piece: AnnouncedPiece, is_added: bool) -> bool {
    let count = counts.remove(&piece).unwrap_or(0).saturating_add_signed(if is_added { 1 } else { -1 });
    counts.extend((count > 0).then_some((piece, count)));
    count > 0
}

impl ProximityEvents {
    /// Call when a cell with these `pieces` is shown or hidden.
    pub fn set_shown(&mut self, pieces: &[AnnouncedPiece], is_shown: bool) {
        for &piece in pieces {
            if piece.radius == 0 {
                self.set_near(piece, is_shown);
            } else if count(&mut self.watched, piece, is_shown) {
                self.by_place.insert(piece.id.0 ^ piece.hash, piece.bounds(), piece);
            } else {
                self.by_place.remove(piece.id.0 ^ piece.hash, piece.bounds());
            }
        }
    }

    fn set_near(&mut self, piece: AnnouncedPiece, is_near: bool) {
        if count(&mut self.near, piece, is_near) { &mut self.entering } else { &mut self.leaving }.insert(piece);
    }

    /// Call in each frame, with the x and z of every source.
    pub fn follow(&mut self, sources: impl Iterator<Item = DVec2>) {
        let around = |source: DVec2| {
            let is_within = |piece: &&AnnouncedPiece| {
                let (at, radius) = piece.circle(self.within.contains(piece));
                at.distance(source) <= radius
            };
            self.by_place
                .touching(Rect::around(source, 0.001))
                .into_iter()
                .filter(is_within)
                .copied()
                .collect::<Vec<_>>()
        };
        let within: BTreeSet<_> = sources.take_while(|_| !self.watched.is_empty()).flat_map(around).collect();
        let old = std::mem::take(&mut self.within);
        old.symmetric_difference(&within).for_each(|piece| self.set_near(*piece, within.contains(piece)));
        self.within = within;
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
