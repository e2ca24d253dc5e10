//! Splits the geometry of ordinary nodes, on any thread.

use std::sync::Arc;

use glam::Affine3A;

use super::Lamps;
use crate::{Aabb, Hash, Mesh};

/// The geometry of some nodes that are split together, such as the LODs of one batch.
#[derive(Clone)]
pub enum Shape {
    /// Batches that all have the same instances.
    Instances {
        /// One for each instance.
        transforms: Arc<[Affine3A]>,
        /// Holds one instance of any of the meshes.
        bounds: Aabb,
    },
    /// Meshes. The function makes all their surfaces again, in order, so no copy need be kept.
    Meshes(Arc<dyn Fn() -> Vec<Mesh> + Send + Sync>),
}

/// One part of a shape.
pub struct Part {
    /// The same for any part of that shape that draws the same.
    pub id: u64,
    /// The box round it.
    pub bounds: Aabb,
    /// What it draws.
    pub geometry: Geometry,
}

/// What a part draws.
pub enum Geometry {
    /// The transforms of some of the instances.
    Instances(Vec<Affine3A>),
    /// A piece of each surface, which may be empty.
    Surfaces(Vec<Mesh>),
}

impl Shape {
    /// No parts if the shape can stay whole.
    pub fn split(&self, lamps: &Lamps) -> Vec<Part> {
        let mut parts = Vec::new();
        match self {
            Self::Instances { transforms, bounds } => {
                let mut indices: Vec<usize> = (0..transforms.len()).collect();
                lamps.split_instances(
                    &mut indices,
                    &|&index| bounds.transformed(&transforms[index]),
                    &mut |own, bounds| {
                        let id = own.iter().fold(0_u64, |sum, &index| sum.wrapping_add(Hash::new(index as u64).bits()));
                        let geometry = Geometry::Instances(own.iter().map(|&index| transforms[index]).collect());
                        parts.push(Part { id, bounds, geometry });
                    },
                );
            }
            Self::Meshes(make) => parts.extend(lamps.split_meshes(&make()).into_iter().flatten().map(|part| Part {
                id: part.id,
                bounds: part.bounds,
                geometry: Geometry::Surfaces(part.meshes),
            })),
        }
        if parts.len() > 1 { parts } else { Vec::new() }
    }
}
