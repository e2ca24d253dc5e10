//! Materials, grass and the marks of pieces, as pages and as queries.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DVec2, DVec3, IVec2, UVec2, Vec3};
use proptest::prelude::*;
use strewn_geometry::{Hash, LazyPiece, Rect};
use strewn_ground::far_shadows::{self, Relief};
use strewn_ground::grass::{Density, patch_mesh, patches};
use strewn_ground::materials::{Material, MaterialRule};
use strewn_ground::page_table::{MOST_LAYERS, PAGE_WIDTH, PageTable, TABLE_WIDTH};
use strewn_ground::surface::{GroundStyle, Inputs, PageContents, Surface};
use strewn_ground::textures::Kind;
use strewn_runtime::Cancel;
use strewn_scatter::camera::Camera;
use strewn_scatter::maps::Map;
use strewn_scatter::parts::Page;
use strewn_scatter::place::{KeepOut, Land, Placer};
use strewn_scatter::rules::{Band, Mask, Patch, Rule};
use strewn_scatter::stream::Cell;
use strewn_scatter::terrain::Terrain;
use strewn_tests::{ground, hills, only, placer, plain, plant, rock};

fn inputs(terrain: &Arc<Terrain>) -> Inputs {
    let (ground, grass, placers, keep_outs) = (Arc::default(), Some(Arc::default()), Vec::new(), Default::default());
    Inputs {
        land: terrain.clone().into(),
        ground,
        grass,
        placers,
        keep_outs,
        cuts: Default::default(),
        regions: Vec::new(),
    }
}

fn with_pieces(placer: &Placer) -> Surface {
    Surface::new(Inputs { placers: vec![Arc::new(placer.clone())], ..inputs(placer.terrain()) })
}

fn wood(species: &str, chance: f32) -> Placer {
    let rule = Rule { variants: vec![LazyPiece::new(plant(species, 0))], chance, ..Rule::default() };
    placer(&only(6.0, vec![rule]), &plain(), 1, 1.0)
}

fn laid(kind: &str, mask: Option<Mask>) -> MaterialRule {
    MaterialRule { material: Material::new(Kind::named(kind).unwrap(), Default::default()), strength: 1.0, mask }
}

fn page(surface: &Surface, ring: u8, [x, z]: [i32; 2], contents: PageContents) -> Page {
    surface.page(Cell { ring, x, z }, contents, &Cancel::default())
}

fn texel(page: &Page, plane: usize, [x, z]: [usize; 2]) -> [u8; 4] {
    page.texels.as_chunks().0[(plane * Page::SIDE + z) * Page::SIDE + x]
}

fn texels() -> impl Iterator<Item = [usize; 2]> {
    (0..Page::SIDE).flat_map(|z| (0..Page::SIDE).map(move |x| [x, z]))
}

/// The density of the grass and the share of the sky's light, at the texel nearest to `at`.
fn grass_and_light(surface: &Surface, at: DVec2) -> [u8; 2] {
    let whole = (at * 2.0).round().as_ivec2();
    let (page, at) = (
        page(surface, 0, (whole >> 6_i32).into(), PageContents::Ground),
        (whole & 63).to_array().map(|at| at as usize),
    );
    [texel(&page, 3, at)[3], texel(&page, 1, at)[3]]
}

fn name_at(surface: &Surface, at: DVec2) -> &str {
    surface.material_at(at).map_or("", |material| &material.name)
}

proptest! {
    #![proptest_config(crate::cases(12))]

    #[test]
    fn pages_hold_the_terrain_and_agree_with_their_neighbours(seed in 0_u64..100, ring in 0_u8..3, x in -3..3, z in -3..3) {
        let terrain = hills(seed, 60.0);
        let surface = with_pieces(&placer(&strewn_tests::woodland(), &terrain, seed, 1.0));
        let [own, next] = [x, x + 1].map(|x| page(&surface, ring, [x, z], PageContents::Ground));
        let step = 0.5 * f64::from(1 << ring);
        for at in texels() {
            let [.., high, low] = texel(&own, 0, at);
            let height = own.base_height + f32::from(u16::from_be_bytes([high, low])) * step as f32 / 64.0;
            let place = (IVec2::new(x, z).as_dvec2() * 64.0 + DVec2::from(at.map(|at| at as f64))) * step;
            prop_assert!((height - terrain.height(place).unwrap()).abs() <= step as f32 / 100.0);
        }
        for row in 0..Page::SIDE {
            let edges = [(&own, 64), (&next, 0)].map(|(page, column)| [texel(page, 1, [column, row]), texel(page, 0, [column, row])]);
            let [left, right] = edges.map(|edge| edge.as_flattened()[..6].to_vec());
            prop_assert!(left.iter().zip(&right).all(|(left, right)| left.abs_diff(*right) <= 1), "{left:?} beside {right:?}");
        }
    }

    #[test]
    fn the_table_gives_the_finest_page_that_is_shown(seed: u64, centres in prop::collection::vec((-900.0..900.0, -900.0..900.0), 1..4)) {
        let (centres, mut table, mut shown): (Vec<DVec2>, _, _) = (centres.into_iter().map(DVec2::from).collect(), PageTable::default(), BTreeSet::new());
        let cell_at = |ring: u8, at: DVec2| {
            let [x, z] = (at / (PAGE_WIDTH * f64::from(1 << ring))).floor().as_ivec2().into();
            Cell { ring, x, z }
        };
        let points = |centre: DVec2| (0..200).map(move |index| centre + DVec2::new(Hash::new(seed).with(index).between(-490.0, 490.0).into(), Hash::new(index).between(-490.0, 490.0).into()) / f64::from(1 << (index % 4)));
        table.grow(MOST_LAYERS);
        for cell in centres.iter().flat_map(|&centre| points(centre)).flat_map(|at| (0..4).map(move |ring| cell_at(ring, at))) {
            if (cell.ring == 3 || Hash::new(seed).at(cell.x, cell.z).unit() < 0.6) && shown.insert(cell) {
                let layer = table.insert(Arc::new(Page { cell, texels: Vec::new(), base_height: 0.0, materials: [0; 7], grass_heights: [None; 16] }));
                table.set_shown(layer.unwrap(), true);
            }
        }
        let texels = table.texels(&centres);
        for (camera, at) in centres.iter().enumerate().flat_map(|(camera, &centre)| points(centre).map(move |at| (camera, at))) {
            // As in `surface.gdshaderinc`.
            let level = (0..).find(|&level| at.distance(centres[camera]) <= 88.0 * f64::from(1 << level)).unwrap();
            let Cell { x, z, .. } = cell_at(level, at);
            let entry = texels[TABLE_WIDTH * (1 + camera * 4 + usize::from(level)) + ((z & 7) * 8 + (x & 7)) as usize][0] as usize - 1;
            let found = table.layers()[entry % MOST_LAYERS].as_ref().unwrap().cell;
            prop_assert_eq!(Some(found), (level..4).map(|ring| cell_at(ring, at)).find(|cell| shown.contains(cell)));
            prop_assert_eq!(usize::from(found.ring), entry / MOST_LAYERS);
        }
    }

    #[test]
    fn patches_cover_the_grass_once_and_have_every_blade_that_a_camera_can_see(at in (-30.0..30.0, 0.0..25.0, -30.0..30.0), other in -30.0..30.0) {
        let mut table = PageTable::default();
        table.grow(64);
        for index in 0..64 {
            let cell = Cell { ring: 0, x: index % 8 - 4, z: index / 8 - 4 };
            let layer = table.insert(Arc::new(Page { cell, texels: Vec::new(), base_height: 0.0, materials: [0; 7], grass_heights: [Some([0.0; 2]); 16] }));
            table.set_shown(layer.unwrap(), true);
        }
        let cameras = [DVec3::from(at), DVec3::new(other, 1.7, 9.0)].map(Camera::from);
        let picked = patches::pick(&cameras, 80.0, &table);
        for point in (0..1600).map(|index| DVec2::new(f64::from(index % 40), f64::from(index / 40)) * 5.3 - 105.0) {
            let over: Vec<_> = picked.keys().filter(|&&patch| patches::rect_of(patch).contains(point)).collect();
            let nearest = cameras.iter().map(|camera| camera.at.distance(DVec3::new(point.x, 0.0, point.y))).fold(f64::MAX, f64::min) - patches::STRIDE;
            prop_assert!(over.len() == 1 || over.is_empty() && nearest >= 80.0);
            prop_assert!(over.iter().all(|patch| nearest.max(0.0) >= patches::LOD_STARTS[usize::from(picked[*patch].lod)]));
        }
    }
}

#[test]
fn each_lod_has_the_first_blades_of_every_tile() {
    let blades = |lod, quality| {
        let blades: BTreeSet<[u32; 2]> = patch_mesh(lod, lod, Density { quality })
            .0
            .iter()
            .map(|vertex| [vertex.x as u32, vertex.y as u32])
            .collect();
        let in_a_tile = blades.iter().map(|[_, number]| number + 1).max().unwrap();
        assert_eq!(blades.len() as u32, in_a_tile << (lod * 2));
        in_a_tile
    };
    assert!((1..4).all(|lod| blades(lod, 1.0) * 2 < blades(lod - 1, 1.0)));
    assert_eq!(blades(0, 0.25) * 4, blades(0, 1.0));
}

#[test]
fn the_built_in_materials_follow_slope_sea_and_maps() {
    // A beach, a plain and a cliff, with a hole in the plain.
    let height = |at: DVec2| {
        if at.distance(DVec2::new(0.0, 80.0)) < 5.0 {
            f32::NAN
        } else {
            ((at.x + 60.0).min(20.0) * 0.5 + (at.x - 60.0).max(0.0) * 3.0) as f32
        }
    };
    let terrain = ground(DVec2::splat(200.0), UVec2::splat(101), Some(0.0), height);
    let surface = Surface::new(inputs(&terrain));
    let names = |x: f64| (-60..60).map(|z| name_at(&surface, DVec2::new(x, z.into()))).collect::<BTreeSet<_>>();
    assert!(names(0.0).contains("turf") && names(0.0).is_subset(&["turf", "dry_grass", "soil"].into()));
    assert!(names(-59.8).contains("sand") && names(-59.8).is_subset(&["sand", "gravel"].into()));
    assert_eq!(names(80.0), ["rock"].into());
    for at in [[0.0, 80.0], [101.0, 0.0]].map(DVec2::from) {
        assert_eq!((name_at(&surface, at), grass_and_light(&surface, at)[0]), ("", 0));
    }
    assert_eq!([-70.0, 80.0].map(|x| grass_and_light(&surface, DVec2::new(x, 0.0))[0]), [0, 0]);

    let land = Land::new(terrain.clone(), [Map { name: "road".into(), blank: 1.0, ..Map::default() }].into());
    let paved = Surface::new(Inputs { land, ..inputs(&terrain) });
    assert_eq!((name_at(&paved, DVec2::ZERO), grass_and_light(&paved, DVec2::ZERO)[0]), ("dirt", 0));
    assert_eq!(paved.differences(&surface), [Rect::EVERYWHERE]);
    assert_eq!(Surface::new(inputs(&terrain)).differences(&surface), []);
}

#[test]
fn a_material_is_laid_where_a_rule_with_the_same_conditions_places() {
    let (terrain, patch) = (hills(3, 30.0), Patch { seed: 5, size: 70.0, cover: 0.3, softness: 0.0, inverted: false });
    let rule = Rule {
        variants: vec![LazyPiece::new(plant("daisy", 0))],
        chance: 1.0,
        patch: Some(patch),
        above_sea: 9.0,
        ..Rule::default()
    };
    let style = GroundStyle { rules: vec![laid("snow", Some(rule.mask()))], seed: 4, ..GroundStyle::default() };
    let surface = Surface::new(Inputs { ground: style.into(), ..inputs(&terrain) });
    let places = |rule: Rule| {
        placer(&only(9.0, vec![rule]), &terrain, 4, 1.0).query(Rect::around(DVec2::ZERO, 300.0), |_| true).unwrap()
    };
    let (placed, all) = (places(rule.clone()), places(Rule { patch: None, above_sea: 0.0, ..rule }));
    assert!(placed.len() > 200 && placed.iter().all(|piece| terrain.height(piece.candidate.at).unwrap() >= -3.0));
    let snowy = all.into_iter().filter(|piece| name_at(&surface, piece.candidate.at) == "snow");
    assert_eq!(snowy.collect::<Vec<_>>(), placed);
}

#[test]
fn a_users_material_replaces_a_built_in_one_and_its_mistakes_are_named() {
    let mut lawn = laid("turf", None);
    lawn.material.name = "lawn".into();
    let lost = laid("mud", Some(Mask { biomes: vec!["bog".into()], ..Mask::default() }));
    let surface = |rules| {
        Surface::new(Inputs { ground: GroundStyle { rules, ..GroundStyle::default() }.into(), ..inputs(&plain()) })
    };
    let edited = surface(vec![lawn, lost]);
    assert!(edited.materials().iter().all(|material| material.name != "turf") && edited.materials()[0].name == "lawn");
    assert!(matches!(&edited.ground_problems[..], [problem] if problem.starts_with("materials[1] names \"bog\"")));
    assert_eq!(surface(vec![laid("ash", Some(Mask::default()))]).materials().len(), 1);
    let bald = surface(vec![MaterialRule { strength: 0.0, ..laid("turf", None) }]);
    assert!((0..99).all(|x| ["soil", "dry_grass"].contains(&name_at(&bald, DVec2::splat(x.into())))));
    let tinted = |index: u8| MaterialRule {
        strength: 0.5,
        material: Material { tint: Vec3::splat(index.into()), ..laid("mud", None).material },
        mask: Some(Mask::default()),
    };
    let crowded = surface((0..40).map(tinted).collect());
    assert!(crowded.materials().len() == 32 && crowded.ground_problems[0].contains("more than 32"));
}

#[test]
fn trees_litter_and_shade_the_ground_until_they_are_felled() {
    for (species, litter) in [("oak", "leaf_litter"), ("spruce", "needles")] {
        let count =
            |surface: &Surface| (0..400).filter(|&x| name_at(surface, DVec2::new(x.into(), 0.0)) == litter).count();
        assert!(count(&with_pieces(&wood(species, 1.0))) > 80, "{species}");
        assert_eq!(count(&with_pieces(&wood(species, 0.0))), 0);
    }
    let mut lone = wood("oak", 0.002);
    let tree = lone.query(Rect::around(DVec2::ZERO, 200.0), |_| true).unwrap()[0].candidate;
    let [foot, crown, open] = [0.0, 3.5, 20.0].map(|x| grass_and_light(&with_pieces(&lone), tree.at + DVec2::X * x));
    assert!(foot[0] == 0 && foot[1] < crown[1] && crown[1] < 230 && open[1] == 255, "{foot:?} {crown:?} {open:?}");
    lone.remove(tree.id);
    assert_eq!(
        grass_and_light(&with_pieces(&lone), tree.at),
        grass_and_light(&Surface::new(inputs(&plain())), tree.at)
    );
}

#[test]
fn a_wood_has_a_floor_of_its_own_on_ash_and_on_a_rocky_slope() {
    let tangent = libm::tan(GroundStyle::default().cliff_slope.to_radians().into());
    let slope = ground(DVec2::splat(900.0), UVec2::splat(91), None, |at| (at.y * tangent) as f32);
    let volcanic = Map { name: "volcanic".into(), blank: 1.0, ..Map::default() };
    for land in [Land::new(plain(), [volcanic].into()), slope.into()] {
        let [open, wooded] = [0.0, 1.0].map(|chance| {
            let variants = vec![LazyPiece::new(plant("spruce", 0))];
            let rules = only(6.0, vec![Rule { variants, chance, slope: Band::ANY, ..Rule::default() }]);
            let placers = vec![Arc::new(placer(&rules, &land.terrain, 1, 1.0))];
            let surface = Surface::new(Inputs { land: land.clone(), placers, ..inputs(&land.terrain) });
            (0..400)
                .filter(|&x| ["ash", "scree", "rock"].contains(&name_at(&surface, DVec2::new(x.into(), 0.0))))
                .count()
        });
        assert!(open > 200 && wooded < open / 3, "{wooded} of 400 m are bare in a wood, and {open} in the open");
    }
}

#[test]
fn a_far_forest_shades_the_ground_about_as_much_as_a_near_one() {
    for chance in [0.15, 0.7] {
        let surface = with_pieces(&wood("broad_tree", chance));
        let shade = |ring| {
            let page = page(&surface, ring, [0, 0], PageContents::Ground);
            texels().map(|at| f32::from(255 - texel(&page, 1, at)[3])).sum::<f32>()
        };
        assert!((0.75..1.3).contains(&(shade(6) / shade(3))), "{} at {chance}", shade(6) / shade(3));
    }
}

#[test]
fn grass_keeps_off_rocks_and_keep_outs() {
    let rule = Rule { variants: vec![LazyPiece::new(rock("outcrop", "granite", 1))], chance: 0.02, ..Rule::default() };
    let rocks = placer(&only(24.0, vec![rule]), &plain(), 1, 1.0);
    let at = rocks.query(Rect::around(DVec2::ZERO, 400.0), |_| true).unwrap()[0].candidate.at + 0.5;
    let (bare, meadow) = (with_pieces(&rocks), Surface::new(inputs(&plain())));
    assert!(grass_and_light(&bare, at)[0] == 0 && grass_and_light(&meadow, at)[0] > 100);
    for (layers, is_occupied, clears) in
        [(vec![], false, true), (vec!["grass"], true, true), (vec!["trees"], false, false)]
    {
        let mut area = KeepOut::line(&[at], 3.0);
        (area.layers, area.is_occupied) = (layers.into_iter().map(String::from).collect(), is_occupied);
        let surface = Surface::new(Inputs { keep_outs: vec![Arc::new(area)].into(), ..inputs(&plain()) });
        let [grass, light] = grass_and_light(&surface, at + 1.5);
        assert_eq!((grass == 0, light < 255), (clears, is_occupied));
        assert_eq!(grass_and_light(&surface, at + 5.0), grass_and_light(&meadow, at + 5.0));
    }
}

#[test]
fn a_hills_shadow_is_as_long_as_the_sun_is_low() {
    let mesa =
        ground(DVec2::splat(2000.0), UVec2::splat(401), None, |at| if at.length() < 100.0 { 100.0 } else { 0.0 });
    let area = far_shadows::area_for(DVec2::splat(5000.0), &mesa, 16_000.0);
    assert_eq!(area, mesa.extent());
    // Only the mesa is sampled, as after an edit.
    let mut relief = Relief::new(area);
    relief.resample(&Surface::new(inputs(&mesa)), Rect::around(DVec2::new(3.0, -9.0), 120.0), &Cancel::default());
    for way in [[1.0, 0.0], [0.6, -0.8], [-0.8, 0.6], [0.0, -1.0]].map(DVec2::from) {
        let map = relief.shadows(Vec3::new(way.x as f32, 0.25, way.y as f32).normalize());
        let is_shaded = |distance: f64| {
            let texel = ((way * -distance - area.min) / area.size() * (far_shadows::SIDE - 1) as f64).round();
            half::f16::from_le_bytes(map.as_chunks().0[(texel.y as usize * far_shadows::SIDE + texel.x as usize) * 2])
                .to_f32()
                > 0.0
        };
        assert_eq!([-150.0, 150.0, 450.0, 530.0].map(is_shaded), [false, true, true, false], "{way}");
    }
}

#[test]
fn footpaths_are_narrow_and_about_as_far_apart_as_asked() {
    let surface = Surface::new(Inputs {
        ground: GroundStyle { footpath_spacing: 70.0, ..GroundStyle::default() }.into(),
        ..inputs(&plain())
    });
    let is_path: Vec<bool> =
        (0..14_000).map(|step| name_at(&surface, DVec2::new(f64::from(step) * 0.5, 9.0)) == "dirt").collect();
    let paths = is_path.windows(2).filter(|pair| !pair[0] && pair[1]).count();
    assert!((60..160).contains(&paths), "{paths} in 7 km");
    assert!((2..14).contains(&(is_path.iter().filter(|&&is_path| is_path).count() / paths)));
}
