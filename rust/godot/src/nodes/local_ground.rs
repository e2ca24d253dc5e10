//! The ground under a node that stands on it, in that node's own space.

use glam::Vec3;
use godot::prelude::*;
use strewn_geometry::Rect;

use super::GroundSampler;
use crate::convert;

pub struct LocalGround {
    sampler: GroundSampler,
    /// The node's global transform.
    transform: Transform3D,
}

/// The ground of a node if it has any, or why its terrain cannot be read.
pub type FoundGround = Result<Option<LocalGround>, String>;

/// The areas of the node's own space in which `new` differs from `old`. None if it may differ anywhere.
pub fn changed_areas(old: &FoundGround, new: &FoundGround) -> Option<Vec<Rect>> {
    let (old, new) = match (old, new) {
        (Ok(Some(old)), Ok(Some(new))) if old.transform == new.transform => (old, new),
        (Ok(None), Ok(None)) => return Some(Vec::new()),
        (Err(old), Err(new)) => return (old == new).then(Vec::new),
        _ => return None,
    };
    let (areas, inverse) = (new.sampler.changes_since(&old.sampler)?, new.transform.affine_inverse());
    // Under a tilted node, which tiles an area reaches depends on its height.
    let is_upright = inverse.basis.col_b().normalized_or_zero().distance_to(Vector3::UP) < 1e-4;
    let to_local =
        |area: Aabb| (is_upright && area.is_finite() && area.size.y == 0.0).then(|| convert::shadow(inverse * area));
    areas.into_iter().map(to_local).collect()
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
