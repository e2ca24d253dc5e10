//! `StrewnLayer`.

use std::collections::BTreeSet;

use godot::classes::Material;
use godot::prelude::*;
use strewn_geometry::Limit;
use strewn_macros::properties;
use strewn_scatter::limits;
use strewn_scatter::rules::{Layer, Rule, View};

use super::model::material_override;
use super::rule::StrewnRule;
use super::{Keyed, Watch, elements, give_keys};
use crate::untyped_properties::List;

/// A lattice of sites, and the rules that compete for them.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnLayer {
    /// What queries and messages call it. Renaming moves nothing.
    #[property(accessors = layer_name)]
    name: GString,

    /// Its permanent identity, which is part of each piece's id. Changing it lays the layer out anew.
    /// At 0, the next free key is given when the layer is added to a `StrewnRules`. Set it in layers that a script
    /// makes, so that an update which reorders them moves no piece.
    #[property(range = limits::LAYER_KEY)]
    key: i64,

    /// The distance between sites. At density 1 a site holds at most one piece, anywhere in its square.
    /// Usual values are 48 for structures, 6 for trees and rocks, 3 for shrubs and 1.5 for clutter.
    #[property(default = 6.0, range = limits::SPACING, step = 0.01, exp, suffix = "m")]
    spacing: f64,

    /// Each is a `StrewnRule`. Their order does not matter.
    #[property(hint = TYPE_STRING("24/17:StrewnRule"))]
    rules: List,

    /// How many rules have been deleted from it, so that saves do not take a later rule for one of them.
    #[property(check = Limit::new(0.0, u32::MAX.into()), usage = STORAGE)]
    removed_rule_count: i64,

    /// Where its last pieces have eased out. At most 1,024 times `spacing`. At 0 it is placed and solid, but not drawn.
    #[export_group(name = "Drawing")]
    #[property(default = 128.0, range = limits::VIEW_DISTANCE, step = 1.0, exp, suffix = "m")]
    view_distance: f64,

    /// Past this distance, pieces ease out one by one until only `far_share` of them is left.
    #[property(default = 320.0, range = limits::VIEW_DISTANCE, step = 1.0, exp, suffix = "m")]
    thin_distance: f64,

    /// The share of pieces that is drawn as far as `view_distance`. Thinning never changes what is placed or solid.
    #[property(default = 1.0, range = limits::UNIT, step = 0.001)]
    far_share: f64,

    /// At their last level of detail, the pieces of each rule are drawn with only this many of its variants, which saves
    /// draw calls. So are the shadows that plants cast with their last two, and all those of similar plants that do not block. 0 is all of them.
    #[property(range = limits::VARIANTS)]
    far_variants: i64,

    /// Whether its pieces cast shadows.
    #[property(default = true)]
    cast_shadows: bool,

    /// Draws its pieces in place of their own materials, and of the scatter's. Unless its
    /// shader calls `STREWN_SWAP`, their LODs swap in steps.
    #[property]
    material_override: Option<Gd<Material>>,

    /// The keys that its rules had when they were last looked at.
    rule_keys: BTreeSet<i64>,
    base: Base<Resource>,
}

#[godot_api]
impl StrewnLayer {}

impl StrewnLayer {
    pub(super) fn create(name: &str, spacing: f64, view_distance: f64) -> Gd<Self> {
        let mut layer = Self::new_gd();
        layer.bind_mut().set_layer_name(name.into());
        layer.bind_mut().set_spacing(spacing);
        layer.bind_mut().set_view_distance(view_distance);
        layer
    }

    fn edited(&mut self, property: &str) {
        if property == "rules" {
            // What is wrong with them is reported by the node that reads them.
            drop(self.keyed_rules());
        }
        let name = self.name.clone();
        super::emit_changed_with_name(&mut self.base_mut(), &name);
    }

    fn keyed_rules(&mut self) -> Result<Vec<Gd<StrewnRule>>, String> {
        let mut rules: Vec<Gd<StrewnRule>> = elements("rules", &self.rules, "a StrewnRule")?;
        let keys = |rules: &[Gd<StrewnRule>]| rules.iter().map(|rule| rule.bind().key()).collect::<BTreeSet<_>>();
        self.removed_rule_count += self.rule_keys.difference(&keys(&rules)).count() as i64;
        for rule in rules.iter_mut().filter(|rule| rule.bind().key() == 0) {
            rule.bind_mut().give_generation(self.removed_rule_count + 1);
        }
        // A deleted rule's key may be given again, since shipped games' worlds depend on which key a rule gets.
        give_keys(&mut rules, &mut 0)?;
        self.rule_keys = keys(&rules);
        Ok(rules)
    }

    pub(super) fn read(&mut self, watch: &mut Watch) -> Result<Layer, String> {
        let view = View {
            distance: self.view_distance as f32,
            thin_distance: self.thin_distance as f32,
            far_share: self.far_share as f32,
            far_variants: self.far_variants as usize,
            shadows: self.cast_shadows,
        };
        let rules = self.keyed_rules();
        let mut layer = Layer {
            key: self.key as u8,
            name: self.name.to_string(),
            removed_rules: self.removed_rule_count as u32,
            spacing: self.spacing,
            view,
            rules: Vec::new(),
        };
        let material = self.material_override.as_ref().map(|own| material_override(own, watch));
        for rule in rules.map_err(|error| format!("{}: {error}", layer.title()))? {
            let read = watch
                .cached(&rule, |watch| rule.bind().read(watch))
                .map_err(|error| format!("{}: {error}", layer.rule_title(&rule.bind().get_rule_name().to_string())));
            layer.rules.push(read.map(|rule| Rule { material: rule.material.or(material), ..rule })?);
        }
        Ok(layer)
    }
}

impl Keyed for StrewnLayer {
    const LAST_KEY: i64 = limits::LAYER_KEY.max as i64;

    fn key(&self) -> i64 {
        self.key
    }

    fn give_key(&mut self, key: i64) {
        self.key = key;
    }
}
