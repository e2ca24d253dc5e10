//! `StrewnTrimSheet`, and the other colours and pictures that props and fences have in common.

use std::sync::{Arc, Mutex, PoisonError};

use godot::classes::{Image, Texture2D};
use godot::prelude::*;
use strewn_kits::assembly::{Biome, Hex, Palette};
use strewn_kits::trim::{Bands, Sheet, Strip};
use strewn_macros::properties;

use super::Watch;
use super::picture::pixels_of;
use crate::properties::named_values;
use crate::untyped_properties::Table;

/// The trim sheet, with some of its strips replaced by bands that you have painted.
///
/// Each band is found, made to wrap, fitted to whole repeats and evened. Its hue is taken out, since that comes from the
/// palette. Props that share a sheet share a material.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnTrimSheet {
    /// A picture of level bands, one above another, with plain or clear gaps between them.
    #[property]
    bands: Option<Gd<Texture2D>>,

    /// The strip that each band replaces, from the top. `get_strip_names` lists them.
    #[property]
    strips: PackedStringArray,

    /// The finished sheet, and a watch on `bands`.
    cached: Mutex<Option<(Arc<Sheet>, Watch)>>,
    base: Base<Resource>,
}

#[godot_api]
impl StrewnTrimSheet {
    /// The sheet's rows, from the top.
    #[func]
    fn get_strip_names() -> PackedStringArray {
        Strip::ALL.iter().map(|strip| strip.name().into()).collect()
    }

    /// The finished sheet, with its mips. With no bands it is the built-in one. After an error it is null.
    #[func]
    fn get_image(&self) -> Option<Gd<Image>> {
        let sheet = self.sheet(&mut Watch::detached()).inspect_err(|error| godot_error!("StrewnTrimSheet: {error}."));
        Some(crate::upload::textures::image(sheet.ok()?.image()))
    }
}

impl StrewnTrimSheet {
    fn edited(&mut self, _property: &str) {
        self.cached = Mutex::default();
        self.base_mut().emit_changed();
    }

    fn sheet(&self, watch: &mut Watch) -> Result<Arc<Sheet>, String> {
        let Some(texture) = &self.bands else { return Ok(Sheet::built_in()) };
        watch.add(texture);
        let mut cached = self.cached.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((sheet, _)) = cached.as_ref().filter(|(_, own)| !own.has_changed()) {
            return Ok(sheet.clone());
        }
        let strips = self.strips.as_slice().iter().map(|name| Strip::try_from(name.to_string()));
        let strips: Vec<Strip> = strips.collect::<Result<_, _>>().map_err(|error| error.to_string())?;
        let Some((size, pixels)) = pixels_of("bands", texture)? else { return Ok(Sheet::built_in()) };
        let mut own = Watch::default();
        let bands = Bands::find(size, pixels.as_slice(), &strips).map_err(|error| error.to_string())?;
        own.add(texture);
        Ok(cached.insert((Sheet::with(bands), own)).0.clone())
    }
}

/// What a `trim_sheet` property gives.
pub fn read_sheet(sheet: Option<&Gd<StrewnTrimSheet>>, watch: &mut Watch) -> Result<Arc<Sheet>, String> {
    let Some(sheet) = sheet else { return Ok(Sheet::built_in()) };
    watch.add(sheet);
    sheet.bind().sheet(watch)
}

/// The names that a `biome` property can have.
pub fn biome_names() -> impl Iterator<Item = &'static str> {
    Biome::all().iter().map(|biome| biome.name.as_str())
}

/// `base`, with the changes in a `palette` property.
pub fn read_palette(base: Palette, changes: &Table) -> Result<Palette, String> {
    let changes = named_values::<Color>("palette", changes, strewn_scatter::limits::UNIT)?.into_iter();
    let changes = changes.map(|(role, color)| (role, Hex([color.r8(), color.g8(), color.b8(), color.a8()])));
    base.with(&changes.collect()).map_err(|error| error.to_string())
}
