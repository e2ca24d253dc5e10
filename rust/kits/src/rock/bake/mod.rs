//! Paints a rock's colour and normal maps.
//!
//! Every texel is painted from its place on the finest LOD, so the maps have no seams. A texel of a coarser LOD
//! finds that place with a ray, which puts the ledges that the LOD has lost into its normals.

mod creases;
mod detail;
mod hollows;
mod paint;

use std::sync::Arc;

use glam::{Vec3, Vec4Swizzles};
use strewn_geometry::atlas::Coverage;
use strewn_geometry::{Aabb, Channels, Image, Maps, Mesh, textures, triangle};

use super::Rock;
use creases::Creases;
use hollows::Hollows;
use paint::{Painter, Spot};

fn blend(corners: [Vec3; 3], weights: Vec3) -> Vec3 {
    corners[0] * weights.x + corners[1] * weights.y + corners[2] * weights.z
}

fn corners(values: &[Vec3], triangle: [u32; 3]) -> [Vec3; 3] {
    triangle.map(|index| values[index as usize])
}

fn bytes(value: Vec3) -> [u8; 4] {
    let [r, g, b] = (value * 255.0 + 0.5).to_array().map(|channel| channel as u8);
    [r, g, b, 255]
}

/// The triangles of the finest LOD that a coarser `face` might stand for, and how far off they can be.
fn beneath(face: [Vec3; 3], fine: &[[Vec3; 3]], size: f32) -> (Vec<usize>, f32) {
    let (normal, reach) = (triangle::doubled_area(face).normalize_or(Vec3::Y), size * 0.2);
    let bounds = Aabb::around(face.iter().flat_map(|&corner| [corner + normal * reach, corner - normal * reach]));
    let sides = [0, 1, 2].map(|index| (face[index], normal.cross(face[(index + 1) % 3] - face[index])));
    let near = |other: &[Vec3; 3]| {
        Aabb::around(*other).touches(bounds)
            && triangle::doubled_area(*other).dot(normal) > 0.0
            && sides.iter().all(|&(start, inward)| other.iter().any(|&corner| (corner - start).dot(inward) > 0.0))
    };
    ((0..fine.len()).filter(|&index| near(&fine[index])).collect(), reach)
}

pub fn bake(rock: &Rock, meshes: &[Mesh]) -> Maps {
    let Rock { form, family, size, seed, surface, budgets, texture_size } = rock;
    let recipe = format!("{:?}", (form.name, family, size, seed, surface, budgets, texture_size));
    let [color, normal] =
        textures::prepare(textures::cache(), Some(&recipe), *texture_size as usize, || paint_maps(rock, meshes));
    Maps { color, normal, detail: detail::paint(rock) }
}

/// The colour map and the normal map.
fn paint_maps(rock: &Rock, meshes: &[Mesh]) -> [Arc<Image>; 2] {
    let (size, finest) = (rock.texture_size as usize, &meshes[0]);
    let (coverage, fine) = (Coverage::new(meshes, size), finest.faces().collect::<Vec<_>>());
    let texel_size = |level: usize, index: usize, face| {
        (triangle::doubled_area(face).length() * 0.5 / coverage.area(level, index).max(1e-9)).sqrt()
    };
    let mut texel_sizes: Vec<f32> = fine.iter().enumerate().map(|(index, &face)| texel_size(0, index, face)).collect();
    let typical = *texel_sizes.select_nth_unstable_by(fine.len() / 2, f32::total_cmp).1;
    let mut painter = Painter::new(rock, typical);
    let (creases, hollows) = (Creases::new(&fine, painter.edge_width()), Hollows::new(rock, &fine));

    let (mut colors, mut normals) = (vec![[0; 4]; size * size], vec![[0; 4]; size * size]);
    for (level, mesh) in meshes.iter().enumerate() {
        for (index, (&triangle, face)) in mesh.triangles.iter().zip(mesh.faces()).enumerate() {
            let flat = triangle::doubled_area(face).normalize_or(Vec3::Y);
            let (under, reach) =
                if level == 0 { (Vec::new(), 0.0) } else { beneath(face, &fine, painter.middle_size()) };
            let (own_normals, tangents) =
                (corners(&mesh.normals, triangle), triangle.map(|at| mesh.tangents[at as usize].xyz()));
            let blur = if level == 0 { 1.0 } else { texel_size(level, index, face) / typical };
            coverage.visit(level, index, |texel| {
                let within = texel.weights.max(Vec3::ZERO);
                let (mut at, normal) = (blend(face, texel.weights), blend(own_normals, within).normalize_or(flat));
                let (mut source, mut smooth) = ((level == 0).then_some(index), normal);
                let hits = under.iter().filter_map(|&other| Some((other, triangle::hit(fine[other], at, flat)?)));
                if let Some((other, (height, weights))) =
                    hits.filter(|hit| hit.1.0.abs() < reach).max_by(|a, b| a.1.0.total_cmp(&b.1.0))
                {
                    (source, at) = (Some(other), at + flat * height);
                    smooth = blend(corners(&finest.normals, finest.triangles[other]), weights).normalize_or(flat);
                }
                let crease = source.map(|source| creases.near(source, at, smooth)).unwrap_or_default();
                let (color, bumpy) = painter.paint(&Spot { at, normal: smooth, crease, hollow: hollows.at(at), blur });

                let tangent = blend(tangents, within).reject_from_normalized(normal).normalize_or_zero();
                let lean = Vec3::new(bumpy.dot(tangent), bumpy.dot(normal.cross(tangent)), bumpy.dot(normal).max(0.15));
                (colors[texel.index], normals[texel.index]) = (bytes(color), bytes(lean.normalize() * 0.5 + 0.5));
            });
        }
    }
    [Image::from_islands(colors, Channels::Color).into(), Image::from_islands(normals, Channels::Normal).into()]
}
