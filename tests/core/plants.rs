//! What every plant promises, and how the shipped ones are made.

use glam::{Vec2, Vec3, Vec3Swizzles};
use proptest::prelude::*;
use strewn_geometry::audit::audit;
use strewn_geometry::{Hash, Material, Mesh, Piece, Recipe, Shape};
use strewn_kits::plant::picture::{Row, Tile};
use strewn_kits::plant::{Habit, MeatForm, Plant, Species, limits, shipped};
use strewn_tests::plant;

fn assert_sound(plant: &Plant) -> Piece {
    plant.check().unwrap();
    let (footprint, piece) = (plant.footprint(), plant.build());
    assert_eq!(piece.levels.len(), 4);
    for (level, mesh) in piece.levels.iter().map(|level| &level.mesh).enumerate() {
        let what = format!("level {level} of {plant:?}");
        assert_eq!(audit(mesh), [], "{what}");
        let count = mesh.triangles.len() as u32;
        assert!(count > 0 && plant.budgets[..=level].iter().all(|&most| count <= most), "{count} in {what}");
        let lengths = [mesh.normals.len(), mesh.colors.len(), mesh.uvs.len(), mesh.sways.len(), mesh.alphas.len()];
        assert_eq!(lengths, [mesh.positions.len(); 5]);
        for (&at, sway) in mesh.positions.iter().zip(&mesh.sways) {
            assert!(footprint.bounds.grown(1e-4 - sway.x - sway.y).contains(at), "{at} can sway out of {what}");
            assert!(sway.min_element() >= 0.0 && (at.y > 0.0 || *sway == Vec2::ZERO), "the foot moves in {what}");
        }
        assert!(mesh.uvs.iter().all(|uv| uv.min_element() >= 0.0 && uv.max_element() <= 1.0), "{what}");
        assert!(mesh.colors.iter().all(|rgb| rgb.cmpge(Vec3::ZERO).all() && rgb.cmple(Vec3::ONE).all()), "{what}");
    }
    assert_eq!(piece.shapes.is_empty(), footprint.block_radius == 0.0);
    piece
}

fn any_species() -> impl Strategy<Value = Species> {
    let ends = |low: f32, high: f32| prop_oneof![Just(low), Just(high), low..high, low..high];
    let names = (0..Habit::NAMED.len(), 0..Row::NAMED.len(), 0..Tile::NAMED.len(), proptest::option::of(0..32_usize));
    let counts = (1..=16_u32, prop_oneof![0..4_u32, 0..400_u32], ends(0.002, 0.2), ends(0.0, 0.9), ends(0.0, 0.5));
    let shares = proptest::array::uniform10(ends(0.0, 1.0));
    (names, counts, shares, [ends(0.1, 4.0), ends(0.1, 4.0)]).prop_map(
        |(names, counts, shares, [card_size, card_width])| {
            let (stems, cards, girth, bole, flex) = counts;
            let [lean, leader, widest, fullness, unevenness, wander, rise, droop, leafy, hang] = shares;
            let (habit, bark) = (Habit::NAMED[names.0].1, Row::NAMED[names.1].1);
            let (leaves, mass) = (Tile::NAMED[names.2].1, names.3.map(|index| Tile::NAMED[index].1));
            let shaped =
                Species { lean, leader, widest, fullness, unevenness, wander, rise, droop, ..Species::default() };
            Species {
                habit,
                bark,
                leaves,
                mass,
                stems,
                cards,
                girth,
                bole,
                flex,
                leafy,
                hang,
                card_size,
                card_width,
                ..shaped
            }
        },
    )
}

fn any_plant() -> impl Strategy<Value = Plant> {
    let species =
        prop_oneof![proptest::sample::select(shipped().map(|(_, own)| own).collect::<Vec<_>>()), any_species()];
    let size = (-3.0..4.0_f32, proptest::array::uniform3(0.0..2.45_f32)).prop_map(|(least, more)| {
        Vec3::from(more.map(|more| libm::expf(least + more))).clamp(Vec3::splat(0.05), Vec3::splat(80.0))
    });
    let budgets = proptest::array::uniform4(prop_oneof![10..40_u32, 10..400_u32, 10..2500_u32]);
    let (size, budgets) = (proptest::option::of(size), proptest::option::of(budgets));
    (species, any::<i64>(), size, budgets, 0..4_u8).prop_map(|(species, seed, size, budgets, meat)| {
        let own = Plant::new(species);
        Plant {
            seed,
            size: size.unwrap_or(own.size),
            budgets: budgets.unwrap_or(own.budgets),
            meat: meat.into(),
            ..own
        }
    })
}

/// `STREWN_PLANTS` sets how many are tried, for a longer search than the usual one.
#[test]
fn any_species_seed_size_budget_and_stage_is_sound() {
    let count = std::env::var("STREWN_PLANTS").map_or(300, |count| count.parse().unwrap());
    let sound = |plant: Plant| {
        assert_sound(&plant);
        Ok(())
    };
    proptest::test_runner::TestRunner::new(crate::cases(count)).run(&any_plant(), sound).unwrap();
}

/// Cards that are far larger than the plant are flattened against the walls of its size.
#[test]
fn a_plant_whose_cards_do_not_fit_is_sound() {
    for (habit, size) in
        [(Habit::Fronds, [9.0, 12.0, 9.0]), (Habit::Fronds, [24.0, 5.0, 58.0]), (Habit::Hedge, [9.0, 12.0, 9.0])]
    {
        for (seed, card_size) in [(0, 0.1), (1, 4.0), (2, 4.0)] {
            let huge = Species {
                card_size,
                card_width: 4.0,
                girth: 0.002,
                bole: 0.0,
                droop: 1.0,
                hang: 1.0,
                ..Species::default()
            };
            assert_sound(&Plant { seed, size: size.into(), ..Plant::new(Species { habit, cards: 60, ..huge }) });
        }
    }
}

#[test]
fn every_species_is_sound_at_each_stage_and_has_its_size() {
    for (name, species) in shipped() {
        for (seed, meat) in [(0, 0.0), (1, 2.0), (0, 3.0), (1, 3.0), (2, 3.0)] {
            let piece = assert_sound(&Plant { seed, meat, ..Plant::new(species) });
            let filled = piece.levels[0].mesh.bounds().max.y / species.size[1];
            assert!(filled > 0.6 || species.habit == Habit::Mat, "{name} at stage {meat} has {filled} of its height");
        }
    }
    let broad_tree = Species::default();
    assert_eq!(broad_tree.budgets, [1183, 283, 22, 10]);
    assert_sound(&Plant { budgets: [limits::BUDGET.max as u32; 4], ..Plant::new(broad_tree) });
    // No card of this touches another until it is attached.
    let sparse = Species { cards: 5000, card_size: 0.1, ..plant("hedge", 0).species };
    assert!(
        Plant { budgets: [20_000, 20_000, 16, 10], ..Plant::new(sparse) }.build().levels[0].mesh.sheets.len() > 5000
    );
}

/// The vertices of each card that is a spray, and not a mass.
fn sprays(mesh: &Mesh) -> impl Iterator<Item = Vec<usize>> {
    let corners = mesh.sheets.iter().map(|sheet| mesh.triangles[sheet.clone()].iter().flatten());
    corners
        .map(|corners| corners.map(|&index| index as usize).collect::<Vec<_>>())
        .filter(|card| mesh.uvs[card[0]].y < 0.375)
}

#[test]
fn a_broad_tree_has_190_sprays_dark_cards_and_a_flared_trunk_of_eight_sides() {
    let mesh = plant("broad_tree", 3).build().levels.swap_remove(0).mesh;
    assert_eq!(sprays(&mesh).count(), 190);
    assert!((mesh.sheets.len() - 190).is_multiple_of(3) && mesh.sheets.len() > 205);
    // The first vertices are the trunk's rings, each with its first corner twice.
    let rings: Vec<&[Vec3]> = mesh.positions.chunks(9).take(4).collect();
    assert!(rings.iter().all(|ring| ring[0] == ring[8] && ring[0] != ring[7]));
    let girth = |ring: &[Vec3]| ring.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f32>();
    assert!(rings[0].iter().all(|at| at.y < -0.4) && girth(rings[1]) > girth(rings[3]) * 1.4);

    let middle = Vec3::Y * 7.0;
    let leaning_out = sprays(&mesh).filter(|card| mesh.normals[card[0]].dot(mesh.positions[card[0]] - middle) > 0.0);
    assert!(leaning_out.count() > 160);
}

#[test]
fn wood_in_the_crown_is_lower_in_its_row_than_wood_in_the_open() {
    let depth = |cards| {
        let mesh = Plant::new(Species { cards, ..Species::default() }).build().levels.swap_remove(0).mesh;
        let inner =
            mesh.positions.iter().zip(&mesh.uvs).filter(|(at, uv)| uv.y > 0.5 && at.distance(Vec3::Y * 6.5) < 2.5);
        let depths: Vec<f32> = inner.map(|(_, uv)| (uv.y * 32.0).fract()).collect();
        depths.iter().sum::<f32>() / depths.len() as f32
    };
    assert!(depth(190) > depth(0) + 0.2, "{} and {}", depth(190), depth(0));
}

#[test]
fn a_richer_nearest_level_has_more_wood_and_more_sprays() {
    let [usual, rich] =
        [1183, 4000].map(|first| Plant { budgets: [first, 283, 22, 10], ..plant("broad_tree", 1) }.build());
    let [usual, rich] = [&usual, &rich].map(|piece| &piece.levels[0].mesh);
    let wood = |mesh: &Mesh| mesh.sheets[0].start;
    assert!(rich.triangles.len() > 3600 && wood(rich) > wood(usual) * 2 && sprays(rich).count() > 500);
}

#[test]
fn seeds_repeat_and_no_two_have_one_outline() {
    for (name, species) in shipped().filter(|(name, _)| *name != "hedge") {
        assert_eq!(plant(name, 5).build(), plant(name, 5).build());
        let shown = |seed| strewn_geometry::thumbnail::draw(&plant(name, seed).build(), 48);
        let pictures: Vec<Vec<u8>> = (0..4).map(shown).collect();
        for (a, b) in (0..4).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let alphas =
                || pictures[a].iter().zip(&pictures[b]).skip(3).step_by(4).map(|(&a, &b)| [a, b].map(f32::from));
            let shared = alphas().map(|[a, b]| a.min(b)).sum::<f32>() / alphas().map(|[a, b]| a.max(b)).sum::<f32>();
            let most = if species.mass.is_none() && species.cards == 0 { 0.95 } else { 0.85 };
            assert!(shared < most, "{name} {a} and {b} share {shared}");
        }
    }
}

#[test]
fn a_hedge_is_even_from_above() {
    for seed in 0..4 {
        // The thumbnail looks from the front, so the hedge's top is turned to face it.
        let mut piece = plant("hedge", seed).build();
        let turn =
            glam::Mat3::from_euler(glam::EulerRot::XYZ, 0.3, -0.4, 0.0).transpose() * glam::Mat3::from_rotation_x(1.57);
        let mesh = &mut piece.levels[0].mesh;
        mesh.positions.iter_mut().for_each(|at| *at = turn * *at + Vec3::Y * 9.0);
        mesh.normals.iter_mut().for_each(|normal| *normal = turn * *normal);
        let picture = strewn_geometry::thumbnail::draw(&piece, 128);
        let patch = |index: usize| {
            let pixels = (0..144).map(|at| (52 + index / 8 * 12 + at / 12) * 128 + 16 + index % 8 * 12 + at % 12);
            pixels.map(|at| f32::from(picture[at * 4 + 1]) * f32::from(picture[at * 4 + 3])).sum::<f32>()
        };
        let mean = (0..16).map(patch).sum::<f32>() / 16.0;
        let worst = (0..16).map(|index| (patch(index) / mean - 1.0).abs()).fold(0.0, f32::max);
        assert!(worst < 0.08, "a patch of seed {seed} is {worst} off");
    }
}

#[test]
fn stage_1_yellows_a_quarter_reddens_the_foot_and_moves_nothing() {
    let [healthy, stained] =
        [0.0, 1.0].map(|meat| Plant { meat, ..plant("oak", 2) }.build().levels.swap_remove(0).mesh);
    assert_eq!(healthy.positions, stained.positions);
    let redder = |index: usize| {
        stained.colors[index].x / stained.colors[index].y > healthy.colors[index].x / healthy.colors[index].y * 1.1
    };
    let share = sprays(&healthy).filter(|card| redder(card[0])).count() as f32 / sprays(&healthy).count() as f32;
    assert!((share - 0.25).abs() < 0.02, "{share} have yellowed");
    for index in (0..healthy.uvs.len()).filter(|&index| healthy.uvs[index].y > 0.5) {
        let height = healthy.positions[index].y;
        assert!((0.5..3.5).contains(&height) || redder(index) == (height < 0.5), "wood at {height} m");
    }
    let foot = |meat| Plant { meat, ..plant("reeds", 0) }.build().levels.swap_remove(0).mesh;
    for mesh in [foot(1.0), foot(2.0)] {
        assert!(
            sprays(&mesh)
                .flatten()
                .filter(|&at| mesh.positions[at].y < 0.1)
                .all(|at| mesh.colors[at].x > mesh.colors[at].y * 1.8)
        );
    }
    // What is stained in the mesh is not stained again by the shader.
    assert!(stained.alphas.iter().all(|&stain| stain == 0.0) && healthy.alphas.contains(&1.0));
}

#[test]
fn later_stages_have_growths_and_three_forms_and_keep_their_footprint() {
    let shows = |plant: &Plant, row: Row| {
        plant.build().levels[0].mesh.uvs.iter().any(|uv| (uv.y * 32.0) as usize == 16 + row as usize)
    };
    for (name, _) in shipped() {
        let [healthy, grown, last] = [1.99, 2.0, 3.0].map(|meat| Plant { meat, ..plant(name, 0) });
        assert!(!shows(&healthy, Row::Flesh) && shows(&grown, Row::Flesh), "{name}");
        assert_eq!((healthy.footprint(), healthy.shapes()), (last.footprint(), last.shapes()));
    }
    let form = |meat_form| Plant { meat: 3.0, meat_form, ..plant("birch", 0) };
    let shown = [MeatForm::Spined, MeatForm::Thorn, MeatForm::Husk].map(|kind| {
        let mesh = form(kind).build().levels.swap_remove(0).mesh;
        let tile = mesh.uvs[sprays(&mesh).next().unwrap()[0]] * 8.0;
        (
            shows(&form(kind), Row::Bone),
            shows(&form(kind), Row::Thorn),
            Tile::NAMED[tile.y as usize * 8 + tile.x as usize].1,
        )
    });
    assert_eq!(shown, [(true, false, Tile::Birch), (false, true, Tile::Twigs), (true, false, Tile::Tendrils)]);
}

#[test]
fn only_trunks_block_and_each_is_where_its_shape_is() {
    let blocking: Vec<_> = shipped().filter(|(name, _)| !plant(name, 0).shapes().is_empty()).map(|row| row.0).collect();
    assert_eq!(
        blocking.join(" "),
        "broad_tree oak birch poplar willow pine spruce palm dead_tree stump fallen_log maple beech fir larch acacia saguaro"
    );
    for (name, seed) in
        blocking[..9].iter().chain(&blocking[11..]).flat_map(|name| (0..4).map(move |seed| (name, seed)))
    {
        let (footprint, piece) = (plant(name, seed).footprint(), plant(name, seed).build());
        let ([Shape::Hull(hull)], mesh) = (&piece.shapes[..], &piece.levels[0].mesh) else { panic!("one hull") };
        assert!(hull.iter().filter(|at| at.y < 2.6).all(|at| at.xz().length() <= footprint.block_radius + 1e-4));
        // A ray at a walker's waist, towards the trunk's middle there.
        let (low, high) = (hull[..8].iter().sum::<Vec3>() / 8.0, hull[8..16].iter().sum::<Vec3>() / 8.0);
        let middle = low.lerp(high, (1.0 - low.y) / (high.y - low.y));
        let wood = mesh
            .faces()
            .take(mesh.sheets.first().map_or(usize::MAX, |first| first.start))
            .filter_map(|face| strewn_geometry::triangle::hit(face, middle, Vec3::X));
        let bark = wood.map(|(distance, _)| distance).filter(|&distance| distance > 0.0).fold(9.0, f32::min);
        assert!((bark / hull[8].distance(high) - 1.0).abs() < 0.4, "the bark of {name} {seed} is at {bark}");
    }
}

#[test]
fn all_species_share_one_picture_and_borrow_their_nearest_shadow() {
    let [Material::Cutout(oak), Material::Cutout(fern)] = ["oak", "fern"].map(|name| plant(name, 0).build().material)
    else {
        panic!("both are cut out")
    };
    assert!(std::sync::Arc::ptr_eq(&oak, &fern));
    let shadows = |plant: Plant| plant.build().levels.iter().map(|level| level.shadow).collect::<Vec<_>>();
    assert_eq!(shadows(plant("fern", 0)), [Some(1), Some(2), Some(3), None]);
    assert_eq!(
        shadows(Plant { shadow_offset: 3, last_shadow_level: 0, ..plant("fern", 0) }),
        [Some(3), None, None, None]
    );
}

/// Worlds depend on these. A change that moves it needs a new species.
#[test]
fn the_golden_digest_of_footprints_and_collision_holds() {
    let digest = |count| {
        shipped().take(count).flat_map(|(name, _)| [plant(name, 1), plant(name, -7)]).fold(
            Hash::new(0),
            |hash, plant| {
                let own = plant.footprint();
                let text = format!(
                    "{:?}",
                    (own.clear_radius, own.block_radius, own.sole_radius, own.sole_depth, own.max_sink, own.stance)
                );
                (text + &format!("{:?}", plant.shapes())).bytes().fold(hash, |hash, byte| hash.with(byte.into()))
            },
        )
    };
    // Those of 0.1, and of 0.2.
    assert_eq!([25, 41].map(|count| digest(count).bits()), [4758665586009240442, 14876291872438430714]);
}
