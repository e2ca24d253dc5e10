//! The `strewn` command.

mod audit;
mod build;
mod glb;
mod piece_file;

use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use strewn_kits::recipe;

/// The exit code for input that cannot be used. A mesh that fails its audit gives 1.
const BAD_INPUT: u8 = 2;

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
    /// Build a recipe into NAME.glb and NAME.json.
    Build(build::Options),
    /// Check that each part of a model is closed, faces outward and does not float. Exits 1 if one is not.
    Audit {
        /// Binary glTF files, with the ground at y = 0.
        #[arg(required = true, value_name = "FILE.glb")]
        files: Vec<PathBuf>,
    },
    /// Print the JSON Schema of recipe files.
    Schema,
}

/// What to print, and whether all was well.
fn run(command: Command) -> Result<(Vec<String>, bool)> {
    Ok(match command {
        Command::List => (recipe::built_in(), true),
        Command::Build(options) => (build::run(&options)?, true),
        Command::Audit { files } => audit::run(&files)?,
        Command::Schema => (vec![format!("{:#}", recipe::schema())], true),
    })
}

fn main() -> ExitCode {
    let outcome = run(Arguments::parse().command).and_then(|(lines, sound)| {
        match writeln!(std::io::stdout(), "{}", lines.join("\n")) {
            // A reader such as `head` may stop early.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(sound),
        }
    });
    ExitCode::from(
        outcome.inspect_err(|error| eprintln!("error: {error:#}")).map_or(BAD_INPUT, |sound| u8::from(!sound)),
    )
}
