//! The mean of what `weathered` in `shaders/prop.gdshader` does to a colour. Its patches differ for each copy, so a bake has none.

use glam::{Vec3, vec3};

/// `color`, in linear light, on the strip of the trim sheet that is `v` from its top.
pub(super) fn weathered(color: Vec3, v: f32) -> Vec3 {
    let (kept, of_grey) = match (v * 16.0) as u8 {
        // Planks and timber
        0 | 1 => (0.64, vec3(0.38, 0.34, 0.29)),
        // Metal
        4 | 5 => (0.72, vec3(0.44, 0.23, 0.13)),
        // Stone, masonry and plaster
        9 | 10 | 15 => (1.0, vec3(0.05, 0.06, 0.03)),
        // Thatch and shingles
        11 | 12 => (0.92, vec3(0.13, 0.14, 0.08)),
        _ => (0.95, vec3(0.05, 0.05, 0.04)),
    };
    color * kept + of_grey * color.dot(vec3(0.3, 0.55, 0.15))
}
