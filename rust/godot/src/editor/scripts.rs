//! Starts the part of the editor's tools that is written in GDScript, in the addon's `editor` folder.

use godot::classes::{EditorPlugin, GDExtensionManager, ResourceLoader};
use godot::prelude::*;

use super::bridge::StrewnEditorBridge;

/// The addon's folder, wherever in the project it is.
pub fn addon_folder() -> Option<GString> {
    let all = GDExtensionManager::singleton().get_loaded_extensions();
    all.as_slice().iter().find(|path| path.get_file() == "strewn.gdextension").map(GString::get_base_dir)
}

/// The root of the tools, as a child of `plugin`. None if the folder has been left out.
pub fn start(mut plugin: Gd<EditorPlugin>) -> Option<Gd<Node>> {
    let path =
        Some(addon_folder()?.path_join("editor/tools.gd")).filter(|path| ResourceLoader::singleton().exists(path))?;
    let arguments = vslice![plugin, StrewnEditorBridge::new_gd()];
    let tools = ResourceLoader::singleton().load(&path)?.call("new", arguments).try_to::<Gd<Node>>().ok()?;
    plugin.add_child(&tools);
    Some(tools)
}
