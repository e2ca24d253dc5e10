//! Strips of stone, plaster and bone.

use glam::Vec2;
use strewn_geometry::{lerp, smoothstep};

use super::brush::{Blocks, Cells, TilingNoise, inside_corner, line, repeated, rounded, wave};
use super::canvas::{Canvas, Sample, Texel};

/// A face with shallow flakes, pits and a few cracks, each of which is `rough` times as strong as on dressed stone.
fn weathered(seed: u64, rough: f32) -> impl Fn(Texel) -> Sample {
    let (mottle, grit) = (TilingNoise::new(seed, [20, 2], 4), TilingNoise::new(seed + 1, [400, 26], 2));
    let (flakes, cracks) = (Cells::new(seed + 2, [40, 3]), Cells::new(seed + 3, [13, 1]));
    let (drift, cracked) = (TilingNoise::new(seed + 4, [70, 5], 2), TilingNoise::new(seed + 5, [15, 2], 1));
    move |texel| {
        let (x, y) = (texel.x + 7.0 * drift.at(texel), texel.y + 7.0 * mottle.at(texel));
        let (flake, open) = (flakes.at(x, y), smoothstep(0.15, 0.7, cracked.at(texel)));
        let crack = if open > 0.0 { line(cracks.at(x, y).from_edge, 0.032 * open) * open.sqrt() } else { 0.0 };
        let pit = smoothstep(0.8, 1.1, grit.at(texel));
        let facet = flake.from_heart.dot(Vec2::new(flake.roll - 0.5, repeated(flake.roll * 7.0, 1.0))) * 5.0;
        Sample {
            height: (facet * smoothstep(0.0, 0.12, flake.from_edge) + mottle.at(texel) * 1.2 - pit * 0.6) * rough
                - crack * 1.6,
            tone: (1.0 + (0.13 * (flake.roll - 0.5) + 0.04 * grit.at(texel)) * rough + 0.15 * mottle.at(texel))
                * (1.0 - 0.6 * crack),
            warmth: 0.05 * cracked.at(texel) + 0.03 * drift.at(texel),
        }
    }
}

fn chipped(inset: f32, chips: f32) -> f32 {
    inset - 9.0 * smoothstep(0.3, 1.0, chips)
}

pub fn dressed() -> Canvas {
    let (face, chips) = (weathered(120, 1.0), TilingNoise::new(127, [50, 3], 2));
    Canvas::paint(0.04, |texel| {
        let (face, inset) = (face(texel), chipped(texel.inset, chips.at(texel)));
        Sample {
            height: face.height + 1.6 * rounded(inset + 2.0, 5.0),
            tone: face.tone * (1.0 + 0.3 * line(inset - 1.0, 9.0)),
            ..face
        }
    })
}

/// Most blocks are split into two courses of smaller stones, and the rest stand through both.
pub fn masonry() -> Canvas {
    let (face, blocks, chips) = (weathered(130, 1.8), Blocks::new(137, 13), TilingNoise::new(138, [70, 4], 2));
    let halves = [Blocks::new(139, 17), Blocks::new(141, 19)];
    Canvas::paint(0.04, |texel| {
        let x = texel.x + chips.at(texel) * 4.0;
        let (face, whole) = (face(texel), blocks.at(x));
        let bed = lerp(50.0, 78.0, whole.rolls[1]);
        let (block, from_bed) = match whole.rolls[2] < 0.25 {
            true => (whole, texel.inset),
            false => (halves[usize::from(texel.y > bed)].at(x), texel.inset.min((texel.y - bed).abs())),
        };
        // A joint that would leave a sliver is left out.
        let from_end = if (whole.from_end - block.from_end).abs() < 22.0 {
            whole.from_end
        } else {
            block.from_end.min(whole.from_end)
        };
        let inset = inside_corner(from_end - 1.5, from_bed - 1.0 - block.rolls[2] * 2.0, 12.0) + 2.0 * chips.at(texel);
        let own = (0.7 + 0.45 * block.rolls[0] + 0.15 * whole.rolls[0]) * (1.0 + 0.08 * line(inset - 6.0, 6.0));
        Sample {
            height: face.height + 4.0 * rounded(inset, 8.0),
            tone: face.tone * lerp(0.5, own, smoothstep(0.0, 3.5, inset)),
            warmth: face.warmth + (block.rolls[1] - 0.5) * 0.22,
        }
    })
}

/// Two ribbons that plait around bosses, between mouldings.
pub fn carved() -> Canvas {
    let (face, chips) = (weathered(140, 0.7), TilingNoise::new(147, [40, 3], 2));
    Canvas::paint(0.04, |texel| {
        let (face, y, phase) = (face(texel), texel.y - 64.0, texel.x / 128.0);
        let steepness = 1.0 + 0.5 * wave(phase + 0.25).abs();
        let ribbon = |side: f32| {
            let across = (y - side * 24.0 * wave(phase)) / steepness;
            rounded(9.5 - across.abs(), 4.0) * (4.2 + side * wave(phase + 0.25) * 1.4 - line(across, 2.5) * 1.2)
        };
        let boss = rounded(8.0 - Vec2::new(repeated(texel.x, 64.0), y).length(), 6.0) * 4.0;
        let moulding = rounded(10.0 - (chipped(texel.inset, chips.at(texel)) - 9.0).abs(), 6.0) * 5.5;
        let relief = ribbon(1.0).max(ribbon(-1.0)).max(boss).max(moulding);
        Sample { height: face.height + relief, tone: face.tone * lerp(0.5, 1.0, rounded(relief, 3.5)), ..face }
    })
}

pub fn plaster() -> Canvas {
    let (face, trowel) = (weathered(150, 0.45), TilingNoise::new(157, [60, 5], 3));
    Canvas::paint(0.14, |texel| {
        // Its edges are plain, so that bands of it do not show where they meet.
        let (face, inner) = (face(texel), smoothstep(0.0, 14.0, texel.inset));
        Sample {
            height: (face.height * 0.6 + trowel.at(texel) * 0.4) * inner,
            tone: lerp(1.0, face.tone, inner),
            warmth: face.warmth * inner,
        }
    })
}

pub fn bone() -> Canvas {
    let (streaks, stains, open) =
        (TilingNoise::new(160, [7, 7], 2), TilingNoise::new(161, [14, 2], 4), TilingNoise::new(162, [12, 3], 1));
    Canvas::paint(0.4, |texel| {
        let crack = line(streaks.at(texel), 0.07) * smoothstep(0.1, 0.6, open.at(texel));
        let stain = smoothstep(0.0, 1.0, stains.at(texel));
        let tone = (1.0 + 0.07 * streaks.at(texel)) * (1.0 - 0.55 * crack) * (1.0 - 0.25 * stain);
        Sample { height: streaks.at(texel) * 1.1 - crack, tone, warmth: stain * 0.08 }
    })
}
