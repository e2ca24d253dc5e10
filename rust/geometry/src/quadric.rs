//! The quadric error metric, by which edge collapses are ranked.

use glam::{DMat3, DVec3};

/// The summed squares of a point's distances from some planes.
#[derive(Clone, Copy)]
pub struct Quadric {
    square: DMat3,
    linear: DVec3,
    constant: f64,
}

impl Quadric {
    /// Of no planes.
    pub const ZERO: Self = Self { square: DMat3::ZERO, linear: DVec3::ZERO, constant: 0.0 };

    /// Of the plane through `point` with that unit `normal`.
    #[inline]
    pub fn of_plane(normal: DVec3, point: DVec3, weight: f64) -> Self {
        let (scaled, offset) = (normal * weight, normal.dot(point));
        let square = DMat3::from_cols(scaled * normal.x, scaled * normal.y, scaled * normal.z);
        Self { square, linear: scaled * offset, constant: weight * offset * offset }
    }

    /// Of the planes of both.
    #[inline]
    pub fn plus(&self, other: &Self) -> Self {
        Self {
            square: self.square + other.square,
            linear: self.linear + other.linear,
            constant: self.constant + other.constant,
        }
    }

    /// The error at a point.
    #[inline]
    pub fn error(&self, at: DVec3) -> f64 {
        (at.dot(self.square * at - self.linear * 2.0) + self.constant).max(0.0)
    }

    /// The point with the least error. In directions that the planes leave free, the point stays close to `near`.
    pub fn best(&self, near: DVec3) -> DVec3 {
        let pull = (self.square.x_axis.x + self.square.y_axis.y + self.square.z_axis.z) * 1e-3 + 1e-30;
        (self.square + DMat3::from_diagonal(DVec3::splat(pull))).inverse() * (self.linear + near * pull)
    }
}
