//! The finer mesh of the nearest trees.

use glam::Vec3;
use strewn_geometry::impostor::{self, Cylinder, Faces, Surface, View};
use strewn_geometry::{LazyPiece, Mesh};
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
            let samples: Vec<_> = impostor::render(&[surface], &view, 256).into_iter().flatten().collect();
            let mean = samples.iter().map(|own| own.color).sum::<Vec3>() / samples.len() as f32;
            (samples.len() as f32, mean.map(strewn_geometry::to_srgb))
        });
        assert!((0.85..1.15).contains(&(after.0 / before.0)), "{name} goes from {before:?} to {after:?}");
        assert!(after.1.distance(before.1) < before.1.length() * 0.1, "{name} goes from {before:?} to {after:?}");
    }
    assert!(trees >= 5 && LazyPiece::new(plant("fern", 1)).close_up().is_none());
}

/// The vertices of `mesh` whose UVs are in those `rows` of the atlas. Wood is in its lower half.
fn in_rows(mesh: &Mesh, rows: std::ops::Range<f32>) -> impl Iterator<Item = Vec3> {
    mesh.positions.iter().zip(&mesh.uvs).filter(move |(_, uv)| rows.contains(&uv.y)).map(|(&at, _)| at)
}

#[test]
fn a_spruces_close_up_has_no_dark_core_and_an_oaks_has_roots() {
    let [spruce, oak] = ["spruce", "oak"].map(|name| LazyPiece::new(plant(name, 1)));
    let meshes = |piece: &LazyPiece| [piece, piece.close_up().unwrap()].map(|own| own.get().levels[0].mesh.clone());
    let [first, close] = meshes(&spruce).map(|mesh| in_rows(&mesh, 0.376..0.499).count());
    assert!(first > 0 && close == 0, "its core has {first} vertices, and then {close}");
    let [first, close] = meshes(&oak).map(|mesh| {
        let foot = in_rows(&mesh, 0.5..1.0).filter(|at| (-0.1..0.4).contains(&at.y));
        foot.map(|at| at.with_y(0.0).length()).fold(0.0, f32::max)
    });
    assert!(close > first * 1.2, "its foot reaches {first} m, and then {close}");
}
