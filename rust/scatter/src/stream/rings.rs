//! Rings of square cells. Each ring's cells are twice as wide as those of the ring inside it, and nest in a quadtree.

use glam::{DVec2, IVec2};
use strewn_geometry::{Limit, OutOfRange, Rect};

use crate::cell::Cell;
use crate::limits;

/// The sizes and ranges of a set of rings. Distances are level, to a cell's nearest edge.
#[derive(Clone, Debug, PartialEq)]
pub struct Rings {
    /// The low corner of cell (0, 0).
    pub origin: DVec2,
    /// The size of ring zero's cells.
    pub near_cell: DVec2,
    /// How far each ring reaches. There is at least one.
    pub ranges: Vec<f64>,
}

/// Why a set of rings cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum RingsError {
    /// Too many, too near or too far.
    #[error(transparent)]
    OutOfRange(#[from] OutOfRange),
    /// A ring ends inside the one before it.
    #[error("ring_ranges must rise, but {1} follows {0}")]
    Falling(f64, f64),
}

impl Rings {
    /// Checked rings of square cells, with a corner on the origin.
    pub fn new(near_cell: f64, ranges: Vec<f64>) -> Result<Self, RingsError> {
        limits::RINGS.check("the length of ring_ranges", ranges.len() as f64)?;
        for (ring, &range) in ranges.iter().enumerate() {
            let cell = near_cell * f64::from(1 << ring);
            let limit = Limit::new(limits::RING_CELLS.min * cell, limits::RING_CELLS.max * cell);
            limit.check(&format!("ring_ranges[{ring}], whose cells are {cell} m wide,"), range)?;
        }
        if let Some(pair) = ranges.windows(2).find(|pair| pair[1] <= pair[0]) {
            return Err(RingsError::Falling(pair[0], pair[1]));
        }
        Ok(Self { origin: DVec2::ZERO, near_cell: DVec2::splat(near_cell), ranges })
    }

    /// The same rings, ending at `distance` if they went past it.
    pub fn up_to(&self, distance: f64) -> Self {
        let count = self.ranges.iter().take_while(|&&range| range < distance).count() + 1;
        Self { ranges: self.ranges.iter().take(count).map(|range| range.min(distance)).collect(), ..*self }
    }

    /// The farthest ring.
    pub fn last(&self) -> u8 {
        self.ranges.len() as u8 - 1
    }

    /// How far the farthest ring reaches.
    pub fn reach(&self) -> f64 {
        self.ranges[self.ranges.len() - 1]
    }

    /// The nearest that the eye comes to a cell of `ring` before finer ones are due.
    pub fn inner(&self, ring: u8) -> f64 {
        ring.checked_sub(1).map_or(0.0, |inside| self.ranges[usize::from(inside)])
    }

    /// The size of the cells of `ring`.
    pub fn cell_size(&self, ring: u8) -> DVec2 {
        self.near_cell * f64::from(1 << ring)
    }

    /// The ground that `cell` covers.
    pub fn rect(&self, cell: Cell) -> Rect {
        let (corner, size) = (IVec2::new(cell.x, cell.z), self.cell_size(cell.ring));
        Rect { min: self.origin + corner.as_dvec2() * size, max: self.origin + (corner + 1).as_dvec2() * size }
    }

    /// The cells of the farthest ring that `rect` touches.
    pub(super) fn roots_in(&self, rect: Rect) -> impl Iterator<Item = Cell> + use<> {
        let ring = self.last();
        let [low, high] = [rect.min, rect.max].map(|corner| (corner - self.origin) / self.cell_size(ring));
        let (low, high) = (low.floor().as_ivec2(), high.ceil().as_ivec2());
        (low.y..high.y).flat_map(move |z| (low.x..high.x).map(move |x| Cell { ring, x, z }))
    }

    /// Whether a cell of one can stand in for the same cell of the other.
    pub(super) fn shares_cells_with(&self, other: &Self) -> bool {
        (self.origin, self.near_cell) == (other.origin, other.near_cell)
    }
}
