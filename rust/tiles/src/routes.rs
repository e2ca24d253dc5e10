//! Finds the tiles that must stay open for the distances between some places to stay as they are.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::IVec2;

use crate::Grid;

/// The steps that units take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moves {
    /// To the eight tiles round them, but not across the corner of a blocked one. A diagonal costs the root of two.
    Eight,
    /// To the four beside them.
    Four,
}

pub const STEPS: [[i32; 2]; 8] = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];
/// The costs of a straight step and of a diagonal one. Their ratio is so near the root of two that no two routes on the
/// largest map are put in the wrong order.
pub const COSTS: [u64; 2] = [15_994_428, 22_619_537];

impl Moves {
    /// The steps from `tile` that can be taken, with their costs.
    fn from(self, tile: IVec2, open: &Grid<bool>) -> impl Iterator<Item = (IVec2, u64)> {
        let steps = STEPS.into_iter().enumerate().take(if self == Self::Eight { 8 } else { 4 });
        let steps = steps.map(move |(index, step)| (tile + IVec2::from(step), COSTS[index / 4]));
        steps.filter(move |&(next, _)| swept(tile, next).into_iter().all(|tile| open.get(tile) == Some(true)))
    }

    fn distances(self, start: IVec2, open: &Grid<bool>) -> Grid<u64> {
        let (mut distances, mut queue) =
            (Grid::new(open.size(), |_| u64::MAX), BinaryHeap::from([Reverse((0, start.to_array()))]));
        distances.set(start, 0);
        while let Some(Reverse((gone, tile))) = queue.pop() {
            if distances.get(tile.into()) != Some(gone) {
                continue;
            }
            for (next, cost) in self.from(tile.into(), open) {
                if distances.get(next).is_some_and(|old| gone + cost < old) {
                    distances.set(next, gone + cost);
                    queue.push(Reverse((gone + cost, next.to_array())));
                }
            }
        }
        distances
    }

    /// Marks one shortest route between each connected pair of `places`, with the corners that the route passes.
    pub(crate) fn routes(self, places: &[IVec2], open: &Grid<bool>) -> Grid<bool> {
        let mut marked = Grid::new(open.size(), |_| false);
        places.iter().for_each(|&place| marked.set(place, true));
        for (index, &start) in places.iter().enumerate().skip(1) {
            let distances = self.distances(start, open);
            let back = |tile: IVec2| {
                let is_before = |&(next, cost): &(IVec2, u64)| {
                    distances.get(next).and_then(|own| own.checked_add(cost)) == distances.get(tile)
                };
                self.from(tile, open).find(is_before).map(|(next, _)| next)
            };
            for mut tile in places[..index].iter().copied() {
                while let Some(next) = back(tile) {
                    swept(tile, next).into_iter().for_each(|tile| marked.set(tile, true));
                    tile = next;
                }
            }
        }
        marked
    }
}

/// The tiles that a step needs open.
fn swept(from: IVec2, to: IVec2) -> [IVec2; 3] {
    [to, IVec2::new(from.x, to.y), IVec2::new(to.x, from.y)]
}
