//! Reading heightmap files.

use exr::prelude::{Image, SpecificChannels, WritableImage};
use glam::{DVec2, UVec2};
use png::{BitDepth, ColorType};
use proptest::prelude::*;
use strewn_scatter::terrain::{Heightmap, read_heights};

const SIZE: [u32; 2] = [37, 22];

fn values() -> impl Iterator<Item = u16> + Clone {
    (0..SIZE[0] * SIZE[1]).map(|index| (20_000 + index % SIZE[0] * 131 + index / SIZE[0] * 17) as u16)
}

fn png_of(color: ColorType, depth: BitDepth, pixel: impl Fn(u16) -> Vec<u8>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, SIZE[0], SIZE[1]);
    encoder.set_color(color);
    encoder.set_depth(depth);
    encoder.write_header().unwrap().write_image_data(&values().flat_map(pixel).collect::<Vec<_>>()).unwrap();
    bytes
}

/// Each with its name.
pub fn files() -> [(&'static str, Vec<u8>); 4] {
    let (all, mut exr) = (values().collect::<Vec<_>>(), std::io::Cursor::new(Vec::new()));
    let height = |at: exr::prelude::Vec2<usize>| (f32::from(all[at.1 * SIZE[0] as usize + at.0]) / 65_535.0,);
    let channels = SpecificChannels::build().with_channel("Y").with_pixel_fn(height);
    Image::from_channels((SIZE[0] as usize, SIZE[1] as usize), channels).write().to_buffered(&mut exr).unwrap();
    [
        ("a.png", png_of(ColorType::Grayscale, BitDepth::Sixteen, |value| value.to_be_bytes().into())),
        ("misnamed.exr", png_of(ColorType::Rgb, BitDepth::Sixteen, |value| value.to_be_bytes().repeat(3))),
        ("a.exr", exr.into_inner()),
        ("A.R16", values().flat_map(u16::to_le_bytes).collect()),
    ]
}

fn heights(name: &str, bytes: &[u8], raw_width: u32) -> Result<Vec<u16>, String> {
    let pixels = read_heights(name, bytes, raw_width)?;
    let terrain = Heightmap { pixels, size: DVec2::ONE, scale: 65_535.0, offset: 0.0, sea_level: None };
    let terrain = terrain.into_terrain().map_err(|error| error.to_string())?;
    let size = terrain.layout().quads + 1;
    let vertices = (0..size.element_product()).map(|index| UVec2::new(index % size.x, index / size.x));
    Ok(vertices.map(|vertex| terrain.vertex_height(vertex).round() as u16).collect())
}

#[test]
fn each_format_keeps_every_bit() {
    for (name, bytes) in files() {
        assert_eq!(heights(name, &bytes, SIZE[0]), Ok(values().collect()), "{name}");
    }
    let narrow = png_of(ColorType::Grayscale, BitDepth::Eight, |value| vec![(value >> 8) as u8]);
    assert_eq!(heights("a.png", &narrow, 0), Ok(values().map(|value| (value >> 8) * 257).collect()));
}

#[test]
fn what_is_ambiguous_is_refused_with_the_cure() {
    let [(_, png), _, _, (_, raw)] = files();
    let coloured = png_of(ColorType::Rgb, BitDepth::Eight, |value| vec![(value >> 8) as u8, value as u8, 9]);
    for (name, bytes, width, expected) in [
        ("a.r16", &raw[..], 0, "do not make a square. Set raw_width to its width, which is most likely 37"),
        ("a.r16", &raw, 36, "do not make rows of 36"),
        ("a.r16", &raw[1..], 37, "an odd number of bytes"),
        ("a.r16", &values().flat_map(u16::to_be_bytes).collect::<Vec<_>>(), 37, "it looks big-endian"),
        ("a.r16", &raw[..2], 0, "the width in pixels cannot be 1"),
        ("a.jpg", &raw, 37, "it is not a PNG or an EXR"),
        ("a.png", &png[..png.len() / 2], 0, "it is a damaged PNG"),
        ("a.png", &coloured, 0, "it is in colour"),
        ("a.png", &[], 0, "it is empty"),
    ] {
        let error = heights(name, bytes, width).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

proptest! {
    #![proptest_config(crate::cases(400))]

    #[test]
    fn a_damaged_file_is_refused_or_gives_heights(file in 0..4_usize, place in 0..420_usize, byte: u8, kept in 0.5..1.5) {
        let (name, mut bytes) = files()[file].clone();
        let length = bytes.len();
        bytes[place % length] = byte;
        bytes.truncate((length as f64 * kept) as usize);
        prop_assert!(heights(name, &bytes, SIZE[0]).map_or_else(|error| !error.is_empty(), |heights| heights.len() >= 4));
    }
}
