//! The built-in species, which are the entries of `rust/kits/plants/species.json`. Each is `like` an earlier one, but for what it
//! gives. A released species' `habit`, `size`, `blocks`, `stems`, `girth`, `bole` and `lean` never change, since footprints and
//! collision come from them.

use std::sync::LazyLock;

use serde_json::{Map, Value};
use strewn_geometry::names::{self, UnknownName};

use super::species::Species;

/// Each with its name.
pub fn shipped() -> impl ExactSizeIterator<Item = (&'static str, Species)> + Clone {
    static ALL: LazyLock<Vec<(String, Species)>> = LazyLock::new(|| {
        let entries: Map<String, Value> =
            serde_json::from_str(include_str!("../../plants/species.json")).expect("it is JSON");
        let mut rows = Map::new();
        for (name, mut own) in entries {
            let like = own.as_object_mut().and_then(|own| own.remove("like"));
            let mut row = like.map_or(Value::Null, |like| rows[like.as_str().expect("it is a name")].clone());
            own.as_object().into_iter().flatten().for_each(|(field, value)| row[field] = value.clone());
            rows.insert(name, row);
        }
        let decode = |(name, row): (String, Value)| {
            let species = serde_json::from_value(row).unwrap_or_else(|error| panic!("{name}: {error}"));
            (name, species)
        };
        rows.into_iter().map(decode).collect()
    });
    ALL.iter().map(|(name, species)| (name.as_str(), *species))
}

impl Default for Species {
    /// The broad tree.
    fn default() -> Self {
        shipped().next().expect("there are many").1
    }
}

impl Species {
    /// The built-in species of that name.
    pub fn named(name: &str) -> Result<Self, UnknownName> {
        names::find("species", name, shipped())
    }
}
