//! Finds the files that a scene or a resource uses, by loading it and looking at its properties.

use std::collections::BTreeSet;

use godot::classes::{ResourceLoader, SceneState, resource_loader::CacheMode};
use godot::prelude::*;

use super::height_loader::is_height_file;
use crate::sources::images::{extension, source_path};
use crate::sources::path_of;

/// What kind of object a property belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    /// One of Strewn's classes.
    Strewn,
    /// A script or a shader, which may use an image as data.
    UserCode,
    /// One of Godot's own classes, which only draws an image.
    Engine,
}

impl Holder {
    /// An instance of another scene has no `class`.
    fn of(class: &str, has_script: bool) -> Self {
        match class {
            _ if class.starts_with("Strewn") => Self::Strewn,
            "" | "ShaderMaterial" => Self::UserCode,
            _ if has_script => Self::UserCode,
            _ => Self::Engine,
        }
    }
}

/// What one file uses directly. The resources in other files are not looked into.
#[derive(Default)]
pub struct Uses {
    /// The paths and UIDs of heightmaps, world files and configs.
    pub named_files: Vec<GString>,
    /// The path of each imported image, and the kind of object that holds the image.
    pub images: Vec<(GString, Holder)>,
    /// Every resource that was met.
    pub resources: BTreeSet<InstanceId>,
}

/// The resources and other values that are still to be looked at, each with its holder and its property's name.
type Pending = Vec<(Variant, Holder, StringName)>;

impl Uses {
    pub fn of_file(path: &GString) -> Self {
        let resource = ResourceLoader::singleton().load_ex(path).cache_mode(CacheMode::IGNORE).done();
        resource.map(|resource| Self::of_resource(&resource)).unwrap_or_default()
    }

    pub fn of_resource(root: &Gd<Resource>) -> Self {
        let (mut uses, mut pending) = (Self::default(), Pending::new());
        uses.resources.insert(root.instance_id());
        add_properties(root, Holder::Engine, &mut pending);
        while let Some((value, holder, property)) = pending.pop() {
            if let Ok(text) = value.try_to::<GString>() {
                uses.named_files.extend(names_a_data_file(&text, holder, &property).then_some(text));
            } else if let Ok(list) = value.try_to::<AnyArray>() {
                pending.extend(list.iter_shared().map(|item| (item, holder, property.clone())));
            } else if let Ok(table) = value.try_to::<AnyDictionary>() {
                pending.extend(table.iter_shared().map(|(_, item)| (item, holder, property.clone())));
            } else if let Ok(resource) = value.try_to::<Gd<Resource>>() {
                uses.images.extend(source_path(&resource).map(|path| (path, holder)));
                if uses.resources.insert(resource.instance_id()) && resource.is_built_in() {
                    add_properties(&resource, holder, &mut pending);
                }
            }
        }
        uses
    }
}

/// Strewn's classes name their files in `file`. Any other property counts if it names what could be a heightmap.
fn names_a_data_file(text: &GString, holder: Holder, property: &StringName) -> bool {
    let could_be_strewn_s = || {
        let path = path_of(text);
        let ending = extension(&path);
        is_height_file(&path)
            || ["png", "exr"].contains(&ending.as_str())
            || *property == "file" && ["json", "yaml", "yml"].contains(&ending.as_str())
    };
    (text.begins_with("res://") || text.begins_with("uid://"))
        && match holder {
            Holder::Strewn => *property == "file" || could_be_strewn_s(),
            Holder::UserCode => could_be_strewn_s(),
            Holder::Engine => false,
        }
}

fn add_properties(resource: &Gd<Resource>, outer: Holder, pending: &mut Pending) {
    if let Ok(scene) = resource.clone().try_cast::<PackedScene>() {
        return scene.get_state().iter().for_each(|state| add_nodes(state, pending));
    } else if resource.is_class("Script") || resource.is_class("ImageTexture") {
        // Getting an ImageTexture's image would read it back from the video card.
        return;
    }
    let own = Holder::of(&resource.get_class().to_string(), resource.get_script().is_some());
    let holder = if resource.is_class("AtlasTexture") { outer } else { own };
    for property in resource.get_property_list().iter_shared() {
        let name = property.get_or_nil("name").to_string();
        let kind = property.get_or_nil("type").try_to().unwrap_or(VariantType::NIL);
        let kinds = [VariantType::STRING, VariantType::OBJECT, VariantType::ARRAY, VariantType::DICTIONARY];
        // Godot's own names with an underscore are bulk data, such as a mesh's surfaces.
        let is_skipped = name == "resource_path" || name.starts_with('_') && own == Holder::Engine;
        if kinds.contains(&kind) && !is_skipped {
            pending.push((resource.get(&name), holder, name.as_str().into()));
        }
    }
}

fn add_nodes(scene: &Gd<SceneState>, pending: &mut Pending) {
    for node in 0..scene.get_node_count() {
        let names =
            (0..scene.get_node_property_count(node)).map(|index| (index, scene.get_node_property_name(node, index)));
        let has_script = names.clone().any(|(_, name)| name == "script");
        let holder = Holder::of(&scene.get_node_type(node).to_string(), has_script);
        pending.extend(names.map(|(index, name)| (scene.get_node_property_value(node, index), holder, name)));
    }
}
