//! `StrewnRule`.

use godot::prelude::*;
use strewn_geometry::{Limit, Stance};
use strewn_scatter::limits;
use strewn_scatter::rules::{Band, Patch, Rule};

use super::recipe::{RECIPE_CLASSES, RecipeSource};
use super::variant_identity::variant_identity;
use super::{Keyed, Watch, elements};
use crate::convert;
use crate::properties::{OneOf, named_values, setters};
use crate::untyped_properties::{List, Table};

/// One kind of piece, and where it grows.
///
/// Its weight at a site is `chance` times each condition, and it claims the site with that probability. Where several
/// rules claim a site, heavier ones win more often. Soft edges lie inside their ranges.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnRule {
    /// What queries and messages call its pieces. Renaming moves nothing.
    #[export]
    #[var(set = set_rule_name, get = get_rule_name)]
    name: GString,

    /// Picks its sites, and is unique in its layer. At 0, the next free key is given when the rule is added to a
    /// `StrewnLayer`. Set it in rules that a script makes, so that an update which reorders them moves no piece.
    #[export(range = (0.0, 1e9, 1.0, hide_slider))]
    #[var(set)]
    key: i64,

    /// One more than its layer's `removed_rule_count` when the layer gave it its key.
    /// Saves tell it by this from a deleted rule with that key.
    #[var(set, usage_flags = [STORAGE])]
    generation: i64,

    /// Recipes, such as `StrewnRock`. Each piece is one of them, all equally likely. Each costs draw calls.
    #[var(set, hint = TYPE_STRING, hint_string = &format!("24/17:{RECIPE_CLASSES}"), usage_flags = [DEFAULT])]
    variants: List,

    /// The share of sites that it claims where every condition holds.
    #[export(range = (0.0, 1.0, 0.0001))]
    #[var(set)]
    #[init(val = 0.5)]
    chance: f64,

    /// It grows in any of these biomes of the terrain. Empty is anywhere.
    #[export]
    #[var(set)]
    biomes: PackedStringArray,

    /// For each named map of the terrain, the range of values that it needs, as a Vector2 from 0 to 1.
    #[var(set, hint = TYPE_STRING, hint_string = "4:;5:", usage_flags = [DEFAULT])]
    maps: Table,

    /// The width of the soft edge on each range in `maps`.
    #[export(range = (0.0, 1.0, 0.001))]
    #[var(set)]
    #[init(val = 0.1)]
    map_softness: f64,

    /// The gentlest slope that it grows on.
    #[export_group(name = "Slope", prefix = "slope_")]
    #[export(range = (0.0, 90.0, 0.1, degrees))]
    #[var(set)]
    slope_min: f64,

    /// The steepest slope that it grows on.
    #[export(range = (0.0, 90.0, 0.1, degrees))]
    #[var(set)]
    #[init(val = 90.0)]
    slope_max: f64,

    /// The width of the soft edge at each end of the slopes.
    #[export(range = (0.0, 90.0, 0.1, degrees))]
    #[var(set)]
    #[init(val = 5.0)]
    slope_softness: f64,

    /// The lowest ground that it grows on.
    #[export_group(name = "Height", prefix = "height_")]
    #[export(range = (-100_000.0, 100_000.0, 0.01, hide_slider, suffix = "m"))]
    #[var(set)]
    #[init(val = limits::HEIGHT.min)]
    height_min: f64,

    /// The highest ground that it grows on.
    #[export(range = (-100_000.0, 100_000.0, 0.01, hide_slider, suffix = "m"))]
    #[var(set)]
    #[init(val = limits::HEIGHT.max)]
    height_max: f64,

    /// The width of the soft edge at each end of the heights.
    #[export(range = (0.0, 10_000.0, 0.01, exp, suffix = "m"))]
    #[var(set)]
    #[init(val = 5.0)]
    height_softness: f64,

    /// The share of the ground that its patches of noise cover. At 1 it ignores patches.
    #[export_group(name = "Patches", prefix = "patch_")]
    #[export(range = (0.0, 1.0, 0.001))]
    #[var(set)]
    #[init(val = 1.0)]
    patch_cover: f64,

    /// About how wide a patch and the gap beside it are together.
    #[export(range = (1.0, 100_000.0, 0.1, exp, suffix = "m"))]
    #[var(set)]
    #[init(val = 60.0)]
    patch_size: f64,

    /// The share of the ground that is the soft edge of a patch.
    #[export(range = (0.0, 1.0, 0.001))]
    #[var(set)]
    #[init(val = 0.2)]
    patch_softness: f64,

    /// Rules with the same seed and size share their patches, in any layer. That puts undergrowth under groves.
    #[export]
    #[var(set)]
    patch_seed: i64,

    /// Keeps to the ground between the patches instead. That puts flowers in clearings.
    #[export]
    #[var(set)]
    patch_inverted: bool,

    /// The least scale of a piece.
    #[export_group(name = "Look")]
    #[export(range = (0.01, 100.0, 0.01, exp))]
    #[var(set)]
    #[init(val = 0.8)]
    scale_min: f64,

    /// The greatest scale of a piece.
    #[export(range = (0.01, 100.0, 0.01, exp))]
    #[var(set)]
    #[init(val = 1.2)]
    scale_max: f64,

    /// How pieces meet a slope: one of the `STANCE_` constants.
    #[export(enum = (Auto, Plumb, Lying))]
    #[var(set)]
    stance: i64,

    /// The most that a piece leans, in any direction, on top of its stance.
    #[export(range = (0.0, 45.0, 0.1, degrees))]
    #[var(set)]
    #[init(val = 3.0)]
    tilt: f64,

    /// The share of its pieces that are tipped onto another face, so that one boulder passes for six. Only boulders
    /// and litter can be. One on its side keeps others further off.
    #[export(range = (0.0, 1.0, 0.001))]
    #[var(set)]
    tip: f64,

    /// The most that a piece is sunk, as a share of how far its recipe allows.
    #[export(range = (0.0, 1.0, 0.001))]
    #[var(set)]
    #[init(val = 0.5)]
    sink: f64,

    /// Each piece's colours are multiplied by a tint between this and `tint_to`.
    #[export(color_no_alpha)]
    #[var(set)]
    #[init(val = Color::WHITE)]
    tint_from: Color,

    /// The other end of the tints.
    #[export(color_no_alpha)]
    #[var(set)]
    #[init(val = Color::WHITE)]
    tint_to: Color,

    /// The stage that its plants reach where the terrain's `meat` map is full. Up to 1 they are only stained, which
    /// costs nothing. Stages 2 and 3 are other meshes, and cost draw calls. It moves nothing.
    #[export(range = (0.0, 3.0, 0.01))]
    #[var(set)]
    #[init(val = 3.0)]
    meat: f64,

    /// Whether the scatter emits `piece_neared` and `piece_left` for its pieces, so that a game can attach scenes.
    #[export]
    #[var(set)]
    announced: bool,

    /// Where its pieces have eased out, if that is nearer than their layer's distance. 0 is the layer's.
    #[export(range = (0.0, 16_384.0, 1.0, exp, suffix = "m"))]
    #[var(set)]
    view_distance: f64,

    /// Its layer has given it its key in this run, and it has not been renamed since.
    is_key_from_order: bool,
    base: Base<Resource>,
}

setters! {
    impl StrewnRule {
        set_rule_name(name: GString);
        set_key(key: i64) in limits::RULE_KEY;
        set_generation(generation: i64) in Limit::new(0.0, u32::MAX.into());
        set_variants(variants: List);
        set_chance(chance: f64) in limits::UNIT;
        set_biomes(biomes: PackedStringArray);
        set_maps(maps: Table);
        set_map_softness(map_softness: f64) in limits::UNIT;
        set_slope_min(slope_min: f64) in limits::SLOPE;
        set_slope_max(slope_max: f64) in limits::SLOPE;
        set_slope_softness(slope_softness: f64) in limits::SLOPE;
        set_height_min(height_min: f64) in limits::HEIGHT;
        set_height_max(height_max: f64) in limits::HEIGHT;
        set_height_softness(height_softness: f64) in limits::HEIGHT_SOFTNESS;
        set_patch_cover(patch_cover: f64) in limits::UNIT;
        set_patch_size(patch_size: f64) in limits::PATCH_SIZE;
        set_patch_softness(patch_softness: f64) in limits::UNIT;
        set_patch_seed(patch_seed: i64);
        set_patch_inverted(patch_inverted: bool);
        set_scale_min(scale_min: f64) in limits::SCALE;
        set_scale_max(scale_max: f64) in limits::SCALE;
        set_stance(stance: i64) in OneOf(&["auto", "plumb", "lying"]);
        set_tilt(tilt: f64) in limits::TILT;
        set_tip(tip: f64) in limits::UNIT;
        set_sink(sink: f64) in limits::UNIT;
        set_tint_from(tint_from: Color) in limits::TINT;
        set_tint_to(tint_to: Color) in limits::TINT;
        set_meat(meat: f64) in limits::MEAT;
        set_announced(announced: bool);
        set_view_distance(view_distance: f64) in limits::VIEW_DISTANCE;
    }

    /// Each variant stands as its recipe says.
    #[constant]
    const STANCE_AUTO: i64 = 0;
    /// Upright, like a tree.
    #[constant]
    const STANCE_PLUMB: i64 = 1;
    /// Along the slope, like a boulder.
    #[constant]
    const STANCE_LYING: i64 = 2;

    // Resource already has a get_name.
    #[func]
    pub(super) fn get_rule_name(&self) -> GString {
        self.name.clone()
    }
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
        super::announce_edit(&mut self.base_mut(), &name);
    }

    pub(super) fn read(&self, watch: &mut Watch) -> Result<Rule, String> {
        let recipes: Vec<DynGd<Resource, dyn RecipeSource>> =
            elements("variants", &self.variants, "a recipe, such as a StrewnRock")?;
        recipes.iter().for_each(|recipe| watch.add(recipe));
        let variants = recipes.iter().enumerate().map(|(index, recipe)| {
            recipe.dyn_bind().piece(watch).map_err(|error| format!("variants[{index}]: {error}"))
        });
        let variants: Vec<_> = variants.collect::<Result<_, _>>()?;
        let identities =
            recipes.iter().zip(&variants).map(|(recipe, piece)| variant_identity(recipe, &piece.footprint));
        let maps = named_values::<Vector2>("maps", &self.maps, limits::UNIT)?.into_iter().map(|(name, range)| {
            if range.x > range.y {
                return Err(format!(
                    "maps[\"{name}\"] is {range}: its x is the least value, and cannot be above its y"
                ));
            }
            Ok((name, Band::within(limits::UNIT, range.x.into(), range.y.into(), self.map_softness)))
        });
        Ok(Rule {
            key: self.key as u32,
            generation: self.generation as u32,
            is_key_permanent: !self.is_key_from_order,
            name: self.name.to_string(),
            identities: identities.collect(),
            variants,
            chance: self.chance as f32,
            biomes: self.biomes.as_slice().iter().filter(|name| !name.is_empty()).map(GString::to_string).collect(),
            slope: Band::within(limits::SLOPE, self.slope_min, self.slope_max, self.slope_softness),
            height: Band::within(limits::HEIGHT, self.height_min, self.height_max, self.height_softness),
            maps: maps.collect::<Result<_, _>>()?,
            patch: (self.patch_cover < 1.0).then_some(Patch {
                seed: self.patch_seed as u64,
                size: self.patch_size,
                cover: self.patch_cover as f32,
                softness: self.patch_softness as f32,
                inverted: self.patch_inverted,
            }),
            scale: [self.scale_min as f32, self.scale_max as f32],
            tilt_degrees: self.tilt as f32,
            tip: self.tip as f32,
            sink: self.sink as f32,
            tints: [self.tint_from, self.tint_to].map(convert::rgb),
            meat: self.meat as f32,
            announced: self.announced,
            stance: [None, Some(Stance::Plumb), Some(Stance::Lying)][self.stance as usize],
            view_distance: (self.view_distance > 0.0).then_some(self.view_distance as f32),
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
