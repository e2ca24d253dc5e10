//! Maps that act on rules, ground and grass by their names alone, and the regions of a surface.

use std::sync::Arc;

use glam::DVec2;
use proptest::prelude::*;
use strewn_geometry::Rect;
use strewn_ground::materials::{Material, MaterialRule};
use strewn_ground::surface::{GroundStyle, Inputs, Region, Surface};
use strewn_ground::textures::Kind as Ground;
use strewn_kits::stand_in::Kind;
use strewn_runtime::Cancel;
use strewn_scatter::maps::{Dab, Map, Paint};
use strewn_scatter::place::{Land, Placer};
use strewn_tests::{only, plain, rule};

use crate::{around, cases};

const RADIUS: f64 = 30.0;

/// Paint of that value round the origin.
fn disc(name: &str, value: f32) -> Map {
    let mut paint = Paint::new(1.0);
    paint.dab(Dab { at: DVec2::ZERO, radius: RADIUS, softness: 0.0, strength: 1.0, value: Some(value) }).unwrap();
    Map { name: name.into(), paint: Some(Arc::new(paint)), ..Map::default() }
}

/// Shrubs that have a chance, and clutter that has none, in a layer whose key is 1.
fn scrub(maps: Vec<Map>, seed: u64) -> Placer {
    let mut rules = only(4.0, vec![rule(1, Kind::Shrub, 0.5), rule(2, Kind::Clutter, 0.0)]);
    rules.layers[0].key = 1;
    Placer::new(&rules, Land::new(plain(), maps.into()), seed, 1.0).unwrap()
}

proptest! {
    #![proptest_config(cases(6))]

    #[test]
    fn a_brush_acts_on_the_rules_that_it_names_and_only_under_its_paint(seed: u64) {
        let outside = |world: &Placer| {
            let all = around(world, DVec2::ZERO, 60.0).into_iter().map(|own| own.candidate);
            Vec::from_iter(all.filter(|own| own.at.length() > RADIUS + 2.0).map(|own| (own.id, own.rule)))
        };
        let untouched = outside(&scrub(Vec::new(), seed));
        for (name, value, expected) in [
            ("brush/clear", 1.0, [false, false]),
            ("brush/clear", 0.0, [true, false]),
            ("brush/layer/1", 1.0, [false, false]),
            ("brush/layer/2", 1.0, [true, false]),
            ("brush/rule/1/1", 0.0, [false, false]),
            ("brush/rule/1/2", 1.0, [true, true]),
            ("brush/rule/1/20", 1.0, [true, false]),
        ] {
            let world = scrub(vec![disc(name, value)], seed);
            let inside = around(&world, DVec2::ZERO, 20.0);
            prop_assert_eq!([0, 1].map(|rule| inside.iter().any(|own| own.candidate.rule == rule)), expected, "{}", name);
            prop_assert!(outside(&world) == untouched, "{}", name);
        }
        let region = scrub(vec![disc("brush/only", 1.0)], seed);
        prop_assert!(outside(&region).is_empty() && around(&region, DVec2::ZERO, 20.0).len() > 20);
    }
}

#[test]
fn a_rule_is_painted_into_a_clearing_and_the_overlay_shows_where_it_can_grow() {
    let world = scrub(vec![disc("brush/clear", 1.0), disc("brush/rule/1/2", 1.0)], 1);
    let inside = around(&world, DVec2::ZERO, 20.0);
    assert!(inside.len() > 80 && inside.iter().all(|own| own.candidate.rule == 1));
    let (rect, points) = (Rect::around(DVec2::ZERO, 60.0), [DVec2::ZERO, DVec2::X * 50.0]);
    let shown = [0, 1].map(|rule| world.suitability(0, &[rule], rect, &points, &Cancel::default()));
    assert_eq!(shown, [[0.0, 1.0], [1.0, 0.0]]);
}

fn surface(maps: Vec<Map>, regions: Vec<Region>) -> Surface {
    let (land, ground, grass) = (Land::new(plain(), maps.into()), Arc::default(), Some(Arc::default()));
    let (placers, keep_outs, cuts) = Default::default();
    Surface::new(Inputs { land, ground, grass, placers, keep_outs, cuts, regions })
}

/// The share of a material or a kind of grass, inside the disc and outside it.
fn shares(surface: &Surface, name: &str, is_grass: bool) -> [f32; 2] {
    [0.0, 60.0].map(|x| surface.shares(name, is_grass, (DVec2::X * x, 1.0, 3), &Cancel::default())[0])
}

#[test]
fn ground_and_grass_are_painted_in_and_out() {
    let (bare, painted) = (surface(Vec::new(), Vec::new()), |name, value| surface(vec![disc(name, value)], Vec::new()));
    let (turf, meadow) = (shares(&bare, "turf", false), shares(&bare, "meadow", true));
    assert!(turf.iter().chain(&meadow).all(|&share| share > 0.0), "{turf:?} {meadow:?}");
    assert_eq!(shares(&painted("brush/ground/sand", 1.0), "sand", false), [1.0, 0.0]);
    assert_eq!(shares(&painted("brush/ground/turf", 0.0), "turf", false), [0.0, turf[1]]);
    assert_eq!(shares(&painted("brush/grass/wheat", 1.0), "wheat", true), [1.0, 0.0]);
    assert_eq!(shares(&painted("brush/grass/none", 1.0), "meadow", true), [0.0, meadow[1]]);
}

#[test]
fn a_region_blends_its_ground_by_its_border_and_has_only_its_own_grass() {
    let material = Material::new(Ground::named("sand").unwrap(), Default::default());
    let rules = vec![MaterialRule { material, strength: 1.0, mask: Some(Default::default()) }];
    let ground = Some(Arc::new(GroundStyle { rules, ..Default::default() }));
    let with = |value| {
        surface(vec![disc("dune", value)], vec![Region { map: "dune".into(), ground: ground.clone(), grass: None }])
    };
    assert_eq!(shares(&with(1.0), "sand", false), [1.0, 0.0]);
    assert!((shares(&with(0.5), "sand", false)[0] - 0.5).abs() < 0.01);
    assert!(matches!(shares(&with(1.0), "meadow", true), [0.0, outside] if outside > 0.0));
}
