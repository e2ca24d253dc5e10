//! Merged props have every triangle where it was, and are never coarser than they would be alone.

use glam::{Affine3A, Quat, Vec3};
use proptest::prelude::*;
use strewn_geometry::{LazyPiece, Mesh, Recipe};
use strewn_kits::prop::merged::{Member, StaticBatch, can_merge, merge};

use crate::cases;
use crate::props::shipped;

fn member(name: &str, place: Affine3A) -> Member {
    (LazyPiece::new(shipped(name)), place)
}

/// Negative if the faces are inside out.
fn volume(mesh: &Mesh) -> f64 {
    mesh.faces().map(|face| face.map(|corner| corner.as_dvec3())).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

proptest! {
    #![proptest_config(cases(8))]

    #[test]
    fn squares_and_the_far_mesh_each_hold_every_member(
        places in prop::collection::vec((-90.0..90.0_f32, -90.0..90.0_f32, 0.0..6.3_f32, any::<bool>()), 1..7),
    ) {
        let members: Vec<Member> = (places.iter().zip(["barrel", "well", "shed"].iter().cycle()))
            .map(|(&(x, z, turn, is_mirrored), name)| {
                let scale = Vec3::ONE.with_x(if is_mirrored { -1.0 } else { 1.0 });
                member(name, Affine3A::from_scale_rotation_translation(scale, Quat::from_rotation_y(turn), Vec3::new(x, x / 9.0, z)))
            })
            .collect();
        prop_assert!(members.iter().all(can_merge));
        let StaticBatch { far, squares } = &merge(members.clone())[0];
        prop_assert!(far.start() >= 220.0 && squares.iter().all(|own| own.start() == 0.0));
        let alone = |level: usize| members.iter().map(move |(piece, _)| &piece.get().levels[level].mesh);
        prop_assert_eq!(far.build().levels[0].mesh.triangles.len(), alone(2).map(|mesh| mesh.triangles.len()).sum::<usize>());

        let built: Vec<_> = squares.iter().map(Recipe::build).collect();
        let merged: f64 = built.iter().map(|piece| volume(&piece.levels[0].mesh)).sum();
        prop_assert!((merged / alone(0).map(volume).sum::<f64>() - 1.0).abs() < 0.01);
        for (piece, place) in &members {
            let corner = place.transform_point3(piece.get().levels[0].mesh.positions[0]);
            let mut all = squares.iter().zip(&built).flat_map(|(own, piece)| piece.levels[0].mesh.positions.iter().map(|at| own.origin + *at));
            prop_assert!(all.any(|at| at.distance(corner) < 1e-3));
        }
    }
}

#[test]
fn a_large_member_keeps_its_finest_lod_where_a_small_one_beside_it_does_not() {
    let members = ["inn", "barrel"].map(|name| member(name, Affine3A::IDENTITY));
    let count = |member: usize, level: usize| members[member].0.get().levels[level].mesh.triangles.len();
    let square = merge(members.to_vec())[0].squares[0].build();
    let counts: Vec<_> = square.levels.iter().map(|level| level.mesh.triangles.len()).collect();
    assert_eq!(counts, [count(0, 0) + count(1, 0), count(0, 0) + count(1, 1), count(0, 1) + count(1, 2)]);
}

#[test]
fn what_spins_or_is_flat_is_not_merged() {
    assert!(!can_merge(&member("windmill", Affine3A::IDENTITY)));
    assert!(!can_merge(&member("barrel", Affine3A::from_scale(Vec3::X))));
    assert!(can_merge(&member("banner", Affine3A::IDENTITY)) && can_merge(&member("campfire", Affine3A::IDENTITY)));
}

#[test]
fn squares_are_loaded_before_they_show_and_are_kept_for_a_camera_that_wavers() {
    let batch = &merge(vec![member("well", Affine3A::IDENTITY)])[0];
    let needs = |margin: f32| [false, true].map(|is_loaded| batch.needs_squares(batch.far.start() + margin, is_loaded));
    assert_eq!([100.0, 150.0, 250.0].map(needs), [[true, true], [false, true], [false, false]]);
}
