//! The tiles that a terrain snapshot has loaded: a two-generation cache over a copy-on-write page table.
//!
//! A tile is looked up in the young generation, then promoted from the old one, and only then loaded. A snapshot never
//! loses a tile, so sampling takes no lock. Eviction makes a new snapshot in which the young generation has become the old
//! one. The tiles that nobody has used for a whole generation are freed once no job holds an earlier snapshot.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use glam::UVec2;

/// Loads in one generation, which is about 35 MB of heights. The cache holds two generations, and the tiles in use.
const GENERATION_TILES: usize = 2048;
/// Tiles along a side of a page. The largest terrain has 32 by 32 pages.
const PAGE_SIDE: u32 = 16;

/// What the main thread has read for a tile. The first thread to sample there builds the tile from it.
type SuppliedTile<T> = Arc<LazyLock<Arc<T>, Box<dyn FnOnce() -> Arc<T> + Send>>>;

struct Slot<T> {
    tile: OnceLock<Arc<T>>,
    supplied: OnceLock<SuppliedTile<T>>,
}

impl<T> Default for Slot<T> {
    fn default() -> Self {
        Self { tile: OnceLock::new(), supplied: OnceLock::new() }
    }
}

impl<T> Clone for Slot<T> {
    fn clone(&self) -> Self {
        Self { tile: self.tile.clone(), supplied: self.supplied.clone() }
    }
}

type Page<T> = [Slot<T>; (PAGE_SIDE * PAGE_SIDE) as usize];

/// One generation. Snapshots share the pages that no edit has touched, and see each other's loads there.
struct PageTable<T> {
    size: UVec2,
    pages: Arc<[OnceLock<Arc<Page<T>>>]>,
}

impl<T> Clone for PageTable<T> {
    fn clone(&self) -> Self {
        Self { size: self.size, pages: self.pages.clone() }
    }
}

#[inline(always)]
fn index_in_page(tile: UVec2) -> usize {
    (tile.y % PAGE_SIDE * PAGE_SIDE + tile.x % PAGE_SIDE) as usize
}

/// Every point from `first` to `last`, in rows.
pub(super) fn grid_range([first, last]: [UVec2; 2]) -> impl Iterator<Item = UVec2> {
    (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| UVec2::new(x, z)))
}

impl<T> PageTable<T> {
    fn new(tiles: UVec2) -> Self {
        let size = tiles.map(|tiles| tiles.div_ceil(PAGE_SIDE));
        Self { size, pages: (0..size.element_product()).map(|_| OnceLock::new()).collect() }
    }

    #[inline(always)]
    fn page_index(&self, tile: UVec2) -> usize {
        (tile.y / PAGE_SIDE * self.size.x + tile.x / PAGE_SIDE) as usize
    }

    #[inline(always)]
    fn get(&self, tile: UVec2) -> Option<&Slot<T>> {
        Some(&self.pages[self.page_index(tile)].get()?[index_in_page(tile)])
    }

    fn get_or_insert(&self, tile: UVec2) -> &Slot<T> {
        let empty_page = || Arc::new(std::array::from_fn(|_| Slot::default()));
        &self.pages[self.page_index(tile)].get_or_init(empty_page)[index_in_page(tile)]
    }

    /// A copy without the tiles in `ranges`. Only the pages under those are copied.
    fn without(&self, ranges: &[[UVec2; 2]]) -> Self {
        let mut pages = self.pages.to_vec();
        for &[first, last] in ranges {
            for corner in grid_range([first / PAGE_SIDE, last / PAGE_SIDE]).map(|page| page * PAGE_SIDE) {
                let Some(page) = pages[self.page_index(corner)].get_mut().map(Arc::make_mut) else { continue };
                let tiles = grid_range([first.max(corner), last.min(corner + (PAGE_SIDE - 1))]);
                tiles.for_each(|tile| page[index_in_page(tile)] = Slot::default());
            }
        }
        Self { size: self.size, pages: pages.into() }
    }

    fn supplied_tiles(&self) -> impl Iterator<Item = (UVec2, &SuppliedTile<T>)> {
        let corners = grid_range([UVec2::ZERO, self.size - 1]).map(|page| page * PAGE_SIDE);
        let corners = corners.filter(|&corner| self.get(corner).is_some());
        let tiles = corners.flat_map(|corner| grid_range([corner, corner + (PAGE_SIDE - 1)]));
        tiles.filter_map(|tile| Some((tile, self.get(tile)?.supplied.get()?)))
    }
}

/// State that all snapshots between two evictions share.
struct Generation<T> {
    loads: AtomicUsize,
    /// Pages that the last eviction dropped. Each load frees one, so that no single frame pays for them all.
    garbage: Mutex<Vec<Arc<Page<T>>>>,
}

impl<T> Generation<T> {
    fn new(garbage: Vec<Arc<Page<T>>>) -> Arc<Self> {
        Arc::new(Self { loads: AtomicUsize::new(0), garbage: Mutex::new(garbage) })
    }

    fn free_a_page(&self) {
        let mut garbage = self.garbage.lock().unwrap_or_else(PoisonError::into_inner);
        let page = garbage.iter().position(|page| Arc::strong_count(page) == 1).map(|index| garbage.swap_remove(index));
        drop(garbage);
        drop(page);
    }
}

/// Tiles by their column and row.
pub(crate) struct TileCache<T> {
    size: UVec2,
    young: PageTable<T>,
    old: PageTable<T>,
    generation: Arc<Generation<T>>,
}

/// A copy sees the original's loads, and the original sees the copy's.
impl<T> Clone for TileCache<T> {
    fn clone(&self) -> Self {
        Self { size: self.size, young: self.young.clone(), old: self.old.clone(), generation: self.generation.clone() }
    }
}

impl<T: 'static> TileCache<T> {
    /// An empty cache for a terrain of `size` tiles.
    pub fn new(size: UVec2) -> Self {
        Self { size, young: PageTable::new(size), old: PageTable::new(size), generation: Generation::new(Vec::new()) }
    }

    /// An empty cache of the same size.
    pub fn emptied(&self) -> Self {
        Self::new(self.size)
    }

    /// A terrain that fits in two generations is never evicted.
    pub fn holds_every_tile(&self) -> bool {
        self.size.element_product() as usize <= 2 * GENERATION_TILES
    }

    pub fn needs_eviction(&self) -> bool {
        !self.holds_every_tile() && self.generation.loads.load(Relaxed) >= GENERATION_TILES
    }

    /// A copy without the tiles that have not been used since the last eviction.
    pub fn evicted(&self) -> Self {
        let generation = Generation::new(self.old.pages.iter().filter_map(OnceLock::get).cloned().collect());
        Self { size: self.size, young: PageTable::new(self.size), old: self.young.clone(), generation }
    }

    /// A copy without the tiles in `ranges`, each of which is a first and a last tile.
    pub fn without(&self, ranges: &[[UVec2; 2]]) -> Self {
        let [young, old] = [&self.young, &self.old].map(|table| table.without(ranges));
        Self { size: self.size, young, old, generation: self.generation.clone() }
    }

    /// A copy of the supplied tiles for a terrain of another `size`. `moved` gives a tile's new place, if it has one.
    pub fn resized(&self, size: UVec2, moved: impl Fn(UVec2) -> Option<UVec2>) -> Self {
        let [young, old] = [&self.young, &self.old].map(|table| {
            let copy = PageTable::new(size);
            for (place, supplied) in
                table.supplied_tiles().filter_map(|(tile, supplied)| Some((moved(tile)?, supplied)))
            {
                copy.get_or_insert(place).supplied.get_or_init(|| supplied.clone());
            }
            copy
        });
        Self { size, young, old, generation: self.generation.clone() }
    }

    /// The tile at `tile`. `load` is called if the tile is neither cached nor supplied.
    #[inline(always)]
    pub fn get_or_load(&self, tile: UVec2, load: impl FnOnce() -> T) -> &T {
        match self.young.get(tile).and_then(|slot| slot.tile.get()) {
            Some(cached) => cached,
            None => self.promote_or_load(tile, load),
        }
    }

    #[cold]
    #[inline(never)]
    fn promote_or_load(&self, tile: UVec2, load: impl FnOnce() -> T) -> &T {
        self.young.get_or_insert(tile).tile.get_or_init(|| {
            self.generation.free_a_page();
            let supplied = self.supplied(tile).map(|supplied| LazyLock::force(supplied));
            supplied.or_else(|| self.old.get(tile)?.tile.get()).cloned().unwrap_or_else(|| {
                self.generation.loads.fetch_add(1, Relaxed);
                Arc::new(load())
            })
        })
    }

    fn supplied(&self, tile: UVec2) -> Option<&SuppliedTile<T>> {
        self.young.get(tile).and_then(|slot| slot.supplied.get()).or_else(|| {
            let old = self.old.get(tile)?.supplied.get()?;
            Some(self.young.get_or_insert(tile).supplied.get_or_init(|| old.clone()))
        })
    }

    /// Asking counts as a use, so a cell that is waiting for the rest of its tiles never loses those that it has.
    pub fn is_supplied(&self, tile: UVec2) -> bool {
        self.supplied(tile).is_some()
    }

    pub fn supply(&self, tile: UVec2, fill: Box<dyn FnOnce() -> T + Send>) {
        self.generation.loads.fetch_add(1, Relaxed);
        self.young.get_or_insert(tile).supplied.get_or_init(|| Arc::new(LazyLock::new(Box::new(|| Arc::new(fill())))));
    }
}
