//! What later eras did to the old tunnels: machine envelopes, and the transit line.

use glam::{IVec3, Vec2, Vec3, Vec3Swizzles};
use serde::Serialize;
use strewn_geometry::Aabb;

use super::grid::{Block, CELL};
use super::network::{Network, Status};
use super::sites::Site;

/// The size of an envelope in cells, less one.
const ENVELOPE: IVec3 = IVec3::new(2, 3, 2);
/// The width and height of the transit line.
pub const TRANSIT: [f32; 2] = [22.0, 24.0];
/// How far the transit line keeps from the centre of a stair shaft.
const SHAFT_CLEARANCE: f32 = 42.0;

/// A volume that was filled in round a machine.
#[derive(Clone, Debug, Serialize)]
pub struct Envelope {
    /// The id of its surfaces.
    pub feature: u32,
    /// Its low and high corners.
    pub bounds: [[f32; 3]; 2],
    /// The routes that ran through it.
    pub seals: Vec<usize>,
}

/// A straight, level line that takes no notice of what is in its way.
#[derive(Clone, Debug, Serialize)]
pub struct Transit {
    /// The id of its surfaces.
    pub feature: u32,
    /// The two ends of the middle of its floor.
    pub path: [[f32; 3]; 2],
    /// The names of the complexes that it runs through.
    pub crosses: Vec<String>,
}

/// Puts an envelope where the most tunnels are, and digs bypasses for those tunnels.
pub fn install_machine(network: &mut Network) -> Option<Envelope> {
    let grid = &network.grid;
    // The top layers hold the feet of vents, which nothing could bypass.
    let corners = Block(IVec3::ONE, grid.count - ENVELOPE - IVec3::new(2, 4, 2)).cells();
    let traffic = |block: &Block| block.cells().map(|at| grid.traffic(at)).sum::<u32>();
    let busy = corners.filter(|&at| grid.traffic(at + 1) > 0).map(|at| Block(at, at + ENVELOPE));
    let block = busy.filter(|block| grid.is_free(block.grown(IVec3::ONE))).max_by_key(traffic)?;
    // The fill reaches over the roof of a tunnel in its top layer, and stops short of the cells all round.
    let (low, high) =
        (grid.place(block.0) - Vec3::new(9.0, 4.0, 9.0), grid.place(block.1) + Vec3::new(9.0, CELL.y + 5.0, 9.0));
    let is_filled = |ends: &[[f32; 3]]| {
        let [from, to] = [ends[0], ends[1]].map(|at| Vec3::from(at) + Vec3::Y * 2.5);
        let steps = from.distance(to) as u32 + 1;
        (0..=steps).any(|step| Aabb { min: low, max: high }.contains(from.lerp(to, step as f32 / steps as f32)))
    };
    let is_crossed = |&index: &usize| {
        network.routes[index].status == Status::Open && network.routes[index].path.windows(2).any(is_filled)
    };
    let seals: Vec<_> = (0..network.routes.len()).filter(is_crossed).collect();
    network.grid.reserve(block.grown(IVec3::Y));
    seals.iter().for_each(|&route| network.bypass(route));
    Some(Envelope { feature: 0, bounds: [low.into(), high.into()], seals })
}

/// Whether a line at that height passes through a site's floor plan, and between its floor and its gallery's roof.
fn crosses(site: &Site, on: Vec3, across: Vec2) -> bool {
    let (way, off) = (Vec2::from(site.way), Vec3::from(site.position) - on);
    let reach = (way.dot(across).abs() * site.size[0] + way.perp_dot(across).abs() * site.size[1]) * 0.5;
    off.xz().dot(across).abs() < reach && (-TRANSIT[1]..TRANSIT[1]).contains(&off.y)
}

/// Tries lines through pairs of complexes, at the first one's floor. Picks the line that crosses the most complexes and no stairs.
pub fn drive_transit(sites: &[Site], size: f32) -> Option<Transit> {
    let complexes = || sites.iter().filter(|site| site.layout.is_some());
    let (height, heads) = (sites.first()?.position[1], sites.iter().flat_map(Site::shaft_heads).collect::<Vec<_>>());
    let pairs =
        complexes().flat_map(|one| complexes().filter(|other| other.name > one.name).map(move |other| [one, other]));
    let lines = pairs.flat_map(|pair| {
        let [from, to] = pair.map(|site| Vec3::from(site.position).with_y(height));
        let way = (to - from).normalize_or(Vec3::X);
        [0.0, -45.0, 45.0].map(|aside| (from + way.cross(Vec3::Y) * aside, way))
    });
    let spares_stairs = |&(on, way): &(Vec3, Vec3)| {
        heads.iter().all(|&head| (head - on.xz()).perp_dot(way.xz()).abs() > SHAFT_CLEARANCE)
    };
    let line = |(on, way): (Vec3, Vec3)| {
        // The line ends a little inside the world's sides.
        let room =
            |way: Vec3| ((size * 0.5 - TRANSIT[0] * 1.5 - on.xz() * way.xz().signum()) / way.xz().abs()).min_element();
        let crosses =
            complexes().filter(|site| crosses(site, on, way.xz().perp())).map(|site| site.name.clone()).collect();
        Transit { feature: 0, path: [-way, way].map(|way| (on + way * room(way)).into()), crosses }
    };
    lines.filter(spares_stairs).map(line).filter(|line| !line.crosses.is_empty()).max_by_key(|line| line.crosses.len())
}
