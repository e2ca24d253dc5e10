//! The built-in props, which are the files in `rust/kits/props`.

use std::sync::{Arc, LazyLock};

use serde_json::{Map, Value};
use strewn_geometry::names::{self, UnknownName};

use super::Design;
use crate::assembly::{Library, Scope};

macro_rules! themes {
    ($($name:literal),+) => {
        [$(($name, include_str!(concat!("../../props/", $name, ".json")))),+]
    };
}

const THEMES: [(&str, &str); 12] = themes!(
    "village",
    "building",
    "farm",
    "camp",
    "graveyard",
    "ruin",
    "dock",
    "mine",
    "roadside",
    "dungeon",
    "group",
    "settlement"
);

/// A built-in prop.
pub struct Entry {
    /// As users write it.
    pub name: String,
    /// The theme that the prop is listed under.
    pub theme: &'static str,
    /// The prop's parts.
    pub design: Arc<Design>,
}

/// All the built-in props.
pub struct Registry {
    /// Theme by theme.
    pub entries: Vec<Entry>,
    props: Library,
}

impl Registry {
    /// The registry, which is parsed on first use.
    pub fn get() -> &'static Self {
        static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
            let entries = THEMES.into_iter().flat_map(|(theme, text)| {
                let designs: Map<String, Value> =
                    serde_json::from_str(text).unwrap_or_else(|error| panic!("{theme}: {error}"));
                designs.into_iter().map(move |(name, design)| {
                    let design =
                        serde_path_to_error::deserialize(design).unwrap_or_else(|error| panic!("{name}: {error}"));
                    Entry { name, theme, design: Arc::new(design) }
                })
            });
            let entries: Vec<Entry> = entries.collect();
            let props = entries.iter().map(|entry| (entry.name.clone(), entry.design.parts.clone())).collect();
            Registry { entries, props }
        });
        &REGISTRY
    }

    /// The one that a user has named.
    pub fn named(&self, name: &str) -> Result<&Entry, UnknownName> {
        names::find("piece", name, self.entries.iter().map(|entry| (entry.name.as_str(), entry)))
    }

    /// For a name that was found in [`Self::scope`].
    pub(super) fn entry(&self, name: &str) -> &Entry {
        self.named(name).expect("each prop in the library has an entry")
    }

    pub(super) fn scope(&self) -> Scope<'_> {
        Scope { props: &self.props, ..Scope::shipped() }
    }
}
