//! Mips that preserve alpha-test coverage: each tile covers as much in every mip as at full size.
//!
//! Plain averaging erodes leaves, since a small leaf's alpha soon falls under a half. So in each mip, a tile's texels are
//! ranked by average alpha, and enough of them are raised over the cut-off.

use strewn_geometry::{Channels, Image, lerp};

use super::layout::TILES_ACROSS;

/// The least alpha that is drawn.
pub const CUT_OFF: u8 = 128;
/// Alpha gained for each unit of average past the threshold. Steeper edges keep their place under bilinear filtering.
const CONTRAST: f32 = 1.6;
/// In tiles of this many texels a side or fewer, filtering alone can change the coverage by a tenth.
const COARSE: usize = 32;

fn halved(alphas: &[f32], side: usize) -> Vec<f32> {
    let half = side / 2;
    let corner = |index: usize| index / half * 2 * side + index % half * 2;
    let mean = |corner: usize| [0, 1, side, side + 1].iter().map(|step| alphas[corner + step]).sum::<f32>() / 4.0;
    (0..half * half).map(corner).map(mean).collect()
}

/// Remaps `alphas` so that a fraction `share` are at or over the cut-off, and nearly the same fraction after filtering.
fn covering(alphas: &[f32], share: f32) -> Vec<u8> {
    let count = (share * alphas.len() as f32).round() as usize;
    let mut ranked: Vec<usize> = (0..alphas.len()).collect();
    let last = count.min(alphas.len() - 1);
    ranked.select_nth_unstable_by(last, |&a, &b| alphas[b].total_cmp(&alphas[a]).then(a.cmp(&b)));
    let threshold = alphas[ranked[last]].clamp(16.0, 239.0);
    // Empty stays empty, however low the threshold.
    let slope = CONTRAST.max(f32::from(CUT_OFF) / threshold);
    let with_bias = |bias: f32| {
        let mut bytes = vec![0; alphas.len()];
        for (rank, &index) in ranked.iter().enumerate() {
            let past = (alphas[index] - threshold) * slope;
            let alpha =
                (f32::from(CUT_OFF) + past * if past > 0.0 { bias } else { bias.recip() } + (bias - 1.0) * 20.0) as u8;
            bytes[index] = if rank < count { alpha.max(CUT_OFF) } else { alpha.min(CUT_OFF - 1) };
        }
        bytes
    };
    if alphas.len() > COARSE * COARSE {
        return with_bias(1.0);
    }
    // A greater bias covers more, so a binary search finds the best.
    let (mut best, mut biases) = ((f32::INFINITY, Vec::new()), [0.4f32, 2.5]);
    for _ in 0..7 {
        let bias = (biases[0] * biases[1]).sqrt();
        let bytes = with_bias(bias);
        let excess = filtered(&bytes) - share;
        biases[usize::from(excess > 0.0)] = bias;
        best = if excess.abs() < best.0 { (excess.abs(), bytes) } else { best };
        if best.0 <= share * 0.03 {
            break;
        }
    }
    best.1
}

/// The fraction of a tile that is at or over the cut-off between its texels.
fn filtered(alphas: &[u8]) -> f32 {
    const STEPS: usize = 4;
    let side = alphas.len().isqrt();
    let between = |step: usize| {
        let at = ((step as f32 + 0.5) / STEPS as f32 - 0.5).max(0.0);
        ([at as usize, (at as usize + 1).min(side - 1)], at.fract())
    };
    let drawn = (0..alphas.len() * STEPS * STEPS).filter(|index| {
        let ((columns, across), (rows, down)) = (between(index % (side * STEPS)), between(index / (side * STEPS)));
        let [above, below] = rows
            .map(|row| lerp(alphas[row * side + columns[0]].into(), alphas[row * side + columns[1]].into(), across));
        lerp(above, below, down) >= f32::from(CUT_OFF) - 0.5
    });
    drawn.count() as f32 / (alphas.len() * STEPS * STEPS) as f32
}

/// `texels`, a square in rows, with its mips. Its lower half is made opaque.
pub fn chain(texels: &[[u8; 4]]) -> Image {
    let size = texels.len().isqrt();
    let shown = |(index, &[r, g, b, a]): (usize, &[u8; 4])| {
        [r, g, b, if a >= CUT_OFF / 2 || index >= texels.len() / 2 { 255 } else { 0 }]
    };
    let mut image = Image::from_islands(texels.iter().enumerate().map(shown).collect(), Channels::Color);
    let tile_side = size / TILES_ACROSS;
    for tile in 0..TILES_ACROSS * TILES_ACROSS / 2 {
        let place = |index: usize, side: usize| {
            (tile / TILES_ACROSS * side + index / side) * side * TILES_ACROSS
                + tile % TILES_ACROSS * side
                + index % side
        };
        let mut bytes: Vec<u8> = (0..tile_side * tile_side).map(|index| texels[place(index, tile_side)][3]).collect();
        let share = bytes.iter().filter(|&&alpha| alpha >= CUT_OFF).count() as f32 / bytes.len() as f32;
        let mut alphas: Vec<f32> = bytes.iter().copied().map(f32::from).collect();
        let (mut side, mut start) = (tile_side, 0);
        loop {
            for (index, &alpha) in bytes.iter().enumerate() {
                image.bytes[(start + place(index, side)) * 4 + 3] = alpha;
            }
            if side == 1 {
                break;
            }
            alphas = halved(&alphas, side);
            bytes = covering(&alphas, share);
            (side, start) = (side / 2, start + (side * TILES_ACROSS).pow(2));
        }
    }
    image
}
