//! The shapes of rocks.

use glam::{Vec2, Vec3, Vec3Swizzles, vec3};
use proptest::prelude::*;
use strewn_geometry::audit::audit;
use strewn_geometry::{Aabb, Hash, Mesh, Recipe, Shape, Stance, triangle};
use strewn_kits::rock::{FAMILIES, FORMS, Family, Form, Joint, Pattern, Rock, limits};
use strewn_tests::rock;

/// All that every rock promises.
fn assert_sound(rock: &Rock) {
    rock.check().unwrap();
    let (footprint, meshes, shapes) = (rock.footprint(), rock.meshes(), rock.shapes());
    assert_eq!(meshes.len(), 3);
    for (level, mesh) in meshes.iter().enumerate() {
        let what = format!("level {level} of {} {} at {}", rock.form.name, rock.seed, rock.size);
        assert_eq!(audit(mesh), [], "{what}");
        assert!(
            (4..=rock.budgets[level] as usize).contains(&mesh.triangles.len()),
            "{what} has {}",
            mesh.triangles.len()
        );
        assert!(mesh.positions.iter().all(|&at| footprint.bounds.contains(at)), "{what} leaves its bounds");
        let fits = |at: &Vec3| at.y < 0.0 || at.xz().length() <= footprint.clear_radius * 1.0001;
        assert!(mesh.positions.iter().all(fits), "{what} leaves its circle");
        assert!(
            mesh.uvs.iter().all(|uv| uv.cmpge(Vec2::ZERO).all() && uv.cmple(Vec2::ONE).all()),
            "{what} leaves its map"
        );
        assert!(
            rock.passages().iter().all(|&passage| !mesh.faces().any(|face| triangle::enters(face, passage))),
            "{what} is shut"
        );
    }
    assert_eq!(shapes.is_empty(), footprint.block_radius == 0.0);
    assert!(shapes.len() <= 12, "{} shapes", shapes.len());
    for (passage, shape) in rock.passages().iter().flat_map(|passage| shapes.iter().map(move |shape| (passage, shape)))
    {
        assert!(!bounds(shape).touches(*passage), "a shape of {} is in its passage", rock.form.name);
    }
}

/// Its planes are its own family's: turning them changes the rock, which granite's planes or plain boxes would not.
fn assert_own_stone(rock: &Rock) {
    let mut turned = rock.clone();
    turned.family.bed_bearing_degrees += 20.0;
    turned.family.joints.iter_mut().for_each(|joint| (joint.bearing_degrees, joint.dip_degrees) = (17.0, 80.0));
    let shapes = rock.shapes();
    assert!(matches!(shapes[..], [] | [Shape::Cuboid { .. }]) || shapes != turned.shapes(), "{rock:?}");
}

fn bounds(shape: &Shape) -> Aabb {
    match shape {
        Shape::Cuboid { size, place } => Aabb { min: *size * -0.5, max: *size * 0.5 }.transformed(place),
        _ => Aabb::around(shape.corners()),
    }
}

/// The heights at which an upright line meets `mesh`, lowest first.
fn heights(mesh: &Mesh, at: Vec2) -> Vec<f32> {
    let mut heights: Vec<f32> =
        mesh.faces().filter_map(|face| Some(triangle::hit(face, vec3(at.x, 0.0, at.y), Vec3::Y)?.0)).collect();
    heights.sort_by(f32::total_cmp);
    heights
}

/// Places spread over the ground under `bounds`.
fn grid(bounds: Aabb) -> impl Iterator<Item = Vec2> {
    (0..400).map(move |index| {
        bounds.min.xz() + bounds.size().xz() * (Vec2::new((index % 20) as f32, (index / 20) as f32) + 0.5) / 20.0
    })
}

/// Each piece in each family, with a seed of its own.
fn every_kind() -> impl Iterator<Item = Rock> {
    let pairs = FORMS.iter().flat_map(|form| FAMILIES.map(|(family, _)| (form.name, family)));
    (0..).zip(pairs).map(|(seed, (piece, family))| rock(piece, family, seed))
}

/// Mostly at the ends of the range, or spread evenly by ratio.
fn within(least: f64, most: f64) -> impl Strategy<Value = f32> {
    let between = (0.0..1.0).prop_map(move |share| least * libm::pow(most / least, share));
    prop_oneof![1 => Just(least), 1 => Just(most), 3 => between].prop_map(|value| value as f32)
}

fn any_family() -> impl Strategy<Value = Family> {
    let spacing = || within(limits::SPACING.min, limits::SPACING.max);
    let joint = (0..8u8, 0..3u8, spacing()).prop_map(|(bearing, dip, spacing)| Joint {
        bearing_degrees: f32::from(bearing) * 45.0,
        dip_degrees: f32::from(dip) * 45.0,
        spacing,
    });
    let odd = (
        prop::collection::vec(spacing(), 1..4),
        prop::collection::vec(joint, 1..=6),
        0.0..=90.0f32,
        0..4usize,
        0.0..=1.0f32,
        0.0..=1.0f32,
    );
    let odd = odd.prop_map(|(bed_thicknesses, joints, bed_dip_degrees, pattern, weathering, ledges)| Family {
        bed_thicknesses,
        joints,
        bed_dip_degrees,
        pattern: Pattern::ALL[pattern],
        weathering,
        ledges,
        ..Family::default()
    });
    prop_oneof![2 => (0..FAMILIES.len()).prop_map(|index| FAMILIES[index].1()), 1 => odd]
}

fn any_rock(form: &'static Form) -> impl Strategy<Value = Rock> {
    let size = prop::array::uniform3(within(form.sizes.min, form.sizes.max));
    let budgets = prop::option::weighted(0.3, prop::array::uniform3(within(form.least_budget.into(), 3000.0)));
    (any::<i64>(), any_family(), size, budgets).prop_map(move |(seed, family, size, budgets)| {
        let budgets = budgets.map_or(form.budgets, |budgets| budgets.map(|budget| budget as u32));
        Rock { seed, size: size.into(), budgets, ..Rock::new(form, family) }
    })
}

/// `STREWN_ROCKS` sets how many of each piece are tried, for a longer search than the usual one.
#[test]
fn any_seed_size_family_and_budget_is_sound() {
    let count = std::env::var("STREWN_ROCKS").map_or(8, |count| count.parse().unwrap());
    for form in &FORMS {
        let mut runner = proptest::test_runner::TestRunner::new(crate::cases(count));
        let sound = |rock: Rock| {
            assert_sound(&rock);
            assert_own_stone(&rock);
            Ok(())
        };
        runner.run(&any_rock(form), sound).unwrap();
    }
}

#[test]
fn a_family_of_thin_plates_holds_any_shape_along_its_own_planes() {
    let plates = |bed_dip_degrees, pattern, joints: &[(f32, f32)]| Family {
        bed_dip_degrees,
        pattern,
        bed_thicknesses: vec![0.02],
        joints: joints
            .iter()
            .map(|&(dip_degrees, spacing)| Joint { bearing_degrees: 0.0, dip_degrees, spacing })
            .collect(),
        ledges: 1.0,
        weathering: 1.0,
        ..Family::default()
    };
    for (piece, size, family) in [
        (
            "spire",
            vec3(2.0, 12.0, 2.0),
            Family { joints: Family::default().joints, ..plates(80.0, Pattern::Layers, &[]) },
        ),
        ("arch", vec3(11.9, 6.5, 7.5), plates(73.0, Pattern::Blocks, &[(45.0, 50.0), (45.0, 30.0)])),
        ("sea_arch", vec3(2.0, 40.0, 20.0), plates(58.0, Pattern::Layers, &[(0.0, 8.4), (90.0, 50.0)])),
        ("bridge", vec3(5.2, 33.0, 4.6), plates(23.0, Pattern::Layers, &[(90.0, 50.0)])),
    ] {
        let own = Rock { size, ..Rock::new(Form::named(piece).unwrap(), family) };
        assert_sound(&own);
        assert_own_stone(&own);
        assert!(own.shapes() != Rock { family: Family::default(), ..own }.shapes(), "{piece} is granite");
    }
}

#[test]
fn a_flat_face_that_cannot_be_collapsed_is_opened_up() {
    let joint = |bearing_degrees, dip_degrees, spacing| Joint { bearing_degrees, dip_degrees, spacing };
    let family = Family {
        bed_bearing_degrees: 40.0,
        bed_dip_degrees: 83.394295,
        bed_thicknesses: vec![50.0],
        joints: vec![joint(90.0, 90.0, 0.02), joint(315.0, 45.0, 50.0), joint(45.0, 90.0, 47.112133)],
        pattern: Pattern::Layers,
        weathering: 0.72546566,
        ledges: 0.39134657,
        ..Family::default()
    };
    let (size, seed, budgets) = (Vec3::new(7.067146, 2.0, 40.0), -937734630357345801, [3000, 287, 3000]);
    assert_sound(&Rock { size, seed, budgets, ..Rock::new(Form::named("double_arch").unwrap(), family) });
}

#[test]
fn every_piece_in_every_family_is_sound_and_has_its_size_at_each_level() {
    for rock in every_kind() {
        assert_sound(&rock);
        for (mesh, least) in rock.meshes().iter().zip([0.8, 0.72, 0.55]) {
            let shown = Aabb::around(mesh.positions.iter().map(|at| at.with_y(at.y.max(0.0)))).size();
            assert!((shown / rock.size).min_element() > least, "{} {} is {shown}", rock.form.name, rock.seed);
        }
    }
}

#[test]
fn the_stated_budgets_and_openings_hold() {
    let budgets = |piece| rock(piece, "granite", 0).budgets;
    assert_eq!((&budgets("boulder")[..2], budgets("columns")), (&[300, 70][..], [1081, 400, 48]));
    let arches: Vec<Rock> =
        FORMS.iter().map(|form| rock(form.name, "granite", 0)).filter(|rock| !rock.passages().is_empty()).collect();
    assert_eq!(arches.len(), 7);
    for arch in arches {
        let clear = arch.passages()[0].size().xy();
        let least = match arch.form.name {
            "bridge" => Vec2::new(9.4, 4.3),
            "sea_arch" => Vec2::new(11.4, 6.0),
            _ => Vec2::new(2.4, 2.6),
        };
        assert!(clear.cmpge(least).all() && arch.budgets[0] == 1500, "{} is {clear} clear", arch.form.name);
        let over = arch.passages()[0].centre().xz();
        let roofed = |mesh: &Mesh| {
            (-8..=8).any(|step| !heights(mesh, over + Vec2::Y * step as f32 * arch.size.z / 20.0).is_empty())
        };
        assert!(arch.meshes().iter().all(roofed), "{} has no crown", arch.form.name);
    }
}

#[test]
fn a_skirt_is_flared_and_reaches_under_a_slope_of_30_degrees() {
    for rock in every_kind().step_by(5).filter(|rock| rock.footprint().stance == Stance::Plumb) {
        let mesh = rock.meshes().swap_remove(0);
        let (mut at_the_ground, mut at_the_sole) = (0, 0);
        for at in grid(rock.footprint().bounds) {
            let crossings = heights(&mesh, at);
            // The lowest that such a slope can be here, whichever way it falls.
            let slope = -at.length() * libm::tanf(30f32.to_radians());
            if crossings
                .chunks(2)
                .any(|pair| pair[0] < -0.2 * rock.size.y.min(rock.footprint().sole_depth) && pair[1] > 0.0)
            {
                assert!(crossings[0] < slope, "{} {} ends at {} by {at}", rock.form.name, rock.seed, crossings[0]);
                at_the_ground += 1;
            }
            at_the_sole +=
                usize::from(crossings.first().is_some_and(|&lowest| lowest < -0.9 * rock.footprint().sole_depth));
        }
        assert!(
            at_the_ground > 40 && at_the_sole * 10 > at_the_ground * 12,
            "{}: {at_the_sole} under {at_the_ground}",
            rock.form.name
        );
    }
}

#[test]
fn a_slab_is_one_box_that_its_top_lies_close_under() {
    for (family, _) in FAMILIES {
        let slab = rock("slab", family, 1);
        let ([shape @ Shape::Cuboid { .. }], mesh) = (&slab.shapes()[..], slab.meshes().swap_remove(0)) else {
            panic!("not one box")
        };
        assert!(bounds(shape).max.abs_diff_eq(vec3(2.42, 0.23, 1.64), 1e-5));
        let underfoot = grid(bounds(shape)).filter(|&at| heights(&mesh, at).last().is_some_and(|&top| top > 0.11));
        assert!(underfoot.count() > 400 / 2, "{family}");
    }
}

#[test]
fn collision_covers_the_stone() {
    for rock in every_kind().step_by(7).filter(|rock| rock.form.name != "litter") {
        let (shapes, mesh) = (rock.shapes(), rock.meshes().swap_remove(0));
        let covered =
            |&&at: &&Vec3| shapes.iter().any(|shape| bounds(shape).grown(rock.size.max_element() * 0.04).contains(at));
        assert!(mesh.positions.iter().filter(covered).count() * 100 >= mesh.positions.len() * 99, "{}", rock.form.name);
    }
}

/// The share of the surface above the ground that is within 12 degrees of one of `planes`.
fn share_along(rocks: impl Iterator<Item = Rock>, planes: &[Vec3]) -> f32 {
    let meshes: Vec<Mesh> = rocks.map(|rock| rock.meshes().swap_remove(0)).collect();
    let areas = || {
        meshes.iter().flat_map(Mesh::faces).filter(|face| face.iter().all(|at| at.y > 0.0)).map(triangle::doubled_area)
    };
    let along = areas().filter(|area| planes.iter().any(|plane| plane.dot(area.normalize()).abs() > 0.978));
    along.map(Vec3::length).sum::<f32>() / areas().map(Vec3::length).sum::<f32>()
}

#[test]
fn faces_follow_the_planes_of_a_family_and_turn_when_it_is_turned() {
    let slate = Family::named("slate").unwrap();
    let mut turned = Family { bed_bearing_degrees: slate.bed_bearing_degrees + 130.0, ..slate.clone() };
    turned.joints.iter_mut().for_each(|joint| joint.bearing_degrees += 130.0);
    let planes = |family: &Family| {
        family
            .joints
            .iter()
            .map(Joint::normal)
            .chain([family.bed_normal()])
            .map(|normal| normal.as_vec3())
            .collect::<Vec<_>>()
    };
    for (piece, (own, other)) in ["boulder", "outcrop"].into_iter().zip([(&slate, &turned), (&turned, &slate)]) {
        let rocks = || (0..4).map(|seed| Rock { family: own.clone(), ..rock(piece, "slate", seed) });
        let (along_own, along_other) = (share_along(rocks(), &planes(own)), share_along(rocks(), &planes(other)));
        assert!(along_own > 0.3 && along_own > along_other * 3.0, "{piece}: {along_own} and {along_other}");
    }
}

#[test]
fn the_beds_of_a_span_are_level_though_its_familys_dip() {
    let level = |piece| share_along((0..2).map(|seed| rock(piece, "slate", seed)), &[Vec3::Y]);
    assert!(level("keyhole") > level("stack") * 2.0, "{} and {}", level("keyhole"), level("stack"));
}

#[test]
fn the_same_recipe_gives_the_same_bytes_and_another_seed_does_not() {
    let file = |seed| {
        strewn_geometry::gltf::write(
            &Rock { texture_size: 128, ..rock("outcrop", "sandstone", seed) }.build(),
            "outcrop",
        )
    };
    assert!(file(3) == std::thread::spawn(move || file(3)).join().unwrap() && file(3) != file(4));
}

#[test]
fn collision_does_not_depend_on_budgets_or_maps() {
    let arch = rock("arch", "granite", 2);
    assert_eq!(arch.shapes(), Rock { budgets: [200, 100, 64], texture_size: 64, ..arch.clone() }.build().shapes);
}

/// If this fails, stored worlds have other collision. That needs new pieces or families.
#[test]
fn the_golden_digest_of_footprints_and_collision_holds() {
    let text: String = every_kind().map(|rock| format!("{:?}{:?}", rock.footprint(), rock.shapes())).collect();
    let numbers = text
        .split(|letter: char| !matches!(letter, '0'..='9' | '.' | '-' | 'e'))
        .filter_map(|word| word.parse::<f32>().ok());
    assert_eq!(
        numbers.map(|number| number.to_bits().into()).fold(Hash::new(0), Hash::with).bits(),
        8_287_095_971_446_953_248
    );
}
