//! What other threads read in place of a node that is in the scene tree.
//!
//! gdext's cell panics if another thread binds a node while the main thread uses it. So a read-only method takes `gd_self`, and on
//! another thread answers from the snapshot that the node last published here.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use godot::prelude::*;

type Snapshots = BTreeMap<InstanceId, BTreeMap<TypeId, Arc<dyn Any + Send + Sync>>>;

fn snapshots() -> MutexGuard<'static, Snapshots> {
    static SNAPSHOTS: Mutex<Snapshots> = Mutex::new(BTreeMap::new());
    SNAPSHOTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Replaces a node's snapshot of type `T`.
pub fn publish<T: Any + Send + Sync>(id: InstanceId, snapshot: T) {
    let snapshot = Arc::new(snapshot);
    // The old snapshot is dropped after the lock is released.
    let _old = snapshots().entry(id).or_default().insert(TypeId::of::<T>(), snapshot);
}

/// Drops all of a node's snapshots.
pub fn withdraw(id: InstanceId) {
    let _old = snapshots().remove(&id);
}

/// The node's latest snapshot of type `T`, unless that has been withdrawn.
pub fn read<T: Any + Send + Sync>(id: InstanceId) -> Option<Arc<T>> {
    snapshots().get(&id)?.get(&TypeId::of::<T>()).cloned()?.downcast().ok()
}

/// Publishes a node's snapshots, and removes them when it is dropped. Store it in the node, so that they go when the node is freed.
#[derive(Default)]
pub struct Publisher(Option<InstanceId>);

impl Publisher {
    pub fn publish<T: Any + Send + Sync>(&mut self, id: InstanceId, snapshot: T) {
        publish(*self.0.insert(id), snapshot);
    }
}

impl Drop for Publisher {
    fn drop(&mut self) {
        self.0.into_iter().for_each(withdraw);
    }
}
