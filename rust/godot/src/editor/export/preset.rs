//! What an export preset says about a file, and which files the project has.

use godot::classes::editor_export_preset::{ExportFilter, FileExportMode};
use godot::classes::{EditorExportPreset, EditorInterface};
use godot::prelude::*;

#[derive(Clone)]
pub struct Preset {
    preset: Gd<EditorExportPreset>,
    art_filter: GString,
}

/// Whether `path` matches one of the patterns between the commas of `filter`, as Godot's own filters do.
fn matches(filter: &GString, path: &GString) -> bool {
    let names = [path.clone(), path.trim_prefix("res://")];
    let patterns = filter.split(",");
    patterns.as_slice().iter().any(|pattern| names.iter().any(|name| name.matchn_glob(&pattern.strip_edges())))
}

impl Preset {
    pub fn new(preset: Gd<EditorExportPreset>, art_filter: GString) -> Self {
        Self { preset, art_filter }
    }

    /// Whether the preset is in dedicated server mode, where each file is stripped, kept or removed.
    pub fn can_strip(&self) -> bool {
        self.preset.get_export_filter() == ExportFilter::EXPORT_CUSTOMIZED
    }

    /// Whether the preset exports only chosen scenes or resources, with their dependencies.
    pub fn is_selection(&self) -> bool {
        let filter = self.preset.get_export_filter();
        filter == ExportFilter::EXPORT_SELECTED_SCENES || filter == ExportFilter::EXPORT_SELECTED_RESOURCES
    }

    /// The file's own mode, or else that of the nearest folder which has one.
    fn mode(&self, path: &GString) -> Option<FileExportMode> {
        let path = path.to_string();
        let folders = path.rmatch_indices('/').map(|(index, _)| &path[..=index]);
        let mut modes = [path.as_str()].into_iter().chain(folders).map(|own| self.preset.get_file_export_mode(own));
        modes.find(|&mode| mode != FileExportMode::NOT_CUSTOMIZED).filter(|_| self.can_strip())
    }

    pub fn strips(&self, path: &GString) -> bool {
        self.mode(path) == Some(FileExportMode::STRIP)
    }

    /// Whether the user has said that the file must not be exported.
    pub fn excludes(&self, path: &GString) -> bool {
        let is_unticked = self.preset.get_export_filter() == ExportFilter::EXCLUDE_SELECTED_RESOURCES
            && self.preset.clone().has_export_file(path);
        is_unticked
            || self.mode(path) == Some(FileExportMode::REMOVE)
            || matches(&self.preset.get_exclude_filter(), path)
    }

    /// Whether the user has said that the file is only drawn.
    pub fn is_art(&self, path: &GString) -> bool {
        matches(&self.art_filter, path)
    }

    /// Changes whenever [`Self::excludes`] or [`Self::is_art`] would, apart from the modes, which Godot hashes itself.
    pub fn filters(&self) -> String {
        format!("{}\n{}", self.art_filter, self.preset.get_exclude_filter())
    }
}

/// The path and the resource type of each file in the FileSystem dock.
pub fn project_files() -> Vec<(GString, StringName)> {
    let root = EditorInterface::singleton().get_resource_filesystem().and_then(|files| files.get_filesystem());
    let (mut folders, mut files) = (Vec::from_iter(root), Vec::new());
    while let Some(folder) = folders.pop() {
        files.extend((0..folder.get_file_count()).map(|file| (folder.get_file_path(file), folder.get_file_type(file))));
        folders.extend((0..folder.get_subdir_count()).filter_map(|inner| folder.clone().get_subdir(inner)));
    }
    files
}
