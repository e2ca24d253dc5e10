//! Runs each GDScript suite under `tests/engine` in a real Godot. A suite's folder says how it is run.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, bail};

use crate::godot::Godot;
use crate::screen::Screen;
use crate::{files, install, log, process};

/// A check's name, and how to run it.
pub(crate) type Check = (String, Box<dyn Fn() -> Result<()>>);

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

/// What all the suites share. It is made when the first one runs.
struct Lab {
    godot: Godot,
    project: PathBuf,
}

/// One check for each suite and each way of running it, in a copy of the demo that has that name.
pub fn checks(project: &'static str) -> Result<Vec<Check>> {
    let lab = Rc::new(OnceCell::new());
    let mut checks: Vec<Check> = Vec::new();
    for (folder, way, mode) in RUNS {
        for file in files::list(&files::root().join("tests/engine").join(folder), "")? {
            let Some(suite) = file.to_string_lossy().strip_suffix(".gd").map(|stem| format!("{folder}/{stem}")) else {
                continue;
            };
            if matches!(mode, Mode::Rendered { method } if method != "forward_plus")
                && !files::read_text(&files::root().join(format!("tests/engine/{suite}.gd")))?
                    .contains(ON_EVERY_RENDERER)
            {
                continue;
            }
            let lab = lab.clone();
            let name = format!("engine/{suite}{way}");
            let check = move || match lab.get_or_init(|| Lab::new(project)) {
                Ok(lab) => lab.run(&suite, mode),
                Err(error) => bail!("{error:#}"),
            };
            checks.push((name, Box::new(check)));
        }
    }
    Ok(checks)
}

impl Lab {
    fn new(project: &str) -> Result<Self> {
        let (godot, project) = (Godot::find()?, install::copy_of_the_demo(project)?);
        files::copy_all(&files::root().join("tests/engine"), &project.join("tests"), "")?;
        files::copy_all(&files::root().join("tests/released"), &project.join("released"), "")?;
        files::copy_all(&files::root().join("docs"), &project.join("docs"), "images")?;
        Ok(Self { godot, project })
    }

    /// The demo's settings without its demand for types, and with the runner in place of the island.
    fn configure(&self, mode: Mode) -> Result<()> {
        let settings = files::read_text(&files::root().join("godot_project/project.godot"))?;
        let kept: Vec<_> = settings.lines().filter(|line| !line.starts_with("gdscript/warnings/")).collect();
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
                settings += "\n[editor_plugins]\nenabled=PackedStringArray(\"res://tests/plugin.cfg\")\n"
            }
        }
        files::write(&self.project.join("project.godot"), settings)
    }

    fn run(&self, suite: &str, mode: Mode) -> Result<()> {
        self.configure(mode)?;
        let mut command = self.godot.command(&self.project);
        let screen =
            matches!(mode, Mode::Rendered { .. } | Mode::Editor { on_screen: true }).then(Screen::open).transpose()?;
        screen.iter().for_each(|screen| screen.show_test(&mut command));
        match mode {
            // Physics then runs as fast as it can, one tick a frame.
            Mode::Headless { .. } | Mode::Server => command.args(["--headless", "--fixed-fps", "60"]),
            // Two of these may run at once, so each project has its own user folder.
            Mode::Rendered { method } => keep_editor_settings_in(
                &self.project,
                command.args(["--rendering-method", method, "--resolution", "320x240"]),
            ),
            Mode::Editor { on_screen } => {
                // The editor would reopen the scenes of the suite before.
                files::clear(&self.project.join(".godot/editor"))?;
                let display: &[&str] =
                    if on_screen { &["--rendering-method", "gl_compatibility"] } else { &["--headless"] };
                keep_editor_settings_in(&self.project, command.args(display).arg("--editor"))
            }
        };
        command.args(["--", &format!("res://tests/{suite}.gd")]);
        command
            .args(matches!(mode, Mode::Rendered { method } if method != "forward_plus").then_some("--other-renderer"));

        let (printed, status) = process::capture(&mut command, TIME_LIMIT)?;
        let mut faults = log::faults(&printed);
        match status {
            None => faults.push(format!("it was stopped after {} s with no test finished", TIME_LIMIT.as_secs())),
            Some(status) if !status.success() => faults.push(format!("Godot ended with {status}")),
            Some(_) => {}
        }
        match log::passed(&printed) {
            Some(count) if faults.is_empty() => println!("{count} passed, 0 failed"),
            Some(_) => bail!("{printed}\n{}", faults.join("\n")),
            None => bail!("{printed}\n{}\nthe suite did not end with every test passed", faults.join("\n")),
        }
        Ok(())
    }
}

/// Keeps the editor away from the developer's own settings, on the systems where that can be done.
pub(crate) fn keep_editor_settings_in<'a>(
    project: &Path,
    command: &'a mut std::process::Command,
) -> &'a mut std::process::Command {
    command.envs(["XDG_CONFIG_HOME", "XDG_DATA_HOME", "APPDATA"].map(|name| (name, project.join(".home"))))
}
