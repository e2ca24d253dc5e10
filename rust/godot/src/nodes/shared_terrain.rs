//! One terrain for all the nodes that use the same resource, so that each tile is read and held once.
//!
//! Meshes and a Terrain3D are read relative to a node, so only nodes that would read the same ground share them. A node
//! that first reads its terrain off the main thread shares nothing.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use godot::prelude::*;
use strewn_runtime::Costs;
use strewn_scatter::terrain::Terrain;

use super::surface_binding::Contributions;
use crate::resources::{TerrainError, TerrainSource, Watch, source_of};

thread_local!(static BY_RESOURCE: RefCell<BTreeMap<InstanceId, Vec<Weak<SharedTerrain>>>> = RefCell::default());

pub struct SharedTerrain {
    resource: InstanceId,
    watch: Watch,
    is_retired: Cell<bool>,
    is_registered: bool,
    /// Borrowed while the terrain's own script runs.
    pub state: RefCell<TerrainState>,
    /// What each node on this terrain gives the others.
    pub contributions: RefCell<Contributions>,
}

pub struct TerrainState {
    pub source: Box<dyn TerrainSource>,
    /// The newest snapshot.
    pub terrain: Result<Arc<Terrain>, TerrainError>,
    /// How often the source has been laid out.
    pub layouts: u64,
    pub read_costs: Costs,
    /// Why no more tiles can be read, until the terrain changes.
    pub fault: Option<String>,
}

impl SharedTerrain {
    /// The terrain that `resource` gives `node`, laid out anew. It is another node's, if one fits.
    pub fn acquire(resource: &Gd<Resource>, node: &Gd<Node3D>) -> Option<Rc<Self>> {
        let known = || BY_RESOURCE.with_borrow(|all| all.get(&resource.instance_id()).cloned());
        let mut known = godot::init::is_main_thread().then(known).flatten().into_iter().flatten();
        let fitting = known.find_map(|shared| shared.upgrade().filter(|shared| shared.fits(node)));
        fitting.or_else(|| Self::new(resource)).inspect(|shared| shared.lay_out(node))
    }

    fn new(resource: &Gd<Resource>) -> Option<Rc<Self>> {
        let mut watch = Watch::default();
        watch.add(resource);
        watch.add_areas(&resource.clone().upcast(), "invalidated");
        let (source, terrain) = (source_of(resource)?, Err(TerrainError::Pending(String::new())));
        let shared = Rc::new(Self {
            resource: resource.instance_id(),
            watch,
            is_retired: Cell::new(false),
            contributions: RefCell::default(),
            is_registered: godot::init::is_main_thread(),
            state: RefCell::new(TerrainState {
                source,
                terrain,
                layouts: 0,
                read_costs: Costs::default(),
                fault: None,
            }),
        });
        if shared.is_registered {
            BY_RESOURCE.with_borrow_mut(|all| all.entry(shared.resource).or_default().push(Rc::downgrade(&shared)));
        }
        Some(shared)
    }

    /// Whether this thread may use the state.
    pub fn is_accessible(&self) -> bool {
        !self.is_registered || godot::init::is_main_thread()
    }

    /// Makes every node that shares this terrain read the resource again from the start.
    pub fn retire(&self) {
        self.is_retired.set(true);
    }

    /// Whether the resource has changed as a whole, so that its nodes must acquire another terrain.
    pub fn is_retired(&self) -> bool {
        self.is_retired.get() || self.watch.has_changed()
    }

    /// Whether `node` would read the same ground by itself.
    pub fn fits(&self, node: &Gd<Node3D>) -> bool {
        !self.is_retired() && self.state.try_borrow().is_ok_and(|state| state.source.fits(node))
    }

    /// Whether an area has been invalidated, or the scene has changed, since the last layout.
    pub fn needs_layout(&self, node: &Gd<Node3D>) -> bool {
        let state = self.state.borrow();
        let is_building = matches!(state.terrain, Err(TerrainError::Building(_)));
        self.watch.has_areas() || (is_building || godot::init::is_main_thread()) && state.source.has_changed(node)
    }

    /// Makes a snapshot of the ground as it is now, with the tiles that are still good.
    pub fn lay_out(&self, node: &Gd<Node3D>) {
        let (state, mut edited) = (&mut *self.state.borrow_mut(), self.watch.take_areas());
        state.terrain = state.source.lay_out(node, &mut edited).map(|new| match &state.terrain {
            Ok(old) if new.is_supplied() => Arc::new(new.following(old, &edited)),
            _ => new,
        });
        state.fault = state.terrain.as_ref().err().map(|error| error.text().trim_end_matches('.').to_owned());
        state.layouts += 1;
    }

    /// Drops unused tiles if too many have been loaded. The scene is not looked at, so the ground stays the same.
    pub fn evict(&self, node: &Gd<Node3D>) {
        let Some(full) = self.state.borrow().terrain.clone().ok().filter(|own| own.needs_eviction()) else { return };
        if full.is_supplied() {
            self.state.borrow_mut().terrain = Ok(Arc::new(full.evicted()));
        } else {
            // The resource holds this snapshot too, and evicts when it is asked for one.
            self.lay_out(node);
        }
    }
}

impl Drop for SharedTerrain {
    fn drop(&mut self) {
        let forget_dropped = |all: &RefCell<BTreeMap<_, Vec<Weak<Self>>>>| {
            let mut kept = all.borrow_mut().remove(&self.resource).unwrap_or_default();
            kept.retain(|shared| shared.strong_count() > 0);
            all.borrow_mut().extend((!kept.is_empty()).then_some((self.resource, kept)));
        };
        if self.is_registered && godot::init::is_main_thread() {
            _ = BY_RESOURCE.try_with(forget_dropped);
        }
    }
}
