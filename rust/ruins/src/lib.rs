//! Eroded megastructures over a planned underground.
//!
//! A [`Config`] becomes a [`World`]: the underground is planned as records, and then all of history is written as one
//! program of distance fields. `mesh` turns any chunk of that into triangles, `export` writes tiles, and `stream`
//! decides what a camera needs.

mod config;
pub mod export;
pub mod field;
mod ground;
mod history;
mod material;
pub mod mesh;
pub mod stream;
mod surface;
pub mod underground;
mod world;
mod writer;
mod zone;

pub use config::{Config, ConfigError, Preset};
pub use history::{Era, Feature};
pub use material::Material;
pub use world::World;

/// The bottom of every world, and its top.
pub const HEIGHTS: [f32; 2] = [-264.0, 560.0];
