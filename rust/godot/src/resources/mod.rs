//! What users edit in the inspector and save: terrains, rules and recipes. Nodes read them into plain data.

mod conditions;
mod grass_kind;
mod ground_material;
mod layer;
mod map;
mod model;
mod paint;
mod path_grid;
mod picture;
mod plant;
mod prop;
mod recipe;
mod rock;
mod rock_family;
mod room_component;
mod room_design;
mod rule;
mod rules;
mod species;
mod stand_in;
mod terrain;
mod text;
mod trim_sheet;
mod variant_identity;
mod wall_piece;
mod watch;

use godot::meta::FromGodot;
use godot::prelude::*;
use strewn_geometry::Limit;

use crate::untyped_properties::List;

pub use grass_kind::{StrewnGrassRule, read_grass_rules};
pub use ground_material::{StrewnGroundMaterial, read_ground_materials};
pub use map::{StrewnMap, read_maps};
pub use model::{Overrides, material_edits};
pub use paint::StrewnPaint;
pub use path_grid::StrewnPathGrid;
pub use prop::StrewnProp;
pub use recipe::{IsRecipe, RECIPE_CLASSES, read_recipe};
pub use room_component::StrewnRoomComponent;
pub use room_design::{DesignWithMaterials, StrewnRoomDesign};
pub use rules::StrewnRules;
pub use terrain::{IsTerrain, StrewnRuins, TERRAIN_CLASSES, TerrainError, TerrainSource, meshes_of, source_of};
pub use text::{read_source, read_text};
pub use trim_sheet::{StrewnTrimSheet, biome_names, read_palette, read_sheet};
pub use wall_piece::{read_wall_style, wall_style_names};
pub use watch::Watch;

/// The elements of an exported array. Empty slots, which the inspector adds first and fills later, are left out.
pub fn elements<T: FromGodot>(field: &str, array: &List, expected: &str) -> Result<Vec<T>, String> {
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
fn emit_changed_with_name(resource: &mut Gd<Resource>, name: &GString) {
    if resource.get_name() == *name {
        resource.emit_changed();
    } else {
        // This emits it too.
        resource.set_name(name);
    }
}

/// Reads each of up to `most` resources in the array `field`. Those that have not been edited are not read again.
fn read_each<R: Inherits<Resource>, T: Clone + 'static>(
    (field, list, most): (&str, &List, usize),
    watch: &mut Watch,
    read: impl Fn(&Gd<R>, &mut Watch) -> Result<T, String>,
) -> Result<Vec<T>, String> {
    watch.add_array(list);
    let length = Limit::new(0.0, most as f64).check(&format!("the length of {field}"), list.0.len() as f64);
    length.map_err(|error| error.to_string())?;
    let all: Vec<Gd<R>> = elements(field, list, &format!("a {}", R::class_id()))?;
    let read = |(index, own)| {
        watch.cached(own, |watch| read(own, watch)).map_err(|error| format!("{field}[{index}]: {error}"))
    };
    all.iter().enumerate().map(read).collect()
}
