//! Cuts the instances of one mesh into batches.
//!
//! A cut costs draw calls, and lets the renderer skip what is out of view. Cuts are made at round numbers, so that
//! they stay where they are as the eye moves, and most batches far away need no new upload.

use glam::DVec2;

use super::MAX_BATCH;

/// A batch with more triangles than this is cut in two.
const MOST_TRIANGLES: usize = 90_000;
/// Unless it has less than this part of its mesh's. Finer cuts would leave little more out of view.
const LEAST_PART: usize = 32;

/// The number between `low` and `high` with the fewest binary digits.
fn roundest(low: f64, high: f64) -> f64 {
    let mut step = libm::exp2(libm::ceil(libm::log2(high - low)) + 4.0);
    while libm::floor(high / step) * step <= low {
        step /= 2.0;
    }
    libm::floor(high / step) * step
}

/// Gives `batch` each part of `all`, which are `at` some x and z, and have that many `triangles` each. No part has more than `most`.
pub(super) fn split<T>(
    all: &mut [T],
    triangles: usize,
    most: usize,
    at: &impl Fn(&T) -> DVec2,
    batch: &mut impl FnMut(&mut [T]),
) {
    // A few large pieces are not worth a draw call each. A power of two seldom changes, and nor then do the cuts.
    let least = (all.len() / LEAST_PART).next_power_of_two().max(8);
    cut(all, (MOST_TRIANGLES / triangles.max(1)).max(least).min(most), at, batch);
}

fn cut<T>(all: &mut [T], most: usize, at: &impl Fn(&T) -> DVec2, batch: &mut impl FnMut(&mut [T])) {
    if all.len() <= most {
        return batch(all);
    }
    let [low, high] = all.iter().map(at).fold([DVec2::MAX, DVec2::MIN], |[low, high], at| [low.min(at), high.max(at)]);
    let axis = usize::from((high - low).y > (high - low).x);
    let quarter = (high - low)[axis] / 4.0;
    if quarter < 0.01 {
        return all.chunks_mut(MAX_BATCH).for_each(batch);
    }
    let (line, mut before) = (roundest(low[axis] + quarter, high[axis] - quarter), 0);
    for index in 0..all.len() {
        let is_before = at(&all[index])[axis] < line;
        all.swap(before, index);
        before += usize::from(is_before);
    }
    let (first, second) = all.split_at_mut(before);
    cut(first, most, at, batch);
    cut(second, most, at, batch);
}
