//! `StrewnRuins3D`.

mod bodies;
mod drawing;
mod streamer;

use glam::Vec3;
use godot::classes::notify::Node3DNotification as Notification;
use godot::classes::{Material, ShaderMaterial};
use godot::prelude::*;
use strewn_geometry::Limit;
use strewn_runtime::Frame;
use strewn_scatter::camera_tracker::CameraView;
use strewn_scatter::limits;

use self::streamer::{RuinsStreamer, Viewers};
use super::problems::Problems;

use super::collision_sources::CollisionSources;
use super::viewers;
use crate::convert;
use crate::properties::setters;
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
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnRuins3D {
    /// What it shows.
    #[export]
    #[var(set)]
    ruins: Option<Gd<StrewnRuins>>,

    /// How far from the camera the world has its own voxel. The voxel doubles with each doubling of this.
    #[export(range = (10.0, 4000.0, 1.0, suffix = "m"))]
    #[var(set)]
    #[init(val = 300.0)]
    detail_distance: f64,

    /// Draws it in place of the built-in material. Vertex colours are sRGB, UV is the number of the material and the id of
    /// the feature, and UV2.x is the depth under the land.
    #[export]
    #[var(set)]
    material_override: Option<Gd<Material>>,

    /// The render layers that it is on.
    #[export(flags_3d_render)]
    #[var(set)]
    #[init(val = Layers(1))]
    render_layers: Layers,

    /// The most that it spends on the main thread in one frame. All nodes share one budget, the largest that any of them has.
    #[export_group(name = "Streaming")]
    #[export(range = (0.05, 16.0, 0.01, or_greater, suffix = "ms"))]
    #[var(set)]
    #[init(val = 1.5)]
    frame_budget_ms: f64,

    /// The most chunks that are meshed at a time, on the threads that all nodes share. One core is always left for the game.
    #[export(range = (1.0, 64.0))]
    #[var(set)]
    #[init(val = 4)]
    worker_count: i64,

    /// It is solid within this distance of each collision source.
    #[export_group(name = "Collision", prefix = "collision_")]
    #[export(range = (0.0, 256.0, 0.1, suffix = "m"))]
    #[var(set)]
    #[init(val = 40.0)]
    collision_radius: f64,

    /// The physics layers that it is on.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = Layers(1))]
    collision_layer: Layers,

    /// The physics layers that it scans.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = Layers(1))]
    collision_mask: Layers,

    /// It is dropped before the material that it draws with.
    streamer: RuinsStreamer,
    built_in: Option<Gd<Material>>,
    /// None until `ruins` has been read.
    watch: Option<Watch>,
    sources: CollisionSources,
    in_world: bool,
    /// `settled` has been sent since there was last work to do.
    announced: bool,
    main_thread_ms: f64,

    problem: Option<String>,
    problems: Problems,
    base: Base<Node3D>,
}

setters! {
    impl StrewnRuins3D {
        set_ruins(ruins: Option<Gd<StrewnRuins>>);
        set_detail_distance(detail_distance: f64) in DETAIL_DISTANCE;
        set_material_override(material_override: Option<Gd<Material>>);
        set_render_layers(render_layers: Layers);
        set_frame_budget_ms(frame_budget_ms: f64) in limits::FRAME_BUDGET;
        set_worker_count(worker_count: i64) in limits::WORKERS;
        set_collision_radius(collision_radius: f64) in COLLISION_RADIUS;
        set_collision_layer(collision_layer: Layers);
        set_collision_mask(collision_mask: Layers);
    }

    /// All that the camera and the collision sources need is there.
    #[signal]
    fn settled();

    /// Whether all that the camera and the collision sources need is there.
    #[func]
    fn is_settled(&self) -> bool {
        self.in_world && !self.is_edited() && self.streamer.is_settled(&self.viewers())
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
        self.streamer.anchor.space.is_valid() && position.is_finite() && self.streamer.is_solid_at(self.own_space(position))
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
        let found = world.surface_at(convert::vec3(place.affine_inverse() * position), world.config.voxel() * RECORD_REACH);
        found.map_or_else(VarDictionary::new, |(feature, material)| {
            let mut record = StrewnRuins::record(world, feature.id.into());
            record.set("material", material.name());
            record
        })
    }

    /// The `chunks`, `meshes` and `triangles` that are shown, the chunks of each `voxels` size, the `bodies`, and the last
    /// frame's `main_thread_ms`.
    #[func]
    fn get_stats(&self) -> VarDictionary {
        let mut stats = self.streamer.stats();
        stats.set("main_thread_ms", self.main_thread_ms);
        stats
    }
}

#[godot_api]
impl INode3D for StrewnRuins3D {
    fn on_notification(&mut self, what: Notification) {
        if scheduler::heeds(what) {
            scheduler::notified(what, &self.to_gd(), Self::tick);
            scheduler::set_budget(self.base().instance_id(), self.frame_budget_ms);
        } else if matches!(what, Notification::ENTER_WORLD | Notification::EXIT_WORLD) {
            self.in_world = what == Notification::ENTER_WORLD;
            self.base_mut().set_notify_transform(true);
            self.follow();
        } else if Anchor::heeds(what) {
            self.follow();
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.problems.warnings(&self.base())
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
        let anchor = Anchor { render_layers, collision_layer, collision_mask, ..self.streamer.anchor };
        let anchor = anchor.following(&self.base(), self.in_world, true);
        if self.in_world && self.built_in.is_none() {
            let mut material = ShaderMaterial::new_gd();
            material.set_shader(&Look::Ruins.shader());
            self.built_in = Some(material.upcast());
        }
        self.streamer.follow(anchor, self.material_override.clone().or(self.built_in.clone()));
    }

    fn own_space(&self, position: Vector3) -> Vec3 {
        convert::vec3(self.streamer.anchor.transform.affine_inverse() * position)
    }

    fn viewers(&self) -> Viewers {
        let (node, scale) = (self.base().clone(), viewers::scale_of(&self.streamer.anchor.transform));
        let views =
            viewers::views(&viewers::drawn_cameras(&node, self.render_layers.0), &self.streamer.anchor.transform);
        let eyes = views.iter().map(|view| match view {
            CameraView::Perspective(camera) => camera.at.as_vec3(),
            CameraView::Orthogonal(_, view) => view.equivalent_position(0.0).as_vec3(),
        });
        let sources =
            self.sources.places(self.collision_radius).map(|(at, radius)| (self.own_space(at), radius as f32 / scale));
        Viewers {
            eyes: eyes.collect(),
            detail_distance: self.detail_distance as f32 / scale,
            sources: sources
                .filter(|(at, _)| at.is_finite())
                .map(|(at, radius)| (at, radius.min(COLLISION_RADIUS.max as f32)))
                .collect(),
        }
    }

    /// If the resource is spoiled, the last good world stays.
    fn read(&mut self) -> Result<(), String> {
        let watch = self.watch.insert(Watch::default());
        let Some(ruins) = &self.ruins else {
            self.streamer.clear();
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
        self.sources.tidy();
        let viewers = self.viewers();
        if let Err(error) = self.streamer.update(&viewers, frame) {
            self.problem = Some(error);
        }
        let (node, was_settled) = (self.base().clone(), self.announced);
        self.problems.report(&node, self.problem.as_slice());
        self.announced = self.streamer.is_settled(&viewers);
        self.main_thread_ms = frame.elapsed() / 1000.0;
        self.announced && !was_settled
    }

    /// The node is not borrowed while `settled` is emitted.
    fn tick(mut this: Gd<Self>, frame: &mut Frame) {
        if this.can_process() && this.bind_mut().run_frame(frame) {
            this.emit_signal("settled", &[]);
        }
    }
}
