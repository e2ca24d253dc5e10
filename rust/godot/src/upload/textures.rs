//! Textures. Each image is uploaded once, however many materials show it.

use std::cell::{OnceCell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use godot::classes::image::Format;
use godot::classes::{FastNoiseLite, Image as EngineImage, ImageTexture, NoiseTexture2D};
use godot::prelude::*;
use strewn_geometry::{Channels, Compression, Image};
use strewn_runtime::{Task, Work};

use super::worker::{self, ResourceJob};
use super::{Look, Progress, cache};

/// A larger image goes to a worker. This admits a compressed map of 512 px, with its mips.
const MOST_BYTES_IN_A_STEP: usize = 400_000;

/// A copy in Godot's type.
pub fn image(image: &Image) -> Gd<EngineImage> {
    let format = match (image.compression, image.channels) {
        (Some(Compression::Bc1), _) => Format::DXT1,
        (Some(Compression::Bc3), _) => Format::DXT5,
        (Some(Compression::Bc5), _) => Format::RGTC_RG,
        (None, Channels::Color) => Format::RGBA8,
        (None, Channels::Normal) => Format::RG8,
    };
    image_of([image.size; 2], format, true, &image.bytes)
}

/// An image with a copy of `bytes`.
pub fn image_of([width, height]: [usize; 2], format: Format, has_mips: bool, bytes: &[u8]) -> Gd<EngineImage> {
    let mut image = EngineImage::new_gd();
    image.set_data(width as i32, height as i32, has_mips, format, &PackedByteArray::from(bytes));
    image
}

/// The tiling noise that the ground's and the grass's shaders share.
pub fn variation() -> Gd<ImageTexture> {
    const SIDE: usize = 256;
    cache::get_or_make(Look::Ground, || {
        let mut image = image_of([SIDE; 2], Format::RGBA8, false, &strewn_ground::textures::variation_texels(SIDE));
        image.generate_mipmaps();
        upload(&image)
    })
}

fn upload(pixels: &Gd<EngineImage>) -> Gd<ImageTexture> {
    let mut texture = ImageTexture::new_gd();
    texture.set_image(pixels);
    texture
}

/// The shared texture of `source`, uploaded now if need be.
pub fn texture(source: &Arc<Image>) -> Gd<ImageTexture> {
    cache::get_or_make(source, || upload(&image(source)))
}

/// Puts one texture in the cache, and holds it there.
pub struct TextureUpload {
    source: Arc<Image>,
    job: ResourceJob,
    texture: OnceCell<Gd<ImageTexture>>,
}

impl TextureUpload {
    /// Starts the upload, or joins the one that is under way.
    pub fn start(source: &Arc<Image>) -> Rc<Self> {
        thread_local!(static ON_WORKERS: RefCell<Vec<Weak<TextureUpload>>> = RefCell::default());
        let texture = cache::get(source).map_or_else(OnceCell::new, OnceCell::from);
        if texture.get().is_some() || source.bytes.len() <= MOST_BYTES_IN_A_STEP {
            return Rc::new(Self { source: source.clone(), job: ResourceJob::default(), texture });
        }
        ON_WORKERS.with_borrow_mut(|uploads| {
            uploads.retain(|upload| upload.upgrade().is_some_and(|upload| upload.texture.get().is_none()));
            let running = uploads.iter().filter_map(Weak::upgrade).find(|upload| Arc::ptr_eq(&upload.source, source));
            running.unwrap_or_else(|| {
                let (pixels, can_upload) = (source.clone(), worker::can_upload());
                let make = move || if can_upload { upload(&image(&pixels)).upcast() } else { image(&pixels).upcast() };
                let started = Rc::new(Self { source: source.clone(), job: ResourceJob::start(make), texture });
                uploads.push(Rc::downgrade(&started));
                started
            })
        })
    }

    pub fn progress(&self) -> Progress {
        if self.texture.get().is_some() {
            Progress::Done
        } else if self.job.is_running() {
            Progress::Waiting
        } else {
            let bytes = if self.job.has::<ImageTexture>() { 0 } else { self.source.bytes.len() };
            Progress::Next(Work(Task::Map, bytes / 1024))
        }
    }

    pub fn step(&self) {
        let (uploaded, copied) = (self.job.take(), self.job.take());
        let make = || uploaded.unwrap_or_else(|| upload(&copied.unwrap_or_else(|| image(&self.source))));
        self.texture.get_or_init(|| cache::get_or_make(&self.source, make));
    }
}

/// A seamless normal map of ripples, which Godot paints on a thread of its own.
pub fn ripples() -> Gd<NoiseTexture2D> {
    let (mut noise, mut texture) = (FastNoiseLite::new_gd(), NoiseTexture2D::new_gd());
    noise.set_frequency(0.022);
    noise.set_fractal_octaves(3);
    texture.set_width(256);
    texture.set_height(256);
    texture.set_seamless(true);
    texture.set_as_normal_map(true);
    texture.set_bump_strength(6.0);
    texture.set_noise(&noise);
    texture
}
