//! `StrewnProp`.

use std::sync::Arc;

use godot::prelude::*;
use strewn_geometry::{LazyPiece, names};
use strewn_kits::assembly::{Biome, limits};
use strewn_kits::prop::{Prop, Registry};
use strewn_kits::recipe::{AnyRecipe, Draft, RecipeError};
use strewn_macros::properties;

use super::recipe::{RecipeCache, RecipeSource, builders};
use super::trim_sheet::{StrewnTrimSheet, biome_names, read_palette, read_sheet};
use super::{Watch, read_source};
use crate::properties::ZeroOr;
use crate::untyped_properties::Table;

const DEFAULT_BIOME: &str = "temperate";

/// A built thing, such as a barrel, a hut or a whole camp: three levels of detail with one material, and collision.
///
/// Show it with a `StrewnPiece3D`, scatter it as a variant of a `StrewnRule`, or call `build`.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnProp {
    /// Which built-in prop it is, unless `source` is set.
    #[property(default = "barrel".into(), names = piece_names())]
    pub piece: GString,

    /// A recipe of your own, as JSON, such as `{"parts": [{"box": [1, 1, 1]}]}`. `get_piece_source` gives one to start from.
    /// A seed or a biome in it is used while this resource's own is at its default.
    #[property(hint = MULTILINE_TEXT)]
    source: GString,

    /// Which of all such props it is.
    #[property]
    pub seed: i64,

    /// Whose palette it has.
    #[property(default = DEFAULT_BIOME.into(), names = biome_names())]
    pub biome: GString,

    /// Colours in place of the biome's, by names such as "wood", "stone", "roof" and "dye".
    #[property(hint = TYPE_STRING("4:;20:"))]
    palette: Table,

    /// A sheet with bands of your own. With none, it has the built-in one.
    #[property]
    trim_sheet: Option<Gd<StrewnTrimSheet>>,

    /// The most triangles in each of its three levels, finest first. One left at 0 has the recipe's own budget. Over budget, a
    /// level loses its nails and rivets, then its other hardware, and then its chamfers. It never loses other parts.
    #[property(range = ZeroOr(limits::BUDGET), step = 1.0)]
    budgets: Vector3i,

    last: RecipeCache<Prop>,
    base: Base<Resource>,
}

fn piece_names() -> impl Iterator<Item = &'static str> {
    Registry::get().entries.iter().map(|entry| entry.name.as_str())
}

#[godot_api]
impl StrewnProp {
    /// The names that `piece` can have: all of them, or those of a `theme`, such as "farm". After an error it is empty.
    #[func]
    fn get_piece_names(#[opt(default = "")] theme: GString) -> PackedStringArray {
        let themes = Self::themes().map(|own| (own, own));
        let theme = (!theme.is_empty()).then(|| names::find("theme", &theme.to_string(), themes)).transpose();
        let Ok(theme) = theme.inspect_err(|error| godot_error!("StrewnProp: {error}.")) else {
            return PackedStringArray::new();
        };
        let entries = Registry::get().entries.iter().filter(|entry| theme.is_none_or(|theme| theme == entry.theme));
        entries.map(|entry| GString::from(&entry.name)).collect()
    }

    /// The themes that the built-in props are sorted into.
    #[func]
    fn get_theme_names() -> PackedStringArray {
        Self::themes().map(GString::from).collect()
    }

    /// The names that `biome` can have.
    #[func]
    fn get_biome_names() -> PackedStringArray {
        Biome::all().iter().map(|biome| GString::from(&biome.name)).collect()
    }

    /// The recipe of a built-in prop, as `source` takes it. After an error it is empty.
    #[func]
    fn get_piece_source(piece: GString) -> GString {
        let entry = Registry::get().named(&piece.to_string()).inspect_err(|error| godot_error!("StrewnProp: {error}."));
        entry.map(|entry| GString::from(&entry.design.to_text())).unwrap_or_default()
    }
}

builders!(StrewnProp);

impl StrewnProp {
    fn themes() -> impl Iterator<Item = &'static str> {
        Registry::get().entries.chunk_by(|a, b| a.theme == b.theme).map(|own| own[0].theme)
    }

    /// Checks `draft`, after giving it this resource's seed and biome where those are not at their defaults.
    fn finish(&self, mut draft: Draft) -> Result<AnyRecipe, RecipeError> {
        draft.0.entry("kit").or_insert("prop".into());
        if self.seed != 0 {
            draft.0.insert("seed".into(), self.seed.into());
        }
        if self.biome != DEFAULT_BIOME {
            draft.0.insert("biome".into(), self.biome.to_string().into());
        }
        draft.finish()
    }

    fn read(&self, watch: &mut Watch) -> Result<Prop, Box<dyn std::error::Error>> {
        let built_in = || self.finish(Draft::named(&format!("prop/{}", self.piece.to_string().trim()))?.0);
        let recipe = read_source(&self.source, |draft| self.finish(draft))?.map_or_else(built_in, Ok)?;
        let AnyRecipe::Prop(mut prop) = recipe else {
            return Err(r#"source is a recipe of another kit: its kit must be "prop""#.into());
        };
        let given = [self.budgets.x, self.budgets.y, self.budgets.z];
        prop.budgets.iter_mut().zip(given).filter(|(_, given)| *given > 0).for_each(|(own, given)| *own = given as u32);
        prop.palette = read_palette(prop.palette, &self.palette)?;
        prop.sheet = read_sheet(self.trim_sheet.as_ref(), watch)?;
        Ok(*prop)
    }
}

#[godot_dyn]
impl RecipeSource for StrewnProp {
    fn piece(&self, watch: &mut Watch) -> Result<Arc<LazyPiece>, String> {
        Ok(self.last.piece(self.read(watch).map_err(|error| error.to_string())?))
    }
}
