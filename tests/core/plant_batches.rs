//! What scatter adds for plants: batches that only cast shadows, and the stages of the meat.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3};
use strewn_geometry::LazyPiece;
use strewn_kits::plant::Plant;
use strewn_kits::prop::{Prop, Registry};
use strewn_scatter::batching::{Batch, FLOATS_PER_INSTANCE, Lens, Role};
use strewn_scatter::impostor_baker::Baker;
use strewn_scatter::parts::layer_tracks;
use strewn_scatter::rules::{Rule, Rules};
use strewn_scatter::stream::Follows;
use strewn_scatter::terrain::Island;
use strewn_tests::{only, placer, plain, plant, rings, rock};

use crate::around;
use crate::drawn::{batches, looks, rig_for, streamed};

/// The heart of the island's meat.
const IN_MEAT: DVec2 = DVec2::new(1888.0, 1504.0);

fn rules_of(plant: Plant, meat: f32) -> Rules {
    let variants = vec![LazyPiece::with_states(plant)];
    let mut rules = only(6.0, vec![Rule { key: 1, variants, chance: 1.0, meat, ..Rule::default() }]);
    (rules.layers[0].view.distance, rules.layers[0].view.thin_distance) = (2000.0, 2000.0);
    rules
}

fn instances(batch: &Batch) -> impl Iterator<Item = &[f32]> {
    batch.buffer.chunks(FLOATS_PER_INSTANCE)
}

#[test]
fn at_each_distance_a_plant_has_one_level_and_the_shadow_that_it_asks_for() {
    for (shadow_offset, last_shadow_level) in [(1, 2), (0, 3), (3, 3), (2, 0), (3, 1), (1, -1)] {
        let rules = rules_of(Plant { shadow_offset, last_shadow_level, ..plant("sapling", 0) }, 0.0);
        let rig = streamed(
            &Arc::new(placer(&rules, &plain(), 1, 1.0)),
            &rings().up_to(200.0),
            Lens::PLAIN,
            0,
            &[DVec3::ZERO],
        );
        let mut levels = BTreeSet::new();
        for eye in [0.0, 3.0, 17.0, 60.0].map(|x| DVec3::X * x) {
            for (_, look) in looks(&rig, eye, Lens::PLAIN).into_iter().filter(|(_, look)| look.is_in_range) {
                let [level] = look.seen[..] else { panic!("{look:?} from {eye}") };
                // From its second level on, a sapling is cheap enough to cast for all later ones.
                let caster = if shadow_offset == 0 { level } else { shadow_offset as usize };
                let caster = (level as i32 <= last_shadow_level).then_some(caster);
                assert_eq!(look.casting, Vec::from_iter(caster), "for level {level} from {eye}");
                levels.insert(level);
            }
        }
        assert_eq!(levels.len(), 4);
    }
}

#[test]
fn clutter_casts_no_shadow_at_low_nor_a_loose_stone_at_its_last_lod() {
    let casting = |piece: &Arc<LazyPiece>, quality: f32| {
        let mut rules = rules_of(plant("fern", 0), 0.0);
        rules.layers[0].rules[0].variants = vec![piece.clone()];
        let (world, rings) = (Arc::new(placer(&rules, &plain(), 1, 1.0)), rings().up_to(200.0));
        let mut rig = streamed(&world, &rings, Lens::PLAIN, 0, &[DVec3::ZERO]);
        rig.streamer.set_tracks(Follows::Cameras, layer_tracks(&world, &rings, quality, None, false));
        rig.settle();
        let casts = looks(&rig, DVec3::ZERO, Lens::PLAIN).into_iter().filter(|(_, look)| !look.casting.is_empty());
        Vec::from_iter(casts.flat_map(|(_, look)| look.seen).collect::<BTreeSet<_>>())
    };
    let [fern, tree] = ["fern", "birch"].map(|species| LazyPiece::new(plant(species, 0)));
    let [stone, boulder] = ["litter", "boulder"].map(|form| LazyPiece::new(rock(form, "granite", 0)));
    assert_eq!([&fern, &stone, &boulder].map(|piece| casting(piece, 1.0)), [vec![0, 1, 2], vec![0, 1], vec![0, 1, 2]]);
    assert_eq!([&fern, &stone, &tree].map(|piece| casting(piece, 0.2).is_empty()), [true, true, false]);
}

#[test]
fn a_small_stones_second_lod_casts_for_its_first_and_a_boulder_casts_its_own() {
    let casters = ["litter", "boulder"].map(|form| {
        let mut rules = rules_of(plant("fern", 0), 0.0);
        rules.layers[0].rules[0].variants = vec![LazyPiece::new(rock(form, "granite", 0))];
        let (world, rings) = (Arc::new(placer(&rules, &plain(), 1, 1.0)), rings().up_to(200.0));
        let looks = looks(&streamed(&world, &rings, Lens::PLAIN, 0, &[DVec3::ZERO]), DVec3::ZERO, Lens::PLAIN);
        let nearest = looks.into_iter().filter(|(_, look)| look.seen == [0]);
        Vec::from_iter(nearest.flat_map(|(_, look)| look.casting).collect::<BTreeSet<_>>())
    });
    assert_eq!(casters, [[1], [0]]);
}

#[test]
fn a_low_props_impostor_casts_a_shadow_as_its_mesh_did() {
    let jetty = LazyPiece::new(Prop::new(Registry::get().named("jetty").unwrap().design.clone()));
    assert!(jetty.get().levels.last().unwrap().shadow.is_none());
    let mut rules = rules_of(plant("fern", 0), 0.0);
    (rules.layers[0].spacing, rules.layers[0].rules[0].variants) = (60.0, vec![jetty]);
    let (world, rings) = (Arc::new(placer(&rules, &plain(), 1, 1.0)), rings().up_to(500.0));
    let (mut rig, mut baker) = (streamed(&world, &rings, Lens::PLAIN, 0, &[DVec3::ZERO]), Baker::default());
    rig.streamer.set_tracks(Follows::Cameras, layer_tracks(&world, &rings, 1.0, Some(&baker.shared), false));
    for _ in 0..3 {
        rig.settle();
        baker.update(&mut rig.streamer, |_| Default::default());
    }
    rig.settle();
    assert!(batches(&rig).any(|batch| !batch.impostors.is_empty() && batch.role != Role::Seen));
}

#[test]
fn ferns_share_one_caster_and_are_drawn_with_their_third_lod_to_the_end() {
    let mut rules = rules_of(plant("fern", 0), 0.0);
    rules.layers[0].rules[0].variants = (0..3).map(|seed| LazyPiece::new(plant("fern", seed))).collect();
    rules.layers[0].view.far_variants = 1;
    let rig =
        streamed(&Arc::new(placer(&rules, &plain(), 1, 1.0)), &rings().up_to(200.0), Lens::PLAIN, 0, &[DVec3::ZERO]);
    let meshes =
        |role| batches(&rig).filter(move |own| own.role == role).map(|own| (Arc::as_ptr(&own.piece), own.level));
    assert_eq!([Role::Seen, Role::Shadow].map(|role| meshes(role).collect::<BTreeSet<_>>().len()), [9, 1]);
    assert!(
        looks(&rig, DVec3::ZERO, Lens::PLAIN).into_iter().all(|(_, look)| !look.is_in_range || look.seen.len() == 1)
    );
}

#[test]
fn leaves_that_cast_shadows_are_drawn_from_the_suns_side() {
    let (world, to_sun) = (placer(&rules_of(plant("sapling", 0), 0.0), &plain(), 1, 1.0), Vec3::new(0.6, 0.3, -0.7));
    let (mut rig, mut count) = (rig_for(&Arc::new(world), &rings().up_to(200.0), Lens::PLAIN, 0), 0);
    rig.viewers.cameras = vec![DVec3::new(40.0, 0.0, -9.0).into()];
    rig.streamer.set_sun(Some(to_sun));
    rig.settle();
    for batch in batches(&rig).filter(|batch| batch.role != Role::Seen) {
        let sunward = |own: &[f32]| to_sun.dot(Vec3::new(own[3], 0.0, own[11]));
        assert!(instances(batch).map(sunward).is_sorted_by(|a, b| *a > b - 0.01));
        count += batch.count();
    }
    assert!(count > 200);
}

#[test]
fn a_slow_camera_has_fewer_pieces_in_two_lods_and_a_fast_one_fewer_uploads() {
    let mut rules = rules_of(plant("fern", 0), 0.0);
    (rules.layers[0].spacing, rules.layers[0].view.distance) = (1.5, 60.0);
    let world = Arc::new(placer(&rules, &plain(), 1, 1.0));
    let [walking, flying] = [0.05, 0.5].map(|step: f64| {
        let route = Vec::from_iter((0..(100.0 / step) as u32).map(|frame| DVec3::X * f64::from(frame) * step));
        let rig = streamed(&world, &rings().up_to(60.0), Lens::PLAIN, 0, &route);
        let finest = batches(&rig).filter(|own| own.level == 0 && own.role != Role::Shadow).map(Batch::count);
        (finest.sum::<usize>(), rig.backend.created)
    });
    assert!(walking.0 * 4 < flying.0 * 3 && flying.1 * 4 < walking.1 * 3, "{walking:?} and {flying:?}");
}

#[test]
fn stage_1_is_instance_data_and_later_stages_are_other_meshes() {
    let island = Arc::new(Island::default().into_terrain());
    let [healthy, stained, last] = [0.0, 1.0, 3.0].map(|meat| {
        let world = Arc::new(placer(&rules_of(plant("sapling", 0), meat), &island, 1, 1.0));
        let eye = DVec3::new(IN_MEAT.x, island.height(IN_MEAT).unwrap().into(), IN_MEAT.y);
        batches(&streamed(&world, &rings().up_to(100.0), Lens::PLAIN, 0, &[eye])).cloned().collect::<Vec<_>>()
    });
    let stains = |all: &[Batch]| all.iter().flat_map(instances).map(|floats| floats[19]).collect::<Vec<_>>();
    assert!(stains(&healthy).iter().all(|&stain| stain == 0.0) && stains(&stained).contains(&1.0));
    let drawn = |all: &[Batch]| all.iter().map(|batch| (batch.mesh().clone(), batch.count())).collect::<Vec<_>>();
    assert!(drawn(&healthy) == drawn(&stained));
    let spoiled = Plant { meat: 3.0, ..plant("sapling", 0) };
    assert!(last.iter().any(|batch| batch.piece.get() == LazyPiece::new(spoiled.clone()).get()));
}

#[test]
fn the_meat_rises_with_its_map_and_moves_no_piece() {
    let rules = rules_of(plant("birch", 0), 3.0);
    let [clean, spread] =
        [0.0, 0.3].map(|meat_spread| Arc::new(Island { meat_spread, ..Island::default() }.into_terrain()));
    let (map, mut stages) = (spread.map("meat").unwrap(), BTreeSet::new());
    for step in 0..40 {
        let centre = DVec2::new(1900.0 - 60.0 * f64::from(step), 1500.0);
        let [before, after] = [&clean, &spread].map(|terrain| around(&placer(&rules, terrain, 1, 1.0), centre, 20.0));
        assert_eq!(before.len(), after.len());
        for (before, after) in before.iter().zip(after) {
            assert_eq!((before.origin, before.basis(), before.meat), (after.origin, after.basis(), 0.0));
            let value = spread.spot(after.candidate.at).unwrap().value(map);
            assert!((value * 3.0 - 1e-4..=(value * 4.81).min(3.0)).contains(&after.meat), "{} at {value}", after.meat);
            stages.insert(after.meat as u8);
        }
    }
    assert_eq!(stages.len(), 4);
}
