//! The point of a road or a river that the editor's mouse holds. The ground follows it before the curve itself is edited.

use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::prelude::*;

use super::sketch::Registration;

/// The node, the point's index, and its place in that node's space.
type Drag = (InstanceId, usize, Vector3);

fn drag() -> MutexGuard<'static, Option<Drag>> {
    static DRAG: Mutex<Option<Drag>> = Mutex::new(None);
    DRAG.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn set(node: InstanceId, index: usize, place: Vector3) {
    let last = drag().replace((node, index, place));
    last.iter().map(|last| last.0).chain([node]).for_each(Registration::edited);
}

/// Ends the drag, and gives the point's last place.
pub fn release() -> Option<Vector3> {
    let (node, _, place) = drag().take()?;
    Registration::edited(node);
    Some(place)
}

/// Moves the point in the `segments` of `node`, if it is one of that node's. Each segment has its ends first and last.
pub(super) fn apply(node: InstanceId, segments: &mut [[Vector3; 4]], is_closed: bool) {
    let Some((_, index, place)) = drag().filter(|own| own.0 == node) else { return };
    let before = index.checked_sub(1).or(segments.len().checked_sub(1).filter(|_| is_closed));
    for (segment, end) in [(Some(index), 0), (before, 3)] {
        segment.and_then(|segment| segments.get_mut(segment)).into_iter().for_each(|own| own[end] = place);
    }
}
