//! Batches follow a moving eye: few of them, with few collapsed pieces, and few uploads.

use std::sync::Arc;

use glam::DVec3;
use proptest::prelude::*;
use strewn_geometry::Rect;
use strewn_scatter::batching::Lens;
use strewn_scatter::batching::Role;
use strewn_scatter::parts::{Part, layer_tracks};
use strewn_scatter::place::Placer;
use strewn_scatter::stream::{Follows, Restart};
use strewn_tests::{hills, placer, plain, rings, woodland};

use crate::cases;
use crate::drawn::{batches, instances, looks, rig_for, streamed};
use crate::fake_backend::Rig;

fn wood(seed: u64) -> Arc<Placer> {
    Arc::new(placer(&woodland(), &hills(seed, 20.0), seed, 1.0))
}

/// The level of each piece that is seen, in order of place.
fn levels(rig: &Rig<Part>, eye: DVec3) -> Vec<Vec<usize>> {
    let mut seen = looks(rig, eye, Lens::PLAIN);
    seen.retain(|(_, look)| look.is_in_range);
    seen.sort_by_key(|(at, _)| ((at[0] * 0.7 + at[1]) * 10.0) as i64);
    let mut levels: Vec<_> = seen.into_iter().map(|(_, look)| look.seen).collect();
    levels.sort();
    levels
}

proptest! {
    #![proptest_config(cases(6))]

    #[test]
    fn no_piece_is_doubled_or_dropped_however_late_its_batches_are(
        seed: u64, jobs in 1..12_usize, budget in 30.0..1500.0,
        steps in prop::collection::vec((-1.0..1.0, -1.0..1.0, prop_oneof![4 => 0.5..12.0, 1 => 12.0..300.0], 1..40_usize), 12),
    ) {
        let (world, near) = (wood(seed), rings().up_to(400.0));
        let (mut rig, mut eye, mut lens) = (streamed(&world, &near, Lens::PLAIN, 0, &[DVec3::Y * 20.0]), DVec3::Y * 20.0, Lens::PLAIN);
        (rig.jobs_a_frame, rig.budget) = (jobs, budget);
        for (number, (x, z, length, frames)) in steps.into_iter().enumerate() {
            if number == 6 {
                lens.lod_bias = 2.0;
                rig.streamer.set_lens(lens);
            }
            eye += DVec3::new(x, 0.0, z) * length;
            rig.viewers.cameras = vec![eye.into()];
            (0..frames).for_each(|_| { rig.frame(); });
            let wrong = looks(&rig, eye, lens).into_iter().find(|(_, look)| look.seen.len() != usize::from(look.is_in_range));
            prop_assert_eq!(wrong, None);
        }
    }

    #[test]
    fn in_flight_each_piece_has_the_level_that_it_would_have_at_rest(seed: u64, bearing in 0.0..6.3_f64) {
        let (world, near) = (wood(seed), rings().up_to(400.0));
        let mut rig = streamed(&world, &near, Lens::PLAIN, 0, &[DVec3::Y * 20.0]);
        let way = DVec3::new(libm::cos(bearing), 0.0, libm::sin(bearing));
        for frame in 0..300 {
            let eye = DVec3::Y * 20.0 + way * 0.25 * f64::from(frame);
            rig.viewers.cameras = vec![eye.into()];
            rig.frame();
            if frame % 97 == 96 {
                prop_assert!(levels(&rig, eye) == levels(&streamed(&world, &near, Lens::PLAIN, 0, &[eye]), eye));
            }
        }
    }
}

#[test]
fn just_inside_a_swap_the_next_level_is_there_to_dissolve_in() {
    let (eye, mut spans) = (DVec3::Y * 20.0, std::collections::BTreeMap::<_, Vec<_>>::new());
    let rig = streamed(&wood(3), &rings().up_to(400.0), Lens::PLAIN, 0, &[eye]);
    for batch in batches(&rig).filter(|batch| batch.role != strewn_scatter::batching::Role::Shadow) {
        for (transform, span) in instances(batch) {
            let pivot = batch.origin + transform.translation.as_dvec3();
            let away = pivot.distance(eye) as f32;
            spans
                .entry([pivot.x, pivot.z].map(|at| (at * 4.0).round() as i64))
                .or_default()
                .extend(span.is_drawn(away).then_some((span, away)));
        }
    }
    let dissolving = spans.values().filter(|all| all.len() == 2).count();
    let leaving =
        spans.values().flatten().filter(|(span, away)| span.far < span.end && *away > span.far * 0.905).count();
    assert!(dissolving > 100 && dissolving >= leaving, "{dissolving} have two levels, and {leaving} are leaving one");
}

#[test]
fn most_of_what_is_submitted_shows() {
    let (world, eye) = (wood(3), DVec3::Y * 20.0);
    let rig = streamed(&world, &rings(), Lens::PLAIN, 0, &[eye]);
    let (mut submitted, mut showing) = (0, 0);
    for batch in batches(&rig).filter(|batch| batch.role != Role::Shadow) {
        let shows = |(transform, span): &(glam::Affine3A, strewn_scatter::batching::Span)| {
            span.shows((batch.origin + transform.translation.as_dvec3()).distance(eye) as f32)
        };
        submitted += batch.count() * batch.mesh().triangles.len();
        showing += instances(batch).filter(shows).count() * batch.mesh().triangles.len();
    }
    assert!(showing > 500_000 && submitted * 10 < showing * 15, "{showing} of {submitted}");
    assert!(batches(&rig).count() * 3 < rig.streamer.counts().cells * 2, "{} batches", batches(&rig).count());
}

#[test]
fn far_batches_stay_while_near_ones_follow_the_eye() {
    let mut rig =
        streamed(&Arc::new(placer(&woodland(), &plain(), 3, 1.0)), &rings(), Lens::PLAIN, 0, &[DVec3::Y * 20.0]);
    let before = rig.backend.created;
    rig.viewers.cameras = vec![DVec3::new(8.0, 20.0, 0.0).into()];
    rig.settle();
    let rings_of = |new: bool| {
        let parts = rig.backend.parts.iter().filter(move |(handle, _)| (**handle > before) == new);
        parts
            .filter_map(|(_, (part, _))| if let Part::Batch(batch) = part { Some(batch.cell.ring) } else { None })
            .max()
    };
    assert!(rings_of(true).is_some_and(|ring| ring <= 1) && rings_of(false) >= Some(2));
}

#[test]
fn an_edit_is_drawn_at_once_and_replaces_only_the_batches_that_held_the_piece() {
    let mut world = placer(&woodland(), &plain(), 1, 1.0);
    let mut rig = streamed(&Arc::new(world.clone()), &rings(), Lens::PLAIN, 0, &[DVec3::ZERO]);
    let felled =
        crate::around(&world, glam::DVec2::ZERO, 12.0).into_iter().find(|piece| piece.candidate.radii.block > 0.0);
    let (at, before) = (felled.unwrap().candidate.at, rig.backend.created);
    let is_drawn =
        |rig: &Rig<Part>| looks(rig, DVec3::ZERO, Lens::PLAIN).iter().any(|(own, _)| at.distance((*own).into()) < 1e-3);
    assert!(is_drawn(&rig));
    world.remove(felled.unwrap().candidate.id);
    let touched = |_: &_, rect: Rect| rect.contains(at);
    rig.streamer.set_tracks(Follows::Cameras, layer_tracks(&Arc::new(world), &rings(), 1.0, None, false));
    rig.streamer.invalidate(Restart::Always, touched);
    rig.streamer.rebuild_now(&mut rig.backend, 32, touched);
    assert!(!is_drawn(&rig));
    let new = rig.backend.parts.range(before + 1..).filter(|(_, (part, _))| matches!(part, Part::Batch(_)));
    assert!((1..=4).contains(&new.count()));
}

#[test]
fn gathering_keeps_to_the_budget_and_goes_on_under_a_tiny_one() {
    for budget in [1500.0, 1.0] {
        let mut rig = rig_for(&wood(1), &rings(), Lens::PLAIN, 0);
        (rig.budget, rig.viewers.cameras) = (budget, vec![DVec3::ZERO.into()]);
        let worst = (0..400).map(|_| rig.frame()).fold(0.0, f64::max);
        assert!(worst <= 1500.0 && batches(&rig).count() > 10, "{worst} and {}", batches(&rig).count());
    }
}

#[test]
fn standing_still_allocates_nothing() {
    let mut rig = streamed(&wood(1), &rings(), Lens::PLAIN, 0, &[DVec3::ZERO]);
    let mut allocations = |eye: DVec3| {
        rig.viewers.cameras[0] = eye.into();
        allocation_counter::measure(|| (0..10).for_each(|_| _ = (rig.frame(), rig.streamer.is_settled(&rig.viewers))))
            .count_total
    };
    assert_eq!([DVec3::ZERO, DVec3::Y * 0.1].map(&mut allocations), [0, 0]);
    assert!(allocations(DVec3::X * 10.0) > 0);
}
