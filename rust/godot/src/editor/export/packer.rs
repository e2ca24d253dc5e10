//! Picks the source files that an export needs beside Godot's own.
//!
//! | File | It is packed |
//! |---|---|
//! | A raw or TIFF heightmap | Whenever the preset exports it. |
//! | Whatever a `file` property names | With the scene or resource that names it, unless the preset excludes it. |
//! | A YAML world file or ruins config | As a resource would be. Godot exports no YAML by itself. |
//! | The source of an imported image | Unless its import is exact, or it is art. A script may make a map of any other. |

use std::collections::{BTreeMap, BTreeSet};

use godot::classes::{ConfigFile, FileAccess, Image, ResourceLoader, Texture2D, image::Format};
use godot::prelude::*;
use strewn_ruins::Config;
use strewn_scatter::terrain::{is_grey, read_channel};

use super::height_loader::is_height_file;
use super::preset::{Preset, project_files};
use super::uses::{Holder, Uses};
use crate::sources::images::{self, extension};
use crate::sources::{self, exported_source_path, exported_uid_path, path_of};

/// An image file of up to this size costs too little to be worth judging. Most masks are smaller, and most art is larger.
const SMALL_IMAGE_BYTES: usize = 256 << 10;

pub struct Packer {
    preset: Preset,
    /// The paths that are in the export already, whether the packer or Godot added them.
    taken: BTreeSet<GString>,
    /// Each file that is yet to be given to Godot, with its path in the export.
    files: Vec<(GString, PackedByteArray)>,
    /// For each imported image that some resource holds, whether every holder only draws the image. Filled on first use.
    drawn_only: Option<BTreeMap<GString, bool>>,
}

/// Whether Godot exports an import of the file in its place.
fn is_replaced_by_import(path: &GString) -> bool {
    let mut settings = ConfigFile::new_gd();
    sources::is_imported(path)
        && settings.load(&format!("{path}.import")) == godot::global::Error::OK
        && !["keep", "skip"].contains(&settings.get_value("remap", "importer").to_string().as_str())
}

/// Whether Godot saved the file, so that it can hold Strewn's resources.
fn is_saved_resource(path: &GString) -> bool {
    ["tscn", "scn", "tres", "res"].contains(&extension(path).as_str())
}

/// Whether the file is a world file or a ruins config. A project's other YAML files may be private.
fn is_strewn_yaml(path: &GString) -> bool {
    let is_short = |file: &Gd<FileAccess>| file.get_length() <= Config::MOST_BYTES as u64;
    if !["yaml", "yml"].contains(&extension(path).as_str()) || !sources::open(path).is_ok_and(|file| is_short(&file)) {
        return false;
    }
    let bytes = FileAccess::get_file_as_bytes(path);
    let is_config = |preset| Config::parse(bytes.as_slice(), preset, 0).is_ok();
    strewn_kits::rooms::World::parse(bytes.as_slice()).is_ok() || is_config(strewn_ruins::Preset::Quick)
}

/// Whether the game can get the pixels of the image file at `path` from its import.
fn is_import_exact(path: &GString, bytes: &PackedByteArray) -> bool {
    let Some(resource) = ResourceLoader::singleton().load(path) else { return false };
    let imported = match resource.try_cast::<Texture2D>() {
        Ok(texture) => texture.get_image(),
        Err(other) => other.try_cast::<Image>().ok(),
    };
    let Some(imported) = imported.filter(|image| !image.is_compressed() && images::is_8_bit(image)) else {
        return false;
    };
    let Ok(decoded) = images::decode(path, bytes, imported.get_width()) else { return false };
    // Godot's own decoder may have lost bits, or applied a gamma.
    let is_decoded_exactly = || {
        let stored = read_channel(bytes.as_slice(), 0).map(|picture| picture.map(|picture| picture.values));
        stored.is_none_or(|stored| stored == images::picture_of(&decoded, 0).map(|picture| picture.values))
    };
    images::size_of(&imported) == images::size_of(&decoded)
        && images::converted(&imported, Format::RGBA8) == images::converted(&decoded, Format::RGBA8)
        && is_decoded_exactly()
}

impl Packer {
    pub fn new(preset: Preset) -> Self {
        let mut packer = Self { preset, taken: BTreeSet::new(), files: Vec::new(), drawn_only: None };
        if !packer.preset.is_selection() {
            project_files()
                .iter()
                .filter(|(path, _)| is_strewn_yaml(path))
                .for_each(|(path, _)| packer.pack_needed(path));
        }
        packer
    }

    pub fn take_files(&mut self) -> Vec<(GString, PackedByteArray)> {
        std::mem::take(&mut self.files)
    }

    /// Packs what goes with a file that the preset exports. Returns whether Godot must skip the file, since it is packed here.
    pub fn takes_over(&mut self, path: &GString) -> bool {
        if is_replaced_by_import(path) {
            if is_height_file(path) {
                self.pack_needed(path);
            } else if images::EXTENSIONS.contains(&extension(path).as_str()) && !self.preset.is_art(path) {
                self.pack_image(path, false);
            }
            return false;
        } else if is_height_file(path) {
            // A server's export would load it as the empty resource that the editor shows.
            self.pack_needed(path);
        } else if is_saved_resource(path) {
            self.pack_uses_of(path);
        }
        !self.taken.insert(path.clone())
    }

    fn pack_uses_of(&mut self, path: &GString) {
        let uses = Uses::of_file(path);
        for file in &uses.named_files {
            let path = path_of(file).simplify_path();
            self.pack_needed(&path);
            if file.begins_with("uid://") && !path.begins_with("uid://") && !self.preset.excludes(&path) {
                self.add(exported_uid_path(file), || path.to_utf8_buffer());
            }
        }
        for (image, _) in uses.images.iter().filter(|(_, holder)| *holder == Holder::Strewn) {
            self.pack_needed(image);
        }
    }

    fn add(&mut self, place: GString, bytes: impl FnOnce() -> PackedByteArray) {
        if self.taken.insert(place.clone()) {
            self.files.push((place, bytes()));
        }
    }

    /// Packs a file that the world is known to need. The game reports one that is missing or excluded.
    fn pack_needed(&mut self, path: &GString) {
        if !path.begins_with("res://") || self.preset.excludes(path) || !FileAccess::file_exists(path) {
            return;
        }
        let place = if is_replaced_by_import(path) { exported_source_path(path) } else { path.clone() };
        if place != *path && images::EXTENSIONS.contains(&extension(path).as_str()) {
            self.pack_image(path, true);
        } else {
            self.add(place, || FileAccess::get_file_as_bytes(path));
        }
    }

    fn pack_image(&mut self, path: &GString, is_needed: bool) {
        let place = exported_source_path(path);
        if self.taken.contains(&place) {
            return;
        }
        let bytes = FileAccess::get_file_as_bytes(path);
        let is_always_packed = bytes.len() <= SMALL_IMAGE_BYTES || is_grey(bytes.as_slice());
        if !is_always_packed && !self.preset.strips(path) && is_import_exact(path, &bytes) {
            self.add(place, PackedByteArray::new);
        } else if is_always_packed || is_needed || !self.is_drawn_only(path) {
            self.add(place, || bytes);
        }
    }

    /// Whether the image is held only by Godot's own resources, such as standard materials, and by at least one.
    fn is_drawn_only(&mut self, image: &GString) -> bool {
        let preset = &self.preset;
        let known = self.drawn_only.get_or_insert_with(|| {
            let mut known = BTreeMap::new();
            for (file, _) in project_files().iter().filter(|(file, _)| !preset.excludes(file)) {
                for (image, holder) in images_held_by(file) {
                    *known.entry(image).or_insert(true) &= holder == Holder::Engine;
                }
            }
            known
        });
        known.get(image) == Some(&true)
    }
}

/// Loads `file` only if Godot saved it and it depends on an image. An imported model only draws its images.
fn images_held_by(file: &GString) -> Vec<(GString, Holder)> {
    let is_saved = is_saved_resource(file);
    if !is_saved && !sources::is_imported(file) {
        return Vec::new();
    }
    // Each is a path, or a UID and then the path that it had.
    let dependencies = ResourceLoader::singleton().get_dependencies(file);
    let paths = dependencies.as_slice().iter().flat_map(|own| own.split("::").to_vec()).map(|own| path_of(&own));
    let mut images = paths.filter(|path| images::EXTENSIONS.contains(&extension(path).as_str())).peekable();
    if is_saved && images.peek().is_some() {
        return Uses::of_file(file).images;
    }
    images.map(|path| (path, Holder::Engine)).collect()
}
