//! Reads a user's standard or ORM material, for a shader that stands in for it.

use godot::classes::base_material_3d::Transparency;
use godot::classes::{BaseMaterial3D, ProjectSettings, ShaderMaterial};
use godot::prelude::*;

/// The properties that `shaders/model.gdshader` has a uniform of the same name for.
pub const COPIED: [&str; 22] = [
    "albedo_color",
    "albedo_texture",
    "alpha_scissor_threshold",
    "alpha_hash_scale",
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
    "uv1_triplanar_sharpness",
    "distance_fade_min_distance",
    "distance_fade_max_distance",
];
const ORM_CHANNELS: [&str; 3] = ["ao", "roughness", "metallic"];

/// Gives `copy` the colours, numbers and textures of `standard`.
pub fn copy_uniforms(standard: &Gd<BaseMaterial3D>, copy: &mut Gd<ShaderMaterial>) {
    COPIED.into_iter().for_each(|name| copy.set_shader_parameter(name, &standard.get(name)));
    for name in ORM_CHANNELS.into_iter().filter(|_| standard.is_class("ORMMaterial3D")) {
        copy.set_shader_parameter(&format!("{name}_texture"), &standard.get("orm_texture"));
        copy.set_shader_parameter(name, &1.0.to_variant());
    }
    for name in ORM_CHANNELS {
        let weights = Vector4::from_array(channel_weights(standard, name));
        copy.set_shader_parameter(&format!("{name}_channel"), &weights.to_variant());
    }
}

/// How much of each channel of its texture `standard` reads for that one of [`ORM_CHANNELS`].
pub fn channel_weights(standard: &Gd<BaseMaterial3D>, name: &str) -> [f32; 4] {
    let fixed = ORM_CHANNELS.iter().position(|&own| own == name).filter(|_| standard.is_class("ORMMaterial3D"));
    let channel = fixed.unwrap_or_else(|| standard.get(&format!("{name}_texture_channel")).to::<u8>().into());
    [0, 1, 2, 3].map(|own| if channel == 4 && own < 3 { 1.0 / 3.0 } else { f32::from(own == channel) })
}

/// Compatibility has none.
pub fn has_roughness_limiter() -> bool {
    let setting = "rendering/anti_aliasing/screen_space_roughness_limiter/enabled";
    super::worker::rendering_device().is_some()
        && ProjectSettings::singleton().get_setting_with_override(setting).booleanize()
}

/// Whether it adds to, multiplies or refracts what is behind it, which no picture holds.
pub fn needs_background(material: &Gd<BaseMaterial3D>) -> bool {
    ["blend_mode", "refraction_enabled"].into_iter().any(|name| material.get(name).booleanize())
}

pub fn is_glass(material: &Gd<BaseMaterial3D>) -> bool {
    let is_solid = matches!(material.get_transparency(), Transparency::DISABLED | Transparency::ALPHA_SCISSOR);
    !is_solid && material.get_albedo().a < 0.9 || needs_background(material)
}
