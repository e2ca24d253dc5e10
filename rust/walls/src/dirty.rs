//! Which tiles must be planned again, and in what order.
//!
//! A small edit is taken whole and ahead of the backlog, so it shows soon and in one frame. A large edit joins the backlog, which is
//! taken a square at a time.

use std::collections::{BTreeMap, BTreeSet};

use glam::IVec2;
use strewn_tiles::Player;
use strewn_tiles::walls::Walls;

/// Tiles along the side of a square, which is the unit of batching and of updating.
pub const SQUARE: i32 = 12;
/// An edit that touches at most this many squares is shown in one frame.
pub const MOST_SQUARES_TOGETHER: usize = 16;

/// A square's coordinates.
pub type Square = [i32; 2];

pub fn square_of(tile: IVec2) -> Square {
    tile.div_euclid(IVec2::splat(SQUARE)).to_array()
}

/// The dirty rectangle in one square.
pub struct Region {
    min: IVec2,
    max: IVec2,
    /// Tiles whose walls should fall to pieces.
    pub destroyed: Vec<IVec2>,
}

impl Region {
    pub fn tiles(&self) -> impl Iterator<Item = IVec2> {
        (self.min.y..=self.max.y).flat_map(|z| (self.min.x..=self.max.x).map(move |x| IVec2::new(x, z)))
    }
}

/// Tiles whose look may have changed.
#[derive(Default)]
pub struct DirtyTiles {
    squares: BTreeMap<Square, Region>,
    players: BTreeSet<Player>,
}

impl DirtyTiles {
    /// Marks a tile that has been edited, and the neighbours whose look depends on it.
    pub fn mark(&mut self, tile: IVec2) {
        let (min, max) = (tile - Walls::INFLUENCE, tile + Walls::INFLUENCE);
        let (first, last) = (square_of(min), square_of(max));
        for square in (first[0]..=last[0]).flat_map(|x| (first[1]..=last[1]).map(move |z| [x, z])) {
            let corner = IVec2::from(square) * SQUARE;
            self.merge(square, Region { min: min.max(corner), max: max.min(corner + SQUARE - 1), destroyed: vec![] });
        }
    }

    /// Marks a tile whose wall should fall to pieces when it is taken away.
    pub fn mark_destroyed(&mut self, tile: IVec2) {
        self.merge(square_of(tile), Region { min: tile, max: tile, destroyed: vec![tile] });
    }

    /// Marks all that a player owns, after a change of tier.
    pub fn mark_player(&mut self, player: Player) {
        self.players.insert(player);
    }

    /// Whether no tile is marked.
    pub fn is_empty(&self) -> bool {
        self.squares.is_empty() && self.players.is_empty()
    }

    pub(crate) fn take_players(&mut self) -> BTreeSet<Player> {
        std::mem::take(&mut self.players)
    }

    pub(crate) fn mark_square(&mut self, square: Square) {
        let min = IVec2::from(square) * SQUARE;
        self.merge(square, Region { min, max: min + SQUARE - 1, destroyed: vec![] });
    }

    fn merge(&mut self, square: Square, new: Region) {
        let region = self.squares.entry(square).or_insert(Region { destroyed: vec![], ..new });
        (region.min, region.max) = (region.min.min(new.min), region.max.max(new.max));
        region.destroyed.extend(new.destroyed);
    }

    fn append(&mut self, other: Self) {
        other.squares.into_iter().for_each(|(square, region)| self.merge(square, region));
    }
}

/// Edits that wait to be shown.
#[derive(Default)]
pub struct EditQueue {
    small_edits: DirtyTiles,
    backlog: DirtyTiles,
    /// The backlog is taken round robin from here, so a square that keeps changing starves no other.
    cursor: Square,
    is_backlogs_turn: bool,
}

impl EditQueue {
    pub fn push(&mut self, edit: DirtyTiles) {
        if edit.squares.len() > MOST_SQUARES_TOGETHER {
            return self.backlog.append(edit);
        }
        let added = edit.squares.keys().filter(|square| !self.small_edits.squares.contains_key(*square)).count();
        if self.small_edits.squares.len() + added > MOST_SQUARES_TOGETHER {
            self.backlog.append(std::mem::take(&mut self.small_edits));
        }
        self.small_edits.append(edit);
    }

    /// The next squares to show together. Small edits and the backlog take turns.
    pub fn pop(&mut self) -> Option<BTreeMap<Square, Region>> {
        if !self.small_edits.is_empty() && (self.backlog.is_empty() || !self.is_backlogs_turn) {
            self.is_backlogs_turn = true;
            let mut edits = std::mem::take(&mut self.small_edits);
            let overlap: Vec<_> =
                edits.squares.keys().filter_map(|square| self.backlog.squares.remove_entry(square)).collect();
            overlap.into_iter().for_each(|(square, region)| edits.merge(square, region));
            return Some(edits.squares);
        }
        // A square that a small edit has touched waits for that edit, or the edit would show in two parts.
        let squares = self.backlog.squares.range(self.cursor..).chain(self.backlog.squares.range(..self.cursor));
        let next = squares.map(|(&square, _)| square).find(|square| !self.small_edits.squares.contains_key(square));
        self.is_backlogs_turn = false;
        let Some(square) = next else { return if self.small_edits.is_empty() { None } else { self.pop() } };
        self.cursor = [square[0], square[1] + 1];
        Some(self.backlog.squares.remove_entry(&square).into_iter().collect())
    }

    pub fn is_empty(&self) -> bool {
        self.small_edits.is_empty() && self.backlog.is_empty()
    }
}
