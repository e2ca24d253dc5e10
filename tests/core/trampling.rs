//! Flattened plants and tracks in snow.

use glam::DVec2;
use proptest::prelude::*;
use strewn_ground::trampling::{Stamp, TEXEL, Trampling, WINDOW};

/// The texel at `offset` metres from the corner of a block that a camera is on.
fn texel(map: &Trampling, offset: DVec2) -> [u8; 4] {
    let at = (offset / TEXEL + WINDOW as f64 / 2.0).as_uvec2();
    map.texels().as_chunks().0[(1 + at.y as usize) * WINDOW + at.x as usize]
}

fn stamp(at: DVec2) -> Stamp {
    Stamp { at, radius: 0.5, rise_time: 2.0 }
}

proptest! {
    #![proptest_config(crate::cases(8))]

    #[test]
    fn plants_lean_away_and_rise_in_their_time_at_any_frame_rate(x in -20.0..20.0, z in -20.0..20.0, rate in 10..400_usize) {
        let (mut map, at, camera) = (Trampling::default(), DVec2::new(x, z), [DVec2::ONE]);
        prop_assert!(map.advance(0.0, &[stamp(at)], &camera, false));
        let [middle, east, far] = [0.0, 0.5, 1.2].map(|along| texel(&map, at + DVec2::X * along));
        prop_assert!(middle[2] == 255 && middle[3] == 0 && east[0] > 235 && east[2] > 20 && far[2] == 0);
        let mut wait = |seconds: usize| {
            (0..rate * seconds).for_each(|_| _ = map.advance(1.0 / rate as f32, &[], &camera, false));
            (texel(&map, at)[2], map.is_empty())
        };
        prop_assert!(wait(1).0.abs_diff(128) <= 2);
        prop_assert_eq!(wait(2), (0, true));
        prop_assert!(!map.advance(0.1, &[], &[DVec2::splat(500.0)], false));
    }
}

#[test]
fn tracks_stay_while_the_camera_is_away_until_the_snow_melts() {
    let (mut map, near, far) = (Trampling::default(), [DVec2::ONE], [DVec2::splat(900.0)]);
    map.advance(0.0, &[stamp(DVec2::ONE)], &far, true);
    map.advance(1000.0, &[], &near, true);
    assert_eq!(texel(&map, DVec2::ONE)[2..], [0, 255]);
    assert!(map.advance(0.1, &[], &near, false) && map.is_empty());
}

#[test]
fn the_texture_has_one_size_for_any_number_of_tramplers_and_old_tracks_go() {
    let (mut map, camera) = (Trampling::default(), [DVec2::ONE]);
    map.advance(0.0, &[stamp(DVec2::ONE)], &camera, true);
    let size = map.texels().len();
    for step in 1..200 {
        let stamps: Vec<_> = (0..64).map(|lane| stamp(DVec2::new(lane.into(), step.into()) * 9.0)).collect();
        map.advance(1.0, &stamps, &camera, true);
    }
    assert_eq!((map.texels().len(), texel(&map, DVec2::ONE)[3]), (size, 0));
}
