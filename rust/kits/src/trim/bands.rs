//! Imports a user's painted bands. Each is found, made to tile, fitted to whole repeats and evened in brightness.

use std::ops::Range;

use glam::Vec3;
use strewn_geometry::{smoothstep, to_linear};

use super::{ROW, SIZE, Strip};

/// The most texels along a side of the picture.
const LARGEST: usize = 8192;
/// The fewest texels across a band, and along it.
const LEAST: usize = 8;
/// A texel is background if no channel is farther than this from the corner's.
const TOLERANCE: u8 = 14;
/// The fraction of a band's length that is blended into its start.
const OVERLAP: usize = 10;

/// Why bands cannot be imported.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum BandsError {
    #[error("the picture of bands cannot be {0} by {1}: each side must be from {LEAST} to {LARGEST}")]
    Size(usize, usize),
    #[error(
        "the picture has {found} bands, and {named} strips are named. Name one for each band, from the top, and leave \
         a plain or clear gap between bands"
    )]
    Count { found: usize, named: usize },
    #[error("the strip {0:?} is named twice")]
    Twice(&'static str),
}

/// One band as it was painted, in sRGB.
#[derive(Debug)]
struct Band {
    strip: Strip,
    width: usize,
    texels: Vec<[u8; 4]>,
}

/// Bands that have been found in a picture.
#[derive(Debug)]
pub struct Bands(Vec<Band>);

/// The runs of at least [`LEAST`] among `count` that are `painted`.
fn runs(count: usize, painted: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
    let marks: Vec<(usize, bool)> = (0..count).map(|index| (index, painted(index))).collect();
    let runs = marks.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1 && run.len() >= LEAST);
    runs.map(|run| run[0].0..run[0].0 + run.len()).collect()
}

impl Bands {
    /// Finds a level band for each of `strips`, from the top, in rows of sRGB and alpha. Bands are parted by rows that
    /// are clear, or have the colour of some row that is all one colour.
    pub fn find([width, height]: [usize; 2], rgba: &[u8], strips: &[Strip]) -> Result<Self, BandsError> {
        if ![width, height].iter().all(|side| (LEAST..=LARGEST).contains(side)) || rgba.len() != width * height * 4 {
            return Err(BandsError::Size(width, height));
        } else if let Some((_, strip)) = strips.iter().enumerate().find(|(index, own)| strips[..*index].contains(own)) {
            return Err(BandsError::Twice(strip.name()));
        }
        let rows: Vec<&[[u8; 4]]> = rgba.as_chunks().0.chunks(width).collect();
        let alike = |a: &[u8; 4], b: &[u8; 4]| a[..3].iter().zip(b).all(|(a, b)| a.abs_diff(*b) <= TOLERANCE);
        let is_clear = |texel: &[u8; 4]| texel[3] < 128;
        let plain = rows.iter().find(|row| row.iter().all(|texel| alike(texel, &row[0])));
        let background = plain.map(|row| row[0]).filter(|_| !rgba.as_chunks().0.iter().any(is_clear));
        let is_paint = |texel: &[u8; 4]| !is_clear(texel) && background.is_none_or(|own| !alike(texel, &own));

        let found = runs(height, |y| rows[y].iter().filter(|texel| is_paint(texel)).count() >= LEAST.max(width / 20));
        let cropped = found.into_iter().filter_map(|band| {
            let band = &rows[band];
            let along = runs(width, |x| band.iter().filter(|row| is_paint(&row[x])).count() * 2 > band.len());
            let along = along.first()?.start..along.last()?.end;
            Some((along.len(), band.iter().flat_map(|row| &row[along.clone()]).copied().collect()))
        });
        let cropped: Vec<(usize, Vec<[u8; 4]>)> = cropped.collect();
        if cropped.len() != strips.len() {
            return Err(BandsError::Count { found: cropped.len(), named: strips.len() });
        }
        Ok(Self(
            cropped.into_iter().zip(strips).map(|((width, texels), &strip)| Band { strip, width, texels }).collect(),
        ))
    }

    /// Each as a whole strip, in linear light.
    pub(super) fn fitted(&self) -> impl Iterator<Item = (Strip, Vec<Vec3>)> {
        self.0.iter().map(|band| (band.strip, band.fitted()))
    }
}

/// Resamples `line` to `count` box-filtered texels: `repeats` times over and wrapping to its start, or else just once.
fn resampled(line: &[Vec3], count: usize, repeats: Option<usize>) -> Vec<Vec3> {
    let (length, step) = (line.len() as f32, (line.len() * repeats.unwrap_or(1)) as f32 / count as f32);
    let mean = |index: usize| {
        let (middle, half) = ((index as f32 + 0.5) * step, step.max(1.0) / 2.0);
        let (from, to) = match repeats {
            Some(_) => (middle - half + length, middle + half + length),
            None => ((middle - half).max(0.0), (middle + half).min(length)),
        };
        let share = |at: usize| (to.min(at as f32 + 1.0) - from.max(at as f32)).max(0.0);
        (from as usize..=to as usize).map(|at| line[at % line.len()] * share(at)).sum::<Vec3>() / (to - from)
    };
    (0..count).map(mean).collect()
}

impl Band {
    fn fitted(&self) -> Vec<Vec3> {
        let table: Vec<f32> = (0..=255_u8).map(|byte| to_linear(f32::from(byte) / 255.0)).collect();
        let light = |texel: &[u8; 4]| Vec3::from_array([0, 1, 2].map(|channel| table[usize::from(texel[channel])]));
        let mut rows: Vec<Vec<Vec3>> =
            self.texels.chunks(self.width).map(|row| row.iter().map(light).collect()).collect();
        level(&mut rows);
        let (overlap, length) = (self.width / OVERLAP + 1, wrapping_length(&rows));
        let repeats = ((SIZE * rows.len()) as f32 / (ROW * length) as f32).round().clamp(1.0, 64.0) as usize;
        let wrapped = |row: &Vec<Vec3>| {
            let blend = |x: usize| match row.get(length + x).filter(|_| x < overlap) {
                Some(tail) => tail.lerp(row[x], smoothstep(0.0, overlap as f32, x as f32)),
                None => row[x],
            };
            resampled(&(0..length).map(blend).collect::<Vec<_>>(), SIZE, Some(repeats))
        };
        let rows: Vec<Vec<Vec3>> = rows.iter().map(wrapped).collect();
        let column = |x: usize| resampled(&rows.iter().map(|row| row[x]).collect::<Vec<_>>(), ROW, None);
        let columns: Vec<Vec<Vec3>> = (0..SIZE).map(column).collect();
        (0..SIZE * ROW).map(|index| columns[index % SIZE][index / SIZE]).collect()
    }
}

/// Takes out a drift of brightness from one end to the other, which would show at every repeat.
fn level(rows: &mut [Vec<Vec3>]) {
    let width = rows[0].len();
    let sum = |columns: Range<usize>| rows.iter().flat_map(|row| &row[columns.clone()]).sum::<Vec3>().element_sum();
    let [first, last] = [0..width / 3, width - width / 3..width].map(|third| sum(third) + 1e-3);
    let gain = |x: usize| libm::powf((first / last).clamp(0.2, 5.0), (x as f32 / width as f32 - 0.5) * 1.5);
    let gains: Vec<f32> = (0..width).map(gain).collect();
    rows.iter_mut().flat_map(|row| row.iter_mut().zip(&gains)).for_each(|(texel, gain)| *texel *= gain);
}

/// The point in the band's last half that looks most like its start, so that a pattern stays in step across the join.
fn wrapping_length(rows: &[Vec<Vec3>]) -> usize {
    let (width, overlap) = (rows[0].len(), rows[0].len() / OVERLAP + 1);
    let mismatch = |length: usize| -> f32 {
        let some = rows.iter().step_by(rows.len().div_ceil(24));
        some.flat_map(|row| {
            (0..overlap).step_by(overlap.div_ceil(96)).map(move |x| row[x].distance_squared(row[length + x]))
        })
        .sum()
    };
    let lengths = (width / 2..=width - overlap).rev().map(|length| (mismatch(length), length));
    lengths.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(width, |(_, length)| length)
}
