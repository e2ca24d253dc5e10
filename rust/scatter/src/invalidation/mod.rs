//! Decides what each edit makes a streamer rebuild.
//!
//! A node reads its properties into plain data, and gives that to its state here. The state compares the data with what it had,
//! and invalidates only the stage, the layers and the area that differ.

mod feed;
mod ground;
mod history;
mod scatter;

pub use feed::PieceFeed;
pub use ground::{GroundLook, GroundState};
pub use scatter::{Drawn, PlacerInputs, ScatterState};

use strewn_geometry::Rect;

use crate::stream::{Backend, Follows, Restart, Streamer};

/// Rebuilds the cells that depend on any ground in `areas`, in the tracks that follow any of `viewers`.
pub fn invalidate_areas<B: Backend>(streamer: &mut Streamer<B>, viewers: &[Follows], areas: &[Rect]) {
    if !areas.is_empty() {
        let is_touched = |under: Rect| areas.iter().any(|&area| under.clipped(area).is_some());
        streamer.invalidate(Restart::Once, |spec, rect| {
            viewers.contains(&spec.follows) && is_touched(spec.ground_under(rect))
        });
    }
}

const ALL_TRACKS: &[Follows] = &[Follows::Sources, Follows::Cameras];
