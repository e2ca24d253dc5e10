//! Finds Godot, or gets it: `$GODOT`, then PATH, then the cache, then Debian's packages or the official build.

mod debian;
pub mod official;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::{files, process, system};

/// The oldest Godot that loads the addon.
const OLDEST: (u32, u32) = (4, 4);

/// A Godot editor that runs and is new enough.
pub struct Godot(PathBuf);

impl Godot {
    /// The first that there is, getting one if there is none.
    pub fn find() -> Result<Self> {
        if let Some(named) = env::var_os("GODOT").filter(|named| !named.is_empty()) {
            let found = which::which(&named).map_err(Into::into).and_then(Self::checked);
            return found.with_context(|| format!("GODOT is set to {}, which cannot be used", named.display()));
        }
        let cache = files::cache()?;
        let (debian, official) = (cache.join("godot-debian"), cache.join(format!("godot-{}", official::VERSION)));
        let build = official::Build::for_system(env::consts::OS, env::consts::ARCH);
        let on_path = ["godot", "godot4"].into_iter().filter_map(|name| which::which(name).ok());
        let cached =
            [debian::launcher(&debian)].into_iter().chain(build.iter().map(|build| official.join(&build.program)));
        for path in on_path.chain(cached.filter(|path| path.exists())) {
            match Self::checked(path.clone()) {
                Ok(godot) => return Ok(godot),
                Err(error) => eprintln!("Passing over {}: {error:#}", path.display()),
            }
        }
        let got = if system::is_debian() {
            debian::unpack(&debian)
        } else {
            let releases = env::var("GODOT_MIRROR").unwrap_or_else(|_| official::RELEASES.into());
            build.and_then(|build| build.download(&releases, &official))
        };
        got.and_then(Self::checked).context("Godot could not be got. Install Godot 4.6, and set GODOT to its path")
    }

    fn checked(path: PathBuf) -> Result<Self> {
        let (printed, _) =
            process::capture(Command::new(&path).args(["--headless", "--version"]), Duration::from_secs(60))?;
        let version = printed.lines().find_map(|line| {
            let mut numbers = line.split('.').map(|number| number.parse().ok());
            numbers.next()?.zip(numbers.next()?)
        });
        let (major, minor): (u32, u32) = version.with_context(|| format!("--version printed {:?}", printed.trim()))?;
        ensure!(
            (major, minor) >= OLDEST,
            "it is Godot {major}.{minor}, and Strewn needs {}.{} or later",
            OLDEST.0,
            OLDEST.1
        );
        Ok(Self(path))
    }

    /// The program.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The program that a game is exported for Linux with: `$GODOT_TEMPLATE`, or Debian's, if that is beside it.
    pub fn release_template(&self) -> Option<PathBuf> {
        let folders =
            self.0.ancestors().skip(1).take(2).flat_map(|folder| [folder.join("tree/usr/bin"), folder.into()]);
        let beside = folders
            .map(|folder| folder.join(debian::TEMPLATE))
            .filter(|path| path.metadata().is_ok_and(|file| file.len() > 100_000));
        env::var_os("GODOT_TEMPLATE").map(PathBuf::from).into_iter().chain(beside).next()
    }

    /// A command that runs it on `project`.
    pub fn command(&self, project: &Path) -> Command {
        let mut command = Command::new(&self.0);
        command.env("GODOT_SILENCE_ROOT_WARNING", "1").arg("--path").arg(project);
        command
    }
}
