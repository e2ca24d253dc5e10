//! The materials that a node draws with, and its debug views.

use std::collections::BTreeMap;
use std::sync::Arc;

use godot::classes::{Material, Shader, ShaderMaterial};
use godot::prelude::*;
use strewn_geometry::LazyPiece;
use strewn_runtime::{Task, Work};
use strewn_scatter::batching::Batch;
use strewn_scatter::impostors::Impostor;
use strewn_scatter::stream::Cell;

use super::impostors::{self, ImpostorAtlases};
use crate::upload::materials::{self, PICTURE_LOOKS, TexturesUpload};
use crate::upload::{Look, PieceCache, Progress, shapes, textures, wind};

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
        /// Its rule's or its layer's `material_override`.
        given: Option<Gd<Material>>,
    },
    Outline,
    Water,
}

enum PieceMaterial {
    Uploading(TexturesUpload),
    Ready(Option<Gd<ShaderMaterial>>),
}

/// Picks the material for each instance.
#[derive(Default)]
pub struct Materials {
    pub(super) user: Option<Gd<Material>>,
    pub(super) debug_view: DebugView,
    /// Goes up when either of those changes.
    pub(super) revision: u64,
    built_in: Option<Gd<ShaderMaterial>>,
    /// The shaders that pieces may need later, held so that no frame has to parse one.
    prewarmed: Vec<Gd<Shader>>,
    /// An entry for each piece, from the first step of its upload.
    own: PieceCache<PieceMaterial>,
    pub impostors: ImpostorAtlases,
    outline: Option<Gd<Material>>,
    /// The user's, or the built-in one once it is needed.
    pub(super) water: Option<Gd<Material>>,
    /// Debug materials, by the material that is copied, the colour's index, and whether the cell is a dark square of the
    /// checkerboard.
    tinted: BTreeMap<(InstanceId, usize, bool), Gd<ShaderMaterial>>,
}

/// Whether that override draws the quads of impostors, and is not baked into them. The trial's draws nothing, and must not change
/// what is counted.
pub fn is_drawn_on_impostors(material: &Gd<Material>) -> bool {
    material.has_meta("strewn_drawn_on_impostors")
}

fn is_impostor(material: &Gd<ShaderMaterial>) -> bool {
    impostors::LOOKS.into_iter().any(|look| material.get_shader() == Some(look.shader()))
}

/// Gives a debug material the atlas of the material that it stands for.
fn copy_textures(from: &Gd<ShaderMaterial>, to: &mut Gd<ShaderMaterial>) {
    for name in ["picture"].into_iter().chain(impostors::UNIFORMS) {
        to.set_shader_parameter(name, &from.get_shader_parameter(name));
    }
}

impl Materials {
    /// The built-in material. Making it takes milliseconds, so nodes call this as they enter the tree.
    pub fn built_in(&mut self, look: Look) -> &mut Gd<ShaderMaterial> {
        if look == Look::Pieces && self.prewarmed.is_empty() {
            self.prewarmed = PICTURE_LOOKS
                .into_iter()
                .chain([Look::MappedPieces])
                .chain(impostors::LOOKS)
                .map(Look::shader)
                .collect();
            // Godot compiles a shader when its RID is first asked for.
            self.prewarmed.iter().for_each(|shader| _ = shader.get_rid());
        }
        self.built_in.get_or_insert_with(|| {
            let mut material = look.material();
            if matches!(look, Look::Ground | Look::Grass) {
                material.set_shader_parameter("variation", &textures::variation().to_variant());
            }
            if look == Look::Ground {
                // It costs most to shade, and grass and trees hide much of it, so it is drawn after them.
                material.set_render_priority(1);
            }
            if look == Look::Grass {
                wind::add(&mut material);
            }
            crate::upload::season::add(&material);
            material.get_rid();
            material
        })
    }

    /// The water's material. Making the built-in one takes milliseconds, so a node calls this as soon as it has water.
    pub fn water(&mut self) -> &Gd<Material> {
        self.water.get_or_insert_with(|| {
            let mut material = Look::River.material();
            material.set_shader_parameter("ripples", &textures::ripples().to_variant());
            material.get_rid();
            material.upcast()
        })
    }

    /// How far the upload of the material of `piece` has got.
    pub(super) fn progress(&self, piece: &Arc<LazyPiece>) -> Progress {
        match self.own.get(piece, 0) {
            None => Progress::Next(Work(Task::Submit, 1)),
            Some(PieceMaterial::Uploading(textures)) => textures.progress().then(Work(Task::Map, 0)),
            Some(PieceMaterial::Ready(_)) => Progress::Done,
        }
    }

    pub(super) fn upload_work(&self, piece: &Arc<LazyPiece>) -> Option<Work> {
        self.progress(piece).work()
    }

    /// Does the step that `upload_work` names.
    pub(super) fn upload(&mut self, piece: &Arc<LazyPiece>) {
        let material = &piece.get().material;
        let next = match self.own.get(piece, 0) {
            None if !material.images().is_empty() => PieceMaterial::Uploading(TexturesUpload::start(material)),
            Some(PieceMaterial::Uploading(textures)) if textures.progress() != Progress::Done => {
                textures.step();
                return;
            }
            _ => PieceMaterial::Ready(materials::instanced(material)),
        };
        self.own.insert(piece, 0, next);
    }

    /// Does the step that [`ImpostorAtlases::upload_work`] names.
    pub fn upload_impostor(&mut self, impostor: &Impostor) {
        for material in self.impostors.upload(impostor) {
            let copies = self.tinted.iter_mut().filter(|((copied, ..), _)| *copied == material.instance_id());
            copies.for_each(|(_, copy)| copy_textures(material, copy));
        }
    }

    pub(super) fn paint_of(&self, batch: &Batch) -> Paint {
        let own = match self.own.get(&batch.piece, 0) {
            _ if !batch.impostors.is_empty() => self.impostors.material(batch).cloned(),
            Some(PieceMaterial::Ready(material)) => material.clone(),
            _ => None,
        };
        let given = batch.material.and_then(crate::convert::object);
        Paint::Surface { cell: batch.cell, level: batch.lod, own, given }
    }

    /// Whether a model's own materials are replaced too.
    pub(super) fn override_all(&self) -> bool {
        self.user.is_some() || matches!(self.debug_view, DebugView::Levels | DebugView::Cells)
    }

    pub(super) fn forget_unused(&mut self) {
        self.own.forget_unused();
        self.impostors.forget_unused();
        self.tinted.retain(|(copied, ..), _| copied.lookup_validity());
    }

    /// Whether the material that was picked for `old` at that `revision` is surely the one for `new`.
    pub(super) fn paints_alike(&self, old: &Paint, new: &Paint, revision: u64) -> bool {
        let (Paint::Surface { own: old, given: None, .. }, Paint::Surface { own: new, given: None, .. }) = (old, new)
        else {
            return false;
        };
        let id = |own: &Option<Gd<ShaderMaterial>>| own.as_ref().map(Gd::instance_id_unchecked);
        revision == self.revision && self.debug_view == DebugView::None && id(old) == id(new)
    }

    pub(super) fn for_paint(&mut self, paint: &Paint) -> Gd<Material> {
        let (cell, level, own, given) = match paint {
            &Paint::Surface { cell, level, ref own, ref given } => (cell, level, own, given),
            Paint::Outline => return self.outline.get_or_insert_with(shapes::outline_material).clone(),
            Paint::Water => return self.water().clone(),
        };
        let built_in = self.built_in.as_ref().expect("a node makes its material as it enters the tree");
        let (index, dark) = match self.debug_view {
            DebugView::Levels => (level, false),
            DebugView::Cells => (cell.ring.into(), (cell.x + cell.z) % 2 != 0),
            DebugView::None | DebugView::Collision => {
                let user = self
                    .user
                    .as_ref()
                    .filter(|user| !own.as_ref().is_some_and(is_impostor) || is_drawn_on_impostors(user));
                return given
                    .as_ref()
                    .or(user)
                    .cloned()
                    .unwrap_or_else(|| own.as_ref().unwrap_or(built_in).clone().upcast());
            }
        };
        // Leaves keep their alpha test, and windmill sails their rotation.
        let copied = own.as_ref().filter(|own| materials::has_picture(own) || is_impostor(own)).unwrap_or(built_in);
        let tinted = self.tinted.entry((copied.instance_id(), index, dark)).or_insert_with(|| {
            let [r, g, b] =
                DEBUG_COLORS[index % DEBUG_COLORS.len()].map(|channel| if dark { channel * 0.55 } else { channel });
            let mut material = ShaderMaterial::new_gd();
            material.set_shader(copied.get_shader().as_ref());
            copy_textures(copied, &mut material);
            material.set_shader_parameter("debug_color", &Vector4::new(r, g, b, 1.0).to_variant());
            material
        });
        tinted.clone().upcast()
    }
}
