//! Dresses a map the same for every player, without changing how it plays.
//!
//! Each choice is hashed from the map's seed and a tile. A prop is placed with all its images or not at all. One that blocks keeps
//! off a shortest route between each two landmarks, and has open tiles all round it, so it lengthens no such route and shuts
//! nothing off.

use glam::IVec2;
use strewn_geometry::{Hash, OutOfRange};

use crate::{Block, Grid, Moves, Symmetry};

/// The limits of a dressing's numbers.
pub mod limits {
    use strewn_geometry::Limit;

    /// Tiles along a side of the map.
    pub const SIDE: Limit = Limit::new(1.0, 1024.0);
    /// Metres along a side of a tile.
    pub const TILE_SIZE: Limit = Limit::new(0.1, 100.0);
    /// The share of tiles that try for a prop.
    pub const DENSITY: Limit = Limit::new(0.0, 1.0);
    /// A choice's weight.
    pub const WEIGHT: Limit = Limit::new(0.0, 1e6);
    /// Choices.
    pub const CHOICES: Limit = Limit::new(0.0, 1024.0);
    /// Tiles along a side of a prop.
    pub const PROP_SIDE: Limit = Limit::new(1.0, 32.0);
    /// The map is searched once for each landmark.
    pub const TILES_SEARCHED: Limit = Limit::new(0.0, 16_777_216.0);
    /// Landmarks.
    pub const LANDMARKS: Limit = Limit::new(0.0, 256.0);
}

/// Why a map cannot be dressed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum DressingError {
    #[error(transparent)]
    Range(#[from] OutOfRange),
    #[error("size cannot be {0}: that symmetry needs a square map")]
    NotSquare(IVec2),
    #[error(
        "the landmark {0} is blocked or off the map. Give an open tile, such as the one where workers stand at a mine"
    )]
    Landmark(IVec2),
}

/// A prop that may be placed.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    /// Tiles along each side of the square that it takes.
    pub side: i32,
    /// Whether units must go round that square.
    pub blocks: bool,
    /// Its relative probability.
    pub weight: f32,
}

/// A prop on the map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// An index into the choices.
    pub choice: usize,
    /// The tiles that it takes.
    pub block: Block,
    /// The direction that its front faces, in X and Z. It is not of unit length.
    pub facing: IVec2,
}

/// A map, and what to dress it with. Its grids are all of one size.
#[derive(Clone, Debug)]
pub struct Dressing {
    /// The tiles that units can cross.
    pub open: Grid<bool>,
    /// The tiles that must stay bare.
    pub keep_out: Grid<bool>,
    /// A prop stands only on tiles of one height.
    pub heights: Grid<f32>,
    /// The starts, the mines and whatever else must stay as far apart as it is.
    pub landmarks: Vec<IVec2>,
    /// How distances between landmarks are measured.
    pub moves: Moves,
    /// The dressing's symmetry, which the map need not have.
    pub symmetry: Symmetry,
    /// The map's seed.
    pub seed: u64,
    /// The share of tiles that try for a prop. A tile whose prop does not fit gets none.
    pub density: f32,
    /// What may be placed.
    pub choices: Vec<Choice>,
}

impl Dressing {
    fn check(&self) -> Result<(), DressingError> {
        let (size, count) = (self.open.size(), self.landmarks.len() as f64);
        limits::DENSITY.check_single("density", self.density)?;
        limits::CHOICES.check("the number of props", self.choices.len() as f64)?;
        limits::LANDMARKS.check("the number of landmarks", count)?;
        limits::TILES_SEARCHED.check("landmarks times tiles", count * f64::from(size.element_product()))?;
        for (index, choice) in self.choices.iter().enumerate() {
            limits::WEIGHT.check_single(&format!("weights[{index}]"), choice.weight)?;
            limits::PROP_SIDE.check(&format!("the tiles across props[{index}]"), choice.side.into())?;
        }
        if let Some(&tile) = self.landmarks.iter().find(|&&tile| self.open.get(tile) != Some(true)) {
            return Err(DressingError::Landmark(tile));
        }
        if self.symmetry.needs_a_square() && size.x != size.y { Err(DressingError::NotSquare(size)) } else { Ok(()) }
    }

    /// Each tile's candidate prop, in order of priority. Of a block and its images, only the first has a candidate.
    fn candidates(&self) -> Vec<(u64, Placement)> {
        let size = self.open.size();
        let totals: Vec<f32> = self
            .choices
            .iter()
            .scan(0.0, |sum, choice| {
                *sum += choice.weight;
                Some(*sum)
            })
            .collect();
        let tried = |corner: IVec2| {
            let hash = Some(Hash::new(self.seed).at(corner.x, corner.y)).filter(|hash| hash.unit() < self.density)?;
            let roll = hash.with(1).unit() * totals.last()?;
            let choice = totals.partition_point(|&total| total <= roll);
            let block = Block { corner, side: self.choices.get(choice)?.side };
            let is_first = self
                .symmetry
                .transforms()
                .all(|transform| corner.to_array() <= transform.block(block, size).corner.to_array());
            let facing = (strewn_geometry::solids::bearing(hash.with(2).unit()) * 1024.0).as_ivec3();
            is_first
                .then_some((hash.with(3).bits(), Placement { choice, block, facing: IVec2::new(facing.x, facing.z) }))
        };
        let mut candidates: Vec<_> = self.open.tiles().filter_map(tried).collect();
        candidates.sort_by_key(|(priority, _)| *priority);
        candidates
    }

    /// The props, each followed by its images.
    pub fn dress(&self) -> Result<Vec<Placement>, DressingError> {
        self.check()?;
        let (size, routes) = (self.open.size(), self.moves.routes(&self.landmarks, &self.open));
        let (mut taken, mut placements) = (Grid::new(size, |_| false), Vec::new());
        for (_, first) in self.candidates() {
            let image = |transform: crate::symmetry::Transform| Placement {
                block: transform.block(first.block, size),
                facing: transform.direction(first.facing),
                ..first
            };
            let images: Vec<Placement> = self.symmetry.transforms().map(image).collect();
            let all = |block: Block, grid: &Grid<bool>, value| block.tiles().all(|tile| grid.get(tile) == Some(value));
            let fits = |(index, &Placement { block, choice, .. }): (usize, &Placement)| {
                block.ringed().tiles().all(|tile| taken.get(tile) != Some(true))
                    && all(block, &self.open, true)
                    && all(block, &self.keep_out, false)
                    && block.tiles().all(|tile| self.heights.get(tile) == self.heights.get(block.corner))
                    && images[..index].iter().all(|other| !other.block.overlaps(block.ringed()))
                    && (!self.choices[choice].blocks
                        || all(block, &routes, false) && all(block.ringed(), &self.open, true))
            };
            if images.iter().enumerate().all(fits) {
                images.iter().flat_map(|image| image.block.tiles()).for_each(|tile| taken.set(tile, true));
                placements.extend(images);
            }
        }
        Ok(placements)
    }

    /// The tiles that `placements` block.
    pub fn blocking(&self, placements: &[Placement]) -> Grid<bool> {
        let mut blocked = Grid::new(self.open.size(), |_| false);
        let blocking = placements.iter().filter(|own| self.choices[own.choice].blocks);
        blocking.flat_map(|own| own.block.tiles()).for_each(|tile| blocked.set(tile, true));
        blocked
    }
}
