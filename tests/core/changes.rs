//! Removing and planting, and the bytes that keep them.

use std::collections::BTreeSet;

use glam::DVec2;
use proptest::prelude::*;
use strewn_geometry::envelope::EnvelopeError;
use strewn_scatter::changes::{Changes, Counts, OtherSeed, Planted, VariantIndex};
use strewn_scatter::place::{PieceId, Placer};
use strewn_scatter::rules::Rules;
use strewn_tests::{placer, plain, woodland};

use crate::{around, cases};

const TREE: VariantIndex = VariantIndex { layer: 1, rule: 0, variant: 1 };

fn wood() -> Placer {
    placer(&woodland(), &plain(), 7, 1.0)
}

fn tree_at(x: f32, z: f32) -> Planted {
    Planted { origin: [x, 0.5, z], turn: [0.0, 0.6, 0.0, 0.8], scale: 1.5 }
}

/// With one piece removed from each layer, and one planted.
fn edited() -> Placer {
    let mut world = wood();
    let mut pieces = around(&world, DVec2::ZERO, 90.0);
    pieces.dedup_by_key(|piece| piece.candidate.layer);
    pieces.iter().for_each(|piece| assert!(world.remove(piece.candidate.id).is_some()));
    world.plant(TREE, tree_at(-3.0, 4.0)).unwrap();
    world
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn edits_change_only_their_pieces_and_survive_saving(
        steps in prop::collection::vec((0..4_u8, any::<prop::sample::Index>(), -25.0..25.0_f32), 1..60),
    ) {
        let (mut world, first) = (wood(), around(&wood(), DVec2::ZERO, 25.0));
        let (mut known, mut expected) = (first.clone(), first.clone());
        for (kind, index, x) in steps {
            let piece = *index.get(&known);
            let (id, snapshot, before) = (piece.candidate.id, world.clone(), world.find(piece.candidate.id));
            match kind {
                0 => {
                    known.push(world.plant(TREE, tree_at(x, -x * 0.9)).unwrap());
                    expected.extend(known.last());
                }
                1 => {
                    let comes_back = before.is_none() && first.contains(&piece);
                    prop_assert_eq!(world.restore(id), comes_back.then_some(piece));
                    expected.extend(comes_back.then_some(piece));
                }
                _ => {
                    prop_assert_eq!(world.remove(id), expected.contains(&piece).then_some(piece));
                    expected.retain(|&other| other != piece);
                }
            }
            prop_assert_eq!(snapshot.find(id), before);
        }
        let ids: BTreeSet<PieceId> = known.iter().map(|piece| piece.candidate.id).collect();
        prop_assert!(ids.len() == known.len() && ids.iter().all(|id| (1..1 << 53).contains(&id.0)));
        expected.sort_by_key(|piece| piece.candidate.id);
        let (mut loaded, bytes) = (wood(), world.changes().to_bytes());
        loaded.set_changes(Changes::from_bytes(&bytes).unwrap()).unwrap();
        prop_assert_eq!(loaded.changes().to_bytes(), bytes);
        prop_assert!(around(&world, DVec2::ZERO, 25.0) == expected && around(&loaded, DVec2::ZERO, 25.0) == expected);
    }
}

/// With a checksum that fits them again.
fn resealed(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(bytes.len() - 4);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

#[test]
fn any_damage_is_refused_and_forged_bytes_do_no_harm() {
    let bytes = edited().changes().to_bytes();
    for place in 0..bytes.len() {
        assert!(Changes::from_bytes(&bytes[..place]).is_err());
        for flip in [1, 0x40, 0x80, 0xff] {
            let mut damaged = bytes.clone();
            damaged[place] ^= flip;
            assert!(Changes::from_bytes(&damaged).is_err());
            let mut world = wood();
            if Changes::from_bytes(&resealed(damaged)).is_ok_and(|forged| world.set_changes(forged).is_ok()) {
                assert!(around(&world, DVec2::ZERO, 6.0).iter().all(|piece| piece.basis().is_finite()));
            }
        }
    }
    let with_version = |version| Changes::from_bytes(&resealed([&bytes[..8], &[version], &bytes[9..]].concat()));
    assert_eq!(with_version(4), Err(EnvelopeError::Newer));
    assert_eq!(with_version(0), Err(EnvelopeError::Damaged("no Strewn has written version 0".into())));
}

#[test]
fn another_seed_or_spacing_makes_changes_dormant_and_loses_none() {
    let (changes, mut rules) = (edited().changes().clone(), woodland());
    let mut other = placer(&rules, &plain(), 8, 1.0);
    assert_eq!(other.set_changes(changes.clone()), Err(OtherSeed(7, 8)));
    other.bind_changes(changes);
    other.plant(TREE, tree_at(0.0, 0.0)).unwrap();
    assert_eq!(other.changes().counts(), Counts { removed: 0, planted: 1, dormant: 5 });
    rules.layers[1].spacing = 7.0;
    let mut wider = placer(&rules, &plain(), 7, 1.0);
    wider.set_changes(Changes::from_bytes(&other.changes().to_bytes()).unwrap()).unwrap();
    assert_eq!(wider.changes().counts(), Counts { removed: 3, planted: 1, dormant: 2 });
    let mut first = wood();
    first.set_changes(Changes::from_bytes(&wider.changes().to_bytes()).unwrap()).unwrap();
    assert!(around(&first, DVec2::ZERO, 90.0) == around(&edited(), DVec2::ZERO, 90.0));
}

#[test]
fn version_1_keeps_what_the_rules_lack_until_they_have_it() {
    let sample = Changes::from_bytes(include_bytes!("../released/0.1/changes.bin")).unwrap();
    let counts = |rules: &Rules, changes: Changes| {
        let mut world = placer(rules, &plain(), 11, 1.0);
        world.set_changes(changes).unwrap();
        world.file_removals();
        (world.changes().counts(), Changes::from_bytes(&world.changes().to_bytes()).unwrap())
    };
    let mut fewer = woodland();
    fewer.layers.remove(1);
    let (without_trees, saved_again) = counts(&fewer, sample.clone());
    assert!(without_trees.planted == 0 && without_trees.dormant > 1 && without_trees.removed > 0);
    let mut replaced = woodland();
    replaced.layers[1].rules.iter_mut().for_each(|rule| rule.generation = 3);
    assert_eq!(counts(&replaced, sample.clone()).0.planted, 0, "later rules have taken the keys");
    let whole = Counts { removed: 57, planted: 1, dormant: 0 };
    assert_eq!([sample, saved_again].map(|changes| counts(&woodland(), changes).0), [whole; 2]);
}

#[test]
fn a_hundred_thousand_removals_take_under_a_megabyte() {
    assert!(strewn_tests::felled(100_000).changes().to_bytes().len() < 400_000);
}

#[test]
fn what_cannot_be_planted_is_refused() {
    for (planted, expected) in [
        (tree_at(2e5, 0.0), "over the terrain"),
        (tree_at(f32::NAN, 0.0), "over the terrain"),
        (Planted { scale: 500.0, ..tree_at(0.0, 0.0) }, "its scale cannot be 500"),
        (Planted { turn: [0.0; 4], ..tree_at(0.0, 0.0) }, "not a rotation"),
    ] {
        let error = wood().plant(TREE, planted).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

/// Saved games depend on these. Other bytes need a new version.
#[test]
fn the_format_holds() {
    assert_eq!(crc32fast::hash(&edited().changes().to_bytes()[8..]), 1955134845);
}
