//! `strewn build`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use strewn_kits::recipe::Draft;

use crate::{files, piece_file};

#[derive(clap::Args)]
pub struct Options {
    /// A name from `strewn list`, or a recipe file.
    recipe: PathBuf,
    /// The folder to write to. It is made if need be.
    #[arg(long, default_value = ".", value_name = "DIR")]
    out: PathBuf,
    /// In place of the recipe's seed.
    #[arg(long, allow_negative_numbers = true)]
    seed: Option<i64>,
    /// In place of a rock's family.
    #[arg(long)]
    family: Option<String>,
    /// In place of a prop's biome.
    #[arg(long)]
    biome: Option<String>,
    /// In place of its size: width, height above the ground and depth, in metres.
    #[arg(long, value_name = "X,Y,Z", value_parser = size, allow_hyphen_values = true)]
    size: Option<[f64; 3]>,
    /// In place of a plant's stage of meat, from 0 to 3.
    #[arg(long, value_name = "STAGE", allow_negative_numbers = true, value_parser = number)]
    meat: Option<f64>,
}

fn number(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite()).ok_or("it must be a number")
}

fn size(text: &str) -> Result<[f64; 3], &'static str> {
    let numbers: Option<Vec<f64>> = text.split(',').map(|part| number(part).ok()).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or("it must be three numbers, such as 2.2,1.9,1.8")
}

fn read_draft(path: &Path) -> Result<Draft> {
    Ok(Draft::parse(&files::read(path, strewn_geometry::json::MOST_BYTES)?)?)
}

/// The recipe, and the name of its files.
fn find(recipe: &Path) -> Result<(Draft, OsString)> {
    let is_file = recipe.extension().is_some() || (recipe.exists() && !recipe.is_dir());
    if !is_file {
        let (draft, name) = Draft::named(&recipe.to_string_lossy().replace('\\', "/"))?;
        return Ok((draft, name.into()));
    }
    let draft = read_draft(recipe).with_context(|| recipe.display().to_string())?;
    ensure!(
        !piece_file::is_one(&draft),
        "{} describes a built piece. Its recipe is under \"recipe\"",
        recipe.display()
    );
    Ok((draft, recipe.file_stem().unwrap_or_default().into()))
}

/// Builds the piece, and returns the paths of the files that were written.
pub fn run(options: &Options) -> Result<Vec<String>> {
    let (mut draft, name) = find(&options.recipe)?;
    let changes = [
        ("seed", json!(options.seed)),
        ("family", json!(options.family)),
        ("biome", json!(options.biome)),
        ("size", json!(options.size)),
        ("meat", json!(options.meat)),
    ];
    draft
        .0
        .extend(changes.into_iter().filter(|(_, value)| !value.is_null()).map(|(field, value)| (field.into(), value)));
    let recipe = draft.finish().with_context(|| options.recipe.display().to_string())?;

    let paths = ["glb", "json"].map(|extension| options.out.join(&name).with_added_extension(extension));
    if paths[1].is_file() && !read_draft(&paths[1]).is_ok_and(|old| piece_file::is_one(&old)) {
        bail!(
            "{} would be overwritten, and is not a file that strewn built. Give another folder with --out",
            paths[1].display()
        );
    }
    files::make_folder(&options.out)?;
    let (piece, name) = (recipe.recipe().build(), name.to_string_lossy());
    let contents = [
        strewn_geometry::gltf::write(&piece, &name),
        format!("{:#}\n", piece_file::describe(&recipe, &piece, &name)).into_bytes(),
    ];

    // Both files are written in full before either replaces an old file.
    let ready: Result<Vec<_>> = paths.iter().zip(contents).map(|(path, bytes)| files::stage(path, &bytes)).collect();
    ready?.into_iter().try_for_each(files::Staged::commit)?;
    Ok(paths.iter().map(|path| path.display().to_string()).collect())
}
