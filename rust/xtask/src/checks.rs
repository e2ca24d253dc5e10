//! `cargo xtask test`: every check, quickest first.

use std::time::Instant;

use anyhow::{Result, ensure};

use crate::{engine_tests, export, game, install, lint, process};

/// A check's name, and how to run it.
pub(crate) type Check = (String, Box<dyn Fn() -> Result<()>>);

fn rust_tests() -> Result<()> {
    // The extension is tested in the engine. Leaving it out here saves building gdext a third time.
    process::run(&mut process::cargo(&["test", "--locked", "--workspace", "--exclude", "strewn-godot"]))
}

/// Runs the checks whose names contain `only`. A failure does not stop the others.
pub fn run(only: &str) -> Result<()> {
    let mut checks: Vec<Check> = vec![
        ("lint/rustfmt".into(), Box::new(lint::rustfmt)),
        ("lint/gdscript".into(), Box::new(lint::gdscript)),
        ("lint/clippy".into(), Box::new(lint::clippy)),
        ("rust/tests".into(), Box::new(rust_tests)),
        ("lint/types".into(), Box::new(lint::types)),
        ("export".into(), Box::new(export::check)),
        ("game".into(), Box::new(game::check)),
    ];
    checks.extend(engine_tests::checks()?);
    let names: Vec<_> = checks.iter().map(|(name, _)| name.as_str()).collect();
    ensure!(
        names.iter().any(|name| name.contains(only)),
        "no check's name contains \"{only}\". They are:\n{}",
        names.join("\n")
    );

    // Each build has long stretches on one core, so the library is built beside the first checks. If that fails, the
    // first check that needs it builds it again and says why.
    let library = only.is_empty().then(|| std::thread::spawn(install::build_quietly));
    let (mut passed, mut failed) = (0, Vec::new());
    for (name, check) in checks.iter().filter(|(name, _)| name.contains(only)) {
        println!("== {name}");
        let start = Instant::now();
        match check() {
            Ok(()) => {
                println!("ok in {:.0} s", start.elapsed().as_secs_f32());
                passed += 1;
            }
            Err(error) => {
                println!("FAILED: {error:#}");
                failed.push(name.as_str());
            }
        }
    }
    drop(library.map(std::thread::JoinHandle::join));
    println!("checks: {passed} passed, {} failed", failed.len());
    ensure!(failed.is_empty(), "these failed: {}", failed.join(", "));
    Ok(())
}
