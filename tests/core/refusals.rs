//! Input that cannot work is refused at once, with its cause.

use glam::{DVec2, UVec2};
use strewn_geometry::Rect;
use strewn_scatter::rules::{Band, Rules};
use strewn_scatter::stream::Rings;
use strewn_scatter::terrain::Pixels;
use strewn_tests::{placer, plain, woodland};

#[track_caller]
fn assert_refused<T>(result: Result<T, impl std::error::Error>, words: &str) {
    let message = result.err().expect("it was accepted").to_string();
    assert!(message.contains(words), "{message}");
}

fn spoiled(spoil: impl FnOnce(&mut Rules)) -> Result<(), impl std::error::Error> {
    let mut rules = woodland();
    spoil(&mut rules);
    rules.check()
}

#[test]
fn bad_rules_name_the_layer_and_the_cure() {
    assert!(spoiled(|_| {}).is_ok());
    assert_refused(spoiled(|rules| rules.layers[2].key = 2), "layer \"trees\" and layer \"shrubs\" have the same key");
    assert_refused(
        spoiled(|rules| rules.layers[1].rules[1].key = 1),
        "rule \"Rock\" of layer \"trees\" have the same key",
    );
    assert_refused(
        spoiled(|rules| rules.layers[1].rules[0].scale = [2.0, 1.0]),
        "scale_min (2) is above scale_max (1)",
    );
    let backwards = Band { min: 30.0, max: 10.0, softness: 0.0 };
    assert_refused(spoiled(|rules| rules.layers[1].rules[0].slope = backwards), "slope_min (30)");
    assert_refused(spoiled(|rules| rules.layers[1].rules[1].scale[1] = 100.0), "coarser layer");
    assert_refused(spoiled(|rules| rules.layers[3].view.distance = 5000.0), "view_distance (5000 m)");
}

#[test]
fn bad_rings_name_the_range() {
    assert_refused(Rings::new(64.0, vec![]), "the length of ring_ranges");
    assert_refused(Rings::new(64.0, vec![128.0, f64::NAN]), "ring_ranges[1]");
    assert_refused(Rings::new(64.0, vec![1e9]), "from 64 to 1024");
    assert_refused(Rings::new(64.0, vec![300.0, 200.0]), "200 follows 300");
}

#[test]
fn bad_pixels_are_named() {
    assert_refused(Pixels::new(UVec2::new(2, 2), [0.0, 0.0, f32::INFINITY, 0.0]), "[0, 1] is inf");
    assert_refused(Pixels::new(UVec2::new(1, 2), [0.0, 0.0]), "the width in pixels cannot be 1");
}

#[test]
fn a_huge_query_is_refused_unless_it_is_for_a_coarse_layer() {
    let (world, rect) = (placer(&woodland(), &plain(), 1, 1.0), Rect::around(DVec2::ZERO, 3000.0));
    assert_refused(world.query(rect, |_| true), "Ask for less");
    assert_refused(
        world.query(Rect::around(DVec2::ZERO, 1200.0), |layer| layer.name == "clutter"),
        "pieces, and one query",
    );
    assert!(world.query(rect, |layer| layer.name == "structures").unwrap().len() > 1000);
}
