//! A stone family: how one kind of stone breaks, and how it looks.

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strewn_geometry::solids::bearing;

use super::{RockError, limits};

/// How a family's planes divide it.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Pattern {
    /// Blocks between the beds and joints, each set in by its own amount.
    Blocks,
    /// The same, but each bed is set in as a whole too, so that soft beds make ledges all round.
    Layers,
    /// Prisms of about six sides, square to the beds, as wide as the first joint set is spaced.
    Columns,
    /// Lumps that part in any direction, as wide as the first joint set is spaced.
    Rubble,
}

impl Pattern {
    /// Every pattern.
    pub const ALL: [Self; 4] = [Self::Blocks, Self::Layers, Self::Columns, Self::Rubble];
}

/// A set of parallel cracks.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Joint {
    /// The way that it dips, anticlockwise from +X as seen from above.
    #[schemars(range(min = limits::BEARING.min, max = limits::BEARING.max))]
    pub bearing_degrees: f32,
    /// 0 is level and 90 is upright.
    #[schemars(range(min = limits::DIP.min, max = limits::DIP.max))]
    pub dip_degrees: f32,
    /// Metres from one crack to the next.
    #[schemars(range(min = limits::SPACING.min, max = limits::SPACING.max))]
    pub spacing: f32,
}

/// Red, green and blue from 0 to 1, in sRGB.
pub type Color = [f32; 3];

/// One kind of stone. Whatever a file leaves out is granite's.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(deny_unknown_fields, default)]
pub struct Family {
    /// The way that the beds dip, anticlockwise from +X as seen from above.
    #[schemars(range(min = limits::BEARING.min, max = limits::BEARING.max))]
    pub bed_bearing_degrees: f32,
    /// 0 is level and 90 is upright.
    #[schemars(range(min = limits::DIP.min, max = limits::DIP.max))]
    pub bed_dip_degrees: f32,
    /// Metres, from the bottom up and then over again.
    #[schemars(length(min = 1, max = limits::BEDS), inner(range(min = limits::SPACING.min, max = limits::SPACING.max)))]
    pub bed_thicknesses: Vec<f32>,
    /// The sets of cracks across the beds.
    #[schemars(length(min = 1, max = limits::JOINTS))]
    pub joints: Vec<Joint>,
    /// How the planes divide it.
    pub pattern: Pattern,
    /// 0 is freshly broken. 1 is rounded, with open joints.
    #[schemars(range(min = 0, max = 1))]
    pub weathering: f32,
    /// How far blocks are set in from each other.
    #[schemars(range(min = 0, max = 1))]
    pub ledges: f32,
    /// Metres from one pit or crystal to the next, on a piece 1.3 m across or more.
    #[schemars(range(min = limits::PIT_CELL.min, max = limits::PIT_CELL.max))]
    pub pit_cell: f32,
    /// The share of those cells that hold a pit.
    #[schemars(range(min = 0, max = 1))]
    pub pits: f32,
    /// How strongly light and dark crystals show.
    #[schemars(range(min = 0, max = 1))]
    pub speckle: f32,
    /// How strongly fine layers show along the beds.
    #[schemars(range(min = 0, max = 1))]
    pub banding: f32,
    /// How much lichen grows on it.
    #[schemars(range(min = 0, max = 1))]
    pub lichen: f32,
    /// The stone's main colour.
    #[schemars(inner(range(min = 0, max = 1)))]
    pub color: Color,
    /// The colour of its other beds and patches.
    #[schemars(inner(range(min = 0, max = 1)))]
    pub second_color: Color,
    /// The colour of the streaks that water leaves.
    #[schemars(inner(range(min = 0, max = 1)))]
    pub stain_color: Color,
    /// The colour of its lichen.
    #[schemars(inner(range(min = 0, max = 1)))]
    pub lichen_color: Color,
}

fn plane_normal(bearing_degrees: f32, dip_degrees: f32) -> DVec3 {
    let (sin, cos) = libm::sincos(f64::from(dip_degrees).to_radians());
    (bearing(bearing_degrees / 360.0).as_dvec3() * sin + DVec3::Y * cos).normalize()
}

impl Joint {
    /// Square to its cracks.
    pub fn normal(&self) -> DVec3 {
        plane_normal(self.bearing_degrees, self.dip_degrees)
    }
}

impl Family {
    /// Square to its beds, upwards.
    pub fn bed_normal(&self) -> DVec3 {
        plane_normal(self.bed_bearing_degrees, self.bed_dip_degrees)
    }

    /// Refuses the first value that is outside its limit.
    pub fn check(&self) -> Result<(), RockError> {
        let check = |limit: strewn_geometry::Limit, field: &str, value: f32| {
            limit.check_single(&format!("family.{field}"), value)
        };
        check(limits::BEARING, "bed_bearing_degrees", self.bed_bearing_degrees)?;
        check(limits::DIP, "bed_dip_degrees", self.bed_dip_degrees)?;
        limits::count("family.bed_thicknesses", self.bed_thicknesses.len(), limits::BEDS)?;
        for (index, &thickness) in self.bed_thicknesses.iter().enumerate() {
            check(limits::SPACING, &format!("bed_thicknesses[{index}]"), thickness)?;
        }
        limits::count("family.joints", self.joints.len(), limits::JOINTS)?;
        for (index, joint) in self.joints.iter().enumerate() {
            check(limits::BEARING, &format!("joints[{index}].bearing_degrees"), joint.bearing_degrees)?;
            check(limits::DIP, &format!("joints[{index}].dip_degrees"), joint.dip_degrees)?;
            check(limits::SPACING, &format!("joints[{index}].spacing"), joint.spacing)?;
        }
        check(limits::PIT_CELL, "pit_cell", self.pit_cell)?;
        let shares: [(&str, &[f32]); 10] = [
            ("weathering", &[self.weathering]),
            ("ledges", &[self.ledges]),
            ("pits", &[self.pits]),
            ("speckle", &[self.speckle]),
            ("banding", &[self.banding]),
            ("lichen", &[self.lichen]),
            ("color", &self.color),
            ("second_color", &self.second_color),
            ("stain_color", &self.stain_color),
            ("lichen_color", &self.lichen_color),
        ];
        Ok(shares
            .iter()
            .try_for_each(|(field, values)| values.iter().try_for_each(|&value| check(limits::UNIT, field, value)))?)
    }
}
