//! Reads what a model's impostor is baked from. Plain standard materials are read for a worker to rasterise, and the engine renders any others.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use glam::{Vec2, Vec4};
use godot::classes::base_material_3d::{CullMode, Feature, TextureParam, Transparency};
use godot::classes::image::{Format, Interpolation};
use godot::classes::{BaseMaterial3D, Image as EngineImage, Material, Texture2D};
use godot::prelude::*;
use strewn_geometry::impostor::{Faces, Source, Surface as BakedSurface};
use strewn_geometry::{Channels, Image, Mesh};
use strewn_kits::model::SharedSource;

use super::materials::{DEFAULT_ALBEDO, can_copy};
use super::surface::Surface;

/// No frame of an impostor needs more of a texture.
const TEXTURE_SIDE: i32 = 256;

#[derive(Default)]
struct State {
    target: SharedSource,
    sway: f32,
    /// Each surface's mesh and material. It is empty if the engine renders the model.
    surfaces: Vec<(Arc<Mesh>, Option<InstanceId>)>,
    /// By the texture's id. None if its pixels cannot be read.
    textures: BTreeMap<InstanceId, Option<Arc<Image>>>,
}

/// Keeps a model's [`SharedSource`] like its materials.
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

/// False for what is unshaded or all metal.
fn is_diffuse(material: &Gd<BaseMaterial3D>) -> bool {
    let has_map =
        [TextureParam::METALLIC, TextureParam::ORM].into_iter().any(|map| material.get_texture(map).is_some());
    material.get("shading_mode").booleanize() && (has_map || material.get_metallic() <= 0.5)
}

fn is_glass(material: &Gd<BaseMaterial3D>) -> bool {
    material.get_transparency() != Transparency::DISABLED && material.get_albedo().a < 0.9
        || ["blend_mode", "refraction_enabled"].into_iter().any(|name| material.get(name).booleanize())
}

fn fades_away(material: &Gd<BaseMaterial3D>) -> bool {
    material.get("distance_fade_mode").booleanize()
        && material.get_distance_fade_min_distance() > material.get_distance_fade_max_distance()
}

fn can_rasterise(surface: &Surface) -> bool {
    let shows_its_albedo =
        |own: Gd<BaseMaterial3D>| is_diffuse(&own) && !own.get_feature(Feature::EMISSION) && can_copy(&own);
    surface.material.is_none() || surface.standard().is_some_and(shows_its_albedo)
}

/// Whether an impostor may be able to show the `surfaces` of a LOD. If the engine renders them, the bake has the last word.
pub fn can_bake(surfaces: &[Surface]) -> bool {
    surfaces.iter().filter_map(Surface::standard).all(|own| !is_glass(&own) && !fades_away(&own))
        && surfaces.iter().any(|surface| surface.standard().is_none_or(|own| is_diffuse(&own)))
        && (surfaces.iter().all(can_rasterise) || crate::upload::worker::has_renderer())
}

/// How `surface` is drawn, as far as its outline goes. Its mesh is left empty.
pub fn outline(surface: &Surface) -> BakedSurface {
    let plain = BakedSurface { faces: Faces::Both, ..BakedSurface::plain(Mesh::default()) };
    let Some(material) = surface.standard() else { return plain };
    let texture = material.get_texture(TextureParam::ALBEDO).filter(|_| cutoff(&material) > 0.0);
    BakedSurface {
        texture: texture.and_then(|own| small_copy(&own)),
        cutoff: cutoff(&material),
        faces: faces(&material),
        ..plain
    }
}

fn cutoff(material: &Gd<BaseMaterial3D>) -> f32 {
    match material.get_transparency() {
        Transparency::DISABLED => 0.0,
        Transparency::ALPHA_SCISSOR => material.get_alpha_scissor_threshold(),
        _ => 0.5,
    }
}

fn faces(material: &Gd<BaseMaterial3D>) -> Faces {
    if material.get_cull_mode() == CullMode::BACK { Faces::Front } else { Faces::Both }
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
        let material = material.filter(|own| !fades_away(own))?;
        let texture = material.get_texture(TextureParam::ALBEDO).map(|texture| {
            let known = || self.textures.get(&texture.instance_id()).cloned().unwrap_or_else(|| small_copy(&texture));
            read.entry(texture.instance_id()).or_insert_with(known).clone()
        });
        let [scale, offset] = [material.get_uv1_scale(), material.get_uv1_offset()].map(|own| Vec2::new(own.x, own.y));
        let mut moved = Mesh::clone(mesh);
        moved.uvs.iter_mut().for_each(|uv| *uv = *uv * scale + offset);
        let Color { r, g, b, a } = material.get_albedo().srgb_to_linear();
        let backlight = crate::convert::rgb(material.get_backlight().srgb_to_linear());
        Some(BakedSurface {
            mesh: moved.into(),
            color: Vec4::new(r, g, b, a),
            texture: texture.map_or(Some(None), |texture| texture.map(Some))?,
            cutoff: cutoff(&material),
            faces: faces(&material),
            backlight: if material.get_feature(Feature::BACKLIGHT) { backlight } else { glam::Vec3::ZERO },
            specular: material.get_specular(),
        })
    }
}

impl ImpostorSource {
    /// Fills `target` from the `surfaces` of one LOD, whose top moves by `sway` metres.
    pub fn set(&self, target: SharedSource, surfaces: &[Surface], sway: f32) {
        let own = |surface: &Surface| {
            let mut mesh = surface.to_mesh();
            mesh.sways = vec![Vec2::new(sway, 0.0); mesh.positions.len()];
            (Arc::new(mesh), surface.material.as_ref().map(Gd::instance_id))
        };
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let rasterised = if surfaces.iter().all(can_rasterise) { surfaces } else { &[] };
        (state.target, state.sway, state.surfaces) = (target, sway, rasterised.iter().map(own).collect());
        drop(state);
        self.read_materials();
    }

    /// Call after an edit to a colour, a number or a texture.
    pub fn read_materials(&self) {
        let (state, mut textures) = (&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner), BTreeMap::new());
        let all = state.surfaces.iter().map(|(mesh, material)| state.read(mesh, *material, &mut textures));
        let all: Option<Vec<_>> = all.collect();
        state.textures = textures;
        let rendered = Source::Shaders { sway: state.sway };
        state.target.set(all.map(|all| if all.is_empty() { rendered } else { Source::Surfaces(all) }));
    }
}
