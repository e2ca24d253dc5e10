//! `cargo xtask test`: every check, quickest first.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::{engine_tests, export, game, library, lint, process};

/// A check's name, and how to run it.
pub(crate) type Check = (String, Box<dyn Fn() -> Result<()>>);

/// How the names of the editor's suites start.
const EDITOR: &str = "engine/editor";
const EDITOR_TIME_LIMIT: Duration = Duration::from_secs(1200);

/// In a process of their own, whose output is kept until it ends.
fn editor_suites() -> Result<()> {
    let (printed, status) = process::capture(&mut process::cargo(&["xtask", "test", EDITOR]), EDITOR_TIME_LIMIT)?;
    ensure!(status.is_some_and(|status| status.success()), "{printed}");
    println!("{EDITOR}: {}", printed.lines().rfind(|line| line.starts_with("checks:")).unwrap_or_default());
    Ok(())
}

/// Each crate is tested in the profile that it has been built in already.
fn rust_tests() -> Result<()> {
    process::run(&mut process::cargo(&["test", "--locked", "--package", "xtask"]))?;
    let others = ["--workspace", "--exclude", "xtask", "--exclude", "strewn-benches"];
    process::run(process::cargo(&["test", "--locked", "--release"]).args(others))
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
        ("package".into(), Box::new(game::check)),
    ];
    checks.extend(engine_tests::checks(if only == EDITOR { "editor_tests" } else { "tests" })?);
    let names: Vec<_> = checks.iter().map(|(name, _)| name.as_str()).collect();
    ensure!(
        names.iter().any(|name| name.contains(only)),
        "no check's name contains \"{only}\". They are:\n{}",
        names.join("\n")
    );

    // Each build has long stretches on one core, so the library is built beside the first checks. If that fails, the
    // first check that needs it builds it again and says why.
    let building = only.is_empty().then(|| std::thread::spawn(library::build_quietly));
    let (mut passed, mut failed, mut editor) = (0, Vec::new(), None);
    for (name, check) in checks.iter().filter(|(name, _)| name.contains(only)) {
        // The editor's suites mostly wait on one core, as do the checks that follow the Rust tests.
        if only.is_empty() && name.starts_with(EDITOR) {
            continue;
        } else if only.is_empty() && name == "lint/types" {
            editor.get_or_insert_with(|| std::thread::spawn(editor_suites));
        }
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
    match editor.map(|thread| thread.join().unwrap_or_else(|_| Err(anyhow::anyhow!("their thread panicked")))) {
        Some(Ok(())) => passed += 1,
        Some(Err(error)) => {
            println!("== {EDITOR}\nFAILED: {error:#}");
            failed.push(EDITOR);
        }
        None => {}
    }
    drop(building.map(std::thread::JoinHandle::join));
    println!("checks: {passed} passed, {} failed", failed.len());
    ensure!(failed.is_empty(), "these failed: {}", failed.join(", "));
    Ok(())
}
