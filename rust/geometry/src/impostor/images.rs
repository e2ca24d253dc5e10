//! Gathers the frames into two images with mips.
//!
//! Holes take the colour round them, or there would be dark halos. Each mip of each frame is scaled by its `gains`.
//! A mean normal is left short, which tells the shader how much its leaves differ.

use std::sync::{Arc, LazyLock};

use glam::{Vec3, Vec4};

use super::gains::{AlphaTest, Frame};
use super::{Cylinder, FRAME_SIDE, FRAMES, SIDE, Sample, View};
use crate::{Channels, Image, to_byte, to_srgb};

/// Samples along each side of a texel.
pub(super) const SAMPLES: usize = 2;
/// A sample with a greater metallic counts as metal. `shaders/impostor.gdshader` has the same number.
pub(super) const LEAST_METAL: f32 = 0.03;

/// A texel of both images.
type Packed = [[u8; 4]; 2];

/// What an image's colours are of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    /// One of our own plants.
    Plant,
    Solid,
    /// It keeps its true coverage, which the shader dithers.
    Glass,
    /// Numbers that must be kept as they are.
    Values,
    /// Light that it gives off.
    Emission,
}

impl Content {
    pub fn of(is_glass: bool) -> Self {
        if is_glass { Self::Glass } else { Self::Solid }
    }

    /// For a [`Frame::color_shortfall`], which means little in the smallest mips.
    fn color_gain(self, shortfall: Vec3) -> Vec3 {
        match self {
            // A lamp of one texel loses three fifths of its light to the filter.
            Self::Emission => shortfall.clamp(Vec3::splat(0.77), Vec3::splat(2.5)),
            // The root is fitted to renders: the whole ratio makes crowns too bright.
            _ => shortfall.map(f32::sqrt).clamp(Vec3::splat(0.77), Vec3::splat(1.3)),
        }
    }

    /// `shaders/impostor.gdshader` has the same numbers.
    fn alpha_test(self) -> AlphaTest {
        match self {
            Self::Plant => AlphaTest(0.49, 0.51),
            Self::Solid | Self::Emission => AlphaTest(0.35, 0.65),
            Self::Glass | Self::Values => AlphaTest(0.0, 1.0),
        }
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

/// `mip` as bytes. Its holes are filled from the `coarser` one.
fn pack(mip: &[Texel], coarser: Option<&[Packed]>, content: Content) -> Vec<Packed> {
    static SRGB: LazyLock<[u8; 4096]> =
        LazyLock::new(|| std::array::from_fn(|at| to_byte(to_srgb(at as f32 / 4095.0))));
    let (side, colors) = (mip.len().isqrt(), Vec::from_iter(mip.iter().map(|own| own.color)));
    let texel = |index: usize, gain: Vec4| {
        let Texel { color, normal } = mip[index];
        if color.w == 0.0 {
            let coarse = coarser.map(|coarse| coarse[index / side / 2 * (side / 2) + index % side / 2]);
            let [[red, green, blue, _], normal] = coarse.unwrap_or([[128; 4]; 2]);
            return [[red, green, blue, 0], normal];
        }
        let light = (color.truncate() * gain.truncate() / color.w).min(Vec3::ONE);
        let [red, green, blue] = light.to_array().map(|channel| SRGB[(channel * 4095.0 + 0.5) as usize]);
        let normal = (normal.truncate() / brightness(color) * 0.5 + 0.5).extend((normal.w / color.w).min(0.99));
        [[red, green, blue, to_byte(color.w * gain.w)], normal.to_array().map(to_byte)]
    };
    let (mut packed, frame_side) = (vec![Packed::default(); mip.len()], (side / FRAMES).max(1));
    for corner in (0..mip.len()).filter(|at| at % side % frame_side == 0 && at / side % frame_side == 0) {
        let index = |x: usize, y: usize| corner + y * side + x;
        let indices = (0..frame_side * frame_side).map(|at| index(at % frame_side, at / frame_side));
        let fill = |packed: &mut [Packed], gain| indices.clone().for_each(|at| packed[at] = texel(at, gain));
        if content == Content::Values {
            fill(&mut packed, Vec4::ONE);
            continue;
        }
        let frame = Frame::new(&colors, frame_side, index, content.alpha_test());
        let alpha_gain = if content == Content::Glass { 1.0 } else { frame.alpha_gain(&colors) };
        fill(&mut packed, Vec4::ONE.with_w(alpha_gain));
        let gain = content.color_gain(frame.color_shortfall(|at| packed[at][0]));
        fill(&mut packed, gain.extend(alpha_gain));
    }
    packed
}

pub(super) fn paint(render: impl Render, bounds: Cylinder, content: Content) -> [Arc<Image>; 2] {
    let mips = std::iter::successors(Some(largest_mip(render, bounds)), |mip| (mip.len() > 1).then(|| halved(mip)));
    let mut packed: Vec<Vec<Packed>> = Vec::new();
    for mip in mips.collect::<Vec<_>>().iter().rev() {
        packed.push(pack(mip, packed.last().map(Vec::as_slice), content));
    }
    [0, 1].map(|image| {
        let bytes = packed.iter().rev().flatten().flat_map(|texel| texel[image]).collect();
        Arc::new(Image { size: SIDE, channels: Channels::Color, compression: None, bytes })
    })
}

/// The emission, as a share of `brightest`, and then the gloss. Both are stored as sRGB colours.
pub(super) fn paint_pbr(render: impl Render, bounds: Cylinder, brightest: Vec3) -> [Arc<Image>; 2] {
    let emission = |sample: &Sample| sample.emission / brightest.max(Vec3::splat(1e-6));
    let emission = &emission as &dyn Fn(&Sample) -> Vec3;
    [(emission, Content::Emission), (&|sample| sample.gloss, Content::Values)].map(|(value, content)| {
        let recoloured = |frame, view: &View, side| {
            let mut samples = render(frame, view, side);
            samples.iter_mut().flatten().for_each(|sample| sample.color = value(sample));
            samples
        };
        let [image, _] = paint(recoloured, bounds, content);
        image
    })
}
