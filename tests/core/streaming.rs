//! Which cells are up, and in what order they come and go.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use glam::DVec2;
use proptest::prelude::*;
use strewn_scatter::stream::{Built, Cell, Follows, Rings, Source, TrackSpec};
use strewn_tests::rings;

use crate::cases;
use crate::fake_backend::{Rig, SOLID, TOKENS, Token, token_rig, token_track};

fn cells(rig: &Rig<Token>, track: u32) -> BTreeMap<Cell, usize> {
    let mut cells = BTreeMap::new();
    rig.shown().filter(|token| token.track == track).for_each(|token| *cells.entry(token.cell).or_default() += 1);
    cells
}

/// The nearest ring's cells that the four-ring layer covers. It fails if a cell is half shown or covered twice.
fn cover(rig: &Rig<Token>) -> BTreeSet<Cell> {
    let mut open: Vec<Cell> =
        cells(rig, 1).into_iter().inspect(|&(_, parts)| assert_eq!(parts, TOKENS)).map(|(cell, _)| cell).collect();
    let mut covered = BTreeSet::new();
    while let Some(cell) = open.pop() {
        open.extend(cell.children());
        assert!(cell.ring > 0 || covered.insert(cell), "{cell:?} is drawn twice");
    }
    covered
}

proptest! {
    #![proptest_config(cases(6))]

    #[test]
    fn there_is_never_a_hole_or_a_double(moves in prop::collection::vec((-700.0..700.0, -700.0..700.0, 1..40, any::<bool>()), 6)) {
        let mut rig = token_rig(1500.0);
        rig.settle();
        let (mut at, mut covered) = (DVec2::ZERO, cover(&rig));
        for (x, z, frames, edit) in moves {
            at += DVec2::new(x, z);
            rig.go(at);
            if edit {
                rig.streamer.set_tracks(Follows::Cameras, vec![TrackSpec { content: frames as u64, ..token_track(1, Follows::Cameras, rings()) }]);
            }
            for _ in 0..frames {
                rig.frame();
                let now = cover(&rig);
                prop_assert!(covered.difference(&now).all(|&lost| rings().rect(lost).distance(at) > 2048.0));
                covered = now;
            }
        }
        rig.settle();
        for cell in cells(&rig, 1).into_keys() {
            prop_assert!(rings().rect(cell).distance(at) >= rings().inner(cell.ring), "{cell:?} is too coarse");
        }
        let covered = cover(&rig);
        let all = (-110..110).flat_map(|x| (-110..110).map(move |z| Cell { ring: 0, x, z }));
        prop_assert!(all.filter(|&cell| rings().rect(cell).distance(at) < 2048.0).all(|cell| covered.contains(&cell)));
    }

    #[test]
    fn pacing_rebuilds_nothing(x in -2000.0..2000.0, turn in 0.0..6.3) {
        let mut rig = token_rig(1500.0);
        let lap = |rig: &mut Rig<Token>| {
            for step in (-5..5).chain((-4..=5).rev()) {
                rig.go(DVec2::new(x, 64.0) + DVec2::from_angle(turn) * f64::from(step));
                rig.settle();
            }
            rig.backend.created
        };
        prop_assert_eq!(lap(&mut rig), [(); 3].map(|()| lap(&mut rig))[2]);
    }
}

#[test]
fn collision_comes_first_and_then_near_before_far() {
    let mut rig = token_rig(1500.0);
    rig.jobs_a_frame = 1;
    rig.settle();
    let order = rig.shown().map(|token| (token.track != SOLID, rings().rect(token.cell).distance(DVec2::ZERO) as u32));
    assert!(order.is_sorted());
    assert_eq!(cells(&rig, SOLID).len(), 4);
}

#[test]
fn each_source_has_its_own_radius_and_bodies_leave_with_it() {
    let mut rig = token_rig(1500.0);
    let sources = [
        (DVec2::new(32.0, 32.0), 5.0),
        (DVec2::new(-992.0, 32.0), 40.0),
        (DVec2::splat(500.0), 0.0),
        (DVec2::new(30.0, 30.0), 5.0),
    ];
    rig.viewers.sources = (0..).zip(sources.map(|(at, reach)| Source { at, reach })).collect();
    rig.settle();
    assert_eq!(cells(&rig, SOLID).len(), 1 + 5);
    rig.viewers.sources.retain(|&id, _| id > 1);
    assert!(!rig.streamer.is_settled(&rig.viewers));
    rig.settle();
    assert_eq!(cells(&rig, SOLID).into_keys().collect::<Vec<_>>(), [Cell { ring: 0, x: 0, z: 0 }]);
}

#[test]
fn memory_stays_flat_on_a_long_journey_with_no_time_to_spare() {
    let mut rig = token_rig(1000.0);
    rig.settle();
    let (at_rest, mut most) = (rig.backend.parts.len(), 0);
    for frame in 0..6000 {
        rig.go(DVec2::new(10.0, 7.0) * f64::from(frame));
        rig.frame();
        most = most.max(rig.backend.parts.len());
    }
    assert!(rig.backend.created > 5 * at_rest as u64);
    assert!(most < at_rest * 3 / 2, "{most} parts, against {at_rest} at rest");
    rig.settle();
    assert_eq!(rig.shown().count(), rig.backend.parts.len());
}

#[test]
fn other_rings_replace_a_track_and_no_tracks_free_everything() {
    let mut rig = token_rig(1500.0);
    rig.settle();
    rig.streamer
        .set_tracks(Follows::Cameras, vec![token_track(3, Follows::Cameras, Rings::new(50.0, vec![90.0]).unwrap())]);
    while !rig.streamer.is_settled(&rig.viewers) {
        rig.frame();
        assert!(cells(&rig, 3).is_empty() || cells(&rig, 1).is_empty());
    }
    assert_eq!(cells(&rig, 3).len(), 24);
    [Follows::Cameras, Follows::Sources].into_iter().for_each(|follows| rig.streamer.set_tracks(follows, Vec::new()));
    rig.settle();
    assert!(rig.backend.parts.is_empty());
}

#[test]
fn changing_a_layers_range_leaves_no_hole() {
    let mut rig = token_rig(1500.0);
    rig.settle();
    for reach in [700.0, 100.0, 2048.0] {
        let near = |rig: &Rig<Token>| {
            cover(rig).into_iter().filter(|&cell| rings().rect(cell).distance(DVec2::ZERO) < reach).count()
        };
        let before = near(&rig);
        rig.streamer.set_tracks(Follows::Cameras, vec![token_track(1, Follows::Cameras, rings().up_to(reach))]);
        while !rig.streamer.is_settled(&rig.viewers) {
            rig.frame();
            assert!(near(&rig) >= before);
        }
        assert_eq!(cells(&rig, 1).keys().map(|cell| cell.ring).max(), Some(rings().up_to(reach).last()));
    }
}

#[test]
fn tiny_cells_are_not_wanted_by_the_thousand() {
    let mut rig = token_rig(1e9);
    let tiny = Rings { near_cell: DVec2::splat(0.01), ranges: vec![0.05], ..rings() };
    for follows in [Follows::Sources, Follows::Cameras] {
        rig.streamer.set_tracks(follows, vec![token_track(1, follows, tiny.clone())]);
    }
    rig.frame();
    assert!((100..400).contains(&rig.streamer.counts().pending));
}

fn rig_with(threads: usize, build: impl Fn(Cell, &strewn_runtime::Cancel) + Send + Sync + 'static) -> Rig<Token> {
    let mut rig = Rig::new(threads, 1e9);
    let build = Arc::new(move |cell, cancel: &_| {
        build(cell, cancel);
        Built { pieces: 1, ..Built::of(Vec::new()) }
    });
    rig.streamer.set_tracks(
        Follows::Cameras,
        vec![TrackSpec { build, ..token_track(1, Follows::Cameras, rings().up_to(100.0)) }],
    );
    rig.go(DVec2::ZERO);
    rig
}

#[test]
fn four_cells_are_built_at_a_time_and_cancelled_when_left_behind() {
    let [started, stopped] = [(); 2].map(|()| Arc::new(AtomicUsize::new(0)));
    let counters = (started.clone(), stopped.clone());
    // Cells near the origin never finish unless they are cancelled.
    let mut rig = rig_with(4, move |cell, cancel| {
        if cell.x < 100 {
            counters.0.fetch_add(1, SeqCst);
            while !cancel.is_set() {
                std::thread::sleep(Duration::from_millis(1));
            }
            counters.1.fetch_add(1, SeqCst);
        }
    });
    rig.frame();
    (0..20_000).take_while(|_| started.load(SeqCst) < 4).for_each(|_| std::thread::sleep(Duration::from_millis(1)));
    std::thread::sleep(Duration::from_millis(50));
    assert_eq!(started.load(SeqCst), 4);
    let waiting = rig.streamer.counts().pending;
    rig.go(DVec2::splat(50_000.0));
    rig.settle();
    assert_eq!(rig.streamer.counts().cancelled, waiting);
    drop(rig);
    assert_eq!(stopped.load(SeqCst), started.load(SeqCst));
}

#[test]
fn a_cell_that_is_cancelled_while_it_waits_is_never_built() {
    let built = Arc::new(std::sync::Mutex::new(Vec::new()));
    let log = built.clone();
    let mut rig = rig_with(0, move |cell, _| log.lock().unwrap().push(cell));
    rig.frame();
    rig.go(DVec2::splat(50_000.0));
    rig.frame();
    while rig.streamer.jobs().run_next() {}
    let built = built.lock().unwrap();
    assert_eq!(built.len(), rig.streamer.counts().pending);
    assert!(!built.is_empty() && built.iter().all(|cell| cell.x > 100));
}

#[test]
fn a_panic_on_a_worker_costs_one_cell() {
    let mut rig = rig_with(2, |cell, _| assert_ne!((cell.x, cell.z), (0, 0)));
    rig.settle();
    let counts = rig.streamer.counts();
    assert_eq!((rig.streamer.failures(), counts.pieces), (1, counts.cells - 1));
}
