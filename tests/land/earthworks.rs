//! Roads, rivers, lakes and pads: the ground that they make, and what an edit costs.

use std::sync::Arc;

use glam::{DVec2, UVec2, Vec2, dvec2};
use strewn_geometry::{Hash, Rect};
use strewn_scatter::terrain::earthworks::{
    Crossing, Design, DesignError, Earthworks, Pad, PadKind, RoadStyle, Shaper, Work,
};
use strewn_scatter::terrain::{Layout, Revision, Source, TILE_SIDE, Terrain, Tile};

struct Formula(Layout, fn(DVec2) -> f64);

impl Source for Formula {
    fn tile(&self, first: UVec2) -> Tile {
        let step = self.0.extent.size() / self.0.quads.as_dvec2();
        let vertex = |index: usize| first + UVec2::new((index % TILE_SIDE) as u32, (index / TILE_SIDE) as u32);
        let height = |index| self.1(self.0.extent.min + vertex(index).as_dvec2() * step) as f32;
        Tile::new(&(0..TILE_SIDE * TILE_SIDE).map(height).collect::<Vec<_>>(), [])
    }
}

/// Ground within `reach` of the origin, with a vertex every `step` metres.
pub fn terrain_of(reach: f64, step: f64, height: fn(DVec2) -> f64) -> Arc<Terrain> {
    let layout = Layout::covering(Rect::around(DVec2::ZERO, reach), step).unwrap();
    Arc::new(Terrain::of_source(layout.clone(), Arc::new(Formula(layout, height))))
}

/// Falls toward +x, rises toward +z, and has bumps.
fn hillside(at: DVec2) -> f64 {
    100.0 - 0.04 * at.x + 0.25 * at.y + 0.8 * libm::sin(at.x / 2.3) * libm::cos(at.y / 3.1)
}

fn rolling(at: DVec2) -> f64 {
    100.0 - 0.03 * at.x + 1.5 * libm::sin(at.x / 17.0) + 0.0004 * at.y * at.y
}

fn road(points: &[DVec2]) -> Design {
    Design::Road(Design::straight(points), RoadStyle { width: 4.0, ..Default::default() })
}

fn river(points: &[DVec2]) -> Design {
    Design::River(Design::straight(points), 6.0)
}

fn pad(at: DVec2, height: f32, kind: PadKind) -> Design {
    Design::Pad(Pad { at, axis: dvec2(0.8, 0.6), size: Vec2::new(12.0, 8.0), height, bank: 6.0, kind })
}

fn works_of(designs: &[Design]) -> Earthworks {
    let mut works = Earthworks::default();
    for design in designs {
        design.check().unwrap();
        Work::default().update(Some(design), &mut works);
    }
    works
}

pub fn shaped(terrain: &Arc<Terrain>, designs: &[Design]) -> Arc<Terrain> {
    Shaper::default().shape(terrain, &works_of(designs), true)
}

fn grid(reach: i32, step: f64) -> impl Iterator<Item = DVec2> {
    (-reach..=reach).flat_map(move |z| (-reach..=reach).map(move |x| dvec2(x.into(), z.into()) * step + 0.3))
}

fn digest(terrain: &Terrain) -> u64 {
    let sample = |at| {
        let edges = terrain.nearby(at).map(|near| (near.road(at), near.water(at), near.pad(at)));
        format!("{:?}", (terrain.height(at), edges.filter(|edges| *edges != (None, None, None))))
    };
    grid(60, 2.7).flat_map(|at| sample(at).into_bytes()).fold(Hash::new(0), |all, byte| all.with(byte.into())).bits()
}

fn valley_designs() -> Vec<Design> {
    let square = [dvec2(60.0, 60.0), dvec2(100.0, 60.0), dvec2(100.0, 90.0), dvec2(60.0, 90.0)];
    vec![
        river(&[dvec2(-140.0, 0.0), dvec2(0.0, 5.0), dvec2(140.0, 0.0)]),
        road(&[dvec2(10.0, -120.0), dvec2(0.0, 120.0)]),
        road(&[dvec2(-100.0, 50.0), dvec2(3.0, 40.0)]),
        pad(dvec2(-100.0, 50.0), 105.0, PadKind::Level),
        Design::Lake(Design::straight(&square)),
    ]
}

#[test]
fn a_road_is_level_across_and_smooth_along_on_any_resolution() {
    for step in [0.5, 1.0, 4.0, 30.0] {
        let base = terrain_of(200.0, step, hillside);
        let terrain = shaped(&base, &[road(&[dvec2(-150.0, -20.0), dvec2(150.0, 25.0)])]);
        let along = dvec2(300.0, 45.0).normalize();
        let height =
            |metres: f64, side: f64| terrain.height(dvec2(0.0, 2.5) + along * metres + along.perp() * side).unwrap();
        for metres in (-120..120).map(f64::from) {
            let [left, middle, right] = [-1.9, 0.0, 1.9].map(|side| height(metres, side));
            assert!(
                (left - middle).abs().max((right - middle).abs()) < 0.04,
                "{step} {metres}: {left} {middle} {right}"
            );
            let bend = height(metres - 1.0, 0.0) + height(metres + 1.0, 0.0) - 2.0 * middle;
            assert!(bend.abs() < 0.02, "{step} {metres}: {bend}");
            let past_the_bank = dvec2(0.0, 2.5) + along * metres + along.perp() * 15.5;
            assert_eq!(terrain.height(past_the_bank), base.height(past_the_bank));
        }
    }
}

#[test]
fn roads_meet_at_one_height_with_no_step() {
    let through = road(&[dvec2(-100.0, 0.0), dvec2(100.0, 0.0)]);
    let figure_of_eight =
        road(&[dvec2(-80.0, 0.0), dvec2(60.0, 0.0), dvec2(60.0, 90.0), dvec2(0.0, 90.0), dvec2(0.0, -80.0)]);
    let [side, cross] = [0.0, -80.0].map(|end| road(&[dvec2(0.0, 80.0), dvec2(0.0, end)]));
    for designs in [vec![through.clone(), side], vec![through, cross], vec![figure_of_eight]] {
        let terrain = shaped(&terrain_of(200.0, 4.0, hillside), &designs);
        for across in (-30..30).map(|step| f64::from(step) / 10.0) {
            let height = |z: f64| terrain.height(dvec2(across, z)).unwrap();
            assert!((height(-1.9) - height(1.9)).abs() < 0.3, "the road tilts at {across}");
        }
        assert!((0..60).all(|z| terrain.spot(dvec2(0.3, f64::from(z) / 2.0)).unwrap().slope_degrees() < 22.0));
    }
}

#[test]
fn water_runs_downhill_in_its_bed_whichever_way_it_is_drawn() {
    let ends = [dvec2(-150.0, 0.0), dvec2(150.0, 0.0)];
    for points in [ends, [ends[1], ends[0]]] {
        let terrain = shaped(&terrain_of(200.0, 4.0, hillside), &[river(&points)]);
        let water = |at: DVec2| terrain.nearby(at).unwrap().water(at).unwrap();
        for x in (-140..140).map(f64::from) {
            let (here, next) = (water(dvec2(x, 0.0)), water(dvec2(x + 1.0, 0.0)));
            assert!(next.level <= here.level + 1e-3 && here.flow.x > 0.99, "{x}: {here:?} {next:?}");
            assert!(terrain.height(dvec2(x, 0.0)).unwrap() < here.level - 0.5);
            for bank in [dvec2(x, -4.5), dvec2(x, 4.5)] {
                assert!(terrain.height(bank).unwrap() > water(bank).level + 0.05, "it spills at {bank}");
            }
        }
    }
}

#[test]
fn a_lake_is_level_and_holds_its_water() {
    let corners = [dvec2(-70.0, -60.0), dvec2(70.0, -60.0), dvec2(70.0, 60.0), dvec2(0.0, 10.0), dvec2(-70.0, 60.0)];
    let terrain = shaped(&terrain_of(200.0, 4.0, rolling), &[Design::Lake(Design::straight(&corners))]);
    let water = |at: DVec2| terrain.nearby(at).and_then(|nearby| nearby.water(at));
    let level = water(DVec2::ZERO).unwrap().level;
    for at in grid(50, 1.9) {
        let is_inside = at.x.abs() < 70.0 && at.y > -60.0 && at.y < 10.0 + at.x.abs() * 5.0 / 7.0;
        assert_eq!(water(at).is_some_and(|water| water.edge < 0.0), is_inside, "{at}");
        if let Some(water) = water(at).filter(|water| !(-1.5..1.5).contains(&water.edge) && water.edge < 2.5) {
            assert_eq!((water.level, terrain.height(at).unwrap() < level), (level, is_inside), "{at}");
        }
    }
}

#[test]
fn a_road_bridges_or_fords_a_river_and_never_dams_it() {
    let base = terrain_of(200.0, 4.0, rolling);
    let stream = river(&[dvec2(-150.0, 0.0), dvec2(150.0, 0.0)]);
    let course = Design::straight(&[dvec2(5.0, -80.0), dvec2(5.0, 80.0)]);
    for crossing in [Crossing::Bridge, Crossing::Ford] {
        let style = RoadStyle { width: 4.0, crossing, ..Default::default() };
        let terrain = shaped(&base, &[stream.clone(), Design::Road(course.clone(), style)]);
        let water = |at: DVec2| terrain.nearby(at).unwrap().water(at).unwrap().level;
        assert!((-20..30).map(|x| dvec2(x.into(), 0.0)).all(|at| terrain.height(at).unwrap() < water(at)));
        let (level, mut decks) = (
            water(dvec2(5.0, 0.0)),
            terrain.bridge_lines(&works_of(&[Design::Road(course.clone(), style)]), Rect::EVERYWHERE),
        );
        if crossing == Crossing::Ford {
            assert!(decks.is_empty() && level - terrain.height(dvec2(5.0, 0.0)).unwrap() < 0.3);
            continue;
        }
        decks.sort_by(|a, b| a.ends[0].y.total_cmp(&b.ends[0].y));
        assert!(decks.windows(2).all(|pair| pair[0].ends[1] == pair[1].ends[0]));
        for (line, end) in [(decks[0], 0), (decks[decks.len() - 1], 1)] {
            let step = terrain.height(line.ends[end]).unwrap() - line.heights[end];
            assert!(line.ends[end].y.abs() > 3.0 && step.abs() < 0.05, "{line:?} {step}");
        }
        assert!(decks.iter().all(|line| line.heights[0] > level + 1.0));
    }
}

#[test]
fn a_pad_is_level_beside_a_road_and_a_hole_has_no_ground() {
    let beside = road(&[dvec2(-60.0, 12.0), dvec2(60.0, 12.0)]);
    let designs = [pad(DVec2::ZERO, 101.5, PadKind::Level), beside, pad(dvec2(0.0, -50.0), 0.0, PadKind::Hole)];
    for step in [1.0, 4.0, 30.0] {
        let terrain = shaped(&terrain_of(200.0, step, hillside), &designs);
        for local in grid(30, 0.25) {
            let (at, past) = (dvec2(0.8, 0.6).rotate(local), (local.abs() - dvec2(6.0, 4.0)).max_element());
            assert!(past > 0.0 || (terrain.height(at).unwrap() - 101.5).abs() < 0.01, "{step} {local}");
            assert!(
                past.abs() < 1.0 || terrain.height(at - dvec2(0.0, 50.0)).is_none() == (past < 0.0),
                "{step} {local}"
            );
        }
    }
}

#[test]
fn the_ground_has_the_same_bits_in_any_order() {
    let (base, mut designs) = (terrain_of(200.0, 4.0, rolling), valley_designs());
    let first = digest(&shaped(&base, &designs));
    designs.reverse();
    assert_eq!((digest(&shaped(&base, &designs)), first), (first, 10_425_451_307_473_887_473));
}

#[test]
fn edits_give_the_ground_of_a_fresh_start_and_report_all_that_changed() {
    let base = terrain_of(200.0, 4.0, rolling);
    let (mut designs, mut works, mut shaper) = (valley_designs(), Earthworks::default(), Shaper::default());
    let mut added: Vec<Work> = designs.iter().map(|_| Work::default()).collect();
    let mut points: Vec<DVec2> = (0..30).map(|step| dvec2(10.0, f64::from(step) * 10.0 - 150.0)).collect();
    let mut last = shaper.shape(&base, &works, true);
    for round in 0..14 {
        let roll = |salt| Hash::new(round).with(salt);
        let (index, shift) = (roll(0).index(points.len()), dvec2(roll(1).between(-25.0, 25.0).into(), 2.0));
        match round % 5 {
            0 | 1 => points[index] += shift,
            2 => drop(points.remove(index)),
            3 => designs[3] = pad(points[index] + shift, 103.0, PadKind::Level),
            _ => designs[0] = river(&[dvec2(-140.0, shift.x), dvec2(140.0, 0.0)]),
        }
        designs[1] = road(&points);
        added.iter_mut().zip(&designs).for_each(|(work, design)| _ = work.update(Some(design), &mut works));
        let terrain = shaper.shape(&base, &works, true);
        assert_eq!(digest(&terrain), digest(&shaped(&base, &designs)), "round {round}");
        let Revision::Parts(areas) = terrain.changes_since(&last) else { panic!("everything changed") };
        let mut unreported = grid(80, 2.0).filter(|&at| areas.iter().all(|area| !area.contains(at)));
        assert_eq!(unreported.find(|&at| terrain.height(at) != last.height(at)), None, "round {round}");
        assert!(Arc::ptr_eq(&terrain, &shaper.shape(&base, &works, true)));
        last = terrain;
    }
    added.iter_mut().for_each(|work| _ = work.update(None, &mut works));
    assert!(works.is_empty() && digest(&shaper.shape(&base, &works, true)) == digest(&base));
}

#[test]
fn moving_a_point_of_a_long_road_costs_as_much_as_on_a_short_one() {
    let base = terrain_of(11_000.0, 4.0, rolling);
    let [short, long] = [10, 500].map(|half: i32| {
        let mut points: Vec<DVec2> = (-half..=half).map(|step| dvec2(f64::from(step) * 20.0, 0.0)).collect();
        let (mut work, mut works, mut shaper) = (Work::default(), Earthworks::default(), Shaper::default());
        work.update(Some(&road(&points)), &mut works);
        let before = shaper.shape(&base, &works, true);
        points[half as usize].y += 5.0;
        let made = work.update(Some(&road(&points)), &mut works);
        let areas = shaper.shape(&base, &works, true).changes_since(&before).areas();
        (made, areas.into_iter().reduce(Rect::union).unwrap())
    });
    assert_eq!(short, long);
    assert!(long.0 <= 10 && long.1.size().max_element() < 400.0, "{long:?}");
}

#[test]
fn supplied_ground_is_asked_for_before_it_is_sampled() {
    let layout = Layout::covering(Rect::around(DVec2::ZERO, 200.0), 0.5).unwrap();
    let expected = shaped(&terrain_of(200.0, 0.5, rolling), &valley_designs());
    for at in grid(3, 33.0).chain([dvec2(3.0, 40.0), dvec2(5.0, 5.0)]) {
        let terrain = shaped(&Arc::new(Terrain::supplied(layout.clone())), &valley_designs());
        for square in terrain.unread(Rect::around(at, 0.0)).collect::<Vec<_>>() {
            let height = move |index| rolling(square.place(index % TILE_SIDE, index / TILE_SIDE)) as f32;
            terrain.supply(
                square,
                Box::new(move || Tile::new(&Vec::from_iter((0..TILE_SIDE * TILE_SIDE).map(height)), [])),
            );
        }
        assert_eq!(terrain.height(at), expected.height(at));
    }
}

#[test]
fn bad_curves_are_refused_or_harmless() {
    let line = |to: DVec2| [DVec2::ZERO, to];
    assert!(matches!(road(&[DVec2::ONE]).check(), Err(DesignError::NoLength)));
    assert!(matches!(river(&line(DVec2::ZERO)).check(), Err(DesignError::NoLength)));
    for to in [DVec2::NAN, DVec2::INFINITY, dvec2(2e5, 0.0)] {
        assert!(matches!(road(&line(to)).check(), Err(DesignError::OutOfRange(_))), "{to}");
    }
    let base = terrain_of(200.0, 4.0, hillside);
    let scribble = |seed| -> Vec<DVec2> {
        let roll = |step, axis| f64::from(Hash::new(seed).at(step, axis).between(-1.0, 1.0));
        (0..12)
            .map(|step| dvec2(roll(step / 2, 0), roll(step, 1)) * [1e-6, 0.5, 40.0, 900.0][seed as usize % 4])
            .collect()
    };
    for points in (0..8).map(scribble) {
        let terrain =
            shaped(&base, &[road(&points), river(&points[2..]), Design::Lake(Design::straight(&points[5..]))]);
        assert!(grid(25, 10.0).all(|at| terrain.height(at).is_some_and(|height| (0.0..200.0).contains(&height))));
    }
}
