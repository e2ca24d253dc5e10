//! PNG files, whose samples run from 0 to 1.

use std::io::Cursor;

use glam::UVec2;
use png::{BitDepth, Decoder, DecodingError, Limits, Reader, Transformations};

use super::grey::{GreyImage, Heights, Role, is_colour};
use super::{MOST_FILE_BYTES, RawFormat};
use crate::terrain::Pixels;
use crate::terrain::{Picture, Samples};

/// A file whose header has been read. Palettes, and samples of under 8 bits, are expanded.
struct Png<'a> {
    reader: Reader<Cursor<&'a [u8]>>,
    size: UVec2,
    pixel: PixelLayout,
}

#[derive(Clone, Copy)]
struct PixelLayout {
    /// Grey, grey and alpha, RGB or RGBA.
    channels: usize,
    sample_bytes: usize,
}

impl PixelLayout {
    fn bytes(self) -> usize {
        self.channels * self.sample_bytes
    }

    fn has_alpha(self) -> bool {
        self.channels.is_multiple_of(2)
    }

    /// An 8-bit sample is widened by repeating it.
    fn sample(self, pixel: &[u8], channel: usize) -> u16 {
        let first = channel * self.sample_bytes;
        u16::from_be_bytes([pixel[first], pixel[first + self.sample_bytes - 1]])
    }

    fn share(self, pixel: &[u8], channel: usize) -> f32 {
        f32::from(self.sample(pixel, channel)) / 65_535.0
    }
}

fn damaged(error: DecodingError) -> String {
    format!("it is a damaged PNG: {error}")
}

impl<'a> Png<'a> {
    fn open(bytes: &'a [u8]) -> Result<Self, String> {
        let mut decoder = Decoder::new_with_limits(Cursor::new(bytes), Limits { bytes: MOST_FILE_BYTES });
        decoder.set_transformations(Transformations::EXPAND);
        let reader = decoder.read_info().map_err(damaged)?;
        let (color, depth) = reader.output_color_type();
        let pixel =
            PixelLayout { channels: color.samples(), sample_bytes: 1 + usize::from(depth == BitDepth::Sixteen) };
        Ok(Self { size: reader.info().size().into(), reader, pixel })
    }

    fn decode(&mut self) -> Result<Vec<u8>, String> {
        let length = self.reader.output_buffer_size().filter(|&length| length <= MOST_FILE_BYTES);
        let mut pixels = vec![0; length.ok_or("it is too large")?];
        self.reader.next_frame(&mut pixels).map_err(damaged)?;
        Ok(pixels)
    }
}

pub fn heights(bytes: &[u8]) -> Result<Heights, String> {
    let mut png = Png::open(bytes)?;
    Pixels::check_size(png.size).map_err(|error| error.to_string())?;
    let (pixels, layout) = (png.decode()?, png.pixel);
    if layout.channels == 1 {
        let format = if layout.sample_bytes == 1 { RawFormat::Uint8 } else { RawFormat::Uint16Be };
        return Ok(format.heights(png.size, pixels));
    }
    let mut image = GreyImage::new(png.size)?;
    for channel in 0..layout.channels {
        let role = Role::of(channel, layout.channels, layout.has_alpha());
        for (index, pixel) in pixels.chunks_exact(layout.bytes()).enumerate() {
            image.put(index, role, layout.share(pixel, channel));
        }
    }
    image.finish()
}

pub fn channel(bytes: &[u8], rgba_channel: usize) -> Result<Picture, String> {
    let mut png = Png::open(bytes)?;
    Picture::check_size(png.size)?;
    let layout = png.pixel;
    let stored = match rgba_channel {
        3 => layout.has_alpha().then_some(layout.channels - 1),
        _ => Some(if layout.channels < 3 { 0 } else { rgba_channel }),
    };
    let pixels = png.decode()?;
    let samples = pixels.chunks_exact(layout.bytes());
    let samples = samples.map(|pixel| stored.map_or(u16::MAX, |channel| layout.sample(pixel, channel)));
    let values = match layout.sample_bytes {
        1 => Samples::Bits8(samples.map(|sample| sample as u8).collect()),
        _ => Samples::Bits16(samples.collect()),
    };
    Ok(Picture { size: png.size, values })
}

pub fn is_grey(bytes: &[u8]) -> bool {
    let Ok(Png { mut reader, pixel: layout, .. }) = Png::open(bytes) else { return false };
    let has_colour = |pixel: &[u8]| (1..3).any(|other| is_colour(layout.share(pixel, 0), layout.share(pixel, other)));
    while let (3.., Ok(Some(row))) = (layout.channels, reader.next_row()) {
        if row.data().chunks_exact(layout.bytes()).any(has_colour) {
            return false;
        }
    }
    true
}
