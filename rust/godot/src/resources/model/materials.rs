//! Gives a model's standard materials LOD swapping and wind, by copying them onto `shaders/model.gdshader`.

use std::collections::BTreeMap;

use godot::classes::{BaseMaterial3D, Material, OrmMaterial3D, ShaderMaterial, StandardMaterial3D};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

use super::material_edits;
use crate::upload::{Look, shared_shader, wind};

/// The properties that the shader has a uniform of the same name for.
pub const COPIED: [&str; 18] = [
    "albedo_color",
    "albedo_texture",
    "alpha_scissor_threshold",
    "metallic",
    "metallic_specular",
    "metallic_texture",
    "roughness",
    "roughness_texture",
    "normal_texture",
    "normal_scale",
    "ao_texture",
    "ao_light_affect",
    "emission",
    "emission_texture",
    "emission_energy_multiplier",
    "backlight",
    "uv1_scale",
    "uv1_offset",
];
/// The properties that pick a shader variant, are converted into other uniforms, or do not affect the look.
const HANDLED: [&str; 20] = [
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
    "alpha_antialiasing_mode",
    "alpha_hash_scale",
    "resource_name",
    "resource_local_to_scene",
    "script",
];
const FILTERS: [&str; 6] =
    ["nearest", "linear", "nearest_mipmap", "linear_mipmap", "nearest_mipmap_anisotropic", "linear_mipmap_anisotropic"];

/// The names of the properties that are saved with `material`.
pub fn stored_properties(material: &Gd<BaseMaterial3D>) -> Vec<String> {
    let name_if_stored = |property: VarDictionary| {
        let usage = property.get("usage")?.try_to::<PropertyUsageFlags>().ok()?;
        usage.is_set(PropertyUsageFlags::STORAGE).then(|| property.get("name").map(|name| name.to_string()))?
    };
    material.get_property_list().iter_shared().filter_map(name_if_stored).collect()
}

/// Gives `copy` the colours, numbers and textures of `standard`.
pub fn copy_uniforms(standard: &Gd<BaseMaterial3D>, copy: &mut Gd<ShaderMaterial>) {
    COPIED.into_iter().for_each(|name| copy.set_shader_parameter(name, &standard.get(name)));
    for name in ["ao", "roughness", "metallic"].into_iter().filter(|_| standard.is_class("ORMMaterial3D")) {
        copy.set_shader_parameter(&format!("{name}_texture"), &standard.get("orm_texture"));
        copy.set_shader_parameter(name, &1.0.to_variant());
    }
}

/// The first thing that `material` sets and the shader cannot do.
fn unsupported(material: &Gd<BaseMaterial3D>) -> Option<String> {
    let plain: Gd<Material> = if material.is_class("ORMMaterial3D") {
        OrmMaterial3D::new_gd().upcast()
    } else {
        StandardMaterial3D::new_gd().upcast()
    };
    let is_known = |name: &str| COPIED.contains(&name) || HANDLED.contains(&name) || name.starts_with("metadata/");
    let is_blended = material.get("transparency") == 1.to_variant();
    stored_properties(material)
        .into_iter()
        .find(|name| !is_known(name) && material.get(name) != plain.get(name))
        .or(is_blended.then(|| "alpha blending".into()))
}

pub struct Converter {
    /// The model's height, and how far its top sways.
    sway: Vector2,
    done: BTreeMap<Option<InstanceId>, Gd<Material>>,
    warning: Option<String>,
}

impl Converter {
    pub fn new(sway: Vector2) -> Self {
        Self { sway, done: BTreeMap::new(), warning: None }
    }

    /// Why some material cannot swap LODs for each instance, if one cannot.
    pub fn warning(&self) -> Option<&str> {
        self.warning.as_deref()
    }

    pub fn convert(&mut self, material: Option<&Gd<Material>>) -> Gd<Material> {
        let key = material.map(Gd::instance_id);
        if let Some(done) = self.done.get(&key) {
            return done.clone();
        }
        // A dedicated server has placeholders, and draws nothing.
        let material = material.filter(|material| !material.is_class("PlaceholderMaterial"));
        let material = material.cloned().unwrap_or_else(|| StandardMaterial3D::new_gd().upcast());
        let converted = match material.clone().try_cast::<BaseMaterial3D>() {
            Ok(standard) => unsupported(&standard).map_or_else(
                || Ok(self.copy(&standard).upcast()),
                |feature| Err(format!("its material uses {feature}. Turn that off, or use a shader of your own")),
            ),
            Err(other) => {
                let code =
                    other.clone().try_cast::<ShaderMaterial>().ok().and_then(|own| Some(own.get_shader()?.get_code()));
                code.is_some_and(|code| code.contains("STREWN_SWAP")).then_some(other).ok_or_else(|| {
                    "its shader does not call STREWN_SWAP. Include shaders/scatter_swap.gdshaderinc, and call it last in vertex()".into()
                })
            }
        };
        let converted = converted.map_err(|why| self.warning = Some(why)).unwrap_or(material);
        self.done.entry(key).or_insert(converted).clone()
    }

    fn copy(&self, standard: &Gd<BaseMaterial3D>) -> Gd<ShaderMaterial> {
        let number = |name: &str| standard.get(name).try_to::<i64>().unwrap_or_default() as usize;
        let is_on = |name: &str| standard.get(name).booleanize();
        let is_orm = standard.is_class("ORMMaterial3D");
        let features = [
            ("wind", self.sway.y > 0.0),
            ("scissor", is_on("transparency")),
            ("normal", is_on("normal_enabled")),
            ("ao", is_on("ao_enabled")),
            ("emission", is_on("emission_enabled")),
            ("backlight", is_on("backlight_enabled")),
        ];
        let is_wanted =
            |line: &&str| !features.iter().any(|(mark, is_on)| !is_on && line.ends_with(&format!("; // {mark}")));
        let mode = ["cull_back", "cull_front", "cull_disabled"][number("cull_mode").min(2)].to_owned()
            + [", unshaded", "", ", vertex_lighting"][number("shading_mode").min(2)];
        let code = (Look::Model.code().lines().filter(is_wanted).collect::<Vec<_>>().join("\n"))
            .replace("cull_back", &mode)
            .replace("linear_mipmap", FILTERS[number("texture_filter").min(5)])
            .replace("repeat_enable", if is_on("texture_repeat") { "repeat_enable" } else { "repeat_disable" });

        let mut copy = ShaderMaterial::new_gd();
        copy.set_shader(&shared_shader(&code));
        copy_uniforms(standard, &mut copy);
        material_edits::follow(standard, &copy);
        for (orm_channel, name) in ["ao", "roughness", "metallic"].into_iter().enumerate() {
            let channel = if is_orm { orm_channel } else { number(&format!("{name}_texture_channel")) };
            let weights =
                [0, 1, 2, 3].map(|own| if channel == 4 && own < 3 { 1.0 / 3.0 } else { f32::from(own == channel) });
            copy.set_shader_parameter(&format!("{name}_channel"), &Vector4::from_array(weights).to_variant());
        }
        let is_srgb = !is_on("vertex_color_use_as_albedo") || is_on("vertex_color_is_srgb");
        copy.set_shader_parameter("vertex_color_is_srgb", &is_srgb.to_variant());
        copy.set_shader_parameter("model_sway", &self.sway.to_variant());
        if self.sway.y > 0.0 {
            wind::add(&mut copy);
        }
        copy
    }
}
