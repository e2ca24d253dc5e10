//! Ground from a heightmap image.

use std::sync::Arc;

use glam::{DVec2, UVec2};
use strewn_geometry::{OutOfRange, Rect};

use super::{Layout, PixelRect, Pixels, Source, TILE_SIDE, Terrain, Tile};
use crate::limits;

/// Why a heightmap cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum HeightmapError {
    /// Too large, too small or too high.
    #[error(transparent)]
    OutOfRange(#[from] OutOfRange),
    /// Every pixel is a hole.
    #[error("every pixel is NaN or has no data, so there is no ground")]
    NoGround,
    /// A pixel is infinite.
    #[error("the pixel at {pixel} is {value}: a height must be a finite number, or NaN for a hole")]
    NotFinite {
        /// Its column and row.
        pixel: UVec2,
        /// What it holds.
        value: f32,
    },
}

/// Pixels stretched over the ground, with the corner pixels on the ground's corners.
pub struct Heightmap {
    /// The values.
    pub pixels: Arc<Pixels>,
    /// Metres in x and z, centred on the origin.
    pub size: DVec2,
    /// Metres for a value of 1.
    pub scale: f32,
    /// Metres for a value of 0.
    pub offset: f32,
    /// Nothing is placed below this.
    pub sea_level: Option<f32>,
}

impl Heightmap {
    /// Metres that no height is below, and that none is above.
    pub fn height_range(&self) -> Result<[f32; 2], OutOfRange> {
        let [a, b] = self.pixels.range.map(|value| self.metres(value));
        for height in [a.min(b), a.max(b)] {
            limits::HEIGHT.check("a pixel times height_scale plus height_offset", height.into())?;
        }
        Ok([a.min(b), a.max(b)])
    }

    /// The ground that the pixels describe.
    pub fn into_terrain(self) -> Result<Terrain, HeightmapError> {
        let heights = self.height_range()?;
        // A local edit must not move the map `altitude` everywhere.
        let [a, b] = self.pixels.original_range.map(|value| self.metres(value));
        let layout = Layout {
            sea_level: self.sea_level,
            relief: [a.min(b), a.max(b)],
            ..Layout::centred(self.size, self.pixels.size() - 1, heights)
        };
        Ok(Terrain::new(layout, Some(Arc::new(self))))
    }

    /// The pixels to read again after an edit within `area`. None if so much is edited that reading all is better.
    pub fn pixels_under(&self, area: Rect) -> Option<PixelRect> {
        let last = self.pixels.size() - 1;
        let [min, max] = [area.min, area.max].map(|at| (at / self.size + 0.5) * last.as_dvec2());
        let corner = min.floor().as_uvec2().min(last);
        let size = max.ceil().as_uvec2().min(last) + 1 - corner;
        (size.element_product() * 2 <= self.pixels.size().element_product()).then_some(PixelRect { corner, size })
    }

    fn metres(&self, value: f32) -> f32 {
        value * self.scale + self.offset
    }
}

impl Source for Heightmap {
    fn tile(&self, first: UVec2) -> Tile {
        let mut heights = vec![0.0; TILE_SIDE * TILE_SIDE];
        heights.chunks_mut(TILE_SIDE).zip(first.y..).for_each(|(row, z)| self.pixels.read_row(first.with_y(z), row));
        heights.iter_mut().for_each(|value| *value = self.metres(*value));
        Tile::new(&heights, [])
    }
}
