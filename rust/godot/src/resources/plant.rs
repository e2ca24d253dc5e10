//! `StrewnPlant`.

use std::sync::{Arc, OnceLock};

use glam::{IVec4, UVec4, Vec3};
use godot::classes::{Image, Texture2D};
use godot::prelude::*;
use strewn_geometry::LazyPiece;
use strewn_geometry::json::MOST_BYTES;
use strewn_geometry::names::names_of;
use strewn_kits::plant::picture::Picture;
use strewn_kits::plant::{MeatForm, Plant, Species, limits, shipped};
use strewn_kits::recipe::{parse_species, written};
use strewn_macros::properties;

use super::picture::PictureCache;
use super::recipe::{RecipeCache, RecipeSource, builders};
use super::species::StrewnSpecies;
use super::{Watch, read_text};
use crate::convert;
use crate::properties::ZeroOr;

/// A tree or a plant: four levels of detail that move in the wind, and collision if it has a trunk.
///
/// Show it with a `StrewnPiece3D`, scatter it as a variant of a `StrewnRule`, or call `build`.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnPlant {
    /// What it is, unless `custom_species`, `source` or `file` is set.
    #[property(default = "broad_tree".into(), names = names_of(shipped()))]
    species: GString,

    /// A species of your own.
    #[property]
    custom_species: Option<Gd<StrewnSpecies>>,

    /// A species of your own as JSON, such as `{"like": "oak", "bole": 0.4}`. `get_species_source` gives one to start from.
    #[property(hint = MULTILINE_TEXT)]
    source: GString,

    /// The same in a file. It is read when a property of this resource changes.
    #[property(hint = FILE("*.json"))]
    file: GString,

    /// Its width, its height above the ground, and its depth. An axis left at 0 has the species' own size. No axis
    /// may be more than 12 times another.
    #[property(range = ZeroOr(limits::SIZE), step = 0.01, suffix = "m")]
    size: Vector3,

    /// Which of all such plants it is.
    #[property]
    seed: i64,

    /// Its stage of the meat, a blight. By 1, a quarter of its crown has yellowed and its foot is red. From 2 it has growths, and at 3 it
    /// takes its `meat_form`. Scatter raises it by the terrain's `meat` map.
    #[property(range = limits::MEAT, step = 0.01)]
    meat: f64,

    /// What it becomes at stage 3: one of the `MEAT_FORM_` constants.
    #[property(choices = [Any, Spined, Thorn, Husk])]
    meat_form: i64,

    /// A picture (texture atlas) of your own, laid out as `get_built_in_picture` is. It is square, of 256 to 4096 px, a power of two.
    /// Plants that share it share a material.
    #[property]
    picture: Option<Gd<Texture2D>>,

    /// The most triangles in each of its four levels, finest first. One left at 0 has the species' own budget.
    /// Raising the first gives more twigs, and more and finer sprays.
    #[export_group(name = "Cost")]
    #[property(range = ZeroOr(limits::BUDGET), step = 1.0)]
    budgets: Vector4i,

    /// Each level leaves its shadow to the one that is this much coarser, which is cheaper.
    #[property(default = 1, range = limits::LEVEL)]
    shadow_offset: i64,

    /// Coarser levels than this cast no shadow. At -1, none does.
    #[property(default = 2, range = limits::LEVEL_OR_NONE)]
    last_shadow_level: i64,

    last: RecipeCache<Plant>,
    read_picture: PictureCache,
    /// What `source` or `file` gives.
    given: OnceLock<Result<Option<Species>, String>>,
    base: Base<Resource>,
}

#[godot_api]
impl StrewnPlant {
    /// One of the other three, by its seed.
    #[constant]
    const MEAT_FORM_ANY: i64 = 0;
    /// Raw flesh and red leaves, with spines of bone.
    #[constant]
    const MEAT_FORM_SPINED: i64 = 1;
    /// Black and leafless, with hooked thorns.
    #[constant]
    const MEAT_FORM_THORN: i64 = 2;
    /// Bleached and dry, hung with strings of flesh.
    #[constant]
    const MEAT_FORM_HUSK: i64 = 3;

    /// The names that `species` can have.
    #[func]
    fn get_species_names() -> PackedStringArray {
        shipped().map(|(name, _)| name.into()).collect()
    }

    /// A shipped species with all its fields, as `source` takes it. After an error it is empty.
    #[func]
    fn get_species_source(species: GString) -> GString {
        named(&species).map(|species| GString::from(&format!("{:#}", written(&species)))).unwrap_or_default()
    }

    /// The picture that a `species` shows unless it has its own, with its mips. Save it, and paint over it.
    #[func]
    fn get_built_in_picture(#[opt(default = "broad_tree")] species: GString) -> Option<Gd<Image>> {
        Some(crate::upload::textures::image(Picture::built_in_with(named(&species)?.leaves).image()))
    }
}

builders!(StrewnPlant);

fn named(species: &GString) -> Option<Species> {
    Species::named(&species.to_string()).inspect_err(|error| godot_error!("StrewnPlant: {error}.")).ok()
}

impl StrewnPlant {
    fn edited(&mut self, property: &str) {
        if property == "picture" {
            self.read_picture = PictureCache::default();
        }
        self.given = OnceLock::new();
        self.base_mut().emit_changed();
    }

    fn picture(&self, species: &Species, watch: &mut Watch) -> Result<Arc<Picture>, String> {
        let Some(texture) = &self.picture else { return Ok(Picture::built_in_with(species.leaves)) };
        watch.add(texture);
        self.read_picture.of(texture)
    }

    fn read(&self, watch: &mut Watch) -> Result<Plant, Box<dyn std::error::Error>> {
        let species = match &self.custom_species {
            Some(species) => {
                watch.add(species);
                species.bind().to_core()
            }
            None => {
                let given = self.given.get_or_init(|| read_text(&self.source, &self.file, MOST_BYTES, parse_species));
                given.clone()?.map_or_else(|| Species::named(&self.species.to_string()), Ok)?
            }
        };
        let (size, budgets) = (convert::vec3(self.size), IVec4::from(self.budgets.to_tuple()).as_uvec4());
        let plant = Plant {
            species,
            size: Vec3::select(size.cmpeq(Vec3::ZERO), species.size.into(), size),
            seed: self.seed,
            meat: self.meat as f32,
            meat_form: MeatForm::NAMED[self.meat_form as usize].1,
            budgets: UVec4::select(budgets.cmpeq(UVec4::ZERO), species.budgets.into(), budgets).into(),
            shadow_offset: self.shadow_offset as u32,
            last_shadow_level: self.last_shadow_level as i32,
            picture: self.picture(&species, watch)?,
        };
        Ok(plant.check().map(|()| plant)?)
    }
}

#[godot_dyn]
impl RecipeSource for StrewnPlant {
    fn piece(&self, watch: &mut Watch) -> Result<Arc<LazyPiece>, String> {
        Ok(self.last.piece_from(self.read(watch).map_err(|error| error.to_string())?, LazyPiece::with_states))
    }
}
