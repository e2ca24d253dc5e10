//! The export plugin, which gives an exported game and a dedicated server the editor's world.
//!
//! Godot offers each file that the preset exports. `packer` adds what Godot would leave out or degrade, and `server`
//! keeps what a dedicated server's export would strip.

pub mod height_loader;
mod packer;
mod preset;
mod server;
mod uses;

use godot::classes::{EditorExportPlatform, EditorExportPlugin, IEditorExportPlugin};
use godot::prelude::*;

use packer::Packer;
use preset::Preset;
use server::ServerStripper;

/// The preset's option that lists files which are only drawn.
const ART_FILTER: &str = "strewn/art_filter";

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorExportPlugin)]
pub struct StrewnExport {
    packer: Option<Packer>,
    stripper: Option<ServerStripper>,
    base: Base<EditorExportPlugin>,
}

impl StrewnExport {
    fn add_packed_files(&mut self) {
        for (path, bytes) in self.packer.as_mut().map(Packer::take_files).unwrap_or_default() {
            self.base_mut().add_file(&path, &bytes, false);
        }
    }
}

#[godot_api]
impl IEditorExportPlugin for StrewnExport {
    /// Godot asks plugins in the order of their names, and this one must come before its own "DedicatedServer".
    fn get_name(&self) -> GString {
        "Addon Strewn".into()
    }

    fn supports_platform(&self, _platform: Option<Gd<EditorExportPlatform>>) -> bool {
        true
    }

    fn get_export_options(&self, _platform: Option<Gd<EditorExportPlatform>>) -> Array<AnyDictionary> {
        let property = vdict! { "name" => ART_FILTER, "type" => VariantType::STRING.ord() };
        let option = vdict! { "option" => &property, "default_value" => "" };
        [option.upcast_any_dictionary()].into_iter().collect()
    }

    fn export_begin(&mut self, _features: PackedStringArray, _is_debug: bool, _path: GString, _flags: u32) {
        let art_filter = self.base().get_option(ART_FILTER).try_to().unwrap_or_default();
        let preset = self.base().get_export_preset().map(|preset| Preset::new(preset, art_filter));
        self.stripper = preset.clone().filter(Preset::can_strip).map(ServerStripper::new);
        self.packer = preset.map(Packer::new);
        self.add_packed_files();
    }

    fn export_file(&mut self, path: GString, _type: GString, _features: PackedStringArray) {
        let is_for_the_editor =
            super::scripts::addon_folder().is_some_and(|own| path.get_base_dir() == own.path_join("editor"));
        if is_for_the_editor || self.packer.as_mut().is_some_and(|packer| packer.takes_over(&path)) {
            self.base_mut().skip();
        }
        self.add_packed_files();
    }

    fn export_end(&mut self) {
        (self.packer, self.stripper) = (None, None);
    }

    fn begin_customize_scenes(&self, _platform: Option<Gd<EditorExportPlatform>>, _tags: PackedStringArray) -> bool {
        self.stripper.is_some()
    }

    fn begin_customize_resources(&self, _platform: Option<Gd<EditorExportPlatform>>, _tags: PackedStringArray) -> bool {
        self.stripper.is_some()
    }

    fn customize_scene(&mut self, _scene: Gd<Node>, path: GString) -> Option<Gd<Node>> {
        self.stripper.as_mut()?.start_file(path);
        None
    }

    fn customize_resource(&mut self, resource: Gd<Resource>, path: GString) -> Option<Gd<Resource>> {
        let stripper = self.stripper.as_mut()?;
        if !path.is_empty() {
            stripper.start_file(path);
        }
        stripper.replacement(resource)
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        self.stripper.as_ref().map_or(0, ServerStripper::cache_key)
    }
}
