//! The frame budget, proved with a fake clock.

use glam::{DVec2, DVec3};
use proptest::prelude::*;
use strewn_runtime::{Costs, Frame, Task, Work};
use strewn_scatter::batching::Lens;
use strewn_scatter::stream::{Built, Follows, Source};
use strewn_tests::{placer, plain, woodland};

use crate::cases;
use crate::fake_backend::{SOLID, Token, token_rig, token_track};

proptest! {
    #![proptest_config(cases(24))]

    /// The machine is up to twice as slow as first guessed, and each step varies by 30% on top of that.
    #[test]
    fn no_frame_overruns_in_flight_or_after_a_teleport(
        budget in prop_oneof![Just(1500.0), 1000.0..4000.0], slowness in 0.3..2.0_f32, jobs in 4..200_usize,
        teleports in prop::collection::vec((-3000.0..3000.0, -3000.0..3000.0), 3),
    ) {
        let mut rig = token_rig(budget);
        (rig.backend.slowness, rig.jobs_a_frame) = ([slowness * 0.7, slowness * 1.3], jobs);
        let mut worst = 0.0_f64;
        for start in teleports {
            for frame in 0..200 {
                rig.go(DVec2::from(start) + DVec2::X * f64::from(frame) * 0.5);
                worst = worst.max(rig.frame());
            }
        }
        prop_assert!(worst <= budget, "a frame took {worst} of {budget}");
        prop_assert!(worst > budget * 0.2, "the budget was hardly used");
        rig.settle();
    }
}

#[test]
fn a_far_slower_machine_is_learnt() {
    let mut rig = token_rig(1500.0);
    rig.streamer.set_tracks(Follows::Sources, Vec::new());
    rig.backend.slowness = [4.0; 2];
    let frames: Vec<f64> = (0..1500).map(|_| rig.frame()).collect();
    assert!(frames[20..].iter().all(|&took| took <= 1500.0));
    assert!(rig.streamer.counts().built > 100);
}

#[test]
fn steps_too_large_for_the_budget_get_a_frame_each() {
    let mut rig = token_rig(5.0);
    let mut created = 0;
    for _ in 0..500 {
        rig.frame();
        assert!(rig.backend.created - std::mem::replace(&mut created, rig.backend.created) <= 1);
    }
    rig.settle();
    assert!(rig.streamer.counts().cells > 100);
}

#[test]
fn a_step_that_waits_to_be_a_frames_first_does_not_hold_up_collision() {
    let (mut rig, mut costs, rings) = (token_rig(1500.0), Costs::default(), strewn_tests::rings());
    let mut huge = token_track(1, Follows::Cameras, rings.up_to(96.0));
    huge.build =
        std::sync::Arc::new(|cell, _| Built::of(vec![Token { track: 1, cell, work: Work(Task::Map, 99_999) }]));
    rig.streamer.set_tracks(Follows::Cameras, vec![huge]);
    for at in [DVec2::ZERO, DVec2::splat(900.0)] {
        rig.go(at);
        for _ in 0..100 {
            let clock = rig.backend.clock.clone();
            let mut frame = Frame::begin(&clock, &mut costs, rig.budget);
            frame.spend(Work(Task::Read, 1), || ()).unwrap();
            rig.streamer.update(&rig.viewers, &mut rig.backend, &mut frame);
            while rig.streamer.jobs().run_next() {}
        }
        assert!(rig.shown().all(|token| token.track == SOLID), "the step has fitted");
        assert!(rig.shown().any(|token| rings.rect(token.cell).contains(at)), "{at} is not solid");
    }
}

/// Planning costs time here, as it does in life: each look at the clock takes two microseconds.
#[test]
fn a_thousand_moving_sources_starve_nothing() {
    let mut rig = token_rig(1500.0);
    (rig.backend.clock.tick, rig.jobs_a_frame) = (2.0, 100);
    let mut at = DVec2::ZERO;
    for frame in 0..1500 {
        at = DVec2::new(f64::from(frame) * 0.5 + if frame > 700 { 5000.0 } else { 0.0 }, 0.0);
        rig.go(at);
        let pace = f64::from(frame % 2);
        let crowd = (1..1000).map(|id| (id, Source { at: DVec2::new(id as f64 * 3.0 + pace, 900.0), reach: 6.0 }));
        rig.viewers.sources.extend(crowd);
        assert!(rig.frame() <= 1500.0);
    }
    for track in [SOLID, 1, 2] {
        assert!(rig.shown().any(|token| token.track == track
            && token.cell.ring == 0
            && strewn_tests::rings().rect(token.cell).contains(at)));
    }
}

/// Shaders that compile can make a few steps very slow, and then no batch seems to fit.
#[test]
fn it_recovers_from_a_slow_spell_without_waiting_for_everything_to_be_freed() {
    let mut rig = token_rig(1500.0);
    rig.settle();
    rig.viewers.cameras = vec![DVec3::new(9000.0, 0.0, 9000.0).into()];
    rig.backend.batch_slowness = 100.0;
    (0..40).for_each(|_| _ = rig.frame());
    rig.backend.batch_slowness = 1.0;
    let created = rig.backend.created;
    (0..200).for_each(|_| _ = rig.frame());
    assert!(rig.backend.created > created + 100, "{} were created", rig.backend.created - created);
}

#[test]
fn thousands_of_postponed_clients_take_turns_a_few_at_a_time() {
    let (mut scheduler, mut order) = (strewn_runtime::Scheduler::new(), Vec::new());
    let reason =
        |key: u32| [strewn_runtime::Postponed::Busy, strewn_runtime::Postponed::Polling][usize::from(key < 400)];
    for key in 0..3600 {
        scheduler.add(key, (), ());
        scheduler.postpone(key, reason(key));
    }
    let mut seen = std::collections::BTreeSet::new();
    for _ in 0..100 {
        scheduler.wake(7);
        scheduler.begin_frame(&mut order);
        assert!(order.len() <= 37 && order.contains(&7), "{order:?}");
        order.iter().for_each(|&key| scheduler.postpone(key, reason(key)));
        seen.extend(order.iter().copied());
    }
    assert_eq!(seen.len(), 3600);
}

#[test]
fn clients_that_follow_the_cameras_each_have_one_turn_in_eight_frames() {
    for count in [8, 96, 256] {
        let (mut scheduler, mut order, mut turns) = (strewn_runtime::Scheduler::new(), Vec::new(), Vec::new());
        let reason = strewn_runtime::Postponed::FollowingCameras;
        for key in 0..count {
            scheduler.add(key, (), ());
            scheduler.postpone(key, reason);
        }
        for _ in 0..8 {
            scheduler.begin_frame(&mut order);
            order.iter().for_each(|&key| scheduler.postpone(key, reason));
            turns.extend_from_slice(&order);
        }
        assert_eq!(turns, Vec::from_iter(0..count));
    }
}

/// The sources keep jumping, so collision is never done, and fills every frame that it is given.
#[test]
fn endless_collision_does_not_starve_drawing() {
    // With the second, no batch fits in what any other step leaves.
    [(1500.0, 600), (50.0, 6000)]
        .into_iter()
        .for_each(|(budget, frames)| draws_under_endless_collision(budget, frames));
}

fn draws_under_endless_collision(budget: f64, frames: i32) {
    let world = std::sync::Arc::new(placer(&woodland(), &plain(), 3, 1.0));
    let mut rig = crate::drawn::rig_for(&world, &strewn_tests::rings().up_to(128.0), Lens::PLAIN, 0);
    (rig.budget, rig.backend.slowness) = (budget, [10.0; 2]);
    for frame in 0..frames {
        let at = DVec2::from_angle(f64::from(frame)) * 400.0;
        rig.viewers.sources.insert(frame as u64 % 4, Source { at, reach: 128.0 });
        if frame == 30 {
            rig.viewers.cameras = vec![DVec3::ZERO.into()];
        }
        rig.frame();
    }
    assert!(!rig.streamer.is_solid(&rig.viewers), "collision has caught up");
    assert!(crate::drawn::batches(&rig).next().is_some(), "nothing is drawn: {:?}", rig.streamer.counts());
}
