//! Named maps: pictures, paint, and paint as bytes.

use std::sync::Arc;

use glam::{DVec2, UVec2};
use proptest::prelude::*;
use strewn_geometry::Rect;
use strewn_kits::stand_in::Kind;
use strewn_scatter::maps::{Dab, Map, Paint, Picture, Samples};
use strewn_scatter::place::{Land, Placer};
use strewn_scatter::rules::{Band, Rule};
use strewn_tests::{plain, rule, woodland};

use crate::{around, cases};

fn dab(x: f64, z: f64, radius: f64, value: Option<f32>) -> Dab {
    Dab { at: DVec2::new(x, z), radius, softness: 0.0, strength: 1.0, value }
}

fn painted(dabs: &[Dab]) -> Paint {
    let mut paint = Paint::new(1.0);
    dabs.iter().for_each(|&dab| paint.dab(dab).unwrap());
    paint
}

fn dabs() -> impl Strategy<Value = Vec<Dab>> {
    let one = (-80.0..80.0, -80.0..80.0, 0.0..30.0, prop::option::weighted(0.8, 0.0..1.0f32), 0.0..1.0f32, 0.1..1.0f32);
    prop::collection::vec(
        one.prop_map(|(x, z, r, value, softness, strength)| Dab { softness, strength, ..dab(x, z, r, value) }),
        1..6,
    )
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn paint_survives_its_bytes_and_damage_is_refused(dabs in dabs(), place: prop::sample::Index) {
        let mut bytes = painted(&dabs).to_bytes();
        prop_assert_eq!(Paint::from_bytes(&bytes), Ok(painted(&dabs)));
        let place = place.index(bytes.len());
        prop_assert!(Paint::from_bytes(&bytes[..place]).is_err());
        bytes[place] ^= 16;
        prop_assert!(Paint::from_bytes(&bytes).is_err());
    }

    #[test]
    fn erasing_leaves_nothing_stored(mut dabs in dabs()) {
        dabs.extend([Dab { strength: 0.1, ..dab(0.0, 0.0, 160.0, None) }; 50]);
        prop_assert!(painted(&dabs).is_empty());
    }

    #[test]
    fn painting_changes_pieces_only_within_the_margin_of_the_differences(dabs in dabs(), seed: u64) {
        let mut rules = woodland();
        let wanted = [("wood".into(), Band { min: 0.5, ..Band::ANY })].into();
        rules.layers[1].rules = vec![Rule { maps: wanted, ..rule(1, Kind::Tree, 0.8) }];
        let [old, new] = [dabs.clone(), [dabs, vec![dab(9.0, -70.0, 14.0, Some(1.0)), dab(9.0, -70.0, 7.0, Some(0.0))]].concat()].map(|dabs| {
            Map { name: "wood".into(), paint: Some(Arc::new(painted(&dabs))), ..Map::default() }
        });
        let differences = new.differences(&old);
        prop_assert!((1..=8).contains(&differences.len()));
        let [old, new] = [old, new].map(|map| Placer::new(&rules, Land::new(plain(), [map].into()), seed, 1.0).unwrap());
        let [before, after] = [&old, &new].map(|field| {
            let mut pieces = around(field, DVec2::ZERO, 110.0);
            pieces.retain(|piece| differences.iter().all(|rect| rect.distance(piece.candidate.at) > field.margin(piece.candidate.layer)));
            pieces
        });
        prop_assert!(before == after);
        for tree in around(&new, DVec2::ZERO, 110.0).iter().filter(|piece| piece.candidate.layer == 1) {
            prop_assert!(new.land().maps[0].value(tree.candidate.at) >= 0.5);
        }
    }
}

#[test]
fn paint_lies_over_a_picture_whose_corner_pixels_are_on_its_corners() {
    let picture = Arc::new(Picture { size: UVec2::new(3, 2), values: Samples::Bits8(vec![0, 51, 255, 102, 102, 102]) });
    let paint = painted(&[dab(-32.0, 40.0, 4.0, Some(0.8)), Dab { strength: 0.5, ..dab(0.0, 40.0, 4.0, Some(0.0)) }]);
    let area = Rect::around(DVec2::ZERO, 40.0);
    let map = Map { name: String::new(), blank: 0.9, picture: Some((picture, area)), paint: Some(Arc::new(paint)) };
    let values = [[-40.0, -40.0], [20.0, -40.0], [40.0, -40.0], [40.0, 40.0], [41.0, 0.0], [-32.5, 39.5], [0.0, 40.0]];
    assert_eq!(values.map(|at| (map.value(at.into()) * 100.0).round()), [0.0, 60.0, 100.0, 40.0, 90.0, 80.0, 20.0]);
}

#[test]
fn far_apart_paint_is_small_and_its_bytes_are_pinned() {
    assert!(painted(&[dab(-1e5, 1e5, 20.0, Some(1.0)), dab(1e5, -1e5, 20.0, Some(1.0))]).to_bytes().len() < 1500);
    let stored = b"STREWNPT\x01\0\0\0\0\0\0\xf0\x3f\x01\x01\0\x03\x7e\0\0\x01\x80\xff\x81\x07\0\0";
    let bytes = painted(&[dab(-2.0, 3.0, 0.1, Some(0.5))]).to_bytes();
    assert_eq!(bytes[..bytes.len() - 4], *stored);
}

#[test]
fn a_dab_that_is_out_of_range_paints_nothing() {
    let mut paint = Paint::new(0.5);
    for (bad, field) in [
        (dab(f64::NAN, 0.0, 1.0, None), "position"),
        (dab(0.0, 0.0, 257.0, Some(1.0)), "radius"),
        (dab(0.0, 0.0, 1.0, Some(2.0)), "value"),
        (Dab { strength: f32::NAN, ..dab(0.0, 0.0, 1.0, Some(1.0)) }, "strength"),
    ] {
        assert!(paint.dab(bad).unwrap_err().to_string().contains(field));
    }
    assert!(paint.is_empty());
}

#[test]
fn a_value_is_that_of_a_map_then_of_the_terrain_and_an_unknown_name_is_an_error() {
    let terrain = Arc::new(strewn_scatter::terrain::Island::default().into_terrain());
    let (volcano, nowhere) = (DVec2::new(2150.0, -1350.0), DVec2::splat(9000.0));
    let land = Land::new(terrain, [Map { name: "meat".into(), blank: 0.25, ..Map::default() }].into());
    let asked = [("volcanic", volcano), ("volcanic", nowhere), ("meat", nowhere), ("meat", DVec2::NAN)];
    assert_eq!(asked.map(|(name, at)| land.value_at(name, at).unwrap()), [1.0, 0.0, 0.25, 0.0]);
    let error = land.value_at("moss", volcano).unwrap_err().to_string();
    assert!(error.contains("\"moss\"") && error.contains("forest"), "{error}");
}
