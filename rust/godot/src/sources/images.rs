//! Gets the true pixels of an imported texture or Image from the file that it was imported from.
//!
//! Godot's texture import is made for drawing. By default it repaints the colour of transparent pixels, and compresses a
//! texture once it is used in 3D. Both that and the Image import cut 16 bits to 8.

use glam::{IVec2, UVec2};
use godot::classes::{AtlasTexture, Image, Texture2D, image::Format};
use godot::prelude::*;
use strewn_scatter::maps::{Picture, Samples};
use strewn_scatter::terrain::{PixelRect, read_channel};

/// Those of the image files that an exported game can decode.
pub const EXTENSIONS: [&str; 8] = ["png", "exr", "jpg", "jpeg", "webp", "tga", "bmp", "svg"];

/// In lower case.
pub fn extension(path: &GString) -> String {
    path.get_extension().to_lower().to_string()
}

/// The image file that Godot imported `resource` from, if it did.
pub fn source_path(resource: &Gd<Resource>) -> Option<GString> {
    let path = resource.get_path();
    let is_import =
        ["CompressedTexture2D", "PlaceholderTexture2D", "Image"].iter().any(|&class| resource.is_class(class));
    (is_import && EXTENSIONS.contains(&extension(&path).as_str()) && super::is_imported(&path)).then_some(path)
}

/// The bytes of the file that `resource` was imported from, unless it has none or the export found the import exact.
fn source_bytes(resource: &Gd<Resource>) -> Result<Option<(GString, PackedByteArray)>, String> {
    let Some(path) = source_path(resource) else { return Ok(None) };
    let bytes = super::read(&path).map_err(|error| format!("its file \"{path}\" cannot be read: {error}"))?;
    Ok((!bytes.is_empty()).then_some((path, bytes)))
}

/// Decodes an image file as Godot does, before any import setting. An SVG is drawn `width` pixels wide.
pub fn decode(path: &GString, bytes: &PackedByteArray, width: i32) -> Result<Gd<Image>, String> {
    let mut image = Image::new_gd();
    let outcome = match extension(path).as_str() {
        "png" => image.load_png_from_buffer(bytes),
        "jpg" | "jpeg" => image.load_jpg_from_buffer(bytes),
        "webp" => image.load_webp_from_buffer(bytes),
        "tga" => image.load_tga_from_buffer(bytes),
        "bmp" => image.load_bmp_from_buffer(bytes),
        "svg" if image.load_svg_from_buffer(bytes) == godot::global::Error::OK => {
            let scale = width as f32 / image.get_width() as f32;
            image.load_svg_from_buffer_ex(bytes).scale(scale).done()
        }
        _ => godot::global::Error::ERR_FILE_UNRECOGNIZED,
    };
    (outcome == godot::global::Error::OK).then_some(image).ok_or_else(|| format!("its file \"{path}\" is damaged"))
}

/// `texture` as its file has it, if the game has that file.
pub fn unimported(texture: &Gd<Texture2D>) -> Option<Gd<Image>> {
    let (path, bytes) = source_bytes(&texture.clone().upcast()).ok()??;
    decode(&path, &bytes, texture.get_width()).ok()
}

pub fn size_of(image: &Gd<Image>) -> UVec2 {
    IVec2::new(image.get_width(), image.get_height()).as_uvec2()
}

/// Whether an uncompressed image has no more than 8 bits a channel.
pub fn is_8_bit(image: &Gd<Image>) -> bool {
    image.get_format().ord() <= Format::RGB565.ord()
}

/// The pixels of an uncompressed `image` in another `format`, with no mipmaps.
pub fn converted(image: &Gd<Image>, format: Format) -> PackedByteArray {
    let mut copy = Image::new_gd();
    copy.copy_from(image);
    copy.clear_mipmaps();
    copy.convert(format);
    copy.get_data()
}

/// One channel of an uncompressed `image`.
pub fn floats_of(image: &Gd<Image>, channel: usize) -> Vec<f32> {
    let bytes = converted(image, [Format::RF, Format::RGF, Format::RGBF, Format::RGBAF][channel]);
    bytes.as_slice().as_chunks().0.iter().skip(channel).step_by(channel + 1).copied().map(f32::from_ne_bytes).collect()
}

fn bytes_of(image: &Gd<Image>, channel: usize) -> Vec<u8> {
    let bytes = converted(image, [Format::R8, Format::RG8, Format::RGB8, Format::RGBA8][channel]);
    bytes.as_slice().iter().skip(channel).step_by(channel + 1).copied().collect()
}

/// What Godot lost of one channel when it loaded a PNG as an Image.
pub struct LostPrecision {
    stored: Picture,
    as_loaded: Vec<u8>,
}

impl LostPrecision {
    /// It is None if `image` is not from a PNG, or if nothing was lost.
    pub fn find(image: &Gd<Image>, channel: usize) -> Result<Option<Self>, String> {
        let source = source_bytes(&image.clone().upcast())?.filter(|(path, _)| extension(path) == "png");
        let Some((path, bytes)) = source else { return Ok(None) };
        let Some(stored) = read_channel(bytes.as_slice(), channel).transpose()? else { return Ok(None) };
        let as_loaded = bytes_of(&decode(&path, &bytes, 0)?, channel);
        let is_exact = matches!(&stored.values, Samples::Bits8(own) if *own == as_loaded);
        Ok((!is_exact).then_some(Self { stored, as_loaded }))
    }

    /// Restores the file's own value in each of `shares`, the pixels of `rect`, that a script has not drawn on. Returns false
    /// if the image, now of `size`, has been resized.
    pub fn restore(&self, size: UVec2, rect: PixelRect, shares: &mut [f32]) -> bool {
        if size != self.stored.size {
            return false;
        }
        for (share, index) in shares.iter_mut().zip(rect.indices(size.x)) {
            if (*share * 255.0 - f32::from(self.as_loaded[index])).abs() < 1e-3 {
                *share = self.stored.values.share(index);
            }
        }
        true
    }
}

/// One channel of `image`, as it is now.
pub fn picture_of(image: &Gd<Image>, channel: usize) -> Result<Picture, String> {
    if image.is_empty() {
        return Err("it has no pixels".into());
    } else if image.is_compressed() {
        return Err("it is compressed, which differs between machines. Use an uncompressed one".into());
    }
    let size = size_of(image);
    Picture::check_size(size)?;
    let values = match LostPrecision::find(image, channel)? {
        None if is_8_bit(image) => Samples::Bits8(bytes_of(image, channel)),
        lost => {
            let mut shares = floats_of(image, channel);
            lost.map(|lost| lost.restore(size, PixelRect::all(size), &mut shares));
            Samples::of_shares(shares.into_iter())
        }
    };
    Ok(Picture { size, values })
}

/// One channel of a texture: of its file if it was imported, and otherwise of the texture itself.
pub fn texture_picture(texture: &Gd<Texture2D>, channel: usize) -> Result<Picture, String> {
    if let Ok(atlas) = texture.clone().try_cast::<AtlasTexture>() {
        return atlas_picture(&atlas, channel);
    } else if let Some((path, bytes)) = source_bytes(&texture.clone().upcast())? {
        let by_godot = || picture_of(&decode(&path, &bytes, texture.get_width())?, channel);
        return read_channel(bytes.as_slice(), channel).unwrap_or_else(by_godot);
    } else if texture.is_class("PlaceholderTexture2D") {
        return Err("a dedicated server's export has stripped it. Set its file to Keep in the export preset".into());
    } else if !godot::init::is_main_thread() {
        // Another thread would wait for the main one.
        return Err("this texture can be read only on the main thread".into());
    }
    picture_of(&texture.get_image().ok_or("it has no pixels")?, channel)
}

fn atlas_picture(atlas: &Gd<AtlasTexture>, channel: usize) -> Result<Picture, String> {
    let whole = atlas.get_atlas().filter(|whole| !whole.is_class("AtlasTexture"));
    let whole = whole.ok_or("its atlas must be a texture that is not an AtlasTexture")?;
    let (picture, region) = (texture_picture(&whole, channel)?, atlas.get_region());
    // The region is in the pixels of the import, which may have been scaled down. With no size, it is all of the atlas.
    let scale = picture.size.x as f32 / whole.get_width().max(1) as f32;
    let [corner, size] = [region.position, atlas.get_size() - atlas.get_margin().size].map(|pixels| pixels * scale);
    let [corner, size] = [corner, size].map(|pixels| UVec2::new(pixels.x as u32, pixels.y as u32));
    picture.cropped(corner, size).ok_or_else(|| "its region is outside its atlas".into())
}
