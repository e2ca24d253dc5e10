//! The pieces of one cell that are drawn alike, and the levels that each of them can reach.

use std::sync::Arc;

use glam::{Affine3A, DVec3, Mat3, Vec3, Vec4};
use strewn_geometry::{Aabb, Hash, LazyPiece};

use super::batch::{FOREVER, to_half};
use super::{FLOATS_PER_INSTANCE, LodAnchors, MAX_LEVELS, Role, Span};
use crate::parts::Lens;
use crate::place::Placed;
use crate::stream::Cell;

/// A colour channel of 1, as an entry holds it.
const WHITE: f32 = 4096.0;

/// One piece, in 44 bytes.
#[derive(Clone, Copy)]
pub(crate) struct PackedInstance {
    /// From the lot's origin.
    pub at: Vec3,
    turn: [i16; 4],
    scale: f32,
    /// Its tint and its stain.
    color: [u16; 4],
    /// What its ladder's reaches are multiplied by. At 0 it always has its last level.
    stretch: f32,
    /// Where it has eased out, in world metres.
    pub end: f32,
    /// A hash of how it looks and where it is, whichever cell holds it.
    pub mark: u32,
}

impl PackedInstance {
    /// `end` is in world metres.
    #[inline]
    pub fn new(placed: &Placed, origin: DVec3, stretch: f32, end: f32) -> Self {
        let turn = placed.turn.to_array().map(|part| (part * 32767.0) as i16);
        let color = placed.tint.extend(placed.meat.min(1.0)).to_array().map(|part| (part * WHITE + 0.5) as u16);
        let joined = |parts: [u16; 4]| parts.into_iter().fold(0, |all, part| all << 16 | u64::from(part));
        let size = u64::from(placed.candidate.scale.to_bits()) << 32 | u64::from((placed.origin.y as f32).to_bits());
        let place = placed.origin.x.to_bits() ^ placed.origin.z.to_bits().rotate_left(32);
        let mark = Hash::new(place ^ joined(color).rotate_left(7)).with(joined(turn.map(i16::cast_unsigned)) ^ size);
        let (at, scale) = ((placed.origin - origin).as_vec3(), placed.candidate.scale);
        Self { at, turn, scale, color, stretch, end: to_half(end), mark: mark.bits() as u32 }
    }

    #[inline]
    fn basis(&self) -> Mat3 {
        // A quaternion's matrix is scaled by its length squared.
        let turn = Vec4::from_array(self.turn.map(f32::from));
        let (size, [x, y, z, w]) = (self.scale / turn.length_squared(), turn.to_array());
        let (twice, scale) = (2.0 * size, self.scale);
        Mat3::from_cols(
            Vec3::new(scale - twice * (y * y + z * z), twice * (x * y + w * z), twice * (x * z - w * y)),
            Vec3::new(twice * (x * y - w * z), scale - twice * (x * x + z * z), twice * (y * z + w * x)),
            Vec3::new(twice * (x * z + w * y), twice * (y * z - w * x), scale - twice * (x * x + y * y)),
        )
    }

    /// What a MultiMesh holds for it, with its pivot `at`.
    #[inline]
    pub fn floats(&self, at: Vec3, Span { near, far, end }: Span) -> [f32; FLOATS_PER_INSTANCE] {
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = self.basis();
        let [red, green, blue, stain] = self.color.map(|part| f32::from(part) / WHITE);
        [x.x, y.x, z.x, at.x, x.y, y.y, z.y, at.y, x.z, y.z, z.z, at.z, red, green, blue, 1.0, near, far, end, stain]
    }
}

/// A mesh, and the bands in which a piece is drawn with it. A band is the distances of one level.
pub(crate) struct LodDraw {
    pub piece: Arc<LazyPiece>,
    pub level: usize,
    pub role: Role,
    /// The first and the last.
    pub bands: [usize; 2],
}

impl LodDraw {
    pub fn show_last_level_of(&mut self, piece: &Arc<LazyPiece>) {
        (self.piece, self.level) = (piece.clone(), piece.get().levels.len() - 1);
    }
}

/// How a lot's pieces are drawn at each distance.
pub(crate) struct LodChain {
    /// Where each band but the last gives way to the next, in the node's metres.
    pub reaches: Vec<f32>,
    /// How far the eye may be from each band's post, in the node's metres.
    pub margins: Vec<f64>,
    pub rungs: Vec<LodDraw>,
    /// Whether the shader can pick a level. If not, each piece is given just one.
    pub swaps: bool,
    pub lens: Lens,
}

/// Pieces of one cell that have the same meshes.
pub struct InstanceGroup {
    /// The key of its layer, and of the first rule there that has its variants.
    pub(crate) family: (u8, u32),
    pub(super) cell: Cell,
    pub(super) origin: DVec3,
    pub(super) ladder: LodChain,
    pub(super) entries: Vec<PackedInstance>,
    /// Holds every vertex of any of them, from its pivot.
    pub(super) overhang: Aabb,
    pivots: Aabb,
    /// The least and the greatest.
    stretches: [f32; 2],
    /// The same for any lot that would be drawn the same.
    pub(crate) digest: u64,
}

impl InstanceGroup {
    pub(crate) fn new(
        family: (u8, u32),
        cell: Cell,
        origin: DVec3,
        ladder: LodChain,
        mut entries: Vec<PackedInstance>,
    ) -> Self {
        entries.shrink_to_fit();
        // A piece shrinks towards its pivot as it eases out.
        let own =
            (ladder.rungs.iter()).fold(Aabb::around([Vec3::ZERO]), |all, rung| all.union(rung.piece.footprint.bounds));
        let (mut overhang, mut pivots, mut stretches) = (Aabb::EMPTY, Aabb::EMPTY, [f32::INFINITY, 0.0]);
        let lens = ladder.lens;
        let start = Hash::new(lens.by_cell.into()).with(lens.metres().to_bits().into());
        let rung = |all: Hash, rung: &LodDraw| all.with(Arc::as_ptr(&rung.piece) as u64).with(rung.role as u64);
        let start = ladder.reaches.iter().fold(start.at(cell.x, cell.z), |all, reach| all.with(reach.to_bits().into()));
        let mut digest = ladder.rungs.iter().fold(start, rung).bits();
        for entry in &entries {
            overhang = overhang.union(own.transformed(&Affine3A::from_mat3(entry.basis())));
            pivots = pivots.union(Aabb { min: entry.at, max: entry.at });
            stretches = [stretches[0].min(entry.stretch), stretches[1].max(entry.stretch)];
            digest = digest
                .wrapping_add(u64::from(entry.mark) * u64::from(entry.end.to_bits() ^ entry.stretch.to_bits() | 1));
        }
        Self { family, cell, origin, ladder, entries, overhang: overhang.grown(0.01), pivots, stretches, digest }
    }

    /// How many pieces it holds.
    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    /// How far its nearest pivot may be from `place`, heights aside.
    pub(crate) fn level_distance(&self, place: DVec3) -> f64 {
        self.distances(place.with_y(self.pivots.min.y.into()))[0].into()
    }

    /// The least and the greatest distances of its pivots from `place`.
    fn distances(&self, place: DVec3) -> [f32; 2] {
        let (place, Aabb { min, max }) = ((place - self.origin).as_vec3(), self.pivots);
        [place.distance(place.clamp(min, max)), (place - min).abs().max((place - max).abs()).length()]
    }

    /// Its reaches and its pivots' distances, both in the node's metres, differ by this.
    fn standoff(&self) -> f32 {
        self.ladder.lens.standoff
    }

    /// Whether any of its pieces may be in that band or a nearer one.
    pub(super) fn comes_within(&self, band: usize, posts: &LodAnchors) -> bool {
        let (post, Some(reach)) = (posts.all[band], self.ladder.reaches.get(band)) else { return true };
        self.distances(post.at)[0] < reach * self.stretches[1] * self.standoff() + post.margin as f32 + 0.01
    }

    /// How many bands, from the first, hold all of its pieces.
    pub(super) fn bands_used(&self, posts: &LodAnchors) -> usize {
        let passes = |(reach, post): (&f32, &super::anchors::LodAnchor)| {
            self.distances(post.at)[1] + post.margin as f32 >= reach * self.stretches[0] * self.standoff() * 0.99
        };
        self.ladder.reaches.iter().zip(&posts.all).rposition(passes).map_or(1, |last| last + 2)
    }

    /// Calls `take` with each entry, the number of each of its rungs that starts within `bands` and that it may be drawn
    /// with, and its span there.
    #[inline]
    pub(super) fn select<'a>(
        &'a self,
        posts: &LodAnchors,
        bands: usize,
        mut take: impl FnMut(&'a PackedInstance, usize, Span),
    ) {
        let LodChain { reaches, rungs, swaps, lens, .. } = &self.ladder;
        let places = posts.all.map(|post| (post.at - self.origin).as_vec3());
        let margins = posts.all.map(|post| if *swaps { post.margin as f32 * lens.node_scale } else { 0.0 });
        let (metres, squared) = (lens.metres(), lens.node_scale * lens.node_scale);
        for entry in &self.entries {
            let is_within = |band: usize, distance: f32| {
                entry.at.distance_squared(places[band]) * squared < distance * distance.abs()
            };
            if !is_within(reaches.len(), entry.end + margins[reaches.len()]) {
                continue;
            }
            // Band `n` is from edge `n` to the next. No edge is past a later one, so the bands never overlap.
            let mut edges = [0.0; MAX_LEVELS + 1];
            edges[reaches.len() + 1] = FOREVER;
            for (band, reach) in reaches.iter().enumerate().rev() {
                let edge = to_half(reach * entry.stretch * metres);
                if entry.stretch == 0.0 || edge < entry.end && !is_within(band, edge + margins[band]) {
                    break;
                }
                let is_sure = edge >= entry.end || is_within(band, edge - margins[band]);
                edges[band + 1] = if is_sure { edges[band + 2] } else { edge.min(edges[band + 2]) };
            }
            for (number, LodDraw { bands: [first, last], .. }) in rungs.iter().enumerate() {
                let span = Span { near: edges[*first], far: edges[last + 1], end: entry.end };
                if span.near < span.far && *first < bands {
                    take(entry, number, span);
                }
            }
        }
    }
}
