//! Splits a batch of instances by lamps.

use super::Lamps;
use crate::Aabb;

impl Lamps {
    /// Reorders `instances`, and calls `part` with each run of them that can share a batch, and the box round that run.
    pub fn split_instances<T>(
        &self,
        instances: &mut [T],
        bounds_of: &impl Fn(&T) -> Aabb,
        part: &mut impl FnMut(&[T], Aabb),
    ) {
        let boxes = || instances.iter().map(bounds_of);
        let Some(bounds) = boxes().reduce(Aabb::union) else { return };
        let lamps = self.within(bounds);
        let Some((axis, at)) = lamps.cut(bounds, Aabb::around(boxes().map(Aabb::centre))) else {
            return part(instances, bounds);
        };
        let mut low_count = 0;
        for index in 0..instances.len() {
            let is_low = bounds_of(&instances[index]).centre()[axis] < at;
            instances.swap(low_count, index);
            low_count += usize::from(is_low);
        }
        let (low, high) = instances.split_at_mut(low_count);
        lamps.split_instances(low, bounds_of, part);
        lamps.split_instances(high, bounds_of, part);
    }
}
