//! The linters, and GDScript's type check.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::godot::Godot;
use crate::{files, install, log, process, system};

const GDTOOLKIT: &str = "gdtoolkit==4.5.0";

pub fn rustfmt() -> Result<()> {
    process::run(&mut process::cargo(&["fmt", "--all", "--check"]))
}

pub fn clippy() -> Result<()> {
    // `--all-targets` would check each crate again for tests of its own, and it has none.
    let targets = ["--lib", "--bins", "--test", "*", "--bench", "*"];
    process::run(
        process::cargo(&["clippy", "--locked", "--workspace"]).args(targets).args(["--", "--deny", "warnings"]),
    )
}

/// The GDScript under `folder`, relative to it, without any installed addon.
fn scripts(folder: &Path) -> Result<Vec<PathBuf>> {
    Ok(files::list(folder, "addons")?
        .into_iter()
        .filter(|file| file.extension().is_some_and(|end| end == "gd"))
        .collect())
}

/// gdlint and gdformat.
pub fn gdscript() -> Result<()> {
    let mut all = Vec::new();
    for folder in ["addons/strewn", "benches", "godot_project", "tests"].map(Path::new) {
        all.extend(scripts(&files::root().join(folder))?.iter().map(|script| folder.join(script)));
    }
    let tools = gdtoolkit()?;
    process::run(Command::new(tools.join("gdlint")).current_dir(files::root()).args(&all))?;
    process::run(Command::new(tools.join("gdformat")).current_dir(files::root()).arg("--check").args(&all))
}

/// The folder of gdtoolkit's programs, in a virtual environment of their own.
fn gdtoolkit() -> Result<PathBuf> {
    let home = files::cache()?.join(GDTOOLKIT.replace("==", "-"));
    let tools = home.join(if cfg!(windows) { "Scripts" } else { "bin" });
    if process::output(Command::new(tools.join("gdlint")).arg("--version")).is_ok() {
        return Ok(tools);
    }
    let python = if cfg!(windows) { "python" } else { "python3" };
    if process::output(Command::new(python).args(["-c", "import ensurepip, venv"])).is_err() {
        system::install(&["python3-venv"])?;
    }
    eprintln!("Installing {GDTOOLKIT} in {}", home.display());
    process::output(Command::new(python).args(["-m", "venv", "--clear"]).arg(&home))?;
    process::output(Command::new(tools.join("python")).args(["-m", "pip", "install", GDTOOLKIT]))?;
    Ok(tools)
}

/// Compiles every shipped script in one Godot, under the demo's settings, which make an untyped declaration an error.
pub fn types() -> Result<()> {
    let (godot, project) = (Godot::find()?, install::copy_of_the_demo("types")?);
    files::write(&project.join("types.gd"), files::read(&files::root().join("tests/types.gd"))?)?;
    // Godot ignores warnings in addons unless told otherwise. The setting has another name from 4.6 on.
    let settings = "[debug]\ngdscript/warnings/exclude_addons=false\ngdscript/warnings/directory_rules={}\n";
    files::write(&project.join("override.cfg"), settings)?;
    let in_addon =
        scripts(&project.join(install::ADDON))?.into_iter().map(|script| Path::new(install::ADDON).join(script));
    let all: Vec<PathBuf> = scripts(&project)?.into_iter().chain(in_addon).collect();
    let mut command = godot.command(&project);
    command.args(["--headless", "--script", "types.gd", "--"]).args(&all);
    let (printed, status) = process::capture(&mut command, Duration::from_secs(600))?;
    let is_clean = status.is_some_and(|status| status.success()) && log::faults(&printed).is_empty();
    ensure!(is_clean && log::passed(&printed) == Some(all.len()), "some scripts do not compile:\n{printed}");
    println!("{} scripts compile", all.len());
    Ok(())
}
