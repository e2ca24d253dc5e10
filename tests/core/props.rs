//! Every shipped prop is sound, within its budgets and its footprint, and keeps its outline.

use std::collections::BTreeSet;

use glam::{Vec3, Vec3Swizzles};
use strewn_geometry::audit::audit;
use strewn_geometry::{Aabb, Level, Material, Mesh, Piece, Recipe, thumbnail, triangle};
use strewn_kits::assembly::Biome;
use strewn_kits::prop::{Entry, Prop, Registry};

/// The variants of each prop that are tried.
const SEEDS: i64 = 8;

pub fn shipped(name: &str) -> Prop {
    Prop::new(Registry::get().named(name).unwrap().design.clone())
}

fn singles() -> impl Iterator<Item = &'static Entry> {
    Registry::get().entries.iter().filter(|entry| !entry.design.group)
}

/// Fails with all that `faults` finds, in any variant of any prop.
fn each_variant(seeds: i64, faults: impl Fn(&Prop, &Piece) -> Vec<String>) {
    let first = |entry: &Entry| {
        let own = (0..seeds).map(|seed| Prop { seed, ..shipped(&entry.name) });
        let faulty = own.map(|prop| (faults(&prop, &prop.build()), prop.seed)).find(|(all, _)| !all.is_empty());
        faulty.map(|(all, seed)| format!("{} {seed}: {}", entry.name, all[..all.len().min(4)].join("; ")))
    };
    let all: Vec<String> = singles().filter_map(first).collect();
    assert!(all.is_empty(), "\n{}", all.join("\n"));
}

fn each_level(piece: &Piece, faults: impl Fn(usize, &Mesh) -> Vec<String>) -> Vec<String> {
    let levels = piece.levels.iter().enumerate();
    levels
        .flat_map(|(level, own)| faults(level, &own.mesh).into_iter().map(move |fault| format!("L{level} {fault}")))
        .collect()
}

#[test]
fn there_are_over_eighty_in_nine_themes_and_each_passes_its_checks() {
    assert!(singles().count() >= 80);
    let names: BTreeSet<_> = Registry::get().entries.iter().map(|entry| &entry.name).collect();
    assert_eq!(names.len(), Registry::get().entries.len());
    for theme in ["farm", "village", "camp", "graveyard", "ruin", "dock", "mine", "roadside", "dungeon"] {
        assert!(singles().filter(|entry| entry.theme == theme).count() >= 10, "{theme}");
    }
    for entry in &Registry::get().entries {
        entry.design.check().unwrap_or_else(|error| panic!("{}: {error}", entry.name));
        for seed in 0..50 {
            Prop { seed, ..shipped(&entry.name) }.check().unwrap_or_else(|error| panic!("{}: {error}", entry.name));
        }
    }
}

#[test]
fn each_passes_the_audit_at_every_variant_and_level() {
    each_variant(SEEDS, |_, piece| each_level(piece, |_, mesh| audit(mesh).iter().map(ToString::to_string).collect()));
}

#[test]
fn each_is_within_its_budgets_with_all_its_hardware_and_within_its_bounds() {
    each_variant(SEEDS, |prop, piece| {
        let (bounds, whole) = (prop.footprint().bounds, Prop { budgets: [100_000; 3], ..prop.clone() }.build());
        each_level(piece, |level, mesh| {
            let count = whole.levels[level].mesh.triangles.len();
            let over = (count > prop.budgets[level] as usize).then(|| format!("has {count} triangles"));
            let outside = mesh.positions.iter().find(|&&at| !bounds.contains(at)).map(|at| format!("reaches {at}"));
            over.into_iter().chain(outside).collect()
        })
    });
}

#[test]
fn each_face_lies_along_one_strip() {
    each_variant(1, |_, piece| {
        each_level(piece, |_, mesh| {
            let rows = mesh.triangles.iter().map(|own| own.map(|index| (mesh.uvs[index as usize].y * 16.0).floor()));
            rows.filter(|[a, b, c]| a != b || b != c || !(0.0..16.0).contains(a))
                .map(|rows| format!("spans {rows:?}"))
                .collect()
        })
    });
}

#[test]
fn coarser_levels_have_fewer_triangles_and_keep_the_outline() {
    each_variant(2, |_, piece| {
        // Two specks give each level the same frame.
        let frame = piece.levels[0].mesh.bounds().grown(0.1);
        let cover = |level: usize| {
            let mut mesh = piece.levels[level].mesh.clone();
            let corners =
                (0..8).map(|index| Vec3::select([1, 2, 4].map(|bit| index & bit != 0).into(), frame.min, frame.max));
            mesh.positions.extend(corners);
            let alone = Piece { levels: Level::series([mesh], []), shapes: Vec::new(), material: Material::Plain };
            thumbnail::draw(&alone, 40).into_iter().skip(3).step_by(4).map(f32::from).collect::<Vec<_>>()
        };
        let finest = cover(0);
        each_level(piece, |level, mesh| {
            let both =
                |join: fn(f32, f32) -> f32| cover(level).iter().zip(&finest).map(|(&a, &b)| join(a, b)).sum::<f32>();
            let (shared, before) = (both(f32::min) / both(f32::max), &piece.levels[level.saturating_sub(1)].mesh);
            let strays = (shared < [1.0, 0.7, 0.5][level]).then(|| format!("shares {shared:.2} of the outline"));
            strays
                .into_iter()
                .chain((mesh.triangles.len() > before.triangles.len()).then(|| "has more triangles".into()))
                .collect()
        })
    });
}

#[test]
fn doorways_are_clear_of_meshes_and_of_collision() {
    each_variant(SEEDS, |prop, piece| {
        let solid = piece.shapes.iter().flat_map(|shape| shape.faces());
        let faces: Vec<_> = piece.levels.iter().flat_map(|level| level.mesh.faces()).chain(solid).collect();
        let blocked = |passage: &Aabb| {
            faces
                .iter()
                .find(|&&face| triangle::enters(face, *passage))
                .map(|face| format!("is blocked at {}", face[0]))
        };
        prop.passages().iter().filter_map(blocked).collect()
    });
    assert!(["cottage", "stone_hut", "log_cabin", "round_hut"].iter().all(|hut| shipped(hut).passages().len() == 1));
}

#[test]
fn over_budget_rivets_go_first_then_hoops_and_never_the_barrel() {
    let count = |budget: usize| {
        let piece = Prop { budgets: [budget as u32, 800, 300], ..shipped("barrel") }.build();
        assert_eq!(audit(&piece.levels[0].mesh), []);
        let is_iron =
            |&&[first, ..]: &&[u32; 3]| (4.0..6.0).contains(&(piece.levels[0].mesh.uvs[first as usize].y * 16.0));
        let (all, iron) =
            (piece.levels[0].mesh.triangles.len(), piece.levels[0].mesh.triangles.iter().filter(is_iron).count());
        (all, all - iron, iron)
    };
    let whole = count(2000);
    let hooped = count(whole.0 - 1);
    let bare = count(hooped.0 - 1);
    assert!(
        whole.2 > hooped.2 && hooped.2 > 0 && bare.2 == 0 && whole.1 == hooped.1 && whole.1 == bare.1,
        "{whole:?} {hooped:?} {bare:?}"
    );
    assert!((12..bare.0).contains(&count(12).0));
}

#[test]
fn a_seed_changes_the_shape_and_a_biome_only_the_colours() {
    let first = shipped("crate").build();
    assert_eq!(first, shipped("crate").build());
    assert_ne!(first.shapes, Prop { seed: 1, ..shipped("crate") }.build().shapes);
    assert!(Biome::all().len() >= 6);
    for biome in &Biome::all()[1..] {
        let other = Prop { palette: biome.palette, ..shipped("crate") }.build();
        assert_ne!(other.levels[0].mesh.colors, first.levels[0].mesh.colors);
        assert_eq!((&other.levels[0].mesh.positions, &other.shapes), (&first.levels[0].mesh.positions, &first.shapes));
    }
}

#[test]
fn sails_stay_in_bounds_all_the_way_round_and_a_banner_hangs_from_its_bar() {
    let (mill, bounds) = (shipped("windmill").build(), shipped("windmill").footprint().bounds);
    let mesh = &mill.levels[0].mesh;
    let spinning = (0..mesh.positions.len()).filter(|&index| mesh.alphas[index] < -0.03);
    let radius = spinning.map(|index| mesh.positions[index].xy().distance(mesh.sways[index])).fold(0.0, f32::max);
    assert!(
        radius > 4.0
            && bounds.contains(Vec3::new(radius, 7.3 + radius, 2.65))
            && bounds.contains(Vec3::new(-radius, 7.3, 2.65))
    );

    let mesh = &shipped("banner").build().levels[0].mesh;
    let most = |heights: std::ops::Range<f32>| {
        mesh.positions
            .iter()
            .zip(&mesh.sways)
            .filter(|(at, _)| heights.contains(&at.y))
            .map(|(_, sway)| sway.x)
            .fold(0.0, f32::max)
    };
    assert!(most(3.38..5.0) < 0.002 && most(1.0..2.0) > 0.2 && most(-1.0..1.0) == 0.0);
}

#[test]
fn the_golden_digest_of_footprints_and_collision_holds() {
    let (settlement, others): (Vec<_>, Vec<_>) =
        Registry::get().entries.iter().partition(|entry| entry.theme == "settlement");
    let digest = |entries: Vec<&Entry>| {
        entries.into_iter().fold(strewn_geometry::Hash::new(0), |all, entry| {
            let (prop, own) = (shipped(&entry.name), shipped(&entry.name).footprint());
            let corners = prop.shapes().into_iter().flat_map(|shape| shape.corners()).flat_map(|at| at.to_array());
            let seats = prop.members().into_iter().flat_map(|own| [own.at.x, own.at.y, own.turn, own.scale]);
            let numbers =
                corners.chain(seats).chain([own.clear_radius, own.block_radius, own.sole_radius, own.sole_depth]);
            numbers.fold(all, |all, number| all.with(number.to_bits().into()))
        })
    };
    assert_eq!(
        [digest(others).bits(), digest(settlement).bits()],
        [3_600_969_076_690_303_530, 349_527_028_068_686_975]
    );
}
