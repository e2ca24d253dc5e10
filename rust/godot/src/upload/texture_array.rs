//! An array texture that starts empty, and is filled a layer at a time.
//!
//! On Forward+ and Mobile, a `Texture2DArray` spreads its first images over several transfer queues, and then waits for only the
//! last. The other layers can arrive late, overwrite an update, or be copied after the texture is freed, which crashes the driver.
//! So there the array is allocated on the rendering device, with no data.

use godot::classes::image::Format;
use godot::classes::rendering_device::{DataFormat, TextureType, TextureUsageBits};
use godot::classes::{
    Image, RdTextureFormat, RdTextureView, RenderingDevice, RenderingServer, Texture2DArray, Texture2DArrayRd,
    TextureLayered,
};
use godot::prelude::*;
use strewn_runtime::{Task, Work};

use super::textures::image_of;
use super::worker;

/// What each layer holds.
#[derive(Clone, Copy)]
pub enum LayerFormat {
    /// RGBA8 of this width and height, with no mips.
    Plain([usize; 2]),
    /// A BC3 square of this side, with mips.
    Compressed(usize),
}

impl LayerFormat {
    /// With no `bytes`, the image is black.
    fn image(self, bytes: Option<&[u8]>) -> Gd<Image> {
        let (size, format, has_mips) = match self {
            Self::Plain(size) => (size, Format::RGBA8, false),
            Self::Compressed(side) => ([side; 2], Format::DXT5, true),
        };
        let blank =
            || Image::create_empty(size[0] as i32, size[1] as i32, has_mips, format).expect("the size is valid");
        let mut image = bytes.map_or_else(blank, |bytes| image_of(size, format, has_mips, bytes));
        if image.is_compressed() && !RenderingServer::singleton().has_os_feature("s3tc") {
            image.decompress();
        }
        image
    }
}

/// A texture of the rendering device, which is freed when this is dropped.
struct DeviceTexture(Gd<RenderingDevice>, Rid);

impl Drop for DeviceTexture {
    fn drop(&mut self) {
        RenderingServer::singleton().call_on_render_thread(&self.0.callable("free_rid").bind(vslice![self.1]));
    }
}

/// Fields are freed in this order, users before what they use.
pub struct TextureArray {
    rid: Rid,
    _texture: Gd<TextureLayered>,
    _storage: Option<DeviceTexture>,
    format: LayerFormat,
}

impl TextureArray {
    /// The cost of [`Self::new`].
    pub const ALLOCATION: Work = Work(Task::Map, 4096);

    /// With `count` layers, which must be at least 2. None without a renderer.
    pub fn new(format: LayerFormat, count: usize) -> Option<Self> {
        let blank = worker::has_renderer().then(|| format.image(None))?;
        let Some(mut device) = worker::rendering_device() else {
            let mut texture = Texture2DArray::new_gd();
            texture.create_from_images(&std::iter::repeat_n(blank, count).collect());
            return Some(Self { rid: texture.get_rid(), _texture: texture.upcast(), _storage: None, format });
        };
        let mut layout = RdTextureFormat::new_gd();
        layout.set_texture_type(TextureType::TYPE_2D_ARRAY);
        layout.set_format(if blank.is_compressed() { DataFormat::BC3_UNORM_BLOCK } else { DataFormat::R8G8B8A8_UNORM });
        layout.set_width(blank.get_width() as u32);
        layout.set_height(blank.get_height() as u32);
        layout.set_mipmaps(blank.get_mipmap_count() as u32 + 1);
        layout.set_array_layers(count as u32);
        layout.set_usage_bits(TextureUsageBits::SAMPLING_BIT | TextureUsageBits::CAN_UPDATE_BIT);
        let (storage, mut texture) =
            (device.texture_create(&layout, &RdTextureView::new_gd()), Texture2DArrayRd::new_gd());
        // Asked for first, since a separate render thread takes the storage later.
        let rid = texture.get_rid();
        texture.set_texture_rd_rid(storage);
        Some(Self { rid, _texture: texture.upcast(), _storage: Some(DeviceTexture(device, storage)), format })
    }

    /// The cost of [`Self::set_layer`].
    pub fn upload_work(bytes: &[u8]) -> Work {
        Work(Task::Map, bytes.len() / 1024)
    }

    pub fn set_layer(&self, layer: usize, bytes: &[u8]) {
        RenderingServer::singleton().texture_2d_update(self.rid, &self.format.image(Some(bytes)), layer as i32);
    }

    /// For a `sampler2DArray` uniform.
    pub fn rid(&self) -> Rid {
        self.rid
    }
}
