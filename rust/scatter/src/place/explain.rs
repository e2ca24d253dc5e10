//! Why a layer has a piece at a place, or has none.

use glam::{DVec2, IVec2, Vec3Swizzles};
use strewn_geometry::Rect;
use strewn_runtime::Cancel;

use super::near::Anchors;
use super::site::Slot;
use super::{Candidate, Placed, Placer, spacing};

/// What became of a slot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// A piece stands there, scattered or planted.
    Placed(Placed),
    /// The density admits none nearby.
    NoSlot,
    /// It is off the terrain, or in a hole.
    NoGround,
    /// It is under the sea.
    Sea,
    /// No rule rolled under its weight.
    Unclaimed,
    /// The first candidate lost to the second under the spacing rule.
    Crowded(Candidate, Candidate),
    /// A game has removed it.
    Removed(Candidate),
    /// It has been erased in the editor.
    Erased(Candidate),
    /// A road, water or a pad has taken it, or it floats and there is no water.
    Cleared(Candidate),
    /// A keep-out has taken it.
    KeptOut(Candidate),
    /// Its sole would be in the sea, over a hole or off the terrain.
    NoFooting(Candidate),
}

/// One rule's weight and roll at a slot.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleWeight {
    /// Its chance, times each condition.
    pub weight: f32,
    /// The rule claims the slot if this is under the weight.
    pub roll: f32,
    /// Describes the condition that lowers the weight most, if any does.
    pub hindrance: Option<String>,
}

/// What one layer did at a place.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    /// The index in [`Placer::layers`].
    pub layer: usize,
    /// Where the slot or the piece is.
    pub at: DVec2,
    /// What became of the slot.
    pub outcome: Outcome,
    /// One for each rule, if the slot is on dry ground.
    pub rule_weights: Vec<RuleWeight>,
}

impl Placer {
    /// Explains the piece that covers `at`, or failing that the nearest slot.
    pub(super) fn explain<E>(
        &self,
        layer: usize,
        at: DVec2,
        need: &mut impl FnMut(Rect) -> Result<(), E>,
    ) -> Result<Verdict, E> {
        let (lattice, margin) = (&self.lattices[layer], self.margin(layer));
        let near = Rect::around(at, lattice.max_radius + 0.3);
        need(near.grown(margin))?;
        let covers = |own: &Candidate| own.at.distance(at) <= f64::from(self.ground_radius(own)) + 0.3;
        let covering = self.place(layer, near, &Cancel::default(), covers).into_iter();
        let piece = covering.min_by(|a, b| a.origin.xz().distance(at).total_cmp(&b.origin.xz().distance(at)));
        let at = piece.map_or(at, |piece| piece.candidate.at);
        let sites = (-1..=1).flat_map(|z| (-1..=1).map(move |x| lattice.site_at(at) + IVec2::new(x, z)));
        let slots = sites.flat_map(|site| (0..lattice.slots()).filter_map(move |number| lattice.slot(site, number)));
        let slot = slots.min_by(|a, b| a.at.distance(at).total_cmp(&b.at.distance(at)));
        let Some(slot) = slot.filter(|slot| piece.is_none() || slot.at == at) else {
            return Ok(Verdict {
                layer,
                at,
                outcome: piece.map_or(Outcome::NoSlot, Outcome::Placed),
                rule_weights: Vec::new(),
            });
        };
        need(Rect::around(slot.at, margin))?;
        let mut explanation = self.explain_slot(layer, slot);
        explanation.outcome = piece.map_or(explanation.outcome, Outcome::Placed);
        Ok(explanation)
    }

    fn explain_slot(&self, layer: usize, slot: Slot) -> Verdict {
        let (lattice, at) = (&self.lattices[layer], slot.at);
        let bare = |outcome| Verdict { layer, at, outcome, rule_weights: Vec::new() };
        let Some(spot) = self.terrain().spot(at) else { return bare(Outcome::NoGround) };
        if self.terrain().layout().sea_level.is_some_and(|sea| spot.height() <= sea) {
            return bare(Outcome::Sea);
        }
        let anchors = Anchors::gather(self, layer, Rect::around(at, 0.0), &Cancel::default());
        let rules = lattice.layer.rules.iter().zip(&lattice.conditions).zip(&lattice.near);
        let rule_weights = rules.map(|((rule, conditions), near)| {
            let mut factors = conditions.factors(rule, &self.land, &spot, at);
            let names = || Vec::from_iter(rule.near.keys().map(|name| format!("\"{name}\""))).join(" or ");
            let by_near =
                || (anchors.weight(near, at), format!("the place is not well within its range of {}", names()));
            factors.extend((!rule.near.is_empty()).then(by_near));
            factors.extend(rule.variants.is_empty().then(|| (0.0, "it has no variants".into())));
            let weight = factors.iter().fold(rule.chance, |weight, (factor, _)| weight * factor);
            let brushed = conditions.brushes.apply(&self.land.maps, weight, at) * f32::from(!rule.variants.is_empty());
            factors.retain(|(factor, _)| *factor < 1.0 && brushed <= weight);
            factors.extend((brushed < weight).then(|| (brushed / weight, "it is painted out there".into())));
            let least = factors.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
            RuleWeight { weight: brushed, roll: slot.roll(conditions), hindrance: least.map(|(_, found)| found) }
        });
        let outcome =
            self.claim(lattice, slot).map_or(Outcome::Unclaimed, |own| match spacing::winner_over(self, &own) {
                Some(winner) => Outcome::Crowded(own, winner),
                None if self.hand_edits.is_erased(own.id) => Outcome::Erased(own),
                None if self.is_removed(&own) => Outcome::Removed(own),
                None if self.is_cleared(&own) => Outcome::Cleared(own),
                None if self.kept_out(layer, Rect::around(at, 0.01))(&own) => Outcome::KeptOut(own),
                None => self.snap(&own).map_or(Outcome::NoFooting(own), Outcome::Placed),
            });
        Verdict { layer, at, outcome, rule_weights: rule_weights.collect() }
    }
}

impl Outcome {
    /// A word for scripts, and a sentence for people.
    pub fn words(&self, placer: &Placer) -> (&'static str, String) {
        let name = |candidate: &Candidate| format!("\"{}\"", placer.rule(candidate).name);
        let but = |own: &Candidate, what: &str| format!("The rule {} claimed the site, but {what}.", name(own));
        match self {
            Self::Placed(placed) if placed.candidate.id.is_placed_by_hand() => {
                ("planted", format!("A piece of the rule {} was placed by hand.", name(&placed.candidate)))
            }
            Self::Placed(placed) if placed.candidate.id.address().is_none() => {
                ("planted", format!("The game planted a piece of the rule {}.", name(&placed.candidate)))
            }
            Self::Placed(placed) => ("placed", format!("The rule {} placed a piece.", name(&placed.candidate))),
            Self::NoSlot => ("no_site", "The density is too low for a site to be used here.".into()),
            Self::NoGround => ("no_ground", "The site is in a hole, or off the terrain.".into()),
            Self::Sea => ("sea", "The site is under the sea.".into()),
            Self::Unclaimed => ("unclaimed", "No rule claimed the site.".into()),
            Self::Crowded(own, winner) => {
                let (rival, gap) =
                    (placer.layer(winner.layer).rule_title(&placer.rule(winner).name), own.at.distance(winner.at));
                ("crowded", but(own, &format!("it is {gap:.1} m from a claim of the {rival}, which outranks it")))
            }
            Self::Removed(own) => ("removed", but(own, "the game has removed its piece")),
            Self::Erased(own) => ("removed", but(own, "its piece was erased by hand")),
            Self::Cleared(own) if placer.rule(own).floats => {
                ("cleared", but(own, "there is no open water to float on"))
            }
            Self::Cleared(own) => ("cleared", but(own, "a road, water or a pad is there")),
            Self::KeptOut(own) => ("kept_out", but(own, "a StrewnKeepOut3D keeps it clear")),
            Self::NoFooting(own) => {
                ("no_footing", but(own, "its piece would reach the sea, a hole or the terrain's edge"))
            }
        }
    }
}
