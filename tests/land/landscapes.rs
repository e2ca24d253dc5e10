//! Erosion, rivers and lakes.

use std::sync::{Arc, LazyLock};

use glam::{DVec2, UVec2, dvec2};
use strewn_geometry::{DiskCache, Hash, Noise, Rect};
use strewn_land::landscape::{Landscape, Settings};
use strewn_runtime::Cancel;
use strewn_scatter::terrain::{Landform, Terrain, Valley};
use strewn_tests::ground;

/// A hilly island of 3 km.
fn island() -> Arc<Terrain> {
    let noise = Noise::new(Hash::new(4));
    ground(DVec2::splat(3000.0), UVec2::splat(257), Some(0.0), |at| {
        240.0 * (1.0 - at.length() as f32 / 1300.0).max(-0.1) * (1.0 + 0.9 * noise.fractal(at / 600.0, 3))
    })
}

fn eroded(source: &Arc<Terrain>, settings: Settings, cache: Option<&DiskCache>) -> Arc<Landscape> {
    Landscape::new(source, &Settings { rivers: 0.9, ..settings }, cache, &Cancel::default()).unwrap()
}

static ERODED: LazyLock<Arc<Landscape>> = LazyLock::new(|| eroded(&island(), Settings::default(), None));

fn places() -> impl Iterator<Item = DVec2> {
    (-40..=40).flat_map(|z| (-40..=40).map(move |x| dvec2(x.into(), z.into()) * 23.7))
}

fn digest(landscape: &Arc<Landscape>) -> u64 {
    let (terrain, rivers) = (landscape.terrain(), landscape.rivers().iter().flat_map(|river| &river.points));
    let numbers = places().map(|at| terrain.height(at).unwrap()).chain(rivers.map(|point| point.level));
    numbers.fold(Hash::new(0), |all, own| all.with(own.to_bits().into())).bits()
}

#[test]
fn every_river_runs_downhill_in_a_bed_to_other_water() {
    for landscape in [ERODED.clone(), eroded(&island(), Settings { erosion: 0.0, ..Default::default() }, None)] {
        let (terrain, rivers) = (landscape.terrain(), landscape.rivers());
        assert!(rivers.len() >= 4, "{}", rivers.len());
        for (index, river) in rivers.iter().enumerate() {
            assert!(river.points.windows(2).all(|pair| pair[1].level <= pair[0].level));
            let dry = river.points.iter().filter(|point| terrain.height(point.at).unwrap() > point.level).count();
            assert_eq!(dry, 0, "of {} points of river {index}", river.points.len());
            let mouth = river.points[river.points.len() - 1];
            let mut earlier = rivers[..index].iter().flat_map(|other| &other.points);
            let in_lake = landscape.lakes().iter().any(|lake| (lake.level - mouth.level).abs() < 0.01);
            assert!(mouth.level < 0.1 || in_lake || earlier.any(|point| point.at == mouth.at), "{mouth:?}");
        }
    }
}

#[test]
fn erosion_cuts_valleys_and_at_zero_only_finds_the_water() {
    let (source, terrain) = (island(), ERODED.terrain());
    let ruggedness = |terrain: &Terrain| {
        let bend =
            |at: DVec2| [-1.0, 1.0].map(|side| terrain.height(at + side * 12.0).unwrap() - terrain.height(at).unwrap());
        places().map(|at| bend(at).iter().sum::<f32>().abs()).sum::<f32>()
    };
    assert!(ruggedness(&terrain) > 2.0 * ruggedness(&source));
    let surveyed = eroded(&source, Settings { erosion: 0.0, ..Default::default() }, None).terrain();
    let dry: Vec<DVec2> = places().filter(|&at| !surveyed.is_reshaped(Rect::around(at, 0.1))).collect();
    assert!(dry.len() > 4000 && dry.iter().all(|&at| surveyed.height(at) == source.height(at)));
}

#[test]
fn the_golden_digest_holds_with_and_without_the_disk_cache() {
    let folder = tempfile::tempdir().unwrap();
    let cache = DiskCache { folder: folder.path().into(), most_bytes: 1 << 30, version: "1" };
    let [cold, warm] = [(); 2].map(|()| digest(&eroded(&island(), Settings::default(), Some(&cache))));
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    assert_eq!([digest(&ERODED), cold, warm], [7_021_373_160_104_875_833; 3]);
}

#[test]
fn flat_tiny_drowned_and_holed_ground_is_harmless() {
    let sources =
        [
            ground(DVec2::splat(400.0), UVec2::splat(33), None, |_| 5.0),
            ground(DVec2::ONE, UVec2::splat(2), None, |at| at.x as f32),
            ground(dvec2(4000.0, 2.0), UVec2::new(300, 2), None, |at| at.x as f32 * 0.1),
            ground(DVec2::splat(400.0), UVec2::splat(33), Some(50.0), |at| at.y as f32 * 0.1),
            ground(DVec2::splat(400.0), UVec2::splat(33), None, |at| {
                if at.length() < 60.0 { f32::NAN } else { at.x as f32 }
            }),
        ];
    for source in sources {
        let terrain = eroded(&source, Settings::default(), None).terrain();
        for at in [DVec2::ZERO, source.extent().min, source.extent().max] {
            assert_eq!(terrain.height(at).map(f32::is_finite), source.height(at).map(|_| true), "{at}");
        }
    }
}

fn valley(landform: Landform, seed: u64) -> Arc<Terrain> {
    Arc::new(Valley { landform, seed, size: 2048.0, relief: 1.0 }.into_terrain())
}

const LANDFORMS: [Landform; 4] = [Landform::Hills, Landform::Mountains, Landform::Mesas, Landform::Marsh];

#[test]
fn each_valley_keeps_its_golden_digest() {
    let digest = |terrain: Arc<Terrain>| {
        places().fold(Hash::new(0), |all, at| all.with(terrain.height(at).unwrap().to_bits().into())).bits()
    };
    assert_eq!(
        LANDFORMS.map(|landform| digest(valley(landform, 0))),
        [6_565_490_806_847_349_046, 11_780_328_601_982_967_434, 3_685_362_106_055_826_686, 374_184_340_833_007_253]
    );
}

#[test]
fn a_valley_drains_so_that_no_lake_floods_its_floor() {
    for (seed, landform) in (0..).zip(LANDFORMS) {
        let source = valley(landform, seed);
        assert!(source.height(DVec2::ZERO).unwrap().abs() < 0.01);
        let landscape = eroded(&source, Settings { erosion: 0.1, lakes: 1.0, ..Default::default() }, None);
        for lake in landscape.lakes() {
            let [west, east] =
                [f64::min, f64::max].map(|pick| lake.outline.iter().map(|at| at.x).reduce(pick).unwrap());
            assert!(east - west < 700.0, "{landform:?} has a lake from {west} to {east}");
        }
    }
}
