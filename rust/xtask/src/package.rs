//! `cargo xtask package`.

use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::{files, install};

const ADDON: &str = "addons/strewn";

/// Writes the zip, with this system's library, into `dist`.
pub fn command() -> Result<()> {
    println!("{}", write(&install::build()?, &files::root().join("dist"))?.display());
    Ok(())
}

/// Zips the addon with `library` into `folder`, and gives the zip's path.
pub fn write(library: &Path, folder: &Path) -> Result<PathBuf> {
    let (stage, mut zip) = (files::target().join("projects/package"), ZipWriter::new(Cursor::new(Vec::new())));
    files::clear(&stage)?;
    install::assemble(library, &stage)?;
    // What the getting-started guide builds its game from. The scene is the reader's to make.
    files::copy_all(
        &files::root().join("godot_project/example"),
        &stage.join(ADDON).join("example"),
        "woodcutter.tscn",
    )?;
    for file in files::list(&stage.join(ADDON), "")? {
        zip.start_file_from_path(Path::new(ADDON).join(&file), SimpleFileOptions::default())?;
        zip.write_all(&files::read(&stage.join(ADDON).join(file))?)?;
    }
    let path = folder.join(format!("strewn-{}.zip", env!("CARGO_PKG_VERSION")));
    files::write(&path, zip.finish()?.into_inner())?;
    Ok(path)
}
