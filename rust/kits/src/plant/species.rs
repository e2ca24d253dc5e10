//! A species: how one kind of plant grows, and how it looks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use strewn_geometry::{LeafCycle, Seasons};

use super::picture::{Row, Tile};
use super::{PlantError, limits};

/// How a species is built.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Habit {
    /// Limbs that grow to fill a crown: a broadleaf tree or a shrub.
    Crown,
    /// One leader with tiers of boughs: a conifer.
    Whorls,
    /// Arching fronds from one point, on a trunk if it has a bole: a palm or a fern.
    Fronds,
    /// Upright cards over a patch of ground: grass or flowers.
    Tuft,
    /// A clipped box of leaves.
    Hedge,
    /// A sawn trunk with its roots.
    Stump,
    /// A trunk that lies along X.
    Log,
    /// A troop of mushrooms.
    Caps,
    /// Ribbed columns: one with arms if it has a bole, or else a clump.
    Cactus,
    /// Cards that lie on the ground or on water: ivy, lily pads or fallen leaves.
    Mat,
    /// Sticks or cones that lie on the ground.
    Litter,
}

impl Habit {
    /// Each with its name.
    pub const NAMED: [(&str, Self); 11] = [
        ("crown", Self::Crown),
        ("whorls", Self::Whorls),
        ("fronds", Self::Fronds),
        ("tuft", Self::Tuft),
        ("hedge", Self::Hedge),
        ("stump", Self::Stump),
        ("log", Self::Log),
        ("caps", Self::Caps),
        ("cactus", Self::Cactus),
        ("mat", Self::Mat),
        ("litter", Self::Litter),
    ];
}

/// One kind of plant. Each habit reads only the numbers that mean something to it.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(deny_unknown_fields)]
#[schemars(default)]
pub struct Species {
    /// How it is built.
    pub habit: Habit,
    /// Its width, its height above the ground, and its depth, in metres.
    #[schemars(inner(range(min = limits::SIZE.min, max = limits::SIZE.max)))]
    pub size: [f32; 3],
    /// The most triangles in each level, finest first.
    #[schemars(inner(range(min = limits::BUDGET.min, max = limits::BUDGET.max)))]
    pub budgets: [u32; 4],
    /// Whether it stops a walker. Only a single trunk, a stump or a log can.
    pub blocks: bool,
    /// How many trunks, mushrooms, columns or sticks it has.
    #[schemars(range(min = limits::STEMS.min, max = limits::STEMS.max))]
    pub stems: u32,
    /// A trunk's radius, as a share of the height.
    #[schemars(range(min = limits::GIRTH.min, max = limits::GIRTH.max))]
    pub girth: f32,
    /// The share of its height that is bare trunk.
    #[schemars(range(min = limits::BOLE.min, max = limits::BOLE.max))]
    pub bole: f32,
    /// How far it leans. At 1 its top is up to a quarter of its width aside.
    #[schemars(range(min = 0, max = 1))]
    pub lean: f32,
    /// How far up the crown the trunk runs before it forks.
    #[schemars(range(min = 0, max = 1))]
    pub leader: f32,
    /// How far up the crown it is widest.
    #[schemars(range(min = 0, max = 1))]
    pub widest: f32,
    /// 0 is a pointed top, and 1 has round shoulders. With the `caps` habit, 0 makes shelf fungus.
    #[schemars(range(min = 0, max = 1))]
    pub fullness: f32,
    /// 0 is a smooth outline, and 1 is ragged, with gaps.
    #[schemars(range(min = 0, max = 1))]
    pub unevenness: f32,
    /// How crooked its wood is.
    #[schemars(range(min = 0, max = 1))]
    pub wander: f32,
    /// 0 is limbs or fronds that start level, and 1 is those that start upright.
    #[schemars(range(min = 0, max = 1))]
    pub rise: f32,
    /// How far they then bend down.
    #[schemars(range(min = 0, max = 1))]
    pub droop: f32,
    /// The row of the picture that its wood shows.
    pub bark: Row,
    /// The tile that its cards show.
    pub leaves: Tile,
    /// The tile that stands in for many cards, inside the crown and at a distance. With none, far levels keep cards.
    pub mass: Option<Tile>,
    /// How many cards it has, at its own budget.
    #[schemars(range(min = limits::CARDS.min, max = limits::CARDS.max))]
    pub cards: u32,
    /// A card's length. At 1, the cards of a crown would just cover it if they were square and solid.
    #[schemars(range(min = limits::CARD_SIZE.min, max = limits::CARD_SIZE.max))]
    pub card_size: f32,
    /// A card's width, as a share of its length.
    #[schemars(range(min = limits::CARD_SIZE.min, max = limits::CARD_SIZE.max))]
    pub card_width: f32,
    /// The share of each limb, from its tip, that bears cards.
    #[schemars(range(min = 0, max = 1))]
    pub leafy: f32,
    /// 0 is cards that reach up and out, and 1 is cards that arch over and hang.
    #[schemars(range(min = 0, max = 1))]
    pub hang: f32,
    /// Multiplies its leaves' colour, in sRGB. The picture's leaves are as bright as new growth.
    #[schemars(inner(range(min = 0, max = 1)))]
    pub leaf_tint: [f32; 3],
    /// Multiplies its wood's colour.
    #[schemars(inner(range(min = 0, max = 1)))]
    pub bark_tint: [f32; 3],
    /// The share of its height by which its top moves in a full wind.
    #[schemars(range(min = limits::FLEX.min, max = limits::FLEX.max))]
    pub flex: f32,
    /// What becomes of its leaves through the year. With none, that goes by its `leaves`.
    pub leaf_cycle: Option<LeafCycle>,
    /// The colour that its leaves turn, in sRGB.
    #[schemars(inner(range(min = 0, max = 1)))]
    pub autumn_color: [f32; 3],
    /// The colour of its blossom, or black for none.
    #[schemars(inner(range(min = 0, max = 1)))]
    pub blossom_color: [f32; 3],
    /// The first and the last month of its blossom or its flowers, from 1 to 12. A 0 is the usual one.
    #[schemars(inner(range(min = limits::MONTH.min, max = limits::MONTH.max)))]
    pub months: [u32; 2],
}

impl Species {
    /// Refuses the first value that is outside its limit.
    pub fn check(&self) -> Result<(), PlantError> {
        let numbers: [(&str, _, &[f32]); 24] = [
            ("size", limits::SIZE, &self.size),
            ("budgets", limits::BUDGET, &self.budgets.map(|budget| budget as f32)),
            ("stems", limits::STEMS, &[self.stems as f32]),
            ("girth", limits::GIRTH, &[self.girth]),
            ("bole", limits::BOLE, &[self.bole]),
            ("lean", limits::UNIT, &[self.lean]),
            ("leader", limits::UNIT, &[self.leader]),
            ("widest", limits::UNIT, &[self.widest]),
            ("fullness", limits::UNIT, &[self.fullness]),
            ("unevenness", limits::UNIT, &[self.unevenness]),
            ("wander", limits::UNIT, &[self.wander]),
            ("rise", limits::UNIT, &[self.rise]),
            ("droop", limits::UNIT, &[self.droop]),
            ("cards", limits::CARDS, &[self.cards as f32]),
            ("card_size", limits::CARD_SIZE, &[self.card_size]),
            ("card_width", limits::CARD_SIZE, &[self.card_width]),
            ("leafy", limits::UNIT, &[self.leafy]),
            ("hang", limits::UNIT, &[self.hang]),
            ("leaf_tint", limits::UNIT, &self.leaf_tint),
            ("bark_tint", limits::UNIT, &self.bark_tint),
            ("flex", limits::FLEX, &[self.flex]),
            ("autumn_color", limits::UNIT, &self.autumn_color),
            ("blossom_color", limits::UNIT, &self.blossom_color),
            ("months", limits::MONTH, &self.months.map(|month| month as f32)),
        ];
        for (field, limit, values) in numbers {
            values.iter().try_for_each(|&value| limit.check_single(&format!("species.{field}"), value))?;
        }
        self.mass
            .filter(|tile| tile.is_on_second_picture())
            .map_or(Ok(()), |tile| Err(PlantError::Mass(Tile::NAMED[tile as usize].0)))
    }

    /// How it changes through the year.
    pub fn seasons(&self) -> Seasons {
        use Tile::*;
        let usual = match self.leaves {
            _ if self.is_solid() => LeafCycle::Evergreen,
            Broad | Oak | Birch | Poplar | Willow | Hazel | Maple | Beech | Larch => LeafCycle::Deciduous,
            Fern | Bracken | Lily => LeafCycle::Herb,
            Grass | TallGrass | Reed | Sward => LeafCycle::Grass,
            Poppy | Daisy | Lupin => LeafCycle::Flower,
            Blossom | Heather => LeafCycle::FloweringShrub,
            _ => LeafCycle::Evergreen,
        };
        let Self { autumn_color, blossom_color, months, .. } = *self;
        Seasons { cycle: self.leaf_cycle.unwrap_or(usual), autumn_color, blossom_color, months }
    }

    /// Whether its leaves grow on wood.
    pub(super) fn is_woody(&self) -> bool {
        self.has_trunk() || self.habit == Habit::Crown
    }

    /// Whether it is all solids, with no cards.
    pub(super) fn is_solid(&self) -> bool {
        matches!(self.habit, Habit::Stump | Habit::Log | Habit::Caps | Habit::Cactus | Habit::Litter)
    }

    /// Whether its sprays arch over and hang straight down.
    pub(super) fn weeps(&self) -> bool {
        matches!(self.habit, Habit::Crown | Habit::Whorls) && self.hang > 0.7
    }

    /// Whether it stands on one trunk.
    pub(super) fn has_trunk(&self) -> bool {
        match self.habit {
            Habit::Crown => self.stems == 1,
            Habit::Whorls => true,
            Habit::Fronds | Habit::Cactus => self.bole > 0.05,
            _ => false,
        }
    }
}
