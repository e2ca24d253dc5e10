//! `StrewnSpecies`.

use glam::{IVec4, UVec4};
use godot::prelude::*;
use strewn_geometry::names::{self, UnknownName};
use strewn_kits::plant::picture::{Row, Tile};
use strewn_kits::plant::{Habit, SPECIES, Species, limits};

use crate::convert::{self, widened};
use crate::properties::{Passes, known, setters};

/// A kind of plant of your own, for `StrewnPlant.custom_species`. A new one is the broad tree.
///
/// Each habit reads only the numbers that mean something to it.
#[derive(GodotClass)]
#[class(tool, base = Resource)]
pub struct StrewnSpecies {
    /// Setting this to the name of a shipped species replaces every number with that species'. It is not stored.
    #[var(set, get, hint = ENUM_SUGGESTION, hint_string = &listed(SPECIES), usage_flags = [EDITOR])]
    copy_from: PhantomVar<GString>,

    /// How it is built: a `crown` of limbs, a conifer's `whorls`, `fronds` from one point, a `tuft` of upright cards, a
    /// `hedge`, a `stump`, a `log`, or mushroom `caps`.
    #[var(set, hint = ENUM, hint_string = &listed(Habit::NAMED), usage_flags = [DEFAULT])]
    habit: GString,

    /// Its width, its height above the ground, and its depth, in metres.
    #[var(set, hint = RANGE, hint_string = "0.05,80,0.01,suffix:m", usage_flags = [DEFAULT])]
    size: Vector3,

    /// The most triangles in each level, finest first.
    #[var(set, hint = RANGE, hint_string = "10,20000,1", usage_flags = [DEFAULT])]
    budgets: Vector4i,

    /// Whether it stops a walker. Only a single trunk, a stump or a log can.
    #[export]
    #[var(set)]
    blocks: bool,

    /// The share of its height by which its top moves in a full wind.
    #[export(range = (0.0, 0.5, 0.001))]
    #[var(set)]
    flex: f64,

    /// How many trunks or mushrooms it has.
    #[export_group(name = "Wood")]
    #[export(range = (1.0, 16.0))]
    #[var(set)]
    stems: i64,

    /// A trunk's radius, as a share of the height.
    #[export(range = (0.002, 0.2, 0.001))]
    #[var(set)]
    girth: f64,

    /// The share of its height that is bare trunk.
    #[export(range = (0.0, 0.9, 0.01))]
    #[var(set)]
    bole: f64,

    /// How far it leans. At 1 its top is up to a quarter of its width aside.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    lean: f64,

    /// How far up the crown the trunk runs before it forks.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    leader: f64,

    /// How far up the crown it is widest.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    widest: f64,

    /// 0 is a pointed top, and 1 has round shoulders.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    fullness: f64,

    /// 0 is a smooth outline, and 1 is ragged, with gaps.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    unevenness: f64,

    /// How crooked its wood is.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    wander: f64,

    /// 0 is limbs or fronds that start level, and 1 is those that start upright.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    rise: f64,

    /// How far they then bend down.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    droop: f64,

    /// The row of the picture that its wood shows.
    #[var(set, hint = ENUM, hint_string = &listed(Row::NAMED), usage_flags = [DEFAULT])]
    bark: GString,

    /// Multiplies its wood's colour.
    #[export(color_no_alpha)]
    #[var(set)]
    bark_tint: Color,

    /// The tile that its cards show.
    #[export_group(name = "Leaves")]
    #[var(set, hint = ENUM, hint_string = &listed(Tile::NAMED), usage_flags = [DEFAULT])]
    leaves: GString,

    /// The tile that stands in for many cards, inside the crown and at a distance. With none, far levels keep cards.
    #[var(set, hint = ENUM, hint_string = &listed(masses()), usage_flags = [DEFAULT])]
    mass: GString,

    /// How many cards it has, at its own budget.
    #[export(range = (0.0, 5000.0))]
    #[var(set)]
    cards: i64,

    /// A card's length. At 1, the cards of a crown would just cover it if they were square and solid.
    #[export(range = (0.1, 4.0, 0.01))]
    #[var(set)]
    card_size: f64,

    /// A card's width, as a share of its length.
    #[export(range = (0.1, 4.0, 0.01))]
    #[var(set)]
    card_width: f64,

    /// The share of each limb, from its tip, that bears cards.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    leafy: f64,

    /// 0 is cards that reach up and out, and 1 is cards that arch over and hang.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    hang: f64,

    /// Multiplies its leaves' colour, in sRGB. The picture's leaves are as bright as new growth.
    #[export(color_no_alpha)]
    #[var(set)]
    leaf_tint: Color,

    base: Base<Resource>,
}

fn masses() -> impl Iterator<Item = (&'static str, Option<Tile>)> {
    [("none", None)].into_iter().chain(Tile::NAMED.map(|(name, tile)| (name, Some(tile))))
}

fn listed<T>(choices: impl IntoIterator<Item = (&'static str, T)>) -> String {
    choices.into_iter().map(|(name, _)| name).collect::<Vec<_>>().join(",")
}

fn find<T>(
    field: &str,
    name: &GString,
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> Result<T, UnknownName> {
    names::find(field, &name.to_string(), choices)
}

fn name_of<T: PartialEq>(value: T, choices: impl IntoIterator<Item = (&'static str, T)>) -> GString {
    choices.into_iter().find(|(_, choice)| *choice == value).map_or("", |(name, _)| name).into()
}

#[godot_api]
impl IResource for StrewnSpecies {
    fn init(base: Base<Resource>) -> Self {
        let mut species = Self {
            copy_from: PhantomVar::default(),
            habit: Default::default(),
            size: Default::default(),
            budgets: Default::default(),
            blocks: Default::default(),
            flex: Default::default(),
            stems: Default::default(),
            girth: Default::default(),
            bole: Default::default(),
            lean: Default::default(),
            leader: Default::default(),
            widest: Default::default(),
            fullness: Default::default(),
            unevenness: Default::default(),
            wander: Default::default(),
            rise: Default::default(),
            droop: Default::default(),
            bark: Default::default(),
            bark_tint: Default::default(),
            leaves: Default::default(),
            mass: Default::default(),
            cards: Default::default(),
            card_size: Default::default(),
            card_width: Default::default(),
            leafy: Default::default(),
            hang: Default::default(),
            leaf_tint: Default::default(),
            base,
        };
        species.fill(&Species::default());
        species
    }
}

setters! {
    impl StrewnSpecies {
        set_habit(habit: GString) in Passes(|name: &GString| known(find("habit", name, Habit::NAMED)));
        set_size(size: Vector3) in limits::SIZE;
        set_budgets(budgets: Vector4i) in limits::BUDGET;
        set_blocks(blocks: bool);
        set_flex(flex: f64) in limits::FLEX;
        set_stems(stems: i64) in limits::STEMS;
        set_girth(girth: f64) in limits::GIRTH;
        set_bole(bole: f64) in limits::BOLE;
        set_lean(lean: f64) in limits::UNIT;
        set_leader(leader: f64) in limits::UNIT;
        set_widest(widest: f64) in limits::UNIT;
        set_fullness(fullness: f64) in limits::UNIT;
        set_unevenness(unevenness: f64) in limits::UNIT;
        set_wander(wander: f64) in limits::UNIT;
        set_rise(rise: f64) in limits::UNIT;
        set_droop(droop: f64) in limits::UNIT;
        set_bark(bark: GString) in Passes(|name: &GString| known(find("bark", name, Row::NAMED)));
        set_bark_tint(bark_tint: Color) in limits::UNIT;
        set_leaves(leaves: GString) in Passes(|name: &GString| known(find("leaves", name, Tile::NAMED)));
        set_mass(mass: GString) in Passes(|name: &GString| known(find("mass", name, masses())));
        set_cards(cards: i64) in limits::CARDS;
        set_card_size(card_size: f64) in limits::CARD_SIZE;
        set_card_width(card_width: f64) in limits::CARD_SIZE;
        set_leafy(leafy: f64) in limits::UNIT;
        set_hang(hang: f64) in limits::UNIT;
        set_leaf_tint(leaf_tint: Color) in limits::UNIT;
    }

    #[func]
    fn get_copy_from(&self) -> GString {
        GString::new()
    }

    #[func]
    fn set_copy_from(&mut self, name: GString) {
        match find("copy_from", &name, SPECIES) {
            Ok(species) => {
                self.fill(&species);
                self.edited("copy_from");
            }
            Err(_) if name.is_empty() => {}
            Err(error) => godot_error!("StrewnSpecies: {error}."),
        }
    }
}

impl StrewnSpecies {
    fn edited(&mut self, _property: &str) {
        self.base_mut().emit_changed();
    }

    fn fill(&mut self, species: &Species) {
        self.habit = name_of(species.habit, Habit::NAMED);
        self.size = convert::vector3(species.size.into());
        self.budgets = Vector4i::from_tuple(UVec4::from(species.budgets).as_ivec4().into());
        self.blocks = species.blocks;
        self.stems = species.stems.into();
        self.cards = species.cards.into();
        self.bark = name_of(species.bark, Row::NAMED);
        self.leaves = name_of(species.leaves, Tile::NAMED);
        self.mass = name_of(species.mass, masses());
        [self.bark_tint, self.leaf_tint] =
            [species.bark_tint, species.leaf_tint].map(|[r, g, b]| Color::from_rgb(r, g, b));
        self.flex = widened(species.flex);
        self.girth = widened(species.girth);
        self.bole = widened(species.bole);
        self.lean = widened(species.lean);
        self.leader = widened(species.leader);
        self.widest = widened(species.widest);
        self.fullness = widened(species.fullness);
        self.unevenness = widened(species.unevenness);
        self.wander = widened(species.wander);
        self.rise = widened(species.rise);
        self.droop = widened(species.droop);
        self.card_size = widened(species.card_size);
        self.card_width = widened(species.card_width);
        self.leafy = widened(species.leafy);
        self.hang = widened(species.hang);
    }

    pub(super) fn read(&self) -> Result<Species, UnknownName> {
        Ok(Species {
            habit: find("habit", &self.habit, Habit::NAMED)?,
            size: convert::vec3(self.size).into(),
            budgets: IVec4::from(self.budgets.to_tuple()).as_uvec4().into(),
            blocks: self.blocks,
            stems: self.stems as u32,
            cards: self.cards as u32,
            bark: find("bark", &self.bark, Row::NAMED)?,
            leaves: find("leaves", &self.leaves, Tile::NAMED)?,
            mass: find("mass", &self.mass, masses())?,
            bark_tint: convert::rgb(self.bark_tint).into(),
            leaf_tint: convert::rgb(self.leaf_tint).into(),
            flex: self.flex as f32,
            girth: self.girth as f32,
            bole: self.bole as f32,
            lean: self.lean as f32,
            leader: self.leader as f32,
            widest: self.widest as f32,
            fullness: self.fullness as f32,
            unevenness: self.unevenness as f32,
            wander: self.wander as f32,
            rise: self.rise as f32,
            droop: self.droop as f32,
            card_size: self.card_size as f32,
            card_width: self.card_width as f32,
            leafy: self.leafy as f32,
            hang: self.hang as f32,
        })
    }
}
