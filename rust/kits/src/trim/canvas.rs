//! A strip as relief and tone, and the light that is painted onto it.

use glam::Vec3;

use super::{ROW, SIZE};

/// One texel of a strip.
#[derive(Clone, Copy)]
pub struct Sample {
    /// In texels.
    pub height: f32,
    /// About 1.
    pub tone: f32,
    /// Towards rust, or below 0 towards blue.
    pub warmth: f32,
}

/// A texel's position in its strip.
#[derive(Clone, Copy)]
pub struct Texel {
    pub index: usize,
    pub x: f32,
    pub y: f32,
    /// From the nearer of the top and the bottom.
    pub inset: f32,
}

pub struct Canvas {
    dabs: Vec<Sample>,
    /// How much richer its darks are than its lights, as those of wood are.
    richness: f32,
}

impl Canvas {
    pub fn paint(richness: f32, dab: impl Fn(Texel) -> Sample) -> Self {
        let texel = |index: usize| {
            let (x, y) = ((index % SIZE) as f32 + 0.5, (index / SIZE) as f32 + 0.5);
            Texel { index, x, y, inset: y.min(ROW as f32 - y) }
        };
        Self { dabs: (0..SIZE * ROW).map(texel).map(dab).collect(), richness }
    }

    /// In linear light from above, with ridges worn bright and hollows dark.
    pub fn lit(&self) -> Vec<Vec3> {
        let height = |x: usize, y: usize| self.dabs[y.min(ROW - 1) * SIZE + x % SIZE].height;
        let lit = |(index, dab): (usize, &Sample)| {
            let (x, y) = (index % SIZE + SIZE, index / SIZE);
            let round = |reach: usize| {
                [height(x - reach, y), height(x + reach, y), height(x, y.saturating_sub(reach)), height(x, y + reach)]
            };
            let [left, right, above, below] = round(1);
            let facing = (below - above) * 0.5 + (right - left) * 0.2;
            let ridge = dab.height - (round(3).iter().sum::<f32>() + round(6).iter().sum::<f32>()) / 8.0;
            let soft = |value: f32| value / (1.0 + value.abs());
            let value = (dab.tone * (1.0 + 0.8 * soft(facing * 1.3)) * (1.0 + 0.75 * soft(ridge * 0.6))).max(0.01);
            let warmth = dab.warmth + self.richness * soft(1.0 - value);
            (Vec3::new(1.0 + warmth, 1.0 - warmth * 0.1, 1.0 - warmth) * value).max(Vec3::ZERO)
        };
        self.dabs.iter().enumerate().map(lit).collect()
    }
}
