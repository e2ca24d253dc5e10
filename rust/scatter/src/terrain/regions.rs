//! Fills a tile from Terrain3D's pixels: a height, and a word of control bits, for each vertex.

use glam::Vec3;

use super::{Fill, TILE_SIDE, Tile, byte};
use crate::limits;

/// Pixels along a side of a [`Window`]. The last are only for the slope.
pub const WINDOW_SIDE: usize = TILE_SIDE + 1;

const AUTO: u32 = 1;
const HOLE: u32 = 1 << 2;

/// The settings by which Terrain3D chooses between two textures, where none is painted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AutoShader {
    /// The one for steep and high ground, and the one for the rest.
    pub textures: [u32; 2],
    /// How quickly slope favours the first.
    pub slope: f32,
    /// How much 100 m of height does.
    pub height_reduction: f32,
}

/// The pixels from a tile's first vertex, in rows.
pub struct Window {
    /// NaN outside every region.
    pub heights: Vec<f32>,
    /// As Terrain3D packs them.
    pub controls: Vec<u32>,
}

impl Default for Window {
    fn default() -> Self {
        Self { heights: vec![f32::NAN; WINDOW_SIDE * WINDOW_SIDE], controls: vec![0; WINDOW_SIDE * WINDOW_SIDE] }
    }
}

impl Window {
    /// A tile with a biome for each of the first `textures`.
    pub fn into_fill(self, spacing: f32, textures: usize, auto: Option<AutoShader>) -> Fill {
        Box::new(move || {
            let pixels = || (0..TILE_SIDE).flat_map(|z| (0..TILE_SIDE).map(move |x| z * WINDOW_SIDE + x));
            let mut weights = vec![vec![0u8; TILE_SIDE * TILE_SIDE]; textures];
            for (vertex, pixel) in pixels().enumerate() {
                let ([base, overlay], blend) = self.paint(pixel, spacing, auto);
                for (texture, weight) in [(base, 255 - blend), (overlay, blend)] {
                    weights.get_mut(texture as usize).into_iter().for_each(|weights| weights[vertex] += weight);
                }
            }
            Tile::new(pixels().map(|pixel| self.height(pixel)).collect(), weights.into_iter().map(Vec::into))
        })
    }

    fn height(&self, pixel: usize) -> f32 {
        let height = self.heights[pixel];
        if self.controls[pixel] & HOLE == 0 && f64::from(height.abs()) <= limits::HEIGHT.max {
            height
        } else {
            f32::NAN
        }
    }

    /// The two textures that are drawn at a pixel, and the share of the second.
    fn paint(&self, pixel: usize, spacing: f32, auto: Option<AutoShader>) -> ([u32; 2], u8) {
        let control = self.controls[pixel];
        let Some(auto) = auto.filter(|_| control & AUTO != 0) else {
            return ([control >> 27, control >> 22 & 31], (control >> 14) as u8);
        };
        let height = self.heights[pixel];
        let fall =
            |step: usize| Some(height - self.heights[pixel + step]).filter(|fall| fall.is_finite()).unwrap_or(0.0);
        let up = Vec3::new(fall(1), spacing, fall(WINDOW_SIDE)).normalize().y;
        (auto.textures, byte(1.0 - 2.0 * auto.slope * (1.0 - up) - auto.height_reduction * height / 100.0))
    }
}
