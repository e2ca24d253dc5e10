//! `StrewnSpecies`.

use godot::prelude::*;
use strewn_geometry::LeafCycle;
use strewn_geometry::names::{self, names_of};
use strewn_kits::plant::picture::{Row, TILES, Tile};
use strewn_kits::plant::{Habit, Species, limits, shipped};
use strewn_macros::properties;

use crate::properties::enum_hint;

/// A kind of plant of your own, for `StrewnPlant.custom_species`. A new one is the broad tree.
///
/// Each habit reads only the numbers that mean something to it.
#[properties(core = Species)]
#[derive(GodotClass)]
#[class(tool, base = Resource)]
pub struct StrewnSpecies {
    /// Setting this to the name of a shipped species replaces every number with that species'. It is not stored.
    #[var(set, get, hint = ENUM_SUGGESTION, hint_string = &enum_hint(names_of(shipped())), usage_flags = [EDITOR])]
    copy_from: PhantomVar<GString>,

    /// How it is built: a `crown` of limbs, a conifer's `whorls`, `fronds` from one point, a `tuft` of upright cards, a
    /// `hedge`, a `stump`, a `log`, mushroom `caps`, a `cactus`, a `mat` of cards, or a `litter` of sticks.
    #[property(names = names_of(Habit::NAMED))]
    habit: GString,

    /// Its width, its height above the ground, and its depth, in metres.
    #[property(range = limits::SIZE, step = 0.01, suffix = "m")]
    size: Vector3,

    /// The most triangles in each level, finest first.
    #[property(range = limits::BUDGET, step = 1.0)]
    budgets: Vector4i,

    /// Whether it stops a walker. Only a single trunk, a stump or a log can.
    #[property]
    blocks: bool,

    /// The share of its height by which its top moves in a full wind.
    #[property(range = limits::FLEX, step = 0.001)]
    flex: f64,

    /// How many trunks, mushrooms, columns or sticks it has.
    #[export_group(name = "Wood")]
    #[property(range = limits::STEMS)]
    stems: i64,

    /// A trunk's radius, as a share of the height.
    #[property(range = limits::GIRTH, step = 0.001)]
    girth: f64,

    /// The share of its height that is bare trunk.
    #[property(range = limits::BOLE, step = 0.01)]
    bole: f64,

    /// How far it leans. At 1 its top is up to a quarter of its width aside.
    #[property(range = limits::UNIT, step = 0.01)]
    lean: f64,

    /// How far up the crown the trunk runs before it forks.
    #[property(range = limits::UNIT, step = 0.01)]
    leader: f64,

    /// How far up the crown it is widest.
    #[property(range = limits::UNIT, step = 0.01)]
    widest: f64,

    /// 0 is a pointed top, and 1 has round shoulders. With the `caps` habit, 0 makes shelf fungus.
    #[property(range = limits::UNIT, step = 0.01)]
    fullness: f64,

    /// 0 is a smooth outline, and 1 is ragged, with gaps.
    #[property(range = limits::UNIT, step = 0.01)]
    unevenness: f64,

    /// How crooked its wood is.
    #[property(range = limits::UNIT, step = 0.01)]
    wander: f64,

    /// 0 is limbs or fronds that start level, and 1 is those that start upright.
    #[property(range = limits::UNIT, step = 0.01)]
    rise: f64,

    /// How far they then bend down.
    #[property(range = limits::UNIT, step = 0.01)]
    droop: f64,

    /// The row of the picture that its wood shows.
    #[property(names = names_of(Row::NAMED))]
    bark: GString,

    /// Multiplies its wood's colour.
    #[property(check = limits::UNIT, hint = COLOR_NO_ALPHA)]
    bark_tint: Color,

    /// The tile that its cards show.
    #[export_group(name = "Leaves")]
    #[property(names = names_of(Tile::NAMED))]
    leaves: GString,

    /// The tile that stands in for many cards, inside the crown and at a distance. With none, far levels keep cards.
    #[property(names = ["none"].into_iter().chain(names_of(Tile::NAMED).take(TILES)))]
    mass: GString,

    /// How many cards it has, at its own budget.
    #[property(range = limits::CARDS)]
    cards: i64,

    /// A card's length. At 1, the cards of a crown would just cover it if they were square and solid.
    #[property(range = limits::CARD_SIZE, step = 0.01)]
    card_size: f64,

    /// A card's width, as a share of its length.
    #[property(range = limits::CARD_SIZE, step = 0.01)]
    card_width: f64,

    /// The share of each limb, from its tip, that bears cards.
    #[property(range = limits::UNIT, step = 0.01)]
    leafy: f64,

    /// 0 is cards that reach up and out, and 1 is cards that arch over and hang.
    #[property(range = limits::UNIT, step = 0.01)]
    hang: f64,

    /// Multiplies its leaves' colour, in sRGB. The picture's leaves are as bright as new growth.
    #[property(check = limits::UNIT, hint = COLOR_NO_ALPHA)]
    leaf_tint: Color,

    /// What a `StrewnSeason` does to its leaves. They stay (`evergreen`), fall (`deciduous`), wilt (`herb`) or turn to straw (`grass`).
    /// A `flower` is there only in its `months`, and a `flowering_shrub` has its flowers only then. With `auto`, that goes by its `leaves`.
    #[export_group(name = "Seasons")]
    #[property(names = ["auto"].into_iter().chain(names_of(LeafCycle::NAMED)))]
    leaf_cycle: GString,

    /// The colour that its leaves turn.
    #[property(check = limits::UNIT, hint = COLOR_NO_ALPHA)]
    autumn_color: Color,

    /// The colour of its blossom, or black for none.
    #[property(check = limits::UNIT, hint = COLOR_NO_ALPHA)]
    blossom_color: Color,

    /// The first and the last month of its blossom or its flowers, from 1 to 12. A 0 is the usual one.
    #[property(range = limits::MONTH, step = 1.0)]
    months: Vector2i,

    base: Base<Resource>,
}

#[godot_api]
impl IResource for StrewnSpecies {
    fn init(base: Base<Resource>) -> Self {
        Self::from_core(base, &Species::default())
    }
}

#[godot_api]
impl StrewnSpecies {
    #[func]
    fn get_copy_from(&self) -> GString {
        GString::new()
    }

    #[func]
    fn set_copy_from(&mut self, name: GString) {
        match names::find("copy_from", &name.to_string(), shipped()) {
            Ok(species) => {
                self.copy_core(&species);
                self.base_mut().emit_changed();
            }
            Err(_) if name.is_empty() => {}
            Err(error) => godot_error!("StrewnSpecies: {error}."),
        }
    }
}
