//! A node's atlases of impostors on the rendering server: an array texture and a material for each.

use std::sync::{Arc, Weak};

use godot::classes::ShaderMaterial;
use godot::prelude::*;
use strewn_geometry::impostor::{self, Faces, Picture};
use strewn_geometry::{LazyPiece, to_srgb};
use strewn_runtime::{Task, Work};
use strewn_scatter::batching::{Batch, Role};
use strewn_scatter::impostors::{Impostor, SLOTS, quad};

use crate::upload::texture_array::{LayerFormat, TextureArray};
use crate::upload::{Look, PieceCache, landscape, season, wind};

/// The uniforms that hold an atlas.
pub(super) const UNIFORMS: [&str; 10] =
    ["frames", "cylinders", "looks", "glows", "backlights", "shadings", "autumns", "blossoms", "boxes", "options"];

pub(super) const LOOKS: [Look; 2] = [Look::Impostor, Look::SelfShadingImpostor];

struct Atlas {
    /// One for each of [`LOOKS`].
    materials: [Gd<ShaderMaterial>; 2],
    /// None without a renderer.
    frames: Option<TextureArray>,
    /// What each slot holds.
    pictures: [Weak<Picture>; SLOTS],
    /// The rows of each of [`UNIFORMS`] but the first.
    uniforms: [[Vector4; SLOTS]; 9],
}

#[derive(Default)]
pub struct ImpostorAtlases {
    /// Keyed by each atlas's quad.
    atlases: PieceCache<Atlas>,
    placeholder: Option<(Arc<LazyPiece>, [Gd<ShaderMaterial>; 2])>,
}

impl Atlas {
    fn new(slots: usize) -> Self {
        let frames = TextureArray::new(LayerFormat::Compressed(impostor::SIDE), slots * 2);
        let mut materials = LOOKS.map(Look::material);
        for material in &mut materials {
            frames.iter().for_each(|frames| material.set_shader_parameter("frames", &frames.rid().to_variant()));
            wind::add(material);
            landscape::add(material);
            season::add(material);
        }
        Self { materials, frames, pictures: Default::default(), uniforms: Default::default() }
    }

    fn set(&mut self, impostor: &Impostor) {
        let (slot, picture) = (impostor.slot, &impostor.picture());
        for (frames, (layer, image)) in self.frames.iter().cycle().zip((slot * 2..).zip(picture.layers())) {
            frames.set_layer(layer, &image.bytes);
        }
        let Picture { bounds, sway, backlight, specular, emission, tint_power, faces, burley, .. } = **picture;
        let specular = if faces == Faces::Plant { -specular } else { specular };
        self.uniforms[0][slot] = Vector4::from_array(bounds.centre.extend(bounds.radius).to_array());
        self.uniforms[1][slot] = Vector4::new(bounds.half_height, sway, backlight.max_element(), specular);
        self.uniforms[2][slot] = Vector4::from_array(emission.map(to_srgb).extend(tint_power).to_array());
        self.uniforms[3][slot] = Vector4::from_array(backlight.extend(0.0).to_array());
        self.uniforms[4][slot] = Vector4::new(
            picture.pbr_images.is_some().into(),
            burley,
            impostor.shades_itself().into(),
            impostor.year.has_weather.into(),
        );
        [self.uniforms[5][slot], self.uniforms[6][slot]] = season::uniforms(impostor.year.seasons);
        let underside = picture.underside.as_ref();
        self.uniforms[7][slot] =
            underside.map_or(Vector4::ZERO, |own| Vector4::from_array(own.half_size.extend(own.buried).to_array()));
        // Parallax would thin twigs and thicken poles.
        let has_walls = !impostor.plan.is_foliage && bounds.radius > bounds.half_height * 0.25;
        self.uniforms[8][slot] =
            Vector4::new(impostor.plan.spins.into(), picture.is_glass.into(), bounds.stretch, has_walls.into());
        self.uniforms.iter_mut().filter(|_| underside.is_some()).for_each(|rows| rows[slot + 1] = rows[slot]);
        for (name, values) in UNIFORMS[1..].iter().zip(&self.uniforms) {
            let values = PackedVector4Array::from(values).to_variant();
            self.materials.iter_mut().for_each(|material| material.set_shader_parameter(*name, &values));
        }
        self.pictures[slot] = Arc::downgrade(picture);
    }
}

impl ImpostorAtlases {
    /// Quads and the ids of materials with no atlas, which need the same pipelines as any impostor.
    pub fn placeholders(&mut self) -> [(Arc<LazyPiece>, Option<i64>); 2] {
        let (quad, materials) = self.placeholder.get_or_insert_with(|| (quad(), LOOKS.map(Look::material)));
        materials.each_ref().map(|material| (quad.clone(), Some(material.instance_id().to_i64())))
    }

    /// The next step in uploading the latest bake of `impostor`, if there is one.
    pub fn upload_work(&self, impostor: &Impostor) -> Option<Work> {
        let Some(atlas) = self.atlases.get(impostor.quad(), 0) else {
            return Some(Work(Task::Map, TextureArray::ALLOCATION.1 * impostor.atlas_slots().div_ceil(16)));
        };
        let picture = impostor.picture();
        (atlas.pictures[impostor.slot].as_ptr() != Arc::as_ptr(&picture))
            .then(|| Work(Task::Map, picture.layers().map(|image| image.bytes.len()).sum::<usize>() / 1024))
    }

    /// Does that step, and returns the atlas's materials.
    pub(super) fn upload(&mut self, impostor: &Impostor) -> &[Gd<ShaderMaterial>] {
        match self.atlases.get_mut(impostor.quad(), 0) {
            Some(atlas) => atlas.set(impostor),
            None => self.atlases.insert(impostor.quad(), 0, Atlas::new(impostor.atlas_slots())),
        }
        self.atlases.get(impostor.quad(), 0).map_or(&[], |atlas| &atlas.materials)
    }

    pub(super) fn material(&self, batch: &Batch) -> Option<&Gd<ShaderMaterial>> {
        let shades_itself = batch.role != Role::Seen && batch.impostors.iter().any(|own| own.shades_itself());
        self.atlases.get(&batch.piece, 0).map(|atlas| &atlas.materials[usize::from(shades_itself)])
    }

    pub(super) fn forget_unused(&mut self) {
        self.atlases.forget_unused();
    }
}
