//! Which of a world's interiors are near someone.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{Affine3A, DVec3, Vec3};
use strewn_geometry::Aabb;

use super::World;
use super::box_tree::BoxTree;

/// An interior is dropped at this many times the distance at which it is built, so that one step does not bring it and take it.
const HYSTERESIS: f32 = 1.25;

/// A world with a spatial index of its interiors.
#[derive(Default)]
pub struct Sites {
    /// The world file's contents.
    pub world: World,
    /// For each interior, its design's [`super::Design::outlines`].
    pub outlines: Vec<Arc<[Vec<DVec3>]>>,
    bounds: Vec<Aabb>,
    tree: BoxTree,
}

impl Sites {
    /// Measures each design once, however many interiors share it.
    pub fn new(world: World) -> Self {
        let mut measured = BTreeMap::new();
        let (bounds, outlines): (Vec<Aabb>, _) = (world.interiors.iter())
            .map(|(interior, design)| {
                let measure = || (design.bounds(), Arc::<[_]>::from(design.outlines()));
                let (bounds, outlines) = measured.entry(Arc::as_ptr(design)).or_insert_with(measure);
                (bounds.transformed(&Affine3A::from(interior.transform.as_affine3())), outlines.clone())
            })
            .unzip();
        Self { tree: BoxTree::new(bounds.iter().copied()), world, outlines, bounds }
    }

    /// The indices of the interiors within `distance` of any of `visitors`. An interior that `is_built` stays a little longer.
    pub fn wanted(&self, visitors: &[Vec3], distance: f32, is_built: impl Fn(usize) -> bool) -> BTreeSet<usize> {
        let mut wanted = BTreeSet::new();
        for &visitor in visitors.iter().filter(|visitor| visitor.is_finite()) {
            let is_near = |&index: &usize| {
                let nearest = visitor.max(self.bounds[index].min).min(self.bounds[index].max);
                visitor.distance(nearest) <= distance * if is_built(index) { HYSTERESIS } else { 1.0 }
            };
            wanted.extend(self.tree.touching(Aabb::around([visitor]).grown(distance * HYSTERESIS)).filter(is_near));
        }
        wanted
    }
}
