//! What a scatter tells the ground and the grass about its pieces.

use std::sync::Arc;

use strewn_geometry::Rect;
use strewn_runtime::ChangeLog;

use super::scatter::ScatterState;
use crate::place::Placer;

/// A reader that is more changes behind than this rebuilds everything.
const MOST_CHANGES: usize = 1024;

/// One scatter's current placer, and the areas in which its pieces have changed.
#[derive(Default)]
pub struct PieceFeed {
    placer: Option<Arc<Placer>>,
    changes: ChangeLog<Rect>,
    /// The scatter's revision at the last update.
    caught_up_to: u64,
}

impl PieceFeed {
    /// Catches up with `state`. A scatter that is not `shown` has no pieces.
    pub fn update(&mut self, state: &ScatterState, is_shown: bool) {
        let placer = state.placer().filter(|_| is_shown).cloned();
        let areas = match (&self.placer, &placer) {
            (None, None) => Vec::new(),
            (Some(_), Some(_)) => state.areas_since(self.caught_up_to),
            _ => vec![Rect::EVERYWHERE],
        };
        areas.into_iter().for_each(|area| self.changes.push(area, MOST_CHANGES));
        (self.placer, self.caught_up_to) = (placer, state.revision());
    }

    /// None while the scatter has no pieces.
    pub fn placer(&self) -> Option<&Arc<Placer>> {
        self.placer.as_ref()
    }

    /// Goes up with each change.
    pub fn revision(&self) -> u64 {
        self.changes.revision()
    }

    /// The areas that have changed since `revision`.
    pub fn areas_since(&self, revision: u64) -> Vec<Rect> {
        self.changes.since(revision).map_or_else(|| vec![Rect::EVERYWHERE], |areas| areas.copied().collect())
    }
}
