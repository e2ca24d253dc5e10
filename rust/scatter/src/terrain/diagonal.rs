//! The two ways to split a quad into triangles.

use glam::Vec2;

/// The diagonal that splits every quad of a terrain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Diagonal {
    /// From the +x corner to the +z corner, as Godot's `HeightMapShape3D` has it.
    Anti,
    /// From the first corner to the far one, as Terrain3D has it.
    Main,
}

impl Diagonal {
    /// The triangles of a quad whose corners are in rows, anticlockwise from above.
    pub fn triangles<T: Copy>(self, [first, next_x, next_z, far]: [T; 4]) -> [[T; 3]; 2] {
        match self {
            Self::Anti => [[first, next_z, next_x], [next_x, next_z, far]],
            Self::Main => [[first, next_z, far], [first, far, next_x]],
        }
    }

    /// How much a point `within` a quad rises when the far corner alone rises by one.
    #[inline(always)]
    pub(crate) fn far_share(self, within: Vec2) -> f32 {
        let past = within.element_sum() - 1.0;
        match self {
            Self::Anti if past > 0.0 => past,
            Self::Anti => 0.0,
            Self::Main => within.min_element(),
        }
    }

    /// The gradient of [`Self::far_share`].
    #[inline(always)]
    pub(super) fn far_gradient(self, within: Vec2) -> Vec2 {
        match self {
            Self::Anti => Vec2::splat(f32::from(within.element_sum() > 1.0)),
            Self::Main if within.x < within.y => Vec2::X,
            Self::Main => Vec2::Y,
        }
    }
}
