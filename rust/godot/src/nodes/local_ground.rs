//! The ground under a node that stands on it, in that node's own space.

use glam::Vec3;
use godot::prelude::*;

use super::GroundSampler;
use crate::convert;

/// Equal as long as neither the node nor its ground has moved or changed.
#[derive(PartialEq)]
pub struct LocalGround {
    sampler: GroundSampler,
    /// The node's global transform.
    transform: Transform3D,
}

impl LocalGround {
    /// None if `node` is scaled to nothing. Any amount of terrain may be read, so the caller must spread that over frames.
    pub fn new(node: &Gd<Node3D>, sampler: GroundSampler) -> Option<Self> {
        let transform =
            Some(node.get_global_transform()).filter(|transform| transform.basis.determinant().is_normal())?;
        Some(Self { sampler: sampler.without_read_limit(), transform })
    }

    pub fn to_global(&self, point: Vec3) -> Vector3 {
        self.transform * convert::vector3(point)
    }

    /// Whether [`Self::height`] has no terrain to read for `point`.
    pub fn is_read(&self, point: Vec3) -> bool {
        self.sampler.is_read(self.to_global(point))
    }

    /// The height of the ground above or below `point`, if there is any. This may run the terrain's script.
    pub fn height(&mut self, point: Vec3) -> Result<Option<f32>, String> {
        let global = self.to_global(point);
        Ok(self.sampler.under(global)?.map(|ground| (self.transform.affine_inverse() * ground).y))
    }
}
