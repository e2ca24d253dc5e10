//! Gathers the frames into two images with mips.
//!
//! Holes take the colour round them, or there would be dark halos. Alpha is scaled in each mip so that the area which passes
//! the alpha test stays the same, and colour so that its mean does. A mean normal is left short, which tells the shader how much its leaves differ.

use std::ops::{Add, Mul};
use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::{Cylinder, FRAME_SIDE, FRAMES, SIDE, Sample, View};
use crate::{Channels, Image, to_byte, to_linear, to_srgb};

/// Samples along each side of a texel.
pub(super) const SAMPLES: usize = 2;
/// A sample with a greater metallic counts as metal. `shaders/impostor.gdshader` has the same number.
pub(super) const LEAST_METAL: f32 = 0.03;
/// Limits [`color_gain`], which means little in the smallest mips.
const MOST_COLOR_GAIN: f32 = 1.3;

/// What an image's colours are of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    Solid,
    /// It keeps its true coverage, which the shader dithers.
    Glass,
    /// Numbers that must be kept as they are.
    Values,
}

impl Content {
    pub fn of(is_glass: bool) -> Self {
        if is_glass { Self::Glass } else { Self::Solid }
    }
}

/// Takes a frame's number, its view and a side, and gives that many rows of samples from the top.
pub(super) trait Render: Fn(usize, &View, usize) -> Vec<Option<Sample>> {}
impl<T: Fn(usize, &View, usize) -> Vec<Option<Sample>>> Render for T {}

/// Everything is multiplied by the coverage.
#[derive(Clone, Copy, Default)]
struct Texel {
    /// With the coverage itself in w.
    color: Vec4,
    /// Also multiplied by the [`brightness`], since bright parts decide how a mixture is lit. The nearness, in w, is not.
    normal: Vec4,
}

fn brightness(color: Vec4) -> f32 {
    color.truncate().element_sum() + color.w * 0.01
}

impl Texel {
    fn add(&mut self, other: Self, weight: f32) {
        (self.color, self.normal) = (self.color + other.color * weight, self.normal + other.normal * weight);
    }
}

/// Gives all the samples of a texel that has any metal the value of one of them. Metal is lit only by highlights, and a mixture of
/// two normals or materials catches highlights that neither does.
fn unmix_metal(samples: &mut [Option<Sample>]) {
    let side = FRAME_SIDE * SAMPLES;
    for corner in (0..FRAME_SIDE * FRAME_SIDE).map(|texel| (texel / FRAME_SIDE * side + texel % FRAME_SIDE) * SAMPLES) {
        let indices = (0..SAMPLES * SAMPLES).map(|index| corner + index / SAMPLES * side + index % SAMPLES);
        let covered = || indices.clone().filter_map(|index| samples[index]);
        if let Some(first) = covered().next().filter(|_| covered().any(|own| own.gloss.x > LEAST_METAL)) {
            indices.for_each(|index| samples[index] = samples[index].and(Some(first)));
        }
    }
}

fn largest_mip(render: impl Render, bounds: Cylinder) -> Vec<Texel> {
    let (mut texels, side) = (vec![Texel::default(); SIDE * SIDE], FRAME_SIDE * SAMPLES);
    for (row, column) in (0..FRAMES * FRAMES).map(|frame| (frame / FRAMES, frame % FRAMES)) {
        let mut samples = render(row * FRAMES + column, &View::of_frame(column, row, bounds), side);
        unmix_metal(&mut samples);
        let corner = (row * SIDE + column) * FRAME_SIDE;
        for (index, sample) in samples.iter().enumerate().filter_map(|(index, own)| Some((index, (*own)?))) {
            let color = sample.color.extend(1.0);
            let own = Texel { color, normal: (sample.normal * brightness(color)).extend(sample.nearness) };
            let texel = &mut texels[corner + index / side / SAMPLES * SIDE + index % side / SAMPLES];
            texel.add(own, 1.0 / (SAMPLES * SAMPLES) as f32);
        }
    }
    texels
}

fn halved(texels: &[Texel]) -> Vec<Texel> {
    let side = texels.len().isqrt();
    let mut half = vec![Texel::default(); texels.len() / 4];
    for (index, &texel) in texels.iter().enumerate() {
        half[index / side / 2 * (side / 2) + index % side / 2].add(texel, 0.25);
    }
    half
}

/// What a bilinear filter typically reads near the texel at `index`, in an image of that `side`.
fn filtered<T: Mul<f32, Output = T> + Add<Output = T>>(index: usize, side: usize, value: impl Fn(usize) -> T) -> T {
    let at = |step: usize| value((index + step) % (side * side));
    at(0) * 0.56 + at(1) * 0.24 + at(side) * 0.14 + at(side + 1) * 0.06
}

/// What the colours of `texels` must be multiplied by for the mean of what shows of them, once `packed`, to be the true mean. The video card
/// filters them as sRGB, which darkens contrasts, and the alpha test changes the share that thin parts have.
fn color_gain(texels: &[Texel], packed: &[[[u8; 4]; 2]], content: Content) -> Vec3 {
    let (side, linear) = (texels.len().isqrt(), Vec::from_iter((0..=255).map(|byte| to_linear(byte as f32 / 255.0))));
    let shown = |index: usize| {
        let own = filtered(index, side, |at| Vec4::from(packed[at][0].map(f32::from)));
        let share = if content == Content::Glass { own.w / 255.0 } else { f32::from(own.w > 127.5) };
        own.truncate().map(|byte| linear[(byte + 0.5) as usize]).extend(1.0) * share
    };
    let sums = [texels.iter().map(|own| own.color).sum::<Vec4>(), (0..texels.len()).map(shown).sum()];
    let [wanted, found] = sums.map(|sum| sum.truncate() / sum.w.max(1e-6) + 1e-4);
    // The root is fitted to renders: the whole ratio makes crowns too bright.
    (wanted / found).map(f32::sqrt).clamp(Vec3::splat(1.0 / MOST_COLOR_GAIN), Vec3::splat(MOST_COLOR_GAIN))
}

/// What the coverage of `texels` must be multiplied by for the filtered area over one half to be the true area.
fn alpha_gain(texels: &[Texel]) -> f32 {
    let (side, cover) = (texels.len().isqrt(), |index: usize| texels[index].color.w);
    let mut counts = [0; 256];
    for index in 0..texels.len() {
        counts[usize::from(to_byte(filtered(index, side, cover)))] += 1;
    }
    let (area, mut above) = ((0..texels.len()).map(cover).sum::<f32>(), 0);
    let threshold = (1..256).rev().find(|&level| {
        above += counts[level];
        above as f32 >= area
    });
    127.5 / threshold.unwrap_or(1).max(32) as f32
}

pub(super) fn paint(render: impl Render, bounds: Cylinder, content: Content) -> [Arc<Image>; 2] {
    let mips = std::iter::successors(Some(largest_mip(render, bounds)), |mip| (mip.len() > 1).then(|| halved(mip)));
    let srgb: Vec<u8> = (0..4096).map(|step| to_byte(to_srgb(step as f32 / 4095.0))).collect();
    let mut packed: Vec<Vec<[[u8; 4]; 2]>> = Vec::new();
    for mip in mips.collect::<Vec<_>>().iter().rev() {
        let (side, gain) = (mip.len().isqrt(), if content == Content::Glass { 1.0 } else { alpha_gain(mip) });
        let pack = |(index, &Texel { color, normal }): (usize, &Texel), tint: Vec3| {
            if color.w == 0.0 {
                let coarse = packed.last().map(|coarse| coarse[index / side / 2 * (side / 2) + index % side / 2]);
                let [[red, green, blue, _], normal] = coarse.unwrap_or([[128; 4]; 2]);
                return [[red, green, blue, 0], normal];
            }
            let light = (color.truncate() * tint / color.w).min(Vec3::ONE);
            let [red, green, blue] = light.to_array().map(|channel| srgb[(channel * 4095.0 + 0.5) as usize]);
            let normal = (normal.truncate() / brightness(color) * 0.5 + 0.5).extend((normal.w / color.w).min(0.99));
            [[red, green, blue, to_byte(color.w * gain)], normal.to_array().map(to_byte)]
        };
        let tinted = |tint| Vec::from_iter(mip.iter().enumerate().map(|own| pack(own, tint)));
        let plain = tinted(Vec3::ONE);
        packed.push(if content == Content::Values { plain } else { tinted(color_gain(mip, &plain, content)) });
    }
    [0, 1].map(|image| {
        let bytes = packed.iter().rev().flatten().flat_map(|texel| texel[image]).collect();
        Arc::new(Image { size: SIDE, channels: Channels::Color, compression: None, bytes })
    })
}

/// The emission, as a share of `brightest`, and then the gloss. Both are stored as sRGB colours.
pub(super) fn paint_pbr(render: impl Render, bounds: Cylinder, brightest: Vec3) -> [Arc<Image>; 2] {
    let emission = |sample: &Sample| sample.emission / brightest.max(Vec3::splat(1e-6));
    [&emission as &dyn Fn(&Sample) -> Vec3, &|sample| sample.gloss].map(|value| {
        let recoloured = |frame, view: &View, side| {
            let mut samples = render(frame, view, side);
            samples.iter_mut().flatten().for_each(|sample| sample.color = value(sample));
            samples
        };
        let [image, _] = paint(recoloured, bounds, Content::Values);
        image
    })
}
