//! The height of the ground under each tile. A tile whose ground is unknown is not placed, and is never put at height 0 instead.

use std::collections::BTreeMap;

use glam::IVec2;
use godot::prelude::*;

use super::plan::middle;
use crate::nodes::GroundSampler;

/// A tile over a hole, or past the terrain's edge, takes the height of the nearest ground within this many tiles.
const REACH: i32 = 8;
/// The most tiles of a script's or a mesh's terrain that are read ahead in one frame.
const READS_A_FRAME: usize = 4;

/// What a walls node stands on.
#[derive(Default, PartialEq)]
pub enum Ground {
    /// Its own plane, since it has no terrain to follow.
    #[default]
    Level,
    /// A terrain, with the walls node's global transform.
    Terrain(Transform3D, GroundSampler),
    /// A terrain that cannot be read, and the reason.
    Unreadable(String),
}

/// Why a tile has no height.
#[derive(Clone)]
pub enum NoHeight {
    Unreadable(String),
    /// There is no ground within [`REACH`].
    Missing,
}

impl Ground {
    /// Reads some of the terrain under `tiles`, and takes those that are done off the list.
    pub fn read_ahead(&mut self, tiles: &mut Vec<IVec2>) {
        let Self::Terrain(place, lay) = self else { return tiles.clear() };
        let mut reads = 0;
        while let Some(tile) = tiles.pop_if(|_| reads < READS_A_FRAME) {
            let point = *place * middle(tile);
            // An error comes again when the tile is placed.
            reads += usize::from(!lay.is_read(point) && lay.under(point).is_ok());
        }
    }

    /// In the node's space. None over a hole, or off the terrain.
    fn under(&mut self, tile: IVec2) -> Result<Option<f32>, String> {
        match self {
            Self::Terrain(place, lay) if place.basis.determinant().is_normal() => {
                Ok(lay.under(*place * middle(tile))?.map(|point| (place.affine_inverse() * point).y))
            }
            Self::Unreadable(reason) => Err(reason.clone()),
            _ => Ok(Some(0.0)),
        }
    }
}

/// Looks heights up, each only once.
pub struct Heights<'a> {
    ground: &'a mut Ground,
    known: BTreeMap<[i32; 2], Result<f32, NoHeight>>,
}

impl<'a> Heights<'a> {
    pub fn new(ground: &'a mut Ground) -> Self {
        Self { ground, known: BTreeMap::new() }
    }

    /// It may run the terrain's script.
    pub fn get(&mut self, tile: IVec2) -> Result<f32, NoHeight> {
        let find = || {
            let ways = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, -1], [1, -1], [-1, 1]].map(IVec2::from);
            let round = (1..=REACH).flat_map(|distance| ways.map(|way| tile + way * distance));
            let found = [tile].into_iter().chain(round).find_map(|own| self.ground.under(own).transpose());
            found.ok_or(NoHeight::Missing)?.map_err(NoHeight::Unreadable)
        };
        self.known.entry(tile.to_array()).or_insert_with(find).clone()
    }
}

impl NoHeight {
    /// What to tell the user about `tile`.
    pub fn describe(&self, tile: IVec2) -> String {
        match self {
            Self::Unreadable(reason) => reason.clone(),
            Self::Missing => format!(
                "The wall on tile ({}, {}) is not shown, because there is no ground within {REACH} tiles of it. Move it, or turn off follow_ground",
                tile.x, tile.y
            ),
        }
    }
}
