//! Successive snapshots of a terrain: edits, eviction and the memory that they hold.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use glam::{DVec2, UVec2, dvec2};
use proptest::prelude::*;
use strewn_geometry::Rect;
use strewn_runtime::Cancel;
use strewn_scatter::parts::{Palette, chunk_track};
use strewn_scatter::quality::Quality;
use strewn_scatter::stream::Cell;
use strewn_scatter::terrain::{
    Heightmap, LatestTerrain, Layout, PixelRect, Pixels, RawFormat, RawLayout, Revision, Sheet, TILE_SIDE, Terrain,
    read_heights,
};

use crate::cases;

const TILE_BYTES: i64 = (TILE_SIDE * TILE_SIDE * 4) as i64;

/// A square of `tiles` by `tiles` level tiles of 64 m, each at the height of its own x. `loads` counts those built.
fn terraces(tiles: u32, loads: &Arc<AtomicUsize>) -> Terrain {
    let loads = loads.clone();
    Terrain::of_function(f64::from(tiles * 64), tiles * 64, [-2e4, 2e4], move |corner, _| {
        loads.fetch_add(1, Relaxed);
        vec![corner.x as f32; TILE_SIDE * TILE_SIDE]
    })
}

/// The centre of each tile of a square terrain, in rows.
fn tile_centres(tiles: u32) -> impl Iterator<Item = DVec2> {
    (0..tiles * tiles)
        .map(move |index| (UVec2::new(index % tiles, index / tiles).as_dvec2() + 0.5 - f64::from(tiles / 2)) * 64.0)
}

fn heightmap(pixels: &Arc<Pixels>) -> Heightmap {
    Heightmap { pixels: pixels.clone(), size: dvec2(300.0, 500.0), scale: 2.0, offset: 1.0, sea_level: None }
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn patched_snapshots_equal_fresh_ones_and_old_snapshots_do_not_change(
        edits in prop::collection::vec((-170.0..170.0, -270.0..270.0, 0.0..60.0, any::<bool>()), 1..6),
    ) {
        let size = UVec2::new(150, 1100);
        let vertices = || (0..size.element_product()).map(|index| UVec2::new(index % size.x, index / size.x));
        let heights = |terrain: &Terrain| vertices().map(|vertex| terrain.vertex_height(vertex)).collect::<Vec<_>>();
        let mut values: Vec<f32> = vertices().map(|vertex| (vertex.x * 7 + vertex.y) as f32).collect();
        let (mut pixels, mut latest) = (Pixels::new(size, values.clone()).unwrap(), LatestTerrain::default());
        let first = latest.get_or_build(|| heightmap(&pixels).into_terrain()).unwrap();
        let original = heights(&first);
        for (number, &(x, z, reach, is_sampled)) in edits.iter().enumerate() {
            let area = Rect::around(dvec2(x, z), reach);
            let position = |vertex: UVec2| first.extent().min + vertex.as_dvec2() * first.step();
            values.iter_mut().zip(vertices()).filter(|(_, own)| area.contains(position(*own))).for_each(|(value, _)| *value = -(number as f32));
            let rect = heightmap(&pixels).pixels_under(area).unwrap();
            pixels = pixels.with_patch(rect, &rect.indices(size.x).map(|index| values[index]).collect::<Vec<_>>()).unwrap();
            latest.invalidate(area);
            if is_sampled {
                heights(&latest.get_or_build(|| heightmap(&pixels).into_terrain()).unwrap());
            }
        }
        let last = latest.get_or_build(|| heightmap(&pixels).into_terrain()).unwrap();
        prop_assert!(heights(&last) == heights(&heightmap(&Pixels::new(size, values).unwrap()).into_terrain().unwrap()));
        prop_assert!(heights(&first) == original);
        prop_assert!(matches!(last.changes_since(&first), Revision::Parts(parts) if parts.len() == edits.len()));
    }
}

#[test]
fn a_long_flight_holds_bounded_memory_and_keeps_the_tiles_in_use() {
    let (loads, latest) = (Arc::default(), LatestTerrain::default());
    let snapshot = || latest.get_or_build(|| Ok::<_, Infallible>(terraces(120, &loads))).unwrap();
    let memory = allocation_counter::measure(|| {
        for at in tile_centres(120) {
            assert_eq!(snapshot().height(at), Some(at.x as f32 - 32.0));
            assert_eq!(snapshot().height(DVec2::ONE), Some(0.0));
        }
    });
    assert!(memory.bytes_max < 4500 * TILE_BYTES as u64, "{} tiles", memory.bytes_max / TILE_BYTES as u64);
    assert_eq!(loads.load(Relaxed), 120 * 120, "the tile that is always in use is built once");
}

#[test]
fn eviction_changes_no_ground_and_takes_no_tile_from_an_earlier_snapshot() {
    let first = Terrain::supplied(Layout::covering(Rect::around(DVec2::ZERO, 3200.0), 1.0).unwrap());
    let [idle, waited_for] = [-3000.0, -2900.0].map(|x| Rect::around(dvec2(x, -3170.0), 1.0));
    for square in first.unread(Rect::EVERYWHERE).take(2048) {
        assert!(!first.needs_eviction());
        first.supply(square, Sheet::fill(Vec::new(), square));
    }
    let second = first.evicted();
    assert!(first.needs_eviction() && !second.needs_eviction() && second.is_read(waited_for));
    let third = second.evicted();
    assert_eq!([&third, &second, &first].map(|terrain| terrain.is_read(idle)), [false, true, true]);
    assert!(third.is_read(waited_for));
    assert_eq!(third.changes_since(&first), Revision::Parts(Vec::new()));
    assert!(!second.following(&second, &[waited_for]).is_read(waited_for), "an edit clears both generations");
}

#[test]
fn an_edit_builds_only_its_own_tiles_again_and_its_snapshot_is_small() {
    let loads = Arc::default();
    let old = terraces(40, &loads);
    tile_centres(40).for_each(|at| _ = old.height(at));
    let (fresh, mut new) = (terraces(40, &loads), None);
    let memory =
        allocation_counter::measure(|| new = Some(fresh.following(&old, &[Rect::around(dvec2(64.0, 32.0), 2.0)])));
    tile_centres(40).for_each(|at| _ = new.as_ref().unwrap().height(at));
    assert_eq!(loads.load(Relaxed), 40 * 40 + 2);
    assert!(memory.bytes_total < TILE_BYTES as u64, "{} bytes", memory.bytes_total);
    assert_eq!(fresh.changes_since(&old), Revision::Whole);
}

#[test]
fn a_node_that_is_many_edits_behind_misses_none() {
    let first = terraces(2, &Arc::default());
    let places = || (0..1500).map(|index| dvec2(f64::from(index) * 10.0, 0.0));
    let last = places().fold(first.evicted(), |old, at| old.following(&old, &[Rect::around(at, 1.0)]));
    let Revision::Parts(parts) = last.changes_since(&first) else { panic!("it has the same lineage") };
    assert!(parts.len() < 1100 && places().all(|at| parts.iter().any(|part| part.contains(at))));
}

#[test]
fn a_far_chunk_of_a_large_terrain_does_not_fill_the_cache() {
    let track = chunk_track(&Arc::new(terraces(128, &Arc::default())), Palette::default(), 1e5, Quality(0.25));
    let build = || assert!(!(track.build)(Cell { ring: 6, x: 1, z: 1 }, &Cancel::default()).parts.is_empty());
    let memory = allocation_counter::measure(build);
    assert!(memory.bytes_current < TILE_BYTES, "{} bytes stay", memory.bytes_current);
}

#[test]
fn a_raw_file_is_held_once_and_a_bad_patch_is_refused() {
    let bytes: Vec<u8> =
        (0..513 * 513_u32).flat_map(|index| ((index % 513 + index / 513) as u16).to_le_bytes()).collect();
    let (length, mut pixels) = (bytes.len() as u64, None);
    let memory = allocation_counter::measure(|| {
        pixels = read_heights("a.r16", bytes, RawLayout { format: Some(RawFormat::Uint16Le), width: 0 }).ok()
    });
    assert!(memory.bytes_max < length / 2, "{} more bytes", memory.bytes_max);
    let rect = PixelRect { corner: UVec2::new(7, 9), size: UVec2::new(2, 1) };
    let refusal = pixels.unwrap().with_patch(rect, &[0.0, f32::INFINITY]).err().unwrap();
    assert!(refusal.to_string().contains("[8, 9] is inf"), "{refusal}");
}
