//! From a tile's state to the piece that shows the tile, and that piece's transform.

use glam::{Affine3A, IVec2, Mat3, Vec3};
use strewn_kits::wall::{self, ALONG_X, Form, Ornament, SHARDS, STAGES, Section, TILE};
use strewn_tiles::walls::{FARTHEST, FINISHED, Role, Walls};

use crate::{PieceKey, Settings};

/// The centre of a tile, at height 0.
pub fn tile_centre(tile: IVec2) -> Vec3 {
    Vec3::new(tile.x as f32 + 0.5, 0.0, tile.y as f32 + 0.5) * TILE
}

/// The tile under a point. A point that is too far out gives a tile just past the limit.
pub fn tile_at(point: Vec3) -> IVec2 {
    IVec2::from([point.x, point.z].map(|metres| ((metres / TILE).floor() as i32).clamp(-FARTHEST - 1, FARTHEST + 1)))
}

/// A piece on the ground. A gate's frame and leaves belong to the first tile of its doorway.
#[derive(Clone, Copy, PartialEq)]
pub struct PlacedTile {
    pub piece: PieceKey,
    /// The least and the greatest tile that the piece covers.
    pub covers: [IVec2; 2],
    /// The transform of its collision.
    pub level: Affine3A,
    /// The transform of its mesh, which is sheared to meet its neighbours.
    pub sloped: Affine3A,
}

impl PlacedTile {
    /// None if the tile has no piece of its own. `height` gives the ground under a tile.
    pub fn new<E>(
        walls: &Walls,
        settings: &Settings,
        tile: IVec2,
        mut height: impl FnMut(IVec2) -> Result<f32, E>,
    ) -> Result<Option<Self>, E> {
        let is_second_half = walls.gate(tile).is_some_and(|gate| gate.doorway()[1] == tile);
        let Some(look) = walls.appearance(tile).filter(|_| !is_second_half) else { return Ok(None) };
        let (mut form, mut turns) = Form {
            section: if look.role == Role::Post { Section::Post } else { Section::Tile },
            tier: look.tier,
            mask: look.mask,
            broken: look.broken,
            ornament: Ornament::ALL[look.decoration as usize],
            stage: Form::stage_at(f32::from(look.structure.progress) / f32::from(FINISHED)),
            shard: None,
        }
        .unturned();
        let is_along_z = (look.mask | look.broken) & ALONG_X == 0;
        let mut covers = [tile; 2];
        if look.role == Role::Doorway {
            form.section = Section::Frame;
            covers[1] += if is_along_z { IVec2::Y } else { IVec2::X };
        } else if look.role == Role::Wall && form.mask == ALONG_X && look.is_flipped {
            turns += 2;
        }

        let [from, to] = look.height_samples.map(|[one, other]| Ok(height(one)?.midpoint(height(other)?)));
        let (from, to) = (from?, to?);
        let x = [Vec3::X, Vec3::NEG_Z, Vec3::NEG_X, Vec3::Z][usize::from(turns % 4)];
        let origin = tile_centre(covers[0]).midpoint(tile_centre(covers[1])).with_y(from.midpoint(to));
        let rise = (to - from) / TILE * if is_along_z { x.z } else { x.x };
        let [level, sloped] = [0.0, rise].map(|rise| {
            Affine3A::from_mat3_translation(Mat3::from_cols(x + Vec3::Y * rise, Vec3::Y, x.cross(Vec3::Y)), origin)
        });
        Ok(Some(Self { piece: settings.key(look.structure.owner, form), covers, level, sloped }))
    }

    pub fn is_doorway(&self) -> bool {
        self.piece.form.section == Section::Frame
    }

    /// The piece of a finished doorway's two leaves.
    pub fn leaf(&self) -> Option<PieceKey> {
        let form = Form { section: Section::Leaf, ..self.piece.form };
        (self.is_doorway() && form.stage == STAGES).then(|| self.piece.with_form(form))
    }

    /// The pieces into which this one breaks, each with its transform.
    pub fn shards(self) -> impl Iterator<Item = (PieceKey, Affine3A)> {
        let shard = move |number| Form { shard: Some(number), ornament: Ornament::None, ..self.piece.form };
        let shards = (0..SHARDS).map(move |number| (self.piece.with_form(shard(number)), self.level));
        let leaves = move |leaf| wall::leaves(0.0).map(|hinge| (leaf, self.level * hinge));
        shards.chain(self.leaf().into_iter().flat_map(leaves))
    }
}
