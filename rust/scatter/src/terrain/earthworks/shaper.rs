//! Lays earthworks over a terrain, and tracks which ground each depends on and changes.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use strewn_geometry::Rect;

use super::feature::{Feature, Kind, Watercourse};
use super::levels::{BANK_SAMPLE, LevelCache};
use super::profile::{CONTEXT, PIN_FADE, PIN_REACH, context_bounds};
use super::tile::{TILE_FINE_QUADS, WorksTile};
use super::{Earthworks, MARK_REACH, surface};
use crate::terrain::snapshots::EditLog;
use crate::terrain::tile_cache::TileCache;
use crate::terrain::{Revision, Terrain};

/// The earthworks of one snapshot of a terrain.
#[derive(Clone)]
pub struct Shaping {
    /// Those that belong to the terrain, and those that a [`Shaper`] has added.
    layers: [Earthworks; 2],
    /// False if something else draws the ground, so that the earthworks can only mark it.
    pub(super) moves_ground: bool,
    pub(super) tiles: TileCache<WorksTile>,
    pub(super) levels: Arc<LevelCache>,
}

impl Shaping {
    /// None if there is no feature.
    fn new(terrain: &Terrain, layers: [Earthworks; 2], moves_ground: bool) -> Option<Self> {
        let tiles = || TileCache::new(terrain.fine_quads().map(|quads| quads.div_ceil(TILE_FINE_QUADS)));
        let has_any = layers.iter().any(|layer| !layer.is_empty());
        has_any.then(|| Self { layers, moves_ground, tiles: tiles(), levels: Arc::default() })
    }

    pub(super) fn touching(&self, rect: Rect) -> impl Iterator<Item = &Arc<Feature>> {
        self.layers.iter().flat_map(move |layer| layer.touching(rect))
    }

    pub(super) fn holds(&self, feature: &Feature) -> bool {
        self.layers.iter().any(|layer| layer.count(feature) > 0)
    }

    /// The same, with nothing cached.
    pub fn uncached(&self) -> Self {
        Self { tiles: self.tiles.emptied(), levels: Arc::default(), ..self.clone() }
    }

    pub fn needs_eviction(&self) -> bool {
        self.tiles.needs_eviction()
    }

    pub fn evicted(&self) -> Self {
        Self { tiles: self.tiles.evicted(), ..self.clone() }
    }

    /// The ground outside `rect` that sampling within it may read.
    pub fn reads(&self, terrain: &Terrain, rect: Rect) -> Vec<Rect> {
        let near = rect.grown(terrain.block_size() + f64::from(MARK_REACH) + 1.0);
        let mut features: Vec<&Arc<Feature>> = self.touching(near).collect();
        let mut reads = Vec::from_iter(features.first().map(|_| rect.grown(terrain.block_size())));
        let mut seen: FxHashSet<u64> = features.iter().map(|feature| feature.digest).collect();
        // A span reads the spans that it joins, and each of those reads the water that it crosses.
        let mut done = 0;
        for is_last in [false, true] {
            let contexts = features[done..].iter().filter_map(|feature| feature.road()).map(context_bounds);
            let contexts: Vec<Rect> =
                contexts.map(|bounds| bounds.grown(if is_last { 0.0 } else { PIN_FADE.into() })).collect();
            let met = contexts.iter().flat_map(|&bounds| self.touching(bounds));
            done = features.len();
            features.extend(met.filter(|own| !(is_last && own.road().is_some()) && seen.insert(own.digest)));
            reads.extend(contexts);
        }
        let waters = features.iter().filter_map(|feature| feature.unlevelled_water());
        reads.extend(waters.filter(|water| seen.insert(water.digest) && !self.levels.has(water)).flat_map(sampled_by));
        reads
    }

    /// The areas in which heights or marks may change if the ground changes in `edited`, or these features come or go.
    fn affected<'a>(&self, edited: &[Rect], features: impl Iterator<Item = &'a Arc<Feature>>) -> Vec<Rect> {
        // Each changed area, and how far from it a road's height may depend on it.
        let mut changed: Vec<(Rect, f64)> = Vec::new();
        changed.extend(features.map(|own| (own.bounds, if own.road().is_some() { PIN_FADE.into() } else { CONTEXT })));
        let mut seen = FxHashSet::default();
        for feature in edited.iter().flat_map(|area| self.touching(area.grown(BANK_SAMPLE))) {
            match (feature.unlevelled_water().filter(|water| seen.insert(water.digest)), &feature.kind) {
                (Some(_), Kind::Lake(_)) => changed.push((feature.bounds, CONTEXT)),
                (Some(river), _) => changed.extend(sampled_by(river).map(|bounds| (bounds, CONTEXT))),
                (None, _) => {}
            }
        }
        let causes = changed.iter().copied().chain(edited.iter().map(|&area| (area, CONTEXT)));
        let roads = causes.flat_map(|(area, reach)| self.touching(area.grown(reach + 2.0 * PIN_REACH)));
        let roads = roads.filter(|feature| feature.road().is_some() && seen.insert(feature.digest));
        let areas = changed.iter().map(|&(area, _)| area).chain(roads.map(|road| road.bounds));
        areas.map(|area| area.grown(f64::from(MARK_REACH) + 2.0)).collect()
    }
}

/// The ground that the levels of `water` come from.
fn sampled_by(water: &Watercourse) -> impl Iterator<Item = Rect> {
    water.spans().map(|lines| water.bounds(&lines).grown(BANK_SAMPLE))
}

impl Terrain {
    /// This terrain with earthworks of its own, such as the rivers of a landscape.
    pub fn with_earthworks(self, works: Earthworks) -> Self {
        Self { shaping: Shaping::new(&self, [works, Earthworks::default()], true), ..self }
    }

    fn features_near(&self, rect: Rect, reach: f64) -> impl Iterator<Item = &Arc<Feature>> {
        self.shaping.iter().flat_map(move |shaping| shaping.touching(rect.grown(reach)))
    }

    /// Whether a road, a river, a lake or a pad may mark the ground in `rect`. It reads no ground.
    pub fn is_marked(&self, rect: Rect) -> bool {
        self.features_near(rect, MARK_REACH.into()).next().is_some()
    }

    /// Whether one may change a height in `rect`. It reads no ground.
    pub fn is_reshaped(&self, rect: Rect) -> bool {
        let reach = f64::from(surface::BANK) + 3.0 * self.fine_step().max_element();
        let has_any = self.shaping.as_ref().is_some_and(|own| own.moves_ground);
        has_any && (rect == Rect::EVERYWHERE || self.features_near(rect, reach).next().is_some())
    }

    /// Whether a river or a lake may be in `rect`. It reads no ground.
    pub fn has_water(&self, rect: Rect) -> bool {
        let has_any = self.shaping.iter().flat_map(|shaping| &shaping.layers).any(|layer| layer.waters > 0);
        has_any && (rect == Rect::EVERYWHERE || self.features_near(rect, 0.0).any(|feature| feature.is_water()))
    }

    /// Rectangles that together hold the lakes in `rect`, and the rivers if it is `with_rivers`. It reads no ground.
    pub fn water_bounds(&self, rect: Rect, with_rivers: bool) -> impl Iterator<Item = Rect> {
        let is_wanted = move |own: &&Arc<Feature>| own.is_water() && (with_rivers || matches!(own.kind, Kind::Lake(_)));
        self.features_near(rect, 0.0).filter(is_wanted).map(|feature| feature.bounds)
    }

    /// The bounds of each span of `road` in `rect` that may have a bridge. It reads no ground.
    pub fn possible_bridges(&self, road: &Earthworks, rect: Rect) -> Vec<Rect> {
        let is_wet = |bounds: &Rect| self.layout.sea_level.is_some() || self.has_water(bounds.grown(2.0 * PIN_REACH));
        road.touching(rect).map(|feature| feature.bounds).filter(is_wet).collect()
    }
}

/// Keeps a shaped terrain in step with its unshaped terrain and its earthworks.
#[derive(Default)]
pub struct Shaper(Option<Last>);

struct Last {
    unshaped: Arc<Terrain>,
    works: Earthworks,
    shaped: Arc<Terrain>,
}

impl Shaper {
    /// `unshaped` with `works` on it. The result shares its tiles, and is the same object until something changes.
    /// [`Terrain::changes_since`] tells what differs from an earlier result.
    pub fn shape(&mut self, unshaped: &Arc<Terrain>, works: &Earthworks, moves_ground: bool) -> Arc<Terrain> {
        let shaped = match &self.0 {
            None if works.is_empty() => unshaped.clone(),
            Some(last) if works.is_empty() && Arc::ptr_eq(&last.unshaped, &last.shaped) => unshaped.clone(),
            Some(last) if last.is_current(unshaped, works) => return last.shaped.clone(),
            last => Arc::new(Self::next(last.as_ref(), unshaped, works, moves_ground)),
        };
        self.0 = Some(Last { unshaped: unshaped.clone(), works: works.clone(), shaped: shaped.clone() });
        shaped
    }

    fn next(last: Option<&Last>, unshaped: &Terrain, works: &Earthworks, moves_ground: bool) -> Terrain {
        let own = unshaped.shaping.as_ref().map(|shaping| shaping.layers[0].clone()).unwrap_or_default();
        let mut shaping = Shaping::new(unshaped, [own, works.clone()], moves_ground);
        let mut edits = EditLog::new();
        if let Some(last) = last
            && let Revision::Parts(mut areas) = unshaped.changes_since(&last.unshaped)
        {
            let either = shaping.as_ref().or(last.shaped.shaping.as_ref());
            areas.extend(either.map(|own| own.affected(&areas, works.differences(&last.works))).unwrap_or_default());
            if let (Some(new), Some(old)) = (&mut shaping, &last.shaped.shaping)
                && unshaped.extent() == last.unshaped.extent()
            {
                let tiles = areas.iter().filter_map(|&area| unshaped.fine_range(area.grown(unshaped.block_size())));
                new.tiles =
                    old.tiles.without(&tiles.map(|range| range.map(|quad| quad / TILE_FINE_QUADS)).collect::<Vec<_>>());
                if areas.is_empty() {
                    new.levels = old.levels.clone();
                }
                if new.needs_eviction() {
                    *new = new.evicted();
                }
            }
            edits = last.shaped.edits.clone();
            areas.into_iter().for_each(|area| edits.push(area));
        }
        unshaped.with_caches(unshaped.tiles.clone(), shaping, edits)
    }
}

impl Last {
    fn is_current(&self, unshaped: &Arc<Terrain>, works: &Earthworks) -> bool {
        let needs_eviction = self.shaped.shaping.as_ref().is_some_and(Shaping::needs_eviction);
        Arc::ptr_eq(&self.unshaped, unshaped) && !needs_eviction && works.is_same(&self.works)
    }
}
