//! The finer mesh of the nearest trees.

use glam::Vec3;
use strewn_geometry::LazyPiece;
use strewn_geometry::impostor::{self, Cylinder, Faces, Surface, View};
use strewn_kits::plant::shipped;
use strewn_tests::plant;

#[test]
fn a_close_up_is_finer_and_covers_what_the_first_lod_does() {
    let mut trees = 0;
    for (name, _) in shipped() {
        let (recipe, piece) = (plant(name, 1), LazyPiece::new(plant(name, 1)));
        let Some(close_up) = piece.close_up() else { continue };
        trees += 1;
        let [first, close] = [&piece, close_up].map(|own| &own.get().levels[0]);
        let counts = [first, close].map(|level| level.mesh.triangles.len());
        assert!(counts[0] < counts[1] && counts[1] <= 16_000 && close.reach < first.reach, "{name} has {counts:?}");
        assert!(close.mesh.positions.iter().all(|&at| piece.footprint.bounds.grown(1e-3).contains(at)), "{name}");

        let view = View::from(Vec3::X, Cylinder::around(first.mesh.positions.iter().copied()));
        let [before, after] = [first, close].map(|level| {
            let (texture, plain) = (Some(recipe.picture.texture().clone()), Surface::plain(level.mesh.clone()));
            let surface = Surface { texture, cutoff: 0.5, faces: Faces::Plant, ..plain };
            impostor::render(&[surface], &view, 256).iter().flatten().count() as f32
        });
        assert!((0.85..1.15).contains(&(after / before)), "{name} goes from {before} pixels to {after}");
    }
    assert!(trees >= 5 && LazyPiece::new(plant("fern", 1)).close_up().is_none());
}
