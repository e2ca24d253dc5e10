//! Ground that the main thread reads: from a function, and from triangles.

use std::convert::Infallible;
use std::sync::Arc;

use glam::{Affine3A, DVec2, DVec3, Vec3};
use proptest::prelude::*;
use strewn_geometry::Rect;
use strewn_kits::stand_in::Kind;
use strewn_runtime::Cancel;
use strewn_scatter::parts::{Palette, Part, body_track, chunk_track, floor_track, layer_tracks};
use strewn_scatter::place::{Answer, Placer, Question};
use strewn_scatter::quality::Quality;
use strewn_scatter::stream::{Cell, Follows, Source};
use strewn_scatter::terrain::{Layout, Sampling, Sheet, Terrain};
use strewn_tests::{only, placer, rings, rule, woodland};

use crate::fake_backend::Rig;
use crate::{around, cases};

fn unread(reach: f64, spacing: f64) -> Arc<Terrain> {
    Arc::new(Terrain::supplied(Layout::covering(Rect::around(DVec2::ZERO, reach), spacing).unwrap()))
}

/// Gives the number of tiles that it read.
fn read(terrain: &Terrain, rect: Rect, height: impl Fn(DVec2) -> f32) -> usize {
    let supply = |&square: &_| {
        let mut sampling = Sampling::new(square, 0);
        let mut step = || sampling.advance(500, Rect::EVERYWHERE, |at, _| Ok::<_, Infallible>(height(at))).unwrap();
        terrain.supply(square, std::iter::repeat_with(&mut step).flatten().next().unwrap());
    };
    terrain.unread(rect).inspect(supply).count()
}

/// A slope, with a round hole in it.
fn holed(at: DVec2) -> f32 {
    if at.distance(DVec2::new(20.0, -10.0)) < 15.0 { f32::NAN } else { (at.x * 0.1 - at.y * 0.05) as f32 }
}

fn ask(field: &Placer, question: &Question) -> String {
    let reader = |rect| Ok::<_, Infallible>(_ = read(field.terrain(), rect, holed));
    format!("{:?}", field.answer(question, &Cancel::default(), reader).unwrap())
}

proptest! {
    #![proptest_config(cases(24))]

    /// Sampling ground that has not been supplied panics, so this also proves the margins.
    #[test]
    fn an_answer_is_the_same_however_little_has_been_read(
        seed: u64,
        spacing in prop::sample::select(vec![0.25, 0.5, 1.0, 1.7]),
        (x, z) in (-70.0..70.0, -70.0..70.0),
    ) {
        let (whole, at) = (placer(&woodland(), &unread(110.0, spacing), seed, 1.5), DVec2::new(x, z));
        read(whole.terrain(), Rect::EVERYWHERE, holed);
        let (eye, rect) = (DVec3::new(x, 12.0, z), Rect::around(at, 9.0));
        let pieces = around(&whole, at, 9.0).into_iter().step_by(25).map(|piece| Question::Piece(piece.candidate.id));
        let others = [Question::Pieces(rect, None), Question::Faces(rect.into()), Question::Ray([eye, -eye]), Question::Why(at)];
        for question in pieces.chain(others) {
            let bare = placer(&woodland(), &unread(110.0, spacing), seed, 1.5);
            prop_assert_eq!(ask(&bare, &question), ask(&whole, &question));
        }
    }

    #[test]
    fn a_cell_needs_no_more_ground_than_its_track_says(seed: u64, x in -3..3, z in -3..3, ring in 0..2u8) {
        for number in 0..7 {
            let world = Arc::new(placer(&woodland(), &unread(400.0, 0.43), seed, 1.0));
            let mut tracks = layer_tracks(&world, &rings(), 1.0, None, false);
            tracks.extend([body_track(&world), floor_track(world.terrain())]);
            tracks.push(chunk_track(world.terrain(), Palette::default(), 500.0, Quality([0.25, 1.0][seed as usize % 2])));
            let track = &tracks[number];
            let shift = if number > 4 { 3 } else { 0 };
            let cell = Cell { ring: ring.min(track.rings.last()), x: x + shift, z: z + shift };
            read(world.terrain(), track.dependency.as_ref().unwrap().under(track.rings.rect(cell)), |_| 0.0);
            prop_assert!(!(track.build)(cell, &Cancel::default()).parts.is_empty() || number < 5);
        }
    }

    #[test]
    fn nothing_stands_over_a_hole_and_the_rest_is_on_the_ground(seed: u64, spacing in 0.5..2.0) {
        let world = placer(&woodland(), &unread(100.0, spacing), seed, 1.0);
        read(world.terrain(), Rect::EVERYWHERE, holed);
        let pieces = around(&world, DVec2::ZERO, 60.0);
        prop_assert!(pieces.len() > 500);
        for piece in pieces {
            let depth = f64::from(holed(piece.candidate.at)) - piece.origin.y;
            prop_assert!((-0.001..2.0).contains(&depth), "{depth}");
        }
        prop_assert!(world.cast(DVec3::new(20.0, 9.0, -10.0), DVec3::new(20.0, -9.0, -10.0)).is_none());
    }

    #[test]
    fn triangles_give_the_highest_surface(spacing in 0.3..2.0, turn in 0.0..6.0f32, (x, z) in (-8.0..8.0, -8.0..8.0)) {
        let square = |half: f32| [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].map(|[x, z]| Vec3::new(x, 0.0, z) * half);
        let sheet = |half, transform| Sheet::new(square(half).into(), Some(vec![0, 1, 2, 1, 2, 3, 0, 1, 99]), transform);
        let roof = Affine3A::from_translation(Vec3::Y * 9.0) * Affine3A::from_rotation_z(0.2) * Affine3A::from_rotation_y(turn);
        let terrain = unread(70.0, spacing);
        for tile in terrain.unread(Rect::EVERYWHERE) {
            terrain.supply(tile, Sheet::fill(vec![sheet(15.0, roof), sheet(50.0, Affine3A::IDENTITY)], tile));
        }
        prop_assert!((terrain.height(DVec2::new(x, z)).unwrap() - 9.0 - x as f32 * 0.202_710_04).abs() < 1e-3);
        prop_assert_eq!(terrain.height(DVec2::new(x + 35.0, z)), Some(0.0));
        prop_assert_eq!(terrain.height(DVec2::new(50.1, z)), None);
    }
}

#[test]
fn a_revision_keeps_the_tiles_that_it_does_not_touch_though_the_ground_grows() {
    let (old, new) = (unread(217.6, 1.7), unread(435.2, 1.7));
    assert_eq!(read(&old, Rect::EVERYWHERE, |at| at.x as f32), 16);
    let new = new.following(&old, &[Rect::around(DVec2::new(50.0, 1.0), 0.5)]);
    assert_eq!(read(&new, old.extent().grown(-1.0), |_| 7.0), 2);
    assert_eq!(new.height(DVec2::new(50.0, 1.0)), Some(7.0));
    assert!((new.height(DVec2::new(-150.0, 1.0)).unwrap() + 150.0).abs() < 1e-3);
}

#[test]
fn cells_wait_for_their_ground_and_collision_asks_first() {
    let world = Arc::new(placer(&only(6.0, vec![rule(1, Kind::Tree, 0.5)]), &unread(600.0, 1.0), 1, 1.0));
    let mut rig: Rig<Part> = Rig::new(0, 1e6);
    rig.streamer.set_tracks(Follows::Cameras, layer_tracks(&world, &rings(), 1.0, None, false));
    rig.streamer.set_tracks(Follows::Sources, vec![body_track(&world)]);
    (rig.jobs_a_frame, rig.viewers.cameras) = (99, vec![glam::DVec3::ZERO.into()]);
    rig.viewers.sources.insert(1, Source { at: DVec2::splat(400.0), reach: 10.0 });
    (0..5).for_each(|_| _ = rig.frame());
    assert_eq!((rig.backend.created, rig.streamer.is_settled(&rig.viewers)), (0, false));
    let mut order = Vec::new();
    while let Some((follows, rect)) = rig.streamer.next_unread() {
        assert!(read(world.terrain(), rect, |_| 0.0) > 0);
        order.push(follows);
    }
    rig.settle();
    assert!(order.is_sorted() && order[0] == Follows::Sources);
    assert!(rig.streamer.counts().pieces > 100 && rig.streamer.failures() == 0);
    assert!(world.terrain().unread(Rect::EVERYWHERE).count() > 300, "ground out of range is not read");
}

#[test]
fn drawn_ground_is_open_over_a_hole() {
    let terrain = unread(64.0, 1.0);
    read(&terrain, Rect::EVERYWHERE, holed);
    let built = (chunk_track(&terrain, Palette::default(), 500.0, Quality(1.0)).build)(
        Cell { ring: 1, x: 1, z: 0 },
        &Cancel::default(),
    );
    let Part::Chunk(chunk) = &built.parts[0] else { panic!("it is not a chunk") };
    assert!(chunk.mesh.positions.iter().chain(&chunk.mesh.normals).all(|vector| vector.is_finite()));
    assert!(chunk.mesh.triangles.len() > 500);
    for &corner in chunk.mesh.triangles.iter().flatten() {
        let at = chunk.origin + chunk.mesh.positions[corner as usize].as_dvec3();
        assert!(!holed(DVec2::new(at.x, at.z)).is_nan());
    }
}

#[test]
fn a_question_that_is_too_large_reads_nothing() {
    let world = placer(&woodland(), &unread(5000.0, 1.0), 1, 1.0);
    let refused = world.answer(&Question::Pieces(Rect::EVERYWHERE, None), &Cancel::default(), |_| Err::<(), _>("read"));
    assert!(matches!(refused, Err(strewn_scatter::place::Refusal::TooLarge(_))));
    let outside = Question::Pieces(Rect::around(DVec2::splat(9000.0), 5.0), None);
    assert!(matches!(world.answer(&outside, &Cancel::default(), Err), Ok(Answer::Pieces(all)) if all.is_empty()));
}
