//! Designs become sound shells, bodies stay inside them, and world files place them.

use std::sync::Arc;

use glam::{DVec3, dvec3};
use proptest::prelude::*;
use serde_json::{Value, json};
use strewn_geometry::audit::audit;
use strewn_geometry::{Hash, Recipe, triangle};
use strewn_kits::recipe::Draft;
use strewn_kits::rooms::{Capsule, Design, Shell, Sites, SolveError, World, shipped};

use crate::cases;

fn design(file: Value) -> Result<Arc<Design>, String> {
    Draft::parse(file.to_string().as_bytes()).and_then(Draft::into_design).map_err(|error| error.to_string())
}

fn shell(components: Value) -> Shell {
    Shell::solve(design(json!({"components": components})).unwrap(), &|| false).unwrap()
}

fn hangar() -> Shell {
    Shell::solve(shipped()[0].1.clone(), &|| false).unwrap()
}

fn standing(foot: DVec3) -> Capsule {
    Capsule { ends: [0.35, 1.45].map(|up| foot + DVec3::Y * up), radius: 0.3 }
}

#[test]
fn every_design_passes_the_audit_can_be_reached_and_survives_being_written() {
    let faults = shipped().iter().flat_map(|(name, own)| {
        assert_eq!(design(own.to_json()).as_ref(), Ok(own));
        let shell = Shell::solve(own.clone(), &|| false).unwrap();
        let mesh = shell.build().levels.remove(0).mesh;
        assert!(shell.unreachable.is_empty(), "{name}");
        assert!(mesh.positions.iter().all(|&at| shell.footprint().bounds.contains(at)), "{name}");
        audit(&mesh).into_iter().map(move |fault| format!("{name}: {fault}"))
    });
    assert_eq!(faults.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn each_shape_has_its_volume_and_a_room_its_wall_on_every_face() {
    for (shape, share) in [("box", 1.0), ("cylinder", 0.75), ("octahedron", 1.0 / 6.0), ("prism", 0.5)] {
        let own = |operation| {
            shell(
                json!([{"shape": shape, "operation": operation, "size": [4, 5, 6], "sides": 12, "turn": [20, 30, 40]}]),
            )
        };
        assert!((own("add").volume / (120.0 * share) - 1.0).abs() < 2e-4, "{shape}");
        let mesh = own("room").build().levels.remove(0).mesh;
        let middle = |face: [glam::Vec3; 3]| face.iter().sum::<glam::Vec3>() / 3.0;
        for face in mesh.faces().filter(|&face| triangle::doubled_area(face).dot(middle(face)) < 0.0) {
            let out = -triangle::doubled_area(face).normalize();
            let through =
                mesh.faces().filter_map(|other| Some(triangle::hit(other, middle(face) + out * 0.01, out)?.0 + 0.01));
            let through = through.filter(|&gone| gone > 0.01);
            assert!((through.fold(f32::MAX, f32::min) - 0.25).abs() < 0.01, "{shape}");
        }
    }
}

#[test]
fn faces_have_their_own_materials_and_an_open_one_has_no_wall() {
    for (face, way) in [
        ("right", DVec3::X),
        ("left", -DVec3::X),
        ("top", DVec3::Y),
        ("bottom", -DVec3::Y),
        ("front", DVec3::Z),
        ("back", -DVec3::Z),
    ] {
        let painted = design(json!({"materials": {"red": {}}, "components": [{"faces": {face: "Red"}}]})).unwrap();
        let red = Shell::solve(painted, &|| false).unwrap().surfaces().remove(0);
        assert!(red.triangles.len() == 2 && red.normals.iter().all(|own| own.as_dvec3().dot(way) < -0.99), "{face}");
        let (open, ball) = (shell(json!([{"open": [face]}])), Capsule { ends: [DVec3::ZERO; 2], radius: 1.0 });
        assert!(open.sweep(ball, way * 9.0).is_none() && open.sweep(ball, way * -9.0).is_some(), "{face}");
    }
}

#[test]
fn rooms_that_abut_are_joined_at_any_turn_and_one_with_no_door_is_named() {
    for degrees in [0.0, 17.0, 90.0, 133.0_f64] {
        let way = glam::DQuat::from_rotation_y(degrees.to_radians()) * DVec3::X;
        let room = |step: f64, open: &[&str]| json!({"position": (way * step).to_array(), "turn": [0, degrees, 0], "open": open});
        let own = shell(json!([room(0.0, &["left"]), room(4.0, &[]), room(8.25, &[])]));
        assert_eq!(own.unreachable, [2].into(), "{degrees}");
        let body = standing(way * 2.0 - DVec3::Y);
        assert!(own.contains(body) && own.sweep(body, way * -2.0).is_none() && !own.contains(body.moved(way * 4.1)));
    }
}

#[test]
fn bounds_follow_a_turn_and_a_body_straddles_the_hangars_rooms() {
    let turned = shell(json!([{"size": [20, 3, 2], "turn": [0, 90, 0]}]));
    assert!(turned.design.bounds().size().distance([2.5, 3.5, 20.5].into()) < 1e-3);
    assert!(turned.contains(standing(dvec3(0.0, -1.5, 9.0))) && !turned.contains(standing(dvec3(9.0, -1.5, 0.0))));
    let hangar = hangar();
    assert!((0..180).all(|step| hangar.contains(standing(dvec3(f64::from(step) * -0.1, 0.0, -3.0)))));
    let start = standing(dvec3(-8.0, 0.0, -3.0));
    assert_eq!(hangar.slide(start, dvec3(-10.0, 0.0, 0.0)), dvec3(-10.0, 0.0, 0.0));
    assert!(
        (hangar.slide(start, dvec3(-10.0, -1.0, 0.0)) - dvec3(-10.0, -0.05, 0.0)).length() < 0.01,
        "it slides along the floor"
    );
    assert!(hangar.slide(start, DVec3::Z * 100.0).z > 99.0, "it leaves by the open side");
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn no_speed_takes_a_body_out_of_closed_rooms(seed: u64) {
        let roll = |a: i32, b: i32, most: f32| [0, 1, 2].map(|axis| Hash::new(seed).at(a, b).with(axis).between(-most, most));
        let component = |index: i32| json!({
            "shape": (["box", "cylinder", "prism", "octahedron"][Hash::new(seed).with(index as u64).index(4)]),
            "operation": if index < 4 { "room" } else { "add" },
            "size": roll(index, 0, 1.0).map(|own| own + if index < 4 { 9.0 } else { 1.2 }),
            "position": if index == 0 { [0.0; 3] } else { roll(index, 1, 4.0).map(|own| own + 1.6_f32.copysign(own)) },
            "turn": roll(index, 2, 180.0),
        });
        let own = design(json!({"wall": 0.02, "components": (0..7).map(component).collect::<Value>()})).unwrap();
        let (own, mut body, mut travelled) = (Shell::solve(own, &|| false).unwrap(), standing(DVec3::Y * -0.9), 0.0);
        prop_assume!(own.contains(body));
        for step in 0..120 {
            let motion = glam::Vec3::from(roll(step, 3, [0.3, 5.0, 1e3, 1e6][step as usize % 4])).as_dvec3();
            let gone = own.slide(body, motion);
            (body, travelled) = (body.moved(gone), travelled + gone.length());
            prop_assert!(own.contains(body), "step {step}");
        }
        prop_assert!(travelled > 60.0, "it is stuck after {travelled} m");
    }
}

/// Each room is followed by its door and its pillar. If `is_chained`, a pillar reaches into the next room, so order matters.
fn row_of_rooms(count: i32, is_chained: bool) -> Shell {
    let room = |index: i32| {
        let (x, width) = (f64::from(index) * 5.25, if is_chained { 6.5 } else { 0.4 });
        [
            json!({"size": [5, 3, 5], "position": [x, 0, 0]}),
            json!({"operation": "subtract", "size": [1, 2, 1], "position": [x + 2.6, 0, 0]}),
            json!({"operation": "add", "size": [width, 3, 0.4], "position": [x, 0, 1.5]}),
        ]
    };
    shell((0..count).flat_map(room).collect())
}

#[test]
fn ten_times_the_rooms_allocate_about_ten_times_the_memory() {
    for (is_chained, most) in [(false, 12), (true, 30)] {
        let [few, many] = [12, 120].map(|count| allocation_counter::measure(|| drop(row_of_rooms(count, is_chained))));
        assert!(many.bytes_total < few.bytes_total * most, "{few:?}, and then {many:?}");
    }
}

proptest! {
    #![proptest_config(cases(8))]

    #[test]
    fn a_long_design_is_solid_just_where_its_last_component_adds(seed: u64, spread in 3.0..14.0_f32, is_large: bool) {
        let spread = if is_large { spread + 25.0 } else { spread };
        let roll = |a: i32, b: i32, most: f32| [0, 1, 2].map(|axis| Hash::new(seed).at(a, b).with(axis).between(0.0, most));
        let component = |index: i32| json!({
            "operation": (["room", "add", "subtract", "add"][index as usize % 4]),
            "size": roll(index, 0, 3.0).map(|size| size + 2.0),
            "position": roll(index, 1, spread),
            "turn": roll(index, 2, if seed % 2 == 0 { 0.0 } else { 180.0 }),
        });
        let shell = shell((0..if is_large { 400 } else { 48 }).map(component).collect());
        let (mesh, brushes) = (shell.build().levels.remove(0).mesh, shell.design.brushes());
        let mut indices = shell.chunks(100).concat();
        indices.sort_unstable();
        prop_assert!(indices.into_iter().eq(0..mesh.triangles.len()) && shell.chunks(100).iter().all(|chunk| chunk.len() <= 100));
        for point in (0..200).map(|index| glam::Vec3::from(roll(index, 3, spread))) {
            let last = brushes.iter().rfind(|brush| brush.contains(point.as_dvec3()));
            prop_assert_eq!(shell.component_at(point.as_dvec3()), last.map(|brush| (brush.component, brush.is_solid)));
            let crossings = mesh.faces().filter_map(|face| triangle::hit(face, point, glam::Vec3::new(0.36, 0.48, 0.8)));
            let is_inside = crossings.filter(|hit| hit.0 > 0.0).count() % 2 == 1;
            prop_assert_eq!(is_inside, last.is_some_and(|brush| brush.is_solid), "at {}", point);
        }
    }
}

#[test]
fn an_interior_is_wanted_near_any_visitor_and_a_built_one_a_little_farther() {
    let structure = |index: i32| json!({"name": index.to_string(), "position": [index * 100, 0, 0], "interiors": [{"name": "A", "design": "cell"}]});
    let file =
        json!({"designs": {"cell": {"components": [{}]}}, "structures": (0..50).map(structure).collect::<Value>()});
    let sites = Sites::new(World::parse(file.to_string().as_bytes()).unwrap());
    let visitors = [[310.0, 0.0, 0.0], [700.0, 0.0, 14.0], [911.0, 0.0, 11.0], [f32::NAN; 3]].map(glam::Vec3::from);
    assert_eq!(sites.wanted(&visitors, 10.0, |_| false), [3].into());
    assert_eq!(sites.wanted(&visitors, 10.0, |index| index != 9), [3, 7].into());
}

#[test]
fn mistakes_are_named_and_a_solve_can_be_stopped() {
    for (component, expected) in [
        (json!({"name": "Hall", "size": [1, 0, 1]}), "components[0] \"Hall\": size cannot be 0"),
        (json!({"shape": "cylindre"}), "did you mean \"cylinder\""),
        (json!({"shape": "cylinder", "open": ["left"]}), "a face of a cylinder cannot be \"left\""),
        (json!({"material": "panel"}), "did you mean \"panels\""),
        (json!({"operation": "add", "open": ["top"]}), "only a room"),
        (json!({"operation": "subtract"}), "there must be a room"),
        (json!({"count": 200, "step": [99, 0, 0]}), "its last copy"),
        (json!({"postion": [0, 0, 0]}), "did you mean \"position\""),
    ] {
        let error = design(json!({"components": [component]})).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
    assert!(design(json!({"components": vec![json!({"count": 256}); 33]})).unwrap_err().contains("at most 8192"));
    let gone = design(json!({"components": [{}, {"operation": "subtract", "size": [9, 9, 9]}]})).unwrap();
    assert!(matches!(Shell::solve(gone.clone(), &|| false), Err(SolveError::Empty)));
    assert!(matches!(Shell::solve(gone, &|| true), Err(SolveError::Cancelled)));
}

const WORLD: &str = "
designs:
  Cell: {components: [{open: [front]}]}
structures:
  - name: Rig
    position: [100, 0, 0]
    turn: [0, 90, 0]
    interiors:
      - {name: A, design: hangar, position: [0, 5, 10]}
      - {name: B, design: cell, position: [0, 5, -10], turn: [0, 180, 0]}
actors:
  - {name: Pilot, structure: rig, interior: b, position: [0, 0, 1]}
";

#[test]
fn a_world_reads_the_same_from_yaml_and_json_and_places_its_actors() {
    let world = World::parse(WORLD.as_bytes()).unwrap();
    let interiors = json!([{"name": "A", "design": "hangar", "position": [0, 5, 10]}, {"name": "B", "design": "cell", "position": [0, 5, -10], "turn": [0, 180, 0]}]);
    let same = json!({
        "designs": {"cell": {"components": [{"open": ["front"]}]}},
        "structures": [{"name": "Rig", "position": [100, 0, 0], "turn": [0, 90, 0], "interiors": interiors}],
        "actors": [{"name": "Pilot", "structure": "rig", "interior": "b", "position": [0, 0, 1]}],
    });
    assert_eq!(World::parse(same.to_string().as_bytes()).unwrap(), world);
    let wide = format!("\u{feff}{}", WORLD.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect::<Vec<_>>();
    assert_eq!(World::parse(&wide).unwrap(), world);
    assert!(
        world.actors[0].transform.translation.distance(dvec3(89.0, 5.0, 0.0)) < 1e-6 && world.actors[0].interior == "B"
    );

    let laughs: String = (1..30).map(|own| format!("a{own}: &a{own} [*a{0}, *a{0}, *a{0}]\n", own - 1)).collect();
    for (text, expected) in [
        (WORLD.replace("design: hangar", "design: hanger"), "did you mean \"hangar\""),
        (WORLD.replace("name: B", "name: a"), "interiors[1]: name cannot be \"a\""),
        (WORLD.replace("structure: rig, ", ""), "must name its structure"),
        (WORLD.replace("[front]", "[side]"), "designs.cell.components[0]"),
        (WORLD.replace("[100,", "[1e9,"), "position cannot be"),
        (WORLD.replace("0]}", "0}"), "not valid YAML"),
        (format!("version: 2\n{WORLD}"), "version cannot be 2"),
        (format!("a0: &a0 [1]\n{laughs}"), "not valid YAML"),
        (format!("a: {}", "[".repeat(100_000)), "not valid YAML"),
    ] {
        let error = World::parse(text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

/// A shell's triangles are its collision.
#[test]
fn the_golden_digest_of_shells_holds() {
    let mut sum = crc32fast::Hasher::new();
    for (_, design) in shipped() {
        let mesh = &Shell::solve(design.clone(), &|| false).unwrap().build().levels[0].mesh;
        let corners = mesh.triangles.as_flattened().iter().map(|&corner| mesh.positions[corner as usize]);
        corners.flat_map(|at| at.to_array()).for_each(|own| sum.update(&own.to_le_bytes()));
    }
    assert_eq!(sum.finalize(), 1_563_229_545);
}
