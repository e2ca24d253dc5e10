//! Dressing is the same for each player, and changes nothing of how a map plays.

use glam::{IVec2, ivec2};
use proptest::prelude::*;
use strewn_geometry::{Hash, Noise};
use strewn_tiles::{Choice, Dressing, Grid, Moves, Symmetry};

use crate::cases;

/// Lakes, a river with a bridge, a plateau, and a start and two mines for each player.
fn generated(seed: u64, symmetry: Symmetry, side: i32, moves: Moves) -> Dressing {
    let size = ivec2(side, if symmetry.needs_a_square() { side } else { side + 7 });
    let (noise, images) = (Noise::new(Hash::new(seed)), |tile| symmetry.images(tile, size));
    let own = [ivec2(5, 9), ivec2(11, 4), ivec2(4 + Hash::new(seed).index(6) as i32, 17)];
    let landmarks: Vec<IVec2> = own.into_iter().flat_map(images).collect();
    let is_near = |tile: IVec2, places: &[IVec2]| places.iter().any(|&own| (own - tile).abs().max_element() <= 2);
    let is_river = |tile| images(tile).any(|own| own.y == 13 && own.x < 15);
    let is_bridge = |tile| images(tile).any(|own| own.y == 13 && (7..9).contains(&own.x));
    let is_lake = |tile| images(tile).any(|own| noise.fractal(own.as_dvec2() / 7.0, 2) > 0.5);
    let is_high = |tile: IVec2| (tile * 2 + 1 - size).abs().max_element() < 12;
    let is_ramp = |tile: IVec2| {
        (11..=14).contains(&(tile * 2 + 1 - size).abs().max_element()) && (tile * 2 + 1 - size).abs().min_element() < 4
    };
    let choices = [(1, true), (2, true), (3, true), (1, false)];
    Dressing {
        open: Grid::new(size, |tile| is_near(tile, &landmarks) || is_bridge(tile) || !is_river(tile) && !is_lake(tile)),
        keep_out: Grid::new(size, |tile| is_near(tile, &landmarks) || is_bridge(tile) || is_ramp(tile)),
        heights: Grid::new(size, |tile| f32::from(is_high(tile))),
        landmarks,
        moves,
        symmetry,
        seed,
        density: 0.5,
        choices: choices.map(|(side, blocks)| Choice { side, blocks, weight: 1.0 }).into(),
    }
}

/// By relaxing every tile until nothing changes, which shares nothing with the search that it checks.
fn distances(start: IVec2, open: &Grid<bool>, moves: Moves) -> Grid<f64> {
    let mut all = Grid::new(open.size(), |tile| if tile == start { 0.0 } else { f64::INFINITY });
    let steps = (0..9).map(|index| ivec2(index % 3, index / 3) - 1);
    let steps: Vec<IVec2> = steps.filter(|step| moves == Moves::Eight || step.length_squared() == 1).collect();
    let mut changed = vec![start];
    while !changed.is_empty() {
        for (tile, &step) in
            std::mem::take(&mut changed).into_iter().flat_map(|tile| steps.iter().map(move |step| (tile, step)))
        {
            let is_open = [step, step.with_x(0), step.with_y(0)].iter().all(|&own| open.get(tile + own) == Some(true));
            let gone = all.get(tile).unwrap() + step.as_dvec2().length();
            if is_open && gone < all.get(tile + step).unwrap() - 1e-9 {
                all.set(tile + step, gone);
                changed.push(tile + step);
            }
        }
    }
    all
}

proptest! {
    #![proptest_config(cases(36))]

    #[test]
    fn on_maps_for_two_and_four_it_is_symmetric_keeps_out_and_lengthens_no_path(
        seed in 0..1000_u64,
        symmetry in prop::sample::select(&Symmetry::ALL[1..]),
        side in 44..52,
        moves in prop::sample::select(&[Moves::Eight, Moves::Four][..]),
    ) {
        let map = generated(seed, symmetry, side, moves);
        let (size, props) = (map.open.size(), map.dress().unwrap());
        let blocked = map.blocking(&props);
        prop_assert!(blocked.values().iter().filter(|&&own| own).count() >= 20);
        for tile in blocked.tiles() {
            prop_assert!(symmetry.images(tile, size).all(|image| blocked.get(image) == blocked.get(tile)));
        }
        let mut taken = Grid::new(size, |_| false);
        for (own, tile) in props.iter().flat_map(|own| own.block.tiles().map(move |tile| (own, tile))) {
            prop_assert_eq!([map.open.get(tile), map.keep_out.get(tile), taken.get(tile)], [true, false, false].map(Some));
            prop_assert_eq!(map.heights.get(tile), map.heights.get(own.block.corner));
            taken.set(tile, true);
        }
        let open = Grid::new(size, |tile| map.open.get(tile) == Some(true) && blocked.get(tile) == Some(false));
        for &start in &map.landmarks {
            let [before, after] = [&map.open, &open].map(|open| distances(start, open, moves));
            for &end in &map.landmarks {
                let [before, after] = [&before, &after].map(|own| own.get(end).unwrap());
                prop_assert!(before == after || (before - after).abs() < 1e-6, "{} became {}", before, after);
            }
            let is_shut_off = |tile| open.get(tile) == Some(true) && after.get(tile) == Some(f64::INFINITY) && before.get(tile) < after.get(tile);
            prop_assert!(!open.tiles().any(is_shut_off));
        }
    }
}

#[test]
fn each_symmetry_gives_the_images_that_it_names() {
    let images = |symmetry: Symmetry| {
        symmetry.images(ivec2(1, 2), ivec2(10, 10)).skip(1).map(|own| own.to_array()).collect::<Vec<_>>()
    };
    assert_eq!(
        Symmetry::ALL.map(images),
        [
            vec![],
            vec![[8, 2]],
            vec![[1, 7]],
            vec![[8, 2], [1, 7], [8, 7]],
            vec![[2, 1]],
            vec![[8, 7]],
            vec![[7, 1], [8, 7], [2, 8]]
        ]
    );
}

#[test]
fn the_golden_digest_of_a_dressing_holds() {
    let map = generated(4, Symmetry::QuarterTurns, 48, Moves::Eight);
    let props = map.dress().unwrap();
    assert_ne!(Dressing { seed: 5, ..map }.dress().unwrap(), props);
    let each = props.iter().flat_map(|own| [own.block.corner, own.facing, ivec2(own.choice as i32, 0)]);
    assert_eq!(each.fold(Hash::new(0), |all, own| all.at(own.x, own.y)).bits(), 2_281_720_661_503_391_111);
}

#[test]
fn a_map_that_cannot_be_dressed_says_why() {
    let map = generated(4, Symmetry::MirrorX, 48, Moves::Eight);
    let error = |map: Dressing| map.dress().unwrap_err().to_string();
    assert!(error(Dressing { symmetry: Symmetry::QuarterTurns, ..map.clone() }).contains("square"));
    assert!(
        error(Dressing { landmarks: vec![ivec2(-1, 3)], ..map.clone() }).contains("[-1, 3] is blocked or off the map")
    );
    assert!(error(Dressing { density: f32::NAN, ..map.clone() }).contains("density"));
    assert_eq!(Dressing { choices: Vec::new(), ..map }.dress().unwrap(), []);
}
