//! `StrewnWorld3D`.

mod lighting;
mod members;

use std::collections::BTreeSet;

use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification as Notification;
use godot::classes::{Material, MeshInstance3D, PlaneMesh, geometry_instance_3d::ShadowCastingSetting};
use godot::prelude::*;
use strewn_macros::{properties, thread_guard};
use strewn_scatter::limits;
use strewn_scatter::quality::Quality;

use super::borders::Membership;
use super::discard;
use super::driver::SettledSignal;
use super::progress_signal::ProgressSignal;
use super::quality_preset::CustomQuality;
use crate::resources::{IsTerrain, StrewnMap, TERRAIN_CLASSES};
use crate::scheduler;
use lighting::Lighting;
use members::{Member, Status, is_world, member, members_of, with_regions};

/// The width of the sea's plane, in metres.
const SEA_WIDTH: f32 = 60_000.0;

/// Hands one terrain, seed and quality to its children, and adds a sky and the sea.
///
/// Its children are a `StrewnGround3D`, a `StrewnGrass3D` and a `StrewnScatter3D`, or any number of each. Start from one of
/// the scenes in `res://addons/strewn/worlds`. A world that is the child of another covers the part of it that its `border` says.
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

    /// Sets `quality` to 0.2, 0.55, 1 or 1.6: one of the `QUALITY_` constants. It is Custom at any other.
    #[property(default = 2, choices = [Low, Medium, High, Ultra, Custom], usage = EDITOR)]
    quality_preset: i64,

    /// A player's graphics setting, for the scatter, the ground, the grass, and the shadows and screen effects of the `sky`.
    #[property(default = 1.0, range = limits::QUALITY, step = 0.01)]
    quality: f64,

    /// A scene with the environment and the sun, such as one of `res://addons/strewn/skies`. Clear it to use your own lighting.
    #[property]
    sky: Option<Gd<PackedScene>>,

    /// Draws the sea, if the terrain has a sea level.
    #[property]
    sea_material: Option<Gd<Material>>,

    /// In a world that is the child of another, where it takes that world's place: 0 is outside, and 1 is inside. The editor's
    /// Paint tool makes it. Such a world has its parent's terrain, seed, quality, sky, sea, season and wind. Its ground gives only its
    /// materials: colours, footpaths and collision are the parent's.
    #[property]
    border: Option<Gd<StrewnMap>>,

    /// The nodes that stream, in it and in its regions.
    members: Vec<Box<dyn Member>>,
    /// Its parent is a world.
    is_region: bool,
    lighting: Option<Lighting>,
    custom_quality: CustomQuality,
    /// The sea's node, and its height.
    sea: Option<(InstanceId, f32)>,
    /// `settled` has been emitted since a child last had work to do.
    has_announced: bool,
    /// How often its children had settled, in the last frame. One may settle again within its own turn.
    settlings: u64,
    settled_signal: SettledSignal,
    progress_signal: ProgressSignal,
    base: Base<Node3D>,
}

#[thread_guard]
#[godot_api]
impl StrewnWorld3D {
    /// Emitted when every child has caught up with the camera, the collision sources and its settings.
    #[signal]
    fn settled();

    /// Emitted as it loads, for a progress bar. The values rise to 1, which comes when it has settled.
    #[signal]
    fn progress_changed(progress: f64);

    /// For weak video cards: under a third of the triangles of High.
    #[constant]
    const QUALITY_LOW: i64 = 0;
    /// Between Low and High.
    #[constant]
    const QUALITY_MEDIUM: i64 = 1;
    /// Everything as its rules say.
    #[constant]
    const QUALITY_HIGH: i64 = 2;
    /// Finer LODs from farther away.
    #[constant]
    const QUALITY_ULTRA: i64 = 3;
    /// `quality` has some other value.
    #[constant]
    const QUALITY_CUSTOM: i64 = 4;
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

    /// Cuts the grass to stubble within `radius` metres of a global `position`, and removes the leafy plants there that do not block
    /// and are up to 1.5 m tall.
    #[func]
    fn mow(&mut self, position: Vector3, radius: f64) {
        self.call_children("mow", vslice![position, radius]);
        self.call_children("remove_plants", vslice![position, radius, 1.5]);
    }

    /// Removes the grass, and the leafy plants that do not block, within `radius` metres of a global `position`. If the world has a
    /// `StrewnGrass3D`, it blackens the ground too.
    #[func]
    fn burn(&mut self, position: Vector3, radius: f64) {
        self.call_children("burn", vslice![position, radius]);
        self.call_children("remove_plants", vslice![position, radius, f64::INFINITY]);
    }

    /// About how much of its loading was done in the last frame, from 0 to 1. It is 1 only once it has settled.
    #[func]
    fn get_progress(&self) -> f64 {
        members::progress(&self.members).into()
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
            Notification::ENTER_TREE => scheduler::add_node(&self.to_gd(), |this, _| Self::run_frame(this)),
            Notification::POST_ENTER_TREE if self.lighting.is_some() == self.is_region => self.edited("sky"),
            Notification::EXIT_TREE => scheduler::remove(self.base().instance_id()),
            Notification::PARENTED | Notification::UNPARENTED => {
                let is_region =
                    what == Notification::PARENTED && self.base().get_parent().as_ref().is_some_and(is_world);
                if std::mem::replace(&mut self.is_region, is_region) != is_region {
                    self.members.clear();
                    self.adopt_members();
                }
            }
            Notification::CHILD_ORDER_CHANGED => self.adopt_members(),
            _ => {}
        }
    }

    /// Its members', since the Scene dock does not show the children of an instanced world.
    fn get_configuration_warnings(&self) -> PackedStringArray {
        let all: BTreeSet<GString> = self.members.iter().flat_map(|member| member.warnings()).collect();
        all.into_iter().collect()
    }
}

impl StrewnWorld3D {
    fn edited(&mut self, property: &str) {
        match property {
            "sky" if self.base().is_inside_tree() || self.lighting.is_some() => {
                let old = self.lighting.take().map(|own| own.root);
                let new = self
                    .sky
                    .as_ref()
                    .filter(|sky| sky.can_instantiate() && !self.is_region)
                    .and_then(|sky| sky.instantiate());
                self.lighting = new.as_ref().map(Lighting::new).inspect(|own| own.set_quality(Quality(self.quality)));
                self.replace_internal_child(old, new);
            }
            "sea_material" => {
                let old = self.sea.take().map(|(node, _)| node);
                self.replace_internal_child(old, None);
            }
            "sky" => {}
            "border" => self.adopt_members(),
            "quality_preset" => self.set_quality(self.custom_quality.quality_for(self.quality_preset, self.quality)),
            _ => {
                let preset = self.custom_quality.preset_for(self.quality);
                self.set_quality_preset(preset);
                self.lighting
                    .iter()
                    .filter(|_| property == "quality")
                    .for_each(|own| own.set_quality(Quality(self.quality)));
                self.streaming_children().for_each(|child| self.hand_down(child, property == "terrain"));
            }
        }
        self.has_announced = false;
    }

    fn replace_internal_child(&mut self, old: Option<InstanceId>, new: Option<Gd<Node>>) -> Option<InstanceId> {
        let mut base = self.base_mut();
        old.and_then(|id| Gd::<Node>::try_from_instance_id(id).ok()).into_iter().for_each(discard);
        new.inspect(|new| base.add_child_ex(new).internal(InternalMode::BACK).done()).map(|new| new.instance_id())
    }

    fn streaming_children(&self) -> impl Iterator<Item = Gd<Node>> + use<> {
        members_of(self.base().clone().upcast()).into_iter().map(|(_, node)| node)
    }

    /// Gives its settings to the members that are new, and tells all of them of the borders. A region leaves that to its host.
    fn adopt_members(&mut self) {
        let (this, mut old) = (self.base().clone().upcast::<Node>(), std::mem::take(&mut self.members));
        let all = members_of(this.clone());
        let new = all.iter().filter(|(_, node)| old.iter().all(|own| own.id() != node.instance_id()));
        new.for_each(|(_, node)| self.hand_down(node.clone(), false));
        self.members = all.iter().filter_map(|(_, node)| member(node)).collect();
        if self.is_region {
            let _unborrowed = self.base_mut();
            return this
                .get_parent()
                .and_then(|own| own.try_cast::<Self>().ok())
                .into_iter()
                .for_each(|mut host| host.bind_mut().adopt_members());
        }
        // One that has gone to another world has been told by that.
        let has_left = |own: &&mut Box<dyn Member>| {
            Gd::<Node>::try_from_instance_id(own.id())
                .is_ok_and(|node| !node.get_parent().as_ref().is_some_and(is_world))
        };
        old.iter_mut().filter(has_left).for_each(|own| own.join(Membership::default()));
        let regions = with_regions(this.clone()).into_iter().skip(1);
        let borders: Vec<_> = regions.map(|own| own.cast::<Self>().bind().border.clone()).collect();
        for (own, (region, _)) in self.members.iter_mut().zip(all) {
            own.join(Membership { host: Some(this.instance_id()), region, borders: borders.clone() });
        }
    }

    fn hand_down(&self, mut child: Gd<Node>, even_with_no_terrain: bool) {
        if self.is_region {
            return;
        }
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
        let all: Vec<Status> = own.members.iter().filter_map(|member| member.status()).collect();
        own.set_sea_level(all.first().and_then(|first| first.sea_level));
        let (mut node, is_at_rest) = (own.base().clone(), all.iter().all(|member| member.is_at_rest));
        let Self { progress_signal, members, .. } = &mut *own;
        progress_signal.update(&node, is_at_rest, || members::progress(members));
        // A region shares its host's ground, so it cannot be anywhere else.
        if own.is_region && node.get_transform() != Transform3D::IDENTITY {
            let _unborrowed = own.base_mut();
            node.set_transform(Transform3D::IDENTITY);
        }
        let settlings = all.iter().map(|child| child.settlings).sum();
        own.has_announced &= std::mem::replace(&mut own.settlings, settlings) == settlings;
        if !is_heard || !is_at_rest {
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
        let level = level.filter(|_| self.sea_material.is_some() && !self.is_region && scheduler::is_drawing());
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
