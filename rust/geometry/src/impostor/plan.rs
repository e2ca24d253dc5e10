//! Which pieces have impostors, and from what distance.

use crate::spinning;
use crate::{GroundEffect, LazyPiece, Level, Material};

/// An impostor starts at this many times a piece's size, plus some metres. There a frame's texel is about a pixel at 1080p.
const FOLIAGE_START: [f32; 2] = [11.0, 12.0];
/// Solid pieces have sharp outlines, and change more from one frame to the next.
const SOLID_START: [f32; 2] = [18.0, 40.0];
/// A boundary between LODs is used as the start if it is within these multiples of that distance.
const NEAR_ENOUGH: [f32; 2] = [0.6, 1.5];
/// The least size of a plant, and of a rock or a prop, in metres. Smaller ones are seldom drawn far enough to gain.
const LEAST_SIZES: [f32; 2] = [2.5, 5.0];
/// A model with no more triangles than this at its last LOD is as cheap as it is.
const FEW_TRIANGLES: usize = 24;

/// Where a piece's impostor takes over from its meshes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    /// How many of the piece's LODs are still drawn. There is at least one.
    pub levels: usize,
    /// The distance at which the impostor starts, at scale 1.
    pub start: f32,
    /// Whether it is a tree or a shrub, of which there may be a whole forest.
    pub is_foliage: bool,
    /// Whether the last of those LODs casts its own shadow. If not, the impostor casts for it.
    pub mesh_casts: bool,
    /// Whether it is a prop with [parts that spin](LazyPiece::spinning_parts), which are left out of the impostor.
    pub spins: bool,
}

impl Plan {
    /// For a piece with those `levels`, whatever its material.
    pub fn for_levels(levels: &[Level], is_foliage: bool) -> Self {
        let [times, metres] = if is_foliage { FOLIAGE_START } else { SOLID_START };
        let ideal = levels[0].mesh.bounds().size().max_element() * times + metres;
        let last = levels.iter().position(|level| level.reach >= ideal * NEAR_ENOUGH[0]).unwrap_or(levels.len() - 1);
        let is_near = last + 1 < levels.len() && levels[last].reach <= ideal * NEAR_ENOUGH[1];
        let mesh_casts = levels[last].shadow.is_some_and(|caster| caster <= last);
        let start = if is_near { levels[last].reach } else { ideal };
        Self { levels: last + 1, start, is_foliage, mesh_casts, spins: false }
    }

    /// The metres that a pixel spans at the swap, with the default field of view, between 720p and 1080p.
    pub fn pixel_size(self) -> f32 {
        self.start * 1.535 / 850.0
    }

    /// False if `piece` surely has none. This does not build it.
    pub fn is_possible(piece: &LazyPiece) -> bool {
        piece.footprint.bounds.size().max_element() >= LEAST_SIZES[0] || piece.recipe().impostor_source().is_some()
    }

    /// None if an impostor would save little, or could not show the piece. This builds the piece.
    pub fn of(piece: &LazyPiece) -> Option<Self> {
        let built = piece.get();
        let (finest, last) = (&built.levels[0].mesh, &built.levels[built.levels.len() - 1].mesh);
        let size = finest.bounds().size().max_element();
        let (suits, is_foliage) = match &built.material {
            Material::Plain => (false, false),
            // A plant with no crown. A tall cactus gains, and a log or a patch of grass does not.
            Material::Cutout(_) if piece.ground_effect == GroundEffect::None => {
                (finest.bounds().size().y >= LEAST_SIZES[1], false)
            }
            Material::Cutout(_) => (size >= LEAST_SIZES[0], true),
            Material::Mapped(_) | Material::Trimmed(_) => (size >= LEAST_SIZES[1], false),
            Material::External { is_foliage, .. } => {
                let is_costly = last.triangles.len() > FEW_TRIANGLES || finest.triangles.len() > FEW_TRIANGLES * 20;
                (is_costly && piece.recipe().impostor_source().is_some(), *is_foliage)
            }
        };
        let plan = Self::for_levels(&built.levels, is_foliage);
        let baked = &built.levels[plan.levels - 1].mesh;
        let spins = matches!(built.material, Material::Trimmed(_)) && spinning::has_any(baked);
        suits.then_some(Self { spins, ..plan })
    }
}
