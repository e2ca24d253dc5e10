//! Puts a layer's verdict on a place into words.

use godot::prelude::*;
use strewn_scatter::place::{Candidate, Outcome, Placer, Verdict};

use super::queries::Queries;

/// A word for scripts, and a sentence for people.
fn words(placer: &Placer, outcome: &Outcome) -> (&'static str, String) {
    let name = |candidate: &Candidate| format!("\"{}\"", placer.rule(candidate).name);
    let but = |own: &Candidate, what: &str| format!("The rule {} claimed the site, but {what}.", name(own));
    match outcome {
        Outcome::Placed(placed) if placed.candidate.id.address().is_none() => {
            ("planted", format!("The game planted a piece of the rule {}.", name(&placed.candidate)))
        }
        Outcome::Placed(placed) => ("placed", format!("The rule {} placed a piece.", name(&placed.candidate))),
        Outcome::NoSlot => ("no_site", "The density is too low for a site to be used here.".into()),
        Outcome::NoGround => ("no_ground", "The site is in a hole, or off the terrain.".into()),
        Outcome::Sea => ("sea", "The site is under the sea.".into()),
        Outcome::Unclaimed => ("unclaimed", "No rule claimed the site.".into()),
        Outcome::Crowded(own, victor) => {
            let (rival, gap) =
                (placer.layer(victor.layer).rule_title(&placer.rule(victor).name), own.at.distance(victor.at));
            ("crowded", but(own, &format!("it is {gap:.1} m from a claim of the {rival}, which outranks it")))
        }
        Outcome::Removed(own) => ("removed", but(own, "the game has removed its piece")),
        Outcome::KeptOut(own) => ("kept_out", but(own, "a StrewnKeepOut3D keeps it clear")),
        Outcome::Unseated(own) => {
            ("no_footing", but(own, "its piece would reach the sea, a hole or the terrain's edge"))
        }
    }
}

/// One entry of what `explain` gives.
pub fn describe(queries: &mut Queries, verdict: &Verdict) -> VarDictionary {
    let (placer, at) = (queries.placer.clone(), verdict.at);
    let ((outcome, reason), layer) = (words(&placer, &verdict.outcome), placer.layer(verdict.layer));
    let rules = layer.rules.iter().zip(&verdict.weighings).map(|(rule, weighing)| -> VarDictionary {
        vdict! {
            "name" => rule.name.as_str(),
            "weight" => weighing.weight,
            "roll" => weighing.roll,
            "hindrance" => weighing.hindrance.as_deref().unwrap_or_default(),
        }
    });
    let piece =
        if let Outcome::Placed(placed) = &verdict.outcome { queries.describe(placed) } else { VarDictionary::new() };
    let height = placer.terrain().height_if_read(at);
    vdict! {
        "layer" => layer.name.as_str(),
        "position" => queries.transform * Vector3::new(at.x as f32, height.unwrap_or_default(), at.y as f32),
        "outcome" => outcome,
        "reason" => reason.as_str(),
        "piece" => &piece,
        "rules" => &rules.collect::<Array<VarDictionary>>(),
    }
}
