//! Unpacks Debian's Godot and Mesa's software renderers into a private folder.
//!
//! Debian 12 and 13 have no Godot 4, and the one in the next release needs a newer libc. So nothing is installed: the
//! packages and all that they depend on are unpacked, and the editor is pointed at the libc among them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::{files, process, system};

const SUITE: &str = "forky";
const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";
/// The name of the release template's package and program.
pub const TEMPLATE: &str = "godot-template-release";
const PACKAGES: [&str; 8] =
    ["godot", TEMPLATE, "libvulkan1", "mesa-vulkan-drivers", "libgl1", "libegl1", "libglx-mesa0", "libgl1-mesa-dri"];

/// The script that starts the editor. It is written last, so a folder that has it is complete.
pub fn launcher(folder: &Path) -> PathBuf {
    folder.join("godot")
}

/// Fills `folder`, and gives the launcher's path.
pub fn unpack(folder: &Path) -> Result<PathBuf> {
    system::need_programs(&[("patchelf", "patchelf")])?;
    eprintln!("Unpacking Debian's Godot into {}", folder.display());
    files::clear(folder)?;
    let (apt, tree) = (folder.join("apt"), folder.join("tree"));
    download(&apt)?;
    for package in entries(&apt.join("archives"), |name| name.ends_with(".deb"))? {
        process::output(Command::new("dpkg-deb").arg("--extract").args([&package, &tree]))?;
    }
    fs::remove_dir_all(apt)?;
    relink(&tree)?;

    let script = r#"#!/bin/sh
tree=$(dirname "$(readlink -f "$0")")/tree
export XDG_DATA_DIRS="$tree/usr/share:${XDG_DATA_DIRS:-/usr/share}"
export __EGL_VENDOR_LIBRARY_DIRS="$tree/usr/share/glvnd/egl_vendor.d"
exec "$tree/usr/bin/godot" "$@"
"#;
    files::write(&launcher(folder), script)?;
    process::output(Command::new("chmod").arg("+x").arg(launcher(folder)))?;
    Ok(launcher(folder))
}

/// The files in `folder` whose names `wanted` accepts, without links.
fn entries(folder: &Path, wanted: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>> {
    let all = fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?.flatten();
    Ok(all
        .filter(|entry| wanted(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.path())
        .filter(|path| !path.is_symlink())
        .collect())
}

/// The mirror that this machine's apt already uses.
fn mirror() -> Result<String> {
    let requests = process::output(Command::new("apt-get").args(["--print-uris", "update"]))?;
    let archives = requests.lines().filter_map(|line| line.trim_start_matches('\'').split_once("/dists/"));
    let mirror = archives.map(|(archive, _)| archive).find(|archive| archive.ends_with("/debian"));
    mirror.map(str::to_owned).context("apt has no Debian mirror. Set DEBIAN_MIRROR to one")
}

/// Runs apt with its own lists and an empty record of what is installed, so that it fetches every dependency.
fn download(apt: &Path) -> Result<()> {
    let mirror = env::var("DEBIAN_MIRROR").or_else(|_| mirror())?;
    let suite = env::var("DEBIAN_SUITE").unwrap_or_else(|_| SUITE.into());
    files::write(&apt.join("sources.list"), format!("deb [signed-by={KEYRING}] {mirror} {suite} main\n"))?;
    files::write(&apt.join("status"), "")?;
    for folder in ["lists/partial", "archives/partial", "none"] {
        fs::create_dir_all(apt.join(folder))?;
    }
    let user = process::output(Command::new("id").arg("-un"))?;
    let places = [
        ("Etc::SourceList", "sources.list"),
        ("Etc::SourceParts", "none"),
        ("State::Lists", "lists"),
        ("State::Status", "status"),
        ("Cache", ""),
    ];
    let apt_get = |arguments: &[&str]| {
        let options = places.map(|(option, place)| format!("-oDir::{option}={}", apt.join(place).display()));
        let sandbox = format!("-oAPT::Sandbox::User={}", user.trim());
        process::output(Command::new("apt-get").args(options).args([&sandbox, "-oAcquire::Retries=3"]).args(arguments))
    };
    apt_get(&["update"])?;
    apt_get(&[&["install", "--yes", "--download-only", "--no-install-recommends"], &PACKAGES[..]].concat()).map(drop)
}

fn relink(tree: &Path) -> Result<()> {
    let libraries = tree.join(format!("usr/lib/{}-linux-gnu", env::consts::ARCH));
    // These have search paths of their own, which would hide the editor's.
    for library in entries(&libraries, |name| name.starts_with("libLLVM.so") || name.starts_with("libpulse"))? {
        process::output(Command::new("patchelf").arg("--remove-rpath").arg(library))?;
    }
    let loader =
        entries(&libraries, |name| name.starts_with("ld-linux"))?.pop().context("the packages hold no loader")?;
    let search = env::join_paths([libraries.join("pulseaudio"), libraries])?;
    let mut patchelf = Command::new("patchelf");
    patchelf.arg("--set-interpreter").arg(loader).args(["--force-rpath", "--set-rpath"]).arg(search);
    process::output(patchelf.args(["godot", TEMPLATE].map(|program| tree.join("usr/bin").join(program)))).map(drop)
}
