//! Interiors, from a list of shapes that are hollowed, added and subtracted.
//!
//! A design becomes convex brushes (`brush`), which CSG joins into a closed shell with real walls (`booleans`). The shell's
//! triangles are what is drawn, what physics has, and what bodies are tested against without an engine (`space`).

mod booleans;
mod box_tree;
mod brush;
mod design;
mod parts;
mod passes;
mod shell;
mod sites;
mod slivers;
mod space;
mod world;

use std::sync::{Arc, LazyLock};

pub use booleans::SolveError;
pub use brush::{Brush, Lamp};
pub use design::{Component, DEFAULT_MATERIAL, Design, MOST_COMPONENTS, Material, Operation, Primitive, limits};
pub use parts::Part;
pub use shell::Shell;
pub use sites::Sites;
pub use space::Capsule;
pub use world::{Entity, World, WorldFile};

macro_rules! designs {
    ($($name:literal),+) => {
        [$(($name, include_str!(concat!("../../rooms/", $name, ".json")))),+]
    };
}

/// The designs in `rust/kits/rooms`.
pub fn shipped() -> &'static [(&'static str, Arc<Design>)] {
    static ALL: LazyLock<Vec<(&str, Arc<Design>)>> = LazyLock::new(|| {
        let read = |text| serde_json::from_str::<Design>(text).map(Arc::new);
        let files = designs!("hangar", "office", "well", "refinery", "home", "shop");
        files.map(|(name, text)| (name, read(text).unwrap_or_else(|error| panic!("{name}: {error}")))).into()
    });
    &ALL
}

/// The names of the built-in designs.
pub fn names() -> impl Iterator<Item = &'static str> {
    shipped().iter().map(|(name, _)| *name)
}
