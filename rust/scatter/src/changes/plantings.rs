//! Sets of planted pieces, and their ids.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec2, IVec2, Quat, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use strewn_geometry::Rect;

use crate::limits;
use crate::place::PieceId;

/// Metres along a side of the squares in which planted pieces are kept.
const TILE: f64 = 256.0;
/// A planted piece's id has its tile's row and column, and then its serial number.
const TILE_BITS: u32 = 10;
pub(super) const SERIAL_BITS: u32 = 27;

/// Where a game has put a piece, in the scatter's own space. Saves hold these fields, in this order.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq)]
pub struct Planted {
    /// Its pivot.
    pub origin: [f32; 3],
    /// A unit quaternion.
    pub turn: [f32; 4],
    /// Uniform.
    pub scale: f32,
}

impl Planted {
    /// Its x and z.
    pub fn at(&self) -> DVec2 {
        Vec3::from(self.origin).xz().as_dvec2()
    }

    pub(super) fn check(&self) -> Result<(), String> {
        let half = limits::TERRAIN_SIZE.max / 2.0;
        let text = |error: strewn_geometry::OutOfRange| error.to_string();
        limits::SCALE.check_single("its scale", self.scale).map_err(text)?;
        limits::HEIGHT.check_single("its height", self.origin[1]).map_err(text)?;
        if !self.at().abs().cmple(DVec2::splat(half)).all() {
            return Err(format!("its place cannot be {}: it must be within {half} m of the origin", self.at()));
        }
        Quat::from_array(self.turn).is_normalized().then_some(()).ok_or_else(|| "its turn is not a rotation".into())
    }
}

fn tile_at(at: DVec2) -> IVec2 {
    let reach = 1 << (TILE_BITS - 1);
    (at / TILE).floor().as_ivec2().clamp(IVec2::splat(-reach), IVec2::splat(reach - 1)) + reach
}

fn tile_number(tile: IVec2) -> u64 {
    (tile.y as u64) << TILE_BITS | tile.x as u64
}

/// The planted pieces of one variant, by tile. A copy shares the tiles.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Plantings(BTreeMap<u64, Arc<BTreeMap<PieceId, Planted>>>);

impl Plantings {
    pub fn len(&self) -> usize {
        self.0.values().map(|tile| tile.len()).sum()
    }

    /// Each with its serial number, in order of id.
    pub fn iter(&self) -> impl Iterator<Item = (u32, Planted)> {
        self.0.values().flat_map(|tile| tile.iter()).map(|(id, &planted)| ((id.0 % (1 << SERIAL_BITS)) as u32, planted))
    }

    pub fn insert(&mut self, serial: u32, planted: Planted) -> PieceId {
        let tile = tile_number(tile_at(planted.at()));
        let id = PieceId(tile << SERIAL_BITS | u64::from(serial));
        Arc::make_mut(self.0.entry(tile).or_default()).insert(id, planted);
        id
    }

    pub fn get(&self, id: PieceId) -> Option<&Planted> {
        self.0.get(&(id.0 >> SERIAL_BITS))?.get(&id)
    }

    pub fn remove(&mut self, id: PieceId) {
        self.0.entry(id.0 >> SERIAL_BITS).and_modify(|tile| _ = Arc::make_mut(tile).remove(&id));
    }

    /// Those whose pivots are in `rect`.
    pub fn within(&self, rect: Rect) -> impl Iterator<Item = (PieceId, &Planted)> {
        let (first, last) = (tile_at(rect.min), tile_at(rect.max.max(rect.min)));
        let row = move |y| self.0.range(tile_number(first.with_y(y))..=tile_number(last.with_y(y)));
        let rows = (first.y..=last.y).take_while(|_| !self.0.is_empty());
        let all = rows.flat_map(row).flat_map(|(_, tile)| tile.iter());
        all.filter(move |(_, planted)| rect.contains(planted.at())).map(|(&id, planted)| (id, planted))
    }
}
