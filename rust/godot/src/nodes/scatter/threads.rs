//! Answers read-only calls from other threads, from a snapshot that the main thread publishes.
//!
//! A caller waits for the next frame if anything has been edited since the snapshot, or if its ground must be read first. The
//! main thread never waits for a caller.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_runtime::{Cancel, Frame};
use strewn_scatter::changes::Changes;
use strewn_scatter::place::{Placer, Refusal};

use super::StrewnScatter3D;
use super::asking::refusal_text;
use super::queries::{Queries, Request};
use crate::nodes::driver::Streaming;
use crate::nodes::registry;
use crate::resources::Watch;
use crate::thread_snapshots;
use crate::threads::PATIENCE;

#[derive(Clone)]
struct Snapshot {
    world: Result<(Arc<Placer>, Transform3D), String>,
    /// The game's changes, while there is no placer to hold them.
    unbound_changes: Changes,
    /// Why no more ground can be read.
    fault: Option<String>,
}

#[derive(Default)]
struct State {
    /// None while the main thread edits the placer, which it can then do in place.
    snapshot: Option<Snapshot>,
    /// Goes up each time that a snapshot is published.
    serial: u64,
    /// [`edit_count`] when it was published. It is None once one of the node's own properties has been set.
    edits: Option<u64>,
    has_waiters: bool,
    /// Ground that callers wait for.
    wanted: Vec<Rect>,
}

/// What one node shares with other threads.
#[derive(Default)]
pub struct SharedWorld {
    state: Mutex<State>,
    published: Condvar,
}

/// Goes up with each edit to any resource that any node has read, and to any keep-out.
fn edit_count() -> u64 {
    Watch::edit_count() + registry::revision()
}

impl SharedWorld {
    /// That of `node`, if this is not the main thread and the node is in the tree.
    pub fn for_this_thread(node: &Gd<StrewnScatter3D>) -> Option<Arc<Self>> {
        let shared =
            (!godot::init::is_main_thread()).then(|| thread_snapshots::read::<Arc<Self>>(node.instance_id_unchecked()));
        Some(Arc::clone(&*shared??))
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes callers wait for the next snapshot.
    pub fn mark_outdated(&self) {
        self.lock().edits = None;
    }

    /// Lets go of the placer until the next snapshot.
    pub fn withdraw(&self) {
        self.lock().snapshot = None;
    }

    /// A snapshot that has every edit made before this call. With `wanted` ground, it is that of a later frame.
    fn snapshot(&self, wanted: Option<Rect>) -> Result<Snapshot, String> {
        let mut state = self.lock();
        let serial = state.serial + u64::from(wanted.is_some() || state.edits != Some(edit_count()));
        state.wanted.extend(wanted);
        let is_late = |state: &mut State| {
            let is_late = state.serial < serial || state.snapshot.is_none();
            state.has_waiters |= is_late;
            is_late
        };
        let (state, _) =
            self.published.wait_timeout_while(state, PATIENCE, is_late).unwrap_or_else(PoisonError::into_inner);
        state.snapshot.clone().filter(|_| state.serial >= serial).ok_or_else(|| {
            "another thread's call needs a frame to catch up with an edit or to read the ground, and none came. \
             Do not make the main thread wait for that thread"
                .into()
        })
    }

    pub fn queries(&self) -> Result<Queries, String> {
        self.snapshot(None)?.world.map(|(placer, transform)| Queries::new(placer, transform))
    }

    pub fn read_changes<T>(&self, read: fn(&Changes) -> T) -> Result<T, String> {
        let Snapshot { world, unbound_changes, .. } = &self.snapshot(None)?;
        Ok(read(world.as_ref().map_or(unbound_changes, |(placer, _)| placer.changes())))
    }

    pub fn ask(&self, request: Request) -> Result<Variant, String> {
        let mut wanted = None;
        loop {
            let Snapshot { world, fault, .. } = self.snapshot(wanted)?;
            let queries = world.map(|(placer, transform)| Queries::new(placer, transform))?;
            let answer = match wanted.filter(|&rect| !queries.placer.terrain().is_read(rect)) {
                Some(rect) => Err(Refusal::Unread(rect)),
                None => queries.placer.answer(&queries.question(&request)?, &Cancel::default(), Err),
            };
            match (answer, fault) {
                (Ok(answer), _) => return Ok(queries.convert(request, answer).finish()),
                (Err(Refusal::TooLarge(error)), _) => return Err(error.to_string()),
                (Err(Refusal::Unread(_)), Some(fault)) => return Err(refusal_text(Refusal::Unread(fault))),
                (Err(Refusal::Unread(rect)), None) => wanted = Some(rect),
            }
        }
    }
}

impl StrewnScatter3D {
    /// Call in each frame.
    pub(super) fn serve_threads(&mut self, frame: &mut Frame) {
        // A paused node reads nothing unless a caller waits, but it must notice arrays that have been edited in place.
        let is_paused = !self.base().can_process();
        if is_paused && self.is_placer_outdated() {
            self.shared.mark_outdated();
        }
        let mut state = self.shared.lock();
        let is_outdated = state.snapshot.is_none() || state.edits != Some(edit_count());
        let (wanted, is_due) = (std::mem::take(&mut state.wanted), state.has_waiters || is_outdated && !is_paused);
        drop(state);
        if is_due {
            self.update_placer();
            let _ = wanted
                .into_iter()
                .try_for_each(|rect| self.read_terrain_in(rect, frame, |frame| !frame.is_half_spent()).map(drop));
            self.publish();
        }
    }

    /// Shares the placer, which must be up to date.
    pub(super) fn publish(&mut self) {
        if !self.driver.in_world {
            return;
        }
        let world = self.queries_as_read().map(|queries| (queries.placer, queries.transform));
        let unbound_changes =
            if world.is_ok() { Changes::default() } else { self.state.changes(self.world_seed as u64).clone() };
        let (snapshot, mut state) =
            (Snapshot { world, unbound_changes, fault: self.driver.terrain.fault() }, self.shared.lock());
        (state.snapshot, state.serial, state.edits) = (Some(snapshot), state.serial + 1, Some(edit_count()));
        if std::mem::take(&mut state.has_waiters) {
            self.shared.published.notify_all();
        }
    }
}
