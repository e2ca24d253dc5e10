//! Which layer of the page atlas holds each page, and the table through which `surface.gdshaderinc` finds them.
//!
//! Every mip level has its pages round every camera. The table has a row for each camera and level, with 8 by 8 entries that wrap
//! round. An entry whose page has not arrived points to the next coarser page, so a shader needs only one lookup.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;
use strewn_runtime::ChangeLog;
use strewn_scatter::parts::Page;
use strewn_scatter::stream::Cell;

/// Metres across a page of level 0. Each further level's pages are twice as wide.
pub const PAGE_WIDTH: f64 = 32.0;
/// How far each level reaches, in its own pages.
pub const PAGE_REACH: f64 = 3.0;
/// Entries along a side of one level's table.
const TABLE_SIDE: i32 = 8;
/// Texels in a row of the table.
pub const TABLE_WIDTH: usize = (TABLE_SIDE * TABLE_SIDE) as usize;
/// The most layers that every video card allows in an array.
pub const MOST_LAYERS: usize = 2048;

/// The pages that are in an atlas.
#[derive(Default)]
pub struct PageTable {
    layers: Vec<Option<Arc<Page>>>,
    free: Vec<usize>,
    shown: BTreeMap<Cell, usize>,
    /// See [`Self::grass_heights`].
    grass: FxHashMap<Cell, [f32; 2]>,
    grass_changes: ChangeLog<Cell>,
    revision: u64,
}

/// The entry for the page in `layer`: one more than its layer and level, its base height, and its materials at 5 bits each.
fn entry(page: &Page, layer: usize) -> [f32; 4] {
    let packed =
        |materials: &[u8]| materials.iter().rev().fold(0, |all, &material| all * 32 + u32::from(material)) as f32;
    let place = 1 + layer + MOST_LAYERS * usize::from(page.cell.ring);
    [place as f32, page.base_height, packed(&page.materials[..4]), packed(&page.materials[4..])]
}

impl PageTable {
    /// The page in each layer.
    pub fn layers(&self) -> &[Option<Arc<Page>>] {
        &self.layers
    }

    /// Whether [`Self::insert`] has no layer to give.
    pub fn is_full(&self) -> bool {
        self.free.is_empty()
    }

    /// Adds empty layers, up to `count` in all.
    pub fn grow(&mut self, count: usize) {
        self.free.extend((self.layers.len()..count).rev());
        self.layers.resize(count, None);
    }

    /// Gives `page` a layer, in which it is hidden.
    pub fn insert(&mut self, page: Arc<Page>) -> Option<usize> {
        self.free.pop().inspect(|&layer| self.layers[layer] = Some(page))
    }

    /// Shows or hides the page in `layer`.
    pub fn set_shown(&mut self, layer: usize, is_shown: bool) {
        let Some(cell) = self.layers[layer].as_ref().map(|page| page.cell) else { return };
        if is_shown {
            self.shown.insert(cell, layer);
        } else if self.shown.get(&cell) == Some(&layer) {
            self.shown.remove(&cell);
        }
        if cell.ring == 0 {
            let page = self.shown.get(&cell).and_then(|&layer| self.layers[layer].as_ref());
            self.set_grass_heights(cell, page.map_or([None; 16], |page| page.grass_heights));
        }
        self.revision += 1;
    }

    /// Frees the layer of a hidden page.
    pub fn remove(&mut self, layer: usize) -> Option<Arc<Page>> {
        self.layers[layer].take().inspect(|_| self.free.push(layer))
    }

    /// Goes up whenever a page is shown or hidden.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The pages of level 0 whose grass has lately changed.
    pub fn grass_changes(&self) -> &ChangeLog<Cell> {
        &self.grass_changes
    }

    /// How many pages are shown.
    pub fn shown_count(&self) -> usize {
        self.shown.len()
    }

    fn shown_pages(&self) -> impl DoubleEndedIterator<Item = (&Page, usize)> {
        self.shown.values().filter_map(|&layer| Some((&**self.layers[layer].as_ref()?, layer)))
    }

    /// The lowest and the highest ground that has grass under a patch, if any has.
    pub(crate) fn grass_heights(&self, patch: Cell) -> Option<[f32; 2]> {
        self.grass.get(&patch).copied()
    }

    /// Sets the heights of the patches over one page of level 0. It has 4 by 4 blocks, and a patch of ring 0 is one of them.
    fn set_grass_heights(&mut self, page: Cell, blocks: [Option<[f32; 2]>; 16]) {
        if self.grass.is_empty() && blocks == [None; 16] {
            return;
        }
        self.grass_changes.push(page, 64);
        let set = |grass: &mut FxHashMap<_, _>, patch, heights| match heights {
            Some(heights) => _ = grass.insert(patch, heights),
            None => _ = grass.remove(&patch),
        };
        for (index, heights) in (0..).zip(blocks) {
            set(&mut self.grass, Cell { ring: 0, x: page.x * 4 + index % 4, z: page.z * 4 + index / 4 }, heights);
        }
        let whole = Cell { ring: 2, ..page };
        for patch in whole.children().chain([whole, whole.ancestor(3)]) {
            let inside = patch.children().filter_map(|child| self.grass_heights(child));
            let heights = inside.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
            set(&mut self.grass, patch, heights);
        }
    }

    /// The table's RGBA texels. The first row has each of the `centres`, with their number and the number of levels.
    pub fn texels(&self, centres: &[DVec2]) -> Vec<[f32; 4]> {
        let levels = self.shown.last_key_value().map_or(1, |(cell, _)| usize::from(cell.ring) + 1);
        let mut texels = vec![[0.0; 4]; TABLE_WIDTH * (1 + centres.len() * levels)];
        let slot = |page: IVec2| ((page.y & (TABLE_SIDE - 1)) * TABLE_SIDE + (page.x & (TABLE_SIDE - 1))) as usize;
        for (camera, centre) in centres.iter().enumerate() {
            texels[camera] = [centre.x as f32, centre.y as f32, centres.len() as f32, levels as f32];
            let mut pages = self.shown_pages().rev().peekable();
            for level in (0..levels).rev() {
                let first = (centre / (PAGE_WIDTH * f64::from(1 << level))).floor().as_ivec2() - TABLE_SIDE / 2;
                let row = TABLE_WIDTH * (1 + camera * levels + level);
                for page in (0..TABLE_SIDE * TABLE_SIDE)
                    .filter(|_| level + 1 < levels)
                    .map(|index| first + IVec2::new(index % TABLE_SIDE, index / TABLE_SIDE))
                {
                    texels[row + slot(page)] = texels[row + TABLE_WIDTH + slot(page >> 1)];
                }
                while let Some((page, layer)) = pages.next_if(|(page, _)| usize::from(page.cell.ring) == level) {
                    let at = IVec2::new(page.cell.x, page.cell.z);
                    if at.cmpge(first).all() && at.cmplt(first + TABLE_SIDE).all() {
                        texels[row + slot(at)] = entry(page, layer);
                    }
                }
            }
        }
        texels
    }
}

/// The centre that the table has for a camera over `at`. It moves in steps, so that the table is seldom written.
pub fn centre_for(at: DVec2) -> DVec2 {
    (at.clamp_length_max(1e7) / 4.0).round() * 4.0
}
