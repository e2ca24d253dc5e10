//! Patterns that tile along a strip.

use glam::Vec2;
use strewn_geometry::{Hash, lerp, smoothstep};

use super::canvas::Texel;
use super::{ROW, SIZE};

/// Smooth tiling noise from about -1 to 1, precomputed for every texel.
pub struct TilingNoise(Vec<f32>);

impl TilingNoise {
    /// With that many blotches along the strip and across it, and finer `octaves`.
    pub fn new(seed: u64, [along, across]: [usize; 2], octaves: u32) -> Self {
        let mut values = vec![0.0; SIZE * ROW];
        for octave in 0..octaves {
            let (hash, along, across) = (Hash::new(seed).with(octave.into()), along << octave, across << octave);
            let eased = |at: f32| (at as usize, smoothstep(0.0, 1.0, at.fract()));
            let line = |row: usize| -> Vec<f32> {
                let start = hash.with(row as u64).unit() * along as f32;
                let knots: Vec<f32> =
                    (0..along).map(|knot| hash.at(knot as i32, row as i32).between(-1.0, 1.0)).collect();
                let columns = (0..SIZE).map(|x| eased(start + (x * along) as f32 / SIZE as f32));
                columns.map(|(knot, share)| lerp(knots[knot % along], knots[(knot + 1) % along], share)).collect()
            };
            let (lines, weight): (Vec<_>, _) = ((0..=across).map(line).collect(), 0.85 / (1.0 + octave as f32 * 0.9));
            for (y, row) in values.chunks_mut(SIZE).enumerate() {
                let (line, share) = eased((y * across) as f32 / ROW as f32);
                for ((value, &above), &below) in row.iter_mut().zip(&lines[line]).zip(&lines[line + 1]) {
                    *value += lerp(above, below, share) * weight;
                }
            }
        }
        Self(values)
    }

    pub fn at(&self, texel: Texel) -> f32 {
        self.0[texel.index]
    }

    /// The noise at any point. It is mirrored past the top and the bottom.
    pub fn sample(&self, x: f32, y: f32) -> f32 {
        let last = ROW as f32 - 1.001;
        let (x, y) =
            ((x + SIZE as f32 * 4.0) as usize % SIZE, (last - ((y.abs() % (last * 2.0)) - last).abs()).max(0.0));
        lerp(self.0[y as usize * SIZE + x], self.0[(y as usize + 1) * SIZE + x], y - (y as usize) as f32)
    }
}

/// Irregular cells.
pub struct Cells {
    counts: [usize; 2],
    /// For each, and for two more rows above and below.
    hearts: Vec<(Vec2, f32)>,
}

/// Where a place is among [`Cells`], which are 1 wide.
pub struct InCell {
    pub from_heart: Vec2,
    pub from_edge: f32,
    /// From 0 to 1, and the same all over a cell.
    pub roll: f32,
}

impl Cells {
    pub fn new(seed: u64, counts: [usize; 2]) -> Self {
        let heart = |index: usize| {
            let [x, y, roll] = [0, 1, 2].map(|part| Hash::new(seed).at(index as i32, part).unit());
            (Vec2::new(x, y), roll)
        };
        Self { counts, hearts: (0..counts[0] * (counts[1] + 4)).map(heart).collect() }
    }

    pub fn at(&self, x: f32, y: f32) -> InCell {
        let [along, across] = self.counts;
        let y = (y / ROW as f32 * across as f32 + 2.0).clamp(1.0, across as f32 + 2.999);
        let at = Vec2::new((x / SIZE as f32 + 1.0) * along as f32, y);
        let (mut best, mut nearest) = ((Vec2::ZERO, 0.0), [f32::MAX; 2]);
        for row in at.y as usize - 1..=at.y as usize + 1 {
            for column in (at.x as usize).saturating_sub(1)..=at.x as usize + 1 {
                let (heart, roll) = self.hearts[row * along + column % along];
                let offset = at - heart - Vec2::new(column as f32, row as f32);
                let distance = offset.length_squared();
                best = if distance < nearest[0] { (offset, roll) } else { best };
                nearest = [nearest[0].min(distance), nearest[1].min(nearest[0].max(distance))];
            }
        }
        InCell { from_heart: best.0, from_edge: nearest[1].sqrt() - nearest[0].sqrt(), roll: best.1 }
    }
}

/// A row of blocks of uneven lengths.
pub struct Blocks(Vec<InBlock>);

/// Where a column is among [`Blocks`], in texels.
#[derive(Clone, Copy)]
pub struct InBlock {
    pub from_middle: f32,
    pub from_end: f32,
    pub rolls: [f32; 3],
}

impl Blocks {
    pub fn new(seed: u64, count: usize) -> Self {
        let roll = |block: usize, part| Hash::new(seed).at((block % count) as i32, part).unit();
        let start = |block: usize| (block * SIZE / count) + (roll(block, 9) * 0.55 * (SIZE / count) as f32) as usize;
        let mut columns: Vec<InBlock> = (0..count)
            .flat_map(|block| {
                let (length, rolls) = (start(block + 1) - start(block), [0, 1, 2].map(|part| roll(block, part)));
                (0..length).map(move |x| {
                    let from_middle = x as f32 + 0.5 - length as f32 / 2.0;
                    InBlock { from_middle, from_end: length as f32 / 2.0 - from_middle.abs(), rolls }
                })
            })
            .collect();
        columns.rotate_right(start(0));
        Self(columns)
    }

    pub fn at(&self, x: f32) -> InBlock {
        self.0[(x + SIZE as f32) as usize % SIZE]
    }
}

/// Rises from 0 at an edge to 1 at `width` from it, as a quarter round does.
pub fn rounded(inset: f32, width: f32) -> f32 {
    let rest = 1.0 - (inset / width).clamp(0.0, 1.0);
    1.0 - rest * rest
}

/// 1 at `distance` 0, and 0 from `width` on either side.
pub fn line(distance: f32, width: f32) -> f32 {
    1.0 - smoothstep(0.0, width, distance.abs())
}

/// The distance inside a corner that is rounded by `radius`, from the distances inside its two sides.
pub fn inside_corner(a: f32, b: f32, radius: f32) -> f32 {
    radius - Vec2::new(radius - a, radius - b).max(Vec2::ZERO).length() + (a.min(b) - radius).max(0.0)
}

/// How far `at` is past the nearest multiple of `period`.
pub fn repeated(at: f32, period: f32) -> f32 {
    at - libm::floorf(at / period + 0.5) * period
}

/// A smooth wave from -1 to 1 with a period of 1, which is at its top at 0.
pub fn wave(at: f32) -> f32 {
    1.0 - 2.0 * smoothstep(0.0, 0.5, repeated(at, 1.0).abs())
}
