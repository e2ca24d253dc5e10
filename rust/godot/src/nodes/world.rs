//! `StrewnWorld3D`.

use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification as Notification;
use godot::classes::{Material, MeshInstance3D, PlaneMesh, geometry_instance_3d::ShadowCastingSetting};
use godot::prelude::*;
use strewn_macros::{properties, thread_guard};
use strewn_scatter::limits;

use super::driver::{SettledSignal, Streaming};
use super::grass::StrewnGrass3D;
use super::ground::StrewnGround3D;
use super::{StrewnScatter3D, discard};
use crate::resources::{IsTerrain, TERRAIN_CLASSES};
use crate::scheduler;

/// The width of the sea's plane, in metres.
const SEA_WIDTH: f32 = 60_000.0;

/// Hands one terrain, seed and quality to its children, and adds a sky and the sea.
///
/// Its children are a `StrewnGround3D`, a `StrewnGrass3D` and a `StrewnScatter3D`, or any number of each. Start from
/// `res://addons/strewn/worlds/woodland.tscn`.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnWorld3D {
    /// Any terrain, such as a `StrewnHeightmap`. While there is none, each child keeps its own.
    #[property(check = IsTerrain, hint = RESOURCE_TYPE(TERRAIN_CLASSES))]
    terrain: Option<Gd<Resource>>,

    /// Each seed gives another world.
    #[property]
    world_seed: i64,

    /// A player's graphics setting, for the scatter and the grass.
    #[property(default = 1.0, range = limits::QUALITY, step = 0.01)]
    quality: f64,

    /// A scene with the environment and the sun, such as one of `res://addons/strewn/skies`. Clear it to use your own lighting.
    #[property]
    sky: Option<Gd<PackedScene>>,

    /// Draws the sea, if the terrain has a sea level.
    #[property]
    sea_material: Option<Gd<Material>>,

    /// The children that stream.
    children: Vec<(InstanceId, StatusReader)>,
    sky_node: Option<InstanceId>,
    /// The sea's node, and its height.
    sea: Option<(InstanceId, f32)>,
    /// `settled` has been emitted since a child last had work to do.
    has_announced: bool,
    /// How often its children had settled, in the last frame. One may settle again within its own turn.
    settlings: u64,
    settled_signal: SettledSignal,
    base: Base<Node3D>,
}

/// What a world needs to know of a child in each frame.
#[derive(Clone, Copy)]
struct Status {
    sea_level: Option<f32>,
    is_at_rest: bool,
    settlings: u64,
}

/// Reads a child's status, unless the child has been freed.
type StatusReader = Box<dyn Fn() -> Option<Status>>;

/// None unless `child` is an `N`.
fn status_reader<N: Streaming>(child: &Gd<Node>) -> Option<StatusReader> {
    let child = child.clone().try_cast::<N>().ok()?;
    Some(Box::new(move || {
        let child = child.is_instance_valid().then(|| child.bind())?;
        let driver = child.driver();
        let sea_level = driver.terrain.terrain().and_then(|terrain| terrain.layout().sea_level);
        Some(Status { sea_level, is_at_rest: driver.is_at_rest(), settlings: driver.settlings })
    }))
}

/// None unless `child` streams.
fn any_status_reader(child: &Gd<Node>) -> Option<StatusReader> {
    status_reader::<StrewnScatter3D>(child)
        .or_else(|| status_reader::<StrewnGround3D>(child))
        .or_else(|| status_reader::<StrewnGrass3D>(child))
}

#[thread_guard]
#[godot_api]
impl StrewnWorld3D {
    /// Emitted when every child has caught up with the camera, the collision sources and its settings.
    #[signal]
    fn settled();
}

#[thread_guard]
#[godot_api(secondary)]
impl StrewnWorld3D {
    /// Keeps the ground and the pieces solid within `radius` metres of `source`. At 0, each child's `collision_radius` is used.
    #[func]
    fn add_collision_source(&mut self, source: Option<Gd<Node3D>>, #[opt(default = 0.0)] radius: f64) {
        self.call_children("add_collision_source", vslice![source, radius]);
    }

    /// Undoes `add_collision_source`.
    #[func]
    fn remove_collision_source(&mut self, source: Option<Gd<Node3D>>) {
        self.call_children("remove_collision_source", vslice![source]);
    }

    /// Makes the ground and the pieces within `radius` metres of a global `position` solid before it returns, as for a teleport.
    #[func]
    fn make_solid(&mut self, position: Vector3, radius: f64) {
        self.call_children("make_solid", vslice![position, radius]);
    }

    /// Cuts the grass to stubble within `radius` metres of a global `position`, and removes the plants there that are up to 1.5 m tall.
    #[func]
    fn mow(&mut self, position: Vector3, radius: f64) {
        self.call_children("mow", vslice![position, radius]);
        self.call_children("remove_plants", vslice![position, radius, 1.5]);
    }

    /// Blackens the ground within `radius` metres of a global `position`, and removes the grass and the plants there that do not block.
    #[func]
    fn burn(&mut self, position: Vector3, radius: f64) {
        self.call_children("burn", vslice![position, radius]);
        self.call_children("remove_plants", vslice![position, radius, f64::INFINITY]);
    }

    /// Whether every child has settled. If one has not, `settled` will follow.
    #[func]
    fn is_settled(&self) -> bool {
        self.base().is_inside_tree()
            && self.streaming_children().all(|mut child| child.call("is_settled", &[]).booleanize())
    }
}

#[godot_api]
impl INode3D for StrewnWorld3D {
    fn on_notification(&mut self, what: Notification) {
        match what {
            Notification::ENTER_TREE => {
                scheduler::add_node(&self.to_gd(), |this, _| Self::run_frame(this));
                self.adopt_children();
            }
            Notification::POST_ENTER_TREE if self.sky_node.is_none() => self.edited("sky"),
            Notification::EXIT_TREE => scheduler::remove(self.base().instance_id()),
            Notification::CHILD_ORDER_CHANGED => self.adopt_children(),
            _ => {}
        }
    }
}

impl StrewnWorld3D {
    fn edited(&mut self, property: &str) {
        match property {
            "sky" if self.base().is_inside_tree() || self.sky_node.is_some() => {
                let (old, new) = (
                    self.sky_node.take(),
                    self.sky.as_ref().filter(|sky| sky.can_instantiate()).and_then(|sky| sky.instantiate()),
                );
                self.sky_node = self.replace_internal_child(old, new);
            }
            "sea_material" => {
                let old = self.sea.take().map(|(node, _)| node);
                self.replace_internal_child(old, None);
            }
            "sky" => {}
            _ => self.streaming_children().for_each(|child| self.hand_down(child, property == "terrain")),
        }
        self.has_announced = false;
    }

    fn replace_internal_child(&mut self, old: Option<InstanceId>, new: Option<Gd<Node>>) -> Option<InstanceId> {
        let mut base = self.base_mut();
        old.and_then(|id| Gd::<Node>::try_from_instance_id(id).ok()).into_iter().for_each(discard);
        new.inspect(|new| base.add_child_ex(new).internal(InternalMode::BACK).done()).map(|new| new.instance_id())
    }

    fn streaming_children(&self) -> impl Iterator<Item = Gd<Node>> + use<> {
        let streams = |child: &Gd<Node>| {
            ["StrewnGround3D", "StrewnGrass3D", "StrewnScatter3D"].iter().any(|&class| child.is_class(class))
        };
        self.base().get_children().iter_shared().filter(streams).collect::<Vec<_>>().into_iter()
    }

    /// Gives its settings to the children that are new.
    fn adopt_children(&mut self) {
        let children: Vec<_> = self.streaming_children().collect();
        let new = children.iter().filter(|child| self.children.iter().all(|(id, _)| *id != child.instance_id()));
        new.for_each(|child| self.hand_down(child.clone(), false));
        self.children =
            children.iter().filter_map(|child| Some((child.instance_id(), any_status_reader(child)?))).collect();
    }

    fn hand_down(&self, mut child: Gd<Node>, even_with_no_terrain: bool) {
        if even_with_no_terrain || self.terrain.is_some() {
            child.set("terrain", &self.terrain.to_variant());
        }
        child.set("world_seed", &self.world_seed.to_variant());
        child.set("quality", &self.quality.to_variant());
    }

    fn call_children(&mut self, method: &str, arguments: &[Variant]) {
        let children = self.streaming_children();
        self.has_announced = false;
        // A terrain's script may call this node.
        let _unborrowed = self.base_mut();
        children.filter(|child| child.has_method(method)).for_each(|mut child| _ = child.call(method, arguments));
    }

    fn run_frame(mut this: Gd<Self>) {
        let mut own = this.bind_mut();
        let is_heard = own.base().has_connections(&own.settled_signal.0);
        let all: Vec<Status> = own.children.iter().filter_map(|(_, read)| read()).collect();
        own.set_sea_level(all.first().and_then(|first| first.sea_level));
        let settlings = all.iter().map(|child| child.settlings).sum();
        own.has_announced &= std::mem::replace(&mut own.settlings, settlings) == settlings;
        if !is_heard || !all.iter().all(|child| child.is_at_rest) {
            own.has_announced = false;
        } else if !std::mem::replace(&mut own.has_announced, true) {
            scheduler::later_with::<Self>(own.base().instance_id(), |mut this| {
                let is_settled = this.bind().is_settled();
                this.bind_mut().has_announced = is_settled;
                if is_settled {
                    this.upcast::<Node>().emit_signal("settled", &[]);
                }
            });
        }
    }

    fn set_sea_level(&mut self, level: Option<f32>) {
        let level = level.filter(|_| self.sea_material.is_some() && scheduler::is_drawing());
        if level == self.sea.map(|(_, level)| level) {
            return;
        }
        let new = level.map(|level| {
            let (mut plane, mut sea) = (PlaneMesh::new_gd(), MeshInstance3D::new_alloc());
            plane.set_size(Vector2::splat(SEA_WIDTH));
            // Depth is interpolated too coarsely over larger triangles.
            plane.set_subdivide_width(63);
            plane.set_subdivide_depth(63);
            sea.set_name("Sea");
            sea.set_mesh(&plane);
            sea.set_material_override(self.sea_material.as_ref());
            sea.set_cast_shadows_setting(ShadowCastingSetting::OFF);
            sea.set_position(Vector3::UP * level);
            sea.upcast()
        });
        let old = self.sea.take().map(|(node, _)| node);
        self.sea = self.replace_internal_child(old, new).zip(level);
    }
}
