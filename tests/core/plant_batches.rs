//! What scatter adds for plants: batches that only cast shadows, and the stages of the meat.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::DVec2;
use strewn_geometry::LazyPiece;
use strewn_kits::plant::Plant;
use strewn_scatter::parts::{Batch, FLOATS_PER_INSTANCE, Lens, Part, Role, Span, layer_tracks};
use strewn_scatter::place::Field;
use strewn_scatter::rules::{Rule, Rules};
use strewn_scatter::stream::{Cancel, Cell};
use strewn_scatter::terrain::Island;
use strewn_tests::{field, only, plain, plant, rings};

use crate::around;

/// A cell of ring 0 in the heart of the island's meat.
const IN_MEAT: Cell = Cell { ring: 0, x: 29, z: 23 };

fn rules_of(plant: Plant, meat: f32) -> Rules {
    let variants = vec![LazyPiece::new(plant)];
    let mut rules = only(6.0, vec![Rule { key: 1, variants, chance: 1.0, meat, ..Rule::default() }]);
    (rules.layers[0].view.distance, rules.layers[0].view.thin_distance) = (2000.0, 2000.0);
    rules
}

fn batches(world: Field, cell: Cell) -> Vec<Batch> {
    let tracks = layer_tracks(&Arc::new(world), &rings(), Lens::PLAIN);
    let parts = (tracks[0].build)(cell, &Cancel::default()).parts.into_iter();
    parts.filter_map(|part| if let Part::Batch(batch) = part { Some(batch) } else { None }).collect()
}

fn instances(batch: &Batch) -> impl Iterator<Item = &[f32]> {
    batch.buffer.chunks(FLOATS_PER_INSTANCE).take(batch.count)
}

#[test]
fn at_each_distance_a_plant_has_one_level_and_the_shadow_that_it_asks_for() {
    for (shadow_level, last_shadow_level) in [(1, 2), (0, 3), (3, 3), (2, 0), (3, 1), (1, -1)] {
        let rules = rules_of(Plant { shadow_level, last_shadow_level, ..plant("sapling", 0) }, 0.0);
        let all = batches(field(&rules, &plain(), 1, 1.0), Cell { ring: 0, x: 0, z: 0 });
        for distance in (0..300).map(|step| step as f32 * 0.7) {
            // For each pivot, the levels that are seen and those that cast.
            let mut pieces = BTreeMap::<_, [Vec<usize>; 2]>::new();
            for (batch, floats) in all.iter().flat_map(|batch| instances(batch).map(move |floats| (batch, floats))) {
                let [seen, casting] = pieces.entry([floats[3], floats[11]].map(f32::to_bits)).or_default();
                if (Span { near: floats[16], far: floats[17], end: floats[18] }).shows(distance) {
                    seen.extend((batch.role != Role::Shadow).then_some(batch.level));
                    casting.extend((batch.role != Role::Seen).then_some(batch.level));
                }
            }
            assert!(pieces.len() > 80);
            for [seen, casting] in pieces.into_values() {
                let [level] = seen[..] else { panic!("{seen:?} are seen from {distance} m") };
                let caster = (level as i32 <= last_shadow_level).then_some(level.max(shadow_level as usize));
                assert_eq!(casting, Vec::from_iter(caster), "for level {level} at {distance} m");
            }
        }
    }
}

#[test]
fn stage_1_is_instance_data_and_later_stages_are_other_meshes() {
    let island = Arc::new(Island::default().into_terrain());
    let [healthy, stained, last] =
        [0.0, 1.0, 3.0].map(|meat| batches(field(&rules_of(plant("sapling", 0), meat), &island, 1, 1.0), IN_MEAT));
    let stains = |all: &[Batch]| all.iter().flat_map(instances).map(|floats| floats[19]).collect::<Vec<_>>();
    assert!(stains(&healthy).iter().all(|&stain| stain == 0.0) && stains(&stained).contains(&1.0));
    let drawn = |all: &[Batch]| all.iter().map(|batch| (batch.mesh().clone(), batch.count)).collect::<Vec<_>>();
    assert!(drawn(&healthy) == drawn(&stained));
    let spoiled = Plant { meat: 3.0, ..plant("sapling", 0) };
    assert!(last.iter().any(|batch| batch.piece.get() == LazyPiece::new(spoiled.clone()).get()));
}

#[test]
fn the_meat_rises_with_its_map_and_moves_no_piece() {
    let rules = rules_of(plant("birch", 0), 3.0);
    let [clean, spread] = [0.0, 0.3].map(|meat_spread| Arc::new(Island { seed: 0, meat_spread }.into_terrain()));
    let (map, mut stages) = (spread.map("meat").unwrap(), BTreeSet::new());
    for step in 0..40 {
        let centre = DVec2::new(1900.0 - 60.0 * f64::from(step), 1500.0);
        let [before, after] = [&clean, &spread].map(|terrain| around(&field(&rules, terrain, 1, 1.0), centre, 20.0));
        assert_eq!(before.len(), after.len());
        for (before, after) in before.iter().zip(after) {
            assert_eq!((before.origin, before.basis, before.meat), (after.origin, after.basis, 0.0));
            let value = spread.spot(after.candidate.at).unwrap().value(map);
            assert!((value * 3.0 - 1e-4..=(value * 4.81).min(3.0)).contains(&after.meat), "{} at {value}", after.meat);
            stages.insert(after.meat as u8);
        }
    }
    assert_eq!(stages.len(), 4);
}
