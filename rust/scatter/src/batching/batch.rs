//! What one MultiMesh draws.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use strewn_geometry::{Aabb, LazyPiece, Material, Mesh};

use super::Summary;
use crate::cell::Cell;
use crate::impostors::Impostor;

/// Three rows of a transform, a colour, and the shader's near, far, end and stain. An impostor's alpha holds its slot.
pub const FLOATS_PER_INSTANCE: usize = 20;
/// The most instances in one batch, which is created in one step.
pub const MAX_BATCH: usize = 2048;
/// The same for impostors, of which a far forest has very many.
pub(super) const MAX_IMPOSTOR_BATCH: usize = 4096;
/// A LOD dissolves in from this share of the distance at which the last one ends. `scatter_swap.gdshaderinc` has the same number.
pub(super) const DISSOLVE_FROM: f32 = 0.9;
/// Farther than anything is drawn, and exact in a half float.
pub(super) const FOREVER: f32 = 61_440.0;

/// Instances of one level of one variant.
#[derive(Clone)]
pub struct Batch {
    /// The key of its layer.
    pub layer: u8,
    /// The key of each rule that it draws, with the number of its instances.
    pub rules: Arc<[(u32, usize)]>,
    /// One of the cells that it draws from, in the nearest ring that it does.
    pub cell: Cell,
    /// The variant.
    pub piece: Arc<LazyPiece>,
    /// Which of its levels.
    pub level: usize,
    /// The LOD that users are told it is. A close-up counts as 0, and an impostor as those after the last mesh.
    pub lod: usize,
    /// The impostors that it draws, which are all in one atlas. Then `piece` is that atlas's quad.
    pub impostors: Vec<Arc<Impostor>>,
    /// The instance id of its rule's own material.
    pub material: Option<i64>,
    /// What the instances are relative to, so that they keep their precision far from the world's origin.
    pub origin: DVec3,
    /// [`FLOATS_PER_INSTANCE`] for each instance.
    pub buffer: Vec<f32>,
    /// Holds every vertex of every instance, unless the batch casts for the sun alone.
    pub bounds: Aabb,
    /// A camera's distances from the centre of `bounds`, in world metres, outside which no instance shows.
    pub visible: [f32; 2],
    /// Whether it is seen, casts shadows, or both.
    pub role: Role,
    /// See [`Self::placeholder`].
    pub is_placeholder: bool,
}

/// What a batch is drawn for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// The picture and shadows.
    Both,
    /// The picture alone.
    Seen,
    /// Shadows alone: those of its own level, and of any that leave theirs to it.
    Shadow,
}

/// Whether a batch of `piece` and those `impostors` is alpha-tested.
pub(super) fn is_cutout(piece: &LazyPiece, impostors: &[Arc<Impostor>]) -> bool {
    matches!(piece.get().material, Material::Cutout(_)) || !impostors.is_empty()
}

impl Batch {
    /// One instance of the finest LOD of `piece`, which has no size but is in every view.
    pub fn placeholder(piece: Arc<LazyPiece>, material: Option<i64>) -> Self {
        let (cell, buffer, bounds) =
            (Cell { ring: 0, x: 0, z: 0 }, vec![0.0; FLOATS_PER_INSTANCE], Aabb::around([Vec3::ZERO]).grown(1e6));
        let (origin, impostors, visible) = Default::default();
        Self {
            layer: 0,
            rules: Arc::default(),
            cell,
            piece,
            level: 0,
            lod: 0,
            impostors,
            material,
            origin,
            buffer,
            bounds,
            visible,
            role: Role::Both,
            is_placeholder: true,
        }
    }

    /// Whether it belongs in the voxels of SDFGI. Small plants would only cost time there, and a far piece is voxelised again
    /// before it matters.
    pub fn is_in_sdfgi(&self) -> bool {
        let footprint = &self.piece.footprint;
        self.role != Role::Shadow
            && !self.is_placeholder
            && self.impostors.is_empty()
            && (footprint.block_radius > 0.0 || footprint.bounds.max.y > 2.5)
    }

    /// What each instance shows.
    pub fn mesh(&self) -> &Mesh {
        &self.piece.get().levels[self.level].mesh
    }

    /// How many instances there are.
    pub fn count(&self) -> usize {
        self.buffer.len() / FLOATS_PER_INSTANCE
    }

    /// All that a profile needs of it.
    pub fn summary(&self) -> Summary {
        Summary {
            layer: self.layer,
            rules: self.rules.clone(),
            ring: self.cell.ring,
            variant: Arc::as_ptr(&self.piece) as usize,
            level: self.lod,
            is_impostor: !self.impostors.is_empty(),
            role: self.role,
            is_cutout: is_cutout(&self.piece, &self.impostors),
            instances: self.count(),
            triangles: self.mesh().triangles.len(),
            origin: self.origin,
            bounds: self.bounds,
            visible: self.visible,
        }
    }
}

/// Where one level of one piece is drawn, in world metres from the camera to its pivot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    /// From here.
    pub near: f32,
    /// Up to here, where the next level starts.
    pub far: f32,
    /// Where the whole piece has faded out.
    pub end: f32,
}

impl Span {
    /// Whether it is drawn from `distance`, whole or in part.
    pub fn is_drawn(&self, distance: f32) -> bool {
        Self { near: self.near * DISSOLVE_FROM, ..*self }.shows(distance)
    }

    /// Whether it is the level for `distance`, which a shader that does not dissolve draws.
    pub fn shows(&self, distance: f32) -> bool {
        distance >= self.near && distance < self.far && distance < self.end
    }
}

/// Rounds down to a half float, which is what the Compatibility renderer stores.
#[inline]
pub(super) fn to_half(distance: f32) -> f32 {
    f32::from_bits(distance.clamp(1e-3, FOREVER).to_bits() & !0x1fff)
}
