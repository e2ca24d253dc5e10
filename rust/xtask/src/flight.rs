//! `cargo xtask island`, `cargo xtask lab` and `cargo xtask bench`.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::godot::Godot;
use crate::screen::{self, Screen};
use crate::{files, install, library, log, process};

const TIME_LIMIT: Duration = Duration::from_secs(3600);
const PARTS: [&str; 16] = [
    "trial", "views", "worlds", "overdraw", "start", "memory", "frames", "filling", "scaling", "grounds", "land",
    "living", "bodies", "paths", "rooms", "ruins",
];

/// How the island is run.
#[derive(clap::Args)]
pub struct Options {
    /// The preset to dress the island with. The island has `countryside` by default, and the trial `island`. With `countryside`, the trial flies over the eroded island.
    #[arg(long, value_parser = ["countryside", "island", "temperate", "trial", "wooded_island", "woodland"])]
    rules: Option<String>,
    /// The island's lighting.
    #[arg(long, default_value = "morning", value_parser = ["morning", "noon", "evening", "overcast"])]
    sky: String,
    /// Godot's rendering method.
    #[arg(long, default_value = "forward_plus", value_parser = ["forward_plus", "mobile", "gl_compatibility"])]
    renderer: String,
}

impl Options {
    fn for_the_island(&self) -> [String; 2] {
        [format!("--rules={}", self.rules.as_deref().unwrap_or_default()), format!("--sky={}", self.sky)]
    }
}

/// What is benchmarked.
#[derive(clap::Args)]
pub struct Bench {
    #[command(flatten)]
    options: Options,
    /// Run only this part.
    #[arg(value_parser = PARTS)]
    part: Option<String>,
    /// Options for the trial, such as `--trial-densities=1`, some Moving AI maps for `paths`, or those at the top of any other part's script in `benches/engine`.
    #[arg(last = true)]
    trial: Vec<String>,
}

/// Opens the island, or with no display takes pictures of it.
pub fn island(options: &Options) -> Result<()> {
    let own = options.for_the_island();
    if !screen::has_display() {
        let pictures = files::target().join("pictures");
        files::clear(&pictures)?;
        let own = own.into_iter().chain([format!("--pictures={}", pictures.display())]);
        return render(options, &["--script", "res://benches/pictures.gd"], own);
    }
    open(&["--rendering-method", &options.renderer, "--", &own[0], &own[1]])
}

/// Opens the lab of that name.
pub fn lab(name: &str) -> Result<()> {
    ensure!(screen::has_display(), "a lab needs a display. `cargo xtask gallery {name}` saves pictures without one");
    open(&[&format!("res://labs/{name}.tscn")])
}

fn open(arguments: &[&str]) -> Result<()> {
    let (godot, project) = (Godot::find()?, files::root().join("godot_project"));
    install::assemble(&[library::build()?], &project)?;
    process::run(godot.command(&project).args(arguments))
}

/// Runs the trial, and then the other benchmarks that need the engine.
pub fn bench(Bench { options, part, trial }: &Bench) -> Result<()> {
    let wants = |name: &str| part.as_ref().is_none_or(|part| part == name);
    if wants("trial") {
        eprintln!("Running the trial. It takes about seven minutes.");
        let own = [
            format!("--trial-rules=res://addons/strewn/presets/{}.tres", options.rules.as_deref().unwrap_or("island")),
            format!("--trial-folder={}", files::target().join("trial").display()),
            "--trial-quits".into(),
        ];
        let terrain =
            (options.rules.as_deref() == Some("countryside")).then(|| "--trial-terrain=res://landscape.tres".into());
        render(
            options,
            &["res://addons/strewn/trial/trial.tscn"],
            own.into_iter().chain(terrain).chain(trial.iter().cloned()),
        )?;
    }
    if wants("views") {
        render(options, &["--script", "res://benches/views.gd"], options.for_the_island())?;
    }
    let rendered = ["worlds", "overdraw", "start", "memory"];
    for name in rendered.into_iter().filter(|name| wants(name)) {
        let size = ["--resolution", if name == "worlds" { "1280x720" } else { "640x360" }];
        let script = ["--script", &format!("res://benches/{name}.gd")];
        render(options, &[size, script].concat(), trial.iter().filter(|_| part.is_some()).cloned())?;
    }
    if part.as_deref().is_some_and(|part| rendered.contains(&part) || matches!(part, "trial" | "views")) {
        return Ok(());
    }
    let (godot, project) = (Godot::find()?, install::copy_of_the_demo("benches")?);
    let maps = trial.iter().filter(|_| part.as_deref() == Some("paths")).map(std::fs::canonicalize);
    let maps = maps.collect::<Result<Vec<_>, _>>().context("a map cannot be found")?;
    let headless = |name| {
        let script = format!("res://benches/{name}.gd");
        report(
            godot
                .command(&project)
                .args(["--headless", "--no-header", "--script", &script, "--"])
                .args(&maps)
                .args(trial.iter().filter(|_| part.is_some() && maps.is_empty())),
        )
    };
    ["frames", "filling", "scaling", "grounds", "land", "living", "paths", "rooms", "ruins"]
        .into_iter()
        .filter(|name| wants(name))
        .try_for_each(headless)?;
    for physics in ["Jolt Physics", "GodotPhysics3D"].into_iter().filter(|_| wants("bodies")) {
        files::write(&project.join("override.cfg"), format!("[physics]\n3d/physics_engine=\"{physics}\"\n"))?;
        headless("bodies")?;
    }
    Ok(())
}

/// Runs a scene or a script of the demo on a screen, with its `own` arguments.
fn render(options: &Options, what: &[&str], own: impl IntoIterator<Item = String>) -> Result<()> {
    let (godot, project, screen) = (Godot::find()?, install::copy_of_the_demo("flight")?, Screen::open()?);
    let mut command = godot.command(&project);
    screen.show(&mut command);
    report(command.args(["--rendering-method", &options.renderer, "--no-header"]).args(what).arg("--").args(own))
}

/// Runs Godot and prints what it says.
pub(crate) fn report(command: &mut Command) -> Result<()> {
    let (printed, status) = process::capture(command, TIME_LIMIT)?;
    print!("{printed}");
    ensure!(status.is_some_and(|status| status.success()), "Godot did not finish");
    ensure!(log::faults(&printed).is_empty(), "Godot reported errors");
    Ok(())
}
