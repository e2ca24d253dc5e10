//! Backrooms: one room with its doors, repeated through space, and the few cells that break the rule.

use glam::IVec3;
use serde::Serialize;

use super::noise::bits;
use super::numbers::{Real, floor};

/// The share of cells that break the rule.
const BROKEN: f32 = 0.04;

/// How a cell differs from the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Violation {
    /// It has no door in its +x wall.
    MissingDoor,
    /// It has no ceiling, so it is one room with the cell above.
    DoubleHeight,
    /// A shaft goes up from it through every level.
    Shaft,
}

/// The air of a field of cells. The first has its low corner, in the middle of its walls, at the origin.
#[derive(Clone, Copy, Debug)]
pub struct Cells {
    /// Picks the cells that break the rule.
    pub seed: u32,
    /// Cells along each axis.
    pub count: IVec3,
    /// The width and height of a room.
    pub room: [f32; 2],
    /// Those of a door, which are no greater. A shaft is as wide.
    pub door: [f32; 2],
    /// The thickness of walls and floors.
    pub wall: f32,
}

impl Cells {
    /// Metres from cell to cell, across and up.
    pub fn pitch(&self) -> [f32; 2] {
        self.room.map(|own| own + self.wall)
    }

    /// How that cell breaks the rule, if it does.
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
        let (wide, high) = (x.size().most(z.size()), self.room[1] * 0.5);
        let plan = (wide - self.room[0] * 0.5).most((-high).into());
        let lintel = (-y - high).most(y + high - self.door[1]);
        let door = |aside: T| (aside.size() - self.door[0] * 0.5).most(lintel);

        let mut air = plan.most(y.size() - high).least(door(x));
        if !has(column - i32::from(x.value() < 0.0), level, Violation::MissingDoor) {
            air = air.least(door(z));
        }
        if has(column, level - i32::from(y.value() < 0.0), Violation::DoubleHeight) {
            air = air.least(plan);
        }
        if has(column, 0, Violation::Shaft) { air.least(wide - self.door[0] * 0.5) } else { air }
    }
}
