//! The files of a world: tiles, a manifest, the plan and a picture of it.
//!
//! Each file depends only on the config, so any process can make any file and get the same bytes.

mod picture;
mod tile;

pub use picture::picture;
use serde_json::{Value, json};
pub use tile::{LODS, Tile, Written};

use crate::{Config, Material, World};

/// The name of the plan's file.
pub const PLAN: &str = "underground_plan.json";

/// The manifest, which says what each tile, material and feature is.
pub fn manifest(world: &World, is_simplified: bool) -> Value {
    let tile = |tile: Tile| {
        let bounds = tile.bounds(world);
        json!({"bounds": [bounds.min.to_array(), bounds.max.to_array()], "files": LODS.map(|lod| tile.file_name(lod))})
    };
    let material = |own: Material| (own.name(), json!({"color": own.color(), "description": own.description()}));
    // The digest changes with any step, so that tiles of two programs are never mixed.
    let program = crc32fast::hash(format!("{:?}", world.steps).as_bytes());
    json!({
        "version": Config::VERSION,
        "generator": concat!("Strewn ", env!("CARGO_PKG_VERSION")),
        "config": world.config,
        "program": format!("{program:08x}"),
        "simplified": is_simplified,
        "voxels": LODS.map(|lod| world.config.voxel() * f32::from(1u8 << lod)),
        "plan": PLAN,
        "tiles": Tile::all(world).into_iter().map(tile).collect::<Value>(),
        "materials": Material::ALL.into_iter().map(material).collect::<Value>(),
        "features": world.features,
    })
}
