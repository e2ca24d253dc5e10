//! Reads what a model's impostor is baked from. Only standard materials can be read, since the bake runs no shader.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use glam::{Vec2, Vec4};
use godot::classes::base_material_3d::{CullMode, Feature, TextureParam, Transparency};
use godot::classes::image::{Format, Interpolation};
use godot::classes::{BaseMaterial3D, Image as EngineImage, Material, Texture2D};
use godot::prelude::*;
use strewn_geometry::impostor::{Faces, Surface as BakedSurface};
use strewn_geometry::{Channels, Image, Mesh};
use strewn_kits::model::ImpostorSurfaces;

use super::surface::Surface;

/// The grey of a surface with no material, in linear light.
pub const DEFAULT_ALBEDO: f32 = 0.6;
/// No frame of an impostor needs more of a texture.
const TEXTURE_SIDE: i32 = 256;
/// If any of these is set, a picture of the albedo would not look like the material.
const UNLIKE_ALBEDO: [&str; 8] = [
    "blend_mode",
    "billboard_mode",
    "detail_enabled",
    "emission_enabled",
    "grow",
    "next_pass",
    "refraction_enabled",
    "uv1_triplanar",
];

#[derive(Default)]
struct State {
    target: ImpostorSurfaces,
    /// Each surface's mesh and material.
    surfaces: Vec<(Arc<Mesh>, Option<InstanceId>)>,
    /// By the texture's id. None if its pixels cannot be read.
    textures: BTreeMap<InstanceId, Option<Arc<Image>>>,
}

/// Keeps a model's [`ImpostorSurfaces`] like its materials.
#[derive(Default)]
pub struct ImpostorSource(Mutex<State>);

fn small_copy(texture: &Gd<Texture2D>) -> Option<Arc<Image>> {
    let mut image = EngineImage::new_gd();
    image.copy_from(&texture.get_image().filter(|image| !image.is_empty())?);
    (!image.is_compressed() || image.decompress() == godot::global::Error::OK).then_some(())?;
    image.convert(Format::RGBA8);
    image.resize_ex(TEXTURE_SIDE, TEXTURE_SIDE).interpolation(Interpolation::TRILINEAR).done();
    image.generate_mipmaps();
    let (size, bytes) = (TEXTURE_SIDE as usize, image.get_data().to_vec());
    Some(Arc::new(Image { size, channels: Channels::Color, compression: None, bytes }))
}

fn shows_its_albedo(material: &Gd<BaseMaterial3D>) -> bool {
    let is_glass = material.get_transparency() != Transparency::DISABLED && material.get_albedo().a < 0.9;
    let has_map =
        [TextureParam::METALLIC, TextureParam::ORM].into_iter().any(|map| material.get_texture(map).is_some());
    let is_metal = material.get_metallic() > 0.5 && !has_map;
    let is_lit = material.get("shading_mode").booleanize();
    is_lit && !is_glass && !is_metal && !UNLIKE_ALBEDO.into_iter().any(|name| material.get(name).booleanize())
}

/// Whether the material of `surface` is one that an impostor can show.
pub fn can_bake(surface: &Surface) -> bool {
    surface.material.is_none() || surface.standard().is_some_and(|standard| shows_its_albedo(&standard))
}

/// The texture that cuts holes in `surface`, if it has one that can be read.
pub fn cutout(surface: &Surface) -> Option<Arc<Image>> {
    let material = surface.standard().filter(|standard| standard.get_transparency() != Transparency::DISABLED)?;
    small_copy(&material.get_texture(TextureParam::ALBEDO)?)
}

impl State {
    fn read(
        &self,
        mesh: &Arc<Mesh>,
        material: Option<InstanceId>,
        read: &mut BTreeMap<InstanceId, Option<Arc<Image>>>,
    ) -> Option<BakedSurface> {
        let color = glam::Vec3::splat(DEFAULT_ALBEDO).extend(1.0);
        let plain = BakedSurface { mesh: mesh.clone(), color, specular: 0.5, ..BakedSurface::plain(Mesh::default()) };
        let Some(material) = material else { return Some(plain) };
        let material = Gd::<Material>::try_from_instance_id(material).ok()?.try_cast::<BaseMaterial3D>().ok();
        let material = material?;
        let texture = material.get_texture(TextureParam::ALBEDO).map(|texture| {
            let known = || self.textures.get(&texture.instance_id()).cloned().unwrap_or_else(|| small_copy(&texture));
            read.entry(texture.instance_id()).or_insert_with(known).clone()
        });
        let [scale, offset] = [material.get_uv1_scale(), material.get_uv1_offset()].map(|own| Vec2::new(own.x, own.y));
        let mut moved = Mesh::clone(mesh);
        moved.uvs.iter_mut().for_each(|uv| *uv = *uv * scale + offset);
        let Color { r, g, b, a } = material.get_albedo().srgb_to_linear();
        let backlight = material.get_backlight().srgb_to_linear().g;
        Some(BakedSurface {
            mesh: moved.into(),
            color: Vec4::new(r, g, b, a),
            texture: texture.map_or(Some(None), |texture| texture.map(Some))?,
            cutoff: match material.get_transparency() {
                Transparency::DISABLED => 0.0,
                Transparency::ALPHA_SCISSOR => material.get_alpha_scissor_threshold(),
                _ => 0.5,
            },
            faces: if material.get_cull_mode() == CullMode::BACK { Faces::Front } else { Faces::Both },
            backlight: if material.get_feature(Feature::BACKLIGHT) { backlight } else { 0.0 },
            specular: material.get_specular(),
        })
    }
}

impl ImpostorSource {
    /// Fills `target` from the `surfaces` of one LOD, whose top moves by `sway` metres.
    pub fn set(&self, target: ImpostorSurfaces, surfaces: &[Surface], sway: f32) {
        let own = |surface: &Surface| {
            let mut mesh = surface.to_mesh();
            mesh.sways = vec![Vec2::new(sway, 0.0); mesh.positions.len()];
            (Arc::new(mesh), surface.material.as_ref().map(Gd::instance_id))
        };
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        (state.target, state.surfaces) = (target, surfaces.iter().map(own).collect());
        drop(state);
        self.read_materials();
    }

    /// Call after an edit to a colour, a number or a texture.
    pub fn read_materials(&self) {
        let (state, mut textures) = (&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner), BTreeMap::new());
        let all = state.surfaces.iter().map(|(mesh, material)| state.read(mesh, *material, &mut textures));
        let all: Option<Vec<_>> = all.collect();
        state.textures = textures;
        state.target.edit(|surfaces| *surfaces = all.filter(|all| !all.is_empty()));
    }
}
