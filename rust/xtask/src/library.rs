//! Builds the extension's libraries, and names each by the feature tags with which Godot picks it.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{files, process};

/// With the command, its dependencies have the features that the tests give them, so one build serves all three.
const BUILD: [&str; 7] = ["build", "--locked", "--release", "--package", "strewn-godot", "--package", "strewn-cli"];
/// Ends the tags of a library for exported games. It has no help for the editor, of which a game would warn.
const FOR_GAMES: &str = ".template";
/// Each system's tag, its word in a target's name, and how its libraries' names start and end.
const SYSTEMS: [[&str; 4]; 3] =
    [["linux", "linux", "lib", ".so"], ["windows", "windows", "", ".dll"], ["macos", "darwin", "lib", ".dylib"]];

/// One build of the extension.
pub struct Library {
    /// Such as `linux.x86_64`.
    pub tags: String,
    /// The whole file.
    pub bytes: Vec<u8>,
}

fn named(tags: &str, middle: &str) -> String {
    let [.., start, end] = SYSTEMS.into_iter().find(|[system, ..]| tags.starts_with(system)).unwrap_or(SYSTEMS[0]);
    format!("{start}strewn{middle}{end}")
}

impl Library {
    /// Its name in the addon.
    pub fn file_name(&self) -> String {
        named(&self.tags, &format!(".{}", self.tags))
    }

    /// Those in a folder.
    pub fn all_in(folder: &Path) -> Result<Vec<Self>> {
        let read = |file: &PathBuf| {
            let tags = tags_of(file.file_name()?.to_str()?)?.into();
            Some(files::read(&folder.join(file)).map(|bytes| Self { tags, bytes }))
        };
        let all = files::list(folder, "")?.iter().filter_map(read).collect::<Result<Vec<_>>>()?;
        ensure!(!all.is_empty(), "{} has no library, such as strewn.windows.x86_64.dll", folder.display());
        Ok(all)
    }
}

/// Those of the library that has that name in the addon.
pub(crate) fn tags_of(name: &str) -> Option<&str> {
    let (tags, _) = name.trim_start_matches("lib").strip_prefix("strewn.")?.rsplit_once('.')?;
    (named(tags, &format!(".{tags}")) == name).then_some(tags)
}

/// Whether it is for games, and is left from an older build than `new` has for its system.
pub(crate) fn is_outdated(tags: &str, new: &[Library]) -> bool {
    let is_for_it = |own: &Library| tags.strip_suffix(FOR_GAMES).is_some_and(|plain| own.tags.starts_with(plain));
    new.iter().any(is_for_it) && new.iter().all(|own| own.tags != tags)
}

fn tags_for(target: Option<&str>) -> Result<String> {
    let (system, processor) = match target {
        None => (OS, ARCH),
        Some(target) => {
            let system = SYSTEMS.iter().find(|[_, word, ..]| target.split('-').any(|own| own == *word));
            let system = system.with_context(|| format!("{target} is not a target for Linux, Windows or macOS"))?;
            (system[0], target.split('-').next().unwrap_or_default())
        }
    };
    Ok(format!("{system}.{}", processor.replace("aarch64", "arm64").replace("i686", "x86_32")))
}

fn build_for(target: Option<&str>, is_for_games: bool) -> Result<Library> {
    let (tags, mut cargo) = (tags_for(target)?, process::cargo(&BUILD));
    cargo.args(target.iter().flat_map(|target| ["--target", target]));
    process::run(cargo.args(is_for_games.then_some("--no-default-features")))?;
    let bytes =
        files::read(&files::target().join(target.unwrap_or_default()).join("release").join(named(&tags, "_godot")))?;
    Ok(Library { tags: tags + if is_for_games { FOR_GAMES } else { "" }, bytes })
}

/// This system's, which is optimised because the editor runs it too. It serves games as well, if they have no other.
pub fn build() -> Result<Library> {
    build_for(None, false)
}

/// The same build, which prints nothing.
pub(crate) fn build_quietly() -> Result<()> {
    process::output(&mut process::cargo(&BUILD)).map(drop)
}

/// The same build, for the `strewn` command.
pub(crate) fn strewn() -> Result<PathBuf> {
    process::run(&mut process::cargo(&BUILD))?;
    Ok(files::target().join(format!("release/strewn{EXE_SUFFIX}")))
}

/// One for games and one for the editor, for each of `targets`, or else for this system.
pub(crate) fn build_all(targets: &[String]) -> Result<Vec<Library>> {
    let targets: Vec<_> =
        if targets.is_empty() { vec![None] } else { targets.iter().map(|own| Some(&**own)).collect() };
    let mut all = Vec::new();
    for is_for_games in [true, false] {
        let built = targets.iter().map(|&target| build_for(target, is_for_games)).collect::<Result<Vec<_>>>()?;
        let (macs, others): (Vec<_>, Vec<_>) = built.into_iter().partition(|own| own.tags.starts_with("macos"));
        all.extend(others);
        all.extend(if macs.len() > 1 { vec![universal(&macs, is_for_games)?] } else { macs });
    }
    Ok(all)
}

/// A game for macOS is exported for both processors at once.
fn universal(parts: &[Library], is_for_games: bool) -> Result<Library> {
    let (folder, mut lipo) = (tempfile::tempdir()?, Command::new("lipo"));
    lipo.current_dir(&folder).args(["-create", "-output", "both"]);
    for part in parts {
        files::write(&folder.path().join(&part.tags), &part.bytes)?;
        lipo.arg(&part.tags);
    }
    process::run(&mut lipo)?;
    let tags = format!("macos{}", if is_for_games { FOR_GAMES } else { "" });
    Ok(Library { tags, bytes: files::read(&folder.path().join("both"))? })
}
