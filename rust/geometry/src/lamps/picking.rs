//! Picks which lamps are drawn, when there are more than the renderer draws in one picture.

use glam::{Vec3, Vec4};

/// A lamp that is out of view ranks as if it were this many times as far. A near one is kept, since the camera may turn.
const OUT_OF_VIEW: f32 = 4.0;

/// What one camera sees.
pub struct Frustum {
    /// The camera's position.
    pub eye: Vec3,
    /// Each plane's outward normal, and its distance from the origin.
    pub planes: Vec<Vec4>,
}

/// For each of `lamps`, given as a position and a range, whether it is among the `most` that matter most to any of `views`.
pub fn pick_lamps(lamps: &[(Vec3, f32)], views: &[Frustum], most: usize) -> Vec<bool> {
    let rank = |&(at, range): &(Vec3, f32)| {
        let ranks = views.iter().map(|Frustum { eye, planes }| {
            let is_in_view = planes.iter().all(|plane| plane.dot(at.extend(-1.0)) < range);
            at.distance(*eye) * if is_in_view { 1.0 } else { OUT_OF_VIEW }
        });
        ranks.fold(f32::INFINITY, f32::min)
    };
    let (mut ranked, mut is_picked): (Vec<(f32, usize)>, _) =
        (lamps.iter().map(rank).zip(0..).collect(), vec![true; lamps.len()]);
    if most < ranked.len() {
        ranked.select_nth_unstable_by(most, |a, b| a.0.total_cmp(&b.0));
        ranked[most..].iter().for_each(|&(_, index)| is_picked[index] = false);
    }
    is_picked
}
