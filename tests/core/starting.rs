//! How soon a start is drawn, and how it says so.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec2, DVec3};
use strewn_geometry::LazyPiece;
use strewn_kits::stand_in::Kind;
use strewn_scatter::batching::Lens;
use strewn_scatter::impostor_baker::Baker;
use strewn_scatter::parts::{Part, layer_tracks};
use strewn_scatter::rules::{Rule, Rules};
use strewn_scatter::stream::{Follows, Restart, Source};
use strewn_tests::{layer, placer, plain, plant, rings, rule, woodland};

use crate::drawn::{batches, rig_for};
use crate::fake_backend::Rig;

fn rig_of(rules: &Rules, reach: f64) -> Rig<Part> {
    let mut rig = rig_for(&Arc::new(placer(rules, &plain(), 1, 1.0)), &rings().up_to(reach), Lens::PLAIN, 0);
    rig.viewers.cameras = vec![DVec3::ZERO.into()];
    rig
}

fn drawn_distance(rig: &Rig<Part>) -> f64 {
    rig.streamer.drawn_distance(&rig.viewers)
}

#[test]
fn cells_that_wait_for_impostors_count_as_drawn_and_edited_ones_do_not() {
    let birches = Rule { key: 1, variants: vec![LazyPiece::new(plant("birch", 0))], chance: 0.2, ..Rule::default() };
    let rules = Rules { gap: 2.4, layers: vec![layer(1, "trees", 6.0, 300.0, vec![birches])] };
    let (mut rig, mut baker) = (rig_of(&rules, 300.0), Baker::default());
    let world = Arc::new(placer(&rules, &plain(), 1, 1.0));
    rig.streamer.set_tracks(Follows::Cameras, layer_tracks(&world, &rings(), 1.0, Some(&baker.shared), false));
    rig.settle();
    assert!(batches(&rig).all(|batch| batch.impostors.is_empty()));
    rig.jobs_a_frame = 3;
    for frame in 0..150 {
        rig.frame();
        baker.update(&mut rig.streamer, |_| Default::default());
        assert_eq!(drawn_distance(&rig), f64::INFINITY, "in frame {frame}");
    }
    assert!(rig.streamer.is_settled(&rig.viewers) && batches(&rig).any(|batch| !batch.impostors.is_empty()));

    for restart in [Restart::ForImpostors, Restart::Once] {
        rig.streamer.invalidate(restart, |_, rect| rect.distance(DVec2::ZERO) < 10.0);
    }
    rig.frame();
    assert_eq!(drawn_distance(&rig), 0.0);
}

#[test]
fn near_pieces_are_batched_as_soon_as_their_cells_are_all_there() {
    let rules = Rules { gap: 2.4, layers: vec![layer(1, "trees", 6.0, 2000.0, vec![rule(1, Kind::Tree, 0.2)])] };
    for jobs_a_frame in 2..6 {
        let mut rig = rig_of(&rules, 2000.0);
        rig.jobs_a_frame = jobs_a_frame;
        // That many cells of 64 m are within 128 m.
        while rig.streamer.counts().cells < 16 {
            rig.frame();
        }
        let frames = (0..100).take_while(|_| drawn_distance(&rig) < 128.0 && rig.frame() >= 0.0).count();
        assert!(frames <= 3, "{frames} frames at {jobs_a_frame} jobs a frame");
    }
}

#[test]
fn uploads_run_together_and_one_that_is_slow_holds_up_no_other_family() {
    let mut rig = rig_of(&woodland(), 100.0);
    rig.backend.uploads = Some(BTreeMap::new());
    (0..6).for_each(|_| _ = rig.frame());
    let started = rig.backend.uploads.as_ref().unwrap().len();
    assert!(started > 6 && batches(&rig).count() == 0, "{started} were started");
    for slow in rig.backend.uploads.clone().unwrap().into_keys() {
        let mut uploads = rig.backend.uploads.clone().unwrap();
        uploads.iter_mut().for_each(|(&mesh, is_done)| *is_done |= mesh != slow);
        rig.backend.uploads = Some(uploads);
        rig.frame();
        assert!(batches(&rig).count() > 0);
    }
}

/// Each cell that arrives is a step, before any batch is created.
#[test]
fn a_batch_that_needs_a_whole_frame_is_not_starved_by_cells_nor_starves_collision() {
    let layers = vec![
        layer(1, "far", 30.0, 2000.0, vec![rule(1, Kind::Tree, 0.0)]),
        layer(2, "many", 1.0, 100.0, vec![rule(1, Kind::Clutter, 1.0)]),
    ];
    let mut rig = rig_of(&Rules { gap: 0.0, layers }, 2000.0);
    (rig.budget, rig.jobs_a_frame) = (300.0, 2);
    let shown = |rig: &Rig<Part>| batches(rig).map(|batch| batch.count()).sum::<usize>();
    while shown(&rig) < 20_000 {
        rig.frame();
    }
    assert!(rig.streamer.counts().pending > 50, "it waited for the cells: {:?}", rig.streamer.counts());

    rig.settle();
    rig.budget = 5.0;
    rig.streamer.set_lens(Lens { node_scale: 2.0, ..Lens::PLAIN });
    // The first is off the terrain. Planning it takes a frame from the batches.
    for (id, x) in [(0, 1e5), (1, 0.0)] {
        (0..4).for_each(|_| _ = rig.frame());
        rig.viewers.sources.insert(id, Source { at: DVec2::X * x, reach: 40.0 });
    }
    (0..3).for_each(|_| _ = rig.frame());
    assert!(rig.streamer.counts().pending > 0 || rig.streamer.is_solid(&rig.viewers), "collision was not planned");
}
