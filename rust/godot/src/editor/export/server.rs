//! Keeps a dedicated server's export from stripping what the world is made from.
//!
//! Godot would put a placeholder in place of every mesh, material and texture. But a script can make a model or the ground
//! of any mesh, so meshes stay. So do textures that have no image file for a map to be read from.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use godot::classes::{FileAccess, PlaceholderMaterial, Texture2D};
use godot::prelude::*;

use super::preset::{Preset, project_files};
use super::uses::Uses;
use crate::sources;

pub struct ServerStripper {
    preset: Preset,
    /// The scene or resource that Godot is going through.
    file: GString,
    /// The resources in that file that must not be stripped.
    kept: BTreeSet<InstanceId>,
    /// A placeholder for each of the file's materials. They must stay distinct, since a model's surfaces are joined by
    /// material, which orders its hull's points.
    placeholders: BTreeMap<InstanceId, Gd<Resource>>,
}

impl ServerStripper {
    pub fn new(preset: Preset) -> Self {
        Self { preset, file: GString::new(), kept: BTreeSet::new(), placeholders: BTreeMap::new() }
    }

    pub fn start_file(&mut self, file: GString) {
        *self = Self { file, ..Self::new(self.preset.clone()) };
    }

    /// What the export has in place of `resource`. With none, Godot decides.
    pub fn replacement(&mut self, resource: Gd<Resource>) -> Option<Gd<Resource>> {
        if self.kept.contains(&resource.instance_id()) {
            return Some(resource);
        }
        let is_strippable = ["Mesh", "Material", "Texture2D"].iter().any(|&class| resource.is_class(class));
        if !is_strippable || !self.preset.strips(&self.file) {
            return None;
        }
        let path = resource.get_path().to_string();
        let home = GString::from(path.split("::").next().unwrap_or_default());
        if !home.is_empty() && home != self.file {
            return (!self.preset.excludes(&home)).then(|| self.keep_reference(resource));
        } else if self.preset.is_art(&self.file) {
            return None;
        } else if resource.is_class("Material") {
            return resource.is_built_in().then(|| self.placeholder_for(&resource));
        }
        let Ok(texture) = resource.clone().try_cast::<Texture2D>() else { return Some(resource) };
        // `Packer` gives a map the file of an imported texture, and no map can be made of a compressed one.
        let is_compressed =
            || texture.is_class("ImageTexture") && texture.get_image().is_some_and(|own| own.is_compressed());
        (!texture.is_class("CompressedTexture2D") && !is_compressed()).then_some(resource)
    }

    /// Another file's resource is stripped with that file. A placeholder here would lose the path, which a map needs.
    fn keep_reference(&mut self, resource: Gd<Resource>) -> Gd<Resource> {
        if resource.is_built_in() {
            // Godot also visits the resource's properties, which are objects that the editor has open.
            self.kept.extend(Uses::of_resource(&resource).resources);
        }
        resource
    }

    fn placeholder_for(&mut self, material: &Gd<Resource>) -> Gd<Resource> {
        let placeholder = self.placeholders.entry(material.instance_id());
        let placeholder = placeholder.or_insert_with(|| PlaceholderMaterial::new_gd().upcast()).clone();
        self.kept.insert(placeholder.instance_id());
        placeholder
    }

    /// Godot reuses a stripped file while this number and the file's own time stay the same. So the number covers each
    /// model's import settings, or a server would keep a model's old scale.
    pub fn cache_key(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (env!("CARGO_PKG_VERSION"), self.preset.filters()).hash(&mut hasher);
        for (file, class) in project_files() {
            if ["PackedScene", "Mesh", "ArrayMesh", "MeshLibrary"].iter().any(|&own| class == own)
                && sources::is_imported(&file)
            {
                FileAccess::get_md5(&format!("{file}.import")).to_string().hash(&mut hasher);
            }
        }
        hasher.finish()
    }
}
