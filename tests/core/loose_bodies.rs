//! The rigid body that a taken piece becomes.

use std::sync::Arc;

use glam::{DVec2, Vec3, Vec3Swizzles};
use strewn_geometry::LazyPiece;
use strewn_kits::stand_in::Kind;
use strewn_scatter::loose_body::LooseBody;
use strewn_scatter::rules::Rule;
use strewn_tests::{hills, only, placer, plant, rock, stand_ins};

use crate::around;
use crate::props::shipped;

/// Pieces of scale 1 on hills, each with the least height of its shapes above the ground, and their greatest in all.
fn taken(piece: Arc<LazyPiece>) -> Vec<(LooseBody, f32, f32)> {
    let rule = Rule { variants: vec![piece.clone()], chance: 1.0, scale: [1.0; 2], tip: 0.3, ..Rule::default() };
    let world = placer(&only(24.0, vec![rule]), &hills(3, 14.0), 1, 1.0);
    let bodies = around(&world, DVec2::ZERO, 90.0).into_iter().map(|placed| {
        let body = LooseBody::new(&piece, &placed, world.terrain());
        let points: Vec<Vec3> =
            body.hulls.iter().flat_map(|hull| hull.points.iter().map(|&at| at + hull.centre)).collect();
        let above = |&at: &Vec3| {
            let at = placed.origin + (placed.turn * at).as_dvec3();
            at.y as f32 - world.terrain().height(at.xz()).unwrap()
        };
        (body, points.iter().map(above).fold(f32::MAX, f32::min), points.iter().map(|at| at.y).fold(0.0, f32::max))
    });
    let bodies: Vec<_> = bodies.collect();
    assert!(bodies.len() > 10);
    bodies
}

#[test]
fn a_tree_is_whole_heavy_and_just_above_the_ground() {
    let plants = ["broad_tree", "birch", "spruce", "palm"].map(|species| LazyPiece::new(plant(species, 1)));
    for piece in plants.into_iter().chain(stand_ins(Kind::Tree)) {
        let height = piece.get().levels[0].mesh.positions.iter().map(|at| at.y).fold(0.0, f32::max);
        for (body, lowest, top) in taken(piece) {
            assert!(body.is_tree && (0.0..0.4).contains(&lowest) && top > height * 0.85, "{lowest} {top} {height}");
            assert!((100.0..20_000.0).contains(&body.mass), "{} kg", body.mass);
            assert!((0.3..0.7).contains(&(body.centre_of_mass.y / height)));
        }
    }
}

#[test]
fn other_pieces_weigh_what_they_are_made_of_and_start_above_the_ground() {
    let boulder = strewn_kits::rock::Rock { texture_size: 64, ..rock("boulder", "granite", 1) };
    let volume = boulder.size.element_product();
    for (piece, kilograms) in [
        (LazyPiece::new(boulder), volume * 700.0..volume * 3000.0),
        (LazyPiece::new(shipped("barrel")), 20.0..250.0),
        (LazyPiece::new(plant("fern", 1)), 0.1..20.0),
        (stand_ins(Kind::Shrub).remove(0), 0.5..50.0),
    ] {
        for (body, lowest, _) in taken(piece) {
            assert!(!body.is_tree && (0.0..0.3).contains(&lowest), "{lowest} m above the ground");
            assert!(kilograms.contains(&body.mass), "{} kg is not in {kilograms:?}", body.mass);
        }
    }
}
