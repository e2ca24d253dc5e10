//! Paths are shortest, doors admit only friends, capped orders arrive, and fields outlive what does not touch them.

use std::collections::BTreeSet;

use glam::{IVec2, ivec2};
use proptest::prelude::*;
use strewn_geometry::Hash;
use strewn_tests::tiles::{country, grid_of};
use strewn_tiles::paths::{Barrier, FlowField, PathGrid, Writer};
use strewn_tiles::{Alliances, Grid, Player};

use crate::cases;

pub fn player(number: i64) -> Player {
    number.try_into().unwrap()
}

fn can_step(grid: &PathGrid, from: IVec2, to: IVec2, who: Option<Player>) -> bool {
    let swept = [to, from.with_x(to.x), to.with_x(from.x)];
    (to - from).abs().max_element() == 1 && swept.iter().all(|&tile| grid.is_passable(tile, who))
}

/// After checking each step.
fn length(grid: &PathGrid, path: &[IVec2], who: Option<Player>) -> f64 {
    assert!(path.windows(2).all(|pair| can_step(grid, pair[0], pair[1], who)), "{path:?}");
    path.windows(2).map(|pair| (pair[1] - pair[0]).as_dvec2().length()).sum()
}

/// By relaxing every step until nothing changes.
fn distances(grid: &PathGrid, goal: IVec2, who: Option<Player>) -> Grid<f64> {
    let mut all =
        Grid::new(grid.size(), |tile| if tile == goal && grid.is_passable(goal, who) { 0.0 } else { f64::INFINITY });
    let mut waiting = BTreeSet::from([goal.to_array()]);
    while let Some(tile) = waiting.pop_first().map(IVec2::from) {
        for next in
            (0..9).map(|index| tile + ivec2(index % 3, index / 3) - 1).filter(|&next| can_step(grid, tile, next, who))
        {
            let through = all.get(tile).unwrap() + (next - tile).as_dvec2().length();
            if through < all.get(next).unwrap() - 1e-9 {
                all.set(next, through);
                waiting.insert(next.to_array());
            }
        }
    }
    all
}

fn followed(field: &FlowField, from: IVec2) -> Option<Vec<IVec2>> {
    field.next(from)?;
    Some(std::iter::successors(Some(from), |&tile| field.next(tile).filter(|&next| next != tile)).collect())
}

fn somewhere(hash: Hash, size: IVec2) -> IVec2 {
    ivec2(hash.with(1).index(size.x as usize) as i32, hash.with(2).index(size.y as usize) as i32)
}

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn every_kind_of_search_agrees_with_a_plain_one_through_edits(seed: u64, x in 1..40, z in 1..40, share in 0.0..0.4_f32) {
        let (hash, size) = (Hash::new(seed), ivec2(x, z));
        let mut grid = grid_of(size, |tile| hash.at(tile.x, tile.y).unit() < share);
        let barriers = [Barrier::None, Barrier::Wall, Barrier::OpenDoor, Barrier::ClosedDoor(player(0)), Barrier::ClosedDoor(player(23))];
        for round in (0..14).map(|round| hash.with(round)) {
            for edit in (0..3).map(|edit| round.at(edit, 0)) {
                grid.set_barrier(Writer::GAME, somewhere(edit, size), barriers[edit.index(5)]);
            }
            // Few goals and starts, so that fields come from the cache.
            let [from, to] = [5, 6].map(|own| somewhere(hash.at(own, round.with(own as u64).index(2) as i32), size));
            let who = [None, Some(player(0)), Some(player(23))][round.index(3)];
            let least = distances(&grid, to, who).get(from).filter(|own| own.is_finite());

            grid.node_cap = None;
            let (shortest, field) = (grid.find_path(from, to, who), grid.flow_field(&[from], to, who).unwrap());
            grid.node_cap = Some(128);
            let (capped, flowing) = (grid.find_path(from, to, who), followed(&field, from));
            for (path, is_shortest) in [(&shortest, true), (&flowing, true), (&capped, false)] {
                prop_assert_eq!(path.as_ref().map(|own| [own[0], own[own.len() - 1]]), least.map(|_| [from, to]));
                let extra = path.as_ref().zip(least).map_or(0.0, |(path, least)| length(&grid, path, who) - least);
                prop_assert!(extra.abs() < 1e-6 || !is_shortest);
            }
            if round.with(9).index(4) == 0 {
                grid.drop_fields();
                prop_assert!(!field.is_current());
                prop_assert_eq!(followed(&grid.flow_field(&[from, to], to, who).unwrap(), from), flowing);
            }
        }
        prop_assert!(grid.stats.most_nodes <= 128);
    }
}

#[test]
#[ignore = "needs the Moving AI maps in ../shared/data/paths"]
fn lengths_are_the_optimal_ones_of_the_moving_ai_benchmarks() {
    for (name, count) in [("arena", 160), ("maze512-32-9", 8010)] {
        let read = |ending| {
            std::fs::read_to_string(format!("{}/../../shared/data/paths/{name}{ending}", env!("CARGO_MANIFEST_DIR")))
        };
        let (map, scenarios) = (read(".map").unwrap(), read(".map.scen").unwrap());
        let rows: Vec<&[u8]> = map.lines().skip(4).map(str::as_bytes).collect();
        let mut grid = grid_of(ivec2(rows[0].len() as i32, rows.len() as i32), |tile| {
            rows[tile.y as usize][tile.x as usize] != b'.'
        });
        assert_eq!(scenarios.lines().count() - 1, count);
        for line in scenarios.lines().skip(1) {
            let own: Vec<f64> = line.split_whitespace().skip(4).map(|number| number.parse().unwrap()).collect();
            let path =
                grid.find_path(ivec2(own[0] as i32, own[1] as i32), ivec2(own[2] as i32, own[3] as i32), None).unwrap();
            assert!((length(&grid, &path, None) - own[4]).abs() < 1e-4 + own[4] * 1e-5, "{line}");
        }
    }
}

#[test]
fn a_closed_door_admits_its_owner_and_allies_but_not_their_allies() {
    let (mut grid, mut alliances) = (grid_of(ivec2(9, 9), |tile| tile.x == 4 && tile.y != 4), Alliances::default());
    alliances.set(player(0), player(1), true);
    alliances.set(player(2), player(1), true);
    grid.set_alliances(Writer::GAME, alliances);
    for (barrier, expected) in [
        (Barrier::ClosedDoor(player(0)), [false, true, true, false]),
        (Barrier::Wall, [false; 4]),
        (Barrier::OpenDoor, [true; 4]),
    ] {
        grid.set_barrier(Writer::GAME, ivec2(4, 4), barrier);
        for cap in [None, Some(128)] {
            grid.node_cap = cap;
            let passes = |who| grid.find_path(ivec2(0, 0), ivec2(8, 0), Player::or_nobody(who).unwrap()).is_some();
            assert_eq!([-1, 0, 1, 2].map(passes), expected);
        }
    }
}

#[test]
fn forty_long_orders_arrive_under_a_cap_with_a_gate_in_a_far_corner() {
    let (mut grid, who) = (country(), Some(player(1)));
    grid.set_blocked(ivec2(189, 190), false);
    grid.set_barrier(Writer::GAME, ivec2(189, 190), Barrier::ClosedDoor(player(0)));
    let ends = (0..).map(|order| {
        [0, 1].map(|end| somewhere(Hash::new(order).with(end), ivec2(20, 150)) + IVec2::X * end as i32 * 160)
    });
    let orders: Vec<_> = ends.filter_map(|[from, to]| grid.find_path(from, to, who)).take(40).collect();
    for (cap, most_longer) in [(128, 1.2), (1000, 1.1)] {
        (grid.node_cap, grid.stats) = (Some(cap), Default::default());
        let mut sums = [0.0; 2];
        for shortest in &orders {
            let path = grid.find_path(shortest[0], shortest[shortest.len() - 1], who).unwrap();
            assert_eq!((path.first(), path.last()), (shortest.first(), shortest.last()));
            sums = [sums[0] + length(&grid, &path, who), sums[1] + length(&grid, shortest, who)];
        }
        assert!(grid.stats.most_nodes <= cap as u64 && grid.stats.searches > 40, "{:?}", grid.stats);
        println!("With a cap of {cap}, paths are {:.3} times as long", sums[0] / sums[1]);
        assert!(sums[0] < sums[1] * most_longer);
    }
}

#[test]
fn a_toggling_gate_drops_only_the_fields_that_it_can_change() {
    let (mut grid, gate) = (country(), ivec2(12, 20));
    grid.set_blocked(gate, false);
    let group: Vec<IVec2> = (0..16).map(|unit| ivec2(150 + unit % 4, 150 + unit / 4)).collect();
    group.iter().for_each(|&tile| grid.set_blocked(tile, false));
    let places = (0..).map(|own| somewhere(Hash::new(own), IVec2::splat(80)) + 110);
    let goals: Vec<IVec2> = places.filter(|&goal| grid.find_path(group[0], goal, None).is_some()).take(4).collect();
    for tick in 0..440 {
        grid.set_barrier(
            Writer::GAME,
            gate,
            if tick / 10 % 2 == 0 { Barrier::OpenDoor } else { Barrier::ClosedDoor(player(0)) },
        );
        for &goal in &goals {
            assert!(grid.flow_field(&group, goal, Some(player(1))).unwrap().next(group[0]).is_some());
        }
    }
    assert_eq!([grid.stats.field_hits, grid.stats.field_misses], [1756, 4]);

    let near = [0, 1].map(|who| grid.flow_field(&[gate - IVec2::X], gate + IVec2::X, Some(player(who))).unwrap());
    grid.set_barrier(Writer::GAME, gate, Barrier::OpenDoor);
    assert_eq!(near.map(|field| field.is_current()), [true, false]);
}

/// What one writer has set.
#[derive(Clone, Default)]
struct Written {
    barriers: [Option<Barrier>; 3],
    alliances: Alliances,
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn no_writer_undoes_another(seed: u64) {
        let mut grid = grid_of(ivec2(5, 1), |_| false);
        let mut writers = [Writer::GAME, grid.add_writer(), grid.add_writer()].map(|own| (own, Written::default()));
        let mut blocked = [false; 3];
        for roll in (0..120).map(|step| Hash::new(seed).with(step)) {
            let [who, place, one, other] = [1, 2, 3, 4].map(|own| roll.with(own).index(3));
            let ((writer, own), tile) = (&mut writers[who], ivec2(place as i32 + 1, 0));
            match roll.index(12) {
                0 if who > 0 => {
                    grid.remove_writer(*writer);
                    (*writer, *own) = (grid.add_writer(), Written::default());
                }
                1 => {
                    blocked[place] = one == 0;
                    grid.set_blocked(tile, one == 0);
                }
                2 => {
                    blocked = [false; 3];
                    grid.resize(ivec2(5, 1));
                }
                3..6 => {
                    own.alliances.set(player(one as i64), player(other as i64), place > 0);
                    grid.set_alliances(*writer, own.alliances);
                }
                kind => {
                    let door = Barrier::ClosedDoor(player(one as i64));
                    let barrier = [door, door, Barrier::OpenDoor, Barrier::Wall].get(kind.wrapping_sub(6)).copied();
                    own.barriers[place] = barrier;
                    grid.set_barrier(*writer, tile, barrier.unwrap_or(Barrier::None));
                }
            }
            for who in [None, Some(player(0)), Some(player(1)), Some(player(2))] {
                let passes = |place: usize| !blocked[place] && (0..3).all(|writer| match writers[writer].1.barriers[place] {
                    Some(Barrier::Wall) => false,
                    Some(Barrier::ClosedDoor(owner)) => (0..3).any(|other| {
                        (writer == 0 || other == 0 || other == writer) && writers[other].1.alliances.are_friends(owner, who)
                    }),
                    _ => true,
                });
                prop_assert_eq!([1, 2, 3].map(|x| grid.is_passable(ivec2(x, 0), who)), [0, 1, 2].map(passes));
                let field = grid.flow_field(&[IVec2::ZERO], ivec2(4, 0), who).unwrap();
                prop_assert_eq!(field.next(IVec2::ZERO).is_some(), (0..3).all(passes));
            }
        }
    }
}

#[test]
fn allies_share_a_flow_field() {
    let (mut grid, mut alliances) = (grid_of(ivec2(5, 1), |_| false), Alliances::default());
    alliances.set(player(0), player(1), true);
    grid.set_alliances(Writer::GAME, alliances);
    (0..3).for_each(|who| drop(grid.flow_field(&[IVec2::ZERO], ivec2(4, 0), Some(player(who)))));
    assert_eq!([grid.stats.field_hits, grid.stats.field_misses], [1, 2]);
}
