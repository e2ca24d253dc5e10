//! A style of wall, which is data: the files in `rust/kits/walls`, or a user's own.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strewn_geometry::Limit;
use strewn_geometry::names::{self, UnknownName};

use crate::assembly::{self, Biome, Hex, Library, Palette, Part, PartError, Scope};

/// How many each style has.
pub const TIERS: usize = 3;
const METRES: Limit = Limit::new(0.05, 20.0);

macro_rules! styles {
    ($($name:literal),+) => {
        [$(($name, include_str!(concat!("../../walls/", $name, ".json")))),+]
    };
}

const SHIPPED: [(&str, &str); 9] =
    styles!("dwarf", "human", "high_elf", "wood_elf", "dark_elf", "orc", "goblin", "lizard", "undead");

/// What a wall is made of at one tier. Whatever is left out is as it was at the tier before.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tier {
    /// That of its collision, in metres.
    pub height: Option<f32>,
    /// From face to face, for its collision and its ornaments.
    pub thickness: Option<f32>,
    /// The same for its pier.
    pub pier_width: Option<f32>,
    /// Where ornaments hang from.
    pub ornament_height: Option<f32>,
    /// What runs all along it, from X = -1 to 1. An arm has it squeezed into half a tile.
    pub body: Option<Vec<Part>>,
    /// What each half of a tile has, from X = 0 to 1, such as stakes or a merlon.
    pub trim: Option<Vec<Part>>,
    /// What a straight tile has in its middle, unless it has an ornament.
    pub middle: Option<Vec<Part>>,
    /// What stands in the middle of every other tile.
    pub pier: Option<Vec<Part>>,
    /// What stands round a gate's doorway, which is from X = -2 to 2.
    pub frame: Option<Vec<Part>>,
    /// One of a gate's two leaves, from its hinge at X = 0 to 2.
    pub leaf: Option<Vec<Part>>,
    /// An ornament. Each hangs from the origin, on a face that looks along +Z.
    pub banner: Option<Vec<Part>>,
    /// An ornament.
    pub lantern: Option<Vec<Part>>,
    /// An ornament.
    pub plaque: Option<Vec<Part>>,
}

/// One people's walls.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Style {
    /// Colours in place of the temperate biome's.
    pub palette: BTreeMap<String, Hex>,
    /// Lists of parts that its tiers can use.
    pub assemblies: Library,
    /// From one to three.
    pub tiers: Vec<Tier>,
}

impl Style {
    /// The shipped ones.
    pub fn all() -> &'static [(&'static str, Arc<Self>)] {
        static ALL: LazyLock<Vec<(&str, Arc<Style>)>> = LazyLock::new(|| {
            let read = |text| serde_json::from_str::<Style>(text).map(Arc::new);
            SHIPPED.map(|(name, text)| (name, read(text).unwrap_or_else(|error| panic!("{name}: {error}")))).into()
        });
        &ALL
    }

    /// The shipped one with that name.
    pub fn named(name: &str) -> Result<Arc<Self>, UnknownName> {
        names::find("style", name, Self::all().iter().map(|(name, style)| (*name, style))).cloned()
    }

    /// The JSON of a shipped one.
    pub fn source(name: &str) -> Result<&'static str, UnknownName> {
        names::find("style", name, SHIPPED)
    }

    /// Its colours.
    pub fn colors(&self) -> Result<Palette, UnknownName> {
        Biome::all()[0].palette.with(&self.palette)
    }

    /// What the last tier to give it, up to that one, has in a `field`.
    pub(super) fn at<T>(&self, tier: u8, field: fn(&Tier) -> &Option<T>) -> Option<&T> {
        self.tiers.iter().take(tier.into()).rev().find_map(|own| field(own).as_ref())
    }

    pub(super) fn scope(&self) -> Scope<'_> {
        Scope { own: Some(&self.assemblies), ..Scope::shipped() }
    }

    /// Refuses what is wrong with it for any seed.
    pub fn check(&self) -> Result<(), PartError> {
        let refuse = |path: &str, problem: String| PartError { path: path.into(), problem };
        self.colors().map_err(|error| refuse("palette", error.to_string()))?;
        if !(1..=TIERS).contains(&self.tiers.len()) {
            return Err(refuse("tiers", format!("there are {}, and must be from 1 to {TIERS}", self.tiers.len())));
        }
        for (index, own) in self.tiers.iter().enumerate() {
            let sizes = [own.height, own.thickness, own.pier_width, own.ornament_height];
            for (name, size) in ["height", "thickness", "pier_width", "ornament_height"].into_iter().zip(sizes) {
                let missing = (index == 0).then(|| format!("{name} must be given in the first tier"));
                let problem =
                    size.map_or(missing, |size| METRES.check_single(name, size).err().map(|own| own.to_string()));
                problem.map_or(Ok(()), |problem| Err(refuse(&format!("tiers[{index}]"), problem)))?;
            }
            let lists = [
                &own.body,
                &own.trim,
                &own.middle,
                &own.pier,
                &own.frame,
                &own.leaf,
                &own.banner,
                &own.lantern,
                &own.plaque,
            ];
            let names = ["body", "trim", "middle", "pier", "frame", "leaf", "banner", "lantern", "plaque"];
            for (name, parts) in names.into_iter().zip(lists) {
                let named = |error: PartError| {
                    refuse(&error.path.replacen("parts", &format!("tiers[{index}].{name}"), 1), error.problem)
                };
                assembly::check(parts.as_deref().unwrap_or_default(), self.scope()).map_err(named)?;
            }
        }
        Ok(())
    }
}
