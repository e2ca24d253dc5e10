//! `cargo xtask test`: every check, quickest first.

use std::cell::LazyCell;
use std::collections::VecDeque;
use std::sync::Mutex;
use std::thread;
use std::time::Instant;

use anyhow::{Result, anyhow, ensure};

use crate::engine_tests::{self, Suite, TestProject};
use crate::godot::Godot;
use crate::screen::Screen;
use crate::{export, files, game, library, lint, process};

/// A name, and how to run it.
type Check = (&'static str, fn() -> Result<()>);

/// These keep every core busy.
const FIRST: [Check; 4] = [
    ("lint/rustfmt", lint::rustfmt),
    ("lint/gdscript", lint::gdscript),
    ("lint/clippy", lint::clippy),
    ("rust/tests", rust_tests),
];
/// These, like most suites, wait on one core, so a second worker runs suites beside them.
const LATER: [Check; 3] = [("lint/types", lint::types), ("export", export::check), ("package", game::check)];

/// Each crate is tested in the profile that it has been built in already. Every test is in a `tests` folder, so no crate is
/// built again for tests of its own.
fn rust_tests() -> Result<()> {
    process::run(&mut process::cargo(&["test", "--locked", "--package", "xtask", "--test", "*"]))?;
    let others = ["--workspace", "--exclude", "xtask", "--exclude", "strewn-benches"];
    // The tests that read real data are marked as ignored, so that without the data they are not counted as passed.
    let has_data = ["paths", "heightmaps"].iter().all(|set| files::root().join("../shared/data").join(set).is_dir());
    let mut tests = process::cargo(&["test", "--locked", "--release", "--test", "*"]);
    process::run(tests.args(others).arg("--").args(has_data.then_some("--include-ignored")))
}

/// Prints how the check went, and gives its name if it failed.
fn failure_of(name: &str, check: impl FnOnce() -> Result<String>) -> Option<String> {
    let (start, outcome) = (Instant::now(), check());
    match &outcome {
        Ok(remark) => println!("== {name}: {remark} in {:.0} s", start.elapsed().as_secs_f32()),
        Err(error) => println!("== {name} FAILED: {error:#}"),
    }
    outcome.is_err().then(|| name.into())
}

/// Runs suites in a project of that name until `next` has no more, and gives the names of those that failed.
fn run_suites(project: &str, next: impl FnMut() -> Option<Suite>) -> Vec<String> {
    let project = LazyCell::new(|| TestProject::new(project));
    let run = |suite: &Suite| project.as_ref().map_err(|error| anyhow!("{error:#}"))?.run(suite);
    let report = |suite: Suite| failure_of(&suite.name, || Ok(format!("{} passed, 0 failed", run(&suite)?)));
    std::iter::from_fn(next).filter_map(report).collect()
}

/// Runs the checks whose names contain `only`. A failure does not stop the others.
pub fn run(only: &str) -> Result<()> {
    let suites = engine_tests::suites()?;
    let others = FIRST.iter().chain(&LATER).map(|(name, _)| *name);
    let names = Vec::from_iter(others.chain(suites.iter().map(|suite| suite.name.as_str())));
    let count = names.iter().filter(|name| name.contains(only)).count();
    ensure!(count > 0, "no check's name contains \"{only}\". They are:\n{}", names.join("\n"));

    let queue = Mutex::new(VecDeque::from_iter(suites.into_iter().filter(|suite| suite.name.contains(only))));
    let queue = || queue.lock().expect("nothing panics while it is held");
    let run_all = |checks: &[Check]| -> Vec<String> {
        let wanted = checks.iter().filter(|(name, _)| name.contains(only));
        wanted.filter_map(|(name, check)| failure_of(name, || check().map(|()| "ok".into()))).collect()
    };
    let failed = thread::scope(|scope| {
        if only.is_empty() {
            // Each build has long stretches on one core, so the library is built beside the first checks. If that
            // fails, the first check that needs it builds it again and says why.
            scope.spawn(library::build_quietly);
            // Two workers must not install these at once. A failure is reported by the checks that need them.
            drop((Godot::find(), Screen::open()));
        }
        let mut failed = run_all(&FIRST);
        // From the back, so that a rendered suite mostly has a headless one beside it.
        let second = only.is_empty().then(|| scope.spawn(|| run_suites("tests_second", || queue().pop_back())));
        failed.extend(run_all(&LATER));
        failed.extend(run_suites("tests", || queue().pop_front()));
        failed.extend(second.into_iter().flat_map(|worker| worker.join().expect("a worker panicked")));
        failed
    });
    println!("checks: {} passed, {} failed", count - failed.len(), failed.len());
    ensure!(failed.is_empty(), "these failed: {}", failed.join(", "));
    Ok(())
}
