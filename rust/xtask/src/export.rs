//! Exports the built-in recipes and some ruins with the `strewn` command, and has other people's tools read the files.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::godot::Godot;
use crate::{engine_tests, files, flight, install, library, process, system};

const VALIDATORS: [&str; 2] = ["gltf-validator@2.0.0-dev.3.10", "ajv@8.17.1"];

/// Godot takes seconds over each file's pictures, so it imports only some of each kit.
const IMPORTED: [&str; 8] = ["boulder", "litter", "sea_arch", "broad_tree", "grass", "mushrooms", "hut", "windmill"];
/// Each prop's or wall's file has the whole trim sheet, so only these are exported. The Rust tests audit them all.
const TRIMMED: [&str; 6] = ["barrel", "banner", "cottage", "windmill", "camp", "dwarf"];

/// The folder that holds the validators.
fn node_modules() -> Result<PathBuf> {
    system::need_programs(&[("node", "nodejs"), ("npm", "npm")])?;
    let home = files::cache()?.join(VALIDATORS.join("-"));
    let finished = home.join("node_modules/.package-lock.json");
    if !finished.exists() {
        eprintln!("Installing {} in {}", VALIDATORS.join(" and "), home.display());
        process::output(
            Command::new(which::which("npm")?)
                .args(["install", "--ignore-scripts", "--prefix"])
                .arg(&home)
                .args(VALIDATORS),
        )?;
    }
    Ok(home.join("node_modules"))
}

/// The audit, the Khronos validator, the JSON Schema, and Godot's importer. Baked scenes are opened there too.
pub fn check() -> Result<()> {
    let command = library::strewn()?;
    let strewn = || Command::new(&command);
    let (root, project) = (files::root(), files::target().join("projects/export"));
    let models = project.join("models");
    files::clear(&project)?;
    let is_wanted = |recipe: &&str| {
        recipe.strip_prefix("prop/").or(recipe.strip_prefix("wall/")).is_none_or(|name| TRIMMED.contains(&name))
    };
    for recipe in process::output(strewn().arg("list"))?.lines().filter(is_wanted) {
        let model = models.join(recipe).with_extension("glb");
        process::output(strewn().args(["build", recipe, "--seed", "1", "--out"]).args(model.parent()))?;
        process::output(strewn().arg("audit").arg(model))?;
    }
    // Every tile of one world, and some of the same when simplified.
    for (folder, more) in [("ruins", &[][..]), ("simplified", &["--simplify", "--shard", "1/4"])] {
        process::output(strewn().args(["ruins", "--preset", "quick", "--out"]).arg(models.join(folder)).args(more))?;
    }

    let mut node = Command::new("node");
    node.env("NODE_PATH", node_modules()?).arg(root.join("tests/export/validate.js"));
    process::run(node.arg(&models).arg(root.join("addons/strewn/recipe.schema.json")))?;

    for file in files::list(&models, "")? {
        let name = file.file_stem().unwrap_or_default();
        if !IMPORTED.iter().any(|wanted| name == *wanted) {
            std::fs::remove_file(models.join(file))?;
        }
    }
    files::write(&project.join("project.godot"), "config_version=5\n")?;
    files::write(&project.join("imported.gd"), files::read(&root.join("tests/export/imported.gd"))?)?;
    let (godot, baker) = (Godot::find()?, install::copy_of_the_demo("baking")?);
    files::write(&baker.join("baking.gd"), files::read(&root.join("tests/export/baking.gd"))?)?;
    flight::report(
        godot.command(&baker).args(["--headless", "--no-header", "--script", "baking.gd", "--"]).arg(&project),
    )?;
    process::output(
        engine_tests::keep_editor_settings_in(&project, &mut godot.command(&project)).args(["--headless", "--import"]),
    )?;
    flight::report(godot.command(&project).args(["--headless", "--no-header", "--script", "imported.gd"]))
}
