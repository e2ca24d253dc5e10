//! Downloads the official build of Godot, and checks it against the sums published with it.

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha512};

/// The version that is downloaded.
pub const VERSION: &str = "4.6.3-stable";
/// Holds a folder for each version.
pub const RELEASES: &str = "https://github.com/godotengine/godot/releases/download";
/// Several times the largest editor archive.
const MAX_BYTES: u64 = 1 << 30;

/// The editor for one system.
pub struct Build {
    /// The name of its zip file.
    pub archive: String,
    /// The program's path inside that.
    pub program: String,
}

fn fetch(url: &str) -> Result<Vec<u8>> {
    let request = ureq::get(url).config().timeout_connect(Some(Duration::from_secs(30)));
    let request = request.timeout_global(Some(Duration::from_secs(1800))).build();
    let body = request.call().and_then(|mut response| response.body_mut().with_config().limit(MAX_BYTES).read_to_vec());
    body.with_context(|| format!("cannot download {url}"))
}

impl Build {
    /// The build for a system and processor, by Rust's names for them.
    pub fn for_system(os: &str, arch: &str) -> Result<Self> {
        let stem = format!("Godot_v{VERSION}");
        let (platform, program) = match (os, arch) {
            ("linux", "x86_64") => ("linux.x86_64", format!("{stem}_linux.x86_64")),
            ("linux", "aarch64") => ("linux.arm64", format!("{stem}_linux.arm64")),
            ("windows", "x86_64") => ("win64.exe", format!("{stem}_win64_console.exe")),
            ("windows", "aarch64") => ("windows_arm64.exe", format!("{stem}_windows_arm64_console.exe")),
            ("macos", _) => ("macos.universal", "Godot.app/Contents/MacOS/Godot".into()),
            _ => bail!("there is no official build for {os} on {arch}"),
        };
        Ok(Self { archive: format!("{stem}_{platform}.zip"), program })
    }

    /// Unpacks it into `folder`, and gives the program's path. If anything is wrong, `folder` is left as it was.
    pub fn download(&self, releases: &str, folder: &Path) -> Result<PathBuf> {
        let Self { archive, program } = self;
        let url = |file: &str| format!("{}/{VERSION}/{file}", releases.trim_end_matches('/'));
        let sums = String::from_utf8_lossy(&fetch(&url("SHA512-SUMS.txt"))?).into_owned();
        let mut lines =
            sums.trim_start_matches('\u{feff}').lines().filter_map(|line| line.trim().split_once(char::is_whitespace));
        let (published, _) = (lines.find(|(_, name)| name.trim_start().trim_start_matches('*') == archive))
            .with_context(|| format!("SHA512-SUMS.txt has no line for {archive}"))?;

        eprintln!("Downloading {}", url(archive));
        let bytes = fetch(&url(archive))?;
        let found: String = Sha512::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        ensure!(
            found.eq_ignore_ascii_case(published),
            "{archive} does not match its published SHA-512 sum, so it was not used"
        );

        let parent = folder.parent().context("the cache has no parent folder")?;
        fs::create_dir_all(parent).with_context(|| format!("cannot make {}", parent.display()))?;
        let staging = tempfile::tempdir_in(parent)?;
        let unpacked = zip::ZipArchive::new(Cursor::new(bytes)).and_then(|mut zip| zip.extract(staging.path()));
        unpacked.with_context(|| format!("cannot unpack {archive}"))?;
        ensure!(staging.path().join(program).is_file(), "{archive} does not hold {program}");
        #[cfg(unix)]
        fs::set_permissions(staging.path().join(program), std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        if folder.exists() {
            fs::remove_dir_all(folder)?;
        }
        fs::rename(staging.keep(), folder)?;
        Ok(folder.join(program))
    }
}
