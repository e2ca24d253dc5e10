//! The shaders, which are built into the library, so that they work wherever the addon is put and whatever an export
//! leaves out.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use godot::classes::{Material, ResourceLoader, Shader, ShaderInclude, ShaderMaterial};
use godot::prelude::*;
use strewn_geometry::shader_text::without_comments;

use super::cache;

macro_rules! shader_file {
    ($name:literal) => {
        ($name, include_str!(concat!("../../../../shaders/", $name)))
    };
}

/// What a shader needs for the gloss pass of an impostor's capture.
pub const GLOSS_INCLUDE: &str = shader_file!("impostor_gloss.gdshaderinc").1;

const INCLUDES: [(&str, &str); 12] = [
    shader_file!("impostor_gloss.gdshaderinc"),
    shader_file!("scatter_swap.gdshaderinc"),
    shader_file!("color.gdshaderinc"),
    shader_file!("relief.gdshaderinc"),
    shader_file!("bedrock.gdshaderinc"),
    shader_file!("wind.gdshaderinc"),
    shader_file!("surface.gdshaderinc"),
    shader_file!("sunlight.gdshaderinc"),
    shader_file!("bedding.gdshaderinc"),
    shader_file!("water.gdshaderinc"),
    shader_file!("season.gdshaderinc"),
    shader_file!("trampling.gdshaderinc"),
];

/// A built-in shader.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Look {
    Pieces,
    MappedPieces,
    Flora,
    Props,
    Panels,
    Ground,
    Grass,
    Mist,
    Model,
    Impostor,
    SelfShadingImpostor,
    ImpostorDepth,
    ImpostorGloss,
    Ruins,
    River,
    Smoke,
    Weather,
}

fn compile(code: &str) -> Gd<Shader> {
    let mut shader = Shader::new_gd();
    shader.set_code(code);
    shader
}

fn expanded(code: &str) -> String {
    INCLUDES.iter().fold(code.to_owned(), |code, (name, text)| code.replace(&format!("#include \"{name}\""), text))
}

fn include_of(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix("#include")?.split('"').nth(1)
}

/// Whether `material` has a shader with that `text` in its code or its includes. The addon's includes do not count, even if they
/// are written out.
pub fn code_has(material: &Gd<Material>, text: &str) -> bool {
    static EXPANDED: LazyLock<Vec<String>> =
        LazyLock::new(|| INCLUDES.iter().map(|(_, text)| expanded(text)).collect());
    let shader = material.clone().try_cast::<ShaderMaterial>().ok().and_then(|own| own.get_shader());
    let mut open = Vec::from_iter(shader.map(|shader| (shader.get_path(), shader.get_code().to_string())));
    let mut seen = BTreeSet::new();
    let without_ours = |code: &str| EXPANDED.iter().fold(code.to_owned(), |code, include| code.replace(include, ""));
    while let Some((path, code)) = open.pop() {
        if code.contains(text) && without_comments(&without_ours(&code)).contains(text) {
            return true;
        }
        for name in without_comments(&code).lines().filter_map(include_of).map(GString::from) {
            let file = if name.is_absolute_path() { name } else { path.get_base_dir().path_join(&name) };
            if !file.contains("addons/strewn/") && seen.insert(file.simplify_path().to_string()) {
                let include = ResourceLoader::singleton().exists(&file).then(|| try_load::<ShaderInclude>(&file).ok());
                open.extend(include.flatten().map(|own| (file, own.get_code().to_string())));
            }
        }
    }
    false
}

/// The shader with that `code` that all materials share.
pub fn shared_shader(code: &str) -> Gd<Shader> {
    cache::get_or_make(code, || compile(code))
}

impl Look {
    /// The one copy that all materials share. Godot takes milliseconds to parse a shader.
    pub fn shader(self) -> Gd<Shader> {
        cache::get_or_make(self, || self.new_shader())
    }

    /// A copy that a user may edit.
    pub fn new_shader(self) -> Gd<Shader> {
        compile(&self.code())
    }

    /// A new material with the shared shader.
    pub fn material(self) -> Gd<ShaderMaterial> {
        let mut material = ShaderMaterial::new_gd();
        material.set_shader(&self.shader());
        material
    }

    /// With its includes written out, so that the shader can be saved in a scene that has no addon.
    pub fn code(self) -> String {
        let (_, code) = match self {
            Self::Pieces => shader_file!("scatter_piece.gdshader"),
            Self::MappedPieces => shader_file!("scatter_mapped.gdshader"),
            Self::Flora => shader_file!("flora.gdshader"),
            Self::Props => shader_file!("prop.gdshader"),
            Self::Panels => shader_file!("panels.gdshader"),
            Self::Model => shader_file!("model.gdshader"),
            Self::Impostor => shader_file!("impostor.gdshader"),
            Self::SelfShadingImpostor => return format!("#define WRITES_DEPTH\n{}", Self::Impostor.code()),
            Self::ImpostorDepth => shader_file!("impostor_depth.gdshader"),
            Self::ImpostorGloss => shader_file!("impostor_gloss.gdshader"),
            Self::Ruins => shader_file!("ruins.gdshader"),
            Self::Grass => shader_file!("grass.gdshader"),
            Self::Mist => shader_file!("mist.gdshader"),
            Self::River => shader_file!("river.gdshader"),
            Self::Smoke => shader_file!("smoke.gdshader"),
            Self::Weather => shader_file!("weather.gdshader"),
            Self::Ground => shader_file!("ground.gdshader"),
        };
        expanded(code)
    }
}
