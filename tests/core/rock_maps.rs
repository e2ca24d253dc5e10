//! The colour and normal maps of rocks.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, Vec4Swizzles, vec3};
use strewn_geometry::{Image, Maps, Mesh, Recipe, triangle};
use strewn_kits::rock::{Rock, Surface};
use strewn_tests::rock;

const BARE: Surface = Surface { relief: 0.0, grain: 0.0, vary: 0.0, edges: 0.0, fracture: 0.0 };

/// Filtered as a renderer would, from 0 to 1.
fn sample(image: &Image, uv: Vec2) -> Vec3 {
    let at = (uv * image.size as f32 - 0.5).clamp(Vec2::ZERO, Vec2::splat(image.size as f32 - 1.001));
    let texel = |right, down| Vec3::from(image.rgb(at.x as usize + right, at.y as usize + down).map(f32::from)) / 255.0;
    texel(0, 0).lerp(texel(1, 0), at.x.fract()).lerp(texel(0, 1).lerp(texel(1, 1), at.x.fract()), at.y.fract())
}

/// The place, the colour and the shaded normal at these `weights` of a triangle's corners.
fn shade(mesh: &Mesh, maps: &Maps, corners: [u32; 3], weights: Vec3) -> [Vec3; 3] {
    let blend = |value: &dyn Fn(usize) -> Vec3| {
        (0..3).map(|corner| value(corners[corner] as usize) * weights[corner]).sum::<Vec3>()
    };
    let (uv, normal) = (blend(&|at| mesh.uvs[at].extend(0.0)).truncate(), blend(&|at| mesh.normals[at]).normalize());
    let (tangent, lean) = (blend(&|at| mesh.tangents[at].xyz()).normalize(), sample(&maps.normal, uv) * 2.0 - 1.0);
    let shaded = tangent * lean.x + normal.cross(tangent) * lean.y + normal * lean.z;
    [blend(&|at| mesh.positions[at]), sample(&maps.color, uv), shaded.normalize()]
}

fn baked(rock: &Rock) -> (Vec<Mesh>, Maps) {
    let meshes = rock.meshes();
    let maps = rock.maps(&meshes);
    (meshes, maps)
}

fn mean(values: impl IntoIterator<Item = f32>) -> f32 {
    let values: Vec<f32> = values.into_iter().collect();
    assert!(values.len() > 50, "too few samples");
    values.iter().sum::<f32>() / values.len() as f32
}

#[test]
fn each_number_of_the_surface_changes_the_maps_and_none_moves_a_vertex() {
    let boulder = |surface| Rock { surface, texture_size: 256, ..rock("boulder", "granite", 1) }.build();
    let bare = boulder(BARE);
    let cases = [
        (Surface { relief: 1.0, ..BARE }, [false, true]),
        (Surface { grain: 1.0, ..BARE }, [true, false]),
        (Surface { vary: 1.0, ..BARE }, [true, false]),
        (Surface { edges: 1.0, ..BARE }, [true, true]),
        (Surface { fracture: 1.0, ..BARE }, [true, false]),
    ];
    for (surface, changed) in cases {
        let piece = boulder(surface);
        assert!(piece.levels == bare.levels && piece.shapes == bare.shapes, "{surface:?}");
        let (maps, bare) = (piece.material.maps().unwrap(), bare.material.maps().unwrap());
        assert_eq!([maps.color != bare.color, maps.normal != bare.normal], changed, "{surface:?}");
    }
}

#[test]
fn the_two_sides_of_a_cut_in_the_atlas_differ_less_than_places_a_texel_or_two_apart() {
    for family in ["granite", "sandstone", "clinker"] {
        let (meshes, maps) = baked(&rock("boulder", family, 2));
        let (mesh, mut sides) = (&meshes[0], BTreeMap::new());
        let (mut across, mut along) = (Vec::new(), Vec::new());
        for [a, b, c] in mesh.triangles.iter().flat_map(|&[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]) {
            let [from, to] = [a, b].map(|at| mesh.positions[at as usize].to_array().map(f32::to_bits));
            sides.insert((from, to), [a, b, c]);
            let Some(&other) =
                sides.get(&(to, from)).filter(|other| mesh.uvs[other[1] as usize] != mesh.uvs[a as usize])
            else {
                continue;
            };
            let step = 1.5 / (mesh.uvs[a as usize].distance(mesh.uvs[b as usize]) * maps.color.size as f32);
            for share in [0.2, 0.35, 0.5, 0.65].into_iter().filter(|_| step < 0.15) {
                let color = |corners, share: f32| shade(mesh, &maps, corners, vec3(1.0 - share, share, 0.0))[1];
                across.push(color([a, b, c], share).distance(color(other, 1.0 - share)));
                along.push(color([a, b, c], share).distance(color([a, b, c], share + step)));
            }
        }
        let (across, along) = (mean(across), mean(along));
        assert!(across < along, "{family}: {across} across and {along} along");
    }
}

#[test]
fn a_coarser_level_shows_the_colours_and_the_ledges_of_the_finest() {
    let (meshes, maps) = baked(&Rock { surface: Surface { vary: 1.0, ..BARE }, ..rock("outcrop", "sandstone", 1) });
    let (mut colors, mut mapped, mut unmapped) = (Vec::new(), Vec::new(), Vec::new());
    for (&corners, face) in meshes[2].triangles.iter().zip(meshes[2].faces()) {
        for weights in [vec3(0.6, 0.2, 0.2), vec3(0.2, 0.6, 0.2), vec3(0.2, 0.2, 0.6), Vec3::splat(1.0 / 3.0)] {
            let ([at, color, normal], flat) =
                (shade(&meshes[2], &maps, corners, weights), triangle::doubled_area(face).normalize());
            let hits = meshes[0]
                .triangles
                .iter()
                .zip(meshes[0].faces())
                .filter_map(|(&fine, face)| Some((fine, triangle::hit(face, at, flat)?)));
            let Some((fine, (_, weights))) =
                hits.filter(|hit| at.y > 0.0 && hit.1.0.abs() < 0.6).max_by(|a, b| a.1.0.total_cmp(&b.1.0))
            else {
                continue;
            };
            let [_, true_color, true_normal] = shade(&meshes[0], &maps, fine, weights);
            colors.push(color.distance(true_color));
            mapped.push(normal.distance(true_normal));
            unmapped.push(flat.distance(true_normal));
        }
    }
    let (colors, mapped, unmapped) = (mean(colors), mean(mapped), mean(unmapped));
    assert!(
        colors < 0.04 && mapped < unmapped * 0.5,
        "colours differ by {colors}, normals by {mapped} and not {unmapped}"
    );
}

#[test]
fn the_pit_cell_follows_the_middle_dimension() {
    let cell = |family, size, texel| Rock { size, ..rock("boulder", family, 0) }.pit_cell(texel);
    for (found, expected) in [
        (cell("plug_basalt", vec3(2.2, 1.9, 1.8), 0.001), 0.055),
        (cell("granite", vec3(9.0, 0.2, 1.3), 0.001), 0.04),
        (cell("granite", vec3(0.2, 5.0, 0.65), 0.001), 0.02),
        (cell("granite", vec3(0.2, 5.0, 0.65), 0.01), 0.03),
    ] {
        assert!((found - expected).abs() < 1e-6, "{found} is not {expected}");
    }
}

#[test]
fn no_mip_has_an_unpainted_texel() {
    let maps = baked(&rock("litter", "limestone", 0)).1;
    assert_eq!(maps.color.bytes.len(), (0..=8).map(|mip| 4 << (2 * mip)).sum::<usize>());
    assert!(maps.color.bytes.chunks(4).all(|texel| texel[1] > 30 && texel[3] == 255));
}

proptest::proptest! {
    #![proptest_config(crate::cases(2000))]

    #[test]
    fn the_simd_floor_is_the_floor(value in -4e6..4e6_f32, shift in 0..24) {
        for value in [value, value / (1 << shift) as f32, value.round()] {
            proptest::prop_assert_eq!(strewn_geometry::simd::floor(value), value.floor() as i32);
        }
    }
}
