//! Tiles that are seen from above: lily pads and fallen leaves.

use std::f32::consts::TAU;

use glam::{Vec2, vec2, vec3};

use super::canvas::{Blade, Canvas, heading};

/// Round pads with a notch, and one flower.
pub fn lily_pads(canvas: &mut Canvas) {
    for (x, y, radius) in
        [(96.0, 30.0, 17.0), (24.0, 84.0, 16.0), (38.0, 34.0, 26.0), (100.0, 70.0, 21.0), (63.0, 97.0, 25.0)]
    {
        let (centre, notch) = (vec2(x, y), canvas.random.between(0.0, TAU));
        let green = canvas.vary(vec3(0.5, 0.68, 0.33), 0.14);
        for ray in 4..=126 {
            let (out, is_vein) = (heading(notch + ray as f32 / 130.0 * TAU), ray % 10 == 0);
            let color = green * if is_vein { 1.22 } else { 1.0 };
            canvas.stroke(
                [centre + out, centre + out * radius],
                [1.2, 2.6],
                [color * 1.1, color * vec3(1.05, 0.92, 0.9)],
            );
        }
    }
    let flower = vec2(66.0, 58.0);
    for (count, length, color) in [(11, 15.0, vec3(0.92, 0.78, 0.84)), (8, 10.0, vec3(1.0, 0.94, 0.95))] {
        for petal in 0..count {
            let tip = flower + heading(length + petal as f32 / count as f32 * TAU) * length;
            canvas.leaf([flower, tip], 5.4, Blade::Oval, color);
        }
    }
    canvas.berry(flower, 3.0, vec3(0.96, 0.78, 0.2));
}

/// Dry leaves of several kinds, which thin out towards the edge.
pub fn dead_leaves(canvas: &mut Canvas) {
    let colors = [vec3(0.55, 0.42, 0.27), vec3(0.66, 0.5, 0.29), vec3(0.72, 0.62, 0.35), vec3(0.58, 0.39, 0.24)];
    for index in 0..20 {
        let centre = Vec2::splat(64.0) + heading(canvas.random.between(0.0, TAU)) * canvas.random.between(14.0, 54.0);
        let half = heading(canvas.random.between(0.0, TAU)) * canvas.random.between(7.0, 11.0);
        let color = canvas.vary(colors[index % colors.len()], 0.14);
        canvas.leaf(
            [centre - half, centre + half],
            half.length() * 1.2,
            [Blade::Lobed, Blade::Ovate, Blade::Oval][index % 3],
            color,
        );
    }
}
