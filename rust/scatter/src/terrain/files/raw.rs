//! Raw files, which are rows of samples with no header.

use std::sync::Arc;

use glam::UVec2;
use half::f16;

use super::grey::Heights;
use super::raw_fit;
use crate::terrain::Pixels;

/// How a raw file stores a height. Unsigned integers run from 0 to 1, and the others are read as they are.
#[allow(missing_docs, reason = "each name gives its type, its bits, and whether it is little-endian or big-endian")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RawFormat {
    Uint8,
    Uint16Le,
    Uint16Be,
    Int16Le,
    Int16Be,
    Float16Le,
    Float16Be,
    Float32Le,
    Float32Be,
}

/// What the user has said about a raw file.
#[derive(Clone, Copy, Debug, Default)]
pub struct RawLayout {
    /// With none, the file must read as ground in the default format for its name.
    pub format: Option<RawFormat>,
    /// Pixels in a row. At 0, the file is square.
    pub width: u32,
}

impl RawFormat {
    /// Every format. `StrewnHeightmap.raw_format` numbers them from 1 in this order.
    pub const ALL: [Self; 9] = [
        Self::Uint8,
        Self::Uint16Le,
        Self::Uint16Be,
        Self::Int16Le,
        Self::Int16Be,
        Self::Float16Le,
        Self::Float16Be,
        Self::Float32Le,
        Self::Float32Be,
    ];

    /// The format that a file's extension implies, if it is a raw file's.
    pub(super) fn default_for(name: &str) -> Option<Self> {
        match name.rsplit_once('.')?.1.to_lowercase().as_str() {
            "r16" | "raw" => Some(Self::Uint16Le),
            "r32" => Some(Self::Float32Le),
            _ => None,
        }
    }

    /// The name of its constant in `StrewnHeightmap`.
    pub fn constant(self) -> &'static str {
        match self {
            Self::Uint8 => "RAW_UINT8",
            Self::Uint16Le => "RAW_UINT16_LE",
            Self::Uint16Be => "RAW_UINT16_BE",
            Self::Int16Le => "RAW_INT16_LE",
            Self::Int16Be => "RAW_INT16_BE",
            Self::Float16Le => "RAW_FLOAT16_LE",
            Self::Float16Be => "RAW_FLOAT16_BE",
            Self::Float32Le => "RAW_FLOAT32_LE",
            Self::Float32Be => "RAW_FLOAT32_BE",
        }
    }

    /// In words, for an error.
    pub(super) fn description(self) -> String {
        let order = if self.is_big_endian() { "big-endian" } else { "little-endian" };
        match self {
            Self::Uint8 => "8-bit integers".into(),
            Self::Uint16Le | Self::Uint16Be => format!("{order} unsigned 16-bit integers"),
            Self::Int16Le | Self::Int16Be => format!("{order} signed 16-bit integers"),
            Self::Float16Le | Self::Float16Be => format!("{order} 16-bit half floats"),
            Self::Float32Le | Self::Float32Be => format!("{order} 32-bit floats"),
        }
    }

    fn is_big_endian(self) -> bool {
        matches!(self, Self::Uint16Be | Self::Int16Be | Self::Float16Be | Self::Float32Be)
    }

    /// The bytes of one sample.
    pub(super) fn bytes(self) -> usize {
        match self {
            Self::Uint8 => 1,
            Self::Float32Le | Self::Float32Be => 4,
            _ => 2,
        }
    }

    /// The bits of the 16-bit sample that `bytes` start with.
    #[inline]
    pub(super) fn word(self, bytes: &[u8]) -> u16 {
        let pair = [bytes[0], bytes[1]];
        if self.is_big_endian() { u16::from_be_bytes(pair) } else { u16::from_le_bytes(pair) }
    }

    /// The value of the sample that `bytes` start with.
    #[inline]
    pub(super) fn value(self, bytes: &[u8]) -> f32 {
        match self {
            Self::Uint8 => f32::from(bytes[0]) / 255.0,
            Self::Uint16Le | Self::Uint16Be => f32::from(self.word(bytes)) / 65_535.0,
            Self::Int16Le | Self::Int16Be => f32::from(self.word(bytes).cast_signed()),
            Self::Float16Le | Self::Float16Be => f16::from_bits(self.word(bytes)).to_f32(),
            Self::Float32Le => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
            Self::Float32Be => f32::from_be_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }

    /// Keeps `bytes` as they are, and decodes a sample when it is read.
    pub(super) fn heights(self, size: UVec2, bytes: Vec<u8>) -> Heights {
        let decoder = Arc::new(move |first: usize, out: &mut [f32]| {
            let samples = bytes[first * self.bytes()..].chunks_exact(self.bytes());
            out.iter_mut().zip(samples).for_each(|(out, sample)| *out = self.value(sample));
        });
        Heights { size, decoder }
    }
}

/// The width of a file of `count` heights, if they fill whole rows of `raw_width`, or a square where that is 0.
pub fn fitting_width(count: usize, raw_width: u32) -> Option<usize> {
    let width = if raw_width == 0 { count.isqrt() } else { raw_width as usize };
    (count.is_multiple_of(width) && (raw_width > 0 || width * width == count)).then_some(width)
}

/// Reads the file as `format`, whatever it then looks like.
pub fn heights(bytes: Vec<u8>, format: RawFormat, raw_width: u32) -> Result<Heights, String> {
    let count = bytes.len() / format.bytes();
    if !bytes.len().is_multiple_of(format.bytes()) {
        return Err(format!("its {} bytes are not a whole number of {}", bytes.len(), format.description()));
    }
    let Some(width) = fitting_width(count, raw_width) else {
        let shape = if raw_width == 0 { "a square".into() } else { format!("rows of {raw_width}") };
        return Err(format!("its {count} heights do not make {shape}. {}", raw_fit::width_advice(&bytes, format)));
    };
    let size = UVec2::new(width as u32, (count / width).min(1 << 30) as u32);
    Pixels::check_size(size).map_err(|error| error.to_string())?;
    Ok(format.heights(size, bytes).without_markers())
}
