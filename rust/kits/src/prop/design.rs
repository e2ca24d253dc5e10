//! What a prop is, whatever its seed and biome.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strewn_geometry::names::named;

use super::Registry;
use crate::assembly::{self, LEVELS, Library, Part, PartError, Scope, limits};

named! {
    /// How a prop meets sloping ground.
    Standing, "stance": Lying "lying", Plumb "plumb"
}

/// A list of parts, and how it stands.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Design {
    /// What it is made of. Its origin is on the ground, and its front is towards +Z.
    pub parts: Vec<Part>,
    /// Lists of parts, each with a name by which a part can use it.
    pub assemblies: Library,
    /// Whether it lies along a slope, or stands upright.
    pub stance: Standing,
    /// How many metres all that it stands on goes into the ground. Scatter may leave three quarters of that bare on a slope.
    pub sole: f32,
    /// Whether it is a group. Each built-in prop that it uses is then a piece of its own when it is scattered.
    pub group: bool,
    /// The most triangles in each level, finest first.
    pub budgets: [u32; LEVELS],
}

impl Default for Design {
    fn default() -> Self {
        Self {
            parts: Vec::new(),
            assemblies: Library::new(),
            stance: Standing::Lying,
            sole: 0.0,
            group: false,
            budgets: [2000, 800, 300],
        }
    }
}

impl Design {
    /// Those of a group that gives none, which count only when it is built as one piece.
    pub const GROUP_BUDGETS: [u32; LEVELS] = [60_000, 24_000, 9000];

    pub(super) fn scope(&self) -> Scope<'_> {
        Scope { own: Some(&self.assemblies), ..Registry::get().scope() }
    }

    /// Refuses what is wrong with it for any seed.
    pub fn check(&self) -> Result<(), PartError> {
        let sole = limits::SIZE_OR_NONE.check_single("it", self.sole);
        sole.map_err(|error| PartError { path: "sole".into(), problem: error.to_string() })?;
        assembly::check(&self.parts, self.scope())
    }
}
