//! Heights from a PNG, an EXR or a raw file, at full precision. Godot's own loader cuts a 16-bit PNG to 8 bits.

use std::io::Cursor;
use std::sync::Arc;

use exr::prelude::{ReadChannels, ReadLayers};
use glam::UVec2;

use super::Pixels;

/// The largest heightmap, as floats, and a little more.
pub const MOST_FILE_BYTES: usize = 1_100_000_000;

type Outcome = Result<Arc<Pixels>, Box<dyn std::error::Error>>;

/// Tells the format by the file's first bytes, and takes any other as raw if `name` ends in `.r16` or `.raw`.
/// `raw_width` is for those: at 0, they must be square.
pub fn read_heights(name: &str, bytes: &[u8], raw_width: u32) -> Result<Arc<Pixels>, String> {
    let outcome = match bytes {
        [] => Err("it is empty".into()),
        [0x89, b'P', b'N', b'G', ..] => png(bytes),
        // The decoder has been known to panic on damaged files.
        [0x76, 0x2f, 0x31, 0x01, ..] => std::panic::catch_unwind(|| exr(bytes).map_err(|error| error.to_string()))
            .unwrap_or_else(|_| Err("it is damaged".into()))
            .map_err(Into::into),
        _ if [".r16", ".raw"].iter().any(|end| name.to_lowercase().ends_with(end)) => raw(bytes, raw_width),
        _ => Err("it is not a PNG or an EXR, and a raw file's name must end in .r16 or .raw".into()),
    };
    outcome.map_err(|error| error.to_string())
}

fn png(bytes: &[u8]) -> Outcome {
    let mut decoder = png::Decoder::new_with_limits(Cursor::new(bytes), png::Limits { bytes: MOST_FILE_BYTES });
    decoder.set_transformations(png::Transformations::EXPAND);
    let damaged = |error| format!("it is a damaged PNG: {error}");
    let mut reader = decoder.read_info().map_err(damaged)?;
    let (size, (color, depth)) = (UVec2::from(reader.info().size()), reader.output_color_type());
    Pixels::check_size(size)?;
    let mut samples =
        vec![0; reader.output_buffer_size().filter(|&size| size <= MOST_FILE_BYTES).ok_or("it is too large")?];
    reader.next_frame(&mut samples).map_err(damaged)?;
    let wide = if depth == png::BitDepth::Sixteen { 2 } else { 1 };
    let pixels = || samples.chunks_exact(color.samples() * wide);
    let is_coloured = |pixel: &[u8]| {
        pixel[wide..wide * 3].chunks(wide).any(|other| other != &pixel[..wide] && other != &[0, 0][..wide])
    };
    if color.samples() >= 3 && pixels().any(is_coloured) {
        return Err(
            "it is in colour, so it is not clear what its heights are. Export them as grey, with 16 bits".into()
        );
    }
    let height = |pixel: &[u8]| f32::from(u16::from_be_bytes([pixel[0], pixel[wide - 1]])) / 65_535.0;
    Ok(Pixels::new(size, pixels().map(height))?)
}

fn exr(bytes: &[u8]) -> Outcome {
    let damaged =
        |error| format!("it is a damaged EXR, or of a kind that cannot be read: {error}. Save it with ZIP compression");
    for header in exr::meta::MetaData::read_from_buffered(bytes, false).map_err(damaged)?.headers {
        let size = header.layer_size;
        Pixels::check_size(UVec2::from([size.0, size.1].map(|side| side.min(1 << 30) as u32)))?;
        if size.area() * header.channels.bytes_per_pixel > MOST_FILE_BYTES {
            return Err("it is too large. Save only one channel".into());
        }
    }
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer();
    let layer = reader.all_attributes().non_parallel().from_buffered(Cursor::new(bytes)).map_err(damaged)?.layer_data;
    let channels = &layer.channel_data.list;
    let named = channels.iter().find(|channel| channel.name.eq("R") || channel.name.eq("Y"));
    let channel = named
        .or(channels.first().filter(|_| channels.len() == 1))
        .ok_or("it has several channels, and none is R or Y")?;
    if channel.sample_data.len() != layer.size.area() {
        return Err("its heights are subsampled".into());
    }
    Ok(Pixels::new(UVec2::new(layer.size.0 as u32, layer.size.1 as u32), channel.sample_data.values_as_f32())?)
}

/// The mean step between values that are `apart`, over the first of them.
fn roughness(values: &[[u8; 2]], apart: usize, read: fn([u8; 2]) -> u16) -> f64 {
    let pairs = values.iter().zip(values.iter().skip(apart)).take(1 << 18);
    pairs.clone().map(|(&a, &b)| f64::from(read(a).abs_diff(read(b)))).sum::<f64>() / pairs.len().max(1) as f64
}

fn raw(bytes: &[u8], width: u32) -> Outcome {
    let (values, []) = bytes.as_chunks::<2>() else {
        return Err("it has an odd number of bytes, so it is not of 16 bits".into());
    };
    let (count, little) = (values.len(), u16::from_le_bytes);
    if roughness(values, 1, u16::from_be_bytes) * 16.0 < roughness(values, 1, little) {
        return Err("it looks big-endian. Export it as little-endian, which some tools call Windows or PC order".into());
    }
    let (is_square, width) = (width == 0, if width == 0 { count.isqrt() } else { width as usize });
    if !count.is_multiple_of(width) || is_square && width * width != count {
        // At the true width, each row is much like the one before.
        let widths = (2..=16_385).filter(|&width| count.is_multiple_of(width) && count / width >= 2);
        let likeliest = widths.min_by_key(|&width| roughness(values, width, little).to_bits());
        let hint = likeliest.map(|width| format!(", which is most likely {width}")).unwrap_or_default();
        let shape = if is_square { "a square".into() } else { format!("rows of {width}") };
        return Err(format!("its {count} heights do not make {shape}. Set raw_width to its width{hint}").into());
    }
    let size = UVec2::new(width as u32, (count / width).min(1 << 30) as u32);
    Ok(Pixels::new(size, values.iter().map(|&value| f32::from(little(value)) / 65_535.0))?)
}
