//! A world file that is parsed by the first thread to need it.

use std::sync::{Arc, OnceLock};

use godot::prelude::*;
use strewn_geometry::json::MOST_BYTES;
use strewn_kits::rooms::{Sites, World};

use crate::resources::read_text;

/// The `source` and `file` of a `StrewnInteriors3D` after one edit.
#[derive(Default)]
pub struct WorldSource {
    source: String,
    file: String,
    last_valid: Arc<Sites>,
    parsed: OnceLock<Result<Arc<Sites>, String>>,
}

impl WorldSource {
    /// The source that follows this one.
    pub fn edited(&self, source: &GString, file: &GString) -> Self {
        let last_valid = self.parsed.get().into_iter().flatten().next().unwrap_or(&self.last_valid).clone();
        Self { source: source.into(), file: file.into(), last_valid, parsed: OnceLock::new() }
    }

    fn parsed(&self) -> &Result<Arc<Sites>, String> {
        self.parsed.get_or_init(|| {
            let world = read_text(&(&self.source).into(), &(&self.file).into(), MOST_BYTES, World::parse)?;
            Ok(Sites::new(world.ok_or("It has no world. Set file or source")?).into())
        })
    }

    /// The world, or the last valid one if this one has a problem.
    pub fn sites(&self) -> &Arc<Sites> {
        self.parsed().as_ref().unwrap_or(&self.last_valid)
    }

    pub fn problem(&self) -> Option<String> {
        self.parsed().as_ref().err().map(|error| format!("{error}."))
    }
}
