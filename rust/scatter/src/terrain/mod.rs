//! The ground: a grid of heights with biomes and named maps, immutable and shared by workers.
//!
//! Each quad is two flat triangles, split from its +x corner to its +z corner. Placement, the nearest drawn ground
//! and its collision all use exactly this surface. Tiles are filled from a [`Source`] when they are first read.

mod files;
mod heightmap;
mod island;

use std::sync::OnceLock;

use glam::{DVec2, UVec2, Vec2};
use strewn_geometry::{Rect, lerp};

pub use files::{MOST_FILE_BYTES, read_heights};
pub use heightmap::{Heightmap, HeightmapError, Pixels};
pub use island::Island;

/// Quads along a side of a tile.
const TILE_QUADS: usize = 64;
/// Heights along a side of a tile. Neighbours both hold their shared edge.
const TILE_SIDE: usize = TILE_QUADS + 1;
/// Quads between samples of a biome or map.
const MAP_STRIDE: usize = 4;
/// Samples of a biome or map along a side of a tile.
const MAP_SIDE: usize = TILE_QUADS / MAP_STRIDE + 1;

struct Tile {
    heights: Box<[f32]>,
    /// One square of samples for each channel: biomes, then maps.
    channels: Box<[u8]>,
}

trait Source: Send + Sync {
    /// The tile whose first vertex is `first`.
    fn tile(&self, first: UVec2) -> Tile;
}

/// What a terrain is, apart from its samples.
#[derive(Clone, Debug)]
pub struct Layout {
    /// Metres in x and z, centred on the origin.
    pub size: DVec2,
    /// Quads in x and z.
    pub quads: UVec2,
    /// No height is outside these two.
    pub heights: [f32; 2],
    /// Nothing is placed below this.
    pub sea_level: Option<f32>,
    /// Biomes, whose weights add up to one.
    pub biomes: Vec<String>,
    /// Named maps, each from 0 to 1.
    pub maps: Vec<String>,
}

/// A biome or map of one terrain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Channel(usize);

/// A snapshot of the ground.
pub struct Terrain {
    layout: Layout,
    quads_per_metre: DVec2,
    tiles_across: usize,
    tiles: Box<[OnceLock<Tile>]>,
    source: Box<dyn Source>,
}

/// One point of a terrain.
pub struct Spot<'a> {
    tile: &'a Tile,
    /// The quad within the tile.
    quad: [usize; 2],
    /// The place within the quad, from 0 to 1.
    within: Vec2,
    quads_per_metre: Vec2,
}

impl Terrain {
    fn new(layout: Layout, source: impl Source + 'static) -> Self {
        let [across, deep] = layout.quads.to_array().map(|quads| (quads as usize).div_ceil(TILE_QUADS));
        Self {
            quads_per_metre: layout.quads.as_dvec2() / layout.size,
            tiles_across: across,
            tiles: (0..across * deep).map(|_| OnceLock::new()).collect(),
            source: Box::new(source),
            layout,
        }
    }

    /// Its size, sea and names.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Where there is ground.
    pub fn extent(&self) -> Rect {
        Rect { min: self.layout.size * -0.5, max: self.layout.size * 0.5 }
    }

    /// Metres between vertices.
    pub fn step(&self) -> DVec2 {
        self.layout.size / self.layout.quads.as_dvec2()
    }

    /// The biome called `name`.
    pub fn biome(&self, name: &str) -> Option<Channel> {
        self.layout.biomes.iter().position(|biome| biome == name).map(Channel)
    }

    /// The map called `name`.
    pub fn map(&self, name: &str) -> Option<Channel> {
        self.layout.maps.iter().position(|map| map == name).map(|index| Channel(self.layout.biomes.len() + index))
    }

    /// The ground at `at`, edges included.
    #[inline]
    pub fn spot(&self, at: DVec2) -> Option<Spot<'_>> {
        let half = self.layout.size * 0.5;
        at.abs().cmple(half).all().then(|| self.spot_on_grid((at + half) * self.quads_per_metre))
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

    /// The height of a vertex that exists.
    #[inline]
    pub fn vertex_height(&self, vertex: UVec2) -> f32 {
        let quad = vertex.min(self.layout.quads - 1);
        let (tile, [x, z]) = self.tile_of(quad);
        let past = vertex - quad;
        tile.heights[(z + past.y as usize) * TILE_SIDE + x + past.x as usize]
    }

    #[inline]
    fn spot_on_grid(&self, at: DVec2) -> Spot<'_> {
        let whole = at.as_uvec2().min(self.layout.quads - 1);
        let (tile, quad) = self.tile_of(whole);
        Spot { tile, quad, within: (at - whole.as_dvec2()).as_vec2(), quads_per_metre: self.quads_per_metre.as_vec2() }
    }

    #[inline]
    fn tile_of(&self, quad: UVec2) -> (&Tile, [usize; 2]) {
        let (x, z) = (quad.x as usize, quad.y as usize);
        let tile = self.tiles[z / TILE_QUADS * self.tiles_across + x / TILE_QUADS]
            .get_or_init(|| self.source.tile(quad - quad % TILE_QUADS as u32));
        (tile, [x % TILE_QUADS, z % TILE_QUADS])
    }
}

impl Spot<'_> {
    /// The height, and the rise over one quad in x and z, of the triangle under the spot.
    #[inline]
    fn plane(&self) -> (f32, Vec2) {
        let first = self.quad[1] * TILE_SIDE + self.quad[0];
        let heights = &self.tile.heights[first..first + TILE_SIDE + 2];
        let (next_x, next_z) = (heights[1], heights[TILE_SIDE]);
        if self.within.x + self.within.y <= 1.0 {
            let rise = Vec2::new(next_x, next_z) - heights[0];
            (heights[0] + rise.dot(self.within), rise)
        } else {
            let far = heights[TILE_SIDE + 1];
            let rise = far - Vec2::new(next_z, next_x);
            (far - rise.dot(1.0 - self.within), rise)
        }
    }

    /// Metres.
    #[inline]
    pub fn height(&self) -> f32 {
        self.plane().0
    }

    /// Degrees from level.
    #[inline]
    pub fn slope_degrees(&self) -> f32 {
        libm::atanf((self.plane().1 * self.quads_per_metre).length()).to_degrees()
    }

    /// A biome's weight or a map's value, from 0 to 1.
    #[inline]
    pub fn value(&self, channel: Channel) -> f32 {
        let [x, z] = self.quad;
        let first = (channel.0 * MAP_SIDE + z / MAP_STRIDE) * MAP_SIDE + x / MAP_STRIDE;
        let share = (Vec2::new((x % MAP_STRIDE) as f32, (z % MAP_STRIDE) as f32) + self.within) / MAP_STRIDE as f32;
        let row = |at: usize| lerp(self.tile.channels[at].into(), self.tile.channels[at + 1].into(), share.x);
        lerp(row(first), row(first + MAP_SIDE), share.y) / 255.0
    }
}
