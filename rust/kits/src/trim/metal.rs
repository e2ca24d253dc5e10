//! Strips of metal.

use glam::Vec2;
use strewn_geometry::{lerp, smoothstep};

use super::brush::{Cells, TilingNoise, line, repeated, rounded};
use super::canvas::{Canvas, Sample, Texel};

/// Hammered, scratched, rusty in patches, and rubbed bright at its edges.
fn iron(seed: u64, edge: f32) -> impl Fn(Texel) -> Sample {
    let (dents, rust) = (Cells::new(seed, [44, 3]), TilingNoise::new(seed + 1, [12, 2], 4));
    let (scratches, nicks) = (TilingNoise::new(seed + 2, [24, 5], 1), TilingNoise::new(seed + 3, [70, 3], 2));
    move |texel| {
        let (dent, inset) = (dents.at(texel.x, texel.y), texel.inset + 2.5 * nicks.at(texel));
        let rusty = smoothstep(0.2, 0.7, rust.at(texel));
        let scratch =
            line(scratches.sample(texel.x + texel.y * 2.0, texel.y), 0.04) * smoothstep(0.3, 0.7, nicks.at(texel));
        let sheen = 1.0 + 0.3 * line(texel.y - 40.0, 40.0) + 1.1 * line(inset - edge * 0.4, edge) + 0.6 * scratch;
        Sample {
            height: dent.from_heart.length_squared() * 2.6 + 3.0 * rounded(inset, edge) - rusty * 0.4,
            tone: (0.9 + 0.2 * dent.roll) * lerp(sheen, 0.85, rusty * 0.7),
            warmth: rusty * 0.42 - 0.04,
        }
    }
}

pub fn beaten() -> Canvas {
    Canvas::paint(0.0, iron(60, 9.0))
}

pub fn riveted() -> Canvas {
    let iron = iron(70, 18.0);
    Canvas::paint(0.0, |texel| {
        let (plate, at) = (iron(texel), Vec2::new(repeated(texel.x - 128.0, 256.0), texel.y - 64.0));
        let dome = (1.0 - at.length_squared() / (22.0 * 22.0)).max(0.0);
        let shadow = line((at - Vec2::new(2.0, 6.0)).length() - 20.0, 14.0) * (1.0 - smoothstep(0.0, 0.2, dome));
        let tone = plate.tone * (1.0 - 0.65 * shadow) * (1.0 + dome * 0.5);
        Sample { height: plate.height + dome.sqrt() * 14.0, tone, warmth: plate.warmth * (1.0 - dome) + shadow * 0.25 }
    })
}
