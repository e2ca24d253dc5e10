//! A spatial index of rectangles that is cheap to copy: a hierarchical loose grid in a persistent ordered map.
//!
//! An item is stored once, in the cell that holds its low corner, on the finest level whose cells are as large as the
//! item. A copy shares all nodes with the original, and an edit copies one path through the map.

use glam::{DVec2, IVec2};
use imbl::OrdMap;
use imbl::ordmap::DiffItem;
use strewn_geometry::Rect;

/// Cell size of level 0, in metres. Each further level's cells are four times as wide.
const FINEST_CELL: f64 = 16.0;
/// This level's cells hold any rectangle that `f32` can describe.
const LAST_LEVEL: u8 = 63;
/// Cell coordinates are clamped to this range, so that stepping to the next row cannot overflow.
const MAX_CELL: i32 = 1 << 30;

/// The field order is the map's sort order: level, row, column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    level: u8,
    z: i32,
    x: i32,
    id: u64,
}

fn cell_size(level: u8) -> f64 {
    FINEST_CELL * (1_u128 << (2 * level)) as f64
}

fn cell_at(level: u8, at: DVec2) -> IVec2 {
    (at / cell_size(level)).floor().as_ivec2().clamp(IVec2::splat(-MAX_CELL), IVec2::splat(MAX_CELL))
}

impl Key {
    fn new(id: u64, bounds: Rect) -> Self {
        let level = (0..LAST_LEVEL).find(|&level| bounds.size().max_element() <= cell_size(level));
        let level = level.unwrap_or(LAST_LEVEL);
        let cell = cell_at(level, bounds.min);
        Self { level, z: cell.y, x: cell.x, id }
    }

    fn start_of_level(level: u8) -> Self {
        Self { level, z: i32::MIN, x: i32::MIN, id: 0 }
    }

    /// Where a search for `rect` goes on, or None if this key's cell can hold a result.
    fn skip_target(self, rect: Rect) -> Option<Self> {
        let (first, last) = (cell_at(self.level, rect.min) - 1, cell_at(self.level, rect.max));
        let start_of_row = |z| Self { z, x: first.x, id: 0, ..self };
        if self.z > last.y {
            Some(Self::start_of_level(self.level + 1))
        } else if self.z < first.y || self.x < first.x {
            Some(start_of_row(self.z.max(first.y)))
        } else {
            (self.x > last.x).then(|| start_of_row(self.z + 1))
        }
    }
}

/// Items, each with an id and bounds.
#[derive(Clone, Debug, PartialEq)]
pub struct SpatialIndex<T: Clone>(OrdMap<Key, (Rect, T)>);

impl<T: Clone> Default for SpatialIndex<T> {
    fn default() -> Self {
        Self(OrdMap::new())
    }
}

impl<T: Clone> SpatialIndex<T> {
    /// Adds an item. The id must be unique.
    pub fn insert(&mut self, id: u64, bounds: Rect, item: T) {
        self.0.insert(Key::new(id, bounds), (bounds, item));
    }

    /// Removes the item that was inserted with this id and these bounds.
    pub fn remove(&mut self, id: u64, bounds: Rect) {
        self.0.remove(&Key::new(id, bounds));
    }

    /// The item that was inserted with this id and these bounds.
    pub fn get(&self, id: u64, bounds: Rect) -> Option<&T> {
        self.0.get(&Key::new(id, bounds)).map(|(_, item)| item)
    }

    /// Whether it has no item.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The items whose id and bounds only one of the two has. What they share by copying is skipped, not visited.
    pub fn in_only_one<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a T>
    where
        T: PartialEq,
    {
        self.0.diff(&other.0).filter_map(|difference| match difference {
            DiffItem::Add(_, (_, item)) | DiffItem::Remove(_, (_, item)) => Some(item),
            DiffItem::Update { .. } => None,
        })
    }

    /// The items whose bounds overlap or touch `rect`, in no useful order. Items elsewhere are skipped, not visited.
    pub fn touching(&self, rect: Rect) -> Vec<&T> {
        let (mut found, mut next) = (Vec::new(), Some(Key::start_of_level(0)).filter(|_| !self.0.is_empty()));
        while let Some(start) = next.take() {
            for (key, (bounds, item)) in self.0.range(start..) {
                next = key.skip_target(rect);
                if next.is_some() {
                    break;
                } else if bounds.min.cmple(rect.max).all() && bounds.max.cmpge(rect.min).all() {
                    found.push(item);
                }
            }
        }
        found
    }
}
