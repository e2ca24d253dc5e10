//! The ground: a grid of heights with biomes and named maps. Workers share it as an immutable snapshot.
//!
//! Each quad is two flat triangles, split along the layout's [`Diagonal`]. Placement, the nearest drawn ground
//! and its collision all use exactly this surface. A tile is built when it is first sampled: by a [`Source`], or
//! from what the main thread has `supplied`. An edit or an eviction makes a new snapshot (`snapshots`).
//! Roads, rivers and pads move the vertices of a finer lattice on that surface (`earthworks`).

mod diagonal;
pub mod earthworks;
mod faces;
mod files;
mod function;
mod heightmap;
mod island;
mod meshes;
mod neighbourhood;
mod picture;
mod pixels;
mod sampling;
mod snapshots;
mod supplied;
mod terrain3d;
mod tile;
mod tile_cache;
mod valley;

use std::sync::Arc;

use glam::{DVec2, UVec2};
use strewn_geometry::Rect;

pub use diagonal::Diagonal;
use earthworks::Shaping;
pub use files::{MOST_FILE_BYTES, RawFormat, RawLayout, is_grey, read_channel, read_heights};
pub use heightmap::{Heightmap, HeightmapError};
pub use island::Island;
pub use meshes::Sheet;
pub use neighbourhood::{Neighbourhoods, Vertices};
pub use picture::{Picture, Samples};
pub use pixels::{PixelRect, Pixels};
pub use sampling::Sampling;
use snapshots::EditLog;
pub use snapshots::{LatestTerrain, Revision};
pub use supplied::{Fill, Square};
pub use terrain3d::{AutoShader, Border, MOST_TEXTURES, Regions, Shading, WINDOW_SIDE, Window};
pub use tile::{Spot, TILE_QUADS, TILE_SIDE, Tile};
pub(crate) use tile_cache::TileCache;
pub use valley::{Landform, Valley};

/// Builds tiles on any thread.
pub trait Source: Send + Sync {
    /// The tile whose first vertex is `first`.
    fn tile(&self, first: UVec2) -> Tile;
}

/// The ends of the map `altitude` are multiples of this many metres.
const ALTITUDE_STEP: f32 = 100.0;
/// And they are at least this far apart, so that low hills have no tree line.
const LEAST_ALTITUDE_SPAN: f32 = 500.0;

/// A terrain's size, sea level and names.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// From the first vertex to the last.
    pub extent: Rect,
    /// The part of `extent` that the user asked for. Supplied terrains are padded to whole tiles.
    pub area: Rect,
    /// Quads in x and z.
    pub quads: UVec2,
    /// How each quad is split.
    pub diagonal: Diagonal,
    /// No height is outside these two, before any earthworks.
    pub heights: [f32; 2],
    /// The lowest and the highest ground, where that is known before any tile is read. Otherwise both are 0.
    pub relief: [f32; 2],
    /// Nothing is placed below this.
    pub sea_level: Option<f32>,
    /// Biomes, whose weights add up to one.
    pub biomes: Vec<String>,
    /// Named maps, each from 0 to 1.
    pub maps: Vec<String>,
    /// Biomes and maps have a sample for every `1 << channel_shift` quads.
    pub channel_shift: u32,
}

impl Layout {
    /// Ground of `size` metres round the origin, with no sea and no names.
    fn centred(size: DVec2, quads: UVec2, heights: [f32; 2]) -> Self {
        let extent = Rect { min: size * -0.5, max: size * 0.5 };
        let (diagonal, (biomes, maps)) = (Diagonal::Anti, Default::default());
        let (relief, sea_level) = ([0.0; 2], None);
        Self { extent, area: extent, quads, diagonal, heights, relief, sea_level, biomes, maps, channel_shift: 0 }
    }

    /// The heights at which the map `altitude` is 0 and 1. They are rounded, so that sculpting seldom moves them.
    pub fn altitudes(&self) -> [f32; 2] {
        let [low, high] = self.relief.map(|height| (height / ALTITUDE_STEP).trunc() * ALTITUDE_STEP);
        let low = self.sea_level.map_or(low, |sea| sea.max(low));
        [low, high.max(low + LEAST_ALTITUDE_SPAN)]
    }

    /// Tiles in x and z.
    fn tiles(&self) -> UVec2 {
        self.quads.map(|quads| quads.div_ceil(TILE_QUADS as u32))
    }
}

/// A biome or map of one terrain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Channel(usize);

/// A snapshot of the ground.
pub struct Terrain {
    layout: Layout,
    quads_per_metre: DVec2,
    subdivisions: u32,
    tiles: TileCache<Tile>,
    shaping: Option<Shaping>,
    edits: EditLog,
    /// None if the tiles are supplied.
    source: Option<Arc<dyn Source>>,
}

impl Terrain {
    /// Ground whose tiles `source` builds when they are first sampled.
    pub fn of_source(layout: Layout, source: Arc<dyn Source>) -> Self {
        Self::new(layout, Some(source))
    }

    fn new(layout: Layout, source: Option<Arc<dyn Source>>) -> Self {
        Self {
            quads_per_metre: layout.quads.as_dvec2() / layout.extent.size(),
            subdivisions: earthworks::subdivisions(&layout),
            tiles: TileCache::new(layout.tiles()),
            shaping: None,
            edits: EditLog::new(),
            source,
            layout,
        }
    }

    /// The size, sea level and names.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Where there may be ground.
    pub fn extent(&self) -> Rect {
        self.layout.extent
    }

    /// Metres between vertices.
    pub fn step(&self) -> DVec2 {
        self.layout.extent.size() / self.layout.quads.as_dvec2()
    }

    /// The biome called `name`.
    pub fn biome(&self, name: &str) -> Option<Channel> {
        self.layout.biomes.iter().position(|biome| biome == name).map(Channel)
    }

    /// The map called `name`.
    pub fn map(&self, name: &str) -> Option<Channel> {
        self.layout.maps.iter().position(|map| map == name).map(|index| Channel(self.layout.biomes.len() + index))
    }

    /// The ground at `at`, edges included, unless there is a hole.
    #[inline(always)]
    pub fn spot(&self, at: DVec2) -> Option<Spot<'_>> {
        self.spot_or_hole(at).filter(|spot| !spot.is_hole())
    }

    #[inline(always)]
    fn spot_or_hole(&self, at: DVec2) -> Option<Spot<'_>> {
        let Rect { min, max } = self.layout.extent;
        let is_inside = at.cmpge(min).all() && at.cmple(max).all();
        is_inside.then(|| self.spot_on_grid((at - min) * self.quads_per_metre))
    }

    /// The height at `at` before any earthworks, which is NaN where there is no ground.
    #[inline]
    pub fn unshaped_height(&self, at: DVec2) -> f32 {
        self.spot_or_hole(at).map_or(f32::NAN, |spot| spot.unshaped_height())
    }

    /// The height at `at`.
    #[inline]
    pub fn height(&self, at: DVec2) -> Option<f32> {
        self.spot(at).map(|spot| spot.height())
    }

    /// The ground at a vertex, or at the nearest one that there is.
    pub fn vertex(&self, vertex: UVec2) -> Spot<'_> {
        self.spot_on_grid(vertex.min(self.layout.quads).as_dvec2())
    }

    /// The height of a vertex that exists, before any earthworks. It is NaN at a hole.
    #[inline]
    pub fn vertex_height(&self, vertex: UVec2) -> f32 {
        let quad = vertex.min(self.layout.quads - 1);
        let (tile, [x, z]) = self.tile_of(quad);
        let past = vertex - quad;
        tile.heights[(z + past.y as usize) * TILE_SIDE + x + past.x as usize]
    }

    #[inline(always)]
    fn spot_on_grid(&self, at: DVec2) -> Spot<'_> {
        let whole = at.as_ivec2().as_uvec2().min(self.layout.quads - 1);
        Spot { terrain: self, tile: self.tile_of(whole).0, whole, within: (at - whole.as_ivec2().as_dvec2()).as_vec2() }
    }

    #[inline(always)]
    fn tile_of(&self, quad: UVec2) -> (&Tile, [usize; 2]) {
        let tile = quad / TILE_QUADS as u32;
        let load = move || {
            self.source.as_ref().expect("ground is supplied before it is sampled").tile(tile * TILE_QUADS as u32)
        };
        (self.tiles.get_or_load(tile, load), [quad.x as usize % TILE_QUADS, quad.y as usize % TILE_QUADS])
    }
}
