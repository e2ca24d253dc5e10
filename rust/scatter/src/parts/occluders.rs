//! Occluders for Godot's occlusion culling: of the drawn ground, and of large rocks. They hide nothing that what is drawn does not.

use std::sync::Arc;

use glam::{Affine3A, DVec3, UVec2, Vec2};
use strewn_geometry::{LazyPiece, Material, Mesh};

use super::{Chunk, Part};
use crate::place::Placed;
use crate::stream::TrackSpec;
use crate::terrain::Diagonal;

/// A quad of the ground's occluder is this many of its chunk's quads wide.
const STRIDE: u32 = 4;
/// How far it stays under the drawn ground, in metres.
const CLEARANCE: f32 = 0.1;
/// A rock occludes if it is this many metres high, and as many long.
const LEAST_ROCK: f32 = 4.0;

/// A mesh that is never drawn, and has only positions.
#[derive(Clone)]
pub struct Occluder {
    /// What the mesh is relative to.
    pub origin: DVec3,
    /// It has at least one triangle.
    pub mesh: Mesh,
}

impl Occluder {
    fn part(origin: DVec3, mesh: Mesh) -> Option<Part> {
        (!mesh.triangles.is_empty()).then_some(Part::Occluder(Self { origin, mesh }))
    }
}

/// The same track of chunks, each with an occluder under it.
pub fn with_ground_occluders(track: TrackSpec<Part>, diagonal: Diagonal) -> TrackSpec<Part> {
    let build = track.build.clone();
    let build = Arc::new(move |cell, cancel: &_| {
        let mut built = build(cell, cancel);
        if let Some(Part::Chunk(chunk)) = built.parts.first() {
            built.parts.extend(Occluder::part(chunk.origin, under(chunk, diagonal)));
        }
        built
    });
    TrackSpec { build, content: !track.content, ..track }
}

/// Every fourth vertex of `chunk`, each lowered by the most that the quads beside it would stand over the chunk.
fn under(chunk: &Chunk, diagonal: Diagonal) -> Mesh {
    let (quads, columns) = (chunk.quads / STRIDE, chunk.quads.x + 1);
    let position = |at: UVec2| chunk.mesh.positions[(at.y * columns + at.x) as usize];
    let grid = |size: UVec2| (0..size.y).flat_map(move |z| (0..size.x).map(move |x| UVec2::new(x, z)));
    // A vertex in a hole is in no triangle.
    let mut is_drawn = vec![false; chunk.mesh.positions.len()];
    chunk.mesh.triangles.as_flattened().iter().for_each(|&corner| is_drawn[corner as usize] = true);

    let mut mesh = Mesh { positions: grid(quads + 1).map(|at| position(at * STRIDE)).collect(), ..Mesh::default() };
    let mut drops = vec![0.0_f32; mesh.positions.len()];
    for quad in grid(quads) {
        let within = || grid(UVec2::splat(STRIDE + 1)).map(|step| (step, quad * STRIDE + step));
        if !within().all(|(_, at)| is_drawn[(at.y * columns + at.x) as usize]) {
            continue;
        }
        let corners =
            [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|step| (quad + step).dot([1, quads.x + 1].into()));
        let [first, next_x, next_z, far] = corners.map(|corner| mesh.positions[corner as usize].y);
        let rise = Vec2::new(next_x, next_z) - first;
        let over = within().map(|(step, at)| {
            let share = step.as_vec2() / STRIDE as f32;
            first + rise.dot(share) + (far - first - rise.element_sum()) * diagonal.far_share(share) - position(at).y
        });
        let drop = over.fold(0.0, f32::max);
        corners.iter().for_each(|&corner| drops[corner as usize] = drops[corner as usize].max(drop));
        mesh.triangles.extend(diagonal.triangles(corners));
    }
    mesh.positions.iter_mut().zip(drops).for_each(|(position, drop)| position.y -= drop + CLEARANCE);
    mesh
}

/// One occluder for those of `pieces` that are large rocks, from the finest LOD of each.
pub(super) fn of_rocks<'a>(
    pieces: impl Iterator<Item = (&'a Placed, &'a Arc<LazyPiece>)>,
    origin: DVec3,
) -> Option<Part> {
    let mut all = Mesh::default();
    for (placed, piece) in pieces {
        let size = piece.footprint.bounds.size() * placed.candidate.scale;
        if size.y.min(size.x.max(size.z)) >= LEAST_ROCK && matches!(piece.get().material, Material::Mapped(_)) {
            let place = Affine3A::from_mat3_translation(placed.basis(), (placed.origin - origin).as_vec3());
            let own = &piece.get().levels[0].mesh;
            let positions = own.positions.iter().map(|&at| place.transform_point3(at)).collect();
            all.append(Mesh { positions, triangles: own.triangles.clone(), ..Mesh::default() });
        }
    }
    Occluder::part(origin, all)
}
