//! Placement is a pure, locally stable function, and keeps its gaps.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DVec2, DVec3, IVec2, Vec3, Vec3Swizzles};
use proptest::prelude::*;
use strewn_geometry::simd::{Instructions, LANES, Lanes};
use strewn_geometry::{Hash, Rect, Stance};
use strewn_kits::stand_in::Kind;
use strewn_scatter::place::{Address, PieceId, Placed, Placer, SITE_REACH};
use strewn_scatter::rules::Rule;
use strewn_scatter::terrain::{Island, Vertices};
use strewn_tests::{ground, hills, only, placer, plain, rule, woodland};

use crate::{around, cases};

fn poses(pieces: &[Placed]) -> BTreeMap<PieceId, (DVec3, glam::Mat3, usize)> {
    pieces.iter().map(|piece| (piece.candidate.id, (piece.origin, piece.basis(), piece.candidate.variant))).collect()
}

fn named<'a>(field: &'a Placer, pieces: &'a [Placed], name: &'a str) -> impl Iterator<Item = &'a Placed> {
    pieces.iter().filter(move |piece| field.rule(&piece.candidate).name == name)
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn any_cell_size_and_order_gives_the_same_pieces(seed: u64, across in 2..12_i32, density in 0.5..4.0, x in -300.0..300.0) {
        let (centre, world) = (DVec2::new(x, -20.0), placer(&woodland(), &hills(seed, 20.0), seed, density));
        let edge = |x: i32, z: i32| centre - 60.0 + IVec2::new(x, z).as_dvec2() * 120.0 / f64::from(across);
        let mut cells: Vec<_> = (0..across * across).map(|index| (index % across, index / across)).collect();
        cells.sort_by_key(|&(x, z)| Hash::new(seed).at(x, z).bits());
        let by_cell = cells.iter().flat_map(|&(x, z)| world.query(Rect { min: edge(x, z), max: edge(x + 1, z + 1) }, |_| true).unwrap());
        let mut by_cell: Vec<_> = by_cell.collect();
        by_cell.sort_by_key(|piece| piece.candidate.id);

        let whole = around(&placer(&woodland(), &hills(seed, 20.0), seed, density), centre, 60.0);
        prop_assert!(whole.len() > 500);
        prop_assert!(by_cell == whole);
    }

    #[test]
    fn blocking_pieces_keep_the_gap_and_nothing_stands_inside_another(seed: u64, density in 1.0..4.0, gap in prop_oneof![Just(2.4), 0.0..6.0_f32]) {
        let mut rules = woodland();
        rules.gap = gap;
        let world = placer(&rules, &plain(), seed, density);
        // Small cells that know nothing of each other, with borders that cut through sites.
        let cells = (0..64).map(|index| IVec2::new(index % 8, index / 8).as_dvec2() * 16.0 - 55.5);
        let pieces: Vec<_> = cells.flat_map(|centre| around(&world, centre, 8.0)).collect();
        let mut tightest = f64::INFINITY;
        for a in pieces.iter().filter(|piece| world.piece(&piece.candidate).footprint.block_radius > 0.0) {
            let radius = |piece: &Placed| f64::from(world.piece(&piece.candidate).footprint.block_radius * piece.basis().x_axis.length());
            for b in pieces.iter().filter(|b| b.candidate.id != a.candidate.id) {
                let clearance = a.origin.xz().distance(b.origin.xz()) - radius(a) - radius(b);
                prop_assert!(clearance > -1e-4, "{:?} is inside {:?}", b.candidate, a.candidate);
                if radius(b) > 0.0 {
                    tightest = tightest.min(clearance);
                }
            }
        }
        prop_assert!((-1e-4..0.6).contains(&(tightest - f64::from(gap))), "the tightest gap is {tightest}");
    }

    #[test]
    fn raising_the_density_only_adds_pieces_to_a_layer(seed: u64, low in 0.1..3.0, more in 0.3..1.0) {
        for layer in woodland().layers.drain(1..) {
            let rules = only(layer.spacing, layer.rules);
            let [sparse, dense] = [low, low + more].map(|density| poses(&around(&placer(&rules, &plain(), seed, density), DVec2::ZERO, 70.0)));
            prop_assert!(dense.len() > sparse.len());
            prop_assert!(sparse.iter().all(|(id, pose)| dense.get(id) == Some(pose)));
        }
    }

    #[test]
    fn editing_a_rule_leaves_the_other_rules_sites_alone(seed: u64, chance in 0.0..1.0_f32) {
        let others = vec![rule(1, Kind::Clutter, 0.3), rule(2, Kind::Clutter, 0.5)];
        let owners = |rules: Vec<Rule>| {
            let world = placer(&only(1.5, rules), &plain(), seed, 1.0);
            around(&world, DVec2::ZERO, 30.0).iter().map(|piece| (piece.candidate.id, world.rule(&piece.candidate).key)).collect::<BTreeMap<_, _>>()
        };
        let (before, after) = (owners(others.clone()), owners([vec![rule(7, Kind::Clutter, chance)], others].concat()));
        prop_assert!(before.iter().all(|(id, owner)| [*owner, 7].contains(&after[id])));
        prop_assert!(after.iter().all(|(id, owner)| *owner == 7 || before.get(id) == Some(owner)));
    }

    #[test]
    fn no_sole_shows_above_the_ground(seed: u64, rise in 10.0..45.0_f32) {
        let world = placer(&woodland(), &hills(seed, rise), seed, 1.0);
        let mut tried = 0;
        for piece in around(&world, DVec2::ZERO, 70.0) {
            let (footprint, mesh) = (world.piece(&piece.candidate).footprint, &world.piece(&piece.candidate).get().levels[0].mesh);
            prop_assert!(piece.origin.y <= world.terrain().height(piece.origin.xz()).unwrap().into());
            let sole = mesh.positions.iter().filter(|at| at.y <= 1e-3 - footprint.sole_depth && at.xz().length() <= footprint.sole_radius);
            for vertex in sole.map(|&at| piece.origin + (piece.basis() * at).as_dvec3()) {
                let air = vertex.y as f32 - world.terrain().height(vertex.xz()).unwrap();
                prop_assert!(air < 0.02, "{} floats by {air} m", world.rule(&piece.candidate).name);
                tried += 1;
            }
        }
        prop_assert!(tried > 1000);
    }
}

proptest! {
    #![proptest_config(cases(20))]

    #[test]
    fn a_neighbourhood_is_the_same_surface_as_the_terrain(seed: u64, reach in 0.01..1.5_f32) {
        let terrain = ground(DVec2::new(200.0, 300.0), glam::UVec2::splat(101), None, |at| Hash::new(seed).at(at.x as i32, at.y as i32).between(-2.0, 2.0));
        let mut tried = 0;
        for luck in (0..3000).map(|number| Hash::new(seed).with(number)) {
            let at = DVec2::new(luck.with(0).between(-101.0, 101.0).into(), luck.with(1).between(-151.0, 151.0).into());
            let (lane, mut vertices) = (luck.index(LANES), Vertices::default());
            if terrain.spot(at).is_some_and(|spot| spot.put_vertices(reach, &mut vertices, lane)) {
                let [x, z] = [2, 3].map(|axis| luck.with(axis).between(-reach, reach));
                let height = terrain.neighbourhoods(&vertices).heights(Lanes::splat(x), Lanes::splat(z)).0[lane];
                prop_assert!((height - terrain.height(at + DVec2::new(x.into(), z.into())).unwrap()).abs() < 1e-4);
                tried += 1;
            }
        }
        prop_assert!(tried > 500);
    }
}

proptest! {
    #![proptest_config(cases(2000))]

    #[test]
    fn an_id_unpacks_to_its_address(layer_key in 1..64_u8, x in -SITE_REACH..SITE_REACH, z in -SITE_REACH..SITE_REACH, slot in 0..4_u8, member in 0..32_u8) {
        let address = Address { layer_key, site: IVec2::new(x, z), slot, member };
        prop_assert!(address.id().0 < 1 << 53);
        prop_assert_eq!(address.id().address(), Some(address));
    }
}

#[test]
fn an_id_alone_finds_its_piece_and_no_other_number_does() {
    let world = placer(&woodland(), &hills(3, 20.0), 3, 2.0);
    let pieces = poses(&around(&world, DVec2::new(-40.0, 10.0), 30.0));
    let mut lost = 0;
    for (&id, pose) in &pieces {
        assert_eq!(world.find(id).unwrap().origin, pose.0);
        let address = id.address().unwrap();
        assert_eq!(world.find(Address { member: 1, ..address }.id()), None);
        assert_eq!(world.find(Address { slot: 2, ..address }.id()), None);
        lost += usize::from(world.find(Address { slot: 1 - address.slot, ..address }.id()).is_none());
    }
    assert!(lost > 100);
    assert!([0, 1, 1 << 53, u64::MAX].iter().all(|&number| world.find(PieceId(number)).is_none()));
}

#[test]
fn order_and_names_change_nothing() {
    let mut shuffled = woodland();
    shuffled.layers.reverse();
    for layer in &mut shuffled.layers {
        layer.name.push('!');
        layer.rules.reverse();
    }
    let [a, b] =
        [woodland(), shuffled].map(|rules| poses(&around(&placer(&rules, &plain(), 5, 1.0), DVec2::ZERO, 80.0)));
    assert_eq!(a, b);
}

#[test]
fn editing_the_ground_changes_only_the_pieces_near_the_edit() {
    let spot = DVec2::new(20.0, -10.0);
    let [before, after] = [0.0, 9.0].map(|mound: f64| {
        let terrain = ground(DVec2::splat(256.0), glam::UVec2::splat(129), None, |at| {
            (mound - at.distance(spot)).max(0.0) as f32
        });
        poses(&around(&placer(&woodland(), &terrain, 5, 1.0), DVec2::ZERO, 100.0))
    });
    let changed: Vec<_> = before.iter().chain(&after).filter(|(id, _)| before.get(id) != after.get(id)).collect();
    assert!(changed.len() > 50);
    assert!(changed.iter().all(|(_, pose)| pose.0.xz().distance(spot) < 28.0));
}

#[test]
fn across_the_origin_there_is_no_duplicate_gap_or_mirror_image() {
    let world = placer(&only(2.0, vec![rule(1, Kind::Clutter, 1.0)]), &plain(), 1, 1.0);
    let mut offsets = BTreeMap::new();
    for centre in [(-8.0, -8.0), (8.0, -8.0), (-8.0, 8.0), (8.0, 8.0)] {
        for piece in around(&world, centre.into(), 8.0) {
            let site = (piece.origin.xz() / 2.0).floor().as_ivec2();
            assert_eq!(piece.candidate.id.address().unwrap().site, site);
            assert!(offsets.insert(site.to_array(), piece.basis().x_axis.x.to_bits()).is_none());
        }
    }
    assert_eq!(offsets.len(), 16 * 16);
    assert_eq!(
        offsets.values().collect::<std::collections::BTreeSet<_>>().len(),
        16 * 16,
        "two sites have the same turn"
    );
}

#[test]
fn no_lattice_shows() {
    let world = placer(&woodland(), &plain(), 9, 1.0);
    let pieces = around(&world, DVec2::ZERO, 300.0);
    for (name, spacing) in [("Tree", 6.0), ("Shrub", 3.0), ("Clutter", 1.5)] {
        for wave in [DVec2::X, DVec2::Y, DVec2::ONE, DVec2::X * 2.0] {
            let phases: Vec<_> = named(&world, &pieces, name)
                .map(|piece| DVec2::from_angle(TAU * piece.origin.xz().dot(wave) / spacing))
                .collect();
            // Rows would give 1, and jitter over 60% of a site 0.5.
            let rows = phases.iter().sum::<DVec2>().length() / phases.len() as f64;
            assert!(rows < 0.08, "{name} lies in rows along {wave}: {rows}");
        }
    }
}

#[test]
fn undergrowth_grows_under_crowns() {
    let world = placer(&woodland(), &plain(), 2, 1.0);
    let pieces = around(&world, DVec2::ZERO, 60.0);
    let shaded =
        |shrub: &&Placed| named(&world, &pieces, "Tree").any(|tree| tree.origin.xz().distance(shrub.origin.xz()) < 2.0);
    assert!(named(&world, &pieces, "Shrub").filter(shaded).count() > 20);
}

#[test]
fn pieces_stand_plumb_or_lie_along_the_slope() {
    let ramp = ground(DVec2::splat(200.0), glam::UVec2::splat(2), None, |at| at.x as f32 * 0.5);
    let normal = Vec3::new(-0.5, 1.0, 0.0).normalize();
    for (kind, stance, up) in
        [(Kind::Tree, None, Vec3::Y), (Kind::Rock, None, normal), (Kind::Rock, Some(Stance::Plumb), Vec3::Y)]
    {
        let world = placer(&only(6.0, vec![Rule { stance, tilt_degrees: 5.0, ..rule(1, kind, 0.5) }]), &ramp, 1, 1.0);
        let leans = around(&world, DVec2::ZERO, 60.0)
            .into_iter()
            .map(|piece| piece.basis().y_axis.angle_between(up).to_degrees());
        let most = leans.fold(0.0, f32::max);
        assert!((4.0..5.05).contains(&most), "{kind:?} leans by up to {most}");
    }
}

#[test]
fn nothing_stands_in_the_sea_or_off_the_edge() {
    let beach = ground(DVec2::splat(200.0), glam::UVec2::splat(2), Some(1.0), |at| at.x as f32 * 0.1);
    let world = placer(&woodland(), &beach, 1, 2.0);
    let reach =
        |piece: &Placed| f64::from(world.piece(&piece.candidate).footprint.sole_radius * piece.candidate.scale) * 0.9;
    let pieces = around(&world, DVec2::ZERO, 150.0);
    let nearest = pieces.iter().map(|piece| piece.origin.x - reach(piece)).fold(f64::INFINITY, f64::min);
    assert!((10.0..10.5).contains(&nearest), "the shore is at 10, and the nearest piece at {nearest}");
    assert!(pieces.iter().all(|piece| piece.origin.xz().abs().max_element() + reach(piece) < 100.0));
}

/// If this fails, stored worlds have moved. That needs a new placement version.
#[test]
fn the_golden_digest_holds() {
    let world = placer(&woodland(), &Arc::new(Island::default().into_terrain()), 7, 2.5);
    for instructions in [Instructions::PLAIN, Instructions::widest()] {
        assert_eq!(digest(&world.clone().with_instructions(instructions)), (23_937, 12_626_339_642_873_683_677));
    }
}

fn digest(world: &Placer) -> (usize, u64) {
    let pieces = [(-30.0, 20.0), (-1500.0, -1500.0), (-1700.0, 3100.0)]
        .map(|centre| around(world, centre.into(), 60.0))
        .concat();
    let digest = pieces.iter().fold(Hash::new(0), |digest, piece| {
        let singles =
            piece.basis().to_cols_array().into_iter().chain(piece.tint.to_array()).chain([piece.candidate.radii.block]);
        let bits = singles.map(|number| u64::from(number.to_bits())).chain(piece.origin.to_array().map(f64::to_bits));
        bits.chain([piece.candidate.id.0, piece.candidate.variant as u64]).fold(digest, Hash::with)
    });
    (pieces.len(), digest.bits())
}
