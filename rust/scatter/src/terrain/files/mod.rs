//! Reads heightmaps and maps from PNG, TIFF, EXR and raw files, at full precision.
//!
//! Godot's own loader cuts a 16-bit PNG to 8 bits and applies its gamma, and has no TIFF or raw format. Here every
//! sample is read as it is stored. A pixel with no data becomes NaN, which is a hole in the ground.

mod exr;
mod grey;
mod png;
mod raw;
mod raw_fit;
mod tiff;

use std::borrow::Cow;
use std::panic::{UnwindSafe, catch_unwind};
use std::sync::Arc;

pub use raw::{RawFormat, RawLayout};

use super::Pixels;
use crate::terrain::Picture;
use grey::Heights;

/// The largest heightmap, as floats, and a little more.
pub const MOST_FILE_BYTES: usize = 1_100_000_000;

/// A file format that has a header.
#[derive(Clone, Copy)]
enum Container {
    Png,
    Exr,
    Tiff,
}

impl Container {
    fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0x89, b'P', b'N', b'G', ..] => Some(Self::Png),
            [0x76, 0x2f, 0x31, 0x01, ..] => Some(Self::Exr),
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Some(Self::Tiff),
            _ => None,
        }
    }
}

/// The EXR and TIFF decoders can panic on a damaged file.
fn guarded<T>(decode: impl FnOnce() -> Result<T, String> + UnwindSafe) -> Result<T, String> {
    catch_unwind(decode).unwrap_or_else(|_| Err("it is damaged".into()))
}

/// The heights in the file called `name`. Its first bytes tell its format, and a file with no header is read by `raw`.
///
/// A raw file's bytes are kept as they are, so passing them by value saves a copy.
pub fn read_heights<'a>(name: &str, file: impl Into<Cow<'a, [u8]>>, raw: RawLayout) -> Result<Arc<Pixels>, String> {
    let file = file.into();
    let bytes = &*file;
    if bytes.is_empty() {
        return Err("it is empty".into());
    }
    let default = RawFormat::default_for(name);
    // A raw file's first heights can spell another format's signature.
    let is_declared_raw = default.is_some() && raw.format.is_some();
    let heights = match (Container::of(bytes).filter(|_| !is_declared_raw), raw.format, default) {
        (Some(Container::Png), ..) => png::heights(bytes),
        (Some(Container::Exr), ..) => guarded(|| exr::heights(bytes)),
        (Some(Container::Tiff), ..) => guarded(|| tiff::heights(bytes)),
        (None, Some(format), _) => raw::heights(file.into_owned(), format, raw.width),
        (None, None, Some(format)) => {
            raw_fit::check(bytes, format, raw.width).and_then(|()| raw::heights(file.into_owned(), format, raw.width))
        }
        (None, None, None) => Err("it is not a PNG, a TIFF or an EXR. If it is a raw file, set raw_format".into()),
    };
    let Heights { size, decoder } = heights?;
    Pixels::from_decoder(size, decoder).map_err(|error| error.to_string())
}

/// The red, green, blue or alpha `channel` of a PNG or an EXR, as a map's picture. It is None for any other format.
pub fn read_channel(bytes: &[u8], channel: usize) -> Option<Result<Picture, String>> {
    match Container::of(bytes)? {
        Container::Png => Some(png::channel(bytes, channel)),
        Container::Exr => Some(guarded(|| exr::channel(bytes, channel))),
        Container::Tiff => None,
    }
}

/// Whether the file is a PNG or an EXR with no colour, as a heightmap is. It stops at the first sign of colour.
pub fn is_grey(bytes: &[u8]) -> bool {
    match Container::of(bytes) {
        Some(Container::Png) => png::is_grey(bytes),
        Some(Container::Exr) => guarded(|| Ok(exr::is_grey(bytes))) == Ok(true),
        _ => false,
    }
}
