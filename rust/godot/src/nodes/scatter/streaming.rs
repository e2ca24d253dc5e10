//! Turns the scatter's settings into the tracks that its driver streams.

use crate::nodes::driver::{Driver, Settings, Streaming};
use crate::nodes::viewers;
use crate::scheduler::{self, later_with};
use crate::servers::{DebugView, Look};
use godot::classes::{Camera3D, Engine};
use godot::prelude::*;
use std::sync::Arc;
use strewn_geometry::Rect;
use strewn_runtime::{Cancel, Frame, OutOfTime};
use strewn_scatter::parts::{Lens, body_track, layer_tracks};
use strewn_scatter::place::Placer;
use strewn_scatter::stream::{Follows, Rings};

use super::{Outdated, StrewnScatter3D, monitors, profile};

impl StrewnScatter3D {
    pub(super) fn edited(&mut self, property: &str) {
        match property {
            "terrain" => self.driver.terrain.set_resource(self.terrain.clone()),
            "rules" => self.valid_rules.is_stale = true,
            "maps" => self.valid_maps.is_stale = true,
            "build_ahead" => self.driver.streamer.stop_sideline(),
            "budget_draw_calls" | "budget_million_triangles" => self.overruns = profile::Overruns::default(),
            _ => {}
        }
        self.outdated = self.outdated.max(match property {
            "world_seed" | "density" => Outdated::Placer,
            "enabled" => Outdated::Bodies,
            "cell_size" | "ring_ranges" | "lod_bias" | "drawn" | "quality" => Outdated::Drawing,
            _ => Outdated::Nothing,
        });
        if matches!(property, "material_override" | "debug_view") {
            let view =
                [DebugView::None, DebugView::Levels, DebugView::Cells, DebugView::Collision][self.debug_view as usize];
            if self.driver.servers.set_materials(self.material_override.clone(), view) {
                self.outdated = self.outdated.max(Outdated::Bodies);
            }
        }
        self.reconfigure();
    }

    /// If they cannot be used, the last good ones stay.
    pub(super) fn read_rings(&mut self) {
        let ranges = self.ring_ranges.as_slice().iter().copied().map(f64::from).collect();
        let read = Rings::new(self.cell_size, ranges).map_err(|error| format!("The rings cannot be used: {error}."));
        self.valid_rings.set(read);
    }

    pub(super) fn drawn_tracks(
        &self,
        placer: &Arc<Placer>,
    ) -> Vec<strewn_scatter::stream::TrackSpec<strewn_scatter::parts::Part>> {
        let rings = self.valid_rings.value.as_ref().filter(|_| self.drawn && scheduler::is_drawing());
        rings.map(|rings| layer_tracks(placer, rings, self.lens)).unwrap_or_default()
    }

    fn start_building_ahead(&mut self) {
        let is_wanted = self.build_ahead && self.worker_count > 1 && self.driver.in_world && self.driver.is_at_rest();
        let Some(placer) = self.placer.as_ref().filter(|_| is_wanted && self.is_drawn_in_a_game) else { return };
        self.driver.streamer.start_sideline(|| {
            let pieces = placer.drawn_pieces();
            move |cancel: &Cancel| pieces.iter().take_while(|_| !cancel.is_set()).for_each(|piece| _ = piece.get())
        });
    }

    pub(super) fn lens_for(&self, camera: Option<&Gd<Camera3D>>) -> Lens {
        Lens {
            detail: camera.map_or(self.lens.detail, |camera| viewers::zoom_of(camera) * self.lod_bias as f32),
            node_scale: viewers::scale_of(&self.driver.servers.anchor().transform),
            standoff: camera.map_or(1.0, viewers::standoff_of),
            by_cell: self.debug_view == Self::DEBUG_VIEW_CELLS,
            quality: self.quality as f32,
        }
    }
}

impl Streaming for StrewnScatter3D {
    fn settings(&self) -> Settings {
        Settings {
            look: Look::Pieces,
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

    fn is_outdated(&self, camera: Option<&Gd<Camera3D>>) -> bool {
        self.outdated != Outdated::Nothing
            || self.is_placer_outdated()
            || !self.lens.serves(self.lens_for(camera))
            || !self.edits.is_empty()
            || !self.moved.is_empty()
            || !self.reshaped.is_empty()
            || self.has_new_ground
    }

    fn refresh(&mut self, camera: Option<&Gd<Camera3D>>) {
        self.update_placer();
        let (outdated, lens) = (std::mem::replace(&mut self.outdated, Outdated::Nothing), self.lens_for(camera));
        let placer = self.placer.clone().filter(|_| self.enabled);
        if outdated >= Outdated::Bodies {
            self.driver.set_tracks(Follows::Sources, placer.iter().map(body_track).collect());
        }
        if outdated >= Outdated::Drawing {
            self.driver.streamer.stop_sideline();
            self.overruns = profile::Overruns::default();
        }
        if outdated >= Outdated::Drawing || !self.lens.serves(lens) {
            self.lens = lens;
            self.read_rings();
            let tracks: Vec<_> = placer.iter().flat_map(|placer| self.drawn_tracks(placer)).collect();
            self.is_drawn_in_a_game = !tracks.is_empty() && !Engine::singleton().is_editor_hint();
            self.driver.set_tracks(Follows::Eye, tracks);
        }
        self.rebuild_touched(placer);
    }

    fn answer(&mut self, frame: &mut Frame, goes_on: fn(&Frame) -> bool) -> Result<Option<Rect>, OutOfTime> {
        self.advance_awaited(frame, goes_on)
    }

    fn worked(&mut self) {
        self.weigh_the_view();
        self.start_building_ahead();
        self.report_problems();
        if self.awaited.has_news() {
            later_with(self.node().instance_id(), Self::deliver);
        }
        if self.is_monitored != self.driver.in_world {
            self.is_monitored = self.driver.in_world;
            monitors::set_counted(self.node().instance_id(), self.is_monitored);
        }
        if self.driver.servers.roll.most_news() > 0 {
            later_with(self.node().instance_id(), Self::announce);
        }
    }
}
