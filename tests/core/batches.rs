//! What reaches the engine: batches and bodies, streamed by real threads.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine3A, DVec2, DVec3, Vec3, Vec3Swizzles};
use proptest::prelude::*;
use strewn_kits::stand_in::Kind;
use strewn_scatter::parts::{Batch, FLOATS_PER_INSTANCE, Lens, MAX_BATCH, Part, Span, body_track, layer_tracks};
use strewn_scatter::place::Field;
use strewn_scatter::stream::{Cancel, Cell, Follows, Rings, Source, Workers};
use strewn_tests::{field, hills, only, plain, rings, rule, woodland};

use crate::fake_stage::Rig;
use crate::{around, cases};

fn instances(batch: &Batch) -> impl Iterator<Item = (Affine3A, Span)> {
    batch.buffer.chunks(FLOATS_PER_INSTANCE).take(batch.count).map(|floats| {
        let columns = std::array::from_fn(|index| floats[index % 3 * 4 + index / 3]);
        (Affine3A::from_cols_array(&columns), Span { near: floats[16], far: floats[17], end: floats[18] })
    })
}

fn streamed(world: &Arc<Field>, rings: &Rings, lens: Lens, threads: usize, route: &[DVec2]) -> Rig<Part> {
    let mut rig = Rig::new(Workers::start(threads).unwrap(), 1e9);
    rig.streamer.set_tracks(Follows::Eye, layer_tracks(world, rings, lens));
    rig.streamer.set_tracks(Follows::Sources, vec![body_track(world)]);
    for &stop in route {
        rig.viewers.eye = Some(stop);
        rig.viewers.sources = [(0, Source { at: stop, reach: 40.0 })].into();
        rig.frame();
    }
    rig.settle();
    rig
}

fn batches(rig: &Rig<Part>) -> impl Iterator<Item = &Batch> {
    rig.shown().filter_map(|part| if let Part::Batch(batch) = part { Some(batch) } else { None })
}

/// For each piece, by its place in micrometres: the levels that both its batch and the shader would draw for `eye`,
/// and whether it is in range.
fn drawn(rig: &Rig<Part>, eye: DVec3, lens: Lens) -> BTreeMap<[i64; 2], (Vec<usize>, bool)> {
    let mut pieces = BTreeMap::<_, (Vec<usize>, bool)>::new();
    for batch in batches(rig) {
        let away = |local: Vec3| (batch.origin + local.as_dvec3()).distance(eye) as f32 * lens.node_scale;
        let submitted = (batch.visible[0]..batch.visible[1]).contains(&away(batch.bounds.centre()));
        for (transform, span) in instances(batch) {
            let (pivot, distance) =
                (batch.origin + transform.translation.as_dvec3(), away(transform.translation.into()));
            let entry = pieces.entry((pivot.xz() * 1e6).to_array().map(|number| number as i64)).or_default();
            entry.0.extend((submitted && span.shows(distance)).then_some(batch.level));
            entry.1 = distance < span.end;
        }
    }
    pieces
}

proptest! {
    #![proptest_config(cases(8))]

    #[test]
    fn any_worker_count_cell_size_and_route_draws_the_same_pieces(
        seed: u64, threads in 1..9_usize, cell in prop_oneof![Just(24.0), Just(50.0), Just(128.0)], detour in -500.0..500.0,
    ) {
        let mut rules = woodland();
        rules.layers[1].view.far_variants = 0;
        let (world, stop) = (Arc::new(field(&rules, &hills(seed, 20.0), seed, 1.0)), DVec2::new(-30.0, 70.0));
        let seen = |rig: Rig<Part>| {
            let mut seen = Vec::new();
            for batch in batches(&rig) {
                for (transform, span) in instances(batch) {
                    let pivot = batch.origin + transform.translation.as_dvec3();
                    if span.shows(pivot.xz().distance(stop) as f32) {
                        seen.push((transform.matrix3.to_cols_array().map(f32::to_bits), (pivot.y as f32).to_bits(), batch.level, pivot));
                    }
                }
            }
            seen.sort_by_key(|&(basis, height, ..)| (basis, height));
            seen
        };
        let other_rings = Rings::new(cell, vec![140.0, 300.0, 1000.0, 2048.0]).unwrap();
        let usual = seen(streamed(&world, &rings(), Lens::PLAIN, 1, &[stop]));
        let other = seen(streamed(&world, &other_rings, Lens::PLAIN, threads, &[DVec2::splat(detour), stop + 40.0, stop]));
        prop_assert!(usual.len() > 5000);
        prop_assert_eq!(usual.len(), other.len());
        prop_assert!(usual.iter().zip(&other).all(|(a, b)| (a.0, a.1, a.2) == (b.0, b.1, b.2) && a.3.distance(b.3) < 1e-3));
    }

    #[test]
    fn each_piece_in_range_has_exactly_one_level(
        seed: u64, detail in 0.2..6.0_f32, node_scale in prop_oneof![Just(1.0), 0.3..3.0_f32],
        eyes in prop::collection::vec((-600.0..600.0, prop_oneof![0.0..30.0, 30.0..1500.0], -600.0..600.0), 4),
    ) {
        let (world, lens) = (Arc::new(field(&woodland(), &hills(seed, 40.0), seed, 1.0)), Lens { detail, node_scale, quality: 1.0 });
        let rig = streamed(&world, &rings(), lens, 2, &[DVec3::from(eyes[0]).xz()]);
        // The other eyes are where a camera may be in the frames after a teleport.
        for eye in eyes {
            let pieces = drawn(&rig, eye.into(), lens);
            prop_assert!(pieces.values().all(|(levels, in_range)| levels.len() == usize::from(*in_range)));
        }
    }

    #[test]
    fn every_vertex_is_inside_its_batchs_bounds(seed: u64, tilt_degrees in 0.0..45.0_f32, ring in 0..4_u8) {
        let mut rules = woodland();
        rules.layers.iter_mut().flat_map(|layer| &mut layer.rules).for_each(|rule| (rule.tilt_degrees, rule.scale[1]) = (tilt_degrees, 3.0));
        let world = Arc::new(field(&rules, &hills(seed, 40.0), seed, 1.0));
        let mut vertices = 0;
        for track in layer_tracks(&world, &rings(), Lens::PLAIN) {
            for part in (track.build)(Cell { ring: ring.min(track.rings.last()), x: -1, z: 0 }, &Cancel::default()).parts {
                let Part::Batch(batch) = part else { panic!("not a batch") };
                for (transform, _) in instances(&batch) {
                    let points = batch.mesh().positions.iter().chain([&Vec3::ZERO]);
                    prop_assert!(points.map(|&point| transform.transform_point3(point)).all(|point| batch.bounds.contains(point)));
                    vertices += batch.mesh().positions.len();
                }
            }
        }
        prop_assert!(vertices > 1000);
    }
}

#[test]
fn near_pieces_are_all_drawn_and_far_ones_thin_to_their_share() {
    let world = Arc::new(field(&woodland(), &plain(), 4, 1.0));
    let rig = streamed(&world, &rings(), Lens::PLAIN, 2, &[DVec2::ZERO]);
    let pieces = drawn(&rig, DVec3::ZERO, Lens::PLAIN);
    let share = |centre: DVec2, reach: f64| {
        let seen = pieces.iter().filter(|(at, (levels, _))| {
            !levels.is_empty()
                && (DVec2::from(at.map(|number| number as f64 / 1e6)) - centre).abs().max_element() < reach
        });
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
    let world = Arc::new(field(&only(6.0, vec![rule(1, Kind::Rock, 0.8)]), &plain(), 1, 1.0));
    for detail in [1.0, 1.7] {
        let rig = streamed(&world, &rings(), Lens { detail, ..Lens::PLAIN }, 1, &[DVec2::ZERO]);
        let ratios = batches(&rig).filter(|batch| batch.level == 0).flat_map(|batch| {
            instances(batch).map(|(transform, span)| {
                span.far / (batch.piece.get().levels[0].reach * transform.x_axis.length() * detail)
            })
        });
        let [least, most] =
            ratios.fold([f32::INFINITY, 0.0], |[least, most], ratio| [least.min(ratio), most.max(ratio)]);
        assert!((0.87..0.9).contains(&least) && (1.1..1.13).contains(&most), "{least} to {most}");
    }
}

#[test]
fn a_crowded_cell_is_split_into_capped_batches() {
    let world = Arc::new(field(&only(0.5, vec![rule(1, Kind::Clutter, 1.0)]), &plain(), 1, 1.0));
    let built =
        (layer_tracks(&world, &rings(), Lens::PLAIN)[0].build)(Cell { ring: 0, x: 0, z: 0 }, &Cancel::default());
    let sizes: Vec<_> =
        built.parts.iter().map(|part| if let Part::Batch(batch) = part { batch.capacity() } else { 0 }).collect();
    assert_eq!((built.pieces, sizes.into_iter().max()), (128 * 128, Some(MAX_BATCH)));
}

#[test]
fn one_body_holds_a_cells_blocking_pieces_from_every_layer() {
    let world = Arc::new(field(&woodland(), &plain(), 3, 4.0));
    let rig = streamed(&world, &rings().up_to(64.0), Lens::PLAIN, 2, &[DVec2::splat(32.0)]);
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
