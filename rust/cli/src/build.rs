//! `strewn build`.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use indicatif::ProgressBar;
use serde_json::json;
use strewn_geometry::{Image, gltf, names};
use strewn_kits::recipe::{self, AnyRecipe, Draft};

use crate::{files, parallel, piece_file};

#[derive(clap::Args)]
pub struct Options {
    /// Names from `strewn list`, or recipe files. Several share their sheets, as PNG files beside them.
    #[arg(required_unless_present = "kit", value_name = "RECIPE")]
    recipes: Vec<PathBuf>,
    /// Every built-in recipe of this kit, such as prop.
    #[arg(long)]
    kit: Option<String>,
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
    /// In place of a rock's or a plant's size: width, height above the ground and depth, in metres.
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

/// A checked recipe, and where it is written.
struct Order {
    recipe: AnyRecipe,
    name: String,
    /// Its GLB and its JSON.
    paths: [PathBuf; 2],
}

fn order(source: &Path, options: &Options) -> Result<Order> {
    let (mut draft, name) = find(source)?;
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
    let recipe = draft.finish().with_context(|| source.display().to_string())?;

    let paths = ["glb", "json"].map(|extension| options.out.join(&name).with_added_extension(extension));
    if paths[1].is_file() && !read_draft(&paths[1]).is_ok_and(|old| piece_file::is_one(&old)) {
        bail!(
            "{} would be overwritten, and is not a file that strewn built. Give another folder with --out",
            paths[1].display()
        );
    }
    Ok(Order { recipe, name: name.to_string_lossy().into(), paths })
}

/// Every recipe, unless one is wrong or two would write the same files.
fn orders(options: &Options) -> Result<Vec<Order>> {
    let known = recipe::built_in();
    let mut kits: Vec<_> = known.iter().filter_map(|name| Some(name.split_once('/')?.0)).collect();
    kits.dedup();
    let kit =
        options.kit.as_ref().map(|kit| names::find("--kit", kit, kits.iter().map(|&own| (own, own)))).transpose()?;
    let of_kit = known.iter().filter(|name| name.split('/').next() == kit).map(Path::new);
    let (mut orders, mut sources) = (Vec::new(), BTreeMap::new());
    for source in options.recipes.iter().map(PathBuf::as_path).chain(of_kit) {
        let order = order(source, options)?;
        // Some systems ignore the case of a file's name.
        if let Some(other) = sources.insert(order.name.to_lowercase(), source) {
            bail!(
                "{} and {} would both be written as {}. Build them into different folders",
                other.display(),
                source.display(),
                order.paths[0].display()
            );
        }
        orders.push(order);
    }
    Ok(orders)
}

/// The sheets that have been written, each with the name of its file.
#[derive(Default)]
struct Sheets(Mutex<Vec<(Arc<Image>, String)>>);

impl Sheets {
    /// Writes `image` the first time that it is asked for. It is named by its contents, so it replaces no sheet of an earlier run.
    fn file_of(&self, (image, with_alpha): (&Arc<Image>, bool), folder: &Path) -> Result<String> {
        let mut sheets = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, name)) = sheets.iter().find(|(known, _)| Arc::ptr_eq(known, image)) {
            return Ok(name.clone());
        }
        let bytes = image.to_png(with_alpha);
        let name = format!("sheet_{:08x}.png", crc32fast::hash(&bytes));
        files::stage(&folder.join(&name), &bytes)?.commit()?;
        sheets.push((image.clone(), name.clone()));
        Ok(name)
    }
}

/// Builds the pieces, and returns the paths of the files that were written.
pub fn run(options: &Options) -> Result<Vec<String>> {
    let (orders, sheets) = (orders(options)?, Sheets::default());
    files::make_folder(&options.out)?;
    parallel::for_each(&orders, None, (&ProgressBar::no_length(), "pieces"), |Order { recipe, name, paths }| {
        let piece = recipe.recipe().build();
        let sheet = gltf::shared_image(&piece.material).filter(|_| orders.len() > 1);
        let sheet = sheet.map(|sheet| sheets.file_of(sheet, &options.out)).transpose()?;
        let contents = [
            gltf::write_sharing(&piece, name, sheet.as_deref()),
            format!("{:#}\n", piece_file::describe(recipe, &piece, name)).into_bytes(),
        ];
        // Both files are written in full before either replaces an old file.
        let ready: Result<Vec<_>> =
            paths.iter().zip(contents).map(|(path, bytes)| files::stage(path, &bytes)).collect();
        ready?.into_iter().try_for_each(files::Staged::commit)
    })?;
    let sheets = sheets.0.into_inner().unwrap_or_else(PoisonError::into_inner);
    let sheets: BTreeSet<_> = sheets.into_iter().map(|(_, name)| options.out.join(name)).collect();
    Ok(orders.into_iter().flat_map(|order| order.paths).chain(sheets).map(|path| path.display().to_string()).collect())
}
