//! A* over numbered nodes. It keeps its memory from one search to the next, and clears none of it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone, Copy, Default)]
struct NodeState {
    cost: u64,
    parent: u32,
    /// The number of the search that reached the node, plus one once that search has settled the node.
    round: u32,
}

/// A node whose least cost has been found.
#[derive(Clone, Copy)]
pub struct Settled {
    pub node: usize,
    /// The start is its own parent.
    pub parent: usize,
    /// Its cost and its estimate together.
    pub bound: u64,
}

#[derive(Default)]
pub struct Search {
    states: Vec<NodeState>,
    round: u32,
    queue: BinaryHeap<Reverse<(u64, u64, u32)>>,
}

impl Search {
    /// Settles nodes in order, from `start`, until `visit` returns false. `visit` lists each node's neighbours, with the
    /// costs of reaching them. Returns the node at which the search stopped, which is not counted as settled.
    pub fn run(
        &mut self,
        nodes: usize,
        start: usize,
        estimate: impl Fn(usize) -> u64,
        mut visit: impl FnMut(Settled, &mut Vec<(usize, u64)>) -> bool,
    ) -> Option<usize> {
        if self.states.len() != nodes || self.round > u32::MAX - 4 {
            (self.states, self.round) = (vec![NodeState::default(); nodes], 0);
        }
        self.round += 2;
        self.queue.clear();
        self.queue.push(Reverse((estimate(start), 0, start as u32)));
        self.states[start] = NodeState { cost: 0, parent: start as u32, round: self.round };
        let mut neighbours = Vec::with_capacity(8);
        while let Some(Reverse((bound, _, node))) = self.queue.pop() {
            let NodeState { cost, parent, round } = self.states[node as usize];
            if round != self.round {
                continue;
            } else if !visit(Settled { node: node as usize, parent: parent as usize, bound }, &mut neighbours) {
                return Some(node as usize);
            }
            self.states[node as usize].round += 1;
            for (next, step) in neighbours.drain(..) {
                let (state, cost) = (&mut self.states[next], cost + step);
                if state.round < self.round || state.round == self.round && cost < state.cost {
                    *state = NodeState { cost, parent: node, round: self.round };
                    // Of two that tie, the one that is nearer its goal goes first.
                    let rest = estimate(next);
                    self.queue.push(Reverse((cost + rest, rest, next as u32)));
                }
            }
        }
        None
    }

    /// A node's cost, if the last search settled the node.
    pub fn cost(&self, node: usize) -> Option<u64> {
        Some(self.states[node]).filter(|state| state.round == self.round + 1).map(|state| state.cost)
    }

    /// The last search's nodes from its start to `end`.
    pub fn route(&self, end: usize) -> Vec<usize> {
        let parent = |&node: &usize| Some(self.states[node].parent as usize).filter(|&parent| parent != node);
        let mut route: Vec<usize> = std::iter::successors(Some(end), parent).collect();
        route.reverse();
        route
    }
}
