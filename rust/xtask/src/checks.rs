//! `cargo xtask test`: every check, quickest first.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::engine_tests::Check;
use crate::godot::Godot;
use crate::screen::Screen;
use crate::{engine_tests, export, files, game, library, lint, process};

/// Suites mostly wait on one core, so in a whole run those whose names have these go beside the rest.
const ASIDE: [&str; 3] = ["engine/editor", "/mobile", "/gl_compatibility"];
/// Each suite has a limit of its own, so this one need only end a hang in cargo.
const ASIDE_TIME_LIMIT: Duration = Duration::from_secs(3600);

/// In a process of their own, whose output is kept until it ends.
fn run_aside(only: &str) -> Result<String> {
    let (printed, status) = process::capture(&mut process::cargo(&["xtask", "test", only]), ASIDE_TIME_LIMIT)?;
    ensure!(status.is_some_and(|status| status.success()), "{printed}");
    Ok(printed.lines().rfind(|line| line.starts_with("checks:")).unwrap_or_default().into())
}

/// Each crate is tested in the profile that it has been built in already.
fn rust_tests() -> Result<()> {
    process::run(&mut process::cargo(&["test", "--locked", "--package", "xtask"]))?;
    let others = ["--workspace", "--exclude", "xtask", "--exclude", "strewn-benches"];
    // The tests that read real data are marked as ignored, so that without the data they are not counted as passed.
    let has_data = ["paths", "heightmaps"].iter().all(|set| files::root().join("../shared/data").join(set).is_dir());
    let mut tests = process::cargo(&["test", "--locked", "--release"]);
    process::run(tests.args(others).arg("--").args(has_data.then_some("--include-ignored")))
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
    checks.extend(engine_tests::checks(if ASIDE.contains(&only) { "tests_aside" } else { "tests" })?);
    let names: Vec<_> = checks.iter().map(|(name, _)| name.as_str()).collect();
    ensure!(
        names.iter().any(|name| name.contains(only)),
        "no check's name contains \"{only}\". They are:\n{}",
        names.join("\n")
    );

    // Each build has long stretches on one core, so the library is built beside the first checks. If that fails, the
    // first check that needs it builds it again and says why.
    let building = only.is_empty().then(|| std::thread::spawn(library::build_quietly));
    if only.is_empty() {
        // Two processes must not get these at once. A failure is reported by the checks that need them.
        drop((Godot::find(), Screen::open()));
    }
    let (mut passed, mut failed, mut aside) = (0, Vec::new(), None);
    for (name, check) in checks.iter().filter(|(name, _)| name.contains(only)) {
        if only.is_empty() && ASIDE.iter().any(|own| name.contains(own)) {
            continue;
        } else if only.is_empty() && name == "lint/types" {
            aside = Some(std::thread::spawn(|| ASIDE.map(run_aside)));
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
    let outcomes = aside.map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
    for (name, outcome) in ASIDE.into_iter().zip(outcomes.into_iter().flatten()) {
        match outcome {
            Ok(count) => {
                println!("== {name}\n{count}");
                passed += 1;
            }
            Err(error) => {
                println!("== {name}\nFAILED: {error:#}");
                failed.push(name);
            }
        }
    }
    drop(building.map(std::thread::JoinHandle::join));
    println!("checks: {passed} passed, {} failed", failed.len());
    ensure!(failed.is_empty(), "these failed: {}", failed.join(", "));
    Ok(())
}
