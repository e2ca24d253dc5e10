//! One gathering of one family, as a worker does it.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use strewn_geometry::{Aabb, Hash, LazyPiece};

use super::split::split;
use super::{Batch, Entry, FLOATS_PER_INSTANCE, Lot, MAX_LEVELS, Posts, Rung, Span};
use crate::stream::Cancel;

/// Batches have their origins on a grid this many metres wide, so that a reused one seldom has to be moved.
const ORIGINS: f64 = 512.0;

/// What to gather.
pub(crate) struct Order {
    /// All that the family has.
    pub lots: Arc<Vec<Arc<Lot>>>,
    /// Those that have come or gone since it was last gathered.
    pub changed: Arc<Vec<Arc<Lot>>>,
    /// What it was last gathered for.
    pub posts: Posts,
    pub eye: DVec3,
    /// The digests of the batches that are shown.
    pub shown: Vec<u64>,
}

/// What is to be shown in place of the batches of the first few bands.
#[derive(Default)]
pub(crate) struct Gathered {
    pub posts: Posts,
    /// How many bands that is.
    pub bands: usize,
    /// The digests of the batches there that stay.
    pub kept: Vec<u64>,
    /// The digest, the first band and the variant of each of the others.
    pub new: Vec<(u64, usize, Arc<LazyPiece>)>,
}

/// One instance, before it is packed.
#[derive(Clone, Copy)]
struct Pick<'a> {
    lot: &'a Lot,
    entry: &'a Entry,
    /// Its x and z from the eye.
    at: [f32; 2],
    span: [f32; 2],
}

impl Order {
    /// Gives the new batches too. After `cancel` the answer is incomplete.
    pub fn fill<P: From<Batch>>(&self, cancel: &Cancel) -> (Gathered, Vec<P>) {
        let mut parts = Vec::new();
        let mut gathered = Gathered { posts: self.posts, ..Gathered::default() };
        let moved = gathered.posts.follow(self.eye, &self.margins());
        let touched = self.changed.iter().map(|lot| lot.bands_used(&self.posts).max(lot.bands_used(&gathered.posts)));
        gathered.bands = touched.fold(moved, usize::max);
        let (posts, bands) = (gathered.posts, gathered.bands);

        // Keyed by the piece's address, so that lots which have the same mesh share its batches.
        let (mut numbers, mut groups) = (BTreeMap::new(), Vec::<(&Rung, Vec<Pick>)>::new());
        for lot in self.lots.iter().take_while(|_| !cancel.is_set()) {
            let wanted = || lot.ladder.rungs.iter().filter(|rung| rung.bands[0] < bands);
            if !wanted().any(|rung| lot.comes_within(rung.bands[1], &posts)) {
                continue;
            }
            let group_of = |rung| {
                let Rung { piece, level, role, bands }: &Rung = rung;
                let cell = lot.ladder.lens.by_cell.then_some(lot.cell);
                *numbers.entry((Arc::as_ptr(piece), *level, *role, bands[0], cell)).or_insert_with(|| {
                    groups.push((rung, Vec::new()));
                    groups.len() - 1
                })
            };
            let own: Vec<usize> = lot.ladder.rungs.iter().map(group_of).collect();
            let corner = (lot.origin - self.eye).xz().as_vec2();
            lot.select(&posts, bands, |entry, rung, Span { near, far, .. }| {
                groups[own[rung]].1.push(Pick { lot, entry, at: (corner + entry.at.xz()).into(), span: [near, far] });
            });
        }
        for (rung, mut picks) in groups.into_iter().filter(|(_, picks)| !picks.is_empty()) {
            let triangles = rung.piece.get().levels[rung.level].mesh.triangles.len();
            let at = |pick: &Pick| self.eye.xz() + DVec2::from(pick.at.map(f64::from));
            split(&mut picks, triangles, &at, &mut |picks| match digest(rung, picks) {
                digest if self.shown.contains(&digest) => gathered.kept.push(digest),
                digest => {
                    gathered.new.push((digest, rung.bands[0], rung.piece.clone()));
                    parts.push(pack(rung, picks).into());
                }
            });
        }
        (gathered, parts)
    }

    /// For each band, the least that any lot asks for.
    fn margins(&self) -> Vec<f64> {
        let least = |band| self.lots.iter().filter_map(|lot| lot.ladder.margins.get(band).copied()).reduce(f64::min);
        (0..MAX_LEVELS).map_while(least).collect()
    }
}

fn nearest_cell(picks: &[Pick]) -> crate::stream::Cell {
    picks.iter().map(|pick| pick.lot.cell).min_by_key(|cell| cell.ring).expect("no batch is empty")
}

/// The same for the same instances in any order, from any cells of one ring.
fn digest(rung: &Rung, picks: &[Pick]) -> u64 {
    let (cell, lens) = (nearest_cell(picks), picks[0].lot.ladder.lens);
    let own = Hash::new(Arc::as_ptr(&rung.piece) as u64).at(rung.level as i32, rung.role as i32);
    let own = own.at(rung.bands[0] as i32, cell.ring.into()).at(lens.by_cell.into(), lens.node_scale.to_bits() as i32);
    picks.iter().fold(own.bits(), |all, Pick { entry, span, .. }| {
        let distances = span[0].to_bits() ^ span[1].to_bits().rotate_left(13) ^ entry.end.to_bits().rotate_left(23);
        all.wrapping_add(own.at(entry.mark as i32, distances as i32).bits())
    })
}

fn pack(rung: &Rung, picks: &[Pick]) -> Batch {
    let first = picks[0].lot;
    let origin = (first.origin / ORIGINS).round() * ORIGINS;
    let length = picks.len() * FLOATS_PER_INSTANCE;
    let (mut buffer, mut pivots, mut overhang) = (Vec::with_capacity(length), Aabb::EMPTY, Aabb::EMPTY);
    for picks in picks.chunk_by(|a, b| std::ptr::eq(a.lot, b.lot)) {
        let corner = (picks[0].lot.origin - origin).as_vec3();
        overhang = overhang.union(picks[0].lot.overhang);
        for &Pick { entry, span: [near, far], .. } in picks {
            let at = corner + entry.at;
            pivots = pivots.union(Aabb { min: at, max: at });
            buffer.extend(entry.floats(at, Span { near, far, end: entry.end }));
        }
    }
    let bounds = Aabb { min: pivots.min + overhang.min, max: pivots.max + overhang.max };
    let visible = visible(&buffer, bounds.centre(), first.ladder.lens.node_scale);
    Batch {
        layer: first.family.0,
        cell: nearest_cell(picks),
        piece: rung.piece.clone(),
        level: rung.level,
        origin,
        buffer,
        bounds,
        visible,
        role: rung.role,
    }
}

fn visible(buffer: &[f32], centre: Vec3, node_scale: f32) -> [f32; 2] {
    let [from, to] =
        buffer.as_chunks::<FLOATS_PER_INSTANCE>().0.iter().fold([f32::INFINITY, 0.0], |[from, to], own| {
            // Half a metre covers the engine's rounding, far from the origin.
            let offset = centre.distance(Vec3::new(own[3], own[7], own[11])) * node_scale + 0.5;
            [from.min(own[16] - offset), to.max(own[17].min(own[18]) + offset)]
        });
    [from.max(0.0), to]
}
