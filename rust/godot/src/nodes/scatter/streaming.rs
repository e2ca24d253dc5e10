//! Passes the scatter's property edits on to its state and its driver.

use godot::classes::Engine;
use godot::prelude::*;
use strewn_runtime::{Frame, OutOfTime};
use strewn_scatter::batching::Lens;
use strewn_scatter::invalidation::Drawn;
use strewn_scatter::prewarm::Prewarm;
use strewn_scatter::quality::Quality;
use strewn_scatter::stream::{Follows, Rings};

use super::{StrewnScatter3D, monitors};
use crate::nodes::driver::{Driver, Settings, Streaming};
use crate::scheduler::{self, later_with};
use crate::servers::{DebugView, ImpostorCapture, Look, is_drawn_on_impostors};

/// The most cells that removals and plantings rebuild in one frame, outside the budget. The rest stream in.
const CELLS_AT_ONCE: usize = 32;

impl StrewnScatter3D {
    pub(super) fn edited(&mut self, property: &str) {
        match property {
            "clock" => return self.regrow(),
            "author" => return,
            "quality_preset" => {
                return self.set_quality(self.custom_quality.quality_for(self.quality_preset, self.quality));
            }
            "quality" => {
                let preset = self.custom_quality.preset_for(self.quality);
                self.set_quality_preset(preset);
            }
            _ => {}
        }
        match property {
            "terrain" => self.driver.terrain.set_resource(self.terrain.clone()),
            "rules" | "world_seed" | "density" => self.valid_rules.is_stale = true,
            "placed_pieces" | "erased_pieces" => self.apply_hand_edits(),
            "maps" => self.valid_maps.is_stale = true,
            "build_ahead" | "worker_count" => self.prewarm = None,
            "budget_draw_calls" | "budget_million_triangles" | "lod_bias" => {
                (self.overruns, self.was_at_rest) = Default::default()
            }
            "enabled" | "cell_size" | "ring_ranges" | "drawn" | "quality" | "impostors" => self.state.note_settings(),
            "material_override" | "debug_view" => {
                let view = [DebugView::None, DebugView::Levels, DebugView::Cells, DebugView::Collision]
                    [self.debug_view as usize];
                self.material_override.iter().for_each(crate::upload::season::add_any);
                if self.driver.servers.set_materials(self.material_override.clone(), view) {
                    // Bodies gain or lose their outlines only when they are made anew.
                    self.driver.streamer.set_tracks(Follows::Sources, Vec::new());
                }
                self.state.note_settings();
            }
            _ => {}
        }
        if matches!(property, "terrain" | "rules" | "world_seed" | "density" | "maps") {
            self.shared.mark_outdated();
        }
        self.reconfigure();
    }

    fn capture_impostor(&mut self, frame: &mut Frame) -> Result<(), OutOfTime> {
        let request = self.baker.next_capture();
        self.capture.take_if(|capture| request.is_none_or(|request| request.key != capture.key));
        let Some((piece, request)) = request.and_then(|own| Some((own.piece.upgrade()?, own))) else { return Ok(()) };
        let materials = &mut self.capture_materials;
        let capture = match &mut self.capture {
            Some(capture) => capture,
            none => none
                .insert(frame.spend(ImpostorCapture::CREATION, || ImpostorCapture::new(&piece, request, materials))?),
        };
        if let Some(finished) = capture.advance(&piece, materials, frame)? {
            self.capture = None;
            self.baker.finish_capture(finished, self.driver.streamer.jobs());
        }
        Ok(())
    }

    /// Once a game's first view has settled, gets every other piece of the rules ready.
    fn start_prewarming(&mut self) {
        let is_wanted = self.build_ahead && self.worker_count > 1 && self.driver.in_world && self.driver.is_at_rest();
        let is_due = is_wanted
            && self.prewarm.is_none()
            && !self.state.drawn_hashes().is_empty()
            && !Engine::singleton().is_editor_hint();
        if let Some(placer) = self.placer().filter(|_| is_due).cloned() {
            let impostors = self.impostors.then(|| self.driver.servers.materials.impostors.placeholders());
            self.prewarm = Some(Prewarm::start(impostors.into_iter().flatten().chain(placer.drawn_pieces())));
        }
    }
}

impl Streaming for StrewnScatter3D {
    const HAS_BATCHES: bool = true;

    fn gives_ground(&self) -> bool {
        !self.is_hosted
    }

    fn settings(&self) -> Settings {
        Settings {
            look: Look::Pieces,
            lens: Lens {
                lod_bias: self.lod_bias as f32 * Quality(self.quality).distance_scale(),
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
        !self.state.is_applied() || self.is_placer_outdated() || self.driver.are_occluders_outdated()
    }

    fn refresh(&mut self) {
        self.update_placer();
        // If the rings cannot be used, the last valid ones stay.
        let rings = Rings::new(self.cell_size, self.ring_ranges.as_slice().iter().copied().map(f64::from).collect());
        self.valid_rings.set(rings.map_err(|error| format!("The rings cannot be used: {error}.")));
        let rings = self.valid_rings.value.as_ref().filter(|_| self.drawn && scheduler::is_drawing());
        let material = self.material_override.as_ref().filter(|own| !is_drawn_on_impostors(own));
        self.baker.set_material(material.map(|own| own.instance_id().to_i64()));
        let impostors = self.impostors.then_some(&self.baker.shared);
        let has_occluders = self.driver.update_occluders() && self.material_override.is_none();
        let drawn =
            rings.map(|rings| Drawn { rings, quality: Quality(self.quality).share(), impostors, has_occluders });
        let (old_hashes, Driver { streamer, servers, in_world, .. }) =
            (self.state.drawn_hashes().to_vec(), &mut self.driver);
        self.state.apply((streamer, servers), self.enabled, drawn, if *in_world { CELLS_AT_ONCE } else { 0 });
        self.contribute();
        if self.state.drawn_hashes() != old_hashes {
            (self.prewarm, self.overruns, self.was_at_rest) = Default::default();
            self.baker.set_pieces(&self.placer().map(|placer| placer.drawn_pieces()).unwrap_or_default());
            self.overrides.retain(|id| self.baker.uses_material(id));
        }
    }

    fn draw(&mut self, frame: &mut Frame) -> bool {
        let _ = self.capture_impostor(frame);
        let is_baking = self.baker.update(&mut self.driver.streamer, |id| self.overrides.source(id));
        let materials = &mut self.driver.servers.materials;
        while let Some(impostor) = self.baker.rebaked.last() {
            match materials.impostors.upload_work(impostor) {
                Some(work) if frame.spend(work, || materials.upload_impostor(impostor)).is_err() => break,
                Some(_) => {}
                None => _ = self.baker.rebaked.pop(),
            }
        }
        if let Some(prewarm) = &mut self.prewarm {
            let _ = prewarm.advance(&mut self.driver.servers, frame);
        }
        // A game that waits for `settled` must not wait for its window to be restored.
        let is_stalled = self.capture.as_ref().is_some_and(|capture| capture.is_stalled);
        is_baking || self.baker.has_first_captures() && !is_stalled
    }

    fn follow_anchor(&mut self) {
        self.contribute();
    }

    fn before_frame(&mut self, frame: &mut Frame) {
        self.serve_threads(frame);
    }

    fn after_frame(&mut self) {
        self.check_budgets();
        self.start_prewarming();
        self.report_problems();
        let id = self.node().instance_id();
        if self.is_monitored != self.driver.in_world {
            self.is_monitored = self.driver.in_world;
            monitors::set_counted(id, self.is_monitored);
        }
        let sources =
            self.driver.viewers.sources.iter().filter(|(id, _)| **id != crate::nodes::collision_sources::HELD);
        self.driver.servers.proximity.follow(sources.map(|(_, source)| source.at));
        if self.driver.servers.proximity.pending() > 0 {
            later_with(id, Self::announce);
        }
    }
}
