//! Assembles the addon in a Godot project. The demo, the tests and the zip get theirs this way too.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::library::{self, Library};
use crate::{files, notices};

/// Where it goes in a project.
pub const ADDON: &str = "addons/strewn";
const MANIFEST: &str = "strewn.gdextension";
/// Makes an icon follow the editor's scale and theme. Godot fills in the rest.
const ICON_IMPORT: &str = "[remap]\n\nimporter=\"texture\"\n\n[params]\n\n\
    editor/scale_with_editor_scale=true\neditor/convert_colors_with_editor_theme=true\n";

/// `cargo xtask install`.
pub fn command(project: &Path) -> Result<()> {
    ensure!(project.is_dir(), "{} is not a folder. Give the folder that holds project.godot", project.display());
    assemble_for_users(&[library::build()?], project)?;
    println!("Installed in {}", project.join(ADDON).display());
    if !project.join("project.godot").exists() {
        eprintln!("There is no project.godot in {}. The addon works only beside one.", project.display());
    }
    Ok(())
}

/// [`assemble`], with the example and the licences, as a user gets it from `install` or from the zip.
pub fn assemble_for_users(libraries: &[Library], project: &Path) -> Result<()> {
    assemble(libraries, project)?;
    let addon = project.join(ADDON);
    // The manual has its reader make that scene.
    files::copy_all(&files::root().join("godot_project/example"), &addon.join("example"), "woodcutter.tscn")?;
    files::write(&addon.join("THIRD_PARTY_LICENSES.txt"), notices::text()?)
}

/// Puts the addon, with `libraries`, in `project`. Other files there are left alone.
pub fn assemble(libraries: &[Library], project: &Path) -> Result<()> {
    let (root, addon) = (files::root(), project.join(ADDON));
    let source = root.join(ADDON);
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

    let mut manifest = files::read_text(&source.join(MANIFEST))? + "\n[libraries]\n\n";
    for library in libraries {
        files::write(&addon.join("bin").join(library.file_name()), &library.bytes)?;
    }
    // A team may share the project, so the libraries that were installed on other systems stay listed.
    for name in files::list(&addon.join("bin"), "")?.iter().filter_map(|file| file.to_str()) {
        match library::tags_of(name) {
            Some(tags) if library::is_outdated(tags, libraries) => fs::remove_file(addon.join("bin").join(name))?,
            Some(tags) => manifest += &format!("{tags} = \"bin/{name}\"\n"),
            None => {}
        }
    }
    manifest += "\n[icons]\n\n";
    for icon in files::list(&source.join("icons"), "")? {
        manifest += &format!("{} = \"icons/{}\"\n", icon.with_extension("").display(), icon.display());
        let settings = addon.join("icons").join(icon).with_added_extension("import");
        if !settings.exists() {
            files::write(&settings, ICON_IMPORT)?;
        }
    }
    files::write(&addon.join(MANIFEST), manifest)?;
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

/// Without this, a game does not load the extension until the editor has been opened.
fn register(project: &Path) -> Result<()> {
    let list = project.join(".godot/extension_list.cfg");
    let old = if list.exists() { files::read_text(&list)? } else { String::new() };
    let ours = format!("res://{ADDON}/{MANIFEST}");
    let others = old.lines().filter(|line| !line.is_empty() && *line != ours);
    files::write(&list, others.chain([ours.as_str(), ""]).collect::<Vec<_>>().join("\n"))
}

/// A fresh project in `target/projects/NAME`: the demo, the engine benchmarks and the addon.
pub fn copy_of_the_demo(name: &str) -> Result<PathBuf> {
    let (library, root, project) = (library::build()?, files::root(), files::target().join("projects").join(name));
    files::clear(&project)?;
    files::copy_all(&root.join("godot_project"), &project, "addons")?;
    files::copy_all(&root.join("benches/engine"), &project.join("benches"), "")?;
    assemble(&[library], &project)?;
    Ok(project)
}
