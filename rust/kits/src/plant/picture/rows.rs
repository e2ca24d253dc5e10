//! The lower half of the picture: a row for each surface, with its pattern across and its light upwards.

use glam::{Vec3, vec3};
use strewn_geometry::solid_noise::bands;
use strewn_geometry::{lerp, smoothstep};

use super::canvas::SCALE;
use super::layout::{ROW_MARGIN, Row};

/// How bright the bottom of a row is, beside its top.
const DARKEST: f32 = 0.5;

/// One surface.
struct Surface {
    /// Its two colours, and that of its furrows or marks.
    colors: [Vec3; 3],
    /// Texels from one furrow to the next.
    period: f32,
    /// The fraction of that which is furrow.
    furrow: f32,
    /// 0 spaces them evenly.
    uneven: f32,
}

fn surface(row: Row) -> Surface {
    let (colors, period, furrow, uneven) = match row {
        Row::Stem => ([[0.33, 0.43, 0.19], [0.42, 0.5, 0.24], [0.27, 0.34, 0.15]], 32.0, 0.2, 1.0),
        Row::Moss => ([[0.3, 0.38, 0.14], [0.42, 0.47, 0.18], [0.23, 0.24, 0.12]], 16.0, 0.4, 1.0),
        Row::Furrowed => ([[0.39, 0.33, 0.26], [0.5, 0.45, 0.37], [0.2, 0.16, 0.12]], 32.0, 0.42, 1.0),
        Row::Ropy => ([[0.43, 0.38, 0.29], [0.52, 0.47, 0.37], [0.24, 0.2, 0.15]], 42.0, 0.5, 1.0),
        Row::Scaly => ([[0.38, 0.29, 0.23], [0.48, 0.39, 0.32], [0.23, 0.17, 0.14]], 21.0, 0.3, 1.0),
        Row::Smooth => ([[0.42, 0.37, 0.3], [0.53, 0.48, 0.4], [0.29, 0.25, 0.2]], 25.0, 0.3, 1.0),
        Row::Ringed => ([[0.53, 0.46, 0.36], [0.63, 0.56, 0.45], [0.32, 0.26, 0.2]], 16.0, 0.3, 0.0),
        Row::Dead => ([[0.5, 0.46, 0.41], [0.63, 0.6, 0.54], [0.27, 0.24, 0.21]], 36.0, 0.16, 1.0),
        Row::Pale => ([[0.53, 0.51, 0.43], [0.63, 0.61, 0.53], [0.33, 0.3, 0.25]], 30.0, 0.26, 1.0),
        Row::Birch => ([[0.8, 0.78, 0.72], [0.92, 0.91, 0.86], [0.16, 0.14, 0.13]], 27.0, 0.17, 1.3),
        Row::Stalk => ([[0.86, 0.81, 0.69], [0.93, 0.9, 0.8], [0.72, 0.65, 0.52]], 16.0, 0.4, 0.3),
        Row::Bone => ([[0.8, 0.74, 0.61], [0.9, 0.86, 0.76], [0.66, 0.58, 0.46]], 40.0, 0.2, 1.0),
        Row::Cut => ([[0.72, 0.58, 0.39], [0.8, 0.68, 0.48], [0.53, 0.39, 0.24]], 32.0, 0.35, 0.4),
        Row::Plated => ([[0.47, 0.32, 0.24], [0.59, 0.43, 0.33], [0.26, 0.19, 0.15]], 44.0, 0.24, 1.0),
        Row::Flesh => ([[0.6, 0.22, 0.2], [0.78, 0.43, 0.38], [0.36, 0.09, 0.13]], 50.0, 0.22, 1.3),
        Row::Thorn => ([[0.2, 0.11, 0.13], [0.31, 0.17, 0.18], [0.11, 0.06, 0.08]], 28.0, 0.3, 1.0),
    };
    Surface { colors: colors.map(|[r, g, b]| vec3(r, g, b)), period, furrow, uneven }
}

impl Surface {
    fn color(&self, across: f32, seed: u32) -> Vec3 {
        let noise = |size: f32, which: u32| bands(across / size, seed * 8 + which).0;
        let phase = (across / self.period + self.uneven * 0.55 * noise(self.period * 1.4, 0)).rem_euclid(1.0);
        let width = self.furrow * (1.0 + 0.6 * self.uneven * noise(self.period, 1));
        let ridge = smoothstep(width * 0.35, width.max(0.02) * 1.1, (phase - 0.5).abs() * 2.0);
        let blend = 0.5 + 0.35 * noise(self.period * 1.7, 2) + 0.25 * noise(5.0, 3) + 0.4 * (phase - 0.5);
        self.colors[2].lerp(self.colors[0].lerp(self.colors[1], blend), ridge) * (1.0 + 0.05 * noise(2.0, 4))
    }
}

/// Fills `texels`, which are the lines of `row`, each `width` long.
pub fn paint(row: Row, texels: &mut [[u8; 4]], width: usize) {
    let (surface, lines) = (surface(row), texels.len() / width);
    let pattern: Vec<Vec3> = (0..width).map(|across| surface.color(across as f32 / SCALE as f32, row as u32)).collect();
    for (down, line) in texels.chunks_mut(width).enumerate() {
        let dark = ((down as f32 + 0.5) / lines as f32 - ROW_MARGIN) / (1.0 - 2.0 * ROW_MARGIN);
        let light = lerp(1.0, DARKEST, dark.clamp(0.0, 1.0)) * 255.0;
        for (texel, color) in line.iter_mut().zip(&pattern) {
            *texel = (color * light).extend(255.0).to_array().map(|channel| channel as u8);
        }
    }
}
