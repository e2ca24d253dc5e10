//! Small worlds for tests and benchmarks.

pub mod spoil;
pub mod tiles;

use std::sync::Arc;

use glam::{DVec2, UVec2, Vec3, Vec4};
use strewn_geometry::{Hash, LazyPiece, Noise};
use strewn_kits::plant::{Plant, Species};
use strewn_kits::rock::{Family, Form, Rock};
use strewn_kits::stand_in::{Kind, StandIn};
use strewn_scatter::changes::VariantIdentity;
use strewn_scatter::place::Placer;
use strewn_scatter::rules::{Band, Layer, Patch, Rule, Rules, View};
use strewn_scatter::stream::Rings;
use strewn_scatter::terrain::{Heightmap, Pixels, Terrain};

/// Ground of `size` metres and `pixels` samples, with the heights that `height` gives.
pub fn ground(size: DVec2, pixels: UVec2, sea_level: Option<f32>, height: impl Fn(DVec2) -> f32) -> Arc<Terrain> {
    let place =
        |index| (UVec2::new(index % pixels.x, index / pixels.x).as_dvec2() / (pixels - 1).as_dvec2() - 0.5) * size;
    let pixels = Pixels::new(pixels, (0..pixels.element_product()).map(|index| height(place(index)))).unwrap();
    Arc::new(Heightmap { pixels, size, scale: 1.0, offset: 0.0, sea_level }.into_terrain().unwrap())
}

/// 200 km of level ground.
pub fn plain() -> Arc<Terrain> {
    ground(DVec2::splat(200_000.0), UVec2::splat(2), None, |_| 0.0)
}

/// A kilometre of hills about `rise` high, with a sea in the deepest hollows. Its sides are not powers of two.
pub fn hills(seed: u64, rise: f32) -> Arc<Terrain> {
    let noise = Noise::new(Hash::new(seed));
    ground(DVec2::new(1100.0, 1040.0), UVec2::new(301, 270), Some(-0.4 * rise), |at| {
        rise * noise.fractal(at / 130.0, 4)
    })
}

/// Every variant of a kind of stand-in.
pub fn stand_ins(kind: Kind) -> Vec<Arc<LazyPiece>> {
    (0..kind.variants()).map(|variant| LazyPiece::new(StandIn { kind, variant, color: Vec4::ZERO })).collect()
}

/// A rock with its piece's own size and budgets.
pub fn rock(piece: &str, family: &str, seed: i64) -> Rock {
    Rock { seed, ..Rock::new(Form::named(piece).unwrap(), Family::named(family).unwrap()) }
}

/// A plant with its species' own size and budgets.
pub fn plant(species: &str, seed: i64) -> Plant {
    Plant { seed, ..Plant::new(Species::named(species).unwrap()) }
}

/// A rule with no conditions.
pub fn rule(key: u32, kind: Kind, chance: f32) -> Rule {
    let names = (0..kind.variants()).map(|variant| format!("{kind:?} {variant}"));
    let identities = names.map(|name| VariantIdentity::of_kind(&name)).collect();
    Rule { key, name: format!("{kind:?}"), variants: stand_ins(kind), identities, chance, ..Rule::default() }
}

/// A layer that is drawn unthinned as far as `distance`.
pub fn layer(key: u8, name: &str, spacing: f64, distance: f32, rules: Vec<Rule>) -> Layer {
    let view = View { distance, thin_distance: distance, far_share: 1.0, far_variants: 0, shadows: true };
    Layer { key, name: name.into(), removed_rules: 0, spacing, view, rules }
}

/// The four usual layers, crowded enough that the spacing rule has work to do.
pub fn woodland() -> Rules {
    let groves = Patch { seed: 1, size: 90.0, cover: 0.6, softness: 0.2, inverted: false };
    let tree = Rule { patch: Some(groves), tints: [Vec3::splat(0.8), Vec3::ONE], ..rule(1, Kind::Tree, 0.8) };
    let rock = Rule { scale: [0.5, 2.0], tilt_degrees: 12.0, view_distance: Some(400.0), ..rule(2, Kind::Rock, 0.2) };
    let hut = Rule { slope: Band { max: 14.0, softness: 3.0, ..Band::ANY }, ..rule(1, Kind::Hut, 0.5) };
    let mut trees = layer(2, "trees", 6.0, 2048.0, vec![tree, rock]);
    trees.view = View { thin_distance: 300.0, far_share: 0.2, far_variants: 1, ..trees.view };
    let layers = vec![
        layer(1, "structures", 48.0, 1000.0, vec![hut]),
        trees,
        layer(3, "shrubs", 3.0, 200.0, vec![rule(1, Kind::Shrub, 0.3)]),
        layer(4, "clutter", 1.5, 80.0, vec![rule(1, Kind::Clutter, 0.5)]),
    ];
    Rules { gap: 2.4, layers }
}

/// Rules of one layer.
pub fn only(spacing: f64, rules: Vec<Rule>) -> Rules {
    Rules { gap: 2.4, layers: vec![layer(1, "only", spacing, 100.0, rules)] }
}

/// Binds rules that are known to be good.
pub fn placer(rules: &Rules, terrain: &Arc<Terrain>, seed: u64, density: f64) -> Placer {
    Placer::new(rules, terrain.clone(), seed, density).unwrap()
}

/// The node's default rings.
pub fn rings() -> Rings {
    Rings::new(64.0, vec![128.0, 320.0, 768.0, 2048.0]).unwrap()
}

/// A wood on the plain, with that many trees removed from a few square kilometres.
pub fn felled(count: usize) -> Placer {
    let mut world = placer(&only(6.0, vec![rule(1, Kind::Tree, 0.8)]), &plain(), 1, 1.0);
    let trees = world.query(strewn_geometry::Rect::around(DVec2::ZERO, 3000.0), |_| true).unwrap();
    trees
        .iter()
        .step_by(trees.len() / count)
        .take(count)
        .for_each(|tree| assert!(world.remove(tree.candidate.id).is_some()));
    world
}
