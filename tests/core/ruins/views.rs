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
    let (world, mut views) = (land_with(""), ViewBuffer::<Part>::default());
    let shown = |views: &ViewBuffer<Part>| views.shown().map(|(_, made)| *made).collect::<BTreeSet<_>>();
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
    let (world, mut views) = (land_with(""), ViewBuffer::<u8>::default());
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
