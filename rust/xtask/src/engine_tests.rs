//! Runs each GDScript suite under `tests/engine` in a real Godot. A suite's folder says how it is run.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};

use crate::godot::Godot;
use crate::screen::Screen;
use crate::{files, install, log, process};

/// A script error can leave Godot running for ever. No one test takes nearly this long, even on one busy core.
const TIME_LIMIT: Duration = Duration::from_secs(600);

/// A rendered suite runs only on Forward+, unless it has this list of the tests that Mobile and Compatibility run too.
const ON_EVERY_RENDERER: &str = "const ON_EVERY_RENDERER";

#[derive(Clone, Copy)]
enum Mode {
    Headless {
        physics: &'static str,
        /// Whether physics runs on a thread of its own.
        is_threaded: bool,
    },
    /// Headless, with drawing turned off as on a dedicated server.
    Server,
    Rendered {
        method: &'static str,
    },
    /// The editor makes no thumbnails without a screen.
    Editor {
        on_screen: bool,
    },
}

impl Mode {
    fn is_other_renderer(self) -> bool {
        matches!(self, Self::Rendered { method } if method != "forward_plus")
    }
}

const JOLT: Mode = Mode::Headless { physics: "Jolt Physics", is_threaded: false };

/// A folder, a name for the way that it is run, and that way.
const RUNS: [(&str, &str, Mode); 11] = [
    ("headless", "", JOLT),
    ("physics", "/jolt", JOLT),
    ("physics", "/godot_physics", Mode::Headless { physics: "GodotPhysics3D", is_threaded: false }),
    ("physics_thread", "/jolt", Mode::Headless { physics: "Jolt Physics", is_threaded: true }),
    ("physics_thread", "/godot_physics", Mode::Headless { physics: "GodotPhysics3D", is_threaded: true }),
    ("server", "", Mode::Server),
    ("rendered", "/forward_plus", Mode::Rendered { method: "forward_plus" }),
    ("rendered", "/mobile", Mode::Rendered { method: "mobile" }),
    ("rendered", "/gl_compatibility", Mode::Rendered { method: "gl_compatibility" }),
    ("editor", "", Mode::Editor { on_screen: false }),
    ("editor_on_screen", "", Mode::Editor { on_screen: true }),
];

/// A script of tests, and one way of running it.
pub(crate) struct Suite {
    pub name: String,
    /// Its path in `tests/engine`.
    script: String,
    mode: Mode,
}

/// One for each script and each way of running it, the headless ones first.
pub(crate) fn suites() -> Result<Vec<Suite>> {
    let (root, mut all) = (files::root().join("tests/engine"), Vec::new());
    for (folder, way, mode) in RUNS {
        for file in files::list(&root.join(folder), "")? {
            let script = format!("{folder}/{}", file.display());
            let Some(stem) = script.strip_suffix(".gd") else { continue };
            if !mode.is_other_renderer() || files::read_text(&root.join(&script))?.contains(ON_EVERY_RENDERER) {
                all.push(Suite { name: format!("engine/{stem}{way}"), script, mode });
            }
        }
    }
    Ok(all)
}

/// A copy of the demo with the tests in it. It runs one suite at a time.
pub(crate) struct TestProject {
    godot: Godot,
    project: PathBuf,
}

impl TestProject {
    pub fn new(name: &str) -> Result<Self> {
        let (godot, project) = (Godot::find()?, install::copy_of_the_demo(name)?);
        files::copy_all(&files::root().join("tests/engine"), &project.join("tests"), "")?;
        files::copy_all(&files::root().join("tests/released"), &project.join("released"), "")?;
        files::copy_all(&files::root().join("docs"), &project.join("docs"), "images")?;
        Ok(Self { godot, project })
    }

    /// The demo's settings without its demand for types, and with the runner in place of the island.
    fn configure(&self, mode: Mode) -> Result<()> {
        let settings = files::read_text(&files::root().join("godot_project/project.godot"))?;
        // No suite draws with MSAA, but Godot would compile each pipeline for it too.
        let is_kept = |line: &&str| !line.starts_with("gdscript/warnings/") && !line.contains("/msaa_3d=");
        let kept: Vec<_> = settings.lines().filter(is_kept).collect();
        // The editor would open a main scene, and so start a second runner.
        let main_scene = if let Mode::Editor { .. } = mode { "" } else { "res://tests/runner.tscn" };
        let mut settings = kept.join("\n").replace("res://island.tscn", main_scene);
        match mode {
            Mode::Headless { physics, is_threaded } => {
                settings = settings.replace("Jolt Physics", physics);
                settings += &format!("\n[physics]\n3d/run_on_separate_thread={is_threaded}\n");
            }
            Mode::Server => settings += "\n[strewn]\ndrawing/enabled=false\n",
            Mode::Rendered { .. } => {}
            Mode::Editor { .. } => {
                settings += "\n[editor_plugins]\nenabled=PackedStringArray(\"res://tests/plugin.cfg\")\n";
                // A software renderer would spend most of a suite on the 3D view's pixels.
                settings += "\n[rendering]\nscaling_3d/scale=0.25\n";
            }
        }
        files::write(&self.project.join("project.godot"), settings)
    }

    /// Gives the number of tests that passed.
    pub fn run(&self, suite: &Suite) -> Result<usize> {
        let (mode, mut command) = (suite.mode, self.godot.command(&self.project));
        self.configure(mode)?;
        // Two suites may run at once, so each project has its own user folder.
        keep_editor_settings_in(&self.project, &mut command);
        let screen =
            matches!(mode, Mode::Rendered { .. } | Mode::Editor { on_screen: true }).then(Screen::open).transpose()?;
        screen.iter().for_each(|screen| screen.show_test(&mut command));
        match mode {
            // Physics then runs as fast as it can, one tick a frame.
            Mode::Headless { .. } | Mode::Server => command.args(["--headless", "--fixed-fps", "60"]),
            Mode::Rendered { method } => command.args(["--rendering-method", method, "--resolution", "320x240"]),
            Mode::Editor { on_screen } => {
                // The editor would reopen the scenes of the suite before.
                files::clear(&self.project.join(".godot/editor"))?;
                let display: &[&str] =
                    if on_screen { &["--rendering-method", "gl_compatibility"] } else { &["--headless"] };
                command.args(display).arg("--editor")
            }
        };
        command.args(["--", &format!("res://tests/{}", suite.script)]);
        command.args(mode.is_other_renderer().then_some("--other-renderer"));

        let (printed, status) = process::capture(&mut command, TIME_LIMIT)?;
        let mut faults = log::faults(&printed);
        match status {
            None => faults.push(format!("it was stopped after {} s with no test finished", TIME_LIMIT.as_secs())),
            Some(status) if !status.success() => faults.push(format!("Godot ended with {status}")),
            Some(_) => {}
        }
        match log::passed(&printed) {
            Some(count) if faults.is_empty() => Ok(count),
            Some(_) => bail!("{printed}\n{}", faults.join("\n")),
            None => bail!("{printed}\n{}\nthe suite did not end with every test passed", faults.join("\n")),
        }
    }
}

/// Keeps the editor away from the developer's own settings, on the systems where that can be done.
pub(crate) fn keep_editor_settings_in<'a>(
    project: &Path,
    command: &'a mut std::process::Command,
) -> &'a mut std::process::Command {
    command.envs(["XDG_CONFIG_HOME", "XDG_DATA_HOME", "APPDATA"].map(|name| (name, project.join(".home"))))
}
