//! One node's map from pieces to what it has uploaded for them.

use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;
use strewn_geometry::LazyPiece;

/// Keyed by a piece and the index of one of its LODs or shapes.
pub struct PieceCache<T> {
    /// The weak pointer keeps the piece's address from being reused.
    entries: FxHashMap<(*const LazyPiece, usize), (Weak<LazyPiece>, T)>,
}

impl<T> Default for PieceCache<T> {
    fn default() -> Self {
        Self { entries: FxHashMap::default() }
    }
}

impl<T> PieceCache<T> {
    pub fn get(&self, piece: &Arc<LazyPiece>, index: usize) -> Option<&T> {
        self.entries.get(&(Arc::as_ptr(piece), index)).map(|(_, value)| value)
    }

    pub fn get_mut(&mut self, piece: &Arc<LazyPiece>, index: usize) -> Option<&mut T> {
        self.entries.get_mut(&(Arc::as_ptr(piece), index)).map(|(_, value)| value)
    }

    pub fn insert(&mut self, piece: &Arc<LazyPiece>, index: usize, value: T) {
        self.entries.insert((Arc::as_ptr(piece), index), (Arc::downgrade(piece), value));
    }

    /// Takes out the entries of pieces that no rule or recipe holds any more.
    pub fn take_unused(&mut self) -> impl Iterator<Item = T> {
        self.entries.extract_if(|_, (piece, _)| piece.strong_count() == 0).map(|(_, (_, value))| value)
    }

    /// Drops the entries of pieces that no rule or recipe holds any more.
    pub fn forget_unused(&mut self) {
        self.entries.retain(|_, (piece, _)| piece.strong_count() > 0);
    }
}
