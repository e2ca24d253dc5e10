//! `StrewnRuins3D`.

mod backend;

use std::collections::BTreeMap;

use glam::Vec3;
use godot::classes::Material;
use godot::classes::notify::Node3DNotification as Notification;
use godot::prelude::*;
use strewn_geometry::Limit;
use strewn_macros::{properties, thread_guard};
use strewn_ruins::stream::{Source, Streamer, Viewers};
use strewn_runtime::Frame;
use strewn_scatter::camera_tracker::CameraView;
use strewn_scatter::limits;

use self::backend::RuinsBackend;
use strewn_scatter::stream::ALMOST_DONE;

use super::collision_sources::{CollisionSources, FromPlace};
use super::problems::Problems;
use super::progress_signal::ProgressSignal;
use super::viewers;
use crate::convert;
use crate::resources::{StrewnRuins, Watch};
use crate::scheduler;
use crate::servers::{Anchor, Look};
use crate::untyped_properties::Layers;

const DETAIL_DISTANCE: Limit = Limit::new(10.0, 4000.0);
const COLLISION_RADIUS: Limit = Limit::new(0.0, 256.0);
/// How many voxels from a surface a point may be, to get its record.
const RECORD_REACH: f32 = 1.0;

/// Meshes a world of ruins on worker threads and streams it round the cameras, with levels that meet without a crack.
///
/// It is solid near each node of `add_collision_source`. To dress its ground, give its `ruins` to a `StrewnScatter3D` as the
/// terrain, and give the two nodes the same transform.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnRuins3D {
    /// What it shows.
    #[property]
    ruins: Option<Gd<StrewnRuins>>,

    /// How far from the camera the world has its own voxel. The voxel doubles with each doubling of this.
    #[property(default = 300.0, range = DETAIL_DISTANCE, step = 1.0, suffix = "m")]
    detail_distance: f64,

    /// Draws it in place of the built-in material. Vertex colours are sRGB, UV is the number of the material and the id of
    /// the feature, and UV2.x is the depth under the land.
    #[property]
    material_override: Option<Gd<Material>>,

    /// The render layers that it is on.
    #[property(default = Layers(1), hint = LAYERS_3D_RENDER)]
    render_layers: Layers,

    /// The most that it spends on the main thread in one frame. All nodes share one budget, the largest that any of them has.
    #[export_group(name = "Streaming")]
    #[property(default = 1.5, check = limits::FRAME_BUDGET, hint = RANGE("0.05,16,0.01,or_greater,suffix:ms"))]
    frame_budget_ms: f64,

    /// The most chunks that are meshed at a time, on the threads that all nodes share. One core is always left for the game.
    #[property(default = 4, range = limits::WORKERS)]
    worker_count: i64,

    /// It is solid within this distance of each collision source.
    #[export_group(name = "Collision", prefix = "collision_")]
    #[property(default = 40.0, range = COLLISION_RADIUS, step = 0.1, suffix = "m")]
    collision_radius: f64,

    /// The physics layers that it is on.
    #[property(default = Layers(1), hint = LAYERS_3D_PHYSICS)]
    collision_layer: Layers,

    /// The physics layers that it scans.
    #[property(default = Layers(1), hint = LAYERS_3D_PHYSICS)]
    collision_mask: Layers,

    /// It is dropped before the material that it draws with.
    streamer: Streamer<RuinsBackend>,
    backend: RuinsBackend,
    /// As of the last frame.
    viewers: Viewers,
    built_in: Option<Gd<Material>>,
    /// None until `ruins` has been read.
    watch: Option<Watch>,
    sources: CollisionSources,
    in_world: bool,
    /// `settled` has been sent since there was last work to do.
    announced: bool,
    progress_signal: ProgressSignal,
    main_thread_ms: f64,

    problem: Option<String>,
    problems: Problems,
    base: Base<Node3D>,
}

#[thread_guard]
#[godot_api]
impl StrewnRuins3D {
    /// All that the camera and the collision sources need is there.
    #[signal]
    fn settled();

    /// Emitted as it loads, for a progress bar. The values rise to 1, which comes when it has settled.
    #[signal]
    fn progress_changed(progress: f64);

    /// Whether all that the camera and the collision sources need is there.
    #[func]
    fn is_settled(&self) -> bool {
        self.in_world && !self.is_edited() && {
            let sources = self.sources.read_all(&self.backend.anchor.transform, self.collision_radius);
            self.streamer.is_settled(&self.viewers_with(sources), &self.backend)
        }
    }

    /// About how much of its loading was done in the last frame, from 0 to 1. It is 1 only once it has settled.
    #[func]
    fn get_progress(&self) -> f64 {
        if self.announced { 1.0 } else { (self.streamer.progress() * ALMOST_DONE).into() }
    }

    /// Keeps it solid within `radius` metres of `source`. At 0, `collision_radius` is used. Adding a source again changes its
    /// radius, and a freed source is forgotten.
    #[func]
    fn add_collision_source(&mut self, source: Option<Gd<Node3D>>, #[opt(default = 0.0)] radius: f64) {
        let checked = COLLISION_RADIUS.check("radius", radius).map_err(|error| error.to_string());
        if let Err(error) = checked.and_then(|()| self.sources.add(source, radius)) {
            godot_error!("StrewnRuins3D.add_collision_source: {error}.");
        }
    }

    /// Undoes `add_collision_source`.
    #[func]
    fn remove_collision_source(&mut self, source: Option<Gd<Node3D>>) {
        self.sources.remove(source.as_ref());
    }

    /// Whether all that is within a few metres of a global `position` has its collision. Hold a body still until it has.
    /// Outside the scene tree, and while the node is disabled, nothing is solid.
    #[func]
    fn is_solid_at(&self, position: Vector3) -> bool {
        self.backend.anchor.space.is_valid()
            && position.is_finite()
            && self.streamer.is_solid_at(self.own_space(position))
    }

    /// What the surface at a global `position` is, such as that of a ray's hit: the record of `StrewnRuins.get_record`, with the
    /// name of the `material` there. It is empty away from any surface, and until the world is planned. Outside the
    /// scene tree, where the node plans nothing, this waits for the plan.
    #[func]
    fn get_record_at(&self, position: Vector3) -> VarDictionary {
        let place = super::place_of(&self.base());
        let planned = self.ruins.as_ref().filter(|_| !self.in_world).and_then(|ruins| {
            ruins.bind().planned().inspect_err(|error| godot_error!("StrewnRuins3D.get_record_at: {error}")).ok()
        });
        let world = planned.as_ref().map(|world| &***world).or(self.streamer.world());
        let Some(world) = world.filter(|_| position.is_finite() && place.basis.determinant().is_normal()) else {
            return VarDictionary::new();
        };
        let found =
            world.surface_at(convert::vec3(place.affine_inverse() * position), world.config.voxel() * RECORD_REACH);
        found.map_or_else(VarDictionary::new, |(feature, material)| {
            let mut record = StrewnRuins::record(world, feature.id.into());
            record.set("material", material.name());
            record
        })
    }

    /// The `chunks`, `meshes`, `triangles` and `occluders` that are shown, the chunks of each `voxels` size, the `bodies`, and the last
    /// frame's `main_thread_ms`. Far chunks share meshes, and an empty one among them counts too.
    #[func]
    fn get_stats(&self) -> VarDictionary {
        let shown = self.streamer.shown().filter(|(_, instances)| !instances.is_empty());
        let (parts, instances): (Vec<_>, Vec<_>) = shown.map(|(parts, instances)| (&parts[..], instances)).unzip();
        let (occluders, meshes): (Vec<_>, Vec<_>) = instances.into_iter().flatten().partition(|own| own.is_occluder());
        let (parts, mut voxels) = (parts.concat(), VarDictionary::new());
        for voxel in parts.iter().filter_map(|part| Some(self.streamer.world()?.lattice.voxel(part.chunk.level))) {
            voxels.set(voxel, voxels.get(voxel).map_or(1, |count| count.to::<i64>() + 1));
        }
        vdict! {
            "chunks" => parts.len() as i64,
            "meshes" => meshes.len() as i64,
            "occluders" => occluders.len() as i64,
            "triangles" => meshes.iter().map(|mesh| mesh.triangles as i64).sum::<i64>(),
            "voxels" => &voxels,
            "bodies" => self.streamer.bodies().count() as i64,
            "main_thread_ms" => self.main_thread_ms,
        }
    }
}

#[godot_api]
impl INode3D for StrewnRuins3D {
    fn on_notification(&mut self, what: Notification) {
        if scheduler::handles(what) {
            scheduler::notified(what, &self.to_gd(), Self::tick);
            scheduler::set_budget(self.base().instance_id(), self.frame_budget_ms);
        } else if matches!(what, Notification::ENTER_WORLD | Notification::EXIT_WORLD) {
            self.in_world = what == Notification::ENTER_WORLD;
            self.base_mut().set_notify_transform(true);
            self.follow();
        } else if Anchor::handles(what) {
            self.follow();
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.problems.warnings(&self.base())
    }
}

impl FromPlace for Source {
    fn from_place(at: Vector3, reach: f64) -> Self {
        Self { at: convert::vec3(at), reach: reach.min(COLLISION_RADIUS.max) as f32 }
    }
}

impl StrewnRuins3D {
    fn edited(&mut self, property: &str) {
        self.watch.take_if(|_| property == "ruins");
        self.announced = false;
        self.follow();
    }

    fn is_edited(&self) -> bool {
        self.watch.as_ref().is_none_or(Watch::has_changed)
    }

    fn follow(&mut self) {
        scheduler::set_budget(self.base().instance_id(), self.frame_budget_ms);
        self.streamer.set_worker_count(self.worker_count as usize);
        let (render_layers, collision_layer, collision_mask) =
            (self.render_layers.0, self.collision_layer.0, self.collision_mask.0);
        let anchor = Anchor { render_layers, collision_layer, collision_mask, ..self.backend.anchor };
        let anchor = anchor.following(&self.base(), self.in_world, true);
        if self.in_world && scheduler::is_drawing() && self.built_in.is_none() {
            let material = Look::Ruins.material();
            crate::upload::season::add(&material);
            self.built_in = Some(material.upcast());
        }
        self.backend.follow(&self.streamer, anchor, self.material_override.clone().or(self.built_in.clone()));
    }

    fn own_space(&self, position: Vector3) -> Vec3 {
        convert::vec3(self.backend.anchor.transform.affine_inverse() * position)
    }

    fn viewers_with(&self, sources: BTreeMap<u64, Source>) -> Viewers {
        let (node, scale) = (self.base().clone(), viewers::scale_of(&self.backend.anchor.transform));
        let views = viewers::views(&viewers::drawn_cameras(&node, self.render_layers.0), &self.backend.anchor);
        let eyes = views.iter().map(|view| match view {
            CameraView::Perspective(camera) => camera.at.as_vec3(),
            CameraView::Orthogonal(_, view) => view.equivalent_position(0.0).as_vec3(),
        });
        let wants_occluders = self.material_override.is_none()
            && viewers::game_viewport(&node).is_some_and(|own| viewers::wants_occluders(&own, self.render_layers.0));
        Viewers { eyes: eyes.collect(), detail_distance: self.detail_distance as f32 / scale, wants_occluders, sources }
    }

    /// If the resource is invalid, the last valid world stays.
    fn read(&mut self) -> Result<(), String> {
        let watch = self.watch.insert(Watch::default());
        let Some(ruins) = &self.ruins else {
            self.streamer.clear(&mut self.backend);
            return Err("It has nothing to show. Set ruins to a new StrewnRuins.".into());
        };
        watch.add(ruins);
        self.streamer.start(ruins.bind().planned()?);
        Ok(())
    }

    /// Says whether it has just settled.
    fn run_frame(&mut self, frame: &mut Frame) -> bool {
        if self.is_edited() {
            (self.problem, self.announced) = (self.read().err(), false);
        }
        let mut sources = std::mem::take(&mut self.viewers.sources);
        self.sources.poll(&mut sources, &self.backend.anchor.transform, self.collision_radius);
        self.viewers = self.viewers_with(sources);
        if let Err(error) = self.streamer.update(&self.viewers, &mut self.backend, frame) {
            self.problem = Some(error.to_string());
        }
        let (node, was_settled) = (self.base().clone(), self.announced);
        self.problems.report(&node, self.problem.as_slice());
        self.announced = self.streamer.is_settled(&self.viewers, &self.backend);
        self.progress_signal.update(&node, self.announced, || self.streamer.progress() * ALMOST_DONE);
        self.main_thread_ms = frame.elapsed() / 1000.0;
        self.announced && !was_settled
    }

    /// `settled` is emitted after every node's turn, when this one is not borrowed.
    fn tick(mut this: Gd<Self>, frame: &mut Frame) {
        if this.can_process() && this.bind_mut().run_frame(frame) {
            scheduler::later_with::<Self>(this.instance_id(), |mut this| {
                if this.bind().is_settled() {
                    this.emit_signal("settled", &[]);
                } else {
                    this.bind_mut().announced = false;
                }
            });
        }
    }
}
