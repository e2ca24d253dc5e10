//! Meshes and batches are split so that each lamp lights what is near it, and are left whole where few lamps reach.

use std::sync::Arc;

use glam::{Affine3A, DVec3, Quat, Vec2, Vec3, vec3};
use proptest::prelude::*;
use strewn_geometry::lamps::{Frustum, Lamp, LampPacer, Lamps, pick_lamps};
use strewn_geometry::{Aabb, Hash, Mesh};
use strewn_runtime::Cancel;
use strewn_scatter::batching::{Lens, Role};
use strewn_scatter::parts::{Palette, Part, chunk_track, split_chunks};
use strewn_scatter::quality::Quality;
use strewn_scatter::stream::Cell;
use strewn_tests::{hills, placer, plain, rings, woodland};

use crate::cases;
use crate::drawn::{batches, instances, looks, streamed};
use crate::fake_backend::Rig;

const LIMIT: usize = 8;

fn lamp(id: u64, at: Vec3, range: f32) -> Lamp {
    Lamp { id, is_spot: false, has_shadows: false, bounds: Aabb::around([at]).grown(range), strength: range }
}

/// A square of lamps round the origin, 1 m up.
fn lamp_grid(side: u64, spacing: f32, range: f32) -> Vec<Lamp> {
    let along = |index: u64| (index as f32 - (side - 1) as f32 / 2.0) * spacing;
    (0..side * side).map(|id| lamp(id, vec3(along(id % side), 1.0, along(id / side)), range)).collect()
}

fn tracked(node: Affine3A, lamps: &[Lamp]) -> Lamps {
    Lamps::default().updated(node, lamps, LIMIT).unwrap_or_default()
}

/// The ids of the lamps that Godot gives a mesh instance with those global bounds, best first.
fn given(lamps: &[Lamp], bounds: Aabb) -> Vec<u64> {
    let score = |lamp: &Lamp| lamp.bounds.centre().distance(bounds.centre()) / lamp.strength;
    let of_kind = |is_spot: bool| {
        let mut own: Vec<_> = lamps.iter().filter(|own| own.is_spot == is_spot && own.bounds.touches(bounds)).collect();
        own.sort_by(|a, b| score(a).total_cmp(&score(b)));
        own.into_iter().take(LIMIT).map(|lamp| lamp.id)
    };
    of_kind(false).chain(of_kind(true)).collect()
}

/// A square of two triangles, whose UVs are its X and Z.
fn floor(half: f32) -> Mesh {
    let mut mesh = Mesh::default();
    mesh.push_face(
        &[(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)].map(|(x, z)| vec3(x, 0.0, z) * half),
        Vec3::ONE,
    );
    mesh.uvs = mesh.positions.iter().map(|at| Vec2::new(at.x, at.z)).collect();
    mesh
}

/// The area that faces up, less any that faces down.
fn area(mesh: &Mesh) -> f32 {
    mesh.faces().map(|[a, b, c]| (b - a).cross(c - a).y / 2.0).sum()
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn each_instance_and_each_spot_of_a_floor_keeps_its_near_lamps(seed: u64, count in 9..150_u64, turn in 0.0..6.3_f32, scale in 0.5..2.0_f32) {
        let place = |hash: Hash| vec3(hash.with(1).between(-40.0, 40.0), 0.0, hash.with(2).between(-40.0, 40.0));
        let node = Affine3A::from_scale_rotation_translation(Vec3::splat(scale), Quat::from_rotation_y(turn), vec3(900.0, 5.0, -70.0));
        let lamps: Vec<Lamp> = (0..count).map(|id| {
            let hash = Hash::new(seed).with(id);
            Lamp { is_spot: id % 5 == 0, ..lamp(id, node.transform_point3(place(hash)) + Vec3::Y, hash.with(3).between(2.0, 6.0)) }
        }).collect();
        // What lies under each lamp, and elsewhere.
        let mut points: Vec<Vec3> = (0..count + 400).map(|id| place(Hash::new(seed).with(id))).collect();
        let has_its_lamps = |point: Vec3, part: Aabb| {
            let (at, kept) = (node.transform_point3(point), given(&lamps, part.transformed(&node)));
            let reaching: Vec<_> = lamps.iter().filter(|lamp| lamp.bounds.contains(at)).collect();
            let mut near = reaching.iter().filter(|lamp| lamp.bounds.centre().distance(at) < lamp.strength * 0.65);
            reaching.len() > LIMIT || near.all(|lamp| kept.contains(&lamp.id))
        };
        let (tracked, mut total) = (tracked(node, &lamps), 0);
        tracked.split_instances(&mut points, &|&at| Aabb::around([at]).grown(0.2), &mut |part, bounds| {
            total += part.len();
            assert!(part.iter().all(|&point| has_its_lamps(point, bounds)));
        });
        prop_assert_eq!(total, points.len());

        let parts = tracked.split_mesh(floor(40.0));
        prop_assert!(parts.len() <= count as usize * 2, "{} parts", parts.len());
        prop_assert!((6400.0..6410.0).contains(&parts.iter().map(area).sum::<f32>()));
        for part in &parts {
            prop_assert!(part.positions.iter().zip(&part.uvs).all(|(at, uv)| uv.distance(Vec2::new(at.x, at.z)) < 1e-3));
            let bounds = part.bounds();
            prop_assert!(points.iter().filter(|&&point| bounds.contains(point)).all(|&point| has_its_lamps(point, bounds)));
        }
    }
}

#[test]
fn nothing_is_split_unless_more_than_eight_lamps_of_one_kind_reach_it() {
    let parts = |lamps: &[Lamp]| tracked(Affine3A::IDENTITY, lamps).split_mesh(floor(30.0)).len();
    let mixed: Vec<Lamp> = lamp_grid(4, 10.0, 3.0).into_iter().map(|own| Lamp { is_spot: own.id < 8, ..own }).collect();
    assert_eq!([parts(&[]), parts(&mixed), parts(&lamp_grid(10, 100.0, 30.0))], [1; 3]);
    assert_eq!(parts(&lamp_grid(4, 10.0, 3.0)), 2);
}

#[test]
fn overlapping_lamps_make_few_parts_and_each_lights_what_is_under_it() {
    let chandelier: Vec<Lamp> =
        lamp_grid(4, 0.2, 8.0).into_iter().map(|own| lamp(own.id, own.bounds.centre() + Vec3::Y * 2.0, 8.0)).collect();
    let stacked: Vec<Lamp> = (0..100).map(|id| lamp(id, Vec3::ZERO, 10.0)).collect();
    for lamps in [chandelier, stacked] {
        assert!(tracked(Affine3A::IDENTITY, &lamps).split_mesh(floor(100.0)).len() < 10);
    }
    for side in [10, 32] {
        let lamps = lamp_grid(side, 3.0, 12.0);
        let parts: Vec<Aabb> =
            tracked(Affine3A::IDENTITY, &lamps).split_mesh(floor(100.0)).iter().map(Mesh::bounds).collect();
        assert!(parts.len() < lamps.len() * 8, "{} parts for {} lamps", parts.len(), lamps.len());
        for lamp in &lamps {
            let part = parts.iter().find(|part| part.contains(lamp.bounds.centre().with_y(0.0))).unwrap();
            assert!(given(&lamps, *part).contains(&lamp.id));
        }
    }
}

#[test]
fn only_a_lamp_that_moves_far_and_apart_from_the_node_is_a_change() {
    let lamps = lamp_grid(4, 10.0, 4.0);
    let first = tracked(Affine3A::IDENTITY, &lamps);
    let carried = |node: Affine3A| -> Vec<Lamp> {
        lamps.iter().map(|own| lamp(own.id, node.transform_point3(own.bounds.centre()), 4.0)).collect()
    };
    let ship = Affine3A::from_rotation_translation(Quat::from_rotation_y(0.01), vec3(500.0, 3.0, 0.0));
    assert_eq!(first.updated(ship, &carried(ship), LIMIT), None);
    assert!(first.updated(ship, &lamps, LIMIT).is_some());

    let nudged = |metres: f32| {
        let mut all = lamps.clone();
        all[0] = lamp(0, all[0].bounds.centre() + Vec3::X * metres, 4.0);
        all
    };
    let second = first.updated(Affine3A::IDENTITY, &nudged(0.5), LIMIT).unwrap();
    assert_eq!(second.updated(Affine3A::IDENTITY, &nudged(1.3), LIMIT), None);
    let changes = second.changes_since(&first);
    let [all, lonely, beside] =
        [[-20.0, 20.0], [-16.0, -14.0], [-8.0, 20.0]].map(|ends| Aabb::around(ends.map(|end| vec3(end, 0.0, end))));
    assert_eq!([all, lonely, beside].map(|bounds| changes.affect(bounds)), [true, false, false]);
    assert!(second.updated(Affine3A::IDENTITY, &lamps[..8], LIMIT).unwrap().is_empty());
}

/// How many instances lack a lamp that is within 2.5 m of their pivot.
fn unlit(rig: &Rig<Part>, lamps: &[Lamp]) -> usize {
    let each = batches(rig).filter(|batch| batch.role != Role::Shadow).map(|batch| {
        let place = Affine3A::from_translation(batch.origin.as_vec3());
        let kept = given(lamps, batch.bounds.transformed(&place));
        let lacks =
            |at: Vec3| lamps.iter().any(|own| own.bounds.centre().distance(at) < 2.5 && !kept.contains(&own.id));
        instances(batch).filter(|(own, _)| lacks((place * *own).translation.into())).count()
    });
    each.sum()
}

#[test]
fn scatter_batches_follow_the_lamps_and_join_again_when_they_go() {
    let (world, eye) = (Arc::new(placer(&woodland(), &plain(), 3, 1.0)), DVec3::Y * 20.0);
    let mut rig = streamed(&world, &rings().up_to(400.0), Lens::PLAIN, 0, &[eye]);
    let state = |rig: &Rig<Part>| {
        let mut seen: Vec<_> =
            looks(rig, eye, Lens::PLAIN).into_iter().map(|(_, look)| (look.seen, look.casting)).collect();
        seen.sort();
        seen
    };
    let (whole, before, mut lamps) = (batches(&rig).count(), state(&rig), lamp_grid(7, 14.0, 4.0));
    assert!(unlit(&rig, &lamps) > 20);
    let mut known = Lamps::default();
    for shift in [0.0, 37.0] {
        lamps.iter_mut().for_each(|own| *own = lamp(own.id, own.bounds.centre() + Vec3::X * shift, 4.0));
        known = known.updated(Affine3A::IDENTITY, &lamps, LIMIT).unwrap();
        rig.streamer.set_lamps(known.clone().into());
        assert!(!rig.streamer.is_settled(&rig.viewers) && !rig.streamer.is_relit());
        rig.settle();
        assert_eq!(unlit(&rig, &lamps), 0);
        assert!(state(&rig) == before && rig.streamer.is_relit());
        assert!(batches(&rig).count() < whole + lamps.len() * 8, "{} batches for {whole}", batches(&rig).count());
    }
    rig.streamer.set_lamps(Arc::default());
    rig.settle();
    assert_eq!(batches(&rig).count(), whole);

    let (created, far) = (rig.backend.created, Affine3A::from_translation(Vec3::X * 5000.0));
    rig.streamer.set_lamps(tracked(far, &lamps).into());
    rig.settle();
    assert_eq!(rig.backend.created, created);
}

#[test]
fn a_lamp_with_shadows_touches_only_the_casters_near_it_and_all_still_cast() {
    let (world, eye) = (Arc::new(placer(&woodland(), &plain(), 3, 1.0)), DVec3::Y * 20.0);
    let mut rig = streamed(&world, &rings().up_to(400.0), Lens::PLAIN, 0, &[eye]);
    let state = |rig: &Rig<Part>| {
        let mut seen: Vec<_> =
            looks(rig, eye, Lens::PLAIN).into_iter().map(|(_, own)| (own.seen, own.casting)).collect();
        seen.sort();
        seen
    };
    let (before, whole, mut known) = (state(&rig), batches(&rig).count(), Lamps::default());
    for at in [vec3(3.0, 2.0, 0.0), vec3(-40.0, 2.0, 25.0)] {
        let own = Lamp { has_shadows: true, ..lamp(0, at, 8.0) };
        let touched = |rig: &Rig<Part>| {
            let casters = batches(rig).filter(|batch| batch.role != Role::Seen);
            let touched = casters.filter(|batch| {
                own.bounds.touches(batch.bounds.transformed(&Affine3A::from_translation(batch.origin.as_vec3())))
            });
            let pivots = touched.flat_map(|batch| {
                instances(batch).map(|(own, _)| batch.origin.as_vec3() + Vec3::from(own.translation))
            });
            pivots.map(|pivot| pivot.distance(at)).collect::<Vec<_>>()
        };
        known = known.updated(Affine3A::IDENTITY, &[own], usize::MAX).unwrap();
        rig.streamer.set_lamps(known.clone().into());
        rig.settle();
        let distances = touched(&rig);
        assert!(!distances.is_empty() && distances.iter().all(|&distance| distance < 30.0), "{distances:?}");
        assert!(state(&rig) == before);
    }
    rig.streamer.set_lamps(Arc::default());
    rig.settle();
    assert_eq!(batches(&rig).count(), whole);
}

#[test]
fn a_chunk_of_ground_is_cut_where_lamps_crowd_it() {
    let track = || chunk_track(&hills(1, 0.1), Palette::default(), 1000.0, Quality(1.0));
    let cell = Cell { ring: 1, x: 1, z: 1 };
    let rect = track().rings.rect(cell);
    let middle = (rect.min + rect.size() / 2.0).as_vec2();
    let lamps: Vec<Lamp> = lamp_grid(5, 9.0, 4.0)
        .iter()
        .map(|own| lamp(own.id, own.bounds.centre() + vec3(middle.x, 0.0, middle.y), 4.0))
        .collect();
    let chunks = |lamps: &[Lamp]| -> Vec<(Aabb, f32)> {
        let built = (split_chunks(track(), &tracked(Affine3A::IDENTITY, lamps).into()).build)(cell, &Cancel::default());
        let each = built.parts.iter().filter_map(|part| if let Part::Chunk(chunk) = part { Some(chunk) } else { None });
        each.map(|own| {
            (own.mesh.bounds().transformed(&Affine3A::from_translation(own.origin.as_vec3())), area(&own.mesh))
        })
        .collect()
    };
    let (whole, parts) = (chunks(&[]), chunks(&lamps));
    assert_eq!(whole.len(), 1);
    assert!((parts.iter().map(|(_, area)| area).sum::<f32>() / whole[0].1 - 1.0).abs() < 1e-3);
    for lamp in &lamps {
        let mut under = parts.iter().filter(|(bounds, _)| bounds.touches(lamp.bounds.grown(-2.0))).peekable();
        assert!(under.peek().is_some() && under.all(|(bounds, _)| given(&lamps, *bounds).contains(&lamp.id)));
    }
}

#[test]
fn lamps_that_never_stop_moving_leave_frames_to_settle_in() {
    let (mut pacer, mut work, mut settled, mut looks) = (LampPacer::default(), 0_u32, 0, 0);
    for _ in 0..1000 {
        if pacer.is_due(|| work == 0) {
            assert_eq!(work, 0);
            pacer.looked(true);
            (work, looks) = (5, looks + 1);
        }
        work = work.saturating_sub(1);
        settled += usize::from(work == 0 && pacer.is_resting());
    }
    assert!(looks > 150 && settled > 100, "{looks} looks and {settled} settled frames");
    let mut busy = LampPacer::default();
    busy.looked(true);
    assert!((0..200).any(|_| busy.is_due(|| false)));
}

#[test]
fn lamps_in_view_are_picked_before_those_behind_unless_those_are_much_nearer() {
    let looking_along_x = |x: f32| Frustum { eye: Vec3::X * x, planes: vec![Vec3::NEG_X.extend(-x)] };
    let lamps = [-2.0, -10.0, 20.0, 30.0, 100.0].map(|x| (Vec3::X * x, 1.0));
    assert_eq!(pick_lamps(&lamps, &[looking_along_x(0.0)], 3), [true, false, true, true, false]);
    assert_eq!(pick_lamps(&lamps, &[0.0, 95.0].map(looking_along_x), 3), [true, false, true, false, true]);
    assert_eq!(pick_lamps(&lamps, &[looking_along_x(0.0)], 5), [true; 5]);
}
