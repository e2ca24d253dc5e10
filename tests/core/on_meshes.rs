//! Pieces that grow on meshes, and on other pieces.

use std::sync::Arc;

use glam::{DVec2, Quat, Vec3, Vec3Swizzles, vec3};
use proptest::prelude::*;
use strewn_geometry::{Aabb, Hash, LazyPiece, Rect, Stance, triangle};
use strewn_kits::stand_in::Kind;
use strewn_runtime::Cancel;
use strewn_scatter::hosts::{Face, Host};
use strewn_scatter::place::{Land, Placed, Placer};
use strewn_scatter::rules::{Band, Rule, Rules};
use strewn_tests::{layer, only, placer, plain, plant, rock, rule};

use crate::{around, cases};

struct Faces(Vec<Face>);

impl Host for Faces {
    fn bounds(&self) -> Aabb {
        Aabb::around(self.0.iter().flat_map(|face| face.corners))
    }

    fn faces(&self, rect: Rect) -> Vec<Face> {
        self.0.iter().filter(|face| face.is_over(rect)).copied().collect()
    }
}

/// A square of 40 m that faces up before its `turn`, cut into strips. Its red goes from 0 to 1 along its X.
fn sheet(centre: Vec3, turn: Quat, strips: usize) -> Vec<Face> {
    let strip = |index: usize| {
        let [a, b, c, d] =
            [(0, -1.0), (0, 1.0), (1, 1.0), (1, -1.0)].map(|(step, z)| ((index + step) as f32 / strips as f32, z));
        [[a, b, c], [a, c, d]].map(|corners| Face {
            corners: corners.map(|(x, z)| centre + turn * vec3(x * 40.0 - 20.0, 0.0, z * 20.0)),
            colors: corners.map(|(x, _)| [(x * 255.0) as u8, 0, 0, 255]),
        })
    };
    (0..strips).flat_map(strip).collect()
}

fn moss() -> Rule {
    let variants = vec![LazyPiece::new(plant("ivy", 0))];
    Rule { variants, stance: Some(Stance::Lying), tilt_degrees: 0.0, steepest: 180.0, ..rule(1, Kind::Clutter, 1.0) }
}

fn on(faces: Vec<Face>, rule: Rule) -> Placer {
    let land = Land { host: Some(Arc::new(Faces(faces))), ..plain().into() };
    Placer::new(&only(1.0, vec![rule]), land, 5, 1.0).unwrap()
}

fn grown(faces: Vec<Face>, rule: Rule) -> Vec<Placed> {
    around(&on(faces, rule), DVec2::ZERO, 60.0)
}

/// A floor, a roof 5 m over half of it, and a wall along its far side.
fn porch() -> Vec<Face> {
    let roof = vec3(20.0, 5.0, 0.0);
    let flipped = Quat::from_rotation_x(std::f32::consts::PI);
    let wall = sheet(vec3(0.0, 20.0, -19.0), Quat::from_rotation_x(std::f32::consts::FRAC_PI_2), 1);
    [sheet(Vec3::ZERO, Quat::IDENTITY, 2), sheet(roof, flipped, 1), sheet(roof + Vec3::Y, Quat::IDENTITY, 1), wall]
        .concat()
}

fn over(min: f32) -> Band {
    Band { min, ..Band::ANY }
}

#[test]
fn slope_shelter_and_vertex_colour_choose_the_places() {
    let all = |rule, holds: fn(Vec3) -> bool| {
        let pieces = grown(porch(), rule);
        pieces.len() > 300 && pieces.iter().all(|own| holds(own.origin.as_vec3()))
    };
    let floors = || Rule { steepest: 10.0, ..moss() };
    assert!(all(Rule { slope: over(150.0), ..moss() }, |at| (at.y - 5.0).abs() < 0.01));
    assert!(all(Rule { steepest: 90.0, ..moss() }, |at| (at.y - 5.0).abs() > 0.01 || at.z < -18.9));
    assert!(all(Rule { maps: [("shelter".into(), over(0.9))].into(), ..floors() }, |at| at.y < 1.0 && at.x > 0.0));
    assert!(all(Rule { maps: [("red".into(), over(0.75))].into(), ..floors() }, |at| at.x > 9.8 + at.y / 6.0 * 20.0));
    assert!(on(porch(), Rule { biomes: vec!["forest".into()], ..moss() }).warnings().any(|own| own.contains("forest")));
}

#[test]
fn a_climber_rises_from_the_ground_to_a_ragged_edge_with_no_gaps() {
    let ivy = grown(porch(), Rule { climb: 12.0, slope: Band { min: 60.0, max: 120.0, softness: 0.0 }, ..moss() });
    let ivy: Vec<_> = ivy.into_iter().map(|own| own.origin).filter(|at| at.x < -1.0).collect();
    let top = |x: i32| ivy.iter().filter(|at| (at.x - f64::from(x)).abs() < 1.0).map(|at| at.y).fold(0.0, f64::max);
    let tops = || (-18..-2).map(top);
    assert!(tops().fold(0.0, f64::max) < 12.0 && tops().fold(0.0, f64::max) > tops().fold(12.0, f64::min) + 3.0);
    let is_held =
        |at: &&glam::DVec3| at.y < 2.5 || ivy.iter().any(|other| other.y < at.y && other.distance(**at) < 2.5);
    assert!(ivy.iter().filter(is_held).count() * 100 >= ivy.len() * 98);
}

#[test]
fn children_sit_on_their_hosts_above_the_ground_and_go_with_them() {
    let boulder = Rule { variants: vec![LazyPiece::new(rock("boulder", "granite", 1))], ..rule(1, Kind::Rock, 0.5) };
    let child = Rule { grows_on: "Rock".into(), steepest: 60.0, ..moss() };
    let layers = vec![layer(1, "rocks", 12.0, 200.0, vec![boulder]), layer(2, "moss", 0.5, 50.0, vec![child])];
    let mut world = placer(&Rules { gap: 1.0, layers }, &plain(), 3, 1.0);
    let children = |world: &Placer| world.children(1, Rect::around(DVec2::ZERO, 20.0), &Cancel::default());
    let (hosts, before) = (around(&world, DVec2::ZERO, 20.0), children(&world));
    let is_on = |host: &Placed, own: &Placed| {
        let at = host.basis().inverse() * (own.origin - host.origin).as_vec3();
        world.piece(&host.candidate).get().levels[0].mesh.faces().any(|face| triangle::distance(face, at) < 0.002)
    };
    assert!(hosts.iter().all(|own| own.candidate.layer == 0) && before.len() > hosts.len() * 2);
    assert!(before.iter().all(|own| own.origin.y > 0.0 && hosts.iter().any(|host| is_on(host, own))));
    let others: Vec<_> = before.iter().filter(|own| !is_on(&hosts[0], own)).copied().collect();
    world.remove(hosts[0].candidate.id);
    assert!(others.len() < before.len() && children(&world) == others);
}

#[test]
fn placement_on_a_mesh_has_the_same_bits_everywhere() {
    let tilted = sheet(Vec3::Y * 9.0, Quat::from_rotation_z(0.9), 3);
    let pieces = grown([porch(), tilted].concat(), Rule { tilt_degrees: 9.0, chance: 0.3, ..moss() });
    let numbers = |own: &Placed| {
        own.origin.as_vec3().to_array().into_iter().chain(own.turn.to_array()).chain([own.candidate.scale])
    };
    let digest = pieces.iter().flat_map(numbers).fold(Hash::new(0), |all, number| all.with(number.to_bits().into()));
    assert_eq!(digest.bits(), 3_804_727_014_934_700_948);
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn any_angle_has_the_same_density_however_it_is_cut_or_asked_for(turns in [0.0..6.3_f32, 0.0..6.3_f32], strips in 2..30_usize, cut in -9.0..9.0) {
        let turn = Quat::from_rotation_y(turns[0]) * Quat::from_rotation_x(turns[1]);
        let (world, normal) = (on(sheet(Vec3::ZERO, turn, 1), moss()), turn * Vec3::Y);
        let pieces = around(&world, DVec2::ZERO, 60.0);
        prop_assert!((1480..1720).contains(&pieces.len()), "{} on 1,600 square metres", pieces.len());
        prop_assert!(pieces.iter().all(|own| own.origin.as_vec3().dot(normal).abs() < 1e-3 && (own.turn * Vec3::Y).distance(normal) < 2e-3));
        let ids = |all: &[Placed]| all.iter().map(|own| own.candidate.id).collect::<std::collections::BTreeSet<_>>();
        prop_assert!(ids(&grown(sheet(Vec3::ZERO, turn, strips), moss())).symmetric_difference(&ids(&pieces)).count() <= 2);

        let crowded = on(sheet(Vec3::ZERO, turn, 1), Rule { steepest: 180.0, ..rule(1, Kind::Rock, 0.1) });
        let whole = around(&crowded, DVec2::ZERO, 60.0);
        let half = crowded.place(0, Rect { min: DVec2::splat(-60.0), max: DVec2::new(cut, 60.0) }, &Cancel::default(), |_| true);
        prop_assert_eq!(half, whole.iter().filter(|own| own.origin.xz().x < cut).copied().collect::<Vec<_>>());
        let is_clear = |a: &Placed, b: &Placed| a == b || a.origin.distance(b.origin) >= a.candidate.radii.separation(b.candidate.radii, 2.4);
        prop_assert!(whole.len() > 10 && whole.iter().all(|a| whole.iter().all(|b| is_clear(a, b))));
    }
}
