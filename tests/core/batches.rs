//! What reaches the engine: batches and bodies, streamed by real threads.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use proptest::prelude::*;
use strewn_kits::stand_in::Kind;
use strewn_scatter::batching::Lens;
use strewn_scatter::batching::MAX_BATCH;
use strewn_scatter::parts::Part;
use strewn_scatter::stream::Rings;
use strewn_tests::{hills, only, placer, plain, rings, rule, woodland};

use crate::drawn::{batches, instances, looks, streamed};
use crate::fake_backend::Rig;
use crate::{around, cases};

proptest! {
    #![proptest_config(cases(8))]

    #[test]
    fn any_worker_count_cell_size_and_route_draws_the_same_pieces(
        seed: u64, threads in 1..9_usize, cell in prop_oneof![Just(24.0), Just(50.0), Just(128.0)], detour in -500.0..500.0,
    ) {
        let (world, stop) = (Arc::new(placer(&woodland(), &hills(seed, 20.0), seed, 1.0)), DVec3::new(-30.0, 10.0, 70.0));
        let seen = |rig: Rig<Part>| {
            let mut seen = Vec::new();
            for batch in batches(&rig) {
                for (transform, span) in instances(batch) {
                    let pivot = batch.origin + transform.translation.as_dvec3();
                    if span.shows(pivot.distance(stop) as f32) {
                        seen.push((transform.matrix3.to_cols_array().map(f32::to_bits), (pivot.y as f32).to_bits(), batch.level, pivot));
                    }
                }
            }
            seen.sort_by_key(|&(basis, height, ..)| (basis, height));
            seen
        };
        let other_rings = Rings::new(cell, vec![140.0, 300.0, 1000.0, 2048.0]).unwrap();
        let usual = seen(streamed(&world, &rings(), Lens::PLAIN, 1, &[stop]));
        let other = seen(streamed(&world, &other_rings, Lens::PLAIN, threads, &[DVec3::new(detour, 0.0, detour), stop + 40.0, stop]));
        prop_assert!(usual.len() > 5000);
        prop_assert_eq!(usual.len(), other.len());
        prop_assert!(usual.iter().zip(&other).all(|(a, b)| (a.0, a.1, a.2) == (b.0, b.1, b.2) && a.3.distance(b.3) < 1e-3));
    }

    #[test]
    fn each_piece_in_range_has_exactly_one_level(
        seed: u64, detail in 0.2..6.0_f32, node_scale in prop_oneof![Just(1.0), 0.3..3.0_f32],
        eyes in prop::collection::vec((-600.0..600.0, prop_oneof![0.0..30.0, 30.0..1500.0], -600.0..600.0), 4),
    ) {
        let (world, lens) = (Arc::new(placer(&woodland(), &hills(seed, 40.0), seed, 1.0)), Lens { lod_bias: detail, node_scale, ..Lens::PLAIN });
        let rig = streamed(&world, &rings(), lens, 2, &[eyes[0].into()]);
        // The other eyes are where a camera may be in the frames after a teleport.
        for eye in eyes {
            let pieces = looks(&rig, eye.into(), lens);
prop_assert!(pieces.iter().all(|(_, look)| look.seen.len() == usize::from(look.is_in_range)));}
    }

    #[test]
    fn every_vertex_is_inside_its_batchs_bounds(seed: u64, tilt_degrees in 0.0..45.0_f32) {
        let mut rules = woodland();
        rules.layers.iter_mut().flat_map(|layer| &mut layer.rules).for_each(|rule| (rule.tilt_degrees, rule.scale[1]) = (tilt_degrees, 3.0));
        let world = Arc::new(placer(&rules, &hills(seed, 40.0), seed, 1.0));
        let mut vertices = 0;
        for batch in batches(&streamed(&world, &rings().up_to(400.0), Lens::PLAIN, 0, &[DVec3::Y * 20.0])) {
            for (transform, _) in instances(batch) {
                let points = batch.mesh().positions.iter().chain([&Vec3::ZERO]);
                prop_assert!(points.map(|&point| transform.transform_point3(point)).all(|point| batch.bounds.contains(point)));
                vertices += batch.mesh().positions.len();
            }
        }
        prop_assert!(vertices > 1000);
    }
}

#[test]
fn near_pieces_are_all_drawn_and_far_ones_thin_to_their_share() {
    let world = Arc::new(placer(&woodland(), &plain(), 4, 1.0));
    let rig = streamed(&world, &rings(), Lens::PLAIN, 2, &[DVec3::ZERO]);
    let pieces = looks(&rig, DVec3::ZERO, Lens::PLAIN);
    let share = |centre: DVec2, reach: f64| {
        let is_inside = |at: &[f64; 2]| (DVec2::from(*at) - centre).abs().max_element() < reach;
        let seen = pieces.iter().filter(|(at, look)| !look.seen.is_empty() && is_inside(at));
        let placed = around(&world, centre, reach);
        let in_range =
            placed.iter().filter(|piece| centre == DVec2::ZERO || world.rule(&piece.candidate).name == "Tree");
        seen.count() as f64 / in_range.count() as f64
    };
    assert_eq!(share(DVec2::ZERO, 45.0), 1.0);
    assert!((0.2..0.27).contains(&share(DVec2::new(1600.0, 0.0), 150.0)));
    assert_eq!(share(DVec2::new(2250.0, 0.0), 150.0), 0.0);
    let far_trees = batches(&rig).filter(|batch| batch.cell.ring == 3 && batch.piece.get().levels.len() == 4);
    assert!(
        far_trees
            .map(|batch| (Arc::as_ptr(&batch.piece), batch.level))
            .collect::<std::collections::BTreeSet<_>>()
            .len()
            == 1
    );
}

#[test]
fn swap_distances_follow_scale_and_zoom_and_vary_a_little() {
    let world = Arc::new(placer(&only(6.0, vec![rule(1, Kind::Rock, 0.8)]), &plain(), 1, 1.0));
    for detail in [1.0, 1.7] {
        let rig = streamed(&world, &rings(), Lens { lod_bias: detail, ..Lens::PLAIN }, 1, &[DVec3::ZERO]);
        let ratios = batches(&rig).filter(|batch| batch.level == 0).flat_map(|batch| {
            instances(batch).filter(|(_, span)| span.far < 1e4).map(|(transform, span)| {
                span.far / (batch.piece.get().levels[0].reach * transform.x_axis.length() * detail)
            })
        });
        let [least, most] =
            ratios.fold([f32::INFINITY, 0.0], |[least, most], ratio| [least.min(ratio), most.max(ratio)]);
        assert!((0.87..0.91).contains(&least) && (1.1..1.13).contains(&most), "{least} to {most}");
    }
}

#[test]
fn a_crowded_cell_is_split_into_capped_batches() {
    let world = Arc::new(placer(&only(0.5, vec![rule(1, Kind::Clutter, 1.0)]), &plain(), 1, 1.0));
    let rig = streamed(&world, &rings(), Lens::PLAIN, 0, &[DVec3::ZERO]);
    let largest = batches(&rig).map(|batch| batch.count()).max().unwrap();
    assert!((MAX_BATCH / 2..=MAX_BATCH).contains(&largest), "{largest}");
    assert!(batches(&rig).map(|batch| batch.count()).sum::<usize>() > MAX_BATCH * 10);
}

#[test]
fn one_body_holds_a_cells_blocking_pieces_from_every_layer() {
    let world = Arc::new(placer(&woodland(), &plain(), 3, 4.0));
    let rig = streamed(&world, &rings().up_to(64.0), Lens::PLAIN, 2, &[DVec3::splat(32.0)]);
    let bodies: Vec<_> =
        rig.shown().filter_map(|part| if let Part::Body(body) = part { Some(body) } else { None }).collect();
    assert_eq!(bodies.len(), 9);
    for body in bodies {
        let mut ids: Vec<_> = body.colliders.iter().map(|collider| collider.id).collect();
        ids.dedup();
        let blocking =
            around(&world, body.origin.xz() + 32.0, 32.0).into_iter().filter(|piece| piece.candidate.radii.block > 0.0);
        assert_eq!(ids, blocking.map(|piece| piece.candidate.id).collect::<Vec<_>>());
    }
}
