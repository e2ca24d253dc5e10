//! What is on each tile, and where one player can go.

use std::collections::BTreeMap;

use glam::IVec2;

use super::barriers::{EVERYONE, Travellers};
use crate::routes::{COSTS, STEPS};

/// The bit of a cell that says its ground is blocked. The rest is its barrier.
const BLOCKED: u8 = 128;
const OPEN_DOOR: u8 = 1;
/// A door that admits only some players.
const CLOSED_DOOR: u8 = 2;
const WALL: u8 = 3;

/// One tile.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Cell(u8);

impl Cell {
    pub fn is_blocked(self) -> bool {
        self.0 & BLOCKED != 0
    }

    /// Whether the tile is passable, and has no door.
    pub fn is_plain(self) -> bool {
        self.0 == 0
    }
}

/// A map with a blocked border, so that no step needs a bounds check. A node is an index into the map.
#[derive(Default)]
pub struct Cells {
    pub size: IVec2,
    pub all: Vec<Cell>,
    /// Whom each closed door admits, by its node.
    doors: BTreeMap<usize, Travellers>,
}

impl Cells {
    pub fn new(size: IVec2) -> Self {
        let all = vec![Cell(BLOCKED); (size + 2).element_product() as usize];
        let mut cells = Self { size, all, doors: BTreeMap::new() };
        for first in (0..size.y).filter_map(|z| cells.node(IVec2::new(0, z))).collect::<Vec<_>>() {
            cells.all[first..][..size.x as usize].fill(Cell::default());
        }
        cells
    }

    pub fn set_blocked(&mut self, node: usize, is_blocked: bool) {
        self.all[node].0 = self.all[node].0 & !BLOCKED | if is_blocked { BLOCKED } else { 0 };
    }

    /// Gives a node a barrier that admits those travellers, or no barrier.
    pub fn set_barrier(&mut self, node: usize, admitted: Option<Travellers>) {
        self.doors.remove(&node);
        let barrier = match admitted {
            None => 0,
            Some(0) => WALL,
            Some(EVERYONE) => OPEN_DOOR,
            Some(some) => {
                self.doors.insert(node, some);
                CLOSED_DOOR
            }
        };
        self.all[node].0 = self.all[node].0 & BLOCKED | barrier;
    }

    /// Who may cross a node.
    #[inline]
    pub fn admitted(&self, node: usize) -> Travellers {
        match self.all[node].0 {
            0 | OPEN_DOOR => EVERYONE,
            CLOSED_DOOR => self.doors[&node],
            _ => 0,
        }
    }

    /// None off the map.
    pub fn node(&self, tile: IVec2) -> Option<usize> {
        let is_on = tile.cmpge(IVec2::ZERO).all() && tile.cmplt(self.size).all();
        is_on.then(|| self.offset(tile + 1) as usize)
    }

    #[inline]
    pub fn tile(&self, node: usize) -> IVec2 {
        IVec2::new(node as i32 % (self.size.x + 2), node as i32 / (self.size.x + 2)) - 1
    }

    /// What a step adds to a node.
    #[inline]
    pub fn offset(&self, step: IVec2) -> isize {
        (step.y * (self.size.x + 2) + step.x) as isize
    }
}

/// The map as one player sees it.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub cells: &'a Cells,
    pub traveller: Travellers,
}

impl View<'_> {
    #[inline]
    pub fn is_open(self, node: usize) -> bool {
        self.cells.admitted(node) & self.traveller != 0
    }

    /// A tile's node, or None if the tile cannot be stood on.
    pub fn node(self, tile: IVec2) -> Option<usize> {
        self.cells.node(tile).filter(|&node| self.is_open(node))
    }

    /// Where each step that cuts no corner leads, and its cost.
    #[inline]
    pub fn steps(self, node: usize) -> impl Iterator<Item = (usize, u64)> {
        STEPS.into_iter().enumerate().filter_map(move |(index, [x, z])| {
            let to = |x, z| node.wrapping_add_signed(self.cells.offset(IVec2::new(x, z)));
            let is_clear = self.is_open(to(x, z)) && (index < 4 || self.is_open(to(x, 0)) && self.is_open(to(0, z)));
            is_clear.then(|| (to(x, z), COSTS[index / 4]))
        })
    }
}

/// The cost of the shortest way from `tile` into the box with those corners, if nothing is in the way.
#[inline]
pub fn least_cost(tile: IVec2, [min, max]: [IVec2; 2]) -> u64 {
    let gap = (min - tile).max(tile - max).max(IVec2::ZERO);
    gap.max_element() as u64 * COSTS[0] + gap.min_element() as u64 * (COSTS[1] - COSTS[0])
}
