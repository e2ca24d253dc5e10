//! Gets painted images ready for drawing: compresses them, and keeps them in a disk cache.
//!
//! The addon turns this on for its whole process. The `strewn` command does not, so exported files have the images as painted.

use std::sync::{Arc, OnceLock};

use crate::{DiskCache, Image};

/// Smaller images are quick to paint and take little memory, so they are left as they are.
const LEAST_SIZE: usize = 256;

static CACHE: OnceLock<DiskCache> = OnceLock::new();

/// Turns compression on, with that `cache`. Only the first call counts.
pub fn enable(cache: DiskCache) {
    CACHE.get_or_init(|| cache);
}

/// The cache that was given to [`enable`].
pub fn cache() -> Option<&'static DiskCache> {
    CACHE.get()
}

/// The images that `paint` gives. With a `cache` they are compressed, and are stored under their `recipe` if they have one.
pub fn prepare<const N: usize>(
    cache: Option<&DiskCache>,
    recipe: Option<&str>,
    size: usize,
    paint: impl FnOnce() -> [Arc<Image>; N],
) -> [Arc<Image>; N] {
    let Some(cache) = cache.filter(|_| size >= LEAST_SIZE) else { return paint() };
    let compress = || paint().map(|image| image.compressed());
    let Some(recipe) = recipe else { return compress().map(Arc::new) };
    let images: Vec<Image> = cache.value(recipe, || compress().into());
    <[Image; N]>::try_from(images).expect("a recipe always has the same number of images").map(Arc::new)
}
