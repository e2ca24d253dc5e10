//! Turns a canvas into compressed images with mips.

use glam::{Vec3, Vec4};
use strewn_geometry::{Compression, lerp, to_byte};

use super::canvas::Canvas;

/// The texels of [`super::Textures`], with each channel from 0 to 1.
pub(super) struct Maps {
    pub size: usize,
    pub color: Vec<Vec4>,
    pub normal: Vec<Vec4>,
}

impl Maps {
    /// `roughness` is that of the lowest and of the highest texels.
    pub fn of(canvas: &Canvas, roughness: [f32; 2]) -> Self {
        let count = canvas.heights.len() as f32;
        let mean = canvas.heights.iter().sum::<f32>() / count;
        let deviation =
            (canvas.heights.iter().map(|height| (height - mean) * (height - mean)).sum::<f32>() / count).sqrt();
        // Every material's heights have the same mean and spread, so that none wins a blend by its recipe alone.
        let level = |index: usize| (0.5 + (canvas.heights[index] - mean) / deviation.max(1e-6) * 0.2).clamp(0.0, 1.0);
        let normal = |index: usize| {
            let height = |x: i32, y: i32| {
                canvas.heights[canvas.index((index % canvas.size) as i32 + x, (index / canvas.size) as i32 + y)]
            };
            // Green points up the picture, as in Godot's normal maps.
            let normal =
                Vec3::new(height(-1, 0) - height(1, 0), height(0, 1) - height(0, -1), 2.0 * canvas.texel()).normalize();
            Vec4::new(lerp(roughness[0], roughness[1], level(index)), normal.y * 0.5 + 0.5, 0.0, normal.x * 0.5 + 0.5)
        };
        let color = canvas.colors.iter().enumerate().map(|(index, color)| color.extend(level(index))).collect();
        Self { size: canvas.size, color, normal: (0..canvas.heights.len()).map(normal).collect() }
    }
}

/// Appends every mip of an image to `blocks`. sRGB colours are averaged by their squares, which is close to linear light.
fn compress(mut texels: Vec<Vec4>, mut size: usize, is_color: bool, blocks: &mut Vec<u8>) {
    loop {
        let bytes: Vec<_> = texels.iter().map(|texel| texel.to_array().map(to_byte)).collect();
        Compression::Bc3.compress(&bytes, blocks);
        if size == 1 {
            return;
        }
        let mean = |index: usize| {
            let corner = index / (size / 2) * 2 * size + index % (size / 2) * 2;
            let four = [0, 1, size, size + 1].map(|step| texels[corner + step]);
            let (plain, squares) =
                (four.iter().sum::<Vec4>() / 4.0, four.iter().map(|texel| texel * texel).sum::<Vec4>() / 4.0);
            if is_color { squares.truncate().map(f32::sqrt).extend(plain.w) } else { plain }
        };
        (texels, size) = ((0..size * size / 4).map(mean).collect(), size / 2);
    }
}

/// The colour image, and then the normal image.
pub(super) fn compressed(maps: &Maps) -> Vec<u8> {
    let mut blocks = Vec::new();
    compress(maps.color.clone(), maps.size, true, &mut blocks);
    compress(maps.normal.clone(), maps.size, false, &mut blocks);
    blocks
}
