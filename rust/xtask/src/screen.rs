//! A screen for Godot to draw on, when the machine has none.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::system;

/// Whether a window can be opened as things are.
pub fn has_display() -> bool {
    let set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    !cfg!(target_os = "linux") || set("DISPLAY") || set("WAYLAND_DISPLAY")
}

/// The machine's own display, or an Xvfb that lasts as long as this does.
pub struct Screen(Option<(Child, String)>);

impl Screen {
    pub fn open() -> Result<Self> {
        if has_display() {
            return Ok(Self(None));
        }
        system::need_programs(&[("Xvfb", "xvfb")])?;
        let mut server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .context("cannot start Xvfb")?;
        // It prints the number of a free display once it is ready.
        let mut number = String::new();
        let read = BufReader::new(server.stdout.take().expect("piped")).read_line(&mut number);
        let screen = Self(Some((server, format!(":{}", number.trim()))));
        ensure!(read? > 0, "Xvfb stopped before it opened a display");
        Ok(screen)
    }

    /// Points a Godot command at this screen.
    pub fn show(&self, command: &mut Command) {
        command.args(["--audio-driver", "Dummy"]);
        if let Some((_, display)) = &self.0 {
            command.env("DISPLAY", display);
        }
    }

    /// The same for a test. It draws few frames, so Mesa's software renderer would spend most of it optimising shaders.
    pub fn show_test(&self, command: &mut Command) {
        self.show(command.env("GALLIVM_PERF", "nopt"));
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        if let Some((server, _)) = &mut self.0 {
            // If it has already gone, there is nothing to do.
            drop(server.kill().and_then(|()| server.wait()));
        }
    }
}
