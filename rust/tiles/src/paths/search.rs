//! A* over numbered nodes. It keeps its memory from one search to the next, and clears none of it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone, Copy, Default)]
struct Mark {
    cost: u64,
    parent: u32,
    /// The search that reached it, or one more if that has settled it.
    round: u32,
}

/// A node whose least cost has been found.
#[derive(Clone, Copy)]
pub struct Settled {
    pub node: usize,
    /// The start is its own.
    pub parent: usize,
    /// Its cost and its estimate together.
    pub bound: u64,
}

#[derive(Default)]
pub struct Search {
    marks: Vec<Mark>,
    round: u32,
    queue: BinaryHeap<Reverse<(u64, u64, u32)>>,
}

impl Search {
    /// Settles nodes in order, from `start`, until `visit` says false. That lists each node's neighbours, with the costs of
    /// reaching them. It gives the node at which it stopped, which is not counted as settled.
    pub fn run(
        &mut self,
        nodes: usize,
        start: usize,
        estimate: impl Fn(usize) -> u64,
        mut visit: impl FnMut(Settled, &mut Vec<(usize, u64)>) -> bool,
    ) -> Option<usize> {
        if self.marks.len() != nodes || self.round > u32::MAX - 4 {
            (self.marks, self.round) = (vec![Mark::default(); nodes], 0);
        }
        self.round += 2;
        self.queue.clear();
        self.queue.push(Reverse((estimate(start), 0, start as u32)));
        self.marks[start] = Mark { cost: 0, parent: start as u32, round: self.round };
        let mut neighbours = Vec::with_capacity(8);
        while let Some(Reverse((bound, _, node))) = self.queue.pop() {
            let Mark { cost, parent, round } = self.marks[node as usize];
            if round != self.round {
                continue;
            } else if !visit(Settled { node: node as usize, parent: parent as usize, bound }, &mut neighbours) {
                return Some(node as usize);
            }
            self.marks[node as usize].round += 1;
            for (next, step) in neighbours.drain(..) {
                let (mark, cost) = (&mut self.marks[next], cost + step);
                if mark.round < self.round || mark.round == self.round && cost < mark.cost {
                    *mark = Mark { cost, parent: node, round: self.round };
                    // Of two that tie, the one that is nearer its goal goes first.
                    let rest = estimate(next);
                    self.queue.push(Reverse((cost + rest, rest, next as u32)));
                }
            }
        }
        None
    }

    /// None unless the last search settled it.
    pub fn cost(&self, node: usize) -> Option<u64> {
        Some(self.marks[node]).filter(|mark| mark.round == self.round + 1).map(|mark| mark.cost)
    }

    /// The last search's nodes from its start to `end`.
    pub fn route(&self, end: usize) -> Vec<usize> {
        let parent = |&node: &usize| Some(self.marks[node].parent as usize).filter(|&parent| parent != node);
        let mut route: Vec<usize> = std::iter::successors(Some(end), parent).collect();
        route.reverse();
        route
    }
}
