//! LOD anchors: how far a camera may move before a family's batches must be rebuilt.

use glam::DVec3;

use super::MAX_LEVELS;
use crate::camera::{Camera, Projection};

/// The share of its margin that a camera may use up. The rest covers the frames that a rebuild takes.
const STRAY: f64 = 0.8;
/// An anchor is set this share of its margin ahead of a moving camera, which nearly halves how often it must be moved.
const LEAD: f64 = 0.7;
/// A camera may zoom by this factor with no rebuild, so that a sprint's kick in the field of view costs nothing.
const ZOOM_SLACK: f32 = 1.25;
/// A margin, as a share of its LOD boundary's distance. Less means fewer collapsed instances, and more uploads.
const MARGIN: f64 = 0.14;
/// The least margin in metres, for a camera at walking pace and for a fast one.
const LEAST_MARGINS: [f64; 2] = [3.0, 8.0];
/// Between those, it is what the camera covers in this many frames.
const MARGIN_FRAMES: f64 = 24.0;
/// A camera that moves farther than this many metres in one frame, and not in the one before, has been teleported.
const TELEPORT: f64 = 4.0;

/// A margin for a LOD boundary at `distance`, before any least margin. It is in whole metres, so that similar variants agree.
pub(super) fn proportional_margin(distance: f64) -> f64 {
    libm::round(distance * MARGIN)
}

/// The margin of an orthogonal camera that looks as if it were at `distance`.
pub(super) fn margin_at(distance: f64) -> f64 {
    proportional_margin(distance).max(LEAST_MARGINS[1])
}

/// The metres that the fastest camera has lately moved in a frame. Near pieces have most of the triangles, and a slow camera needs
/// few of them in two LODs at once.
#[derive(Clone, Copy, Default)]
pub(crate) struct Speed {
    recent: f64,
    last_move: f64,
}

impl Speed {
    /// Call in each frame, with the metres that each camera has moved.
    pub fn update(&mut self, moves: impl Iterator<Item = f64>) {
        let last_move = moves.fold(0.0, f64::max);
        let steady = if last_move < TELEPORT { last_move } else { self.last_move.min(TELEPORT) };
        *self = Self { recent: steady.max(self.recent * 0.95), last_move };
    }

    fn least_margin(self) -> f64 {
        libm::round(self.recent * MARGIN_FRAMES).clamp(LEAST_MARGINS[0], LEAST_MARGINS[1])
    }
}

/// Batches are right while the camera is within `margin` of `at`. Both are in the node's own space.
#[derive(Clone, Copy, Default)]
pub(super) struct LodAnchor {
    pub at: DVec3,
    pub margin: f64,
    /// See [`proportional_margin`].
    proportional: f64,
}

impl LodAnchor {
    /// At `camera`, or ahead of it by `lead` times the margin.
    fn new(camera: &Camera, lead: DVec3, proportional: f64, speed: Speed) -> Self {
        let margin = proportional.max(speed.least_margin());
        Self { at: camera.at + lead * margin, margin, proportional }
    }
}

/// The anchors of one camera.
#[derive(Clone, Copy)]
pub(crate) struct CameraAnchors {
    /// The camera when all its anchors were last set. An orthogonal camera needs only this.
    pub(super) camera: Camera,
    /// One for the far boundary of each LOD, nearest first. The last LOD's boundary is where instances fade out.
    pub(super) all: [LodAnchor; MAX_LEVELS],
    count: usize,
}

impl CameraAnchors {
    fn new(camera: Camera, margins: &[f64], speed: Speed) -> Self {
        let mut all = [LodAnchor::default(); MAX_LEVELS];
        all.iter_mut()
            .zip(margins)
            .for_each(|(anchor, &margin)| *anchor = LodAnchor::new(&camera, DVec3::ZERO, margin, speed));
        Self { camera, all, count: margins.len() }
    }

    /// Whether `camera` has a projection for which these anchors will do.
    fn suits(&self, camera: &Camera) -> bool {
        match (self.camera.projection, camera.projection) {
            (Projection::Perspective { zoom: old }, Projection::Perspective { zoom: new }) => {
                old <= new * ZOOM_SLACK && new <= old * ZOOM_SLACK
            }
            (Projection::Orthogonal { distance, .. }, _) => self.camera.difference(camera) <= margin_at(distance),
            _ => false,
        }
    }

    /// How many anchors there are up to the farthest that `camera` has left.
    #[inline]
    fn left_by(&self, camera: &Camera) -> usize {
        let is_left = |own: &LodAnchor| own.at.distance_squared(camera.at) > own.margin * own.margin * (STRAY * STRAY);
        let is_perspective = matches!(camera.projection, Projection::Perspective { .. });
        self.all[..self.count].iter().rposition(is_left).filter(|_| is_perspective).map_or(0, |last| last + 1)
    }

    /// Moves the first `count` anchors to `camera`, or ahead of it.
    fn follow(&mut self, camera: &Camera, count: usize, speed: Speed) {
        let Some(&LodAnchor { at, margin, .. }) = self.all[..self.left_by(camera).max(1).min(self.count)].last() else {
            return;
        };
        let has_jumped = at.distance(camera.at) > margin * 2.0;
        let lead = ((camera.at - at) / (margin * STRAY)).clamp_length_max(1.0) * if has_jumped { 0.0 } else { LEAD };
        self.all[..count.min(self.count)]
            .iter_mut()
            .for_each(|own| *own = LodAnchor::new(camera, lead, own.proportional, speed));
    }
}

/// The anchors of every camera, for one family.
#[derive(Clone, Default)]
pub(crate) struct LodAnchors(pub(super) Vec<CameraAnchors>);

impl LodAnchors {
    fn suit(&self, cameras: &[Camera]) -> bool {
        self.0.len() == cameras.len() && self.0.iter().zip(cameras).all(|(own, camera)| own.suits(camera))
    }

    /// Sets them so that they hold for `cameras` until a camera zooms, comes or goes. Use this after a job has failed.
    pub fn assume(&mut self, cameras: &[Camera]) {
        self.0 = cameras.iter().map(|camera| CameraAnchors::new(*camera, &[], Speed::default())).collect();
    }

    /// Whether batches that were built for these anchors are right for `cameras`.
    #[inline]
    pub fn hold(&self, cameras: &[Camera]) -> bool {
        self.suit(cameras) && self.0.iter().zip(cameras).all(|(own, camera)| own.left_by(camera) == 0)
    }

    /// Moves the anchors that `cameras` have left, and returns how many LOD bands, from the nearest, must be rebuilt.
    /// `margins` gives a camera's [`proportional_margin`] for each band.
    pub(super) fn follow(&mut self, cameras: &[Camera], speed: Speed, margins: impl Fn(&Camera) -> Vec<f64>) -> usize {
        let has_margins =
            |own: &CameraAnchors| own.all[..own.count].iter().map(|own| own.proportional).eq(margins(&own.camera));
        if !self.suit(cameras) || !self.0.iter().all(has_margins) {
            self.0 = cameras.iter().map(|camera| CameraAnchors::new(*camera, &margins(camera), speed)).collect();
            return MAX_LEVELS;
        }
        // Farther anchors with much the same margin would soon be due too.
        let due = |(own, camera): (&CameraAnchors, &Camera)| {
            let left = own.left_by(camera);
            let margin = own.all[..left].last()?.margin;
            Some(left + own.all[left..own.count].iter().take_while(|anchor| anchor.margin < margin * 1.6).count())
        };
        let Some(count) = self.0.iter().zip(cameras).filter_map(due).max() else { return 0 };
        // Those bands are rebuilt anyway, so every camera's anchors move, and cameras that travel together share rebuilds.
        self.0.iter_mut().zip(cameras).for_each(|(own, camera)| own.follow(camera, count, speed));
        count + 1
    }
}
