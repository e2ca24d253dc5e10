//! Square images with their mip chains, laid out as Godot takes them.

use serde::{Deserialize, Serialize};

use crate::Compression;

/// What a texel holds, a byte for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Channels {
    /// Red, green, blue and alpha.
    Color,
    /// The x and y of a unit vector whose z is positive.
    Normal,
}

impl Channels {
    /// Bytes in a texel.
    pub fn count(self) -> usize {
        if self == Self::Color { 4 } else { 2 }
    }
}

/// An image whose side is a power of two.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image {
    /// Texels along a side.
    pub size: usize,
    /// The texel format.
    pub channels: Channels,
    /// With none, `bytes` has plain texels. Otherwise it has blocks.
    pub compression: Option<Compression>,
    /// Rows from the top, then the same for each smaller mip down to one texel.
    pub bytes: Vec<u8>,
}

/// Quantises a value from 0 to 1.
#[inline]
pub fn to_byte(share: f32) -> u8 {
    (share * 255.0 + 0.5) as u8
}

/// An sRGB channel in linear light.
pub fn to_linear(srgb: f32) -> f32 {
    if srgb <= 0.04045 { srgb / 12.92 } else { libm::powf((srgb + 0.055) / 1.055, 2.4).min(1.0) }
}

/// A channel of linear light in sRGB.
pub fn to_srgb(light: f32) -> f32 {
    if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * libm::powf(light, 1.0 / 2.4) - 0.055 }
}

/// The next mip. Each texel is the mean of the painted texels under it.
fn halved(texels: &[[u8; 4]], size: usize) -> Vec<[u8; 4]> {
    let mean = |(&[a, b], &[c, d]): (&[[u8; 4]; 2], &[[u8; 4]; 2])| {
        // With 16 bits for each channel, two are summed at once.
        let (mut even, mut odd, mut count) = (0_u32, 0_u32, 0_u32);
        for texel in [a, b, c, d] {
            let bits = if texel[3] > 0 { u32::from_le_bytes(texel) } else { 0 };
            (even, odd) = (even.wrapping_add(bits & 0x00ff_00ff), odd.wrapping_add(bits >> 8 & 0x00ff_00ff));
            count = count.wrapping_add(u32::from(texel[3] > 0));
        }
        let share = (count.max(1) as f32).recip();
        let byte = |sum: u32| crate::simd::floor((sum & 0xffff) as f32 * share + 0.5) as u32;
        (byte(even) | byte(odd) << 8 | byte(even >> 16) << 16 | byte(odd >> 16) << 24).to_le_bytes()
    };
    let mut half = Vec::with_capacity(texels.len() / 4);
    for (upper, lower) in texels.chunks(size * 2).map(|rows| rows.split_at(size)) {
        half.extend(upper.as_chunks().0.iter().zip(lower.as_chunks().0).map(mean));
    }
    half
}

impl Image {
    /// Builds mips from an atlas, in which alpha is 255 for painted texels and 0 for gaps. In every mip the gaps are filled
    /// with the neighbouring colours, so that no other colour bleeds into a UV island.
    pub fn from_islands(texels: Vec<[u8; 4]>, channels: Channels) -> Self {
        let size = texels.len().isqrt();
        let mut mips = vec![texels];
        for level in 0..size.ilog2() as usize {
            mips.push(halved(&mips[level], size >> level));
        }
        for level in (0..mips.len() - 1).rev() {
            let ([.., fine], [coarse, ..]) = mips.split_at_mut(level + 1) else { continue };
            let side = size >> level;
            for (index, row) in fine.chunks_mut(side).enumerate() {
                for (pair, &over) in row.as_chunks_mut::<2>().0.iter_mut().zip(&coarse[index / 2 * (side / 2)..]) {
                    pair.iter_mut().for_each(|texel| *texel = if texel[3] == 0 { over } else { *texel });
                }
            }
        }
        let mut bytes = Vec::with_capacity(size * size * channels.count() * 4 / 3);
        for mip in &mips {
            match channels {
                Channels::Color => bytes.extend_from_slice(mip.as_flattened()),
                Channels::Normal => {
                    bytes.extend(mip.iter().flat_map(|&texel| (u32::from_le_bytes(texel) as u16).to_le_bytes()))
                }
            }
        }
        Self { size, channels, compression: None, bytes }
    }

    /// A plain image, with every mip compressed in the smallest format that holds its channels.
    pub fn compressed(&self) -> Self {
        let compression = match self.channels {
            Channels::Normal => Compression::Bc5,
            Channels::Color if self.bytes.iter().skip(3).step_by(4).all(|&alpha| alpha == 255) => Compression::Bc1,
            Channels::Color => Compression::Bc3,
        };
        let mut bytes = Vec::new();
        for mip in (0..=self.size.ilog2()).map(|level| self.mip(self.size >> level)) {
            match self.channels {
                Channels::Color => compression.compress(mip.as_chunks().0, &mut bytes),
                Channels::Normal => {
                    let texels: Vec<_> = mip.as_chunks().0.iter().map(|&[x, y]| [x, y, 0, 255]).collect();
                    compression.compress(&texels, &mut bytes);
                }
            }
        }
        Self { compression: Some(compression), bytes, ..*self }
    }

    /// The texel in that column and row of the largest mip. A normal's last two channels are 0 and 255.
    pub fn texel(&self, column: usize, row: usize) -> [u8; 4] {
        if let Some(compression) = self.compression {
            return compression.texel(&self.bytes, self.size, column, row);
        }
        let (count, mut texel) = (self.channels.count(), [0, 0, 0, 255]);
        texel[..count].copy_from_slice(&self.bytes[(row * self.size + column) * count..][..count]);
        texel
    }

    /// The same texel's red, green and blue. A normal's blue is its z.
    pub fn rgb(&self, column: usize, row: usize) -> [u8; 3] {
        let texel = self.texel(column, row);
        if self.channels == Channels::Color {
            return [texel[0], texel[1], texel[2]];
        }
        let [x, y] = [texel[0], texel[1]].map(|byte| f32::from(byte) / 127.5 - 1.0);
        [texel[0], texel[1], ((1.0 - x * x - y * y).max(0.0).sqrt() * 127.5 + 128.0) as u8]
    }

    /// The texels of a plain image's mip that is `side` texels across.
    pub fn mip(&self, side: usize) -> &[u8] {
        let before = (self.size * self.size - side * side) * 4 / 3;
        &self.bytes[before * self.channels.count()..][..side * side * self.channels.count()]
    }

    /// The texels of a colour image's mip that is `side` texels across, whether or not it is compressed.
    pub fn decoded_mip(&self, side: usize) -> Vec<[u8; 4]> {
        let Some(compression) = self.compression else { return self.mip(side).as_chunks().0.to_vec() };
        let larger = (0..(self.size / side).ilog2()).map(|level| compression.size_of(self.size >> level));
        compression.decompress(&self.bytes[larger.sum()..], side)
    }

    /// The largest mip as a PNG file. Only a colour picture can keep its alpha.
    pub fn to_png(&self, with_alpha: bool) -> Vec<u8> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.size as u32, self.size as u32);
        let texels: Vec<u8> = if with_alpha {
            encoder.set_color(png::ColorType::Rgba);
            self.mip(self.size).into()
        } else {
            encoder.set_color(png::ColorType::Rgb);
            (0..self.size * self.size).flat_map(|at| self.rgb(at % self.size, at / self.size)).collect()
        };
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&texels));
        written.expect("memory takes any write");
        file
    }
}
