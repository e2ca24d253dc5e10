//! The job that rebuilds one family's batches.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};
use strewn_geometry::lamps::Lamps;
use strewn_geometry::{Aabb, Hash, LazyPiece};
use strewn_runtime::Cancel;

use super::anchors::{Speed, proportional_margin};
use super::batch::{DISSOLVE_FROM, MAX_BATCH, MAX_IMPOSTOR_BATCH, is_cutout};
use super::lighting::{DrawPass, split_by_lamps};
use super::split::split;
use super::{
    Batch, FLOATS_PER_INSTANCE, InstanceGroup, Lens, LodAnchors, LodDraw, MAX_LEVELS, PackedInstance, Role, Span, Tints,
};
use crate::camera::{Camera, Projection};
use crate::cell::Cell;
use crate::impostors::{Impostor, SLOTS};

/// Batches have their origins on a grid this many metres wide, so that a reused one seldom has to be moved.
const ORIGINS: f64 = 512.0;
/// An impostor's growth distance reaches its shader in steps of this many metres, up to this many steps.
const GROWTH_STEPS: [f32; 2] = [50.0, 127.0];
/// An impostor's alpha counts from here, since a half float holds every whole number from this to its opposite.
const LEAST_ALPHA: f32 = -2048.0;

pub(crate) struct BatchJob {
    /// All of the family's groups.
    pub groups: Arc<Vec<Arc<InstanceGroup>>>,
    /// The groups that were added or removed since its batches were last built.
    pub changed: Arc<Vec<Arc<InstanceGroup>>>,
    /// What the shown batches were built for. With none, every batch is rebuilt.
    pub anchors: LodAnchors,
    /// Whether its tints have changed, which rebuilds every band but moves no anchor.
    pub is_retinted: bool,
    pub cameras: Vec<Camera>,
    pub speed: Speed,
    /// The x and z of the direction to the sun, if there is one.
    pub to_sun: Option<Vec2>,
    pub lens: Lens,
    pub tints: Arc<Tints>,
    /// The batches that are shown, in any order.
    pub shown: Vec<BatchKey>,
    /// The lamps that those were split for, and the lamps now.
    pub lamps: [Arc<Lamps>; 2],
}

/// What later jobs need to know of a batch.
#[derive(Clone, Copy)]
pub(crate) struct BatchKey {
    pub digest: u64,
    /// Its first LOD band.
    pub band: usize,
    role: Role,
    /// In the node's space. If lamps have split the batch off a larger one, these are the larger one's.
    whole_bounds: Aabb,
}

/// What replaces the batches of the nearest few LOD bands.
#[derive(Default)]
pub(crate) struct BatchUpdate {
    pub anchors: LodAnchors,
    /// How many bands are replaced.
    pub bands: usize,
    /// The shown batches in those bands that stay, in order of digest.
    pub kept: Vec<BatchKey>,
    /// Each new batch, with its variant.
    pub new: Vec<(BatchKey, Arc<LazyPiece>)>,
}

impl BatchUpdate {
    /// The new key of a shown batch that stays.
    pub fn kept(&self, digest: u64) -> Option<BatchKey> {
        self.kept.binary_search_by_key(&digest, |key| key.digest).ok().map(|index| self.kept[index])
    }
}

/// A group with its current tints.
struct Tinted<'a> {
    group: &'a InstanceGroup,
    tints: [Vec3; 2],
    tint_hash: u32,
}

/// One selected instance, before it is packed.
#[derive(Clone, Copy)]
struct Pick<'a> {
    source: &'a Tinted<'a>,
    instance: &'a PackedInstance,
    /// Its x and z from the first camera.
    at: [f32; 2],
    span: Span,
}

/// Runs of picks from the same group.
fn runs<'a, 'b>(picks: &'a [Pick<'b>]) -> impl Iterator<Item = (&'b Tinted<'b>, &'a [Pick<'b>])> {
    picks.chunk_by(|a, b| std::ptr::eq(a.source, b.source)).map(|run| (run[0].source, run))
}

impl BatchJob {
    /// Returns the new batches too. After `cancel` the result is incomplete.
    pub fn run<P: From<Batch>>(&self, cancel: &Cancel) -> (BatchUpdate, Vec<P>) {
        let mut anchors = self.anchors.clone();
        let moved = anchors.follow(&self.cameras, self.speed, |camera| self.margins(camera));
        let used = |group: &InstanceGroup| {
            group.bands_used(&self.anchors, self.lens).max(group.bands_used(&anchors, self.lens))
        };
        let least = if self.is_retinted { MAX_LEVELS } else { moved.max(self.bands_to_relight()) };
        let bands = self.changed.iter().map(|group| used(group)).fold(least, usize::max);

        let is_needed = |group: &&Arc<InstanceGroup>| {
            let mut draws = group.lods.draws.iter().filter(|draw| draw.bands[0] < bands);
            draws.any(|draw| group.comes_within(draw.bands[1], &anchors, self.lens))
        };
        let sources: Vec<Tinted> = self.groups.iter().filter(is_needed).map(|group| self.tinted(group)).collect();
        let (mut kept, mut new, mut parts) = (Vec::new(), Vec::new(), Vec::new());
        let shown: BTreeSet<u64> = self.shown.iter().map(|key| key.digest).collect();
        let centre = self.cameras.first().map_or(DVec2::ZERO, |camera| camera.at.xz());
        for (draw, mut picks) in self.select(&sources, &anchors, bands, centre, cancel) {
            let triangles = draw.piece.get().levels[draw.level].mesh.triangles.len();
            let at = |pick: &Pick| centre + DVec2::from(pick.at.map(f64::from));
            let most = if draw.is_impostor { MAX_IMPOSTOR_BATCH } else { MAX_BATCH };
            split(&mut picks, triangles, most, &at, &mut |picks| {
                let whole_bounds = runs(picks).map(|(_, run)| bounds_of(run)).fold(Aabb::EMPTY, Aabb::union);
                let of_one = |pick: &Pick| bounds_of(std::slice::from_ref(pick));
                split_by_lamps(picks, (draw.role, whole_bounds), &self.lamps[1], &of_one, &mut |picks, pass| {
                    let digest = digest(draw, pass, picks, self.lens);
                    let key = BatchKey { digest, band: draw.bands[0], role: pass.role, whole_bounds };
                    if shown.contains(&key.digest) {
                        kept.push(key);
                    } else {
                        new.push((key, draw.piece.clone()));
                        parts.push(pack(draw, pass, picks, self.lens, self.to_sun).into());
                    }
                });
            });
        }
        kept.sort_by_key(|key| key.digest);
        (BatchUpdate { anchors, bands, kept, new }, parts)
    }

    fn tinted<'a>(&self, group: &'a InstanceGroup) -> Tinted<'a> {
        let tints = self.tints.0.get(&(group.rule.family.0, group.rule.key)).copied().unwrap_or(group.rule.tints);
        let channels = tints.iter().flat_map(Vec3::to_array);
        Tinted {
            group,
            tints,
            tint_hash: channels.fold(Hash::new(0), |all, own| all.with(own.to_bits().into())).bits() as u32,
        }
    }

    /// The instances of each mesh that has any.
    fn select<'a>(
        &self,
        sources: &'a [Tinted],
        anchors: &LodAnchors,
        bands: usize,
        centre: DVec2,
        cancel: &Cancel,
    ) -> Vec<(&'a LodDraw, Vec<Pick<'a>>)> {
        // Keyed by the piece's address, so that groups which have the same mesh share its batches.
        let (mut indices, mut meshes) = (BTreeMap::new(), Vec::<(&LodDraw, Vec<Pick>)>::new());
        for source @ Tinted { group, .. } in sources.iter().take_while(|_| !cancel.is_set()) {
            let index_of = |draw: &'a LodDraw| {
                let cell = self.lens.by_cell.then_some(group.cell);
                let key = (Arc::as_ptr(&draw.piece), draw.level, draw.role, draw.bands[0], draw.material, cell);
                *indices.entry(key).or_insert_with(|| {
                    meshes.push((draw, Vec::new()));
                    meshes.len() - 1
                })
            };
            let own: Vec<usize> = group.lods.draws.iter().map(index_of).collect();
            let corner = (group.origin.xz() - centre).as_vec2();
            group.select(anchors, self.lens, bands, |instance, draw, span| {
                meshes[own[draw]].1.push(Pick { source, instance, at: (corner + instance.at.xz()).into(), span });
            });
        }
        meshes.retain(|(_, picks)| !picks.is_empty());
        meshes
    }

    /// How many bands, from the nearest, hold all the batches that a change to the lamps affects.
    fn bands_to_relight(&self) -> usize {
        let [old, new] = &self.lamps;
        if Arc::ptr_eq(old, new) {
            return 0;
        }
        let changes = new.changes_since(old);
        let affected = self.shown.iter().filter(|key| {
            key.role != Role::Shadow && changes.affect(key.whole_bounds)
                || key.role != Role::Seen && changes.affect_casters(key.whole_bounds)
        });
        affected.map(|key| key.band + 1).max().unwrap_or(0)
    }

    /// The margin of `camera`'s anchor for each band, which goes by the nearest boundary that any group has there.
    fn margins(&self, camera: &Camera) -> Vec<f64> {
        let Projection::Perspective { zoom } = camera.projection else { return Vec::new() };
        let mut nearest = Vec::new();
        for lods in self.groups.iter().map(|group| &group.lods) {
            nearest.resize(nearest.len().max(lods.reaches.len() + 1), f32::INFINITY);
            let boundaries = lods.reaches.iter().map(|reach| reach * lods.typical_scale * zoom * self.lens.lod_bias);
            for (least, boundary) in nearest.iter_mut().zip(boundaries.chain([f32::INFINITY])) {
                *least = least.min(boundary).min(lods.typical_end);
            }
        }
        nearest.into_iter().map(|distance| proportional_margin(distance.into())).collect()
    }
}

/// Holds all of `picks`, which are of one group, in the node's space.
fn bounds_of(picks: &[Pick]) -> Aabb {
    let (pivots, group) = (Aabb::around(picks.iter().map(|pick| pick.instance.at)), picks[0].source.group);
    let corner = group.origin.as_vec3();
    Aabb { min: corner + pivots.min + group.overhang.min, max: corner + pivots.max + group.overhang.max }
}

fn nearest_cell(picks: &[Pick]) -> Cell {
    picks.iter().map(|pick| pick.source.group.cell).min_by_key(|cell| cell.ring).expect("no batch is empty")
}

/// The same for the same instances in any order, from any cells of one ring.
fn digest(draw: &LodDraw, pass: DrawPass, picks: &[Pick], lens: Lens) -> u64 {
    let own = Hash::new(Arc::as_ptr(&draw.piece) as u64).at(draw.level as i32, pass.role as i32);
    let own = own.with(pass.slab_height.map_or(u64::MAX, |height| height.to_bits().into()));
    let own = own.at(draw.bands[0] as i32, nearest_cell(picks).ring.into());
    let own = own.at(lens.by_cell.into(), lens.node_scale.to_bits() as i32).with(draw.material.unwrap_or(0) as u64);
    let of_run = |(source, run): (&Tinted, &[Pick])| {
        let own = impostor_of(draw, source.group, lens)
            .map_or(own, |(impostor, alpha)| own.with(Arc::as_ptr(impostor) as u64).with(alpha.to_bits().into()));
        run.iter().fold(0_u64, |all, Pick { instance, span, .. }| {
            let distances =
                span.near.to_bits() ^ span.far.to_bits().rotate_left(13) ^ span.end.to_bits().rotate_left(23);
            all.wrapping_add(own.at((instance.hash ^ source.tint_hash) as i32, distances as i32).bits())
        })
    };
    runs(picks).map(of_run).fold(own.bits(), u64::wrapping_add)
}

/// The impostor that `draw` shows for `group`, if any, and its instances' alpha: its slot, and above that its growth distance.
fn impostor_of<'a>(draw: &LodDraw, group: &'a InstanceGroup, lens: Lens) -> Option<(&'a Arc<Impostor>, f32)> {
    let impostor = group.lods.impostor.as_ref().filter(|_| draw.is_impostor)?;
    let steps = (group.lods.growth_distance * lens.node_scale / GROWTH_STEPS[0]).ceil().min(GROWTH_STEPS[1]);
    Some((impostor, LEAST_ALPHA + impostor.slot as f32 + steps * SLOTS as f32))
}

/// `rows`, with those nearest to the sun first. Drawn so, shaded leaves fail the shadow's depth test early.
fn from_the_sun(rows: &[[f32; FLOATS_PER_INSTANCE]], to_sun: Vec2) -> Vec<[f32; FLOATS_PER_INSTANCE]> {
    let mut order = Vec::from_iter(rows.iter().map(|row| -to_sun.dot(Vec2::new(row[3], row[11]))).zip(0_u32..));
    order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    order.into_iter().map(|(_, index)| rows[index as usize]).collect()
}

fn pack(draw: &LodDraw, pass: DrawPass, picks: &[Pick], lens: Lens, to_sun: Option<Vec2>) -> Batch {
    let first = picks[0].source.group;
    let origin: DVec3 = (first.origin / ORIGINS).round() * ORIGINS;
    let mut rows = Vec::with_capacity(picks.len());
    let (mut pivots, mut overhang) = (Aabb::EMPTY, Aabb::EMPTY);
    let (mut impostors, mut rules) = (Vec::<Arc<Impostor>>::new(), BTreeMap::<u32, usize>::new());
    for (Tinted { group, tints, .. }, run) in runs(picks) {
        let (corner, mut alpha) = ((group.origin - origin).as_vec3(), 1.0);
        overhang = overhang.union(group.overhang);
        *rules.entry(group.rule.key).or_default() += run.len();
        if let Some((impostor, own)) = impostor_of(draw, group, lens) {
            impostors.extend(impostors.iter().all(|known| !Arc::ptr_eq(known, impostor)).then(|| impostor.clone()));
            alpha = own;
        }
        rows.extend(run.iter().map(|Pick { instance, span, .. }| {
            let at = corner + instance.at;
            pivots = pivots.union(Aabb { min: at, max: at });
            instance.floats(at, *tints, alpha, *span)
        }));
    }
    let to_sun = to_sun.filter(|_| pass.role != Role::Seen && is_cutout(&draw.piece, &impostors));
    let buffer = to_sun.map(|to_sun| from_the_sun(&rows, to_sun)).unwrap_or(rows).into_flattened();
    let bounds = Aabb { min: pivots.min + overhang.min, max: pivots.max + overhang.max };
    let bounds = pass.culling_box(bounds, origin.y as f32);
    Batch {
        layer: first.rule.family.0,
        rules: rules.into_iter().collect(),
        cell: nearest_cell(picks),
        piece: draw.piece.clone(),
        level: draw.level,
        lod: draw.lod,
        impostors,
        material: draw.material,
        origin,
        visible: visibility_range(&buffer, bounds.centre(), lens.node_scale),
        buffer,
        bounds,
        role: pass.role,
        is_placeholder: false,
    }
}

/// The distances from `centre` outside which no instance in `buffer` shows.
fn visibility_range(buffer: &[f32], centre: Vec3, node_scale: f32) -> [f32; 2] {
    let instances = buffer.as_chunks::<FLOATS_PER_INSTANCE>().0.iter();
    let [from, to] = instances.fold([f32::INFINITY, 0.0], |[from, to], own| {
        // Half a metre covers the engine's rounding, far from the origin.
        let offset = centre.distance(Vec3::new(own[3], own[7], own[11])) * node_scale + 0.5;
        [from.min(own[16] * DISSOLVE_FROM - offset), to.max(own[17].min(own[18]) + offset)]
    });
    [from.max(0.0), to]
}
