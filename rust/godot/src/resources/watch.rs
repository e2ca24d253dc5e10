//! Notices when any resource that a node has read is edited.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use godot::prelude::*;

/// Listens to `changed` until it is dropped. The handler only sets a flag, so it is safe at any time.
#[derive(Default)]
pub struct Watch {
    changed: Arc<AtomicBool>,
    handler: Option<Callable>,
    watched: HashSet<Gd<Resource>>,
    unheeded: bool,
    /// What is amiss with those that could be read all the same.
    pub warnings: Vec<String>,
}

impl Watch {
    /// One that listens to nothing, for a reader that reads once.
    pub fn unheeded() -> Self {
        Self { changed: Arc::default(), handler: None, watched: HashSet::new(), unheeded: true, warnings: Vec::new() }
    }

    pub fn add(&mut self, resource: &Gd<impl Inherits<Resource>>) {
        if self.unheeded {
            return;
        }
        let mut resource = resource.clone().upcast();
        let changed = self.changed.clone();
        let handler = self
            .handler
            .get_or_insert_with(|| Callable::from_sync_fn("strewn_watch", move |_| changed.store(true, Relaxed)));
        if self.watched.insert(resource.clone()) {
            // By name, because in the editor gdext keeps a record of each `connect` for ever, and warns of it at exit.
            resource.call("connect", vslice!["changed", *handler]);
        }
    }

    /// What `has_changed` reads, for as long as this listens.
    pub fn flag(&self) -> std::sync::Weak<AtomicBool> {
        Arc::downgrade(&self.changed)
    }

    pub fn has_changed(&self) -> bool {
        self.changed.load(Relaxed)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let Some(handler) = &self.handler else { return };
        for mut resource in self.watched.drain() {
            resource.disconnect("changed", handler);
        }
    }
}
