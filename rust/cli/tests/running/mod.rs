//! Runs the command.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

/// Its exit code, and all that it printed.
pub fn strewn(folder: impl AsRef<Path>, arguments: &str) -> (i32, String) {
    let output =
        Command::new(env!("CARGO_BIN_EXE_strewn")).current_dir(&folder).args(arguments.split(' ')).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

pub fn folder_with(name: &str, bytes: impl AsRef<[u8]>) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    folder
}
