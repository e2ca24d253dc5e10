//! Sets of removed pieces.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::place::PieceId;
use crate::rules::Layer;

/// Ids that differ only in these low bits share a chunk, which is eight rows of sites. An edit copies one chunk.
const CHUNK_BITS: u32 = 30;

/// A removed piece's id, and a hash of which member of its group it was. That is 0 for a piece on its own.
pub(crate) type Removal = (PieceId, u32);

/// A layer's key and the bits of its spacing. With another key or spacing, the same id is another place.
pub(super) type Layout = (u8, u64);

pub(super) fn layout_of(layer: &Layer) -> Layout {
    (layer.key, layer.spacing.to_bits())
}

/// Removals from one layout of a layer. A copy shares the chunks.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Removals(BTreeMap<u64, Arc<Vec<Removal>>>);

impl Removals {
    pub fn len(&self) -> usize {
        self.0.values().map(|chunk| chunk.len()).sum()
    }

    /// In order.
    pub fn iter(&self) -> impl Iterator<Item = Removal> {
        self.0.values().flat_map(|chunk| chunk.iter().copied())
    }

    /// Those with that id. There are several if updates have put other members in its place.
    #[inline]
    pub fn with_id(&self, id: PieceId) -> impl Iterator<Item = &Removal> {
        let chunk = self.0.get(&(id.0 >> CHUNK_BITS)).map_or(&[][..], |chunk| chunk);
        chunk[chunk.partition_point(|removal| removal.0 < id)..].iter().take_while(move |removal| removal.0 == id)
    }

    pub fn insert(&mut self, removal: Removal) {
        let chunk = Arc::make_mut(self.0.entry(removal.0.0 >> CHUNK_BITS).or_default());
        if let Err(place) = chunk.binary_search(&removal) {
            chunk.insert(place, removal);
        }
    }

    /// Says whether it was there.
    pub fn remove(&mut self, removal: Removal) -> bool {
        let Some(chunk) = self.0.get_mut(&(removal.0.0 >> CHUNK_BITS)) else { return false };
        chunk.binary_search(&removal).map(|place| Arc::make_mut(chunk).remove(place)).is_ok()
    }
}
