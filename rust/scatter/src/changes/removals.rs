//! Sets of removed pieces.

use std::sync::Arc;

use imbl::OrdMap;

use crate::piece_id::PieceId;
use crate::rules::Layer;

/// Ids that differ only in these low bits share a chunk, which is 256 sites of one row. An edit copies one chunk.
const CHUNK_BITS: u32 = 15;

/// A removed piece's id, and a hash that identifies the member of a group. The hash is 0 for a piece on its own.
pub type Removal = (PieceId, u32);

/// A layer's key and the bits of its spacing. With another key or spacing, the same id is another place.
pub(super) type Layout = (u8, u64);

/// The layout under which the harvests of pieces that were planted or placed by hand are filed. No layer has its key.
pub(super) const PLANTED: Layout = (0, 0);

pub(super) fn layout_of(layer: &Layer) -> Layout {
    (layer.key, layer.spacing.to_bits())
}

/// Removals from one layout of a layer. A copy is cheap.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Removals {
    chunks: OrdMap<u64, Arc<Vec<Removal>>>,
    len: usize,
}

fn chunk_of(id: PieceId) -> u64 {
    id.0 >> CHUNK_BITS
}

impl Removals {
    pub fn len(&self) -> usize {
        self.len
    }

    /// In order of id.
    pub fn iter(&self) -> impl Iterator<Item = Removal> {
        self.chunks.values().flat_map(|chunk| chunk.iter().copied())
    }

    /// The removals with this id. There are several if updates to a group have given the id to other members.
    #[inline]
    pub fn with_id(&self, id: PieceId) -> impl Iterator<Item = &Removal> {
        let chunk = self.chunks.get(&chunk_of(id)).map_or(&[][..], |chunk| chunk);
        chunk[chunk.partition_point(|removal| removal.0 < id)..].iter().take_while(move |removal| removal.0 == id)
    }

    pub fn insert(&mut self, removal: Removal) {
        let chunk = Arc::make_mut(self.chunks.entry(chunk_of(removal.0)).or_default());
        if let Err(place) = chunk.binary_search(&removal) {
            chunk.insert(place, removal);
            self.len += 1;
        }
    }

    /// Returns whether the removal was in the set.
    pub fn remove(&mut self, removal: Removal) -> bool {
        let Some(chunk) = self.chunks.get_mut(&chunk_of(removal.0)) else { return false };
        let Ok(place) = chunk.binary_search(&removal) else { return false };
        Arc::make_mut(chunk).remove(place);
        self.len -= 1;
        true
    }
}
