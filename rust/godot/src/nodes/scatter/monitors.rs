//! The sums of all scatter nodes' statistics, in the debugger's Monitors tab.

use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::classes::Performance;
use godot::prelude::*;

use super::StrewnScatter3D;

const STATS: [&str; 8] =
    ["pieces", "cells", "cells_pending", "batches", "triangles", "bodies", "shapes", "main_thread_ms"];

fn counted() -> MutexGuard<'static, Vec<InstanceId>> {
    static COUNTED: Mutex<Vec<InstanceId>> = Mutex::new(Vec::new());
    COUNTED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn sum(stat: &str) -> f64 {
    let nodes = counted().clone().into_iter().filter_map(|id| Gd::<StrewnScatter3D>::try_from_instance_id(id).ok());
    nodes.filter_map(|node| node.bind().driver.piece_stats().get(stat)?.try_to_relaxed::<f64>().ok()).sum()
}

/// The monitors exist only while a node is counted, so none is left when the library unloads.
pub fn set_counted(node: InstanceId, is_counted: bool) {
    counted().retain(|&other| other != node);
    counted().extend(is_counted.then_some(node));
    let (mut performance, wanted) = (Performance::singleton(), !counted().is_empty());
    for stat in STATS {
        let id = format!("Strewn/{stat}");
        match (performance.has_custom_monitor(&id), wanted) {
            (false, true) => performance.add_custom_monitor(&id, &Callable::from_sync_fn(stat, move |_| sum(stat))),
            (true, false) => performance.remove_custom_monitor(&id),
            _ => {}
        }
    }
}
