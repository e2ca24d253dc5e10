//! Splits meshes by lamps. Triangles are clipped at each cut, since one floor may lie under many lamps.

use std::collections::BTreeMap;
use std::ops::{Add, Mul, Sub};

use super::Lamps;
use crate::{Aabb, Hash, Mesh};

/// Each half reaches this many metres past a cut. Later cuts put vertices on one half's edge that the other half lacks, and
/// without an overlap the rasteriser would leave stray pixels open there.
const OVERLAP: f32 = 0.002;

/// One part of some meshes that were split together.
#[derive(Clone, Debug)]
pub struct MeshPart {
    /// Two parts of the same meshes that have the same id have the same triangles, whatever the lamps were.
    pub id: u64,
    /// The bounding box of all of `meshes`.
    pub bounds: Aabb,
    /// One for each mesh that was split. Some may be empty.
    pub meshes: Vec<Mesh>,
}

/// Triangles of each mesh, as indices into that mesh's vertices.
type Triangles = Vec<Vec<[u32; 3]>>;

impl Lamps {
    /// Cuts all of `meshes`, such as the surfaces or the LODs of one object, by the same planes. None if they can stay whole.
    pub fn split_meshes(&self, meshes: &[Mesh]) -> Option<Vec<MeshPart>> {
        let triangles: Triangles = meshes.iter().map(|mesh| mesh.triangles.clone()).collect();
        let bounds = bounds_of(meshes, &triangles)?;
        self.within(bounds).cut(bounds, bounds)?;
        let mut parts = Vec::new();
        self.split_triangles(&mut meshes.to_vec(), triangles, Hash::new(0), &mut parts);
        Some(parts)
    }

    /// The parts of one mesh, or the mesh itself if it can stay whole.
    pub fn split_mesh(&self, mesh: Mesh) -> Vec<Mesh> {
        let parts = (!self.is_empty()).then(|| self.split_meshes(std::slice::from_ref(&mesh))).flatten();
        parts.map_or_else(|| vec![mesh], |parts| parts.into_iter().flat_map(|part| part.meshes).collect())
    }

    /// The vertices that clipping makes are added to `meshes`.
    fn split_triangles(&self, meshes: &mut [Mesh], triangles: Triangles, path: Hash, parts: &mut Vec<MeshPart>) {
        let Some(bounds) = bounds_of(meshes, &triangles) else { return };
        let lamps = self.within(bounds);
        let Some((axis, at)) = lamps.cut(bounds, bounds) else {
            let meshes = meshes.iter().zip(&triangles).map(|(mesh, own)| extracted(mesh, own)).collect();
            return parts.push(MeshPart { id: path.bits(), bounds, meshes });
        };
        let (low, high) = meshes.iter_mut().zip(triangles).map(|(mesh, own)| halves(mesh, own, axis, at)).unzip();
        let path = path.with(axis as u64).with(at.to_bits().into());
        lamps.split_triangles(meshes, low, path.with(1), parts);
        lamps.split_triangles(meshes, high, path.with(2), parts);
    }
}

fn bounds_of(meshes: &[Mesh], triangles: &Triangles) -> Option<Aabb> {
    let corners = meshes.iter().zip(triangles);
    let corners = corners.flat_map(|(mesh, own)| own.iter().flatten().map(|&index| mesh.positions[index as usize]));
    Some(Aabb::around(corners)).filter(|&bounds| bounds != Aabb::EMPTY)
}

/// The triangles below the plane at `at` on `axis`, and those above it.
fn halves(mesh: &mut Mesh, triangles: Vec<[u32; 3]>, axis: usize, at: f32) -> (Vec<[u32; 3]>, Vec<[u32; 3]>) {
    let (mut low, mut high) = (Vec::new(), Vec::new());
    for triangle in triangles {
        let coordinates = triangle.map(|index| mesh.positions[index as usize][axis]);
        if coordinates.iter().all(|&own| own <= at + OVERLAP) {
            low.push(triangle);
        } else if coordinates.iter().all(|&own| own >= at - OVERLAP) {
            high.push(triangle);
        } else {
            clip(mesh, triangle, axis, [at + OVERLAP, -1.0], &mut low);
            clip(mesh, triangle, axis, [at - OVERLAP, 1.0], &mut high);
        }
    }
    (low, high)
}

/// Adds to `kept` the part of `triangle` that is on one side of a plane. `side` is -1 for below, and 1 for above.
fn clip(mesh: &mut Mesh, triangle: [u32; 3], axis: usize, [at, side]: [f32; 2], kept: &mut Vec<[u32; 3]>) {
    let mut polygon = Vec::with_capacity(4);
    for (from, to) in [0, 1, 2].map(|corner| (triangle[corner], triangle[(corner + 1) % 3])) {
        let [start, end] = [from, to].map(|index| (mesh.positions[index as usize][axis] - at) * side);
        polygon.extend((start >= 0.0).then_some(from));
        // Always from the kept end, so that both triangles of an edge get exactly the same point.
        if start > 0.0 && end < 0.0 {
            polygon.push(push_between(mesh, [from, to], start / (start - end)));
        } else if start < 0.0 && end > 0.0 {
            polygon.push(push_between(mesh, [to, from], end / (end - start)));
        }
    }
    kept.extend((2..polygon.len()).map(|next| [polygon[0], polygon[next - 1], polygon[next]]));
}

/// Adds a vertex that is a `share` of the way from one vertex to another, and returns its index.
fn push_between(mesh: &mut Mesh, ends: [u32; 2], share: f32) -> u32 {
    fn push<T>(values: &mut Vec<T>, [from, to]: [u32; 2], share: f32)
    where
        T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>,
    {
        if let Some((&from, &to)) = values.get(from as usize).zip(values.get(to as usize)) {
            values.push(from + (to - from) * share);
        }
    }
    let Mesh { positions, normals, colors, uvs, tangents, sways, alphas, seasons: _, triangles: _, sheets: _ } = mesh;
    [positions, normals, colors].into_iter().for_each(|values| push(values, ends, share));
    [uvs, sways].into_iter().for_each(|values| push(values, ends, share));
    push(tangents, ends, share);
    push(alphas, ends, share);
    mesh.positions.len() as u32 - 1
}

/// A mesh of `triangles` alone, with only the vertices that they use.
fn extracted(mesh: &Mesh, triangles: &[[u32; 3]]) -> Mesh {
    fn picked<T: Copy>(values: &[T], used: &[u32]) -> Vec<T> {
        used.iter().filter_map(|&index| values.get(index as usize).copied()).collect()
    }
    let (mut numbers, mut used) = (BTreeMap::new(), Vec::new());
    let mut renumber = |index: u32| {
        *numbers.entry(index).or_insert_with(|| {
            used.push(index);
            used.len() as u32 - 1
        })
    };
    let triangles = triangles.iter().map(|triangle| triangle.map(&mut renumber)).collect();
    let part = Mesh {
        positions: picked(&mesh.positions, &used),
        normals: picked(&mesh.normals, &used).into_iter().map(|own| own.normalize_or(glam::Vec3::Y)).collect(),
        colors: picked(&mesh.colors, &used),
        uvs: picked(&mesh.uvs, &used),
        tangents: picked(&mesh.tangents, &used),
        sways: picked(&mesh.sways, &used),
        alphas: picked(&mesh.alphas, &used),
        seasons: mesh.seasons,
        triangles,
        sheets: Vec::new(),
    };
    part.into_sheet()
}
