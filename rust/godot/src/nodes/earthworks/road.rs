//! `StrewnRoad3D`.

use godot::classes::notify::Node3DNotification as Notification;
use godot::classes::{IPath3D, Path3D};
use godot::prelude::*;
use strewn_land::route::MAX_SLOPE;
use strewn_macros::{properties, thread_guard};
use strewn_runtime::{Frame, Postponed};
use strewn_scatter::limits;
use strewn_scatter::terrain::earthworks::{Crossing, RoadStyle, RoadSurface};

use super::bridges::RoadBridges;
use super::routing::Routing;
use super::sketch::{Registration, Sketch, Sketches, problems_of};
use crate::nodes::ground_sampler::{GroundFinder, find_unborrowed};
use crate::nodes::{GroundSampler, registry};
use crate::untyped_properties::Layers;
use crate::{replies, scheduler};

/// Every road is in this group, so that finding them does not cost by the size of the scene.
pub const ROAD_GROUP: &str = "_strewn_roads";

/// A road along its curve. It cuts and fills the ground to a smooth grade, clears it, and bridges or fords water.
///
/// It acts on every terrain in its world, and changes no source file. The curve's heights do not matter.
/// On a Terrain3D, meshes or ruins it only clears the scatter, and moves no ground. For a Terrain3D, select its scatter and press
/// Write Heights.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Path3D)]
pub struct StrewnRoad3D {
    /// From edge to edge.
    #[property(default = 4.0, range = limits::ROAD_WIDTH, step = 0.01, suffix = "m")]
    width: f64,

    /// What it is made of: one of the `SURFACE_` constants.
    #[property(default = 1, choices = [Trail, Track, Cobbles])]
    surface: i64,

    /// How it crosses water: one of the `CROSSING_` constants.
    #[property(choices = [Bridge, Ford])]
    crossing: i64,

    /// The slope that `route` keeps under wherever it can, with switchbacks if need be.
    #[property(default = 9.0, range = MAX_SLOPE, step = 0.1, degrees)]
    max_slope: f64,

    /// The scatter or ground node whose terrain it is routed and bridged on. With none, it is the nearest among this node's
    /// ancestors and their children.
    #[property(hint = NODE_PATH_VALID_TYPES("StrewnScatter3D,StrewnGround3D"))]
    ground: NodePath,

    /// The physics layers that its bridges are on.
    #[property(default = Layers(1), hint = LAYERS_3D_PHYSICS)]
    collision_layer: Layers,

    /// While this is off, it does nothing.
    #[property(default = true)]
    enabled: bool,

    registration: Registration,
    finder: GroundFinder,
    /// It is taken out while it works, since that may run scripts.
    #[init(val = Some(RoadBridges::default()))]
    bridges: Option<RoadBridges>,
    base: Base<Path3D>,
}

#[thread_guard]
#[godot_api]
impl StrewnRoad3D {
    /// Trodden earth.
    #[constant]
    const SURFACE_TRAIL: i64 = 0;
    /// Two wheel ruts with grass between them.
    #[constant]
    const SURFACE_TRACK: i64 = 1;
    /// Paved. Its bridges are stone.
    #[constant]
    const SURFACE_COBBLES: i64 = 2;
    /// It crosses above the water.
    #[constant]
    const CROSSING_BRIDGE: i64 = 0;
    /// It crosses just under the water's surface.
    #[constant]
    const CROSSING_FORD: i64 = 1;

    /// Replaces its curve with a route between two global positions, which avoids steep ground, water and pads. It blocks until
    /// the route is found. After an error it returns false, and the curve stays.
    #[func(gd_self)]
    fn route(this: Gd<Self>, from: Vector3, to: Vector3) -> bool {
        Routing::new(&this, [from, to]).finish()
    }

    /// `route` on a worker thread. Await it for the result.
    #[func(gd_self)]
    fn route_async(this: Gd<Self>, from: Vector3, to: Vector3) -> Signal {
        replies::start(Routing::new(&this, [from, to]))
    }

    /// Whether it has all its bridges, as of its last turn in a frame.
    #[func]
    fn is_built(&self) -> bool {
        self.bridges.as_ref().is_some_and(|bridges| bridges.is_built(&self.base().clone().upcast()))
    }

    /// The centre line of the deck of each bridge that it shows, in its own space.
    #[func]
    fn get_bridges(&self) -> Array<PackedVector3Array> {
        self.bridges.iter().flat_map(RoadBridges::decks).collect()
    }
}

#[godot_api]
impl IPath3D for StrewnRoad3D {
    fn on_notification(&mut self, what: Notification) {
        if scheduler::handles(what) {
            let mut path = self.base().clone();
            self.registration.listen(&mut path);
            self.base_mut().add_to_group(ROAD_GROUP);
            scheduler::notified(what, &self.to_gd(), Self::update);
        }
        if registry::handles(what) {
            Registration::notified(what, &mut self.base_mut().clone().upcast());
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.registration.problems.warnings(&self.base().clone().upcast())
    }
}

impl StrewnRoad3D {
    pub fn is_building(&self) -> bool {
        self.bridges.as_ref().is_some_and(RoadBridges::is_building)
    }

    fn edited(&mut self, property: &str) {
        if property == "ground" {
            self.finder = GroundFinder::default();
        }
        Registration::edited(self.base().instance_id());
    }

    pub(super) fn max_slope_degrees(&self) -> f32 {
        self.max_slope as f32
    }

    /// The ground that it lies on. It is None while that is still to come.
    pub(super) fn find_ground(&mut self) -> Option<Result<Option<GroundSampler>, String>> {
        let path = self.ground.clone();
        let found = find_unborrowed(self, |own| &mut own.finder, path, false);
        (!self.finder.is_coming()).then_some(found)
    }

    pub(super) fn ground_node(&self) -> Option<Gd<Node>> {
        self.finder.known()
    }

    /// A road polls its ground, since nothing signals that the ground has changed.
    fn update(mut this: Gd<Self>, frame: &mut Frame) {
        let (node, mut own) = (this.clone().upcast::<Node3D>(), this.bind_mut());
        let (Some(ground), layer) = (own.find_ground(), own.collision_layer.0) else { return };
        let Some(mut bridges) = own.bridges.take() else { return };
        let sketches = bridges.is_edited(&node).then(|| own.sketches());
        drop(own);
        if let Some(sketches) = sketches {
            let problems = problems_of(&node, &sketches);
            this.bind_mut().registration.problems.report(&node, &problems);
            bridges.set_road(&node, sketches.into_iter().next(), layer);
        }
        bridges.update(&node, ground.unwrap_or_default(), frame);
        if this.is_instance_valid() {
            let mut own = this.bind_mut();
            if frame.steps() == 0 {
                scheduler::postpone(
                    node.instance_id(),
                    if bridges.is_busy() { Postponed::Busy } else { Postponed::Polling },
                );
            }
            own.bridges = Some(bridges);
        }
    }
}

#[godot_dyn]
impl Sketches for StrewnRoad3D {
    fn sketches(&self) -> Vec<Sketch> {
        let style = RoadStyle {
            width: self.width as f32,
            surface: [RoadSurface::Trail, RoadSurface::Track, RoadSurface::Cobbles][self.surface as usize],
            crossing: [Crossing::Bridge, Crossing::Ford][self.crossing as usize],
        };
        let controls = Some(Sketch::controls(&self.base())).filter(|controls| self.enabled && !controls.is_empty());
        controls.map(|controls| Sketch::Road(controls, style)).into_iter().collect()
    }
}
