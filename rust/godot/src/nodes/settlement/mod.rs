//! `StrewnSettlement3D`.

mod build;
mod smoke;

use std::sync::{Arc, Mutex, PoisonError};

use godot::classes::notify::Node3DNotification as Notification;
use godot::prelude::*;
use strewn_land::settlement::{Kind, Plan, Settings, limits};
use strewn_macros::{properties, thread_guard};
use strewn_runtime::{Frame, Postponed};

use super::builder::{self, BuildError, Builder, Builds, Children};
use super::earthworks::{Sketch, Sketches, relative_transform};
use super::ground_sampler::{GroundFinder, find_unborrowed};
use super::merging::{self, Merging};
use super::{GroundSampler, problems, registry};
use crate::resources::{Watch, biome_names};
use crate::scheduler;
use crate::untyped_properties::Layers;
use build::{Layout, Look, SettlementBuild};

/// A camp, a farm, a village or a harbour round its own position, made of the built-in props.
///
/// It lays out lanes, houses on pads, yards, fields and fences to suit the ground, and joins any `StrewnRoad3D` that passes
/// through or ends here. It builds on a worker thread, and again after each edit. Only its properties are saved.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnSettlement3D {
    /// What it is: one of the `KIND_` constants.
    #[property(default = 2, choices = [Camp, Farm, Village, Harbour])]
    kind: i64,

    /// Which of all such settlements it is.
    #[property]
    seed: i64,

    /// How far from its position its buildings and fields may be. A larger settlement has more of them.
    #[property(default = 60.0, range = limits::RADIUS, step = 0.1, suffix = "m")]
    radius: f64,

    /// Whose palette its props have.
    #[property(default = "temperate".into(), names = biome_names())]
    biome: GString,

    /// Whether its chimneys smoke. All of them together take one draw call.
    #[property(default = true)]
    smoke: bool,

    /// The scatter or ground node whose terrain it stands on. With none, it is the nearest among this node's ancestors and their children.
    #[property(hint = NODE_PATH_VALID_TYPES("StrewnScatter3D,StrewnGround3D"))]
    ground: NodePath,

    /// The physics layers that its bodies are on.
    #[property(default = Layers(1), hint = LAYERS_3D_PHYSICS)]
    collision_layer: Layers,

    builder: Builder<SettlementBuild>,
    finder: GroundFinder,
    /// The ground, and the transform to its space, as they were when last checked.
    last_ground: Option<(GroundSampler, Option<Transform3D>)>,
    /// Its lanes, pads and fields. A build replaces them as soon as it has a plan.
    sketches: Arc<Mutex<Vec<Sketch>>>,
    shown: Option<Arc<Layout>>,
    merging: Option<Merging>,
    base: Base<Node3D>,
}

#[thread_guard]
#[godot_api]
impl StrewnSettlement3D {
    /// Tents round a fire.
    #[constant]
    const KIND_CAMP: i64 = 0;
    /// A farmhouse and its barns, among fields.
    #[constant]
    const KIND_FARM: i64 = 1;
    /// Houses along lanes, round a green with a well.
    #[constant]
    const KIND_VILLAGE: i64 = 2;
    /// A village with jetties. Put it beside the sea or a lake.
    #[constant]
    const KIND_HARBOUR: i64 = 3;

    /// It has caught up with an edit, or has been built for the first time.
    #[signal]
    fn built();

    /// Whether it shows the settlement that it had at the start of this frame, and has not been edited since.
    #[any_thread]
    #[func(gd_self)]
    fn is_built(this: Gd<Self>) -> bool {
        builder::is_built_now(&this, |node| node.builder.is_edited())
    }

    /// The point on the ground just outside the door of each building that it shows, in its own space.
    #[func]
    fn get_doors(&self) -> PackedVector3Array {
        self.shown.iter().flat_map(|shown| &shown.doors).copied().collect()
    }

    /// Where the roads, or its own way in, reach it, in its own space.
    #[func]
    fn get_entrances(&self) -> PackedVector3Array {
        self.shown.iter().flat_map(|shown| &shown.entrances).copied().collect()
    }

    /// Each prop that it shows: its `piece` name, and its `transform` in the settlement's own space.
    #[func]
    fn get_props(&self) -> Array<VarDictionary> {
        let props = self.shown.iter().flat_map(|shown| shown.plan.pieces.iter().zip(&shown.transforms));
        props.map(|(prop, transform)| vdict! { "piece" => prop.piece, "transform" => *transform }).collect()
    }
}

#[godot_api]
impl INode3D for StrewnSettlement3D {
    fn on_notification(&mut self, what: Notification) {
        if scheduler::handles(what) {
            scheduler::notified(what, &self.to_gd(), Self::update);
        } else if registry::handles(what) {
            registry::notified(what, &mut self.base_mut());
            scheduler::wake(self.base().instance_id());
        }
        if what == Notification::ENTER_TREE {
            self.edited("ground");
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let is_empty = self.shown.as_ref().is_some_and(|shown| shown.plan == Plan::default());
        let empty = is_empty.then(|| "The ground here is too steep or too wet for any building. Move it.".to_owned());
        problems::warnings(&self.base(), self.builder.problem.clone().or(empty).as_slice())
    }
}

impl StrewnSettlement3D {
    fn edited(&mut self, _property: &str) {
        self.builder.invalidate(self.base().instance_id());
    }

    pub fn is_building(&self) -> bool {
        self.builder.is_building()
    }

    fn find_ground(&mut self) -> Result<(GroundSampler, Option<Transform3D>), String> {
        let node = self.base().clone();
        let (path, is_edited) = (self.ground.clone(), self.builder.is_edited());
        let ground = find_unborrowed(self, |own| &mut own.finder, path, is_edited)?;
        let ground =
            ground.ok_or("It has no ground. Put it beside a StrewnGround3D or a StrewnScatter3D that has a terrain")?;
        let transform = ground.node().and_then(|ground| relative_transform(&node, &ground));
        Ok((ground, transform))
    }

    /// A settlement polls its ground, since nothing signals that the ground has changed.
    fn update(mut this: Gd<Self>, frame: &mut Frame) {
        if !this.bind().builder.is_building() {
            let mut node = this.bind_mut();
            let ground = node.find_ground().ok();
            if node.finder.is_coming()
                || node.builder.is_edited() && ground.as_ref().is_some_and(|own| !own.0.is_current())
            {
                return;
            }
            let has_changed = match (&ground, &node.last_ground) {
                (Some((new, Some(transform))), Some((old, then))) if Some(*transform) == *then => {
                    let area = build::area(*transform, node.radius);
                    new.terrain().changes_since(old.terrain()).areas().iter().any(|own| own.clipped(area).is_some())
                }
                (new, old) => new.as_ref().map(|own| own.1) != old.as_ref().map(|own| own.1),
            };
            if has_changed {
                node.edited("ground");
            }
            node.last_ground = ground;
        }
        builder::update(&mut this, frame);
        let reason = merging::stream(&mut this, |own| &mut own.merging, frame);
        if this.is_instance_valid() {
            this.bind().builder.rest(this.instance_id(), frame, reason.or(Some(Postponed::Polling)));
        }
    }
}

impl Builds for StrewnSettlement3D {
    type Build = SettlementBuild;

    fn builder(&mut self) -> &mut Builder<SettlementBuild> {
        &mut self.builder
    }

    fn start(&mut self, _watch: &mut Watch) -> Result<SettlementBuild, String> {
        let (ground, transform) = self.find_ground()?;
        let settings = Settings { kind: Kind::ALL[self.kind as usize], seed: self.seed as u64, radius: self.radius };
        let look = Look { biome: self.biome.clone(), smoke: self.smoke, collision_layer: self.collision_layer.0 };
        let transform = transform.ok_or("Its ground's scale is zero")?;
        SettlementBuild::start(
            &self.base(),
            (ground, transform),
            settings,
            look,
            self.sketches.clone(),
            self.shown.clone(),
        )
    }

    fn advance(build: &mut SettlementBuild, children: &mut Children, frame: &mut Frame) -> Result<(), BuildError> {
        build.advance(children, frame)
    }

    fn finish(this: &mut Gd<Self>, mut build: SettlementBuild) {
        let mut node = this.bind_mut();
        node.merging = build.merging.take().or(node.merging.take());
        let (layout, ground) = build.finish();
        (node.shown, node.last_ground) = (layout, Some((ground.0, Some(ground.1))));
        node.base_mut().call_deferred("update_configuration_warnings", &[]);
    }
}

#[godot_dyn]
impl Sketches for StrewnSettlement3D {
    fn sketches(&self) -> Vec<Sketch> {
        self.sketches.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
