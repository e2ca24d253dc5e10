//! Keep-outs, and rebuilding only the cells that an edit touches.

use std::sync::Arc;

use glam::{DVec2, dvec2};
use proptest::prelude::*;
use strewn_geometry::Rect;
use strewn_runtime::Cancel;
use strewn_scatter::batching::Lens;
use strewn_scatter::parts::{Part, body_track, layer_tracks};
use strewn_scatter::place::{KeepOut, KeepOutIndex, Placed, Placer};
use strewn_scatter::stream::{Follows, Restart, Source, TrackSpec};
use strewn_tests::{placer, plain, rings, woodland};

use crate::fake_backend::Rig;
use crate::{around, cases};

fn with(keep_out: &KeepOut) -> Placer {
    let mut world = placer(&woodland(), &plain(), 3, 1.0);
    world.set_keep_outs(vec![Arc::new(keep_out.clone())]);
    world
}

fn any_keep_out() -> impl Strategy<Value = KeepOut> {
    let points = prop::collection::vec((-90.0..90.0, -90.0..90.0).prop_map(DVec2::from), 1..6);
    (points, 0.0..20.0, prop_oneof![Just(0.0), 0.0..15.0]).prop_map(|(points, radius, softness)| {
        let mut area = if radius < 8.0 { KeepOut::polygon(&points) } else { KeepOut::line(&points, radius) };
        area.softness = softness;
        area
    })
}

fn shown(rig: &Rig<Part>) -> Vec<String> {
    let bodies = rig.shown().filter_map(|part| if let Part::Body(body) = part { Some(body) } else { None });
    let bodies = bodies.map(|body| format!("{:?}", body.colliders.iter().map(|shape| shape.id).collect::<Vec<_>>()));
    let mut seen = crate::drawn::looks(rig, glam::DVec3::ZERO, Lens::PLAIN);
    seen.retain(|(_, look)| look.is_in_range);
    let middle = seen.iter().map(|(at, _)| DVec2::from(*at)).sum::<DVec2>() / seen.len() as f64;
    let mut parts: Vec<String> = seen.iter().map(|(_, look)| format!("{look:?}")).chain(bodies).collect();
    parts.push(format!("{middle:.4}"));
    parts.sort();
    parts
}

fn rig_of(world: &Arc<Placer>) -> Rig<Part> {
    let mut rig = Rig::new(0, 1e9);
    rig.streamer.set_tracks(Follows::Cameras, layer_tracks(world, &rings().up_to(250.0), 1.0, None, false));
    rig.streamer.set_tracks(Follows::Sources, vec![body_track(world)]);
    rig.viewers.cameras = vec![glam::DVec3::ZERO.into()];
    rig.viewers.sources.insert(0, Source { at: DVec2::ZERO, reach: 70.0 });
    rig.jobs_a_frame = 9;
    rig
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn any_cut_into_cells_gives_the_same_pieces_and_none_that_are_new(keep_out in any_keep_out(), side in 9.0..70.0) {
        let (world, bare) = (with(&keep_out), placer(&woodland(), &plain(), 3, 1.0));
        let whole = around(&world, DVec2::ZERO, side * 2.0);
        let mut parts = Vec::new();
        for (index, layer) in (0..16).flat_map(|index| (0..4).map(move |layer| (index, layer))) {
            let rect = Rect::around((dvec2(f64::from(index % 4), f64::from(index / 4)) - 1.5) * side, side / 2.0);
            let [kept, all] = [&world, &bare].map(|world| world.place(layer, rect, &Cancel::default(), |_| true));
            prop_assert!(kept.iter().all(|piece| all.binary_search_by_key(&piece.candidate.id, |other| other.candidate.id).is_ok()));
            prop_assert!(kept.len() == all.len() || world.feels(&keep_out, layer, rect));
            parts.extend(kept);
        }
        parts.sort_by_key(|piece| piece.candidate.id);
        prop_assert!(parts == whole);
    }

    #[test]
    fn moving_one_corner_changes_pieces_only_in_the_areas_that_are_reported(
        mut points in prop::collection::vec((-90.0..90.0, -90.0..90.0).prop_map(DVec2::from), 4..9),
        corner: prop::sample::Index, shift in -30.0..30.0, softness in 0.0..9.0, is_road: bool,
    ) {
        let (mut index, mut current) = (KeepOutIndex::default(), Vec::new());
        let [(before, _), (after, changed)] = [0.0, shift].map(|shift| {
            *corner.get_mut(&mut points) += shift;
            let soft = |mut area: KeepOut| {
                area.softness = softness;
                area
            };
            let whole = soft(if is_road { KeepOut::line(&points, 3.0) } else { KeepOut::polygon(&points) });
            let segments = points.windows(2).map(|ends| Arc::new(soft(KeepOut::line(ends, 3.0))));
            let changed = index.replace(&mut current, if is_road { segments.collect() } else { vec![Arc::new(whole.clone())] });
            let mut world = placer(&woodland(), &plain(), 3, 1.0);
            world.set_keep_outs(index.clone());
            let pieces = around(&world, DVec2::ZERO, 130.0);
            assert!(pieces == around(&with(&whole), DVec2::ZERO, 130.0), "segments clear what the whole road does");
            (pieces, changed)
        });
        prop_assert!(changed.len() <= 4);
        let world = placer(&woodland(), &plain(), 3, 1.0);
        let [before, after] = [before, after].map(|mut pieces| {
            pieces.retain(|Placed { candidate: own, .. }| !changed.iter().any(|area| world.feels(area, own.layer, Rect::around(own.at, 0.01))));
            pieces
        });
        prop_assert!(before == after);
    }

    #[test]
    fn amending_at_any_moment_ends_as_a_fresh_start_does(
        old in any_keep_out(), new in any_keep_out(), frames in 0..25_usize, at_once in 0..20_usize,
    ) {
        let (mut rig, world) = (rig_of(&Arc::new(with(&old))), Arc::new(with(&new)));
        (0..frames).for_each(|_| _ = rig.frame());
        let touched = |&TrackSpec { key, .. }: &_, rect| {
            let mut layers = (0..4).filter(|&layer| key == 0 || key == u32::from(world.layer(layer).key));
            layers.any(|layer| world.feels(&old, layer, rect) || world.feels(&new, layer, rect))
        };
        rig.streamer.set_tracks(Follows::Cameras, layer_tracks(&world, &rings().up_to(250.0), 1.0, None, false));
        rig.streamer.set_tracks(Follows::Sources, vec![body_track(&world)]);
        rig.streamer.invalidate(if at_once > 9 { Restart::Always } else { Restart::Once }, touched);
        rig.streamer.rebuild_now(&mut rig.backend, at_once, touched);
        rig.settle();
        let mut fresh = rig_of(&world);
        fresh.settle();
        prop_assert!(shown(&rig) == shown(&fresh));
        prop_assert_eq!(rig.backend.parts.len(), rig.shown().count());
}
}

#[test]
fn nothing_reaches_a_road_and_pieces_thin_towards_it() {
    let mut road = KeepOut::line(&[dvec2(-500.0, 0.0), dvec2(0.0, 0.0), dvec2(500.0, 0.0)], 4.0);
    road.softness = 20.0;
    let [kept, all] =
        [with(&road), placer(&woodland(), &plain(), 3, 1.0)].map(|world| around(&world, DVec2::ZERO, 150.0));
    assert!(kept.iter().all(|piece| piece.origin.z.abs() > 4.0 + f64::from(piece.candidate.radii.clear)));
    let share = |band: std::ops::Range<f64>| {
        let [kept, all] =
            [&kept, &all].map(|pieces| pieces.iter().filter(|piece| band.contains(&piece.origin.z.abs())).count());
        kept as f64 / all as f64
    };
    assert!(share(4.0..9.0) < 0.1 && (0.35..0.6).contains(&share(12.0..17.0)) && share(35.0..150.0) == 1.0);
}

#[test]
fn a_polygon_keeps_its_hollow_and_binds_only_its_layers() {
    let corners = [[-60, -60], [60, -60], [60, 60], [20, 60], [20, -20], [-20, -20], [-20, 60], [-60, 60]];
    let mut area = KeepOut::polygon(&corners.map(|corner| DVec2::from(corner.map(f64::from))));
    area.layers = vec!["clutter".into()];
    let layers = |x, z| around(&with(&area), dvec2(x, z), 15.0).iter().map(|piece| piece.candidate.layer).max();
    assert_eq!([layers(0.0, 20.0), layers(40.0, 20.0), layers(0.0, -40.0)], [Some(3), Some(2), Some(2)]);
}

#[test]
fn a_cell_that_is_touched_in_every_frame_is_still_shown() {
    let world = Arc::new(placer(&woodland(), &plain(), 3, 1.0));
    let mut rig = rig_of(&world);
    for _ in 0..20 {
        rig.streamer.invalidate(Restart::Once, |spec, _| spec.follows == Follows::Sources);
        rig.frame();
    }
    assert!(rig.shown().any(|part| matches!(part, Part::Body(_))));
}

#[test]
fn moving_a_corner_of_a_polygon_leaves_the_far_side_alone() {
    let (mut index, mut current) = (KeepOutIndex::default(), Vec::new());
    let square =
        |x| KeepOut::polygon(&[dvec2(-200.0, -200.0), dvec2(x, -200.0), dvec2(200.0, 200.0), dvec2(-200.0, 200.0)]);
    let [_, changed] = [200.0, 230.0].map(|x| index.replace(&mut current, vec![Arc::new(square(x))]));
    let is_changed = |x| changed.iter().any(|area| with(area).feels(area, 0, Rect::around(dvec2(x, -100.0), 5.0)));
    assert_eq!([is_changed(-150.0), is_changed(210.0)], [false, true]);
}
