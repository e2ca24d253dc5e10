//! `StrewnHeightmap`.

use std::sync::{Arc, OnceLock};

use glam::IVec2;
use godot::classes::{Image, image::Format};
use godot::prelude::*;
use strewn_scatter::limits;
use strewn_scatter::terrain::{Heightmap, Pixels, Terrain};

use super::TerrainSource;
use crate::convert;
use crate::properties::setters;

/// Ground from a picture of heights.
///
/// A height is the pixel's red value times `height_scale`, plus `height_offset`. Integer formats read as 0 to 1.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnHeightmap {
    /// The heights, with the top row at -Z. They are copied when this is set, so set it again after painting on it.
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
    snapshot: OnceLock<Result<Arc<Terrain>, String>>,
    base: Base<Resource>,
}

setters! {
    impl StrewnHeightmap {
        set_size(size: Vector2) in limits::TERRAIN_SIZE;
        set_height_scale(height_scale: f64) in limits::HEIGHT;
        set_height_offset(height_offset: f64) in limits::HEIGHT;
        set_sea_enabled(sea_enabled: bool);
        set_sea_level(sea_level: f64) in limits::HEIGHT;
    }

    #[func]
    fn set_image(&mut self, image: Option<Gd<Image>>) {
        // The inspector makes an empty image first, and loads it later.
        match image.as_ref().filter(|image| !image.is_empty()).map(read_pixels).transpose() {
            Ok(pixels) => {
                (self.image, self.pixels) = (image, pixels);
                self.edited("image");
            }
            Err(error) => godot_error!("StrewnHeightmap: image cannot be used: {error}."),
        }
    }

    /// The height at an X and Z, or NAN where there is no ground.
    #[func]
    fn get_height(&self, position: Vector2) -> f64 {
        super::height_at(self, position)
    }
}

impl StrewnHeightmap {
    fn edited(&mut self, _property: &str) {
        self.snapshot.take();
        self.base_mut().emit_changed();
    }

    fn terrain(&self) -> Result<Arc<Terrain>, String> {
        let heightmap = Heightmap {
            pixels: self.pixels.clone().ok_or("StrewnHeightmap has no heights. Set its image.")?,
            size: convert::dvec2(self.size),
            scale: self.height_scale as f32,
            offset: self.height_offset as f32,
            sea_level: self.sea_enabled.then_some(self.sea_level as f32),
        };
        heightmap.into_terrain().map(Arc::new).map_err(|error| format!("StrewnHeightmap: {error}."))
    }
}

fn read_pixels(image: &Gd<Image>) -> Result<Arc<Pixels>, String> {
    if image.is_compressed() {
        return Err("it is compressed, which spoils heights. Import it as an Image, or as Lossless".into());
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
    fn snapshot(&self) -> Result<Arc<Terrain>, String> {
        self.snapshot.get_or_init(|| self.terrain()).clone()
    }
}
