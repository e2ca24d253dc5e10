//! World files and configs, as people type them.

use proptest::prelude::*;
use serde_json::json;
use strewn_kits::recipe::Draft;
use strewn_kits::rooms::World;
use strewn_ruins::{Config, Preset};

fn world(text: &str) -> Result<World, String> {
    World::parse(text.as_bytes()).map_err(|error| error.to_string())
}

fn config(text: &str) -> Result<Config, String> {
    Config::parse(text.as_bytes(), Preset::Quick, 0).map_err(|error| error.to_string())
}

/// A world that uses `name`, as it is typed, in every place that takes a name.
fn world_of(name: &str) -> String {
    format!(
        "designs:
  {name}:
    materials: {{{name} : {{glow: 1}}}}
    components: [{{name: {name}, material: {name}, faces: {{top: {name}}}}}]
structures:
  - name: {name}
    model: {name}
    interiors: [{{name: {name}, design: {name}}}]
actors: [{{name: {name}, model: {name}, structure: {name}, interior: {name}}}]"
    )
}

#[test]
fn a_name_is_kept_as_it_was_typed() {
    let numbers =
        ["101", "007", "1.10", "-3", "1e5", "1e999", "0x1F", "1_000", "123456789012345678901234567890", ".inf"];
    let words = ["N", "y", "no", "On", "true", "NaN", "2024-01-02", "12:30", "Étage", "Цех 2"];
    for name in numbers.into_iter().chain(words) {
        let read = world(&world_of(name)).unwrap_or_else(|error| panic!("{name}: {error}"));
        let (actor, (interior, design)) = (&read.actors[0], &read.interiors[0]);
        let names = [&actor.name, &actor.model, &actor.structure, &actor.interior, &interior.model];
        assert_eq!((names.map(String::as_str), design.components[0].name.as_str()), ([name; 5], name));
        let step =
            |kind: &str| config(&format!("steps: [{{size: [9, 9, 9], kind: {kind}, purpose: {kind}}}]")).unwrap();
        assert_eq!(step(name), step(&format!("\"{name}\"")));
    }
}

#[test]
fn a_number_is_a_name_in_json_too() {
    assert_eq!(world(r#"{"structures": [{"name": 101}]}"#).unwrap().structures[0].name, "101");
    let design = Draft::parse(br#"{"components": [{"name": 101, "open": null}]}"#).and_then(Draft::into_design);
    assert_eq!(design.unwrap().components[0].name, "101");
}

#[test]
fn a_blank_list_is_empty_and_braces_need_no_quotes() {
    let plain = world("structures: [{name: A}]").unwrap();
    for text in [
        "structures: [{name: A}]\nactors:",
        "designs:\nactors: ~\nstructures:\n- name: A\n  model:\n  position:\n  interiors:\n",
        "{structures: [{name: A}]}",
        "# Level 1\n{\"structures\": [{\"name\": \"A\"},], \"actors\": null}",
        "{\n\t\"structures\":[\n\t\t{\"name\":\"\\u0041\"}\n\t]\n}",
        "---\nStructures:\n  - Name: A\n...\n",
    ] {
        assert_eq!(world(text).as_ref(), Ok(&plain), "{text}");
    }
    assert_eq!(world(r#"{"structures": [{"name": "\ud83c\udfe0\/"}]}"#).unwrap().structures[0].name, "\u{1f3e0}/");
    let blank =
        "designs: {a: {materials: , components: [{faces: , open: , material: }]}}\nactors: [{name: B, structure: }]";
    assert_eq!(world(blank), world("actors: [{name: B}]"));
    assert_eq!(config("steps:\nzones:\nseed:\nunderground: no").unwrap(), config("{underground: false}").unwrap());
}

#[test]
fn a_mistake_is_refused_with_its_field() {
    for (text, expected) in [
        ("structures: [{name: [A]}]", "structures[0].name"),
        ("structures: [{name: }]", "structures[0]: name cannot be \"\""),
        ("structures:\n- name: A\n-\n", "structures[1]: it cannot be blank"),
        ("structures: {name: A}", "structures: it cannot be {\"name\":\"A\"}: it must be a list"),
        ("actors: [{name: A, position: 1 2 3}]", "actors[0].position: it cannot be \"1 2 3\": it must be a list of 3"),
        ("actors: [{name: A, postion: [1, 2, 3]}]", "a field of actors[0] cannot be \"postion\": did you mean"),
        (
            "designs: {a: {components: [{count: -1}]}}",
            "designs.a.components[0].count: it cannot be -1: it must be a whole",
        ),
        ("designs: {a: {wall: }}", "designs.a.wall: it cannot be blank: it must be a number"),
        // Without quotes, a colour is a comment.
        (
            "designs:\n  a:\n    materials:\n      red:\n        color: #ff0000",
            "materials.red.color: \"\" is not a colour",
        ),
        ("structures: [{name: A}]\n\0actors: [{name: B}]", "not valid YAML"),
    ] {
        let error = world(text).unwrap_err();
        assert!(error.contains(expected) && !error.contains('\n'), "{text}: {error}");
    }
}

#[test]
fn the_densest_json_within_the_size_limit_is_read() {
    let steps = vec![json!({"shape": "sweep", "radius": 1, "path": vec![[0, 0, 0]; 256]}); 480];
    assert!(config(&json!({"steps": steps}).to_string()).is_ok());
}

proptest! {
    #![proptest_config(crate::cases(200))]

    #[test]
    fn any_name_that_json_can_hold_comes_back(model in any::<Vec<char>>(), is_pretty: bool) {
        let model: String = model.into_iter().collect();
        let file = json!({"actors": [{"name": "A", "model": model}]});
        let text = if is_pretty { format!("{file:#}") } else { file.to_string() };
        prop_assert_eq!(world(&text).map(|read| read.actors[0].model.clone()), Ok(model));
    }
}
