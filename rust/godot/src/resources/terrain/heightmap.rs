//! `StrewnHeightmap`.

use std::sync::{Arc, OnceLock};

use glam::IVec2;
use godot::classes::{FileAccess, Image, Os, ResourceUid, file_access::ModeFlags, image::Format};
use godot::prelude::*;
use strewn_scatter::limits;
use strewn_scatter::terrain::{Heightmap, MOST_FILE_BYTES, Pixels, Terrain, read_heights};

use super::{Link, TerrainSource, Whole};
use crate::convert;
use crate::properties::setters;

/// Ground from a picture of heights.
///
/// A height is the pixel's red value times `height_scale`, plus `height_offset`. Integer formats read as 0 to 1.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnHeightmap {
    /// A grey PNG of 8 or 16 bits, an EXR, or a raw `.r16`, with the top row at -Z. It is read at full precision,
    /// however it is imported, and is used in place of `image`.
    #[export(file = "*.png,*.exr,*.r16,*.raw")]
    #[var(set)]
    file: GString,

    /// The width in pixels of a raw file that is not square.
    #[export(range = (0.0, 16_385.0))]
    #[var(set)]
    raw_width: i64,

    /// The heights, with the top row at -Z. They are copied when this is set, so call `invalidate` after painting on it.
    /// Godot loads a 16-bit PNG as 8 bits, so use `file` for one.
    #[export]
    #[var(set)]
    image: Option<Gd<Image>>,

    /// The ground's size in X and Z. It is centred on the origin, with the corner pixels on its corners.
    #[export(range = (1.0, 250_000.0, 0.01, hide_slider, suffix = "m"))]
    #[var(set)]
    #[init(val = Vector2::new(1024.0, 1024.0))]
    size: Vector2,

    /// How much higher a pixel of 1 is than a pixel of 0.
    #[export(range = (-100_000.0, 100_000.0, 0.001, hide_slider, suffix = "m"))]
    #[var(set)]
    #[init(val = 1.0)]
    height_scale: f64,

    /// The height of a pixel of 0.
    #[export(range = (-100_000.0, 100_000.0, 0.001, hide_slider, suffix = "m"))]
    #[var(set)]
    height_offset: f64,

    /// Whether there is a sea.
    #[export_group(name = "Sea", prefix = "sea_")]
    #[export]
    #[var(set)]
    sea_enabled: bool,

    /// Nothing is placed below this height, if there is a sea.
    #[export(range = (-100_000.0, 100_000.0, 0.001, hide_slider, suffix = "m"))]
    #[var(set)]
    sea_level: f64,

    pixels: Option<Arc<Pixels>>,
    from_file: OnceLock<Result<Arc<Pixels>, String>>,
    snapshot: OnceLock<Result<Arc<Terrain>, String>>,
    base: Base<Resource>,
}

setters! {
    impl StrewnHeightmap {
        set_raw_width(raw_width: i64) in strewn_geometry::Limit::new(0.0, limits::HEIGHTMAP_PIXELS.max);
        set_size(size: Vector2) in limits::TERRAIN_SIZE;
        set_height_scale(height_scale: f64) in limits::HEIGHT;
        set_height_offset(height_offset: f64) in limits::HEIGHT;
        set_sea_enabled(sea_enabled: bool);
        set_sea_level(sea_level: f64) in limits::HEIGHT;
    }

    /// Setting it again reads the file again.
    #[func]
    fn set_file(&mut self, file: GString) {
        self.file = file;
        self.edited("file");
    }

    #[func]
    fn set_image(&mut self, image: Option<Gd<Image>>) {
        if self.read_image(image) {
            self.edited("image");
        }
    }

    /// Emitted by `invalidate`.
    #[signal]
    fn invalidated(rect: Rect2);

    /// Reads the image or the file again, and rebuilds only what is over `rect`, which must hold all that has changed.
    #[func]
    fn invalidate(&mut self, rect: Rect2) {
        if self.read_image(self.image.clone()) {
            self.from_file.take();
            self.snapshot.take();
            super::invalidate(self.base_mut().clone(), rect);
        }
    }

    /// The height at an X and Z, or NAN where there is no ground.
    #[func]
    fn get_height(&self, position: Vector2) -> f64 {
        self.height_at(position)
    }
}

impl StrewnHeightmap {
    fn edited(&mut self, property: &str) {
        if matches!(property, "file" | "raw_width") {
            self.from_file.take();
        }
        self.snapshot.take();
        self.base_mut().emit_changed();
    }

    /// Says whether it could be used.
    fn read_image(&mut self, image: Option<Gd<Image>>) -> bool {
        // The inspector makes an empty image first, and loads it later.
        let pixels = image.as_ref().filter(|image| !image.is_empty()).map(read_pixels).transpose();
        let pixels = pixels.map_err(|error| godot_error!("StrewnHeightmap: image cannot be used: {error}."));
        pixels.map(|pixels| (self.image, self.pixels) = (image, pixels)).is_ok()
    }

    fn terrain(&self) -> Result<Arc<Terrain>, String> {
        let pixels = match self.file.is_empty() {
            true => self.pixels.clone().ok_or("StrewnHeightmap has no heights. Set its file or its image.")?,
            false => self.from_file.get_or_init(|| read_file(&self.file, self.raw_width as u32)).clone()?,
        };
        let heightmap = Heightmap {
            pixels,
            size: convert::dvec2(self.size),
            scale: self.height_scale as f32,
            offset: self.height_offset as f32,
            sea_level: self.sea_enabled.then_some(self.sea_level as f32),
        };
        heightmap.into_terrain().map(Arc::new).map_err(|error| format!("StrewnHeightmap: {error}."))
    }
}

/// The inspector stores a file by its UID.
pub fn path_of(file: &GString) -> GString {
    let uids = ResourceUid::singleton();
    let id = file.begins_with("uid://").then(|| uids.text_to_id(file)).filter(|&id| uids.has_id(id));
    id.map_or_else(|| file.clone(), |id| uids.get_id_path(id))
}

fn read_file(file: &GString, raw_width: u32) -> Result<Arc<Pixels>, String> {
    let path = path_of(file);
    let read = || {
        let missing = if Os::singleton().has_feature("template") {
            "it is not in the exported game. Name it in a scene or script that has the word StrewnHeightmap, or import it as Keep File"
        } else {
            "there is no such file"
        };
        let opened = FileAccess::open(&path, ModeFlags::READ).ok_or(missing)?;
        if opened.get_length() > MOST_FILE_BYTES as u64 {
            return Err("it is too large".to_owned());
        }
        read_heights(&path.to_string(), FileAccess::get_file_as_bytes(&path).as_slice(), raw_width)
    };
    read().map_err(|error| format!("StrewnHeightmap: the file \"{path}\" cannot be used: {error}."))
}

fn read_pixels(image: &Gd<Image>) -> Result<Arc<Pixels>, String> {
    if image.is_compressed() {
        return Err("it is compressed, which spoils heights. Set file to it instead".into());
    }
    let size = IVec2::new(image.get_width(), image.get_height()).as_uvec2();
    Pixels::check_size(size).map_err(|error| error.to_string())?;
    let mut floats = Image::new_gd();
    floats.copy_from(image);
    floats.clear_mipmaps();
    floats.convert(Format::RF);
    let bytes = floats.get_data();
    let values = bytes.as_slice().as_chunks().0.iter().copied().map(f32::from_ne_bytes);
    Pixels::new(size, values).map_err(|error| error.to_string())
}

#[godot_dyn]
impl TerrainSource for StrewnHeightmap {
    fn link(&self) -> Box<dyn Link> {
        Box::new(self.to_gd())
    }
}

impl Whole for StrewnHeightmap {
    fn snapshot(&self) -> Result<Arc<Terrain>, String> {
        self.snapshot.get_or_init(|| self.terrain()).clone()
    }
}
