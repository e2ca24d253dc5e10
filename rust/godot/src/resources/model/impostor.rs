//! Reads what a model's impostor is baked from. Plain standard materials are read for a worker to rasterise, and the engine renders any others.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use glam::{Vec2, Vec3, Vec4};
use godot::classes::base_material_3d::{CullMode, DiffuseMode, Feature, TextureFilter, TextureParam, Transparency};
use godot::classes::image::{Format, Interpolation};
use godot::classes::{BaseMaterial3D, Image as EngineImage, Material, RenderingServer, Texture2D};
use godot::prelude::*;
use strewn_geometry::impostor::{Channel, Faces, Filter, Pbr, Plan, Shaded, Source, Surface as BakedSurface};
use strewn_geometry::{Channels, Image, Mesh};
use strewn_kits::model::SharedSource;

use super::materials::{can_copy, default_material, uses_node_space};
use super::shaded::{self, cache_key};
use super::surface::{Surface, area_share};
use crate::upload::standard::{channel_weights, has_roughness_limiter, is_glass, needs_background};

/// No frame of an impostor needs more of a texture.
const TEXTURE_SIDE: i32 = 256;
/// The greatest share of a model's area that [`cannot_show`].
const MOST_NOT_SHOWN: f32 = 0.25;
/// A material that is at least this rough needs no image of its roughness.
const LEAST_MATT: f32 = 0.85;

#[derive(Default)]
struct State {
    target: SharedSource,
    shaded: Shaded,
    material_override: Option<InstanceId>,
    /// See [`Plan::pixel_size`].
    pixel_size: f32,
    /// Each surface's mesh and material. It is empty if the engine renders the model.
    surfaces: Vec<(Arc<Mesh>, Option<InstanceId>)>,
    /// By the texture's id. None if its pixels cannot be read.
    textures: BTreeMap<InstanceId, Option<SmallCopy>>,
}

/// Keeps a model's [`SharedSource`] like its materials.
#[derive(Default)]
pub struct ImpostorSource(Mutex<State>);

#[derive(Clone)]
struct SmallCopy {
    image: Arc<Image>,
    /// Whether the original has any.
    has_mips: bool,
}

fn small_copy(texture: &Gd<Texture2D>) -> Option<SmallCopy> {
    let mut image = EngineImage::new_gd();
    image.copy_from(&texture.get_image().filter(|image| !image.is_empty())?);
    (!image.is_compressed() || image.decompress() == godot::global::Error::OK).then_some(())?;
    image.convert(Format::RGBA8);
    let (size, has_mips) = (TEXTURE_SIDE as usize, image.has_mipmaps());
    let interpolation = if has_mips { Interpolation::TRILINEAR } else { Interpolation::NEAREST };
    image.resize_ex(TEXTURE_SIDE, TEXTURE_SIDE).interpolation(interpolation).done();
    image.generate_mipmaps();
    let image = Image { size, channels: Channels::Color, compression: None, bytes: image.get_data().to_vec() };
    Some(SmallCopy { image: image.into(), has_mips })
}

fn fades_away(material: &Gd<BaseMaterial3D>) -> bool {
    material.get("distance_fade_mode").booleanize()
        && material.get_distance_fade_min_distance() > material.get_distance_fade_max_distance()
}

/// Whether the engine must render `surfaces`, since a worker could not rasterise them.
pub fn is_rendered(surfaces: &[Surface]) -> bool {
    let is_plain = |own: &Surface| own.standard().is_some_and(|own| can_copy(&own) && !uses_node_space(&own));
    surfaces.iter().any(|own| own.material.is_some() && !is_plain(own) || own.indices.is_empty())
}

/// Whether no picture would have the look of `material`. Only Forward+ renders glass to a picture in linear light and with its opacity.
fn cannot_show(material: &Gd<BaseMaterial3D>, is_rendered: bool) -> bool {
    let loses_glass = || RenderingServer::singleton().get_current_rendering_method() != "forward_plus";
    needs_background(material) || is_rendered && is_glass(material) && loses_glass()
}

/// Whether an impostor may be able to show the `surfaces` of a LOD. If the engine renders them, the bake has the last word.
pub fn can_bake(surfaces: &[Surface]) -> bool {
    let is_rendered = is_rendered(surfaces);
    let is_lost = |own: &Gd<Material>| own.clone().try_cast().is_ok_and(|own| cannot_show(&own, is_rendered));
    !surfaces.iter().filter_map(Surface::standard).any(|own| fades_away(&own))
        && area_share(surfaces, is_lost) <= MOST_NOT_SHOWN
        && (!is_rendered || crate::upload::worker::has_renderer())
}

/// The same for any piece under the material override with that `id`.
fn can_render(id: InstanceId) -> bool {
    let standard = Gd::<BaseMaterial3D>::try_from_instance_id(id);
    crate::upload::worker::has_renderer() && !standard.is_ok_and(|own| cannot_show(&own, true) || fades_away(&own))
}

/// How `surface` is drawn, as far as its outline goes. Its mesh is left empty.
pub fn outline(surface: &Surface) -> BakedSurface {
    let plain = BakedSurface { faces: Faces::Both, ..BakedSurface::plain(Mesh::default()) };
    let Some(material) = surface.standard() else { return plain };
    let texture = material.get_texture(TextureParam::ALBEDO).filter(|_| cutoff(&material) > 0.0);
    BakedSurface {
        texture: texture.and_then(|own| small_copy(&own)).map(|own| own.image),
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

/// What `material` has besides its colour, if anything. `texture` gives None for one that cannot be read, and then so does this.
fn pbr(
    material: &Gd<BaseMaterial3D>,
    mut texture: impl FnMut(TextureParam) -> Option<Option<Arc<Image>>>,
) -> Option<Option<Pbr>> {
    if !material.get("shading_mode").booleanize() {
        return Some(Some(Pbr { glow: 1.0, diffuse: 0.0, ..Pbr::MATT }));
    }
    let is_orm = material.is_class("ORMMaterial3D");
    let mut channel = |name: &str, kind| -> Option<Channel> {
        let (factor, kind) = if is_orm { (1.0, TextureParam::ORM) } else { (material.get(name).to(), kind) };
        Some((Vec4::from_array(channel_weights(material, name)) * factor, texture(kind)?))
    };
    let (metallic, roughness) =
        (channel("metallic", TextureParam::METALLIC)?, channel("roughness", TextureParam::ROUGHNESS)?);
    let mut own = Pbr { metallic, roughness, has_roughness_limiter: has_roughness_limiter(), ..Pbr::MATT };
    let emits = material.get_feature(Feature::EMISSION);
    if emits {
        let (energy, map) = (material.get_emission_energy_multiplier(), texture(TextureParam::EMISSION)?);
        let color = crate::convert::rgb(material.get_emission().srgb_to_linear()) * energy;
        // With no texture, Godot reads black.
        let (factor, constant) = if material.get("emission_operator").booleanize() {
            (color, Vec3::ZERO)
        } else {
            (Vec3::splat(energy), color)
        };
        (own.emission, own.constant_emission) = ((factor.extend(0.0) * f32::from(map.is_some()), map), constant);
    }
    let is_matt =
        own.metallic.0 == Vec4::ZERO && own.roughness.1.is_none() && own.roughness.0.element_sum() >= LEAST_MATT;
    Some((emits || !is_matt).then_some(own))
}

impl State {
    fn update(&mut self, cache_key: Option<u64>) {
        if self.material_override.is_some_and(|material| !can_render(material)) {
            return self.target.set(None);
        }
        let mut textures = BTreeMap::new();
        let all = self.surfaces.iter().map(|(mesh, material)| self.read(mesh, *material, &mut textures));
        let all: Option<Vec<_>> = all.collect();
        self.textures = textures;
        let rendered = Source::Shaders(Shaded { cache_key, ..self.shaded });
        self.target.set(all.map(|all| if all.is_empty() { rendered } else { Source::Surfaces(all) }));
    }

    fn read(
        &self,
        mesh: &Arc<Mesh>,
        material: Option<InstanceId>,
        read: &mut BTreeMap<InstanceId, Option<SmallCopy>>,
    ) -> Option<BakedSurface> {
        let material = material.map_or_else(|| Ok(default_material()), Gd::try_from_instance_id);
        let material = material.ok()?.try_cast::<BaseMaterial3D>().ok();
        let material = material.filter(|own| !fades_away(own))?;
        let mut texture = |kind| {
            let Some(texture) = material.get_texture(kind) else { return Some(None) };
            let known = || self.textures.get(&texture.instance_id()).cloned().unwrap_or_else(|| small_copy(&texture));
            read.entry(texture.instance_id()).or_insert_with(known).clone().map(Some)
        };
        let albedo = texture(TextureParam::ALBEDO)?;
        let filter = match material.get_texture_filter() {
            _ if albedo.as_ref().is_some_and(|own| !own.has_mips) => Filter::NoMips,
            TextureFilter::NEAREST | TextureFilter::LINEAR => Filter::NoMips,
            TextureFilter::NEAREST_WITH_MIPMAPS | TextureFilter::LINEAR_WITH_MIPMAPS => Filter::Trilinear,
            _ => Filter::Anisotropic,
        };
        let [scale, offset] = [material.get_uv1_scale(), material.get_uv1_offset()].map(|own| Vec2::new(own.x, own.y));
        let mut moved = Mesh::clone(mesh);
        moved.uvs.iter_mut().for_each(|uv| *uv = *uv * scale + offset);
        let Color { r, g, b, a } = material.get_albedo().srgb_to_linear();
        let backlight = crate::convert::rgb(material.get_backlight().srgb_to_linear());
        Some(BakedSurface {
            mesh: moved.into(),
            color: Vec4::new(r, g, b, a),
            texture: albedo.map(|own| own.image),
            filter,
            pixel_size: self.pixel_size,
            is_glass: is_glass(&material),
            cutoff: cutoff(&material),
            faces: faces(&material),
            backlight: if material.get_feature(Feature::BACKLIGHT) { backlight } else { Vec3::ZERO },
            specular: material.get_specular(),
            is_burley: material.get_diffuse_mode() == DiffuseMode::BURLEY,
            is_weathered: false,
            pbr: pbr(&material, |kind| Some(texture(kind)?.map(|own| own.image)))?,
        })
    }
}

impl ImpostorSource {
    /// Fills `target` from the `surfaces` of one LOD, whose top moves by `sway` metres. With `shaded`, the engine renders them.
    pub fn set(&self, target: SharedSource, surfaces: &[Surface], plan: Plan, sway: f32, shaded: Option<Shaded>) {
        let own = |surface: &Surface| {
            let mut mesh = surface.to_mesh();
            mesh.sways = vec![Vec2::new(sway, 0.0); mesh.positions.len()];
            (Arc::new(mesh), surface.material.as_ref().map(Gd::instance_id))
        };
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let rasterised = if shaded.is_none() { surfaces } else { &[] };
        (state.target, state.surfaces) = (target, rasterised.iter().map(own).collect());
        state.pixel_size = plan.pixel_size();
        state.shaded = shaded.unwrap_or_default();
        state.update(rasterised.is_empty().then(|| cache_key(surfaces)));
    }

    /// Fills `target` for the pieces that `material` overrides.
    pub fn set_override(&self, target: SharedSource, material: &Gd<Material>) {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        (state.target, state.shaded) = (target, shaded::of_override(material));
        state.material_override = Some(material.instance_id());
        state.update(Some(cache_key(&[Surface::new(Some(material.clone()))])));
    }

    /// Call after an edit to a colour, a number or a texture.
    pub fn read_materials(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).update(None);
    }
}
