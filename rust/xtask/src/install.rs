//! Assembles the addon in a Godot project. The demo and the tests get theirs this way too.

use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX, OS};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::{files, process};

const MANIFEST: &str = "strewn.gdextension";
/// With the command, its dependencies have the features that the tests give them, so one build serves all three.
const BUILD: [&str; 6] = ["build", "--release", "--package", "strewn-godot", "--package", "strewn-cli"];

/// `cargo xtask install`.
pub fn command(project: &Path) -> Result<()> {
    ensure!(project.is_dir(), "{} is not a folder. Give the folder that holds project.godot", project.display());
    assemble(&build()?, project)?;
    println!("Installed in {}", project.join("addons/strewn").display());
    if !project.join("project.godot").exists() {
        eprintln!("There is no project.godot in {}. The addon works only beside one.", project.display());
    }
    Ok(())
}

/// Builds the library, optimised because the editor runs it too, and gives its path.
pub fn build() -> Result<PathBuf> {
    process::run(&mut process::cargo(&BUILD))?;
    Ok(files::target().join(format!("release/{DLL_PREFIX}strewn{DLL_SUFFIX}")))
}

/// The same build, for the `strewn` command.
pub(crate) fn strewn() -> Result<PathBuf> {
    Ok(build()?.with_file_name(format!("strewn{EXE_SUFFIX}")))
}

/// The same build, which prints nothing.
pub(crate) fn build_quietly() -> Result<()> {
    process::output(&mut process::cargo(&BUILD)).map(drop)
}

/// Puts the addon, with `library`, in `project`. Other files there are left alone.
pub fn assemble(library: &Path, project: &Path) -> Result<()> {
    let (root, addon) = (files::root(), project.join("addons/strewn"));
    let source = root.join("addons/strewn");
    ensure!(
        fs::canonicalize(&addon).ok() != fs::canonicalize(&source).ok(),
        "that is Strewn's own source. Give the folder that holds your project.godot"
    );
    for preset in files::list(&source.join("presets"), "")? {
        keep_if_edited(&addon.join("presets").join(&preset), &files::read(&source.join("presets").join(preset))?)?;
    }
    files::copy_all(&source, &addon, MANIFEST)?;
    files::copy_all(&root.join("shaders"), &addon.join("shaders"), "")?;
    files::write(&addon.join("LICENSE"), files::read(&root.join("LICENSE"))?)?;

    let platform = format!("{OS}.{}", if ARCH == "aarch64" { "arm64" } else { ARCH });
    let installed = format!("bin/{DLL_PREFIX}strewn.{platform}{DLL_SUFFIX}");
    files::write(&addon.join(&installed), files::read(library)?)?;
    let manifest = String::from_utf8(files::read(&source.join(MANIFEST))?)?;
    // A team may share the project, so the libraries that were installed on other systems stay listed.
    let libraries = files::list(&addon.join("bin"), "")?.into_iter().filter_map(|file| {
        let name = file.to_str()?;
        let (platform, suffix) = name.trim_start_matches("lib").strip_prefix("strewn.")?.rsplit_once('.')?;
        ["so", "dll", "dylib"].contains(&suffix).then(|| format!("{platform} = \"bin/{name}\"\n"))
    });
    files::write(&addon.join(MANIFEST), format!("{manifest}\n[libraries]\n\n{}", libraries.collect::<String>()))?;
    register(project)
}

/// Moves a preset that differs from `new` aside, since it may hold the user's work.
fn keep_if_edited(preset: &Path, new: &[u8]) -> Result<()> {
    if fs::read(preset).is_ok_and(|old| old != new) {
        let mut names = (1..).map(|number| preset.with_added_extension(format!("{number}.bak")));
        let backup = names.find(|name| !name.exists()).expect("the names never end");
        fs::rename(preset, &backup)?;
        eprintln!("{} differed from the new one, and is kept as {}", preset.display(), backup.display());
    }
    Ok(())
}

/// Without this, a game does not load the extension until the editor has been opened, and the first import crashes.
fn register(project: &Path) -> Result<()> {
    let list = project.join(".godot/extension_list.cfg");
    let old = if list.exists() { String::from_utf8(files::read(&list)?)? } else { String::new() };
    let ours = format!("res://addons/strewn/{MANIFEST}");
    let others = old.lines().filter(|line| !line.is_empty() && *line != ours);
    files::write(&list, others.chain([ours.as_str(), ""]).collect::<Vec<_>>().join("\n"))
}

/// A fresh project in `target/projects/NAME`: the demo, the engine benchmarks and the addon.
pub fn copy_of_the_demo(name: &str) -> Result<PathBuf> {
    let (library, root, project) = (build()?, files::root(), files::target().join("projects").join(name));
    files::clear(&project)?;
    files::copy_all(&root.join("godot_project"), &project, "addons")?;
    files::copy_all(&root.join("benches/engine"), &project.join("benches"), "")?;
    assemble(&library, &project)?;
    Ok(project)
}
