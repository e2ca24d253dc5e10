//! Derived maps, `near`, sizes and tints from maps, and what earthworks clear.

use std::sync::Arc;

use glam::{DVec2, dvec2};
use strewn_geometry::{Hash, LazyPiece, Rect};
use strewn_kits::stand_in::Kind;
use strewn_runtime::Cancel;
use strewn_scatter::place::{KeepOut, Land, Placed, Placer};
use strewn_scatter::rules::{Band, Rule, Rules};
use strewn_scatter::terrain::Terrain;
use strewn_scatter::terrain::earthworks::{Design, Pad, PadKind, RoadStyle};
use strewn_tests::{layer, only, placer, plant, rule, woodland};

use crate::earthworks::{shaped, terrain_of};

const AREA: Rect = Rect { min: DVec2::splat(-120.0), max: DVec2::splat(120.0) };

fn pieces(placer: &Placer, layer: usize, rect: Rect) -> Vec<Placed> {
    placer.place(layer, rect, &Cancel::default(), |_| true)
}

fn within(name: &str, min: f32, max: f32) -> std::collections::BTreeMap<String, Band> {
    [(name.into(), Band { min, max, softness: 0.0 })].into()
}

/// A road along z = 0, a river along z = 60, and a pad whose edge is at z = -196.
fn valley() -> Arc<Terrain> {
    let line = |z: f64| Design::straight(&[dvec2(-250.0, z), dvec2(250.0, z)]);
    let road = Design::Road(line(0.0), RoadStyle { width: 4.0, ..Default::default() });
    let (at, size) = (dvec2(7.0, -200.0), glam::Vec2::splat(8.0));
    let pad = Design::Pad(Pad { at, axis: DVec2::X, size, height: 0.0, bank: 2.0, kind: PadKind::Level });
    shaped(&terrain_of(300.0, 4.0, |at| at.x * 0.01), &[road, Design::River(line(60.0), 8.0), pad])
}

/// Oaks where x is above 0, and mushrooms near them.
fn oak_wood() -> (Rules, Arc<Terrain>) {
    let variants = vec![LazyPiece::new(plant("oak", 0))];
    let oak = Rule { name: "oak".into(), variants, height: Band { min: 0.0, ..Band::ANY }, ..rule(1, Kind::Tree, 0.6) };
    let mushroom = Rule { near: [("oak".into(), [1.5, 4.0])].into(), ..rule(1, Kind::Clutter, 0.8) };
    let layers = vec![layer(1, "trees", 9.0, 500.0, vec![oak]), layer(2, "clutter", 1.0, 50.0, vec![mushroom])];
    (Rules { gap: 2.4, layers }, terrain_of(300.0, 4.0, |at| at.x * 0.01))
}

#[test]
fn the_maps_of_roads_water_and_pads_give_distances() {
    let land = Land::from(valley());
    let value = |name, z| land.value_at(name, dvec2(7.0, z)).unwrap();
    assert_eq!([0.0, 1.5, 2.5, 100.0].map(|z| value("road", z)), [1.0, 1.0, 0.0, 0.0]);
    assert_eq!([0.0, 10.0, -18.0, -50.0].map(|z| value("road_distance", z)), [0.0, 0.25, 0.5, 1.0]);
    assert_eq!([60.0, 66.0].map(|z| value("water", z)), [1.0, 0.0]);
    assert_eq!([60.0, 72.0, 0.0].map(|z| value("water_distance", z)), [0.0, 0.25, 1.0]);
    assert!(value("wetness", 65.0) > 0.9 && value("wetness", 20.0) < 0.05);
    assert_eq!([-200.0, -188.0, -100.0].map(|z| value("pad_distance", z)), [0.0, 0.25, 1.0]);
}

#[test]
fn crests_are_convex_hollows_are_wet_and_north_slopes_are_cold() {
    let land = Land::from(terrain_of(300.0, 2.0, |at| 12.0 * libm::cos(at.y / 25.0)));
    let [crest, south, hollow, north] = [0.0, 39.0, 78.5, -39.0]
        .map(|z| ["curvature", "sunlight", "wetness"].map(|name| land.value_at(name, dvec2(0.0, z)).unwrap()));
    assert!(crest[0] > 0.6 && hollow[0] < 0.4 && (south[0] - 0.5).abs() < 0.02, "{crest:?} {hollow:?}");
    assert!(south[1] > 0.8 && north[1] < 0.2 && (crest[1] - 0.5).abs() < 0.02, "{south:?} {north:?}");
    assert!(hollow[2] > 0.3 && crest[2] == 0.0, "{hollow:?}");
}

#[test]
fn roads_and_water_clear_only_what_is_on_them_unless_a_rule_asks_for_them() {
    let (bare, terrain) = (terrain_of(300.0, 4.0, |at| at.x * 0.01), valley());
    let [before, after] =
        [&bare, &terrain].map(|terrain| placer(&woodland(), terrain, 1, 1.0).query(AREA, |_| true).unwrap());
    let clearance = |piece: &Placed| (piece.candidate.at.y.abs() - 2.0).min((piece.candidate.at.y - 60.0).abs() - 4.0);
    assert!(after.iter().all(|piece| clearance(piece) > 0.0) && after.iter().any(|piece| clearance(piece) < 1.0));
    let far = |all: &[Placed]| Vec::from_iter(all.iter().filter(|own| clearance(own) > 36.0).copied());
    assert!(far(&before).len() > 1000 && far(&before) == far(&after));

    let on_road = Rule { maps: within("road", 0.9, 2.0), ..rule(1, Kind::Clutter, 0.5) };
    let afloat = Rule { floats: true, ..rule(2, Kind::Clutter, 0.5) };
    let (on_road, afloat): (Vec<_>, Vec<_>) =
        pieces(&placer(&only(2.0, vec![on_road, afloat]), &terrain, 1, 1.0), 0, AREA)
            .into_iter()
            .partition(|own| own.candidate.rule == 0);
    assert!(on_road.len() > 20 && on_road.iter().all(|own| own.candidate.at.y.abs() < 2.0));
    let water = |at: DVec2| terrain.nearby(at).unwrap().water(at).unwrap();
    assert!(afloat.len() > 20 && afloat.iter().all(|own| own.origin.y == f64::from(water(own.candidate.at).level)));
    assert!(afloat.iter().all(|own| water(own.candidate.at).edge < 0.0));
}

#[test]
fn near_keeps_to_its_range_of_pieces_that_stand_in_any_cell() {
    let (rules, terrain) = oak_wood();
    let mut placer = placer(&rules, &terrain, 3, 1.0);
    let all = pieces(&placer, 1, AREA);
    let felled = pieces(&placer, 0, AREA)[7].candidate.id;
    assert!(placer.remove(felled).is_some() && pieces(&placer, 1, AREA) == all);
    placer.restore(felled);
    let mut only_trees = KeepOut::line(&[dvec2(60.0, 0.0)], 30.0);
    only_trees.layers = vec!["trees".into()];
    assert!(placer.feels(&only_trees, 1, Rect::around(dvec2(93.0, 0.0), 1.0)));
    placer.set_keep_outs(vec![Arc::new(only_trees)]);
    let (oaks, mushrooms) = (pieces(&placer, 0, AREA.grown(5.0)), pieces(&placer, 1, AREA));
    assert!(mushrooms.len() > 500 && mushrooms.len() < all.len());
    for mushroom in &mushrooms {
        let nearest = oaks.iter().map(|oak| oak.candidate.at.distance(mushroom.candidate.at)).fold(f64::MAX, f64::min);
        assert!((1.5..=4.0).contains(&nearest), "{nearest}");
    }
    for cell in (0..20).map(|step| Rect::around(dvec2(f64::from(step) * 5.0, 41.0), 3.0)) {
        let expected: Vec<_> = mushrooms.iter().filter(|own| cell.contains(own.candidate.at)).copied().collect();
        assert_eq!(pieces(&placer, 1, cell), expected);
    }
}

#[test]
fn an_edit_to_a_rule_rebuilds_the_layers_that_depend_on_it() {
    let (mut rules, terrain) = oak_wood();
    rules.layers.push(layer(
        3,
        "verge",
        2.0,
        50.0,
        vec![Rule { maps: within("canopy", 0.1, 0.3), ..rule(1, Kind::Clutter, 0.5) }],
    ));
    let before = placer(&rules, &terrain, 3, 1.0);
    rules.layers[0].rules[0].chance = 0.3;
    let after = placer(&rules, &terrain, 3, 1.0);
    assert!((1..3).all(|layer| before.hashes(layer).placement != after.hashes(layer).placement));
}

#[test]
fn a_near_that_names_nothing_coarser_warns_and_a_bad_range_is_refused() {
    let (mut rules, terrain) = oak_wood();
    rules.layers[1].rules[0].near = [("Clutter".into(), [0.0, 4.0])].into();
    let placer = placer(&rules, &terrain, 3, 1.0);
    assert!(placer.warnings().any(|text| text.contains("near \"Clutter\"")) && pieces(&placer, 1, AREA).is_empty());
    for range in [[5.0, 4.0], [0.0, 65.0], [f32::NAN, 4.0]] {
        rules.layers[1].rules[0].near = [("oak".into(), range)].into();
        assert!(rules.check().unwrap_err().to_string().contains("near[\"oak\"]"), "{range:?}");
    }
}

#[test]
fn trees_are_smaller_at_the_forests_edge_and_the_golden_digest_holds() {
    let (mut rules, terrain) = oak_wood();
    let oak = &mut rules.layers[0].rules[0];
    (oak.scale, oak.scale_map, oak.tint_map) = ([0.4, 1.6], "forest_edge".into(), "forest_edge".into());
    let placer = placer(&rules, &terrain, 3, 1.0);
    let value = |name, x| placer.land().value_at(name, dvec2(x, 5.0)).unwrap();
    assert!(value("canopy", -30.0) == 0.0 && value("canopy", 30.0) > 0.5);
    assert!(value("forest_edge", -60.0) == 0.0 && value("forest_edge", 60.0) == 1.0);
    assert!((value("forest_edge", -4.0) - 0.5).abs() < 0.07, "{}", value("forest_edge", -4.0));
    let oaks = pieces(&placer, 0, AREA);
    let (edge, deep): (Vec<&Placed>, Vec<_>) = oaks.iter().partition(|oak| oak.candidate.at.x < 8.0);
    assert!(edge.len() > 3 && edge.iter().all(|oak| oak.candidate.scale < 1.35 && oak.tint_share < 0.8));
    assert!(deep.iter().all(|oak| oak.candidate.at.x < 40.0 || oak.candidate.scale > 1.29 && oak.tint_share > 0.74));
    let all = placer.query(AREA, |_| true).unwrap();
    let digest = all
        .iter()
        .fold(Hash::new(0), |all, own| all.with(own.candidate.id.0).with(own.candidate.scale.to_bits().into()));
    assert_eq!(digest.bits(), 10_752_118_491_036_019_420);
}
