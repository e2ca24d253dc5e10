//! The underground's records, against their rules and against the field.

use std::sync::LazyLock;

use glam::{IVec3, Vec3, Vec3Swizzles};
use strewn_geometry::Aabb;
use strewn_ruins::field::Violation;
use strewn_ruins::underground::{Kind, Route, Status, System};
use strewn_ruins::{Era, World};

use super::{FINE, QUICK, world};

static OTHERS: LazyLock<Vec<World>> = LazyLock::new(|| (1..7).map(|seed| world(&format!("seed: {seed}"))).collect());

fn worlds() -> impl Iterator<Item = &'static World> {
    [&*QUICK, &*FINE].into_iter().chain(&*OTHERS)
}

/// A point every two metres.
fn along(path: &[[f32; 3]]) -> impl Iterator<Item = Vec3> {
    path.windows(2).map(|ends| [ends[0], ends[1]].map(Vec3::from)).flat_map(|[from, to]| {
        let count = (from.distance(to) * 0.5) as usize + 1;
        (0..=count).map(move |step| from.lerp(to, step as f32 / count as f32))
    })
}

/// The first place at which there is no air at that height over a path.
fn blockage(world: &World, path: &[[f32; 3]], height: f32) -> Option<Vec3> {
    path.windows(2).find_map(|leg| {
        let tape = world.tape().culled(Aabb::around(leg.iter().map(|&at| at.into())).grown(height), 1.0).0;
        along(leg).find(|&at| tape.value(at + Vec3::Y * height) <= 0.0)
    })
}

fn dug(world: &World) -> impl Iterator<Item = &Route> {
    world.plan.routes.iter().filter(|route| route.status != Status::Unroutable)
}

#[test]
fn open_routes_are_open_from_end_to_end_and_sealed_ones_are_not() {
    for world in worlds() {
        for route in dug(world) {
            let found = blockage(world, &route.path, 2.5);
            assert_eq!(
                found.is_some(),
                route.status == Status::Sealed,
                "seed {}: {found:?} in {route:?}",
                world.config.seed
            );
        }
        assert!(world.plan.transit.iter().all(|line| blockage(world, &line.path, 12.0).is_none()));
        assert!(dug(world).count() * 10 >= world.plan.routes.len() * 8);
    }
}

#[test]
fn the_way_in_has_headroom_and_a_floor() {
    for world in worlds() {
        assert_eq!(world.plan.sites[0].kind, Kind::Reactor);
        let way = &world.plan.sites[0].way_in;
        assert!(way[0][1] > -6.0 && way[way.len() - 1][1] == world.plan.sites[0].position[1]);
        assert_eq!(blockage(world, way, 1.8), None, "seed {}", world.config.seed);
        let hole = along(way).step_by(3).find(|&at| world.tape().value(at - Vec3::Y) > 0.0);
        assert_eq!(hole, None, "seed {}", world.config.seed);
    }
}

#[test]
fn routes_keep_their_systems_rules() {
    for world in worlds() {
        let routes = &world.plan.routes;
        for route in dug(world) {
            for leg in route.path.windows(2).map(|ends| Vec3::from(ends[1]) - Vec3::from(ends[0])) {
                assert!(
                    route
                        .system
                        .rules()
                        .slope_limit
                        .is_none_or(|limit| leg.y.abs() <= limit * leg.xz().length() + 1e-3)
                );
                assert!(route.system != System::Coolant || leg.y <= 0.0, "coolant drains");
            }
            for (name, end) in [(&route.origin, route.path[0]), (&route.destination, route.path[route.path.len() - 1])]
            {
                let Some(site) = world.plan.sites.iter().find(|site| site.name == *name) else {
                    assert!(name == "daylight" && route.system == System::Ventilation && end[1] > 0.0);
                    continue;
                };
                let own = site.frame().inverse().transform_point3(end.into());
                assert_eq!((own.y, (own.xz().abs() * 2.0 - glam::Vec2::from(site.size)).max_element()), (0.0, 0.0));
            }
            let is_clear = |other: &Route| !route.cells.iter().any(|at| other.cells.contains(at));
            assert!(route.doubles.is_none_or(|first| is_clear(&routes[first]) && routes[first].origin == route.origin));
            assert!(dug(world).filter(|other| other.system != route.system).all(is_clear));
        }
    }
}

#[test]
fn the_demand_graph_is_met() {
    let plan = &FINE.plan;
    let reach = |system: System, from: Vec<&str>| {
        let (mut reached, routes): (Vec<String>, _) = (from.into_iter().map(String::from).collect(), dug(&FINE));
        let open: Vec<_> = routes.filter(|route| route.system == system && route.status == Status::Open).collect();
        let is_new = |route: &&&Route, reached: &[String]| {
            reached.contains(&route.origin) != reached.contains(&route.destination)
        };
        while let Some(route) = open.iter().find(|route| is_new(route, &reached)) {
            reached.extend([route.origin.clone(), route.destination.clone()]);
        }
        reached
    };
    let named = |kind: Kind| {
        plan.sites.iter().filter(|site| site.kind == kind).map(|site| site.name.as_str()).collect::<Vec<_>>()
    };
    for (system, from, kinds) in [
        (System::Freight, vec!["exchange_0"], &[Kind::Exchange, Kind::Reactor, Kind::Works][..]),
        (System::Coolant, named(Kind::Reservoir), &[Kind::Reactor]),
        (System::Power, named(Kind::Reactor), &Kind::ALL),
        (System::Ventilation, vec!["daylight"], &Kind::ALL),
    ] {
        let (reached, wanted) = (reach(system, from), kinds.iter().flat_map(|&kind| named(kind)).collect::<Vec<_>>());
        assert!(
            wanted.len() > 1 && wanted.iter().all(|&name| reached.contains(&name.into())),
            "{system:?}: {reached:?}"
        );
    }
    assert!(dug(&QUICK).any(|route| route.system == System::Freight && route.doubles.is_some()));
}

#[test]
fn maintenance_follows_what_it_serves() {
    let mut tally = [0, 0];
    for route in dug(&FINE).filter(|route| route.era == Era::Works) {
        let Some(served) = route.serves.map(|served| &FINE.plan.routes[served]) else { continue };
        for &at in &route.cells {
            tally[usize::from(served.cells.iter().any(|&other| (other - at).abs().cmple(IVec3::ONE).all()))] += 1;
        }
    }
    assert!(tally[1] > 100 && tally[1] > tally[0] * 2, "{tally:?}");
}

#[test]
fn later_eras_seal_bypass_and_cross_the_old_works() {
    for plan in worlds().map(|world| &world.plan) {
        assert!(!plan.envelopes.is_empty() && plan.envelopes.iter().all(|envelope| envelope.seals.len() > 1));
        for (index, route) in plan.routes.iter().enumerate() {
            let is_sealed = plan.envelopes.iter().any(|envelope| envelope.seals.contains(&index));
            let bypass = plan.routes.iter().find(|other| other.bypasses == Some(index));
            assert!(is_sealed == (route.status == Status::Sealed) && is_sealed == bypass.is_some());
            assert!(
                bypass.is_none_or(
                    |own| (own.era, own.system, &own.origin) == (Era::Machines, route.system, &route.origin)
                )
            );
        }
        assert!(!plan.transit[0].crosses.is_empty());
    }
}

#[test]
fn each_anomaly_is_recorded_where_the_field_has_it() {
    // With no rift to break into them.
    let (world, mut count, mut all) = (world("size: 1400\nvoxel: 1.25\nstructures: false"), 0, 0);
    for site in world.plan.sites.iter().filter(|site| site.kind == Kind::Backrooms) {
        let cells = site.cells.unwrap();
        let [across, up] = cells.pitch();
        for anomaly in &site.anomalies {
            let is_air = |x: f32, y: f32| {
                world.tape().value(Vec3::from(anomaly.position) + site.frame().transform_vector3(Vec3::new(x, y, 0.0)))
                    > 0.0
            };
            assert!(match anomaly.violation {
                Violation::MissingDoor => !is_air(across * 0.5, 2.0) && is_air(0.0, 2.0),
                Violation::DoubleHeight => is_air(4.0, up - 1.0),
                Violation::Shaft => (1..cells.count.y).all(|level| is_air(0.0, up * level as f32 - 1.0)),
            });
        }
        (count, all) = (count + site.anomalies.len(), all + cells.count.element_product());
    }
    assert!((0.03..0.05).contains(&(count as f32 / all as f32)), "{count} of {all}");
}
