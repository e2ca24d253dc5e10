//! Detail zones.

use strewn_geometry::Aabb;

/// A box that is meshed more finely than the rest.
#[derive(Clone, Copy, Debug)]
pub struct Zone {
    pub bounds: Aabb,
    /// How many times the voxel is halved.
    pub levels: u8,
}
