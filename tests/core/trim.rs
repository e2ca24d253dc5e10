//! The trim sheet, and bands that users bring to it.

use strewn_geometry::{Hash, Image, to_linear};
use strewn_kits::trim::{Bands, MEAN, ROW, SIZE, Sheet, Strip};

/// One channel of a strip, in linear light, as columns.
fn columns(image: &Image, strip: Strip, channel: usize) -> Vec<Vec<f32>> {
    let texel = |x, y| f32::from(image.bytes[((strip as usize * ROW + y) * SIZE + x) * 4 + channel]) / 255.0;
    (0..SIZE).map(|x| (0..ROW).map(|y| to_linear(texel(x, y))).collect()).collect()
}

fn mean(columns: &[Vec<f32>]) -> f32 {
    columns.iter().map(|column| column.iter().sum::<f32>()).sum::<f32>() / (columns.len() * ROW) as f32
}

fn gap(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f32>() / a.len() as f32
}

fn is_even_and_wraps(image: &Image, strip: Strip) {
    for channel in 0..3 {
        assert!((mean(&columns(image, strip, channel)) / MEAN - 1.0).abs() < 0.015, "{strip:?}");
    }
    let own = columns(image, strip, 1);
    let mut gaps: Vec<f32> = own.windows(2).map(|pair| gap(&pair[0], &pair[1])).collect();
    gaps.sort_by(f32::total_cmp);
    let join = gap(&own[SIZE - 1], &own[0]);
    assert!(join <= gaps[SIZE * 99 / 100] * 1.1, "{strip:?} jumps by {join}");
}

#[test]
fn sixteen_strips_have_one_mean_tile_sideways_and_are_painted() {
    let sheet = Sheet::built_in();
    assert_eq!((sheet.image().size, ROW), (2048, 128));
    for strip in Strip::ALL {
        is_even_and_wraps(sheet.image(), strip);
        let own = columns(sheet.image(), strip, 1).concat();
        assert!(gap(&own, &vec![MEAN; own.len()]) > 0.02, "{strip:?} is flat");
    }
}

/// Two bands on white: red bars with a beat of 50 that grow brighter along it, and dark noise.
fn painting() -> Vec<u8> {
    let texel = |x: usize, y: usize| match (x, y) {
        (20..593, 10..74) => {
            let value = (if (x - 20) % 50 < 25 { 60 } else { 130 }) * (900 + x) / 1000;
            [value as u8, value as u8 / 2, value as u8 / 2, 255]
        }
        (60..500, 100..140) => [(20 + Hash::new(0).at(x as i32 / 4, y as i32 / 4).index(40)) as u8; 4],
        _ => [255; 4],
    };
    let opaque = |[red, green, blue, _]: [u8; 4]| [red, green, blue, 255];
    (0..160).flat_map(|y| (0..640).flat_map(move |x| opaque(texel(x, y)))).collect()
}

#[test]
fn painted_bands_are_found_wrapped_fitted_to_whole_repeats_and_evened() {
    let sheet = Sheet::with(Bands::find([640, 160], &painting(), &[Strip::Rope, Strip::Plank]).unwrap());
    for strip in Strip::ALL {
        let is_same = columns(sheet.image(), strip, 0) == columns(Sheet::built_in().image(), strip, 0);
        assert_eq!(is_same, !matches!(strip, Strip::Rope | Strip::Plank));
        is_even_and_wraps(sheet.image(), strip);
    }
    // The bars keep their beat all the way round, and their shape: twice the size, as the band's 64 rows become 128.
    let bars: Vec<bool> = columns(sheet.image(), Strip::Rope, 1).iter().map(|column| column[64] > MEAN).collect();
    let starts: Vec<usize> = (0..SIZE).filter(|&x| bars[x] && !bars[(x + SIZE - 1) % SIZE]).collect();
    let beats: Vec<usize> =
        starts.windows(2).map(|pair| pair[1] - pair[0]).chain([starts[0] + SIZE - starts[starts.len() - 1]]).collect();
    assert!(beats.iter().all(|beat| beat.abs_diff(beats[0]) <= 3 && (80..125).contains(beat)), "{beats:?}");
}

#[test]
fn bands_that_do_not_match_their_names_are_refused() {
    let error = |size, bytes: &[u8], strips: &[Strip]| Bands::find(size, bytes, strips).unwrap_err().to_string();
    assert!(error([640, 160], &painting(), &[Strip::Rope]).contains("has 2 bands, and 1 strips"));
    assert!(error([640, 160], &painting(), &[Strip::Rope; 2]).contains("\"rope\" is named twice"));
    assert!(error([2, 2], &[0; 16], &[]).contains("cannot be 2 by 2"));
    assert!(error([8, 8], &[0; 256], &[Strip::Rope]).contains("has 0 bands"));
}
