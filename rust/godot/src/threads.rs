//! What other threads may do with a node. `strewn_macros::thread_guard` explains the rule.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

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

    /// The value that was last stored, or `default`. For an array or a dictionary, the getter `method` is refused.
    pub fn read<T: FromGodot + ToGodot>(node: InstanceId, property: &str, method: &str, default: T) -> T {
        if is_shared(&default.to_variant()) {
            refuse(method);
        }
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
