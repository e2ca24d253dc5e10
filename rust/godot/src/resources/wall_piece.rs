//! `StrewnWallPiece`.

use std::sync::Arc;

use godot::prelude::*;
use strewn_geometry::{LazyPiece, Limit};
use strewn_kits::recipe::Draft;
use strewn_kits::wall::{Form, Ornament, Section, Style, Wall};
use strewn_macros::properties;

use super::recipe::{RecipeCache, RecipeSource, builders};
use super::trim_sheet::{StrewnTrimSheet, read_palette, read_sheet};
use super::{Watch, read_source};
use crate::untyped_properties::Table;

/// One tile of a wall, or a gate, as a `StrewnWalls3D` builds it. Use it to preview a style, or to place or bake one piece.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnWallPiece {
    /// Which built-in style it has, unless `source` is set.
    #[property(default = "dwarf".into(), names = wall_style_names())]
    style: GString,

    /// A style of your own, as JSON. `get_style_source` gives one to start from.
    #[property(hint = MULTILINE_TEXT)]
    source: GString,

    /// Each looks different.
    #[property(default = 1, range = Limit::new(1.0, 3.0))]
    tier: i64,

    /// The sides on which it is joined. North is -Z.
    #[property(default = 10, check = Limit::new(0.0, 15.0), hint = FLAGS("North:1,East:2,South:4,West:8"))]
    mask: i64,

    /// Whether it is a whole gate, four tiles along X, and not one tile.
    #[property]
    gate: bool,

    /// What hangs on each free face: 0 for nothing, or a banner, a lantern or a plaque.
    #[property(choices = [None, Banner, Lantern, Plaque])]
    ornament: i64,

    /// Which of all such pieces it is.
    #[property]
    seed: i64,

    /// Colours in place of the style's, by names such as "stone" and "dye".
    #[property(hint = TYPE_STRING("4:;20:"))]
    palette: Table,

    /// A sheet with bands of your own. With none, it has the built-in one.
    #[property]
    trim_sheet: Option<Gd<StrewnTrimSheet>>,

    last: RecipeCache<Wall>,
    base: Base<Resource>,
}

pub fn wall_style_names() -> impl Iterator<Item = &'static str> {
    Style::all().iter().map(|(name, _)| *name)
}

/// What a `style` and a `source` property give together.
pub fn read_wall_style(style: &GString, source: &GString) -> Result<Arc<Style>, String> {
    let built_in = || Style::named(&style.to_string()).map_err(|error| error.to_string());
    read_source(source, Draft::into_wall_style)?.map_or_else(built_in, Ok)
}

#[godot_api]
impl StrewnWallPiece {
    /// The names that `style` can have.
    #[func]
    fn get_style_names() -> PackedStringArray {
        wall_style_names().map(GString::from).collect()
    }

    /// A built-in style, as `source` takes it. After an error it is empty.
    #[func]
    fn get_style_source(style: GString) -> GString {
        Style::source(&style.to_string())
            .inspect_err(|error| godot_error!("StrewnWallPiece: {error}."))
            .unwrap_or_default()
            .into()
    }
}

builders!(StrewnWallPiece);

#[godot_dyn]
impl RecipeSource for StrewnWallPiece {
    fn piece(&self, watch: &mut Watch) -> Result<Arc<LazyPiece>, String> {
        let plain = Wall::new(read_wall_style(&self.style, &self.source)?);
        let (section, ornament) =
            (if self.gate { Section::Gate } else { Section::Tile }, Ornament::ALL[self.ornament as usize]);
        let wall = Wall {
            form: Form { section, tier: self.tier as u8, mask: self.mask as u8, ornament, ..plain.form },
            seed: self.seed,
            palette: read_palette(plain.palette, &self.palette)?,
            sheet: read_sheet(self.trim_sheet.as_ref(), watch)?,
            ..plain
        };
        wall.check().map_err(|error| error.to_string())?;
        Ok(self.last.piece(wall))
    }
}
