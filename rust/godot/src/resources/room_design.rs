//! `StrewnRoomDesign`.

use std::collections::BTreeMap;
use std::sync::Arc;

use godot::classes::{Material, ShaderMaterial};
use godot::prelude::*;
use strewn_kits::recipe::Draft;
use strewn_kits::rooms::{self, Design, limits};
use strewn_macros::properties;

use super::{StrewnRoomComponent, Watch, elements};
use crate::convert::widened;
use crate::untyped_properties::{List, Table};
use crate::upload::{Look, panels};

/// Rooms, and what is in them and cut from them. A `StrewnRooms3D` builds it.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnRoomDesign {
    /// Its shapes, in order. With every copy, there can be 8,192.
    #[property(hint = TYPE_STRING("24/17:StrewnRoomComponent"))]
    pub components: List,

    /// The thickness of every room's walls, floor and ceiling.
    #[property(default = 0.25, range = limits::WALL, step = 0.01, suffix = "m")]
    wall: f64,

    /// Any materials, by the names that its components use. Its meshes have no UVs.
    #[property(hint = TYPE_STRING("4:;24/17:Material"))]
    materials: Table,

    base: Base<Resource>,
}

/// A design, and the materials that it names.
pub type DesignWithMaterials = (Arc<Design>, BTreeMap<String, Gd<Material>>);

#[godot_api]
impl StrewnRoomDesign {
    /// The names that `from_name` takes.
    #[func]
    pub fn get_design_names() -> PackedStringArray {
        rooms::names().map(GString::from).collect()
    }

    /// A copy of a built-in design, to use or to change. After an error it is null.
    #[func]
    pub fn from_name(name: GString) -> Option<Gd<StrewnRoomDesign>> {
        Self::from_draft("from_name", Ok(Draft([("piece".into(), name.to_string().into())].into_iter().collect())))
    }

    /// The design in a JSON recipe. After an error it is null.
    #[func]
    fn from_json(text: GString) -> Option<Gd<StrewnRoomDesign>> {
        Self::from_draft("from_json", Draft::parse(text.to_string().as_bytes()))
    }

    /// As a JSON recipe. That keeps the settings of `panels.gdshader`, and no other material. After an error it is empty.
    #[func]
    fn to_json(&self) -> GString {
        let read =
            self.read(&mut Watch::detached()).inspect_err(|error| godot_error!("StrewnRoomDesign.to_json: {error}."));
        let Ok((mut design, materials)) = read.map(|(design, materials)| (Design::clone(&design), materials)) else {
            return GString::new();
        };
        let shaded =
            materials.into_iter().filter_map(|(name, own)| Some((name, own.try_cast::<ShaderMaterial>().ok()?)));
        design.materials.extend(shaded.map(|(name, own)| (name, panels::settings(&own))));
        let mut file = design.to_json();
        file["kit"] = "rooms".into();
        GString::from(&format!("{file:#}"))
    }
}

impl StrewnRoomDesign {
    fn from_draft(method: &str, draft: Result<Draft, strewn_kits::recipe::RecipeError>) -> Option<Gd<Self>> {
        let design =
            draft.and_then(Draft::into_design).inspect_err(|error| godot_error!("StrewnRoomDesign.{method}: {error}."));
        design.ok().map(|design| Self::of(&design))
    }

    pub fn of(design: &Design) -> Gd<Self> {
        let shader = Look::Panels.new_shader();
        let components: Array<Gd<StrewnRoomComponent>> =
            design.components.iter().map(StrewnRoomComponent::of).collect();
        let materials =
            design.materials.iter().map(|(name, own)| (name.to_variant(), panels::material(own, &shader).to_variant()));
        let materials = materials.collect();
        Gd::from_init_fn(|base| Self {
            components: List(components.upcast_any_array()),
            wall: widened(design.wall),
            materials,
            base,
        })
    }

    pub fn parts(&self) -> Result<Vec<Gd<StrewnRoomComponent>>, String> {
        elements("components", &self.components, "a StrewnRoomComponent")
    }

    /// The design's own materials are all at their defaults, since the engine's are what is drawn.
    pub fn read(&self, watch: &mut Watch) -> Result<DesignWithMaterials, String> {
        let parts = self.parts()?;
        parts.iter().for_each(|own| watch.add(own));
        let (mut design, mut materials) = (Design { wall: self.wall as f32, ..Design::default() }, BTreeMap::new());
        design.components = parts.iter().map(|own| own.bind().to_core()).collect();
        for (name, own) in self.materials.0.iter_shared() {
            let own: Option<Gd<Material>> =
                own.try_to().map_err(|_| format!("materials[\"{name}\"] is {own}: it must be a Material"))?;
            design.materials.insert(name.to_string(), Default::default());
            materials.extend(own.map(|own| (name.to_string(), own)));
        }
        design.check().map_err(|error| error.to_string())?;
        Ok((design.into(), materials))
    }
}
