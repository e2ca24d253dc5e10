//! The track (the streamed grid of cells) of each drawn layer. It places a cell's pieces, and sorts them into instance groups.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use strewn_geometry::impostor::Plan;
use strewn_geometry::{Hash, LazyPiece, lerp};
use strewn_runtime::Cancel;

use super::lods::{Extras, LodChoice, far_variants, has_lod_shader, lod_chain, skips_last_lod};
use super::{Part, occluders};
use crate::batching::{GroupRule, InstanceGroup, PackedInstance};
use crate::impostors::{Impostor, Impostors};
use crate::place::{Candidate, Choice, Placed, Placer};
use crate::quality::Quality;
use crate::rules::{Layer, Rule, View};
use crate::stream::{Built, Cell, Follows, Rings, TerrainDependency, TrackSpec};

/// Within this many metres, no quality setting hides a piece that has collision.
const ALWAYS_SEEN: f32 = 100.0;
/// The cull distance of a member of a prop group: these metres, plus these for each square metre of its silhouette. So a barrel
/// is culled long before its farmhouse.
const MEMBER_VIEW: [f32; 2] = [90.0, 16.0];
/// Each piece's distances are varied by up to this share, so that no ring shows.
const SPREAD: f32 = 0.12;

/// The least size of each class of pieces that share a family, in metres: shrubs, and trees or buildings.
const FAMILY_SIZES: [f32; 2] = [3.0, 8.0];

/// Builds the cells of one layer.
struct LayerBuilder {
    placer: Arc<Placer>,
    layer: usize,
    rings: Rings,
    quality: f32,
    impostors: Option<Arc<Impostors>>,
    has_occluders: bool,
}

/// A track for each layer of `placer` that is drawn. `quality` is the share that is drawn of the pieces that do not block, and
/// its square root shortens every range. Without `impostors`, only meshes are drawn. If it `has_occluders`, the nearest
/// ring has those of its large rocks.
pub fn layer_tracks(
    placer: &Arc<Placer>,
    rings: &Rings,
    quality: f32,
    impostors: Option<&Arc<Impostors>>,
    has_occluders: bool,
) -> Vec<TrackSpec<Part>> {
    let track = |(index, layer): (usize, &Layer)| {
        let full_rings = rings.up_to(layer.view.distance.into());
        let content = Hash::new(placer.hashes(index).drawing).with(quality.to_bits().into());
        let content =
            content.with(impostors.map_or(0, |own| own.material.unwrap_or(1) as u64)).with(has_occluders.into());
        let content = full_rings.ranges.iter().fold(content, |all, range| all.with(range.to_bits())).bits();
        let rings = full_rings.up_to((full_rings.reach() * f64::from(quality.sqrt())).max(ALWAYS_SEEN.into()));
        let builder = LayerBuilder {
            placer: placer.clone(),
            layer: index,
            rings: full_rings,
            quality,
            impostors: impostors.cloned(),
            has_occluders,
        };
        TrackSpec {
            key: layer.key.into(),
            follows: Follows::Cameras,
            content,
            rings,
            // The shader measures to pivots, which are inside the cell unless they are on a piece that is.
            overhang: placer.host_reach(index),
            can_split: None,
            delay: 0.0,
            extent: placer.terrain().extent(),
            dependency: Some(TerrainDependency {
                terrain: placer.terrain().clone(),
                margin: placer.margin(index),
                margin_per_width: 0.0,
            }),
            build: Arc::new(move |cell, cancel| builder.build(cell, cancel)),
        }
    };
    placer.layers().enumerate().filter(|(_, layer)| layer.view.distance > 0.0).map(track).collect()
}

impl LayerBuilder {
    fn layer(&self) -> &Layer {
        self.placer.layer(self.layer)
    }

    fn view_limit(&self, rule: &Rule) -> f32 {
        rule.view_distance.unwrap_or(f32::INFINITY).min(self.rings.reach() as f32).min(self.layer().view.distance)
    }

    /// Where `candidate` has faded out at full quality. Past `thin_distance` the share of pieces that is left falls with
    /// 1 / distance, and each piece's hash decides when it goes.
    #[inline]
    fn base_cull_distance(&self, candidate: &Candidate) -> f32 {
        let (view, mut limit) = (&self.layer().view, self.view_limit(self.placer.rule(candidate)));
        if self.placer.member_name(candidate).is_some() {
            let size = self.placer.piece(candidate).footprint.bounds.size() * candidate.scale;
            limit = limit.min(MEMBER_VIEW[0] + MEMBER_VIEW[1] * size.y * size.x.max(size.z));
        }
        let (roll, mut end) = (candidate.choose(Choice::Thinning).unit(), view.distance);
        if roll > view.far_share && view.thin_distance < view.distance {
            let early = (roll - view.far_share) / (1.0 - view.far_share);
            end = 1.0 / lerp(1.0 / view.distance, 1.0 / view.thin_distance.max(1.0), early);
        }
        end.min(limit * candidate.choose(Choice::SwapDistance).between(1.0 - SPREAD, 1.0))
    }

    /// Where `candidate` has faded out at this quality, in the node's local units.
    #[inline]
    fn cull_distance(&self, candidate: &Candidate) -> f32 {
        let full = self.base_cull_distance(candidate);
        let end = full * self.quality.sqrt();
        if candidate.radii.block > 0.0 {
            // A piece with collision stays visible within the usual collision range.
            return end.max(ALWAYS_SEEN.min(full));
        }
        let is_thinned =
            self.quality < 1.0 && !candidate.is_planted() && candidate.choose(Choice::Quality).unit() >= self.quality;
        if is_thinned { 0.0 } else { end }
    }

    fn build(&self, cell: Cell, cancel: &Cancel) -> Built<Part> {
        let (rect, inner) = (self.rings.rect(cell), self.rings.inner(cell.ring) as f32);
        let origin = DVec3::new(rect.min.x, 0.0, rect.min.y);
        let keeps_all = inner == 0.0 && self.quality == 1.0;
        let is_seen = |candidate: &Candidate| keeps_all || self.cull_distance(candidate) > inner;
        let mut pieces = self.placer.place(self.layer, rect, cancel, is_seen);
        if self.layer().rules.iter().any(|rule| !rule.grows_on.is_empty() && self.view_limit(rule) > inner) {
            pieces.extend(
                self.placer.children(self.layer, rect, cancel).into_iter().filter(|own| is_seen(&own.candidate)),
            );
        }
        self.build_meshes(&pieces, cell, cancel);
        if cancel.is_set() {
            return Built::of(Vec::new());
        }

        let mut groups = BTreeMap::<(usize, LodChoice), [Vec<PackedInstance>; 2]>::new();
        let mut impostors = BTreeMap::new();
        for placed @ Placed { candidate, meat, .. } in &pieces {
            let lod_scale =
                candidate.scale * candidate.choose(Choice::SwapDistance).between(1.0 - SPREAD, 1.0 + SPREAD);
            // The meat is a blight on plants. Below stage 2 it is only a tint, and needs no other mesh.
            let plain =
                LodChoice { variant: candidate.variant, meat: if *meat < 2.0 { 0 } else { *meat as u8 }, proxy: None };
            let impostor =
                impostors.entry((candidate.rule, plain)).or_insert_with(|| self.impostor(candidate, plain, cell));
            let (end, proxy) =
                (self.cull_distance(candidate), impostor.is_none().then(|| self.lod_proxy(placed)).flatten());
            let choice = LodChoice { proxy: proxy.as_ref().map(|proxy| proxy.candidate.variant), ..plain };
            let [instances, proxies] = groups.entry((candidate.rule, choice)).or_default();
            instances.push(PackedInstance::new(placed, origin, lod_scale, end));
            proxies.extend(proxy.map(|proxy| PackedInstance::new(&proxy, origin, lod_scale, end)));
        }
        let group = |((rule, choice), instances)| {
            let impostor = impostors[&(rule, LodChoice { proxy: None, ..choice })].clone();
            let (layer, rule): (&Layer, &Rule) = (self.layer(), &self.layer().rules[rule]);
            let family = self.family(rule);
            let typical_end = self.view_limit(rule).min(layer.view.distance.midpoint(layer.view.thin_distance));
            let [typical_end, growth_distance] =
                [typical_end, self.growth_distance()].map(|own| own * self.quality.sqrt());
            let clutter_casts = Quality(self.quality.into()).has_full_lighting();
            let extras = Extras { impostor, is_near: cell.ring == 0, clutter_casts, typical_end, growth_distance };
            let lods = lod_chain(layer, rule, choice, extras);
            Arc::new(InstanceGroup::new(
                GroupRule { family, key: rule.key, tints: rule.tints },
                cell,
                origin,
                lods,
                instances,
            ))
        };
        let occluder = (self.has_occluders && cell.ring == 0).then(|| self.occluder(&pieces, origin)).flatten();
        Built {
            groups: groups.into_iter().map(group).collect(),
            pieces: pieces.len(),
            ..Built::of(Vec::from_iter(occluder))
        }
    }

    /// A rock occludes only if it is whole from wherever its cell is shown, and has its own material.
    fn occluder(&self, pieces: &[Placed], origin: DVec3) -> Option<Part> {
        let farthest = (self.rings.ranges[0] + self.rings.near_cell.x * 2.5) as f32;
        let is_solid = |own: &&Placed| {
            self.cull_distance(&own.candidate) > farthest && self.placer.rule(&own.candidate).material.is_none()
        };
        occluders::of_rocks(pieces.iter().filter(is_solid).map(|own| (own, self.placer.piece(&own.candidate))), origin)
    }

    /// The key of the layer, and of the first rule that shares batches with `rule`. Rules do if they have the same variants, or
    /// pieces of about the same size and range, whose LODs swap at like distances and whose impostors can be drawn together.
    fn family(&self, rule: &Rule) -> (u8, u32) {
        let size_class = |rule: &Rule| {
            let sizes = rule.variants.iter().map(|piece| piece.footprint.bounds.size().max_element());
            let size = sizes.fold(f32::INFINITY, f32::min) * rule.scale[0].midpoint(rule.scale[1]);
            let class = FAMILY_SIZES.iter().rposition(|&least| size >= least)?;
            self.impostors.is_some().then(|| (class, self.view_limit(rule).to_bits()))
        };
        let (layer, class) = (self.layer(), size_class(rule));
        let shares = |other: &&Rule| {
            let has_same_variants = || other.variants.iter().map(Arc::as_ptr).eq(rule.variants.iter().map(Arc::as_ptr));
            size_class(other) == class && (class.is_some() || has_same_variants())
        };
        (layer.key, layer.rules.iter().find(shares).unwrap_or(rule).key)
    }

    /// The impostor of a piece, if one has been baked and the piece is drawn far enough to use it.
    fn impostor(&self, candidate: &Candidate, choice: LodChoice, cell: Cell) -> Option<Arc<Impostor>> {
        let rule = self.placer.rule(candidate);
        let is_used = |plan: Plan| plan.start * rule.scale[0].midpoint(rule.scale[1]) * 1.2 < self.view_limit(rule);
        let material = rule.material.map(|own| own.id);
        self.impostors.as_ref()?.get(choice.piece(rule), material, is_used, (self.layer().key, self.rings.rect(cell)))
    }

    /// From here on, pieces that grow with the square root of their distance about make up for the thinning.
    fn growth_distance(&self) -> f32 {
        let View { distance, thin_distance, far_share, .. } = self.layer().view;
        if far_share < 1.0 && thin_distance < distance { thin_distance.max(far_share * distance) } else { 0.0 }
    }

    /// Builds the variants that `pieces` need. Each cell has its own order, so that workers seldom wait for the same variant.
    fn build_meshes(&self, pieces: &[Placed], cell: Cell, cancel: &Cancel) {
        let unbuilt =
            pieces.iter().map(|placed| self.placer.piece(&placed.candidate)).filter(|own| own.if_built().is_none());
        let rank = |piece: &Arc<LazyPiece>| Hash::new(Arc::as_ptr(piece) as u64).at(cell.x, cell.z).bits();
        let shuffled: BTreeMap<_, _> = unbuilt.map(|piece| (rank(piece), piece)).collect();
        shuffled.values().take_while(|_| !cancel.is_set()).for_each(|piece| _ = piece.get());
    }

    /// How the variant that is drawn at `placed`'s farthest LOD would stand there, if that is another variant.
    #[inline]
    fn lod_proxy(&self, placed: &Placed) -> Option<Placed> {
        let candidate = &placed.candidate;
        let variant = candidate.variant.checked_rem(far_variants(self.layer(), self.placer.rule(candidate)))?;
        // At the last stage of the meat (a blight on plants), another variant may have another form and colour. A piece that the
        // game planted has its own transform, so it cannot be snapped to the ground again.
        if variant == candidate.variant || placed.meat >= 3.0 || !candidate.id.is_scattered() {
            return None;
        }
        let (own, proxy) = (self.placer.piece(candidate), candidate.as_variant(variant));
        // The proxy's pivot is at another height, and only a shader that swaps LODs can make up for that.
        let swaps = |piece| has_lod_shader(self.placer.rule(candidate), piece);
        (own.get().levels.len() > 1 && !skips_last_lod(own) && swaps(own) && swaps(self.placer.piece(&proxy)))
            .then(|| self.placer.snap(&proxy))?
    }
}
