//! The maps that every land has, which are computed from its ground, its earthworks and its rules.

use glam::{DVec2, Vec2};
use strewn_geometry::smoothstep;

use super::Land;
use super::forest;
use crate::terrain::earthworks::{MARK_REACH, Nearby};
use crate::terrain::{Spot, Terrain};

/// Curvature and sunlight are measured over this many metres each way, or over a quad of a coarser terrain.
const RELIEF_REACH: f64 = 8.0;
/// Metres from water at which the ground is dry.
const WET_REACH: f32 = 14.0;

/// A computed map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Derived {
    /// 1 on a road.
    Road,
    /// From 0 at a road's edge to 1 at [`MARK_REACH`].
    RoadDistance,
    /// 1 in a river or a lake.
    Water,
    /// As `RoadDistance`, from the water's edge.
    WaterDistance,
    /// The same, from the edge of a pad.
    PadDistance,
    /// High beside water and in level hollows.
    Wetness,
    /// 0 in a hollow, 0.5 on even ground and 1 on a crest.
    Curvature,
    /// 0 on a steep slope that faces -Z, 0.5 on level ground and 1 on one that faces +Z.
    Sunlight,
    /// From 0 at the terrain's lowest ground to 1 at its highest. See [`crate::terrain::Layout::altitudes`].
    Altitude,
    /// The share of the ground that the rules are expected to cover with crowns.
    Canopy,
    /// 0.5 at the forest's edge, 0 well outside and 1 well inside.
    ForestEdge,
}

impl Derived {
    /// Each with its name.
    pub const ALL: [(&'static str, Self); 11] = [
        ("road", Self::Road),
        ("road_distance", Self::RoadDistance),
        ("water", Self::Water),
        ("water_distance", Self::WaterDistance),
        ("pad_distance", Self::PadDistance),
        ("wetness", Self::Wetness),
        ("curvature", Self::Curvature),
        ("sunlight", Self::Sunlight),
        ("altitude", Self::Altitude),
        ("canopy", Self::Canopy),
        ("forest_edge", Self::ForestEdge),
    ];

    /// Whether it comes from the rules.
    pub fn is_of_forest(self) -> bool {
        matches!(self, Self::Canopy | Self::ForestEdge)
    }

    /// How far from a point the ground can matter to its value.
    pub fn reach(self, terrain: &Terrain) -> f64 {
        match self {
            Self::Road | Self::RoadDistance | Self::Water | Self::WaterDistance | Self::PadDistance => 0.0,
            Self::Altitude => 0.0,
            Self::Wetness | Self::Curvature | Self::Sunlight => relief_reach(terrain),
            Self::Canopy | Self::ForestEdge => forest::REACH + relief_reach(terrain),
        }
    }

    #[inline(never)]
    pub(super) fn value(self, land: &Land, spot: &Spot, at: DVec2) -> f32 {
        let terrain = &*land.terrain;
        let edge = |of: fn(Nearby, DVec2) -> Option<f32>| {
            terrain.nearby(at).and_then(|nearby| of(nearby, at)).unwrap_or(MARK_REACH)
        };
        let road = || edge(|nearby, at| Some(nearby.road(at)?.edge));
        let water = || edge(|nearby, at| Some(nearby.water(at)?.edge));
        match self {
            Self::Road => smoothstep(0.3, -0.3, road()),
            Self::RoadDistance => (road() / MARK_REACH).max(0.0),
            Self::Water => smoothstep(0.0, -1.0, water()),
            Self::WaterDistance => (water() / MARK_REACH).max(0.0),
            Self::PadDistance => (edge(|nearby, at| Some(nearby.pad(at)?.edge)) / MARK_REACH).max(0.0),
            Self::Wetness => {
                let in_hollow = || {
                    let (gradient, bulge) = relief(terrain, at);
                    0.6 * smoothstep(0.0, -0.06, bulge) * smoothstep(0.5, 0.1, gradient.length())
                };
                let own = terrain.map("wetness").map_or_else(in_hollow, |channel| spot.value(channel));
                own.max(smoothstep(WET_REACH, 0.0, water()))
            }
            Self::Curvature => (0.5 + 4.0 * relief(terrain, at).1).clamp(0.0, 1.0),
            Self::Sunlight => {
                let gradient = relief(terrain, at).0;
                (0.5 - gradient.y / (1.0 + gradient.length_squared()).sqrt()).clamp(0.0, 1.0)
            }
            Self::Altitude => {
                let [low, high] = terrain.layout().altitudes();
                ((spot.height() - low) / (high - low)).clamp(0.0, 1.0)
            }
            Self::Canopy => land.forest.as_ref().map_or(0.0, |forest| forest.canopy(at)),
            Self::ForestEdge => land.forest.as_ref().map_or(0.0, |forest| forest.edge(at)),
        }
    }
}

fn relief_reach(terrain: &Terrain) -> f64 {
    terrain.step().max_element().max(RELIEF_REACH)
}

/// The rise in one metre, and how far `at` stands above the ground round it over the distance to that ground.
fn relief(terrain: &Terrain, at: DVec2) -> (Vec2, f32) {
    let (reach, middle) = (relief_reach(terrain), terrain.unshaped_height(at));
    let [west, east, north, south] = [DVec2::NEG_X, DVec2::X, DVec2::NEG_Y, DVec2::Y].map(|side| {
        let rise = (terrain.unshaped_height(at + side * reach) - middle) / reach as f32;
        if rise.is_nan() { 0.0 } else { rise }
    });
    (Vec2::new(east - west, south - north) / 2.0, -(west + east + north + south) / 4.0)
}
