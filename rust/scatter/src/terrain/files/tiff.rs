//! TIFF, BigTIFF and GeoTIFF files. Only the first image is read, since the others are overviews.
//!
//! Unsigned integers run from 0 to 1, as terrain and paint programs mean them, unless the file is from a GIS. A GIS's
//! samples, and all signed integers and floats, are read as they are. GDAL's no-data value, scale and offset are obeyed.

use std::io::Cursor;

use glam::UVec2;
use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::MOST_FILE_BYTES;
use super::grey::{GreyImage, Heights, Role};
use crate::terrain::Pixels;

type Tiff<'a> = Decoder<Cursor<&'a [u8]>>;

const GEO_TAGS: [Tag; 4] =
    [Tag::GeoKeyDirectoryTag, Tag::ModelPixelScaleTag, Tag::ModelTiepointTag, Tag::ModelTransformationTag];
const GDAL_METADATA: Tag = Tag::Unknown(42112);
/// No compression, LZW, Deflate, PackBits and the older code for Deflate.
const COMPRESSIONS: [u16; 5] = [1, 5, 8, 32773, 32946];
/// No readable compression makes more bytes than this of one.
const MOST_EXPANSION: u64 = 4096;
/// Bounds the search for a mask, since the list of images may be endless.
const MOST_IMAGES: usize = 64;

fn damaged(error: TiffError) -> String {
    format!("it is a damaged TIFF, or of a kind that cannot be read: {error}")
}

fn number(tiff: &mut Tiff, tag: Tag, default: u16) -> Result<u16, String> {
    let numbers = tiff.find_tag_unsigned_vec::<u16>(tag).map_err(damaged)?;
    Ok(numbers.and_then(|numbers| numbers.first().copied()).unwrap_or(default))
}

fn text(tiff: &mut Tiff, tag: Tag) -> Result<String, String> {
    let text = tiff.find_tag(tag).and_then(|value| value.map(|value| value.into_string()).transpose());
    Ok(text.map_err(damaged)?.unwrap_or_default())
}

/// Turns a stored sample into a height.
struct Units {
    no_data: Option<f64>,
    /// The sample that is worth 1.
    full: f64,
    scale: f64,
    offset: f64,
}

impl Units {
    fn read(tiff: &mut Tiff, bits: u8) -> Result<Self, String> {
        // GDAL writes each as `<Item name="SCALE" sample="0" role="scale">0.1</Item>`.
        let metadata = text(tiff, GDAL_METADATA)?;
        let item = |role: &str| {
            let (_, rest) = metadata.split_once(&format!("role=\"{role}\">"))?;
            rest.split('<').next()?.trim().parse::<f64>().ok()
        };
        let (scale, offset) = (item("scale"), item("offset"));
        let is_gis = scale.is_some() || GEO_TAGS.into_iter().any(|tag| tiff.image_ifd().find_entry(tag).is_some());
        let is_share = !is_gis && number(tiff, Tag::SampleFormat, 1)? == 1;
        Ok(Self {
            no_data: text(tiff, Tag::GdalNodata)?.trim().parse().ok(),
            full: if is_share { (u64::MAX >> (64 - bits)) as f64 } else { 1.0 },
            scale: scale.unwrap_or(1.0),
            offset: offset.unwrap_or(0.0),
        })
    }

    fn height(&self, sample: f64) -> f32 {
        // The tag is decimal text, so it matches a float sample only once it is rounded as the sample was.
        let is_void = self.no_data.is_some_and(|void| sample == void || sample == f64::from(void as f32));
        if is_void { f32::NAN } else { (sample / self.full * self.scale + self.offset) as f32 }
    }
}

/// Refuses what would otherwise be read wrongly.
fn check_support(tiff: &mut Tiff) -> Result<(), String> {
    let compression = number(tiff, Tag::Compression, 1)?;
    if !COMPRESSIONS.contains(&compression) {
        let known = [(7, "JPEG"), (34887, "LERC"), (34925, "LZMA"), (50000, "ZSTD"), (50001, "WebP")];
        let name = known.iter().find(|(code, _)| *code == compression).map(|(_, name)| name.to_string());
        let name = name.unwrap_or_else(|| format!("method {compression}"));
        return Err(format!("it is compressed with {name}. Save it with Deflate, LZW or PackBits"));
    }
    if number(tiff, Tag::Orientation, 1)? != 1 {
        return Err("its rows are stored turned or mirrored. Save it with the top left pixel first".into());
    }
    for _ in 0..MOST_IMAGES {
        if !tiff.more_images() || tiff.next_image().is_err() {
            break;
        } else if number(tiff, Tag::NewSubfileType, 0)? & 4 != 0 {
            return Err("it marks missing data with a mask. Save it with a no-data value".into());
        }
    }
    tiff.seek_to_image(0).map_err(damaged)
}

/// Calls `put` with a count from 0, and the value of the sample at each of `indices`.
fn each_sample(chunk: &DecodingResult, indices: impl Iterator<Item = usize>, mut put: impl FnMut(usize, f64)) {
    macro_rules! each {
        ($($kind:ident),*) => {
            match chunk {
                $(DecodingResult::$kind(all) => indices.enumerate().for_each(|(count, at)| put(count, all[at].into())),)*
                DecodingResult::U64(all) => indices.enumerate().for_each(|(count, at)| put(count, all[at] as f64)),
                DecodingResult::I64(all) => indices.enumerate().for_each(|(count, at)| put(count, all[at] as f64)),
            }
        };
    }
    each!(U8, U16, U32, I8, I16, I32, F16, F32, F64);
}

pub fn heights(bytes: &[u8]) -> Result<Heights, String> {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (MOST_FILE_BYTES, MOST_FILE_BYTES);
    let mut tiff = Decoder::new(Cursor::new(bytes)).map_err(damaged)?;
    let size = UVec2::from(tiff.dimensions().map_err(damaged)?);
    Pixels::check_size(size).map_err(|error| error.to_string())?;
    check_support(&mut tiff)?;
    let (channels, bits) = match tiff.colortype().map_err(damaged)? {
        ColorType::Gray(bits) => (1, bits),
        ColorType::RGB(bits) => (3, bits),
        ColorType::RGBA(bits) => (4, bits),
        ColorType::Multiband { bit_depth, num_samples: count @ ..=4 } => (usize::from(count), bit_depth),
        _ => return Err("it is in colour, or has many bands. Export its heights as one grey band".into()),
    };
    if ![8, 16, 32, 64].contains(&bits) {
        return Err(format!("its samples have {bits} bits: they must have 8, 16, 32 or 64"));
    }
    let extras = tiff.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples).map_err(damaged)?.unwrap_or_default();
    let has_alpha = channels == 4 && extras.is_empty() || matches!(extras.last(), Some(1 | 2));
    let units = Units::read(&mut tiff, bits)?;

    // A chunk is a strip or a tile. It holds every channel of its pixels, or else each channel has chunks of its own.
    let interleaved = if number(&mut tiff, Tag::PlanarConfiguration, 1)? == 2 { 1 } else { channels };
    let is_tiled = tiff.get_chunk_type() == ChunkType::Tile;
    let chunk_size = UVec2::from(tiff.chunk_dimensions()).min(if is_tiled { UVec2::MAX } else { size });
    let [across, down] = [size.x.div_ceil(chunk_size.x), size.y.div_ceil(chunk_size.y)];
    let chunk_bytes = u128::from(chunk_size.x) * u128::from(chunk_size.y) * interleaved as u128 * u128::from(bits / 8);
    let chunks = across * down * (channels / interleaved) as u32;
    if chunk_bytes > MOST_FILE_BYTES as u128 || chunk_bytes * u128::from(chunks) > 2 * MOST_FILE_BYTES as u128 {
        return Err("it is too large. Save only one band, as 32-bit floats".into());
    }
    let lengths_tag = if is_tiled { Tag::TileByteCounts } else { Tag::StripByteCounts };
    let lengths = tiff.get_tag_u64_vec(lengths_tag).map_err(damaged)?;
    if lengths.len() < chunks as usize || chunk_bytes > u128::from(bytes.len() as u64 * MOST_EXPANSION) {
        return Err("it is a damaged TIFF: it is too short for its size".into());
    }

    // One band of small integers is kept as it is, in half the memory of floats.
    let sample_format = number(&mut tiff, Tag::SampleFormat, 1)?;
    let is_small = channels == 1 && bits <= 16 && matches!(sample_format, 1 | 2) && !lengths.contains(&0);
    let bias = if sample_format == 2 { 32_768.0 } else { 0.0 };
    let mut integers = vec![0_u16; if is_small { size.element_product() as usize } else { 0 }];
    let (mut tiff, mut image) = (tiff.with_limits(limits), (!is_small).then(|| GreyImage::new(size)).transpose()?);
    let (mut samples, row_samples) = (DecodingResult::U8(Vec::new()), chunk_size.x as usize * interleaved);
    for chunk in 0..chunks {
        let corner = UVec2::new(chunk % across, chunk / across % down) * chunk_size;
        let [width, depth] = chunk_size.min(size - corner).to_array().map(|side| side as usize);
        let first_channel = (chunk / (across * down)) as usize;
        match lengths[chunk as usize] {
            // GDAL leaves out a chunk that has no data.
            0 => samples = DecodingResult::F64(vec![units.no_data.unwrap_or(0.0); row_samples * depth]),
            // With its padding, since the decoder's LZW can fail when it skips the padding of a tile at the edge.
            _ => {
                tiff.read_chunk_to_buffer(&mut samples, chunk, row_samples * usize::from(bits / 8)).map_err(damaged)?
            }
        }
        for (row, channel) in (0..depth).flat_map(|row| (0..interleaved).map(move |channel| (row, channel))) {
            let role = Role::of(first_channel + channel, channels, has_alpha);
            let first_pixel = (corner.y as usize + row) * size.x as usize + corner.x as usize;
            let own = (row * row_samples + channel..).step_by(interleaved).take(width);
            each_sample(&samples, own, |column, sample| match (&mut image, role) {
                (None, _) => integers[first_pixel + column] = (sample + bias) as u16,
                (Some(image), Role::Alpha) => image.put(first_pixel + column, role, sample as f32),
                (Some(image), _) => image.put(first_pixel + column, role, units.height(sample)),
            });
        }
    }
    let of_integers = || Ok(Heights::new(size, move |index| units.height(f64::from(integers[index]) - bias)));
    Ok(image.map_or_else(of_integers, GreyImage::finish)?.without_markers())
}
