//! `StrewnRule`.

use godot::classes::Material;
use godot::prelude::*;
use strewn_geometry::{Limit, Stance};
use strewn_macros::properties;
use strewn_scatter::limits;
use strewn_scatter::rules::{Mask, Rule};

use super::conditions::resource_with_conditions;
use super::model::material_override;
use super::recipe::{RECIPE_CLASSES, RecipeSource};
use super::variant_identity::variant_identity;
use super::{Keyed, Watch, elements};
use crate::convert;
use crate::properties::named_values;
use crate::untyped_properties::{List, Table};

resource_with_conditions! {
    /// One kind of piece, and where it grows.
    ///
    /// Its weight at a site is `chance` times each condition, and it claims the site with that probability. Where several
    /// rules claim a site, heavier ones win more often. Soft edges lie inside their ranges.
    #[properties]
    #[derive(GodotClass)]
    #[class(init, tool, base = Resource)]
    pub struct StrewnRule {
        /// What queries and messages call its pieces. Renaming moves nothing.
        #[property(accessors = rule_name)]
        name: GString,

        /// Picks its sites, and is unique in its layer. At 0, the next free key is given when the rule is added to a
        /// `StrewnLayer`. Set it in rules that a script makes, so that an update which reorders them moves no piece.
        #[property(range = limits::RULE_KEY, step = 1.0, hide_slider)]
        key: i64,

        /// One more than its layer's `removed_rule_count` when the layer gave it its key.
        /// Saves tell it by this from a deleted rule with that key.
        #[property(check = Limit::new(0.0, u32::MAX.into()), usage = STORAGE)]
        generation: i64,

        /// Recipes, such as `StrewnRock`. Each piece is one of them, all equally likely. Each costs draw calls.
        #[property(hint = TYPE_STRING(&format!("24/17:{RECIPE_CLASSES}")))]
        variants: List,

        /// The share of sites that it claims where every condition holds.
        #[property(default = 0.5, range = limits::UNIT, step = 0.0001)]
        chance: f64,

        /// For the name of each rule of a layer with a wider spacing, a Vector2: the least and the greatest distance in metres
        /// from the nearest piece of that rule. Any one entry is enough. Pieces thin out toward the greatest distance.
        #[property(hint = TYPE_STRING("4:;5:"))]
        near: Table,

        /// Whether its pieces lie on the surface of rivers and lakes, and nowhere else, as lily pads do.
        #[property]
        floats: bool,

        /// The name of the rules, in any layer, on whose pieces it grows in place of the ground, as ferns do on boulders. Its own
        /// pieces are then only drawn: they have no collision, and no query finds them.
        #[property]
        grows_on: GString,

        /// On a mesh or a piece, the most that it climbs from the ground, to a ragged edge, as ivy does. At 0 it needs no ground.
        #[property(range = limits::CLIMB, step = 0.1, exp, suffix = "m")]
        climb: f64,
    } conditions {
        /// The least scale of a piece.
        #[export_group(name = "Look")]
        #[property(default = 0.8, range = limits::SCALE, step = 0.01, exp)]
        scale_min: f64,

        /// The greatest scale of a piece.
        #[property(default = 1.2, range = limits::SCALE, step = 0.01, exp)]
        scale_max: f64,

        /// A map that picks each piece's scale, from `scale_min` at 0 to `scale_max` at 1. A quarter of it stays random, so that
        /// neighbours differ. With no map, all of it is.
        #[property]
        scale_map: GString,

        /// How pieces meet a slope: one of the `STANCE_` constants.
        #[property(choices = [Auto, Plumb, Lying])]
        stance: i64,

        /// The most that a piece leans, in any direction, on top of its stance.
        #[property(default = 3.0, range = limits::TILT, step = 0.1, degrees)]
        tilt: f64,

        /// The share of its pieces that are tipped onto another face, so that one boulder passes for six. Only boulders
        /// and litter can be. One on its side keeps others further off.
        #[property(range = limits::UNIT, step = 0.001)]
        tip: f64,

        /// The most that a piece is sunk, as a share of how far its recipe allows.
        #[property(default = 0.5, range = limits::UNIT, step = 0.001)]
        sink: f64,

        /// Each piece's colours are multiplied by a tint between this and `tint_to`.
        #[property(default = Color::WHITE, check = limits::TINT, hint = COLOR_NO_ALPHA)]
        tint_from: Color,

        /// The other end of the tints.
        #[property(default = Color::WHITE, check = limits::TINT, hint = COLOR_NO_ALPHA)]
        tint_to: Color,

        /// A map that picks each piece's tint, from `tint_from` at 0 to `tint_to` at 1. A quarter of it stays random, so that
        /// neighbours differ. With no map, all of it is.
        #[property]
        tint_map: GString,

        /// The stage that its plants reach where the terrain's `meat` map is full. Up to 1 they are only stained, which
        /// costs nothing. Stages 2 and 3 are other meshes, and cost draw calls. It moves nothing.
        #[property(default = 3.0, range = limits::MEAT, step = 0.01)]
        meat: f64,

        /// Whether the scatter emits the proximity signals `piece_neared` and `piece_left` for its pieces, so that a game can
        /// attach scenes.
        #[property]
        announced: bool,

        /// How near a collision source must come for `piece_neared`. The piece must also be in a cell that is kept solid, so keep this
        /// within the source's radius. At 0, that is enough.
        #[property(range = limits::SEARCH_RADIUS, step = 0.1, exp, suffix = "m")]
        announce_radius: f64,

        /// Where its pieces have eased out, if that is nearer than their layer's distance. 0 is the layer's.
        #[property(range = limits::VIEW_DISTANCE, step = 1.0, exp, suffix = "m")]
        view_distance: f64,

        /// Draws its pieces in place of their own materials, and of the layer's and the scatter's. Unless its
        /// shader calls `STREWN_SWAP`, their LODs swap in steps.
        #[property]
        material_override: Option<Gd<Material>>,

        /// The name of another rule of its layer, such as a stump's, whose piece takes the place and the id of one that is removed.
        /// Give that rule a `chance` of 0.
        #[export_group(name = "Harvesting")]
        #[property]
        remains: GString,

        /// How long a removed piece takes to grow back, on the scatter's `clock`. At 0 it never does.
        #[property(check = limits::CLOCK, hint = RANGE("0,10000,0.01,or_greater,hide_slider"))]
        regrow_time: f64,

        /// Its layer has given it its key in this run, and it has not been renamed since.
        is_key_from_order: bool,
        base: Base<Resource>,
    }
}

#[godot_api]
impl StrewnRule {
    /// Each variant stands as its recipe says.
    #[constant]
    const STANCE_AUTO: i64 = 0;
    /// Upright, like a tree.
    #[constant]
    const STANCE_PLUMB: i64 = 1;
    /// Along the slope, like a boulder.
    #[constant]
    const STANCE_LYING: i64 = 2;
}

impl StrewnRule {
    pub(super) fn give_generation(&mut self, generation: i64) {
        self.generation = generation;
    }

    fn edited(&mut self, property: &str) {
        // A script may name a rule after adding it. `resource_name` still has the name from before this edit.
        let is_renamed = property == "name" && !self.base().get_name().is_empty();
        self.is_key_from_order &= property != "key" && !is_renamed;
        let name = self.name.clone();
        super::emit_changed_with_name(&mut self.base_mut(), &name);
    }

    pub(super) fn read(&self, watch: &mut Watch) -> Result<Rule, String> {
        let recipes: Vec<DynGd<Resource, dyn RecipeSource>> =
            elements("variants", &self.variants, "a recipe, such as a StrewnRock")?;
        let variants = recipes.iter().enumerate().filter(|_| self.enabled).map(|(index, recipe)| {
            let read = |watch: &mut Watch| {
                let piece = recipe.dyn_bind().piece(watch)?;
                Ok((variant_identity(recipe, &piece.footprint), piece))
            };
            watch.cached(recipe, read).map_err(|error| format!("variants[{index}]: {error}"))
        });
        let (identities, variants) = variants.collect::<Result<_, _>>()?;
        let Mask { biomes, slope, height, above_sea, maps, patch } = self.mask()?;
        let near = named_values::<Vector2>("near", &self.near, limits::NEAR_DISTANCE)?;
        Ok(Rule {
            near: near.into_iter().map(|(name, range)| (name, [range.x, range.y])).collect(),
            scale_map: self.scale_map.to_string(),
            tint_map: self.tint_map.to_string(),
            floats: self.floats,
            key: self.key as u32,
            generation: self.generation as u32,
            is_key_permanent: !self.is_key_from_order,
            name: self.name.to_string(),
            identities,
            variants,
            chance: self.chance as f32,
            biomes,
            slope,
            height,
            above_sea,
            maps,
            patch,
            scale: [self.scale_min as f32, self.scale_max as f32],
            tilt_degrees: self.tilt as f32,
            tip: self.tip as f32,
            sink: self.sink as f32,
            tints: [self.tint_from, self.tint_to].map(convert::rgb),
            meat: self.meat as f32,
            announced: self.announced,
            announce_radius: self.announce_radius as f32,
            remains: self.remains.to_string(),
            regrow_time: self.regrow_time,
            grows_on: self.grows_on.to_string(),
            climb: self.climb as f32,
            steepest: self.slope_max as f32,
            stance: [None, Some(Stance::Plumb), Some(Stance::Lying)][self.stance as usize],
            view_distance: if self.visible {
                (self.view_distance > 0.0).then_some(self.view_distance as f32)
            } else {
                Some(0.0)
            },
            material: self.material_override.as_ref().map(|own| material_override(own, watch)),
        })
    }
}

impl Keyed for StrewnRule {
    const LAST_KEY: i64 = limits::RULE_KEY.max as i64;

    fn key(&self) -> i64 {
        self.key
    }

    fn give_key(&mut self, key: i64) {
        (self.key, self.is_key_from_order) = (key, true);
    }
}
