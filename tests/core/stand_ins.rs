//! The stand-ins cost what they claim, and fit their footprints.

use glam::{Vec3, Vec3Swizzles};
use strewn_geometry::Shape;
use strewn_geometry::audit::audit;
use strewn_geometry::solids::cube_quads;
use strewn_kits::stand_in::Kind;
use strewn_tests::stand_ins;

#[test]
fn they_have_their_stated_triangles_and_each_level_has_fewer() {
    for (kind, stated) in Kind::ALL.into_iter().zip([Some(300), Some(1204), Some(5016), None, None]) {
        for piece in stand_ins(kind) {
            let counts: Vec<_> = piece.get().levels.iter().map(|level| level.mesh.triangles.len()).collect();
            assert!(stated.is_none_or(|stated| stated == counts[0]), "{kind:?} has {counts:?}");
            assert!(
                counts.len() > 1 && counts.is_sorted_by(|finer, coarser| finer > coarser),
                "{kind:?} has {counts:?}"
            );
            assert!(piece.get().levels.is_sorted_by(|finer, coarser| finer.reach < coarser.reach));
        }
    }
}

#[test]
fn meshes_and_shapes_fit_the_footprint() {
    for (kind, piece) in
        Kind::ALL.into_iter().flat_map(|kind| stand_ins(kind).into_iter().map(move |piece| (kind, piece)))
    {
        let footprint = piece.footprint;
        for (index, level) in piece.get().levels.iter().enumerate() {
            let bounds = level.mesh.bounds();
            assert_eq!(footprint.bounds.union(bounds), footprint.bounds, "level {index} of {kind:?}");
            assert!(
                bounds.min.y <= 1e-4 - footprint.sole_depth,
                "level {index} of {kind:?} has no buried foot: {bounds:?}"
            );
        }
        let mut corners = Vec::new();
        for shape in &piece.get().shapes {
            match shape {
                Shape::Hull(_) | Shape::Concave(_) => corners.extend(shape.corners()),
                Shape::Cuboid { size, place } => {
                    cube_quads(1, |quad| corners.extend(quad.map(|at| place.transform_point3(at * *size / 2.0))))
                }
            }
        }
        let widest = corners.iter().map(|corner: &Vec3| corner.xz().length()).fold(0.0, f32::max);
        assert_eq!(widest > 0.0, matches!(kind, Kind::Rock | Kind::Tree | Kind::Hut));
        assert!(
            (footprint.block_radius * 0.75..=footprint.block_radius + 1e-4).contains(&widest),
            "{kind:?}: {widest} in {footprint:?}"
        );
    }
}

#[test]
fn every_level_passes_the_audit() {
    for (kind, piece) in
        Kind::ALL.into_iter().flat_map(|kind| stand_ins(kind).into_iter().map(move |piece| (kind, piece)))
    {
        for (index, level) in piece.get().levels.iter().enumerate() {
            assert_eq!(audit(&level.mesh), [], "level {index} of {kind:?}");
        }
    }
}
