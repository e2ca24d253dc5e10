//! Fills a tile from Terrain3D's pixels, so that it has the surface and the textures that Terrain3D draws.
//!
//! Each pixel is one vertex, with a height and a word of control bits. Terrain3D's shader changes both before it draws
//! them: `border` does the same to the heights, and `textures` to the control bits.

mod border;
mod textures;

use std::sync::Arc;

use glam::Vec3;

pub use border::{Border, Regions};
pub(super) use textures::TextureMap;
pub use textures::{AutoShader, MOST_TEXTURES, Shading};

use super::{Fill, Square, TILE_SIDE, Tile};
use crate::limits;

/// Pixels along a side of a [`Window`]. The last row and column are only for the normals.
pub const WINDOW_SIDE: usize = TILE_SIDE + 1;

const HOLE: u32 = 1 << 2;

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
    /// The tile at `square`, with a biome for each of the first `textures`.
    pub fn into_fill(mut self, square: Square, regions: Arc<Regions>, shading: Shading, textures: usize) -> Fill {
        Box::new(move || {
            regions.shape_border(square.first, &mut self.heights);
            let pixels = || (0..TILE_SIDE).flat_map(|z| (0..TILE_SIDE).map(move |x| z * WINDOW_SIDE + x));
            let vertices = pixels().map(|pixel| (self.controls[pixel], self.normal_y(pixel, square.spacing as f32)));
            let heights: Vec<_> = pixels().map(|pixel| self.height(pixel)).collect();
            Tile::textured(&heights, TextureMap::new(vertices.collect(), shading), textures)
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

    /// Terrain3D takes a vertex's normal from the next vertices towards +x and +z.
    fn normal_y(&self, pixel: usize, spacing: f32) -> f32 {
        let fall = |step: usize| {
            Some(self.heights[pixel] - self.heights[pixel + step]).filter(|fall| fall.is_finite()).unwrap_or(0.0)
        };
        Vec3::new(fall(1), spacing, fall(WINDOW_SIDE)).normalize_or_zero().y
    }
}
