//! The mean of what `weathered` in `shaders/prop.gdshader` does to a colour. Its patches differ for each copy, so a bake has none.

use glam::{Vec3, vec3};

use crate::smoothstep;
use crate::trim::Strip;

/// `color`, in linear light, on `strip`, at that `height` above the prop's origin and with that `normal`.
pub(super) fn weathered(color: Vec3, strip: Strip, height: f32, normal: Vec3) -> Vec3 {
    let (kept, of_grey) = match strip {
        Strip::Plank | Strip::Timber => (0.64, vec3(0.38, 0.34, 0.29)),
        Strip::Riveted | Strip::Metal => (0.72, vec3(0.44, 0.23, 0.13)),
        Strip::Stone | Strip::Masonry | Strip::Plaster => (1.0, vec3(0.05, 0.06, 0.03)),
        Strip::Thatch | Strip::Shingle => (0.92, vec3(0.13, 0.14, 0.08)),
        _ => (0.95, vec3(0.05, 0.05, 0.04)),
    };
    let mud = (1.0 - smoothstep(0.0, 0.45, height.abs())) * (1.0 - normal.y.abs());
    (color * kept + of_grey * color.dot(vec3(0.3, 0.55, 0.15))) * Vec3::ONE.lerp(vec3(0.66, 0.6, 0.46), mud)
}
