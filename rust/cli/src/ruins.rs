//! `strewn ruins`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;
use strewn_ruins::export::{self, LODS, Tile};
use strewn_ruins::{Config, Preset, World};

use crate::{files, parallel};

const MANIFEST: &str = "manifest.json";
const PICTURE: &str = "underground_plan.png";

#[derive(clap::Args)]
pub struct Options {
    /// quick (1 km at 3 m voxels), default (2 km at 2 m) or underground (2 km at 1.25 m), in place of the config's.
    #[arg(long, value_parser = |name: &str| Preset::try_from(name.to_owned()))]
    preset: Option<Preset>,
    /// A config in JSON or YAML, which may add steps and finer zones, or the manifest of an earlier run.
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// In place of the config's seed, which is 0 unless it says.
    #[arg(long, allow_negative_numbers = true)]
    seed: Option<i64>,
    /// The folder to write to. Tiles that are there already are kept, so a run that was stopped goes on.
    #[arg(long, default_value = "ruins", value_name = "DIR")]
    out: PathBuf,
    /// Take out the triangles that add nothing to the shape.
    #[arg(long)]
    simplify: bool,
    /// Write only one share of the tiles. The shares may be numbered from 0 or from 1.
    #[arg(long, value_name = "I/N", default_value = "0/1", hide_default_value = true, value_parser = shard)]
    shard: [usize; 2],
    /// How many threads mesh. It is the number of cores unless this says.
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
}

fn shard(text: &str) -> Result<[usize; 2], &'static str> {
    let numbers =
        text.split_once('/').and_then(|(own, all)| Some([own.trim().parse().ok()?, all.trim().parse().ok()?]));
    numbers
        .filter(|&[own, all]| all > 0 && own <= all)
        .ok_or("it must be such as 2/8, where the first is no greater than the second")
}

fn config(options: &Options) -> Result<Config> {
    let read = |path: &Path| anyhow::Ok(Config::fields(&files::read(path, Config::MOST_BYTES)?)?);
    let named = || options.config.as_deref().unwrap_or(Path::new("the config")).display().to_string();
    let mut fields = options.config.as_deref().map(read).transpose().with_context(named)?.unwrap_or_default();
    let is_measured = ["size", "voxel"].iter().all(|&field| fields.contains_key(field));
    ensure!(
        options.preset.is_none() || !is_measured,
        "--preset would do nothing, since {} gives both size and voxel",
        named()
    );
    fields.extend(options.seed.map(|seed| ("seed".into(), seed.into())));
    fields.extend(options.preset.map(|preset| ("preset".into(), preset.name().into())));
    Config::of_fields(fields, Preset::Default, 0).with_context(named)
}

/// Whether a file is as long as its header says.
fn is_whole(path: &Path) -> bool {
    let stated = files::read(path, 11).ok().and_then(|header| Some(u32::from_le_bytes(*header.get(8..)?.as_array()?)));
    stated.is_some_and(|stated| fs::metadata(path).is_ok_and(|own| own.len() == u64::from(stated)))
}

/// Writes the manifest, unless the folder has other ruins in it.
fn claim_folder(out: &Path, manifest: &Value) -> Result<()> {
    files::make_folder(out)?;
    let (path, text) = (out.join(MANIFEST), format!("{manifest:#}\n"));
    // Tiles are looked for first, since another shard may start at any moment, and writes its manifest before any.
    let is_tile = |name: &str| name.starts_with("tile_") && name.ends_with(".glb");
    let has_tiles = fs::read_dir(out)?.flatten().any(|entry| is_tile(&entry.file_name().to_string_lossy()));
    match files::read(&path, text.len() * 2) {
        Ok(old) if old.iter().copied().filter(|&byte| byte != b'\r').eq(text.bytes()) => Ok(()),
        Ok(_) => bail!(
            "{} is of other ruins, or of other options. Give another folder with --out, or empty this one",
            path.display()
        ),
        Err(_) if has_tiles => {
            bail!("{} has tiles but no manifest. Give another folder with --out, or empty this one", out.display())
        }
        Err(_) => files::stage(&path, text.as_bytes())?.commit(),
    }
}

/// Deletes any unfinished copies of the files in `names` that a killed run left behind.
fn sweep(out: &Path, names: &[String]) {
    for entry in fs::read_dir(out).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.ends_with(files::UNFINISHED) && names.iter().any(|own| name.starts_with(&format!(".{own}."))) {
            drop(fs::remove_file(entry.path()));
        }
    }
}

/// Exports the ruins, and returns the lines to print.
pub fn run(options: &Options) -> Result<Vec<String>> {
    let (config, start, [own, shards]) = (config(options)?, Instant::now(), options.shard);
    let bar = ProgressBar::no_length().with_message("planning").with_style(ProgressStyle::with_template("{msg}")?);
    bar.tick();
    let world = World::new(config);
    claim_folder(&options.out, &export::manifest(&world, options.simplify))?;

    let tiles = Tile::all(&world).into_iter().skip(own % shards).step_by(shards);
    let mine: Vec<_> = tiles.flat_map(|tile| LODS.map(|lod| (tile, lod))).collect();
    let wanted: Vec<_> = mine.iter().filter(|(tile, lod)| !is_whole(&options.out.join(tile.file_name(*lod)))).collect();
    sweep(&options.out, &wanted.iter().map(|(tile, lod)| tile.file_name(*lod)).collect::<Vec<_>>());
    for (name, bytes) in
        [(export::PLAN, format!("{:#}\n", world.plan.to_json()).into_bytes()), (PICTURE, export::picture(&world))]
    {
        files::stage(&options.out.join(name), &bytes)?.commit()?;
    }

    let triangles = LODS.map(|_| AtomicUsize::new(0));
    parallel::for_each(&wanted, options.threads.map(usize::from), (&bar, "files"), |&&(tile, lod)| {
        let (written, path) = (tile.write(&world, lod, options.simplify), options.out.join(tile.file_name(lod)));
        triangles[usize::from(lod)].fetch_add(written.triangles, Relaxed);
        files::stage(&path, &written.bytes)?.commit()
    })?;

    let [fine, coarse] = triangles.map(AtomicUsize::into_inner);
    Ok(vec![
        format!(
            "Wrote {} tile files to {} in {:.1} s, and kept {}.",
            wanted.len(),
            options.out.display(),
            start.elapsed().as_secs_f32(),
            mine.len() - wanted.len()
        ),
        format!("They have {fine} triangles at lod0 and {coarse} at lod1."),
    ])
}
