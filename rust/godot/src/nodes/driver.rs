//! Runs a streamer for a node, and keeps what it has made in step with the node's state in the scene tree.

use godot::classes::Camera3D;
use godot::classes::notify::Node3DNotification as Notification;
use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_geometry::lamps::LampChanges;
use strewn_runtime::{Frame, JobQueue, OutOfTime};
use strewn_scatter::batching::Summary;
use strewn_scatter::parts::Part;
use strewn_scatter::stream::{Follows, LampPacer, Streamer, TrackSpec, Viewers};

use super::terrain_binding::{Halt, TerrainBinding};
use super::viewers::{self, Sources};
use crate::scheduler::{self, later_with};
use crate::servers::{Anchor, LampWatch, Look, Servers, StaticBody};

/// The properties that every streaming node has.
#[derive(Clone, Copy)]
pub struct Settings {
    pub look: Look,
    pub enabled: bool,
    pub frame_budget_ms: f64,
    pub worker_count: i64,
    pub collision_radius: f64,
    pub collision_layer: u32,
    pub collision_mask: u32,
    pub render_layers: u32,
}

/// A node that streams.
pub trait Streaming: godot::obj::WithBaseField<Base = Node3D> + Inherits<Node3D> {
    fn settings(&self) -> Settings;
    fn driver(&self) -> &Driver;
    fn driver_mut(&mut self) -> &mut Driver;
    /// Whether [`Self::refresh`] has anything to do.
    fn is_outdated(&self, camera: Option<&Gd<Camera3D>>) -> bool;
    /// Brings the tracks up to date with the node's properties and resources.
    fn refresh(&mut self, camera: Option<&Gd<Camera3D>>);

    /// Rebuilds the meshes that a change to the lamps affects. The driver sees to batches itself.
    fn relight(&mut self, _changes: &LampChanges) {}

    /// Spends some of `frame` on what a game has asked, and gives any ground that that waits for.
    fn answer(&mut self, _frame: &mut Frame, _goes_on: fn(&Frame) -> bool) -> Result<Option<Rect>, OutOfTime> {
        Ok(None)
    }

    /// Called at the end of each frame's work, and when the node enters or leaves a world.
    fn worked(&mut self) {}

    fn node(&self) -> Gd<Node3D> {
        self.base().clone()
    }

    fn notified(&mut self, what: Notification) {
        match what {
            Notification::ENTER_WORLD => {
                scheduler::add(&self.to_gd(), |mut this, frame| {
                    if this.upcast_ref::<Node3D>().can_process() {
                        this.bind_mut().run_frame(frame);
                    }
                });
                self.base_mut().set_notify_transform(true);
                self.driver_mut().in_world = true;
                self.reconfigure();
                self.worked();
            }
            Notification::EXIT_WORLD => {
                scheduler::remove(self.node().instance_id());
                self.driver_mut().in_world = false;
                self.apply_settings();
                self.worked();
            }
            _ if Anchor::heeds(what) => self.apply_settings(),
            _ => {}
        }
    }

    /// Call after any property is set. `settled` comes again, even if there turns out to be nothing to do.
    fn reconfigure(&mut self) {
        self.driver_mut().announced = false;
        self.apply_settings();
    }

    fn apply_settings(&mut self) {
        let (node, settings) = (self.node(), self.settings());
        self.driver_mut().follow(&node, &settings);
    }

    fn run_frame(&mut self, frame: &mut Frame) {
        let (node, settings) = (self.node(), self.settings());

        let camera = viewers::camera(&node);
        self.follow_lamps();
        let refreshed = self.is_outdated(camera.as_ref());
        if refreshed {
            self.refresh(camera.as_ref());
        }
        // Whichever was crowded out goes first, so that neither is starved.
        if self.driver().is_reading_behind {
            let _ = self.read_and_answer(frame, |frame| !frame.is_half_spent());
        }
        let (driver, steps_before) = (self.driver_mut(), frame.steps());
        driver.terrain.tick();
        driver.servers.drawing.has_motion_vectors = camera.as_ref().is_some_and(viewers::has_motion_vectors);
        driver.eye = driver.eye(camera.as_ref());
        let mut viewers = std::mem::take(&mut driver.last_viewers);
        driver.sources.find(&mut viewers, &driver.servers.anchor().transform, driver.eye, settings.collision_radius);
        driver.sources.forget_freed();
        let failures = driver.streamer.failures();
        driver.streamer.update(&viewers, &mut driver.servers, frame);
        if driver.streamer.failures() > failures {
            godot_error!(
                "{}: a cell could not be built, and is left empty. This is a bug in Strewn.",
                node.get_class()
            );
        }
        driver.announced &= !refreshed && frame.steps() == steps_before;
        if !driver.announced && driver.is_settled(&viewers) {
            driver.announced = true;
            // Deferred, so that a handler finds the node unborrowed and may do anything to it.
            later_with::<Self>(node.instance_id(), |mut this| {
                if this.bind().has_settled() {
                    this.upcast::<Node3D>().emit_signal("settled", &[]);
                } else {
                    this.bind_mut().driver_mut().announced = false;
                }
            });
        }
        driver.last_viewers = viewers;
        let steps = frame.steps();
        let is_behind = self.read_and_answer(frame, |_| true).is_err() && frame.steps() == steps && steps_before == 0;
        let driver = self.driver_mut();
        (driver.is_reading_behind, driver.steps) = (is_behind, frame.steps());
        self.worked();
        self.driver_mut().main_thread_ms = frame.elapsed() / 1000.0;
    }

    fn follow_lamps(&mut self) {
        let Driver { lamps, lamp_pacer, streamer, servers, .. } = self.driver_mut();
        if !lamp_pacer.is_due(|| streamer.is_relit()) {
            return;
        }
        let old = lamps.update(servers.anchor().into());
        lamp_pacer.looked(old.is_some());
        if let Some((old, new)) = old.map(|old| (old, lamps.lamps().clone())) {
            streamer.set_lamps(new.clone());
            self.driver_mut().announced = false;
            self.relight(&new.changes_since(&old));
        }
    }

    /// Reads the ground that collision waits for, then that of queries, and then that of drawing.
    fn read_and_answer(&mut self, frame: &mut Frame, goes_on: fn(&Frame) -> bool) -> Result<(), OutOfTime> {
        loop {
            let asked = self.answer(frame, goes_on)?;
            let Some(reader) = self.driver().terrain.reader() else { return Ok(()) };
            let rect = match (self.driver_mut().streamer.next_unread(), asked) {
                (Some((Follows::Sources, rect)), _) | (_, Some(rect)) | (Some((_, rect)), None) => rect,
                (None, None) => return Ok(()),
            };
            // The terrain's script may call this node.
            let _unborrowed = self.base_mut();
            match reader.read_within(rect, frame, goes_on) {
                Ok(true) => {}
                Ok(false) | Err(Halt::Fault(_)) => return Ok(()),
                Err(Halt::OutOfTime) => return Err(OutOfTime),
            }
        }
    }

    fn has_settled(&self) -> bool {
        let driver = self.driver();
        driver.in_world && driver.announced && !driver.has_new_lamps() && {
            let camera = viewers::camera(&self.node());
            !self.is_outdated(camera.as_ref()) && driver.is_settled(&driver.viewers(camera.as_ref(), &self.settings()))
        }
    }

    /// Does at once what the next frame would start with.
    fn catch_up(&mut self) {
        self.apply_settings();
        let camera = viewers::camera(&self.node());
        if self.is_outdated(camera.as_ref()) {
            self.refresh(camera.as_ref());
            self.driver_mut().announced = false;
        }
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
        let viewers = driver.viewers(None, &settings);
        if let Some((mut reader, held)) = driver.terrain.reader().zip(viewers.sources.get(&viewers::HELD)) {
            let unread = driver.streamer.unread_round(held.at, held.reach);
            let _unborrowed = self.base_mut();
            unread.into_iter().try_for_each(|rect| reader.read_now(rect)).unwrap_or_else(refuse);
        }
        let driver = self.driver_mut();
        driver.streamer.solidify(&viewers, viewers::HELD, &mut driver.servers);
        StaticBody::flush(driver.servers.anchor().space);
        driver.announced = false;
    }

    fn add_source(&mut self, source: Option<Gd<Node3D>>, radius: f64) {
        if let Err(error) = self.driver_mut().sources.add(source, radius) {
            godot_error!("{}.add_collision_source: {error}.", Self::class_id());
        }
    }
}

/// The streaming state of one node.
pub struct Driver {
    pub servers: Servers,
    pub sources: Sources,
    pub terrain: TerrainBinding,
    /// In the last frame, streaming left no time for reading ground or answering.
    is_reading_behind: bool,
    pub streamer: Streamer<Servers>,
    pub lamps: LampWatch,
    lamp_pacer: LampPacer,

    /// Where the camera last was, globally. Losing the camera does not empty the world.
    eye: Option<Vector3>,
    /// Kept so that a frame need not allocate.
    last_viewers: Viewers,
    pub in_world: bool,
    /// `settled` has been sent since there was last work to do.
    announced: bool,
    steps: usize,
    main_thread_ms: f64,
}

impl Default for Driver {
    fn default() -> Self {
        Self {
            servers: Servers::default(),
            sources: Sources::default(),
            terrain: TerrainBinding::default(),
            is_reading_behind: false,
            streamer: Streamer::new(JobQueue::shared(1)),
            lamps: LampWatch::default(),
            lamp_pacer: LampPacer::default(),

            eye: None,
            last_viewers: Viewers::default(),
            in_world: false,
            announced: false,
            steps: 0,
            main_thread_ms: 0.0,
        }
    }
}

impl Driver {
    pub fn set_tracks(&mut self, follows: Follows, specs: Vec<TrackSpec<Part>>) {
        self.streamer.set_tracks(follows, specs);
        self.servers.forget_unused();
    }

    /// Rebuilds only the cells that are `touched`, and up to `at_once` of those before it returns.
    pub fn amend(&mut self, specs: Vec<TrackSpec<Part>>, at_once: usize, touched: impl Fn(u32, Rect) -> bool) {
        self.streamer.amend(specs, at_once > 0, &touched);
        if self.in_world {
            self.streamer.rebuild_now(&mut self.servers, at_once, touched);
        }
        self.announced = false;
    }

    /// Rebuilds the cells of `specs` that depend on any of the ground in `parts`.
    pub fn amend_over(&mut self, specs: Vec<TrackSpec<Part>>, parts: &[Rect]) {
        for spec in specs {
            let footing = spec.dependency.clone();
            let under = |rect| footing.as_ref().map_or(rect, |footing| footing.under(rect));
            self.amend(vec![spec], 0, |_, rect| parts.iter().any(|&part| under(rect).clipped(part).is_some()));
        }
    }

    /// Ground that cannot be read has been reported, and is not waited for.
    fn is_settled(&self, viewers: &Viewers) -> bool {
        let is_stuck = || self.streamer.is_held_up() && self.terrain.fault().is_some();
        !self.terrain.is_waiting() && (self.streamer.is_settled(viewers) || is_stuck())
    }

    fn has_new_lamps(&self) -> bool {
        !self.lamp_pacer.is_resting() && self.lamps.is_outdated(self.servers.anchor().into())
    }

    pub fn waits_for_solid_ground(&mut self) -> bool {
        matches!(self.streamer.next_unread(), Some((Follows::Sources, _)))
    }

    fn eye(&self, camera: Option<&Gd<Camera3D>>) -> Option<Vector3> {
        camera.map(|camera| camera.get_camera_transform().origin).filter(|eye| eye.is_finite()).or(self.eye)
    }

    fn viewers(&self, camera: Option<&Gd<Camera3D>>, settings: &Settings) -> Viewers {
        let mut viewers = Viewers::default();
        self.sources.find(&mut viewers, &self.servers.anchor().transform, self.eye(camera), settings.collision_radius);
        viewers
    }

    fn follow(&mut self, node: &Gd<Node3D>, settings: &Settings) {
        let Settings { render_layers, collision_layer, collision_mask, .. } = *settings;
        let anchor = Anchor { render_layers, collision_layer, collision_mask, ..*self.servers.anchor() };
        let anchor = anchor.following(node, self.in_world, settings.enabled);
        if anchor.scenario.is_valid() {
            self.servers.materials.built_in(settings.look);
        }
        self.servers.set_anchor(anchor);

        self.streamer.jobs().set_concurrency(settings.worker_count as usize);
        scheduler::set_budget(node.instance_id(), settings.frame_budget_ms);
    }

    /// The entries of `get_stats` that every node has.
    pub fn stats(&self) -> VarDictionary {
        let counts = self.streamer.counts();
        let (bodies, shapes) = self.servers.bodies.bodies_and_shapes();
        vdict! {
            "cells" => counts.cells as i64,
            "cells_pending" => counts.pending as i64,
            "cells_built" => counts.built as i64,
            "cells_cancelled" => counts.cancelled as i64,
            "bodies" => bodies as i64,
            "shapes" => shapes as i64,
            "is_solid" => self.streamer.is_solid(&self.last_viewers),
            "drawn_distance" => self.streamer.drawn_distance(&self.last_viewers),
            "steps" => self.steps as i64,
            "main_thread_ms" => self.main_thread_ms,
        }
    }

    /// Where the camera last was, in the node's own space.
    pub fn local_eye(&self) -> Option<glam::DVec3> {
        self.last_viewers.eye
    }

    /// Whether it had nothing left to do in the last frame.
    pub fn is_at_rest(&self) -> bool {
        self.announced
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
