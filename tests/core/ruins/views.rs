//! The levels round a camera, and how one view gives way to the next.

use std::collections::BTreeSet;

use glam::{Vec3, vec3};
use strewn_ruins::mesh::Part;
use strewn_ruins::stream::ViewBuffer;

use super::{faces, land_with, mesh, open_edges, world};

#[test]
fn every_view_is_closed_and_is_finest_near_the_eye() {
    let world = world("size: 560\nvoxel: 1.5\nseed: 2");
    let quarters = world.features.iter().find(|feature| feature.kind == "quarters").unwrap();
    for eye in [glam::IVec3::from(quarters.bounds[0]).as_vec3(), vec3(-200.0, 40.0, 130.0)] {
        let view = world.view(&[eye], 30.0);
        assert!(view.iter().map(|part| part.chunk.level).collect::<BTreeSet<_>>().len() >= 3);
        assert!(world.lattice.voxel(view[0].chunk.level) <= 1.5);
        assert_eq!(open_edges(faces(&mesh(&world, &view, true))), 0);
    }
}

#[test]
fn a_view_is_shown_whole_or_not_at_all_and_reuses_what_it_can() {
    let (world, mut views) = (land_with(""), ViewBuffer::<Part, Part>::default());
    let shown = |views: &ViewBuffer<Part, Part>| views.shown().map(|(_, made)| *made).collect::<BTreeSet<_>>();
    for x in [-70.0, 70.0, 69.0, 900.0] {
        let (before, view) = (shown(&views), world.view(&[Vec3::new(x, 20.0, 0.0)], 20.0));
        let wanted: BTreeSet<_> = view.iter().copied().collect();
        let new = views.start(&view);
        assert_eq!(new.iter().copied().collect::<BTreeSet<_>>(), &wanted - &before);
        for part in new {
            assert!(views.swap().is_none());
            assert_eq!(shown(&views), before);
            views.deliver(part, part);
        }
        assert_eq!(views.swap().unwrap().1.into_iter().collect::<BTreeSet<_>>(), &before - &wanted);
        assert!(shown(&views) == wanted && !views.is_busy());
    }
}

#[test]
fn a_stale_part_is_made_again_and_stays_until_then() {
    let (world, mut views) = (land_with(""), ViewBuffer::<Part, u8>::default());
    let view = world.view(&[], 20.0);
    views.start(&view).into_iter().for_each(|part| views.deliver(part, 1));
    views.swap();
    assert!(!views.invalidate(|_| false) && views.invalidate(|part| *part == view[0]));
    assert_eq!(views.start(&view), [view[0]]);
    assert_eq!(views.shown().count(), view.len());
    views.deliver(view[0], 2);
    assert_eq!(views.swap(), Some((vec![view[0]], vec![1])));
    assert_eq!(views.shown().map(|(_, &made)| usize::from(made)).sum::<usize>(), view.len() + 1);
    assert!(views.start(&view).is_empty());
}

#[test]
fn far_parts_are_merged_into_far_fewer_meshes_with_the_same_triangles() {
    let world = world("size: 400\nvoxel: 2\nunderground: false\nseed: 3");
    let (far, near) = ([vec3(3000.0, 50.0, 0.0)], [Vec3::ZERO]);
    assert!(world.clusters(&near, 1500.0).iter().all(|cluster| cluster.len() == 1));
    let columns = world.clusters(&[vec3(320.0, 0.0, 0.0)], 900.0).into_iter().filter(|cluster| cluster.len() > 1);
    let is_column = |parts: &[Part]| {
        parts.iter().all(|own| own.chunk.at[0] == parts[0].chunk.at[0] && own.chunk.at[2] == parts[0].chunk.at[2])
    };
    assert!(columns.inspect(|cluster| assert!(is_column(cluster))).count() > 10);
    let (clusters, view) = (world.clusters(&far, 300.0), world.view(&far, 300.0));
    assert_eq!(BTreeSet::from_iter(clusters.concat()), BTreeSet::from_iter(view.clone()));
    let merged: Vec<_> = clusters.iter().flat_map(|cluster| world.merged_meshes(cluster)).collect();
    let apart: Vec<_> = view.iter().flat_map(|&part| world.merged_meshes(&[part])).collect();
    assert!(merged.len() * 2 < apart.len(), "{} meshes, and {} apart", merged.len(), apart.len());
    let [merged, apart] = [&merged, &apart].map(|all| all.iter().flat_map(|mesh| mesh.faces()).collect::<Vec<_>>());
    assert_eq!((merged.len(), open_edges(merged.into_iter())), (apart.len(), 0));
}

#[test]
fn an_occluder_lies_in_rock_under_most_of_the_land_and_is_open_over_what_is_dug() {
    let world = world("size: 560\nvoxel: 1.5\nseed: 2");
    let (tape, view) = (world.tape(), world.view(&[Vec3::ZERO], 60.0));
    let mut area = 0.0;
    for face @ [a, b, c] in view.iter().flat_map(|part| world.occluder(part.chunk).faces().collect::<Vec<_>>()) {
        area += (b - a).cross(c - a).y / 2.0;
        let own = tape.culled(strewn_geometry::Aabb::around(face), 1.0).0;
        let points = [a, (a + b + c) / 3.0, a.lerp(b, 0.37).lerp(c, 0.11)];
        assert!(points.iter().all(|&point| own.value(point) < 0.0), "{face:?} is in the air");
    }
    assert!((0.75..1.0).contains(&(area / (560.0 * 560.0))), "it covers {area} square metres");
}
