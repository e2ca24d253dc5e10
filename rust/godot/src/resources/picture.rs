//! Reads a user's texture as a plant's picture. That can stall the video card, so it is done once for all plants.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use godot::classes::image::Format;
use godot::classes::{Image, Texture2D};
use godot::prelude::*;
use strewn_kits::plant::picture::Picture;
use strewn_kits::plant::{PlantError, limits};

use super::Watch;

/// A texture that a plant has read, its picture, and whether it has changed since.
type Read = (InstanceId, Weak<Picture>, Weak<AtomicBool>);

static READ: Mutex<Vec<Read>> = Mutex::new(Vec::new());

fn read_texture(texture: &Gd<Texture2D>) -> Result<Arc<Picture>, String> {
    let size = [texture.get_width(), texture.get_height()].map(|side| side.max(0) as usize);
    if !limits::PICTURE_SIZES.contains(&size[0]) || size[0] != size[1] {
        return Err(PlantError::PictureSize(size[0], size[1]).to_string());
    }
    let (size, pixels) = pixels_of("picture", texture)?;
    Picture::given(size, pixels.as_slice()).map_err(|error| error.to_string())
}

/// The size of the texture in that `field`, and its rows of sRGB and alpha.
pub fn pixels_of(field: &str, texture: &Gd<Texture2D>) -> Result<([usize; 2], PackedByteArray), String> {
    // Another thread would wait for the main one, which may be waiting for this one.
    if !godot::init::is_main_thread() {
        return Err(format!(
            "{field} can be read only on the main thread. Call build_async there, in place of a thread"
        ));
    }
    let unreadable =
        || format!("{field} is a {} whose pixels cannot be read. Import it as lossless", texture.get_class());
    // A copy, since the texture may keep the image that it gives.
    let mut image = Image::new_gd();
    image.copy_from(&texture.get_image().filter(|image| !image.is_empty()).ok_or_else(unreadable)?);
    if image.is_compressed() && image.decompress() != godot::global::Error::OK {
        return Err(unreadable());
    }
    image.clear_mipmaps();
    image.convert(Format::RGBA8);
    let size = [image.get_width(), image.get_height()].map(|side| side as usize);
    Ok((size, image.get_data()))
}

/// A picture, and what says when its texture has changed.
#[derive(Default)]
pub struct KeptPicture(Mutex<Option<(Arc<Picture>, Watch)>>);

impl KeptPicture {
    pub fn of(&self, texture: &Gd<Texture2D>) -> Result<Arc<Picture>, String> {
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((picture, _)) = last.as_ref().filter(|(_, own)| !own.has_changed()) {
            return Ok(picture.clone());
        }
        let read = || READ.lock().unwrap_or_else(PoisonError::into_inner);
        read().retain(|(.., changed)| changed.upgrade().is_some_and(|changed| !changed.load(Relaxed)));
        let known = read().iter().find(|(id, ..)| *id == texture.instance_id()).and_then(|known| known.1.upgrade());
        let (picture, mut own) = (known.map_or_else(|| read_texture(texture), Ok)?, Watch::default());
        own.add(texture);
        read().push((texture.instance_id(), Arc::downgrade(&picture), own.flag()));
        Ok(last.insert((picture, own)).0.clone())
    }
}
