//! `StrewnRock`.

use std::sync::Arc;

use glam::{IVec3, UVec3, Vec3};
use godot::prelude::*;
use strewn_geometry::{LazyPiece, Limit};
use strewn_kits::rock::{FAMILIES, FORMS, Family, Form, Rock, RockError, Surface, limits};

use super::Watch;
use super::recipe::{RecipeCache, RecipeSource, builders};
use super::rock_family::StrewnRockFamily;
use crate::convert;
use crate::properties::{Passes, ZeroOr, known, setters};

/// A rock, made from how its stone breaks: three levels of detail, their maps, and collision.
///
/// Show it with a `StrewnPiece3D`, scatter it as a variant of a `StrewnRule`, or call `build`.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnRock {
    /// What it is. Boulders, litter and slabs lie on the ground, and the rest stand plumb on a buried skirt. `arch`
    /// and all after it have an opening that runs along Z.
    #[var(set, hint = ENUM, hint_string = &FORMS.each_ref().map(|form| form.name).join(","), usage_flags = [DEFAULT])]
    #[init(val = "boulder".into())]
    piece: GString,

    /// Its stone, unless `custom_family` is set.
    #[var(set, hint = ENUM, hint_string = &FAMILIES.map(|(name, _)| name).join(","), usage_flags = [DEFAULT])]
    #[init(val = "granite".into())]
    family: GString,

    /// A stone of your own.
    #[export]
    #[var(set)]
    custom_family: Option<Gd<StrewnRockFamily>>,

    /// Its width, its height above the ground, and its depth. An axis left at 0 has the piece's own size. Each piece
    /// has a range within 0.1 to 40 m.
    #[var(set, hint = RANGE, hint_string = "0,40,0.01,suffix:m", usage_flags = [DEFAULT])]
    size: Vector3,

    /// Which of all such rocks it is.
    #[export]
    #[var(set)]
    seed: i64,

    /// Chips, flakes, bumps and pits in the normal map. No number in this group moves a vertex.
    #[export_group(name = "Surface")]
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 1.0)]
    relief: f64,

    /// Crystals, pits and fine layers in the colour.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 1.0)]
    grain: f64,

    /// Broad changes of colour: beds, patches, streaks and lichen.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 1.0)]
    vary: f64,

    /// Pale, rounded edges and dark hollows.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 1.0)]
    edges: f64,

    /// Hairline cracks. At 1 they join up into a net.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 0.3)]
    fracture: f64,

    /// The most triangles in each of its three levels, finest first. One left at 0 has the piece's own budget.
    #[export_group(name = "Cost")]
    #[var(set, hint = RANGE, hint_string = "0,20000,1", usage_flags = [DEFAULT])]
    budgets: Vector3i,

    /// Texels along the side of its two maps. At 0 it has the piece's own.
    #[var(set, hint = ENUM, hint_string = &limits::TEXTURE_SIZES.iter().fold("Own:0".to_owned(), |all, size| format!("{all},{size}:{size}")), usage_flags = [DEFAULT])]
    texture_size: i64,

    last: RecipeCache<Rock>,
    base: Base<Resource>,
}

fn is_texture_size(&size: &i64) -> Result<(), String> {
    let allowed = size == 0 || limits::TEXTURE_SIZES.map(i64::from).contains(&size);
    known(allowed.then_some(()).ok_or(RockError::TextureSize(size)))
}

setters! {
    impl StrewnRock {
        set_piece(piece: GString) in Passes(|name: &GString| known(Form::named(&name.to_string())));
        set_family(family: GString) in Passes(|name: &GString| known(Family::named(&name.to_string())));
        set_custom_family(custom_family: Option<Gd<StrewnRockFamily>>);
        set_size(size: Vector3) in ZeroOr(limits::SIZE);
        set_seed(seed: i64);
        set_relief(relief: f64) in limits::UNIT;
        set_grain(grain: f64) in limits::UNIT;
        set_vary(vary: f64) in limits::UNIT;
        set_edges(edges: f64) in limits::UNIT;
        set_fracture(fracture: f64) in limits::UNIT;
        set_budgets(budgets: Vector3i) in ZeroOr(Limit::new(1.0, limits::MOST_TRIANGLES.into()));
        set_texture_size(texture_size: i64) in Passes(is_texture_size);
    }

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
    fn edited(&mut self, _property: &str) {
        self.base_mut().emit_changed();
    }

    fn read(&self, watch: &mut Watch) -> Result<Rock, Box<dyn std::error::Error>> {
        let form = Form::named(&self.piece.to_string())?;
        let family = match &self.custom_family {
            Some(family) => {
                watch.add(family);
                family.bind().read()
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
