//! Ground from a picture of heights.

use std::sync::Arc;

use glam::{DVec2, UVec2};
use strewn_geometry::OutOfRange;

use super::{Layout, Source, TILE_SIDE, Terrain, Tile};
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

/// Checked pixel values, in rows from -z to +z. NaN is a hole.
pub struct Pixels {
    size: UVec2,
    values: Vec<f32>,
    extremes: [f32; 2],
}

impl Pixels {
    /// Refuses a picture that is too small or too large, before any work is spent on it.
    pub fn check_size(size: UVec2) -> Result<(), OutOfRange> {
        limits::HEIGHTMAP_PIXELS.check("the width in pixels", size.x.into())?;
        limits::HEIGHTMAP_PIXELS.check("the height in pixels", size.y.into())
    }

    /// Takes the first `size.x * size.y` of `values`, which must have that many.
    pub fn new(size: UVec2, values: impl IntoIterator<Item = f32>) -> Result<Arc<Self>, HeightmapError> {
        Self::check_size(size)?;
        Self::from_rows(size, values.into_iter().take(size.element_product() as usize).collect())
    }

    /// The same with no copy. `values` must have exactly `size.x * size.y`.
    pub fn from_rows(size: UVec2, values: Vec<f32>) -> Result<Arc<Self>, HeightmapError> {
        Self::check_size(size)?;
        assert_eq!(values.len(), size.element_product() as usize, "one value for each pixel");
        let mut extremes = [f32::INFINITY, f32::NEG_INFINITY];
        for (index, &value) in (0..).zip(&values) {
            if value.is_infinite() {
                return Err(HeightmapError::NotFinite { pixel: UVec2::new(index % size.x, index / size.x), value });
            }
            extremes = [extremes[0].min(value), extremes[1].max(value)];
        }
        if extremes[0] > extremes[1] {
            return Err(HeightmapError::NoGround);
        }
        Ok(Arc::new(Self { size, values, extremes }))
    }

    /// Its width and depth.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// One for each pixel.
    pub fn values(&self) -> &[f32] {
        &self.values
    }
}

/// Pixels laid over the ground, with the corner pixels on its corners.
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
    /// The ground that it describes.
    pub fn into_terrain(self) -> Result<Terrain, HeightmapError> {
        let [a, b] = self.pixels.extremes.map(|value| self.metres(value));
        let heights = [a.min(b), a.max(b)];
        for height in heights {
            limits::HEIGHT.check("a pixel times height_scale plus height_offset", height.into())?;
        }
        let layout = Layout { sea_level: self.sea_level, ..Layout::centred(self.size, self.pixels.size - 1, heights) };
        Ok(Terrain::new(layout, Some(Arc::new(self))))
    }

    fn metres(&self, value: f32) -> f32 {
        value * self.scale + self.offset
    }
}

impl Source for Heightmap {
    fn tile(&self, first: UVec2) -> Tile {
        let Pixels { size, values, .. } = &*self.pixels;
        let side = TILE_SIDE as u32;
        let heights = (0..side * side).map(|index| {
            let pixel = (first + UVec2::new(index % side, index / side)).min(size - 1);
            self.metres(values[(pixel.y * size.x + pixel.x) as usize])
        });
        Tile::new(heights.collect(), [])
    }
}
