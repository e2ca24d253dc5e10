//! Config files, and the steps that they add.

use glam::vec3;
use strewn_ruins::{Config, Preset, export};

use super::land_with;

fn parse(text: &str) -> Result<Config, String> {
    Config::parse(text.as_bytes(), Preset::Quick, 4).map_err(|error| error.to_string())
}

#[test]
fn presets_have_their_sizes_and_a_file_outranks_them() {
    let measures = |config: Config| (config.bounds().size().x, config.voxel(), config.seed);
    assert_eq!(
        Preset::ALL.map(|own| measures(Config::new(own, 1))),
        [(1000.0, 3.0, 1), (2000.0, 2.0, 1), (2000.0, 1.25, 1)]
    );
    assert_eq!(parse("{}").map(measures), Ok((1000.0, 3.0, 4)));
    assert_eq!(parse("preset: underground\nsize: 500\nseed: -9").map(measures), Ok((500.0, 1.25, -9)));
}

#[test]
fn a_manifest_gives_back_its_config() {
    let world = land_with(
        "steps: [{shape: ring, radius: 30, width: 6.1, height: 9}]\nzones: [{position: [0, 0, 0], size: [9, 9, 9]}]",
    );
    let text = export::manifest(&world, true).to_string();
    let wide: Vec<_> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in
        [format!("\u{feff}{text}").into(), text.replace("\"version\":1,", "\"version\":1.0,").into(), wide, text.into()]
    {
        assert_eq!(Config::parse(&bytes, Preset::Default, 9).unwrap(), world.config);
    }
}

#[test]
fn steps_take_their_places_in_history() {
    let block = "{kind: block, size: [60, 60, 60], position: [0, 250, 0], era: stackers, material: iron}";
    for (era, is_cut) in [("founders", false), ("collapse", true)] {
        let bore = format!(
            "{{kind: bore, operation: subtract, era: {era}, shape: sweep, radius: 8, path: [[-50, 250, 0], [0, 250, 0], [0, 250, 50]]}}"
        );
        let world = land_with(&format!("steps: [{block}, {bore}]"));
        assert!(
            [vec3(-20.0, 250.0, 0.0), vec3(0.0, 250.0, 20.0)]
                .iter()
                .all(|&at| (world.tape().value(at) > 0.0) == is_cut)
        );
        let (feature, material) = world.surface_at(vec3(20.0, 280.0, -20.0), 1.0).unwrap();
        assert_eq!((feature.kind.as_str(), material.name()), ("block", "iron"));
    }
    let world = land_with(
        "steps: [{shape: sphere, radius: 6, on_ground: true, position: [0, 60, 0], count: [3, 1, 1], spacing: [30, 0, 0]}]",
    );
    let height = land_with("").ground_heights(glam::Vec2::ZERO, 1.0, 1)[0] + 60.0;
    assert_eq!(
        [-30.0, -15.0, 0.0, 30.0, 60.0].map(|x| world.tape().value(vec3(x, height, 0.0)) < -5.0),
        [true, false, true, true, false]
    );
}

#[test]
fn a_bad_config_is_refused_with_its_cause() {
    let step = |fields: &str| format!("steps: [{{size: [9, 9, 9]}}, {{{fields}}}]");
    for (text, cause) in [
        ("version: 2".into(), "version cannot be 2"),
        ("vocsel: 2".into(), "voxel"),
        ("voxel: 0".into(), "voxel cannot be 0"),
        ("size: 1e30".into(), "size cannot be"),
        ("preset: quik".into(), "quick"),
        ("[1]".into(), "object"),
        ("# nothing yet\n".into(), "it has no fields"),
        ("zones: [{position: [0, 0, 0], size: [9, 9, 9], fineness: 3}]".into(), "zones[0].fineness"),
        ("zones: [{position: [0, 0, 0], size: [9, 900, 9]}]".into(), "zones[0].size"),
        (step("shape: sphere"), "steps[1]: radius is missing"),
        (step("size: [9, 9, 9], radius: 2"), "steps[1]: radius does not belong"),
        (step("size: [9, -9, 9]"), "steps[1].size cannot be -9"),
        (step("size: [9, 9, 9], count: [2, 1, 1]"), "spacing is missing"),
        (step("size: [9, 9, 9], material: stone"), "masonry"),
        (step("size: [9, 9, 9], era: edge"), "era cannot be"),
        (step("shape: sweep, radius: 3, path: [[0, 0, 0]]"), "points in steps[1].path"),
    ] {
        let error = parse(&text).unwrap_err();
        assert!(error.contains(cause), "{text}: {error}");
    }
}
