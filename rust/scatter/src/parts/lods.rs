//! Which meshes draw a variant, and cast its shadow, in each LOD band.
//!
//! This builds every piece that it names, so that a batch job never waits for a recipe.

use std::sync::Arc;

use strewn_geometry::{LazyPiece, Material, VariantState};

use crate::batching::{LodChain, LodDraw, MAX_LEVELS, Role};
use crate::rules::{Layer, Rule};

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

/// Whether `piece`'s shader can pick a LOD.
pub(super) fn has_lod_shader(piece: &LazyPiece) -> bool {
    !matches!(piece.get().material, Material::External { swaps: false, .. })
}

pub(super) fn lod_chain(layer: &Layer, rule: &Rule, choice: LodChoice, typical_end: f32) -> LodChain {
    let changed = rule.variants[choice.variant].in_state(VariantState::meat(choice.meat.into()));
    let own = if choice.meat == 2 { &rule.variants[choice.variant] } else { changed };
    let last = own.get().levels.len().min(MAX_LEVELS) - 1;
    let mut draws = draws(own, last + 1, layer.view.shadows);
    if let Some(proxy) = choice.proxy.map(|variant| &rule.variants[variant]) {
        for draw in draws.iter_mut().filter(|draw| draw.level == last) {
            (draw.piece, draw.level, draw.is_proxy) = (proxy.clone(), proxy.get().levels.len() - 1, true);
        }
    }
    if choice.meat == 2 {
        // Growths can be made out only at the nearest LOD.
        changed.get();
        draws[0].piece = changed.clone();
    }
    if let Some(variant) = choice.variant.checked_rem(far_variants(layer, rule)) {
        // A shadow has no colour, so a proxy can cast it a LOD sooner, and at any stage.
        let caster = rule.variants[variant].in_state(VariantState::meat(if choice.meat == 3 { 3.0 } else { 0.0 }));
        let is_far = |draw: &&mut LodDraw| draw.role == Role::Shadow && draw.level + 1 >= last.max(3);
        if caster.get().levels.len() == own.get().levels.len() {
            draws.iter_mut().filter(is_far).for_each(|draw| draw.piece = caster.clone());
        }
    }
    let reaches = own.get().levels[..last].iter().map(|level| level.reach).collect();
    LodChain {
        reaches,
        typical_scale: rule.scale[0].midpoint(rule.scale[1]),
        typical_end,
        draws,
        swaps: has_lod_shader(own),
    }
}

/// A draw for each of that many `levels`, and one for each level that casts shadows for others.
fn draws(piece: &Arc<LazyPiece>, levels: usize, has_shadows: bool) -> Vec<LodDraw> {
    let casts_alone = |level: usize| has_shadows && piece.get().casts_alone(level);
    let draw = |level, role, bands| LodDraw { piece: piece.clone(), level, role, bands, is_proxy: false };
    let bands: Vec<usize> = (0..levels).collect();
    let seen = bands.iter().map(|&band| draw(band, if casts_alone(band) { Role::Both } else { Role::Seen }, [band; 2]));
    let caster = |band: usize| piece.get().levels[band].shadow.filter(|_| has_shadows && !casts_alone(band));
    let casting = bands.chunk_by(|&a, &b| caster(a) == caster(b));
    seen.chain(casting.filter_map(|run| Some(draw(caster(run[0])?, Role::Shadow, [run[0], run[run.len() - 1]]))))
        .collect()
}
