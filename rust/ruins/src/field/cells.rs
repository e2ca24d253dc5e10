//! Backrooms: one room with its doors, repeated through space, and a few anomalous cells.

use glam::IVec3;
use serde::Serialize;

use super::noise::bits;
use super::numbers::{Real, floor};

/// The share of cells that are anomalous.
const BROKEN: f32 = 0.04;

/// How a cell differs from the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Violation {
    /// The cell has no door in its +x wall.
    MissingDoor,
    /// The cell has no ceiling, so it is one room with the cell above.
    DoubleHeight,
    /// A shaft goes up from the cell through every level.
    Shaft,
}

/// The air in a grid of cells. The first cell's low corner, in the middle of its walls, is at the origin.
#[derive(Clone, Copy, Debug)]
pub struct Cells {
    /// Picks the anomalous cells.
    pub seed: u32,
    /// Cells along each axis.
    pub count: IVec3,
    /// The width and height of a room.
    pub room: [f32; 2],
    /// The width and height of a door, which are no greater than a room's. A shaft is as wide as a door.
    pub door: [f32; 2],
    /// The thickness of walls and floors.
    pub wall: f32,
}

impl Cells {
    /// Metres from cell to cell, across and up.
    pub fn pitch(&self) -> [f32; 2] {
        self.room.map(|own| own + self.wall)
    }

    /// How a cell differs from the rest, if it does.
    #[inline]
    pub fn violation(&self, cell: IVec3) -> Option<Violation> {
        let roll = bits(self.seed, cell.to_array());
        if roll > (BROKEN * u32::MAX as f32) as u32 || cell.cmplt(IVec3::ZERO).any() || cell.cmpge(self.count).any() {
            return None;
        }
        let (has_above, has_next) = (cell.y + 1 < self.count.y, cell.x + 1 < self.count.x);
        match roll >> 8 & 3 {
            0 | 1 if has_above && cell.y == 0 => Some(Violation::Shaft),
            0 | 2 if has_above => Some(Violation::DoubleHeight),
            _ => has_next.then_some(Violation::MissingDoor),
        }
    }

    /// Each opening belongs to the nearest face of the cell. Distances are by the longest axis, and walls and floors are
    /// equally thick, which makes the field continuous where an opening is missing.
    #[inline]
    pub(super) fn at<T: Real>(&self, at: [T; 3]) -> T {
        let [across, up] = self.pitch();
        let split = |own: T, pitch: f32| {
            let cell = floor(own.value() / pitch);
            (cell, own - (cell as f32 + 0.5) * pitch)
        };
        let ((column, x), (level, y), (row, z)) = (split(at[0], across), split(at[1], up), split(at[2], across));
        let has = |x: i32, y: i32, violation| self.violation(IVec3::new(x, y, row)) == Some(violation);
        let (wide, high) = (x.size().greater(z.size()), self.room[1] * 0.5);
        let plan = (wide - self.room[0] * 0.5).greater((-high).into());
        let lintel = (-y - high).greater(y + high - self.door[1]);
        let door = |aside: T| (aside.size() - self.door[0] * 0.5).greater(lintel);

        let mut air = plan.greater(y.size() - high).lesser(door(x));
        if !has(column - i32::from(x.value() < 0.0), level, Violation::MissingDoor) {
            air = air.lesser(door(z));
        }
        if has(column, level - i32::from(y.value() < 0.0), Violation::DoubleHeight) {
            air = air.lesser(plan);
        }
        if has(column, 0, Violation::Shaft) { air.lesser(wide - self.door[0] * 0.5) } else { air }
    }
}
