//! Strips of what is spun, woven or bundled.

use glam::Vec2;
use strewn_geometry::{lerp, smoothstep};

use super::brush::{Blocks, TilingNoise, line, repeated, rounded, wave};
use super::canvas::{Canvas, Sample};

pub fn rope() -> Canvas {
    let fuzz = TilingNoise::new(80, [120, 10], 2);
    Canvas::paint(0.3, |texel| {
        let across = repeated(texel.x + texel.y * 0.9, 128.0) / 64.0;
        let (strand, yarn) = (1.0 - across * across, wave((texel.x + texel.y * 1.9) / 32.0));
        let tone = lerp(0.2, 1.0, rounded(strand, 0.8)) * lerp(0.45, 1.0, rounded(texel.inset, 36.0));
        Sample {
            height: strand * 14.0 + yarn * 0.9,
            tone: tone * (1.0 + 0.12 * yarn + 0.15 * fuzz.at(texel)),
            warmth: 0.0,
        }
    })
}

pub fn cloth() -> Canvas {
    let (folds, stains) = (TilingNoise::new(90, [6, 4], 2), TilingNoise::new(91, [14, 2], 4));
    let (warp, weft, patches) =
        (TilingNoise::new(92, [60, 64], 1), TilingNoise::new(93, [1024, 5], 1), Blocks::new(94, 3));
    Canvas::paint(0.16, |texel| {
        let stitches = |along: f32, across: f32| line(across, 1.5) * smoothstep(-0.4, 0.2, wave(along / 8.0));
        let (hem, patch) = (1.0 - smoothstep(8.5, 10.5, texel.inset), patches.at(texel.x));
        let at = Vec2::new(patch.from_middle, texel.y - lerp(45.0, 83.0, patch.rolls[0]));
        let at = (at + at.perp() * (patch.rolls[1] - 0.5) * 0.6).abs() - Vec2::new(22.0, 16.0);
        let patched = 1.0 - smoothstep(-0.8, 0.8, at.max_element());
        let sewn = stitches(texel.x, texel.inset - 6.0) + stitches(at.min_element(), at.max_element() + 3.0);
        let weave = 1.0 + 0.06 * (warp.at(texel) + weft.at(texel)) + 0.12 * stains.at(texel);
        Sample {
            height: folds.at(texel) * 3.2 + hem * 0.9 + patched * 0.8 + rounded(texel.inset, 3.0),
            tone: weave * (1.0 - 0.2 * hem - 0.22 * patched) * (1.0 - 0.5 * sewn),
            warmth: patched * 0.1 - 0.05 * stains.at(texel),
        }
    })
}

/// It is as bright at its top as at its foot, or its courses would look like planks.
pub fn thatch() -> Canvas {
    let (straws, clumps) = (TilingNoise::new(100, [620, 2], 2), TilingNoise::new(101, [120, 2], 2));
    let (lean, ends) = (TilingNoise::new(102, [26, 1], 1), TilingNoise::new(103, [300, 2], 2));
    Canvas::paint(0.3, |texel| {
        let x = texel.x + lean.at(texel) * (texel.y - 64.0) * 0.14;
        let (straw, clump) = (straws.sample(x, texel.y), clumps.sample(x, texel.y));
        // Each wisp ends at a height of its own, pale at its tips and with a shadow under them.
        let rest = repeated(texel.y + 40.0 * ends.sample(x, 5.0) + 50.0 * clumps.sample(x, 90.0), 64.0);
        let tips = if rest < 0.0 { 0.3 * line(rest, 24.0) } else { -0.4 * line(rest, 14.0) };
        let inner = smoothstep(-6.0, 14.0, texel.inset);
        Sample {
            height: (straw * 0.8 + clump * 1.2) * inner,
            tone: (1.0 + tips) * (1.0 + 0.42 * straw + 0.26 * clump * inner),
            warmth: 0.05 * straw,
        }
    })
}

pub fn wicker() -> Canvas {
    let (tones, fibres) = (TilingNoise::new(110, [8, 16], 1), TilingNoise::new(111, [30, 60], 1));
    Canvas::paint(0.3, |texel| {
        let rod = libm::floorf(texel.y / 25.6);
        let (over, across) = (wave(texel.x / 128.0 + rod * 0.5), repeated(texel.y - 12.8, 25.6) / 12.8);
        let weaver = (1.0 - across * across) * 5.0 + over * 5.0;
        let stake = 2.0 - repeated(texel.x, 64.0) * repeated(texel.x, 64.0) / 14.0;
        let own = (1.0 + 0.25 * tones.sample(texel.x, rod * 25.0) + 0.1 * fibres.at(texel)) * (0.8 + 0.3 * over);
        let tone = if stake > weaver { 0.6 } else { own * lerp(0.25, 1.0, rounded(1.0 - across.abs(), 0.5)) };
        Sample { height: weaver.max(stake), tone, warmth: 0.0 }
    })
}
