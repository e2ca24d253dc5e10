//! Maps that act on rules by their names alone, so that the editor's brush needs no setting up.
//!
//! | Name | Effect |
//! |---|---|
//! | `brush/rule/LAYER_KEY/RULE_KEY` | Its paint replaces that rule's weight. |
//! | `brush/clear`, and `brush/clear/` with any ending | Thins out every rule. |
//! | `brush/layer/LAYER_KEY` | Thins out that layer's rules. |
//! | `brush/only` | Every rule keeps to it. |
//! | `brush/ground/NAME`, `brush/grass/NAME` | Its paint lays that material or grass, or takes it off. |

use glam::DVec2;

use super::Map;

/// Starts the name of each.
pub const PREFIX: &str = "brush/";
/// See the module's table.
pub const CLEAR: &str = "brush/clear";
/// See the module's table.
pub const ONLY: &str = "brush/only";
/// Comes before a material's name.
pub const GROUND: &str = "brush/ground/";
/// Comes before the name of a kind of grass.
pub const GRASS: &str = "brush/grass/";

/// The brush maps that act on one rule, as indices into a land's maps.
#[derive(Default)]
pub(crate) struct RuleBrushes {
    clearings: Vec<usize>,
    only: Option<usize>,
    paint: Option<usize>,
}

impl RuleBrushes {
    pub fn new(maps: &[Map], layer_key: u8, rule_key: u32) -> Self {
        let (of_layer, of_rule) =
            (format!("{PREFIX}layer/{layer_key}"), format!("{PREFIX}rule/{layer_key}/{rule_key}"));
        let clears = |&index: &usize| maps[index].name.starts_with(CLEAR) || maps[index].name == of_layer;
        let named = |name: &str| maps.iter().position(|map| map.name == name);
        Self { clearings: (0..maps.len()).filter(clears).collect(), only: named(ONLY), paint: named(&of_rule) }
    }

    /// Whether [`Self::share`] can be under 1.
    pub fn can_thin(&self) -> bool {
        self.only.is_some() || !self.clearings.is_empty()
    }

    /// Whether the rule has a map of its own, which can raise its weight over its chance.
    pub fn can_add(&self) -> bool {
        self.paint.is_some()
    }

    /// Whether the rule's own map has paint at `at`.
    pub fn is_painted(&self, maps: &[Map], at: DVec2) -> bool {
        self.paint
            .is_some_and(|index| maps[index].painted_over(0.0, at) > 0.0 || maps[index].painted_over(1.0, at) < 1.0)
    }

    /// The share of the rule's weight that the clearings and the borders leave at `at`.
    pub fn share(&self, maps: &[Map], at: DVec2) -> f32 {
        let inside = self.only.map_or(1.0, |index| maps[index].value(at));
        self.clearings.iter().fold(inside, |share, &index| share * (1.0 - maps[index].value(at)))
    }

    /// The weight at `at` of a rule whose conditions give it `weight`.
    pub fn apply(&self, maps: &[Map], weight: f32, at: DVec2) -> f32 {
        let thinned = if weight > 0.0 { weight * self.share(maps, at) } else { 0.0 };
        self.paint.map_or(thinned, |index| maps[index].painted_over(thinned, at))
    }
}
