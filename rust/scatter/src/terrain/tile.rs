//! The samples of one square of ground, and the surface through them.

use glam::Vec2;
use strewn_geometry::lerp;

use super::Channel;

/// Quads along a side of a tile.
pub const TILE_QUADS: usize = 64;
/// Heights along a side of a tile. Neighbours both hold their shared edge.
pub const TILE_SIDE: usize = TILE_QUADS + 1;

/// Heights, biomes and maps, each in rows.
pub struct Tile {
    pub(super) heights: Box<[f32]>,
    has_holes: bool,
    /// Biomes, then maps. One that is the same all over has one sample.
    channels: Box<[Box<[u8]>]>,
}

impl Tile {
    /// A height of NaN is a hole, which takes the four quads round it.
    pub(super) fn new(heights: Box<[f32]>, channels: impl IntoIterator<Item = Box<[u8]>>) -> Self {
        let packed = |all: Box<[u8]>| if all.iter().all(|&sample| sample == all[0]) { [all[0]].into() } else { all };
        Self {
            has_holes: heights.iter().any(|height| height.is_nan()),
            heights,
            channels: channels.into_iter().map(packed).collect(),
        }
    }
}

/// A share from 0 to 1, as a tile holds it.
pub(crate) fn byte(share: f32) -> u8 {
    (share * 255.0 + 0.5) as u8
}

/// One point of a terrain.
pub struct Spot<'a> {
    pub(super) tile: &'a Tile,
    /// The quad within the tile.
    pub(super) quad: [usize; 2],
    /// The place within the quad, from 0 to 1.
    pub(super) within: Vec2,
    pub(super) quads_per_metre: Vec2,
    /// Channels have a sample for every `1 << channel_shift` quads.
    pub(super) channel_shift: u32,
}

impl Spot<'_> {
    /// The heights from the quad's first corner to its last.
    #[inline]
    fn heights(&self) -> &[f32] {
        let first = self.quad[1] * TILE_SIDE + self.quad[0];
        &self.tile.heights[first..first + TILE_SIDE + 2]
    }

    #[inline]
    pub(super) fn is_hole(&self) -> bool {
        self.tile.has_holes && [0, 1, TILE_SIDE, TILE_SIDE + 1].iter().any(|&corner| self.heights()[corner].is_nan())
    }

    /// The height, and the rise over one quad in x and z, of the triangle under the spot.
    #[inline]
    fn plane(&self) -> (f32, Vec2) {
        let heights = self.heights();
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
        let samples = &self.tile.channels[channel.0];
        if let [even] = **samples {
            return f32::from(even) / 255.0;
        }
        let ([x, z], shift) = (self.quad, self.channel_shift);
        let (side, stride) = ((TILE_QUADS >> shift) + 1, 1 << shift);
        let first = (z >> shift) * side + (x >> shift);
        let share = (Vec2::new((x & (stride - 1)) as f32, (z & (stride - 1)) as f32) + self.within) / stride as f32;
        let row = |at: usize| lerp(samples[at].into(), samples[at + 1].into(), share.x);
        lerp(row(first), row(first + side), share.y) / 255.0
    }
}
