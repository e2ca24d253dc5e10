//! A model's LODs, and the distances at which they swap. LODs that the user does not give come from Godot's simplifier, or
//! from vertex clustering where hard edges defeat the simplifier.

use godot::classes::ImporterMesh;
use godot::classes::base_material_3d::Transparency;
use godot::classes::mesh::PrimitiveType;
use godot::prelude::*;
use strewn_geometry::Aabb;
use strewn_kits::model::clustered;

use super::surface::Surface;

/// The target triangle count of each generated LOD, as a fraction of the finest LOD's.
const TRIANGLE_FRACTIONS: [f32; 2] = [0.35, 0.1];
/// The greatest error of each generated LOD, as a fraction of the model's size: about two pixels where the LOD takes over.
const ERROR_FRACTIONS: [f32; 2] = [0.02, 0.06];
/// A LOD is kept only if it has no more than this fraction of the triangles of the LOD before.
const MOST_KEPT: f32 = 0.8;

fn triangles(surfaces: &[Surface]) -> f32 {
    surfaces.iter().map(|surface| surface.indices.len() as f32 / 3.0).sum()
}

/// Simplifying would take away whole leaves.
fn has_holes(surface: &Surface) -> bool {
    surface.standard().is_some_and(|standard| standard.get_transparency() != Transparency::DISABLED)
}

/// Coarser indices for `surface`, finest first, each with its error in metres.
fn simplified(surface: &Surface) -> Vec<(Vec<i32>, f32)> {
    let mut mesh = ImporterMesh::new_gd();
    mesh.add_surface(PrimitiveType::TRIANGLES, &surface.arrays());
    mesh.generate_lods(60.0, 60.0, &VarArray::new());
    let all = (0..mesh.get_surface_lod_count(0))
        .map(|lod| (mesh.get_surface_lod_indices(0, lod).to_vec(), mesh.get_surface_lod_size(0, lod)));
    // Godot 4.4 may add vertices of its own.
    let is_own = |indices: &[i32]| {
        !indices.is_empty() && indices.iter().all(|&index| (index as usize) < surface.positions.len())
    };
    all.filter(|(indices, _)| is_own(indices)).collect()
}

/// Each LOD, with the distance at which it ends.
pub fn all(mut levels: Vec<Vec<Surface>>, bounds: Aabb) -> Vec<(Vec<Surface>, f32)> {
    let size = bounds.size().max_element();
    let mut reaches: Vec<f32> = (0..levels.len() as i32 - 1)
        .map(|level| (size * 3.0 + 12.0) * (0..level).fold(1.0, |more, _| more * 2.6))
        .collect();
    if levels.len() == 1 {
        let choices: Vec<_> =
            levels[0].iter().map(|surface| if has_holes(surface) { Vec::new() } else { simplified(surface) }).collect();
        for (number, (fraction, error_fraction)) in TRIANGLE_FRACTIONS.into_iter().zip(ERROR_FRACTIONS).enumerate() {
            let coarser = |(surface, choices): (&Surface, &Vec<(Vec<i32>, f32)>)| {
                if has_holes(surface) {
                    return surface.clone();
                }
                let near = || choices.iter().filter(|(_, error)| *error <= size * error_fraction);
                let small = near().find(|(indices, _)| indices.len() as f32 <= surface.indices.len() as f32 * fraction);
                let mut coarser = surface.clone();
                small.or(near().next_back()).into_iter().for_each(|(indices, _)| coarser.indices.clone_from(indices));
                if coarser.indices.len() as f32 > surface.indices.len() as f32 * fraction * 1.5 {
                    let (positions, indices) =
                        clustered(&surface.positions, &surface.indices, size * error_fraction * 1.5);
                    if !indices.is_empty() && indices.len() < coarser.indices.len() {
                        (coarser.positions, coarser.indices) = (positions, indices);
                    }
                }
                coarser
            };
            let level: Vec<Surface> = levels[0].iter().zip(&choices).map(coarser).collect();
            if triangles(&level) <= triangles(&levels[levels.len() - 1]) * MOST_KEPT {
                levels.push(level);
                reaches.push(size * [5.0, 14.0][number] + 12.0);
            }
        }
    }
    levels.into_iter().zip(reaches.into_iter().chain([f32::INFINITY])).collect()
}
