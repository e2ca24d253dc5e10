//! The Godot extension: thin nodes and resources over the engine-free crates.

mod convert;
mod loose;
mod nodes;
mod properties;
mod resources;
mod servers;

#[allow(unsafe_code, missing_docs, reason = "gdext's entry point is an unsafe trait, and generates a public function")]
mod entry {
    use godot::prelude::*;

    struct Strewn;

    #[gdextension]
    unsafe impl ExtensionLibrary for Strewn {}
}
