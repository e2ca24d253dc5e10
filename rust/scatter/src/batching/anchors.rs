//! Where the eye may go before a family is gathered again.

use glam::DVec3;

use super::MAX_LEVELS;

/// The share of its margin that the eye may use up. The rest covers the frames that gathering takes.
const STRAY: f64 = 0.8;
/// A post is set this share of its margin ahead of a moving eye, which nearly halves how often it must be moved.
const LEAD: f64 = 0.7;

/// The eye is within `margin` of `at`. Both are in the node's own space.
#[derive(Clone, Copy, Default)]
pub(super) struct LodAnchor {
    pub at: DVec3,
    pub margin: f64,
}

impl LodAnchor {
    #[inline]
    fn is_left_by(&self, eye: DVec3) -> bool {
        self.at.distance_squared(eye) > (self.margin * STRAY) * (self.margin * STRAY)
    }
}

/// One for the far edge of each level, nearest first. That of a last level is where pieces ease out.
#[derive(Clone, Copy, Default)]
pub(crate) struct LodAnchors {
    pub(super) all: [LodAnchor; MAX_LEVELS],
    /// How many are set.
    count: usize,
}

impl LodAnchors {
    /// The number of the farthest that `eye` has strayed from, counting from 1, or else 0.
    #[inline]
    pub fn strayed_from(&self, eye: DVec3) -> usize {
        self.all[..self.count].iter().rposition(|post| post.is_left_by(eye)).map_or(0, |last| last + 1)
    }

    fn margins(&self) -> impl Iterator<Item = f64> {
        self.all[..self.count].iter().map(|post| post.margin)
    }

    /// Moves those that `eye` has strayed from, and some others, and gives the number of bands whose edges that may change. If the
    /// `margins` are new, that is all of them.
    pub(super) fn follow(&mut self, eye: DVec3, margins: &[f64]) -> usize {
        if !self.margins().eq(margins.iter().copied()) {
            self.all.iter_mut().zip(margins).for_each(|(post, &margin)| *post = LodAnchor { at: eye, margin });
            self.count = margins.len();
            return MAX_LEVELS;
        }
        let strayed = self.strayed_from(eye);
        let Some(&LodAnchor { at, margin }) = self.all[..strayed].last() else { return 0 };
        // Nearer posts cost nothing more to move, and farther ones with much the same margin would soon be due.
        let count =
            strayed + self.all[strayed..self.count].iter().take_while(|post| post.margin < margin * 1.6).count();
        let has_jumped = at.distance(eye) > margin * 2.0;
        let lead = if has_jumped { DVec3::ZERO } else { (eye - at).normalize() * LEAD };
        self.all[..count].iter_mut().for_each(|post| post.at = eye + lead * post.margin);
        count + 1
    }
}
