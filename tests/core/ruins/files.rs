//! Tiles and the manifest, read back with another's glTF reader.

use glam::Vec3;
use serde_json::Value;
use strewn_ruins::export::{self, LODS, Tile};

use super::{FINE, open_edges, world};

#[test]
fn tiles_have_a_primitive_a_material_and_ids_that_the_manifest_explains() {
    let world = world("size: 520\nvoxel: 4\nseed: 6");
    let (manifest, mut counts) = (export::manifest(&world, false), Vec::new());
    for lod in LODS {
        let mut faces = Vec::new();
        for (tile, listed) in Tile::all(&world).into_iter().zip(manifest["tiles"].as_array().unwrap()) {
            let (written, before) = (tile.write(&world, lod, false), faces.len());
            assert_eq!(listed["files"][usize::from(lod)], tile.file_name(lod));
            let (file, mut names) = (gltf::Gltf::from_slice(&written.bytes).unwrap(), Vec::new());
            let bytes_of = |accessor: gltf::Accessor| {
                let view = accessor.view().unwrap();
                &file.blob.as_ref().unwrap()[view.offset()..][..view.length()]
            };
            let floats = |accessor| {
                bytes_of(accessor).as_chunks().0.iter().map(|own| f32::from_le_bytes(*own)).collect::<Vec<_>>()
            };
            for primitive in file.meshes().flat_map(|mesh| mesh.primitives()) {
                let name = primitive.material().name().unwrap();
                assert!(manifest["materials"][name]["description"].is_string() && !names.contains(&name));
                names.push(name);
                let places = floats(primitive.get(&gltf::Semantic::Positions).unwrap());
                let ids = floats(primitive.get(&gltf::Semantic::Extras("FEATURE_ID".into())).unwrap());
                let indices = primitive.indices().unwrap();
                let number = |own: &[u8]| own.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
                let indices: Vec<_> =
                    bytes_of(indices.clone()).chunks(indices.size()).take(indices.count()).map(number).collect();
                for &corners in indices.as_chunks::<3>().0 {
                    let (face, id) = (corners.map(|corner| Vec3::from_slice(&places[corner * 3..])), ids[corners[0]]);
                    let feature = &world.features[id as usize];
                    let [low, high] = feature.bounds.map(|corner| glam::IVec3::from(corner).as_vec3());
                    assert!(corners.iter().all(|&corner| ids[corner] == id));
                    assert!(face[0].distance(face[0].clamp(low, high)) < 24.0, "{face:?} is not in {feature:?}");
                    faces.push(face);
                }
            }
            assert_eq!(faces.len() - before, written.triangles);
        }
        counts.push(faces.len() as f32);
        assert_eq!(open_edges(faces.into_iter()), 0);
    }
    assert!((3.0..5.0).contains(&(counts[0] / counts[1])), "{counts:?}");
}

#[test]
fn features_and_the_plan_point_at_each_other() {
    let (manifest, plan) = (export::manifest(&FINE, false), FINE.plan.to_json());
    let features = manifest["features"].as_array().unwrap();
    for (id, feature) in features.iter().enumerate() {
        assert!(feature["id"] == id && feature["purpose"].as_str().unwrap().len() > 10);
        assert!(feature["parent"].as_u64().is_none_or(|parent| parent < id as u64));
        let pointed = feature["plan"].as_str().map(|pointer| plan.pointer(pointer).unwrap());
        assert_eq!(FINE.record(id as u32).unwrap().get("plan"), pointed);
        assert_eq!(pointed.is_some(), ["works", "machines", "transit"].contains(&feature["era"].as_str().unwrap()));
    }
    for list in ["sites", "routes", "envelopes", "transit"] {
        assert_ne!(plan[list][0], Value::Null);
        for (index, record) in plan[list].as_array().unwrap().iter().enumerate() {
            assert_eq!(features[record["feature"].as_u64().unwrap() as usize]["plan"], format!("/{list}/{index}"));
        }
    }
    for field in ["system", "era", "purpose", "origin", "destination", "status", "path"] {
        assert!(plan["routes"].as_array().unwrap().iter().all(|route| route.get(field).is_some()));
    }
}

#[test]
fn the_picture_shows_the_plan() {
    let decode = |bytes: Vec<u8>| {
        let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).unwrap();
        pixels
    };
    let [full, empty] = ["{}", "underground: false"].map(|config| decode(export::picture(&world(config))));
    assert!(full.iter().zip(&empty).filter(|(one, other)| one != other).count() * 10 > full.len());
}
