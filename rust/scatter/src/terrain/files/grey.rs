//! Turns the channels of an image into one height for each pixel, and finds the pixels that have no data.

use std::sync::Arc;

use glam::UVec2;

use crate::terrain::Pixels;
use crate::terrain::pixels::{Decoder, decoder, for_each_row};

/// Values that GIS tools write for "no data", and that files often carry with nothing to say so.
const NO_DATA_MARKERS: [f32; 6] = [-9999.0, -32767.0, -32768.0, -99_999.0, -999_999.0, f32::MIN];
/// A marker is a true depth if any other height is within this many metres above it.
const MARKER_GAP: f32 = 1000.0;

/// Heights in rows, with NaN for a hole.
pub struct Heights {
    pub size: UVec2,
    pub decoder: Decoder,
}

/// Whether some tool writes `value` for "no data". Several round the lowest float, so all that are near it count.
pub fn is_no_data_marker(value: f32) -> bool {
    NO_DATA_MARKERS.contains(&value) || value.is_finite() && value.abs() > 1e30
}

impl Heights {
    /// `value` gives the pixel at an index.
    pub fn new(size: UVec2, value: impl Fn(usize) -> f32 + Send + Sync + 'static) -> Self {
        Self { size, decoder: decoder(value) }
    }

    /// Makes holes of the no-data markers that lie far outside the ground's own heights.
    pub fn without_markers(self) -> Self {
        let is_marker = |value: f32| value.abs() >= 9999.0 && is_no_data_marker(value);
        let mut has_markers = false;
        for_each_row(self.size, &self.decoder, |_, row| has_markers |= row.iter().any(|&value| is_marker(value)));
        if !has_markers {
            return self;
        }
        let mut lowest = f32::INFINITY;
        for_each_row(self.size, &self.decoder, |_, row| {
            lowest = row.iter().copied().filter(|&value| !is_marker(value)).fold(lowest, f32::min);
        });
        let is_void = move |value: f32| is_marker(value) && (value > 0.0 || value < lowest - MARKER_GAP);
        let decoder = Arc::new(move |first, out: &mut [f32]| {
            (self.decoder)(first, out);
            out.iter_mut().filter(|value| is_void(**value)).for_each(|value| *value = f32::NAN);
        });
        Self { size: self.size, decoder }
    }
}

/// What one sample of a pixel holds.
#[derive(Clone, Copy)]
pub enum Role {
    /// Grey, or red.
    Height,
    /// Green or blue, which must repeat the height or be zero.
    Colour,
    Alpha,
}

impl Role {
    /// Of sample number `channel`, in a pixel of `count` samples.
    pub fn of(channel: usize, count: usize, has_alpha: bool) -> Self {
        match channel {
            0 => Self::Height,
            _ if has_alpha && channel + 1 == count => Self::Alpha,
            _ => Self::Colour,
        }
    }
}

/// Whether a green or blue sample makes its pixel something other than grey or plain red.
pub fn is_colour(red: f32, other: f32) -> bool {
    // Under one step of 16 bits, and enough for the rounding in a paint program's floats.
    other != 0.0 && (other - red).abs() > 1e-5 * red.abs().max(1.0)
}

/// Collects an image's samples. A pixel's height must be put before its other samples.
pub struct GreyImage {
    size: UVec2,
    values: Vec<f32>,
    /// The indices of the pixels with no alpha.
    transparent: Vec<u32>,
    has_colour: bool,
}

impl GreyImage {
    /// Refuses a size that no heightmap may have.
    pub fn new(size: UVec2) -> Result<Self, String> {
        Pixels::check_size(size).map_err(|error| error.to_string())?;
        Ok(Self {
            size,
            values: vec![0.0; size.element_product() as usize],
            transparent: Vec::new(),
            has_colour: false,
        })
    }

    #[inline]
    pub fn put(&mut self, pixel: usize, role: Role, sample: f32) {
        match role {
            Role::Height => self.values[pixel] = sample,
            Role::Colour => self.has_colour |= is_colour(self.values[pixel], sample),
            Role::Alpha => self.transparent.extend((sample == 0.0).then_some(pixel as u32)),
        }
    }

    /// Transparent pixels are holes if they all hold one filler value. If they hold ground, alpha is only a mask.
    pub fn finish(self) -> Result<Heights, String> {
        if self.has_colour {
            return Err("it is in colour, so it is not clear what its heights are. Export them as grey".into());
        }
        let mut values = self.values;
        let filler = self.transparent.first().map(|&pixel| values[pixel as usize]);
        let is_filled = self.transparent.iter().all(|&pixel| Some(values[pixel as usize]) == filler);
        if is_filled && self.transparent.len() < values.len() {
            self.transparent.iter().for_each(|&pixel| values[pixel as usize] = f32::NAN);
        }
        Ok(Heights::new(self.size, move |index| values[index]))
    }
}
