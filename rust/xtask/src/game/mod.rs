//! The `package` check: the zip is unzipped into empty projects, which are then played, exported and played again.

mod project;

use anyhow::{Context, Result, ensure};

use crate::godot::Godot;
use crate::{files, install, library, package};
use project::{Preset, Project};

const GAME: Preset =
    Preset { name: "game", is_server: false, resources: "export_filter=\"all_resources\"", filters: ["", ""] };
const SERVER: Preset = Preset {
    name: "server",
    is_server: true,
    resources: "export_filter=\"customized\"\ncustomized_files={\"res://\": \"strip\"}",
    filters: ["", ""],
};
/// Two scenes with what they need, less what the exclude filter names. Godot does not add an extension by itself.
const SELECTION: Preset = Preset {
    name: "selection",
    is_server: false,
    resources: "export_filter=\"scenes\"\nexport_files=PackedStringArray(\"res://shipping.tscn\", \"res://level.scn\")",
    filters: ["*.gdextension", "excluded*"],
};
/// Everything but what is unticked, and what the exclude filter names.
const ALL_BUT: Preset = Preset {
    name: "all_but",
    is_server: false,
    resources: "export_filter=\"exclude\"\nexport_files=PackedStringArray(\"res://built.r16\")",
    filters: ["", "excluded*, *.yaml"],
};

/// The lines of a game's log that describe its world.
fn digests(printed: &str) -> Result<Vec<&str>> {
    let lines: Vec<_> = printed.lines().filter_map(|line| line.strip_prefix("digest ")).collect();
    Some(lines).filter(|lines| !lines.is_empty()).with_context(|| format!("no digest in:\n{printed}"))
}

/// Fails unless an exported game and a dedicated server print the digests that are in `played`.
fn compare_exports(project: &Project, played: &str) -> Result<()> {
    for preset in [GAME, SERVER] {
        let exported = project.export_and_run(&preset)?;
        let (expected, found) = (digests(played)?, digests(&exported)?);
        ensure!(expected == found, "the exported {} has another world: {found:#?}, and not {expected:#?}", preset.name);
    }
    Ok(())
}

/// The game of the guide is played and saved, and that saved game is loaded in each export.
fn example_game(project: &Project) -> Result<()> {
    let scene = files::read_text(&files::root().join("godot_project/example/woodcutter.tscn"))?;
    files::write(
        &project.folder.join("woodcutter.tscn"),
        scene.replace("res://example/", "res://addons/strewn/example/"),
    )?;
    let hills = files::read(&project.folder.join(install::ADDON).join("example/hills.png"))?;
    files::write(&project.folder.join("named.png"), hills)?;
    project.open_on_screen()?;
    project.run(&["--import"])?;
    compare_exports(project, &project.run(&["--", "chop"])?)
}

/// A game with a user's own models, images and files, each named in another way.
fn users_files(project: &Project) -> Result<()> {
    project.add_from_tests("authoring.gd")?;
    project.run(&["--import"])?;
    for stage in ["files", "scenes"] {
        project.run(&["--script", "authoring.gd", "--", stage])?;
        project.run(&["--import"])?;
    }
    compare_exports(project, &project.run(&[])?)?;
    [SELECTION, ALL_BUT].iter().try_for_each(|preset| digests(&project.export_and_run(preset)?).map(drop))
}

/// Of `$STREWN_ZIP`, or else of a zip with the library that the other checks use.
pub fn check() -> Result<()> {
    let godot = Godot::find()?;
    let zip = match std::env::var_os("STREWN_ZIP") {
        Some(named) => named.into(),
        None => package::write(&[library::build()?], &files::target().join("projects"))?,
    };
    example_game(&Project::new(&godot, &zip, "playing")?)?;
    users_files(&Project::new(&godot, &zip, "shipping")?)
}
