//! Tiles of twigs that bear leaves or needles. They are painted as bright as new growth, for a species to darken.

use glam::{Vec2, Vec3, vec3};
use strewn_geometry::lerp;

use super::canvas::{Blade, Canvas, SIDE, along, heading, length};
use super::layout::FOOT;

/// A twig and its side shoots.
#[derive(Clone, Copy)]
pub struct Twig {
    /// Side shoots, left and right in turn.
    shoots: usize,
    /// Radians between a shoot and its twig.
    angle: f32,
    /// The longest shoot.
    reach: f32,
    /// How much shorter one at the tip would be.
    taper: f32,
    /// Radians by which a shoot turns back towards the twig's direction.
    curl: f32,
    /// Texels from one fork to the next on a shoot.
    forks: f32,
    /// At its tips.
    width: f32,
    color: Vec3,
}

/// A twig in leaf.
#[derive(Clone, Copy)]
pub struct Spray {
    twig: Twig,
    blade: Blade,
    /// A leaf's length and width.
    leaf: [f32; 2],
    /// Texels from one leaf to the next.
    spacing: f32,
    /// Radians between a leaf and its shoot.
    splay: f32,
    /// Of the leaves behind, and of those in front.
    colors: [Vec3; 2],
    /// The colour of its berries or petals, their radius, and how many make a bunch.
    bunches: Option<(Vec3, f32, usize)>,
}

const TWIG: Twig = Twig {
    shoots: 6,
    angle: 1.0,
    reach: 68.0,
    taper: 0.55,
    curl: 0.55,
    forks: 27.0,
    width: 1.05,
    color: vec3(0.46, 0.34, 0.25),
};

pub const BROAD: Spray = Spray {
    twig: TWIG,
    blade: Blade::Ovate,
    leaf: [12.0, 7.6],
    spacing: 4.6,
    splay: 0.9,
    colors: [vec3(0.42, 0.54, 0.2), vec3(0.64, 0.74, 0.29)],
    bunches: None,
};
pub const OAK: Spray = Spray {
    twig: Twig { shoots: 5, angle: 1.0, curl: 0.4, ..TWIG },
    blade: Blade::Lobed,
    leaf: [15.0, 9.4],
    spacing: 5.4,
    colors: [vec3(0.42, 0.51, 0.2), vec3(0.62, 0.69, 0.28)],
    ..BROAD
};
pub const BIRCH: Spray = Spray {
    twig: Twig {
        shoots: 7,
        angle: 1.0,
        reach: 90.0,
        taper: 0.8,
        curl: 1.0,
        forks: 30.0,
        color: vec3(0.36, 0.25, 0.2),
        ..TWIG
    },
    leaf: [8.4, 6.2],
    spacing: 4.6,
    splay: 0.7,
    colors: [vec3(0.52, 0.62, 0.22), vec3(0.74, 0.8, 0.34)],
    ..BROAD
};
pub const POPLAR: Spray = Spray {
    twig: Twig { shoots: 7, angle: 0.9, reach: 72.0, curl: 0.7, ..TWIG },
    leaf: [9.6, 8.2],
    spacing: 4.2,
    colors: [vec3(0.44, 0.57, 0.25), vec3(0.67, 0.76, 0.36)],
    ..BROAD
};
pub const WILLOW: Spray = Spray {
    twig: Twig {
        shoots: 7,
        angle: 1.15,
        reach: 135.0,
        taper: 0.6,
        curl: 1.15,
        forks: 999.0,
        width: 0.9,
        color: vec3(0.62, 0.58, 0.26),
    },
    blade: Blade::Oval,
    leaf: [9.0, 4.6],
    spacing: 2.6,
    splay: 0.62,
    colors: [vec3(0.54, 0.63, 0.28), vec3(0.76, 0.82, 0.42)],
    bunches: None,
};
pub const HAZEL: Spray = Spray {
    twig: Twig { shoots: 5, forks: 999.0, reach: 60.0, ..TWIG },
    blade: Blade::Oval,
    leaf: [18.0, 14.5],
    spacing: 8.0,
    splay: 1.0,
    ..BROAD
};
pub const PRIVET: Spray = Spray {
    twig: Twig { shoots: 8, forks: 20.0, ..TWIG },
    blade: Blade::Oval,
    leaf: [10.0, 6.0],
    spacing: 3.8,
    colors: [vec3(0.47, 0.58, 0.24), vec3(0.6, 0.71, 0.3)],
    ..BROAD
};
pub const HOLLY: Spray = Spray {
    twig: Twig { shoots: 5, reach: 60.0, ..TWIG },
    blade: Blade::Toothed,
    leaf: [17.0, 10.5],
    spacing: 5.4,
    colors: [vec3(0.15, 0.29, 0.15), vec3(0.29, 0.46, 0.25)],
    bunches: Some((vec3(0.86, 0.1, 0.08), 2.3, 5)),
    ..BROAD
};
pub const BLOSSOM: Spray = Spray {
    twig: Twig { shoots: 5, forks: 999.0, reach: 54.0, ..TWIG },
    blade: Blade::Oval,
    leaf: [22.0, 8.6],
    spacing: 4.0,
    splay: 1.1,
    colors: [vec3(0.2, 0.33, 0.15), vec3(0.34, 0.5, 0.22)],
    bunches: Some((vec3(0.92, 0.45, 0.68), 4.0, 12)),
};
pub const MAPLE: Spray = Spray {
    twig: Twig { shoots: 6, forks: 34.0, reach: 62.0, ..TWIG },
    blade: Blade::Palmate,
    leaf: [16.0, 16.0],
    spacing: 8.5,
    splay: 1.1,
    colors: [vec3(0.42, 0.54, 0.18), vec3(0.68, 0.75, 0.27)],
    bunches: None,
};
pub const BEECH: Spray = Spray {
    twig: Twig { shoots: 8, angle: 0.95, curl: 0.3, forks: 22.0, width: 0.9, ..TWIG },
    blade: Blade::Oval,
    leaf: [10.5, 6.8],
    spacing: 4.6,
    splay: 0.75,
    colors: [vec3(0.4, 0.56, 0.17), vec3(0.64, 0.78, 0.26)],
    bunches: None,
};
pub const ACACIA: Spray = Spray {
    twig: Twig { shoots: 9, angle: 1.1, curl: 0.35, forks: 15.0, width: 0.9, ..TWIG },
    blade: Blade::Oval,
    leaf: [5.6, 2.6],
    spacing: 1.5,
    splay: 1.35,
    colors: [vec3(0.47, 0.56, 0.24), vec3(0.66, 0.72, 0.33)],
    bunches: None,
};
pub const BRAMBLE: Spray = Spray {
    twig: Twig { shoots: 5, reach: 66.0, curl: -0.3, width: 1.3, color: vec3(0.42, 0.24, 0.22), ..TWIG },
    blade: Blade::Toothed,
    leaf: [14.0, 10.5],
    spacing: 6.0,
    splay: 1.1,
    colors: [vec3(0.24, 0.37, 0.16), vec3(0.42, 0.55, 0.22)],
    bunches: Some((vec3(0.16, 0.08, 0.17), 1.8, 6)),
};
pub const IVY: Spray = Spray {
    twig: Twig { shoots: 5, forks: 999.0, reach: 58.0, ..TWIG },
    leaf: [17.0, 21.0],
    spacing: 7.5,
    colors: [vec3(0.17, 0.31, 0.15), vec3(0.36, 0.52, 0.25)],
    ..MAPLE
};

pub const BARE: Twig = Twig {
    shoots: 5,
    angle: 0.7,
    reach: 80.0,
    taper: 0.7,
    curl: 0.4,
    forks: 24.0,
    width: 1.6,
    color: vec3(0.5, 0.46, 0.41),
};
const SPRUCE: Twig = Twig { shoots: 11, angle: 0.85, reach: 80.0, taper: 0.85, curl: 0.3, forks: 18.0, ..TWIG };
const PINE: Twig = Twig { shoots: 6, angle: 0.95, reach: 78.0, curl: 0.45, forks: 999.0, ..TWIG };

fn side(index: usize) -> f32 {
    if index.is_multiple_of(2) { 1.0 } else { -1.0 }
}

impl Twig {
    /// Paints it, and returns each of its lines, the main one last. `room` is left at the top for what they bear.
    pub fn paint(&self, canvas: &mut Canvas, room: f32) -> Vec<Vec<Vec2>> {
        let main = canvas.path(FOOT * SIDE as f32, [0.06, -0.14], 118.0 - room, 0.1);
        let mut lines = Vec::new();
        // Strands that hang all start near the twig's foot.
        let spread = if self.reach > 100.0 { 0.22 } else { 0.62 };
        for index in 0..self.shoots {
            let share = 0.08 + spread * (index as f32 + canvas.random.between(0.0, 0.7)) / self.shoots as f32;
            let (from, turn) = along(&main, share);
            let reach = self.reach * (1.0 - self.taper * share) * canvas.random.between(0.8, 1.0);
            let angle = self.angle * side(index) * if spread < 0.5 { 1.1 - share * 3.0 } else { 1.0 };
            let shoot = canvas.path(from, [turn + angle, -self.curl * angle / self.angle], reach, 0.13);
            for fork in 1..=(reach / self.forks) as usize {
                let share = (fork as f32 - 0.35) * self.forks / reach;
                let (from, turn) = along(&shoot, share);
                let reach = reach * lerp(0.55, 0.25, share) * canvas.random.between(0.7, 1.0);
                lines.push(canvas.path(from, [turn + 0.8 * side(index + fork + 1), 0.0], reach, 0.16));
            }
            lines.push(shoot);
        }
        for line in &lines {
            canvas.curve(line, [self.width * (1.1 + length(line) / 90.0), self.width], [self.color; 2]);
        }
        canvas.curve(&main, [self.width * 2.4, self.width], [self.color; 2]);
        lines.push(main);
        lines
    }
}

impl Spray {
    pub fn paint(&self, canvas: &mut Canvas) {
        let lines = self.twig.paint(canvas, self.leaf[0]);
        let mut leaves = Vec::new();
        for (number, line) in lines.iter().enumerate() {
            let bare = if number + 1 == lines.len() { 0.3 } else { 0.22 };
            let count = (length(line) * (1.0 - bare) / self.spacing).ceil() as usize;
            for index in 0..=count {
                let (stalk, turn) = along(line, lerp(bare, 1.0, index as f32 / count as f32));
                let splay = if index == count { 0.0 } else { self.splay * side(index) };
                leaves.push((
                    canvas.random.between(0.0, 1.0),
                    stalk,
                    turn + splay + canvas.random.between(-0.35, 0.35),
                ));
            }
        }
        leaves.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (front, stalk, turn) in leaves {
            let size = canvas.random.between(0.75, 1.12);
            // Some are seen from the side.
            let width = self.leaf[1] * size * canvas.random.between(0.6, 1.2).min(1.0);
            let outer = stalk.distance(FOOT * SIDE as f32) / 110.0;
            let color = self.colors[0].lerp(self.colors[1], front * 0.6 + outer * 0.45);
            let ends = [1.0, 1.0 + self.leaf[0] * size].map(|reach| stalk + heading(turn) * reach);
            let color = canvas.vary(color, 0.05);
            canvas.leaf(ends, width, self.blade, color);
        }
        let Some((color, radius, count)) = self.bunches else { return };
        for line in lines.iter().rev().step_by(3) {
            let (centre, _) = along(line, 0.85);
            for index in (0..count).rev() {
                let at = centre + heading(index as f32 * 2.4) * radius * 0.8 * (index as f32).sqrt();
                let color = canvas.vary(color, 0.12);
                canvas.berry(at, radius, color);
            }
        }
    }
}

/// Needles along the part of `line` past `bare`, each `needle[0]` long and `needle[1]` radians from it.
fn needles(canvas: &mut Canvas, line: &[Vec2], bare: f32, needle: [f32; 2], colors: [Vec3; 2]) {
    let count = (length(line) * (1.0 - bare) / 0.95) as usize + 6;
    for index in 0..count {
        let share = lerp(bare, 1.0, index as f32 / (count - 6) as f32);
        let (from, turn) = along(line, share);
        let splay = needle[1] * side(index) * canvas.random.between(if share >= 1.0 { 0.0 } else { 0.5 }, 1.15);
        let tip = from + heading(turn + splay) * needle[0] * canvas.random.between(0.75, 1.1);
        let color = canvas.vary(colors[0].lerp(colors[1], share.min(1.0) * share.min(1.0)), 0.12);
        if Canvas::holds(tip, 0.0) {
            canvas.stroke([from, tip], [1.7, 0.9], [color * 0.8, color * 1.08]);
        }
    }
}

/// A flat bough, like a herringbone.
pub fn spruce(canvas: &mut Canvas) {
    for line in SPRUCE.paint(canvas, 5.0) {
        needles(canvas, &line, 0.08, [3.9, 0.85], [vec3(0.38, 0.48, 0.27), vec3(0.56, 0.66, 0.35)]);
    }
}

/// A denser bough than a spruce's, with level needles and pale new tips.
pub fn fir(canvas: &mut Canvas) {
    for line in (Twig { shoots: 12, angle: 1.0, curl: 0.15, forks: 15.0, ..SPRUCE }).paint(canvas, 5.0) {
        needles(canvas, &line, 0.05, [4.3, 1.25], [vec3(0.33, 0.46, 0.29), vec3(0.55, 0.69, 0.42)]);
    }
}

/// Rosettes of soft needles along thin shoots.
pub fn larch(canvas: &mut Canvas) {
    for line in (Twig { shoots: 9, curl: 0.6, forks: 24.0, ..SPRUCE }).paint(canvas, 6.0) {
        let count = (length(&line) / 6.0) as usize + 1;
        for (index, needle) in (1..=count).flat_map(|index| (0..9).map(move |needle| (index, needle))) {
            let (hub, turn) = along(&line, index as f32 / count as f32);
            let tip = hub + heading(turn + needle as f32 * 0.7) * canvas.random.between(3.4, 5.4);
            let color = canvas.vary(vec3(0.6, 0.72, 0.3), 0.12);
            canvas.stroke([hub, tip], [1.6, 0.9], [color * 0.85, color]);
        }
    }
}

/// Upright plumes of short, grey-green needles, with blue berries.
pub fn juniper(canvas: &mut Canvas) {
    for (index, line) in
        (Twig { shoots: 9, angle: 0.8, curl: 0.7, forks: 16.0, ..SPRUCE }).paint(canvas, 6.0).iter().enumerate()
    {
        needles(canvas, line, 0.1, [5.0, 0.6], [vec3(0.3, 0.42, 0.3), vec3(0.52, 0.64, 0.46)]);
        if index % 4 == 0 {
            canvas.berry(along(line, 0.55).0, 2.0, vec3(0.34, 0.4, 0.6));
        }
    }
}

/// Narrow brushes of needles, which stay apart in small mips, where round tufts would look like leaves. Each has a dark shoot and pale tips.
pub fn pine(canvas: &mut Canvas) {
    for line in PINE.paint(canvas, 12.0) {
        let bare = (1.0 - 44.0 / length(&line)).max(0.22);
        let count = (length(&line) * (1.0 - bare) / 1.5) as usize;
        for index in 0..count {
            let out = index as f32 / count as f32;
            let (from, turn) = along(&line, lerp(bare, 1.0, out));
            let splay = lerp(0.7, 0.15, out * out * out) * side(index) * canvas.random.between(0.55, 1.2);
            let tip = from + heading(turn + splay) * canvas.random.between(9.0, 15.0);
            let color = canvas.vary(vec3(0.56, 0.66, 0.34).lerp(vec3(0.74, 0.82, 0.42), out * out), 0.16);
            if Canvas::holds(tip, 0.0) {
                canvas.stroke([from, tip], [1.6, 0.8], [color * 0.6, color * 1.12]);
            }
        }
    }
}

/// Strings of flesh, with knots in them.
pub fn tendrils(canvas: &mut Canvas) {
    for index in 0..7 {
        let (turn, reach) = ((index as f32 - 3.0) * 0.23, canvas.random.between(70.0, 120.0));
        let line = canvas.path(FOOT * SIDE as f32, [turn, -turn * 1.3], reach, 0.3);
        let color = canvas.vary(vec3(0.5, 0.19, 0.18), 0.2);
        canvas.curve(&line, [4.4, 1.2], [color * 0.7, color]);
        for _ in 0..3 {
            let (at, radius) = (along(&line, canvas.random.between(0.3, 1.0)).0, canvas.random.between(2.0, 4.4));
            canvas.berry(at, radius, color * vec3(1.15, 1.6, 1.6));
        }
    }
}
