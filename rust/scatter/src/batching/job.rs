//! One gathering of one family, as a worker does it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use strewn_geometry::lamps::Lamps;
use strewn_geometry::{Aabb, Hash, LazyPiece};
use strewn_runtime::Cancel;

use super::split::split;
use super::{Batch, FLOATS_PER_INSTANCE, InstanceGroup, LodAnchors, LodDraw, MAX_LEVELS, PackedInstance, Role, Span};

/// Batches have their origins on a grid this many metres wide, so that a reused one seldom has to be moved.
const ORIGINS: f64 = 512.0;

/// What to gather.
pub(crate) struct BatchJob {
    /// All that the family has.
    pub lots: Arc<Vec<Arc<InstanceGroup>>>,
    /// Those that have come or gone since it was last gathered.
    pub changed: Arc<Vec<Arc<InstanceGroup>>>,
    /// What it was last gathered for.
    pub posts: LodAnchors,
    pub eye: DVec3,
    /// The batches that are shown, in any order.
    pub shown: Vec<BatchKey>,
    /// The lamps that those were split for, and the lamps now.
    pub lamps: [Arc<Lamps>; 2],
}

/// What later gatherings need to know of a batch.
#[derive(Clone, Copy)]
pub(crate) struct BatchKey {
    pub digest: u64,
    /// Its first band.
    pub band: usize,
    /// In the node's space. If lamps have split the batch off a larger one, these are the larger one's.
    /// They are empty for a batch that only casts shadows.
    whole_bounds: Aabb,
}

/// What is to be shown in place of the batches of the first few bands.
#[derive(Default)]
pub(crate) struct Gathered {
    pub posts: LodAnchors,
    /// How many bands that is.
    pub bands: usize,
    /// The batches there that stay, in order of digest.
    pub kept: Vec<BatchKey>,
    /// Each of the others, with its variant.
    pub new: Vec<(BatchKey, Arc<LazyPiece>)>,
}

impl Gathered {
    /// The new key of a shown batch that is gathered again and stays.
    pub fn kept(&self, digest: u64) -> Option<BatchKey> {
        self.kept.binary_search_by_key(&digest, |key| key.digest).ok().map(|index| self.kept[index])
    }
}

/// One instance, before it is packed.
#[derive(Clone, Copy)]
struct Pick<'a> {
    lot: &'a InstanceGroup,
    entry: &'a PackedInstance,
    /// Its x and z from the eye.
    at: [f32; 2],
    span: [f32; 2],
}

impl BatchJob {
    /// Gives the new batches too. After `cancel` the answer is incomplete.
    pub fn fill<P: From<Batch>>(&self, cancel: &Cancel) -> (Gathered, Vec<P>) {
        let mut parts = Vec::new();
        let mut gathered = Gathered { posts: self.posts, ..Gathered::default() };
        let moved = gathered.posts.follow(self.eye, &self.margins());
        let touched = self.changed.iter().map(|lot| lot.bands_used(&self.posts).max(lot.bands_used(&gathered.posts)));
        gathered.bands = touched.fold(moved.max(self.bands_to_relight()), usize::max);
        let (posts, bands) = (gathered.posts, gathered.bands);

        // Keyed by the piece's address, so that lots which have the same mesh share its batches.
        let (mut numbers, mut groups) = (BTreeMap::new(), Vec::<(&LodDraw, Vec<Pick>)>::new());
        for lot in self.lots.iter().take_while(|_| !cancel.is_set()) {
            let wanted = || lot.ladder.rungs.iter().filter(|rung| rung.bands[0] < bands);
            if !wanted().any(|rung| lot.comes_within(rung.bands[1], &posts)) {
                continue;
            }
            let group_of = |rung| {
                let LodDraw { piece, level, role, bands }: &LodDraw = rung;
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
        let shown: BTreeSet<u64> = self.shown.iter().map(|key| key.digest).collect();
        for (rung, mut picks) in groups.into_iter().filter(|(_, picks)| !picks.is_empty()) {
            let triangles = rung.piece.get().levels[rung.level].mesh.triangles.len();
            let at = |pick: &Pick| self.eye.xz() + DVec2::from(pick.at.map(f64::from));
            split(&mut picks, triangles, &at, &mut |picks| {
                split_by_lamps(rung, picks, &self.lamps[1], &mut |picks, whole_bounds| {
                    let key = BatchKey { digest: digest(rung, picks), band: rung.bands[0], whole_bounds };
                    if shown.contains(&key.digest) {
                        gathered.kept.push(key);
                    } else {
                        gathered.new.push((key, rung.piece.clone()));
                        parts.push(pack(rung, picks).into());
                    }
                });
            });
        }
        gathered.kept.sort_by_key(|key| key.digest);
        (gathered, parts)
    }

    /// How many bands, from the first, hold all the batches that a change to the lamps affects.
    fn bands_to_relight(&self) -> usize {
        let [old, new] = &self.lamps;
        if Arc::ptr_eq(old, new) {
            return 0;
        }
        let changes = new.changes_since(old);
        self.shown
            .iter()
            .filter(|key| key.whole_bounds != Aabb::EMPTY && changes.affect(key.whole_bounds))
            .map(|key| key.band + 1)
            .max()
            .unwrap_or(0)
    }

    /// For each band, the least that any lot asks for.
    fn margins(&self) -> Vec<f64> {
        let least = |band| self.lots.iter().filter_map(|lot| lot.ladder.margins.get(band).copied()).reduce(f64::min);
        (0..MAX_LEVELS).map_while(least).collect()
    }
}

/// Gives `batch` each part of `picks` that the renderer can light as one, and the bounds of all the parts in the node's space.
fn split_by_lamps(rung: &LodDraw, picks: &mut [Pick], lamps: &Lamps, batch: &mut impl FnMut(&[Pick], Aabb)) {
    if rung.role == Role::Shadow {
        // No lamp's light falls on a batch that only casts shadows.
        return batch(picks, Aabb::EMPTY);
    }
    let runs = || picks.chunk_by(|a, b| std::ptr::eq(a.lot, b.lot));
    let overhang = runs().fold(Aabb::EMPTY, |all, run| all.union(run[0].lot.overhang));
    let grown = |pivots: Aabb, corner: DVec3| Aabb {
        min: corner.as_vec3() + pivots.min + overhang.min,
        max: corner.as_vec3() + pivots.max + overhang.max,
    };
    let bounds_of_run = |run: &[Pick]| grown(Aabb::around(run.iter().map(|pick| pick.entry.at)), run[0].lot.origin);
    let whole = runs().map(bounds_of_run).fold(Aabb::EMPTY, Aabb::union);
    if !lamps.crowd(whole) {
        return batch(picks, whole);
    }
    let bounds_of = |pick: &Pick| grown(Aabb { min: pick.entry.at, max: pick.entry.at }, pick.lot.origin);
    lamps.split_instances(picks, &bounds_of, &mut |part, _| batch(part, whole));
}

fn nearest_cell(picks: &[Pick]) -> crate::stream::Cell {
    picks.iter().map(|pick| pick.lot.cell).min_by_key(|cell| cell.ring).expect("no batch is empty")
}

/// The same for the same instances in any order, from any cells of one ring.
fn digest(rung: &LodDraw, picks: &[Pick]) -> u64 {
    let (cell, lens) = (nearest_cell(picks), picks[0].lot.ladder.lens);
    let own = Hash::new(Arc::as_ptr(&rung.piece) as u64).at(rung.level as i32, rung.role as i32);
    let own = own.at(rung.bands[0] as i32, cell.ring.into()).at(lens.by_cell.into(), lens.node_scale.to_bits() as i32);
    picks.iter().fold(own.bits(), |all, Pick { entry, span, .. }| {
        let distances = span[0].to_bits() ^ span[1].to_bits().rotate_left(13) ^ entry.end.to_bits().rotate_left(23);
        all.wrapping_add(own.at(entry.mark as i32, distances as i32).bits())
    })
}

fn pack(rung: &LodDraw, picks: &[Pick]) -> Batch {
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
