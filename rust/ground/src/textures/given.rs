//! A user's own images for a material.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use strewn_geometry::{to_linear, to_srgb};

use super::encode::Maps;

/// Rows of RGBA8. A copy is cheap, and two are equal if they are copies of one image.
#[derive(Clone)]
pub struct GivenImage {
    size: [usize; 2],
    texels: Arc<[u8]>,
    mean_color: Vec3,
}

/// Each replaces one painted map. With a `color`, nothing is painted, and a map that is missing is flat.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GivenImages {
    /// In sRGB.
    pub color: Option<GivenImage>,
    /// In red and green, with green pointing up the picture.
    pub normal: Option<GivenImage>,
    /// In red.
    pub height: Option<GivenImage>,
    /// In red.
    pub roughness: Option<GivenImage>,
}

impl PartialEq for GivenImage {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.texels, &other.texels)
    }
}

impl std::fmt::Debug for GivenImage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{:?}", self.size)
    }
}

impl GivenImage {
    /// `texels` has four bytes for each texel of `size`, which is not empty.
    pub fn new(size: [usize; 2], texels: &[u8]) -> Self {
        const SAMPLES: usize = 1024;
        let mut image = Self { size, texels: texels.into(), mean_color: Vec3::ZERO };
        // The R2 sequence, which no regular pattern in the image lines up with.
        let spread = (0..SAMPLES).map(|index| (Vec2::new(0.754_877_7, 0.569_840_3) * index as f32).fract());
        let sum: Vec3 = spread
            .map(|at| image.texel((at.x * size[0] as f32) as usize, (at.y * size[1] as f32) as usize).map(to_linear))
            .sum();
        image.mean_color = (sum / SAMPLES as f32).map(to_srgb);
        image
    }

    pub(super) fn mean_color(&self) -> Vec3 {
        self.mean_color
    }

    fn texel(&self, x: usize, y: usize) -> Vec3 {
        let first = (y % self.size[1] * self.size[0] + x % self.size[0]) * 4;
        Vec3::from_array([0, 1, 2].map(|channel| f32::from(self.texels[first + channel]) / 255.0))
    }

    /// The texels at `side` by `side`. Each is the mean of those that it covers.
    fn resampled(&self, side: usize) -> impl Iterator<Item = Vec3> {
        (0..side * side).map(move |index| {
            let span = |texel: usize, size: usize| texel * size / side..((texel + 1) * size).div_ceil(side);
            let (columns, rows) = (span(index % side, self.size[0]), span(index / side, self.size[1]));
            let count = (columns.len() * rows.len()) as f32;
            rows.flat_map(|y| columns.clone().map(move |x| self.texel(x, y))).sum::<Vec3>() / count
        })
    }
}

impl GivenImages {
    pub(super) fn replace_in(&self, maps: &mut Maps) {
        let side = maps.size;
        let replace = |image: &Option<GivenImage>, texels: &mut [Vec4], put: fn(Vec4, Vec3) -> Vec4| {
            let given = image.iter().flat_map(|image| image.resampled(side));
            texels.iter_mut().zip(given).for_each(|(texel, given)| *texel = put(*texel, given));
        };
        replace(&self.color, &mut maps.color, |old, given| given.extend(old.w));
        replace(&self.height, &mut maps.color, |old, given| old.with_w(given.x));
        replace(&self.normal, &mut maps.normal, |old, given| old.with_y(given.y).with_w(given.x));
        replace(&self.roughness, &mut maps.normal, |old, given| old.with_x(given.x));
    }
}
