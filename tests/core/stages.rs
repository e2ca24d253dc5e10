//! An edit redoes only its own stage: placement, appearance or view.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3};
use proptest::prelude::*;
use strewn_geometry::{Rect, Stance};
use strewn_kits::stand_in::Kind;
use strewn_runtime::Cancel;
use strewn_scatter::batching::{FLOATS_PER_INSTANCE, Lens, Tints};
use strewn_scatter::camera::Camera;
use strewn_scatter::parts::{Part, body_track, layer_tracks};
use strewn_scatter::place::Placer;
use strewn_scatter::proximity::{AnnouncedPiece, ProximityEvent, ProximityEvents};
use strewn_scatter::rules::Rules;
use strewn_scatter::stream::{Follows, Source};
use strewn_tests::{hills, placer, plain, rings, rule, stand_ins, woodland};

use crate::drawn::{batches, streamed};
use crate::fake_backend::Rig;
use crate::{around, cases};

fn world(rules: &Rules) -> Arc<Placer> {
    Arc::new(placer(rules, &plain(), 3, 1.0))
}

fn settled(rules: &Rules) -> Rig<Part> {
    streamed(&world(rules), &rings().up_to(300.0), Lens::PLAIN, 0, &[DVec3::Y * 5.0])
}

fn apply(rig: &mut Rig<Part>, rules: &Rules) {
    let world = world(rules);
    rig.streamer.set_tracks(Follows::Sources, vec![body_track(&world)]);
    rig.streamer.set_tracks(Follows::Cameras, layer_tracks(&world, &rings().up_to(300.0), 1.0, None, false));
    rig.streamer.set_tints(Tints::of(&world));
}

fn body_handles(rig: &Rig<Part>) -> Vec<u64> {
    rig.backend.parts.iter().filter(|(_, (part, _))| matches!(part, Part::Body(_))).map(|(&handle, _)| handle).collect()
}

/// Each instance's rotation, height, tint and span, whatever batch holds it.
fn instances(rig: &Rig<Part>) -> Vec<(usize, Vec<u32>)> {
    let all = batches(rig).flat_map(|batch| {
        let kept = |floats: &[f32]| {
            [&floats[..3], &floats[7..8], &floats[12..]].concat().into_iter().map(f32::to_bits).collect()
        };
        batch.buffer.chunks(FLOATS_PER_INSTANCE).map(move |floats| (batch.level, kept(floats)))
    });
    let mut all: Vec<_> = all.collect();
    all.sort();
    all
}

fn edit(rules: &mut Rules, layer: usize, kind: usize, value: f32) {
    let (gap, layer) = (&mut rules.gap, &mut rules.layers[layer]);
    let own = &mut layer.rules[0];
    match kind {
        0 => own.chance = value,
        1 => own.scale[1] = 1.0 + value,
        2 => own.tilt_degrees = value * 20.0,
        3 => own.sink = value,
        4 => own.slope.max = value * 20.0,
        5 => own.stance = Some(Stance::Lying),
        6 => own.tints[1] = Vec3::splat(value),
        7 => own.view_distance = Some(40.0 + value * 100.0),
        8 => own.variants = stand_ins(Kind::Rock),
        9 => layer.rules.push(rule(9, Kind::Shrub, value)),
        10 => layer.rules.reverse(),
        11 => layer.view.shadows = false,
        12 => layer.spacing *= 1.0 + f64::from(value),
        _ => *gap = value * 5.0,
    }
}

proptest! {
    #![proptest_config(cases(64))]

    #[test]
    fn a_layer_whose_hash_stays_has_the_same_pieces(layer in 0..4_usize, kind in 0..14_usize, value in 0.05..1.0_f32) {
        let (mut rules, terrain) = (woodland(), hills(1, 20.0));
        let old = placer(&rules, &terrain, 3, 1.0);
        edit(&mut rules, layer, kind, value);
        let new = placer(&rules, &terrain, 3, 1.0);
        let pieces = |world: &Placer, layer| {
            let all = world.place(layer, Rect::around(DVec2::ZERO, 60.0), &Cancel::default(), |_| true).into_iter();
            all.map(|own| (own.candidate.id, own.candidate.variant, own.origin, own.basis())).collect::<Vec<_>>()
        };
        for index in (0..4).filter(|&index| old.hashes(index).placement == new.hashes(index).placement) {
            prop_assert!(pieces(&old, index) == pieces(&new, index));
        }
        prop_assert!(kind == 13 || (0..layer).all(|index| old.hashes(index) == new.hashes(index)), "a coarser layer is rebuilt");
        let is_local = matches!(kind, 2 | 3 | 5 | 6 | 7 | 10 | 11);
        prop_assert!(!is_local || (layer + 1..4).all(|index| old.hashes(index) == new.hashes(index)), "a finer layer is rebuilt");
    }
}

proptest! {
    #![proptest_config(cases(8))]

    #[test]
    fn edits_at_any_moment_end_as_a_fresh_start_does(
        edits in prop::collection::vec((0..4_usize, 0..14_usize, 0.05..1.0_f32, 0..6_usize), 1..5),
    ) {
        let mut rules = woodland();
        let mut rig = settled(&rules);
        rig.jobs_a_frame = 15;
        for (layer, kind, value, frames) in edits.into_iter().filter(|edit| edit.1 != 9) {
            edit(&mut rules, layer, kind, value);
            apply(&mut rig, &rules);
            (0..frames).for_each(|_| _ = rig.frame());
        }
        rig.settle();
        prop_assert!(instances(&rig) == instances(&settled(&rules)));
    }

    #[test]
    fn each_enter_has_one_leave(steps in prop::collection::vec((0..6_usize, 0..2_usize, 0..4_u8), 300)) {
        let mut turned = woodland();
        turned.layers.iter_mut().for_each(|layer| layer.rules[0].tilt_degrees = 30.0);
        let cells = [woodland(), turned].map(|rules| {
            let world = world(&rules);
            around(&world, DVec2::ZERO, 9.0).iter().take(6).map(|own| AnnouncedPiece::new(&world, own)).collect::<Vec<_>>()
        });
        let (mut events, mut shown, mut near) = (ProximityEvents::default(), BTreeSet::new(), BTreeMap::new());
        for (index, version, action) in steps {
            let piece = cells[version][index];
            if action == 0 && index == 0 {
                events.restart();
            }
            events.set_shown(&[piece], shown.insert(piece) || !shown.remove(&piece));
            while let Some(event) = (action > 1).then(|| events.next_event()).flatten() {
                match event {
                    ProximityEvent::Left(id) => prop_assert!(near.remove(&id).is_some()),
                    ProximityEvent::Entered(piece) => {
                        prop_assert!(shown.contains(&piece) && near.insert(piece.id, piece).is_none());
                        events.confirm(piece);
                    }
                }
            }
            prop_assert!(action <= 1 || near.values().all(|piece| shown.contains(piece)));
        }
    }
}

#[test]
fn a_tint_or_a_zoom_places_nothing_and_touches_no_body() {
    let mut rules = woodland();
    let mut rig = settled(&rules);
    let (built, bodies, before) = (rig.streamer.counts().built, body_handles(&rig), instances(&rig));
    rules.layers[1].rules[0].tints = [Vec3::X; 2];
    apply(&mut rig, &rules);
    rig.settle();
    assert!(instances(&rig) == instances(&settled(&rules)) && instances(&rig) != before);

    let finest = |rig: &Rig<Part>| instances(rig).iter().filter(|(level, _)| *level == 0).count();
    let unzoomed = finest(&rig);
    rig.viewers.cameras = vec![Camera::perspective(DVec3::Y * 5.0, 6.0)];
    rig.settle();
    assert!(finest(&rig) > unzoomed * 2);
    assert_eq!((rig.streamer.counts().built, body_handles(&rig)), (built, bodies));
}

#[test]
fn new_recipes_with_the_same_shapes_keep_their_bodies() {
    let mut rig = settled(&woodland());
    let (built, bodies) = (rig.streamer.counts().built, body_handles(&rig));
    apply(&mut rig, &woodland());
    rig.settle();
    assert!(rig.streamer.counts().built > built && !bodies.is_empty());
    assert_eq!(body_handles(&rig), bodies);
}

#[test]
fn edits_in_every_frame_starve_neither_collision_nor_any_layer() {
    let mut rules = woodland();
    let (mut rig, far) = (settled(&rules), DVec2::splat(5000.0));
    (rig.jobs_a_frame, rig.budget) = (12, 1500.0);
    rig.viewers.cameras = vec![DVec3::new(far.x, 5.0, far.y).into()];
    rig.viewers.sources = [(0, Source { at: far, reach: 40.0 })].into();
    for frame in 0..150 {
        rules.layers[0].rules[0].chance = 0.5 + frame as f32 * 1e-4;
        apply(&mut rig, &rules);
        rig.frame();
    }
    let is_there = |origin: DVec3| origin.x > 4000.0;
    assert_eq!(rig.shown().filter(|part| matches!(part, Part::Body(body) if is_there(body.origin))).count(), 4);
    let drawn: BTreeSet<_> = batches(&rig).filter(|batch| is_there(batch.origin)).map(|batch| batch.layer).collect();
    assert_eq!(drawn.len(), 4);
    let mut fresh = streamed(&world(&rules), &rings().up_to(300.0), Lens::PLAIN, 0, &[DVec3::new(far.x, 5.0, far.y)]);
    fresh.settle();
    assert_eq!(rig.streamer.counts().cells, fresh.streamer.counts().cells);
}
