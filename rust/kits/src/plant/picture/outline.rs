//! What a tile shows: the quad that holds its leaves, their widths, and their colour.

use glam::{Vec2, Vec3, vec2};
use serde::{Deserialize, Serialize};
use strewn_geometry::Image;

use super::layout::{FOOT, TILES_ACROSS};
use super::mips::CUT_OFF;

/// Bands up a tile in which its width is recorded.
const BANDS: usize = 24;
/// Directions that a side of the quad may face.
const FACINGS: usize = 24;

/// All as fractions of the tile, from its top left corner.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outline {
    /// The smallest quad found that holds the leaves and the foot, anticlockwise as it is seen.
    pub quad: [Vec2; 4],
    /// The mean of what is drawn, in sRGB.
    pub color: Vec3,
    /// How far the leaves reach from the middle line, in each band from the bottom up.
    reaches: [f32; BANDS],
}

fn area(quad: &[Vec2; 4]) -> f32 {
    (quad[2] - quad[0]).perp_dot(quad[3] - quad[1]).abs() / 2.0
}

/// Tries every four of the lines that touch `points`, and keeps the smallest quad that stays inside the tile.
fn least_quad(points: &[Vec2]) -> [Vec2; 4] {
    let lines: Vec<(Vec2, f32)> = (0..FACINGS)
        .map(|index| {
            let (sin, cos) = libm::sincosf(-std::f32::consts::TAU * index as f32 / FACINGS as f32);
            (vec2(cos, sin), points.iter().map(|point| point.dot(vec2(cos, sin))).fold(f32::MIN, f32::max))
        })
        .collect();
    let corner = |a: usize, b: usize| {
        let ((first, near), (second, far)) = (lines[a], lines[b % FACINGS]);
        let at = (first.perp() * far - second.perp() * near) / first.perp_dot(second);
        (b - a < FACINGS / 2 && at.min_element() > -1e-4 && at.max_element() < 1.0001).then_some(at)
    };
    let mut best = [vec2(1.0, 0.0), Vec2::ZERO, vec2(0.0, 1.0), Vec2::ONE];
    for (a, b) in (0..FACINGS).flat_map(|a| (a + 1..FACINGS).map(move |b| (a, b))) {
        let Some(first) = corner(a, b) else { continue };
        for (c, second) in (b + 1..FACINGS).filter_map(|c| Some((c, corner(b, c)?))) {
            let quads = (c + 1..FACINGS).filter_map(|d| Some([first, second, corner(c, d)?, corner(d, a + FACINGS)?]));
            // A quad with a very short side would have a sliver for a triangle.
            let sound = |quad: &[Vec2; 4]| (0..4).all(|index| quad[index].distance(quad[(index + 1) % 4]) > 0.04);
            best = quads.filter(sound).fold(best, |best, quad| if area(&quad) < area(&best) { quad } else { best });
        }
    }
    best
}

impl Outline {
    /// Of the tile with that number.
    pub fn find(image: &Image, tile: usize) -> Self {
        let side = image.size / TILES_ACROSS;
        let texel = 1.0 / side as f32;
        let mut points = vec![FOOT + vec2(-0.03, 0.01), FOOT + vec2(0.03, 0.01), FOOT - vec2(0.0, 0.1)];
        let (mut reaches, mut sum, mut count) = ([0.03_f32; BANDS], Vec3::ZERO, 0);
        for down in 0..side {
            let first = (tile / TILES_ACROSS * side + down) * image.size + tile % TILES_ACROSS * side;
            let line = image.bytes[first * 4..][..side * 4].chunks(4).enumerate();
            let mut ends: Option<[usize; 2]> = None;
            for (across, drawn) in line.filter(|(_, texel)| texel[3] >= CUT_OFF) {
                (sum, count) = (sum + Vec3::from([drawn[0], drawn[1], drawn[2]].map(f32::from)), count + 1);
                ends = Some([ends.map_or(across, |[left, _]| left), across + 1]);
            }
            for across in ends.into_iter().flatten().map(|across| across as f32 * texel) {
                points.extend([down, down + 1].map(|down| vec2(across, down as f32 * texel)));
                let band = &mut reaches[(side - 1 - down) * BANDS / side];
                *band = band.max((across - 0.5).abs());
            }
        }
        let color = if count == 0 { Vec3::ONE } else { sum / (count as f32 * 255.0) };
        Self { quad: least_quad(&points), color: color.max(Vec3::splat(0.01)), reaches }
    }

    /// How far a strip of that many segments must reach from the middle line, at each cut from the bottom up.
    pub fn strip(&self, segments: usize) -> Vec<f32> {
        let mut cuts: Vec<f32> =
            (0..=segments).map(|cut| self.reaches[(cut * BANDS / segments).min(BANDS - 1)]).collect();
        for (band, &reach) in self.reaches.iter().enumerate() {
            let place = (band as f32 + 0.5) / BANDS as f32 * segments as f32;
            let cut = place as usize;
            // One end may be at the tile's edge already, and then the other must make up for it.
            for _ in 0..8 {
                let short = (reach - strewn_geometry::lerp(cuts[cut], cuts[cut + 1], place.fract())).max(0.0);
                cuts[cut..=cut + 1].iter_mut().for_each(|end| *end = (*end + short).min(0.5));
            }
        }
        cuts
    }
}
