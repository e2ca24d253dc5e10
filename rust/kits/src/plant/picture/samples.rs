//! Reads the picture as the shader does from afar. Filtering closes small holes and wears thin twigs away, by enough
//! to matter when LODs are compared.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};
use strewn_geometry::{Image, lerp, to_linear};

use super::layout::TILES_ACROSS;
use super::mips::CUT_OFF;

/// Texels along the side of each mip. The shader reads none smaller than the first.
const SIDES: [usize; 3] = [64, 128, 256];

#[derive(Serialize, Deserialize)]
struct Mip {
    side: usize,
    alphas: Vec<u8>,
    /// In linear light.
    colors: Vec<Vec3>,
}

impl Mip {
    fn alpha(&self, uv: Vec2) -> f32 {
        let (corner, tile) = ((uv * TILES_ACROSS as f32).as_uvec2(), (self.side / TILES_ACROSS) as u32);
        let first = (corner * tile).as_vec2();
        let at = (uv * self.side as f32 - 0.5).clamp(first, first + tile as f32 - 1.001);
        let (texel, share) = (at.as_uvec2(), at - at.as_uvec2().as_vec2());
        let line = |y: u32| {
            let pair = &self.alphas[y as usize * self.side + texel.x as usize..];
            lerp(pair[0].into(), pair[1].into(), share.x)
        };
        lerp(line(texel.y), line(texel.y + 1), share.y)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Samples([Mip; SIDES.len()]);

impl Samples {
    pub fn new(image: &Image) -> Self {
        let linear: Vec<f32> = (0..256).map(|byte| to_linear(byte as f32 / 255.0)).collect();
        Self(SIDES.map(|side| {
            let texels = || image.mip(side).as_chunks::<4>().0.iter();
            let color = |&[r, g, b, _]: &[u8; 4]| Vec3::from([r, g, b].map(|byte| linear[usize::from(byte)]));
            Mip { side, alphas: texels().map(|texel| texel[3]).collect(), colors: texels().map(color).collect() }
        }))
    }

    /// A function from a UV to a colour in linear light, or to None for a hole. A pixel spans `span` of the atlas.
    pub fn reader(&self, span: f32) -> impl Fn(Vec2) -> Option<Vec3> {
        let finer = (-libm::log2f(span * SIDES[0] as f32)).clamp(0.0, 1.999);
        let (coarse, fine, share) = (&self.0[finer as usize], &self.0[finer as usize + 1], finer.fract());
        move |uv| {
            let uv = uv.clamp(Vec2::ZERO, Vec2::splat(0.9999));
            let alpha = || if share > 0.0 { lerp(coarse.alpha(uv), fine.alpha(uv), share) } else { coarse.alpha(uv) };
            // A row's light needs the finest, and a tile's colour is the same in each.
            let last = if uv.y < 0.5 { coarse } else { &self.0[2] };
            let texel = (uv * last.side as f32).as_uvec2();
            (uv.y >= 0.5 || alpha() >= f32::from(CUT_OFF) - 0.5)
                .then(|| last.colors[texel.y as usize * last.side + texel.x as usize])
        }
    }
}
