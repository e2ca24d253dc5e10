//! Runs a streamer for a node, and keeps what it has made in step with the node's state in the scene tree.

use godot::classes::Viewport;
use godot::classes::notify::Node3DNotification as Notification;
use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_geometry::lamps::LampPacer;
use strewn_runtime::{Frame, OutOfTime};
use strewn_scatter::batching::{DrawCost, Lens, Summary, cost_by_rule};
use strewn_scatter::camera::Camera;
use strewn_scatter::camera_tracker::{CameraTracker, CameraView};
use strewn_scatter::stream::{Follows, Loading, Streamer, Viewers};

use super::borders::Borders;
use super::collision_sources::{CollisionSources, HELD};
use super::progress_signal::ProgressSignal;
use super::terrain_binding::{ReadError, TerrainBinding};
use super::viewers;
use crate::convert;
use crate::scheduler::{self, later_with};
use crate::servers::{Anchor, LampQuery, LampWatch, Look, Servers, StaticBody};
use crate::upload::landscape;

/// Every scatter and ground node is in this group, so that finding one does not cost by the size of the scene.
pub const GROUND_GROUP: &str = "_strewn_grounds";

/// The properties that every streaming node has.
#[derive(Clone, Copy)]
pub struct Settings {
    pub look: Look,
    /// Its `node_scale` is ignored.
    pub lens: Lens,
    pub enabled: bool,
    pub frame_budget_ms: f64,
    pub worker_count: i64,
    pub collision_radius: f64,
    pub collision_layer: u32,
    pub collision_mask: u32,
    pub render_layers: u32,
}

/// A node that streams.
pub trait Streaming: godot::obj::WithBaseField<Base = Node3D> + Inherits<Node3D> + Inherits<Node> {
    /// Whether it draws batches of instances, whose shadow casters are ordered for the sun, and split for lamps with shadows.
    const HAS_BATCHES: bool = false;
    /// How many frames it may skip after one with no steps, while what it has drawn serves the cameras.
    const IDLE_FRAMES: u8 = 0;

    fn settings(&self) -> Settings;
    fn driver(&self) -> &Driver;
    fn driver_mut(&mut self) -> &mut Driver;
    /// Whether [`Self::refresh`] has anything to do.
    fn is_outdated(&self) -> bool;
    /// Brings the tracks up to date with the node's properties and resources.
    fn refresh(&mut self);

    /// Whether other nodes may stand on its terrain, for which it is in [`GROUND_GROUP`].
    fn gives_ground(&self) -> bool {
        true
    }

    /// Rebuilds the meshes that a change to the lamps affects. The driver sees to batches itself.
    fn relight(&mut self) {}

    /// Called at the start of each turn, in a pause too.
    fn before_frame(&mut self, _frame: &mut Frame) {}

    /// Does the node's own work for a frame, after streaming, and returns whether it has more. It is not called while nothing is drawn.
    fn draw(&mut self, _frame: &mut Frame) -> bool {
        false
    }

    /// Called when the node has been moved, shown or hidden, or has entered or left a world, in a pause too.
    fn follow_anchor(&mut self) {}

    /// Whether what [`Self::draw`] has done serves these `cameras`.
    fn is_drawn_for(&self, _cameras: &[Camera]) -> bool {
        true
    }

    /// Called at the end of each frame's work, and when the node enters or leaves a world.
    fn after_frame(&mut self) {}

    fn node(&self) -> Gd<Node3D> {
        self.base().clone()
    }

    fn notified(&mut self, what: Notification) {
        match what {
            Notification::ENTER_WORLD => {
                scheduler::add_node(&self.to_gd(), |mut this, frame| this.bind_mut().run_frame(frame));
                self.base_mut().set_notify_transform(true);
                if self.gives_ground() {
                    self.base_mut().add_to_group(GROUND_GROUP);
                }
                self.driver_mut().in_world = true;
                self.driver_mut().game_viewport = viewers::game_viewport(&self.node());
                self.reconfigure();
                self.after_frame();
            }
            Notification::EXIT_WORLD => {
                scheduler::remove(self.node().instance_id());
                self.driver_mut().in_world = false;
                self.driver_mut().game_viewport = None;
                self.apply_settings();
                self.after_frame();
            }
            _ if Anchor::handles(what) => self.apply_settings(),
            _ => {}
        }
    }

    /// Call after any property is set. `settled` comes again, even if there turns out to be nothing to do.
    fn reconfigure(&mut self) {
        (self.driver_mut().has_announced, self.driver_mut().has_rested) = (false, false);
        self.apply_settings();
    }

    fn apply_settings(&mut self) {
        let (node, settings) = (self.node(), self.settings());
        let old = *self.driver().servers.anchor();
        self.driver_mut().follow(&node, &settings);
        if old != *self.driver().servers.anchor() {
            self.follow_anchor();
        }
    }

    fn run_frame(&mut self, frame: &mut Frame) {
        if self.may_skip_frame() {
            let driver = self.driver_mut();
            (driver.skipped_frames, driver.main_thread_ms) = (driver.skipped_frames + 1, frame.elapsed() / 1000.0);
            return;
        }
        self.driver_mut().skipped_frames = 0;
        self.before_frame(frame);
        let (node, settings) = (self.node(), self.settings());
        if !node.can_process() {
            return;
        }
        self.follow_lamps();
        if Self::HAS_BATCHES {
            self.driver_mut().follow_sun();
        }
        if self.is_outdated() {
            self.refresh();
            self.driver_mut().has_announced = false;
        }
        // If streaming left no time for reading in the last frame, reading goes first, so that neither is starved.
        if self.driver().is_reading_behind {
            let _ = self.read_terrain(frame, |frame| !frame.is_half_spent());
        }
        let has_read = frame.steps() > 0;
        let views = self.driver_mut().stream(&node, &settings, frame);
        let is_busy = scheduler::is_drawing() && self.draw(frame);
        // A camera in motion settles a node every few frames, and checking that again is not free.
        if self.driver_mut().has_just_settled(&views, is_busy) && node.has_connections(&self.driver().settled_signal.0)
        {
            // Deferred, so that a handler finds the node unborrowed and may do anything to it.
            later_with::<Self>(node.instance_id(), |mut this| {
                if this.bind().has_settled() {
                    this.upcast::<Node3D>().emit_signal("settled", &[]);
                } else {
                    this.bind_mut().driver_mut().has_announced = false;
                }
            });
        }
        let Driver { progress_signal, has_announced, loading, terrain, streamer, .. } = self.driver_mut();
        progress_signal.update(&node, *has_announced, || {
            loading.progress(terrain.building_progress(), streamer.built_and_pending())
        });
        let steps = frame.steps();
        let is_behind = self.read_terrain(frame, |_| true).is_err() && frame.steps() == steps && !has_read;
        let driver = self.driver_mut();
        (driver.is_reading_behind, driver.steps) = (is_behind, frame.steps());
        self.after_frame();
        self.driver_mut().main_thread_ms = frame.elapsed() / 1000.0;
    }

    fn may_skip_frame(&self) -> bool {
        let driver = self.driver();
        let is_idle = driver.skipped_frames < Self::IDLE_FRAMES && driver.has_rested && driver.steps == 0;
        driver.game_viewport.as_ref().filter(|_| is_idle).is_some_and(|viewport| {
            let anchor = driver.servers.anchor();
            let views = viewers::views(&viewers::cameras_from(viewport, anchor.render_layers), anchor);
            self.is_drawn_for(&driver.cameras(&views))
        })
    }

    fn lamp_query(&self) -> LampQuery {
        LampQuery { wants_shadows: Self::HAS_BATCHES, ..self.driver().servers.anchor().into() }
    }

    fn follow_lamps(&mut self) {
        let query = self.lamp_query();
        let Driver { lamps, lamp_pacer, streamer, .. } = self.driver_mut();
        if !lamp_pacer.is_due(|| streamer.is_relit()) {
            return;
        }
        let has_changed = lamps.update(query).is_some();
        lamp_pacer.looked(has_changed);
        if has_changed {
            streamer.set_lamps(lamps.lamps().clone());
            self.driver_mut().has_announced = false;
            self.relight();
        }
    }

    /// Reads the ground that streaming waits for, while there is time in `frame` and it `goes_on`.
    fn read_terrain(&mut self, frame: &mut Frame, goes_on: fn(&Frame) -> bool) -> Result<(), OutOfTime> {
        while let Some(rect) = self.driver_mut().next_unread() {
            if !self.read_terrain_in(rect, frame, goes_on)? {
                break;
            }
        }
        Ok(())
    }

    /// The same for the ground under `rect`. It returns whether it read any.
    fn read_terrain_in(
        &mut self,
        rect: Rect,
        frame: &mut Frame,
        goes_on: fn(&Frame) -> bool,
    ) -> Result<bool, OutOfTime> {
        let Some(reader) = self.driver().terrain.reader() else { return Ok(false) };
        // The terrain's script may call this node.
        let _unborrowed = self.base_mut();
        reader.read_within(rect, frame, goes_on).or_else(|halt| match halt {
            ReadError::Fault(_) => Ok(false),
            ReadError::OutOfTime => Err(OutOfTime),
        })
    }

    fn has_settled(&self) -> bool {
        let driver = self.driver();
        driver.in_world && driver.has_announced && !driver.has_new_lamps(self.lamp_query()) && {
            crate::resources::Watch::recheck_arrays();
            !self.is_outdated() && {
                let (views, transform) = (driver.camera_views(&self.node()), &driver.servers.anchor().transform);
                let sources = driver.sources.read_all(transform, self.settings().collision_radius);
                let viewers = Viewers { cameras: driver.cameras(&views), sources };
                driver.is_settled(&views, &viewers) && self.is_drawn_for(&viewers.cameras)
            }
        }
    }

    /// Does at once what the next frame would start with, and waits for a terrain that is being built.
    fn catch_up(&mut self) {
        self.apply_settings();
        if self.is_outdated() {
            self.refresh();
            self.driver_mut().has_announced = false;
        }
        if self.finish_terrain() {
            self.refresh();
        }
    }

    /// Blocks while the terrain is being built, and returns whether it was.
    fn finish_terrain(&mut self) -> bool {
        let Some(finish) = self.driver().terrain.finisher() else { return false };
        // The terrain's script may call this node.
        let _unborrowed = self.base_mut();
        finish();
        true
    }

    fn hold_solid(&mut self, position: Vector3, radius: f64) {
        let refuse = |error: String| godot_error!("{}.make_solid: {error}.", Self::class_id());
        if let Err(error) = strewn_scatter::limits::COLLISION_RADIUS.check("radius", radius) {
            return refuse(error.to_string());
        } else if !position.is_finite() {
            return refuse(format!("position cannot be {position}: it must be finite"));
        } else if !self.driver().in_world {
            return refuse("the node is not in the scene tree".into());
        }
        self.catch_up();
        let (settings, driver) = (self.settings(), self.driver_mut());
        driver.sources.held = (radius > 0.0).then_some((position, radius));
        driver.sources.poll(&mut driver.viewers.sources, &driver.servers.anchor().transform, settings.collision_radius);
        if let Some((mut reader, held)) = driver.terrain.reader().zip(driver.viewers.sources.get(&HELD)) {
            let unread = driver.streamer.unread_round(held.at, held.reach);
            let _unborrowed = self.base_mut();
            unread.into_iter().try_for_each(|rect| reader.read_now(rect)).unwrap_or_else(refuse);
        }
        let driver = self.driver_mut();
        driver.streamer.solidify(&driver.viewers, HELD, &mut driver.servers);
        StaticBody::flush(driver.servers.anchor().space);
        driver.has_announced = false;
    }

    fn add_source(&mut self, source: Option<Gd<Node3D>>, radius: f64) {
        if let Err(error) = self.driver_mut().sources.add(source, radius) {
            godot_error!("{}.add_collision_source: {error}.", Self::class_id());
        }
    }
}

/// The name of the `settled` signal, which is slow to make in every frame.
pub struct SettledSignal(pub StringName);

impl Default for SettledSignal {
    fn default() -> Self {
        Self("settled".into())
    }
}

/// The streaming state of one node.
#[derive(Default)]
pub struct Driver {
    pub servers: Servers,
    pub sources: CollisionSources,
    pub terrain: TerrainBinding,
    pub borders: Borders,
    /// In the last frame, streaming left no time for reading the terrain.
    is_reading_behind: bool,
    pub streamer: Streamer<Servers>,
    pub lamps: LampWatch,
    lamp_pacer: LampPacer,
    camera_tracker: CameraTracker,
    /// As of the last frame. The last cameras stay when all have gone, so that losing a camera does not empty the world.
    pub viewers: Viewers,
    pub in_world: bool,
    /// See [`viewers::game_viewport`].
    game_viewport: Option<Gd<Viewport>>,
    /// Whether the tracks were made with occluders.
    has_occluders: bool,
    /// `settled` has been emitted since there was last work to do.
    has_announced: bool,
    /// It has settled at least once since its settings last changed.
    pub has_rested: bool,
    /// How often it has settled.
    pub settlings: u64,
    settled_signal: SettledSignal,
    loading: Loading,
    progress_signal: ProgressSignal,
    steps: usize,
    /// See [`Streaming::IDLE_FRAMES`].
    skipped_frames: u8,
    main_thread_ms: f64,
}

impl Driver {
    /// Streams for one frame, and returns the views that it did so for.
    fn stream(&mut self, node: &Gd<Node3D>, settings: &Settings, frame: &mut Frame) -> Vec<CameraView> {
        self.terrain.tick();
        self.loading.has_terrain_stage |= self.terrain.building_progress().is_some();
        let cameras = match &self.game_viewport {
            Some(viewport) if scheduler::is_drawing() => viewers::cameras_from(viewport, settings.render_layers),
            _ => viewers::drawn_cameras(node, settings.render_layers),
        };
        self.servers.drawing.has_motion_vectors = cameras.iter().any(|camera| camera.has_motion_vectors);
        let views = viewers::views(&cameras, self.servers.anchor());
        self.camera_tracker.update(&views, self.terrain.terrain(), self.streamer.jobs());
        self.viewers.cameras = self.cameras(&views);
        self.sources.poll(&mut self.viewers.sources, &self.servers.anchor().transform, settings.collision_radius);

        let (failures, steps) = (self.streamer.failures(), frame.steps());
        self.streamer.update(&self.viewers, &mut self.servers, frame);
        if self.streamer.failures() > failures {
            godot_error!(
                "{}: a cell could not be built, and is left empty. This is a bug in Strewn.",
                node.get_class()
            );
        }
        self.has_announced &= frame.steps() == steps && self.camera_tracker.is_current(&views, self.terrain.terrain());
        let _ = self.servers.free_unused(frame);
        views
    }

    fn follow_sun(&mut self) {
        let Anchor { scenario, transform, .. } = *self.servers.anchor();
        let sun = landscape::sun_in(scenario);
        self.streamer.set_sun(sun.map(|sun| convert::vec3(transform.basis.transposed() * sun.to_sun)));
    }

    /// Call after [`Self::stream`]. A node that `is_busy` with work of its own has not settled.
    fn has_just_settled(&mut self, views: &[CameraView], is_busy: bool) -> bool {
        self.has_announced &= !is_busy;
        let has_just_settled = !self.has_announced && !is_busy && self.is_settled(views, &self.viewers);
        if has_just_settled {
            (self.has_rested, self.loading) = (true, Loading::after(self.streamer.built_and_pending()[0]));
        }
        self.settlings += u64::from(has_just_settled);
        self.has_announced |= has_just_settled;
        has_just_settled
    }

    fn camera_views(&self, node: &Gd<Node3D>) -> Vec<CameraView> {
        let anchor = self.servers.anchor();
        viewers::views(&viewers::drawn_cameras(node, anchor.render_layers), anchor)
    }

    fn cameras(&self, views: &[CameraView]) -> Vec<Camera> {
        let cameras: Vec<_> = self.camera_tracker.cameras(views).collect();
        if cameras.is_empty() { self.viewers.cameras.clone() } else { cameras }
    }

    /// The ground to read next: that of collision, then that which locates a camera, and then that of drawing.
    fn next_unread(&mut self) -> Option<Rect> {
        let for_camera =
            self.camera_tracker.next_unread(self.terrain.terrain().filter(|terrain| terrain.is_supplied())?);
        match (self.streamer.next_unread(), for_camera) {
            (Some((Follows::Sources, rect)), _) | (_, Some(rect)) | (Some((_, rect)), None) => Some(rect),
            (None, None) => None,
        }
    }

    /// Ground that cannot be read has been reported, and is not waited for.
    fn is_settled(&self, views: &[CameraView], viewers: &Viewers) -> bool {
        let is_unreadable = || self.terrain.fault().is_some();
        !self.terrain.is_waiting()
            && (self.camera_tracker.is_current(views, self.terrain.terrain()) || is_unreadable())
            && (self.streamer.is_settled(viewers) || self.streamer.is_held_up() && is_unreadable())
    }

    /// Whether [`Self::update_occluders`] would give another answer than it last did.
    pub fn are_occluders_outdated(&self) -> bool {
        let layers = self.servers.anchor().render_layers;
        self.game_viewport.as_ref().is_some_and(|own| viewers::wants_occluders(own, layers) != self.has_occluders)
    }

    /// Whether the tracks should have occluders, unless the node has a material of the user's, which may be see-through.
    pub fn update_occluders(&mut self) -> bool {
        self.has_occluders ^= self.are_occluders_outdated();
        self.has_occluders
    }

    fn has_new_lamps(&self, query: LampQuery) -> bool {
        !self.lamp_pacer.is_resting() && self.lamps.is_outdated(query)
    }

    pub fn waits_for_solid_ground(&mut self) -> bool {
        matches!(self.streamer.next_unread(), Some((Follows::Sources, _)))
    }

    fn follow(&mut self, node: &Gd<Node3D>, settings: &Settings) {
        let Settings { render_layers, collision_layer, collision_mask, .. } = *settings;
        let anchor = Anchor { render_layers, collision_layer, collision_mask, ..*self.servers.anchor() };
        let anchor = anchor.following(node, self.in_world, settings.enabled);
        if anchor.scenario.is_valid() && scheduler::is_drawing() {
            self.servers.materials.built_in(settings.look);
        }
        self.servers.set_anchor(anchor);
        self.streamer.set_lens(Lens { node_scale: viewers::scale_of(&anchor.transform), ..settings.lens });
        self.streamer.jobs().set_concurrency(settings.worker_count as usize);
        scheduler::set_budget(node.instance_id(), settings.frame_budget_ms);
    }

    /// The entries of `get_stats` that every node has.
    pub fn stats(&self) -> VarDictionary {
        let (counts, pages) = (self.streamer.counts(), self.servers.pages.table.shown_count());
        let (bodies, shapes) = self.servers.bodies.bodies_and_shapes();
        vdict! {
            "cells" => counts.cells.saturating_sub(pages) as i64,
            "pages" => pages as i64,
            "cells_pending" => counts.pending as i64,
            "cells_built" => counts.built as i64,
            "cells_cancelled" => counts.cancelled as i64,
            "bodies" => bodies as i64,
            "shapes" => shapes as i64,
            "occluders" => self.servers.drawing.occluders() as i64,
            "is_solid" => self.streamer.is_solid(&self.viewers),
            "drawn_distance" => self.streamer.drawn_distance(&self.viewers),
            "steps" => self.steps as i64,
            "main_thread_ms" => self.main_thread_ms,
        }
    }

    /// The terrain's problems, and then the node's `own`.
    pub fn problems(&self, own: impl Iterator<Item = String>) -> Vec<String> {
        self.terrain.problems().into_iter().chain(own).collect()
    }

    /// Where the first camera last was, in the node's own space.
    pub fn local_eye(&self) -> Option<glam::DVec3> {
        self.viewers.cameras.first().map(|camera| camera.at)
    }

    /// What `drawn` costs by [`cost_by_rule`], for the first camera if that looks `toward` a global direction.
    pub fn costs<'a>(
        &self,
        drawn: impl Iterator<Item = &'a Summary>,
        toward: Vector3,
    ) -> std::collections::BTreeMap<(u8, Option<u32>), DrawCost> {
        let anchor = self.servers.anchor();
        let toward = crate::convert::ground_point(anchor.to_local.basis * toward).as_vec2();
        cost_by_rule(drawn, (self.local_eye().unwrap_or_default(), toward), viewers::scale_of(&anchor.transform))
    }

    /// Has `settled` come again, for work that took no step.
    pub fn unsettle(&mut self) {
        self.has_announced = false;
    }

    /// Reads the borders of its world's regions, if they are outdated, and returns whether it did.
    pub fn update_borders(&mut self) -> bool {
        self.borders.update(self.terrain.terrain().map_or(Rect::EVERYWHERE, |terrain| terrain.layout().area))
    }

    /// What `get_progress` gives.
    pub fn progress(&self) -> f32 {
        if self.has_announced {
            1.0
        } else {
            self.loading.progress(self.terrain.building_progress(), self.streamer.built_and_pending())
        }
    }

    /// Whether it had nothing left to do in the last frame.
    pub fn is_at_rest(&self) -> bool {
        self.has_announced
    }

    /// The entries of `get_stats` for a node that draws pieces.
    pub fn piece_stats(&self) -> VarDictionary {
        let add =
            |(count, triangles), (batch, _): (&Summary, _)| (count + 1, triangles + batch.instances * batch.triangles);
        let (batches, triangles) = self.servers.drawing.batches().fold((0_usize, 0), add);
        let mut stats = vdict! {
            "pieces" => self.streamer.counts().pieces as i64,
            "batches" => batches as i64,
            "batches_pooled" => self.servers.drawing.pooled() as i64,
            "triangles" => triangles as i64,
        };
        stats.extend_dictionary(&self.stats(), false);
        stats
    }
}
