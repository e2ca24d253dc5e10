//! The parts of a prop that spin, such as a windmill's sails. No picture could turn them, so they stay a mesh beside the impostor of the rest.

use crate::{Level, Mesh, Piece};

/// A prop's vertex spins if its alpha is below this.
const STILL: f32 = -0.02;

pub(crate) fn has_any(mesh: &Mesh) -> bool {
    mesh.alphas.iter().any(|&cue| cue < STILL)
}

/// A prop's `mesh` with only the triangles that spin, or only those that do not.
pub(crate) fn only(mesh: &Mesh, spins: bool) -> Mesh {
    let is_kept = |corners: &[u32; 3]| (mesh.alphas[corners[0] as usize] < STILL) == spins;
    Mesh { triangles: mesh.triangles.iter().copied().filter(is_kept).collect(), ..mesh.clone() }.into_sheet()
}

/// Those parts of `prop`, at each of its LODs.
pub(crate) fn parts(prop: &Piece) -> Piece {
    let levels = prop.levels.iter().map(|level| Level { mesh: only(&level.mesh, true), ..*level }).collect();
    Piece { levels, shapes: Vec::new(), material: prop.material.clone() }
}
