//! `cargo xtask island` and `cargo xtask bench`.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::godot::Godot;
use crate::screen::{self, Screen};
use crate::{files, install, log, process};

const TIME_LIMIT: Duration = Duration::from_secs(1800);

/// How the island is run.
#[derive(clap::Args)]
pub struct Options {
    /// The preset to dress the island with.
    #[arg(long, default_value = "island", value_parser = ["island", "temperate", "trial"])]
    rules: String,
    /// Godot's rendering method.
    #[arg(long, default_value = "forward_plus", value_parser = ["forward_plus", "mobile", "gl_compatibility"])]
    renderer: String,
}

/// Opens the island, or with no display flies over it and takes pictures.
pub fn island(options: &Options) -> Result<()> {
    if !screen::has_display() {
        let pictures = files::target().join("pictures");
        files::clear(&pictures)?;
        return fly(options, "1", Some(pictures));
    }
    let (godot, project) = (Godot::find()?, files::root().join("godot_project"));
    install::assemble(&install::build()?, &project)?;
    let rules = format!("--rules={}", options.rules);
    process::run(godot.command(&project).args(["--rendering-method", &options.renderer, "--", &rules]))
}

/// Flies the route at densities 1 and 4, and then times each kind of ground, and collision bodies on each physics engine.
pub fn bench(options: &Options) -> Result<()> {
    fly(options, "1,4", None)?;
    let (godot, project) = (Godot::find()?, install::copy_of_the_demo("bodies")?);
    report(godot.command(&project).args(["--headless", "--no-header", "--script", "res://benches/grounds.gd"]))?;
    for physics in ["Jolt Physics", "GodotPhysics3D"] {
        files::write(&project.join("override.cfg"), format!("[physics]\n3d/physics_engine=\"{physics}\"\n"))?;
        report(godot.command(&project).args(["--headless", "--no-header", "--script", "res://benches/bodies.gd"]))?;
    }
    Ok(())
}

fn fly(options: &Options, densities: &str, pictures: Option<PathBuf>) -> Result<()> {
    let (godot, project, screen) = (Godot::find()?, install::copy_of_the_demo("flight")?, Screen::open()?);
    let mut command = godot.command(&project);
    screen.show(&mut command);
    command.args(["--rendering-method", &options.renderer, "--no-header", "--script", "res://benches/flight.gd", "--"]);
    command.args([format!("--rules={}", options.rules), format!("--densities={densities}")]);
    command.args(pictures.map(|folder| format!("--pictures={}", folder.display())));
    eprintln!("Flying the route. It takes a few minutes.");
    report(&mut command)
}

/// Runs Godot and prints what it says.
pub(crate) fn report(command: &mut Command) -> Result<()> {
    let (printed, status) = process::capture(command, TIME_LIMIT)?;
    print!("{printed}");
    ensure!(status.is_some_and(|status| status.success()), "Godot did not finish");
    ensure!(log::faults(&printed).is_empty(), "Godot reported errors");
    Ok(())
}
