//! The direction and the framing of each frame. `shaders/impostor.gdshader` has the same formulas.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::FRAMES;
use crate::Aabb;

/// Leaves a frame's border empty, so that filtering does not mix it with its neighbours.
const PADDING: f32 = 1.05;
/// What is buried deeper than this share of a piece's height is left out, since the quad is drawn in front of the ground.
const BURIED: f32 = 0.02;
/// A piece that is more than this many times as wide as it is tall has a [`Cylinder::stretch`].
const FLATTEST: f32 = 2.0;
/// The greatest [`Cylinder::stretch`].
const MOST_STRETCH: f32 = 6.0;

/// An upright cylinder round what shows of a piece.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Cylinder {
    /// In the piece's space.
    pub centre: Vec3,
    /// In metres.
    pub radius: f32,
    /// In metres.
    pub half_height: f32,
    /// Frames are spread evenly round a piece that is this many times as tall, so that it is nearly as tall as it is wide. A flat piece then has
    /// most of them near the horizon, where its outline changes fastest.
    pub stretch: f32,
}

/// An orthogonal view of a cylinder.
#[derive(Clone, Copy, Debug)]
pub struct View {
    /// Towards the viewer.
    pub direction: Vec3,
    bounds: Cylinder,
    /// Right, up and near. Each is as long as one over half of the picture's extent along it.
    axes: [Vec3; 3],
}

impl Cylinder {
    /// With room for filtering.
    pub fn around(points: impl Iterator<Item = Vec3> + Clone) -> Self {
        let mut bounds = Aabb::around(points.clone());
        bounds.min.y = bounds.min.y.max(-bounds.max.y.abs() * BURIED).min(bounds.max.y);
        Self::within(bounds, points)
    }

    /// The same, with the middle and the height of `bounds`.
    pub(super) fn within(bounds: Aabb, points: impl Iterator<Item = Vec3>) -> Self {
        let radius = points.map(|at| at.xz().distance(bounds.centre().xz())).fold(1e-3, f32::max);
        let half_height = (bounds.size().y / 2.0).max(1e-3);
        let stretch =
            if radius > half_height * FLATTEST { (radius / half_height / 1.5).min(MOST_STRETCH) } else { 1.0 };
        Self { centre: bounds.centre(), radius: radius * PADDING, half_height: half_height * PADDING, stretch }
    }
}

impl View {
    /// From a unit `direction` that is not vertical.
    pub fn from(direction: Vec3, bounds: Cylinder) -> Self {
        let (right, stretch) = (Vec3::Y.cross(direction).normalize(), Vec3::ONE.with_y(bounds.stretch));
        let (back, size) =
            ((direction * stretch).normalize(), Vec2::new(bounds.radius, bounds.half_height * stretch.y));
        let half_height = size.y * back.xz().length() + size.x * back.y.abs();
        let axes = [right / size.x, back.cross(right) / half_height, back / size.length()].map(|axis| axis * stretch);
        Self { direction, bounds, axes }
    }

    /// That of the frame in that column and row. The border of the grid is the horizon.
    pub fn of_frame(column: usize, row: usize, bounds: Cylinder) -> Self {
        let square = Vec2::new(column as f32, row as f32) / (FRAMES - 1) as f32 * 2.0 - 1.0;
        let level = Vec2::new(square.x + square.y, square.x - square.y) / 2.0;
        Self::from(Vec3::new(level.x, (1.0 - level.abs().element_sum()) / bounds.stretch, level.y).normalize(), bounds)
    }

    /// The same from as far below the horizon.
    pub(super) fn mirrored(&self) -> Self {
        Self::from(self.direction.with_y(-self.direction.y), self.bounds)
    }

    /// A point's place in the picture, from its top left, and its nearness. Each is from 0 to 1.
    pub(super) fn project(&self, at: Vec3) -> Vec3 {
        let [right, up, near] = self.axes.map(|axis| axis.dot(at - self.bounds.centre));
        Vec3::new(right, -up, near) * 0.5 + 0.5
    }

    /// A point that [`Self::project`] puts at that place.
    pub(super) fn unproject(&self, place: Vec2) -> Vec3 {
        let [right, up, _] = self.axes.map(|axis| axis / axis.length_squared());
        self.bounds.centre + right * (place.x * 2.0 - 1.0) - up * (place.y * 2.0 - 1.0)
    }

    /// The picture's width and height, in metres.
    pub(super) fn size(&self) -> Vec2 {
        2.0 / Vec2::new(self.axes[0].length(), self.axes[1].length())
    }

    /// The height under which nothing is drawn.
    pub(super) fn floor(&self) -> f32 {
        self.bounds.centre.y - self.bounds.half_height / PADDING - 1e-3
    }
}
