//! `strewn ruins`, run as a user would.

mod running;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use running::{folder_with, strewn};

const CONFIG: &str = "size: 400\nvoxel: 4\n";

fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap())).collect()
}

#[test]
fn shards_threads_and_a_resumed_run_give_the_same_bytes() {
    let folder = folder_with("a.yaml", CONFIG);
    let run = |arguments: &str| {
        let (code, printed) = strewn(&folder, &format!("ruins --config {arguments}"));
        assert_eq!(code, 0, "{printed}");
        printed
    };
    run("a.yaml --out whole --threads 1");
    let whole = files(&folder.path().join("whole"));
    assert_eq!(whole.len(), 11);
    assert!(
        ["manifest.json", "underground_plan.json", "tile_001_000_lod1.glb"]
            .iter()
            .all(|&name| whole.contains_key(name))
    );

    for shard in ["3/3", "1/3", "2/3"] {
        assert!(run(&format!("whole/manifest.json --out parts --shard {shard}")).contains("and kept 0"));
    }
    let parts = folder.path().join("parts");
    assert!(files(&parts) == whole);

    fs::write(parts.join("tile_000_000_lod0.glb"), &whole["tile_000_000_lod0.glb"][..999]).unwrap();
    fs::rename(parts.join("tile_001_000_lod1.glb"), parts.join(".tile_001_000_lod1.glb.abc.part")).unwrap();
    let printed = run("a.yaml --out parts --threads 3");
    assert!(printed.contains("Wrote 2 tile files") && printed.contains("and kept 6") && files(&parts) == whole);

    run("a.yaml --out simple --simplify");
    let size = |files: &BTreeMap<String, Vec<u8>>| files.values().map(Vec::len).sum::<usize>();
    assert!(size(&files(&folder.path().join("simple"))) * 3 < size(&whole) * 2);
}

#[test]
fn bad_input_is_refused_and_other_ruins_are_left_alone() {
    let folder = folder_with("a.yaml", CONFIG);
    fs::write(folder.path().join("bad.json"), r#"{"voxel": 9}"#).unwrap();
    assert_eq!(strewn(&folder, "ruins --config a.yaml --shard 1/4").0, 0);
    let before = files(&folder.path().join("ruins"));
    for (arguments, cause) in [
        ("--config a.yaml --seed 2", "is of other ruins"),
        ("--config a.yaml --simplify", "is of other ruins"),
        ("--config bad.json", "bad.json: voxel cannot be 9"),
        ("--config a.yaml --preset quick", "--preset would do nothing"),
        ("--config none.json", "none.json"),
        ("--config a.yaml --out a.yaml", "cannot be made"),
        ("--preset quik", "quick"),
        ("--shard 3/2", "such as 2/8"),
    ] {
        let (code, printed) = strewn(&folder, &format!("ruins {arguments}"));
        assert!(code != 0 && printed.contains(cause), "{arguments}: {printed}");
    }
    assert!(files(&folder.path().join("ruins")) == before);
}
