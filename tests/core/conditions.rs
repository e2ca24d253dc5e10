//! Each condition of a rule, and the island that they are tried on.

use std::sync::Arc;

use glam::{DVec2, UVec2};
use proptest::prelude::*;
use strewn_geometry::{Hash, Rect};
use strewn_kits::stand_in::Kind;
use strewn_scatter::limits;
use strewn_scatter::place::{NoiseCache, Patches};
use strewn_scatter::rules::{Band, Patch, Rule};
use strewn_scatter::terrain::{Island, Terrain};
use strewn_tests::{ground, only, placer, plain, rule};

use crate::{around, cases};

fn everywhere() -> Rule {
    rule(1, Kind::Clutter, 1.0)
}

/// The share of sites that `rule` fills in a strip from `from` to `to` in x.
fn filled(rule: &Rule, terrain: &Arc<Terrain>, from: f64, to: f64) -> f64 {
    let strip = Rect { min: DVec2::new(from, -90.0), max: DVec2::new(to, 90.0) };
    placer(&only(1.0, vec![rule.clone()]), terrain, 1, 1.0).query(strip, |_| true).unwrap().len() as f64
        / strip.size().element_product()
}

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not {expected}");
}

#[test]
fn chance_is_the_share_of_sites() {
    for chance in [0.0, 0.1, 0.7] {
        assert_near(filled(&rule(1, Kind::Clutter, chance), &plain(), -50.0, 50.0), chance.into(), 0.01);
    }
}

#[test]
fn heights_have_soft_edges_inside_their_range() {
    let ramp = ground(DVec2::splat(200.0), UVec2::splat(2), None, |at| at.x as f32 / 2.0);
    let rule = Rule { height: Band::within(limits::HEIGHT, -10.0, 20.0, 5.0), ..everywhere() };
    for (from, to, share) in
        [(-60.0, -20.0, 0.0), (-20.0, -10.0, 0.5), (-10.0, 30.0, 1.0), (35.0, 40.0, 0.19), (40.0, 60.0, 0.0)]
    {
        assert_near(filled(&rule, &ramp, from, to), share, if share.fract() == 0.0 { 0.0 } else { 0.04 });
    }
}

#[test]
fn slopes_are_in_degrees_and_level_ground_is_not_an_edge() {
    let rule = Rule { slope: Band::within(limits::SLOPE, 0.0, 30.0, 10.0), ..everywhere() };
    for (degrees, share) in [(0.0, 1.0), (19.0, 1.0), (25.0, 0.5), (31.0, 0.0_f64)] {
        let ramp = ground(DVec2::splat(200.0), UVec2::splat(5), None, |at| {
            (at.y * libm::tan(f64::to_radians(degrees))) as f32
        });
        assert_near(filled(&rule, &ramp, -20.0, 20.0), share, 0.02);
    }
}

#[test]
fn a_band_narrower_than_its_soft_edge_still_has_full_weight() {
    for (min, max, value) in [(0.0, 0.0, 0.0), (1.0, 1.0, 1.0), (0.0, 0.0625, 0.0), (0.5, 0.625, 0.5625)] {
        assert_eq!(Band::within(limits::UNIT, min, max, 0.2).weight(value), 1.0);
    }
}

#[test]
fn patches_cover_their_share_and_an_inverted_one_the_rest() {
    for cover in [0.0, 0.05, 0.25, 0.5, 0.8] {
        let patch = Patch { seed: 3, size: 12.0, cover, softness: 0.0, inverted: false };
        let [inside, outside] = [false, true].map(|inverted| {
            filled(&Rule { patch: Some(Patch { inverted, ..patch }), ..everywhere() }, &plain(), -300.0, 300.0)
        });
        assert_near(inside, cover.into(), 0.035);
        assert_near(inside + outside, 1.0, 1e-3);
    }
}

proptest! {
    #![proptest_config(cases(32))]

    #[test]
    fn patches_on_a_grid_and_in_a_cache_have_the_bits_of_single_ones(
        seed: u64, size in 0.5..200.0, step in 0.05..30.0, first in (-1e5..1e5, -1e5..1e5), sites in 1..5000_usize,
    ) {
        let patches = Patches::new(Patch { seed, size, cover: 0.5, softness: 1.0, inverted: false }, Hash::new(1));
        let [xs, zs] = [(first.0, 19), (first.1, 7)].map(|(first, count)| Vec::from_iter((0..count).map(|index| first + f64::from(index) * step)));
        let points = || zs.iter().flat_map(|&z| xs.iter().map(move |&x| DVec2::new(x, z)));
        let single: Vec<f32> = points().map(|at| patches.share(at, &mut NoiseCache::default())).collect();
        prop_assert_eq!(&patches.shares(&xs, &zs), &single);
        let mut cache = patches.samples_for(Rect { min: first.into(), max: points().last().unwrap() }, sites);
        prop_assert_eq!(Vec::from_iter(points().map(|at| patches.share(at, &mut cache))), single);
    }
}

#[test]
fn rules_keep_to_their_biomes_and_maps() {
    let island = Arc::new(Island::default().into_terrain());
    let (volcanic, meat) = (island.biome("volcanic").unwrap(), island.map("meat").unwrap());
    let ash = Rule { biomes: vec!["volcanic".into()], ..everywhere() };
    let flesh = Rule { maps: [("meat".into(), Band::within(limits::UNIT, 0.5, 1.0, 0.1))].into(), ..everywhere() };
    for (rule, channel, least) in [(ash, volcanic, 0.0), (flesh, meat, 0.5)] {
        let pieces = around(&placer(&only(30.0, vec![rule]), &island, 1, 1.0), DVec2::ZERO, 5000.0);
        assert!(pieces.len() > 500);
        assert!(pieces.iter().all(|piece| island.spot(piece.candidate.at).unwrap().value(channel) > least));
    }
}

#[test]
fn a_name_that_the_terrain_lacks_places_nothing_and_is_reported() {
    let typo = Rule { biomes: vec!["forrest".into()], ..everywhere() };
    let world = placer(&only(30.0, vec![typo]), &Arc::new(Island::default().into_terrain()), 1, 1.0);
    assert!(around(&world, DVec2::ZERO, 1000.0).is_empty());
    let warning = world.warnings().next().unwrap();
    assert!(warning.contains("\"forrest\"") && warning.contains("meadow, forest"), "{warning}");
}

#[test]
fn every_island_has_each_biome_and_sea_all_round() {
    for seed in 0..3 {
        let island = Island { seed, ..Island::default() }.into_terrain();
        let layout = island.layout();
        let mut areas = vec![0.0; layout.biomes.len()];
        for vertex in (0..=40).flat_map(|x| (0..=40).map(move |z| UVec2::new(x, z) * 64)) {
            let spot = island.vertex(vertex);
            assert!((layout.heights[0]..layout.heights[1]).contains(&spot.height()));
            assert!(spot.height() < 0.0 || vertex.min_element() > 0 && vertex.max_element() < 2560);
            let weights: Vec<_> = layout.biomes.iter().map(|name| spot.value(island.biome(name).unwrap())).collect();
            assert_near(weights.iter().sum::<f32>().into(), 1.0, 0.01);
            areas.iter_mut().zip(weights).filter(|_| spot.height() > 0.0).for_each(|(area, weight)| *area += weight);
        }
        assert!(areas.iter().all(|&area| area > 10.0), "{areas:?}");
    }
}

#[test]
fn the_islands_tiles_meet_without_a_step() {
    let island = Island::default().into_terrain();
    for along in (-3000..3000).step_by(37).map(f64::from) {
        for (at, across) in [(DVec2::new(-1536.0, along), DVec2::X), (DVec2::new(along, -1536.0), DVec2::Y)] {
            let [before, after] = [-1e-4, 1e-4].map(|side| island.height(at + across * side).unwrap());
            assert_near(before.into(), after.into(), 2e-3);
        }
    }
}

#[test]
fn a_heightmaps_corner_pixels_are_on_its_corners() {
    let terrain = ground(DVec2::new(300.0, 100.0), UVec2::new(130, 3), None, |at| (at.x + 10.0 * at.y) as f32);
    for (x, z) in [(-150.0, -50.0), (150.0, -50.0), (-150.0, 50.0), (150.0, 50.0), (12.3, -4.5)] {
        assert_near(terrain.height(DVec2::new(x, z)).unwrap().into(), x + 10.0 * z, 1e-3);
    }
    assert!([150.01, f64::NAN, f64::INFINITY].iter().all(|&x| terrain.height(DVec2::new(x, 0.0)).is_none()));
}
