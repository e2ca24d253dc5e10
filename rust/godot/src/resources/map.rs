//! `StrewnMap`.

use std::sync::Arc;

use godot::classes::{Engine, Image, Texture2D};
use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_macros::properties;
use strewn_scatter::limits;
use strewn_scatter::maps::{Map, Picture, brush};

use super::{StrewnPaint, Watch, elements};
use crate::convert;
use crate::properties::{Passes, known};
use crate::sources::images;
use crate::untyped_properties::List;

/// A value from 0 to 1 at every place, which rules ask for by name in their `maps`: an image, paint, or paint over an
/// image. Add it to a `StrewnScatter3D`'s `maps`. It works over any terrain.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnMap {
    /// What rules call it. It hides any of the terrain's maps with the same name.
    #[property(accessors = map_name)]
    pub name: GString,

    /// Its value where there is no image and no paint.
    #[property(range = limits::UNIT, step = 0.001)]
    blank_value: f64,

    /// A texture or an Image, with the top row at -Z. An imported texture is read from its file, so its import settings
    /// make no difference. After drawing on an Image, call its `emit_changed`.
    #[property(check = Passes(check_image), hint = RESOURCE_TYPE("Texture2D,Image"))]
    image: Option<Gd<Resource>>,

    /// Which of the image's channels is read, so that one image can hold four maps.
    #[property(choices = [Red, Green, Blue, Alpha])]
    channel: i64,

    /// The X and Z that the image covers, in the scatter's own space, with its corner pixels on the corners.
    /// With no size, it covers the whole terrain.
    #[property(check = Passes(check_area))]
    area: Rect2,

    /// What is painted over the image. The editor's brush makes it.
    #[property]
    pub paint: Option<Gd<StrewnPaint>>,

    /// The image as it was last read, and a watch for edits to it.
    picture: Option<(Arc<Picture>, Watch)>,
    base: Base<Resource>,
}

fn check_area(area: &Rect2) -> Result<(), String> {
    known(convert::checked_rect(*area).map_err(|error| error.replacen("rect", "area", 1)))
}

fn check_image(image: &Option<Gd<Resource>>) -> Result<(), String> {
    let other = image.as_ref().filter(|image| !image.is_class("Image") && !image.is_class("Texture2D"));
    other.map_or(Ok(()), |other| {
        Err(format!("image cannot be a {}: it must be an Image or a Texture2D", other.get_class()))
    })
}

#[godot_api]
impl StrewnMap {}

fn read_picture(source: &Gd<Resource>, channel: usize) -> Result<Picture, String> {
    let picture = match source.clone().try_cast::<Texture2D>() {
        Ok(texture) => images::texture_picture(&texture, channel),
        Err(image) => images::picture_of(&image.cast::<Image>(), channel),
    };
    picture.map_err(|error| format!("its image cannot be used: {error}"))
}

impl StrewnMap {
    fn edited(&mut self, property: &str) {
        if matches!(property, "image" | "channel") {
            self.picture = None;
        }
        let name = self.name.clone();
        super::emit_changed_with_name(&mut self.base_mut(), &name);
    }

    /// `terrain` is the area that an image covers by default.
    pub fn read(&mut self, terrain: Rect, watch: &mut Watch) -> Result<Map, String> {
        self.image.iter().for_each(|image| watch.add(image));
        self.paint.iter().for_each(|paint| watch.add(paint));
        self.picture.take_if(|(_, own)| own.has_changed());
        if let Some(image) = self.image.as_ref().filter(|_| self.picture.is_none()) {
            let mut own = Watch::default();
            own.add(image);
            self.picture = Some((Arc::new(read_picture(image, self.channel as usize)?), own));
        }
        let is_inside = |paint: &&Gd<StrewnPaint>| paint.is_built_in() && !paint.bind().is_empty();
        // The brush keeps its paint inside a scene that has no file yet, and moves it out with the next stroke.
        let is_users = !self.name.is_empty() && !self.name.begins_with(brush::PREFIX);
        if Engine::singleton().is_editor_hint() && is_users && self.paint.as_ref().filter(is_inside).is_some() {
            let name = &self.name;
            watch.warnings.push(format!(
                "The paint of the map \"{name}\" has no file, so it swells the scene. Save it as a .res."
            ));
        }
        let area = if self.area.has_area() { convert::checked_rect(self.area)? } else { terrain };
        Ok(Map {
            name: self.name.to_string(),
            blank: self.blank_value as f32,
            picture: self.picture.as_ref().map(|(picture, _)| (picture.clone(), area)),
            paint: self
                .paint
                .as_ref()
                .map(|paint| paint.bind().read())
                .transpose()
                .map_err(|error| format!("of its paint, {error}"))?,
        })
    }
}

/// A scatter's `maps`, over a terrain with that area.
pub fn read_maps(list: &List, terrain: Rect, watch: &mut Watch) -> Result<Vec<Map>, String> {
    let resources: Vec<Gd<StrewnMap>> = elements("maps", list, "a StrewnMap")?;
    resources.iter().for_each(|map| watch.add(map));
    let mut maps: Vec<Map> = Vec::new();
    for mut resource in resources {
        let name = resource.bind().name.to_string();
        if name.is_empty() {
            watch.warnings.push("One of its maps has no name, so no rule can read it.".into());
        } else if maps.iter().any(|map| map.name == name) {
            return Err(format!("two are called \"{name}\""));
        } else {
            maps.push(resource.bind_mut().read(terrain, watch).map_err(|error| format!("\"{name}\": {error}"))?);
        }
    }
    Ok(maps)
}
