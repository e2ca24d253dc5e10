//! Chooses where the complexes and the backrooms lie, and reserves their cells.
//!
//! A gallery runs round each site, through its outermost cells. Routes start and end anywhere on the gallery.

use glam::{Affine3A, IVec2, IVec3, Vec2, Vec3, Vec3Swizzles};
use serde::Serialize;
use strewn_geometry::{Random, named};

use super::grammar::{self, Demand, Layout, Use};
use super::grid::{Block, CELL, Grid};
use crate::field::{Cells, Violation};
use crate::writer::facing;

/// How many positions are tried for a site, and how many free ones are compared to find the most remote.
const TRIES: usize = 240;
const CHOICES: usize = 4;
/// The width and height of a gallery.
pub const GALLERY: f32 = 10.0;
/// The cells that are left free round a site.
const GAP: IVec3 = IVec3::new(2, 0, 2);

named! {
    /// What a site is.
    Kind, "kind": Reactor "reactor", Exchange "exchange", Reservoir "reservoir", Works "works", Backrooms "backrooms"
}

const fn need(purpose: Use, sizes: &'static [[f32; 2]]) -> Demand {
    Demand { purpose, sizes, is_optional: false }
}

const fn wish(purpose: Use, sizes: &'static [[f32; 2]]) -> Demand {
    Demand { purpose, sizes, is_optional: true }
}

const STAIR: &[[f32; 2]] = &[[44.0, 44.0]];
const HALL: &[[f32; 2]] = &[[84.0, 64.0], [66.0, 44.0]];
const SERVICE: &[[f32; 2]] = &[[58.0, 64.0], [48.0, 40.0]];

impl Kind {
    /// The kind's size in cells along and across its spine, its floor, its height, and its count in a world of 1 km.
    fn row(self) -> ([i32; 2], f32, f32, f32) {
        match self {
            Self::Reactor => ([13, 11], -156.0, 96.0, 1.0),
            Self::Exchange => ([11, 8], -144.0, 36.0, 2.0),
            Self::Reservoir => ([15, 13], -240.0, 48.0, 1.0),
            Self::Works => ([10, 8], -192.0, 36.0, 2.0),
            Self::Backrooms => ([17, 17], -108.0, 78.0, 2.0),
        }
    }

    fn demands(self) -> Vec<Demand> {
        let [hall, service] = [wish(Use::Hall, HALL), wish(Use::ServiceBlock, SERVICE)];
        match self {
            Self::Reactor => {
                let core = need(Use::ReactorHall, &[[116.0, 116.0], [104.0, 104.0]]);
                vec![
                    core,
                    need(Use::StairShaft, STAIR),
                    need(Use::Quarters, &[[18.0, 36.0]]),
                    hall,
                    service,
                    hall,
                    service,
                ]
            }
            Self::Exchange => vec![
                need(Use::Exchange, &[[150.0, 70.0], [120.0, 56.0]]),
                wish(Use::StairShaft, STAIR),
                service,
                hall,
                service,
            ],
            Self::Reservoir => {
                vec![need(Use::Cistern, &[[290.0, 110.0]]), wish(Use::Cistern, &[[220.0, 110.0]]), service, hall]
            }
            Self::Works => vec![need(Use::Hall, HALL), hall, service, service, hall, service],
            Self::Backrooms => Vec::new(),
        }
    }
}

/// An anomalous cell of some backrooms.
#[derive(Clone, Debug, Serialize)]
pub struct Anomaly {
    /// The cell's index along the site's own axes.
    pub cell: [i32; 3],
    /// The middle of its floor.
    pub position: [f32; 3],
    /// How the cell differs from the rest.
    pub violation: Violation,
}

/// A complex, or a field of backrooms.
#[derive(Clone, Debug, Serialize)]
pub struct Site {
    /// Such as `reactor_0`.
    pub name: String,
    /// What it is.
    pub kind: Kind,
    /// The id of its gallery, and the parent of its other features.
    pub feature: u32,
    /// The middle of its floor.
    pub position: [f32; 3],
    /// Where its own x axis points, in x and z.
    pub way: [f32; 2],
    /// The length and depth of its gallery's middle line.
    pub size: [f32; 2],
    /// A complex's lots.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layout: Option<Layout>,
    /// A way to walk from the surface into its first lot, if it has stairs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub way_in: Vec<[f32; 3]>,
    /// How many cells of backrooms it has along its own axes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell_counts: Option<[i32; 3]>,
    /// The anomalous cells.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub anomalies: Vec<Anomaly>,
    /// Its field, if it is backrooms.
    #[serde(skip)]
    pub cells: Option<Cells>,
    /// The cells of the lattice that its floor is on.
    #[serde(skip)]
    pub(super) floor: Block,
}

impl Site {
    /// From the site's space into world space.
    pub fn frame(&self) -> Affine3A {
        facing(self.position.into(), self.way.into())
    }

    /// The cells of its gallery.
    pub(super) fn gallery(&self) -> Vec<IVec3> {
        let Block(low, high) = self.floor;
        self.floor.cells().filter(|at| at.xz().cmpeq(low.xz()).any() || at.xz().cmpeq(high.xz()).any()).collect()
    }

    /// Where its stairs come up.
    pub(super) fn shaft_heads(&self) -> impl Iterator<Item = Vec2> {
        let shafts = self.layout.iter().flat_map(|layout| &layout.lots).filter(|lot| lot.purpose == Use::StairShaft);
        shafts.map(|lot| self.frame().transform_point3(Vec3::new(lot.at[0], 0.0, lot.at[1])).xz())
    }

    /// The offset from the site's origin to the low corner of its first backrooms cell.
    pub(super) fn first_corner(cells: &Cells) -> Vec3 {
        (cells.count.as_vec3() * cells.pitch()[0] * -0.5).with_y(cells.wall * -0.5)
    }

    fn fill_with_cells(&mut self, seed: u32, [length, depth]: [f32; 2], height: f32, least: f32) {
        let (wall, door) = (least.max(2.5), [least.max(4.0), least.max(5.0)]);
        let mut cells = Cells { seed, count: IVec3::ONE, room: [door[0] + 8.0, door[1] + 1.5], door, wall };
        let [across, up] = cells.pitch();
        // Small cells would be a great many, so there are no more than five levels.
        cells.count = ((Vec3::new(length, height, depth) + wall) / Vec3::new(across, up, across))
            .as_ivec3()
            .min(IVec3::new(99, 5, 99));
        let floor = |cell: IVec3| {
            Self::first_corner(&cells).with_y(0.0)
                + (cell.as_vec3() + Vec3::new(0.5, 0.0, 0.5)) * Vec3::new(across, up, across)
        };
        let odd = Block(IVec3::ZERO, cells.count - 1).cells().filter_map(|cell| Some((cell, cells.violation(cell)?)));
        let frame = self.frame();
        self.anomalies = odd
            .map(|(cell, violation)| Anomaly {
                cell: cell.into(),
                position: frame.transform_point3(floor(cell)).into(),
                violation,
            })
            .collect();
        (self.cell_counts, self.cells) = (Some(cells.count.into()), Some(cells));
    }
}

/// The cells that the stairs at `head` pass through.
fn shaft_cells(grid: &Grid, head: Vec2, floor: i32) -> Block {
    let cell = |at: Vec2| ((at - grid.place(IVec3::ZERO).xz()) / CELL.x).round().as_ivec2();
    let (low, high) = (cell(head - 26.0), cell(head + 26.0));
    Block(IVec3::new(low.x, floor, low.y), IVec3::new(high.x, grid.count.y - 1, high.y))
}

/// A site at a random place and the cells that it needs, if those are free. `shrink` takes cells off each side.
fn try_site(
    grid: &Grid,
    random: &mut Random,
    name: &str,
    kind: Kind,
    shrink: i32,
    least: f32,
) -> Option<(Site, Vec<Block>)> {
    let (cells, height_of_floor, height, _) = kind.row();
    let (cells, turns) = (IVec2::from(cells) - shrink, random.between(0.0, 4.0) as usize);
    let (span, layer) =
        (if turns % 2 == 0 { cells } else { IVec2::new(cells.y, cells.x) }, Grid::layer(height_of_floor));
    let room = Some(grid.count.xz() - span - 1).filter(|room| room.min_element() > 0)?;
    let [x, z] = room.to_array().map(|room| 1 + random.between(0.0, room as f32) as i32);
    let floor = Block(IVec3::new(x, layer, z), IVec3::new(x + span.x - 1, layer, z + span.y - 1));
    let volume = Block(floor.0 - IVec3::Y, floor.1 + IVec3::Y * (height / CELL.y).ceil() as i32);
    let (size, wall) = ((cells - 1).as_vec2() * CELL.x, least.max(4.0));
    if !grid.is_free(volume.grown(GAP)) {
        return None;
    }
    let inside = (size - GALLERY - wall * 2.0).to_array();
    let mut site = Site {
        name: name.into(),
        kind,
        feature: 0,
        position: grid.place(floor.0).midpoint(grid.place(floor.1)).into(),
        way: [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0]][turns],
        size: size.into(),
        layout: (kind != Kind::Backrooms).then(|| grammar::allocate(inside, &kind.demands(), least)),
        way_in: Vec::new(),
        cell_counts: None,
        anomalies: Vec::new(),
        cells: None,
        floor,
    };
    let shafts: Vec<_> = site.shaft_heads().map(|head| shaft_cells(grid, head, layer)).collect();
    if site.layout.as_ref().is_some_and(|layout| layout.lots.is_empty())
        || !shafts.iter().all(|&shaft| grid.is_free(shaft))
    {
        return None;
    } else if kind == Kind::Backrooms {
        site.fill_with_cells(random.between(0.0, 16e6) as u32, inside, height, least);
    }
    Some((site, shafts.into_iter().chain([volume]).collect()))
}

/// As many of each kind as the world wants and has room for.
pub fn choose(grid: &mut Grid, random: &mut Random, size: f32, least: f32) -> Vec<Site> {
    let (kilometres, mut sites) = (size / 1000.0, Vec::<Site>::new());
    for kind in [Kind::Reactor, Kind::Exchange, Kind::Backrooms, Kind::Reservoir, Kind::Works] {
        for _ in 0..((kind.row().3 * kilometres * kilometres.sqrt()).round() as usize).max(1) {
            let name = format!("{}_{}", kind.name(), sites.iter().filter(|site| site.kind == kind).count());
            let shrink = |attempt: usize| if kind == Kind::Backrooms { attempt as i32 / 30 } else { 0 };
            let free = (0..TRIES).filter_map(|attempt| try_site(grid, random, &name, kind, shrink(attempt), least));
            let apart = |own: &Site| {
                sites
                    .iter()
                    .map(|other| (Vec3::from(own.position) - Vec3::from(other.position)).xz().length() as u32)
                    .min()
            };
            // The first site is near the centre, and backrooms are as large as there is room for.
            let choices = if kind == Kind::Backrooms { 1 } else { CHOICES };
            let central = |own: &Site| u32::MAX - Vec3::from(own.position).xz().length() as u32;
            if let Some((site, blocks)) = free.take(choices).max_by_key(|(own, _)| apart(own).unwrap_or(central(own))) {
                blocks.into_iter().for_each(|block| grid.reserve(block));
                sites.push(site);
            }
        }
    }
    sites
}
