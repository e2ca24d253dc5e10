//! Flow fields, which a group shares, and their cache.
//!
//! A field is a search from the goal towards the group, run on a little past its last member. So it gives shortest paths and
//! covers little else, and no change outside the tiles that it reached can alter it. Ties go to the first step in a fixed order, so a
//! field from the cache leads just as a new one would, wherever both reach.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use glam::IVec2;

use super::Stats;
use super::barriers::Travellers;
use super::cells::{View, least_cost};
use super::search::Search;
use crate::Grid;
use crate::routes::COSTS;

/// How far a search runs past the group, so that it covers units that are pushed aside.
const SLACK: u64 = COSTS[0] * 6;
/// The most fields in the cache.
const MOST: usize = 128;

/// The way to one goal, from the tiles round a group and between.
pub struct FlowField {
    goal: IVec2,
    traveller: Travellers,
    corner: IVec2,
    /// With a tile to spare all round.
    steps: Grid<Option<[i8; 2]>>,
    /// Whether the field has every tile from which the goal can be reached.
    is_whole: bool,
    is_current: AtomicBool,
}

fn bounds(tiles: impl Iterator<Item = IVec2>) -> Option<[IVec2; 2]> {
    tiles.map(|tile| [tile; 2]).reduce(|[min, max], [tile, _]| [min.min(tile), max.max(tile)])
}

impl FlowField {
    fn new(view: View, search: &mut Search, goal: IVec2, mut waiting: BTreeSet<usize>) -> Self {
        let cells = view.cells;
        let group = bounds(waiting.iter().map(|&node| cells.tile(node))).unwrap_or([goal; 2]);
        let (mut nodes, mut limit) = (Vec::new(), u64::MAX);
        let stop = view.node(goal).and_then(|start| {
            search.run(
                cells.all.len(),
                start,
                |node| least_cost(cells.tile(node), group),
                |own, all| {
                    waiting.remove(&own.node);
                    limit = if waiting.is_empty() { limit.min(own.bound + SLACK) } else { limit };
                    nodes.extend((own.bound < limit).then_some(own.node));
                    all.extend(view.steps(own.node));
                    own.bound < limit
                },
            )
        });
        let [min, max] = bounds(nodes.iter().map(|&node| cells.tile(node))).unwrap_or([goal; 2]);
        let (corner, mut steps) = (min - 1, Grid::new(max - min + 3, |_| None));
        for node in nodes {
            let is_nearer =
                |&(next, cost): &(usize, u64)| search.cost(next).map(|rest| rest + cost) == search.cost(node);
            let step =
                view.steps(node).find(is_nearer).map_or(IVec2::ZERO, |(next, _)| cells.tile(next) - cells.tile(node));
            steps.set(cells.tile(node) - corner, Some([step.x as i8, step.y as i8]));
        }
        Self { goal, traveller: view.traveller, corner, steps, is_whole: stop.is_none(), is_current: true.into() }
    }

    /// The tile after `tile`, or the goal at the goal. None outside the field.
    pub fn next(&self, tile: IVec2) -> Option<IVec2> {
        self.steps.get(tile.wrapping_sub(self.corner))?.map(|[x, z]| tile + IVec2::new(x.into(), z.into()))
    }

    /// False once the field has been dropped from the cache, after which changes to the map go unseen.
    pub fn is_current(&self) -> bool {
        self.is_current.load(Ordering::Relaxed)
    }
}

/// A least-recently-used cache. The newest field is last.
#[derive(Default)]
pub struct Fields(Vec<Arc<FlowField>>);

impl Fields {
    /// `goal` is on the map.
    pub fn get(
        &mut self,
        view: View,
        search: &mut Search,
        goal: IVec2,
        group: &[IVec2],
        stats: &mut Stats,
    ) -> Arc<FlowField> {
        let suits = |own: &Arc<FlowField>| {
            let covers = |&tile: &IVec2| own.next(tile).is_some() || view.node(tile).is_none();
            (own.goal, own.traveller) == (goal, view.traveller) && (own.is_whole || group.iter().all(covers))
        };
        let known = self.0.iter().rposition(suits).map(|index| self.0.remove(index));
        *(if known.is_some() { &mut stats.field_hits } else { &mut stats.field_misses }) += 1;
        let nodes = group.iter().filter_map(|&tile| view.node(tile));
        let field = known.unwrap_or_else(|| FlowField::new(view, search, goal, nodes.collect()).into());
        let mut excess = (self.0.len() + 1).saturating_sub(MOST);
        self.drop_if(|_| std::mem::take(&mut excess) > 0);
        self.0.push(field.clone());
        field
    }

    /// Drops the fields that overlap `tile`, if the tile has opened or shut for their player.
    pub fn note_change(&mut self, tile: IVec2, affected: Travellers) {
        self.drop_if(|own| own.traveller & affected != 0 && own.steps.get(tile - own.corner).is_some());
    }

    pub fn drop_if(&mut self, mut is_stale: impl FnMut(&FlowField) -> bool) {
        self.0.extract_if(.., |own| is_stale(own)).for_each(|own| own.is_current.store(false, Ordering::Relaxed));
    }
}
