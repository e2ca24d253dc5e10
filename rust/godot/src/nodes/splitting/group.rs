//! Nodes that are split together, such as the LODs of one batch, and the parts that are drawn in their place.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Affine3A;
use godot::classes::node::InternalMode;
use godot::classes::{GeometryInstance3D, RenderingServer};
use godot::prelude::*;
use strewn_geometry::lamps::{Lamps, Part, Shape};
use strewn_geometry::{Aabb, Mesh};
use strewn_runtime::{Frame, JobHandle, OutOfTime, Task, Work};

use super::part_nodes::{part_nodes, work};
use crate::background;
use crate::nodes::discard;

/// The properties that a part takes from its original.
pub const COPIED_PROPERTIES: [&str; 6] =
    ["material_override", "material_overlay", "cast_shadow", "layers", "gi_mode", "lod_bias"];

type Nodes = Vec<Gd<GeometryInstance3D>>;
type ReadShape = Box<dyn FnOnce() -> Option<Shape>>;

/// A split that is not shown yet.
enum PendingSplit {
    Splitting(JobHandle<Vec<Part>>),
    /// The ids of all the new parts, and the parts that have no nodes yet.
    Uploading(BTreeSet<u64>, Vec<Part>),
}

pub struct Group {
    originals: Nodes,
    /// The originals' transform in the splitter's space.
    transform: Affine3A,
    /// In the splitter's space.
    bounds: Aabb,
    /// None if the nodes cannot be split.
    shape: LazyCell<Option<Shape>, ReadShape>,
    /// By id. The parts of a pending split are hidden.
    parts: BTreeMap<u64, Nodes>,
    pending: Option<PendingSplit>,
    /// Whether the originals are drawn.
    is_whole: bool,
    is_stale: bool,
    is_new: bool,
}

impl Group {
    /// For MultiMeshInstance3D nodes that have the same instances, all within `bounds`. `read` gives their transforms, and the box
    /// round one instance. It is called only once lamps crowd the nodes, since reading a MultiMesh back stalls the renderer.
    pub fn of_instances(
        originals: Nodes,
        transform: Affine3A,
        bounds: Aabb,
        read: impl FnOnce() -> Option<(Vec<Affine3A>, Aabb)> + 'static,
    ) -> Self {
        let read = || read().map(|(transforms, bounds)| Shape::Instances { transforms: transforms.into(), bounds });
        Self::new(originals, transform, bounds, Box::new(read))
    }

    /// For MeshInstance3D nodes that are within `bounds`. `make` makes all their surfaces, in order, on a worker.
    pub fn of_meshes(
        originals: Nodes,
        transform: Affine3A,
        bounds: Aabb,
        make: impl Fn() -> Vec<Mesh> + Send + Sync + 'static,
    ) -> Self {
        Self::new(originals, transform, bounds, Box::new(|| Some(Shape::Meshes(Arc::new(make)))))
    }

    fn new(originals: Nodes, transform: Affine3A, bounds: Aabb, read: ReadShape) -> Self {
        let (shape, bounds, parts) = (LazyCell::new(read), bounds.transformed(&transform), BTreeMap::new());
        Self { originals, transform, bounds, shape, parts, pending: None, is_whole: true, is_stale: true, is_new: true }
    }

    pub(super) fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// Whether its first split is still to be shown.
    pub(super) fn is_new(&self) -> bool {
        self.is_new
    }

    pub(super) fn invalidate(&mut self) {
        self.is_stale = true;
    }

    /// Works within the budget, and returns whether no work is left.
    pub(super) fn advance(&mut self, lamps: &Lamps, frame: &mut Frame) -> Result<bool, OutOfTime> {
        // A split that has started is finished, so that a lamp in motion still gets results.
        if self.pending.is_none() && self.is_stale {
            frame.spend(Work(Task::Plan, 16), || self.start(lamps))?;
        }
        if let Some(PendingSplit::Splitting(job)) = &self.pending {
            let Some(outcome) = job.take() else { return Ok(false) };
            let failed = |_: &_| godot_error!("A mesh could not be split by its lamps. This is a bug in Strewn.");
            self.start_uploading(outcome.inspect_err(failed).unwrap_or_default());
        }
        while let Some(PendingSplit::Uploading(ids, parts)) = &mut self.pending {
            if let Some(part) = parts.last() {
                let nodes = frame.spend(work(part), || upload(part, &mut self.originals))?;
                self.parts.extend(parts.pop().map(|part| (part.id, nodes)));
            } else {
                let (work, ids) = (Work(Task::Show, self.parts.len() * self.originals.len()), ids.clone());
                frame.spend(work, || self.show(&ids))?;
            }
        }
        Ok(!self.is_stale)
    }

    fn start(&mut self, lamps: &Lamps) {
        self.is_stale = false;
        let Some(shape) = lamps.crowd(self.bounds).then(|| self.shape.clone()).flatten() else {
            return self.start_uploading(Vec::new());
        };
        let lamps = lamps.for_child(self.transform);
        self.pending = Some(PendingSplit::Splitting(background::submit(move |_| shape.split(&lamps))));
    }

    fn start_uploading(&mut self, mut parts: Vec<Part>) {
        let ids = parts.iter().map(|part| part.id).collect();
        parts.retain(|part| !self.parts.contains_key(&part.id));
        self.pending = Some(PendingSplit::Uploading(ids, parts));
    }

    /// Shows the parts that have these `ids` in place of all others, or the originals if there are none.
    fn show(&mut self, ids: &BTreeSet<u64>) {
        let was_whole = self.is_whole;
        (self.pending, self.is_new, self.is_whole) = (None, false, ids.is_empty());
        let gone = self.parts.extract_if(.., |id, _| !ids.contains(id)).flat_map(|(_, nodes)| nodes);
        gone.filter(Gd::is_instance_valid).for_each(discard);
        for node in self.parts.values_mut().flatten().filter(|node| node.is_instance_valid()) {
            node.set_visible(true);
        }
        for original in self.originals.iter().filter(|node| was_whole != self.is_whole && node.is_instance_valid()) {
            let base = if self.is_whole { original.get_base() } else { Rid::Invalid };
            RenderingServer::singleton().instance_set_base(original.get_instance(), base);
        }
    }

    pub(super) fn make_whole(&mut self) {
        self.show(&BTreeSet::new());
    }
}

/// Adds hidden nodes that draw `part` to the `originals`, and returns those nodes.
fn upload(part: &Part, originals: &mut Nodes) -> Nodes {
    let nodes = if originals.iter().all(Gd::is_instance_valid) { part_nodes(part, originals) } else { Vec::new() };
    for (node, original) in nodes.iter().zip(originals) {
        let Some(mut node) = node.clone() else { continue };
        if !original.is_instance_valid() {
            node.free();
            continue;
        }
        COPIED_PROPERTIES.into_iter().for_each(|name| node.set(name, &original.get(name)));
        node.set_visible(false);
        original.add_child_ex(&node).internal(InternalMode::BACK).done();
    }
    nodes.into_iter().flatten().collect()
}
