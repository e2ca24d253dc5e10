//! What other threads read in place of a node that is in the scene tree.
//!
//! gdext's cell panics if another thread binds a node while the main thread uses it. So a read-only method takes `gd_self`, and on
//! another thread answers from the snapshot that the node last published here.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use godot::prelude::*;

type Snapshots = BTreeMap<InstanceId, Arc<dyn Any + Send + Sync>>;

fn snapshots() -> MutexGuard<'static, Snapshots> {
    static SNAPSHOTS: Mutex<Snapshots> = Mutex::new(BTreeMap::new());
    SNAPSHOTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Replaces the snapshot of a node that is in the tree.
pub fn publish<T: Any + Send + Sync>(id: InstanceId, snapshot: T) {
    let snapshot = Arc::new(snapshot);
    // The old snapshot is dropped after the lock is released.
    let _old = snapshots().insert(id, snapshot);
}

/// Call when the node leaves the tree.
pub fn withdraw(id: InstanceId) {
    let _old = snapshots().remove(&id);
}

/// The node's latest snapshot. There is none while the node is out of the tree.
pub fn read<T: Any + Send + Sync>(id: InstanceId) -> Option<Arc<T>> {
    snapshots().get(&id).cloned()?.downcast().ok()
}
