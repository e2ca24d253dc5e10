//! The language in which props are written.

use glam::Vec3;
use proptest::prelude::*;
use serde_json::{Value, json};
use strewn_geometry::audit::audit;
use strewn_geometry::{Aabb, Recipe};
use strewn_kits::prop::{Prop, Registry};
use strewn_kits::recipe::{AnyRecipe, Draft};

use crate::cases;

fn read(mut file: Value) -> Result<Prop, String> {
    file["kit"] = "prop".into();
    match Draft::parse(file.to_string().as_bytes()).and_then(Draft::finish).map_err(|error| error.to_string())? {
        AnyRecipe::Prop(prop) => Ok(*prop),
        other => panic!("{other:?}"),
    }
}

/// The middle of each solid's collision.
fn middles(parts: Value, seed: i64) -> Vec<Vec3> {
    let shapes = read(json!({"parts": parts, "seed": seed})).unwrap().shapes();
    shapes.iter().map(|shape| (Aabb::around(shape.corners()).centre() * 100.0).round() / 100.0).collect()
}

#[test]
fn rows_rings_mirrors_and_assemblies_put_copies_where_they_say() {
    let cube = |mut more: Value| {
        (more["box"], more["solid"]) = (json!([1, 1, 1]), true.into());
        json!([more])
    };
    let at = |places: &[[f32; 2]]| places.iter().map(|&[x, z]| Vec3::new(x, 0.5, z)).collect::<Vec<_>>();
    let row = cube(json!({"at": [1, 0, 0], "to": [5, 0, 2], "repeat": 3}));
    assert_eq!(middles(row, 0), at(&[[1.0, 0.0], [3.0, 1.0], [5.0, 2.0]]));
    let ring = cube(json!({"at": [0, 0, 2], "repeat": 4}));
    assert_eq!(middles(ring, 0), at(&[[0.0, 2.0], [2.0, 0.0], [0.0, -2.0], [-2.0, 0.0]]));
    assert_eq!(middles(cube(json!({"at": [0, 0, 2], "repeat": 2, "arc": 90})), 0), at(&[[0.0, 2.0], [2.0, 0.0]]));
    let mirrored = cube(json!({"at": [3, 0, 2], "mirror": "xz"}));
    assert_eq!(middles(mirrored, 0), at(&[[3.0, 2.0], [-3.0, 2.0], [3.0, -2.0], [-3.0, -2.0]]));

    let leg = cube(json!({"at": [0, 0, 2]}));
    let used = json!({"assemblies": {"leg": leg}, "parts": [{"use": "leg", "at": [4, 0, 0], "turn": [0, 90, 0]}]});
    assert!(Aabb::around(read(used).unwrap().shapes()[0].corners()).centre().distance(Vec3::new(6.0, 0.5, 0.0)) < 1e-4);
}

#[test]
fn ranges_are_drawn_from_the_seed_and_a_new_part_changes_none_before_it() {
    let part = json!({"box": [1, 1, 1], "at": [[2, 4], 0, 0], "solid": true});
    let places: Vec<f32> = (0..40).map(|seed| middles(json!([part]), seed)[0].x).collect();
    assert!(places.iter().all(|x| (2.0..=4.0).contains(x)));
    assert!(places.iter().any(|&x| x < 2.4) && places.iter().any(|&x| x > 3.6));
    let both = middles(json!([part, part]), 7);
    assert!(both[0].x == places[7] && both[1] != both[0]);
}

#[test]
fn a_mirrored_part_is_right_side_out() {
    let parts =
        json!([{"mirror": "xz", "parts": [{"use": "barrel", "at": [1, 0, 1]}, {"use": "crate", "at": [3, 0, 1]}]}]);
    let piece = read(json!({"parts": parts, "budgets": [9000, 9000, 9000]})).unwrap().build();
    piece.levels.iter().for_each(|level| assert_eq!(audit(&level.mesh), []));
}

#[test]
fn every_shipped_recipe_can_be_copied_as_text() {
    for entry in &Registry::get().entries {
        let copy = read(serde_json::from_str(&entry.design.to_text()).unwrap()).unwrap();
        assert_eq!(copy.design, entry.design, "{}", entry.name);
    }
}

#[test]
fn mistakes_are_named_with_their_place() {
    let nested = (0..9).fold(json!({"box": [1, 1, 1]}), |inner, _| json!({"parts": [inner]}));
    let lathe: Vec<_> = (0..64).map(|step| json!([1 + step % 2, f64::from(step) / 8.0])).collect();
    for (part, expected) in [
        (json!({"box": [1, 1, 1], "tube": [[0, 0, 0], [0, 1, 0]]}), "parts[0]: it must have just one of box"),
        (json!({"parts": [{"box": [1, 1, 1]}, {"box": [1, 0, 1]}]}), "parts[0].parts[1]: box cannot be 0"),
        (json!({"box": [1, [3, 2], 1]}), "whose least is above its most"),
        (json!({"box": [1, 1, 1], "colour": "wood"}), "did you mean \"color\"?"),
        (json!({"box": [1, 1, 1], "strip": "oak"}), "plank"),
        (json!({"box": [1, 1, 1], "color": "#12"}), "is not a colour"),
        (json!({"box": [1, 1, 1], "radius": 1}), "a box cannot have radius"),
        (json!({"box": [1, 1, 1], "to": [1, 0, 0]}), "need a repeat"),
        (json!({"box": [1, 1, 1], "levels": [0, 1]}), "shows at level 2"),
        (json!({"box": [1, 1, 1], "motion": "spin", "turn": [40, 0, 0]}), "must be level"),
        (json!({"box": [150, 1, 1], "scale": 9}), "over 200 m"),
        (json!({"tube": [[0, 0, 0], [0, 1, 0]]}), "a tube needs its radius"),
        (json!({"tube": [[0, 0, 0], [0, 0, 0]], "radius": 1}), "in one place"),
        (json!({"slab": [[0, 0], [2, 1], [2, 0], [0, 2]], "depth": 1}), "crosses itself"),
        (json!({"use": "barel"}), "barrel"),
        (json!({"use": "loop"}), "cannot use itself"),
        (nested, "nest over 8 deep"),
        (json!({"repeat": 200, "parts": [{"box": [1, 1, 1], "repeat": 200}]}), "over 4096 parts"),
        (json!({"repeat": 256, "lathe": lathe, "sides": 32}), "points in all"),
    ] {
        let error = read(json!({"parts": [part], "assemblies": {"loop": [{"use": "loop"}]}})).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
    for (file, expected) in [
        (json!({}), "or else parts"),
        (json!({"piece": "well", "parts": []}), "design of your own"),
        (json!({"piece": "well", "biome": "moon"}), "temperate"),
        (json!({"piece": "well", "palette": {"oak": "#102030"}}), "timber"),
        (json!({"piece": "well", "budgets": [5, 800, 300]}), "cannot be 5"),
        (json!({"group": true, "parts": [{"use": "camp"}]}), "another group"),
        (json!({"group": true, "parts": [{"use": "well", "repeat": 32}]}), "from 1 to 31"),
    ] {
        let error = read(file).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

/// Mostly the numbers at which forms collapse.
fn number() -> impl Strategy<Value = f32> {
    prop_oneof![3 => prop::sample::select(&[0.0, 0.002, 1.0, -1.0, 0.5][..]), 3 => -3.0..3.0_f32, 1 => -150.0..150.0_f32]
}

fn any_part() -> impl Strategy<Value = Value> {
    let size = || number().prop_map(|own| own.abs().max(0.002));
    let path = || prop::collection::vec([number(), number(), number()], 2..6);
    let taper = || [0.0, 0.0].map(|_| prop::sample::select(&[0.0, 1.0, 1.0, 4.0][..]));
    let form = prop_oneof![
        ([size(), size(), size()], taper(), size()).prop_map(|(a, b, c)| json!({"box": a, "taper": b, "bevel": c})),
        [size(), size(), size()].prop_map(|own| json!({"stone": own})),
        (path(), [size(), size()], taper()).prop_map(|(a, b, c)| json!({"beam": a, "size": b, "taper": c})),
        (path(), size(), [number(), number(), number()])
            .prop_map(|(a, b, c)| json!({"tube": a, "radius": b, "bow": c})),
        prop::collection::vec((number().prop_map(f32::abs), number()), 2..6).prop_map(|own| json!({"lathe": own})),
        (prop::collection::vec([number(), number()], 3..6), size()).prop_map(|(a, b)| json!({"slab": a, "depth": b})),
        prop::collection::vec([number(), number(), number()], 4).prop_map(|own| json!({"cloth": own})),
    ];
    let strip = prop::sample::select(&["plank", "thatch", "rope", "masonry", "bark"][..]);
    let scale = [0.0; 3].map(|_| prop::sample::select(&[1.0, 1.0, 1.0, 0.01, 7.0][..]));
    let motion = prop::option::of(prop::sample::select(&["sway", "spin", "flame"][..]));
    (form, strip, scale, motion, any::<[bool; 2]>()).prop_map(
        |(mut part, strip, scale, motion, [is_fitted, is_rough])| {
            if is_fitted && ["box", "beam", "tube", "lathe"].iter().any(|&kind| part.get(kind).is_some()) {
                (part["nails"], part["bands"], part["lashings"]) = (json!([0, 0.5]), json!([0.3, 1]), json!([0]));
            }
            (part["strip"], part["scale"], part["motion"]) = (strip.into(), json!(scale), json!(motion));
            (part["rough"], part["solid"]) = (json!(if is_rough { 0.3 } else { 0.0 }), true.into());
            part
        },
    )
}

#[test]
fn whatever_is_accepted_builds_with_finite_numbers() {
    let accepted = std::cell::Cell::new(0);
    proptest!(cases(1500), |(part in any_part())| {
        let Ok(prop) = read(json!({"parts": [part]})) else { return Ok(()) };
        accepted.set(accepted.get() + 1);
        let (piece, footprint) = (prop.build(), prop.footprint());
        prop_assert!(footprint.bounds.size().is_finite() && footprint.clear_radius.is_finite());
        prop_assert!(piece.shapes.iter().flat_map(|shape| shape.corners()).all(Vec3::is_finite));
        for mesh in piece.levels.iter().map(|level| &level.mesh) {
            prop_assert!(!mesh.triangles.is_empty());
            prop_assert!(mesh.positions.iter().chain(&mesh.normals).chain(&mesh.colors).all(|own| own.is_finite()));
            prop_assert!(mesh.uvs.iter().chain(&mesh.sways).all(|own| own.is_finite()));
        }
    });
    assert!(accepted.get() > 500, "only {} parts of 1500 were accepted", accepted.get());
}
