//! Unzips the addon into an empty project and plays the example game there. It then loads that saved game in an
//! exported release build, and in a dedicated server's.

use std::env::consts::{EXE_SUFFIX, OS};
use std::io::Cursor;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::engine_tests::keep_editor_settings_in;
use crate::godot::Godot;
use crate::{files, install, library, log, package, process};

const SETTINGS: &str = "config_version=5\n[application]\nconfig/name=\"Strewn's game\"\nrun/main_scene=\"res://playing.tscn\"\n\
    [physics]\n3d/physics_engine=\"Jolt Physics\"\n";

/// What `command` prints, if it ends well with a clean log.
fn run(project: &Path, command: &mut Command) -> Result<String> {
    let (printed, status) = process::capture(keep_editor_settings_in(project, command), Duration::from_secs(180))?;
    // A game warns of the editor's help, unless it has a library of its own.
    let has_own = files::read_text(&project.join("addons/strewn/strewn.gdextension"))?.contains(".template");
    let faults = log::faults(&printed).into_iter().filter(|fault| has_own || !fault.contains("register-docs"));
    ensure!(status.is_some_and(|status| status.success()) && faults.count() == 0, "{printed}");
    Ok(printed)
}

fn digest(printed: &str) -> Result<&str> {
    printed.lines().find_map(|line| line.strip_prefix("digest ")).with_context(|| format!("no digest in:\n{printed}"))
}

/// An empty project with the zip in it, as a user would have it, and the game of the guide.
fn unzipped(zip: &Path, project: &Path) -> Result<()> {
    files::clear(project)?;
    zip::ZipArchive::new(Cursor::new(files::read(zip)?))?.extract(project)?;
    let scene = files::read_text(&files::root().join("godot_project/example/woodcutter.tscn"))?;
    files::write(&project.join("woodcutter.tscn"), scene.replace("res://example/", "res://addons/strewn/example/"))?;
    for file in ["playing.gd", "playing.tscn"] {
        files::write(&project.join(file), files::read(&files::root().join("tests/export").join(file))?)?;
    }
    files::write(&project.join("named.png"), files::read(&project.join(install::ADDON).join("example/hills.png"))?)?;
    files::write(&project.join("project.godot"), SETTINGS)
}

/// Of `$STREWN_ZIP`, or else of a zip with the library that the other checks use.
pub fn check() -> Result<()> {
    let (godot, project) = (Godot::find()?, files::target().join("projects/game"));
    let zip = match std::env::var_os("STREWN_ZIP") {
        Some(named) => named.into(),
        None => package::write(&[library::build()?], &files::target().join("projects"))?,
    };
    unzipped(&zip, &project)?;
    run(&project, godot.command(&project).args(["--headless", "--import"]))?;
    let played = run(&project, godot.command(&project).args(["--headless", "--", "chop"]))?;

    for is_server in [false, true] {
        let loaded = export_and_run(&godot, &project, is_server)?;
        ensure!(digest(&played)? == digest(&loaded)?, "the exported game has other pieces (server: {is_server})");
    }
    Ok(())
}

fn export_and_run(godot: &Godot, project: &Path, is_server: bool) -> Result<String> {
    let (template, filter) = (godot.release_template(), if is_server { "customized" } else { "all_resources" });
    let platform = match OS {
        "windows" => "Windows Desktop",
        "macos" => "macOS",
        _ => "Linux",
    };
    let preset = format!(
        "[preset.0]\nrunnable=true\nexport_path=\"\"\nname=\"game\"\nplatform=\"{platform}\"\ndedicated_server={is_server}\n\
         customized_files={{\"res://\": \"strip\"}}\nexport_filter=\"{filter}\"\ninclude_filter=\"\"\n\
         exclude_filter=\"\"\n[preset.0.options]\ncustom_template/release={:?}\n",
        template.clone().unwrap_or_default()
    );
    files::write(&project.join("export_presets.cfg"), preset)?;
    let folder = files::target().join("projects/exported");
    files::clear(&folder)?;
    let export = |flag, file: &str| {
        run(project, godot.command(project).args(["--headless", flag, "game"]).arg(folder.join(file)))
    };
    let mut game = if template.is_some() {
        let program = format!("game{EXE_SUFFIX}");
        export("--export-release", &program)?;
        Command::new(folder.join(program))
    } else {
        println!(
            "There is no release template, so the editor's program runs the exported pack. Set GODOT_TEMPLATE to one."
        );
        export("--export-pack", "game.pck")?;
        files::copy_all(&project.join(install::ADDON), &folder.join(install::ADDON), "")?;
        let mut command = godot.command(&folder);
        command.arg("--main-pack").arg(folder.join("game.pck"));
        command
    };
    run(project, game.env("GODOT_SILENCE_ROOT_WARNING", "1").current_dir(&folder).arg("--headless"))
}
