//! The docs' links, and their snippets that need no engine. `engine/headless/docs.gd` runs the rest.

use std::fs;
use std::path::{Path, PathBuf};

use strewn_kits::recipe::Draft;
use strewn_ruins::{Config, Preset, World};

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let paths = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path()).filter(|own| own.is_file());
    paths
        .chain(["README.md", "CHANGELOG.md"].map(|page| root.join(page)))
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

#[test]
fn each_recipe_config_and_world_file_is_built() {
    let mut count = 0;
    for (path, page) in pages() {
        for (language, text) in page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()) {
            match language {
                "json" if text.starts_with(r#"{"like""#) => {
                    strewn_kits::recipe::parse_species(text.as_bytes()).unwrap();
                }
                "json" => {
                    let recipe = Draft::parse(text.as_bytes()).and_then(Draft::finish).expect(text);
                    assert!(!recipe.recipe().build().levels[0].mesh.triangles.is_empty());
                }
                "yaml" if path.ends_with("ruins.md") => {
                    let world = World::new(Config::parse(text.as_bytes(), Preset::Default, 0).unwrap());
                    assert!(world.features.iter().any(|feature| feature.kind == "obelisk"));
                }
                "yaml" => drop(strewn_kits::rooms::World::parse(text.as_bytes()).unwrap()),
                // The workflow runs the first three, and the `export` check the last.
                "sh" => {
                    let run = [
                        "cargo xtask package",
                        "cargo xtask island",
                        "cargo xtask test",
                        "strewn ruins --preset quick --out ruins",
                    ];
                    assert!(text.lines().all(|line| run.iter().any(|own| line.starts_with(own))), "{text}");
                }
                other => assert!(["gdscript", "glsl", "text"].contains(&other), "no test runs {other:?}"),
            }
            count += 1;
        }
    }
    assert!(count > 20);
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    for (path, page) in pages() {
        let links = page.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let text = fs::read(&target).unwrap_or_else(|_| panic!("{} links to {link}", path.display()));
            let is_it = |line: &str| {
                let title = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
                line.starts_with('#') && title.replace([',', '\'', '?'], "") == anchor
            };
            assert!(anchor.is_empty() || String::from_utf8_lossy(&text).lines().any(is_it), "{link}");
        }
    }
}

#[test]
fn each_species_stone_rock_and_prop_is_in_a_table() {
    let (pages, surface) = (pages(), include_str!("../released/surface.txt"));
    for (choice, page) in [
        ("StrewnPlant choice species: ", "plants.md"),
        ("StrewnRock choice family: ", "rocks.md"),
        ("StrewnRock choice piece: ", "rocks.md"),
        ("StrewnProp choice piece: ", "props.md"),
    ] {
        let text = &pages.iter().find(|(path, _)| path.ends_with(page)).unwrap().1;
        let names: Vec<_> = surface.lines().filter_map(|line| line.strip_prefix(choice)).collect();
        let is_listed = |name| text.lines().any(|line| line.starts_with('|') && line.contains(&format!("`{name}`")));
        assert!(names.len() > 5);
        assert_eq!(Vec::from_iter(names.iter().filter(|name| !is_listed(**name))), [""; 0].each_ref(), "{page}");
    }
}
