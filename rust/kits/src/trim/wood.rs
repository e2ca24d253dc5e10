//! Strips of wood.

use glam::Vec2;
use strewn_geometry::{lerp, smoothstep};

use super::ROW;
use super::brush::{Blocks, Cells, TilingNoise, inside_corner, line, repeated, rounded, wave};
use super::canvas::{Canvas, Sample, Texel};

/// Grain that flows around knots, and splits along it.
struct Grain {
    drift: TilingNoise,
    streaks: TilingNoise,
    fibres: TilingNoise,
    splits: TilingNoise,
    knots: Blocks,
}

impl Grain {
    fn new(seed: u64, knots: usize) -> Self {
        Self {
            drift: TilingNoise::new(seed, [7, 2], 2),
            streaks: TilingNoise::new(seed + 1, [4, 9], 2),
            fibres: TilingNoise::new(seed + 2, [14, 44], 1),
            splits: TilingNoise::new(seed + 3, [9, 4], 1),
            knots: Blocks::new(seed + 4, knots),
        }
    }

    fn at(&self, texel: Texel) -> Sample {
        let knot = self.knots.at(texel.x);
        let size = lerp(8.0, 16.0, knot.rolls[1]);
        let from_knot = Vec2::new(knot.from_middle / 1.9, texel.y - lerp(36.0, 92.0, knot.rolls[0])) / size;
        let (near, away) = (line(from_knot.length(), 4.2) * smoothstep(0.0, 30.0, knot.from_end), from_knot.length());
        let y = texel.y + 7.0 * self.drift.at(texel) - from_knot.y * size * near * 0.9;
        let (streak, fibre) = (self.streaks.sample(texel.x, y), self.fibres.sample(texel.x, y));
        let open = smoothstep(0.05, 0.6, self.splits.at(texel));
        let split = line(streak, 0.02 + 0.16 * open) * smoothstep(0.0, 0.3, open);
        let (heart, rings) = (1.0 - smoothstep(0.8, 1.1, away), wave(away * 2.0) * line(away, 2.0));
        Sample {
            height: streak * 0.9 + fibre * 0.22 - split * 2.0 - heart * 1.2 + rings * 0.4,
            tone: (1.0 + 0.2 * streak + 0.13 * fibre + 0.12 * rings) * (1.0 - 0.6 * split) * (1.0 - 0.4 * heart),
            warmth: 0.06 * self.drift.at(texel) + 0.12 * heart,
        }
    }
}

/// How far inside an edge with nicks in it a texel is.
fn nicked(texel: Texel, nicks: &TilingNoise) -> f32 {
    texel.inset - 1.5 * nicks.at(texel).abs() - 7.0 * smoothstep(0.55, 1.0, nicks.at(texel))
}

pub fn plank() -> Canvas {
    let (grain, nicks, wear) = (Grain::new(10, 4), TilingNoise::new(15, [60, 2], 2), TilingNoise::new(16, [12, 2], 2));
    Canvas::paint(0.3, |texel| {
        let (wood, inset) = (grain.at(texel), nicked(texel, &nicks));
        let worn = line(inset - 9.0, 6.5) * (0.62 + 0.4 * wear.at(texel));
        let tone =
            wood.tone * lerp(0.1, 1.0, smoothstep(2.0, 6.0, inset)) * (1.0 + worn) * (1.0 + 0.14 * wear.at(texel));
        Sample { height: wood.height + 4.0 * rounded(inset - 2.0, 9.0), tone, ..wood }
    })
}

pub fn timber() -> Canvas {
    let (grain, nicks, cuts) = (Grain::new(20, 3), TilingNoise::new(25, [44, 2], 2), Cells::new(26, [18, 2]));
    Canvas::paint(0.3, |texel| {
        let (wood, inset, cut) = (grain.at(texel), nicked(texel, &nicks), cuts.at(texel.x, texel.y));
        let height = wood.height * 1.2 + cut.from_heart.length_squared() * 5.0 + 2.0 * rounded(inset + 1.0, 7.0);
        let tone = wood.tone * (0.88 + 0.24 * cut.roll) * (1.0 + 0.6 * line(inset - 3.0, 11.0));
        Sample { height, tone, ..wood }
    })
}

pub fn bark() -> Canvas {
    let (plates, drift, fibres) =
        (Cells::new(30, [15, 6]), TilingNoise::new(31, [26, 4], 2), TilingNoise::new(32, [40, 30], 2));
    Canvas::paint(0.25, |texel| {
        let plate = plates.at(texel.x + 22.0 * fibres.at(texel), texel.y + 4.0 * drift.at(texel));
        let top = rounded(plate.from_edge, 0.4);
        let tone = lerp(0.35, 1.0, top) * (0.8 + 0.4 * plate.roll) * (1.0 + 0.16 * fibres.at(texel));
        Sample { height: top * 3.0 + fibres.at(texel) * 0.5, tone, warmth: 0.08 * drift.at(texel) }
    })
}

/// Sixteen sawn ends, each in a square of its own.
pub fn end_grain() -> Canvas {
    let (drift, saw, checks) =
        (TilingNoise::new(40, [50, 3], 2), TilingNoise::new(41, [40, 50], 1), TilingNoise::new(42, [200, 1], 1));
    Canvas::paint(0.3, |texel| {
        let at = Vec2::new(repeated(texel.x - 64.0, ROW as f32), texel.y - 64.0);
        let radius = at.length() + 2.5 * drift.at(texel);
        let way = at.normalize_or_zero();
        let bearing = (1.0 - way.x + way.y.abs() * 0.2).copysign(way.y) * 22.0;
        let ray = checks.sample(texel.x - at.x + bearing, 20.0);
        let check = smoothstep(0.62, 0.75, ray) * smoothstep(8.0, 40.0, radius);
        let (ring, rim) = (line(repeated(radius, 10.5), 2.6), smoothstep(55.0, 59.0, radius));
        let tone = (1.0 - 0.3 * ring) * (1.0 - 0.7 * check) * lerp(0.7, 1.0, smoothstep(0.0, 30.0, radius));
        Sample {
            height: saw.at(texel) * 0.2 - ring * 0.3 - check * 1.5,
            tone: tone * (1.0 - 0.35 * rim),
            warmth: rim * 0.1,
        }
    })
}

pub fn shingle() -> Canvas {
    let (tiles, grain, chips) =
        (Blocks::new(50, 24), TilingNoise::new(51, [240, 1], 2), TilingNoise::new(52, [90, 6], 2));
    Canvas::paint(0.2, |texel| {
        let tile = tiles.at(texel.x);
        let foot = 126.0 - tile.rolls[0] * 18.0 + tile.from_middle * (tile.rolls[2] - 0.5) * 0.25;
        let inset = inside_corner(tile.from_end - 1.5, foot - texel.y, 20.0) + 2.0 * chips.at(texel);
        let shade = lerp(0.4, 1.15, smoothstep(-6.0, 80.0, texel.y)) * (0.72 + 0.56 * tile.rolls[1]);
        let worn = 1.0 + 0.6 * line(inset - 5.0, 6.0) * smoothstep(30.0, 100.0, texel.y);
        let tone = lerp(0.14, shade * worn * (1.0 + 0.16 * grain.at(texel)), smoothstep(-0.5, 2.0, inset));
        Sample { height: 2.0 * rounded(inset, 5.0) + grain.at(texel) * 0.6, tone, warmth: (tile.rolls[2] - 0.5) * 0.22 }
    })
}
