//! Finds which of many boxes touch another.

use glam::Vec3A;
use strewn_geometry::Aabb;

/// Boxes are culled in runs of this many, and in runs of those. A mesh's triangles come block by block, so a run is compact.
const RUN: usize = 8;

pub struct Boxes {
    /// The least and the greatest corner of each box, then of each run, and then of each run of runs.
    levels: [Vec<[Vec3A; 2]>; 3],
}

impl Boxes {
    pub fn new(all: Vec<Aabb>) -> Self {
        let level = |depth: u32| {
            let runs = all.chunks(RUN.pow(depth)).map(|run| run.iter().copied().fold(Aabb::EMPTY, Aabb::union));
            runs.map(|own| [own.min.into(), own.max.into()]).collect()
        };
        Self { levels: [0, 1, 2].map(level) }
    }

    /// The indices of those that touch `bounds`, in order.
    pub fn touching(&self, bounds: Aabb) -> Vec<u32> {
        let (low, high, mut found) = (Vec3A::from(bounds.min), Vec3A::from(bounds.max), Vec::new());
        let among = |level: usize, first: usize, count: usize| {
            let boxes = (first..).zip(self.levels[level][first..].iter().take(count));
            boxes.filter(move |(_, [min, max])| (min.cmple(high) & low.cmple(*max)).all()).map(|(index, _)| index)
        };
        for top in among(2, 0, usize::MAX) {
            for run in among(1, top * RUN, RUN) {
                found.extend(among(0, run * RUN, RUN).map(|index| index as u32));
            }
        }
        found
    }
}
