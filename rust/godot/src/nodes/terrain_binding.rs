//! One node's handle on its terrain: the last good snapshot, and what has changed since the node last looked.

use std::cell::Ref;
use std::rc::Rc;
use std::sync::Arc;

use godot::classes::Engine;
use godot::prelude::*;
use strewn_scatter::terrain::earthworks::Shaper;
use strewn_scatter::terrain::{Revision, Terrain};

use super::earthworks::WorldEarthworks;
use super::shared_terrain::{SharedTerrain, TerrainState};
use super::surface_binding::Contributions;
pub use super::tile_reader::{ReadError, Reader};
use crate::resources::TerrainError;

/// For how many frames a game waits, with no error, for ground that the scene may yet supply.
const MAX_PENDING_FRAMES: u32 = 120;

#[derive(Default)]
pub struct TerrainBinding {
    resource: Option<Gd<Resource>>,
    /// `shared` is for `resource`.
    is_current: bool,
    shared: Option<Rc<SharedTerrain>>,
    /// The shared terrain's count of layouts at the last update.
    layouts: u64,
    terrain: Option<Arc<Terrain>>,
    error: Option<TerrainError>,
    pending_frames: u32,
    earthworks: WorldEarthworks,
}

impl TerrainBinding {
    /// Switches to `resource` at the next update. Setting the same resource again reads it again, for every node.
    pub fn set_resource(&mut self, resource: Option<Gd<Resource>>) {
        if resource == self.resource && self.is_current {
            self.shared.iter().for_each(|shared| shared.retire());
        }
        (self.resource, self.is_current) = (resource, false);
    }

    /// The last good snapshot.
    pub fn terrain(&self) -> Option<&Arc<Terrain>> {
        self.terrain.as_ref()
    }

    /// Whether it is too soon to report that there is no ground.
    pub fn is_waiting(&self) -> bool {
        match self.error {
            Some(TerrainError::Pending(_)) => {
                self.pending_frames < MAX_PENDING_FRAMES && !Engine::singleton().is_editor_hint()
            }
            Some(TerrainError::Building(_)) => true,
            Some(TerrainError::Invalid(_)) | None => false,
        }
    }

    /// While a worker builds the terrain, the share of that work which is done.
    pub fn building_progress(&self) -> Option<f32> {
        matches!(self.error, Some(TerrainError::Building(_)))
            .then(|| self.state().map_or(0.0, |state| state.source.progress()))
    }

    /// Whether there is no ground yet, and soon may be.
    pub fn is_coming(&self) -> bool {
        self.terrain.is_none() && (!self.is_current || self.is_waiting())
    }

    /// Call once in each frame.
    pub fn tick(&mut self) {
        self.pending_frames = self.pending_frames.saturating_add(self.is_waiting().into());
    }

    /// Why the resource cannot be used, even while [`Self::is_waiting`].
    pub fn trouble(&self) -> Option<&str> {
        self.error.as_ref().map(TerrainError::text)
    }

    /// None on the wrong thread.
    fn accessible(&self) -> Option<&Rc<SharedTerrain>> {
        self.shared.as_ref().filter(|shared| shared.is_accessible())
    }

    /// Reads or edits what the nodes on this terrain give each other. None with no terrain, and on the wrong thread.
    pub fn with_contributions<T>(&self, visit: impl FnOnce(&mut Contributions) -> T) -> Option<T> {
        self.accessible().map(|shared| visit(&mut shared.contributions.borrow_mut()))
    }

    /// None on the wrong thread, and while the terrain's own script runs.
    fn state(&self) -> Option<Ref<'_, TerrainState>> {
        self.accessible()?.state.try_borrow().ok()
    }

    /// Why no more tiles can be read.
    pub fn fault(&self) -> Option<String> {
        self.state()?.fault.clone()
    }

    /// Messages for the user.
    pub fn problems(&self) -> Vec<String> {
        match (self.trouble(), self.state()) {
            (Some(text), _) if !self.is_waiting() => vec![text.to_owned()],
            (None, Some(state)) => {
                state.fault.iter().map(|fault| format!("{fault}.")).chain(state.source.warning()).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether other ground is on its way.
    pub fn has_edits(&self, node: &Gd<Node3D>) -> bool {
        self.is_waiting() || self.is_outdated(node)
    }

    /// If the terrain is being built, a call that blocks until it is there for the next update. That may run a script.
    pub fn finisher(&self) -> Option<impl FnOnce() + use<>> {
        let is_building = matches!(self.error, Some(TerrainError::Building(_)));
        let shared = self.accessible().filter(|_| is_building)?.clone();
        Some(move || shared.state.try_borrow().iter().for_each(|state| state.source.finish()))
    }

    /// Reads the earthworks round a node that is out of the tree, for the next update.
    pub fn read_detached_earthworks(&mut self, node: &Gd<Node3D>) {
        self.earthworks.update_detached(node);
    }

    /// Whether [`Self::update`] has anything new.
    pub fn is_outdated(&self, node: &Gd<Node3D>) -> bool {
        let Some(shared) = self.accessible() else {
            return !self.is_current;
        };
        // Nothing may change while the terrain's own script runs.
        self.state().is_some_and(|state| {
            !self.is_current
                || state.layouts != self.layouts
                || self.earthworks.is_outdated(node)
                || self.terrain.as_ref().is_some_and(|terrain| terrain.needs_eviction())
                || shared.is_retired()
                || shared.needs_layout(node)
        })
    }

    /// Catches up with the resource and the scene. If they cannot be used, the last good terrain stays.
    pub fn update(&mut self, node: &Gd<Node3D>) -> Revision {
        if !self.is_outdated(node) {
            return Revision::Parts(Vec::new());
        }
        let is_rebound = !self.update_shared(node);
        if is_rebound {
            self.with_contributions(|old| old.remove(&node.instance_id()));
            self.shared = self.resource.as_ref().and_then(|resource| SharedTerrain::acquire(resource, node));
        }
        self.is_current = true;
        self.earthworks.update(node);
        let read = |state: Ref<TerrainState>| (state.terrain.clone(), state.layouts, state.source.can_be_reshaped());
        let Some((newest, layouts, moves_ground)) = self.state().map(read) else {
            let text = "It has no ground. Set terrain, for a start to a StrewnHeightmap or a StrewnIsland.";
            (self.terrain, self.error) = (None, Some(TerrainError::Invalid(text.into())));
            return Revision::Whole;
        };
        let was_good = self.error.take().is_none() && !is_rebound;
        self.layouts = layouts;
        match newest {
            Ok(new) => {
                self.pending_frames = 0;
                let new = self.earthworks.shape(&new, moves_ground);
                let old = self.terrain.replace(new.clone()).filter(|_| was_good);
                old.map_or(Revision::Whole, |old| new.changes_since(&old))
            }
            Err(error) => {
                self.error = Some(error);
                self.terrain.iter_mut().filter(|own| own.needs_eviction()).for_each(|own| *own = own.evicted().into());
                Revision::Parts(Vec::new())
            }
        }
    }

    /// Brings the shared terrain up to date. Returns false if `node` needs another.
    fn update_shared(&self, node: &Gd<Node3D>) -> bool {
        let shared = self.shared.as_ref().filter(|shared| self.is_current && !shared.is_retired());
        let Some(shared) = shared else { return false };
        let needs_layout = shared.needs_layout(node);
        if (needs_layout || shared.state.borrow().layouts != self.layouts) && !shared.fits(node) {
            return false;
        } else if needs_layout {
            shared.lay_out(node);
        }
        shared.evict(node);
        true
    }

    /// The `Terrain3DData` that the terrain is read from, if it is and has earthworks on it.
    pub fn terrain3d_to_reshape(&self) -> Option<Gd<Object>> {
        self.state().filter(|_| !self.earthworks.works().is_empty())?.source.terrain3d_data()
    }

    /// The ground as the earthworks would make it if they could reshape it, and a reader for that with no limit.
    pub fn as_reshaped(&self) -> Option<(Arc<Terrain>, Reader)> {
        let terrain = Shaper::default().shape(self.state()?.terrain.as_ref().ok()?, self.earthworks.works(), true);
        Some((terrain.clone(), Reader::new(terrain, self.shared.clone()?).up_to(usize::MAX)))
    }

    /// None unless this is the main thread and the terrain needs it. A reader may run a script, so use it only while the
    /// node is not borrowed.
    pub fn reader(&self) -> Option<Reader> {
        let terrain = self.terrain.clone().filter(|terrain| terrain.is_supplied() && godot::init::is_main_thread())?;
        Some(Reader::new(terrain, self.shared.clone()?))
    }
}
