//! Sets of planted pieces, and their ids.

use glam::{DVec2, IVec2, Quat, Vec3, Vec3Swizzles};
use imbl::OrdMap;
use serde::{Deserialize, Serialize};
use strewn_geometry::Rect;

use crate::limits;
use crate::piece_id::PieceId;
use crate::spatial_index::SpatialIndex;

/// Side in metres of the tiles that ids are numbered by.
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
    /// Refuses a `transform` whose scale differs between axes.
    pub fn from_transform(transform: &glam::Affine3A) -> Result<Self, String> {
        let (scale, turn, origin) = transform.to_scale_rotation_translation();
        if scale.min_element() < scale.max_element() * 0.99 {
            return Err(format!("its scale cannot be {scale}: it must be the same on each axis"));
        }
        Ok(Self { origin: origin.into(), turn: turn.normalize().into(), scale: scale.x })
    }

    /// Its x and z.
    pub fn at(&self) -> DVec2 {
        Vec3::from(self.origin).xz().as_dvec2()
    }

    pub(super) fn id(&self, serial: u32) -> PieceId {
        PieceId(tile_number(tile_at(self.at())) << SERIAL_BITS | u64::from(serial))
    }

    pub(crate) fn check(&self) -> Result<(), String> {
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

/// The planted pieces of one variant. A copy is cheap.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Plantings {
    by_id: OrdMap<PieceId, Planted>,
    by_position: SpatialIndex<PieceId>,
}

impl Plantings {
    pub fn len(&self) -> usize {
        self.by_id.len()
    }

    /// Each piece with its serial number, in order of id.
    pub fn iter(&self) -> impl Iterator<Item = (u32, Planted)> {
        self.by_id.iter().map(|(id, &planted)| ((id.0 % (1 << SERIAL_BITS)) as u32, planted))
    }

    pub fn insert(&mut self, serial: u32, planted: Planted) -> PieceId {
        let id = planted.id(serial);
        // A damaged save may repeat a serial number.
        self.remove(id);
        self.by_id.insert(id, planted);
        self.by_position.insert(id.0, Rect::around(planted.at(), 0.0), id);
        id
    }

    pub fn get(&self, id: PieceId) -> Option<&Planted> {
        self.by_id.get(&id)
    }

    pub fn remove(&mut self, id: PieceId) {
        if let Some(planted) = self.by_id.remove(&id) {
            self.by_position.remove(id.0, Rect::around(planted.at(), 0.0));
        }
    }

    /// The pieces whose pivots are in `rect`.
    pub fn within(&self, rect: Rect) -> impl Iterator<Item = (PieceId, &Planted)> {
        let near = self.by_position.touching(rect).into_iter().map(|&id| (id, &self.by_id[&id]));
        near.filter(move |(_, planted)| rect.contains(planted.at()))
    }
}
