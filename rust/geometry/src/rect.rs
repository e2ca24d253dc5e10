//! Rectangles on the ground plane. A point's `y` is the world's z.

use glam::DVec2;

/// Includes its low edges and not its high ones, so that neighbours share no point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    /// The low corner.
    pub min: DVec2,
    /// The high corner.
    pub max: DVec2,
}

impl Rect {
    /// Holds all ground.
    pub const EVERYWHERE: Self = Self { min: DVec2::splat(-1e9), max: DVec2::splat(1e9) };

    /// The square that reaches `reach` from `centre`.
    pub fn around(centre: DVec2, reach: f64) -> Self {
        Self { min: centre - reach, max: centre + reach }
    }

    /// Larger by `margin` on every side.
    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The intersection with `other`, if there is one.
    pub fn clipped(self, other: Self) -> Option<Self> {
        let (min, max) = (self.min.max(other.min), self.max.min(other.max));
        min.cmplt(max).all().then_some(Self { min, max })
    }

    /// The bounding rectangle of both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Width and depth.
    pub fn size(self) -> DVec2 {
        self.max - self.min
    }

    /// Whether `point` is inside.
    #[inline]
    pub fn contains(self, point: DVec2) -> bool {
        point.cmpge(self.min).all() && point.cmplt(self.max).all()
    }

    /// The distance from `point` to the nearest edge, or zero inside.
    #[inline]
    pub fn distance(self, point: DVec2) -> f64 {
        (self.min - point).max(point - self.max).max(DVec2::ZERO).length()
    }
}
