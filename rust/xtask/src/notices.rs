//! The licences of the crates that are compiled into the libraries.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{files, process};

const TARGETS: [&str; 3] = ["x86_64-unknown-linux-gnu", "x86_64-pc-windows-msvc", "aarch64-apple-darwin"];

/// A list of them, and then each different text once, under the names of those that have it.
pub fn text() -> Result<String> {
    let mut tree = process::cargo(&["tree", "--locked", "--package", "strewn-godot", "--prefix", "none"]);
    tree.args(["--edges", "normal,no-proc-macro"]).args(TARGETS.map(|target| format!("--target={target}")));
    let tree = process::output(&mut tree)?;
    let used: BTreeSet<_> = tree.lines().map(|line| line.trim_end_matches(" (*)")).collect();
    let mut metadata = process::cargo(&["metadata", "--locked", "--format-version", "1"]);
    metadata.args(TARGETS.map(|target| format!("--filter-platform={target}")));
    let metadata: Value = serde_json::from_str(&process::output(&mut metadata)?)?;

    let mut list =
        "Strewn's libraries include these crates, unchanged. Each has its source at its address.\n\n".to_owned();
    let mut texts = BTreeMap::<String, Vec<String>>::new();
    for package in metadata["packages"].as_array().context("cargo lists no packages")? {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        let title = format!("{} v{}", field("name"), field("version"));
        if !used.contains(title.as_str()) {
            continue;
        }
        writeln!(list, "{title}: {}, {}", field("license"), field("repository"))?;
        let folder = Path::new(field("manifest_path")).with_file_name("");
        for file in files::list(&folder, "src")? {
            let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            if ["licen", "copying", "copyright", "notice"].iter().any(|start| name.starts_with(start)) {
                let text = String::from_utf8_lossy(&files::read(&folder.join(file))?).trim().replace('\r', "");
                texts.entry(text).or_default().push(title.clone());
            }
        }
    }
    texts.iter().try_for_each(|(text, titles)| write!(list, "\n\n==== {}\n\n{text}\n", titles.join(", ")))?;
    Ok(list)
}
