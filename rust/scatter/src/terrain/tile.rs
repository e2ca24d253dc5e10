//! The samples of one square of ground, and the surface through them.

use glam::{UVec2, Vec2};
use strewn_geometry::lerp;

use super::terrain3d::TextureMap;
use super::{Channel, Diagonal, Terrain, Vertices};

/// Quads along a side of a tile.
pub const TILE_QUADS: usize = 64;
/// Heights along a side of a tile. Neighbours both hold their shared edge.
pub const TILE_SIDE: usize = TILE_QUADS + 1;

/// Heights, biomes and maps, each in rows.
pub struct Tile {
    pub(super) heights: [f32; TILE_SIDE * TILE_SIDE],
    has_holes: bool,
    /// Biomes, then maps. A channel that is uniform over the tile has one sample.
    channels: Box<[Box<[u8]>]>,
    /// Computes the Terrain3D biomes, which have no samples.
    textures: Option<Box<TextureMap>>,
}

impl Tile {
    /// A height of NaN is a hole, which takes the four quads round it.
    pub fn new(heights: &[f32], channels: impl IntoIterator<Item = Box<[u8]>>) -> Self {
        let packed = |all: Box<[u8]>| if all.iter().all(|&sample| sample == all[0]) { [all[0]].into() } else { all };
        Self {
            has_holes: heights.iter().any(|height| height.is_nan()),
            heights: heights.try_into().expect("a tile has a height for each vertex"),
            channels: channels.into_iter().map(packed).collect(),
            textures: None,
        }
    }

    /// With a biome for each of Terrain3D's first `count` textures.
    pub(super) fn textured(heights: &[f32], textures: TextureMap, count: usize) -> Self {
        let used = textures.textures_used();
        let samples = |id: usize| -> Box<[u8]> {
            match (used >> id & 1, used.count_ones()) {
                (0, _) => [0].into(),
                (_, 1) => [255].into(),
                _ => [].into(),
            }
        };
        let textures = (used.count_ones() > 1).then(|| textures.into());
        Self { channels: (0..count).map(samples).collect(), textures, ..Self::new(heights, []) }
    }

    #[inline(always)]
    fn quad(&self, [x, z]: [usize; 2]) -> Quad {
        let first = (z % TILE_QUADS) * TILE_SIDE + x % TILE_QUADS;
        Quad::new([0, 1, TILE_SIDE, TILE_SIDE + 1].map(|corner| self.heights[first + corner]))
    }
}

/// A quad, as the plane through its first three corners and how far the last corner is off that plane.
pub(super) struct Quad {
    base: f32,
    rise: Vec2,
    twist: f32,
}

impl Quad {
    /// The corners are in rows.
    #[inline(always)]
    pub fn new([base, next_x, next_z, far]: [f32; 4]) -> Self {
        Self { base, rise: Vec2::new(next_x, next_z) - base, twist: (far - next_x) - (next_z - base) }
    }

    /// The rise across one quad.
    #[inline(always)]
    fn gradient(&self, within: Vec2, diagonal: Diagonal) -> Vec2 {
        self.rise + self.twist * diagonal.far_gradient(within)
    }

    #[inline(always)]
    fn height(&self, within: Vec2, diagonal: Diagonal) -> f32 {
        self.base + self.rise.dot(within) + self.twist * diagonal.far_share(within)
    }
}

/// A point on a terrain's surface, with its tile already looked up.
#[derive(Clone, Copy)]
pub struct Spot<'a> {
    pub(super) terrain: &'a Terrain,
    pub(super) tile: &'a Tile,
    /// The quad within the terrain.
    pub(super) whole: UVec2,
    /// The place within the quad, from 0 to 1.
    pub(super) within: Vec2,
}

impl Spot<'_> {
    /// The quad within the tile.
    #[inline(always)]
    fn quad(&self) -> [usize; 2] {
        [self.whole.x as usize % TILE_QUADS, self.whole.y as usize % TILE_QUADS]
    }

    /// The quads of the tile that are within the terrain.
    #[inline(always)]
    fn tile_quads(&self) -> UVec2 {
        (self.terrain.layout.quads - (self.whole & !(TILE_QUADS as u32 - 1))).min(UVec2::splat(TILE_QUADS as u32))
    }

    #[inline(always)]
    fn quads_per_metre(&self) -> Vec2 {
        self.terrain.quads_per_metre.as_vec2()
    }

    #[inline(always)]
    pub(super) fn is_hole(&self) -> bool {
        self.tile.has_holes && self.tile.quad(self.quad()).twist.is_nan()
            || self.offsets().is_some_and(|(offsets, _)| offsets.twist.is_nan())
    }

    #[inline(always)]
    fn offsets(&self) -> Option<(Quad, Vec2)> {
        self.terrain.shaping.as_ref().and_then(|_| self.offset_quad())
    }

    /// Whether the tile's own heights are the ground's within `reach` metres.
    #[inline(always)]
    fn is_plain(&self, reach: f32) -> bool {
        !self.tile.has_holes && (self.terrain.shaping.is_none() || !self.is_reshaped_within(reach))
    }

    /// The height in metres.
    #[inline(always)]
    pub fn height(&self) -> f32 {
        let (height, diagonal) = (self.unshaped_height(), self.terrain.layout.diagonal);
        self.offsets().map_or(height, |(offsets, within)| height + offsets.height(within, diagonal))
    }

    #[inline(always)]
    pub(super) fn unshaped_height(&self) -> f32 {
        self.tile.quad(self.quad()).height(self.within, self.terrain.layout.diagonal)
    }

    /// The square of the rise in one metre.
    #[inline(always)]
    pub fn gradient_squared(&self) -> f32 {
        let diagonal = self.terrain.layout.diagonal;
        let mut rise = self.tile.quad(self.quad()).gradient(self.within, diagonal);
        if let Some((offsets, within)) = self.offsets() {
            rise += offsets.gradient(within, diagonal) * self.terrain.subdivisions as f32;
        }
        (rise * self.quads_per_metre()).length_squared()
    }

    /// Degrees from level.
    #[inline(always)]
    pub fn slope_degrees(&self) -> f32 {
        libm::atanf(self.gradient_squared().sqrt()).to_degrees()
    }

    /// Copies the 3 by 3 vertices round the nearest vertex into `lane`, if they are in this tile, have no hole, and cover
    /// everything within `reach` metres. Returns whether it did.
    #[inline(always)]
    pub fn put_vertices(&self, reach: f32, vertices: &mut Vertices, lane: usize) -> bool {
        let (past, [x, z], tile_quads) = (self.within.cmpgt(Vec2::splat(0.5)), self.quad(), self.tile_quads());
        let (x, z, place) = (x + usize::from(past.x), z + usize::from(past.y), self.within - Vec2::from(past));
        let most = place.abs() + self.quads_per_metre() * reach;
        let is_inside =
            (x.wrapping_sub(1) < tile_quads.x as usize - 1) & (z.wrapping_sub(1) < tile_quads.y as usize - 1);
        let fits = (most.x <= 1.0) & (most.y <= 1.0) & is_inside && self.is_plain(reach);
        if fits {
            let corner = &self.tile.heights[(z - 1) * TILE_SIDE + x - 1..][..2 * TILE_SIDE + 3];
            for (index, heights) in vertices.heights.iter_mut().enumerate() {
                heights.0[lane] = corner[index / 3 * TILE_SIDE + index % 3];
            }
            (vertices.place[0].0[lane], vertices.place[1].0[lane]) = place.into();
        }
        fits
    }

    /// A function from an offset of up to `reach` metres to the height, if that area is in this tile and has no hole.
    #[inline(always)]
    pub fn surroundings(&self, reach: f32) -> Option<impl Fn(Vec2) -> f32> {
        let (middle, quads) =
            (Vec2::from(self.quad().map(|quad| quad as u8 as f32)) + self.within, self.quads_per_metre() * reach);
        let is_inside =
            (middle - quads).cmpgt(Vec2::ZERO).all() && (middle + quads).cmplt(self.tile_quads().as_vec2()).all();
        (is_inside && self.is_plain(reach)).then_some(move |offset: Vec2| {
            let at = middle + offset * self.quads_per_metre();
            let quad = at.as_ivec2() & (TILE_QUADS as i32 - 1);
            self.tile.quad([quad.x as usize, quad.y as usize]).height(at - quad.as_vec2(), self.terrain.layout.diagonal)
        })
    }

    /// A biome's weight or a map's value, from 0 to 1.
    #[inline(always)]
    pub fn value(&self, channel: Channel) -> f32 {
        // A node that shares the terrain may supply a tile just after another node has seen the names change.
        let Some(samples) = self.tile.channels.get(channel.0) else { return 0.0 };
        if let [uniform] = **samples {
            return f32::from(uniform) / 255.0;
        } else if let Some(textures) = &self.tile.textures {
            return textures.share(channel.0, self.quad(), self.within, self.unshaped_height());
        }
        let ([x, z], shift) = (self.quad(), self.terrain.layout.channel_shift);
        let (side, stride) = ((TILE_QUADS >> shift) + 1, 1 << shift);
        let first = (z >> shift) * side + (x >> shift);
        let share = (Vec2::new((x & (stride - 1)) as f32, (z & (stride - 1)) as f32) + self.within) / stride as f32;
        let row = |at: usize| lerp(samples[at].into(), samples[at + 1].into(), share.x);
        lerp(row(first), row(first + side), share.y) / 255.0
    }
}
