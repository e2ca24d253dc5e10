//! Seams, winding, sharpness, thickening, zones and simplifying.

use std::collections::BTreeSet;

use glam::{Vec3, vec3};
use strewn_geometry::{Aabb, triangle};
use strewn_ruins::mesh::Patch;
use strewn_ruins::{Material, World};

use super::{QUICK, faces, land_with, mesh, open_edges, volume, whole, world};

/// The faces of the first feature of that kind.
fn faces_of(world: &World, patches: &[Patch], kind: &str) -> Vec<[Vec3; 3]> {
    let id = world.features.iter().find(|feature| feature.kind == kind).unwrap().id;
    let own = |patch: &Patch| {
        let triangles = patch.triangles.iter().filter(|&&triangle| patch.surface(triangle).feature == id);
        triangles.map(|&triangle| patch.positions(triangle)).collect::<Vec<_>>()
    };
    patches.iter().flat_map(own).collect()
}

fn area(faces: impl Iterator<Item = [Vec3; 3]>) -> f64 {
    faces.map(|face| f64::from(triangle::doubled_area(face).length()) * 0.5).sum()
}

#[test]
fn a_world_is_closed_and_faces_the_air_whether_it_is_simplified_or_not() {
    let world = world("size: 640\nvoxel: 4\nseed: 3");
    let [full, simple] = [false, true].map(|simplifies| whole(&world, simplifies));
    for patches in [&full, &simple] {
        assert_eq!(open_edges(faces(patches)), 0);
        let (tape, sampled) = (world.tape(), faces(patches).step_by(97).collect::<Vec<_>>());
        let faces_the_air = |&&face: &&[Vec3; 3]| {
            let (middle, out) = (face.iter().sum::<Vec3>() / 3.0, triangle::doubled_area(face).normalize_or_zero());
            tape.value(middle + out) > tape.value(middle - out)
        };
        assert!(sampled.iter().filter(faces_the_air).count() * 100 > sampled.len() * 98);
    }
    assert!(volume(faces(&full)) > 640.0 * 640.0 * 200.0);
    assert!((volume(faces(&simple)) / volume(faces(&full)) - 1.0).abs() < 1e-3);
    assert!(faces(&simple).count() * 2 < faces(&full).count());

    let surfaces = |patch: &Patch| {
        let all = patch.triangles.iter().map(|&triangle| patch.surface(triangle));
        all.map(|own| (own.feature, own.material as u8)).collect::<BTreeSet<_>>()
    };
    for (full, simple) in full.iter().zip(&simple) {
        assert_eq!(surfaces(full), surfaces(simple));
        let is_of_one =
            |own: &[u32; 3]| own.iter().all(|&corner| simple.corners[corner as usize].surface == simple.surface(*own));
        assert!(simple.triangles.iter().all(is_of_one));
    }
}

#[test]
fn walls_are_flat_and_corners_are_sharp() {
    let world = land_with("steps: [{kind: cube, size: [30, 21, 17], position: [3.3, 250.1, -7], turn: [0, 0, 0]}]");
    let (middle, half) = (vec3(3.3, 250.1, -7.0), vec3(15.0, 10.5, 8.5));
    for simplifies in [false, true] {
        let cube = faces_of(&world, &whole(&world, simplifies), "cube");
        assert!(cube.as_flattened().iter().all(|&at| ((at - middle).abs() - half).max_element().abs() < 0.02));
        assert!(cube.as_flattened().iter().any(|at| at.distance(middle + half) < 0.02));
        assert!((volume(cube.into_iter()) / (30.0 * 21.0 * 17.0) - 1.0).abs() < 2e-3);
    }
}

#[test]
fn a_thin_member_is_thickened_to_what_its_voxel_or_its_zone_can_hold() {
    for (zones, least) in [("[]", 5.0), ("[{position: [0, 250, 0], size: [50, 50, 50], fineness: 4}]", 1.25)] {
        let step = "{kind: sheet, size: [30, 30, 0.1], position: [0, 250, 0], turn: [10, 20, 0]}";
        let world = land_with(&format!("steps: [{step}]\nzones: {zones}"));
        let sheet = faces_of(&world, &whole(&world, false), "sheet");
        assert_eq!(open_edges(sheet.iter().copied()), 0);
        assert!((volume(sheet.into_iter()) / (900.0 * least) - 1.0).abs() < 0.02);
    }
}

#[test]
fn noise_that_is_finer_than_the_voxel_is_stretched() {
    let bumpy = |wavelength: f32| {
        let world = land_with(&format!(
            "steps: [{{size: [40, 40, 40], position: [0, 250, 0], roughness: 1, wavelength: {wavelength}}}]"
        ));
        faces_of(&world, &whole(&world, false), "step")
    };
    assert!(bumpy(0.1) == bumpy(5.0) && bumpy(5.0) != bumpy(6.0));
}

#[test]
fn a_zone_has_finer_faces_and_meets_the_rest_with_no_crack() {
    let (plain, zoned) =
        (land_with(""), land_with("zones: [{position: [10, 30, 0], size: [20, 200, 20], fineness: 4}]"));
    let in_zone = |patches: &[Patch]| {
        faces(patches).filter(|face| (face[0].x - 10.0).abs().max(face[0].z.abs()) < 10.0 && face[0].y > -20.0).count()
    };
    let (coarse, fine) = (whole(&plain, false), whole(&zoned, false));
    assert!((12..20).contains(&(in_zone(&fine) / in_zone(&coarse))));
    assert_eq!([open_edges(faces(&fine)), open_edges(faces(&whole(&zoned, true)))], [0, 0]);
    assert!((area(faces(&fine)) / area(faces(&coarse)) - 1.0).abs() < 0.01);
}

#[test]
fn the_ground_is_on_the_mesh_and_is_missing_under_structures() {
    let world = land_with("steps: [{size: [20, 10, 20], position: [0, 250, 0]}]");
    let (heights, patches) = (world.ground_heights(glam::Vec2::splat(-59.7), 6.0, 21), whole(&world, true));
    let land = faces_of(&world, &patches, "land");
    for (index, height) in heights.into_iter().enumerate() {
        let from = vec3((index % 21) as f32 * 6.0 - 59.7, 200.0, (index / 21) as f32 * 6.0 - 59.7);
        let hits = land.iter().filter_map(|&face| triangle::hit(face, from, Vec3::NEG_Y));
        let on_mesh = from.y - hits.map(|hit| hit.0).fold(f32::INFINITY, f32::min);
        assert_eq!(height.is_nan(), from.x.abs().max(from.z.abs()) < 10.0);
        assert!(height.is_nan() || (height - on_mesh).abs() < 2.0, "{height} is not {on_mesh}");
    }
}

#[test]
fn a_point_on_a_face_leads_to_its_feature() {
    let parts = QUICK.parts_in(Aabb::around([QUICK.plan.sites[0].position.into()]).grown(110.0), 0);
    let (patches, mut tally) = (mesh(&QUICK, &parts, true), [0, 0]);
    for patch in &patches {
        for &triangle in patch.triangles.iter().step_by(40) {
            let (feature, material) =
                QUICK.surface_at(patch.positions(triangle).iter().sum::<Vec3>() / 3.0, 3.0).unwrap();
            let own = patch.surface(triangle);
            tally[usize::from((feature.id, material) == (own.feature, own.material))] += 1;
        }
    }
    assert!(tally[1] > 300 && tally[0] * 12 < tally[1], "{tally:?}");
    assert!(patches.iter().flat_map(|patch| &patch.corners).any(|corner| corner.surface.material == Material::Core));
    assert!(QUICK.surface_at(Vec3::Y * 550.0, 3.0).is_none());
}

/// What is drawn near by is what is solid, so this pins collision too.
#[test]
fn the_golden_digest_of_ruins_holds() {
    let digest = |world: &World| {
        let mut sum = crc32fast::Hasher::new();
        sum.update(format!("{}{}", world.plan.to_json(), serde_json::json!(world.features)).as_bytes());
        for chunk in world.lattice.chunks_in(strewn_ruins::mesh::BASE, world.config.bounds()).step_by(7) {
            let corners = world.faces(chunk).into_iter().flatten().flatten();
            corners.flat_map(|at| at.to_array()).for_each(|own| sum.update(&own.to_le_bytes()));
        }
        sum.finalize()
    };
    assert_eq!(digest(&QUICK), 838_470_423);
    assert_ne!(digest(&world("seed: 1\nsize: 300")), digest(&world("seed: 2\nsize: 300")));
}
