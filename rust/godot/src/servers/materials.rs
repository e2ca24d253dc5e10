//! The materials that a node draws with, and its debug views.

use std::collections::BTreeMap;

use godot::classes::base_material_3d::{Flags, ShadingMode};
use godot::classes::{Material, Shader, ShaderMaterial, StandardMaterial3D};
use godot::prelude::*;
use strewn_scatter::stream::Cell;

macro_rules! shader_file {
    ($name:literal) => {
        ($name, include_str!(concat!("../../../../shaders/", $name)))
    };
}

/// The shaders are built into the library, so they work wherever the addon is put and whatever an export leaves out.
const INCLUDES: [(&str, &str); 2] = [shader_file!("scatter_swap.gdshaderinc"), shader_file!("color.gdshaderinc")];

/// Red, yellow, green, blue, violet and white: levels or rings, nearest first.
const DEBUG_COLORS: [[f32; 3]; 6] =
    [[0.9, 0.2, 0.15], [0.95, 0.8, 0.15], [0.2, 0.8, 0.3], [0.2, 0.45, 0.95], [0.75, 0.3, 0.9], [0.9, 0.9, 0.9]];

/// A built-in shader.
#[derive(Clone, Copy)]
pub enum Look {
    Pieces,
    Ground,
}

impl Look {
    fn shader(self) -> Gd<Shader> {
        let (_, code) = match self {
            Self::Pieces => shader_file!("scatter_piece.gdshader"),
            Self::Ground => shader_file!("ground.gdshader"),
        };
        let code = INCLUDES
            .iter()
            .fold(code.to_owned(), |code, (name, text)| code.replace(&format!("#include \"{name}\""), text));
        let mut shader = Shader::new_gd();
        shader.set_code(&code);
        shader
    }
}

/// What is drawn in place of the pieces' own colours, or over them.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum DebugView {
    #[default]
    None,
    Levels,
    Cells,
    Collision,
}

/// What an instance's material depends on.
#[derive(Clone, Copy)]
pub(super) enum Paint {
    Surface { cell: Cell, level: usize },
    Outline,
}

/// Picks the material for each instance.
#[derive(Default)]
pub struct Materials {
    pub(super) user: Option<Gd<Material>>,
    pub(super) debug_view: DebugView,
    built_in: Option<Gd<ShaderMaterial>>,
    outline: Option<Gd<Material>>,
    /// By colour, and whether it is the darker of a chequer.
    tinted: BTreeMap<(usize, bool), Gd<ShaderMaterial>>,
}

impl Materials {
    /// The built-in material. Making it takes milliseconds, so nodes call this as they enter the tree.
    pub fn built_in(&mut self, look: Look) -> &mut Gd<ShaderMaterial> {
        self.built_in.get_or_insert_with(|| {
            let mut material = ShaderMaterial::new_gd();
            material.set_shader(&look.shader());
            // Godot compiles the shader when this is first asked for.
            material.get_rid();
            material
        })
    }

    pub(super) fn for_paint(&mut self, paint: Paint) -> Gd<Material> {
        let Paint::Surface { cell, level } = paint else {
            return self.outline.get_or_insert_with(outline_material).clone();
        };
        let built_in = self.built_in.as_ref().expect("a node makes its material as it enters the tree");
        let (index, dark) = match self.debug_view {
            DebugView::Levels => (level, false),
            DebugView::Cells => (cell.ring.into(), (cell.x + cell.z) % 2 != 0),
            DebugView::None | DebugView::Collision => {
                return self.user.clone().unwrap_or_else(|| built_in.clone().upcast());
            }
        };
        let tinted = self.tinted.entry((index, dark)).or_insert_with(|| {
            let [r, g, b] =
                DEBUG_COLORS[index % DEBUG_COLORS.len()].map(|channel| if dark { channel * 0.55 } else { channel });
            let mut material = ShaderMaterial::new_gd();
            material.set_shader(built_in.get_shader().as_ref());
            material.set_shader_parameter("debug_color", &Vector4::new(r, g, b, 1.0).to_variant());
            material
        });
        tinted.clone().upcast()
    }
}

fn outline_material() -> Gd<Material> {
    let mut material = StandardMaterial3D::new_gd();
    material.set_shading_mode(ShadingMode::UNSHADED);
    material.set_flag(Flags::DISABLE_DEPTH_TEST, true);
    material.set_albedo(Color::CYAN);
    material.upcast()
}
