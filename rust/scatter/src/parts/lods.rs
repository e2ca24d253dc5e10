//! Which meshes draw a variant, and cast its shadow, in each LOD band.
//!
//! This builds every piece that it names, so that a batch job never waits for a recipe.

use std::sync::Arc;

use strewn_geometry::impostor::Plan;
use strewn_geometry::{LazyPiece, Level, Material, Piece, VariantState};

use crate::batching::{LodChain, LodDraw, Role};
use crate::impostors::Impostor;
use crate::rules::{Layer, Rule};

/// Metres to which impostors of trees cast shadows, unless the tree's own LODs say otherwise.
const FOREST_SHADOWS: f32 = 300.0;

/// A shadow caster with no more triangles than this costs more in draw calls than in triangles.
const CHEAP_CASTER: usize = 100;

/// A piece that blocks nothing, and is lower than this many metres, is clutter.
const CLUTTER_HEIGHT: f32 = 2.0;

/// A stone of under this many metres has its shadow cast by its second LOD, to save triangles in every cascade.
const SMALL_STONE: f32 = 1.0;

/// What decides the LOD chain of a piece of some rule.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LodChoice {
    pub variant: usize,
    /// The stage whose mesh it has: 0, 2 or 3.
    pub meat: u8,
    /// The variant that is drawn at its farthest LOD, if that is another.
    pub proxy: Option<usize>,
}

/// How many of `rule`'s variants are drawn at the farthest LOD, or 0 for all. A group's members are all unlike, so none is a proxy.
#[inline]
pub(super) fn far_variants(layer: &Layer, rule: &Rule) -> usize {
    if rule.variants.iter().any(|piece| !piece.members.is_empty()) { 0 } else { layer.view.far_variants }
}

/// Whether the shader that `rule` draws `piece` with can pick a LOD.
pub(super) fn has_lod_shader(rule: &Rule, piece: &LazyPiece) -> bool {
    rule.material.map_or(!matches!(piece.get().material, Material::External { swaps: false, .. }), |own| own.swaps)
}

/// Whether `piece` is a plant whose last LOD saves too few triangles to be worth its draw call. The one before is drawn in its place.
pub(super) fn skips_last_lod(piece: &LazyPiece) -> bool {
    let Piece { levels, material, .. } = piece.get();
    let (Material::Cutout(_), [.., before, last]) = (material, &levels[..]) else { return false };
    let casts_own_shadow = before.shadow == Some(levels.len() - 2) || last.shadow == Some(levels.len() - 1);
    !casts_own_shadow && last.mesh.triangles.len() * 5 >= before.mesh.triangles.len() * 4
}

/// Whether both are plants that do not block, of about one size and with the same seasons. Even from close by, one's shadow passes for the other's.
fn are_like_bushes(one: &LazyPiece, other: &LazyPiece) -> bool {
    let is_bush =
        |own: &LazyPiece| own.footprint.block_radius == 0.0 && matches!(own.get().material, Material::Cutout(_));
    let ratio = one.footprint.bounds.size() / other.footprint.bounds.size();
    let is_in_step = one.recipe().seasons() == other.recipe().seasons();
    is_bush(one) && is_bush(other) && is_in_step && ratio.max(ratio.recip()).max_element() < 1.2
}

impl LodChoice {
    /// The piece whose LODs are drawn.
    pub fn piece(self, rule: &Rule) -> &Arc<LazyPiece> {
        rule.variants[self.variant].in_state(VariantState::meat(if self.meat == 3 { 3.0 } else { 0.0 }))
    }
}

/// What a chain has besides the LODs of its piece.
pub(super) struct Extras {
    pub impostor: Option<Arc<Impostor>>,
    /// Whether a camera can come near enough for a close-up.
    pub is_near: bool,
    /// Whether clutter casts shadows.
    pub clutter_casts: bool,
    /// See [`LodChain::typical_end`].
    pub typical_end: f32,
    /// See [`LodChain::growth_distance`].
    pub growth_distance: f32,
}

/// One band: its far boundary, and the band whose mesh casts its shadow.
type Band = (f32, Option<usize>);

/// The bands of `levels`, with those of an impostor in place of the farthest.
fn bands(levels: &[Level], plan: Option<Plan>) -> Vec<Band> {
    let Some(Plan { levels: kept, start, is_foliage, .. }) = plan else {
        return levels.iter().map(|level| (level.reach, level.shadow)).collect();
    };
    let casting = |level: &Level| level.shadow.map(|caster| caster.min(kept));
    let mut bands: Vec<Band> = levels[..kept].iter().map(|level| (level.reach, casting(level))).collect();
    bands[kept - 1].0 = start;
    let replaced = &levels[kept.min(levels.len() - 1)];
    // A forest has a second band, which casts no shadow and is seldom batched again.
    let is_own = replaced.reach.is_finite() && replaced.reach > start * 2.0;
    bands.push((
        if is_own { replaced.reach } else { (start * 2.5).max(FOREST_SHADOWS) },
        // A solid would lose its own shade at the swap, if only the mesh cast a shadow.
        replaced.shadow.or(levels[kept - 1].shadow.filter(|_| !is_foliage)).and(Some(kept)),
    ));
    bands.extend(is_foliage.then_some((f32::INFINITY, None)));
    bands
}

/// Lets the first cheap mesh that casts a shadow cast for all later bands too. Each caster costs a draw call in every cascade.
fn merge_cheap_casters(bands: &mut [Band], meshes: &[Level]) {
    let is_cheap = |caster: usize| meshes.get(caster).is_some_and(|own| own.mesh.triangles.len() <= CHEAP_CASTER);
    let mut casters = bands.iter_mut().filter_map(|(_, caster)| caster.as_mut());
    if let Some(&mut first) = casters.find(|caster| is_cheap(**caster)) {
        casters.filter(|caster| **caster < meshes.len()).for_each(|caster| *caster = first);
    }
}

pub(super) fn lod_chain(layer: &Layer, rule: &Rule, choice: LodChoice, extras: Extras) -> LodChain {
    let (own, Extras { impostor, is_near, clutter_casts, typical_end, growth_distance }) = (choice.piece(rule), extras);
    let plan = impostor.as_ref().map(|impostor| impostor.plan);
    let mut bands = bands(&own.get().levels, plan);
    let (last, meshes) = (bands.len() - 1, plan.map_or(bands.len(), |plan| plan.levels));
    let typical_scale = rule.scale[0].midpoint(rule.scale[1]);
    let is_rock = matches!(own.get().material, Material::Mapped(_));
    let is_clutter = own.footprint.block_radius == 0.0 && own.footprint.bounds.max.y * rule.scale[1] < CLUTTER_HEIGHT;
    if is_rock && is_clutter {
        // At its last LOD, a loose stone's shadow is smaller than a texel of the shadow map.
        bands[last].1 = None;
        if own.footprint.bounds.size().max_element() * typical_scale < SMALL_STONE && last > 1 {
            bands[0].1 = bands[1].1;
        }
    }
    // Of the pieces whose LODs cast their own shadows, only rocks are known to look the same with a finer one's.
    if bands[0].1 != Some(0) || is_rock {
        merge_cheap_casters(&mut bands, &own.get().levels[..meshes]);
    }
    let mut draws = draws(own, &bands, layer.view.shadows && (clutter_casts || !is_clutter));
    // Each band's own draw comes first, in order.
    if plan.is_none() && skips_last_lod(own) {
        draws.remove(last);
        draws[last - 1].bands[1] = last;
    }
    let far = draws.iter().filter(|draw| draw.level >= meshes && plan.is_some_and(|plan| plan.spins));
    let spinning = Vec::from_iter(far.map(|draw| {
        own.spinning_parts().get();
        LodDraw { piece: own.spinning_parts().clone(), level: meshes - 1, ..*draw }
    }));
    for (draw, impostor) in draws.iter_mut().filter(|draw| draw.level >= meshes).zip(impostor.iter().cycle()) {
        (draw.piece, draw.level, draw.is_impostor) = (impostor.quad().clone(), 0, true);
        impostor.quad().get();
    }
    draws.extend(spinning);
    if let Some(proxy) = choice.proxy.map(|variant| &rule.variants[variant]) {
        for draw in draws.iter_mut().filter(|draw| draw.level == last) {
            (draw.piece, draw.level, draw.is_proxy) = (proxy.clone(), proxy.get().levels.len() - 1, true);
        }
    }
    if choice.meat == 2 {
        // Growths can be made out only at the nearest LOD.
        draws[0].piece = rule.variants[choice.variant].in_state(VariantState::meat(2.0)).clone();
        draws[0].piece.get();
    }
    if let Some(variant) = choice.variant.checked_rem(far_variants(layer, rule)) {
        // A shadow has no colour, so a proxy can cast it a LOD sooner, and at any stage.
        let caster = LodChoice { variant, ..choice }.piece(rule);
        let far_level = if plan.is_none() { last.max(3) - 1 } else { usize::MAX };
        let first = if are_like_bushes(own, caster) { 1 } else { far_level };
        let is_replaced = |draw: &&mut LodDraw| draw.role == Role::Shadow && !draw.is_impostor && draw.level >= first;
        if caster.get().levels.len() == own.get().levels.len() {
            draws.iter_mut().filter(is_replaced).for_each(|draw| draw.piece = caster.clone());
        }
    }
    let mut reaches: Vec<f32> = bands[..last].iter().map(|&(reach, _)| reach).collect();
    let close_up = own.close_up().filter(|_| is_near && choice.meat == 0);
    // A tree with no close-up has an empty band in its place, so that all trees number their bands alike and share batches.
    let has_extra_band = rule.variants[choice.variant].close_up().is_some();
    if has_extra_band {
        reaches.insert(0, close_up.map_or(0.0, |close_up| close_up.get().levels[0].reach));
        add_close_up(&mut draws, close_up);
    }
    draws.iter_mut().filter(|draw| !draw.is_impostor).for_each(|draw| draw.material = rule.material.map(|own| own.id));
    LodChain {
        reaches,
        typical_scale,
        typical_end,
        draws,
        swaps: has_lod_shader(rule, own),
        dissolving_band: plan.map(|_| meshes - 1 + usize::from(has_extra_band)),
        growth_distance: if plan.is_some_and(|plan| plan.is_foliage) { growth_distance } else { 0.0 },
        impostor,
    }
}

/// Puts a band in front of all others, whose shadow is cast as the old first band's is.
fn add_close_up(draws: &mut Vec<LodDraw>, close_up: Option<&Arc<LazyPiece>>) {
    let first = close_up.map(|piece| LodDraw { piece: piece.clone(), level: 0, ..draws[0] });
    for LodDraw { bands, role, .. } in draws.iter_mut() {
        *bands = [bands[0] + usize::from(bands[0] > 0 || *role != Role::Shadow), bands[1] + 1];
    }
    draws.extend(first);
}

/// A draw for each of `bands`, and one for each that casts shadows for others. Each has the level of its band.
fn draws(piece: &Arc<LazyPiece>, bands: &[Band], has_shadows: bool) -> Vec<LodDraw> {
    let is_only_for = |band: usize| (0..bands.len()).all(|other| (bands[other].1 == Some(band)) == (other == band));
    let casts_alone = |band: usize| has_shadows && is_only_for(band);
    let draw = |level, role, bands| {
        let piece = piece.clone();
        LodDraw { piece, level, lod: level, is_impostor: false, material: None, role, bands, is_proxy: false }
    };
    let all: Vec<usize> = (0..bands.len()).collect();
    let seen = all.iter().map(|&band| draw(band, if casts_alone(band) { Role::Both } else { Role::Seen }, [band; 2]));
    let caster = |band: usize| bands[band].1.filter(|_| has_shadows && !casts_alone(band));
    let casting = all.chunk_by(|&a, &b| caster(a) == caster(b));
    seen.chain(casting.filter_map(|run| Some(draw(caster(run[0])?, Role::Shadow, [run[0], run[run.len() - 1]]))))
        .collect()
}
