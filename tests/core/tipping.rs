//! Boulders that scatter tips onto other faces.

use std::collections::BTreeSet;

use glam::{DVec2, Vec3, Vec3Swizzles};
use strewn_geometry::{Aabb, LazyPiece};
use strewn_kits::rock::Rock;
use strewn_scatter::place::Placed;
use strewn_scatter::rules::Rule;
use strewn_tests::{only, placer, plain, rock};

fn scattered(rock: &Rock, tip: f32) -> Vec<Placed> {
    let variants = vec![LazyPiece::new(rock.clone())];
    let rule = Rule { variants, tip, chance: 1.0, tilt_degrees: 0.0, sink: 0.0, ..Rule::default() };
    crate::around(&placer(&only(5.0, vec![rule]), &plain(), 1, 1.0), DVec2::ZERO, 70.0)
}

/// The piece's own axis that points up.
fn up(piece: &Placed) -> [i32; 3] {
    (piece.basis().transpose() * Vec3::Y).normalize().round().as_ivec3().into()
}

#[test]
fn a_boulder_lies_on_six_faces_a_slabby_one_on_two_and_the_rest_on_one() {
    let faces = |rock: &Rock, tip| scattered(rock, tip).iter().map(up).collect::<BTreeSet<_>>().len();
    let squat = rock("boulder", "granite", 0);
    let slabby = Rock { size: Vec3::new(3.0, 0.9, 2.2), ..squat.clone() };
    assert_eq!([faces(&squat, 0.8), faces(&squat, 1.0), faces(&squat, 0.0), faces(&slabby, 0.5)], [6, 5, 1, 2]);
    assert_eq!([faces(&rock("slab", "slate", 0), 1.0), faces(&rock("spire", "slate", 0), 1.0)], [1, 1]);
}

#[test]
fn a_tipped_boulder_is_still_part_sunk_within_its_circle_and_apart_from_others() {
    let boulder = rock("boulder", "granite", 0);
    let (pieces, mesh) = (scattered(&boulder, 0.8), boulder.meshes().swap_remove(0));
    for piece in &pieces {
        let points = || mesh.positions.iter().map(|&at| piece.basis() * at + Vec3::Y * piece.origin.y as f32);
        let bounds = Aabb::around(points());
        assert!((0.22..0.38).contains(&(-bounds.min.y / bounds.size().y)), "{bounds:?} with {:?} up", up(piece));
        assert!(points().all(|at| at.xz().length() <= piece.candidate.radii.block * 1.001));
        for other in pieces.iter().filter(|other| other.candidate.id < piece.candidate.id) {
            let gap = other.origin.xz().distance(piece.origin.xz()) as f32
                - other.candidate.radii.block
                - piece.candidate.radii.block;
            assert!(gap > 2.399, "{gap}");
        }
    }
}
