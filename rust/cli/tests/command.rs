//! The `strewn` command, run as a user would.

mod running;

use std::fs;

use glam::{Affine3A, Vec3};
use running::{folder_with, strewn};
use serde_json::{Value, json};
use strewn_geometry::solids::cuboid;
use strewn_geometry::{Level, Material, Mesh, Piece};
use tempfile::TempDir;

const RECIPE: &str = r#"{"kit": "rock", "piece": "arch", "seed": 3, "texture_size": 64}"#;

fn cube(height: f32) -> Mesh {
    cuboid(Vec3::ONE, Affine3A::from_translation(Vec3::Y * height), Vec3::ONE)
}

fn glb(meshes: impl IntoIterator<Item = Mesh>) -> Vec<u8> {
    let levels = Level::series(meshes, std::iter::repeat(1.0));
    strewn_geometry::gltf::write(&Piece { levels, shapes: Vec::new(), material: Material::Plain }, "test")
}

/// `file` with its JSON changed.
fn edited(file: &[u8], edit: impl FnOnce(&mut Value)) -> Vec<u8> {
    let mut glb = gltf::Glb::from_slice(file).unwrap();
    let mut root = serde_json::from_slice(&glb.json).unwrap();
    edit(&mut root);
    glb.json = root.to_string().into_bytes().into();
    glb.to_vec().unwrap()
}

fn audit(file: &[u8]) -> (i32, String) {
    strewn(folder_with("a.glb", file), "audit a.glb")
}

#[test]
fn a_listed_recipe_builds_the_same_files_twice() {
    let folder = TempDir::new().unwrap();
    assert!(strewn(&folder, "list").1.lines().any(|line| line == "rock/litter"));
    for arguments in [
        "rock/litter --out a/b",
        "rock/litter --seed -3 --out a/b",
        "Rock/LITTER --seed -3 --out c",
        "rock/litter --out d",
    ] {
        assert_eq!(strewn(&folder, &format!("build {arguments}")).0, 0);
    }
    for file in ["litter.glb", "litter.json"] {
        let [first, again, other] = ["a/b", "c", "d"].map(|out| fs::read(folder.path().join(out).join(file)).unwrap());
        assert!(first == again && first != other);
    }
    assert_eq!(fs::read_dir(folder.path().join("c")).unwrap().count(), 2);
}

#[test]
fn many_recipes_share_one_sheet_and_are_all_checked_first() {
    let folder = TempDir::new().unwrap();
    for (arguments, reason) in [
        ("prop/cart prop/nothing", "nothing"),
        ("prop/well rooms/well", "would both be written as"),
        ("prop/cart rock/litter --biome snow", "biome"),
        ("--kit props", "--kit"),
    ] {
        let (code, printed) = strewn(&folder, &format!("build {arguments} --out no"));
        assert!(code == 2 && printed.contains(reason) && !folder.path().join("no").exists(), "{printed}");
    }
    let (code, printed) = strewn(&folder, "build prop/cart prop/well --kit stand_in --out many");
    assert_eq!((code, printed.lines().count()), (0, 7 * 2 + 1), "{printed}");
    assert_eq!(strewn(&folder, "build prop/cart --out one").0, 0);
    let read = |path: &str| fs::read(folder.path().join(path)).unwrap();
    let sheet = read(printed.lines().last().unwrap());
    let (alone, shared) = (read("one/cart.glb"), read("many/cart.glb"));
    assert!(
        alone.windows(64).any(|own| own == &sheet[sheet.len() - 64..]) && shared.len() + sheet.len() < alone.len() + 99
    );
    for file in ["many/cart.glb", "many/well.glb"] {
        let model = gltf::Gltf::from_slice(&read(file)).unwrap();
        let gltf::image::Source::Uri { uri, .. } = model.images().next().unwrap().source() else {
            panic!("it is embedded")
        };
        assert!(read(&format!("many/{uri}")) == sheet);
    }
    assert!(read("one/cart.json") == read("many/cart.json"));
}

#[test]
fn the_json_file_describes_the_glb() {
    let folder = folder_with("my.v2.json", RECIPE);
    assert_eq!(strewn(&folder, "build my.v2.json --out out --family slate --size 12,8,5").0, 0);
    let piece: Value = serde_json::from_slice(&fs::read(folder.path().join("out/my.v2.json")).unwrap()).unwrap();
    let model = gltf::Gltf::open(folder.path().join("out/my.v2.glb")).unwrap();
    let shown: Vec<_> = model.default_scene().unwrap().nodes().map(|node| node.mesh().unwrap().name()).collect();
    assert_eq!((shown, model.meshes().len(), model.materials().len()), (vec![Some("lod0")], 3, 1));
    for (mesh, level) in model.meshes().zip(piece["levels"].as_array().unwrap()) {
        let triangles = mesh.primitives().next().unwrap().indices().unwrap().count() / 3;
        assert_eq!(json!([mesh.name(), triangles]), json!([level["mesh"], level["triangles"]]));
    }
    assert_eq!(
        json!([piece["recipe"]["family"], piece["footprint"]["bounds"]["max"][1], piece["stance"]]),
        json!(["slate", 8.0, "plumb"])
    );
    assert_eq!(piece["footprint"]["blocked"].as_array().unwrap().len(), 2, "an arch has two feet");
    assert!(piece["max_sink"].as_f64() > Some(0.0) && piece["collision"][2]["points"].is_array());
}

#[test]
fn bad_input_is_named_and_nothing_is_lost() {
    let folder = folder_with("arch.json", RECIPE);
    fs::write(folder.path().join("slab.json"), "{broken").unwrap();
    fs::create_dir_all(folder.path().join("taken/litter.json")).unwrap();
    fs::write(folder.path().join("taken/litter.glb"), "old").unwrap();
    for (arguments, expected) in [
        ("build arch.json", "arch.json would be overwritten"),
        ("build rock/arch", "arch.json would be overwritten"),
        ("build rock/slab", "slab.json would be overwritten"),
        ("build rock/bolder", r#"did you mean "rock/boulder"?"#),
        ("build missing.json", "missing.json"),
        ("build rock/litter --size 1,2,1", "size.y of litter cannot be 2.0"),
        ("build rock/litter --size nan,1,1", "three numbers"),
        ("build rock/litter --out arch.json", "the folder arch.json cannot be made"),
        ("build rock/litter --out taken", "it is a folder"),
        ("audit arch.json", "not a binary glTF"),
        ("audit missing.glb arch.json", "not a binary glTF"),
    ] {
        let (code, printed) = strewn(&folder, arguments);
        assert!(code == 2 && printed.contains(expected), "{arguments}: {printed}");
    }
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!([read("arch.json"), read("taken/litter.glb")], [RECIPE, "old"]);
    assert_eq!(["", "taken"].map(|name| fs::read_dir(folder.path().join(name)).unwrap().count()), [3, 2]);
}

#[test]
fn the_audit_names_the_mesh_and_the_part() {
    let (mut open, mut inverted, mut floating) = (cube(0.0), cube(0.0), cube(0.0));
    open.triangles.pop();
    inverted.triangles.iter_mut().for_each(|triangle| triangle.reverse());
    floating.append(cube(3.0));
    let (code, printed) = audit(&glb([cube(0.0), open.clone(), inverted, floating]));
    let expected = [r#""lod1": part 1 is open"#, r#""lod2": part 1 is inverted"#, r#""lod3": part 2 is floating"#];
    assert!(
        code == 1 && printed.lines().count() == 3 && expected.iter().all(|text| printed.contains(text)),
        "{printed}"
    );
    assert_eq!(audit(&glb([open.into_sheet()])).0, 0, "sheets are marked in the file");
}

#[test]
fn the_audit_follows_a_scenes_nodes() {
    let with_child = |height: f32| {
        edited(&glb([cube(0.0)]), |root| {
            root["nodes"] = json!([{"mesh": 0, "children": [1]}, {"mesh": 0, "translation": [0, height, 0], "scale": [-0.5, 0.5, 0.5]}]);
        })
    };
    assert_eq!([audit(&with_child(0.7)).0, audit(&with_child(0.9)).0], [0, 1]);
}

#[test]
fn a_damaged_glb_is_refused() {
    let sound = glb([cube(0.0)]);
    let set = |pointer: &str, value: Value| edited(&sound, |root| *root.pointer_mut(pointer).unwrap() = value);
    for (file, expected) in [
        (sound[..sound.len() - 9].to_vec(), "cut short"),
        (sound[..14].to_vec(), "cut short"),
        (set("/accessors/0/count", json!(900)), "cut short"),
        (set("/accessors/0/count", json!(1u64 << 50)), "a file may have"),
        (set("/accessors/0/count", json!(3)), "an index is past its vertices"),
        (set("/bufferViews/0/byteOffset", json!(u64::MAX)), "cut short"),
        (set("/meshes/0/primitives/0/attributes/POSITION", json!(77)), "an accessor that it lacks"),
        (set("/nodes/0", json!({"mesh": 0, "children": [0]})), "in its scene twice"),
        (set("/nodes/0", json!({"mesh": 5})), "not valid glTF"),
        (set("/buffers/0", json!({"byteLength": 9, "uri": "other.bin"})), "in another file"),
    ] {
        let (code, printed) = audit(&file);
        assert!(code == 2 && printed.contains(expected), "{expected}: {printed}");
    }
}

#[test]
fn rooms_give_the_same_bytes_in_separate_processes() {
    let folder = TempDir::new().unwrap();
    for name in ["hangar", "office", "well", "refinery", "home", "shop"] {
        let [first, again] = ["a", "b"].map(|out| {
            assert_eq!(strewn(&folder, &format!("build rooms/{name} --out {out}")).0, 0);
            fs::read(folder.path().join(format!("{out}/{name}.glb"))).unwrap()
        });
        assert!(first == again, "{name}");
    }
}

#[test]
fn no_damage_to_a_glb_makes_the_audit_panic() {
    let (good, mut counts) = (glb([cube(0.5), cube(0.4)]), [0; 3]);
    for (case, mut spoiler) in strewn_tests::spoil::Spoiler::cases(400) {
        let file = match case % 4 {
            0 => spoiler.bytes(&good),
            1 => [&good[..good.len() - 900], &spoiler.bytes(&good[good.len() - 900..])].concat(),
            _ => edited(&good, |root| *root = spoiler.json(root)),
        };
        let (code, printed) = audit(&file);
        assert!(code <= 2, "case {case}: {printed}");
        counts[code as usize] += 1;
    }
    assert!(counts.iter().all(|&count| count > 0), "{counts:?}");
}
