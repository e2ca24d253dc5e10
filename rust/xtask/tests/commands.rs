//! Installing, finding Godot, and judging its logs.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use xtask::library::Library;
use xtask::{files, install, log};

fn libraries(tags: &[&str]) -> Vec<Library> {
    tags.iter().map(|&tags| Library { tags: tags.into(), bytes: "code".into() }).collect()
}

#[test]
fn installing_again_keeps_the_users_work() {
    let project = tempfile::tempdir().unwrap();
    let path = |name: &str| project.path().join(name);
    let read = |name: &str| fs::read_to_string(path(name)).unwrap();
    files::write(&path(".godot/extension_list.cfg"), "res://other.gdextension\r\n").unwrap();
    install::assemble(&libraries(&["linux.x86_64", "linux.x86_64.template"]), project.path()).unwrap();
    fs::write(path("addons/strewn/presets/temperate.tres"), "edited").unwrap();
    fs::write(path("addons/strewn/bin/strewn.windows.x86_32.dll"), "code").unwrap();
    install::assemble(&libraries(&["linux.x86_64"]), project.path()).unwrap();

    assert_eq!(read("addons/strewn/presets/temperate.tres.1.bak"), "edited");
    assert!(!path("addons/strewn/presets/island.tres.1.bak").exists());
    assert_eq!(read(".godot/extension_list.cfg"), "res://other.gdextension\nres://addons/strewn/strewn.gdextension\n");
    let manifest = read("addons/strewn/strewn.gdextension");
    let listed = manifest.split('"').filter(|text| text.starts_with("bin/"));
    assert_eq!(listed.map(|name| read(&format!("addons/strewn/{name}"))).collect::<Vec<_>>(), ["code"; 2]);
    assert!(manifest.contains("windows.x86_32 = "));
    assert!(install::assemble(&[], &files::root()).is_err());
}

#[test]
fn the_zip_holds_the_addon_and_what_the_guide_names() {
    let folder = tempfile::tempdir().unwrap();
    let built = libraries(&["linux.x86_64", "windows.x86_64", "windows.x86_64.template", "macos"]);
    let path = xtask::package::write(&built, folder.path()).unwrap();
    let mut zip = zip::ZipArchive::new(fs::File::open(path).unwrap()).unwrap();
    let pages = ["getting-started", "first-game"].map(|page| files::root().join(format!("docs/{page}.md")));
    let guide = pages.map(|page| fs::read_to_string(page).unwrap()).concat();
    let named: Vec<_> = guide.split('`').filter_map(|code| code.strip_prefix("res://addons/")).collect();
    assert!(named.len() >= 4);
    for name in named.into_iter().chain(["strewn/strewn.gdextension"]) {
        assert!(zip.index_for_name(&format!("addons/{name}")).is_some(), "{name}");
    }
    let mut text =
        |name: &str| std::io::read_to_string(zip.by_name(&format!("addons/strewn/{name}")).unwrap()).unwrap();
    let manifest = text("strewn.gdextension");
    let paths: Vec<_> = manifest.split('"').filter(|own| own.contains('/')).collect();
    assert!(paths.iter().all(|path| !text(path).is_empty()));
    assert_eq!(paths.iter().filter(|path| path.starts_with("bin/")).count(), built.len());
    assert!(manifest.contains("\nwindows.x86_64.template = \"bin/strewn.windows.x86_64.template.dll\"\n"));
    let licences = text("THIRD_PARTY_LICENSES.txt");
    assert!(["godot-core v0.5", "MPL-2.0", "==== glam", "Apache License"].iter().all(|own| licences.contains(own)));
    assert!(!licences.contains("clap") && text("LICENSE").contains("MIT"));
}

#[test]
fn installing_gives_the_same_files_as_the_zip() {
    let ([installed, unzipped], built) = ([(); 2].map(|()| tempfile::tempdir().unwrap()), libraries(&["linux.x86_64"]));
    install::assemble_for_users(&built, installed.path()).unwrap();
    let path = xtask::package::write(&built, unzipped.path()).unwrap();
    zip::ZipArchive::new(fs::File::open(path).unwrap()).unwrap().extract(unzipped.path()).unwrap();
    let [installed, unzipped] = [&installed, &unzipped].map(|project| {
        let addon = project.path().join(install::ADDON);
        Vec::from_iter(
            files::list(&addon, "").unwrap().into_iter().map(|own| (fs::read(addon.join(&own)).unwrap(), own)),
        )
    });
    assert!(installed == unzipped && installed.iter().any(|(_, file)| file.ends_with("example/hills.png")));
}

/// Or a whole run of the checks would compile them, and all that depends on them, twice.
#[test]
fn the_tests_give_the_librarys_dependencies_no_more_features() {
    let crates = |choice: &str| {
        let mut tree = Command::new(env!("CARGO"));
        tree.current_dir(files::root()).args(["tree", "--locked", "--no-dedupe", "--prefix=none", "--format={p} {f}"]);
        let listed = String::from_utf8(tree.args(choice.split(' ')).output().unwrap().stdout).unwrap();
        BTreeSet::from_iter(listed.lines().map(String::from))
    };
    let library = crates("--edges=normal,no-proc-macro --package=strewn-godot --package=strewn-cli");
    let tests = crates("--edges=normal,dev,no-proc-macro --workspace --exclude=xtask --exclude=strewn-benches");
    assert!(library.len() > 50);
    assert_eq!(Vec::from_iter(library.difference(&tests)), [""; 0]);
}

#[test]
fn no_test_is_in_a_crates_source_where_the_checks_would_miss_it() {
    let crates = files::root().join("rust");
    for file in files::list(&crates, "tests").unwrap().iter().filter(|file| file.extension() == Some("rs".as_ref())) {
        assert!(!files::read_text(&crates.join(file)).unwrap().contains("#[test]"), "{}", file.display());
    }
}

#[test]
fn the_table_of_properties_is_up_to_date() {
    let page = fs::read_to_string(files::root().join(xtask::reference::PAGE)).unwrap();
    assert!(page == xtask::reference::text().unwrap(), "run `cargo xtask reference`");
}

/// The Asset Library leaves out a zip's root folder if every entry is in it.
#[test]
fn the_zip_installs_in_addons_by_hand_and_from_the_asset_library() {
    let folder = tempfile::tempdir().unwrap();
    let path = xtask::package::write(&libraries(&["linux.x86_64"]), folder.path()).unwrap();
    let unzipped = folder.path().join("project");
    zip::ZipArchive::new(fs::File::open(path).unwrap()).unwrap().extract(&unzipped).unwrap();
    assert!(unzipped.join("addons/strewn/strewn.gdextension").is_file());
    assert_eq!(fs::read_dir(&unzipped).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn godot_comes_from_the_variable_then_path_then_the_cache() {
    use std::os::unix::fs::PermissionsExt;

    let home = tempfile::tempdir().unwrap();
    let path = |name: &str| home.path().join(name);
    for (name, version) in
        [("named", "4.6.3"), ("new/godot", "4.4.stable"), ("old/godot", "3.6.1"), ("cache/godot-debian/godot", "4.6.3")]
    {
        files::write(&path(name), format!("#!/bin/sh\necho {version}\n")).unwrap();
        fs::set_permissions(path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let find = |named: Option<&str>, folder: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
        command.arg("godot").env("STREWN_CACHE", path("cache")).env("PATH", path(folder));
        let output = command.env("GODOT", named.map(path).unwrap_or_default()).output().unwrap();
        let text = String::from_utf8(if output.status.success() { output.stdout } else { output.stderr }).unwrap();
        (output.status.success(), text)
    };
    let found = |name: &str| (true, format!("{}\n", path(name).display()));
    assert_eq!(find(Some("named"), "new"), found("named"));
    assert_eq!(find(None, "new"), found("new/godot"));
    assert_eq!(find(None, "old"), found("cache/godot-debian/godot"));
    assert!(matches!(find(Some("missing"), "new"), (false, error) if error.contains("GODOT is set to")));
    assert!(matches!(find(Some("old/godot"), "new"), (false, error) if error.contains("it is Godot 3.6")));
}

#[test]
fn a_log_passes_only_with_a_closing_line_and_exactly_the_expected_errors() {
    assert_eq!(log::passed("ok a\n3 passed, 0 failed\n"), Some(3));
    assert!(["ok a\n", "0 passed, 0 failed", "3 passed, 10 failed"].iter().all(|log| log::passed(log).is_none()));
    assert!(log::faults("EXPECT ERROR: too big\nERROR: size is too big\n   at: here\n").is_empty());
    for bad in [
        "SCRIPT ERROR: Invalid call",
        "WARNING: ObjectDB instances leaked at exit",
        "thread 'strewn-worker' panicked at",
        "EXPECT ERROR: too big\n",
        "EXPECT ERROR: too big\nERROR: too big\nERROR: too big\n",
    ] {
        assert_eq!(log::faults(bad).len(), 1, "{bad}");
    }
}
