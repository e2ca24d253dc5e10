//! What one mip of one frame is multiplied by, so that what the shader shows of it has the piece's area and mean colour.

use std::sync::LazyLock;

use glam::{Vec3, Vec4};

use super::FRAME_SIDE;
use crate::to_linear;

/// The least and the greatest [`Frame::alpha_gain`].
const ALPHA_GAINS: [f32; 2] = [0.5, 4.0];
/// A bilinear filter's weights, a quarter of a texel each way from a texel's centre.
const WEIGHTS: Vec4 = Vec4::new(9.0 / 16.0, 3.0 / 16.0, 3.0 / 16.0, 1.0 / 16.0);

/// The alphas from which a pixel may show, and from which it always does. Between them the shader dithers.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct AlphaTest(pub f32, pub f32);

impl AlphaTest {
    fn share(self, alpha: f32) -> f32 {
        ((alpha - self.0) / (self.1 - self.0)).clamp(0.0, 1.0)
    }
}

/// One mip of one frame.
pub(super) struct Frame {
    /// The sum of its colours in linear light, times their coverage, with the sum of that in w.
    sum: Vec4,
    /// The four texels that the filter reads, at places all over the frame.
    reads: Vec<[usize; 4]>,
    /// How many places there are in a texel.
    per_texel: usize,
    test: AlphaTest,
}

impl Frame {
    /// It is `side` texels across. `index` takes a column and a row to a texel of `colors`.
    pub fn new(colors: &[Vec4], side: usize, index: impl Fn(usize, usize) -> usize, test: AlphaTest) -> Self {
        let per_texel = (FRAME_SIDE / side).clamp(1, 4);
        let beside = |at: usize, way: usize| (at + way % 2 * 2).saturating_sub(1).min(side - 1);
        let (mut sum, mut reads) = (Vec4::ZERO, Vec::new());
        for (x, y) in (0..side * side).map(|texel| (texel % side, texel / side)) {
            sum += colors[index(x, y)];
            // Which of the texel's four quarters is read. The choice varies between texels, so that no stripe lines up with it.
            for way in (0..per_texel).map(|place| place * 3 + x * 3 + y * 2 + x / 4) {
                let (other_x, other_y) = (beside(x, way), beside(y, way / 2));
                let read = [index(x, y), index(other_x, y), index(x, other_y), index(other_x, other_y)];
                reads.extend(read.iter().any(|&at| colors[at].w > 0.0).then_some(read));
            }
        }
        Self { sum, reads, per_texel, test }
    }

    /// For the area that passes the alpha test to be the true area.
    pub fn alpha_gain(&self, colors: &[Vec4]) -> f32 {
        let covers = Vec::from_iter(self.reads.iter().map(|read| Vec4::from(read.map(|at| colors[at].w))));
        let shown = |gain: f32| -> f32 {
            covers.iter().map(|&own| self.test.share((own * gain).min(Vec4::ONE).dot(WEIGHTS))).sum()
        };
        let [mut low, mut high] = ALPHA_GAINS;
        for _ in 0..7 {
            let middle = (low * high).sqrt();
            *if shown(middle) < self.sum.w * self.per_texel as f32 { &mut low } else { &mut high } = middle;
        }
        (low * high).sqrt()
    }

    /// Its true mean colour, over that of what shows of its `packed` texels. The video card filters them as sRGB, which darkens contrasts, and the
    /// alpha test changes the share that thin parts have.
    pub fn color_shortfall(&self, packed: impl Fn(usize) -> [u8; 4]) -> Vec3 {
        static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| std::array::from_fn(|at| to_linear(at as f32 / 255.0)));
        let shown = |read: &[usize; 4]| {
            let own: Vec4 = (0..4).map(|tap| Vec4::from(packed(read[tap]).map(f32::from)) * WEIGHTS[tap]).sum();
            own.truncate().map(|byte| LINEAR[(byte + 0.5) as usize]).extend(1.0) * self.test.share(own.w / 255.0)
        };
        let sums = [self.sum, self.reads.iter().map(shown).sum()];
        let [wanted, found] = sums.map(|sum| sum.truncate() / sum.w.max(1e-6) + 1e-4);
        wanted / found
    }
}
