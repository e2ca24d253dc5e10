//! Reads a project's files as the user saved them, in the editor and in an exported game alike.
//!
//! An export holds only Godot's import of an image, which may be cut to 8 bits, filtered or stripped. So
//! `editor::export` adds the source file under a folder of Strewn's own, where a game that lists its folders will not
//! meet it.

pub mod images;

use godot::classes::{FileAccess, ResourceUid, file_access::ModeFlags};
use godot::prelude::*;
use strewn_scatter::terrain::MOST_FILE_BYTES;

/// Ends a sentence about a model or a node whose mesh is a placeholder.
pub const STRIPPED_MESH: &str = "has a mesh that the dedicated server's export has stripped. \
    Take its file out of the export preset's exclude filter and strewn/art_filter, and do not remove it";

/// Where an export has the source of the imported file at `path`. An empty file there means that the import is exact.
pub fn exported_source_path(path: &GString) -> GString {
    GString::from("res://.godot/strewn/sources").path_join(&path.simplify_path().trim_prefix("res://"))
}

/// Where an export has the path that `uid` stands for. Godot 4.7 exports only the UIDs of the files that it picked itself.
pub fn exported_uid_path(uid: &GString) -> GString {
    GString::from("res://.godot/strewn/uids").path_join(&uid.trim_prefix("uid://"))
}

/// The path that a `file` property names. The inspector stores a file by its UID.
pub fn path_of(file: &GString) -> GString {
    if !file.begins_with("uid://") {
        return file.clone();
    }
    let (uids, record) = (ResourceUid::singleton(), exported_uid_path(file));
    match uids.text_to_id(file) {
        id if uids.has_id(id) => uids.get_id_path(id),
        _ if FileAccess::file_exists(&record) => FileAccess::get_file_as_string(&record),
        _ => file.clone(),
    }
}

/// Opens the file at `path`, or the copy of it that an export holds. The error says why there is neither.
pub fn open(path: &GString) -> Result<Gd<FileAccess>, &'static str> {
    let is_unknown_uid = path.begins_with("uid://");
    let mut places = [path.clone(), exported_source_path(path)].into_iter().filter(|_| !is_unknown_uid);
    places.find_map(|place| FileAccess::open(&place, ModeFlags::READ)).ok_or_else(|| {
        // Only an export has its settings in this file.
        if path.begins_with("user://") || !FileAccess::file_exists("res://project.binary") {
            "there is no such file"
        } else if !is_unknown_uid && is_imported(path) {
            "the export took it for art, and has only Godot's import of it. \
             Name it in a StrewnMap or a StrewnHeightmap that is saved, and export again"
        } else {
            "it is not in the exported game. Check the export preset's resources and filters"
        }
    })
}

/// Whether Godot has import settings for the file at `path`.
pub fn is_imported(path: &GString) -> bool {
    FileAccess::file_exists(&format!("{path}.import"))
}

/// All of a heightmap's or an image's file.
pub fn read(path: &GString) -> Result<PackedByteArray, &'static str> {
    let mut file = open(path)?;
    let length = file.get_length();
    (length <= MOST_FILE_BYTES as u64).then(|| file.get_buffer(length as i64)).ok_or("it is too large")
}

/// Like [`read`], into memory that workers can keep. The file is read in chunks, so that it is never held twice.
pub fn read_vec(path: &GString) -> Result<Vec<u8>, &'static str> {
    const CHUNK_BYTES: usize = 1 << 20;
    let mut file = open(path)?;
    let length = usize::try_from(file.get_length()).ok().filter(|&length| length <= MOST_FILE_BYTES);
    let mut bytes = Vec::with_capacity(length.ok_or("it is too large")?);
    for _ in 0..bytes.capacity().div_ceil(CHUNK_BYTES) {
        bytes.extend_from_slice(file.get_buffer(CHUNK_BYTES.min(bytes.capacity() - bytes.len()) as i64).as_slice());
    }
    Ok(bytes)
}
