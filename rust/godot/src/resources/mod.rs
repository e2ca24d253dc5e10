//! What users edit in the inspector and save: terrains, rules and recipes. Nodes read them into plain data.

mod heightmap;
mod island;
mod layer;
mod model;
mod picture;
mod plant;
mod recipe;
mod rock;
mod rock_family;
mod rule;
mod rules;
mod species;
mod stand_in;
mod watch;

use std::sync::Arc;

use godot::meta::FromGodot;
use godot::prelude::*;
use strewn_scatter::terrain::Terrain;

use crate::loose::List;
use crate::properties::Allows;

pub use heightmap::path_of;
pub use recipe::{IsRecipe, RECIPE_CLASSES, read_recipe};
pub use rules::StrewnRules;
pub use watch::Watch;

/// A resource that can be the ground.
trait TerrainSource {
    /// The same snapshot until the resource is edited, or what is wrong with it.
    fn snapshot(&self) -> Result<Arc<Terrain>, String>;
}

/// The classes that are a [`TerrainSource`], as the inspector wants them.
pub const TERRAIN_CLASSES: &str = "StrewnHeightmap,StrewnIsland";

/// Allows any terrain, or none.
pub struct IsTerrain;

impl Allows<Option<Gd<Resource>>> for IsTerrain {
    fn allows(&self, field: &str, value: &Option<Gd<Resource>>) -> Result<(), String> {
        let Some(Err(other)) = value.clone().map(Gd::try_dynify::<dyn TerrainSource>) else { return Ok(()) };
        Err(format!("{field} cannot be a {}: it must be one of {TERRAIN_CLASSES}", other.get_class()))
    }
}

/// The snapshot of a node's `terrain` property, which is added to `watch`.
pub fn read_terrain(terrain: Option<&Gd<Resource>>, watch: &mut Watch) -> Result<Arc<Terrain>, String> {
    let terrain = terrain.and_then(|terrain| terrain.clone().try_dynify::<dyn TerrainSource>().ok());
    let terrain = terrain.ok_or("It has no ground. Set terrain to a StrewnHeightmap or a StrewnIsland.")?;
    watch.add(&terrain);
    terrain.dyn_bind().snapshot()
}

/// What each terrain's `get_height` returns.
fn height_at(source: &impl TerrainSource, position: Vector2) -> f64 {
    let terrain = source.snapshot().map_err(|error| godot_error!("{error}")).ok();
    terrain.and_then(|terrain| terrain.height(crate::convert::dvec2(position))).map_or(f64::NAN, f64::from)
}

/// The elements of an exported array. Empty slots, which the inspector adds first and fills later, are left out.
fn elements<T: FromGodot>(field: &str, array: &List, expected: &str) -> Result<Vec<T>, String> {
    (array.0.iter_shared().enumerate())
        .filter(|(_, element)| {
            element.booleanize() || !matches!(element.get_type(), VariantType::NIL | VariantType::OBJECT)
        })
        .map(|(index, element)| {
            element.try_to().map_err(|_| format!("{field}[{index}] is {element}: it must be {expected}"))
        })
        .collect()
}

/// A resource with a permanent key, which is zero until its owner gives it one.
trait Keyed: GodotClass<Declarer = godot::obj::bounds::DeclUser> {
    const LAST_KEY: i64;
    fn key(&self) -> i64;
    fn give_key(&mut self, key: i64);
}

/// Gives a key to each of `items` that has none: the next after the `highest` ever used, so that a removed
/// item's key is not inherited, or failing that any free one.
fn give_keys<T: Keyed>(items: &mut [Gd<T>], highest: &mut i64) -> Result<(), String> {
    let mut used: std::collections::BTreeSet<i64> = items.iter().map(|item| item.bind().key()).collect();
    *highest = used.last().map_or(*highest, |&key| key.max(*highest));
    for item in items.iter_mut().filter(|item| item.bind().key() == 0) {
        let next = *highest + 1;
        let free = (next..=T::LAST_KEY).chain(1..next).find(|key| !used.contains(key));
        let key = free.ok_or_else(|| format!("there can be at most {} of {}", T::LAST_KEY, T::class_id()))?;
        used.insert(key);
        *highest = key.max(*highest);
        item.bind_mut().give_key(key);
    }
    Ok(())
}

/// Emits `changed`, and keeps `resource_name` at `name`, since that is what the inspector shows in a list.
fn announce_edit(resource: &mut Gd<Resource>, name: &GString) {
    if resource.get_name() == *name {
        resource.emit_changed();
    } else {
        // This emits it too.
        resource.set_name(name);
    }
}
