//! Settlements: nothing overlaps, every door can be reached, and bad ground does no harm.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec2, IVec2, Vec3Swizzles};
use strewn_geometry::{Hash, Recipe};
use strewn_kits::prop::fence::Style;
use strewn_kits::prop::{Prop, Registry};
use strewn_land::settlement::{Kind, Lane, Pad, Plan, Settings, Site, limits, plan};

/// The radius of the walker, and the side of a cell of the flood fill.
const WALKER: f64 = 0.4;
const CELL: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Land {
    Flat,
    Hills,
    Coast,
    /// Hills with a river and a hole.
    Broken,
    /// Hills with a road through them, and another that ends in the middle.
    Roads,
}

impl Land {
    fn height(self, at: DVec2) -> Option<f32> {
        let hills = 2.2 * libm::sin(at.x / 23.0) * libm::cos(at.y / 31.0 + 1.0) + at.x * 0.04;
        match self {
            Self::Flat => Some(3.0),
            Self::Coast => Some((at.y + 22.0 + 5.0 * libm::sin(at.x / 19.0)) as f32 * 0.11),
            Self::Broken if at.distance(DVec2::new(-14.0, 12.0)) < 7.0 => None,
            _ => Some(hills as f32),
        }
    }

    fn water(self, at: DVec2) -> Option<f32> {
        match self {
            Self::Coast => (self.height(at)? < 0.0).then_some(0.0),
            Self::Broken => {
                ((at.x - 17.0 - 6.0 * libm::sin(at.y / 15.0)).abs() < 3.0).then_some(self.height(at)? + 0.5)
            }
            _ => None,
        }
    }

    fn roads(self) -> Vec<Vec<DVec2>> {
        let through =
            (-80..=80).map(|step| f64::from(step) * 5.0).map(|x| DVec2::new(x, 19.0 + 6.0 * libm::sin(x / 30.0)));
        if self == Self::Roads {
            vec![through.collect(), vec![DVec2::new(-3000.0, -9000.0), DVec2::ZERO]]
        } else {
            Vec::new()
        }
    }

    fn plan(self, kind: Kind, seed: u64, radius: f64) -> Plan {
        let checked = |at: DVec2| {
            assert!(at.length() <= radius + limits::MARGIN, "sampled {at}");
            at
        };
        let (height, water_level) = (|at| self.height(checked(at)), |at| self.water(checked(at)));
        plan(
            &Settings { kind, seed, radius },
            &Site { height: &height, water_level: &water_level, roads: &self.roads() },
        )
    }
}

/// Runs `check` on each kind, land and size, with a seed of its own.
fn each_plan(check: impl Fn(&Plan, Land, &str)) {
    let mut seed = 0;
    for kind in Kind::ALL {
        for land in [Land::Flat, Land::Hills, Land::Coast, Land::Broken, Land::Roads] {
            for radius in [10.0, 30.0, 60.0] {
                seed += 1;
                check(&land.plan(kind, seed, radius), land, &format!("{kind:?} {land:?} {seed} {radius}"));
            }
        }
    }
}

fn turned(local: DVec2, turn: f32) -> DVec2 {
    let (sin, cos) = libm::sincos(turn.into());
    DVec2::new(local.x * cos + local.y * sin, local.y * cos - local.x * sin)
}

fn distance_to_segment(at: DVec2, [from, to]: [DVec2; 2]) -> f64 {
    at.distance(from.lerp(to, ((at - from).dot(to - from) / from.distance_squared(to).max(1e-12)).clamp(0.0, 1.0)))
}

/// The cells within `reach` of a segment.
fn cells_near(segment: [DVec2; 2], reach: f64) -> impl Iterator<Item = [i32; 2]> {
    let [min, max] = [segment[0].min(segment[1]) - reach, segment[0].max(segment[1]) + reach].map(cell);
    let all = (min.y..=max.y).flat_map(move |z| (min.x..=max.x).map(move |x| IVec2::new(x, z)));
    all.filter(move |own| distance_to_segment(own.as_dvec2() * CELL, segment) <= reach).map(Into::into)
}

fn cell(at: DVec2) -> IVec2 {
    (at / CELL).round().as_ivec2()
}

/// An obstacle seen from above: a name, the edges of its collision below head height, and their half width.
type Obstacle = (&'static str, Vec<[DVec2; 2]>, f64);

fn obstacles(plan: &Plan) -> Vec<Obstacle> {
    let mut known = BTreeMap::new();
    let edges = |piece: &str, seed: i64| {
        let prop = Prop { seed, ..Prop::new(Registry::get().named(piece).unwrap().design.clone()) };
        let low = prop.shapes().into_iter().filter(|shape| shape.corners().iter().any(|at| at.y < 1.8));
        let edges = low.flat_map(|shape| shape.faces()).flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
        let edges = edges.map(|edge| edge.map(|at| (at.xz() * 100.0).as_ivec2().to_array())).filter(|[a, b]| a < b);
        BTreeSet::from_iter(edges)
    };
    let props = plan.pieces.iter().filter(|own| own.piece != "jetty").map(|own| {
        let local = known.entry((own.piece, own.seed)).or_insert_with(|| edges(own.piece, own.seed));
        let place = |at: [i32; 2]| own.at + turned(IVec2::from(at).as_dvec2() / 100.0, own.turn);
        (own.piece, local.iter().map(|edge| edge.map(place)).collect(), 0.0)
    });
    let fences = plan.fences.iter().map(|own| {
        Style::named(own.style).unwrap();
        (own.style, own.points.windows(2).map(|pair| [pair[0], pair[1]]).collect(), 0.35)
    });
    props.chain(fences).collect()
}

/// The lane's Catmull-Rom curve, as short segments.
fn curve(lane: &Lane) -> Vec<[DVec2; 2]> {
    let point = |step: usize| {
        let [a, b, c, d] = [0, 1, 2, 3].map(|own| lane.points[(step / 3 + own).clamp(1, lane.points.len()) - 1]);
        let t = (step % 3) as f64 / 3.0;
        b + ((c - a) + ((2.0 * a - 5.0 * b + 4.0 * c - d) + (3.0 * (b - c) + d - a) * t) * t) * t / 2.0
    };
    (0..(lane.points.len() - 1) * 3).map(|step| [point(step), point(step + 1)]).collect()
}

#[test]
fn nothing_overlaps_or_stands_on_a_lane_or_a_road() {
    each_plan(|plan, land, name| {
        let mut owners = BTreeMap::new();
        for (number, (piece, edges, reach)) in obstacles(plan).into_iter().enumerate() {
            for own in edges.into_iter().flat_map(|edge| cells_near(edge, reach.max(0.05))) {
                let other = *owners.entry(own).or_insert((number, piece));
                assert_eq!(other, (number, piece), "{name}: they overlap");
            }
        }
        let lanes = plan.lanes.iter().flat_map(|lane| curve(lane).into_iter().map(|own| (own, f64::from(lane.width))));
        let roads = land.roads().concat();
        let roads = roads.windows(2).map(|own| [own[0], own[1]]).filter(|own| own[1].length() < 100.0);
        let roads = roads.map(|[from, to]| ([to + (from - to).clamp_length_max(90.0), to], 4.0));
        for own in lanes.chain(roads).flat_map(|(segment, width)| cells_near(segment, width / 2.0)) {
            assert_eq!(owners.get(&own), None, "{name}: it is on a street at {own:?}");
        }
    });
}

#[test]
fn a_walker_reaches_every_door_from_an_entrance() {
    each_plan(|plan, land, name| {
        const HALF: i32 = 320;
        let index =
            |at: IVec2| (at.abs().max_element() < HALF).then(|| ((at.y + HALF) * 2 * HALF + at.x + HALF) as usize);
        let (mut is_shut, mut is_reached) =
            (vec![false; (4 * HALF * HALF) as usize], vec![false; (4 * HALF * HALF) as usize]);
        for (_, edges, reach) in obstacles(plan) {
            let cells = edges.into_iter().flat_map(|edge| cells_near(edge, reach + WALKER));
            cells.filter_map(|own| index(own.into())).for_each(|own| is_shut[own] = true);
        }
        let mut open: Vec<IVec2> = plan.entrances.iter().map(|&at| cell(at)).collect();
        while let Some(at) = open.pop() {
            let Some(own) = index(at).filter(|&own| !std::mem::replace(&mut is_shut[own], true)) else { continue };
            let point = at.as_dvec2() * CELL;
            if !matches!(land, Land::Coast | Land::Broken)
                || land.height(point).is_some() && land.water(point).is_none()
            {
                is_reached[own] = true;
                open.extend([IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| at + step));
            }
        }
        assert!(!plan.doors.is_empty() || land == Land::Broken, "{name} is empty");
        for &door in &plan.doors {
            assert!(is_reached[index(cell(door)).unwrap()], "{name}: the door at {door} is shut off");
        }
    });
}

#[test]
fn on_a_slope_a_bale_lies_along_the_ground_and_a_post_stands_upright() {
    let height = |at: DVec2| at.x as f32 * 0.12;
    let site = Site { height: &|at| Some(height(at)), water_level: &|_| None, roads: &[] };
    let plan = plan(&Settings { kind: Kind::Village, seed: 1, radius: 60.0 }, &site);
    let transform = |piece: &str| plan.pieces.iter().find(|own| own.piece == piece).unwrap().transform(height);
    for corner in [glam::Vec3::X, glam::Vec3::Z].map(|own| transform("hay_bales").transform_point3(own)) {
        assert!((corner.y - height(corner.xz().as_dvec2())).abs() < 1e-3, "{corner}");
    }
    assert!(transform("lamp_post").y_axis.y > 0.9999);
}

#[test]
fn on_a_hillside_no_street_passes_close_above_or_below_a_house() {
    let height = |at: DVec2| Some((at.x * 0.15 + at.y * 0.06) as f32);
    for seed in 0..12 {
        let settings = Settings { kind: Kind::Village, seed, radius: 60.0 };
        let plan = plan(&settings, &Site { height: &height, water_level: &|_| None, roads: &[] });
        assert!(plan.doors.len() >= 5, "{seed} has {} doors", plan.doors.len());
        let outside = |pad: &Pad, at: DVec2| (turned(at - pad.at, -pad.turn).abs() - pad.size / 2.0).max(DVec2::ZERO);
        for pad in plan.pads.iter().filter(|pad| plan.doors.iter().any(|&door| outside(pad, door) == DVec2::ZERO)) {
            for (lane, [at, _]) in
                plan.lanes.iter().flat_map(|lane| curve(lane).into_iter().map(move |own| (lane, own)))
            {
                let gap = outside(pad, at).length() as f32 - lane.width / 2.0;
                let step = (height(at).unwrap() - pad.height).abs();
                assert!(gap > 1.5 || step < 1.15, "{seed}: a step of {step} m in {gap} m");
            }
        }
    }
}

#[test]
fn buildings_stand_on_dry_pads_of_their_own_level_with_their_street() {
    let holds = |pad: &Pad, at: DVec2| turned(at - pad.at, -pad.turn).abs().cmplt(pad.size / 2.0).all();
    each_plan(|plan, land, name| {
        for &door in &plan.doors {
            let pads: Vec<&Pad> = plan.pads.iter().filter(|pad| holds(pad, door)).collect();
            assert_eq!(pads.len(), 1, "{name}");
            assert!(
                plan.pieces.iter().any(|own| holds(pads[0], own.at) && own.height == Some(pads[0].height)),
                "{name}"
            );
            let is_street = |at: &DVec2| {
                let lanes = plan.lanes.iter().map(|lane| lane.points.clone()).chain(land.roads());
                lanes
                    .into_iter()
                    .any(|line| line.windows(2).any(|own| distance_to_segment(*at, [own[0], own[1]]) < 0.3))
            };
            let ahead =
                (0..40).map(|step| door + turned(DVec2::Y, pads[0].turn) * f64::from(step) * 0.3).find(is_street);
            let street = land.height(ahead.unwrap_or_else(|| panic!("{name}: the door at {door} faces no street")));
            assert!((street.unwrap() - pads[0].height).abs() < 0.4, "{name}");
        }
        for piece in plan.pieces.iter().filter(|own| own.height.is_none()) {
            assert!(land.height(piece.at).is_some() && land.water(piece.at).is_none(), "{name}: {piece:?}");
        }
    });
}

#[test]
fn a_village_has_its_parts_within_its_budget_and_no_two_are_alike() {
    let plans: Vec<Plan> = (0..12).map(|seed| Land::Hills.plan(Kind::Village, seed, 60.0)).collect();
    for (seed, plan) in plans.iter().enumerate() {
        let counts = [plan.doors.len(), plan.pieces.len(), plan.fences.len(), plan.fields.len()];
        assert!(counts[0] >= 10 && counts[1] <= 160 && counts[2] >= 3 && counts[3] >= 1, "{seed}: {counts:?}");
        assert!(plan.pieces.iter().any(|own| own.piece == "well") && plan.entrances[0].y > 45.0, "{seed}");
        assert!(plans[..seed].iter().all(|other| other.doors.iter().all(|door| !plan.doors.contains(door))));
    }
}

#[test]
fn a_harbours_jetties_run_from_the_shore_out_over_the_water() {
    for seed in 0..8 {
        let plan = Land::Coast.plan(Kind::Harbour, seed, 50.0);
        let named = |name: &'static str| plan.pieces.iter().filter(move |own| own.piece == name);
        let first = named("jetty").next().unwrap();
        let (foot, deck) = (first.at - turned(DVec2::Y * 2.5, first.turn), first.height.unwrap() + 0.56);
        assert!((0.0..0.3).contains(&(deck - Land::Coast.height(foot).unwrap())), "{seed}");
        assert!(plan.lanes.iter().flat_map(|lane| &lane.points).any(|at| at.distance(foot) < 3.0), "{seed}");
        assert!(named("jetty").filter(|own| Land::Coast.water(own.at).is_some()).count() >= 3, "{seed}");
        assert!(named("rowboat").count() > 0 && named("rowboat").all(|own| Land::Coast.water(own.at).is_some()));
    }
}

#[test]
fn bad_ground_and_bad_radii_give_an_empty_plan_and_bad_roads_are_ignored() {
    let grounds: [fn(DVec2) -> Option<f32>; 5] = [
        |_| None,
        |_| Some(f32::NAN),
        |_| Some(f32::INFINITY),
        |at| Some(at.x as f32),
        |at| Some(Hash::new(at.x.to_bits()).with(at.y.to_bits()).unit() * 1e30),
    ];
    for kind in Kind::ALL {
        let settings = Settings { kind, seed: 1, radius: 40.0 };
        let level = Site { height: &|_| Some(3.0), water_level: &|_| None, roads: &[] };
        for height in &grounds {
            assert_eq!(plan(&settings, &Site { height, ..level }), Plan::default());
        }
        assert_eq!(plan(&settings, &Site { water_level: &|_| Some(4.0), ..level }), Plan::default());
        for radius in [f64::NAN, -1.0, 0.0, 251.0, f64::INFINITY] {
            assert_eq!(plan(&Settings { radius, ..settings }, &level), Plan::default());
        }
        let roads = [vec![], vec![DVec2::ONE], vec![DVec2::ONE; 3], vec![DVec2::NAN, DVec2::ZERO, DVec2::INFINITY]];
        assert_eq!(plan(&settings, &Site { roads: &roads, ..level }), plan(&settings, &level));
    }
}

#[test]
fn samples_grow_no_faster_than_the_area() {
    let samples = |radius: f64| {
        let count = std::cell::Cell::new(0.0);
        let height = |at| Land::Hills.height(at).inspect(|_| count.set(count.get() + 1.0));
        let site = Site { height: &height, water_level: &|_| None, roads: &[] };
        assert!(plan(&Settings { kind: Kind::Village, seed: 1, radius }, &site).doors.len() as f64 > radius / 6.0);
        count.get() / (radius * radius)
    };
    assert!(samples(250.0) < samples(60.0));
}

#[test]
fn smoke_leaves_each_home_at_its_highest_point() {
    let village = Land::Flat.plan(Kind::Village, 7, 120.0);
    let chimneys: BTreeMap<_, _> =
        village.pieces.iter().filter_map(|own| Some(((own.piece, own.seed), own.chimney()?))).collect();
    assert_eq!(chimneys.keys().map(|own| own.0).collect::<BTreeSet<_>>().len(), 5);
    for ((piece, seed), chimney) in chimneys {
        let prop = Prop { seed, ..Prop::new(Registry::get().named(piece).unwrap().design.clone()) };
        let mesh = &prop.build().levels[0].mesh;
        let nearest = mesh.positions.iter().map(|at| at.distance(chimney)).fold(f32::MAX, f32::min);
        let top = prop.footprint().bounds.max.y;
        assert!(nearest < 0.6 && (top - chimney.y).abs() < 0.3, "{piece}: {nearest} m from the mesh, under {top}");
    }
}

#[test]
fn the_golden_digest_holds() {
    let plans = Kind::ALL.map(|kind| [Land::Coast, Land::Roads].map(|land| land.plan(kind, 7, 60.0)));
    let digest = format!("{plans:?}").bytes().fold(Hash::new(0), |all, byte| all.with(byte.into()));
    assert_eq!(digest.bits(), 3_020_335_415_781_877_904);
}
