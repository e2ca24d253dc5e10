//! Reading heightmaps and maps from PNG, TIFF and EXR files.

use std::io::Cursor;

use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, Image, Layer, LayerAttributes, WritableImage};
use glam::DVec2;
use png::{BitDepth, ColorType};
use proptest::prelude::*;
use strewn_scatter::maps::Samples;
use strewn_scatter::terrain::{Heightmap, RawLayout, is_grey, read_channel, read_heights};
use tiff::encoder::{Compression, DeflateLevel, Predictor, TiffEncoder, colortype};

const SIZE: [u32; 2] = [37, 22];
const PIXELS: usize = (SIZE[0] * SIZE[1]) as usize;
/// The pixel that tests make a hole of.
const VOID: usize = 5 * SIZE[0] as usize + 9;

fn values() -> impl Iterator<Item = u16> + Clone {
    (0..SIZE[0] * SIZE[1]).map(|index| (20_000 + index % SIZE[0] * 131 + index / SIZE[0] * 17) as u16)
}

fn shares() -> Vec<f32> {
    values().map(|value| f32::from(value) / 65_535.0).collect()
}

fn with_void<T>(mut all: Vec<T>, void: T) -> Vec<T> {
    all[VOID] = void;
    all
}

fn png_with(color: ColorType, depth: BitDepth, data: &[u8], set: impl Fn(&mut png::Encoder<&mut Vec<u8>>)) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, SIZE[0], SIZE[1]);
    encoder.set_color(color);
    encoder.set_depth(depth);
    set(&mut encoder);
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    bytes
}

fn png_of(color: ColorType, depth: BitDepth, pixel: impl Fn(u16) -> Vec<u8>) -> Vec<u8> {
    png_with(color, depth, &values().flat_map(pixel).collect::<Vec<_>>(), |_| {})
}

/// Its name, and its channels with theirs.
type ExrPart<'a> = (Option<&'a str>, &'a [(&'a str, &'a [f32])]);

fn exr_of(parts: &[ExrPart]) -> Vec<u8> {
    let size = (SIZE[0] as usize, SIZE[1] as usize);
    let layers = parts.iter().map(|(name, channels)| {
        let channels = channels.iter().map(|(name, all)| AnyChannel::new(*name, FlatSamples::F32(all.to_vec())));
        let attributes = name.map(LayerAttributes::named).unwrap_or_default();
        Layer::new(size, attributes, Encoding::SMALL_LOSSLESS, AnyChannels::sort(channels.collect()))
    });
    let image = Image::from_layers(exr::prelude::ImageAttributes::with_size(size), layers.collect::<Vec<_>>());
    let mut file = Cursor::new(Vec::new());
    image.write().non_parallel().to_buffered(&mut file).unwrap();
    file.into_inner()
}

/// A TIFF tag's value.
#[derive(Clone, PartialEq)]
enum Field {
    Numbers(Vec<u32>),
    Text(&'static str),
}

fn lzw() -> (u16, Field) {
    (259, Field::Numbers(vec![5]))
}

/// A little-endian TIFF in tiles of 16 pixels, which the `tiff` crate cannot write. Each of `planes` holds one band.
/// The tiles numbered in `left_out` are not stored.
fn tiled_tiff(planes: &[Vec<u8>], sample_format: u32, more: &[(u16, Field)], left_out: &[usize]) -> Vec<u8> {
    let (sample, [width, depth]) = (planes[0].len() / PIXELS, SIZE.map(|side| side as usize));
    let (mut file, mut offsets, mut lengths) = (b"II*\0\0\0\0\0".to_vec(), Vec::new(), Vec::new());
    for plane in planes {
        for [left, top] in (0..depth).step_by(16).flat_map(|top| (0..width).step_by(16).map(move |left| [left, top])) {
            let start = file.len();
            for texel in (0..256).filter(|_| !left_out.contains(&offsets.len())) {
                let pixel = (top + texel / 16).min(depth - 1) * width + (left + texel % 16).min(width - 1);
                file.extend(&plane[pixel * sample..][..sample]);
            }
            if more.contains(&lzw()) {
                let tile = file.split_off(start);
                file.extend(
                    weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8).encode(&tile).unwrap(),
                );
            }
            offsets.push(start as u32);
            lengths.push((file.len() - start) as u32);
        }
    }
    let photometric = if planes.len() == 3 { 2 } else { 1 };
    let (bits, bands) = (sample as u32 * 8, planes.len() as u32);
    let single = [(256, SIZE[0]), (257, SIZE[1]), (258, bits), (262, photometric), (277, bands), (284, 2)];
    let single = single.into_iter().chain([(322, 16), (323, 16), (339, sample_format)]);
    let mut tags: Vec<_> = single.map(|(tag, number)| (tag, Field::Numbers(vec![number]))).collect();
    tags.extend([(324, Field::Numbers(offsets)), (325, Field::Numbers(lengths))].into_iter().chain(more.to_vec()));
    tags.sort_by_key(|(tag, _)| *tag);
    let mut directory = (tags.len() as u16).to_le_bytes().to_vec();
    for (tag, field) in tags {
        let (kind, count, mut data): (u16, _, Vec<u8>) = match field {
            Field::Numbers(all) => (4, all.len(), all.iter().flat_map(|one| one.to_le_bytes()).collect()),
            Field::Text(text) => (2, text.len() + 1, text.bytes().chain([0]).collect()),
        };
        if data.len() > 4 {
            let offset = (file.len() as u32).to_le_bytes();
            file.extend(std::mem::replace(&mut data, offset.into()));
        }
        data.resize(4, 0);
        directory.extend([&tag.to_le_bytes()[..], &kind.to_le_bytes(), &(count as u32).to_le_bytes(), &data].concat());
    }
    let offset = (file.len() as u32).to_le_bytes();
    file[4..8].copy_from_slice(&offset);
    [file, directory, vec![0; 4]].concat()
}

fn plane<T, const BYTES: usize>(all: impl IntoIterator<Item = T>, bytes: fn(T) -> [u8; BYTES]) -> Vec<u8> {
    all.into_iter().flat_map(bytes).collect()
}

/// In strips, from the `tiff` crate.
fn striped_tiff(compression: Compression, predictor: Predictor, is_big: bool) -> Vec<u8> {
    let (mut file, data) = (Cursor::new(Vec::new()), values().collect::<Vec<_>>());
    macro_rules! write {
        ($encoder:expr) => {{
            let mut encoder = $encoder.unwrap().with_compression(compression).with_predictor(predictor);
            let mut image = encoder.new_image::<colortype::Gray16>(SIZE[0], SIZE[1]).unwrap();
            image.rows_per_strip(5).unwrap();
            image.write_data(&data).unwrap();
        }};
    }
    if is_big {
        write!(TiffEncoder::new_big(&mut file))
    } else {
        write!(TiffEncoder::new(&mut file))
    }
    file.into_inner()
}

/// Files that all hold the same heights, each with its name.
pub fn files() -> Vec<(&'static str, Vec<u8>)> {
    let (shares, grey) = (shares(), plane(values(), u16::to_le_bytes));
    let opaque = |value: u16| [value.to_be_bytes().repeat(3), vec![255; 2]].concat();
    vec![
        ("a.png", png_of(ColorType::Grayscale, BitDepth::Sixteen, |value| value.to_be_bytes().into())),
        ("misnamed.exr", png_of(ColorType::Rgba, BitDepth::Sixteen, opaque)),
        ("a.exr", exr_of(&[(None, &[("Y", &shares)])])),
        ("lzw.tif", striped_tiff(Compression::Lzw, Predictor::Horizontal, false)),
        ("big.tiff", striped_tiff(Compression::Deflate(DeflateLevel::Fast), Predictor::None, true)),
        ("packbits.tif", striped_tiff(Compression::Packbits, Predictor::None, false)),
        ("tiled_float.tif", tiled_tiff(&[plane(shares.clone(), f32::to_le_bytes)], 3, &[], &[])),
        ("planar_rgb.tif", tiled_tiff(&[grey.clone(), grey.clone(), grey.clone()], 1, &[], &[])),
        ("a.r32", plane(shares, f32::to_le_bytes)),
        ("A.R16", grey),
    ]
}

fn heights(name: &str, bytes: &[u8]) -> Result<Vec<f32>, String> {
    Ok(read_heights(name, bytes, RawLayout { format: None, width: SIZE[0] })?.values())
}

#[track_caller]
fn assert_heights(name: &str, bytes: &[u8], expected: &[f32]) {
    let known = |all: &[f32]| all.iter().map(|&one| (!one.is_nan()).then_some(one)).collect::<Vec<_>>();
    assert_eq!(heights(name, bytes).map(|all| known(&all)), Ok(known(expected)), "{name}");
}

#[test]
fn each_format_keeps_every_bit() {
    for (name, bytes) in files() {
        assert_heights(name, &bytes, &shares());
    }
    let narrow = png_of(ColorType::Grayscale, BitDepth::Eight, |value| vec![(value >> 8) as u8]);
    assert_heights("8 bits", &narrow, &values().map(|value| f32::from(value >> 8) / 255.0).collect::<Vec<_>>());
}

#[test]
fn a_tiff_from_a_gis_is_in_its_own_units() {
    let (whole, as_stored) = ([plane(values(), u16::to_le_bytes)], values().map(f32::from));
    let located = [(34735, Field::Numbers(vec![1, 1, 0, 0]))];
    assert_heights("georeferenced", &tiled_tiff(&whole, 1, &located, &[]), &as_stored.clone().collect::<Vec<_>>());
    let items = r#"<GDALMetadata><Item name="OFFSET" sample="0" role="offset">-100</Item>
        <Item name="SCALE" sample="0" role="scale">0.25</Item></GDALMetadata>"#;
    let scaled: Vec<_> = as_stored.map(|value| value / 4.0 - 100.0).collect();
    assert_heights("scaled", &tiled_tiff(&whole, 1, &[(42112, Field::Text(items))], &[]), &scaled);
    let seabed = values().map(|value| value.cast_signed() - 22_000);
    let signed = tiled_tiff(&[plane(seabed.clone(), i16::to_le_bytes)], 2, &[], &[]);
    assert_heights("signed", &signed, &seabed.map(f32::from).collect::<Vec<_>>());
}

#[test]
fn no_data_is_a_hole() {
    let expected = with_void(shares(), f32::NAN);
    let floats = |void: f32| plane(with_void(shares(), void), f32::to_le_bytes);
    let tagged = |plane, format, text| tiled_tiff(&[plane], format, &[(42113, Field::Text(text))], &[]);
    let zeroed = with_void(values().collect(), 0);
    let keyed = plane(zeroed.clone(), u16::to_be_bytes);
    let clear = plane(zeroed.iter().flat_map(|&value| [value, value.min(1) * u16::MAX]), u16::to_be_bytes);
    for (name, bytes) in [
        ("nan.exr", exr_of(&[(None, &[("R", &expected)])])),
        ("nan.r32", floats(f32::NAN)),
        ("marker.r32", floats(-9999.0)),
        ("lowest.tif", tiled_tiff(&[floats(f32::MIN)], 3, &[], &[])),
        ("nan.tif", tagged(floats(f32::NAN), 3, "nan")),
        ("decimal.tif", tagged(floats(-0.1), 3, "-0.1")),
        ("infinite.tif", tagged(floats(f32::NEG_INFINITY), 3, "-inf")),
        ("zero.tif", tagged(plane(zeroed, u16::to_le_bytes), 1, "0")),
        ("keyed.png", png_with(ColorType::Grayscale, BitDepth::Sixteen, &keyed, |png| png.set_trns(vec![0, 0]))),
        ("clear.png", png_with(ColorType::GrayscaleAlpha, BitDepth::Sixteen, &clear, |_| {})),
    ] {
        assert_heights(name, &bytes, &expected);
    }
    let sparse = tiled_tiff(&[plane(shares(), f32::to_le_bytes)], 3, &[(42113, Field::Text("-5"))], &[0]);
    let is_stored = |index: u32| index % SIZE[0] >= 16 || index / SIZE[0] >= 16;
    let expected = (0..).zip(shares()).map(|(index, share)| if is_stored(index) { share } else { f32::NAN });
    assert_heights("sparse", &sparse, &expected.collect::<Vec<_>>());
}

#[test]
fn ground_is_not_mistaken_for_no_data() {
    let trench: Vec<f32> = (0..PIXELS).map(|index| index as f32 % 37.0 - 10_010.0).collect();
    assert_heights("trench.exr", &exr_of(&[(None, &[("R", &trench)])]), &trench);
    let masked = |value: u16| [value.to_be_bytes(), [if value > 22_000 { 255 } else { 0 }; 2]].concat();
    assert_heights("masked.png", &png_of(ColorType::GrayscaleAlpha, BitDepth::Sixteen, masked), &shares());
}

#[test]
fn a_hole_takes_only_the_ground_round_it() {
    let bytes = exr_of(&[(None, &[("Y", &with_void(shares(), f32::NAN))])]);
    let (pixels, size) = (read_heights("a.exr", &bytes, RawLayout::default()).unwrap(), DVec2::new(36.0, 21.0));
    let terrain = Heightmap { pixels, size, scale: 1.0, offset: 0.0, sea_level: None }.into_terrain().unwrap();
    let height = |x, z| terrain.height(DVec2::new(x, z) - size / 2.0);
    assert_eq!([height(9.5, 5.5), height(8.5, 4.5)], [None; 2]);
    assert!((height(11.0, 5.0).unwrap() - shares()[VOID + 2]).abs() < 1e-6);
    assert_eq!(terrain.layout().heights, [shares()[0], shares()[PIXELS - 1]]);
}

#[test]
fn an_exr_s_heights_are_found_among_its_layers() {
    let (right, wrong) = (&shares()[..], &[1.0; PIXELS][..]);
    let layouts: [&[ExrPart]; 8] = [
        &[(None, &[("R", right), ("G", wrong), ("Z", wrong), ("height.R", wrong)])],
        &[(None, &[("View.Combined.R", right), ("View.Combined.A", wrong), ("View.Depth.Z", wrong)])],
        &[(None, &[("View.AO.R", wrong), ("View.Combined.R", right), ("View.Normal.Y", wrong)])],
        &[(None, &[("Composite.Combined.R", right), ("View.Combined.R", right)])],
        &[(None, &[("Image.V", right), ("Image.A", wrong)])],
        &[(None, &[("Flow.R", wrong), ("Height.Y", right)])],
        &[(Some("albedo"), &[("R", wrong)]), (Some("elevation"), &[("Y", right)])],
        &[(Some("rgba"), &[("R", right), ("A", wrong)]), (Some("depth"), &[("Z", wrong)])],
    ];
    for (number, parts) in layouts.into_iter().enumerate() {
        assert_heights(&format!("layout {number}"), &exr_of(parts), right);
    }
}

#[test]
fn what_is_ambiguous_is_refused_with_the_cure() {
    let (all, shares, grey) = (files(), shares(), plane(values(), u16::to_le_bytes));
    let coloured = png_of(ColorType::Rgb, BitDepth::Eight, |value| vec![(value >> 8) as u8, value as u8, 9]);
    let tagged = |tag, number| tiled_tiff(std::slice::from_ref(&grey), 1, &[(tag, Field::Numbers(vec![number]))], &[]);
    let rivals = exr_of(&[(None, &[("flow.R", &shares), ("wear.R", &[0.0; PIXELS])])]);
    for (name, bytes, expected) in [
        ("a.jpg", &grey[..], "it is not a PNG, a TIFF or an EXR"),
        ("a.png", &all[0].1[..all[0].1.len() / 2], "it is a damaged PNG"),
        ("a.tif", &all[3].1[..all[3].1.len() / 2], "it is a damaged TIFF"),
        ("a.png", &coloured, "it is in colour"),
        ("a.tif", &tiled_tiff(&[grey.clone(), vec![7; PIXELS * 2], grey.clone()], 1, &[], &[]), "it is in colour"),
        ("a.tif", &tagged(259, 50_000), "compressed with ZSTD. Save it with Deflate"),
        ("a.tif", &tagged(274, 4), "turned or mirrored"),
        ("a.exr", &rivals, "any of its channels flow.R, wear.R"),
        ("a.exr", &exr_of(&[(None, &[("Y", &[f32::NAN; PIXELS])])]), "there is no ground"),
        ("a.exr", &exr_of(&[(None, &[("Y", &with_void(shares.clone(), f32::INFINITY))])]), "[9, 5] is inf"),
        ("a.png", &[], "it is empty"),
    ] {
        let error = heights(name, bytes).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_map_s_channel_is_read_as_it_is_stored() {
    let pixel = |value: u16| [value, !value, value / 2, value % 2];
    let data = plane(values().flat_map(pixel), u16::to_be_bytes);
    let linear = |png: &mut png::Encoder<&mut Vec<u8>>| png.set_source_gamma(png::ScaledFloat::new(1.0));
    let deep = png_with(ColorType::Rgba, BitDepth::Sixteen, &data, linear);
    let grey = png_of(ColorType::Grayscale, BitDepth::Eight, |value| vec![value as u8]);
    let floats = [0, 1, 2, 3].map(|own| values().map(|one| f32::from(pixel(one)[own]) / 65_535.0).collect::<Vec<_>>());
    let exr = exr_of(&[(None, &[("R", &floats[0]), ("G", &floats[1]), ("B", &floats[2]), ("A", &floats[3])])]);
    for channel in 0..4 {
        let read = |bytes: &[u8]| read_channel(bytes, channel).unwrap().unwrap().values;
        let expected = Samples::Bits16(values().map(|value| pixel(value)[channel]).collect());
        assert_eq!([read(&deep), read(&exr)], [expected.clone(), expected]);
        assert_eq!(
            read(&grey),
            Samples::Bits8(values().map(|one| if channel == 3 { 255 } else { one as u8 }).collect())
        );
    }
    assert_eq!(
        [&deep, &exr, &grey, &files()[1].1, &files()[2].1].map(|file| is_grey(file)),
        [false, false, true, true, true]
    );
}

/// One elevation model, as several tools wrote it.
#[test]
#[ignore = "needs the elevation models in ../shared/data/heightmaps"]
fn real_files_agree() {
    let folder = format!("{}/../../shared/data/heightmaps", env!("CARGO_MANIFEST_DIR"));
    for (name, metres) in [
        (".exr", 1.0),
        (".r32", 1.0),
        ("_float.tif", 1.0),
        ("_int16_voids.tif", 1.0),
        (".r16", 1200.0),
        ("_16bit.png", 1200.0),
    ] {
        let bytes = std::fs::read(format!("{folder}/jacksboro{name}")).unwrap();
        let pixels = read_heights(name, &bytes, RawLayout::default()).unwrap().values();
        for (x, z, expected) in [(0, 0, 625.0), (256, 0, 585.0), (0, 256, 570.0), (128, 128, 464.0)] {
            assert!((pixels[z * 257 + x] * metres - expected).abs() < 0.02, "{name} at {x}, {z}");
        }
        let holes = pixels.iter().filter(|value| value.is_nan()).count();
        assert_eq!(holes, if name.contains("voids") { 100 } else { 0 }, "{name}");
    }
}

proptest! {
    #![proptest_config(crate::cases(400))]

    #[test]
    fn compressed_tiles_that_overhang_the_edge_are_read(levels in prop::collection::vec(0..3_u8, PIXELS)) {
        let expected: Vec<_> = levels.iter().map(|&level| f32::from(level) / 255.0).collect();
        assert_heights("lzw.tif", &tiled_tiff(&[levels], 1, &[lzw()], &[]), &expected);
    }

    #[test]
    fn a_damaged_file_is_refused_or_gives_heights(file in 0..10_usize, place in 0..420_usize, byte: u8, kept in 0.5..1.5) {
        let (name, mut bytes) = files().swap_remove(file);
        let length = bytes.len();
        bytes[place % length] = byte;
        bytes.truncate((length as f64 * kept) as usize);
        prop_assert!(heights(name, &bytes).map_or_else(|error| !error.is_empty(), |heights| heights.len() >= 4));
    }
}
