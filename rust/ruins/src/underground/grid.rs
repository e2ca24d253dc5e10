//! The lattice on which routes are laid, and what is in each of its cells.

use glam::{IVec3, Vec3};
use strewn_geometry::Hash;

use super::System;
use crate::field::Roughness;

/// The size of a cell, in metres.
pub const CELL: Vec3 = Vec3::new(24.0, 12.0, 24.0);
/// The floor of the lowest layer, and the number of layers.
const LOWEST: f32 = -240.0;
const LAYERS: i32 = 19;
/// The thinnest rock between a cell's centre and the edge of the world.
const RIM: f32 = 30.0;

/// What a cell costs in the softest rock, and how much more in the hardest.
const SOFTEST: f32 = 100.0;
const HARDNESS: f32 = 90.0;
/// The extra cost for each layer outside a system's band, beside a reserved cell, and beside another system.
const OUT_OF_BAND: f32 = 26.0;
const BY_RESERVED: f32 = 60.0;
const BY_OTHERS: f32 = 50.0;
/// The share of its cost that a cell has when it is beside the route that a maintenance gallery serves.
const BY_SERVED: f32 = 0.3;

const SIDEWAYS: [IVec3; 4] = [IVec3::X, IVec3::Z, IVec3::NEG_X, IVec3::NEG_Z];

/// A box of cells, with both corners.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block(pub IVec3, pub IVec3);

impl Block {
    /// Every cell in the box.
    pub fn cells(self) -> impl Iterator<Item = IVec3> {
        let Self(low, high) = self;
        (low.y..=high.y)
            .flat_map(move |y| (low.z..=high.z).flat_map(move |z| (low.x..=high.x).map(move |x| IVec3::new(x, y, z))))
    }

    /// Whether a cell is in the box.
    pub fn holds(self, cell: IVec3) -> bool {
        cell.clamp(self.0, self.1) == cell
    }

    /// Grown by some cells on each side.
    pub fn grown(self, by: IVec3) -> Self {
        Self(self.0 - by, self.1 + by)
    }
}

#[derive(Clone, Copy, Default)]
struct Cell {
    /// From 0 to 1.
    hardness: f32,
    is_reserved: bool,
    is_by_reserved: bool,
    /// Bit sets of the systems that run through the cell, that keep others out of it, and that run beside it.
    holds: u8,
    bars: u8,
    beside: u8,
}

/// The routing lattice.
pub struct Grid {
    /// Cells along each axis.
    pub count: IVec3,
    cells: Vec<Cell>,
}

impl Grid {
    /// An empty lattice under a world of that size.
    pub fn new(seed: Hash, size: f32) -> Self {
        let side = ((size - RIM * 2.0) / CELL.x) as i32 + 1;
        let mut grid = Self { count: IVec3::new(side, LAYERS, side), cells: Vec::new() };
        let beds = Roughness {
            seed: seed.bits() as u32,
            depth: 0.5,
            scale: Vec3::new(190.0, 40.0, 190.0).recip(),
            is_blocky: false,
        };
        grid.cells = grid
            .whole()
            .cells()
            .map(|at| Cell { hardness: beds.value(grid.place(at)) + 0.5, ..Cell::default() })
            .collect();
        grid
    }

    /// All its cells, in the order of their indices.
    pub fn whole(&self) -> Block {
        Block(IVec3::ZERO, self.count - 1)
    }

    /// A cell's index, if the cell exists.
    #[inline]
    pub fn index(&self, at: IVec3) -> Option<usize> {
        at.as_uvec3()
            .cmplt(self.count.as_uvec3())
            .all()
            .then(|| ((at.y * self.count.z + at.z) * self.count.x + at.x) as usize)
    }

    /// The cell that has an index.
    pub fn cell(&self, index: usize) -> IVec3 {
        let (index, IVec3 { x, z, .. }) = (index as i32, self.count);
        IVec3::new(index % x, index / (x * z), index / x % z)
    }

    /// The middle of a cell's floor.
    pub fn place(&self, at: IVec3) -> Vec3 {
        at.as_vec3() * CELL + Vec3::new(0.0, LOWEST, 0.0) - (self.count - 1).with_y(0).as_vec3() * CELL * 0.5
    }

    /// The layer whose floor is at that height.
    pub fn layer(height: f32) -> i32 {
        ((height - LOWEST) / CELL.y) as i32
    }

    fn edit(&mut self, cells: impl IntoIterator<Item = IVec3>, edit: impl Fn(&mut Cell)) {
        for at in cells {
            self.index(at).into_iter().for_each(|index| edit(&mut self.cells[index]));
        }
    }

    /// Whether no cell of a block is reserved.
    pub fn is_free(&self, block: Block) -> bool {
        block.cells().filter_map(|at| self.index(at)).all(|index| !self.cells[index].is_reserved)
    }

    /// How many systems run through a cell.
    pub fn traffic(&self, at: IVec3) -> u32 {
        self.index(at).map_or(0, |index| self.cells[index].holds.count_ones())
    }

    /// Keeps routes out of a block from now on.
    pub fn reserve(&mut self, block: Block) {
        self.edit(block.cells(), |cell| cell.is_reserved = true);
        self.edit(block.grown(IVec3::ONE).cells(), |cell| cell.is_by_reserved = true);
    }

    /// Notes a tunnel through those cells.
    pub fn lay(&mut self, system: System, cells: &[IVec3]) {
        let (rules, bit) = (system.rules(), system.bit());
        let layers = ((rules.section[1] + rules.clearance) / CELL.y).ceil() as i32 - 1;
        for &at in cells {
            self.edit([at], |cell| cell.holds |= bit);
            self.edit(Block(at, at).grown(IVec3::Y * layers).cells(), |cell| cell.bars |= bit);
            self.edit(SIDEWAYS.map(|way| at + way), |cell| cell.beside |= bit);
        }
    }

    /// What each cell costs a route, or 0 where the route may not go. Cells beside `served` are cheaper, and `shunned` are closed.
    pub fn costs(&self, system: System, served: &[IVec3], shunned: &[IVec3]) -> Vec<u16> {
        let (rules, bit, layer) = (system.rules(), system.bit(), (self.count.x * self.count.z) as usize);
        let mut costs = Vec::with_capacity(self.cells.len());
        for (y, cells) in (0..).zip(self.cells.chunks(layer)) {
            let height = self.place(IVec3::Y * y).y;
            let least = SOFTEST + (height - height.clamp(rules.band[0], rules.band[1])).abs() / CELL.y * OUT_OF_BAND;
            costs.extend(cells.iter().map(|cell| {
                let nearness =
                    f32::from(cell.is_by_reserved) * BY_RESERVED + f32::from(cell.beside & !bit != 0) * BY_OTHERS;
                let share = if cell.holds & bit == 0 { 1.0 } else { 1.0 - rules.bundling };
                let is_open = !cell.is_reserved && cell.bars & !bit == 0;
                ((least + cell.hardness * HARDNESS + nearness) * share) as u16 * u16::from(is_open)
            }));
        }
        let mut beside: Vec<_> =
            served.iter().flat_map(|&at| SIDEWAYS.map(|way| self.index(at + way))).flatten().collect();
        beside.sort_unstable();
        beside.dedup();
        beside.into_iter().for_each(|index| costs[index] = (f32::from(costs[index]) * BY_SERVED) as u16);
        shunned.iter().filter_map(|&at| self.index(at)).for_each(|index| costs[index] = 0);
        costs
    }
}
