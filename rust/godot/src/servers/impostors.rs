//! A node's atlases of impostors on the rendering server: an array texture and a material for each.

use std::sync::{Arc, Weak};

use godot::classes::ShaderMaterial;
use godot::prelude::*;
use strewn_geometry::impostor::{self, Faces, Picture};
use strewn_geometry::{LazyPiece, to_srgb};
use strewn_runtime::{Task, Work};
use strewn_scatter::impostors::{Impostor, SLOTS, quad};

use crate::upload::texture_array::{LayerFormat, TextureArray};
use crate::upload::{Look, PieceCache, landscape, wind};

/// The uniforms that hold an atlas.
pub(super) const UNIFORMS: [&str; 5] = ["frames", "cylinders", "looks", "glows", "backlights"];

struct Atlas {
    material: Gd<ShaderMaterial>,
    /// None without a renderer.
    frames: Option<TextureArray>,
    /// What each slot holds.
    pictures: [Weak<Picture>; SLOTS],
    /// The rows of each of [`UNIFORMS`] but the first.
    uniforms: [[Vector4; SLOTS]; 4],
}

#[derive(Default)]
pub struct ImpostorAtlases {
    /// Keyed by each atlas's quad.
    atlases: PieceCache<Atlas>,
    placeholder: Option<(Arc<LazyPiece>, Gd<ShaderMaterial>)>,
}

impl Atlas {
    fn new() -> Self {
        let (mut material, frames) =
            (Look::Impostor.material(), TextureArray::new(LayerFormat::Compressed(impostor::SIDE), SLOTS * 2));
        frames.iter().for_each(|frames| material.set_shader_parameter("frames", &frames.rid().to_variant()));
        wind::add(&mut material);
        landscape::add(&material);
        Self { material, frames, pictures: Default::default(), uniforms: Default::default() }
    }

    fn set(&mut self, impostor: &Impostor) {
        let (slot, picture) = (impostor.slot, &impostor.picture());
        for (frames, (layer, image)) in self.frames.iter().cycle().zip((slot * 2..).zip(&picture.images)) {
            frames.set_layer(layer, &image.bytes);
        }
        let Picture { bounds, sway, backlight, specular, emission, tint_power, faces, .. } = **picture;
        let specular = if faces == Faces::Plant { -specular } else { specular };
        self.uniforms[0][slot] = Vector4::from_array(bounds.centre.extend(bounds.radius).to_array());
        self.uniforms[1][slot] = Vector4::new(bounds.half_height, sway, backlight.max_element(), specular);
        self.uniforms[2][slot] = Vector4::from_array(emission.map(to_srgb).extend(tint_power).to_array());
        // A mesh that casts its own shadow shades a little over half of itself.
        let shadow_depth = if impostor.plan.mesh_casts && faces != Faces::Plant { -0.1 } else { 0.45 };
        self.uniforms[3][slot] = Vector4::from_array(backlight.extend(shadow_depth).to_array());
        for (name, values) in UNIFORMS[1..].iter().zip(&self.uniforms) {
            self.material.set_shader_parameter(*name, &PackedVector4Array::from(values).to_variant());
        }
        self.pictures[slot] = Arc::downgrade(picture);
    }
}

impl ImpostorAtlases {
    /// A quad and the id of a material with no atlas, which need the same pipelines as any impostor.
    pub fn placeholder(&mut self) -> (Arc<LazyPiece>, Option<i64>) {
        let (quad, material) = self.placeholder.get_or_insert_with(|| (quad(), Look::Impostor.material()));
        (quad.clone(), Some(material.instance_id().to_i64()))
    }

    /// The next step in uploading the latest bake of `impostor`, if there is one.
    pub fn upload_work(&self, impostor: &Impostor) -> Option<Work> {
        let Some(atlas) = self.atlases.get(impostor.quad(), 0) else { return Some(TextureArray::ALLOCATION) };
        let picture = impostor.picture();
        (atlas.pictures[impostor.slot].as_ptr() != Arc::as_ptr(&picture))
            .then(|| Work(Task::Map, picture.images[0].bytes.len() * 2 / 1024))
    }

    /// Does that step, and returns the atlas's material.
    pub(super) fn upload(&mut self, impostor: &Impostor) -> Option<&Gd<ShaderMaterial>> {
        match self.atlases.get_mut(impostor.quad(), 0) {
            Some(atlas) => atlas.set(impostor),
            None => self.atlases.insert(impostor.quad(), 0, Atlas::new()),
        }
        self.material(impostor.quad())
    }

    pub(super) fn material(&self, quad: &Arc<LazyPiece>) -> Option<&Gd<ShaderMaterial>> {
        self.atlases.get(quad, 0).map(|atlas| &atlas.material)
    }

    pub(super) fn forget_unused(&mut self) {
        self.atlases.forget_unused();
    }
}
