//! The direction and the framing of each frame. `shaders/impostor.gdshader` has the same formulas.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::FRAMES;
use crate::Aabb;

/// Leaves a frame's border empty, so that filtering does not mix it with its neighbours.
const PADDING: f32 = 1.05;
/// What is buried deeper than this share of a piece's height is left out, since the quad is drawn in front of the ground.
const BURIED: f32 = 0.02;

/// An upright cylinder round what shows of a piece.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Cylinder {
    /// In the piece's space.
    pub centre: Vec3,
    /// In metres.
    pub radius: f32,
    /// In metres.
    pub half_height: f32,
}

/// An orthogonal view of a cylinder.
#[derive(Clone, Copy, Debug)]
pub struct View {
    /// Towards the viewer.
    pub direction: Vec3,
    bounds: Cylinder,
    /// Each is as long as one over half of the picture's side.
    axes: [Vec3; 2],
}

impl Cylinder {
    /// With room for filtering.
    pub fn around(points: impl Iterator<Item = Vec3> + Clone) -> Self {
        let mut bounds = Aabb::around(points.clone());
        bounds.min.y = bounds.min.y.max(-bounds.max.y.abs() * BURIED).min(bounds.max.y);
        let radius = points.map(|at| at.xz().distance(bounds.centre().xz())).fold(1e-3, f32::max);
        let half_height = (bounds.size().y / 2.0).max(1e-3);
        Self { centre: bounds.centre(), radius: radius * PADDING, half_height: half_height * PADDING }
    }
}

impl View {
    /// From a unit `direction` that is not vertical.
    pub fn from(direction: Vec3, bounds: Cylinder) -> Self {
        let right = Vec3::Y.cross(direction).normalize();
        let half_height = bounds.half_height * direction.xz().length() + bounds.radius * direction.y.abs();
        Self { direction, bounds, axes: [right / bounds.radius, direction.cross(right) / half_height] }
    }

    /// That of the frame in that column and row. The border of the grid is the horizon.
    pub fn of_frame(column: usize, row: usize, bounds: Cylinder) -> Self {
        let square = Vec2::new(column as f32, row as f32) / (FRAMES - 1) as f32 * 2.0 - 1.0;
        let level = Vec2::new(square.x + square.y, square.x - square.y) / 2.0;
        Self::from(Vec3::new(level.x, 1.0 - level.abs().element_sum(), level.y).normalize(), bounds)
    }

    /// A point's place in the picture, from its top left, and its nearness. Each is from 0 to 1.
    pub(super) fn project(&self, at: Vec3) -> Vec3 {
        let (offset, reach) =
            (at - self.bounds.centre, Vec2::new(self.bounds.radius, self.bounds.half_height).length());
        Vec3::new(offset.dot(self.axes[0]), -offset.dot(self.axes[1]), offset.dot(self.direction) / reach) * 0.5 + 0.5
    }

    /// The point through the cylinder's centre that [`Self::project`] puts at that place.
    pub(super) fn unproject(&self, place: Vec2) -> Vec3 {
        let [right, up] = self.axes.map(|axis| axis / axis.length_squared());
        self.bounds.centre + right * (place.x * 2.0 - 1.0) - up * (place.y * 2.0 - 1.0)
    }

    /// The picture's width and height, in metres.
    pub(super) fn size(&self) -> Vec2 {
        Vec2::from(self.axes.map(|axis| 2.0 / axis.length()))
    }

    /// The height under which nothing is drawn.
    pub(super) fn floor(&self) -> f32 {
        self.bounds.centre.y - self.bounds.half_height / PADDING - 1e-3
    }
}
