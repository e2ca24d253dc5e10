//! Hierarchical pathfinding: splits a long order into searches that each keep within a cap.
//!
//! The map is cut into squares, and each square into regions that are joined within it. A door is a region by itself, so one set
//! of regions serves every player and no door switches anything off. A route is found through regions, and then followed a few
//! regions at a time. If a leg meets the cap it is halved, and a leg of one region cannot meet it. So an order arrives if any
//! path exists.

use std::collections::BTreeSet;

use glam::IVec2;

use super::Stats;
use super::cells::{Cells, View, least_cost};
use super::search::Search;
use crate::Block;

/// Tiles along a square.
const SIDE: i32 = 8;
/// The least cap, which is the tiles of two regions.
pub const LEAST_CAP: usize = 2 * (SIDE * SIDE) as usize;

#[derive(Default)]
pub struct Regions {
    /// For each node, the first node of its region. Empty until the first capped search.
    firsts: Vec<u32>,
    /// The corners of the squares that have changed.
    outdated: BTreeSet<[i32; 2]>,
}

fn square(tile: IVec2) -> Block {
    Block { corner: tile / SIDE * SIDE, side: SIDE }
}

impl Regions {
    pub fn note_change(&mut self, tile: IVec2) {
        self.outdated.extend((!self.firsts.is_empty()).then(|| square(tile).corner.to_array()));
    }

    fn update(&mut self, cells: &Cells) {
        if self.firsts.is_empty() {
            self.firsts = vec![0; cells.all.len()];
            let along = |size: i32| (0..size).step_by(SIDE as usize);
            self.outdated = along(cells.size.x).flat_map(|x| along(cells.size.y).map(move |z| [x, z])).collect();
        }
        for own in std::mem::take(&mut self.outdated).into_iter().map(|corner| square(corner.into())) {
            let nodes = own.tiles().filter_map(|tile| cells.node(tile));
            nodes.clone().for_each(|node| self.firsts[node] = 0);
            nodes.for_each(|node| self.flood(cells, own, node));
        }
    }

    /// Steps that cut no corner connect exactly the tiles that straight steps connect.
    fn flood(&mut self, cells: &Cells, own: Block, first: usize) {
        let mut waiting = vec![first];
        while let Some(node) = waiting.pop() {
            if self.firsts[node] == 0 {
                self.firsts[node] = first as u32;
                let beside = [IVec2::X, IVec2::Y, -IVec2::X, -IVec2::Y].map(|step| cells.tile(node) + step);
                let within = beside.into_iter().filter(|&tile| square(tile) == own).filter_map(|tile| cells.node(tile));
                waiting.extend(within.filter(|&next| cells.all[node].is_plain() && cells.all[next].is_plain()));
            }
        }
    }

    fn of(&self, node: usize) -> usize {
        self.firsts[node] as usize
    }

    fn route(&self, view: View, search: &mut Search, [start, goal]: [usize; 2]) -> Option<Vec<usize>> {
        let (cells, last) = (view.cells, self.of(goal));
        let gap =
            |from: usize, to: usize| least_cost(square(cells.tile(from)).corner, [square(cells.tile(to)).corner; 2]);
        search.run(
            cells.all.len(),
            self.of(start),
            |region| gap(region, last),
            |own, all| {
                let nodes = square(cells.tile(own.node)).tiles().filter_map(|tile| cells.node(tile));
                let steps = nodes.filter(|&node| self.of(node) == own.node).flat_map(|node| view.steps(node));
                let others = steps.map(|(next, _)| self.of(next)).filter(|&region| region != own.node);
                all.extend(others.map(|region| (region, gap(own.node, region) + 1)));
                own.node != last
            },
        )?;
        Some(search.route(last))
    }

    /// Every tile of a path between two open nodes, by searches that settle at most `cap` tiles.
    pub fn path(
        &mut self,
        view: View,
        search: &mut Search,
        ends: [usize; 2],
        cap: usize,
        stats: &mut Stats,
    ) -> Option<Vec<IVec2>> {
        self.update(view.cells);
        let (cells, route, goal) = (view.cells, self.route(view, search, ends)?, ends[1]);
        let (mut nodes, mut at, mut reached) = (vec![ends[0]], ends[0], 0);
        let mut stride = cap / LEAST_CAP * 4;
        while at != goal {
            let next = (reached + stride).min(route.len() - 1);
            let (is_last, corner) = (next + 1 == route.len(), square(cells.tile(route[next])).corner);
            let target = if is_last { [cells.tile(goal); 2] } else { [corner, corner + SIDE - 1] };
            let is_end = |node: usize| if is_last { node == goal } else { self.of(node) == route[next] };
            let may_enter = |node: usize| stride > 1 || route[reached..=next].contains(&self.of(node));
            let mut settled = 0;
            let stop = search.run(
                cells.all.len(),
                at,
                |node| least_cost(cells.tile(node), target),
                |own, all| {
                    settled += 1;
                    all.extend(view.steps(own.node).filter(|&(node, _)| may_enter(node)));
                    settled < cap && !is_end(own.node)
                },
            )?;
            (stats.searches, stats.most_nodes) = (stats.searches + 1, stats.most_nodes.max(settled as u64));
            if is_end(stop) {
                nodes.extend(&search.route(stop)[1..]);
                (at, reached, stride) = (stop, next, (stride * 2).min(cap / LEAST_CAP * 4));
            } else {
                stride = Some((next - reached) / 2).filter(|_| stride > 1)?.max(1);
            }
        }
        Some(nodes.into_iter().map(|node| cells.tile(node)).collect())
    }
}
