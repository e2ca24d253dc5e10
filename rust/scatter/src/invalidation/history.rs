//! The recent changes to a world, so that a query's result can be checked when it is delivered.

use std::sync::Arc;

use strewn_geometry::Rect;
use strewn_runtime::ChangeLog;

use crate::place::{KeepOut, Placer};

/// A result that is older than this many changes counts as outdated.
const MOST_CHANGES: usize = 1024;

/// One change.
#[derive(Clone)]
pub enum WorldChange {
    /// The ground, a map or a piece has changed here.
    Area(Rect),
    /// This keep-out has been added or removed.
    KeepOut(Arc<KeepOut>),
}

/// The latest changes, and a count of all.
#[derive(Default)]
pub struct History(ChangeLog<WorldChange>);

impl History {
    /// Goes up with each change.
    pub fn revision(&self) -> u64 {
        self.0.revision()
    }

    /// Notes a change.
    pub fn push(&mut self, change: WorldChange) {
        self.0.push(change, MOST_CHANGES);
    }

    /// A rectangle round each change since `revision`.
    pub fn areas_since(&self, revision: u64) -> Vec<Rect> {
        let bounds = |change: &WorldChange| match change {
            WorldChange::Area(area) => *area,
            WorldChange::KeepOut(keep_out) => keep_out.bounds(),
        };
        self.0.since(revision).map_or_else(|| vec![Rect::EVERYWHERE], |changes| changes.map(bounds).collect())
    }

    /// Whether any change since `revision` may have changed the pieces or the ground in `rect`.
    pub fn has_changed(&self, revision: u64, placer: &Placer, rect: Rect) -> bool {
        let layers = || 0..placer.layers().len();
        let felt = rect.grown(layers().map(|layer| placer.margin(layer)).fold(0.0, f64::max));
        self.0.since(revision).is_none_or(|mut changes| {
            changes.any(|change| match change {
                WorldChange::Area(area) => area.clipped(felt).is_some(),
                WorldChange::KeepOut(keep_out) => layers().any(|layer| placer.feels(keep_out, layer, rect)),
            })
        })
    }
}
