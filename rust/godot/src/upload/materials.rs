//! Godot's material for each kind of [`Material`] that a piece can have.

use std::rc::Rc;
use std::sync::Arc;

use godot::classes::base_material_3d::{BlendMode, DetailUv, DiffuseMode, Feature, Flags, TextureFilter, TextureParam};
use godot::classes::{Material as EngineMaterial, ShaderMaterial, StandardMaterial3D};
use godot::prelude::*;
use strewn_geometry::{Detail, Image, Maps, Material};

use super::textures::{TextureUpload, texture};
use super::{Look, Progress, cache, landscape, season, wind};

/// The shaders of the materials that have a picture: those of plants and of props.
pub const PICTURE_LOOKS: [Look; 2] = [Look::Flora, Look::Props];

/// How a piece is drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    /// In scatter's batches, where the shader swaps LODs.
    Instanced,
    /// By ordinary nodes, which must work without the addon.
    Standalone,
}

/// The material that all nodes share for scatter's batches. None for a plain piece, and for a user's model.
pub fn instanced(material: &Material) -> Option<Gd<ShaderMaterial>> {
    match material {
        Material::Plain | Material::External { .. } => None,
        Material::Cutout(picture) => Some(with_picture(Look::Flora, picture)),
        Material::Trimmed(sheet) => Some(with_picture(Look::Props, sheet)),
        Material::Mapped(maps) => Some(cache::get_or_make(&maps.color, || {
            let mut shared = Look::MappedPieces.material();
            let uniforms = ["color_map", "normal_map", "detail_color_map", "detail_normal_map"];
            for (uniform, image) in uniforms.into_iter().zip(material.images()) {
                shared.set_shader_parameter(uniform, &texture(image).to_variant());
            }
            shared.set_shader_parameter("detail_repeats", &maps.detail.repeats.to_variant());
            landscape::add(&shared);
            season::add(&shared);
            shared
        })),
    }
}

/// The material for ordinary nodes. None for a user's model. A standard material is new each time, but shares its textures.
pub fn standalone(material: &Material) -> Option<Gd<EngineMaterial>> {
    match material {
        Material::Plain | Material::Mapped(_) => Some(standard(material.maps()).upcast()),
        _ => instanced(material).map(Gd::upcast),
    }
}

/// Whether `material` has the shader of plants or of props.
pub fn has_picture(material: &Gd<ShaderMaterial>) -> bool {
    material
        .get_shader()
        .is_some_and(|shader| PICTURE_LOOKS.into_iter().any(|look| cache::get(look).as_ref() == Some(&shader)))
}

fn with_picture(look: Look, picture: &Arc<Image>) -> Gd<ShaderMaterial> {
    cache::get_or_make(picture, || {
        let mut material = look.material();
        material.set_shader_parameter("picture", &texture(picture).to_variant());
        wind::add(&mut material);
        landscape::add(&material);
        season::add(&material);
        material
    })
}

/// Looks as scatter's shaders do.
fn standard(maps: Option<&Maps>) -> Gd<StandardMaterial3D> {
    let mut material = StandardMaterial3D::new_gd();
    material.set_specular(0.1);
    material.set_diffuse_mode(DiffuseMode::LAMBERT);
    if let Some(maps) = maps {
        material.set_texture(TextureParam::ALBEDO, &texture(&maps.color));
        material.set_texture(TextureParam::NORMAL, &texture(&maps.normal));
        material.set_feature(Feature::NORMAL_MAPPING, true);
        material.set_texture_filter(TextureFilter::LINEAR_WITH_MIPMAPS_ANISOTROPIC);
        material.set_feature(Feature::DETAIL, true);
        material.set_detail_uv(DetailUv::UV_2);
        material.set_detail_blend_mode(BlendMode::MUL);
        material.set_texture(TextureParam::DETAIL_ALBEDO, &texture(&maps.detail.color));
        material.set_texture(TextureParam::DETAIL_NORMAL, &texture(&maps.detail.normal));
        material.set_uv2_scale(Vector3::splat(maps.detail.repeats));
        material.set_normal_scale(1.0 / (1.0 - Detail::SHARE));
        let neutral = Color::from_rgb(Detail::NEUTRAL, 0.0, 0.0).srgb_to_linear().r;
        let gain = 1.0 / strewn_geometry::lerp(1.0, neutral, Detail::SHARE);
        material.set_albedo(Color::from_rgb(gain, gain, gain).linear_to_srgb());
    } else {
        material.set_flag(Flags::ALBEDO_FROM_VERTEX_COLOR, true);
        material.set_flag(Flags::SRGB_VERTEX_COLOR, true);
    }
    season::add_any(&material.clone().upcast());
    material
}

/// Uploads a material's textures, and holds them in the cache, so that [`instanced`] and [`standalone`] are then quick.
pub struct TexturesUpload(Vec<Rc<TextureUpload>>);

impl TexturesUpload {
    pub fn start(material: &Material) -> Self {
        Self(material.images().into_iter().map(TextureUpload::start).collect())
    }

    pub fn progress(&self) -> Progress {
        Progress::of_all(self.0.iter().map(|upload| upload.progress()))
    }

    /// Does the next step, and says whether there was one.
    pub fn step(&self) -> bool {
        self.0.iter().find(|upload| upload.progress().work().is_some()).map(|upload| upload.step()).is_some()
    }
}
