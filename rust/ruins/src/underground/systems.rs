//! The five tunnel systems, as rows of rules.

use strewn_geometry::named;

use crate::Material;

named! {
    /// What a route carries.
    System, "system": Freight "freight", Coolant "coolant", Power "power", Ventilation "ventilation",
    Maintenance "maintenance"
}

/// How a system's tunnels are laid.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Rules {
    /// The width and height of its tunnels.
    pub section: [f32; 2],
    /// The heights of floor that it prefers.
    pub band: [f32; 2],
    /// The steepest gradient. With none, a tunnel may go straight up.
    pub slope_limit: Option<f32>,
    /// How many separate routes its main demands get.
    pub redundancy: u32,
    /// The share of a route's cost that is saved where it shares a tunnel of its own system.
    pub bundling: f32,
    /// The metres of rock over and under it that other systems leave.
    pub clearance: f32,
    /// The material of its tunnels' walls.
    pub material: Material,
}

impl System {
    /// The system's rules.
    pub fn rules(self) -> Rules {
        let (section, band, slope_limit, redundancy, bundling, material) = match self {
            Self::Freight => ([16.0, 14.0], [-168.0, -120.0], Some(0.125), 2, 0.5, Material::Freight),
            Self::Coolant => ([11.0, 11.0], [-228.0, -168.0], Some(0.25), 2, 0.4, Material::Coolant),
            Self::Power => ([8.0, 8.0], [-108.0, -60.0], Some(0.5), 1, 0.6, Material::Power),
            Self::Ventilation => ([9.0, 9.0], [-60.0, -24.0], None, 2, 0.2, Material::Ventilation),
            Self::Maintenance => ([5.0, 6.0], [-228.0, -36.0], Some(0.5), 1, 0.3, Material::Maintenance),
        };
        Rules { section, band, slope_limit, redundancy, bundling, clearance: 8.0, material }
    }

    pub(super) fn bit(self) -> u8 {
        1 << self as u8
    }
}
