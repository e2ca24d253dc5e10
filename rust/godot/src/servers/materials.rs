//! The materials that a node draws with, and its debug views.

use std::collections::BTreeMap;
use std::sync::Arc;

use godot::classes::{Material, Shader, ShaderMaterial};
use godot::prelude::*;
use strewn_geometry::{Image, LazyPiece};
use strewn_runtime::{Task, Work};
use strewn_scatter::stream::Cell;

use crate::upload::{Look, PieceCache, maps, pictured, shapes};

/// Red, yellow, green, blue, violet and white: levels or rings, nearest first.
const DEBUG_COLORS: [[f32; 3]; 6] =
    [[0.9, 0.2, 0.15], [0.95, 0.8, 0.15], [0.2, 0.8, 0.3], [0.2, 0.45, 0.95], [0.75, 0.3, 0.9], [0.9, 0.9, 0.9]];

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
pub(super) enum Paint {
    /// `own` is the material of a piece that has maps or a picture.
    Surface {
        cell: Cell,
        level: usize,
        own: Option<Gd<ShaderMaterial>>,
    },
    Outline,
}

/// Picks the material for each instance.
#[derive(Default)]
pub struct Materials {
    pub(super) user: Option<Gd<Material>>,
    pub(super) debug_view: DebugView,
    built_in: Option<Gd<ShaderMaterial>>,
    mapped: Option<Gd<Shader>>,
    pictured: Option<[Gd<Shader>; 2]>,
    /// Each piece's material, under the number of each map that it has been given so far.
    own: PieceCache<Gd<ShaderMaterial>>,
    outline: Option<Gd<Material>>,
    /// By the material that it copies, its colour, and whether it is the darker of a chequer.
    tinted: BTreeMap<(InstanceId, usize, bool), Gd<ShaderMaterial>>,
}

impl Materials {
    /// The built-in material. Making it takes milliseconds, so nodes call this as they enter the tree.
    pub fn built_in(&mut self, look: Look) -> &mut Gd<ShaderMaterial> {
        if matches!(look, Look::Pieces) {
            self.mapped.get_or_insert_with(|| Look::MappedPieces.shader()).get_rid();
            self.pictured.get_or_insert_with(pictured::shaders).iter().for_each(|shader| _ = shader.get_rid());
        }
        self.built_in.get_or_insert_with(|| {
            let mut material = ShaderMaterial::new_gd();
            material.set_shader(&look.shader());
            // Godot compiles the shader when this is first asked for.
            material.get_rid();
            material
        })
    }

    /// The number, uniform and picture of the next map of `piece` to upload. Each is a step of its own.
    fn next_map<'a>(&self, piece: &'a Arc<LazyPiece>) -> Option<(usize, (&'static str, &'a Image))> {
        let maps = piece.get().material.maps()?;
        let uniforms = ["color_map", "normal_map", "detail_color_map", "detail_normal_map"];
        let images = [&maps.color, &maps.normal, &maps.detail.color, &maps.detail.normal];
        uniforms.into_iter().zip(images).enumerate().find(|&(number, _)| self.own.get(piece, number).is_none())
    }

    pub(super) fn upload_work(&self, piece: &Arc<LazyPiece>) -> Option<Work> {
        if let Some(picture) = piece.get().material.picture() {
            let kilobytes = || if pictured::known(picture).is_some() { 0 } else { picture.bytes.len() / 1024 };
            return self.own.get(piece, 0).is_none().then(|| Work(Task::Map, kilobytes()));
        }
        self.next_map(piece).map(|(_, (_, image))| Work(Task::Map, image.bytes.len() / 1024))
    }

    pub(super) fn upload(&mut self, piece: &Arc<LazyPiece>) {
        if let Some(material) = pictured::material(&piece.get().material) {
            return self.own.insert(piece, 0, material);
        }
        let Some((number, (uniform, image))) = self.next_map(piece) else { return };
        let mut material = self.own(piece).unwrap_or_else(|| {
            let mut material = ShaderMaterial::new_gd();
            material.set_shader(self.mapped.as_ref());
            let repeats = piece.get().material.maps().map(|maps| maps.detail.repeats);
            material.set_shader_parameter("detail_repeats", &repeats.unwrap_or_default().to_variant());
            material
        });
        material.set_shader_parameter(uniform, &maps::texture(image).to_variant());
        self.own.insert(piece, number, material);
    }

    pub(super) fn own(&self, piece: &Arc<LazyPiece>) -> Option<Gd<ShaderMaterial>> {
        self.own.get(piece, 0).cloned()
    }

    /// Whether a model's own materials are replaced too.
    pub(super) fn override_all(&self) -> bool {
        self.user.is_some() || matches!(self.debug_view, DebugView::Levels | DebugView::Cells)
    }

    pub(super) fn forget_unused(&mut self) {
        self.own.forget_unused();
        self.tinted.retain(|(copied, ..), _| copied.lookup_validity());
    }

    pub(super) fn for_paint(&mut self, paint: &Paint) -> Gd<Material> {
        let &Paint::Surface { cell, level, ref own } = paint else {
            return self.outline.get_or_insert_with(shapes::outline_material).clone();
        };
        let built_in = self.built_in.as_ref().expect("a node makes its material as it enters the tree");
        let (index, dark) = match self.debug_view {
            DebugView::Levels => (level, false),
            DebugView::Cells => (cell.ring.into(), (cell.x + cell.z) % 2 != 0),
            DebugView::None | DebugView::Collision => {
                return self.user.clone().unwrap_or_else(|| own.as_ref().unwrap_or(built_in).clone().upcast());
            }
        };
        // Leaves keep their holes, and sails their turning.
        let copied = own.as_ref().filter(|own| pictured::is_one(own)).unwrap_or(built_in);
        let tinted = self.tinted.entry((copied.instance_id(), index, dark)).or_insert_with(|| {
            let [r, g, b] =
                DEBUG_COLORS[index % DEBUG_COLORS.len()].map(|channel| if dark { channel * 0.55 } else { channel });
            let mut material = ShaderMaterial::new_gd();
            material.set_shader(copied.get_shader().as_ref());
            material.set_shader_parameter("picture", &copied.get_shader_parameter("picture"));
            material.set_shader_parameter("debug_color", &Vector4::new(r, g, b, 1.0).to_variant());
            material
        });
        tinted.clone().upcast()
    }
}
