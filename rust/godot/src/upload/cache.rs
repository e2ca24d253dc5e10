//! The one cache of shaders, textures, materials, uploaded pieces and settlements' recipes, which all nodes share.
//!
//! It holds only instance ids, so Godot frees each object as soon as the last user lets go.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use godot::meta::ClassId;
use godot::prelude::*;

use super::Look;

/// What an object was made from.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    BuiltInShader(Look),
    /// A shader's code, or a description of a recipe.
    Text(String),
    /// The address of an image or a piece.
    Address(usize),
}

/// Names an object in the cache, together with the object's class. So one image can be the key of a texture and of a material.
pub struct Key {
    source: Source,
    /// Keeps the address from being given to another value.
    pin: Option<Weak<dyn Any + Send + Sync>>,
}

impl From<Look> for Key {
    fn from(look: Look) -> Self {
        Self { source: Source::BuiltInShader(look), pin: None }
    }
}

impl From<&str> for Key {
    fn from(text: &str) -> Self {
        Self { source: Source::Text(text.into()), pin: None }
    }
}

impl<T: Any + Send + Sync> From<&Arc<T>> for Key {
    fn from(value: &Arc<T>) -> Self {
        Self { source: Source::Address(Arc::as_ptr(value).addr()), pin: Some(Arc::<T>::downgrade(value)) }
    }
}

struct Entry {
    object: InstanceId,
    _pin: Option<Weak<dyn Any + Send + Sync>>,
}

struct Cache {
    entries: BTreeMap<(Source, ClassId), Entry>,
    /// The size at which the entries of freed objects are next dropped.
    sweep_at: usize,
}

fn cache() -> MutexGuard<'static, Cache> {
    static CACHE: Mutex<Cache> = Mutex::new(Cache { entries: BTreeMap::new(), sweep_at: 0 });
    CACHE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The cached `T`, if something still holds it.
pub fn get<T: GodotClass>(key: impl Into<Key>) -> Option<Gd<T>> {
    let id = cache().entries.get(&(key.into().source, T::class_id()))?.object;
    Gd::try_from_instance_id(id).ok()
}

/// The cached `T`, or else a new one from `make`.
pub fn get_or_make<T: GodotClass>(key: impl Into<Key> + Copy, make: impl FnOnce() -> Gd<T>) -> Gd<T> {
    get(key).unwrap_or_else(|| {
        let (made, Key { source, pin }) = (make(), key.into());
        let mut cache = cache();
        if cache.entries.len() >= cache.sweep_at {
            cache.entries.retain(|_, entry| entry.object.lookup_validity());
            cache.sweep_at = cache.entries.len() * 2 + 16;
        }
        cache.entries.insert((source, T::class_id()), Entry { object: made.instance_id(), _pin: pin });
        made
    })
}
