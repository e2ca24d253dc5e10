//! Fences follow the ground, meet at their posts and end in piers.

use glam::{DVec3, Vec3, Vec3Swizzles, dvec3};
use proptest::prelude::*;
use strewn_geometry::audit::audit;
use strewn_geometry::{Aabb, Recipe, triangle};
use strewn_kits::assembly::Biome;
use strewn_kits::prop::fence::{Fence, Post, PostKind, RunError, Stretch, Style, posts};
use strewn_kits::trim::Sheet;

use crate::cases;

fn rolling(at: DVec3) -> f64 {
    let wave = |along: f64| f64::from(strewn_geometry::solids::bearing((along / 23.0).rem_euclid(1.0) as f32).x);
    wave(at.x) * 1.2 + at.z * 0.2
}

fn line(points: &[[f64; 2]]) -> Vec<DVec3> {
    points.iter().map(|&[x, z]| dvec3(x, 0.0, z)).collect()
}

fn stretches(style: &str, posts: &[Post]) -> Vec<Stretch> {
    let (style, palette) = (Style::named(style).unwrap(), Biome::all()[0].palette);
    Fence { style, seed: 1, palette, sheet: Sheet::built_in() }.stretches(posts).unwrap()
}

fn kinds(posts: &[Post], kind: PostKind) -> Vec<[f64; 2]> {
    posts.iter().filter(|post| post.kind == kind).map(|post| post.at.xz().round().to_array()).collect()
}

#[test]
fn ends_and_corners_have_piers_and_a_closed_line_has_no_end() {
    let open = posts(&line(&[[0.0, 0.0], [5.0, 0.2], [10.0, 0.0], [10.0, 8.0]]), 2.0, |_| Ok(0.0)).unwrap();
    assert_eq!(kinds(&open, PostKind::End), [[0.0, 0.0], [10.0, 8.0]]);
    assert_eq!((kinds(&open, PostKind::Corner), open.len()), (vec![[10.0, 0.0]], 10));
    let closed = posts(&line(&[[0.0, 0.0], [9.0, 0.0], [9.0, 9.0], [0.0, 0.0]]), 2.0, |_| Ok(0.0)).unwrap();
    assert!(kinds(&closed, PostKind::End).is_empty() && closed[0].at == closed[closed.len() - 1].at);
}

#[test]
fn a_line_that_cannot_be_fenced_says_why() {
    let flat = |points: &[[f64; 2]]| posts(&line(points), 2.0, |_| Ok(0.0)).map_err(|error| error.to_string());
    assert!(flat(&[]).unwrap().is_empty() && flat(&[[1.0, 1.0]; 3]).unwrap().is_empty());
    assert!(flat(&[[0.0, 0.0], [9000.0, 0.0]]).unwrap_err().contains("9000 m long"));
    assert!(flat(&[[0.0, 0.0], [f64::NAN, 0.0]]).unwrap_err().contains("finite"));
    let holed = posts(&line(&[[0.0, 0.0], [9.0, 0.0]]), 2.0, |at| Err(RunError::NoGround(at.xz())));
    assert!(holed.unwrap_err().to_string().contains("no ground"));
}

#[test]
fn every_style_is_sound_round_a_corner_and_leaves_no_gap_on_a_slope() {
    let corner = line(&[[0.0, 0.0], [19.0, 0.0], [22.0, 6.0]]);
    assert!(["split_rail", "picket", "iron", "dry_stone"].iter().all(|name| Style::named(name).is_ok()));
    for (name, style) in Style::all() {
        style.check().unwrap();
        for stretch in stretches(name, &posts(&corner, style.length, |_| Ok(0.0)).unwrap()) {
            stretch.build().levels.iter().for_each(|level| assert_eq!(audit(&level.mesh), [], "{name}"));
        }
        let posts = posts(&corner, style.length, |at| Ok(rolling(at))).unwrap();
        let pieces = stretches(name, &posts).into_iter().map(|own| (own.origin.as_vec3(), own.build()));
        let (mut drawn, mut solid) = (Vec::new(), Vec::new());
        for (origin, piece) in pieces {
            drawn.extend(piece.levels[0].mesh.faces().map(|face| face.map(|at| at + origin)));
            solid.extend(piece.shapes.iter().flat_map(|shape| shape.faces()).map(|face| face.map(|at| at + origin)));
        }
        // An upright slice across the line meets the fence, wherever it is.
        for (pair, step) in posts.windows(2).flat_map(|pair| (0..12).map(move |step| (pair, step))) {
            let at = pair[0].at.lerp(pair[1].at, f64::from(step) / 12.0).as_vec3();
            let slice = Aabb { min: at + Vec3::new(-0.09, 0.1, -0.09), max: at + Vec3::new(0.09, 3.2, 0.09) };
            for faces in [&drawn, &solid] {
                assert!(faces.iter().any(|&face| triangle::enters(face, slice)), "{name} has a gap at {at}");
            }
        }
    }
}

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn spans_meet_at_the_same_height_and_thickness_on_the_ground(
        points in prop::collection::vec([-30.0..30.0, -30.0..30.0], 2..6),
    ) {
        let (line, length) = (line(&points), Style::named("split_rail").unwrap().length);
        let posts = posts(&line, length, |at| Ok(rolling(at))).unwrap();
        prop_assert!(posts.iter().all(|post| post.at.y == rolling(post.at)));
        let spans = stretches("split_rail", &posts);
        let spans: Vec<_> = spans.iter().flat_map(|own| own.spans().map(|span| (own.origin.as_vec3(), span))).collect();
        prop_assert_eq!(spans.len(), posts.len() - 1);
        for ((origin, span), pair) in spans.into_iter().zip(posts.windows(2)) {
            for (x, post) in [(0.0, pair[0]), (length, pair[1])] {
                let rail = origin + span.transform_point3(Vec3::new(x, 1.0, 0.0));
                prop_assert!(rail.distance(post.at.as_vec3() + Vec3::Y) < 1e-3);
            }
            prop_assert!((span.z_axis.length() - 1.0).abs() < 1e-5 && span.z_axis.y == 0.0);
            prop_assert!(pair[0].at.xz().distance(pair[1].at.xz()) < f64::from(length) * 1.6);
        }
    }
}
