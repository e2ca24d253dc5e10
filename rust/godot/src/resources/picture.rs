//! Reads a user's texture as a plant's picture. That can stall the video card, so it is done once for all plants.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use godot::classes::image::Format;
use godot::classes::{AtlasTexture, Image, Os, Texture2D};
use godot::prelude::*;
use strewn_kits::plant::picture::Picture;
use strewn_kits::plant::{PlantError, limits};

use super::Watch;
use crate::sources::images;

/// A texture that a plant has read, its picture, and whether it has changed since.
type Read = (InstanceId, Weak<Picture>, Weak<AtomicBool>);

static READ: Mutex<Vec<Read>> = Mutex::new(Vec::new());

fn read_texture(texture: &Gd<Texture2D>) -> Result<Arc<Picture>, String> {
    let size = [texture.get_width(), texture.get_height()].map(|side| side.max(0) as usize);
    if !limits::PICTURE_SIZES.contains(&size[0]) || size[0] != size[1] {
        return Err(PlantError::PictureSize(size[0], size[1]).to_string());
    }
    let Some((size, pixels)) = pixels_of("picture", texture)? else { return Ok(Picture::built_in()) };
    Picture::given(size, pixels.as_slice()).map_err(|error| error.to_string())
}

/// The size of the texture in that `field`, and its rows of sRGB and alpha. It is None where a dedicated server's export
/// has stripped the texture. A picture changes no piece's place or collision, so the built-in one does there.
pub fn pixels_of(field: &str, texture: &Gd<Texture2D>) -> Result<Option<([usize; 2], PackedByteArray)>, String> {
    let whole = texture.clone().try_cast::<AtlasTexture>().ok().and_then(|region| region.get_atlas());
    let is_placeholder = whole.as_ref().unwrap_or(texture).is_class("PlaceholderTexture2D");
    if is_placeholder && Os::singleton().has_feature("dedicated_server") {
        return Ok(None);
    }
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
    if image.is_compressed() {
        // Godot compresses a texture by itself once it is used in 3D, which blurs the edges of leaves and bands.
        match images::unimported(texture).filter(|source| source.get_size() == image.get_size()) {
            Some(source) => image = source,
            None if image.decompress() == godot::global::Error::OK => {}
            None => return Err(unreadable()),
        }
    }
    let size = images::size_of(&image).to_array().map(|side| side as usize);
    Ok(Some((size, images::converted(&image, Format::RGBA8))))
}

/// Caches a plant's picture until the texture changes.
#[derive(Default)]
pub struct PictureCache(Mutex<Option<(Arc<Picture>, Watch)>>);

impl PictureCache {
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
