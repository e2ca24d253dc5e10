//! The trim sheet: one picture of 16 strips, each of which tiles sideways.
//!
//! A strip has only light, shade and wear. All have the same mean, so hue can come from a palette, and the small mips in
//! which strips run together show nothing wrong.

mod bands;
mod brush;
mod canvas;
mod fibre;
mod metal;
mod stone;
mod wood;

use std::sync::{Arc, OnceLock};

use glam::Vec3;
use strewn_geometry::{Channels, Image, textures};

pub use bands::{Bands, BandsError};
use canvas::Canvas;
pub use strewn_geometry::trim::{ROW, SIZE, Strip};

/// The mean of each channel of each strip, in linear light. A highlight can be over twice as bright.
pub const MEAN: f32 = 0.45;

/// The sheet with some strips, or none, replaced by a user's. It is painted when it is first needed.
#[derive(Debug, Default)]
pub struct Sheet {
    own: Option<Bands>,
    image: OnceLock<Arc<Image>>,
    texture: OnceLock<Arc<Image>>,
}

impl PartialEq for Sheet {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Sheet {
    /// The built-in sheet, which all share.
    pub fn built_in() -> Arc<Self> {
        static SHEET: OnceLock<Arc<Sheet>> = OnceLock::new();
        SHEET.get_or_init(Arc::default).clone()
    }

    /// The same with `bands` in place of their strips.
    pub fn with(bands: Bands) -> Arc<Self> {
        Arc::new(Self { own: Some(bands), ..Self::default() })
    }

    /// The image, with its mips.
    pub fn image(&self) -> &Arc<Image> {
        self.image.get_or_init(|| {
            let Some(bands) = &self.own else { return painted().into() };
            let mut image = Image::clone(Self::built_in().image());
            bands.fitted().for_each(|(strip, texels)| put(&mut image, strip, texels));
            image.into()
        })
    }

    /// The image as it is drawn, which may be compressed.
    pub fn texture(&self) -> &Arc<Image> {
        self.texture.get_or_init(|| {
            let recipe = self.own.is_none().then_some("trim sheet");
            let [texture] = textures::prepare(textures::cache(), recipe, SIZE, || [self.image().clone()]);
            texture
        })
    }
}

fn painted() -> Image {
    let grey = srgb_bytes()(Vec3::splat(MEAN));
    let mut image =
        Image { size: SIZE, channels: Channels::Color, compression: None, bytes: grey.repeat(SIZE * SIZE * 4 / 3) };
    Strip::ALL.into_iter().for_each(|strip| put(&mut image, strip, paint(strip).lit()));
    image
}

fn srgb_bytes() -> impl Fn(Vec3) -> [u8; 4] {
    let table: Vec<u8> =
        (0..4096).map(|step| (strewn_geometry::to_srgb(step as f32 / 4095.0) * 255.0 + 0.5) as u8).collect();
    move |light| {
        let [red, green, blue] = light.to_array().map(|part| table[((part * 4095.0) as usize).min(4095)]);
        [red, green, blue, 255]
    }
}

/// Writes a strip, from linear `texels`, into each mip in which it has rows of its own.
fn put(image: &mut Image, strip: Strip, mut texels: Vec<Vec3>) {
    even(&mut texels);
    let (bytes, mut start) = (srgb_bytes(), 0);
    for width in (0..=ROW.ilog2()).map(|level| SIZE >> level) {
        let own = &mut image.bytes.as_chunks_mut().0[start + strip as usize * texels.len()..];
        own.iter_mut().zip(&texels).for_each(|(texel, &light)| *texel = bytes(light));
        start += width * width;
        let pairs = texels.chunks_exact(width * 2).flat_map(|rows| {
            (0..width).step_by(2).map(|x| (rows[x] + rows[x + 1] + rows[width + x] + rows[width + x + 1]) / 4.0)
        });
        texels = pairs.collect();
    }
}

/// Brings each channel's mean to [`MEAN`]. Highlights are rolled off and not clipped, so it takes a few rounds.
fn even(texels: &mut [Vec3]) {
    let rolled = |light: Vec3| {
        let over = (light - 0.75).max(Vec3::ZERO);
        light - over + over / (over * 4.0 + 1.0)
    };
    let mut gain = Vec3::ONE;
    for _ in 0..12 {
        // A prime step meets every column and every row.
        let some = texels.iter().step_by(13).map(|&light| rolled((light + 1e-4) * gain));
        gain *= MEAN * some.len() as f32 / some.sum::<Vec3>();
    }
    texels.iter_mut().for_each(|light| *light = rolled((*light + 1e-4) * gain));
}

fn paint(strip: Strip) -> Canvas {
    match strip {
        Strip::Plank => wood::plank(),
        Strip::Timber => wood::timber(),
        Strip::Bark => wood::bark(),
        Strip::EndGrain => wood::end_grain(),
        Strip::Shingle => wood::shingle(),
        Strip::Riveted => metal::riveted(),
        Strip::Metal => metal::beaten(),
        Strip::Rope => fibre::rope(),
        Strip::Cloth => fibre::cloth(),
        Strip::Thatch => fibre::thatch(),
        Strip::Wicker => fibre::wicker(),
        Strip::Carved => stone::carved(),
        Strip::Stone => stone::dressed(),
        Strip::Masonry => stone::masonry(),
        Strip::Bone => stone::bone(),
        Strip::Plaster => stone::plaster(),
    }
}
