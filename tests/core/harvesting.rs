//! What removed pieces leave, their growing back, and several players' edits.

use glam::DVec2;
use proptest::prelude::*;
use strewn_kits::stand_in::Kind;
use strewn_runtime::Cancel;
use strewn_scatter::changes::{Changes, Delta, EditKind, Planted, VariantIndex};
use strewn_scatter::place::{Answer, PieceId, Placed, Placer, Question};
use strewn_scatter::proximity::{AnnouncedPiece, ProximityEvent, ProximityEvents};
use strewn_scatter::rules::Rule;
use strewn_tests::{only, placer, plain, rule};

use crate::{around, cases};

const REGROW_TIME: f64 = 100.0;

/// Trees that leave rocks and grow back, and shrubs that do neither.
fn orchard() -> Placer {
    let tree =
        Rule { remains: "Rock".into(), regrow_time: REGROW_TIME, announce_radius: 5.0, ..rule(1, Kind::Tree, 0.5) };
    placer(&only(8.0, vec![tree, rule(2, Kind::Shrub, 0.5), rule(3, Kind::Rock, 0.0)]), &plain(), 7, 1.0)
}

fn pieces(world: &Placer) -> Vec<Placed> {
    around(world, DVec2::ZERO, 20.0)
}

fn plant(world: &mut Placer, rule: usize, x: f32) -> PieceId {
    let planted = Planted { origin: [x, 0.0, 1.0], turn: [0.0, 0.0, 0.0, 1.0], scale: 1.0 };
    world.plant(VariantIndex { layer: 0, rule, variant: 0 }, planted).unwrap().candidate.id
}

fn reloaded(world: &Placer) -> Placer {
    let mut copy = orchard();
    copy.set_changes(Changes::from_bytes(&world.changes().to_bytes()).unwrap()).unwrap();
    copy
}

#[test]
fn a_tree_leaves_its_remains_and_grows_back_on_time_through_a_save() {
    for is_planted in [false, true] {
        let mut world = orchard();
        let first = pieces(&world).into_iter().find(|own| own.candidate.rule == 0).unwrap().candidate.id;
        let id = if is_planted { plant(&mut world, 0, 3.0) } else { first };
        let (tree, untouched) = (world.find(id).unwrap(), world.changes().to_bytes());
        for felled_at in [50.0, 400.0] {
            world.editor.clock = felled_at;
            assert_eq!(world.remove(id), Some(tree));
            world = reloaded(&world);
            let stump = world.find(id).unwrap();
            assert_eq!((stump.candidate.rule, stump.candidate.at), (2, tree.candidate.at));
            assert!(pieces(&world).contains(&stump));
            world.editor.clock = felled_at + 60.0;
            assert_eq!([world.remove(id), world.remove(id)], [Some(stump), None]);
            world = reloaded(&world);
            assert!(world.regrow(felled_at + REGROW_TIME - 0.1, false).is_empty() && world.find(id).is_none());
            assert!(world.regrow(felled_at + REGROW_TIME, false)[0].1.contains(tree.candidate.at));
            assert_eq!(world.find(id), Some(tree));
        }
        assert_eq!(world.changes().to_bytes(), untouched);
    }
}

#[test]
fn what_was_removed_before_its_rule_grew_back_counts_from_time_0() {
    let mut old = placer(&only(8.0, vec![rule(1, Kind::Tree, 0.5), rule(2, Kind::Shrub, 0.5)]), &plain(), 7, 1.0);
    old.editor.clock = 900.0;
    pieces(&old).iter().for_each(|own| _ = old.remove(own.candidate.id));
    let mut world = reloaded(&old);
    assert!(world.regrow(REGROW_TIME - 1.0, false).is_empty() && !world.regrow(REGROW_TIME, false).is_empty());
    assert!(pieces(&world).iter().all(|own| own.candidate.rule == 0) && world.regrow(1e9, false).is_empty());
}

#[test]
fn a_delta_from_other_rules_or_another_seed_changes_nothing() {
    let (mut sender, mut world) = (orchard(), orchard());
    sender.editor.author = 1;
    [0.0, 1.0].into_iter().for_each(|x| _ = plant(&mut sender, 0, x));
    let (good, before) = (sender.editor.edits, world.changes().to_bytes());
    let mut bad = [good.clone(), good.clone(), good.clone()];
    bad[0][1].rule.1 = 99;
    bad[1][1].kind = EditKind::Plant(200, 5, Planted { origin: [0.0; 3], turn: [0.0, 0.0, 0.0, 1.0], scale: 1.0 });
    bad[2][1].kind = EditKind::Harvest(1, strewn_scatter::changes::Harvest { version: u32::MAX, time: f64::NAN });
    for (seed, edits) in bad.map(|edits| (7, edits)).into_iter().chain([(8, good)]) {
        assert!(world.apply(&Delta { seed, edits }).is_err() && world.changes().to_bytes() == before);
    }
}

#[test]
fn a_piece_with_a_radius_enters_and_leaves_by_distance_without_flicker() {
    let world = orchard();
    let tree = pieces(&world).into_iter().find(|own| own.candidate.rule == 0).unwrap();
    let (piece, mut events) = (AnnouncedPiece::new(&world, &tree), ProximityEvents::default());
    events.set_shown(&[piece], true);
    let (entered, left) = (Some(ProximityEvent::Entered(piece)), Some(ProximityEvent::Left(piece.id)));
    for (away, expected) in [(5.2, None), (4.9, entered), (5.2, None), (5.6, left), (0.0, entered), (-1.0, left)] {
        (away < 0.0).then(|| events.set_shown(&[piece], false));
        events.follow([tree.candidate.at + DVec2::X * away].into_iter());
        let event = events.next_event();
        (event == entered).then(|| events.confirm(piece));
        assert_eq!(event, expected, "at {away} m");
    }
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn players_agree_whatever_the_order_of_their_deltas(
        steps in prop::collection::vec((0..3_usize, 0..7_u8, any::<prop::sample::Index>()), 1..70), shuffle: u64,
    ) {
        let (mut players, mut deltas) = ([orchard(), orchard(), orchard()], Vec::<Vec<u8>>::new());
        let mut ids: Vec<_> = pieces(&players[0]).iter().take(4).map(|own| own.candidate.id).collect();
        for (&(author, kind, index), clock) in steps.iter().zip((0..).step_by(7).map(f64::from)) {
            let world = &mut players[author];
            (world.editor.author, world.editor.clock) = (author as u8 + 1, clock);
            match kind {
                0 => ids.push(plant(world, index.index(2), clock as f32 / 50.0)),
                1 => _ = world.restore(*index.get(&ids)),
                2 | 3 if !deltas.is_empty() => _ = world.apply(&Delta::from_bytes(&index.get(&deltas)[..]).unwrap()).unwrap(),
                4 => *world = reloaded(world),
                _ => _ = world.remove(*index.get(&ids)),
            }
            world.regrow(clock, false);
            let edits = std::mem::take(&mut world.editor.edits);
            deltas.extend((!edits.is_empty()).then(|| Delta { seed: 7, edits }.to_bytes()));
        }
        prop_assert!(deltas.iter().all(|delta| delta.len() < 64));
        prop_assert_eq!(ids.iter().collect::<std::collections::BTreeSet<_>>().len(), ids.len());
        for (world, salt) in players.iter_mut().zip(0..) {
            let mut arriving = [deltas.clone(), deltas.clone()].concat().into_iter().zip(0..).collect::<Vec<_>>();
            arriving.sort_by_key(|&(_, number)| strewn_geometry::Hash::new(shuffle).with(salt).with(number).bits());
            arriving.iter().for_each(|(bytes, _)| _ = world.apply(&Delta::from_bytes(bytes).unwrap()).unwrap());
            world.regrow(steps.len() as f64 * 7.0, false);
        }
        prop_assert!(players.iter().all(|world| pieces(world) == pieces(&players[0])));
    }

    #[test]
    fn the_nearest_piece_is_that_of_a_full_search_and_a_ray_can_pick_it(x in -10.0..10.0, z in -10.0..10.0) {
        let (world, at) = (orchard(), glam::DVec3::new(x, 0.0, z));
        let ask = |question| world.answer(&question, &Cancel::default(), Err).unwrap();
        let shrubs = around(&world, DVec2::ZERO, 60.0).into_iter().filter(|own| own.candidate.rule == 1);
        let shrub = shrubs.min_by(|a, b| a.origin.distance(at).total_cmp(&b.origin.distance(at))).unwrap();
        let nearest = |radius| ask(Question::Nearest(at, radius, "Shrub".into()));
        prop_assert!(matches!(nearest(40.0), Answer::Piece(Some(found)) if found == shrub));
        prop_assert!(matches!(nearest(shrub.origin.distance(at) * 0.99), Answer::Piece(None)));
        let ray = [3.0, -1.0].map(|height| shrub.origin + glam::DVec3::Y * height);
        prop_assert!(matches!(ask(Question::Pick(ray, "Shrub".into())), Answer::Ray(Some(hit)) if hit.piece == Some(shrub)));
        prop_assert!(matches!(ask(Question::Pick(ray, "Rock".into())), Answer::Ray(Some(hit)) if hit.piece.is_none()));
    }
}
