//! The faces of shapes, and rays against them and the ground.

use glam::{DVec3, Vec3, Vec3Swizzles};
use proptest::prelude::*;
use strewn_geometry::audit::audit;
use strewn_geometry::{Mesh, Recipe, Rect, Shape, triangle};
use strewn_tests::{hills, placer, plant, rock, woodland};

use crate::cases;

#[test]
fn each_shapes_faces_close_round_its_points() {
    let arches = ["boulder", "slab", "sea_arch"].map(|piece| rock(piece, "granite", 1).shapes());
    for shape in
        arches.into_iter().flatten().chain(["oak", "fallen_log"].into_iter().flat_map(|name| plant(name, 1).shapes()))
    {
        let (faces, mut mesh) = (shape.faces(), Mesh::default());
        for face in &faces {
            let corners = face.map(|at| mesh.push_vertex(at - Vec3::Y * 99.0, Vec3::Y, Vec3::ONE));
            mesh.triangles.push(corners);
        }
        let is_open = |finding: &strewn_geometry::audit::Finding| format!("{:?}", finding.fault) == "Open";
        assert!(faces.len() >= 4 && !audit(&mesh).iter().any(is_open));
        let Shape::Hull(points) = shape else { continue };
        let height = |face: &[Vec3; 3], at: Vec3| (at - face[0]).dot(triangle::doubled_area(*face));
        assert!(faces.iter().all(|face| points.iter().all(|&at| height(face, at) < 1e-3)));
    }
}

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn a_ray_stops_at_the_first_face_or_the_ground(ends in [(-130.0..130.0, 0.2..6.0, -130.0..130.0), (-130.0..130.0, -1.0..6.0, -130.0..130.0)]) {
        let terrain = hills(5, 6.0);
        let world = placer(&woodland(), &terrain, 5, 1.0);
        let [from, to] = ends.map(DVec3::from).map(|at| at + DVec3::Y * f64::from(terrain.height(at.xz()).unwrap()));
        let (direction, length) = (to - from).normalize_and_length();
        let faces = world.blocking_faces(Rect::around(glam::DVec2::ZERO, 135.0)).unwrap();
        let facing = faces.iter().filter(|&&face| triangle::doubled_area(face).dot(direction.as_vec3()) < 0.0);
        let on_faces = facing.filter_map(|&face| triangle::hit(face, from.as_vec3(), direction.as_vec3())).map(|hit| f64::from(hit.0));
        let is_under = |&run: &f64| (from + direction * run).y < f64::from(terrain.height((from + direction * run).xz()).unwrap());
        let on_ground = (0..(length * 100.0) as u32).map(|step| f64::from(step) / 100.0).find(is_under);
        let expected = on_faces.chain(on_ground).filter(|run| (0.0..length).contains(run)).min_by(f64::total_cmp);
        let hit = world.cast(from, to);
        prop_assert_eq!(hit.is_some(), expected.is_some());
        if let Some((hit, expected)) = hit.zip(expected) {
            prop_assert!((hit.at.distance(from) - expected).abs() < 0.03);
            prop_assert_eq!(hit.piece.is_none(), on_ground == Some(expected));
        }
    }
}
