//! Pieces that a designer has placed and erased, under a player's changes.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec2;
use strewn_kits::stand_in::Kind;
use strewn_scatter::changes::{Changes, Planted};
use strewn_scatter::place::{HandEdits, HandPiece, PieceId, Placer};
use strewn_tests::{hills, only, placer, rule};

use crate::around;

const PLACED: PieceId = PieceId(77);

fn wood(rise: f32) -> Placer {
    placer(&only(8.0, vec![rule(1, Kind::Tree, 0.5), rule(2, Kind::Rock, 0.0)]), &hills(3, rise), 7, 1.0)
}

fn rock(world: &Placer) -> HandPiece {
    let pose = Planted { origin: [31.0, 0.5, 17.0], turn: [0.0, 0.0, 0.0, 1.0], scale: 1.0 };
    HandPiece { layer: world.layer(0).key, rule: 2, variant: 0, pose }
}

fn edited(mut world: Placer, erased: &[PieceId]) -> Placer {
    let edits = HandEdits::new(erased.iter().copied().collect(), [(PLACED, rock(&world))].into()).unwrap();
    assert_eq!(world.set_hand_edits(Arc::new(edits)).len(), erased.len() + 1);
    world
}

fn ids(world: &Placer) -> BTreeSet<PieceId> {
    around(world, DVec2::ZERO, 40.0).iter().map(|own| own.candidate.id).collect()
}

#[test]
fn they_change_only_their_own_pieces_and_are_in_no_save() {
    let before = ids(&wood(20.0));
    let erased = *before.first().unwrap();
    let mut world = edited(wood(20.0), &[erased]);
    assert_eq!(&ids(&world) ^ &before, [PLACED, erased].into());
    assert_eq!(world.changes().to_bytes(), wood(20.0).changes().to_bytes());
    world.set_changes(Changes::from_bytes(&wood(20.0).changes().to_bytes()).unwrap()).unwrap();
    assert!(world.find(erased).is_none() && world.find(PLACED).is_some());
}

#[test]
fn a_placed_piece_follows_the_ground() {
    for rise in [0.0, 60.0] {
        let world = edited(wood(rise), &[]);
        let (piece, ground) = (world.find(PLACED).unwrap(), world.terrain().height(DVec2::new(31.0, 17.0)).unwrap());
        assert!((piece.origin.y as f32 - ground - 0.5).abs() < 1e-3);
    }
}

#[test]
fn a_player_can_fell_a_placed_piece_and_that_is_saved() {
    let (mut world, mut reopened) = (edited(wood(0.0), &[]), edited(wood(0.0), &[]));
    assert!(world.remove(PLACED).is_some());
    reopened.set_changes(Changes::from_bytes(&world.changes().to_bytes()).unwrap()).unwrap();
    assert!(reopened.find(PLACED).is_none() && !ids(&reopened).contains(&PLACED));
}

#[test]
fn an_id_or_a_pose_past_a_limit_is_refused() {
    let good = rock(&wood(0.0));
    let far = HandPiece { pose: Planted { origin: [1e9, 0.0, 0.0], ..good.pose }, ..good };
    for (id, piece) in [(0, good), (1 << 27, good), (1, far)] {
        assert!(HandEdits::new(BTreeSet::new(), [(PieceId(id), piece)].into()).is_err(), "{id}");
    }
}
