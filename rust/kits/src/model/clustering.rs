//! Simplifies meshes whose hard edges defeat a simplifier that collapses edges.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec3, Vec4};

/// Simplifies by vertex clustering (Rossignac and Borrel, 1993). Returns `positions` moved to the mean of each grid cube of
/// that `side`, and the triangles that are not degenerate.
pub fn clustered(positions: &[Vec3], indices: &[i32], side: f32) -> (Vec<Vec3>, Vec<i32>) {
    let cube = |at: Vec3| (at / side).floor().as_ivec3().to_array();
    let mut sums = BTreeMap::<_, Vec4>::new();
    let used = indices.iter().map(|&index| positions[index as usize]);
    used.for_each(|at| *sums.entry(cube(at)).or_default() += at.extend(1.0));
    let mut seen = BTreeSet::new();
    let kept = indices.as_chunks::<3>().0.iter().filter(|corners| {
        let [a, b, c] = corners.map(|index| cube(positions[index as usize]));
        a != b && b != c && c != a && seen.insert([a, b, c].min([b, c, a]).min([c, a, b]))
    });
    let means = positions.iter().map(|&at| sums.get(&cube(at)).map_or(at, |sum| sum.truncate() / sum.w));
    (means.collect(), kept.flatten().copied().collect())
}
