//! The `canopy` and `forest_edge` maps: where the rules are expected to put trees.
//!
//! They come from the rules' weights and not from placed pieces, so a tree's own size can follow them. A rule whose
//! conditions depend on other rules is left out, so there is no loop.

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use glam::{DVec2, IVec2, UVec2, Vec3Swizzles};
use strewn_geometry::{GroundEffect, Hash, LazyPiece, lerp};

use super::conditions::Conditions;
use super::{Input, Land};
use crate::rules::{Layer, Rule};
use crate::terrain::TileCache;

/// Metres between the nodes that the maps are computed at.
const SPACING: f64 = 8.0;
/// The edge is looked for this many nodes each way.
const EDGE_NODES: i32 = 4;
/// How far from a point the rules' weights matter to its values.
pub(super) const REACH: f64 = SPACING * (EDGE_NODES + 1) as f64;
/// The canopy at the forest's edge.
const EDGE_CANOPY: f32 = 0.3;
/// A plant is a tree from this height, in metres.
const TREE_HEIGHT: f32 = 4.0;
/// Nodes along a side of a cached tile.
const TILE_NODES: u32 = 32;

/// The radius of a piece's crown, and the share of the light that the crown stops. Both are 0 if it has none.
pub fn crown(piece: &LazyPiece, scale: f32) -> (f32, f32) {
    let bounds = piece.footprint.bounds;
    let (half, height) = (bounds.size().xz() * 0.5 * scale, bounds.max.y * scale);
    let has_crown = matches!(piece.ground_effect, GroundEffect::Leaves | GroundEffect::Needles) && height > 1.2;
    if has_crown { (half.element_sum() * 0.5, (height / 6.0).min(1.0) * 0.85) } else { (0.0, 0.0) }
}

/// The square metres that such a crown shades.
pub fn crown_area(piece: &LazyPiece, scale: f32) -> f32 {
    let (radius, shade) = crown(piece, scale);
    radius * radius * shade * 2.6
}

/// The share of the ground that is under a crown, where crowns fall at random and a point is under `depth` on average.
pub fn cover_at_depth(depth: f32) -> f32 {
    // Close to 1 - e^-depth.
    1.0 - 1.0 / (1.0 + depth + depth * depth * 0.6)
}

impl Land {
    /// Whether the conditions of `rule` depend on other rules.
    pub fn depends_on_rules(&self, rule: &Rule) -> bool {
        !rule.near.is_empty() || rule.maps.keys().any(|name| self.input(name).is_some_and(Input::is_of_forest))
    }
}

/// A rule that places trees.
pub(super) struct TreeRule {
    pub rule: Rule,
    conditions: Conditions,
    /// The mean number of its crowns over a point, for each unit of its weight.
    pub depth: f32,
}

impl TreeRule {
    pub fn all(layers: &[Layer], land: &Land, seed: u64, density: f64) -> Arc<[Self]> {
        let mut rules: Vec<_> =
            layers.iter().flat_map(|layer| layer.rules.iter().map(move |rule| (layer, rule))).collect();
        rules.sort_by_key(|(layer, rule)| (layer.key, rule.key));
        let tree = |(layer, rule): (&Layer, &Rule)| {
            let scale = rule.scale[0].midpoint(rule.scale[1]);
            let trees = rule.variants.iter().filter(|piece| piece.footprint.bounds.max.y * scale >= TREE_HEIGHT);
            let area = trees.map(|piece| crown_area(piece, scale)).sum::<f32>() / rule.variants.len() as f32;
            let depth = area * (density / (layer.spacing * layer.spacing)) as f32;
            let conditions = Conditions::new((layer.key, rule), land, Hash::new(seed), |_, _, _| {});
            let can_grow = rule.chance > 0.0 || conditions.brushes.can_add();
            (depth > 0.0 && can_grow && !land.depends_on_rules(rule)).then(|| Self {
                rule: rule.clone(),
                conditions,
                depth,
            })
        };
        rules.into_iter().filter_map(tree).collect()
    }
}

/// For each node, the canopy and the edge. Zero is "not computed yet".
type Nodes = [[AtomicU16; 2]; (TILE_NODES * TILE_NODES) as usize];

/// The maps of one set of rules on one land.
pub struct Forest {
    pub(super) trees: Arc<[TreeRule]>,
    land: Land,
    last_node: IVec2,
    /// The first node, counted from the origin.
    first_node: IVec2,
    nodes: TileCache<Nodes>,
}

impl Forest {
    pub(super) fn new(trees: Arc<[TreeRule]>, land: &Land) -> Arc<Self> {
        let extent = land.terrain.extent();
        let (first_node, last_node) =
            ((extent.min / SPACING).floor().as_ivec2(), (extent.max / SPACING).ceil().as_ivec2());
        let nodes = TileCache::new((last_node - first_node).as_uvec2() / TILE_NODES + 1);
        Arc::new(Self { trees, land: Land { forest: None, ..land.clone() }, first_node, last_node, nodes })
    }

    pub(super) fn canopy(&self, at: DVec2) -> f32 {
        between_nodes(at, |node| self.node_canopy(node))
    }

    pub(super) fn edge(&self, at: DVec2) -> f32 {
        between_nodes(at, |node| self.cached(node, 1, |node| self.find_edge(node)))
    }

    /// Threads that race to compute a node store the same value.
    fn cached(&self, node: IVec2, map: usize, compute: impl FnOnce(IVec2) -> f32) -> f32 {
        const STEPS: f32 = 65_000.0;
        let node = node.clamp(self.first_node, self.last_node);
        let index: UVec2 = (node - self.first_node).as_uvec2();
        let tile = self.nodes.get_or_load(index / TILE_NODES, || std::array::from_fn(|_| Default::default()));
        let slot = &tile[(index.y % TILE_NODES * TILE_NODES + index.x % TILE_NODES) as usize][map];
        let mut stored = slot.load(Relaxed);
        if stored == 0 {
            stored = (compute(node) * STEPS) as u16 + 1;
            slot.store(stored, Relaxed);
        }
        f32::from(stored - 1) / STEPS
    }

    fn node_canopy(&self, node: IVec2) -> f32 {
        self.cached(node, 0, |node| {
            let (terrain, at) = (&self.land.terrain, node.as_dvec2() * SPACING);
            let is_dry = |height: f32| terrain.layout().sea_level.is_none_or(|sea| height > sea);
            let Some(spot) = terrain.spot(at).filter(|spot| is_dry(spot.height())) else { return 0.0 };
            let depth = |TreeRule { rule, conditions, depth }: &TreeRule| {
                depth * conditions.brushes.apply(&self.land.maps, conditions.weight(rule, &self.land, &spot, at), at)
            };
            cover_at_depth(self.trees.iter().map(depth).sum())
        })
    }

    fn find_edge(&self, node: IVec2) -> f32 {
        let own = self.node_canopy(node) - EDGE_CANOPY;
        let mut nearest = EDGE_NODES as f32;
        for offset in (-EDGE_NODES..=EDGE_NODES).flat_map(|z| (-EDGE_NODES..=EDGE_NODES).map(move |x| IVec2::new(x, z)))
        {
            // The edge is half a node short of the first node that is past it.
            let distance = offset.as_vec2().length() - 0.5;
            if distance < nearest && (self.node_canopy(node + offset) > EDGE_CANOPY) != (own > 0.0) {
                nearest = distance;
            }
        }
        0.5 + 0.5 * nearest / EDGE_NODES as f32 * if own > 0.0 { 1.0 } else { -1.0 }
    }
}

fn between_nodes(at: DVec2, value: impl Fn(IVec2) -> f32) -> f32 {
    let first = (at / SPACING).floor();
    let (share, first) = ((at / SPACING - first).as_vec2(), first.as_ivec2());
    let row = |first: IVec2| lerp(value(first), value(first + IVec2::X), share.x);
    lerp(row(first), row(first + IVec2::Y), share.y)
}
