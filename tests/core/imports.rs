//! Imports only go down: no crate's top-level modules use each other in a cycle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

fn entries(folder: &Path) -> impl Iterator<Item = std::path::PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

/// The code of a file, or of all files in a folder, without comments.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return entries(path).map(|path| code(&path)).collect();
    }
    fs::read_to_string(path).unwrap().lines().map(|line| line.split("//").next().unwrap().to_owned() + "\n").collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// The first name of each path that starts with `crate::`.
fn imports(code: &str) -> impl Iterator<Item = &str> {
    code.split("crate::").skip(1).flat_map(|rest| {
        let paths =
            rest.strip_prefix('{').map_or(vec![rest], |group| group.split(';').next().unwrap().split(',').collect());
        paths.into_iter().filter_map(|path| words(path).next())
    })
}

#[test]
fn no_modules_import_each_other_in_a_cycle() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../rust");
    let crates = entries(&folder).map(|path| path.join("src"));
    // The macros' paths are in the code that they generate for another crate.
    for source in crates.filter(|source| !source.ends_with("macros/src")) {
        let mut modules: BTreeMap<_, _> = entries(&source)
            .map(|path| (path.file_stem().unwrap().to_str().unwrap().to_owned(), code(&path)))
            .collect();
        let root = ["lib", "main"].map(|name| modules.remove(name).unwrap_or_default()).concat();
        let exports =
            root.split("pub use ").skip(1).map(|rest| words(rest.split(';').next().unwrap()).collect::<Vec<_>>());
        let mut owners: BTreeMap<&str, &str> =
            exports.flat_map(|path| path.clone().into_iter().map(move |name| (name, path[0]))).collect();
        owners.extend(modules.keys().map(|name| (&**name, &**name)));
        let used = |code| imports(code).filter_map(|name| owners.get(name).copied()).collect::<BTreeSet<_>>();
        let mut left: BTreeMap<&str, _> = modules.iter().map(|(name, code)| (&**name, used(code))).collect();
        while let Some(leaf) =
            left.keys().copied().find(|name| left[name].iter().all(|own| own == name || !left.contains_key(own)))
        {
            left.remove(leaf);
        }
        assert!(left.is_empty(), "in {}, these are in a cycle or use one: {left:?}", source.display());
    }
}
