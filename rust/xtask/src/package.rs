//! `cargo xtask package`.

use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::files;
use crate::install::{self, ADDON};
use crate::library::{self, Library};

/// A file beside `addons`, with its text. The Asset Library drops a zip's root folder if there is only one, which would
/// put the addon in `res://strewn`.
const NOTE: (&str, &str) = (
    "STREWN.txt",
    "Strewn is installed when the folder addons is beside project.godot. There is no plugin to enable.\n\
     You can delete this file.\n",
);

/// Which libraries go in the zip.
#[derive(clap::Args)]
pub struct Options {
    /// Build for this Rust target, in place of this system. It may be given several times.
    #[arg(long, value_name = "TRIPLE")]
    target: Vec<String>,
    /// Build nothing, and take the libraries in this folder, such as other systems left in their dist/bin.
    #[arg(long, value_name = "DIR", conflicts_with = "target")]
    libraries: Option<PathBuf>,
}

/// Writes the zip into `dist`, and its libraries into `dist/bin`.
pub fn command(options: &Options) -> Result<()> {
    let dist = files::root().join("dist");
    let libraries =
        options.libraries.as_deref().map_or_else(|| library::build_all(&options.target), Library::all_in)?;
    libraries.iter().try_for_each(|own| files::write(&dist.join("bin").join(own.file_name()), &own.bytes))?;
    println!("{}", write(&libraries, &dist)?.display());
    Ok(())
}

/// Zips the addon with `libraries` into `folder`, and gives the zip's path.
pub fn write(libraries: &[Library], folder: &Path) -> Result<PathBuf> {
    let (stage, mut zip) = (tempfile::tempdir()?, ZipWriter::new(Cursor::new(Vec::new())));
    let addon = stage.path().join(ADDON);
    install::assemble_for_users(libraries, stage.path())?;
    for file in files::list(&addon, "")? {
        zip.start_file_from_path(Path::new(ADDON).join(&file), SimpleFileOptions::default())?;
        zip.write_all(&files::read(&addon.join(file))?)?;
    }
    zip.start_file(NOTE.0, SimpleFileOptions::default())?;
    zip.write_all(NOTE.1.as_bytes())?;
    let path = folder.join(format!("strewn-{}.zip", env!("CARGO_PKG_VERSION")));
    files::write(&path, zip.finish()?.into_inner())?;
    Ok(path)
}
