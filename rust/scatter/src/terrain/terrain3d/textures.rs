//! The share of each texture that Terrain3D draws at a point.
//!
//! Each corner of a quad has two candidates: a base and an overlay texture. A candidate's score is the sum of the corner's nearness, the
//! texture's interpolated paint and the texture's height, and an overlay's height counts for less on a slope. Scores are
//! raised to a high power, so the borders between textures are far sharper than the paint.
//!
//! The shader reads a texture's height from each texel. Here each texture has its mean height.

use glam::Vec2;
use strewn_geometry::to_byte;

use crate::terrain::TILE_SIDE;

/// The most textures that a control word can name.
pub const MOST_TEXTURES: usize = 32;

const AUTO: u32 = 1;
/// A candidate that weighs less than this share of the best one is left out.
const NEGLIGIBLE: f32 = 1e-4;

/// The settings by which Terrain3D chooses between two textures, where none is painted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AutoShader {
    /// The one for steep and high ground, and the one for the rest.
    pub textures: [u32; 2],
    /// How quickly slope favours the first.
    pub slope: f32,
    /// How much 100 m of height does.
    pub height_reduction: f32,
}

/// What Terrain3D's shader blends textures by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shading {
    /// The power that scores are raised to. Each version has its own scale for the material's `blend_sharpness`.
    pub power: f32,
    /// Whether an overlay uses the slope at the point, as in 1.1, or at its own corner, as in 1.0.
    pub has_smooth_slope: bool,
    /// None while the autoshader is off.
    pub auto: Option<AutoShader>,
    /// The mean of each texture's height channel, from 0 to 1.
    pub texture_heights: [f32; MOST_TEXTURES],
}

/// The paint of one tile.
pub struct TextureMap {
    /// Each vertex's control word, and the Y of its normal.
    vertices: Box<[(u32, f32)]>,
    shading: Shading,
    /// The share of the best score below which a candidate is [`NEGLIGIBLE`].
    least_score: f32,
}

/// A base and an overlay texture, and the overlay's share out of 255.
type Paint = ([u32; 2], u8);

fn painted(control: u32) -> Paint {
    ([control >> 27, control >> 22 & 31], (control >> 14) as u8)
}

impl TextureMap {
    pub(super) fn new(vertices: Box<[(u32, f32)]>, shading: Shading) -> Self {
        Self { vertices, shading, least_score: libm::powf(NEGLIGIBLE, 1.0 / shading.power) }
    }

    fn auto_for(&self, control: u32) -> Option<AutoShader> {
        self.shading.auto.filter(|_| control & AUTO != 0)
    }

    /// A bit for each texture that may be drawn in the tile.
    pub(in crate::terrain) fn textures_used(&self) -> u32 {
        let used = |&(control, _): &(u32, f32)| {
            let ([base, overlay], blend) = self.auto_for(control).map_or(painted(control), |auto| (auto.textures, 128));
            u32::from(blend < 255) << (base & 31) | u32::from(blend > 0) << (overlay & 31)
        };
        self.vertices.iter().map(used).fold(0, |all, bits| all | bits)
    }

    /// The share of `texture` at a point `within` the quad in column `x` and row `z`, where the ground has that `height`.
    pub(in crate::terrain) fn share(&self, texture: usize, [x, z]: [usize; 2], within: Vec2, height: f32) -> f32 {
        let corners = [0, 1, TILE_SIDE, TILE_SIDE + 1].map(|step| self.vertices[z * TILE_SIDE + x + step]);
        let rest = 1.0 - within;
        let nearness = [rest.x * rest.y, within.x * rest.y, rest.x * within.y, within.x * within.y];
        let normal_y: f32 = corners.iter().zip(nearness).map(|(corner, near)| corner.1 * near).sum();
        let paints = corners.map(|(control, _)| match self.auto_for(control) {
            Some(AutoShader { textures, slope, height_reduction }) => (
                textures.map(|id| id & 31),
                to_byte(1.0 - 2.0 * slope * (1.0 - normal_y) - height_reduction * height / 100.0),
            ),
            None => painted(control),
        });
        let mut interpolated = [0.0; MOST_TEXTURES];
        for (&([base, overlay], blend), near) in paints.iter().zip(nearness) {
            interpolated[base as usize] += near * f32::from(255 - blend) / 255.0;
            interpolated[overlay as usize] += near * f32::from(blend) / 255.0;
        }

        // Each is a texture, its corner's nearness and its score. A missing candidate has a score of zero.
        let candidates: [(usize, f32, f32); 8] = std::array::from_fn(|index| {
            let (corner, is_overlay) = (index / 2, index % 2 == 1);
            let ((ids, blend), near) = (paints[corner], nearness[corner]);
            let id = ids[index % 2] as usize;
            let is_made =
                near > 0.0 && if is_overlay { blend > 0 && (ids[0] != ids[1] || blend == 255) } else { blend < 255 };
            let upness = match (is_overlay && blend < 255, self.shading.has_smooth_slope) {
                (false, _) => 1.0,
                (true, true) => normal_y,
                (true, false) => corners[corner].1,
            };
            (id, near, f32::from(is_made) * (near + interpolated[id] + self.shading.texture_heights[id] * upness))
        });
        let best = candidates.iter().map(|candidate| candidate.2).fold(0.0, f32::max);
        let rivals = || candidates.iter().filter(|candidate| candidate.2 > best * self.least_score);
        if rivals().all(|candidate| candidate.0 != texture) {
            return 0.0;
        } else if rivals().all(|candidate| candidate.0 == texture) {
            return 1.0;
        }
        let weights = rivals().map(|&(id, near, score)| (id, near * libm::powf(score / best, self.shading.power)));
        let (own, all) = weights
            .fold((0.0, 0.0), |(own, all), (id, weight)| (own + f32::from(id == texture) * weight, all + weight));
        own / all
    }
}
