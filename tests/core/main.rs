//! Tests of the engine-free crates.

mod audit;
mod batches;
mod brushes;
mod budget;
mod cameras;
mod changes;
mod close_ups;
mod conditions;
mod cuts;
mod docs;
mod drawn;
mod explaining;
mod fake_backend;
mod far_lods;
mod fences;
mod fuzzing;
mod gates;
mod gathering;
mod ground;
mod ground_textures;
mod groups;
mod growth;
mod hand_edits;
mod harvesting;
mod height_files;
mod imports;
mod impostor_captures;
mod invalidation;
mod keep_outs;
mod lamps;
mod loose_bodies;
mod maps;
mod merged;
mod on_meshes;
mod paths;
mod placement;
mod plant_batches;
mod plant_picture;
mod plants;
mod prop_recipes;
mod props;
mod raw_files;
mod rays;
mod recipe_files;
mod refusals;
mod rock_maps;
mod rocks;
mod rooms;
mod ruins;
mod runtime;
mod shader_text;
mod shells;
mod snapshots;
mod stages;
mod stand_ins;
mod starting;
mod streaming;
mod supplied;
mod surfaces;
mod terrain3d;
mod texture_cache;
mod tile_maps;
mod tipping;
mod trampling;
mod trim;
mod typed_files;
mod updates;
mod wall_pieces;
mod wall_view;
mod walls;

use glam::DVec2;
use proptest::test_runner::{Config, RngSeed};
use strewn_geometry::Rect;
use strewn_scatter::place::{Placed, Placer};

/// The same few cases on every run.
fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2), failure_persistence: None, max_shrink_iters: 16, ..Config::default() }
}

/// Every piece within `reach` of `centre` on each axis, in order of id.
fn around(field: &Placer, centre: DVec2, reach: f64) -> Vec<Placed> {
    let mut pieces = field.query(Rect::around(centre, reach), |_| true).unwrap();
    pieces.sort_by_key(|piece| piece.candidate.id);
    pieces
}
