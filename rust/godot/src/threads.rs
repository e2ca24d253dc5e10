//! What other threads may do with a node. `strewn_macros::thread_guard` explains the rule.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use godot::global::{bytes_to_var, var_to_bytes};
use godot::prelude::*;

/// Whether the calling thread may bind `node`: the main thread always, and others only while the node is outside the tree.
pub fn may_bind(node: &Gd<impl Inherits<Node>>) -> bool {
    godot::init::is_main_thread() || !node.upcast_ref::<Node>().is_inside_tree()
}

/// Reports a call from a thread that may not make it. `method` is written as `Class.name`.
pub fn refuse(method: &str) {
    godot_error!("{method}: while the node is in the tree, only the main thread may call this. Use call_deferred.");
}

/// How long another thread waits for a frame. The main thread may itself be waiting for that thread.
pub const PATIENCE: Duration = Duration::from_secs(2);

/// A class that this library declares.
pub trait UserClass: GodotClass<Declarer = godot::obj::bounds::DeclUser> {}

impl<T: GodotClass<Declarer = godot::obj::bounds::DeclUser>> UserClass for T {}

/// A call's arguments or its result, on their way between two threads.
struct Handoff<T>(T);

#[allow(unsafe_code, reason = "gdext's values are not Send")]
// SAFETY: The values are Godot's own, whose reference counts are atomic, and `call_deferred` passes them between threads in the
// same way. The sender has given its handle up.
unsafe impl<T> Send for Handoff<T> {}

/// Has the main thread run a quick, read-only `method` of `node` at the end of its frame, and waits for the result. None if the node
/// has been freed, or after an error.
pub fn ask_main_thread<N: UserClass, T: 'static>(
    method: &str,
    node: Gd<N>,
    read: impl FnOnce(&N) -> T + 'static,
) -> Option<T> {
    call_on_main_thread(method, node, move |node| read(&node.bind()))
}

/// [`ask_main_thread`] for a method that binds the node itself.
pub fn call_on_main_thread<N: UserClass, T: 'static>(
    method: &str,
    node: Gd<N>,
    read: impl FnOnce(Gd<N>) -> T + 'static,
) -> Option<T> {
    let ((sender, receiver), id) = (std::sync::mpsc::channel(), node.instance_id());
    let read = Mutex::new(Some(Handoff(read)));
    crate::scheduler::later(move || {
        let read = read.lock().unwrap_or_else(PoisonError::into_inner).take();
        let answer = read.zip(Gd::<N>::try_from_instance_id(id).ok()).map(|(read, node)| read.0(node));
        // The caller may have given up.
        _ = sender.send(Handoff(answer));
    });
    let late = |_: &_| {
        godot_error!(
            "{method}: only the main thread can answer this, and no frame came. Do not make the main thread wait for this thread."
        )
    };
    receiver.recv_timeout(PATIENCE).inspect_err(late).ok()?.0
}

/// A property's value in a form that can cross threads, which a `Variant` cannot.
enum Value {
    Encoded(Vec<u8>),
    Object(InstanceId),
}

type NodeValues = BTreeMap<InstanceId, BTreeMap<&'static str, Value>>;

fn node_values() -> MutexGuard<'static, NodeValues> {
    static VALUES: Mutex<NodeValues> = Mutex::new(BTreeMap::new());
    VALUES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Arrays and dictionaries can be edited without their setter, so a copy could be out of date.
fn is_shared(value: &Variant) -> bool {
    matches!(value.get_type(), VariantType::ARRAY | VariantType::DICTIONARY)
}

/// Copies of the properties that have been set on one node, for other threads to read. Dropping this removes them.
#[derive(Default)]
pub struct PropertyCopies(Option<InstanceId>);

impl PropertyCopies {
    /// Call this before the old value is dropped, so that a reader never finds an object that is being freed.
    pub fn store(&mut self, node: InstanceId, property: &'static str, value: &Variant) {
        if !is_shared(value) {
            let value = value.object_id().map_or_else(|| Value::Encoded(var_to_bytes(value).to_vec()), Value::Object);
            node_values().entry(*self.0.insert(node)).or_default().insert(property, value);
        }
    }

    /// The value that was last stored, or `default`. An array or a dictionary is read by the main thread, with `getter`.
    pub fn read<N: UserClass, T: FromGodot + ToGodot + 'static>(
        node: Gd<N>,
        property: &str,
        method: &str,
        default: T,
        getter: fn(&N) -> T,
    ) -> T {
        if is_shared(&default.to_variant()) {
            return ask_main_thread(method, node, getter).unwrap_or(default);
        }
        let node = node.instance_id();
        let value = node_values().get(&node).and_then(|values| values.get(property)).map(|value| match value {
            Value::Encoded(bytes) => bytes_to_var(&bytes[..].into()),
            Value::Object(id) => Gd::<Object>::try_from_instance_id(*id).ok().to_variant(),
        });
        value.and_then(|value| value.try_to().ok()).unwrap_or(default)
    }
}

impl Drop for PropertyCopies {
    fn drop(&mut self) {
        if let Some(node) = self.0 {
            node_values().remove(&node);
        }
    }
}
