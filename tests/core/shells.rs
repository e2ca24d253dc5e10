//! Unions of convex solids, and their simplification.

use glam::{DAffine3, DQuat, DVec3};
use proptest::prelude::*;
use strewn_geometry::shell::{Rules, Simplifier};
use strewn_geometry::{Convex, Hash, Random, Shell};

const FREE: Rules = Rules { weight: &|_| 1.0, allows: &|_| true, anchored: &|_| false };

fn cuboid(min: [f64; 3], max: [f64; 3]) -> Convex {
    Convex::cuboid(min.into(), max.into())
}

/// How many times `shell` wraps round `point`.
fn winding(shell: &Shell, point: DVec3) -> f32 {
    let faces = shell.faces().map(|face| face.map(|corner| (corner - point).as_vec3()));
    let above = faces.filter(|&face| {
        strewn_geometry::triangle::hit(face, glam::Vec3::ZERO, glam::Vec3::Y).is_some_and(|hit| hit.0 > 0.0)
    });
    above.map(|face| strewn_geometry::triangle::doubled_area(face).y.signum()).sum()
}

proptest! {
    #![proptest_config(crate::cases(40))]

    #[test]
    fn a_union_holds_just_what_its_solids_hold(seed: u64, count in 1..12usize) {
        let mut random = Random::new(Hash::new(seed));
        let solid = |_| {
            let half = random.offset(0.4).as_dvec3() + 0.6;
            let mut solid = Convex::cuboid(-half, half);
            solid.transform(&DAffine3::from_rotation_translation(DQuat::from_scaled_axis(random.offset(2.0).into()), random.offset(1.0).into()));
            solid
        };
        let solids: Vec<Convex> = (0..count).map(solid).collect();
        let shell = Shell::union(&solids, Hash::new(0)).unwrap();
        for point in (0..200).map(|_| random.offset(1.8).as_dvec3()) {
            prop_assert_eq!(winding(&shell, point), f32::from(solids.iter().any(|solid| solid.contains(point))));
        }
    }
}

#[test]
fn solids_that_share_planes_come_down_to_the_exact_shape() {
    let step = [
        cuboid([0.0; 3], [3.0, 1.0, 1.0]),
        cuboid([0.0; 3], [1.0, 2.0, 1.0]),
        cuboid([0.5, 0.0, 0.0], [2.0, 1.0, 1.0]),
    ];
    let shell = Simplifier::new(Shell::union(&step, Hash::new(0)).unwrap(), FREE).reduce(20);
    assert_eq!(shell.triangles.len(), 20);
    assert!(shell.points.iter().all(|point| point.distance(point.round()) < 1e-3), "{:?}", shell.points);
    assert!((shell.volume() - 4.0).abs() < 1e-2);
}

#[test]
fn a_chink_is_kept_while_it_can_be_afforded_and_then_plugged() {
    let walls = [
        cuboid([-2.0, -2.0, -1.0], [-0.1, 2.0, 1.0]),
        cuboid([0.1, -2.0, -1.0], [2.0, 2.0, 1.0]),
        cuboid([-1.0, -2.0, -1.0], [1.0, -0.1, 1.0]),
        cuboid([-1.0, 0.1, -1.0], [1.0, 2.0, 1.0]),
    ];
    let mut simplifier = Simplifier::new(Shell::union(&walls, Hash::new(0)).unwrap(), FREE);
    assert_eq!(simplifier.reduce(64).handles(), 1);
    let plugged = simplifier.reduce(12);
    assert_eq!((plugged.handles(), plugged.triangles.len(), plugged.parts().len()), (0, 12, 1));
    assert!((plugged.volume() / 32.0 - 1.0).abs() < 0.05, "{}", plugged.volume());
}
