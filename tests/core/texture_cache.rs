//! Compressed textures, and the disk cache that keeps them.

use std::cell::Cell;
use std::fs;
use std::sync::Arc;

use strewn_geometry::{Compression, DiskCache, Image, textures};
use strewn_kits::plant::picture::{CUT_OFF, Picture};
use strewn_kits::plant::{Plant, Species};
use strewn_kits::rock::{Family, Form, Rock};
use strewn_kits::trim::Sheet;

fn rock_maps(size: u32) -> [Arc<Image>; 2] {
    let rock =
        Rock { texture_size: size, ..Rock::new(Form::named("boulder").unwrap(), Family::named("granite").unwrap()) };
    let maps = rock.maps(&rock.meshes());
    [maps.color, maps.normal]
}

/// Some texels of `image`, each with the same texel of `other`.
fn pairs<'a>(image: &'a Image, other: &'a Image) -> impl Iterator<Item = [[u8; 4]; 2]> + Clone + 'a {
    let indices = (0..image.size * image.size).step_by(13);
    indices.map(move |index| [image, other].map(|own| own.texel(index % image.size, index / image.size)))
}

#[test]
fn compressed_images_are_smaller_and_look_the_same() {
    let [color, normal] = rock_maps(256);
    for (image, format, times) in [
        (&color, Compression::Bc1, 8),
        (&normal, Compression::Bc5, 2),
        (Sheet::built_in().image(), Compression::Bc1, 8),
        (Picture::built_in().image(), Compression::Bc3, 4),
    ] {
        let compressed = image.compressed();
        assert_eq!(compressed.compression, Some(format));
        // The two smallest mips each take a whole block.
        assert!(compressed.bytes.len().abs_diff(image.bytes.len() / times) < 32);
        let all = pairs(image, &compressed);
        let count = all.clone().count() as f32;
        for channel in 0..4 {
            let errors = all.clone().map(|[old, new]| f32::from(new[channel]) - f32::from(old[channel]));
            let (bias, error) = (errors.clone().sum::<f32>() / count, errors.map(f32::abs).sum::<f32>() / count);
            assert!(bias.abs() < 1.5 && error < 5.0, "{format:?}, channel {channel}: {bias} and {error}");
        }
        let flipped = all.filter(|[old, new]| (old[3] >= CUT_OFF) != (new[3] >= CUT_OFF)).count();
        assert!((flipped as f32) < count * 0.002, "{flipped} texels cross the cut-off");
    }
}

#[test]
fn a_plant_has_the_same_meshes_from_the_cache_and_no_other_plants() {
    let folder = tempfile::tempdir().unwrap();
    let cache = DiskCache { folder: folder.path().into(), most_bytes: 1 << 20, version: "1" };
    let oak = Plant::new(Species::named("oak").unwrap());
    let plants = [oak.clone(), Plant { seed: 1, ..oak.clone() }, Plant { budgets: [900, 300, 60, 12], ..oak }];
    for plant in plants.iter().chain(&plants) {
        assert!(plant.meshes(Some(&cache)) == plant.meshes(None), "seed {}", plant.seed);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), plants.len() * 3);
}

#[test]
fn stored_images_are_not_painted_again() {
    let folder = tempfile::tempdir().unwrap();
    let cache = DiskCache { folder: folder.path().into(), most_bytes: 1 << 20, version: "1" };
    let (maps, paintings) = (rock_maps(256), Cell::new(0));
    let paint = || {
        paintings.set(paintings.get() + 1);
        maps.clone()
    };
    let compressed = maps.clone().map(|map| Arc::new(map.compressed()));
    for (recipe, count) in [(Some("rock"), 1), (Some("rock"), 1), (Some("other"), 2), (None, 3), (None, 4)] {
        assert!(textures::prepare(Some(&cache), recipe, 256, paint) == compressed);
        assert_eq!(paintings.get(), count);
    }
    assert!(textures::prepare(None, Some("rock"), 256, paint) == maps, "the command exports what was painted");
}

#[test]
fn the_cache_is_used_and_any_damage_only_costs_time() {
    let folder = tempfile::tempdir().unwrap();
    let (cache, made) =
        (DiskCache { folder: folder.path().join("new"), most_bytes: 1 << 20, version: "1" }, Cell::new(0));
    let makes = |cache: &DiskCache, recipe: &str| {
        let before = made.get();
        let make = || {
            made.set(before + 1);
            recipe.repeat(50).into_bytes()
        };
        assert_eq!(cache.get_or_make(recipe, make), recipe.repeat(50).into_bytes());
        made.get() > before
    };
    assert_eq!([makes(&cache, "a"), makes(&cache, "a")], [true, false]);
    let path = fs::read_dir(&cache.folder).unwrap().next().unwrap().unwrap().path();
    let sound = fs::read(&path).unwrap();
    for index in 0..sound.len() {
        let mut flipped = sound.clone();
        flipped[index] ^= 1;
        for damaged in [&flipped, &sound[..index]] {
            fs::write(&path, damaged).unwrap();
            assert_eq!([makes(&cache, "a"), makes(&cache, "a")], [true, false]);
        }
    }
    assert!(makes(&cache, "b") && makes(&DiskCache { version: "2", ..cache.clone() }, "a"));
    for unusable in [DiskCache { folder: path, ..cache.clone() }, DiskCache { most_bytes: 0, ..cache }] {
        assert!(makes(&unusable, "a") && makes(&unusable, "a"));
    }
}

#[test]
fn the_cache_keeps_to_its_size_and_leaves_other_files() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("save.dat"), [0; 9000]).unwrap();
    let cache = DiskCache { folder: folder.path().into(), most_bytes: 3500, version: "1" };
    (0..20).for_each(|recipe| drop(cache.get_or_make(&recipe.to_string(), || vec![0; 1000])));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 4);
    assert!(folder.path().join("save.dat").exists());
}

#[test]
fn small_files_do_not_pile_up() {
    let folder = tempfile::tempdir().unwrap();
    (0..2100).for_each(|number| fs::write(folder.path().join(format!("{number}.strewncache")), "x").unwrap());
    DiskCache { folder: folder.path().into(), most_bytes: 1 << 20, version: "1" }.set("new", b"y");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2048);
}
