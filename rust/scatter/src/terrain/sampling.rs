//! Builds a tile from a slow function, a few samples at a time.

use glam::DVec2;
use strewn_geometry::{Rect, to_byte};

use super::{Fill, Square, TILE_SIDE, Tile};

const VERTICES: usize = TILE_SIDE * TILE_SIDE;

/// A tile that is partly sampled.
pub struct Sampling {
    /// Which tile is being sampled.
    pub square: Square,
    heights: Vec<f32>,
    channels: Vec<Vec<u8>>,
}

impl Sampling {
    /// For a terrain with that many biomes and maps.
    pub fn new(square: Square, channels: usize) -> Self {
        Self { square, heights: Vec::with_capacity(VERTICES), channels: vec![Vec::new(); channels] }
    }

    /// Samples up to `count` more vertices of those in `area`, and returns the tile after the last. `sample` returns the
    /// height at a place, which is NaN for a hole, and sets the biomes and maps there, which start at zero.
    pub fn advance<E>(
        &mut self,
        mut count: usize,
        area: Rect,
        mut sample: impl FnMut(DVec2, &mut [f32]) -> Result<f32, E>,
    ) -> Result<Option<Fill>, E> {
        let mut values = vec![0.0; self.channels.len()];
        while count > 0 && self.heights.len() < VERTICES {
            let at = self.square.place(self.heights.len() % TILE_SIDE, self.heights.len() / TILE_SIDE);
            values.fill(0.0);
            self.heights.push(if area.contains(at) { sample(at, &mut values)? } else { f32::NAN });
            count -= usize::from(area.contains(at));
            self.channels.iter_mut().zip(&values).for_each(|(channel, &value)| channel.push(to_byte(value)));
        }
        Ok((self.heights.len() == VERTICES).then(|| {
            let Self { heights, channels, .. } = std::mem::replace(self, Self::new(self.square, values.len()));
            Box::new(move || Tile::new(&heights, channels.into_iter().map(Vec::into))) as Fill
        }))
    }
}
