//! Plays the example game from its project, and then loads that saved game in an exported release build, and
//! in a dedicated server's.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::engine_tests::keep_editor_settings_in;
use crate::godot::Godot;
use crate::{files, install, log, process};

/// What `command` prints, if it ends well with a clean log.
fn run(project: &Path, command: &mut Command) -> Result<String> {
    let (printed, status) = process::capture(keep_editor_settings_in(project, command), Duration::from_secs(180))?;
    // An exported game warns that the library holds the editor's help.
    let faults = log::faults(&printed).into_iter().filter(|fault| !fault.contains("docs"));
    ensure!(status.is_some_and(|status| status.success()) && faults.count() == 0, "{printed}");
    Ok(printed)
}

fn digest(printed: &str) -> Result<&str> {
    printed.lines().find_map(|line| line.strip_prefix("digest ")).with_context(|| format!("no digest in:\n{printed}"))
}

pub fn check() -> Result<()> {
    let (godot, project) = (Godot::find()?, install::copy_of_the_demo("game")?);
    for file in ["playing.gd", "playing.tscn"] {
        files::write(&project.join(file), files::read(&files::root().join("tests/export").join(file))?)?;
    }
    let settings = String::from_utf8(files::read(&project.join("project.godot"))?)?;
    files::write(&project.join("project.godot"), settings.replace("res://island.tscn", "res://playing.tscn"))?;
    let played = run(&project, godot.command(&project).args(["--headless", "--", "chop"]))?;

    for is_server in [false, true] {
        let loaded = export_and_run(&godot, &project, is_server)?;
        ensure!(digest(&played)? == digest(&loaded)?, "the exported game has other pieces (server: {is_server})");
    }
    Ok(())
}

fn export_and_run(godot: &Godot, project: &Path, is_server: bool) -> Result<String> {
    let (template, filter) = (godot.release_template(), if is_server { "customized" } else { "all_resources" });
    let preset = format!(
        "[preset.0]\nrunnable=true\nexport_path=\"\"\nname=\"game\"\nplatform=\"Linux\"\ndedicated_server={is_server}\n\
         customized_files={{\"res://\": \"strip\"}}\nexport_filter=\"{filter}\"\ninclude_filter=\"\"\n\
         exclude_filter=\"\"\n[preset.0.options]\ncustom_template/release={:?}\n",
        template.clone().unwrap_or_default()
    );
    files::write(&project.join("export_presets.cfg"), preset)?;
    let folder = files::target().join("projects/exported");
    files::clear(&folder)?;
    std::fs::create_dir_all(&folder)?;
    let export =
        |flag, file| run(project, godot.command(project).args(["--headless", flag, "game"]).arg(folder.join(file)));
    let mut game = if template.is_some() {
        export("--export-release", "game")?;
        Command::new(folder.join("game"))
    } else {
        println!(
            "There is no release template, so the editor's program runs the exported pack. Set GODOT_TEMPLATE to one."
        );
        export("--export-pack", "game.pck")?;
        install::assemble(&install::build()?, &folder)?;
        let mut command = godot.command(&folder);
        command.arg("--main-pack").arg(folder.join("game.pck"));
        command
    };
    run(project, game.env("GODOT_SILENCE_ROOT_WARNING", "1").current_dir(&folder).arg("--headless"))
}
