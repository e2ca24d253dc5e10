//! Shortest paths by jump point search (Harabor and Grastien, 2011), in its form that cuts no corners.
//!
//! Of all the equal ways across open ground it tries only the one that goes diagonally first, so it queues only the tiles at
//! which a path may have to turn.

use glam::IVec2;

use super::cells::{View, least_cost};
use super::search::{Search, Settled};
use crate::routes::STEPS;

struct JumpSearch<'a> {
    view: View<'a>,
    goal: usize,
}

impl JumpSearch<'_> {
    #[inline]
    fn is_open(&self, node: usize, offset: isize) -> bool {
        self.view.is_open(node.wrapping_add_signed(offset))
    }

    /// Whether a way opens to that `side` of `node`, which was shut a step before.
    #[inline]
    fn opens(&self, node: usize, ahead: isize, side: isize) -> bool {
        !self.is_open(node, side - ahead) && self.is_open(node, side)
    }

    fn straight(&self, mut node: usize, ahead: isize, side: isize) -> Option<usize> {
        while self.is_open(node, ahead) {
            node = node.wrapping_add_signed(ahead);
            if node == self.goal || self.opens(node, ahead, side) || self.opens(node, ahead, -side) {
                return Some(node);
            }
        }
        None
    }

    fn jump(&self, mut node: usize, step: IVec2) -> Option<usize> {
        let [x, z, side] = [step.with_y(0), step.with_x(0), step.perp()].map(|own| self.view.cells.offset(own));
        if x == 0 || z == 0 {
            return self.straight(node, x + z, side);
        }
        while self.is_open(node, x) && self.is_open(node, z) && self.is_open(node, x + z) {
            node = node.wrapping_add_signed(x + z);
            if node == self.goal || self.straight(node, x, z).or_else(|| self.straight(node, z, x)).is_some() {
                return Some(node);
            }
        }
        None
    }

    fn neighbours(&self, Settled { node, parent, .. }: Settled, all: &mut Vec<(usize, u64)>) {
        let cells = self.view.cells;
        let (tile, came) = (cells.tile(node), (cells.tile(node) - cells.tile(parent)).signum());
        let mut go = |step: IVec2| {
            all.extend(self.jump(node, step).map(|next| (next, least_cost(tile, [cells.tile(next); 2]))));
        };
        if came == IVec2::ZERO {
            STEPS.into_iter().map(IVec2::from).for_each(go);
        } else if came.x != 0 && came.y != 0 {
            [came.with_x(0), came.with_y(0), came].into_iter().for_each(go);
        } else {
            let sides = [came.perp(), -came.perp()].into_iter();
            let opened = sides.filter(|&side| self.opens(node, cells.offset(came), cells.offset(side)));
            opened.flat_map(|side| [side, side + came]).chain([came]).for_each(&mut go);
        }
    }
}

/// Every tile of a shortest path between two open nodes.
pub fn path(view: View, search: &mut Search, [start, goal]: [usize; 2]) -> Option<Vec<IVec2>> {
    let (cells, jumper, end) = (view.cells, JumpSearch { view, goal }, view.cells.tile(goal));
    let estimate = |node| least_cost(cells.tile(node), [end; 2]);
    search.run(cells.all.len(), start, estimate, |own, all| {
        if own.node != goal {
            jumper.neighbours(own, all);
        }
        own.node != goal
    })?;
    let (mut tile, mut tiles) = (cells.tile(start), vec![cells.tile(start)]);
    for turn in search.route(goal).into_iter().map(|node| cells.tile(node)) {
        while tile != turn {
            tile += (turn - tile).signum();
            tiles.push(tile);
        }
    }
    Some(tiles)
}
