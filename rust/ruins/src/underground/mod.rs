//! The underground, which is first planned as records, and then carved from the records.
//!
//! `sites` are chosen on the `grid` and laid out by the `grammar`. The `network` routes the `demands` between them, and
//! `later` eras damage the network. Then `halls`, `stairs` and `tunnels` write the steps.

mod demands;
pub mod grammar;
pub mod grid;
mod halls;
mod later;
mod network;
pub mod routing;
mod sites;
mod stairs;
mod systems;
mod tunnels;

use glam::Vec2;
pub use later::{Envelope, Transit};
pub use network::{Route, Status};
use serde::Serialize;
use serde_json::{Value, json};
pub use sites::{Anomaly, Kind, Site};
use strewn_geometry::{Hash, Random};
pub use systems::{Rules, System};

use self::grid::Grid;
use self::network::Network;
use crate::Config;
use crate::writer::ProgramWriter;
use crate::zone::Zone;

/// Every record of the underground.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Plan {
    /// The complexes and the backrooms.
    pub sites: Vec<Site>,
    /// The tunnels. They refer to each other by their indices here.
    pub routes: Vec<Route>,
    /// The machine envelopes.
    pub envelopes: Vec<Envelope>,
    /// The transit line, if there is one.
    pub transit: Vec<Transit>,
}

impl Plan {
    /// Plans an underground. Feature ids are not set until the plan is carved.
    pub(crate) fn new(seed: Hash, size: f32, writer: &ProgramWriter) -> Self {
        let (mut grid, mut random) = (Grid::new(seed, size), Random::new(seed));
        let sites = sites::choose(&mut grid, &mut random, size, writer.least);
        let mut network = Network { grid, sites, routes: Vec::new(), random, land: writer.land };
        network.lay_out();
        let envelopes =
            (0..(size / 1000.0).ceil() as usize).filter_map(|_| later::install_machine(&mut network)).collect();
        let transit = later::drive_transit(&network.sites, size).into_iter().collect();
        Self { sites: network.sites, routes: network.routes, envelopes, transit }
    }

    pub(crate) fn shaft_heads(&self) -> Vec<Vec2> {
        self.sites.iter().flat_map(Site::shaft_heads).collect()
    }

    /// The plan as its file has it, with the systems' rules.
    pub fn to_json(&self) -> Value {
        let systems: Value = System::ALL.into_iter().map(|system| (system.name(), json!(system.rules()))).collect();
        let Self { sites, routes, envelopes, transit } = self;
        json!({
            "version": Config::VERSION, "lattice": grid::CELL.to_array(), "systems": systems,
            "sites": sites, "routes": routes, "envelopes": envelopes, "transit": transit,
        })
    }

    /// The record that a JSON pointer names in the plan's file, without making the whole file.
    pub fn record(&self, pointer: &str) -> Option<Value> {
        let mut steps = pointer.splitn(4, '/').skip(1);
        let (list, index) = (steps.next()?, steps.next()?.parse::<usize>().ok()?);
        let mut whole = match list {
            "sites" => json!(self.sites.get(index)?),
            "routes" => json!(self.routes.get(index)?),
            "envelopes" => json!(self.envelopes.get(index)?),
            "transit" => json!(self.transit.get(index)?),
            _ => return None,
        };
        whole.pointer_mut(&steps.map(|rest| format!("/{rest}")).collect::<String>()).map(Value::take)
    }
}

/// Writes the steps of a plan, and gives its records their features. It returns the zones that need a finer voxel.
pub(crate) fn carve(writer: &mut ProgramWriter, plan: &mut Plan) -> Vec<Zone> {
    let mut zones = Vec::new();
    plan.sites.iter_mut().enumerate().for_each(|(index, site)| halls::carve(writer, index, site, &mut zones));
    tunnels::carve(writer, plan);
    zones
}
