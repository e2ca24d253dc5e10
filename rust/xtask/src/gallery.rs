//! `cargo xtask gallery`.

use anyhow::Result;

use crate::godot::Godot;
use crate::screen::Screen;
use crate::{files, flight, install};

/// Which sheets are rendered, and how.
#[derive(clap::Args)]
pub struct Options {
    /// Render only the sheets whose names contain one of these, such as "pieces" or "families".
    only: Vec<String>,
    /// Added to every piece's seed.
    #[arg(long, default_value_t = 0)]
    seed: i32,
    /// Godot's rendering method.
    #[arg(long, default_value = "forward_plus", value_parser = ["forward_plus", "mobile", "gl_compatibility"])]
    renderer: String,
}

/// Renders the sheets into `target/gallery`.
pub fn render(options: &Options) -> Result<()> {
    let (godot, project, screen) = (Godot::find()?, install::copy_of_the_demo("gallery")?, Screen::open()?);
    let mut command = godot.command(&project);
    screen.show(&mut command);
    command.args([
        "--rendering-method",
        &options.renderer,
        "--no-header",
        "--script",
        "res://gallery/gallery.gd",
        "--",
    ]);
    command.arg(files::target().join("gallery")).arg(options.seed.to_string()).args(&options.only);
    flight::report(&mut command)
}
