//! The shaders, which are built into the library, so that they work wherever the addon is put and whatever an export
//! leaves out.

use godot::classes::Shader;
use godot::prelude::*;

macro_rules! shader_file {
    ($name:literal) => {
        ($name, include_str!(concat!("../../../../shaders/", $name)))
    };
}

const INCLUDES: [(&str, &str); 3] =
    [shader_file!("scatter_swap.gdshaderinc"), shader_file!("color.gdshaderinc"), shader_file!("wind.gdshaderinc")];

/// A built-in shader.
#[derive(Clone, Copy)]
pub enum Look {
    Pieces,
    MappedPieces,
    Flora,
    Props,
    Panels,
    Ground,
    Model,
    Ruins,
}

impl Look {
    /// With its includes written out, so that it can be saved in a scene that has no addon.
    pub fn shader(self) -> Gd<Shader> {
        let mut shader = Shader::new_gd();
        shader.set_code(&self.code());
        shader
    }

    pub fn code(self) -> String {
        let (_, code) = match self {
            Self::Pieces => shader_file!("scatter_piece.gdshader"),
            Self::MappedPieces => shader_file!("scatter_mapped.gdshader"),
            Self::Flora => shader_file!("flora.gdshader"),
            Self::Props => shader_file!("prop.gdshader"),
            Self::Panels => shader_file!("panels.gdshader"),
            Self::Model => shader_file!("model.gdshader"),
            Self::Ruins => shader_file!("ruins.gdshader"),
            Self::Ground => shader_file!("ground.gdshader"),
        };
        INCLUDES.iter().fold(code.to_owned(), |code, (name, text)| code.replace(&format!("#include \"{name}\""), text))
    }
}
