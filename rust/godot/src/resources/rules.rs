//! `StrewnRules`.

use godot::prelude::*;
use strewn_geometry::Limit;
use strewn_macros::properties;
use strewn_scatter::limits;
use strewn_scatter::rules::{PLACEMENT_VERSION, Rules};

use super::layer::StrewnLayer;
use super::{Watch, elements, give_keys};
use crate::untyped_properties::List;

/// The table that says what grows where: a list of layers, each with its rules.
///
/// Edits reach a running `StrewnScatter3D` by themselves, also those made in place to an array or a dictionary.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnRules {
    /// The version of placement that these rules were written for, so that they give the same world in later
    /// releases. It is 0 until they have layers.
    #[property(check = Limit::new(0.0, u32::MAX.into()), usage = STORAGE)]
    placement_version: i64,

    /// The highest key that any of its layers has had, so that a new layer does not take over a removed one's ids.
    #[property(check = limits::LAYER_KEY, usage = STORAGE)]
    highest_layer_key: i64,

    /// The clear gap between blocking pieces, edge to edge: the widest body that must get through, and a little more.
    #[property(default = 2.4, range = limits::GAP, step = 0.01, suffix = "m")]
    gap: f64,

    /// Each is a `StrewnLayer`. Their order does not matter: a layer with wider spacing outranks a finer one.
    #[property(hint = TYPE_STRING("24/17:StrewnLayer"))]
    layers: List,

    base: Base<Resource>,
}

#[godot_api]
impl StrewnRules {
    /// New rules with four empty layers: structures every 48 m, trees and rocks every 6 m, shrubs every 3 m and
    /// clutter every 1.5 m.
    #[func]
    fn create_default() -> Gd<StrewnRules> {
        let defaults =
            [("structures", 48.0, 2048.0), ("trees", 6.0, 2048.0), ("shrubs", 3.0, 256.0), ("clutter", 1.5, 96.0)];
        let layers =
            defaults.map(|(name, spacing, distance)| StrewnLayer::create(name, spacing, distance).to_variant());
        let mut rules = Self::new_gd();
        rules.bind_mut().set_layers(List(VarArray::from(&layers).upcast_any_array()));
        rules
    }
}

impl StrewnRules {
    fn edited(&mut self, property: &str) {
        if property == "layers" {
            // What is wrong with them is reported by the node that reads them.
            drop(self.keyed_layers());
        }
        self.base_mut().emit_changed();
    }

    fn keyed_layers(&mut self) -> Result<Vec<Gd<StrewnLayer>>, String> {
        let mut layers = elements("layers", &self.layers, "a StrewnLayer")?;
        if self.placement_version == 0 && !layers.is_empty() {
            self.placement_version = PLACEMENT_VERSION.into();
        }
        give_keys(&mut layers, &mut self.highest_layer_key).map(|()| layers)
    }

    /// The rules as plain data. Every resource that is read is added to `watch`.
    pub fn read(&mut self, watch: &mut Watch) -> Result<Rules, String> {
        if self.placement_version > PLACEMENT_VERSION.into() {
            return Err(format!(
                "they use placement version {}, and this Strewn has only {PLACEMENT_VERSION}. Update the addon",
                self.placement_version
            ));
        }
        let layers = self.keyed_layers()?.into_iter().map(|mut layer| {
            watch.add(&layer);
            layer.bind_mut().read(watch)
        });
        Ok(Rules { gap: self.gap as f32, layers: layers.collect::<Result<_, _>>()? })
    }
}
