//! Textures, and the ordinary material that shows them.

use godot::classes::base_material_3d::{BlendMode, DetailUv, DiffuseMode, Feature, Flags, TextureFilter, TextureParam};
use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture, StandardMaterial3D};
use godot::prelude::*;
use strewn_geometry::{Channels, Detail, Maps};

pub fn image(image: &strewn_geometry::Image) -> Option<Gd<Image>> {
    let (side, format) =
        (image.size as i32, if image.channels == Channels::Color { Format::RGBA8 } else { Format::RG8 });
    Image::create_from_data(side, side, true, format, &PackedByteArray::from(&image.bytes[..]))
}

pub fn texture(picture: &strewn_geometry::Image) -> Option<Gd<ImageTexture>> {
    ImageTexture::create_from_image(&image(picture)?)
}

/// Looks as scatter's shaders do, and needs nothing of the addon.
pub fn material(maps: Option<&Maps>) -> Gd<StandardMaterial3D> {
    let mut material = StandardMaterial3D::new_gd();
    material.set_specular(0.1);
    material.set_diffuse_mode(DiffuseMode::LAMBERT);
    if let Some(maps) = maps {
        material.set_texture(TextureParam::ALBEDO, texture(&maps.color).as_ref());
        material.set_texture(TextureParam::NORMAL, texture(&maps.normal).as_ref());
        material.set_feature(Feature::NORMAL_MAPPING, true);
        material.set_texture_filter(TextureFilter::LINEAR_WITH_MIPMAPS_ANISOTROPIC);
        material.set_feature(Feature::DETAIL, true);
        material.set_detail_uv(DetailUv::UV_2);
        material.set_detail_blend_mode(BlendMode::MUL);
        material.set_texture(TextureParam::DETAIL_ALBEDO, texture(&maps.detail.color).as_ref());
        material.set_texture(TextureParam::DETAIL_NORMAL, texture(&maps.detail.normal).as_ref());
        material.set_uv2_scale(Vector3::splat(maps.detail.repeats));
        material.set_normal_scale(1.0 / (1.0 - Detail::SHARE));
        let neutral = Color::from_rgb(Detail::NEUTRAL, 0.0, 0.0).srgb_to_linear().r;
        let gain = 1.0 / strewn_geometry::lerp(1.0, neutral, Detail::SHARE);
        material.set_albedo(Color::from_rgb(gain, gain, gain).linear_to_srgb());
    } else {
        material.set_flag(Flags::ALBEDO_FROM_VERTEX_COLOR, true);
        material.set_flag(Flags::SRGB_VERTEX_COLOR, true);
    }
    material
}
