//! `StrewnHeightmap`.

use std::sync::{Arc, Once, OnceLock};

use godot::classes::Image;
use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_macros::properties;
use strewn_scatter::limits;
use strewn_scatter::terrain::{
    Heightmap, LatestTerrain, PixelRect, Pixels, RawFormat, RawLayout, Terrain, read_heights,
};

use super::{SelfContained, TerrainResource, TerrainSource};
use crate::convert;
use crate::properties::OneOf;
use crate::sources::{self, images, images::LostPrecision};

/// Metres between the levels of an 8-bit image, above which the ground has terraces that can be seen.
const VISIBLE_STEP: f64 = 0.05;
const RAW_FORMAT_NAMES: [&str; 10] = [
    "unset",
    "uint8",
    "uint16 LE",
    "uint16 BE",
    "int16 LE",
    "int16 BE",
    "float16 LE",
    "float16 BE",
    "float32 LE",
    "float32 BE",
];

/// Ground from a picture of heights.
///
/// A height is the pixel's value times `height_scale`, plus `height_offset`. Unsigned integers read as 0 to 1. Floats,
/// signed integers and a GeoTIFF's values read as they are. A pixel that is NaN or has no data is a hole.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnHeightmap {
    /// A grey PNG, a TIFF, an EXR or a raw file, with the top row at -Z. It is read at full precision, however it is
    /// imported, and is used in place of `image`.
    #[export(file = "*.png,*.tif,*.tiff,*.exr,*.r16,*.r32,*.raw")]
    #[var(set)]
    file: GString,

    /// How a raw file stores its heights, as one of the `RAW_` constants. While it is unset, a `.r32` holds little-endian
    /// floats, and a `.r16` or `.raw` little-endian unsigned 16-bit integers. A file that does not read as ground that way
    /// is refused, and the error names the format that fits.
    #[property(
        check = OneOf(&RAW_FORMAT_NAMES),
        hint = ENUM("Unset,8-bit,16-bit Little-Endian,16-bit Big-Endian,Signed 16-bit Little-Endian,Signed 16-bit Big-Endian,Half Float Little-Endian,Half Float Big-Endian,Float Little-Endian,Float Big-Endian")
    )]
    raw_format: i64,

    /// The width in pixels of a raw file that is not square.
    #[property(range = strewn_geometry::Limit::new(0.0, limits::HEIGHTMAP_PIXELS.max))]
    raw_width: i64,

    /// The heights in its red channel, with the top row at -Z. They are copied when this is set, so call `invalidate`
    /// after painting on it. A 16-bit PNG that is imported as an Image keeps all of its bits.
    #[export]
    #[var(set)]
    image: Option<Gd<Image>>,

    /// The ground's size in X and Z. It is centred on the origin, with the corner pixels on its corners.
    #[property(default = Vector2::new(1024.0, 1024.0), range = limits::TERRAIN_SIZE, step = 0.01, hide_slider, suffix = "m")]
    size: Vector2,

    /// How much higher a pixel of 1 is than a pixel of 0.
    #[property(default = 1.0, range = limits::HEIGHT, step = 0.001, hide_slider, suffix = "m")]
    height_scale: f64,

    /// The height of a pixel of 0.
    #[property(range = limits::HEIGHT, step = 0.001, hide_slider, suffix = "m")]
    height_offset: f64,

    /// Whether there is a sea.
    #[export_group(name = "Sea", prefix = "sea_")]
    #[property]
    sea_enabled: bool,

    /// Nothing is placed below this height, if there is a sea.
    #[property(range = limits::HEIGHT, step = 0.001, hide_slider, suffix = "m")]
    sea_level: f64,

    from_image: Option<ImageHeights>,
    from_file: OnceLock<Result<Arc<Pixels>, String>>,
    snapshot: LatestTerrain,
    base: Base<Resource>,
}

/// The heights in `image`, as they were last read.
struct ImageHeights {
    pixels: Arc<Pixels>,
    /// Kept, so that `invalidate` does not decode the image's file again.
    lost: Option<Arc<LostPrecision>>,
    /// For an 8-bit image with no file to show that it never had more.
    terrace_warning: Option<Arc<Once>>,
}

#[godot_api]
impl StrewnHeightmap {
    /// The default format for the file's extension, if the file reads as ground in it.
    #[constant]
    const RAW_UNSET: i64 = 0;
    /// Unsigned 8-bit integers, from 0 to 1.
    #[constant]
    const RAW_UINT8: i64 = 1;
    /// Little-endian unsigned 16-bit integers, from 0 to 1.
    #[constant]
    const RAW_UINT16_LE: i64 = 2;
    /// Big-endian unsigned 16-bit integers, from 0 to 1.
    #[constant]
    const RAW_UINT16_BE: i64 = 3;
    /// Little-endian signed 16-bit integers, as they are.
    #[constant]
    const RAW_INT16_LE: i64 = 4;
    /// Big-endian signed 16-bit integers, as they are.
    #[constant]
    const RAW_INT16_BE: i64 = 5;
    /// Little-endian 16-bit half floats.
    #[constant]
    const RAW_FLOAT16_LE: i64 = 6;
    /// Big-endian 16-bit half floats.
    #[constant]
    const RAW_FLOAT16_BE: i64 = 7;
    /// Little-endian 32-bit floats.
    #[constant]
    const RAW_FLOAT32_LE: i64 = 8;
    /// Big-endian 32-bit floats.
    #[constant]
    const RAW_FLOAT32_BE: i64 = 9;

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

    /// Reads the image under `rect` again, or all of the file, and rebuilds only what is over `rect`, which must hold all
    /// that has changed.
    #[func]
    fn invalidate(&mut self, rect: Rect2) {
        if let Ok(area) = convert::checked_rect(rect) {
            if self.patch_image(area).is_none() && !self.read_image(self.image.clone()) {
                return;
            }
            self.from_file.take();
            self.snapshot.invalidate(area);
        }
        super::invalidate(self.base_mut().clone(), rect);
    }

    /// The height at an X and Z, or NAN where there is no ground.
    #[func]
    fn get_height(&self, position: Vector2) -> f64 {
        self.height_at(position)
    }
}

impl StrewnHeightmap {
    fn edited(&mut self, property: &str) {
        if matches!(property, "file" | "raw_format" | "raw_width") {
            self.from_file.take();
        }
        self.snapshot = LatestTerrain::default();
        self.base_mut().emit_changed();
    }

    /// Reads only the pixels under `area` again. None if the whole image must be read, which also reports any error.
    fn patch_image(&mut self, area: Rect) -> Option<()> {
        let (image, heights) = self.image.as_ref().zip(self.from_image.as_ref())?;
        let size =
            Some(images::size_of(image)).filter(|&size| size == heights.pixels.size() && !image.is_compressed())?;
        let rect = self.heightmap(heights.pixels.clone()).pixels_under(area)?;
        let [corner, extent] = [rect.corner, rect.size].map(|pixels| convert::vector2i(pixels.as_ivec2()));
        let mut values = images::floats_of(&image.get_region(Rect2i::new(corner, extent))?, 0);
        heights.lost.iter().for_each(|lost| _ = lost.restore(size, rect, &mut values));
        let pixels = heights.pixels.with_patch(rect, &values).ok()?;
        // A patch only widens the range of heights, so a range that is refused may be out of date.
        self.heightmap(pixels.clone()).height_range().ok()?;
        self.from_image.as_mut().map(|heights| heights.pixels = pixels)
    }

    /// Returns whether the image can be used.
    fn read_image(&mut self, image: Option<Gd<Image>>) -> bool {
        // The inspector makes an empty image first, and loads it later.
        let last = self.from_image.as_ref().filter(|_| image == self.image);
        let heights = image.as_ref().filter(|image| !image.is_empty()).map(|image| ImageHeights::read(image, last));
        let heights =
            heights.transpose().map_err(|error| godot_error!("StrewnHeightmap: image cannot be used: {error}."));
        heights.map(|heights| (self.image, self.from_image) = (image, heights)).is_ok()
    }

    fn read_file(&self) -> Result<Arc<Pixels>, String> {
        let path = sources::path_of(&self.file);
        let format = (self.raw_format as usize).checked_sub(1).map(|index| RawFormat::ALL[index]);
        let raw = RawLayout { format, width: self.raw_width as u32 };
        let pixels = sources::read_vec(&path).map_err(String::from);
        let pixels = pixels.and_then(|bytes| read_heights(&path.to_string(), bytes, raw));
        pixels.map_err(|error| format!("StrewnHeightmap: the file \"{path}\" cannot be used: {error}."))
    }

    fn image_pixels(&self) -> Result<Arc<Pixels>, String> {
        let heights = self.from_image.as_ref().ok_or("StrewnHeightmap has no heights. Set its file or its image.")?;
        let step = self.height_scale.abs() / 255.0;
        if let Some(warning) = heights.terrace_warning.as_ref().filter(|_| step > VISIBLE_STEP) {
            warning.call_once(|| {
                godot_warn!(
                    "StrewnHeightmap: image has 8 bits, so the ground rises in steps of {step:.2} m. Godot cuts a 16-bit \
                     PNG to 8 bits as it loads it, so set file to the PNG instead. If 8 bits are all that there are, \
                     convert the image to FORMAT_RF."
                );
            });
        }
        Ok(heights.pixels.clone())
    }

    fn heightmap(&self, pixels: Arc<Pixels>) -> Heightmap {
        Heightmap {
            pixels,
            size: convert::dvec2(self.size),
            scale: self.height_scale as f32,
            offset: self.height_offset as f32,
            sea_level: self.sea_enabled.then_some(self.sea_level as f32),
        }
    }

    fn terrain(&self) -> Result<Terrain, String> {
        let pixels = match self.file.is_empty() {
            true => self.image_pixels()?,
            false => self.from_file.get_or_init(|| self.read_file()).clone()?,
        };
        self.heightmap(pixels).into_terrain().map_err(|error| format!("StrewnHeightmap: {error}."))
    }
}

impl ImageHeights {
    /// `last` is an earlier reading of the same image.
    fn read(image: &Gd<Image>, last: Option<&Self>) -> Result<Self, String> {
        if image.is_compressed() {
            return Err("it is compressed, which spoils heights. Set file to it instead".into());
        }
        let size = images::size_of(image);
        Pixels::check_size(size).map_err(|error| error.to_string())?;
        let lost = match last {
            Some(last) => last.lost.clone(),
            None => LostPrecision::find(image, 0)?.map(Arc::new),
        };
        let mut values = images::floats_of(image, 0);
        let is_as_saved = match &lost {
            Some(lost) => lost.restore(size, PixelRect::all(size), &mut values),
            None => images::source_path(&image.clone().upcast()).is_some(),
        };
        let warning = || last.and_then(|last| last.terrace_warning.clone()).unwrap_or_else(|| Once::new().into());
        let terrace_warning = (images::is_8_bit(image) && !is_as_saved).then(warning);
        Ok(Self { pixels: Pixels::from_rows(size, values).map_err(|error| error.to_string())?, lost, terrace_warning })
    }
}

#[godot_dyn]
impl TerrainResource for StrewnHeightmap {
    fn source(&self) -> Box<dyn TerrainSource> {
        Box::new(self.to_gd())
    }
}

impl SelfContained for StrewnHeightmap {
    fn snapshot(&self) -> Result<Arc<Terrain>, String> {
        self.snapshot.get_or_build(|| self.terrain())
    }
}
