//! What a game has done to the world: the pieces that it has removed and planted.
//!
//! They apply after the spacing rule, so felling a tree never brings up another. A copy shares almost everything with
//! its original, which lets each edit give the workers a snapshot of their own.

mod blob;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec2, IVec2, Quat, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use strewn_geometry::{Hash, Rect};

pub use crate::sealed::BlobError;

use crate::limits;
use crate::place::{Field, PieceId};

/// Removals are spread over this many lists, so that an edit copies few of them.
const SHARDS: usize = 256;
/// Metres along a side of the squares in which planted pieces are kept.
const TILE: f64 = 256.0;
/// A planted piece's id has its tile's row and column, and then its serial number.
const TILE_BITS: u32 = 10;
const SERIAL_BITS: u32 = 27;

/// A piece that a game has put in the world, in the scatter's own space.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq)]
pub struct Planted {
    /// Its layer's key.
    pub layer_key: u8,
    /// Its rule's key.
    pub rule_key: u32,
    /// Its place among the rule's variants.
    pub variant: u8,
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

    fn check(&self) -> Result<(), String> {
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

fn planted_id(planted: &Planted, serial: u32) -> PieceId {
    PieceId(tile_number(tile_at(planted.at())) << SERIAL_BITS | u64::from(serial))
}

fn shard(id: PieceId) -> usize {
    Hash::new(id.0).index(SHARDS)
}

/// Why changes cannot be applied to a world.
#[derive(Debug, thiserror::Error, PartialEq)]
#[allow(missing_docs, reason = "each message says it")]
pub enum OtherWorld {
    #[error("they are from world_seed {0}, and this world's is {1}")]
    Seed(i64, i64),
    #[error("they are from a world in which {0} had a spacing of {1} m, and now it is {2} m")]
    Lattice(String, f64, f64),
}

/// The removals and plantings of one world.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Changes {
    seed: u64,
    /// By key, the spacing of each layer that has removals. Their ids would name other pieces at another spacing.
    spacings: BTreeMap<u8, f64>,
    /// None, or [`SHARDS`] sorted lists.
    removed: Vec<Arc<Vec<PieceId>>>,
    /// By tile.
    planted: BTreeMap<u64, Arc<BTreeMap<PieceId, Planted>>>,
    /// Never goes down, so no id is used twice.
    last_serial: u32,
    /// No planted piece has a greater scale.
    pub(crate) largest_scale: f32,
}

impl Changes {
    /// None yet, in the world of that seed.
    pub fn new(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }

    /// Whether their ids mean in `field` what they meant. Changes to a layer that it lacks are kept, and do nothing.
    pub fn fit(&self, field: &Field) -> Result<(), OtherWorld> {
        if self.seed != field.seed() {
            return Err(OtherWorld::Seed(self.seed as i64, field.seed() as i64));
        }
        field.layers().try_for_each(|layer| match self.spacings.get(&layer.key) {
            Some(&then) if then != layer.spacing => Err(OtherWorld::Lattice(layer.title(), then, layer.spacing)),
            _ => Ok(()),
        })
    }

    /// What still holds in `field`: nothing under another seed, and no removal from a layer with another spacing.
    pub fn kept_in(&self, field: &Field) -> Self {
        let mut kept = if self.seed == field.seed() { self.clone() } else { Self::new(field.seed()) };
        for layer in field.layers() {
            if kept.spacings.get(&layer.key).is_some_and(|&then| then != layer.spacing) {
                kept.spacings.remove(&layer.key);
                let is_other = |id: &PieceId| id.address().is_some_and(|address| address.layer_key != layer.key);
                kept.removed.iter_mut().for_each(|list| Arc::make_mut(list).retain(is_other));
            }
        }
        kept
    }

    /// How many pieces are removed, and how many are planted.
    pub fn counts(&self) -> [usize; 2] {
        [self.removed.iter().map(|list| list.len()).sum(), self.planted.values().map(|tile| tile.len()).sum()]
    }

    /// Whether that scattered piece is removed.
    #[inline]
    pub fn is_removed(&self, id: PieceId) -> bool {
        !self.removed.is_empty() && self.removed[shard(id)].binary_search(&id).is_ok()
    }

    /// Removes a scattered piece of a layer with that `spacing`, or forgets a planted one.
    pub(crate) fn remove(&mut self, id: PieceId, spacing: f64) {
        let Some(address) = id.address() else {
            self.planted.entry(id.0 >> SERIAL_BITS).and_modify(|tile| _ = Arc::make_mut(tile).remove(&id));
            return self.planted.retain(|_, tile| !tile.is_empty());
        };
        self.spacings.insert(address.layer_key, spacing);
        self.removed.resize_with(SHARDS, Arc::default);
        let list = Arc::make_mut(&mut self.removed[shard(id)]);
        if let Err(place) = list.binary_search(&id) {
            list.insert(place, id);
        }
    }

    /// Undoes the removal of a scattered piece, and says whether there was one.
    pub(crate) fn restore(&mut self, id: PieceId) -> bool {
        let was_removed = self.is_removed(id);
        if was_removed {
            Arc::make_mut(&mut self.removed[shard(id)]).retain(|&other| other != id);
        }
        was_removed
    }

    /// Adds a piece, and gives its id.
    pub(crate) fn plant(&mut self, planted: Planted) -> Result<PieceId, String> {
        planted.check()?;
        if self.counts()[1] >= limits::PLANTED_PIECES || self.last_serial + 1 >= 1 << SERIAL_BITS {
            return Err(format!("there can be at most {} planted pieces", limits::PLANTED_PIECES));
        }
        self.last_serial += 1;
        Ok(self.insert(planted, self.last_serial))
    }

    fn insert(&mut self, planted: Planted, serial: u32) -> PieceId {
        let id = planted_id(&planted, serial);
        self.largest_scale = self.largest_scale.max(planted.scale);
        Arc::make_mut(self.planted.entry(id.0 >> SERIAL_BITS).or_default()).insert(id, planted);
        id
    }

    pub(crate) fn planted(&self, id: PieceId) -> Option<&Planted> {
        self.planted.get(&(id.0 >> SERIAL_BITS))?.get(&id)
    }

    /// Those whose pivots are in `rect`, in order of id.
    pub(crate) fn planted_in(&self, rect: Rect) -> impl Iterator<Item = (PieceId, &Planted)> {
        let (first, last) = (tile_at(rect.min), tile_at(rect.max.max(rect.min)));
        let row = move |y| self.planted.range(tile_number(first.with_y(y))..=tile_number(last.with_y(y)));
        let all = (first.y..=last.y).flat_map(row).flat_map(|(_, tile)| tile.iter());
        all.filter(move |(_, planted)| rect.contains(planted.at())).map(|(&id, planted)| (id, planted))
    }
}
