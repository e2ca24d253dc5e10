//! Roads, rivers, lakes and pads, which reshape a terrain without changing its source.
//!
//! A [`Design`] is cut into short features, which [`Earthworks`] indexes. A [`Shaper`] lays them over a terrain. Nothing
//! is computed until the ground is sampled: each feature's heights (`profile`, `levels`), and then how far each vertex of
//! a fine lattice moves (`surface`, `tile`). A result depends only on the features nearby, never on the order in which
//! they were added, so it has the same bits everywhere and an edit costs by its area.

mod design;
mod feature;
mod levels;
mod line;
mod marks;
mod profile;
mod shaper;
mod surface;
mod tile;

use std::sync::Arc;

use strewn_geometry::Rect;

pub use design::{Bezier, Design, DesignError, Work};
use feature::Feature;
pub use feature::{Crossing, Pad, PadKind, RoadStyle, RoadSurface, WaterPoint};
pub use line::Line;
pub use marks::{PadMark, RoadMark, WaterMark, river_depth};
pub use shaper::Shaper;
pub(super) use shaper::Shaping;
pub use tile::Nearby;
pub(super) use tile::subdivisions;

use crate::spatial_index::SpatialIndex;

/// Distances to roads, water and pads are known up to this many metres.
pub const MARK_REACH: f32 = 32.0;

/// A set of features. A copy is cheap, and so is finding what differs between a copy and its original.
#[derive(Clone, Default)]
pub struct Earthworks {
    /// Each with the number of times that it has been added.
    features: SpatialIndex<(Arc<Feature>, u32)>,
    /// How many of them are water.
    waters: usize,
}

impl Earthworks {
    /// Whether it has no feature.
    pub fn is_empty(&self) -> bool {
        self.features.is_empty()
    }

    fn count(&self, feature: &Feature) -> u32 {
        self.features.get(feature.digest, feature.bounds).map_or(0, |(_, count)| *count)
    }

    fn add(&mut self, feature: &Arc<Feature>) {
        self.waters += usize::from(feature.is_water());
        self.features.insert(feature.digest, feature.bounds, (feature.clone(), self.count(feature) + 1));
    }

    fn remove(&mut self, feature: &Arc<Feature>) {
        self.waters -= usize::from(feature.is_water());
        match self.count(feature) {
            0 | 1 => self.features.remove(feature.digest, feature.bounds),
            count => self.features.insert(feature.digest, feature.bounds, (feature.clone(), count - 1)),
        }
    }

    /// Whether a feature may be in `rect`.
    pub fn touches(&self, rect: Rect) -> bool {
        self.touching(rect).next().is_some()
    }

    /// The bounds of the features that only one of the two has.
    pub fn changed_bounds(&self, other: &Self) -> Vec<Rect> {
        self.differences(other).map(|feature| feature.bounds).collect()
    }

    /// Whether both have the same features.
    pub fn is_same(&self, other: &Self) -> bool {
        self.differences(other).next().is_none()
    }

    fn touching(&self, rect: Rect) -> impl Iterator<Item = &Arc<Feature>> {
        self.features.touching(rect).into_iter().map(|(feature, _)| feature)
    }

    /// The features that only one of the two sets has.
    fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Arc<Feature>> {
        self.features.in_only_one(&other.features).map(|(feature, _)| feature)
    }
}
