//! Ground from a function that workers may call.

use std::sync::Arc;

use glam::{DVec2, UVec2};

use super::{Layout, Source, Terrain, Tile};

struct Function<F> {
    corner: DVec2,
    step: f64,
    heights: F,
}

impl<F: Fn(DVec2, f64) -> Vec<f32> + Send + Sync> Source for Function<F> {
    fn tile(&self, first: UVec2) -> Tile {
        Tile::new(&(self.heights)(self.corner + first.as_dvec2() * self.step, self.step), [])
    }
}

impl Terrain {
    /// A square round the origin, whose heights are within `range`. `heights` takes the place of a tile's first vertex and the
    /// metres between vertices, and gives the tile's heights in rows.
    pub fn of_function(
        side: f64,
        quads: u32,
        range: [f32; 2],
        heights: impl Fn(DVec2, f64) -> Vec<f32> + Send + Sync + 'static,
    ) -> Self {
        let source = Function { corner: DVec2::splat(side * -0.5), step: side / f64::from(quads), heights };
        Self::new(Layout::centred(DVec2::splat(side), UVec2::splat(quads), range), Some(Arc::new(source)))
    }
}
