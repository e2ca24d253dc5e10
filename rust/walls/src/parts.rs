//! Groups the tiles of one square into batches, bodies, doors and keep-outs.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, IVec2, Vec2, Vec3, Vec3Swizzles};
use strewn_kits::wall::TILE;

use crate::tile::{PlacedTile, tile_centre};
use crate::{PieceKey, Settings};

/// Limits the cost of making one body. A square with three walls across it still has a single body.
const TILES_IN_A_BODY: usize = 36;

/// One thing for the engine to make. A part that an edit leaves equal keeps its node.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Part {
    /// Instances of one piece. A ghost is a see-through preview.
    Batch { piece: PieceKey, transforms: Vec<Affine3A>, is_ghost: bool },
    /// A static body with the shapes of some pieces.
    Body { colliders: Vec<(PieceKey, Affine3A)>, layer: u32 },
    /// The leaves, collision and navigation link of the doorway that starts at `tile`.
    Door { tile: IVec2, frame: PieceKey, leaf: Option<PieceKey>, transform: Affine3A, layer: u32 },
    /// A rectangle that scatter keeps out of.
    KeepOut { centre: Vec3, size: Vec2 },
    /// A falling fragment. Once it is shown, the backend owns it and frees it.
    Shard { piece: PieceKey, transform: Affine3A },
}

impl Part {
    /// The pieces that must be loaded before the part can be made.
    pub fn pieces(&self) -> Vec<PieceKey> {
        match self {
            Self::Batch { piece, .. } | Self::Shard { piece, .. } => vec![*piece],
            Self::Body { colliders, .. } => colliders.iter().map(|(piece, _)| *piece).collect(),
            Self::Door { frame, leaf, .. } => leaf.iter().copied().chain([*frame]).collect(),
            Self::KeepOut { .. } => Vec::new(),
        }
    }
}

/// The parts that show `tiles`. A preview has only batches.
pub fn of_square(tiles: &BTreeMap<[i32; 2], PlacedTile>, settings: &Settings, is_preview: bool) -> Vec<Part> {
    let mut batches = BTreeMap::<PieceKey, Vec<Affine3A>>::new();
    for tile in tiles.values().filter(|_| settings.is_drawn) {
        batches.entry(tile.piece).or_default().push(tile.sloped);
    }
    let batch = |(piece, transforms)| Part::Batch { piece, transforms, is_ghost: is_preview };
    let mut parts: Vec<Part> = batches.into_iter().map(batch).collect();
    if is_preview {
        return parts;
    }

    let layer = settings.collision_layer;
    let (doorways, walls): (Vec<&PlacedTile>, Vec<_>) = tiles.values().partition(|tile| tile.is_doorway());
    parts.extend(
        walls
            .chunks(TILES_IN_A_BODY)
            .map(|walls| Part::Body { colliders: walls.iter().map(|tile| (tile.piece, tile.level)).collect(), layer }),
    );
    parts.extend(doorways.into_iter().map(|doorway| Part::Door {
        tile: doorway.covers[0],
        frame: doorway.piece,
        leaf: doorway.leaf().filter(|_| settings.is_drawn),
        transform: doorway.level,
        layer,
    }));
    let covered = tiles.values().flat_map(|tile| tile.covers).map(|tile| tile.to_array()).collect();
    parts.extend(runs(covered).into_iter().map(|ends| {
        let [first, last] = ends.map(tile_centre);
        Part::KeepOut { centre: first.midpoint(last), size: (last - first).xz() + TILE + settings.clearance * 2.0 }
    }));
    parts
}

/// The ends of rows and columns that together cover `tiles`.
fn runs(mut tiles: BTreeSet<[i32; 2]>) -> Vec<[IVec2; 2]> {
    let mut runs = Vec::new();
    while let Some(first) = tiles.pop_first().map(IVec2::from) {
        let direction = if tiles.contains(&(first + IVec2::X).to_array()) { IVec2::X } else { IVec2::Y };
        let more = (1..).take_while(|&step| tiles.remove(&(first + direction * step).to_array())).count();
        runs.push([first, first + direction * more as i32]);
    }
    runs
}
