//! The parts of a prop that spin, such as a windmill's sails. No picture could turn them, so they stay a mesh beside the impostor of the rest.

use crate::{Footprint, Level, Mesh, Piece, Recipe};

/// A prop's vertex spins if its alpha is below this.
const STILL: f32 = -0.02;

pub(super) fn has_any(mesh: &Mesh) -> bool {
    mesh.alphas.iter().any(|&cue| cue < STILL)
}

/// A prop's `mesh` with only the triangles that spin, or only those that do not.
pub(super) fn only(mesh: &Mesh, spins: bool) -> Mesh {
    let is_kept = |corners: &[u32; 3]| (mesh.alphas[corners[0] as usize] < STILL) == spins;
    Mesh { triangles: mesh.triangles.iter().copied().filter(is_kept).collect(), ..mesh.clone() }.into_sheet()
}

/// The recipe of those parts, at each of a prop's LODs.
pub(crate) struct SpinningParts(Piece, Footprint);

impl SpinningParts {
    pub fn of(prop: &Piece, footprint: Footprint) -> Self {
        let levels = prop.levels.iter().map(|level| Level { mesh: only(&level.mesh, true), ..*level }).collect();
        Self(Piece { levels, shapes: Vec::new(), material: prop.material.clone() }, footprint)
    }
}

impl Recipe for SpinningParts {
    fn footprint(&self) -> Footprint {
        self.1
    }

    fn build(&self) -> Piece {
        self.0.clone()
    }
}
