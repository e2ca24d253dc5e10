//! Notices when any resource that a node has read is edited, and caches what was read of those that were not.

use std::any::Any;
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use godot::classes::ClassDb;
use godot::prelude::*;
use strewn_geometry::Rect;

use crate::{convert, scheduler};

/// More areas than this are merged, so that they cannot pile up while a node is paused.
const MOST_AREAS: usize = 1024;

/// A watch polls its arrays once in as many frames as it has arrays, within these bounds. Hashing the 100 arrays of the island's
/// rules takes 0.1 ms when the caches are cold.
const POLL_FRAMES: [u64; 2] = [8, 32];

static EDITS: AtomicU64 = AtomicU64::new(0);
static RECHECKS: AtomicU64 = AtomicU64::new(1);

/// What was read of one resource, with the watch over all that it was read from.
struct Cached {
    watch: Watch,
    value: Option<Box<dyn Any>>,
}

/// Listens until it is dropped. Its signal handlers only take note, so they are safe at any time.
#[derive(Default)]
pub struct Watch {
    changed: Arc<AtomicBool>,
    areas: Arc<Mutex<Vec<Rect>>>,
    handler: Option<Callable>,
    known: BTreeSet<(InstanceId, &'static str)>,
    connections: Vec<(InstanceId, &'static str, Callable)>,
    /// They are held so that their instance ids cannot be given to other objects.
    resources: Vec<Gd<Resource>>,
    /// Arrays and dictionaries, with their hashes. Godot signals no edit to these, so they are polled. Those of the
    /// `cached` watches are here too.
    arrays: Vec<(Variant, u32)>,
    /// The frame and the value of [`RECHECKS`] at the last poll.
    polled_at: Cell<[u64; 2]>,
    /// The value of [`EDITS`] when the `cached` watches were last asked for their signals.
    edits_seen: Cell<u64>,
    cached: BTreeMap<InstanceId, Cached>,
    /// What the last reading had cached, until this reading has taken what it can use.
    reusable: BTreeMap<InstanceId, Cached>,
    /// The sleeping node that an edit wakes.
    sleeper: Option<InstanceId>,
    detached: bool,
    /// What is wrong with resources that could be read all the same.
    pub warnings: Vec<String>,
}

/// The names of the array and dictionary properties of one of the addon's classes.
fn array_properties(class: &GString) -> Arc<[String]> {
    static KNOWN: Mutex<BTreeMap<String, Arc<[String]>>> = Mutex::new(BTreeMap::new());
    let list = || {
        let is_array =
            |own: &VarDictionary| matches!(own.at("type").to(), VariantType::ARRAY | VariantType::DICTIONARY);
        let all = ClassDb::singleton().class_get_property_list(&StringName::from(class));
        all.iter_shared().filter(is_array).map(|own| own.at("name").to_string()).collect()
    };
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner).entry(class.to_string()).or_insert_with(list).clone()
}

fn is_edited((array, hash): &(Variant, u32)) -> bool {
    array.hash_u32() != *hash
}

impl Watch {
    /// A watch that listens to nothing, for a reader that reads once.
    pub fn detached() -> Self {
        let mut watch = Self::default();
        watch.detached = true;
        watch
    }

    /// One that wakes a sleeping node at any `changed` signal.
    pub fn waking(node: InstanceId) -> Self {
        let mut watch = Self::default();
        watch.sleeper = Some(node);
        watch
    }

    /// Goes up with each signal that any watch hears.
    pub fn edit_count() -> u64 {
        EDITS.load(Relaxed)
    }

    /// Arrays are polled only now and then. This makes every watch poll again, for a caller that must see an edit at once.
    pub fn recheck_arrays() {
        RECHECKS.fetch_add(1, Relaxed);
    }

    /// Runs `read` with a new watch in place of this one. Its [`Self::cached`] calls reuse what has not been edited.
    pub fn reread<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let mut old = std::mem::take(self);
        (self.reusable, self.sleeper, self.detached) = (std::mem::take(&mut old.cached), old.sleeper, old.detached);
        let value = read(self);
        self.reusable.clear();
        value
    }

    /// Watches `resource`, and returns what `read` gives. It is not called if nothing that it read last time has been edited.
    pub fn cached<T: Clone + 'static>(
        &mut self,
        resource: &Gd<impl Inherits<Resource>>,
        read: impl FnOnce(&mut Self) -> Result<T, String>,
    ) -> Result<T, String> {
        let id = resource.instance_id();
        let Cached { mut watch, value } =
            self.cached.remove(&id).or_else(|| self.reusable.remove(&id)).unwrap_or_else(|| {
                let mut watch = Self::default();
                (watch.sleeper, watch.detached) = (self.sleeper, self.detached);
                Cached { watch, value: None }
            });
        let known = value
            .filter(|_| !watch.has_signalled() && !watch.arrays.iter().any(is_edited))
            .and_then(|value| value.downcast::<T>().ok());
        let result = known.map(|value| Ok(*value)).unwrap_or_else(|| {
            watch.reread(|watch| {
                watch.add(resource);
                read(watch)
            })
        });
        self.arrays.extend(watch.arrays.iter().cloned());
        self.warnings.extend(watch.warnings.iter().cloned());
        self.cached.insert(id, Cached { watch, value: result.clone().ok().map(|value| Box::new(value) as _) });
        result
    }

    /// Listens to `resource`'s `changed`, and polls its arrays. It must not be bound mutably.
    pub fn add(&mut self, resource: &Gd<impl Inherits<Resource>>) {
        let resource = resource.clone().upcast::<Resource>();
        if self.detached || self.known.contains(&(resource.instance_id(), "changed")) {
            return;
        }
        self.add_signal(&resource.clone().upcast(), "changed");
        let class = resource.get_class();
        if class.begins_with("Strewn") {
            array_properties(&class).iter().for_each(|name| self.add_array(&resource.get(name)));
        }
        self.resources.push(resource);
    }

    /// Takes an edit in place to an array or a dictionary as a change.
    pub fn add_array(&mut self, array: &impl ToGodot) {
        let array = array.to_variant();
        self.arrays.push((array.clone(), array.hash_u32()));
    }

    /// Takes `signal` as a change, if the object has it.
    pub fn add_signal(&mut self, object: &Gd<Object>, signal: &'static str) {
        let (changed, sleeper) = (self.changed.clone(), self.sleeper);
        let note = move |_: &[&Variant]| {
            changed.store(true, Relaxed);
            EDITS.fetch_add(1, Relaxed);
            sleeper.into_iter().for_each(scheduler::wake);
        };
        let handler = self.handler.get_or_insert_with(|| Callable::from_sync_fn("strewn_watch", note)).clone();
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
            EDITS.fetch_add(1, Relaxed);
        };
        self.connect(object, signal, Callable::from_sync_fn("strewn_watch_areas", note));
    }

    fn connect(&mut self, object: &Gd<Object>, signal: &'static str, handler: Callable) {
        if !self.detached && object.has_signal(signal) && self.known.insert((object.instance_id(), signal)) {
            // By name, because in the editor gdext keeps a record of each `connect` for ever, and warns of it at exit.
            object.clone().call("connect", vslice![signal, handler]);
            self.connections.push((object.instance_id(), signal, handler));
        }
    }

    /// What `has_changed` reads, for as long as this listens.
    pub fn flag(&self) -> std::sync::Weak<AtomicBool> {
        Arc::downgrade(&self.changed)
    }

    /// Whether some edits are noticed only by calls of [`Self::has_changed`].
    pub fn needs_polling(&self) -> bool {
        !self.arrays.is_empty()
    }

    pub fn has_changed(&self) -> bool {
        let edits = Self::edit_count();
        let has_signalled = !self.cached.is_empty() && self.edits_seen.replace(edits) != edits && self.has_signalled();
        if has_signalled || self.needs_polling() && self.poll_arrays() {
            self.changed.store(true, Relaxed);
            self.sleeper.into_iter().for_each(scheduler::wake);
        }
        self.changed.load(Relaxed)
    }

    fn has_signalled(&self) -> bool {
        self.changed.load(Relaxed) || self.cached.values().any(|cached| cached.watch.has_signalled())
    }

    /// Whether a poll is due, and finds an edit.
    fn poll_arrays(&self) -> bool {
        let [frame, rechecks] = self.polled_at.get();
        let now = [scheduler::current_frame().unwrap_or(frame), RECHECKS.load(Relaxed)];
        let interval = (self.arrays.len() as u64).clamp(POLL_FRAMES[0], POLL_FRAMES[1]);
        if now[0] < frame + interval && now[1] == rechecks {
            return false;
        }
        self.polled_at.set(now);
        self.arrays.iter().any(is_edited)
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
