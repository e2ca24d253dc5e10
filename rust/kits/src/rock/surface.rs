//! The five numbers that say how rough a rock's maps are.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strewn_geometry::OutOfRange;

use super::limits;

/// Each is from 0 to 1. None of them moves a vertex.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(deny_unknown_fields, default)]
pub struct Surface {
    /// Chips, flakes, bumps and pits in the normal map.
    #[schemars(range(min = 0, max = 1))]
    pub relief: f32,
    /// Crystals, pits and fine layers in the colour.
    #[schemars(range(min = 0, max = 1))]
    pub grain: f32,
    /// Broad changes of colour: beds, patches, streaks and lichen.
    #[schemars(range(min = 0, max = 1))]
    pub vary: f32,
    /// Pale, rounded edges and dark hollows.
    #[schemars(range(min = 0, max = 1))]
    pub edges: f32,
    /// Hairline cracks. At 1 they join up into a net.
    #[schemars(range(min = 0, max = 1))]
    pub fracture: f32,
}

impl Surface {
    /// The default.
    pub const ROUGH: Self = Self { relief: 1.0, grain: 1.0, vary: 1.0, edges: 1.0, fracture: 0.3 };

    /// The surfaces that have names.
    pub const NAMED: [(&str, Self); 3] = [
        ("rough", Self::ROUGH),
        ("worn", Self { relief: 0.55, grain: 0.65, vary: 0.8, edges: 0.7, fracture: 0.15 }),
        ("smooth", Self { relief: 0.15, grain: 0.3, vary: 0.5, edges: 0.4, fracture: 0.0 }),
    ];

    pub(super) fn check(&self) -> Result<(), OutOfRange> {
        let Self { relief, grain, vary, edges, fracture } = *self;
        let numbers = [("relief", relief), ("grain", grain), ("vary", vary), ("edges", edges), ("fracture", fracture)];
        numbers.into_iter().try_for_each(|(name, value)| limits::UNIT.check_single(&format!("surface.{name}"), value))
    }
}

impl Default for Surface {
    fn default() -> Self {
        Self::ROUGH
    }
}
