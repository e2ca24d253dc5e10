//! Adjusts a level's size and colour until it looks as another does.

use glam::{Vec2, Vec3, vec3};
use strewn_geometry::Mesh;

use super::likeness::Likeness;

const TRIES: usize = 5;
/// The share by which area and colour may differ, for a match to be tried no more.
const CLOSE: f32 = 0.025;

/// What is adjusted until a level matches: each for the side and for the top.
#[derive(Clone, Copy)]
pub struct Fit {
    pub area: Vec2,
    gains: [Vec3; 2],
}

impl Fit {
    pub const NONE: Self = Self { area: Vec2::ONE, gains: [Vec3::ONE; 2] };

    /// The scale that gives a solid body those areas.
    pub fn scale(&self) -> Vec3 {
        vec3(self.area.y.sqrt(), self.area.x / self.area.y.sqrt(), self.area.y.sqrt())
    }

    /// The gain of something that faces that far up.
    pub fn gain(&self, upward: f32) -> Vec3 {
        self.gains[0].lerp(self.gains[1], upward)
    }
}

/// The best match to `wanted` that `make` gives, as `look` sees them.
pub fn fitted(make: impl Fn(&Fit) -> Mesh, look: impl Fn(&Mesh) -> Likeness, wanted: &Likeness) -> Mesh {
    let (mut fit, mut best) = (Fit::NONE, None);
    for _ in 0..TRIES {
        let mesh = make(&fit);
        let got = look(&mesh);
        let area = Vec2::from([0, 1].map(|view| (wanted[view].area + 1.0) / (got[view].area + 1.0)));
        let colors = [0, 1].map(|view| (wanted[view].color + 1e-4) / (got[view].color + 1e-4));
        let color_error = (colors[0] - 1.0).abs().max((colors[1] - 1.0).abs()).max_element();
        let error = (area - 1.0).abs().max_element().max(color_error);
        best = best.filter(|&(least, _)| least <= error).or(Some((error, mesh)));
        if error < CLOSE {
            break;
        }
        fit.area = (fit.area * area.powf(1.1)).clamp(Vec2::splat(0.15), Vec2::splat(3.5));
        let gain = |view: usize| (fit.gains[view] * colors[view].powf(0.96)).clamp(Vec3::splat(0.4), Vec3::splat(2.0));
        fit.gains = [0, 1].map(gain);
    }
    best.map(|(_, mesh)| mesh).unwrap_or_default()
}
