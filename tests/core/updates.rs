//! Saves survive a game's updates to its layers, rules and variants.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec2;
use proptest::prelude::*;
use proptest::sample::Index;
use strewn_geometry::LazyPiece;
use strewn_kits::stand_in::Kind;
use strewn_scatter::changes::{Changes, Counts, Planted, VariantIdentity, VariantIndex, VariantTraits};
use strewn_scatter::place::{PieceId, Placed, Placer};
use strewn_scatter::rules::{Layer, Rule, Rules};
use strewn_tests::{layer, only, placer, plain, rule, stand_ins};

use crate::props::shipped;
use crate::{around, cases};

fn identity(recipe: u32) -> VariantIdentity {
    VariantIdentity::of_kind(&recipe.to_string())
}

/// The rules as a developer edits them. Each rule's `meat`, which saves do not see, is the number that really names it.
struct Game {
    layers: Vec<Layer>,
    /// Whether a script makes the rules, so that their keys come from their order.
    is_script: bool,
    /// With the `far_variants` of its layer, which names that layer.
    deleted: Vec<(usize, Rule)>,
    serial: u32,
}

impl Game {
    fn new(is_script: bool) -> Self {
        let mut game = Self { layers: Vec::new(), is_script, deleted: Vec::new(), serial: 10 };
        (0..2).for_each(|place| game.add_layer(place));
        game
    }

    fn next(&mut self) -> u32 {
        self.serial += 1;
        self.serial
    }

    fn add_layer(&mut self, place: usize) {
        let number = self.next();
        let mut new = layer(number as u8 % 63 + 1, &format!("layer {number}"), 5.0, 100.0, Vec::new());
        new.view.far_variants = number as usize;
        self.layers.insert(place, new);
        (0..2).for_each(|index| self.add_rule(place, index));
    }

    /// Many rules share each of the first three recipes.
    fn add_rule(&mut self, layer: usize, place: usize) {
        let (number, layer) = (self.next(), &mut self.layers[layer]);
        let new = Rule {
            name: format!("rule {number}"),
            meat: number as f32,
            generation: layer.removed_rules + 1,
            variants: stand_ins(Kind::Clutter)[..2].into(),
            identities: vec![identity(number % 3), identity(number)],
            ..rule(
                layer.rules.iter().map(|own| own.key).max().unwrap_or(0) + 1,
                Kind::Clutter,
                0.3 + number as f32 / 999.0,
            )
        };
        layer.rules.insert(place, new);
    }

    fn update(&mut self, (step, layer, pick, place): (u8, Index, Index, Index)) {
        let (number, index, count) = (self.next(), layer.index(self.layers.len()), self.layers.len());
        let own = &mut self.layers[index];
        let (rules, picked) = (own.rules.len(), pick.index(own.rules.len()));
        let rule = &mut own.rules[picked];
        let variant = place.index(rule.variants.len());
        match step {
            0 => self.add_layer(place.index(count + 1)),
            1 if count > 1 => drop(self.layers.remove(index)),
            2 => own.name = format!("layer {number}"),
            3 => self.layers.swap(index, place.index(count)),
            4 => own.spacing = 11.0 - own.spacing,
            5 | 6 => self.add_rule(index, place.index(rules + 1)),
            7 | 8 if rules > 1 => {
                own.removed_rules += 1;
                self.deleted.push((own.view.far_variants, own.rules.remove(picked)));
            }
            9 => rule.name = format!("rule {number}"),
            10 => own.rules.swap(picked, place.index(rules)),
            11 => {
                rule.variants.insert(variant, rule.variants[0].clone());
                rule.identities.insert(variant, identity(number));
            }
            12 if rule.identities[variant] != identity(rule.meat as u32 % 3) => {
                rule.variants.remove(variant);
                rule.identities.remove(variant);
            }
            13 => rule.identities.reverse(),
            14 => {
                let returning = self.deleted.pop_if(|(layer, _)| *layer == own.view.far_variants);
                let key = own.rules.iter().map(|own| own.key).max().unwrap_or(0) + 1;
                own.rules.extend(returning.map(|(_, rule)| Rule { key, generation: own.removed_rules + 1, ..rule }));
            }
            _ => {}
        }
    }

    fn release(&self) -> Placer {
        let mut layers = self.layers.clone();
        for (key, layer) in (1..).zip(&mut layers).filter(|_| self.is_script) {
            (layer.key, layer.removed_rules) = (key, 0);
            for (key, rule) in (1..).zip(&mut layer.rules) {
                (rule.key, rule.generation, rule.is_key_permanent) = (key, 1, false);
            }
        }
        placer(&Rules { gap: 0.0, layers }, &plain(), 7, 1.0)
    }
}

fn true_rule(world: &Placer, piece: &Placed) -> u32 {
    world.rule(&piece.candidate).meat as u32
}

/// What makes a scattered piece the same piece: its rule and its place.
fn scattered(world: &Placer, piece: &Placed) -> (u32, PieceId, [u64; 2]) {
    (true_rule(world, piece), piece.candidate.id, piece.candidate.at.to_array().map(f64::to_bits))
}

fn at(x: f32) -> Planted {
    Planted { origin: [x, 0.0, -x / 2.0], turn: [0.0, 0.0, 0.0, 1.0], scale: 1.0 }
}

fn load(mut world: Placer, bytes: &[u8]) -> Placer {
    world.set_changes(Changes::from_bytes(bytes).unwrap()).unwrap();
    world
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn random_updates_never_change_what_was_planted_or_removed(
        is_script: bool,
        releases in prop::collection::vec(prop::collection::vec((0..15_u8, any::<Index>(), any::<Index>(), any::<Index>()), 1..5), 1..5),
    ) {
        let (mut game, mut bytes) = (Game::new(is_script), Changes::new(7).to_bytes());
        let (mut removed, mut planted) = (BTreeSet::new(), BTreeMap::new());
        for updates in [Vec::new()].into_iter().chain(releases) {
            updates.into_iter().for_each(|update| game.update(update));
            let (fresh, mut world) = (game.release(), load(game.release(), &bytes));
            let (scattered_now, planted_now): (Vec<_>, Vec<_>) =
                around(&world, DVec2::ZERO, 15.0).into_iter().partition(|piece| piece.candidate.id.address().is_some());

            let mut expected = around(&fresh, DVec2::ZERO, 15.0);
            expected.retain(|piece| !removed.contains(&scattered(&fresh, piece)));
            prop_assert_eq!(&scattered_now, &expected);

            let what = |world: &Placer, piece: &Placed| {
                (true_rule(world, piece), world.rule(&piece.candidate).identities[piece.candidate.variant], piece.origin)
            };
            let mut expected = planted.clone();
            expected.retain(|_, (number, variant, _)| {
                let mut rules = world.layers().flat_map(|layer| &layer.rules);
                rules.any(|rule| rule.meat as u32 == *number && rule.identities.contains(variant))
            });
            let found = planted_now.iter().map(|piece| (piece.candidate.id, what(&world, piece)));
            prop_assert_eq!(found.collect::<BTreeMap<_, _>>(), expected);
            let Counts { removed: felled, planted: standing, dormant } = world.changes().counts();
            prop_assert_eq!((standing, felled + standing + dormant), (planted_now.len(), removed.len() + planted.len()));

            for (number, piece) in scattered_now.iter().enumerate().step_by(3) {
                removed.insert(scattered(&world, piece));
                world.remove(piece.candidate.id).unwrap();
                let index = VariantIndex { layer: piece.candidate.layer, rule: piece.candidate.rule, variant: piece.candidate.variant };
                let new = world.plant(index, at(number as f32 / 20.0)).unwrap();
                planted.insert(new.candidate.id, what(&world, &new));
            }
            bytes = world.changes().to_bytes();
        }
    }
}

/// What a piece of the second variant of the first rule is, after each later release has loaded it and saved it again.
fn planted_after(releases: &[Vec<Rule>]) -> Option<(String, usize)> {
    let release = |rules: &Vec<Rule>| placer(&only(6.0, rules.clone()), &plain(), 7, 1.0);
    let mut world = release(&releases[0]);
    let id = world.plant(VariantIndex { layer: 0, rule: 0, variant: 1 }, at(0.0)).unwrap().candidate.id;
    let world = releases[1..].iter().fold(world, |old, rules| load(release(rules), &old.changes().to_bytes()));
    world.find(id).map(|piece| (world.rule(&piece.candidate).name.clone(), piece.candidate.variant))
}

/// Each variant is its kind, its size, its seed and perhaps its name.
fn named(name: &str, key: u32, variants: &[&str]) -> Rule {
    let identity = |text: &&str| {
        let words: Vec<_> = text.split(' ').chain([""]).collect();
        let [settings, origin] = [1, 2].map(|word| [words[0], words[word]].concat().into_bytes());
        let (seed, kind, name) = (words[2].parse().unwrap(), words[0], words[3]);
        VariantIdentity::new(VariantTraits { settings: &settings, seed, origin: &origin, kind, name })
    };
    Rule { name: name.into(), identities: variants.iter().map(identity).collect(), ..rule(key, Kind::Tree, 0.5) }
}

#[test]
fn an_edited_variant_keeps_its_pieces_and_another_never_gets_them() {
    let cases: [(&[&[&str]], _); 12] = [
        (&[&["oak big 1", "elm thin 1"], &["elm thick 1", "oak big 1"]], Some(0)),
        (&[&["oak big 1", "oak thin 2"], &["oak big 2", "oak thin 7"]], Some(1)),
        (&[&["oak big 1", "oak thin 2"], &["oak big 1", "oak thick 7"]], Some(1)),
        (&[&["oak big 1", "oak thin 2"], &["oak thick 2"]], Some(0)),
        (&[&["oak big 1", "oak big 2"], &["oak big 3", "oak big 1"]], None),
        (&[&["oak big 1", "elm thin 1"], &["oak big 1", "hut thin 1"]], None),
        (&[&["oak big 1", "elm thin 1"], &["elm thin 1 silver", "oak big 1"]], Some(0)),
        (&[&["oak big 1", "elm thin 1"], &["model any 0 elm", "oak big 1"]], Some(0)),
        (&[&["oak big 1", "rock big 1 iron"], &["oak big 1", "rock small 1 gold"]], None),
        (&[&["oak big 1", "elm thin 1"], &["oak big 1"], &["oak big 1", "elm thick 1"]], None),
        (&[&["oak big 1", "elm thin 1"], &["oak big 1"], &["elm thin 1", "oak big 1"]], Some(0)),
        (&[&["oak big 1", "elm thin 1"], &["oak big 1"], &["model any 0 elm", "oak big 1"]], Some(0)),
    ];
    for (releases, expected) in cases {
        let rules: Vec<_> = releases.iter().map(|variants| vec![named("tree", 1, variants)]).collect();
        assert_eq!(planted_after(&rules).map(|found| found.1), expected, "{releases:?}");
    }
}

#[test]
fn a_permanent_key_outranks_a_name_and_a_lookalike_gets_nothing() {
    let like = |name: &str, key| named(name, key, &["oak big 1", "elm thin 1"]);
    let after = |new: Vec<Rule>| planted_after(&[vec![like("tree", 1)], new]).map(|found| found.0);
    let edited = Rule { chance: 0.1, ..like("wood", 1) };
    assert_eq!(after(vec![edited.clone(), like("tree", 2)]).as_deref(), Some("wood"));
    assert_eq!(after(vec![Rule { generation: 2, ..edited.clone() }]), None);
    assert_eq!(after(vec![Rule { is_key_permanent: false, ..edited }]), None);
    assert_eq!(after(vec![like("wood", 2)]), None);
}

#[test]
fn a_removed_member_stays_removed_only_while_its_group_is_the_same() {
    let farms = |names: [&str; 2]| {
        let variants = names.map(|name| LazyPiece::new(shipped(name))).into();
        let identities = names.map(VariantIdentity::of_kind).into();
        placer(&only(64.0, vec![Rule { variants, identities, ..rule(1, Kind::Hut, 0.8) }]), &plain(), 5, 1.0)
    };
    let mut world = farms(["farmstead", "camp"]);
    let all = around(&world, DVec2::ZERO, 150.0);
    all.iter().for_each(|piece| assert!(world.remove(piece.candidate.id).is_some()));
    let bytes = world.changes().to_bytes();
    assert!(all.len() > 50 && around(&load(farms(["farmstead", "camp"]), &bytes), DVec2::ZERO, 150.0).is_empty());
    let swapped = || farms(["camp", "farmstead"]);
    assert_eq!(around(&load(swapped(), &bytes), DVec2::ZERO, 150.0), around(&swapped(), DVec2::ZERO, 150.0));
}
