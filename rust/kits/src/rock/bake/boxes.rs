//! Finds which of many boxes touch another.

use strewn_geometry::Aabb;

/// Boxes are culled in runs of this many. A mesh's triangles come block by block, so a run is compact.
const RUN: usize = 16;

pub struct Boxes {
    all: Vec<Aabb>,
    runs: Vec<Aabb>,
}

impl Boxes {
    pub fn new(all: Vec<Aabb>) -> Self {
        Self { runs: all.chunks(RUN).map(|run| run.iter().copied().fold(Aabb::EMPTY, Aabb::union)).collect(), all }
    }

    /// The indices of those that touch `bounds`, in order.
    pub fn touching(&self, bounds: Aabb) -> Vec<u32> {
        let mut found = Vec::new();
        for (run, boxes) in self.all.chunks(RUN).enumerate().filter(|&(run, _)| self.runs[run].touches(bounds)) {
            found.extend(
                ((run * RUN) as u32..).zip(boxes).filter(|(_, own)| own.touches(bounds)).map(|(index, _)| index),
            );
        }
        found
    }
}
