//! Gives a model's standard materials LOD swapping and wind, by copying them onto `shaders/model.gdshader`. A material that the
//! shader could not draw exactly is used as it is.

use std::collections::BTreeMap;
use std::sync::Weak;

use godot::classes::base_material_3d::{BillboardMode, DiffuseMode, DistanceFadeMode};
use godot::classes::{BaseMaterial3D, Material, OrmMaterial3D, ShaderMaterial, StandardMaterial3D};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use strewn_geometry::shader_text::{function, without_comments};
use strewn_geometry::{LeafCycle, Seasons};
use strewn_scatter::rules::MaterialOverride;

use super::impostor::ImpostorSource;
use super::material_edits;
use crate::resources::Watch;
use crate::upload::standard::{COPIED, copy_uniforms};
use crate::upload::{Look, code_has, season, shared_shader, wind};

/// The grey of a surface with no material, in linear light.
const DEFAULT_ALBEDO: f32 = 0.6;
/// The properties that pick a shader variant, are converted into other uniforms, or do not affect the look.
const HANDLED: [&str; 24] = [
    "diffuse_mode",
    "distance_fade_mode",
    "transparency",
    "cull_mode",
    "shading_mode",
    "texture_filter",
    "texture_repeat",
    "normal_enabled",
    "ao_enabled",
    "emission_enabled",
    "backlight_enabled",
    "metallic_texture_channel",
    "roughness_texture_channel",
    "ao_texture_channel",
    "orm_texture",
    "vertex_color_use_as_albedo",
    "vertex_color_is_srgb",
    "emission_operator",
    "uv1_triplanar",
    "billboard_mode",
    "billboard_keep_scale",
    "resource_name",
    "resource_local_to_scene",
    "script",
];
const FILTERS: [&str; 6] =
    ["nearest", "linear", "nearest_mipmap", "linear_mipmap", "nearest_mipmap_anisotropic", "linear_mipmap_anisotropic"];

/// The names of the properties that are saved with `material`.
pub fn stored_properties(material: &Gd<Material>) -> Vec<String> {
    let name_if_stored = |property: VarDictionary| {
        let usage = property.get("usage")?.try_to::<PropertyUsageFlags>().ok()?;
        usage.is_set(PropertyUsageFlags::STORAGE).then(|| property.get("name").map(|name| name.to_string()))?
    };
    material.get_property_list().iter_shared().filter_map(name_if_stored).collect()
}

/// Whether the shader can do all that `material` sets.
pub fn can_copy(material: &Gd<BaseMaterial3D>) -> bool {
    let plain: Gd<Material> = if material.is_class("ORMMaterial3D") {
        OrmMaterial3D::new_gd().upcast()
    } else {
        StandardMaterial3D::new_gd().upcast()
    };
    let is_known = |name: &str| COPIED.contains(&name) || HANDLED.contains(&name) || name.starts_with("metadata/");
    matches!(material.get_distance_fade(), DistanceFadeMode::DISABLED | DistanceFadeMode::OBJECT_DITHER)
        && material.get_billboard_mode() != BillboardMode::PARTICLES
        && stored_properties(&material.clone().upcast())
            .into_iter()
            .all(|name| is_known(&name) || material.get(&name) == plain.get(&name))
}

/// Whether its look depends on the transform of its own node, which is lost when a model's meshes are joined.
pub fn uses_node_space(material: &Gd<BaseMaterial3D>) -> bool {
    ["uv1_triplanar", "billboard_mode"].into_iter().any(|name| material.get(name).booleanize())
}

/// Its shader's code without comments, or nothing.
fn code_of(material: &Gd<Material>) -> String {
    let shader = material.clone().try_cast::<ShaderMaterial>().ok().and_then(|own| own.get_shader());
    shader.map(|own| without_comments(&own.get_code().to_string())).unwrap_or_default()
}

/// `material` and its later passes, which could go round in a circle.
fn passes(material: &Gd<Material>) -> impl Iterator<Item = Gd<Material>> + use<> {
    std::iter::successors(Some(material.clone()), |pass| pass.get_next_pass()).take(16)
}

/// Whether its shader uses `STREWN_SWAP`, other than to define it.
fn pass_swaps(pass: Gd<Material>) -> bool {
    let is_call = |line: &str| line.contains("STREWN_SWAP") && !line.trim_start().starts_with("#define STREWN_SWAP");
    code_of(&pass).lines().any(is_call) || code_has(&pass, "STREWN_SWAP;")
}

/// Whether `material` and each of its later passes has a shader that swaps LODs.
fn swaps(material: &Gd<Material>) -> bool {
    passes(material).all(pass_swaps)
}

/// Whether `material` is used as it is, and must see its vertices in the space of their own node. A shader that swaps LODs needs the
/// piece's pivot, and so has the model's space.
pub fn needs_own_node(material: &Gd<Material>) -> bool {
    let reads_vertices = |pass: Gd<Material>| {
        let features = ["uv1_triplanar", "uv2_triplanar", "billboard_mode", "grow", "fixed_size"];
        let code = code_of(&pass);
        // Godot's template has an empty one.
        let has_vertex = function(&code, "vertex").map(|own| !code[own.body].trim().is_empty());
        features.into_iter().any(|name| pass.get(name).booleanize())
            || has_vertex.unwrap_or_else(|| code_has(&pass, "void vertex"))
    };
    passes(material).any(reads_vertices)
        && !passes(material).any(pass_swaps)
        && !material.clone().try_cast().is_ok_and(|own| can_copy(&own))
}

pub fn has_instance_uniforms(material: &Gd<Material>) -> bool {
    passes(material).any(|pass| code_has(&pass, "instance uniform"))
}

/// `material`, and its shader if it has one.
pub fn with_shader(material: &Gd<Material>) -> impl Iterator<Item = Gd<Resource>> + use<> {
    let shader = material.clone().try_cast::<ShaderMaterial>().ok().and_then(|own| own.get_shader());
    [material.clone().upcast()].into_iter().chain(shader.map(Gd::upcast))
}

/// A rule's or a layer's `material`, whose shader is added to `watch`.
pub fn material_override(material: &Gd<Material>, watch: &mut Watch) -> MaterialOverride {
    with_shader(material).for_each(|own| watch.add(&own));
    season::add_any(material);
    MaterialOverride { id: material.instance_id().to_i64(), swaps: swaps(material) }
}

/// What Godot draws a surface with when it has no material.
pub fn default_material() -> Gd<Material> {
    let mut material = StandardMaterial3D::new_gd();
    material.set_albedo(Color::from_rgb(DEFAULT_ALBEDO, DEFAULT_ALBEDO, DEFAULT_ALBEDO).linear_to_srgb());
    material.set_diffuse_mode(DiffuseMode::LAMBERT);
    material.set_roughness(0.8);
    material.set_metallic(0.2);
    material.upcast()
}

pub struct Converter {
    /// The model's height, and how far its top sways.
    sway: Vector2,
    /// The model's `scale` property.
    scale: f32,
    seasons: Seasons,
    /// Is told of edits to the materials.
    impostor: Weak<ImpostorSource>,
    done: BTreeMap<Option<InstanceId>, Gd<Material>>,
}

impl Converter {
    pub fn new(sway: Vector2, scale: f32, seasons: Seasons, impostor: Weak<ImpostorSource>) -> Self {
        Self { sway, scale, seasons, impostor, done: BTreeMap::new() }
    }

    /// Whether every material so far can swap LODs for each instance.
    pub fn all_swap(&self) -> bool {
        self.done.values().all(swaps)
    }

    pub fn convert(&mut self, material: Option<&Gd<Material>>) -> Gd<Material> {
        let key = material.map(Gd::instance_id);
        if let Some(done) = self.done.get(&key) {
            return done.clone();
        }
        // A dedicated server has placeholders, and draws nothing.
        let material = material.filter(|material| !material.is_class("PlaceholderMaterial"));
        let material = material.cloned().unwrap_or_else(default_material);
        let copy = material.clone().try_cast().ok().filter(can_copy).map(|standard| self.copy(&standard));
        material_edits::follow(&material, copy.as_ref(), self.impostor.clone());
        let used = copy.map_or(material, Gd::upcast);
        season::add_any(&used);
        self.done.entry(key).or_insert(used).clone()
    }

    fn copy(&self, standard: &Gd<BaseMaterial3D>) -> Gd<ShaderMaterial> {
        let number = |name: &str| standard.get(name).try_to::<i64>().unwrap_or_default() as usize;
        let is_on = |name: &str| standard.get(name).booleanize();
        let features = [
            ("wind", self.sway.y > 0.0),
            ("leaves", self.seasons.cycle != LeafCycle::Evergreen || self.seasons.blossom_color != [0.0; 3]),
            ("weather", is_on("shading_mode")),
            ("blend", matches!(number("transparency"), 1 | 4)),
            ("scissor", number("transparency") == 2),
            ("hash", number("transparency") == 3),
            ("object_dither", is_on("distance_fade_mode")),
            ("normal", is_on("normal_enabled")),
            ("ao", is_on("ao_enabled")),
            ("emission", is_on("emission_enabled") && !is_on("emission_operator")),
            ("emission_product", is_on("emission_enabled") && is_on("emission_operator")),
            ("backlight", is_on("backlight_enabled")),
            ("triplanar", is_on("uv1_triplanar")),
            ("billboard", is_on("billboard_mode")),
        ];
        let is_wanted =
            |line: &&str| !features.iter().any(|(mark, is_on)| !is_on && line.ends_with(&format!(" // {mark}")));
        let mode = ["cull_back", "cull_front", "cull_disabled"][number("cull_mode").min(2)].to_owned()
            + [", unshaded", "", ", vertex_lighting"][number("shading_mode").min(2)]
            + if number("transparency") == 4 { ", depth_prepass_alpha" } else { "" };
        let code = (Look::Model.code().lines().filter(is_wanted).collect::<Vec<_>>().join("\n"))
            .replace("cull_back", &mode)
            .replace("burley", ["burley", "lambert", "lambert_wrap", "toon"][number("diffuse_mode").min(3)])
            .replace("linear_mipmap", FILTERS[number("texture_filter").min(5)])
            .replace("repeat_enable", if is_on("texture_repeat") { "repeat_enable" } else { "repeat_disable" });

        let mut copy = ShaderMaterial::new_gd();
        copy.set_shader(&shared_shader(&code));
        copy_uniforms(standard, &mut copy);
        let is_srgb = !is_on("vertex_color_use_as_albedo") || is_on("vertex_color_is_srgb");
        copy.set_shader_parameter("vertex_color_is_srgb", &is_srgb.to_variant());
        let size = if is_on("billboard_keep_scale") { 0.0 } else { self.scale };
        let billboard = Vector2::new(f32::from(number("billboard_mode") == 2), size);
        copy.set_shader_parameter("model_billboard", &billboard.to_variant());
        copy.set_shader_parameter("model_sway", &self.sway.to_variant());
        for (name, row) in ["model_autumn", "model_blossom"].into_iter().zip(season::uniforms(self.seasons)) {
            copy.set_shader_parameter(name, &row.to_variant());
        }
        if self.sway.y > 0.0 {
            wind::add(&mut copy);
        }
        copy
    }
}
