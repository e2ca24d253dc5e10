//! The sums of all scatter nodes' statistics, in the debugger's Monitors tab.

use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::classes::{Engine, Performance};
use godot::prelude::*;

use super::StrewnScatter3D;

const STATS: [&str; 8] =
    ["pieces", "cells", "cells_pending", "batches", "triangles", "bodies", "shapes", "main_thread_ms"];

fn counted() -> MutexGuard<'static, Vec<InstanceId>> {
    static COUNTED: Mutex<Vec<InstanceId>> = Mutex::new(Vec::new());
    COUNTED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The monitors are read together, so all are worked out once in a frame.
static LAST: Mutex<Option<(u64, [f64; STATS.len()])>> = Mutex::new(None);

/// The sum for one of [`STATS`].
fn sum(stat: usize) -> f64 {
    let (frame, mut last) =
        (Engine::singleton().get_process_frames(), LAST.lock().unwrap_or_else(PoisonError::into_inner));
    last.take_if(|(then, _)| *then != frame);
    let (_, sums) = last.get_or_insert_with(|| {
        let nodes = counted().clone().into_iter().filter_map(|id| Gd::<StrewnScatter3D>::try_from_instance_id(id).ok());
        let all: Vec<_> = nodes.map(|node| node.bind().driver.piece_stats()).collect();
        (frame, STATS.map(|stat| all.iter().filter_map(|own| own.get(stat)?.try_to_relaxed::<f64>().ok()).sum()))
    });
    sums[stat]
}

/// The monitors exist only while a node is counted, so none is left when the library unloads.
pub fn set_counted(node: InstanceId, is_counted: bool) {
    *LAST.lock().unwrap_or_else(PoisonError::into_inner) = None;
    counted().retain(|&other| other != node);
    counted().extend(is_counted.then_some(node));
    let (mut performance, wanted) = (Performance::singleton(), !counted().is_empty());
    for (index, stat) in STATS.into_iter().enumerate() {
        let id = format!("Strewn/{stat}");
        match (performance.has_custom_monitor(&id), wanted) {
            (false, true) => performance.add_custom_monitor(&id, &Callable::from_sync_fn(stat, move |_| sum(index))),
            (true, false) => performance.remove_custom_monitor(&id),
            _ => {}
        }
    }
}
