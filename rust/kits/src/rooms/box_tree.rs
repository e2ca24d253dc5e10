//! An R-tree of boxes.

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use strewn_geometry::Aabb;

/// Finds the boxes that touch another, in logarithmic time.
#[derive(Debug, Default)]
pub struct BoxTree(RTree<GeomWithData<Rectangle<[f32; 3]>, usize>>);

impl BoxTree {
    /// The boxes must be finite. Each is known by its index.
    pub fn new(boxes: impl Iterator<Item = Aabb>) -> Self {
        let entry =
            |(index, Aabb { min, max })| GeomWithData::new(Rectangle::from_corners(min.into(), max.into()), index);
        Self(RTree::bulk_load(boxes.enumerate().map(entry).collect()))
    }

    /// The indices of the boxes that touch `region`, in no particular order.
    pub fn touching(&self, region: Aabb) -> impl Iterator<Item = usize> {
        let envelope = AABB::from_corners(region.min.into(), region.max.into());
        self.0.locate_in_envelope_intersecting(&envelope).map(|entry| entry.data)
    }
}
