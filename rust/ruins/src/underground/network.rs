//! Routes every demand, and keeps the records.

use glam::{IVec3, Vec3Swizzles};
use serde::Serialize;
use strewn_geometry::Random;

use super::System;
use super::demands::{self, Link};
use super::grid::Grid;
use super::routing::{self, Move};
use super::sites::Site;
use crate::Era;
use crate::field::Land;

/// How many cells from its site an airway surfaces, and how many candidate cells it has.
const VENT_REACH: f32 = 7.0;
const VENT_CHOICES: usize = 3;
/// How far a vent stands above the ground.
pub const CHIMNEY: f32 = 16.0;

/// Whether a route can be travelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// The route is open from end to end.
    Open,
    /// A machine envelope has filled a part of it.
    Sealed,
    /// No path met its system's rules, so it was never dug.
    Unroutable,
}

/// One tunnel.
#[derive(Clone, Debug, Serialize)]
pub struct Route {
    /// The id of its surfaces.
    pub feature: u32,
    /// What it carries.
    pub system: System,
    /// When it was dug.
    pub era: Era,
    /// Why it was dug.
    pub purpose: String,
    /// The name of the site where it starts.
    pub origin: String,
    /// The name of the site where it ends, or `daylight`.
    pub destination: String,
    /// Whether it can be travelled.
    pub status: Status,
    /// The route for which this one is the redundant alternative.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doubles: Option<usize>,
    /// The route that it was dug to maintain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub serves: Option<usize>,
    /// The sealed route that this one bypasses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bypasses: Option<usize>,
    /// The middle of its floor, at each bend.
    pub path: Vec<[f32; 3]>,
    /// The cells that it takes up.
    #[serde(skip)]
    pub cells: Vec<IVec3>,
    #[serde(skip)]
    pub(super) link: Link,
}

/// The underground while it is being planned.
pub struct Network {
    pub grid: Grid,
    pub sites: Vec<Site>,
    pub routes: Vec<Route>,
    pub random: Random,
    pub land: Land,
}

impl Network {
    /// Routes the demand graph, and then the galleries that follow it.
    pub fn lay_out(&mut self) {
        for link in demands::links(&self.sites) {
            let first = self.routes.len();
            for copy in 0..if link.is_main { link.system.rules().redundancy } else { 1 } {
                self.dig(Route { doubles: (copy > 0).then_some(first), ..self.record(&link, Era::Works) });
            }
        }
        for served in 0..self.routes.len() {
            let route = &self.routes[served];
            if matches!(route.system, System::Freight | System::Coolant)
                && route.status == Status::Open
                && route.doubles.is_none()
            {
                let link =
                    Link { system: System::Maintenance, purpose: "Runs beside the route that it serves", ..route.link };
                self.dig(Route { serves: Some(served), ..self.record(&link, Era::Works) });
            }
        }
    }

    fn record(&self, link: &Link, era: Era) -> Route {
        Route {
            feature: 0,
            system: link.system,
            era,
            purpose: link.purpose.into(),
            origin: self.sites[link.origin].name.clone(),
            destination: link.destination.map_or("daylight", |site| &self.sites[site].name).into(),
            status: Status::Unroutable,
            doubles: None,
            serves: None,
            bypasses: None,
            path: Vec::new(),
            cells: Vec::new(),
            link: link.clone(),
        }
    }

    /// Some open cells of the top layer, near a site.
    fn vents(&mut self, site: usize, costs: &[u16]) -> Vec<IVec3> {
        let floor = self.sites[site].floor;
        let [low, high] = [floor.0.xz().as_vec2() - VENT_REACH, floor.1.xz().as_vec2() + VENT_REACH];
        let mut roll = |axis: usize| self.random.between(low[axis], high[axis]) as i32;
        let places = (0..64).map(|_| IVec3::new(roll(0), self.grid.count.y - 1, roll(1)));
        places.filter(|&at| self.grid.index(at).is_some_and(|index| costs[index] > 0)).take(VENT_CHOICES).collect()
    }

    /// Finds a path for a route that has none, and adds it to the list.
    pub fn dig(&mut self, mut route: Route) {
        let cells_of = |other: Option<usize>| other.map_or(&[][..], |other| &self.routes[other].cells);
        let costs = self.grid.costs(route.system, cells_of(route.serves), cells_of(route.doubles));
        let Link { origin, destination, .. } = route.link;
        let ends = match destination {
            Some(site) => self.sites[site].gallery(),
            None => self.vents(origin, &costs),
        };
        if let Some(mut path) =
            routing::route(&self.grid, &costs, &Move::all(route.system), &self.sites[origin].gallery(), &ends)
        {
            let corners = &path.corners;
            let is_bend = |index: usize| {
                let around = index.checked_sub(1).map(|before| corners[before]).zip(corners.get(index + 1));
                around.is_none_or(|(before, &after)| {
                    (corners[index] - before).cross(after - corners[index]) != IVec3::ZERO
                })
            };
            route.path = (0..corners.len())
                .filter(|&index| is_bend(index))
                .map(|index| self.grid.place(corners[index]).into())
                .collect();
            if let (None, Some(&top)) = (destination, corners.last()) {
                let at = self.grid.place(top);
                route.path.push(at.with_y(self.land.height(at.xz()) + CHIMNEY).into());
                path.cells.push(top);
            }
            self.grid.lay(route.system, &path.cells);
            (route.status, route.cells) = (Status::Open, path.cells);
        }
        self.routes.push(route);
    }

    /// Seals a route, and digs another with the same ends.
    pub fn bypass(&mut self, sealed: usize) {
        self.routes[sealed].status = Status::Sealed;
        let Route { link, serves, .. } = &self.routes[sealed];
        let purpose = "Goes round a machine envelope, in place of a sealed route".into();
        self.dig(Route { purpose, serves: *serves, bypasses: Some(sealed), ..self.record(link, Era::Machines) });
    }
}
