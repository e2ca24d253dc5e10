//! Drawn ground is never below the true ground, has no cracks, and matches its collision.

use glam::{DVec2, DVec3, UVec2, Vec3, Vec3Swizzles};
use proptest::prelude::*;
use strewn_geometry::{Hash, Noise, triangle};
use strewn_runtime::Cancel;
use strewn_scatter::batching::Role;
use strewn_scatter::maps::{Dab, Map, Paint};
use strewn_scatter::parts::{
    Chunk, Floor, Palette, Part, caster_track, chunk_track, floor_track, with_ground_occluders,
};
use strewn_scatter::quality::Quality;
use strewn_scatter::stream::{Cell, TrackSpec};
use strewn_scatter::terrain::Terrain;
use strewn_scatter::terrain::earthworks::{Design, Earthworks, RoadStyle, Shaper, Work};
use strewn_tests::{ground, hills};

use crate::cases;

/// The ring whose quads are the terrain's own, where those are from 2.5 to 5 m wide. Finer rings are for earthworks.
const OWN_RING: u8 = 3;

fn chunk(track: &TrackSpec<Part>, cell: Cell) -> Option<Chunk> {
    let Part::Chunk(chunk) = (track.build)(cell, &Cancel::default()).parts.pop()? else { panic!("not a chunk") };
    Some(chunk)
}

fn triangles(chunk: &Chunk) -> impl Iterator<Item = [DVec3; 3]> {
    chunk
        .mesh
        .triangles
        .iter()
        .map(|triangle| triangle.map(|index| chunk.origin + chunk.mesh.positions[index as usize].as_dvec3()))
}

fn normal([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

/// How far `point` is above the true ground.
fn lift(terrain: &Terrain, point: DVec3) -> f64 {
    let extent = terrain.extent();
    point.y - f64::from(terrain.height(point.xz().clamp(extent.min, extent.max)).unwrap())
}

proptest! {
    #![proptest_config(cases(4))]

    #[test]
    fn every_ring_covers_the_terrain_and_is_nowhere_below_it(seed: u64, rise in 5.0..80.0_f32) {
        let terrain = hills(seed, rise);
        let track = chunk_track(&terrain, Palette::default(), 16_000.0, Quality(1.0));
        prop_assert_eq!(track.rings.last(), OWN_RING + 3);
        let mut random = Hash::new(seed);
        for ring in 0..=3 {
            let (mut area, mut highest) = (0.0, 0.0_f64);
            let chunks: Vec<_> = (0..121).filter_map(|index| chunk(&track, Cell { ring: OWN_RING + ring, x: index % 11, z: index / 11 })).collect();
            for [a, b, c] in chunks.iter().flat_map(triangles).filter(|&triangle| normal(triangle).y > 0.0) {
                area += normal([a, b, c]).y / 2.0;
                for _ in 0..1 << (2 * ring) {
                    random = random.with(0);
                    let point = a.lerp(b.lerp(c, random.unit().into()), random.with(1).unit().sqrt().into());
                    prop_assert!(lift(&terrain, point) > -1e-3, "ring {ring} is {} m under", lift(&terrain, point));
                    highest = highest.max(lift(&terrain, point));
                }
            }
            prop_assert!((area / terrain.extent().size().element_product() - 1.0).abs() < 1e-5);
            prop_assert!(ring > 0 || highest < 1e-3, "the nearest ring is not the true ground");
        }
    }
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn an_occluder_is_just_under_its_chunk_and_open_at_holes(seed: u64, ring in 0..3_u8) {
        let (noise, hole) = (Noise::new(Hash::new(seed)), DVec2::splat(f64::from(Hash::new(seed).between(-480.0, -300.0))));
        let height = |at: DVec2| if at.distance(hole) < 20.0 { f32::NAN } else { 12.0 * noise.fractal(at / 150.0, 4) };
        let terrain = ground(DVec2::splat(1024.0), UVec2::splat(257), None, height);
        let track = chunk_track(&terrain, Palette::default(), 16_000.0, Quality(1.0));
        let cell = Cell { ring: OWN_RING + ring, x: 0, z: 0 };
        let parts = (with_ground_occluders(track, terrain.layout().diagonal).build)(cell, &Cancel::default()).parts;
        let [Part::Chunk(chunk), Part::Occluder(occluder)] = &parts[..] else { panic!("it has {} parts", parts.len()) };
        let (drawn, mut depths): (Vec<_>, _) = (chunk.mesh.faces().collect(), Vec::new());
        for (number, [a, b, c]) in (0..).zip(occluder.mesh.faces()) {
            let luck = Hash::new(seed).with(number);
            let point = a.lerp(b.lerp(c, luck.between(0.01, 0.99)), luck.with(1).between(0.01, 0.99));
            let depth = drawn.iter().find_map(|&face| triangle::hit(face, point, Vec3::Y)).map(|hit| hit.0);
            prop_assert!(depth.is_some_and(|depth| depth > 0.09), "the chunk is {depth:?} m over {point}");
            depths.extend(depth);
        }
        prop_assert!((470..512).contains(&depths.len()), "{} triangles", depths.len());
        prop_assert!(depths.iter().sum::<f32>() / (depths.len() as f32) < 2.0 * f32::from(1_u8 << ring));
    }
}

#[test]
fn low_quality_has_the_same_cells_with_a_quarter_of_the_triangles() {
    let terrain = hills(1, 60.0);
    let [low, high] = [0.25, 1.0].map(|own| chunk_track(&terrain, Palette::default(), 16_000.0, Quality(own)));
    assert!(low.rings == high.rings && low.content != high.content);
    let tops = [low, high].map(|track| {
        triangles(&chunk(&track, Cell { ring: OWN_RING, x: 1, z: 1 }).unwrap())
            .filter(|&own| normal(own).y > 0.0)
            .count()
    });
    assert_eq!(tops, [2 * 32 * 32, 2 * 64 * 64]);
}

/// Every neighbour is at or above the true ground, so a skirt that reaches below it leaves no crack.
#[test]
fn skirts_go_all_round_face_out_and_reach_below_the_true_ground() {
    let terrain = hills(1, 60.0);
    let track = chunk_track(&terrain, Palette::default(), 16_000.0, Quality(1.0));
    for ring in 0..=3 {
        let chunk = chunk(&track, Cell { ring: OWN_RING + ring, x: i32::from(ring < 3), z: 0 }).unwrap();
        let bounds = chunk.mesh.bounds();
        let (centre, size) = (chunk.origin + bounds.centre().as_dvec3(), (bounds.max - bounds.min).xz().as_dvec2());
        let walls: Vec<_> = triangles(&chunk).filter(|&triangle| normal(triangle).y == 0.0).collect();
        assert!(walls.iter().all(|&wall| normal(wall).dot(wall[0] - centre) > 0.0));
        // Each length of wall is two triangles, and the first starts with its hem.
        let hems = walls.iter().step_by(2);
        let length: f64 = hems.clone().map(|[from, to, _]| from.xz().distance(to.xz())).sum();
        assert!((length - 2.0 * size.element_sum()).abs() < 0.01);
        assert!(
            hems.flat_map(|[from, to, _]| (0..=16).map(|step| from.lerp(*to, f64::from(step) / 16.0)))
                .all(|point| lift(&terrain, point) < 0.0)
        );
    }
}

#[test]
fn at_any_spacing_a_cutting_has_a_caster_under_it_or_casts_its_own_shadow() {
    let (mut works, course) = (Earthworks::default(), [DVec2::new(-200.0, 7.0), DVec2::new(200.0, 31.0)]);
    Work::default().update(Some(&Design::River(Design::straight(&course), 3.0)), &mut works);
    for (spacing, has_caster) in [(2, true), (8, true), (16, false), (32, false)] {
        let source = strewn_tests::ground(DVec2::splat(2048.0), glam::UVec2::splat(2048 / spacing + 1), None, |_| 0.0);
        let terrain = Shaper::default().shape(&source, &works, true);
        let (chunks, casters) = (
            chunk_track(&terrain, Palette::default(), 16_000.0, Quality(1.0)),
            caster_track(&terrain, 16_000.0, Quality(1.0)),
        );
        let at = |track: &TrackSpec<Part>, ring| {
            let at = ((DVec2::new(5.0, 19.0) - track.rings.origin) / track.rings.cell_size(ring)).as_ivec2();
            chunk(track, Cell { ring, x: at.x, z: at.y })
        };
        assert_eq!(
            [at(&chunks, 1).unwrap().role == Role::Seen, at(&casters, 0).is_some()],
            [has_caster; 2],
            "at {spacing} m"
        );
        for [a, b, c] in at(&casters, 0).iter().flat_map(triangles).filter(|&own| normal(own).y > 0.0) {
            assert!([a, a.lerp(b, 0.3), b.midpoint(c), (a + b + c) / 3.0].iter().all(|&at| lift(&terrain, at) < 0.01));
        }
    }
}

fn assert_is_the_true_ground(terrain: &Terrain, floor: &Floor) {
    let half = ((floor.size - 1).as_vec2() * floor.step / 2.0).as_dvec2();
    for (index, &height) in (0..).zip(&floor.heights) {
        let at = floor.origin.xz() - half
            + (glam::UVec2::new(index % floor.size.x, index / floor.size.x).as_vec2() * floor.step).as_dvec2();
        assert!(lift(terrain, DVec3::new(at.x, height.into(), at.y)).abs() < 1e-3);
    }
}

#[test]
fn collision_is_the_true_ground_and_covers_its_cell() {
    let terrain = hills(2, 40.0);
    let track = floor_track(&terrain);
    for cell in (0..90).map(|index| Cell { ring: 0, x: index % 10, z: index / 10 }) {
        let Some(Part::Floor(floor)) = (track.build)(cell, &Cancel::default()).parts.pop() else { panic!("no floor") };
        let half = ((floor.size - 1).as_vec2() * floor.step / 2.0).as_dvec2();
        let wanted = track.rings.rect(cell).clipped(terrain.extent()).unwrap();
        assert!(
            [wanted.min, wanted.max].iter().all(|&corner| (corner - floor.origin.xz()).abs().cmple(half + 1e-3).all())
        );
        assert_is_the_true_ground(&terrain, &floor);
    }
}

#[test]
fn only_ground_near_a_road_is_finer_and_there_it_is_drawn_and_solid_exactly() {
    let (mut works, course) = (Earthworks::default(), [DVec2::new(-200.0, 7.0), DVec2::new(200.0, 31.0)]);
    let road = Design::Road(Design::straight(&course), RoadStyle { width: 4.0, ..Default::default() });
    Work::default().update(Some(&road), &mut works);
    let terrain = Shaper::default().shape(&hills(2, 40.0), &works, true);
    let (chunks, floors) = (chunk_track(&terrain, Palette::default(), 16_000.0, Quality(1.0)), floor_track(&terrain));
    let cell = |track: &TrackSpec<Part>, ring, z: f64| {
        let at = ((DVec2::new(0.0, z) - track.rings.origin) / track.rings.cell_size(ring)).as_ivec2();
        Cell { ring, x: at.x, z: at.y }
    };
    assert_eq!([19.0, 300.0].map(|z| chunks.can_split.as_ref().unwrap()(cell(&chunks, OWN_RING, z))), [true, false]);
    let finest = chunk(&chunks, cell(&chunks, 1, 19.0)).unwrap();
    let middles = triangles(&finest).filter(|&triangle| normal(triangle).y > 0.0).map(|[a, b, c]| (a + b + c) / 3.0);
    let middles: Vec<DVec3> = middles.collect();
    assert!(middles.iter().all(|&at| lift(&terrain, at).abs() < 1e-3));
    assert!(middles.iter().any(|at| (at.y as f32 - terrain.unshaped_height(at.xz())).abs() > 0.3));

    assert_eq!([finest.role, chunk(&chunks, cell(&chunks, OWN_RING, 19.0)).unwrap().role], [Role::Seen, Role::Both]);
    let casters = caster_track(&terrain, 16_000.0, Quality(1.0));
    assert!(casters.rings.reach() > chunks.rings.inner(OWN_RING) * 1.3);
    assert!(chunk(&casters, cell(&casters, 0, 400.0)).is_none());
    let caster = chunk(&casters, cell(&casters, 0, 19.0)).unwrap();
    let tops = triangles(&caster).filter(|&triangle| normal(triangle).y > 0.0);
    let points: Vec<DVec3> = tops.flat_map(|[a, b, c]| [a, a.midpoint(b), (a + b + c) / 3.0]).collect();
    assert!(caster.role == Role::Shadow && points.iter().all(|&at| (-4.0..0.01).contains(&lift(&terrain, at))));
    let away: Vec<_> = points.into_iter().filter(|at| (at.z - 19.0).abs() > 45.0).collect();
    assert!(
        away.len() > 500 && away.iter().all(|&at| lift(&terrain, at).abs() < 1e-3),
        "it is exact away from the road"
    );

    let [near, far] = [19.0, 300.0].map(|z| (floors.build)(cell(&floors, 0, z), &Cancel::default()).parts);
    assert_eq!([near.len(), far.len()], [16, 1]);
    for part in near {
        let Part::Floor(floor) = part else { panic!("no floor") };
        assert_is_the_true_ground(&terrain, &floor);
    }
}

#[test]
fn every_chunk_that_is_split_into_finer_ones_has_a_caster_for_all_of_it() {
    let (mut works, course) = (Earthworks::default(), [DVec2::new(-200.0, 7.0), DVec2::new(200.0, 31.0)]);
    Work::default().update(Some(&Design::Road(Design::straight(&course), RoadStyle::default())), &mut works);
    let terrain = Shaper::default().shape(&hills(2, 40.0), &works, true);
    for (quality, ring) in [(Quality(0.25), OWN_RING - 1), (Quality(1.0), OWN_RING)] {
        let chunks = chunk_track(&terrain, Palette::default(), 16_000.0, quality);
        let casters = caster_track(&terrain, 16_000.0, quality);
        let cells = (0..100).map(|index| Cell { ring, x: index % 10, z: index / 10 });
        let split: Vec<_> = cells.filter(|&cell| chunks.can_split.as_ref().unwrap()(cell)).collect();
        assert!(!split.is_empty());
        for (cell, share) in split.into_iter().flat_map(|cell| [(cell, 0.01), (cell, 0.99)]) {
            let rect = chunks.rings.rect(cell).clipped(terrain.extent()).unwrap();
            let at = ((rect.min.lerp(rect.max, share) - casters.rings.origin) / casters.rings.near_cell).as_ivec2();
            assert!(chunk(&casters, Cell { ring: 0, x: at.x, z: at.y }).is_some(), "{cell:?} at {share}");
        }
    }
}

#[test]
fn ground_takes_its_biomes_colour_with_maps_over_it() {
    let island = std::sync::Arc::new(strewn_scatter::terrain::Island::default().into_terrain());
    let painted = |x| {
        let mut paint = Paint::new(1.0);
        paint
            .dab(Dab { at: DVec2::new(x, 1024.0), radius: 9.0, softness: 0.0, strength: 1.0, value: Some(1.0) })
            .unwrap();
        let road = Map { name: "road".into(), paint: Some(paint.into()), ..Map::default() };
        let colors = [("volcanic", Vec3::X), ("meat", Vec3::Z), ("road", Vec3::ONE), ("unknown", Vec3::ZERO)];
        Palette::new(Vec3::Y, colors, &island, &[road])
    };
    let repainted = painted(0.0).differences(&painted(-2000.0));
    assert!(repainted.iter().all(|rect| rect.size().x < 40.0) && repainted.iter().any(|rect| rect.max.x < -1900.0));
    let track = chunk_track(&island, painted(0.0), 100.0, Quality(1.0));
    for (at, color) in [
        (DVec2::new(2150.0, -1350.0), Vec3::X),
        (DVec2::new(-2000.0, 2000.0), Vec3::Y),
        (DVec2::new(1900.0, 1500.0), Vec3::Z),
        (DVec2::new(0.0, 1024.0), Vec3::ONE),
    ] {
        let cell = ((at + 5120.0) / 256.0).as_ivec2();
        let chunk = chunk(&track, Cell { ring: OWN_RING, x: cell.x, z: cell.y }).unwrap();
        assert!(chunk.mesh.colors[0].distance(color) < 0.1, "{} at {at}", chunk.mesh.colors[0]);
    }
}
