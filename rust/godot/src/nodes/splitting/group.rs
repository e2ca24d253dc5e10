//! Nodes that are split together, such as the LODs of one batch, and the parts that stand in for them.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Affine3A;
use godot::classes::node::InternalMode;
use godot::classes::{GeometryInstance3D, RenderingServer};
use godot::prelude::*;
use strewn_geometry::lamps::Lamps;
use strewn_geometry::{Aabb, Mesh};
use strewn_runtime::JobHandle;

use super::shapes::{Part, Shape};
use crate::background;
use crate::nodes::discard;

/// The properties that a part takes from its original.
pub const COPIED_PROPERTIES: [&str; 6] =
    ["material_override", "material_overlay", "cast_shadow", "layers", "gi_mode", "lod_bias"];

/// The most instances that are split on the main thread.
const SMALL_INSTANCES: usize = 1024;

type Nodes = Vec<Gd<GeometryInstance3D>>;
type ReadShape = Box<dyn FnOnce() -> Option<Shape>>;

/// A split on its way to being shown.
enum Coming {
    Splitting(JobHandle<Vec<Part>>),
    /// The ids of all the new parts, and the parts that have no nodes yet.
    Uploading(BTreeSet<u64>, Vec<Part>),
}

pub struct Group {
    originals: Nodes,
    /// The originals' transform in the splitter's space.
    place: Affine3A,
    /// In the splitter's space.
    bounds: Aabb,
    /// None if the nodes cannot be split.
    shape: LazyCell<Option<Shape>, ReadShape>,
    /// Whether splitting it is quick enough for the main thread.
    is_small: bool,
    /// By id. Those of a split that is still coming are hidden.
    parts: BTreeMap<u64, Nodes>,
    coming: Option<Coming>,
    /// Whether the originals are drawn.
    is_whole: bool,
    is_stale: bool,
    is_new: bool,
}

impl Group {
    /// For MultiMeshInstance3D nodes that have the same `count` instances, all within `bounds`. `read` gives their transforms, and
    /// the box round one instance. It is called only once lamps crowd them, since reading a MultiMesh back stalls the renderer.
    pub fn of_instances(
        originals: Nodes,
        place: Affine3A,
        bounds: Aabb,
        count: usize,
        read: impl FnOnce() -> Option<(Vec<Affine3A>, Aabb)> + 'static,
    ) -> Self {
        let read = || read().map(|(transforms, bounds)| Shape::Instances { transforms: transforms.into(), bounds });
        Self::new(originals, place, bounds, Box::new(read), count <= SMALL_INSTANCES)
    }

    /// For MeshInstance3D nodes that are within `bounds`. `make` makes all their surfaces, in order, and may be called on a worker.
    /// If `is_small`, the first split is made on the main thread.
    pub fn of_meshes(
        originals: Nodes,
        place: Affine3A,
        bounds: Aabb,
        is_small: bool,
        make: impl Fn() -> Vec<Mesh> + Send + Sync + 'static,
    ) -> Self {
        Self::new(originals, place, bounds, Box::new(|| Some(Shape::Meshes(Arc::new(make)))), is_small)
    }

    fn new(originals: Nodes, place: Affine3A, bounds: Aabb, read: ReadShape, is_small: bool) -> Self {
        let shape = LazyCell::new(read);
        let (bounds, parts, coming) = (bounds.transformed(&place), BTreeMap::new(), None);
        Self { originals, place, bounds, shape, is_small, parts, coming, is_whole: true, is_stale: true, is_new: true }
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

    /// Splits a small group at once, so that it is never drawn with lamps missing. Returns whether no work is left.
    pub(super) fn begin(&mut self, lamps: &Lamps) -> bool {
        (self.is_small || !lamps.crowd(self.bounds)) && self.advance(lamps, &|| true)
    }

    /// Works for one step, and then while it `has_time`. Returns whether no work is left.
    pub(super) fn advance(&mut self, lamps: &Lamps, has_time: &dyn Fn() -> bool) -> bool {
        // A split that has started is seen through, so that a lamp in motion still gets results.
        if self.coming.is_none() && std::mem::take(&mut self.is_stale) {
            self.start(lamps);
        }
        if let Some(Coming::Splitting(ticket)) = &self.coming {
            let Some(outcome) = ticket.take() else { return false };
            let failed = |_: &_| godot_error!("A mesh could not be split by its lamps. This is a bug in Strewn.");
            self.start_uploading(outcome.inspect_err(failed).unwrap_or_default());
        }
        while let Some(Coming::Uploading(ids, parts)) = &mut self.coming {
            match parts.pop() {
                Some(part) => self.upload(&part),
                None => {
                    let ids = std::mem::take(ids);
                    self.show(&ids);
                }
            }
            if !has_time() {
                break;
            }
        }
        self.coming.is_none() && !self.is_stale
    }

    fn start(&mut self, lamps: &Lamps) {
        let Some(shape) = lamps.crowd(self.bounds).then(|| self.shape.clone()).flatten() else {
            return self.start_uploading(Vec::new());
        };
        let lamps = lamps.for_child(self.place);
        if self.is_small && (self.is_new || matches!(shape, Shape::Instances { .. })) {
            return self.start_uploading(shape.split(&lamps));
        }
        self.coming = Some(Coming::Splitting(background::submit(move |_| shape.split(&lamps))));
    }

    fn start_uploading(&mut self, mut parts: Vec<Part>) {
        let ids = parts.iter().map(|part| part.id).collect();
        parts.retain(|part| !self.parts.contains_key(&part.id));
        self.coming = Some(Coming::Uploading(ids, parts));
    }

    fn upload(&mut self, part: &Part) {
        if !self.originals.iter().all(Gd::is_instance_valid) {
            return;
        }
        let nodes = part.nodes(&self.originals);
        for (node, original) in nodes.iter().zip(&mut self.originals) {
            let Some(mut node) = node.clone() else { continue };
            if !original.is_instance_valid() {
                node.free();
                continue;
            }
            COPIED_PROPERTIES.into_iter().for_each(|name| node.set(name, &original.get(name)));
            node.set_visible(false);
            original.add_child_ex(&node).internal(InternalMode::BACK).done();
        }
        self.parts.insert(part.id, nodes.into_iter().flatten().collect());
    }

    /// Shows the parts that have those `ids` in place of all others, or the originals if there are none.
    fn show(&mut self, ids: &BTreeSet<u64>) {
        let was_whole = self.is_whole;
        (self.coming, self.is_new, self.is_whole) = (None, false, ids.is_empty());
        let gone = self.parts.extract_if(.., |id, _| !ids.contains(id)).flat_map(|(_, nodes)| nodes);
        gone.filter(Gd::is_instance_valid).for_each(|node| discard(node.upcast()));
        self.parts
            .values_mut()
            .flatten()
            .filter(|node| node.is_instance_valid())
            .for_each(|node| node.set_visible(true));
        for original in self.originals.iter().filter(|node| was_whole != self.is_whole && node.is_instance_valid()) {
            let base = if self.is_whole { original.get_base() } else { Rid::Invalid };
            RenderingServer::singleton().instance_set_base(original.get_instance(), base);
        }
    }

    pub(super) fn make_whole(&mut self) {
        self.show(&BTreeSet::new());
    }
}
