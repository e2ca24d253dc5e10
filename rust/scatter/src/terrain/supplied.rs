//! Ground that only the main thread can read. It supplies each tile before any worker samples there.
//!
//! The tiles are anchored to the origin, so those that an edit does not touch carry over, even if the ground grows.

use std::sync::{Arc, LazyLock};

use glam::{DVec2, IVec2, UVec2};
use strewn_geometry::{OutOfRange, Rect};

use super::{Layout, TILE_QUADS, Terrain, Tile};
use crate::limits;

/// What was read for a tile. The first thread to sample there finishes it.
pub type Fill = Box<dyn FnOnce() -> Tile + Send>;

/// Where one tile of a supplied terrain is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Square {
    /// Its first vertex, counted from the origin.
    pub first: IVec2,
    /// Metres between vertices.
    pub spacing: f64,
}

impl Square {
    /// Where its vertex in that column and row is.
    pub fn place(self, x: usize, z: usize) -> DVec2 {
        (self.first + IVec2::new(x as i32, z as i32)).as_dvec2() * self.spacing
    }

    /// From its first vertex to its last.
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
    /// With no tile yet. `layout` is from [`Layout::covering`].
    pub fn supplied(layout: Layout) -> Self {
        Self::new(layout, None)
    }

    /// Whether its tiles must be supplied.
    pub fn is_supplied(&self) -> bool {
        self.source.is_none()
    }

    /// Whether a rule finds the same names, sea, spacing and diagonal in both.
    pub fn is_like(&self, other: &Self) -> bool {
        let names =
            |terrain: &Self| (terrain.layout.biomes.clone(), terrain.layout.maps.clone(), terrain.layout.sea_level);
        names(self) == names(other)
            && self.layout.diagonal == other.layout.diagonal
            && self.step().abs_diff_eq(other.step(), 1e-9)
    }

    /// Takes the tiles of `old` that `touched` leaves alone, if the two are alike.
    pub fn inherit(&self, old: &Self, touched: &[Rect]) {
        if !(self.is_supplied() && old.is_supplied() && self.is_like(old)) {
            return;
        }
        let mut kept: Vec<_> = old.tiles.iter().map(|slot| slot.get()).collect();
        let stale = touched.iter().flat_map(|&rect| old.slots_under(old.felt_round(rect)));
        stale.for_each(|slot| kept[slot] = None);
        for (slot, tile) in kept.into_iter().enumerate().filter_map(|(slot, tile)| Some((slot, tile?))) {
            self.slot_of(old.square(slot)).iter().for_each(|&slot| drop(self.tiles[slot].set(tile.clone())));
        }
    }

    /// The ground that may differ once the samples in `rect` do. A biome may follow the slope, which follows the next
    /// sample.
    pub fn felt_round(&self, rect: Rect) -> Rect {
        rect.grown(self.step().max_element() * 2.0)
    }

    /// The tiles under `rect` that have not been supplied.
    pub fn unread(&self, rect: Rect) -> impl Iterator<Item = Square> {
        let slots = self.is_supplied().then(|| self.slots_under(rect)).into_iter().flatten();
        slots.filter(|&slot| self.tiles[slot].get().is_none()).map(|slot| self.square(slot))
    }

    /// Whether all the ground under `rect` can be sampled.
    pub fn is_read(&self, rect: Rect) -> bool {
        self.unread(rect).next().is_none()
    }

    /// The height at `at`, unless the ground there is still to be supplied.
    pub fn height_if_read(&self, at: DVec2) -> Option<f32> {
        self.is_read(Rect::around(at, 0.0)).then(|| self.height(at))?
    }

    /// Gives one of its [`Self::unread`] tiles what was read for it.
    pub fn supply(&self, square: Square, fill: Fill) {
        if let Some(slot) = self.slot_of(square) {
            self.tiles[slot].get_or_init(|| Arc::new(LazyLock::new(fill)));
        }
    }

    fn first_vertex(&self) -> IVec2 {
        (self.layout.extent.min * self.quads_per_metre).round().as_ivec2()
    }

    fn square(&self, slot: usize) -> Square {
        let tile = IVec2::new((slot % self.tiles_across) as i32, (slot / self.tiles_across) as i32);
        // Rounded, so that it is the same whatever the extent.
        let spacing = (self.step().x * 1e9).round() / 1e9;
        Square { first: self.first_vertex() + tile * TILE_QUADS as i32, spacing }
    }

    fn slot_of(&self, square: Square) -> Option<usize> {
        let quad = UVec2::try_from(square.first - self.first_vertex()).ok()?;
        let slot = quad.y as usize / TILE_QUADS * self.tiles_across + quad.x as usize / TILE_QUADS;
        quad.cmplt(self.layout.quads).all().then_some(slot)
    }

    fn slots_under(&self, rect: Rect) -> impl Iterator<Item = usize> {
        let tile = |at: DVec2| {
            ((at - self.layout.extent.min) * self.quads_per_metre).as_uvec2().min(self.layout.quads - 1)
                / TILE_QUADS as u32
        };
        let corners = rect.grown(1e-3).clipped(self.extent()).map(|rect| (tile(rect.min), tile(rect.max)));
        corners.into_iter().flat_map(move |(first, last)| {
            let row = move |z| (first.x..=last.x).map(move |x| z as usize * self.tiles_across + x as usize);
            (first.y..=last.y).flat_map(row)
        })
    }
}
