//! Sorts a cell's pieces into lots, each with the ladder of meshes that it is drawn with.

use std::sync::Arc;

use glam::DVec3;
use strewn_geometry::{LazyPiece, Material, VariantState};
use strewn_runtime::Cancel;

use super::lens::{end_distance, spread};
use super::{Lens, Part};
use crate::batching::{InstanceGroup, LodChain, LodDraw, MAX_LEVELS, PackedInstance, Role};
use crate::place::{Candidate, Choice, Placed, Placer};
use crate::rules::{Layer, Rule};
use crate::stream::{Built, Cell, Follows, Rings, TerrainDependency, TrackSpec};

/// Within this many metres, no quality setting hides a blocking piece.
const ALWAYS_SEEN: f32 = 100.0;
/// A post's margin, as a share of its edge's distance. Less means fewer collapsed pieces, and more uploads.
const MARGIN: f64 = 0.14;
/// The least margin, in metres.
const LEAST_MARGIN: f64 = 8.0;
/// A member of a group is drawn for this many metres, and this many more for each square metre of its side. So a barrel is gone
/// long before its farmhouse.
const MEMBER_VIEW: [f32; 2] = [90.0, 16.0];

/// One layer as it is drawn.
struct Drawing {
    placer: Arc<Placer>,
    layer: usize,
    rings: Rings,
    lens: Lens,
    /// For each rule, the first that has the same variants.
    families: Vec<usize>,
}

/// A track for each layer of `placer` that is drawn.
pub fn layer_tracks(placer: &Arc<Placer>, rings: &Rings, lens: Lens) -> Vec<TrackSpec<Part>> {
    let drawn = placer.layers().enumerate().filter(|(_, layer)| layer.view.distance > 0.0);
    drawn
        .map(|(index, layer)| {
            let whole = rings.up_to(layer.view.distance.into());
            let rings = whole.up_to((whole.reach() * f64::from(lens.range_share())).max(ALWAYS_SEEN.into()));
            let drawing =
                Drawing { placer: placer.clone(), layer: index, rings: whole, lens, families: families(layer) };
            TrackSpec {
                key: layer.key.into(),
                follows: Follows::Eye,
                rings,
                // The shader measures to pivots, which are inside the cell.
                overhang: 0.0,
                extent: placer.terrain().extent(),
                dependency: Some(TerrainDependency {
                    terrain: placer.terrain().clone(),
                    margin: placer.margin(index),
                    share: 0.0,
                }),
                build: Arc::new(move |cell, cancel| drawing.build(cell, cancel)),
            }
        })
        .collect()
}

fn families(layer: &Layer) -> Vec<usize> {
    let mut firsts = std::collections::BTreeMap::new();
    let variants = |rule: &Rule| rule.variants.iter().map(Arc::as_ptr).collect::<Vec<_>>();
    layer.rules.iter().enumerate().map(|(index, rule)| *firsts.entry(variants(rule)).or_insert(index)).collect()
}

/// What the pieces of a lot have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Kind {
    family: usize,
    variant: usize,
    /// 0, 2 or 3.
    meat: u8,
    part: Share,
}

/// Which of a piece's levels a lot draws.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Share {
    All,
    /// All but the last, which it leaves to an understudy.
    Near,
    /// The last, with the mesh of that other variant.
    Understudy(usize),
}

impl Drawing {
    fn layer(&self) -> &Layer {
        self.placer.layer(self.layer)
    }

    fn limit(&self, rule: &Rule) -> f32 {
        rule.view_distance.unwrap_or(f32::INFINITY).min(self.rings.reach() as f32)
    }

    #[inline]
    fn end(&self, candidate: &Candidate) -> f32 {
        let mut limit = self.limit(self.placer.rule(candidate));
        if self.placer.member_name(candidate).is_some() {
            let size = self.placer.piece(candidate).footprint.bounds.size() * candidate.scale;
            limit = limit.min(MEMBER_VIEW[0] + MEMBER_VIEW[1] * size.y * size.x.max(size.z));
        }
        let full = end_distance(candidate, &self.layer().view, limit);
        let end = full * self.lens.range_share();
        if candidate.radii.block > 0.0 {
            // What blocks stays in sight for as far as it is likely to be solid.
            return end.max(ALWAYS_SEEN.min(full));
        }
        let is_thinned = self.lens.quality < 1.0
            && candidate.id.address().is_some()
            && candidate.choose(Choice::Quality).unit() >= self.lens.quality;
        if is_thinned { 0.0 } else { end }
    }

    fn build(&self, cell: Cell, cancel: &Cancel) -> Built<Part> {
        let (rect, inner) = (self.rings.rect(cell), self.rings.inner(cell.ring) as f32);
        let origin = DVec3::new(rect.min.x, 0.0, rect.min.y);
        let is_whole = inner == 0.0 && self.lens.quality == 1.0;
        let pieces = self.placer.place(self.layer, rect, cancel, |candidate| is_whole || self.end(candidate) > inner);

        let mut lots = std::collections::BTreeMap::<Kind, Vec<PackedInstance>>::new();
        for placed in &pieces {
            let Placed { candidate, meat, .. } = placed;
            let (end, stretch) = (self.end(candidate) * self.lens.metres(), candidate.scale * spread(candidate));
            let meat = if *meat < 2.0 { 0 } else { *meat as u8 };
            let kind =
                Kind { family: self.families[candidate.rule], variant: candidate.variant, meat, part: Share::All };
            let mut add = |part, placed: &Placed, stretch| {
                lots.entry(Kind { part, ..kind }).or_default().push(PackedInstance::new(placed, origin, stretch, end));
            };
            let Some((understudy, from)) = self.understudy(placed) else {
                add(Share::All, placed, stretch);
                continue;
            };
            let is_near = from * stretch > inner;
            if is_near {
                add(Share::Near, placed, stretch);
            }
            add(Share::Understudy(understudy.candidate.variant), &understudy, if is_near { stretch } else { 0.0 });
        }
        let lots = lots.into_iter().map(|(kind, entries)| {
            let family = (self.layer().key, self.layer().rules[kind.family].key);
            Arc::new(InstanceGroup::new(family, cell, origin, self.ladder(kind), entries))
        });
        Built { parts: Vec::new(), lots: lots.collect(), pieces: pieces.len() }
    }

    /// The members of a group are all unlike, so none stands for another.
    #[inline]
    fn far_variants(&self, rule: &Rule) -> usize {
        if rule.variants.iter().any(|piece| !piece.members.is_empty()) { 0 } else { self.layer().view.far_variants }
    }

    /// The variant that is drawn for the last level of `placed`, if it is another, and where that starts at a scale of 1.
    #[inline]
    fn understudy(&self, placed: &Placed) -> Option<(Placed, f32)> {
        let variant = placed.candidate.variant.checked_rem(self.far_variants(self.placer.rule(&placed.candidate)))?;
        // At stage 3, another variant may have another form and colour. A planted piece cannot be seated anew.
        if variant == placed.candidate.variant || placed.meat >= 3.0 || placed.candidate.id.address().is_none() {
            return None;
        }
        let from = self.reaches(self.placer.piece(&placed.candidate)).next_back()?;
        let understudy = placed.candidate.as_variant(variant);
        // Its pivot is at another height, and only the shader can make up for that.
        let both_swap = swaps(self.placer.piece(&understudy)) && swaps(self.placer.piece(&placed.candidate));
        Some((self.placer.seat(&understudy).filter(|_| both_swap)?, from))
    }

    fn reaches<'a>(&self, piece: &'a LazyPiece) -> impl DoubleEndedIterator<Item = f32> + use<'a> {
        let (levels, detail) = (&piece.get().levels, self.lens.detail);
        levels[..levels.len().min(MAX_LEVELS) - 1].iter().map(move |level| level.reach * detail)
    }

    fn ladder(&self, kind: Kind) -> LodChain {
        let rule = &self.layer().rules[kind.family];
        let stage = rule.variants[kind.variant].in_state(VariantState::meat(kind.meat.into()));
        let own = if kind.meat == 2 { &rule.variants[kind.variant] } else { stage };
        let reaches: Vec<f32> = self.reaches(own).collect();
        let mut rungs = self.rungs(own, reaches.len() + 1);
        match kind.part {
            Share::All => {}
            Share::Near => rungs.retain(|rung| rung.level < reaches.len()),
            Share::Understudy(variant) => {
                rungs.retain(|rung| rung.level == reaches.len());
                rungs.iter_mut().for_each(|rung| rung.show_last_level_of(&rule.variants[variant]));
            }
        }
        // Pieces are built here, so that gathering never waits for a recipe.
        if kind.meat == 2 && !matches!(kind.part, Share::Understudy(_)) {
            // Growths can be made out only on the nearest level.
            stage.get();
            rungs[0].piece = stage.clone();
        }
        if let Some(variant) = kind.variant.checked_rem(self.far_variants(rule)) {
            // A shadow has no colour, so it can be left to an understudy a level sooner, and at any stage.
            let piece = rule.variants[variant].in_state(VariantState::meat(if kind.meat == 3 { 3.0 } else { 0.0 }));
            let is_far = |rung: &&mut LodDraw| rung.role == Role::Shadow && rung.level + 1 >= reaches.len().max(3);
            if piece.get().levels.len() == own.get().levels.len() {
                rungs.iter_mut().filter(is_far).for_each(|rung| rung.piece = piece.clone());
            }
        }
        LodChain { margins: self.margins(rule, &reaches), reaches, rungs, swaps: swaps(own), lens: self.lens }
    }

    /// A rung for each of that many levels, and one for each level that casts for others.
    fn rungs(&self, piece: &Arc<LazyPiece>, levels: usize) -> Vec<LodDraw> {
        let (built, shadows) = (piece.get(), self.layer().view.shadows);
        let casts_alone = |level: usize| shadows && built.casts_alone(level);
        let rung = |level, role, bands| LodDraw { piece: piece.clone(), level, role, bands };
        let bands: Vec<usize> = (0..levels).collect();
        let seen =
            bands.iter().map(|&band| rung(band, if casts_alone(band) { Role::Both } else { Role::Seen }, [band; 2]));
        let caster = |band: usize| built.levels[band].shadow.filter(|_| shadows && !casts_alone(band));
        let casting = bands.chunk_by(|&a, &b| caster(a) == caster(b));
        let casting = casting.filter_map(|run| Some(rung(caster(run[0])?, Role::Shadow, [run[0], run[run.len() - 1]])));
        seen.chain(casting).collect()
    }

    /// Each is in proportion to the distance of its edge, for a piece of middling size.
    fn margins(&self, rule: &Rule, reaches: &[f32]) -> Vec<f64> {
        let (view, scale) = (&self.layer().view, rule.scale[0].midpoint(rule.scale[1]));
        let end = self.limit(rule).min(view.distance.midpoint(view.thin_distance.min(view.distance)));
        let edges = reaches.iter().map(|reach| reach * scale).chain([f32::INFINITY]);
        let margin = |edge: f32| (f64::from(edge.min(end * self.lens.range_share())) * MARGIN).max(LEAST_MARGIN);
        // Whole metres, so that variants of about one size ask for the same.
        edges.map(|edge| libm::round(margin(edge))).collect()
    }
}

fn swaps(piece: &LazyPiece) -> bool {
    !matches!(piece.get().material, Material::External { swaps: false, .. })
}
