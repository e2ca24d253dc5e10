//! Each reader on damaged files. What it takes is then used. None may panic, or hold much memory.

use std::panic::{AssertUnwindSafe, catch_unwind};

use glam::{DVec2, IVec2};
use serde_json::Value;
use strewn_geometry::json::parse_yaml;
use strewn_geometry::{DiskCache, Recipe};
use strewn_kits::plant::Plant;
use strewn_kits::recipe::{Draft, parse_species};
use strewn_kits::wall::Wall;
use strewn_ruins::export::Tile;
use strewn_ruins::{Config, Preset, World};
use strewn_scatter::changes::{Changes, Delta};
use strewn_scatter::maps::Paint;
use strewn_scatter::terrain::{RawLayout, is_grey, read_channel, read_heights};
use strewn_tests::spoil::Spoiler;
use strewn_tests::{placer, plain, woodland};
use strewn_tiles::walls::Walls;

use crate::around;

const MIB: u64 = 1 << 20;

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/released/0.1/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// `read` says whether it took a file. It must take some, refuse some, and never hold `most_bytes`.
fn fuzz(cases: u64, most_bytes: u64, mut spoil: impl FnMut(&mut Spoiler) -> Vec<u8>, read: impl Fn(&[u8]) -> bool) {
    let (mut counts, mut peak) = ([0; 2], 0);
    for (case, mut spoiler) in Spoiler::cases(cases) {
        let (bytes, mut outcome) = (spoil(&mut spoiler), None);
        let memory = allocation_counter::measure(|| outcome = catch_unwind(AssertUnwindSafe(|| read(&bytes))).ok());
        let shown = || String::from_utf8_lossy(&bytes[..bytes.len().min(3000)]);
        assert!(memory.bytes_max < most_bytes, "case {case} held {} bytes: {}", memory.bytes_max, shown());
        peak = peak.max(memory.bytes_max);
        counts[usize::from(outcome.unwrap_or_else(|| panic!("case {case} panicked: {}", shown())))] += 1;
    }
    println!("{} refused and {} taken, in at most {peak} bytes", counts[0], counts[1]);
    assert!(counts.iter().all(|&count| count > 0), "{counts:?}");
}

/// Mostly by its values, and sometimes by its bytes.
fn text(names: &[&str]) -> impl FnMut(&mut Spoiler) -> Vec<u8> + use<> {
    let files: Vec<_> = names.iter().map(|name| sample(name)).collect();
    move |spoiler| {
        let good = &files[spoiler.below(files.len())];
        let mut fields = Value::from(parse_yaml::<Value>(good).unwrap());
        // A piece's file has its recipe with every field filled in.
        let fields = fields.get_mut("recipe").map(Value::take).unwrap_or(fields);
        if spoiler.below(4) == 0 { spoiler.bytes(good) } else { spoiler.json(&fields).to_string().into() }
    }
}

/// With a checksum that fits the damage.
fn in_envelope(good: Vec<u8>) -> impl FnMut(&mut Spoiler) -> Vec<u8> {
    move |spoiler| {
        let bytes = [&good[..9], &spoiler.bytes(&good[9..good.len() - 4])].concat();
        [&bytes[..], &crc32fast::hash(&bytes).to_le_bytes()].concat()
    }
}

#[test]
fn recipes() {
    let pieces = ["rock", "plant", "prop", "wall", "stand_in"].map(|kit| format!("pieces/{kit}.json"));
    let names: Vec<_> = pieces.iter().map(String::as_str).chain(["recipes/design.json"]).collect();
    fuzz(600, 128 * MIB, text(&names), |bytes| {
        Draft::parse(bytes).and_then(Draft::finish).is_ok_and(|own| {
            assert!(own.recipe().footprint().bounds.size().is_finite());
            !own.recipe().build().levels.is_empty()
        })
    });
}

#[test]
fn styles_and_world_files() {
    fuzz(600, 8 * MIB, text(&["fence.json"]), |bytes| Draft::parse(bytes).and_then(Draft::into_style).is_ok());
    fuzz(200, 8 * MIB, text(&["wall_style.json"]), |bytes| {
        Draft::parse(bytes).and_then(Draft::into_wall_style).is_ok_and(|style| Wall::new(style).check_all().is_ok())
    });
    fuzz(2000, 8 * MIB, text(&["world.yaml"]), |bytes| strewn_kits::rooms::World::parse(bytes).is_ok());
}

#[test]
fn species() {
    fuzz(400, 128 * MIB, text(&["../0.2/species.json"]), |bytes| {
        let plant = parse_species(bytes).ok().map(Plant::new).filter(|own| own.check().is_ok());
        plant.is_some_and(|own| own.footprint().bounds.size().is_finite() && !own.build().levels.is_empty())
    });
}

/// It takes a file only if that is whole.
#[test]
fn the_disk_cache() {
    let folder = tempfile::tempdir().unwrap();
    let cache = DiskCache { folder: folder.path().into(), most_bytes: MIB, version: "1" };
    let good = cache.get_or_make("map", || (0..=255).cycle().take(4000).collect());
    let path = std::fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().path();
    let file = std::fs::read(&path).unwrap();
    let spoil = |spoiler: &mut Spoiler| if spoiler.below(9) == 0 { file.clone() } else { spoiler.bytes(&file) };
    fuzz(1000, MIB, spoil, |bytes| {
        std::fs::write(&path, bytes).unwrap();
        cache.get("map").inspect(|found| assert!(*found == good)).is_some()
    });
    std::fs::File::create(&path).unwrap().set_len(64 * MIB).unwrap();
    assert!(
        allocation_counter::measure(|| assert!(cache.get("map").is_none())).bytes_max < MIB,
        "a huge file is not read"
    );
}

#[test]
fn ruins_configs() {
    let mut spoil = text(&["ruins.yaml"]);
    fuzz(150, 32 * MIB, &mut spoil, |bytes| {
        let small = Config::fields(bytes).and_then(|mut fields| {
            Config::of_fields(fields.clone(), Preset::Quick, 0)?;
            fields.insert("size".into(), 100.into());
            Config::of_fields(fields, Preset::Quick, 0)
        });
        small.is_ok_and(|config| !Tile([0, 0]).write(&World::new(config), 1, true).bytes.is_empty())
    });
}

#[test]
fn harvests_deltas_and_cuts() {
    let (rules, terrain) = (woodland(), plain());
    let newer = |name| in_envelope(sample(&format!("../0.2/{name}.bin")));
    fuzz(1500, 4 * MIB, newer("harvests"), |bytes| {
        Changes::from_bytes(bytes).is_ok_and(|changes| placer(&rules, &terrain, 11, 1.0).set_changes(changes).is_ok())
    });
    fuzz(1500, MIB, newer("delta"), |bytes| Delta::from_bytes(bytes).is_ok());
    fuzz(1500, 4 * MIB, newer("cuts"), |bytes| strewn_ground::cuts::Cuts::from_bytes(bytes).is_ok());
}

#[test]
fn changes() {
    let (rules, terrain) = (woodland(), plain());
    fuzz(3000, 4 * MIB, in_envelope(sample("changes.bin")), |bytes| {
        Changes::from_bytes(bytes).is_ok_and(|changes| {
            let mut world = placer(&rules, &terrain, 11, 1.0);
            world.set_changes(changes).is_ok() && !around(&world, DVec2::new(20.0, -10.0), 12.0).is_empty()
        })
    });
}

#[test]
fn paint() {
    let file = sample("paint.res");
    let start = file.windows(8).position(|own| own == b"STREWNPT").unwrap();
    let length = u32::from_le_bytes(*file[..start].last_chunk().unwrap()) as usize;
    let good = Paint::from_bytes(&file[start..][..length]).unwrap();
    fuzz(3000, 4 * MIB, in_envelope(good.to_bytes()), |bytes| {
        Paint::from_bytes(bytes).is_ok_and(|paint| paint.differences(&good).len() < 99)
    });
}

#[test]
fn walls() {
    fuzz(3000, MIB, in_envelope(sample("walls.bin")), |bytes| {
        let mut walls = Walls::default();
        let is_taken = walls.load(bytes).is_ok();
        walls.tick(Vec::new());
        for tile in walls.tiles().collect::<Vec<IVec2>>() {
            std::hint::black_box((walls.barrier(tile), walls.health(tile), walls.damage(tile, 70)));
        }
        is_taken
    });
}

#[test]
fn heightmaps() {
    for (name, good) in crate::height_files::files() {
        let read = |bytes: &[u8]| {
            std::hint::black_box((is_grey(bytes), read_channel(bytes, 3).is_some()));
            read_heights(name, bytes, RawLayout { format: None, width: 37 }).is_ok()
        };
        // A damaged header may claim 16,385 pixels each way, and compressed floats of that size fit in a small file.
        fuzz(500, 1200 * MIB, |spoiler| spoiler.bytes(&good), read);
    }
}
