//! Converts a layer's verdict on a place into a dictionary.

use godot::prelude::*;
use strewn_scatter::place::{Outcome, Verdict};

use super::queries::Queries;

/// One entry of what `explain` gives.
pub fn describe(queries: &mut Queries, verdict: &Verdict) -> VarDictionary {
    let (placer, at) = (queries.placer.clone(), verdict.at);
    let ((outcome, reason), layer) = (verdict.outcome.words(&placer), placer.layer(verdict.layer));
    let rules = layer.rules.iter().zip(&verdict.rule_weights).map(|(rule, weighing)| -> VarDictionary {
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
