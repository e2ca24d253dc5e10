//! `StrewnRock`.

use std::sync::Arc;

use glam::{IVec3, UVec3, Vec3};
use godot::prelude::*;
use strewn_geometry::names::names_of;
use strewn_geometry::{LazyPiece, Limit};
use strewn_kits::rock::{FAMILIES, FORMS, Family, Form, Rock, RockError, Surface, limits};
use strewn_macros::properties;

use super::Watch;
use super::recipe::{RecipeCache, RecipeSource, builders};
use super::rock_family::StrewnRockFamily;
use crate::convert;
use crate::properties::{Passes, ZeroOr, known};

/// A rock, made from how its stone breaks: three levels of detail, their maps, and collision.
///
/// Show it with a `StrewnPiece3D`, scatter it as a variant of a `StrewnRule`, or call `build`.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnRock {
    /// What it is. Boulders, litter and slabs lie on the ground, and the rest stand plumb on a buried skirt. `arch`
    /// and all after it have an opening that runs along Z.
    #[property(default = "boulder".into(), names = FORMS.each_ref().map(|form| form.name))]
    piece: GString,

    /// Its stone, unless `custom_family` is set.
    #[property(default = "granite".into(), names = names_of(FAMILIES))]
    family: GString,

    /// A stone of your own.
    #[property]
    custom_family: Option<Gd<StrewnRockFamily>>,

    /// Its width, its height above the ground, and its depth. An axis left at 0 has the piece's own size. Each piece
    /// has a range within 0.1 to 40 m.
    #[property(range = ZeroOr(limits::SIZE), step = 0.01, suffix = "m")]
    size: Vector3,

    /// Which of all such rocks it is.
    #[property]
    seed: i64,

    /// Chips, flakes, bumps and pits in the normal map. No number in this group moves a vertex.
    #[export_group(name = "Surface")]
    #[property(default = 1.0, range = limits::UNIT, step = 0.01)]
    relief: f64,

    /// Crystals, pits and fine layers in the colour.
    #[property(default = 1.0, range = limits::UNIT, step = 0.01)]
    grain: f64,

    /// Broad changes of colour: beds, patches, streaks and lichen.
    #[property(default = 1.0, range = limits::UNIT, step = 0.01)]
    vary: f64,

    /// Pale, rounded edges and dark hollows.
    #[property(default = 1.0, range = limits::UNIT, step = 0.01)]
    edges: f64,

    /// Hairline cracks. At 1 they join up into a net.
    #[property(default = 0.3, range = limits::UNIT, step = 0.01)]
    fracture: f64,

    /// The most triangles in each of its three levels, finest first. One left at 0 has the piece's own budget.
    #[export_group(name = "Cost")]
    #[property(range = ZeroOr(Limit::new(1.0, limits::MOST_TRIANGLES.into())), step = 1.0)]
    budgets: Vector3i,

    /// Texels along the side of its two maps. At 0 it has the piece's own.
    #[property(check = Passes(is_texture_size), hint = ENUM(&texture_size_hint()))]
    texture_size: i64,

    last: RecipeCache<Rock>,
    base: Base<Resource>,
}

fn texture_size_hint() -> String {
    limits::TEXTURE_SIZES.iter().fold("Own:0".to_owned(), |hint, size| format!("{hint},{size}:{size}"))
}

fn is_texture_size(&size: &i64) -> Result<(), String> {
    let allowed = size == 0 || limits::TEXTURE_SIZES.map(i64::from).contains(&size);
    known(allowed.then_some(()).ok_or(RockError::TextureSize(size)))
}

#[godot_api]
impl StrewnRock {
    /// The names that `piece` can have.
    #[func]
    fn get_piece_names() -> PackedStringArray {
        FORMS.iter().map(|form| form.name.into()).collect()
    }

    /// The names that `family` can have.
    #[func]
    fn get_family_names() -> PackedStringArray {
        FAMILIES.iter().map(|&(name, _)| name.into()).collect()
    }
}

builders!(StrewnRock);

impl StrewnRock {
    fn read(&self, watch: &mut Watch) -> Result<Rock, Box<dyn std::error::Error>> {
        let form = Form::named(&self.piece.to_string())?;
        let family = match &self.custom_family {
            Some(family) => {
                watch.add(family);
                family.bind().to_core()
            }
            None => Family::named(&self.family.to_string())?,
        };
        let (size, budgets) = (convert::vec3(self.size), IVec3::from(self.budgets.to_tuple()).as_uvec3());
        let [relief, grain, vary, edges, fracture] =
            [self.relief, self.grain, self.vary, self.edges, self.fracture].map(|number| number as f32);
        let rock = Rock {
            form,
            family,
            size: Vec3::select(size.cmpeq(Vec3::ZERO), form.size, size),
            seed: self.seed,
            surface: Surface { relief, grain, vary, edges, fracture },
            budgets: UVec3::select(budgets.cmpeq(UVec3::ZERO), form.budgets.into(), budgets).into(),
            texture_size: if self.texture_size == 0 { form.texture_size } else { self.texture_size as u32 },
        };
        Ok(rock.check().map(|()| rock)?)
    }
}

#[godot_dyn]
impl RecipeSource for StrewnRock {
    fn piece(&self, watch: &mut Watch) -> Result<Arc<LazyPiece>, String> {
        Ok(self.last.piece(self.read(watch).map_err(|error| error.to_string())?))
    }
}
