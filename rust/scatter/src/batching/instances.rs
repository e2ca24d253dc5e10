//! The placed pieces of one cell that share their meshes, packed small. Nothing here depends on a camera or a tint.

use std::sync::Arc;

use glam::{Affine3A, DVec3, Mat3, Vec3, Vec3Swizzles, Vec4};
use strewn_geometry::{Aabb, Hash, LazyPiece, Rect};

use super::{FLOATS_PER_INSTANCE, Role, Span};
use crate::cell::Cell;
use crate::impostors::Impostor;
use crate::place::Placed;

/// A share of 1, as an instance stores it.
const WHOLE: f32 = 32_768.0;

/// One piece, in 40 bytes.
#[derive(Clone, Copy)]
pub(crate) struct PackedInstance {
    /// The pivot, from the group's origin.
    pub at: Vec3,
    rotation: [i16; 4],
    scale: f32,
    /// Where its tint is between its rule's two.
    tint_share: u16,
    stain: u16,
    /// Per-instance LOD distance scale.
    pub lod_scale: f32,
    /// The distance at which it has faded out, in the node's metres.
    pub end: f32,
    /// A hash of all the above that is the same whichever cell holds it.
    pub hash: u32,
}

impl PackedInstance {
    #[inline]
    pub fn new(placed: &Placed, origin: DVec3, lod_scale: f32, end: f32) -> Self {
        let (candidate, rotation) = (&placed.candidate, placed.turn.to_array().map(|part| (part * 32767.0) as i16));
        let [tint_share, stain] = [placed.tint_share, placed.meat.min(1.0)].map(|share| (share * WHOLE + 0.5) as u16);
        let joined = |parts: [u16; 4]| parts.into_iter().fold(0, |all, part| all << 16 | u64::from(part));
        let size = u64::from(candidate.scale.to_bits()) << 32 | u64::from((placed.origin.y as f32).to_bits());
        let place = placed.origin.x.to_bits() ^ placed.origin.z.to_bits().rotate_left(32);
        let hash =
            Hash::new(place ^ joined([tint_share, 0, stain, 0])).with(joined(rotation.map(i16::cast_unsigned)) ^ size);
        let (at, scale) = ((placed.origin - origin).as_vec3(), candidate.scale);
        Self { at, rotation, scale, tint_share, stain, lod_scale, end, hash: hash.bits() as u32 }
    }

    #[inline]
    fn basis(&self) -> Mat3 {
        // A quaternion's matrix is scaled by its length squared.
        let rotation = Vec4::from_array(self.rotation.map(f32::from));
        let (size, [x, y, z, w]) = (self.scale / rotation.length_squared(), rotation.to_array());
        let (twice, scale) = (2.0 * size, self.scale);
        Mat3::from_cols(
            Vec3::new(scale - twice * (y * y + z * z), twice * (x * y + w * z), twice * (x * z - w * y)),
            Vec3::new(twice * (x * y - w * z), scale - twice * (x * x + z * z), twice * (y * z + w * x)),
            Vec3::new(twice * (x * z + w * y), twice * (y * z - w * x), scale - twice * (x * x + y * y)),
        )
    }

    /// Its entry in a MultiMesh's buffer, with its pivot `at`.
    #[inline]
    pub fn floats(
        &self,
        at: Vec3,
        [from, to]: [Vec3; 2],
        alpha: f32,
        Span { near, far, end }: Span,
    ) -> [f32; FLOATS_PER_INSTANCE] {
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = self.basis();
        let (tint, stain) = (from + (to - from) * (f32::from(self.tint_share) / WHOLE), f32::from(self.stain) / WHOLE);
        [
            x.x, y.x, z.x, at.x, x.y, y.y, z.y, at.y, x.z, y.z, z.z, at.z, tint.x, tint.y, tint.z, alpha, near, far,
            end, stain,
        ]
    }
}

/// A mesh, and the LOD bands in which it is drawn. A band is the range of distances of one LOD.
pub(crate) struct LodDraw {
    pub piece: Arc<LazyPiece>,
    pub level: usize,
    /// See [`super::Batch::lod`].
    pub lod: usize,
    /// Whether it draws the chain's impostor.
    pub is_impostor: bool,
    /// See [`super::Batch::material`].
    pub material: Option<i64>,
    pub role: Role,
    /// The first band and the last.
    pub bands: [usize; 2],
    /// Whether it draws the group's proxies in place of its instances.
    pub is_proxy: bool,
}

/// How a group's pieces are drawn at each distance.
pub(crate) struct LodChain {
    /// The far boundary of each band but the last, in the node's metres, with no scale, zoom or bias.
    pub reaches: Vec<f32>,
    /// The scale of a middling piece, which sizes the LOD anchors.
    pub typical_scale: f32,
    /// Where a middling piece fades out.
    pub typical_end: f32,
    pub draws: Vec<LodDraw>,
    /// Whether the shader can pick a LOD. If not, each piece is given exactly one mesh.
    pub swaps: bool,
    pub impostor: Option<Arc<Impostor>>,
    /// The band at whose far boundary the impostor dissolves in.
    pub dissolving_band: Option<usize>,
    /// Past this distance impostors grow, to cover for those that are thinned out. At 0 they never do.
    pub growth_distance: f32,
}

impl LodChain {
    /// Whether a piece near the far boundary of `band` is given the LODs of both sides. An impostor's own shader dissolves it
    /// in, over a mesh that stays until the next rebuild if it cannot hide itself.
    #[inline]
    pub(super) fn overlaps_at(&self, band: usize) -> bool {
        self.swaps || self.dissolving_band == Some(band)
    }
}

/// Which rule a group's pieces are of.
#[derive(Clone, Copy)]
pub(crate) struct GroupRule {
    /// The key of its layer, and of the first rule there with like variants. A family's groups share batches.
    pub family: (u8, u32),
    pub key: u32,
    /// Its tints when the group was placed, for use after the rule has been deleted.
    pub tints: [Vec3; 2],
}

/// The pieces of one rule in one cell that have the same meshes.
pub struct InstanceGroup {
    pub(crate) rule: GroupRule,
    pub(super) cell: Cell,
    pub(super) origin: DVec3,
    pub(super) lods: LodChain,
    pub(super) instances: Vec<PackedInstance>,
    /// Empty, or for each instance, how the variant that is drawn at its farthest LOD stands there.
    pub(super) proxies: Vec<PackedInstance>,
    /// Holds every vertex of any instance, from its pivot.
    pub(super) overhang: Aabb,
    pub(super) pivots: Aabb,
    /// The least and the greatest.
    pub(super) lod_scales: [f32; 2],
    /// The same for any two groups that would be drawn the same.
    pub(crate) digest: u64,
}

impl InstanceGroup {
    pub(crate) fn new(
        rule: GroupRule,
        cell: Cell,
        origin: DVec3,
        lods: LodChain,
        mut all: [Vec<PackedInstance>; 2],
    ) -> Self {
        all.iter_mut().for_each(Vec::shrink_to_fit);
        // A piece shrinks towards its pivot as it fades out.
        let bounds =
            lods.draws.iter().fold(Aabb::around([Vec3::ZERO]), |all, draw| all.union(draw.piece.footprint.bounds));
        let (mut overhang, mut pivots, mut lod_scales) = (Aabb::EMPTY, Aabb::EMPTY, [f32::INFINITY, 0.0]);
        let start = Hash::new(rule.key.into()).at(cell.x, cell.z).with(lods.typical_end.to_bits().into());
        let start = start.with(lods.impostor.as_ref().map_or(0, |own| Arc::as_ptr(own) as u64));
        let start = start.with(lods.growth_distance.to_bits().into()).with(lods.swaps.into());
        let with_draw = |all: Hash, draw: &LodDraw| {
            all.with(Arc::as_ptr(&draw.piece) as u64).with(draw.role as u64).with(draw.material.unwrap_or(0) as u64)
        };
        let mut digest = lods.draws.iter().fold(start, with_draw).bits();
        for instance in all.iter().flatten() {
            overhang = overhang.union(bounds.transformed(&Affine3A::from_mat3(instance.basis())));
            pivots = pivots.union(Aabb { min: instance.at, max: instance.at });
            lod_scales = [lod_scales[0].min(instance.lod_scale), lod_scales[1].max(instance.lod_scale)];
            let distances = instance.end.to_bits() ^ instance.lod_scale.to_bits() | 1;
            digest = digest.wrapping_add(u64::from(instance.hash) * u64::from(distances));
        }
        let ([instances, proxies], overhang) = (all, overhang.grown(0.01));
        Self { rule, cell, origin, lods, instances, proxies, overhang, pivots, lod_scales, digest }
    }

    /// How many pieces it holds.
    pub(crate) fn len(&self) -> usize {
        self.instances.len()
    }

    /// Holds the x and z of every pivot, in the node's space.
    pub(crate) fn area(&self) -> Rect {
        let [min, max] = [self.pivots.min, self.pivots.max].map(|corner| (self.origin + corner.as_dvec3()).xz());
        Rect { min, max }
    }

    /// The least distance of any pivot from `place`, ignoring heights.
    pub(super) fn level_distance(&self, place: DVec3) -> f64 {
        self.area().distance(place.xz())
    }

    /// The least and the greatest distance of any pivot from `place`.
    pub(super) fn distances(&self, place: DVec3) -> [f32; 2] {
        let (place, Aabb { min, max }) = ((place - self.origin).as_vec3(), self.pivots);
        [place.distance(place.clamp(min, max)), (place - min).abs().max((place - max).abs()).length()]
    }
}
