//! Estimates what batches cost to draw, without drawing them.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3Swizzles};
use strewn_geometry::Aabb;
use strewn_geometry::solids::bearing;

use super::Role;

/// How many camera headings are tried.
const BEARINGS: usize = 8;
/// Half the width of the view, in turns: about that of Godot's default camera on a wide screen.
const HALF_VIEW: f32 = 0.14;
/// Where each of the sun's four shadow cascades ends, in world metres. These are the demo island's.
const CASCADES: [f32; 4] = [20.0, 56.0, 168.0, 400.0];

/// A batch without its instances. The fields that it shares with [`super::Batch`] mean the same.
#[derive(Clone)]
#[allow(missing_docs, reason = "see the batch")]
pub struct Summary {
    pub layer: u8,
    pub rules: Arc<[(u32, usize)]>,
    pub ring: u8,
    /// The same for batches of one variant.
    pub variant: usize,
    /// Its `lod`.
    pub level: usize,
    pub is_impostor: bool,
    pub role: Role,
    /// Whether it is alpha-tested.
    pub is_cutout: bool,
    pub instances: usize,
    /// In its mesh.
    pub triangles: usize,
    pub origin: DVec3,
    pub bounds: Aabb,
    /// The near and far ends of its visibility range.
    pub visible: [f32; 2],
}

/// What one frame draws, shadows included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DrawCost {
    /// One for each batch in each pass.
    pub draw_calls: usize,
    /// This includes the instances that the vertex shader collapses.
    pub triangles: usize,
}

impl Summary {
    /// Of one mesh that is in no layer, such as a chunk of ground or a patch of grass.
    pub fn of_mesh(origin: DVec3, bounds: Aabb, triangles: usize, role: Role) -> Self {
        let (layer, ring, variant, level, is_impostor, is_cutout, rules) = Default::default();
        let (instances, visible) = (1, [0.0, f32::INFINITY]);
        Self {
            layer,
            rules,
            ring,
            variant,
            level,
            is_impostor,
            role,
            is_cutout,
            instances,
            triangles,
            origin,
            bounds,
            visible,
        }
    }

    /// How many passes draw the batch, for a camera at `eye` whose heading is `turn`, from 0 to 1.
    fn passes(&self, eye: DVec3, turn: f32, node_scale: f32) -> usize {
        let eye = (eye - self.origin).as_vec3();
        let [low, high] = [self.bounds.min, self.bounds.max].map(|corner| (corner - eye).xz() * node_scale);
        let extent_along = |axis: Vec2| (low * axis).max(high * axis).element_sum();
        let sides = [turn + HALF_VIEW - 0.25, turn - HALF_VIEW + 0.25].map(|side| bearing(side).xz());
        let in_range = (self.visible[0]..self.visible[1]).contains(&(self.bounds.centre().distance(eye) * node_scale));
        if !in_range || sides.into_iter().any(|inwards| extent_along(inwards) < 0.0) {
            return 0;
        }
        let nearest = Vec2::ZERO.clamp(low, high).length();
        let cascades = CASCADES.into_iter().filter(|&end| nearest < end).count();
        usize::from(self.role != Role::Shadow) + if self.role == Role::Seen { 0 } else { cascades }
    }
}

/// The cost of each layer, by its key, for a camera at `eye` with the heading that has the greatest total `cost`.
pub fn worst_case_cost<'a>(
    batches: impl Iterator<Item = &'a Summary> + Clone,
    eye: DVec3,
    node_scale: f32,
    cost: impl Fn(&DrawCost) -> usize,
) -> BTreeMap<u8, DrawCost> {
    let looking = |step: usize| {
        let mut layers = BTreeMap::<u8, DrawCost>::new();
        for batch in batches.clone() {
            let (load, passes) =
                (layers.entry(batch.layer).or_default(), batch.passes(eye, step as f32 / BEARINGS as f32, node_scale));
            load.draw_calls += passes;
            load.triangles += passes * batch.instances * batch.triangles;
        }
        layers
    };
    (0..BEARINGS).map(looking).max_by_key(|layers| layers.values().map(&cost).sum::<usize>()).unwrap_or_default()
}

/// The cost of each rule by the keys of its layer and itself, and of each whole layer, for a camera at `eye` that looks `toward`
/// some x and z. A batch that rules share is a draw call of each, and one of their layer.
pub fn cost_by_rule<'a>(
    batches: impl Iterator<Item = &'a Summary>,
    (eye, toward): (DVec3, Vec2),
    node_scale: f32,
) -> BTreeMap<(u8, Option<u32>), DrawCost> {
    let turns = (0..64).map(|step| step as f32 / 64.0);
    let turn =
        turns.max_by(|&a, &b| bearing(a).xz().dot(toward).total_cmp(&bearing(b).xz().dot(toward))).unwrap_or(0.0);
    let mut costs = BTreeMap::<_, DrawCost>::new();
    for batch in batches {
        let passes = batch.passes(eye, turn, node_scale);
        let rules = batch.rules.iter().map(|&(key, instances)| (Some(key), instances));
        for (rule, instances) in rules.chain([(None, batch.instances)]) {
            let cost = costs.entry((batch.layer, rule)).or_default();
            cost.draw_calls += passes;
            cost.triangles += passes * instances * batch.triangles;
        }
    }
    costs
}
