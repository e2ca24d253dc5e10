//! What goes where, as plain data. Each number is within its entry in [`crate::limits`].

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use strewn_geometry::{LazyPiece, Limit, OutOfRange, Stance, smoothstep};

use crate::limits;
use crate::pose::Pose;
use crate::variant_identity::VariantIdentity;

/// The version of the placement function. Stored rules record the one that they were written for.
pub const PLACEMENT_VERSION: u32 = 1;

/// A whole table of rules.
#[derive(Clone)]
pub struct Rules {
    /// The clear gap between blocking pieces, edge to edge.
    pub gap: f32,
    /// In any order: rank comes from spacing and key.
    pub layers: Vec<Layer>,
}

/// A lattice of sites, and the rules that compete for them.
#[derive(Clone)]
pub struct Layer {
    /// Permanent, from 1 to 63. It is part of each id.
    pub key: u8,
    /// For people, queries and saves. Placement ignores it.
    pub name: String,
    /// How many rules have been deleted from it.
    pub removed_rules: u32,
    /// Metres between sites.
    pub spacing: f64,
    /// How it is drawn. Placement ignores it.
    pub view: View,
    /// In any order.
    pub rules: Vec<Rule>,
}

/// How a layer is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// Where its last pieces have eased out.
    pub distance: f32,
    /// Where it starts to thin.
    pub thin_distance: f32,
    /// The share of pieces that reach `distance`.
    pub far_share: f32,
    /// How many variants of each rule are drawn at their last level. Zero is all.
    pub far_variants: usize,
    /// Whether its pieces cast shadows.
    pub shadows: bool,
}

/// One row of the table.
#[derive(Clone)]
pub struct Rule {
    /// Unique in its layer. It picks the rule's sites.
    pub key: u32,
    /// One more than its layer's `removed_rules` when the layer gave it its key, which tells it from a deleted rule
    /// that had the same key. It is 0 for a key that the user or Strewn 0.1 gave.
    pub generation: u32,
    /// False if the key comes from the rule's place in a script's list, where an update may put another rule.
    pub is_key_permanent: bool,
    /// For people, queries and saves. Placement ignores it.
    pub name: String,
    /// Equally likely. A rule with none places nothing.
    pub variants: Vec<Arc<LazyPiece>>,
    /// What saves know each variant by. A variant without one cannot be planted.
    pub identities: Vec<VariantIdentity>,
    /// The share of sites that it claims where every condition holds.
    pub chance: f32,
    /// Any of these. Empty is anywhere.
    pub biomes: Vec<String>,
    /// In degrees.
    pub slope: Band,
    /// In metres.
    pub height: Band,
    /// The least height above the sea. It does nothing at 0, or where the terrain has no sea.
    pub above_sea: f32,
    /// All of these. A map that the terrain lacks reads as zero.
    pub maps: BTreeMap<String, Band>,
    /// Any of these: the least and the greatest distance to the nearest piece of the coarser layers' rules of that name.
    pub near: BTreeMap<String, [f32; 2]>,
    /// Patches of noise to keep to.
    pub patch: Option<Patch>,
    /// Least and greatest.
    pub scale: [f32; 2],
    /// A map that picks the scale within that range, or empty.
    pub scale_map: String,
    /// A map that picks the tint, or empty.
    pub tint_map: String,
    /// Whether its pieces lie on rivers and lakes, and nowhere else.
    pub floats: bool,
    /// The greatest lean, in degrees.
    pub tilt_degrees: f32,
    /// The share of its pieces that are tipped onto another face, of those that can be.
    pub tip: f32,
    /// The greatest share of a piece's `max_sink` that it is sunk by.
    pub sink: f32,
    /// Each piece's tint is between these two.
    pub tints: [Vec3; 2],
    /// The stage, from 0 to 3, that its pieces reach where the terrain's `meat` map is full.
    pub meat: f32,
    /// Whether a game is told when its pieces come near a collision source, and when they leave.
    pub announced: bool,
    /// How near to one they must come, in metres. At 0 they need only be in a cell that it keeps solid.
    pub announce_radius: f32,
    /// The rule of the same layer whose piece stands in place of one that is removed, or empty.
    pub remains: String,
    /// The time on the game's clock after which a removed piece is back. At 0 it never is.
    pub regrow_time: f64,
    /// The rules on whose pieces it grows, in place of the ground, or empty.
    pub grows_on: String,
    /// On a mesh, how many metres it climbs from the ground. At 0 it needs no ground.
    pub climb: f32,
    /// On a mesh, the greatest slope in degrees. `slope` has no edge there, since no terrain is steeper than 90.
    pub steepest: f32,
    /// Overrides the variants' own.
    pub stance: Option<Stance>,
    /// Shortens the layer's view distance.
    pub view_distance: Option<f32>,
    /// Draws its pieces in place of their own materials.
    pub material: Option<MaterialOverride>,
}

/// A material that the engine holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MaterialOverride {
    /// Its instance id.
    pub id: i64,
    /// Whether its shader can swap LODs for each instance.
    pub swaps: bool,
}

/// The conditions of a rule, which ground materials and grass are laid by too. Each field is as in [`Rule`].
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "Rule describes each")]
pub struct Mask {
    pub biomes: Vec<String>,
    pub slope: Band,
    pub height: Band,
    pub maps: BTreeMap<String, Band>,
    pub patch: Option<Patch>,
    pub above_sea: f32,
}

impl Default for Mask {
    /// Everywhere.
    fn default() -> Self {
        Rule::default().mask()
    }
}

/// The radius of the ball round its pivot that holds `piece`, at a scale of 1.
pub(crate) fn bounding_radius(piece: &LazyPiece) -> f32 {
    piece.footprint.bounds.min.abs().max(piece.footprint.bounds.max.abs()).length()
}

impl Rule {
    /// A copy of its conditions.
    pub fn mask(&self) -> Mask {
        let Self { slope, height, patch, above_sea, .. } = *self;
        Mask { biomes: self.biomes.clone(), slope, height, maps: self.maps.clone(), patch, above_sea }
    }
}

/// A range with soft edges. The softness is inside, so nothing is ever outside `min..=max`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    /// The lower edge, or negative infinity.
    pub min: f32,
    /// The upper edge, or infinity.
    pub max: f32,
    /// The width of each edge.
    pub softness: f32,
}

/// Blotches of ground picked by noise. Rules with the same `seed` and `size` see the same noise, in any layer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patch {
    /// Picks the noise.
    pub seed: u64,
    /// Metres across a blotch.
    pub size: f64,
    /// The share of the ground that is inside.
    pub cover: f32,
    /// The share of the ground that is edge.
    pub softness: f32,
    /// Keep to the ground outside instead.
    pub inverted: bool,
}

impl Default for Rule {
    fn default() -> Self {
        Self {
            key: 1,
            generation: 0,
            is_key_permanent: true,
            name: String::new(),
            variants: Vec::new(),
            identities: Vec::new(),
            chance: 0.5,
            biomes: Vec::new(),
            slope: Band::ANY,
            height: Band::ANY,
            above_sea: 0.0,
            maps: BTreeMap::new(),
            patch: None,
            near: BTreeMap::new(),
            scale: [0.8, 1.2],
            scale_map: String::new(),
            tint_map: String::new(),
            floats: false,
            tilt_degrees: 3.0,
            tip: 0.0,
            sink: 0.5,
            tints: [Vec3::ONE; 2],
            meat: 3.0,
            announced: false,
            announce_radius: 0.0,
            remains: String::new(),
            regrow_time: 0.0,
            grows_on: String::new(),
            climb: 0.0,
            steepest: 90.0,
            stance: None,
            view_distance: None,
            material: None,
        }
    }
}

impl Band {
    /// Holds everything.
    pub const ANY: Self = Self { min: f32::NEG_INFINITY, max: f32::INFINITY, softness: 0.0 };

    /// A band of values that lie within `domain`. An edge at an end of the domain is no edge, and is not softened.
    /// A narrow band's edges are narrowed to fit, so that it reaches its full weight somewhere.
    pub fn within(domain: Limit, min: f64, max: f64, softness: f64) -> Self {
        let both = min > domain.min && max < domain.max;
        Self {
            min: if min > domain.min { min as f32 } else { Self::ANY.min },
            max: if max < domain.max { max as f32 } else { Self::ANY.max },
            softness: softness.min((max - min).max(0.0) / if both { 2.0 } else { 1.0 }) as f32,
        }
    }

    /// A band of heights, with its lower edge at least `clearance` above the `sea`.
    pub fn above(self, sea: Option<f32>, clearance: f32) -> Self {
        let min = sea.filter(|_| clearance > 0.0).map_or(self.min, |sea| self.min.max(sea + clearance));
        Self { min, ..self }
    }

    /// One well inside, and zero outside.
    #[inline]
    pub fn weight(&self, value: f32) -> f32 {
        let inside = (value - self.min).min(self.max - value);
        if inside >= self.softness {
            1.0
        } else if inside <= 0.0 {
            0.0
        } else {
            smoothstep(0.0, self.softness, inside)
        }
    }
}

/// Why a table of rules cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message is its own description")]
pub enum RulesError {
    #[error("{0} and {1} have the same key, {2}. Set the newer one's key to 0 to give it a free one")]
    SameKey(String, String, u32),
    #[error("{0}: {1}_min ({2}) is above {1}_max ({3}). Swap them")]
    Backwards(String, String, f32, f32),
    #[error("{0}: {1}")]
    OutOfRange(String, OutOfRange),
    #[error(
        "{0}: its pieces push each other {1:.1} m apart, more than {sites} times its spacing. \
         Raise the spacing, or move the large pieces to a coarser layer",
        sites = limits::APRON_SITES
    )]
    TooLarge(String, f64),
    #[error(
        "{0}: view_distance ({1} m) is more than {sites} times its spacing. Shorten it, or raise the spacing",
        sites = limits::VIEW_SITES
    )]
    TooFar(String, f32),
}

impl Rules {
    /// Refuses what no single value shows to be wrong.
    pub fn check(&self) -> Result<(), RulesError> {
        unique_keys(self.layers.iter().map(|layer| (layer.key.into(), layer.title())))?;
        // Each such layer can double the work of those that are finer.
        let count = self.layers.iter().filter(|layer| layer.rules.iter().any(|rule| !rule.near.is_empty())).count();
        let count = limits::NEAR_LAYERS.check("the number of layers whose rules use near", count as f64);
        count.map_err(|error| RulesError::OutOfRange("the rules".into(), error))?;
        self.layers.iter().try_for_each(|layer| layer.check(self.gap))
    }
}

fn unique_keys(keyed: impl Iterator<Item = (u32, String)>) -> Result<(), RulesError> {
    let mut seen = BTreeMap::new();
    for (key, title) in keyed {
        if let Some(first) = seen.insert(key, title.clone()) {
            return Err(RulesError::SameKey(first, title, key));
        }
    }
    Ok(())
}

/// The two circles by which pieces keep each other away.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Radii {
    /// Round the ground that is kept clear.
    pub clear: f32,
    /// Round the ground that is blocked, or zero.
    pub block: f32,
}

impl Radii {
    /// The least distance between the centres of two pieces.
    #[inline]
    pub fn separation(self, other: Self, gap: f32) -> f64 {
        let blocked = if self.block > 0.0 && other.block > 0.0 { self.block + other.block + gap } else { 0.0 };
        f64::from(blocked.max(self.clear + other.clear))
    }
}

impl Layer {
    /// How messages name it.
    pub fn title(&self) -> String {
        format!("layer \"{}\"", self.name)
    }

    /// How messages name one of its rules.
    pub fn rule_title(&self, name: &str) -> String {
        format!("rule \"{name}\" of {}", self.title())
    }

    /// Whether any of its rules is announced.
    pub fn announces(&self) -> bool {
        self.rules.iter().any(|rule| rule.announced)
    }

    /// The largest circles that any of its pieces can have.
    pub fn widest(&self) -> Radii {
        let mut widest = Radii::default();
        for (rule, piece) in self.rules.iter().flat_map(|rule| rule.variants.iter().map(move |piece| (rule, piece))) {
            let tipped = Pose::tipped(&piece.footprint).filter(|_| rule.tip > 0.0).map(|pose| pose.footprint);
            for footprint in tipped.chain([piece.footprint]) {
                widest.clear = widest.clear.max(footprint.clear_radius * rule.scale[1]);
                widest.block = widest.block.max(footprint.block_radius * rule.scale[1]);
            }
        }
        widest
    }

    fn check(&self, gap: f32) -> Result<(), RulesError> {
        let count = |title, limit: Limit, field, count: usize| {
            limit.check(field, count as f64).map_err(|error| RulesError::OutOfRange(title, error))
        };
        count(self.title(), limits::RULES, "the number of rules", self.rules.len())?;
        unique_keys(self.rules.iter().map(|rule| (rule.key, self.rule_title(&rule.name))))?;
        for rule in &self.rules {
            count(self.rule_title(&rule.name), limits::VARIANTS, "the number of variants", rule.variants.len())?;
            let members = rule.variants.iter().flat_map(|piece| &piece.members).map(|own| Arc::as_ptr(&own.piece));
            let members = members.collect::<std::collections::BTreeSet<_>>().len();
            count(
                self.rule_title(&rule.name),
                limits::MEMBERS,
                "the number of different props in its groups",
                members,
            )?;
            let farthest = Limit::new(0.0, limits::NEAR_DISTANCE.max.min(limits::NEAR_SITES * self.spacing));
            for (name, &[least, most]) in &rule.near {
                let checked =
                    farthest.check_single(&format!("the greatest distance in near[\"{name}\"]"), most).and_then(|_| {
                        Limit::new(0.0, most.into())
                            .check_single(&format!("the least distance in near[\"{name}\"]"), least)
                    });
                checked.map_err(|error| RulesError::OutOfRange(self.rule_title(&rule.name), error))?;
            }
            let bands = [("slope", &rule.slope), ("height", &rule.height)];
            let ranges = bands.map(|(field, band)| (field, [band.min, band.max]));
            let others = [("scale", rule.scale), ("slope", [rule.slope.min, rule.steepest])];
            for (field, [min, max]) in ranges.into_iter().chain(others) {
                if min > max {
                    return Err(RulesError::Backwards(self.rule_title(&rule.name), field.into(), min, max));
                }
            }
        }
        let apron = self.widest().separation(self.widest(), gap);
        if apron > limits::APRON_SITES * self.spacing {
            return Err(RulesError::TooLarge(self.title(), apron));
        }
        if f64::from(self.view.distance) > limits::VIEW_SITES * self.spacing {
            return Err(RulesError::TooFar(self.title(), self.view.distance));
        }
        Ok(())
    }
}
