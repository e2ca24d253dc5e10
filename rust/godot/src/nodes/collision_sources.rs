//! The nodes that need collision round them.

use std::collections::BTreeMap;

use godot::prelude::*;
use strewn_scatter::limits;
use strewn_scatter::stream::Source;

use super::viewers::scale_of;
use crate::convert;

/// The most sources whose positions are read in one frame. More than this take turns.
const POLLED_A_FRAME: usize = 256;
/// The id of the place that `make_solid` holds. No object has this id.
pub const HELD: u64 = 0;

/// A streamer's own type for a source.
pub trait FromPlace {
    /// `at` and `reach` are in the streaming node's space.
    fn from_place(at: Vector3, reach: f64) -> Self;
}

impl FromPlace for Source {
    fn from_place(at: Vector3, reach: f64) -> Self {
        Self { at: convert::ground_point(at), reach }
    }
}

#[derive(Default)]
pub struct CollisionSources {
    /// By instance id, each with its own radius if it has one.
    nodes: BTreeMap<u64, (Gd<Node3D>, Option<f64>)>,
    /// The global position and the radius that `make_solid` was last given.
    pub held: Option<(Vector3, f64)>,
    /// Sources that have been added or removed since the last poll.
    changed: Vec<u64>,
    last_polled: u64,
}

impl CollisionSources {
    /// Adds `source`, or changes its radius. A radius of zero is the default one.
    pub fn add(&mut self, source: Option<Gd<Node3D>>, radius: f64) -> Result<(), String> {
        let source = source.ok_or("source cannot be null: it must be a Node3D")?;
        let id = source.instance_id().to_i64() as u64;
        limits::COLLISION_RADIUS.check("radius", radius).map_err(|error| error.to_string())?;
        self.nodes.insert(id, (source, (radius > 0.0).then_some(radius)));
        self.note_change(id);
        Ok(())
    }

    pub fn remove(&mut self, source: Option<&Gd<Node3D>>) {
        let id = source.map(|source| source.instance_id().to_i64() as u64);
        id.filter(|id| self.nodes.remove(id).is_some()).into_iter().for_each(|id| self.note_change(id));
    }

    fn note_change(&mut self, id: u64) {
        if self.changed.last() != Some(&id) {
            self.changed.push(id);
        }
    }

    /// A source's global position and its radius, if it is in the tree.
    fn place(&self, id: u64, default_radius: f64) -> Option<(Vector3, f64)> {
        let Some((node, radius)) = self.nodes.get(&id) else { return self.held.filter(|_| id == HELD) };
        let is_present = node.is_instance_valid() && node.is_inside_tree();
        is_present.then(|| (node.get_global_position(), radius.unwrap_or(default_radius)))
    }

    /// Writes the sources with these `ids` to `sources`, in the space of a node with that global `transform`.
    fn read<S: FromPlace>(
        &self,
        ids: impl Iterator<Item = u64>,
        sources: &mut BTreeMap<u64, S>,
        transform: &Transform3D,
        radius: f64,
    ) {
        let (inverse, scale) = (transform.affine_inverse(), f64::from(scale_of(transform)));
        for id in ids.chain([HELD]) {
            let place = self.place(id, radius).map(|(at, radius)| (inverse * at, radius / scale));
            match place.filter(|(at, _)| at.is_finite()).map(|(at, reach)| S::from_place(at, reach)) {
                Some(source) => sources.insert(id, source),
                None => sources.remove(&id),
            };
        }
    }

    /// Every source as it is now.
    pub fn read_all<S: FromPlace>(&self, transform: &Transform3D, default_radius: f64) -> BTreeMap<u64, S> {
        let mut sources = BTreeMap::new();
        self.read(self.nodes.keys().copied(), &mut sources, transform, default_radius);
        sources
    }

    /// Call in each frame. It updates `sources` with those that have changed and those whose turn it is, and forgets freed nodes.
    pub fn poll<S: FromPlace>(&mut self, sources: &mut BTreeMap<u64, S>, transform: &Transform3D, default_radius: f64) {
        if self.nodes.is_empty() && self.held.is_none() && self.changed.is_empty() && sources.is_empty() {
            return;
        }
        let mut ids = std::mem::take(&mut self.changed);
        let in_turn = self.nodes.range(self.last_polled + 1..).chain(self.nodes.range(..=self.last_polled));
        ids.extend(in_turn.take(POLLED_A_FRAME).map(|(&id, _)| id));
        self.last_polled = ids.last().copied().unwrap_or(HELD);
        self.read(ids.iter().copied(), sources, transform, default_radius);
        self.forget_freed(ids.drain(..).filter(|id| !sources.contains_key(id)));
        self.changed = ids;
    }

    fn forget_freed(&mut self, ids: impl Iterator<Item = u64>) {
        ids.filter(|&id| !InstanceId::from_i64(id as i64).lookup_validity()).for_each(|id| _ = self.nodes.remove(&id));
    }
}
