//! The height of the ground under each tile. A tile whose ground is unknown is not placed, and is never put at height 0 instead.

use std::collections::BTreeMap;

use glam::IVec2;

/// A tile over a hole, or past the terrain's edge, takes the height of the nearest ground within this many tiles.
pub const SEARCH_RADIUS: i32 = 8;
const DIRECTIONS: [[i32; 2]; 8] = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, -1], [1, -1], [-1, 1]];

/// What walls stand on.
pub trait Ground {
    /// Whether [`Self::height`] is quick for `tile`, because no terrain must be read first.
    fn is_read(&self, tile: IVec2) -> bool;
    /// The height at a tile's centre, or None over a hole. The error says why the terrain cannot be read.
    fn height(&mut self, tile: IVec2) -> Result<Option<f32>, String>;
}

/// Why a tile has no height.
#[derive(Clone)]
pub enum NoHeight {
    Unreadable(String),
    /// There is no ground within [`SEARCH_RADIUS`].
    Missing,
}

#[derive(Default)]
pub struct HeightCache(BTreeMap<[i32; 2], Result<f32, NoHeight>>);

impl HeightCache {
    pub fn get(&mut self, ground: &mut dyn Ground, tile: IVec2) -> Result<f32, NoHeight> {
        let find = || {
            let ring = |distance| DIRECTIONS.map(|direction| tile + IVec2::from(direction) * distance);
            let mut nearest_first = [tile].into_iter().chain((1..=SEARCH_RADIUS).flat_map(ring));
            let found = nearest_first.find_map(|tile| ground.height(tile).transpose());
            found.ok_or(NoHeight::Missing)?.map_err(NoHeight::Unreadable)
        };
        self.0.entry(tile.to_array()).or_insert_with(find).clone()
    }
}

/// What to tell the user about a tile that has no ground near it.
pub fn describe_missing([x, z]: [i32; 2]) -> String {
    format!(
        "The wall on tile ({x}, {z}) is not shown, because there is no ground within {SEARCH_RADIUS} tiles of it. \
         Move it, or turn off follow_ground"
    )
}
