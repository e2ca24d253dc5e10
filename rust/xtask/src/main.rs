//! Builds, runs, tests and installs Strewn.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use xtask::flight::{self, Options};
use xtask::godot::Godot;
use xtask::{checks, gallery, install, package, reference};

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
struct Arguments {
    #[command(subcommand)]
    task: Task,
}

#[derive(Subcommand)]
enum Task {
    /// Open the island. With no display, save pictures of it.
    Island(Options),
    /// Open a lab.
    Lab {
        /// Which.
        #[arg(value_parser = ["walls", "rooms", "ruins"])]
        name: String,
    },
    /// Run the linters, the Rust tests and the engine tests.
    Test {
        /// Run only the checks whose names contain this, such as "lint", "rust", "headless" or "rendered".
        only: Option<String>,
    },
    /// Run the budget trial and the other benchmarks that need the engine.
    Bench(flight::Bench),
    /// Render contact sheets of the kits' pieces into target/gallery.
    Gallery(gallery::Options),
    /// Build the addon and put it in DIR/addons/strewn.
    Install {
        /// The folder that holds project.godot.
        dir: PathBuf,
    },
    /// Build the addon and zip it, as dist/strewn-VERSION.zip.
    Package(package::Options),
    /// Write the manual's table of every property.
    Reference,
    /// Find or get Godot, and print its path.
    Godot,
}

fn main() -> ExitCode {
    let outcome = match Arguments::parse().task {
        Task::Island(options) => flight::island(&options),
        Task::Lab { name } => flight::lab(&name),
        Task::Test { only } => checks::run(only.as_deref().unwrap_or_default()),
        Task::Bench(options) => flight::bench(&options),
        Task::Gallery(options) => gallery::render(&options),
        Task::Install { dir } => install::command(&dir),
        Task::Package(options) => package::command(&options),
        Task::Reference => reference::command(),
        Task::Godot => Godot::find().map(|godot| println!("{}", godot.path().display())),
    };
    outcome.inspect_err(|error| eprintln!("error: {error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
