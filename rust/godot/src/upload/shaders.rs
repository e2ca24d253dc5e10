//! The shaders, which are built into the library, so that they work wherever the addon is put and whatever an export
//! leaves out.

use godot::classes::{Material, Shader, ShaderMaterial};
use godot::prelude::*;

use super::cache;

macro_rules! shader_file {
    ($name:literal) => {
        ($name, include_str!(concat!("../../../../shaders/", $name)))
    };
}

const INCLUDES: [(&str, &str); 11] = [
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

/// Whether `material` has a shader with that `text` in its own code. The addon's includes do not count, even if they are written out.
pub fn code_has(material: &Gd<Material>, text: &str) -> bool {
    let shader = material.clone().try_cast::<ShaderMaterial>().ok().and_then(|own| own.get_shader());
    let code = shader.map(|shader| shader.get_code().to_string()).filter(|code| code.contains(text));
    let own = |code| INCLUDES.iter().fold(code, |code: String, (_, include)| code.replace(&expanded(include), ""));
    code.is_some_and(|code| own(code).contains(text))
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
