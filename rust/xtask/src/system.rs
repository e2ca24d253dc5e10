//! The few system packages that the tasks need.

use std::process::Command;

use anyhow::{Result, bail};

use crate::process;

/// Whether this is Debian itself. Its derivatives have other mirrors and keys.
pub fn is_debian() -> bool {
    std::fs::read_to_string("/etc/os-release").is_ok_and(|release| release.lines().any(|line| line == "ID=debian"))
}

/// Makes sure that each program is on PATH, by installing the Debian package beside it.
pub fn need_programs(programs: &[(&str, &str)]) -> Result<()> {
    let missing = programs.iter().filter(|(program, _)| which::which(program).is_err());
    install(&missing.map(|&(_, package)| package).collect::<Vec<_>>())
}

/// Installs Debian packages if we are root, and otherwise says which are missing.
pub fn install(packages: &[&str]) -> Result<()> {
    if packages.is_empty() {
        return Ok(());
    }
    let list = packages.join(" ");
    if which::which("apt-get").is_err() {
        bail!("these are missing (by their Debian names): {list}. Install them and try again");
    }
    if process::output(Command::new("id").arg("-u"))?.trim() != "0" {
        bail!("these packages are missing: {list}. Install them and try again:\n\n    sudo apt-get install {list}");
    }
    eprintln!("Installing {list}");
    let apt = |arguments: &[&str]| {
        process::output(Command::new("apt-get").env("DEBIAN_FRONTEND", "noninteractive").args(arguments))
    };
    // One unreachable source fails the update, though the packages may all be in the others.
    if let Err(error) = apt(&["update"]) {
        eprintln!("{error}");
    }
    apt(&[&["install", "--yes", "--no-install-recommends"], packages].concat()).map(drop)
}
