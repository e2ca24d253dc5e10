//! `StrewnGroundMaterial`.

use std::sync::Arc;

use godot::classes::Texture2D;
use godot::prelude::*;
use strewn_geometry::Limit;
use strewn_geometry::names::names_of;
use strewn_ground::limits::{MATERIAL_RULES, TILE_SIZE};
use strewn_ground::materials::{Material, MaterialRule};
use strewn_ground::textures::{GivenImage, GivenImages, KINDS, Kind};
use strewn_kits::rock::{FAMILIES, Family};
use strewn_macros::properties;
use strewn_scatter::limits;

use super::conditions::{in_order, resource_with_conditions};
use super::picture::pixels_of;
use super::rock_family::StrewnRockFamily;
use super::{Watch, read_each};
use crate::convert;
use crate::untyped_properties::{List, Table};

resource_with_conditions! {
    /// A material of a `StrewnGround3D`, and where it is laid.
    ///
    /// Its `maps` may also name what the scatter writes to the ground: `canopy`, `conifers`, `contact` and `worn`.
    #[properties]
    #[derive(GodotClass)]
    #[class(init, tool, base = Resource)]
    pub struct StrewnGroundMaterial {
        /// The built-in textures that it has. Use `rock` for cliffs, since it alone keeps its beds level.
        #[property(default = "dirt".into(), names = KINDS.iter().map(|kind| kind.name))]
        kind: GString,

        /// What `get_material_at` gives for it. Empty is its `kind`.
        #[property(accessors = material_name)]
        name: GString,

        /// The stone of `rock`, `scree`, `gravel` and `cobbles`. Give it the boulders' family, and a cliff matches them.
        #[property(default = "granite".into(), names = names_of(FAMILIES))]
        family: GString,

        /// A stone of your own, in place of `family`.
        #[property]
        custom_family: Option<Gd<StrewnRockFamily>>,

        /// Each seed gives other textures of the same kind.
        #[property]
        seed: i64,

        /// Multiplies its colour.
        #[property(default = Color::WHITE, check = limits::TINT, hint = COLOR_NO_ALPHA)]
        tint: Color,

        /// The width of one repeat of its textures. 0 is its kind's own.
        #[property(range = TILE_SIZE, step = 0.01, exp, suffix = "m")]
        tile_size: f64,

        /// The share of a `StrewnGrass3D` that grows on it. Below 0 it is its kind's own.
        #[property(default = -1.0, range = Limit::new(-1.0, 1.0), step = 0.01)]
        grass: f64,

        /// Takes the place of the built-in materials of its `kind`, wherever they are laid. Its own conditions are then ignored.
        #[property]
        replaces_built_in: bool,

        /// The share of the ground that it covers where every condition holds.
        #[property(default = 1.0, range = limits::UNIT, step = 0.001)]
        strength: f64,
    } conditions {
        /// Your own tiling colour map. With it, a map that you do not give is flat.
        #[export_group(name = "Textures")]
        #[property]
        albedo_texture: Option<Gd<Texture2D>>,

        /// A normal map, with green up as usual in Godot.
        #[property]
        normal_texture: Option<Gd<Texture2D>>,

        /// Where two materials meet, the one that is lighter in this map shows.
        #[property]
        height_texture: Option<Gd<Texture2D>>,

        /// White is rough, and black is wet or polished.
        #[property]
        roughness_texture: Option<Gd<Texture2D>>,

        base: Base<Resource>,
    }
}

#[godot_api]
impl StrewnGroundMaterial {}

/// Reading a texture can stall the video card, so it is done again only when the texture changes.
fn read_image(field: &str, texture: Option<&Gd<Texture2D>>, watch: &mut Watch) -> Result<Option<GivenImage>, String> {
    let Some(texture) = texture.filter(|_| crate::scheduler::is_drawing()) else { return Ok(None) };
    watch.cached(texture, |_| match texture.get_image() {
        // A NoiseTexture2D has no image until its thread is done, and then says that it has changed.
        None if texture.is_class("NoiseTexture2D") => Ok(None),
        _ => Ok(pixels_of(field, texture)?.map(|(size, texels)| GivenImage::new(size, texels.as_slice()))),
    })
}

impl StrewnGroundMaterial {
    fn edited(&mut self, _property: &str) {
        let name = if self.name.is_empty() { self.kind.clone() } else { self.name.clone() };
        super::emit_changed_with_name(&mut self.base_mut(), &name);
    }

    /// Its textures and its colour.
    pub fn material(&self, watch: &mut Watch) -> Result<Material, String> {
        let family = match &self.custom_family {
            Some(custom) => {
                watch.add(custom);
                custom.bind().to_core()
            }
            None => Family::named(&self.family.to_string()).map_err(|error| error.to_string())?,
        };
        family.check().map_err(|error| error.to_string())?;
        let mut material =
            Material::new(Kind::named(&self.kind.to_string()).map_err(|error| error.to_string())?, family);
        material.pattern.seed = self.seed as u64;
        material.pattern.given = Arc::new(GivenImages {
            color: read_image("albedo_texture", self.albedo_texture.as_ref(), watch)?,
            normal: read_image("normal_texture", self.normal_texture.as_ref(), watch)?,
            height: read_image("height_texture", self.height_texture.as_ref(), watch)?,
            roughness: read_image("roughness_texture", self.roughness_texture.as_ref(), watch)?,
        });
        Ok(Material {
            name: if self.name.is_empty() { material.name } else { self.name.to_string() },
            tile_size: if self.tile_size > 0.0 { self.tile_size.max(0.01) as f32 } else { material.tile_size },
            grass: if self.grass >= 0.0 { self.grass as f32 } else { material.grass },
            tint: convert::rgb(self.tint),
            pattern: material.pattern,
        })
    }

    fn read(&self, watch: &mut Watch) -> Result<MaterialRule, String> {
        let material = self.material(watch)?;
        if !self.enabled || !self.visible {
            // With no name, the brush does not find it either.
            let material = Material { name: String::new(), ..material };
            return Ok(MaterialRule { material, strength: 0.0, mask: Some(Default::default()) });
        }
        let mask = (!self.replaces_built_in).then(|| self.mask().and_then(in_order)).transpose()?;
        Ok(MaterialRule { material, strength: self.strength as f32, mask })
    }
}

/// A ground's `materials`.
pub fn read_ground_materials(list: &List, watch: &mut Watch) -> Result<Vec<MaterialRule>, String> {
    read_each(("materials", list, MATERIAL_RULES), watch, |own: &Gd<StrewnGroundMaterial>, watch| {
        own.bind().read(watch)
    })
}
