//! One channel of an image, as named maps read it.

use glam::{DVec2, UVec2};
use strewn_geometry::lerp;

use super::PixelRect;
use crate::limits;

/// An image's pixels, at the bit depth that they came in. Each runs from 0 to its type's maximum.
#[derive(Clone, Debug, PartialEq)]
pub enum Samples {
    /// One byte a pixel.
    Bits8(Vec<u8>),
    /// Two bytes a pixel.
    Bits16(Vec<u16>),
}

impl Samples {
    /// From numbers that are clamped to between 0 and 1. NaN is 0.
    pub fn of_shares(shares: impl Iterator<Item = f32>) -> Self {
        Self::Bits16(shares.map(|share| (share * 65_535.0 + 0.5) as u16).collect())
    }

    /// The pixel at `index`, from 0 to 1.
    pub fn share(&self, index: usize) -> f32 {
        match self {
            Self::Bits8(values) => f32::from(values[index]) / 255.0,
            Self::Bits16(values) => f32::from(values[index]) / 65_535.0,
        }
    }

    /// The pixel at `index`, from 0 to 255.
    #[inline]
    fn level(&self, index: usize) -> f32 {
        match self {
            Self::Bits8(values) => f32::from(values[index]),
            Self::Bits16(values) => f32::from(values[index]) / 257.0,
        }
    }
}

/// One channel of an image, in rows from -z to +z.
pub struct Picture {
    /// At least one pixel each way.
    pub size: UVec2,
    /// One for each pixel.
    pub values: Samples,
}

impl Picture {
    /// Refuses an image that is too large, before any work is spent on it.
    pub fn check_size(size: UVec2) -> Result<(), String> {
        let most = limits::HEIGHTMAP_PIXELS.max;
        if f64::from(size.max_element()) > most {
            return Err(format!("it is {size} pixels: a side may have up to {most}"));
        }
        Ok(())
    }

    /// The part of the image that is within `size` pixels from `corner`, if there is any.
    pub fn cropped(&self, corner: UVec2, size: UVec2) -> Option<Self> {
        let size = size.min(self.size.saturating_sub(corner));
        let indices = PixelRect { corner, size }.indices(self.size.x);
        let values = match &self.values {
            Samples::Bits8(all) => Samples::Bits8(indices.map(|index| all[index]).collect()),
            Samples::Bits16(all) => Samples::Bits16(indices.map(|index| all[index]).collect()),
        };
        (size.min_element() > 0).then_some(Self { size, values })
    }

    /// The value at a UV position. The corner pixels are at UV 0 and 1, as a heightmap's are.
    pub(crate) fn value(&self, share: DVec2) -> f32 {
        let at = share * (self.size - 1).as_dvec2();
        let (low, within) = (at.as_uvec2(), (at - at.as_uvec2().as_dvec2()).as_vec2());
        let high = (low + 1).min(self.size - 1);
        let pixel = |x: u32, z: u32| self.values.level((z * self.size.x + x) as usize);
        let row = |z| lerp(pixel(low.x, z), pixel(high.x, z), within.x);
        lerp(row(low.y), row(high.y), within.y) / 255.0
    }
}
