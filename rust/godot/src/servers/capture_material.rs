//! The copy of a user's material that an impostor is rendered with.
//!
//! Metal has no diffuse light to find its colour and its normals from. So the copy is never metal, and instead glows with its metallic and
//! its smoothness in the capture's gloss pass. Where that cannot be done it stays metal, and the bake refuses it.

use std::collections::BTreeMap;

use godot::classes::base_material_3d::TextureParam;
use godot::classes::image::Format;
use godot::classes::{BaseMaterial3D, ImageTexture, Material, Shader, ShaderMaterial};
use godot::prelude::*;
use strewn_geometry::shader_text::{Function, function, samplers, without_comments};

use crate::upload::standard::{copy_uniforms, has_roughness_limiter};
use crate::upload::textures::image_of;
use crate::upload::{GLOSS_INCLUDE, Look, season};

/// `code` with the gloss pass at the end of its `fragment()`. None unless that sets `METALLIC`.
fn with_gloss_pass(code: &str) -> Option<String> {
    let plain = without_comments(code);
    let Function { start, body } =
        function(&plain, "fragment").filter(|own| plain[own.body.clone()].contains("METALLIC"))?;
    let ending = "EMISSION = STREWN_IS_GLOSS_PASS ? STREWN_GLOSS(METALLIC, ROUGHNESS) : EMISSION; METALLIC = 0.0;";
    Some(format!("{}\n{GLOSS_INCLUDE}\n{}\n{ending}\n{}", &code[..start], &code[start..body.end], &code[body.end..]))
}

/// Returns what glows, if `copy` may be metal.
fn unmetal_standard(mut copy: Gd<BaseMaterial3D>) -> Option<Gd<ShaderMaterial>> {
    let is_orm = copy.is_class("ORMMaterial3D");
    let is_metal = if is_orm { copy.get_texture(TextureParam::ORM).is_some() } else { copy.get_metallic() > 0.0 };
    // The last pass would not have the same outline, or the same mapping.
    let has_any = |names: &[&str]| names.iter().any(|&own| copy.get(own).booleanize());
    let differs = has_any(&["transparency", "grow", "billboard_mode", "fixed_size"])
        || has_any(&["uv1_triplanar"]) && has_any(&["metallic_texture", "roughness_texture", "orm_texture"]);
    (is_metal && !differs).then_some(())?;
    let mut gloss = Look::ImpostorGloss.material();
    copy_uniforms(&copy, &mut gloss);
    gloss.set_shader_parameter("cull_mode", &copy.get("cull_mode"));
    gloss.set_next_pass(copy.get_next_pass().as_ref());
    copy.set_next_pass(&gloss);
    copy.set_metallic(0.0);
    if is_orm {
        let matt = image_of([1, 1], Format::RGB8, false, &[255, 255, 0]);
        copy.set_texture(TextureParam::ORM, ImageTexture::create_from_image(&matt).as_ref());
    }
    Some(gloss)
}

/// Makes the copies for one scatter. It keeps their shaders, by the ids of the originals, since each takes long to compile.
#[derive(Default)]
pub struct CaptureMaterials(BTreeMap<InstanceId, Gd<Shader>>);

impl CaptureMaterials {
    /// The same as [`unmetal_standard`].
    fn unmetal_shader(&mut self, mut copy: Gd<ShaderMaterial>) -> Option<Gd<ShaderMaterial>> {
        // The shader of a model's copied materials always sets it.
        (copy.get_shader_parameter("metallic") != 0.0.to_variant()).then_some(())?;
        let original = copy.get_shader()?;
        let code = GString::from(&with_gloss_pass(&original.get_code().to_string())?);
        self.0.retain(|id, _| id.lookup_validity());
        let shader = self.0.entry(original.instance_id()).or_insert_with(Shader::new_gd);
        if shader.get_code() != code {
            // Its includes are relative to its folder.
            shader.set_path_cache(&format!("{}.capture", original.get_path()));
            shader.set_code(&code);
        }
        // A visual shader keeps its textures as defaults, and Godot lists no uniform that has one.
        for name in samplers(&code.to_string()) {
            shader.set_default_texture_parameter(name, original.get_default_texture_parameter(name).as_ref());
        }
        copy.set_shader(&*shader);
        Some(copy)
    }

    /// The copy, and whether it may be metal. A pixel at the swap is `pixel_ratio` of the capture's across.
    pub fn copy(&mut self, material: &Gd<Material>, pixel_ratio: f32) -> (Gd<Material>, bool) {
        let copy = season::without_weather(material);
        let glowing = match copy.clone().try_cast() {
            Ok(shaded) => self.unmetal_shader(shaded),
            Err(other) => other.try_cast().ok().and_then(unmetal_standard),
        };
        for mut own in glowing.clone().into_iter().filter(|_| has_roughness_limiter()) {
            own.set_shader_parameter("strewn_pixel_ratio", &pixel_ratio.to_variant());
        }
        (copy, glowing.is_some())
    }
}
