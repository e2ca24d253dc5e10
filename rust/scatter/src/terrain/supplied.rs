//! Ground that only the main thread can read. The main thread supplies each tile before any worker samples there.
//!
//! The tiles are anchored to the origin, so those that an edit does not touch carry over, even if the ground grows.

use glam::{DVec2, IVec2, UVec2};
use rustc_hash::FxHashSet;
use strewn_geometry::{OutOfRange, Rect};

use super::tile_cache::grid_range;
use super::{Layout, TILE_QUADS, Terrain, Tile};
use crate::limits;

/// Builds a tile from the data that the main thread has read. The first thread to sample there calls it.
pub type Fill = Box<dyn FnOnce() -> Tile + Send>;

/// Where one tile of a supplied terrain is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Square {
    /// The first vertex, counted from the origin.
    pub first: IVec2,
    /// Metres between vertices.
    pub spacing: f64,
}

impl Square {
    /// The position of the vertex in this column and row.
    pub fn place(self, x: usize, z: usize) -> DVec2 {
        (self.first + IVec2::new(x as i32, z as i32)).as_dvec2() * self.spacing
    }

    /// From the first vertex to the last.
    pub fn rect(self) -> Rect {
        Rect { min: self.place(0, 0), max: self.place(TILE_QUADS, TILE_QUADS) }
    }
}

impl Layout {
    /// The whole tiles that cover `area`, with a vertex every `spacing` metres, and no sea or names.
    pub fn covering(area: Rect, spacing: f64) -> Result<Self, OutOfRange> {
        limits::SAMPLE_SPACING.check("the spacing", spacing)?;
        for edge in [area.min, area.max].iter().flat_map(DVec2::to_array) {
            limits::GROUND_EDGE.check("an edge of the ground", edge)?;
        }
        let side = spacing * TILE_QUADS as f64;
        // An edge that rounding has put just past a tile's adds no tile.
        let first = (area.min / side + 1e-6).floor();
        let tiles = ((area.max / side - 1e-6).ceil() - first).max(DVec2::ONE);
        limits::GROUND_SAMPLES.check("the number of samples along a side", tiles.max_element() * TILE_QUADS as f64)?;
        let heights = [limits::HEIGHT.min, limits::HEIGHT.max].map(|height| height as f32);
        let extent = Rect { min: first * side, max: (first + tiles) * side };
        Ok(Self { extent, area, ..Self::centred(DVec2::ZERO, tiles.as_uvec2() * TILE_QUADS as u32, heights) })
    }
}

impl Terrain {
    /// A terrain with no tile yet. `layout` is from [`Layout::covering`].
    pub fn supplied(layout: Layout) -> Self {
        Self::new(layout, None)
    }

    /// Whether the main thread must supply the tiles.
    pub fn is_supplied(&self) -> bool {
        self.source.is_none()
    }

    /// The tiles that sampling within `rect` needs, and that have not been supplied.
    pub fn unread(&self, rect: Rect) -> impl Iterator<Item = Square> {
        let shaping = self.shaping.iter().filter(|_| self.is_supplied());
        let rects =
            self.is_supplied().then_some(rect).into_iter().chain(shaping.flat_map(move |own| own.reads(self, rect)));
        let mut listed = FxHashSet::default();
        let tiles = rects.filter_map(|rect| self.tile_range(rect)).flat_map(grid_range);
        tiles.filter(move |&tile| !self.tiles.is_supplied(tile) && listed.insert(tile)).map(|tile| self.square(tile))
    }

    /// Whether all the ground under `rect` can be sampled.
    pub fn is_read(&self, rect: Rect) -> bool {
        self.unread(rect).next().is_none()
    }

    /// The height at `at`, unless the ground there is still to be supplied.
    pub fn height_if_read(&self, at: DVec2) -> Option<f32> {
        self.is_read(Rect::around(at, 0.0)).then(|| self.height(at))?
    }

    /// Supplies one of the [`Self::unread`] tiles.
    pub fn supply(&self, square: Square, fill: Fill) {
        if let Some(tile) = self.tile_at(square) {
            self.tiles.supply(tile, fill);
        }
    }

    fn first_vertex(&self) -> IVec2 {
        (self.layout.extent.min * self.quads_per_metre).round().as_ivec2()
    }

    pub(super) fn square(&self, tile: UVec2) -> Square {
        // Rounded, so that the spacing is the same whatever the extent.
        let spacing = (self.step().x * 1e9).round() / 1e9;
        Square { first: self.first_vertex() + tile.as_ivec2() * TILE_QUADS as i32, spacing }
    }

    /// The column and row of a tile, if it is within this terrain.
    pub(super) fn tile_at(&self, square: Square) -> Option<UVec2> {
        let quad = UVec2::try_from(square.first - self.first_vertex()).ok()?;
        quad.cmplt(self.layout.quads).all().then_some(quad / TILE_QUADS as u32)
    }

    /// The first and last tile under `rect`.
    pub(super) fn tile_range(&self, rect: Rect) -> Option<[UVec2; 2]> {
        let quad = |at: DVec2| ((at - self.extent().min) * self.quads_per_metre).as_uvec2().min(self.layout.quads - 1);
        let rect = rect.grown(1e-3).clipped(self.extent())?;
        Some([rect.min, rect.max].map(|corner| quad(corner) / TILE_QUADS as u32))
    }
}
