//! Between a design's materials and those with `panels.gdshader`, whose uniforms have the same names.

use godot::classes::{Shader, ShaderMaterial};
use godot::prelude::*;
use serde_json::Value;
use strewn_kits::recipe::written;
use strewn_kits::rooms::Material;

fn fields(material: &Material) -> impl Iterator<Item = (String, Value)> + use<> {
    written(material).as_object().cloned().into_iter().flatten()
}

pub fn material(own: &Material, shader: &Gd<Shader>) -> Gd<ShaderMaterial> {
    let mut material = ShaderMaterial::new_gd();
    material.set_shader(shader);
    for (name, value) in fields(own) {
        let color = value.as_str().and_then(Color::from_html).map(|own| own.to_variant());
        material.set_shader_parameter(&name, &color.unwrap_or_else(|| value.as_f64().unwrap_or_default().to_variant()));
    }
    material
}

/// What it lacks is at its default.
pub fn settings(material: &Gd<ShaderMaterial>) -> Material {
    let each = fields(&Material::default()).map(|(name, usual)| {
        let own = material.get_shader_parameter(&name);
        let color = own
            .try_to::<Color>()
            .ok()
            .filter(|_| usual.is_string())
            .map(|own| format!("#{}", own.to_html_without_alpha()).into());
        let number = || own.try_to_relaxed::<f64>().ok().filter(|_| usual.is_number()).map(Value::from);
        (name, color.or_else(number).unwrap_or(usual))
    });
    serde_json::from_value(each.collect()).unwrap_or_default()
}
