//! Tiles of whole masses of foliage, for the inside of a crown and for far LODs. They are pale, and take their
//! colour from the leaves that they stand in for.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec2, vec3};
use strewn_geometry::lerp;

use super::canvas::{Blade, Canvas, along, heading};

const PALE: Vec3 = vec3(0.92, 0.93, 0.84);
const CENTRE: Vec2 = Vec2::splat(64.0);

/// Bunches of small leaves over a disc.
pub struct Bunches {
    count: usize,
    /// Half the width and height of each.
    radii: Vec2,
    leaves: usize,
}

pub const CLUMP: Bunches = Bunches { count: 27, radii: vec2(13.0, 11.5), leaves: 62 };
pub const AIRY: Bunches = Bunches { count: 27, radii: vec2(10.0, 12.0), leaves: 38 };
pub const NEEDLES: Bunches = Bunches { count: 22, radii: vec2(17.0, 7.5), leaves: 56 };

/// One bunch, lighter at its top.
fn bunch(canvas: &mut Canvas, centre: Vec2, radii: Vec2, leaves: usize, light: f32) {
    for index in 0..leaves {
        let out = heading(canvas.random.between(0.0, TAU)) * (1.0 - index as f32 / leaves as f32).sqrt();
        let half = heading(canvas.random.between(0.0, TAU)) * canvas.random.between(1.9, 2.8);
        let color = canvas.vary(PALE * light * (0.9 - 0.13 * out.y), 0.09);
        canvas.leaf([centre + out * radii - half, centre + out * radii + half], 3.3, Blade::Round, color);
    }
}

impl Bunches {
    pub fn paint(&self, canvas: &mut Canvas) {
        for index in (0..self.count).rev() {
            let out = ((index as f32 + 0.3) / self.count as f32).sqrt() * canvas.random.between(0.82, 1.1);
            let centre = CENTRE + heading(index as f32 * 2.4) * out * (Vec2::splat(59.0) - self.radii);
            let light = canvas.random.between(0.84, 1.06);
            bunch(canvas, centre, self.radii, self.leaves, light);
        }
    }
}

/// The face of a hedge: leaves all over, with a ragged edge.
pub fn block(canvas: &mut Canvas) {
    for down in [27.0, 52.0, 77.0, 101.0] {
        canvas.stroke([vec2(26.0, down), vec2(102.0, down)], [42.0; 2], [PALE * 0.62; 2]);
    }
    for index in 0..1300 {
        let share = (vec2(0.7549, 0.5698) * index as f32).fract();
        let at = 5.5 + share * 117.0 + canvas.random.offset(1.2).truncate();
        let half = heading(canvas.random.between(0.0, TAU)) * 3.0;
        let color = canvas.vary(PALE * 0.9, 0.14);
        canvas.leaf([at - half, at + half], 4.4, Blade::Round, color);
    }
}

/// A spruce's outline: tiers of boughs that sweep down and out.
pub fn cone(canvas: &mut Canvas) {
    for index in (0..150).rev() {
        let down = (index as f32 / 150.0).sqrt();
        let aside = canvas.random.between(-1.0, 1.0);
        let aside = aside * (2.0 - aside.abs()) * (3.0 + 57.0 * down) * canvas.random.between(0.8, 1.0);
        let from = vec2(64.0, 5.0 + 103.0 * down);
        let drop = (4.0 + 11.0 * down) * canvas.random.between(0.7, 1.1);
        let line = [from, from + vec2(aside * 0.55, drop * 0.8), from + vec2(aside, drop)];
        let color = canvas.vary(PALE, 0.1);
        canvas.curve(&line, [2.5 + 4.5 * down, 1.2], [color * 0.7, color]);
    }
}

/// A weeping crown: strands that fall from a dome.
pub fn curtain(canvas: &mut Canvas) {
    for index in 0..150 {
        let aside = canvas.random.between(-1.0, 1.0);
        let top = lerp(64.0 - 59.0 * (1.0 - aside * aside).sqrt(), 72.0, (index % 3) as f32 * 0.28);
        let from = vec2(64.0 + aside * 50.0, top + canvas.random.between(0.0, 5.0));
        let fall = canvas.random.between(0.45, 1.0) * (122.0 - from.y);
        let color = canvas.vary(PALE * 0.9, 0.18);
        let line = [from, from + vec2(aside * 7.0, fall * 0.3), from + vec2(aside * 9.0, fall)];
        canvas.curve(&line, [3.2, 1.0], [color, color * 0.8]);
    }
}

/// Fronds that spring from one point.
pub fn star(canvas: &mut Canvas) {
    for index in 0..15 {
        let turn = (index as f32 + canvas.random.between(-0.3, 0.3)) / 15.0 * TAU;
        let reach = canvas.random.between(48.0, 60.0);
        let line = canvas.path(CENTRE, [turn, 0.5 * heading(turn).x], reach, 0.0);
        let color = canvas.vary(PALE * 0.92, 0.1);
        for step in 0..30 {
            let share = 0.1 + step as f32 / 33.0;
            let (at, turn) = along(&line, share);
            let leaflet = heading(turn + if step % 2 == 0 { 1.0 } else { -1.0 }) * (9.0 - 14.0 * (share - 0.55).abs());
            canvas.stroke([at, at + leaflet], [3.4, 1.6], [color * 0.85, color]);
        }
        canvas.curve(&line, [2.6, 1.4], [color * 0.8, color]);
    }
}

/// A bare crown.
pub fn thicket(canvas: &mut Canvas) {
    let mut growing: Vec<_> = [-0.95, -0.4, 0.05, 0.5, 1.0].map(|turn| (vec2(64.0, 112.0), turn, 0)).into();
    canvas.stroke([vec2(64.0, 125.0), vec2(64.0, 112.0)], [5.0; 2], [PALE * 0.9; 2]);
    while let Some((from, turn, order)) = growing.pop() {
        let reach = [50.0, 34.0, 21.0][order] * canvas.random.between(0.75, 1.1);
        let line = canvas.path(from, [turn, -0.3 * turn], reach, 0.25);
        let color = canvas.vary(PALE * 0.9, 0.08);
        canvas.curve(&line, [[3.6, 2.2], [2.2, 1.5], [1.5, 1.1]][order], [color; 2]);
        for (share, fork) in [(0.55, 0.7), (0.75, -0.7), (1.0, 0.1)].into_iter().filter(|_| order < 2) {
            let (at, turn) = along(&line, share);
            growing.push((at, turn + fork, order + 1));
        }
    }
}
