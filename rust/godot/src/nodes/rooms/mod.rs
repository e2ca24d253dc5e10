//! `StrewnRooms3D`.

mod build;
mod lamps;
mod queries;

use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use strewn_geometry::Limit;
use strewn_kits::rooms::names;
use strewn_macros::{properties, thread_guard};
use strewn_runtime::Frame;

pub use build::keep_out;

use super::builder::{self, BuildError, Builder, Builds, Children};
use super::{problems, thread_transform};
use crate::properties::{Allows, NameIn};
use crate::resources::{StrewnRoomDesign, Watch};
use crate::scheduler;
use crate::untyped_properties::Layers;
use build::RoomsBuild;
use lamps::RoomLamps;

/// Builds a design of rooms, with its collision and its lamps, on a worker thread and again after each edit.
///
/// It builds only in the scene tree. Outside the tree, its queries are errors unless it has been built since its last edit.
///
/// In the editor, drag the handle in the middle of a component to move it, or with Shift to raise it. That component then has a
/// handle on each face, to size it.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnRooms3D {
    /// Pick a built-in design here, to put a copy of it in `design`.
    #[var(get, set, hint = ENUM, hint_string = &format!("-,{}", names().collect::<Vec<_>>().join(",")), usage_flags = [EDITOR])]
    copy_from: PhantomVar<GString>,

    /// What it builds.
    #[property]
    pub design: Option<Gd<StrewnRoomDesign>>,

    /// The physics layers that it is on.
    #[property(default = Layers(1), hint = LAYERS_3D_PHYSICS)]
    collision_layer: Layers,

    /// Whether scatter keeps off the ground under it, at any height.
    #[property(default = true)]
    keep_scatter_out: bool,

    /// Whether it levels the ground under it to just below its floor, as a `StrewnPad3D` does.
    #[property]
    level_ground: bool,

    /// What its handles snap to. At 0 they do not.
    #[property(default = 0.25, range = Limit::new(0.0, 10.0), step = 0.01, suffix = "m")]
    pub snap: f64,

    /// The component that has handles on its faces.
    pub chosen: usize,
    builder: Builder<RoomsBuild>,
    lamps: RoomLamps,
    base: Base<Node3D>,
}

#[thread_guard]
#[godot_api]
impl StrewnRooms3D {
    /// It has caught up with an edit, or has been built for the first time.
    #[signal]
    fn built();

    #[func]
    fn get_copy_from(&self) -> GString {
        "-".into()
    }

    #[func]
    fn set_copy_from(&mut self, name: GString) {
        if let Err(error) = NameIn::new(names().chain(["-"])).allows("copy_from", &name) {
            crate::properties::report("StrewnRooms3D", &error);
        } else if name.to_string().trim() != "-" {
            self.set_design(StrewnRoomDesign::from_name(name));
        }
    }

    /// Whether it shows its design as that is now.
    #[any_thread]
    #[func(gd_self)]
    fn is_built(this: Gd<Self>) -> bool {
        builder::is_built_now(&this, |node| node.builder.is_edited())
    }
}

#[godot_api]
impl INode3D for StrewnRooms3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if scheduler::handles(what) {
            scheduler::notified(what, &self.to_gd(), Self::update);
        } else if thread_transform::handles(what) {
            thread_transform::publish(self.to_gd().upcast(), &mut self.builder.snapshots);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let shell = queries::shown_shell(self.base().instance_id());
        let unreachable = shell.iter().flat_map(|shell| shell.unreachable_names()).map(|name| {
            format!("The room \"{name}\" cannot be reached. Subtract a doorway, open a face, or overlap it with another room.")
        });
        problems::warnings(&self.base(), &self.builder.problem.iter().cloned().chain(unreachable).collect::<Vec<_>>())
    }
}

impl StrewnRooms3D {
    fn edited(&mut self, property: &str) {
        if property != "snap" {
            self.builder.invalidate(self.base().instance_id());
        }
    }

    fn update(mut this: Gd<Self>, frame: &mut Frame) {
        builder::update(&mut this, frame);
        if this.is_instance_valid() && this.is_inside_tree() {
            let (base, mut node) = (this.clone().upcast(), this.bind_mut());
            node.lamps.update(&base, frame);
            if node.lamps.is_empty() {
                node.builder.rest(base.instance_id(), frame, None);
            }
        }
    }
}

impl Builds for StrewnRooms3D {
    type Build = RoomsBuild;

    fn builder(&mut self) -> &mut Builder<RoomsBuild> {
        &mut self.builder
    }

    fn start(&mut self, watch: &mut Watch) -> Result<RoomsBuild, String> {
        self.base_mut().call_deferred("update_gizmos", &[]);
        let design = self.design.as_ref().ok_or("It has nothing to build. Set design, or pick one in copy_from")?;
        watch.add(design);
        Ok(RoomsBuild::start(
            design.bind().read(watch)?,
            self.collision_layer.0,
            self.keep_scatter_out,
            self.level_ground,
        ))
    }

    fn advance(build: &mut RoomsBuild, children: &mut Children, frame: &mut Frame) -> Result<(), BuildError> {
        build.advance(children, frame)
    }

    fn finish(this: &mut Gd<Self>, build: RoomsBuild) {
        this.call_deferred("update_configuration_warnings", &[]);
        let (id, mut node) = (this.instance_id(), this.bind_mut());
        node.lamps = RoomLamps::new(build.lamps);
        build.shell.into_iter().for_each(|shell| node.builder.snapshots.publish(id, shell));
    }
}
