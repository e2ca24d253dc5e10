//! From a tile's state to the piece that shows it, and where that goes.

use glam::IVec2;
use godot::prelude::*;
use strewn_kits::wall::{ALONG_X, Form, Ornament, STAGES, Section, TILE};
use strewn_tiles::Player;
use strewn_tiles::walls::{FINISHED, Role, Seat, Walls};

/// One tile, but for the ground under it. A gate's frame and leaves belong to the first tile of its doorway.
#[derive(Clone, Copy)]
pub struct Plan {
    pub tile: IVec2,
    pub owner: Player,
    pub form: Form,
    /// Quarters, about Y.
    turns: u8,
    seat: Seat,
    /// Whether it slopes along Z, and not along X.
    is_along_z: bool,
}

/// In the node's space.
pub fn middle(tile: IVec2) -> Vector3 {
    Vector3::new(tile.x as f32 + 0.5, 0.0, tile.y as f32 + 0.5) * TILE
}

impl Plan {
    /// None if the tile shows nothing of its own.
    pub fn of(walls: &Walls, tile: IVec2) -> Option<Self> {
        let sight = walls.sight(tile)?;
        let form = Form {
            section: if sight.role == Role::Post { Section::Post } else { Section::Tile },
            tier: sight.tier,
            mask: sight.mask,
            broken: sight.broken,
            ornament: Ornament::ALL[sight.decoration as usize],
            stage: Form::stage_at(f32::from(sight.works.progress) / f32::from(FINISHED)),
            shard: None,
        };
        let ((mut form, mut turns), is_along_z) = (form.unturned(), (sight.mask | sight.broken) & ALONG_X == 0);
        if sight.role == Role::Doorway {
            walls.gate(tile).filter(|gate| gate.doorway()[0] == tile)?;
            form.section = Section::Frame;
        } else if sight.role == Role::Wall && form.mask == ALONG_X && sight.is_flipped {
            turns += 2;
        }
        Some(Self { tile, owner: sight.works.owner, form, turns, seat: sight.seat, is_along_z })
    }

    pub fn is_doorway(&self) -> bool {
        self.form.section == Section::Frame
    }

    /// The form of its leaves, if it has any yet.
    pub fn leaf(&self) -> Option<Form> {
        (self.is_doorway() && self.form.stage == STAGES).then_some(Form { section: Section::Leaf, ..self.form })
    }

    /// Its least tile and its greatest.
    pub fn tiles(&self) -> [IVec2; 2] {
        [self.tile, self.tile + if self.is_along_z { IVec2::Y } else { IVec2::X } * i32::from(self.is_doorway())]
    }

    /// Where it is if it is level, and the same sheared to meet its neighbours.
    pub fn places<E>(&self, mut height: impl FnMut(IVec2) -> Result<f32, E>) -> Result<[Transform3D; 2], E> {
        let [from, to] = self.seat.map(|[one, other]| Ok(height(one)?.midpoint(height(other)?)));
        let (from, to) = (from?, to?);
        let x = [Vector3::RIGHT, Vector3::FORWARD, Vector3::LEFT, Vector3::BACK][usize::from(self.turns % 4)];
        let [first, last] = self.tiles().map(middle);
        let origin = (first + last) / 2.0 + Vector3::UP * from.midpoint(to);
        let rise = (to - from) / TILE * if self.is_along_z { x.z } else { x.x };
        Ok([0.0, rise]
            .map(|rise| Transform3D::from_cols(x + Vector3::UP * rise, Vector3::UP, x.cross(Vector3::UP), origin)))
    }
}
