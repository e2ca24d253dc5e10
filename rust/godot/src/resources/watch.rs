//! Notices when any resource that a node has read is edited.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use godot::prelude::*;
use strewn_geometry::Rect;

use crate::convert;

/// More areas than this are merged, so that they cannot pile up while a node is paused.
const MOST_AREAS: usize = 1024;

/// Listens until it is dropped. Its handlers only take note, so they are safe at any time.
#[derive(Default)]
pub struct Watch {
    changed: Arc<AtomicBool>,
    areas: Arc<Mutex<Vec<Rect>>>,
    handler: Option<Callable>,
    known: BTreeSet<(InstanceId, &'static str)>,
    connections: Vec<(InstanceId, &'static str, Callable)>,
    /// So that what was read of a resource is never mistaken for another's.
    kept: Vec<Gd<Resource>>,
    unheeded: bool,
    /// A node to wake when anything changes.
    sleeper: Option<InstanceId>,
    /// What is amiss with those that could be read all the same.
    pub warnings: Vec<String>,
}

impl Watch {
    /// One that listens to nothing, for a reader that reads once.
    pub fn unheeded() -> Self {
        let mut watch = Self::default();
        watch.unheeded = true;
        watch
    }

    /// One that also wakes `node` in the scheduler at each change.
    pub fn waking(node: InstanceId) -> Self {
        let mut watch = Self::default();
        watch.sleeper = Some(node);
        watch
    }

    /// Listens to its `changed`.
    pub fn add(&mut self, resource: &Gd<impl Inherits<Resource>>) {
        let resource = resource.clone().upcast::<Resource>();
        self.add_signal(&resource.clone().upcast(), "changed");
        self.kept.push(resource);
    }

    /// Takes `signal` as a change, if the object has it.
    pub fn add_signal(&mut self, object: &Gd<Object>, signal: &'static str) {
        let (changed, sleeper) = (self.changed.clone(), self.sleeper);
        let note = move |_: &[&Variant]| {
            changed.store(true, Relaxed);
            sleeper.into_iter().for_each(crate::scheduler::wake);
        };
        let make = || Callable::from_sync_fn("strewn_watch", note);
        let handler = self.handler.get_or_insert_with(make).clone();
        self.connect(object, signal, handler);
    }

    /// Collects the ground under the Rect2 or AABB that `signal` gives, if the object has it.
    pub fn add_areas(&mut self, object: &Gd<Object>, signal: &'static str) {
        let areas = self.areas.clone();
        let note = move |arguments: &[&Variant]| {
            let area = arguments.first().and_then(|area| {
                let flat = area.try_to().ok().and_then(|rect| convert::checked_rect(rect).ok());
                flat.or_else(|| area.try_to::<Aabb>().ok().filter(|bounds| bounds.is_finite()).map(convert::shadow))
            });
            let mut areas = areas.lock().unwrap_or_else(PoisonError::into_inner);
            let area = area.unwrap_or(Rect::EVERYWHERE);
            let merged = if areas.len() < MOST_AREAS { area } else { areas.drain(..).fold(area, Rect::union) };
            areas.push(merged);
        };
        self.connect(object, signal, Callable::from_sync_fn("strewn_watch_areas", note));
    }

    fn connect(&mut self, object: &Gd<Object>, signal: &'static str, handler: Callable) {
        if !self.unheeded && object.has_signal(signal) && self.known.insert((object.instance_id(), signal)) {
            // By name, because in the editor gdext keeps a record of each `connect` for ever, and warns of it at exit.
            object.clone().call("connect", vslice![signal, handler]);
            self.connections.push((object.instance_id(), signal, handler));
        }
    }

    /// What `has_changed` reads, for as long as this listens.
    pub fn flag(&self) -> std::sync::Weak<AtomicBool> {
        Arc::downgrade(&self.changed)
    }

    pub fn has_changed(&self) -> bool {
        self.changed.load(Relaxed)
    }

    pub fn has_areas(&self) -> bool {
        !self.areas.lock().unwrap_or_else(PoisonError::into_inner).is_empty()
    }

    pub fn take_areas(&self) -> Vec<Rect> {
        std::mem::take(&mut self.areas.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        for (id, signal, handler) in self.connections.drain(..) {
            Gd::<Object>::try_from_instance_id(id)
                .into_iter()
                .for_each(|mut object| object.disconnect(signal, &handler));
        }
    }
}
