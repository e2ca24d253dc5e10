//! The addon's project settings.

use godot::classes::ProjectSettings;
use godot::prelude::*;

/// Lists a setting, and returns its value. A setting at its `initial` value is not written to the project's file.
pub fn declare(name: &str, initial: &Variant) -> Variant {
    let mut settings = ProjectSettings::singleton();
    if !settings.has_setting(name) {
        settings.set_setting(name, initial);
    }
    settings.set_initial_value(name, initial);
    settings.set_as_basic(name, true);
    settings.get_setting_with_override(name)
}
