//! Terrain, rules, placement and streaming, with no engine.
//!
//! [`rules`] and a [`terrain`] make a [`place::Placer`]. Workers turn its cells into [`parts`], and the [`stream`]
//! hands those to the engine within a frame budget.

pub mod batching;
pub mod camera;
pub mod camera_tracker;
mod cell;
pub mod changes;
pub mod hosts;
pub mod impostor_baker;
pub mod impostors;
pub mod invalidation;
pub mod limits;
pub mod loose_body;
pub mod maps;
pub mod navigation;
pub mod parts;
mod piece_id;
pub mod place;
mod pose;
pub mod prewarm;
pub mod proximity;
pub mod quality;
pub mod rules;
pub mod spatial_index;
pub mod stream;
pub mod terrain;
mod variant_identity;
