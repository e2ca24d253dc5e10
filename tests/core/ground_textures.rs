//! The tiling textures of ground materials.

use std::sync::Arc;

use glam::Vec3;
use strewn_geometry::{to_linear, to_srgb};
use strewn_ground::materials::Material;
use strewn_ground::textures::{GivenImage, GivenImages, KINDS, Kind, Pattern};
use strewn_kits::rock::{FAMILIES, Family};

const SIDE: usize = 128;

fn pattern(kind: &str, family: &str) -> Pattern {
    Material::new(Kind::named(kind).unwrap(), Family::named(family).unwrap()).pattern
}

/// The largest mips of its colour and its normal.
fn decoded(pattern: &Pattern) -> [Vec<[u8; 4]>; 2] {
    let textures = pattern.textures(SIDE, None);
    [textures.color, textures.normal].map(|blocks| {
        let mips: usize = (0..=SIDE.ilog2()).map(|level| (SIDE >> level).div_ceil(4).pow(2) * 16).sum();
        assert_eq!(blocks.len(), mips);
        let mut texels = vec![[0; 4]; SIDE * SIDE];
        texpresso::Format::Bc3.decompress(&blocks, SIDE, SIDE, texels.as_flattened_mut());
        texels
    })
}

fn deviation(texels: &[[u8; 4]], channel: usize) -> f32 {
    let values = || texels.iter().map(|texel| f32::from(texel[channel]));
    let mean = values().sum::<f32>() / texels.len() as f32;
    (values().map(|value| (value - mean) * (value - mean)).sum::<f32>() / texels.len() as f32).sqrt()
}

#[test]
fn every_material_has_its_stated_mean_has_relief_and_tiles() {
    let rocks = FAMILIES.iter().map(|(family, _)| ("rock", *family));
    for (kind, family) in KINDS.iter().map(|kind| (kind.name, "granite")).chain(rocks) {
        let (pattern, what) = (pattern(kind, family), format!("{kind} of {family}"));
        let [color, normal] = decoded(&pattern);
        let linear =
            |texel: &[u8; 4]| Vec3::from_array([0, 1, 2].map(|channel| to_linear(f32::from(texel[channel]) / 255.0)));
        let mean = (color.iter().map(linear).sum::<Vec3>() / color.len() as f32).map(to_srgb);
        assert!(mean.abs_diff_eq(pattern.mean_color(), 0.025), "{what}: {mean} for {}", pattern.mean_color());
        assert!(
            deviation(&color, 3) > 30.0 && deviation(&normal, 3) > 2.0 && deviation(&normal, 0) > 1.0,
            "{what} is flat"
        );
        // The mean step in height from one row or column to the next.
        let step = |line: usize, [along, across]: [usize; 2]| {
            let height = |line: usize, at: usize| i32::from(color[line % SIDE * across + at * along][3]);
            (0..SIDE).map(|at| (height(line, at) - height(line + 1, at)).abs()).sum::<i32>()
        };
        for axes in [[1, SIDE], [SIDE, 1]] {
            let inside = (0..SIDE - 1).map(|line| step(line, axes)).max().unwrap();
            assert!(step(SIDE - 1, axes) <= inside * 5 / 4, "{what} has a seam");
        }
    }
}

#[test]
fn a_seed_gives_other_texels_and_a_family_gives_its_colour() {
    let granite = pattern("rock", "granite");
    assert_eq!(decoded(&granite), decoded(&granite));
    assert_ne!(decoded(&granite), decoded(&Pattern { seed: 1, ..granite.clone() }));
    let (sandstone, family) = (pattern("rock", "sandstone").mean_color(), Family::named("sandstone").unwrap());
    assert!(sandstone.normalize().abs_diff_eq(Vec3::from(family.color).normalize(), 0.04));
}

#[test]
fn a_users_images_of_any_size_replace_the_painted_ones() {
    let halves = |size: [usize; 2], left: [u8; 4], right: [u8; 4]| {
        let texels: Vec<[u8; 4]> =
            (0..size[0] * size[1]).map(|index| if index % size[0] < size[0] / 2 { left } else { right }).collect();
        Some(GivenImage::new(size, texels.as_flattened()))
    };
    let given = GivenImages {
        color: halves([1000, 300], [255, 0, 0, 255], [0, 0, 255, 255]),
        normal: halves([2, 1], [255, 0, 9, 255], [0, 255, 9, 255]),
        height: halves([64, 64], [10; 4], [200; 4]),
        roughness: None,
    };
    let own = Pattern { given: Arc::new(given), ..pattern("soil", "granite") };
    let [color, normal] = decoded(&own);
    assert_eq!([color[9], color[SIDE - 9]], [[255, 0, 0, 10], [0, 0, 255, 200]]);
    assert_eq!([normal[9], normal[SIDE - 9]].map(|texel| [texel[3], texel[1]]), [[255, 0], [0, 255]]);
    assert!(own.mean_color().abs_diff_eq(Vec3::new(to_srgb(0.5), 0.0, to_srgb(0.5)), 0.02));
}
