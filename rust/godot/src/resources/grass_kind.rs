//! `StrewnGrassKind` and `StrewnGrassRule`.

use godot::prelude::*;
use strewn_geometry::names::names_of;
use strewn_ground::grass::{GrassKind, GrassRule, KINDS};
use strewn_ground::limits::{BLADE_HEIGHT, BLADE_WIDTH, GRASS_KINDS};
use strewn_macros::properties;
use strewn_scatter::limits;

use super::conditions::{in_order, resource_with_conditions};
use super::{Watch, read_each};
use crate::properties::enum_hint;
use crate::untyped_properties::{List, Table};

/// A kind of grass of your own, for `StrewnGrassRule.custom_kind`. A new one is `meadow`.
#[properties(core = GrassKind)]
#[derive(GodotClass)]
#[class(tool, base = Resource)]
pub struct StrewnGrassKind {
    /// Setting this to the name of a shipped kind replaces every number with that kind's. It is not stored.
    #[var(set, get, hint = ENUM_SUGGESTION, hint_string = &enum_hint(names_of(KINDS)), usage_flags = [EDITOR])]
    copy_from: PhantomVar<GString>,

    /// The mean length of a blade.
    #[property(range = BLADE_HEIGHT, step = 0.01, suffix = "m")]
    height: f64,

    /// The width of a blade at its root.
    #[property(range = BLADE_WIDTH, step = 0.001, suffix = "m")]
    width: f64,

    /// The share of the carpet's blades that it has.
    #[property(range = limits::UNIT, step = 0.01)]
    density: f64,

    /// How much blades and clumps differ in height.
    #[property(range = limits::UNIT, step = 0.01)]
    unevenness: f64,

    /// How closely blades gather into tufts.
    #[property(range = limits::UNIT, step = 0.01)]
    clumping: f64,

    /// How far blades arch over.
    #[property(range = limits::UNIT, step = 0.01)]
    droop: f64,

    /// The share that still grows on ground which has no grass, such as sand, and under trees. Nothing grows on bedrock.
    #[property(range = limits::UNIT, step = 0.01)]
    hardiness: f64,

    /// Its own colour.
    #[property(check = limits::UNIT, hint = COLOR_NO_ALPHA)]
    color: Color,

    /// How much of its own `color` it has. The rest is the ground's.
    #[property(range = limits::UNIT, step = 0.01)]
    color_share: f64,

    /// The share of its stalks that carry a seed head.
    #[export_group(name = "Seeds and flowers")]
    #[property(range = limits::UNIT, step = 0.01)]
    seed_heads: f64,

    /// The colour of seed heads and dead blades.
    #[property(check = limits::UNIT, hint = COLOR_NO_ALPHA)]
    seed_color: Color,

    /// About the share of the ground that has drifts of flowers.
    #[property(range = limits::UNIT, step = 0.01)]
    flowers: f64,

    /// The colour of some drifts.
    #[property(check = limits::UNIT, hint = COLOR_NO_ALPHA)]
    flower_color: Color,

    /// The colour of the others.
    #[property(check = limits::UNIT, hint = COLOR_NO_ALPHA)]
    second_flower_color: Color,

    base: Base<Resource>,
}

#[godot_api]
impl IResource for StrewnGrassKind {
    fn init(base: Base<Resource>) -> Self {
        Self::from_core(base, &GrassKind::default())
    }
}

#[godot_api]
impl StrewnGrassKind {
    #[func]
    fn get_copy_from(&self) -> GString {
        GString::new()
    }

    #[func]
    fn set_copy_from(&mut self, name: GString) {
        match GrassKind::named(&name.to_string()) {
            Ok(kind) => {
                self.copy_core(&kind);
                self.base_mut().emit_changed();
            }
            Err(_) if name.is_empty() => {}
            Err(error) => godot_error!("StrewnGrassKind: copy_from: {error}."),
        }
    }
}

resource_with_conditions! {
    /// A kind of grass in a `StrewnGrass3D`, and where it is laid.
    ///
    /// Its `maps` may also name what the scatter writes to the ground: `canopy`, `conifers`, `contact` and `worn`.
    #[properties]
    #[derive(GodotClass)]
    #[class(init, tool, base = Resource)]
    pub struct StrewnGrassRule {
        /// One of the shipped kinds.
        #[property(default = "meadow".into(), names = names_of(KINDS))]
        kind: GString,

        /// A kind of your own, in place of `kind`.
        #[property]
        custom_kind: Option<Gd<StrewnGrassKind>>,

        /// The share of the ground that it takes where every condition holds.
        #[property(default = 1.0, range = limits::UNIT, step = 0.001)]
        strength: f64,
    } conditions {
        base: Base<Resource>,
    }
}

#[godot_api]
impl StrewnGrassRule {}

impl StrewnGrassRule {
    fn edited(&mut self, _property: &str) {
        let name = self.kind.clone();
        super::emit_changed_with_name(&mut self.base_mut(), &name);
    }

    /// Its plain data.
    pub fn read(&self, watch: &mut Watch) -> Result<GrassRule, String> {
        let kind = match &self.custom_kind {
            Some(custom) => {
                watch.add(custom);
                custom.bind().to_core()
            }
            None => GrassKind::named(&self.kind.to_string()).map_err(|error| error.to_string())?,
        };
        let strength = if self.enabled && self.visible { self.strength as f32 } else { 0.0 };
        // The brush finds it by this name.
        let own = self.custom_kind.as_ref().map(|own| own.get_name().to_string());
        let name =
            own.map_or(self.kind.to_string().to_lowercase(), |own| if own.is_empty() { "custom".into() } else { own });
        Ok(GrassRule { name, kind, strength, mask: in_order(self.mask()?)? })
    }
}

/// A grass node's `rules`.
pub fn read_grass_rules(list: &List, watch: &mut Watch) -> Result<Vec<GrassRule>, String> {
    read_each(("rules", list, GRASS_KINDS), watch, |own: &Gd<StrewnGrassRule>, watch| own.bind().read(watch))
}
