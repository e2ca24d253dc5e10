//! Tiles of fronds, blades and flowers.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec2, vec3};
use strewn_geometry::lerp;

use super::canvas::{Blade, Canvas, SIDE, along, heading};
use super::layout::FOOT;

const GROUND: f32 = FOOT.y * SIDE as f32;
const STEM: [Vec3; 2] = [vec3(0.27, 0.39, 0.16), vec3(0.42, 0.55, 0.24)];

/// A midrib, and `count` pairs of leaflets on it. `leaflet` gets each one's fraction of the way up, foot and side.
fn frond(canvas: &mut Canvas, count: usize, rib: Vec3, mut leaflet: impl FnMut(&mut Canvas, f32, Vec2, f32)) {
    let ends = [vec2(64.0, GROUND), vec2(64.0, 7.0)];
    for (index, side) in (0..count).flat_map(|index| [(index, -1.0), (index, 1.0)]) {
        let share = (index as f32 + 0.25 * side + 0.25) / count as f32;
        leaflet(canvas, share, ends[0].lerp(ends[1], lerp(0.13, 1.0, share)), side);
    }
    canvas.stroke(ends, [4.2, 1.2], [rib; 2]);
}

pub fn palm(canvas: &mut Canvas) {
    frond(canvas, 25, vec3(0.72, 0.72, 0.34), |canvas, share, from, side| {
        let reach = 61.0 * (1.0 - share * share * share * 0.8) * (0.6 + share * 2.0).min(1.0);
        let out = vec2(side * reach * canvas.random.between(0.88, 1.0), -canvas.random.between(11.0, 15.0));
        let color = canvas.vary(vec3(0.55, 0.67, 0.25), 0.13);
        let (middle, tip) = (from + out * vec2(0.5, 0.4), (from + out).max(Vec2::splat(3.0)));
        canvas.stroke([from, middle], [3.0, 3.3], [color * 0.82, color]);
        canvas.stroke([middle, tip], [3.3, 0.7], [color, color * vec3(1.2, 1.08, 1.0)]);
    });
}

/// One of a frond's pinnae, which curves towards the frond's tip. It is `share` of the way up, and its lobes are up to `tall` each way.
/// It is dark near the plant's heart and along the midrib, where other fronds would shade it.
fn pinna(canvas: &mut Canvas, share: f32, [from, reach]: [Vec2; 2], tall: f32, green: Vec3) {
    let at = |out: f32| from + reach * vec2(out, out * out);
    let green = canvas.vary(green, 0.07) * if reach.x < 0.0 { 0.88 } else { 1.0 };
    let color =
        |out: f32| green * vec3(0.42, 0.54, 0.6).lerp(vec3(1.16, 1.1, 1.14), (share * 0.75 + out * 0.55).min(1.0));
    let lobes = (reach.x.abs() / 4.6) as usize;
    for (lobe, up) in (0..lobes).flat_map(|lobe| [(lobe, -1.0), (lobe, 1.0)]) {
        let out = (lobe as f32 + 0.5) / lobes as f32;
        let tip = at(out) + vec2(reach.x.signum() * 2.0, up * lerp(tall, 0.4, out));
        canvas.stroke([at(out), tip], [lerp(4.2, 2.4, out), 1.6], [color(out) * 0.84, color(out) * (1.0 - up * 0.12)]);
    }
    if lobes > 0 {
        canvas.curve(&[0.0, 0.35, 0.7, 1.0].map(at), [1.5, 1.0], [color(0.0), color(1.0)]);
    }
}

pub fn fern(canvas: &mut Canvas) {
    frond(canvas, 17, vec3(0.42, 0.52, 0.22), |canvas, share, from, side| {
        let reach = 60.0 * (1.05 - share).min((0.45 + share * 1.8).min(0.78)) / 0.78;
        pinna(
            canvas,
            share,
            [from, vec2(side * reach, -1.0 - reach * 0.13)],
            2.5 * (1.1 - share * 0.4),
            vec3(0.56, 0.8, 0.32),
        );
    });
}

/// A triangular frond on a long, bare stalk. Each of its pinnae is a small frond.
pub fn bracken(canvas: &mut Canvas) {
    frond(canvas, 13, vec3(0.56, 0.54, 0.24), |canvas, share, from, side| {
        let reach = 59.0 * (1.04 - share) / 0.84 * f32::from(share > 0.2);
        pinna(canvas, share, [from, vec2(side * reach, -reach * 0.16)], 5.4, vec3(0.6, 0.76, 0.28));
    });
}

/// One thick leaf, with pale edges, hooked teeth and a dark spine.
pub fn agave(canvas: &mut Canvas) {
    let (ends, green) = ([vec2(64.0, GROUND), vec2(64.0, 4.0)], vec3(0.46, 0.62, 0.54));
    for (row, across) in (0..60).flat_map(|row| (0..=12).map(move |across| (row, across))) {
        let (up, aside) = (row as f32 / 60.0, across as f32 / 6.0 - 1.0);
        let half = 48.0 * (0.62 + up * 1.1).min(1.0) * libm::powf(1.0 - up * up * up, 1.3);
        let color =
            green.lerp(vec3(0.74, 0.8, 0.6), libm::powf(aside.abs(), 8.0)) * lerp(0.74, 1.0, aside.abs().max(up));
        let at = ends[0].lerp(ends[1], up) + vec2(aside * half, -3.0 * (1.0 - up));
        canvas.stroke([at - Vec2::X * half / 11.0, at + Vec2::X * half / 11.0], [4.0; 2], [color; 2]);
        if aside.abs() == 1.0 && row % 5 == 2 {
            canvas.stroke([at, at + vec2(aside * 10.0, -1.5)], [2.4, 1.0], [vec3(0.5, 0.36, 0.24); 2]);
        }
    }
    canvas.stroke([vec2(64.0, 9.0), vec2(64.0, 3.0)], [6.0, 2.0], [vec3(0.3, 0.2, 0.15); 2]);
}

/// A clump of blades.
#[derive(Clone, Copy)]
pub struct Blades {
    count: usize,
    /// How far from the middle they start.
    spread: f32,
    /// The least and greatest length.
    lengths: [f32; 2],
    width: f32,
    /// Radians that they bend by, at most.
    curl: f32,
    /// At the foot and at the tip.
    colors: [Vec3; 2],
}

const GREENS: [Vec3; 2] = [vec3(0.46, 0.57, 0.23), vec3(0.72, 0.8, 0.36)];
pub const GRASS: Blades =
    Blades { count: 46, spread: 40.0, lengths: [50.0, 122.0], width: 2.7, curl: 0.75, colors: GREENS };
/// Pale, for it stands in for any colour.
pub const SWARD: Blades = Blades {
    count: 210,
    spread: 57.0,
    lengths: [45.0, 120.0],
    width: 2.6,
    curl: 0.2,
    colors: [vec3(0.72, 0.74, 0.66), vec3(0.95, 0.95, 0.85)],
};

impl Blades {
    /// Paints them, and returns each one's line.
    pub fn paint(&self, canvas: &mut Canvas) -> Vec<Vec<Vec2>> {
        let blade = |index: usize| {
            let aside = if index == 0 { 0.0 } else { canvas.random.between(-1.0, 1.0) };
            let bend = (aside * 0.6 + canvas.random.between(-0.7, 0.7)) * self.curl;
            let reach = lerp(self.lengths[0], self.lengths[1], canvas.random.between(0.0, 1.0 - 0.3 * aside.abs()));
            let line = canvas.path(vec2(64.0 + aside * self.spread, GROUND), [bend * 0.25, bend], reach, 0.01);
            let shade = lerp(0.82, 1.08, index as f32 / self.count as f32);
            let hue = vec3(canvas.random.between(0.9, 1.12), 1.0, 1.0) * canvas.random.between(0.94, 1.06);
            canvas.curve(&line, [self.width, 0.7], self.colors.map(|color| color * shade * hue));
            line
        };
        (0..self.count).map(blade).collect()
    }
}

/// Stalks that end at about `height`, for a head to go on each.
fn stalks(canvas: &mut Canvas, count: usize, heights: [f32; 2], colors: [Vec3; 2]) -> Vec<Vec<Vec2>> {
    let stalk = |index: usize| {
        let aside = (index as f32 + 0.5) / count as f32 * 2.0 - 1.0;
        let height = lerp(heights[1], heights[0], (index as f32 * 0.618 + 0.4).fract());
        let bend = canvas.random.between(-0.15, 0.15);
        let line = canvas.path(vec2(64.0 + aside * 17.0, GROUND), [aside * 0.3, bend], height, 0.02);
        canvas.curve(&line, [1.9, 1.4], colors);
        line
    };
    (0..count).map(stalk).collect()
}

pub fn tall_grass(canvas: &mut Canvas) {
    let straw = [vec3(0.56, 0.6, 0.27), vec3(0.86, 0.79, 0.5)];
    for line in stalks(canvas, 11, [84.0, 120.0], straw) {
        for index in 0..16 {
            let (at, turn) = along(&line, 0.78 + index as f32 * 0.014);
            let tip = at + heading(turn + canvas.random.between(-0.8, 0.8)) * lerp(6.0, 3.0, index as f32 / 16.0);
            let color = canvas.vary(vec3(0.92, 0.82, 0.58), 0.1);
            canvas.stroke([at, tip], [2.2, 1.2], [color; 2]);
        }
    }
    let colors = [vec3(0.46, 0.54, 0.23), vec3(0.78, 0.77, 0.4)];
    Blades { count: 30, spread: 22.0, lengths: [45.0, 95.0], width: 2.3, curl: 1.1, colors }.paint(canvas);
}

pub fn reed(canvas: &mut Canvas) {
    let colors = [vec3(0.4, 0.5, 0.24), vec3(0.64, 0.72, 0.36)];
    Blades { count: 17, spread: 22.0, lengths: [65.0, 118.0], width: 4.2, curl: 0.55, colors }.paint(canvas);
    for line in stalks(canvas, 3, [100.0, 121.0], colors) {
        let color = canvas.vary(vec3(0.47, 0.27, 0.15), 0.1);
        canvas.stroke([0.78, 0.91].map(|share| along(&line, share).0), [7.0; 2], [color * 0.85, color]);
    }
}

/// Leaves around the foot of some flowers.
fn rosette(canvas: &mut Canvas) {
    Blades { count: 14, spread: 20.0, lengths: [26.0, 60.0], width: 3.8, curl: 1.3, colors: STEM }.paint(canvas);
}

/// `count` petals around `centre`, seen at a slant.
fn head(canvas: &mut Canvas, centre: Vec2, count: usize, petal: [f32; 2], colors: [Vec3; 2]) {
    let (slant, start) = (vec2(1.0, canvas.random.between(0.65, 1.0)), canvas.random.between(0.0, TAU));
    for index in 0..count {
        let out = heading(start + TAU * index as f32 / count as f32) * slant * petal[0];
        let color = canvas.vary(colors[0], 0.05);
        canvas.stroke([centre + out * 0.35, centre + out], [petal[1] * 0.8, petal[1]], [color * 0.84, color]);
    }
    canvas.berry(centre, 2.0 + count as f32 * 0.14, colors[1]);
}

pub fn poppy(canvas: &mut Canvas) {
    rosette(canvas);
    for line in stalks(canvas, 5, [58.0, 110.0], STEM) {
        head(canvas, along(&line, 1.0).0, 5, [5.4, 9.6], [vec3(0.92, 0.17, 0.09), vec3(0.12, 0.08, 0.1)]);
    }
}

pub fn daisy(canvas: &mut Canvas) {
    rosette(canvas);
    for line in stalks(canvas, 7, [52.0, 110.0], STEM) {
        head(canvas, along(&line, 1.0).0, 11, [8.4, 3.3], [vec3(0.95, 0.95, 0.91), vec3(0.95, 0.74, 0.12)]);
    }
}

/// Florets up the part of `line` past `from`, which narrow from `width` to a point.
fn spike(canvas: &mut Canvas, line: &[Vec2], from: f32, [width, floret]: [f32; 2], colors: [Vec3; 2]) {
    let count = (width * 7.0) as usize;
    for share in (0..count).map(|index| index as f32 / count as f32) {
        let aside = canvas.random.between(-1.0, 1.0) * width * (1.0 - share * 0.9);
        let color = canvas.vary(colors[0].lerp(colors[1], share), 0.16);
        let at = along(line, lerp(from, 1.0, share)).0 + Vec2::X * aside;
        canvas.berry(at, floret * (1.0 - share * 0.4), color);
    }
}

pub fn lupin(canvas: &mut Canvas) {
    for line in stalks(canvas, 3, [88.0, 120.0], STEM) {
        spike(canvas, &line, 0.52, [8.0, 3.0], [vec3(0.42, 0.35, 0.7), vec3(0.74, 0.66, 0.9)]);
    }
    for index in 0..7 {
        let hub = vec2(22.0 + index as f32 * 14.0, canvas.random.between(80.0, 108.0));
        canvas.stroke([vec2(64.0, GROUND), hub], [1.6, 1.3], STEM);
        for finger in 0..9 {
            let color = canvas.vary(STEM[1], 0.14);
            canvas.leaf([hub, hub + heading(finger as f32 * 0.7) * vec2(15.0, 9.5)], 4.4, Blade::Oval, color);
        }
    }
}

pub fn heather(canvas: &mut Canvas) {
    let colors = [vec3(0.22, 0.28, 0.16), vec3(0.36, 0.44, 0.23)];
    for line in
        (Blades { count: 34, spread: 30.0, lengths: [34.0, 118.0], width: 2.8, curl: 0.6, colors }).paint(canvas)
    {
        spike(canvas, &line, 0.5, [3.0, 2.0], [vec3(0.58, 0.35, 0.58), vec3(0.8, 0.56, 0.76)]);
    }
}

/// A fly agaric's cap from above. It is opaque, for it goes on a solid.
pub fn cap(canvas: &mut Canvas) {
    let centre = Vec2::splat(64.0);
    canvas.stroke([centre; 2], [190.0; 2], [vec3(0.86, 0.3, 0.1); 2]);
    for ring in 0..12 {
        let color = vec3(0.86, 0.3, 0.1).lerp(vec3(0.68, 0.1, 0.07), ring as f32 / 8.0);
        canvas.stroke([centre; 2], [124.0 - ring as f32 * 9.0; 2], [color; 2]);
    }
    for index in 1..34 {
        let at =
            centre + heading(index as f32 * 2.4) * (index as f32).sqrt() * 9.4 + canvas.random.offset(3.0).truncate();
        let radius = canvas.random.between(2.0, 4.4);
        canvas.berry(at, radius, vec3(0.92, 0.88, 0.78));
    }
}
