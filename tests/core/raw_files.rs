//! Raw heightmaps: each format when it is set, and the judgement of a file whose format is not.

use half::f16;
use proptest::prelude::*;
use strewn_geometry::{Hash, Random};
use strewn_scatter::terrain::RawFormat::{self, *};
use strewn_scatter::terrain::{RawLayout, read_heights};

/// Heights from 0 to 1, in rows.
#[derive(Clone)]
struct Ground {
    width: usize,
    heights: Vec<f32>,
}

impl Ground {
    fn of([width, depth]: [usize; 2], height: impl Fn(f32, f32) -> f32) -> Self {
        Self {
            width,
            heights: (0..width * depth).map(|index| height((index % width) as f32, (index / width) as f32)).collect(),
        }
    }

    /// Waves of every length down to three pixels. Each octave has `persistence` of the height of the one before. The
    /// lowest `sea` of the range is flat, at 0.
    fn hills(size: [usize; 2], seed: u64, persistence: f32, sea: f32) -> Self {
        let (mut random, mut waves) = (Random::new(Hash::new(seed)), Vec::new());
        let (mut frequency, mut height) = (5.0 / size[0].max(size[1]) as f32, 1.0);
        while frequency < 2.0 {
            for _ in 0..3 {
                let [turn, phase] = [(); 2].map(|()| random.between(0.0, std::f32::consts::TAU));
                waves.push((libm::cosf(turn) * frequency, libm::sinf(turn) * frequency, phase, height));
            }
            (frequency, height) = (frequency * 2.0, height * persistence);
        }
        let mut ground = Self::of(size, |x, z| waves.iter().map(|w| libm::sinf(x * w.0 + z * w.1 + w.2) * w.3).sum());
        let [low, high] = [f32::min, f32::max].map(|pick| ground.heights.iter().copied().reduce(pick).unwrap());
        ground.heights.iter_mut().for_each(|one| *one = (((*one - low) / (high - low) - sea) / (1.0 - sea)).max(0.0));
        ground
    }

    /// The file, and the heights that it holds. Signed integers run from a seabed at -300 m to 2,700 m.
    fn stored(&self, format: RawFormat) -> (Vec<u8>, Vec<f32>) {
        let sample = |share: f32| -> (Vec<u8>, f32) {
            let (byte, word) = ((share * 255.0).round(), (share * 65_535.0).round());
            let (metres, half) = ((share * 3000.0 - 300.0).round(), f16::from_f32(share));
            match format {
                Uint8 => (vec![byte as u8], byte / 255.0),
                Uint16Le => ((word as u16).to_le_bytes().into(), word / 65_535.0),
                Uint16Be => ((word as u16).to_be_bytes().into(), word / 65_535.0),
                Int16Le => ((metres as i16).to_le_bytes().into(), metres),
                Int16Be => ((metres as i16).to_be_bytes().into(), metres),
                Float16Le => (half.to_le_bytes().into(), half.into()),
                Float16Be => (half.to_be_bytes().into(), half.into()),
                Float32Le => (share.to_le_bytes().into(), share),
                Float32Be => (share.to_be_bytes().into(), share),
            }
        };
        let (samples, heights): (Vec<_>, _) = self.heights.iter().copied().map(sample).unzip();
        (samples.concat(), heights)
    }

    fn bytes<const BYTES: usize>(&self, pixel: impl Fn(f32) -> [u8; BYTES]) -> Vec<u8> {
        self.heights.iter().copied().flat_map(pixel).collect()
    }
}

/// The width and the heights.
fn read(name: &str, bytes: &[u8], format: Option<RawFormat>, width: usize) -> Result<(usize, Vec<f32>), String> {
    let pixels = read_heights(name, bytes, RawLayout { format, width: width as u32 })?;
    Ok((pixels.size().x as usize, pixels.values()))
}

/// Reads with no format set, and does as the error says if there is one.
fn read_as_advised(name: &str, bytes: &[u8], width: usize) -> Result<(usize, Vec<f32>), String> {
    read(name, bytes, None, width).or_else(|error| {
        let format =
            RawFormat::ALL.into_iter().find(|own| error.contains(&format!("so set raw_format to {}.", own.constant())));
        let digits = error.split_once("most likely ").ok_or(&error)?.1.split('.').next().unwrap();
        read(name, bytes, format, digits.parse().unwrap()).map_err(|second| format!("{error}; then {second}"))
    })
}

#[track_caller]
fn assert_reads_as_advised(name: &str, ground: &Ground, format: RawFormat, raw_width: usize) {
    let (bytes, heights) = ground.stored(format);
    let is_right = read_as_advised(name, &bytes, raw_width) == Ok((ground.width, heights));
    assert!(
        is_right,
        "{format:?} in {name} at {raw_width}: {:?}",
        read(name, &bytes, None, raw_width).map(|own| own.0)
    );
}

const SIZES: [[usize; 2]; 7] = [[129, 129], [128, 128], [256, 128], [256, 64], [64, 256], [200, 150], [101, 67]];

proptest! {
    #![proptest_config(crate::cases(8))]

    #[test]
    fn an_unset_format_gives_the_right_ground_or_names_what_does(
        size in 0..SIZES.len(), seed: u64, persistence in 0.35_f32..0.6, has_sea: bool, knows_width: bool
    ) {
        let ground = Ground::hills(SIZES[size], seed, persistence, if has_sea { 0.5 } else { 0.0 });
        for (format, name) in RawFormat::ALL.into_iter().flat_map(|format| [(format, "a.raw"), (format, "a.r32")]) {
            assert_reads_as_advised(name, &ground, format, if knows_width { ground.width } else { 0 });
        }
    }

    #[test]
    fn sound_16_bit_ground_is_never_refused(
        size in 0..SIZES.len(), seed: u64, persistence in 0.3_f32..0.75, sea in -0.5_f32..0.8, base in 0.0_f32..1.0
    ) {
        let ground = Ground::hills(SIZES[size], seed, persistence, sea.max(0.0));
        // Each range of steps, times what a tool may multiply them by.
        for (steps, times) in [(65_535, 1), (20_000, 1), (3000, 1), (255, 1), (90, 1), (255, 256), (255, 257), (4095, 16), (1023, 64)] {
            let lowest = if times == 1 { (base * base * (65_000 - steps).max(0) as f32) as u16 } else { 0 };
            let bytes = ground.bytes(|share| (lowest + (share * steps as f32).round() as u16 * times).to_le_bytes());
            prop_assert_eq!(read("a.r16", &bytes, None, ground.width).err(), None, "{} steps times {}", steps, times);
        }
    }

    #[test]
    fn several_channels_are_refused_with_no_hint_to_follow(size in 0..SIZES.len(), seed: u64, knows_width: bool) {
        let ground = Ground::hills(SIZES[size], seed, 0.5, 0.0);
        let (byte, word) = (|share: f32| (share * 255.0) as u8, |share: f32| ((share * 65_535.0) as u16).to_le_bytes());
        let words = |pixel: &dyn Fn(f32) -> Vec<[u8; 2]>| ground.heights.iter().flat_map(|&one| pixel(one).concat()).collect();
        for (channels, bytes) in [
            (2, ground.bytes(|one| [byte(one), 255])),
            (3, ground.bytes(|one| [byte(one); 3])),
            (4, ground.bytes(|one| [byte(one), byte(one), byte(one), 255])),
            (2, words(&|one| vec![word(one), [255; 2]])),
            (3, words(&|one| vec![word(one); 3])),
            (4, words(&|one| vec![word(one), word(one), word(one), [255; 2]])),
        ] {
            let error = read("a.raw", &bytes, None, if knows_width { ground.width } else { 0 }).map(|own| own.0).unwrap_err();
            prop_assert!(error.contains("channels") && !error.contains("most likely"), "{} channels: {}", channels, error);
        }
    }
}

#[test]
fn a_set_format_is_obeyed_whatever_the_file_looks_like() {
    let mut random = Random::new(Hash::new(1));
    let noise = Ground { width: 40, heights: (0..40 * 30).map(|_| random.between(0.0, 1.0)).collect() };
    for format in RawFormat::ALL {
        let (bytes, heights) = noise.stored(format);
        assert_eq!(read("a.bin", &bytes, Some(format), 40), Ok((40, heights)), "{format:?}");
        assert!(read("a.raw", &bytes, None, 40).is_err(), "{format:?}");
    }
    let like_a_tiff = b"II*\0\0\0\0\0";
    assert_eq!(read("a.r16", like_a_tiff, Some(Uint16Be), 0).unwrap().1[1], f32::from(0x2A00_u16) / 65_535.0);
}

#[test]
fn a_small_island_in_a_wide_sea_is_judged() {
    let peak = |x: f32, z: f32| (1.0 - libm::hypotf(x - 700.0, z - 900.0) / 40.0).max(0.0);
    let ground = Ground::of([1025; 2], |x, z| peak(x, z) * (0.8 + 0.1 * libm::sinf(x * 0.3)));
    for format in [Uint16Le, Uint16Be, Int16Le, Float16Le, Float32Be] {
        assert_reads_as_advised("a.raw", &ground, format, 0);
    }
}

#[test]
fn plain_shapes_are_judged() {
    for side in [65, 128, 257] {
        let last = side as f32 - 1.0;
        let turn = |at: f32| libm::sinf(at / side as f32 * 4.0 * std::f32::consts::TAU);
        let shapes: [&dyn Fn(f32, f32) -> f32; 4] =
            [&|x, _| x / last, &|_, z| z / last, &|x, z| (x + z) / last / 2.0, &|x, z| 0.5 + turn(x) * turn(z) * 0.45];
        for (shape, format) in
            shapes.into_iter().flat_map(|shape| [Uint16Le, Int16Le, Float16Le, Float32Le].map(|own| (shape, own)))
        {
            assert_reads_as_advised("a.raw", &Ground::of([side; 2], shape), format, 0);
        }
        let spike = |x: f32, z: f32| if (x, z) == (9.0, 20.0) { 0.7 } else { 0.25 };
        let plateau = |x: f32, z: f32| f32::from(libm::hypotf(x - 30.0, z - 30.0) < 20.0);
        for shape in
            [&plateau as &dyn Fn(f32, f32) -> f32, &|x, z| plateau(x, z) * (0.9 + x / 2000.0), &spike, &|_, _| 0.5]
        {
            assert_eq!(read("a.r16", &Ground::of([side; 2], shape).stored(Uint16Le).0, None, 0).err(), None);
        }
    }
}

#[test]
fn signed_files_with_one_pond_or_one_void_are_noticed() {
    let ground = Ground::hills([129; 2], 4, 0.5, 0.0);
    let metres = |lowest: f32| ground.bytes(|share| ((share * 900.0 + lowest) as i16).to_le_bytes());
    let mut voided = metres(200.0);
    voided[2000..2002].copy_from_slice(&i16::MIN.to_le_bytes());
    for bytes in [&metres(-2.0), &voided] {
        assert!(read("a.raw", bytes, None, 0).unwrap_err().contains("RAW_INT16_LE"));
    }
    assert!(read("a.raw", &voided, Some(Int16Le), 0).unwrap().1[1000].is_nan());
}

#[test]
fn a_size_that_does_not_fit_is_refused_with_the_cure() {
    let (bytes, _) = Ground::hills([37, 22], 1, 0.4, 0.0).stored(Uint16Le);
    for (bytes, format, width, expected) in [
        (&bytes[..], None, 0, "do not make a square. Set raw_width to its width, which is most likely 37"),
        (&bytes, Some(Uint16Le), 36, "do not make rows of 36. Set raw_width to its width, which is most likely 37"),
        (&bytes, None, 22, "do not line up at a width of 22. Set raw_width to its width, which is most likely 37"),
        (&bytes[1..], Some(Uint16Le), 37, "1627 bytes are not a whole number of"),
        (&bytes[..2], None, 0, "the width in pixels cannot be 1"),
    ] {
        let error = read("a.r16", bytes, format, width).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}
