//! The demand graph: which sites must be connected, before any connection has a path.

use glam::Vec3;

use super::System;
use super::sites::{Kind, Site};

/// One edge of the graph.
#[derive(Clone, Debug)]
pub struct Link {
    pub system: System,
    pub origin: usize,
    /// A site, or daylight.
    pub destination: Option<usize>,
    pub purpose: &'static str,
    /// Whether the link gets as many routes as its system's redundancy says, and a maintenance gallery.
    pub is_main: bool,
}

/// Prim's algorithm: grows a spanning tree from `roots` over the `loose` sites. Returns each parent and child.
fn tree(sites: &[Site], roots: &[usize], mut loose: Vec<usize>, grows: bool) -> Vec<[usize; 2]> {
    let length = |&[a, b]: &[usize; 2]| Vec3::from(sites[a].position).distance(sites[b].position.into()) as u32;
    let (mut joined, mut edges) = (roots.to_vec(), Vec::new());
    while let Some(edge) = joined.iter().flat_map(|&a| loose.iter().map(move |&b| [a, b])).min_by_key(length) {
        loose.retain(|&site| site != edge[1]);
        joined.extend(grows.then_some(edge[1]));
        edges.push(edge);
    }
    edges
}

/// Every link, in routing order: the least flexible system first.
pub fn links(sites: &[Site]) -> Vec<Link> {
    use Kind::{Backrooms, Exchange, Reactor, Reservoir, Works};
    let of = |kinds: &[Kind]| (0..sites.len()).filter(|&site| kinds.contains(&sites[site].kind)).collect::<Vec<_>>();
    let mut links = Vec::new();
    let mut add = |system, purpose, is_main, edges: Vec<[usize; 2]>| {
        links.extend(edges.into_iter().map(|[origin, to]| Link {
            system,
            origin,
            destination: Some(to),
            purpose,
            is_main,
        }));
    };
    let to_nearest =
        |from: &[Kind], to: &[Kind]| tree(sites, &of(to), of(from), false).into_iter().map(|[a, b]| [b, a]).collect();
    let exchanges = of(&[Exchange]);
    let (first, rest) = exchanges.split_at(exchanges.len().min(1));
    add(System::Freight, "A trunk between exchanges", true, tree(sites, first, rest.into(), true));
    add(System::Freight, "A spur to the nearest exchange", false, to_nearest(&[Reactor, Works], &[Exchange]));
    add(System::Coolant, "Drains a reactor to the reservoir", true, to_nearest(&[Reactor], &[Reservoir]));
    add(System::Coolant, "Drains a complex to the reservoir", false, to_nearest(&[Works, Exchange], &[Reservoir]));
    let consumers = of(&[Exchange, Reservoir, Works, Backrooms]);
    add(System::Power, "A branch of a reactor's power tree", false, tree(sites, &of(&[Reactor]), consumers, true));
    add(
        System::Maintenance,
        "The way into the backrooms",
        false,
        to_nearest(&[Backrooms], &[Reactor, Exchange, Works]),
    );
    let air = |origin| Link {
        system: System::Ventilation,
        origin,
        destination: None,
        purpose: "Brings air from daylight",
        is_main: true,
    };
    links.extend((0..sites.len()).map(air));
    links
}
