//! Every piece of every style is sound, meets its neighbours, and shows its ornaments.

use std::sync::Arc;

use glam::{Quat, Vec3, vec3};
use strewn_geometry::audit::{Fault, audit};
use strewn_geometry::{Mesh, Recipe, triangle};
use strewn_kits::recipe::{AnyRecipe, Draft};
use strewn_kits::wall::{Form, Ornament, SHARDS, STAGES, Section, Style, Tier, Wall};

const SIDES: [Vec3; 4] = [Vec3::NEG_Z, Vec3::X, Vec3::Z, Vec3::NEG_X];

/// Fails with the first things that `faults` finds in each of the 27.
fn each_look(faults: impl Fn(&Wall) -> Vec<String>) {
    let looks = Style::all().iter().flat_map(|own| (1..=3).map(move |tier| (own, tier)));
    let found = looks.flat_map(|((name, style), tier)| {
        let wall = Wall { form: Form { tier, ..Form::default() }, ..Wall::new(style.clone()) };
        faults(&wall).into_iter().take(3).map(move |fault| format!("{name} {tier}: {fault}"))
    });
    let found: Vec<String> = found.collect();
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

fn mesh(wall: &Wall, form: Form) -> Mesh {
    Wall { form, ..wall.clone() }.build().levels.swap_remove(0).mesh
}

/// How far a ray goes before it meets a face.
fn reach(mesh: &Mesh, from: Vec3, way: Vec3) -> Option<f32> {
    let faces = mesh.triangles.iter().map(|own| own.map(|index| mesh.positions[index as usize]));
    faces.filter_map(|face| Some(triangle::hit(face, from, way)?.0)).min_by(f32::total_cmp)
}

fn audited(wall: &Wall, form: Form, handles: impl Fn(Fault) -> bool) -> Vec<String> {
    let wall = Wall { form, ..wall.clone() };
    let (bounds, mut all) = (wall.footprint().bounds, Vec::new());
    for (number, level) in wall.build().levels.iter().enumerate() {
        let found = audit(&level.mesh).into_iter().filter(|own| handles(own.fault)).map(|own| own.to_string()).take(1);
        let outside = level.mesh.positions.iter().find(|&&at| !bounds.contains(at)).map(|at| format!("reaches {at}"));
        all.extend(
            found
                .chain(outside)
                .map(|fault| format!("{:?} {} {:?} L{number} {fault}", form.section, form.mask, form.ornament)),
        );
    }
    all
}

#[test]
fn rays_find_each_arm_at_the_tiles_edge_with_one_height_and_thickness() {
    assert_eq!(Style::all().len() * 3 * 16, 432);
    each_look(|wall| {
        // Its top, and each of its faces at three heights.
        let section = |mesh: &Mesh, way: Vec3| -> Vec<Option<f32>> {
            let (edge, across) = (way * 0.9995, way.cross(Vec3::Y));
            let faces = [0.15, 0.93, 1.27]
                .into_iter()
                .flat_map(|y| [across, -across].map(|out| reach(mesh, edge.with_y(y) + out * 1.1, -out)));
            faces.chain([reach(mesh, edge.with_y(9.0) + across * 0.013, Vec3::NEG_Y)]).collect()
        };
        let usual = section(&mesh(wall, wall.form), Vec3::X);
        assert!(usual.iter().all(Option::is_some) && usual[6] < Some(7.3), "{usual:?}");
        let faults = (0..16).flat_map(|mask| {
            let own = mesh(wall, Form { mask, ..wall.form });
            let joined = (0..4).filter(move |side| mask & 1 << side != 0);
            joined.map(move |side| (mask, side, section(&own, SIDES[side])))
        });
        // A tower's top may overhang the edge, so there it may only be higher.
        let matches = |mask: u8, own: &[Option<f32>]| {
            let is_near =
                |index: usize| own[index].zip(usual[index]).is_some_and(|(own, usual)| (own - usual).abs() < 0.03);
            (0..6).all(is_near) && (is_near(6) || !matches!(mask, 5 | 10) && own[6].is_some() && own[6] < usual[6])
        };
        faults.filter(|(mask, _, own)| !matches(*mask, own)).map(|own| format!("{own:.2?}, not {usual:.2?}")).collect()
    });
}

#[test]
fn all_masks_ornaments_and_gates_pass_the_audit() {
    each_look(|wall| {
        wall.style.check().and_then(|()| wall.check_all()).unwrap();
        let plain = (0..16).map(|mask| Form { mask, ..wall.form });
        let hung = [0, 2, 10]
            .into_iter()
            .flat_map(|mask| Ornament::ALL[1..].iter().map(move |&ornament| Form { mask, ornament, ..wall.form }));
        let gate = Form { section: Section::Gate, ornament: Ornament::Lantern, ..wall.form };
        plain.chain(hung).chain([gate]).flat_map(|form| audited(wall, form, |_| true)).collect()
    });
}

#[test]
fn most_of_each_ornament_can_be_seen() {
    each_look(|wall| {
        let bare = |own: &Tier| Tier { body: None, trim: None, middle: None, pier: None, ..own.clone() };
        let alone = Wall {
            style: Arc::new(Style { tiers: wall.style.tiers.iter().map(bare).collect(), ..(*wall.style).clone() }),
            ..wall.clone()
        };
        let forms = [11, 10]
            .into_iter()
            .flat_map(|mask| Ornament::ALL[1..].iter().map(move |&ornament| Form { mask, ornament, ..wall.form }));
        let shares = forms.map(|form| {
            let (own, whole) = (mesh(&alone, form), mesh(wall, form));
            let starts =
                (0..400).map(|ray| vec3((ray % 10) as f32 * 0.1 - 0.447, (ray / 10) as f32 * 0.1 + 0.013, 3.0));
            let hits: Vec<bool> = starts
                .filter_map(|from| Some(reach(&own, from, Vec3::NEG_Z)? < reach(&whole, from, Vec3::NEG_Z)? + 1e-3))
                .collect();
            (form, hits.iter().filter(|&&is_seen| is_seen).count(), hits.len())
        });
        shares
            .filter(|&(_, seen, all)| all < 5 || seen * 10 < all * 8)
            .map(|(form, seen, all)| format!("{} {:?} shows {seen} of {all}", form.mask, form.ornament))
            .collect()
    });
}

#[test]
fn no_two_of_the_27_have_one_outline() {
    let outline = |(style, tier): (&Arc<Style>, u8)| -> Vec<bool> {
        let own = [10, 0].map(|mask| mesh(&Wall::new(style.clone()), Form { tier, mask, ..Form::default() }));
        let starts = (0..14 * 40).map(|ray| vec3((ray % 14) as f32 * 0.1 + 0.013, (ray / 14) as f32 * 0.17 + 1.5, 3.0));
        own.iter().flat_map(|own| starts.clone().map(|from| reach(own, from, Vec3::NEG_Z).is_some())).collect()
    };
    let looks =
        Style::all().iter().flat_map(|(name, style)| (1..=3).map(move |tier| ((name, tier), outline((style, tier)))));
    let looks: Vec<_> = looks.collect();
    for (index, (name, own)) in looks.iter().enumerate() {
        for (other, theirs) in &looks[..index] {
            let count = |keeps: fn(bool, bool) -> bool| own.iter().zip(theirs).filter(|(a, b)| keeps(**a, **b)).count();
            assert!(count(|a, b| a && b) * 100 < count(|a, b| a || b) * 90, "{name:?} and {other:?}");
        }
    }
}

#[test]
fn it_rises_capped_breaks_into_closed_shards_and_leaves_a_low_shoulder() {
    each_look(|wall| {
        let is_open = |fault| matches!(fault, Fault::Open | Fault::Unreadable);
        let stages = (1..=STAGES).map(|stage| Form { stage, mask: 3, ..wall.form });
        let tops: Vec<f32> = stages.clone().map(|form| mesh(wall, form).bounds().max.y).collect();
        assert!(tops[0] < 1.0 && tops.is_sorted_by(|a, b| *a < b + 0.05), "{tops:?}");
        // From above, the first face that is met looks up.
        for own in stages.clone().map(|form| mesh(wall, form)) {
            assert!(reach(&own, vec3(0.9, 9.0, 0.013), Vec3::NEG_Y).is_some_and(|gone| gone < 8.8));
        }
        let shards = (0..SHARDS).map(|shard| Form { shard: Some(shard), ..wall.form });
        let shards: Vec<Form> = shards.filter(|&form| !Wall { form, ..wall.clone() }.is_empty()).collect();
        assert!(shards.len() >= 8);
        assert!(shards.iter().all(|&form| mesh(wall, form).bounds().size().x < 1.6));
        let shoulder = Form { mask: 8, broken: 2, ..wall.form };
        let top = |form, x| 9.0 - reach(&mesh(wall, form), vec3(x, 9.0, 0.013), Vec3::NEG_Y).unwrap();
        assert!(top(shoulder, 0.85) < top(wall.form, 0.85) * 0.6 && top(shoulder, 0.15) > top(shoulder, 0.85));
        assert!(
            mesh(wall, shoulder).bounds().max.y < mesh(wall, Form { mask: 8, ..wall.form }).bounds().max.y,
            "it has no tower"
        );
        stages.step_by(3).chain(shards).chain([shoulder]).flat_map(|form| audited(wall, form, is_open)).collect()
    });
}

#[test]
fn a_turned_piece_is_the_one_that_its_mask_builds() {
    let wall = Wall::new(Style::named("orc").unwrap());
    let forms = (0..16).map(|mask| Form { mask, ..wall.form });
    assert_eq!(forms.clone().map(|form| form.unturned().0).collect::<std::collections::BTreeSet<_>>().len(), 6);
    for form in forms {
        let (plain, turns) = form.unturned();
        let turn = Quat::from_rotation_y(f32::from(turns) * std::f32::consts::FRAC_PI_2);
        let (shared, own) = (mesh(&wall, plain), mesh(&wall, form));
        assert!(
            shared.positions.iter().zip(&own.positions).all(|(shared, own)| (turn * *shared).distance(*own) < 1e-3)
        );
    }
}

#[test]
fn recipes_are_read_written_and_refused() {
    let read = |text: &str| Draft::parse(text.as_bytes()).and_then(Draft::finish).map_err(|error| error.to_string());
    let expected = Wall { form: Form { mask: 5, ..Form::default() }, ..Wall::new(Style::named("dwarf").unwrap()) };
    assert_eq!(
        read(r#"{"kit": "wall", "style": "Dwarf", "tier": 1, "mask": 5}"#),
        Ok(AnyRecipe::Wall(expected.into()))
    );
    let own = read(&format!(
        r##"{{"kit": "wall", "progress": 0.4, "palette": {{"dye": "#102030"}}, "style": {}}}"##,
        Style::source("goblin").unwrap()
    ))
    .unwrap();
    assert_eq!(read(&own.to_json().to_string()), Ok(own));
    let sizes = r#""height": 2, "thickness": 1, "pier_width": 1, "ornament_height": 1"#;
    for (fields, expected) in [
        (r#""style": "dwarve""#.into(), "did you mean \"dwarf\""),
        (r#""tier": 1"#.into(), "style: it must be given"),
        (r#""style": "orc", "tier": 0"#.into(), "from 1 to 3"),
        (r#""style": "orc", "mask": 16"#.into(), "from 0 to 15"),
        (r#""style": "orc", "broken": 2"#.into(), "no side of mask"),
        (r#""style": "orc", "progress": 7"#.into(), "from 0 to 1"),
        (r#""style": {"tiers": [{}]}"#.into(), "height must be given"),
        (format!(r#""style": {{"tiers": [{{{sizes}}}]}}"#), "shows nothing"),
        (
            format!(r#""style": {{"tiers": [{{{sizes}, "pier": [{{"box": [0, 1, 1]}}]}}]}}"#),
            "tiers[0].pier[0]: box cannot be 0",
        ),
    ] {
        let error = read(&format!(r#"{{"kit": "wall", {fields}}}"#)).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn the_golden_digest_of_collision_holds() {
    let mut sum = crc32fast::Hasher::new();
    for ((_, style), tier) in Style::all().iter().flat_map(|style| [1, 2, 3].map(|tier| (style, tier))) {
        for (section, mask) in (0..16).map(|mask| (Section::Tile, mask)).chain([(Section::Gate, 0)]) {
            let wall = Wall { form: Form { section, tier, mask, ..Form::default() }, ..Wall::new(style.clone()) };
            let corners = wall.shapes().into_iter().flat_map(|shape| shape.corners());
            corners.flat_map(|at| at.to_array()).for_each(|own| sum.update(&own.to_le_bytes()));
        }
    }
    assert_eq!(sum.finalize(), 646_390_039);
}
