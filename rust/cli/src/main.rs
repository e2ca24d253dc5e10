//! The `strewn` command.

mod audit;
mod build;
mod files;
mod glb;
mod parallel;
mod piece_file;
mod ruins;

use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use strewn_kits::recipe;

/// The exit code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Done = 0,
    Faults = 1,
    BadInput = 2,
}

#[derive(Parser)]
#[command(name = "strewn", version, about)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print the built-in recipes, one a line, as kit/name.
    List,
    /// Build each recipe into NAME.glb and NAME.json.
    Build(build::Options),
    /// Check that each part of a model is closed, faces outward and does not float. Exits 1 if one is not.
    Audit {
        /// Binary glTF files, with the ground at y = 0.
        #[arg(required = true, value_name = "FILE.glb")]
        files: Vec<PathBuf>,
    },
    /// Write a world of ruins as tiles of glTF, with a manifest and the plan of its underground.
    Ruins(ruins::Options),
    /// Print the JSON Schema of recipe files.
    Schema,
}

fn run(command: Command) -> Result<Outcome> {
    let (lines, outcome) = match command {
        Command::List => (recipe::built_in(), Outcome::Done),
        Command::Build(options) => (build::run(&options)?, Outcome::Done),
        Command::Audit { files } => audit::run(&files),
        Command::Ruins(options) => (ruins::run(&options)?, Outcome::Done),
        Command::Schema => (vec![format!("{:#}", recipe::schema())], Outcome::Done),
    };
    match lines.iter().try_for_each(|line| writeln!(std::io::stdout(), "{line}")) {
        // A reader such as `head` may stop early.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(outcome),
    }
}

fn main() -> ExitCode {
    let outcome = run(Arguments::parse().command).inspect_err(|error| eprintln!("error: {error:#}"));
    ExitCode::from(outcome.unwrap_or(Outcome::BadInput) as u8)
}
