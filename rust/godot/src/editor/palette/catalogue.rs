//! What the palette lists: every built-in plant, rock and prop.

use godot::classes::ClassDb;
use godot::prelude::*;
use strewn_kits::prop::Registry;

/// One built-in piece.
#[derive(Clone, PartialEq)]
pub struct Entry {
    pub name: String,
    /// A prop's theme, or "plant" or "rock".
    pub theme: String,
    class: &'static str,
    /// The property that takes its name.
    property: &'static str,
}

/// The choices that the inspector offers for a property.
fn choices(class: &str, property: &str) -> Vec<String> {
    let all = ClassDb::singleton().class_get_property_list(class);
    let own = all.iter_shared().find(|own| own.get_or_nil("name").to_string() == property);
    own.map(|own| own.get_or_nil("hint_string").to_string().split(',').map(String::from).collect()).unwrap_or_default()
}

pub fn entries() -> Vec<Entry> {
    let kit = |(class, property, theme): (&'static str, &'static str, &'static str)| {
        choices(class, property).into_iter().map(move |name| Entry { name, theme: theme.into(), class, property })
    };
    let props = Registry::get().entries.iter();
    let props = props.map(|own| Entry {
        name: own.name.clone(),
        theme: own.theme.to_string(),
        class: "StrewnProp",
        property: "piece",
    });
    props
        .chain([("StrewnPlant", "species", "plant"), ("StrewnRock", "piece", "rock")].into_iter().flat_map(kit))
        .collect()
}

impl Entry {
    /// A new recipe. Only a prop has a `biome`.
    pub fn recipe(&self, biome: &str, seed: i64) -> Gd<Resource> {
        let mut recipe: Gd<Resource> = ClassDb::singleton().instantiate(self.class).to();
        for (property, value) in
            [(self.property, self.name.to_variant()), ("biome", biome.to_variant()), ("seed", seed.to_variant())]
        {
            recipe.set(property, &value);
        }
        recipe
    }
}
