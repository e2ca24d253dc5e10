//! Several cameras share one set of cells and batches, and an orthogonal camera goes by size on screen.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};
use proptest::prelude::*;
use strewn_scatter::batching::Lens;
use strewn_scatter::camera::{Camera, OrthogonalView, Projection};
use strewn_scatter::parts::Part;
use strewn_scatter::place::Placer;
use strewn_tests::{hills, placer, plain, rings, woodland};

use crate::drawn::{batches, looks, rig_for};
use crate::fake_backend::Rig;
use crate::{around, cases};

fn seen_by(world: &Arc<Placer>, cameras: &[Camera]) -> Rig<Part> {
    let mut rig = rig_for(world, &rings().up_to(500.0), Lens::PLAIN, 0);
    rig.viewers.cameras = cameras.to_vec();
    rig.settle();
    rig
}

/// The LOD of each piece that shows from `eye`, by its place in centimetres. It fails if any piece shows two.
fn lods(rig: &Rig<Part>, eye: DVec3) -> BTreeMap<[i64; 2], usize> {
    let all = looks(rig, eye, Lens::PLAIN).into_iter().inspect(|(_, look)| assert!(look.seen.len() <= 1));
    all.filter_map(|(at, look)| Some((at.map(|own| (own * 100.0).round() as i64), *look.seen.first()?))).collect()
}

fn histogram(lods: BTreeMap<[i64; 2], usize>) -> Vec<usize> {
    (0..4).map(|level| lods.values().filter(|&&own| own == level).count()).collect()
}

/// A 16:9 view that is `size` metres high, of `target` from `back` metres away.
fn view(target: DVec3, back: f64, size: f64, turn: f64, pitch: f64) -> OrthogonalView {
    let rotation = DQuat::from_rotation_y(turn) * DQuat::from_rotation_x(-pitch);
    let (right, up) = (rotation * DVec3::X * size * 8.0 / 9.0, rotation * DVec3::Y * size / 2.0);
    OrthogonalView { origin: target + rotation * DVec3::Z * back, right, up, depth: rotation * DVec3::NEG_Z * 4000.0 }
}

proptest! {
    #![proptest_config(cases(6))]

    #[test]
    fn each_camera_sees_what_it_would_see_alone(
        eyes in prop::collection::vec((prop_oneof![-30.0..30.0, -400.0..400.0], 20.0..60.0, -100.0..100.0), 2..4), walk in 0..60,
    ) {
        let world = Arc::new(placer(&woodland(), &hills(2, 20.0), 2, 1.0));
        let mut eyes: Vec<DVec3> = eyes.into_iter().map(DVec3::from).collect();
        let mut rig = seen_by(&world, &eyes.iter().map(|&eye| eye.into()).collect::<Vec<_>>());
        for _ in 0..walk {
            eyes[1].x += 1.0;
            rig.viewers.cameras[1] = eyes[1].into();
            rig.frame();
        }
        rig.settle();
        for eye in eyes {
            prop_assert_eq!(histogram(lods(&rig, eye)), histogram(lods(&seen_by(&world, &[eye.into()]), eye)));
        }
    }

    #[test]
    fn an_orthogonal_camera_finds_all_the_ground_in_its_picture(
        seed: u64, back in 150.0..2000.0, size in 10.0..120.0, turn in 0.0..6.3, pitch in 0.5..1.57,
    ) {
        let (terrain, view) = (hills(seed, 20.0), view(DVec3::ZERO, back, size, turn, pitch));
        let camera = view.locate(&terrain).unwrap();
        let places = (-100..100).flat_map(|x| (-100..100).map(move |z| DVec2::new(x.into(), z.into()) * 3.0));
        for at in places {
            let from_camera = DVec3::new(at.x, terrain.height(at).unwrap().into(), at.y) - view.origin;
            if [view.right, view.up].iter().all(|axis| from_camera.dot(*axis).abs() < axis.length_squared()) {
                prop_assert_eq!(camera.apparent(at.distance(camera.at.xz())), view.apparent_distance());
            }
        }
        let is_tight = matches!(camera.projection, Projection::Orthogonal { radius, .. } if radius < size * 2.0 + 120.0);
        prop_assert!(is_tight, "{camera:?}");
    }
}

#[test]
fn an_orthogonal_camera_shows_the_same_from_any_distance_and_coarser_when_it_zooms_out() {
    let world = Arc::new(placer(&woodland(), &plain(), 3, 1.0));
    let shown = |back, size, others: &[Camera]| {
        let view = view(DVec3::ZERO, back, size, 0.8, 0.6);
        let mut all = lods(&seen_by(&world, &[&[view.locate(world.terrain()).unwrap()], others].concat()), view.origin);
        all.retain(|at, _| at[0].abs().max(at[1].abs()) < 1500);
        histogram(all)
    };
    let (near, placed) = (shown(30.0, 30.0, &[]), around(&world, DVec2::ZERO, 15.0).len());
    assert_eq!((near.iter().sum::<usize>(), &shown(1500.0, 30.0, &[])), (placed, &near));
    assert_eq!(shown(1500.0, 30.0, &[DVec3::new(300.0, 2.0, 0.0).into()]), near, "beside a perspective camera");
    let far = shown(300.0, 400.0, &[]);
    assert!(far[0] == 0 && (1..placed / 2).contains(&far.iter().sum()), "{far:?}");
}

#[test]
fn two_cameras_side_by_side_cost_little_more_than_one() {
    let world = Arc::new(placer(&woodland(), &plain(), 3, 1.0));
    let flown = |offsets: &[f64]| {
        let at = |x: f64| offsets.iter().map(|&z| DVec3::new(x, 2.0, z).into()).collect::<Vec<Camera>>();
        let mut rig = seen_by(&world, &at(0.0));
        for frame in 0..400 {
            rig.viewers.cameras = at(f64::from(frame) * 0.5);
            rig.frame();
        }
        let instances: usize = batches(&rig).map(|batch| batch.count()).sum();
        [rig.streamer.counts().built, rig.backend.created as usize, instances].map(|count| count as f64)
    };
    let (one, two) = (flown(&[0.0]), flown(&[0.0, 10.0]));
    assert!(one.iter().zip(two).all(|(one, two)| two < one * 1.3), "{one:?} and {two:?}");
}
