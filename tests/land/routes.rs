//! Routes for roads.

use glam::{DVec2, dvec2};
use strewn_geometry::Rect;
use strewn_land::route::{Route, RouteError};
use strewn_runtime::Cancel;
use strewn_scatter::terrain::Terrain;
use strewn_scatter::terrain::earthworks::{Design, RoadStyle};

use crate::earthworks::{shaped, terrain_of};

fn route(terrain: &Terrain, ends: [DVec2; 2]) -> Result<(Design, Vec<DVec2>), RouteError> {
    let curve = Route::new(ends, 9.0)?.find(terrain, &Cancel::default())?;
    let road = Design::Road(curve, RoadStyle { width: 4.0, ..Default::default() });
    let line = road.centre_lines(Rect::EVERYWHERE).concat();
    assert_eq!([line[0], line[line.len() - 1]], ends);
    Ok((road, line))
}

fn length(line: &[DVec2]) -> f64 {
    line.windows(2).map(|ends| ends[0].distance(ends[1])).sum()
}

#[test]
fn it_goes_straight_on_level_ground_and_winds_up_a_slope() {
    let ends = [dvec2(-150.0, 3.0), dvec2(150.0, 40.0)];
    assert!(length(&route(&terrain_of(900.0, 4.0, |_| 0.0), ends).unwrap().1) < 310.0);
    let slope = terrain_of(900.0, 4.0, |at| at.x * 0.35);
    let (road, line) = route(&slope, ends).unwrap();
    let terrain = shaped(&slope, &[road]);
    let grade =
        |ends: &[DVec2]| f64::from(terrain.height(ends[5]).unwrap() - terrain.height(ends[0]).unwrap()) / length(ends);
    let turns = line.windows(12).filter(|own| (own[1].y - own[0].y) * (own[11].y - own[10].y) < 0.0).count();
    assert!(turns >= 1 && 105.0 / length(&line) < 0.16, "{turns} {}", length(&line));
    let steepest = line.windows(6).map(grade).fold(0.0, f64::max);
    assert!(steepest < 0.27, "{steepest}");
}

#[test]
fn it_goes_round_a_lake_and_straight_over_a_river() {
    let shore = [dvec2(-60.0, -90.0), dvec2(60.0, -90.0), dvec2(60.0, 90.0), dvec2(-60.0, 90.0)];
    let river = Design::River(Design::straight(&[dvec2(130.0, -800.0), dvec2(130.0, 800.0)]), 8.0);
    let terrain = shaped(&terrain_of(900.0, 4.0, |_| 0.0), &[Design::Lake(Design::straight(&shore)), river]);
    let (_, line) = route(&terrain, [dvec2(-200.0, 0.0), dvec2(200.0, 0.0)]).unwrap();
    let is_wet = |at: &&DVec2| terrain.nearby(**at).and_then(|own| own.water(**at)).is_some_and(|own| own.edge < 0.0);
    let wet: Vec<_> = line.iter().filter(is_wet).collect();
    assert!((3..=6).contains(&wet.len()) && wet.iter().all(|at| at.x > 120.0), "{wet:?}");
}

#[test]
fn bad_ends_are_refused() {
    let terrain = terrain_of(300.0, 4.0, |at| if at.x.abs() < 20.0 { f64::NAN } else { 0.0 });
    let from = dvec2(-100.0, 0.0);
    assert!(matches!(route(&terrain, [from, -from]), Err(RouteError::Blocked)));
    assert!(matches!(route(&terrain, [from, DVec2::ZERO]), Err(RouteError::NoGround(_))));
    for to in [from, DVec2::NAN, from * 1e4] {
        assert!(matches!(route(&terrain, [from, to]), Err(RouteError::OutOfRange(_))));
    }
    assert!(route(&terrain, [from, from + 1.0]).is_ok());
}
