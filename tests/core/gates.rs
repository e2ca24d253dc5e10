//! Gates open for friends on whole ticks, and never close on anything.

use glam::{IVec2, ivec2};
use proptest::prelude::*;
use strewn_geometry::Hash;
use strewn_tiles::paths::Barrier;
use strewn_tiles::walls::{FINISHED, Mode, Unit, Walls};

use crate::cases;
use crate::paths::player;

/// Its doorway is (1, 0) and (2, 0).
fn gated() -> Walls {
    let mut walls = Walls::default();
    assert!(walls.add_gate(IVec2::ZERO, false, player(0), FINISHED).unwrap());
    walls.alliances.set(player(0), player(1), true);
    walls
}

/// Its swing after each of that many ticks.
fn swings(walls: &mut Walls, units: &[(i32, i32, i64)], ticks: usize) -> Vec<u8> {
    let unit = |&(x, z, who): &(i32, i32, i64)| Unit { tile: ivec2(x, z), player: (who >= 0).then(|| player(who)) };
    let tick = |_| {
        walls.tick(units.iter().map(unit).collect());
        walls.gate(IVec2::ZERO).unwrap().swing
    };
    (0..ticks).map(tick).collect()
}

#[test]
fn it_opens_in_twelve_ticks_for_a_friend_within_two_tiles_and_closes_a_second_after() {
    for (unit, opens) in [
        ((1, 2, 0), true),
        ((4, -2, 1), true),
        ((-1, 1, 0), true),
        ((1, 3, 0), false),
        ((5, 0, 0), false),
        ((-2, 0, 0), false),
        ((1, 1, 2), false),
        ((1, 0, -1), false),
    ] {
        let expected: Vec<u8> = (1..=12).map(|swing| swing * u8::from(opens)).collect();
        assert_eq!(swings(&mut gated(), &[(90, 0, 0), unit, (-90, 0, 0)], 12), expected, "{unit:?}");
    }
    let mut walls = gated();
    swings(&mut walls, &[(1, 1, 0)], 11);
    assert_eq!(walls.barrier(ivec2(2, 0)), Barrier::ClosedDoor(player(0)));
    swings(&mut walls, &[(1, 1, 0)], 1);
    assert_eq!(
        [0, 1, 2, 3, 4].map(|x| walls.barrier(ivec2(x, 0))),
        [Barrier::Wall, Barrier::OpenDoor, Barrier::OpenDoor, Barrier::Wall, Barrier::None]
    );
    assert_eq!(swings(&mut walls, &[], 32), [vec![12; 20], (0..12).rev().collect()].concat());
}

#[test]
fn a_locked_or_unfinished_gate_is_a_wall_and_one_held_open_stays_so() {
    let mut walls = gated();
    walls.set_progress(IVec2::ZERO, FINISHED - 1);
    assert_eq!((swings(&mut walls, &[(1, 1, 0)], 3), walls.barrier(IVec2::X)), (vec![0; 3], Barrier::Wall));
    walls.set_progress(ivec2(3, 0), FINISHED);
    walls.set_mode(IVec2::X, Mode::Locked);
    assert_eq!((swings(&mut walls, &[(1, 1, 0)], 3), walls.barrier(IVec2::X)), (vec![0; 3], Barrier::Wall));
    walls.set_mode(IVec2::X, Mode::HeldOpen);
    assert_eq!(swings(&mut walls, &[], 99)[11..], [12; 88]);
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn it_never_closes_on_anything_reports_each_change_and_resumes_from_a_save(seed: u64) {
        let (mut walls, mut copy, mut told) = (gated(), Walls::default(), Barrier::None);
        copy.load(&walls.save()).unwrap();
        for tick in 0..400 {
            let (roll, before) = (Hash::new(seed).with(tick / 9), walls.gate(IVec2::ZERO).unwrap().swing);
            let unit = (roll.with(1).index(6) as i32 - 1, roll.with(2).index(6) as i32 - 1, roll.with(3).index(4) as i64 - 1);
            let after = [&mut walls, &mut copy].map(|own| {
                if tick % 45 == 0 {
                    own.set_mode(IVec2::ZERO, Mode::ALL[roll.index(3)]);
                }
                swings(own, &[unit], 1)[0]
            });
            prop_assert!(after[0] >= before || !matches!(unit, (1 | 2, 0, _)));
            told = if walls.take_changed().contains(&IVec2::X) { walls.barrier(IVec2::X) } else { told };
            prop_assert_eq!((after[1], told), (after[0], walls.barrier(IVec2::X)));
            copy.load(&copy.save()).unwrap();
        }
    }
}
