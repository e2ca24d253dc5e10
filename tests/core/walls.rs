//! How walls join, what they bear, and how they are saved.

use std::collections::BTreeSet;

use glam::{IVec2, ivec2};
use proptest::prelude::*;
use strewn_geometry::Hash;
use strewn_tiles::Block;
use strewn_tiles::walls::{Decoration, FINISHED, Mode, Role, SIDES, Walls, line};

use crate::cases;
use crate::paths::player;

fn with(tiles: &[IVec2]) -> Walls {
    let mut walls = Walls::default();
    walls.add_walls(tiles, player(0), FINISHED).unwrap();
    walls
}

fn sides(walls: &Walls, tile: IVec2) -> [u8; 2] {
    walls.appearance(tile).map(|own| [own.mask, own.broken]).unwrap()
}

#[test]
fn the_mask_has_a_bit_for_each_neighbour_of_the_same_owner() {
    for mask in 0..16 {
        let mut walls = with(&[IVec2::ZERO]);
        for (tile, bit) in [(ivec2(0, -1), 1), (ivec2(1, 0), 2), (ivec2(0, 1), 4), (ivec2(-1, 0), 8), (ivec2(1, 1), 15)]
        {
            walls.add_walls(&[tile], player(i64::from(mask & bit == 0)), FINISHED).unwrap();
        }
        assert_eq!(sides(&walls, IVec2::ZERO), [mask, 0]);
    }
}

#[test]
fn a_gate_takes_the_place_of_its_owners_walls_and_is_joined_at_its_posts() {
    let mut walls = with(&[line(ivec2(0, -1), ivec2(0, 4)), vec![ivec2(1, 0), ivec2(1, 1)]].concat());
    assert!(!walls.add_gate(IVec2::ZERO, true, player(1), FINISHED).unwrap());
    assert!(walls.add_gate(IVec2::ZERO, true, player(0), FINISHED).unwrap());
    assert!(!walls.add_gate(ivec2(-1, 3), false, player(0), FINISHED).unwrap());
    let seen = [ivec2(0, 0), ivec2(0, 1), ivec2(0, 3), ivec2(1, 1)]
        .map(|tile| walls.appearance(tile).map(|own| (own.role, own.mask)).unwrap());
    assert_eq!(seen, [(Role::Post, 7), (Role::Doorway, 5), (Role::Post, 5), (Role::Wall, 1)]);
    walls.remove(ivec2(0, -1), true);
    assert_eq!(sides(&walls, IVec2::ZERO), [6, 1]);
    assert!(walls.remove(ivec2(0, 2), true));
    assert_eq!((walls.tiles().count(), sides(&walls, ivec2(0, 4)), sides(&walls, ivec2(1, 1))), (3, [0, 1], [1, 0]));
}

#[test]
fn most_tiles_are_plain_and_every_dead_end_has_a_banner() {
    let (walls, mut counts) = (with(&line(ivec2(-1000, 3), ivec2(999, 3))), [0; 4]);
    walls.tiles().for_each(|tile| counts[walls.appearance(tile).unwrap().decoration as usize] += 1);
    assert!(counts[0] > 1200 && counts[1] > counts[3] * 2 && counts[2] > counts[3] && counts[3] > 50, "{counts:?}");
    for x in 0..50 {
        let tiles = [ivec2(x, 0), ivec2(x, 1)];
        assert_eq!(tiles.map(|tile| with(&tiles).appearance(tile).unwrap().decoration), [Decoration::Banner; 2]);
    }
}

#[test]
fn an_upgrade_doubles_and_triples_health_and_keeps_the_share_of_damage() {
    let (mut walls, gate, other) = (with(&[IVec2::ZERO]), ivec2(5, 5), ivec2(9, 9));
    walls.add_gate(gate, false, player(0), FINISHED).unwrap();
    walls.add_walls(&[other], player(1), FINISHED).unwrap();
    assert!(!walls.damage(IVec2::ZERO, 37) && !walls.damage(gate + IVec2::X, 100));
    for tier in [2, 3, 1] {
        walls.take_changed();
        walls.set_tier(player(0), tier as i64).unwrap();
        let expected = [[63 * tier, 100 * tier], [300 * tier, 400 * tier], [100, 100]];
        assert_eq!([IVec2::ZERO, gate, other].map(|tile| walls.health(tile).unwrap()), expected);
        assert!(walls.take_changed().is_empty(), "an upgrade would cost by the number of walls");
    }
    assert!(!walls.damage(IVec2::ZERO, 62) && walls.damage(IVec2::ZERO, 1) && walls.damage(gate, i64::MAX));
    assert!(!walls.damage(gate, i64::MIN) && walls.health(gate) == Some([400, 400]));
    assert!(walls.set_tier(player(0), 4).is_err() && walls.add_walls(&[IVec2::MAX], player(0), 0).is_err());
}

#[test]
fn the_neighbour_of_a_destroyed_wall_keeps_a_shoulder_until_it_is_rebuilt() {
    let mut walls = with(&line(IVec2::ZERO, ivec2(4, 0)));
    walls.remove(ivec2(2, 0), true);
    assert_eq!([1, 3].map(|x| sides(&walls, ivec2(x, 0))), [[8, 2], [2, 8]]);
    walls.add_walls(&[ivec2(2, 0)], player(0), 0).unwrap();
    walls.remove(ivec2(2, 0), false);
    assert_eq!([1, 3].map(|x| sides(&walls, ivec2(x, 0))), [[8, 0], [2, 0]]);
}

#[test]
fn bytes_that_are_foreign_newer_or_damaged_change_nothing() {
    let (bytes, mut walls) = (with(&line(IVec2::ZERO, ivec2(3, 2))).save(), with(&[ivec2(7, 7)]));
    let before = walls.save();
    for index in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[index] ^= 2;
        let expected = if index < 8 { "did not come from save_state" } else { "damaged" };
        assert!(
            walls.load(&flipped).unwrap_err().to_string().contains(expected) && walls.load(&bytes[..index]).is_err()
        );
        assert_eq!(walls.save(), before);
        // With a sum that fits, it may be taken, and must then be usable.
        let end = flipped.len() - 4;
        let sum = crc32fast::hash(&flipped[..end]);
        flipped[end..].copy_from_slice(&sum.to_le_bytes());
        assert!(index != 8 || walls.load(&flipped).unwrap_err().to_string().contains("a newer Strewn"));
        let mut other = Walls::default();
        if other.load(&flipped).is_ok() {
            assert!(other.tiles().all(|tile| other.appearance(tile).is_some() && other.health(tile).is_some()));
        }
    }
    assert_eq!(crc32fast::hash(&bytes[..bytes.len() - 4]), 3_564_391_074, "the format has changed");
}

proptest! {
    #![proptest_config(cases(30))]

    #[test]
    fn joins_are_mutual_slopes_meet_edits_are_local_and_saves_are_whole(seed: u64) {
        let (mut walls, area) = (Walls::default(), Block { corner: IVec2::splat(-2), side: 16 });
        for roll in (0..50).map(|edit| Hash::new(seed).with(edit)) {
            let [tile, other] = [1, 2].map(|own| ivec2(roll.at(own, 0).index(9) as i32, roll.at(own, 1).index(9) as i32));
            let (owner, before) = (player(i64::from(roll.with(3).index(4) == 0)), walls.clone());
            match roll.index(8) {
                0 | 1 => _ = walls.add_walls(&line(tile, other), owner, FINISHED).unwrap(),
                2 => _ = walls.add_gate(tile, other.x % 2 == 0, owner, 500).unwrap(),
                3 => _ = walls.set_progress(tile, other.x as u16 * 150),
                4 => walls.set_tier(owner, i64::from(other.x % 3 + 1)).unwrap(),
                5 => _ = walls.set_mode(tile, Mode::Locked),
                own => _ = walls.remove(tile, own == 6),
            }
            let touched: BTreeSet<_> = walls.take_changed().into_iter().flat_map(|tile| Block { corner: tile - Walls::INFLUENCE, side: Walls::INFLUENCE * 2 + 1 }.tiles()).map(|own| own.to_array()).collect();
            let mut copy = before.clone();
            copy.load(&walls.save()).unwrap();
            for tile in area.tiles() {
                let appearance = walls.appearance(tile);
                let is_upgraded = walls.tier(owner) != before.tier(owner) && walls.structure(tile).is_some_and(|own| own.owner == owner);
                prop_assert!(touched.contains(&tile.to_array()) || is_upgraded || appearance == before.appearance(tile));
                prop_assert_eq!((copy.appearance(tile), copy.barrier(tile)), (appearance, walls.barrier(tile)));
                for (side, own) in (0..4).zip(appearance.iter().cycle()).filter(|(side, own)| own.mask & 1 << side != 0) {
                    let (next, end) = (walls.appearance(tile + SIDES[side]).unwrap(), usize::from(side == 1 || side == 2));
                    prop_assert!(next.mask & 1 << ((side + 2) % 4) != 0 && next.structure.owner == own.structure.owner);
                    let slopes = [own, &next].iter().any(|own| own.height_samples[0] != own.height_samples[1]);
                    let middle = |[a, b]: [IVec2; 2]| a + b;
                    prop_assert!(!slopes || middle(own.height_samples[end]) == middle(next.height_samples[1 - end]));
                }
            }
        }
    }
}
