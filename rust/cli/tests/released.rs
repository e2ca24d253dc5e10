//! The command still has what it was released with, and reads what it wrote then.

mod running;

use std::fs;
use std::path::{Path, PathBuf};

use running::{folder_with, strewn};
use serde_json::Value;

fn released(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/released").join(name)
}

fn read(path: PathBuf) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Fields may be added.
fn assert_keeps(new: &Value, old: &Value, path: &str) {
    match old {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, old)| assert_keeps(&new[name], old, &format!("{path}/{name}")))
        }
        Value::Array(items) if new.as_array().is_some_and(|own| own.len() == items.len()) => {
            items
                .iter()
                .enumerate()
                .for_each(|(index, old)| assert_keeps(&new[index], old, &format!("{path}/{index}")));
        }
        // Meshes may get prettier.
        _ if ["/triangles", "/generator", "/program"].iter().any(|end| path.ends_with(end)) => assert!(!new.is_null()),
        _ => assert_eq!(new, old, "{path}"),
    }
}

#[test]
fn commands_flags_and_recipes_are_as_recorded() {
    let print = |arguments: &str| strewn(".", arguments).1;
    let (help, mut lines) =
        (print("--help"), print("list").lines().map(|name| format!("build {name}")).collect::<Vec<_>>());
    let commands = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    for command in commands.map_while(|line| line.split_whitespace().next()).filter(|&own| own != "help") {
        let help = print(&format!("{command} --help"));
        let flags =
            help.lines().filter_map(|line| line.split_whitespace().next()).filter(|word| word.starts_with("--"));
        lines.extend(flags.map(|flag| format!("{command} {flag}")).chain([command.into()]));
    }
    let recorded = fs::read_to_string(released("command.txt")).unwrap();
    let gone: Vec<_> = recorded.lines().filter(|&line| !lines.contains(&line.into())).collect();
    assert!(gone.is_empty(), "these have gone, so see docs/compatibility.md: {gone:?}");
    lines.retain(|line| !recorded.lines().any(|own| own == line));
    assert!(lines.is_empty(), "these are new, so add them to command.txt:\n{}", lines.join("\n"));
}

#[test]
fn a_recipe_and_the_recipe_in_its_piece_give_that_piece() {
    for name in ["design", "plant", "prop", "rock", "stand_in", "wall"].map(|kit| format!("{kit}.json")) {
        let old = read(released("0.1/pieces").join(&name));
        for recipe in [fs::read(released("0.1/recipes").join(&name)).unwrap(), old["recipe"].to_string().into()] {
            let folder = folder_with(&name, recipe);
            assert_eq!(strewn(&folder, &format!("build {name} --out new")).0, 0);
            assert_keeps(&read(folder.path().join("new").join(&name)), &old, &name);
        }
    }
}

#[test]
fn a_manifest_gives_its_ruins_again() {
    let folder = folder_with("old.json", fs::read(released("0.1/manifest.json")).unwrap());
    assert_eq!(strewn(&folder, "ruins --config old.json --shard 0/99").0, 0);
    for name in ["manifest.json", "underground_plan.json"] {
        assert_keeps(&read(folder.path().join("ruins").join(name)), &read(released("0.1").join(name)), name);
    }
}
