//! The levels round a camera, and how one view gives way to the next.

use std::collections::BTreeSet;

use glam::{Vec3, vec3};
use strewn_ruins::mesh::Part;
use strewn_ruins::stream::Relay;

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
    let (world, mut relay) = (land_with(""), Relay::<Part>::default());
    let shown = |relay: &Relay<Part>| relay.shown().map(|(_, made)| *made).collect::<BTreeSet<_>>();
    for x in [-70.0, 70.0, 69.0, 900.0] {
        let (before, view) = (shown(&relay), world.view(&[Vec3::new(x, 20.0, 0.0)], 20.0));
        let wanted: BTreeSet<_> = view.iter().copied().collect();
        let new = relay.aim(&view);
        assert_eq!(new.iter().copied().collect::<BTreeSet<_>>(), &wanted - &before);
        for part in new {
            assert!(relay.ready().is_none() && relay.swap(|_| panic!("it is shown early")).is_empty());
            assert_eq!(shown(&relay), before);
            relay.deliver(part, part);
        }
        assert_eq!(relay.swap(|_| ()).into_iter().collect::<BTreeSet<_>>(), &before - &wanted);
        assert!(shown(&relay) == wanted && !relay.is_busy());
    }
}

#[test]
fn a_stale_part_is_made_again_and_stays_until_then() {
    let (world, mut relay) = (land_with(""), Relay::<u8>::default());
    let view = world.view(&[], 20.0);
    relay.aim(&view).into_iter().for_each(|part| relay.deliver(part, 1));
    relay.swap(|_| ());
    assert!(!relay.invalidate(|_| false) && relay.invalidate(|part| *part == view[0]));
    assert_eq!(relay.aim(&view), [view[0]]);
    assert_eq!(relay.shown().count(), view.len());
    relay.deliver(view[0], 2);
    assert_eq!(relay.swap(|_| ()), [1]);
    assert_eq!(relay.shown().map(|(_, &made)| usize::from(made)).sum::<usize>(), view.len() + 1);
    assert!(relay.aim(&view).is_empty());
}
