//! A project with the zip in it, as a user would have it, which can be run and exported.

use std::env::consts::{EXE_SUFFIX, OS};
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::engine_tests::keep_editor_settings_in;
use crate::godot::Godot;
use crate::screen::Screen;
use crate::{files, install, log, process};

/// A script error can leave Godot running for ever.
const TIME_LIMIT: Duration = Duration::from_secs(420);

/// An export preset. The exported game gets its name as an argument.
pub struct Preset {
    pub name: &'static str,
    pub is_server: bool,
    /// The lines that say which resources are exported.
    pub resources: &'static str,
    /// The include filter and the exclude filter.
    pub filters: [&'static str; 2],
}

pub struct Project<'a> {
    godot: &'a Godot,
    pub folder: PathBuf,
}

impl<'a> Project<'a> {
    /// An empty project with `zip` unzipped in it. Its main scene is the one called `name` in `tests/export`.
    pub fn new(godot: &'a Godot, zip: &Path, name: &str) -> Result<Self> {
        let project = Self { godot, folder: files::target().join("projects").join(name) };
        files::clear(&project.folder)?;
        zip::ZipArchive::new(Cursor::new(files::read(zip)?))?.extract(&project.folder)?;
        ["gd", "tscn"].iter().try_for_each(|ending| project.add_from_tests(&format!("{name}.{ending}")))?;
        let settings = format!(
            "config_version=5\n[application]\nconfig/name=\"Strewn's game\"\nrun/main_scene=\"res://{name}.tscn\"\n\
             [physics]\n3d/physics_engine=\"Jolt Physics\"\n"
        );
        files::write(&project.folder.join("project.godot"), settings)?;
        Ok(project)
    }

    pub fn add_from_tests(&self, file: &str) -> Result<()> {
        files::write(&self.folder.join(file), files::read(&files::root().join("tests/export").join(file))?)
    }

    /// What a headless Godot prints with these arguments, if it ends well with a clean log.
    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        self.clean_log(self.godot.command(&self.folder).arg("--headless").args(arguments))
    }

    /// Opens the editor on a screen for a moment. Its progress dialogs run frames, which a headless one's do not.
    pub fn open_on_screen(&self) -> Result<()> {
        let (screen, mut command) = (Screen::open()?, self.godot.command(&self.folder));
        screen.show_test(&mut command);
        self.clean_log(command.args(["--editor", "--rendering-method", "gl_compatibility", "--quit-after", "120"]))
            .map(drop)
    }

    fn clean_log(&self, command: &mut Command) -> Result<String> {
        let (printed, status) = process::capture(keep_editor_settings_in(&self.folder, command), TIME_LIMIT)?;
        // A game warns of the editor's help, unless it has a library of its own.
        let has_own = files::read_text(&self.folder.join("addons/strewn/strewn.gdextension"))?.contains(".template");
        let faults = log::faults(&printed).into_iter().filter(|fault| has_own || !fault.contains("register-docs"));
        ensure!(status.is_some_and(|status| status.success()) && faults.count() == 0, "{command:?}:\n{printed}");
        Ok(printed)
    }

    /// What a release build from `preset` prints.
    pub fn export_and_run(&self, preset: &Preset) -> Result<String> {
        let Preset { name, is_server, resources, filters: [include, exclude] } = preset;
        let template = self.godot.release_template();
        let platform = match OS {
            "windows" => "Windows Desktop",
            "macos" => "macOS",
            _ => "Linux",
        };
        let presets = format!(
            "[preset.0]\nrunnable=true\nexport_path=\"\"\nname=\"{name}\"\nplatform=\"{platform}\"\n\
             dedicated_server={is_server}\n{resources}\ninclude_filter=\"{include}\"\nexclude_filter=\"{exclude}\"\n\
             [preset.0.options]\ncustom_template/release={:?}\n",
            template.clone().unwrap_or_default()
        );
        files::write(&self.folder.join("export_presets.cfg"), presets)?;
        let folder = files::target().join("projects/exported");
        files::clear(&folder)?;
        let export = |flag, file: &str| self.run(&[flag, name, &folder.join(file).to_string_lossy()]);
        let mut game = if template.is_some() {
            let program = format!("game{EXE_SUFFIX}");
            export("--export-release", &program)?;
            Command::new(folder.join(program))
        } else {
            println!(
                "There is no release template, so the editor's program runs the exported pack. Set GODOT_TEMPLATE to one."
            );
            export("--export-pack", "game.pck")?;
            files::copy_all(&self.folder.join(install::ADDON), &folder.join(install::ADDON), "")?;
            let mut command = self.godot.command(&folder);
            command.arg("--main-pack").arg(folder.join("game.pck"));
            command
        };
        self.clean_log(game.env("GODOT_SILENCE_ROOT_WARNING", "1").current_dir(&folder).args([
            "--headless",
            "--",
            name,
        ]))
    }
}
