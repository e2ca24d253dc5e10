//! What the scatter says of a place agrees with what it put there.

use std::collections::HashSet;
use std::sync::Arc;

use glam::DVec2;
use proptest::prelude::*;
use strewn_geometry::Hash;
use strewn_runtime::Cancel;
use strewn_scatter::place::{Answer, KeepOut, Outcome, Placer, Question, Verdict};
use strewn_tests::{hills, placer, woodland};

use crate::{around, cases};

fn why(field: &Placer, at: DVec2) -> Vec<Verdict> {
    let Ok(Answer::Why(verdicts)) = field.answer(&Question::Why(at), &Cancel::default(), Err) else {
        panic!("no answer")
    };
    verdicts
}

proptest! {
    #![proptest_config(cases(4))]

    #[test]
    fn every_verdict_is_true(seed: u64) {
        let (mut world, mut seen) = (placer(&woodland(), &hills(2, 40.0), seed, 1.0), HashSet::new());
        world.set_keep_outs(vec![Arc::new(KeepOut::line(&[DVec2::splat(200.0)], 150.0))]);
        for (number, piece) in around(&world, DVec2::splat(-100.0), 100.0).into_iter().step_by(40).enumerate() {
            let own = piece.candidate;
            prop_assert_eq!(why(&world, own.at)[own.layer].outcome, Outcome::Placed(piece));
            if number % 2 == 0 {
                world.remove(own.id);
                seen.insert(std::mem::discriminant(&why(&world, own.at)[own.layer].outcome));
            }
        }
        for number in 0..1500 {
            let at = DVec2::from([0, 1].map(|axis| f64::from(Hash::new(seed).at(number, axis).between(-560.0, 560.0))));
            for Verdict { layer, at, outcome, rule_weights } in why(&world, at) {
                let there = around(&world, at, 0.001).into_iter().find(|piece| piece.candidate.layer == layer);
                prop_assert_eq!(there.map(Outcome::Placed), Some(outcome).filter(|own| matches!(own, Outcome::Placed(_))));
                let is_claimed = !matches!(outcome, Outcome::NoGround | Outcome::Sea | Outcome::Unclaimed);
                prop_assert_eq!(rule_weights.iter().any(|rule| rule.roll < rule.weight), is_claimed);
                for (rule, weighing) in world.layer(layer).rules.iter().zip(&rule_weights) {
                    prop_assert!(weighing.hindrance.is_some() || weighing.weight == rule.chance);
                }
                if let Outcome::Crowded(own, winner) = outcome {
                    prop_assert!(own.at.distance(winner.at) < own.radii.separation(winner.radii, 2.4));
                }
                seen.insert(std::mem::discriminant(&outcome));
            }
        }
        prop_assert_eq!(seen.len(), 8, "all but an empty lattice");
    }
}
