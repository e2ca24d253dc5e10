//! Turns the scatter's settings and edits into tracks and invalidations for its streamer.

use std::sync::Arc;

use glam::DVec2;
use godot::classes::Engine;
use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_runtime::{Frame, JobHandle, JobQueue, Priority};
use strewn_scatter::batching::{Lens, Tints};
use strewn_scatter::parts::{Part, body_track, layer_tracks, layers_of};
use strewn_scatter::place::{KeepOut, Placer};
use strewn_scatter::stream::{Follows, Restart, Rings, TrackSpec};

use super::{StrewnScatter3D, monitors, profile};
use crate::nodes::driver::{Driver, Settings, Streaming};
use crate::scheduler::{self, later_with};
use crate::servers::{DebugView, Look};

/// The most cells that removals and plantings rebuild in one frame, outside the budget. The rest stream in.
const CELLS_AT_ONCE: usize = 32;

/// What has changed since the streamer was last told.
#[derive(Default)]
pub struct Dirty {
    /// The placer or a setting has changed, so the tracks need new specs. Their content hashes decide what is rebuilt.
    pub tracks: bool,
    /// Where the ground, a map or the loaded changes differ.
    pub areas: Vec<Rect>,
    /// Each keep-out that has changed, as it was and as it is.
    pub keep_outs: Vec<Arc<KeepOut>>,
    /// Where pieces have been removed or planted, each with its layer's key.
    pub pieces: Vec<(u8, DVec2)>,
}

impl StrewnScatter3D {
    pub(super) fn edited(&mut self, property: &str) {
        match property {
            "terrain" => self.driver.terrain.set_resource(self.terrain.clone()),
            "rules" | "world_seed" | "density" => self.valid_rules.is_stale = true,
            "maps" => self.valid_maps.is_stale = true,
            "build_ahead" | "worker_count" => self.prewarm = None,
            "budget_draw_calls" | "budget_million_triangles" | "lod_bias" => {
                self.overruns = profile::Overruns::default()
            }
            "enabled" | "cell_size" | "ring_ranges" | "drawn" | "quality" => self.dirty.tracks = true,
            "material_override" | "debug_view" => {
                let view = [DebugView::None, DebugView::Levels, DebugView::Cells, DebugView::Collision]
                    [self.debug_view as usize];
                if self.driver.servers.set_materials(self.material_override.clone(), view) {
                    // Bodies gain or lose their outlines only when they are made anew.
                    self.driver.streamer.set_tracks(Follows::Sources, Vec::new());
                    self.dirty.tracks = true;
                }
            }
            _ => {}
        }
        if matches!(property, "terrain" | "rules" | "world_seed" | "density" | "maps") {
            self.shared.mark_outdated();
        }
        self.reconfigure();
    }

    /// If the rings cannot be used, the last good ones stay.
    fn drawn_tracks(&mut self, placer: Option<&Arc<Placer>>) -> Vec<TrackSpec<Part>> {
        let ranges = self.ring_ranges.as_slice().iter().copied().map(f64::from).collect();
        self.valid_rings
            .set(Rings::new(self.cell_size, ranges).map_err(|error| format!("The rings cannot be used: {error}.")));
        let rings = self.valid_rings.value.as_ref().filter(|_| self.drawn && scheduler::is_drawing());
        placer.zip(rings).map(|(placer, rings)| layer_tracks(placer, rings, self.quality as f32)).unwrap_or_default()
    }

    /// Once a game's first view has settled, builds every other piece of the rules, one at a time and at the lowest priority.
    fn start_prewarming(&mut self) {
        let is_wanted = self.build_ahead && self.worker_count > 1 && self.driver.in_world && self.driver.is_at_rest();
        let is_due = is_wanted
            && self.prewarm.is_none()
            && !self.drawn_hashes.is_empty()
            && !Engine::singleton().is_editor_hint();
        if let Some(placer) = self.placer.as_ref().filter(|_| is_due) {
            let (mut jobs, pieces) = (JobQueue::shared(1), placer.drawn_pieces().into_iter());
            let unbuilt = pieces.filter(|piece| piece.if_built().is_none());
            let handles: Vec<JobHandle<()>> =
                unbuilt.map(|piece| jobs.submit(Priority::IDLE, move |_| _ = piece.get())).collect();
            jobs.flush();
            self.prewarm = Some(handles);
        }
    }

    fn invalidate(&mut self, placer: &Placer, Dirty { areas, keep_outs, mut pieces, .. }: Dirty) {
        self.driver.invalidate_areas(&areas);
        let Driver { streamer, servers, in_world, .. } = &mut self.driver;
        if !keep_outs.is_empty() {
            streamer.invalidate(Restart::Once, |spec, rect| {
                let mut layers = layers_of(placer, spec.key);
                layers.any(|layer| keep_outs.iter().any(|keep_out| placer.feels(keep_out, layer, rect)))
            });
        }
        if !pieces.is_empty() {
            pieces.sort_by(|a, b| a.1.x.total_cmp(&b.1.x));
            let is_edited = |spec: &TrackSpec<Part>, rect: Rect| {
                let strip = pieces[pieces.partition_point(|(_, at)| at.x < rect.min.x)..].iter();
                let mut inside = strip.take_while(|(_, at)| at.x < rect.max.x).filter(|(_, at)| rect.contains(*at));
                inside.any(|(key, _)| layers_of(placer, spec.key).any(|layer| placer.layer(layer).key == *key))
            };
            streamer.invalidate(Restart::Always, is_edited);
            streamer.rebuild_now(servers, if *in_world { CELLS_AT_ONCE } else { 0 }, is_edited);
        }
    }
}

impl Streaming for StrewnScatter3D {
    fn settings(&self) -> Settings {
        Settings {
            look: Look::Pieces,
            lens: Lens {
                lod_bias: self.lod_bias as f32,
                by_cell: self.debug_view == Self::DEBUG_VIEW_CELLS,
                ..Lens::PLAIN
            },
            enabled: self.enabled,
            frame_budget_ms: self.frame_budget_ms,
            worker_count: self.worker_count,
            collision_radius: self.collision_radius,
            collision_layer: self.collision_layer.0,
            collision_mask: self.collision_mask.0,
            render_layers: self.render_layers.0,
        }
    }

    fn driver(&self) -> &Driver {
        &self.driver
    }

    fn driver_mut(&mut self) -> &mut Driver {
        &mut self.driver
    }

    fn is_outdated(&self) -> bool {
        self.dirty.tracks || self.is_placer_outdated()
    }

    fn refresh(&mut self) {
        self.update_placer();
        let (dirty, placer) = (std::mem::take(&mut self.dirty), self.placer.clone().filter(|_| self.enabled));
        let drawn = self.drawn_tracks(placer.as_ref());
        if !drawn.iter().map(|spec| spec.content).eq(self.drawn_hashes.iter().copied()) {
            self.drawn_hashes = drawn.iter().map(|spec| spec.content).collect();
            (self.prewarm, self.overruns) = Default::default();
        }
        self.driver.streamer.set_tracks(Follows::Sources, placer.iter().map(body_track).collect());
        self.driver.streamer.set_tracks(Follows::Cameras, drawn);
        if let Some(placer) = placer {
            self.driver.streamer.set_tints(Tints::of(&placer));
            self.invalidate(&placer, dirty);
        }
    }

    fn before_frame(&mut self, frame: &mut Frame) {
        self.serve_threads(frame);
    }

    fn after_frame(&mut self) {
        self.weigh_the_view();
        self.start_prewarming();
        self.report_problems();
        let id = self.node().instance_id();
        if self.is_monitored != self.driver.in_world {
            self.is_monitored = self.driver.in_world;
            monitors::set_counted(id, self.is_monitored);
        }
        if self.driver.servers.proximity.pending() > 0 {
            later_with(id, Self::announce);
        }
    }
}
