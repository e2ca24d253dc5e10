//! Rasterises textured, alpha-tested surfaces as their shaders draw them, without light.

use std::ops::{Add, Mul};
use std::sync::Arc;

use glam::{Mat2, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::weathering::weathered;
use super::{Faces, Filter, Surface, View};
use crate::trim::Strip;
use crate::{Hash, Image, smoothstep, to_linear, triangle};

/// No frame needs a larger mip of any texture.
const LARGEST_MIP: usize = 256;
/// The plant shader reads no smaller mip.
const LEAST_PLANT_MIP: usize = 64;
/// Rows of samples are shifted left and right by turns, as in MSAA. On a square grid, a thin upright part is hit or missed along its whole height.
const ROW_SHIFT: f32 = 0.25;

/// What is nearest at one point of a view.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// In linear light.
    pub color: Vec3,
    /// In the piece's space.
    pub normal: Vec3,
    /// From 0 to 1.
    pub nearness: f32,
    /// In linear light.
    pub emission: Vec3,
    /// Its metallic, its roughness, and 1 if its emission takes the tint.
    pub gloss: Vec3,
}

impl Sample {
    /// The `gloss` of a matt surface.
    pub(super) const MATT: Vec3 = Vec3::Y;
}

struct Mip {
    side: usize,
    texels: Vec<[u8; 4]>,
}

impl Mip {
    fn texel(&self, x: i32, y: i32) -> [u8; 4] {
        let mask = self.side as i32 - 1;
        self.texels[(y & mask) as usize * self.side + (x & mask) as usize]
    }

    /// The `value` of the four texels round `uv`, blended.
    fn bilinear<T: Mul<f32, Output = T> + Add<Output = T>>(&self, uv: Vec2, value: impl Fn([u8; 4]) -> T) -> T {
        // Far from zero, so that a cast rounds down.
        let at = uv * self.side as f32 + (4096.0 - 0.5);
        let (texel, share) = (at.as_ivec2(), at - at.as_ivec2().as_vec2());
        let line = |y| {
            value(self.texel(texel.x, y)) * (1.0 - share.x) + value(self.texel(texel.x.wrapping_add(1), y)) * share.x
        };
        line(texel.y) * (1.0 - share.y) + line(texel.y.wrapping_add(1)) * share.y
    }

    fn alpha(&self, uv: Vec2) -> f32 {
        self.bilinear(uv, |texel| f32::from(texel[3])) / 255.0
    }
}

/// A surface with its textures decoded.
struct Decoded<'a> {
    surface: &'a Surface,
    /// Largest first.
    mips: Vec<Mip>,
    /// The same for its metallic, its roughness and its emission.
    pbr_mips: [Vec<Mip>; 3],
    /// Each vertex's, in linear light.
    colors: Vec<Vec3>,
}

/// The nearest fragment so far.
#[derive(Clone, Copy)]
struct Fragment {
    nearness: f32,
    surface: u16,
    mip: u8,
    is_back: bool,
    triangle: u32,
    /// Of the triangle's second and third corners.
    weights: Vec2,
}

pub(super) struct Scene<'a> {
    surfaces: Vec<Decoded<'a>>,
    linear: [f32; 256],
}

fn blend<T: Copy + Mul<f32, Output = T> + Add<Output = T>>([a, b, c]: [T; 3], weights: Vec2) -> T {
    a * (1.0 - weights.x - weights.y) + b * weights.x + c * weights.y
}

/// The `roughness` that Godot's roughness limiter, by default, gives a triangle whose pixels are `pixel_size` metres across.
/// It is higher where the normals curve.
fn limited_roughness(roughness: f32, [positions, normals]: [[Vec3; 3]; 2], view: &View, pixel_size: f32) -> f32 {
    let [a, b, c] = positions.map(|at| view.project(at).xy() * view.size());
    let to_weights = Mat2::from_cols(b - a, c - a).inverse() * pixel_size;
    let change = |step: Vec2| (blend(normals, step) - normals[0]).length_squared();
    (roughness * roughness + (0.5 * (change(to_weights.x_axis) + change(to_weights.y_axis))).min(0.18)).min(1.0).sqrt()
}

impl<'a> Decoded<'a> {
    fn new(surface: &'a Surface) -> Self {
        let least = if surface.faces == Faces::Plant { LEAST_PLANT_MIP } else { 1 };
        let decode = |texture: &Option<Arc<Image>>| -> Vec<Mip> {
            let Some(texture) = texture.as_ref().filter(|_| !surface.mesh.uvs.is_empty()) else { return Vec::new() };
            let sides = (0..=texture.size.ilog2()).map(|level| texture.size >> level);
            let used = sides.filter(|side| (least..=LARGEST_MIP).contains(side));
            used.map(|side| Mip { side, texels: texture.decoded_mip(side) }).collect()
        };
        let pbr_mips =
            surface.pbr.as_ref().map(|own| [&own.metallic, &own.roughness, &own.emission].map(|own| decode(&own.1)));
        let color = |index| surface.mesh.colors.get(index).map_or(Vec3::ONE, |own: &Vec3| own.map(to_linear));
        let colors = (0..surface.mesh.positions.len()).map(|index| color(index) * surface.color.truncate()).collect();
        Self { surface, mips: decode(&surface.texture), pbr_mips: pbr_mips.unwrap_or_default(), colors }
    }

    /// The mip for a triangle whose `uvs` change by `steps` from one texel of a frame to the next. That is `texel` metres each way.
    fn mip_for(&self, triangle: u32, steps: Mat2, texel: Vec2) -> usize {
        let lengths = Vec2::new(steps.x_axis.length(), steps.y_axis.length());
        let span = match self.surface.filter {
            Filter::Anisotropic => (steps.determinant().abs().sqrt() * lengths.max_element()).sqrt(),
            // Each triangle takes one of the two nearest mips, by their weights.
            Filter::Trilinear => {
                let jitter = libm::exp2f(Hash::new(triangle.into()).unit() - 0.5);
                (lengths / texel).max_element() * self.surface.pixel_size * jitter
            }
            Filter::NoMips => 0.0,
        };
        // All of a surface's textures have the same mips.
        let mips = self.pbr_mips.iter().chain([&self.mips]).max_by_key(|own| own.len()).unwrap_or(&self.mips);
        mips.iter().position(|mip| mip.side as f32 * span < 1.42).unwrap_or(mips.len().saturating_sub(1))
    }

    /// `grid` is the side in samples, and the samples along a pixel.
    fn draw(&self, number: u16, view: &View, [side, per_pixel]: [usize; 2], nearest: &mut [Option<Fragment>]) {
        let Surface { mesh, faces, cutoff, color, is_glass, .. } = self.surface;
        let scale = Vec3::new(side as f32, side as f32, 1.0);
        let flat: Vec<Vec3> = mesh.positions.iter().map(|&at| view.project(at) * scale).collect();
        for (triangle, corners) in (0..).zip(&mesh.triangles) {
            let corners = corners.map(|index| index as usize);
            let [a, b, c] = corners.map(|index| flat[index]);
            let [low, high] = [a.min(b).min(c) - Vec3::X * ROW_SHIFT, a.max(b).max(c) + Vec3::X * ROW_SHIFT]
                .map(|at| (at.xy() + 0.5).as_uvec2().min([side as u32; 2].into()));
            let sides = Mat2::from_cols((b - a).xy(), (c - a).xy());
            // Rows run down, so a front face is clockwise here.
            let is_back = sides.determinant() > 0.0;
            if low.cmpge(high).any() || !sides.determinant().is_normal() || is_back && *faces == Faces::Front {
                continue;
            }
            let (to_weights, positions) = (sides.inverse(), corners.map(|index| mesh.positions[index]));
            let uvs = corners.map(|index| mesh.uvs.get(index).copied().unwrap_or_default());
            let steps = Mat2::from_cols(uvs[1] - uvs[0], uvs[2] - uvs[0]) * to_weights * per_pixel as f32;
            let mip = self.mip_for(triangle, steps, view.size() / (side / per_pixel) as f32);
            let mut opacity = color.w;
            if *faces == Faces::Plant && uvs[0].y < 0.5 {
                let facing = triangle::doubled_area(positions).normalize_or_zero().dot(view.direction).abs();
                opacity *= smoothstep(0.04, if uvs[0].y < 0.375 { 0.13 } else { 0.22 }, facing);
            }
            let holes = self.mips.get(mip).filter(|_| *cutoff > 0.0 || *is_glass);
            let (heights, floor) = (positions.map(|at| at.y), view.floor());
            for y in low.y..high.y {
                let shift = if y % 2 == 0 { ROW_SHIFT } else { -ROW_SHIFT };
                for x in low.x..high.x {
                    let weights = to_weights * (Vec2::new(x as f32 + shift, y as f32) + 0.5 - a.xy());
                    if weights.x < 0.0 || weights.y < 0.0 || weights.x + weights.y > 1.0 {
                        continue;
                    }
                    let (nearness, old) =
                        (blend([a.z, b.z, c.z], weights), &mut nearest[y as usize * side + x as usize]);
                    let cutoff = || {
                        if *is_glass { Hash::new(triangle.into()).with((y << 16 | x).into()).unit() } else { *cutoff }
                    };
                    if old.is_none_or(|old| nearness > old.nearness)
                        && blend(heights, weights) >= floor
                        && opacity * holes.map_or(1.0, |mip| mip.alpha(blend(uvs, weights))) >= cutoff()
                    {
                        *old = Some(Fragment { nearness, surface: number, mip: mip as u8, is_back, triangle, weights });
                    }
                }
            }
        }
    }
}

impl<'a> Scene<'a> {
    pub fn new(surfaces: &'a [Surface]) -> Self {
        let linear = std::array::from_fn(|byte| to_linear(byte as f32 / 255.0));
        Self { surfaces: surfaces.iter().map(Decoded::new).collect(), linear }
    }

    /// `side` rows of samples. Textures are filtered for pixels that are `per_pixel` samples across.
    pub fn render(&self, view: &View, side: usize, per_pixel: usize) -> Vec<Option<Sample>> {
        let mut nearest = vec![None; side * side];
        (0..).zip(&self.surfaces).for_each(|(number, own)| own.draw(number, view, [side, per_pixel], &mut nearest));
        nearest.into_iter().map(|fragment| fragment.map(|fragment| self.shade(fragment, view))).collect()
    }

    fn shade(&self, Fragment { nearness, surface, mip, is_back, triangle, weights }: Fragment, view: &View) -> Sample {
        let Decoded { surface: Surface { mesh, faces, pbr, is_weathered, pixel_size, .. }, mips, pbr_mips, colors } =
            &self.surfaces[usize::from(surface)];
        let corners = mesh.triangles[triangle as usize].map(|index| index as usize);
        let uv = || blend(corners.map(|index| mesh.uvs[index]), weights);
        let linear = |mips: &[Mip]| {
            let decode = |texel: [u8; 4]| Vec3::from([0, 1, 2].map(|channel| self.linear[usize::from(texel[channel])]));
            mips.get(usize::from(mip)).map_or(Vec3::ONE, |mip| mip.bilinear(uv(), decode))
        };
        let lean = blend(corners.map(|index| mesh.normals[index]), weights);
        let normal = match faces {
            Faces::Plant => lean + view.direction * (1.0 - lean.length()) * 1.4,
            _ if is_back => -lean,
            _ => lean,
        };
        let color = blend(corners.map(|index| colors[index]), weights) * linear(mips);
        let normal = normal.normalize_or(view.direction);
        let height = || blend(corners.map(|index| mesh.positions[index].y), weights);
        let color = if *is_weathered { weathered(color, Strip::at(uv().y), height(), normal) } else { color };
        let Some(pbr) = pbr else {
            return Sample { color, normal, nearness, emission: Vec3::ZERO, gloss: Sample::MATT };
        };
        let [metallic, roughness, emission] = pbr_mips;
        let number = |weights: Vec4, mips: &[Mip]| {
            let weighted = |texel: [u8; 4]| weights.dot(texel.map(f32::from).into()) / 255.0;
            mips.get(usize::from(mip)).map_or(weighted([255; 4]), |mip| mip.bilinear(uv(), weighted)).clamp(0.0, 1.0)
        };
        let emission = pbr.emission.0.truncate() * linear(emission) + pbr.constant_emission + color * pbr.glow;
        let mut roughness = number(pbr.roughness.0, roughness);
        if pbr.has_roughness_limiter {
            let vertices = [&mesh.positions, &mesh.normals].map(|all| corners.map(|index| all[index]));
            roughness = limited_roughness(roughness, vertices, view, *pixel_size);
        }
        let gloss = Vec3::new(number(pbr.metallic.0, metallic), roughness, pbr.glow.min(1.0));
        Sample { color: color * pbr.diffuse, normal, nearness, emission, gloss }
    }
}
