//! The lattice's costs, shortest paths, and the split grammar.

use glam::{IVec3, ivec3};
use proptest::prelude::*;
use rustc_hash::FxHashMap;
use strewn_geometry::Hash;
use strewn_ruins::underground::System;
use strewn_ruins::underground::grammar::{Demand, Lot, Use, allocate};
use strewn_ruins::underground::grid::{Block, Grid};
use strewn_ruins::underground::routing::{ARRIVAL, Move, NO_HEADING, route};

use crate::cases;

/// By relaxing every move until nothing changes.
fn cheapest(grid: &Grid, costs: &[u16], moves: &[Move], start: IVec3, end: IVec3) -> Option<u32> {
    let (mut best, mut changed) = (FxHashMap::default(), std::collections::VecDeque::from([(start, NO_HEADING)]));
    best.insert((start, NO_HEADING), 0);
    while let Some(state @ (at, heading)) = changed.pop_front() {
        for next in moves.iter().filter(|_| at != end) {
            let (to, cost) = ((at + next.offset, next.heading()), best[&state]);
            let last = grid.index(to.0).map(|index| if to.0 == end { ARRIVAL } else { costs[index] });
            let total = last.and_then(|last| Some(cost + next.bend(heading)? + next.cost(grid, costs, at, last)?));
            if let Some(total) = total.filter(|total| best.get(&to).is_none_or(|known| total < known)) {
                best.insert(to, total);
                changed.push_back(to);
            }
        }
    }
    best.iter().filter(|((at, _), _)| *at == end).map(|(_, &cost)| cost).min()
}

fn overlap(one: &Lot, other: &Lot) -> bool {
    (0..2).all(|axis| (one.at[axis] - other.at[axis]).abs() < (one.size[axis] + other.size[axis]) * 0.5)
}

fn is_within(lot: &Lot, at: [f32; 2], size: [f32; 2]) -> bool {
    (0..2).all(|axis| (lot.at[axis] - at[axis]).abs() + lot.size[axis] * 0.5 <= size[axis] * 0.5 + 1e-3)
}

fn demand(purpose: Use, sizes: &'static [[f32; 2]], is_optional: bool) -> Demand {
    Demand { purpose, sizes, is_optional }
}

proptest! {
    #![proptest_config(cases(30))]

    #[test]
    fn a_route_is_the_cheapest_there_is(seed: u64, system in 0..5_usize, cells in [(0..11, 0..19, 0..11), (0..11, 0..19, 0..11), (0..11, 0..19, 0..11)]) {
        let (mut grid, system, [start, end, obstacle]) = (Grid::new(Hash::new(seed), 300.0), System::ALL[system], cells.map(IVec3::from));
        grid.reserve(Block(obstacle, obstacle).grown(ivec3(2, 5, 2)));
        let (costs, moves) = (grid.costs(system, &[], &[]), Move::all(system));
        let path = route(&grid, &costs, &moves, &[start], &[end]);
        prop_assert_eq!(path.as_ref().map(|path| path.cost), cheapest(&grid, &costs, &moves, start, end));
        prop_assert!(path.iter().flat_map(|path| &path.cells).all(|&at| grid.is_free(Block(at, at))));
    }

    #[test]
    fn lots_stay_on_their_floor_and_apart(floor in [90.0..320.0_f32, 90.0..260.0_f32], least in 2.0..10.0_f32) {
        let (hall, service) = (demand(Use::Hall, &[[84.0, 64.0], [66.0, 44.0]], true), demand(Use::ServiceBlock, &[[58.0, 40.0]], true));
        let layout = allocate(floor, &[hall, service, hall, service, hall], least);
        prop_assert_eq!(layout.lots.len() + layout.dropped.len(), 6);
        let lists = layout.lots.iter().map(|lot| (&lot.parts, lot.at, lot.size));
        for (lots, at, size) in lists.chain([(&layout.lots, [0.0; 2], floor)]) {
            for (index, lot) in lots.iter().enumerate() {
                prop_assert!(is_within(lot, at, size) && !lots[..index].iter().any(|other| overlap(lot, other)), "{lot:?}");
            }
        }
    }
}

#[test]
fn the_grammar_backtracks_and_then_drops_what_is_optional_and_says_why() {
    let [wide, other] =
        [demand(Use::Exchange, &[[100.0, 40.0], [50.0, 40.0]], false), demand(Use::Hall, &[[45.0, 40.0]], true)];
    let easy = allocate([100.0, 106.0], &[wide, other], 4.0);
    assert_eq!((easy.backtracks, easy.lots[1].size), (0, [100.0, 40.0]));

    let tight = allocate([100.0, 106.0], &[wide, other, other, other], 4.0);
    assert!(tight.backtracks > 0 && tight.dropped.is_empty() && tight.lots[1].size == [50.0, 40.0]);

    let full = allocate([100.0, 106.0], &[other, other, other, Demand { purpose: Use::Cistern, ..other }, wide], 4.0);
    assert_eq!((full.lots.len(), full.dropped.len(), full.dropped[0].purpose), (5, 1, Use::Cistern));
    assert!(full.dropped[0].reason.contains("45 by 40 m"));
    assert!(allocate([40.0, 106.0], &[wide, other], 4.0).lots.is_empty());
}

#[test]
fn a_cell_costs_by_its_rock_its_depth_and_its_neighbours() {
    let (at, aside) = (ivec3(5, Grid::layer(-144.0), 5), ivec3(6, Grid::layer(-144.0), 5));
    let cost = |system, cell, served: &[IVec3], edit: &dyn Fn(&mut Grid)| {
        let mut grid = Grid::new(Hash::new(1), 300.0);
        edit(&mut grid);
        grid.costs(system, served, &[])[grid.index(cell).unwrap()]
    };
    let freight = |cell, edit: &dyn Fn(&mut Grid)| cost(System::Freight, cell, &[], edit);
    let plain = freight(at, &|_| ());
    assert_ne!(freight(at.with_x(0), &|_| ()), plain);
    assert!(freight(at.with_y(18), &|_| ()) > plain + 100);
    assert!(freight(at, &|grid| grid.reserve(Block(aside, aside))) > plain);
    assert!(freight(at, &|grid| grid.lay(System::Power, &[aside])) > plain);
    assert!(freight(at, &|grid| grid.lay(System::Freight, &[at])) < plain);
    assert_eq!(freight(at, &|grid| grid.lay(System::Coolant, &[at + IVec3::Y])), 0);
    assert!(cost(System::Maintenance, at, &[aside], &|_| ()) * 2 < cost(System::Maintenance, at, &[], &|_| ()));
}
