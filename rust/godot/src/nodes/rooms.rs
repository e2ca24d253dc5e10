//! `StrewnRooms3D`.

use std::sync::Arc;

use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use strewn_geometry::{Limit, Mesh};
use strewn_kits::rooms::{Capsule, Shell, SolveError, names};
use strewn_runtime::JobHandle;

use super::problems::{self, Problems};
use super::room_lamps::RoomLamps;
use super::splitting::{Group, Splitter};
use super::ticker::Ticker;
use super::viewers::scale_of;
use crate::properties::{Allows, Passes, setters};
use crate::resources::{Furnished, StrewnRoomDesign, Watch};
use crate::untyped_properties::Layers;
use crate::upload::rooms::{self, RoomNodes};
use crate::{background, convert};

/// With a mesh for each material.
type Solved = Result<(Shell, Vec<Mesh>), SolveError>;

/// The most triangles in a shell that is split by its lamps in the frame that shows it. A worker splits a larger one.
const SMALL_SHELL: usize = 10_000;
const BODY: Limit = Limit::new(0.01, 1000.0);
const REACH: Limit = Limit::new(-1e7, 1e7);

/// Builds a design of rooms, with its collision and its lamps, on a worker thread and again after each edit.
///
/// It builds only in the scene tree. Outside the tree, its queries are errors unless it has been built since its last edit.
///
/// In the editor, drag the handle in the middle of a component to move it, or with Shift to raise it. That component then has a
/// handle on each face, to size it.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnRooms3D {
    /// Pick a built-in design here, to put a copy of it in `design`.
    #[var(get, set, hint = ENUM, hint_string = &format!("-,{}", names().collect::<Vec<_>>().join(",")), usage_flags = [EDITOR])]
    #[init(val = "-".into())]
    copy_from: GString,

    /// What it builds.
    #[export]
    #[var(set)]
    pub design: Option<Gd<StrewnRoomDesign>>,

    /// The physics layers that it is on.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = Layers(1))]
    collision_layer: Layers,

    /// Whether scatter keeps off the ground under it, at any height.
    #[export]
    #[var(set)]
    #[init(val = true)]
    keep_scatter_out: bool,

    /// What its handles snap to. At 0 they do not.
    #[export(range = (0.0, 10.0, 0.01, suffix = "m"))]
    #[var(set)]
    #[init(val = 0.25)]
    pub snap: f64,

    /// The component that has handles on its faces.
    pub chosen: usize,
    /// None until its properties have been read.
    watch: Option<Watch>,
    building: Option<(Furnished, JobHandle<Solved>)>,
    shell: Option<Arc<Shell>>,
    nodes: Option<InstanceId>,
    lamps: RoomLamps,
    splitter: Splitter,
    /// Its nodes are new, and `built` has not been emitted for them.
    is_unannounced: bool,
    ticker: Ticker,
    problem: Option<String>,
    problems: Problems,
    base: Base<Node3D>,
}

setters! {
    impl StrewnRooms3D {
        set_copy_from(copy_from: GString) in Passes(|name: &GString| {
            let all = names().chain(["-"]).map(|own| (own, ()));
            crate::properties::known(strewn_geometry::names::find("copy_from", &name.to_string(), all))
        });
        set_design(design: Option<Gd<StrewnRoomDesign>>);
        set_collision_layer(collision_layer: Layers);
        set_keep_scatter_out(keep_scatter_out: bool);
        set_snap(snap: f64) in Limit::new(0.0, 10.0);
    }

    /// It has caught up with an edit, or has been built for the first time.
    #[signal]
    fn built();

    #[func]
    fn get_copy_from(&self) -> GString {
        "-".into()
    }

    /// Whether it shows its design as that is now.
    #[func]
    pub fn is_built(&self) -> bool {
        self.nodes.is_some() && !self.is_unannounced && self.building.is_none() && self.problem.is_none() && !self.is_edited()
    }

    /// The cubic metres that are solid, in its own space.
    #[func]
    fn get_volume(&self) -> f64 {
        self.shell("get_volume").map_or(0.0, |shell| shell.volume)
    }

    /// The box round what it shows, in its own space.
    #[func]
    fn get_bounds(&self) -> Aabb {
        self.shell("get_bounds").map(|shell| convert::aabb(shell.design.bounds())).unwrap_or_default()
    }

    /// The names of the rooms that have air which no opening leads to.
    #[func]
    fn get_unreachable_rooms(&self) -> PackedStringArray {
        self.shell("get_unreachable_rooms").into_iter().flat_map(unreachable).map(GString::from).collect()
    }

    /// The name of the room or the doorway that a global point is in. It is empty outside, and in a wall.
    #[func]
    pub fn get_room_at(&self, position: Vector3) -> GString {
        let Some((shell, back)) = self.space("get_room_at") else { return GString::new() };
        let own = shell.component_at(convert::vec3(back * position).as_dvec3()).filter(|(_, is_solid)| !is_solid);
        own.map(|(index, _)| GString::from(&shell.design.components[index].name)).unwrap_or_default()
    }

    /// Whether an upright capsule, with its foot at a global point, is indoors and touches nothing. It may straddle rooms.
    /// This needs no physics, so a server can use it.
    #[func]
    fn contains_body(&self, foot: Vector3, radius: f32, height: f32) -> bool {
        self.body("contains_body", [foot, Vector3::ZERO], [radius, height]).is_some_and(|(shell, body, _)| shell.contains(body))
    }

    /// Where the foot of such a capsule gets to by `motion`, sliding along what it meets. No speed takes it through a wall.
    /// Until it is built, and after an error, it stays where it is.
    #[func]
    fn move_body(&self, foot: Vector3, motion: Vector3, radius: f32, height: f32) -> Vector3 {
        let Some((shell, body, back)) = self.body("move_body", [foot, motion], [radius, height]) else { return foot };
        let gone = shell.slide(body, convert::vec3(back.basis * motion).as_dvec3());
        foot + back.basis.inverse() * convert::vector3(gone.as_vec3())
    }
}

/// The names of the rooms that no opening leads to.
fn unreachable(shell: &Shell) -> impl Iterator<Item = &String> {
    shell.unreachable_names()
}

#[godot_api]
impl INode3D for StrewnRooms3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if Ticker::heeds(what) {
            let node = self.to_gd();
            self.ticker.notified(what, node, Self::tick);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let sealed = self.shell.as_deref().into_iter().flat_map(unreachable).map(|name| {
            format!("The room \"{name}\" cannot be reached. Subtract a doorway, open a face, or overlap it with another room.")
        });
        problems::warnings(&self.base(), &self.problem.iter().cloned().chain(sealed).collect::<Vec<_>>())
    }
}

impl StrewnRooms3D {
    fn edited(&mut self, property: &str) {
        let name = std::mem::replace(&mut self.copy_from, "-".into());
        if name.to_string().trim() != "-" {
            self.design = StrewnRoomDesign::from_name(name);
        }
        self.watch.take_if(|_| property != "snap");
    }

    fn is_edited(&self) -> bool {
        self.watch.as_ref().is_none_or(Watch::has_changed)
    }

    /// What it has built, for a `method` that a script has called.
    fn shell(&self, method: &str) -> Option<&Shell> {
        if !self.base().is_inside_tree() && !self.is_built() {
            godot_error!(
                "StrewnRooms3D.{method}: the node is not in the scene tree, so its design has not been built. Add it, and await built."
            );
            return None;
        }
        self.shell.as_deref()
    }

    /// The same, with the transform that takes global points into the shell.
    fn space(&self, method: &str) -> Option<(&Shell, Transform3D)> {
        let own = super::place_of(&self.base());
        Some((self.shell(method)?, own.basis.determinant().is_normal().then(|| own.affine_inverse())?))
    }

    fn body(
        &self,
        method: &str,
        [foot, motion]: [Vector3; 2],
        [radius, height]: [f32; 2],
    ) -> Option<(&Shell, Capsule, Transform3D)> {
        let places = REACH.allows("foot", &foot).and_then(|()| REACH.allows("motion", &motion));
        let sizes = BODY.allows("radius", &f64::from(radius)).and_then(|()| BODY.allows("height", &f64::from(height)));
        places.and(sizes).inspect_err(|error| godot_error!("StrewnRooms3D.{method}: {error}.")).ok()?;
        let (shell, back) = self.space(method)?;
        let ends = [radius, (height - radius).max(radius)]
            .map(|up| convert::vec3(back * (foot + Vector3::UP * up)).as_dvec3());
        Some((shell, Capsule { ends, radius: (radius * scale_of(&back)).into() }, back))
    }

    fn start(&mut self) -> Result<(), String> {
        let watch = self.watch.insert(Watch::default());
        let design = self.design.as_ref().ok_or("It has nothing to build. Set design, or pick one in copy_from")?;
        watch.add(design);
        let furnished = design.bind().read(watch)?;
        let own = furnished.0.clone();
        let ticket = background::submit(move |cancel| {
            let shell = Shell::solve(own, &|| cancel.is_set())?;
            let surfaces = shell.surfaces();
            Ok((shell, surfaces))
        });
        self.building = Some((furnished, ticket));
        Ok(())
    }

    /// Gives the nodes of a build that has been finished.
    fn advance(&mut self) -> Result<Option<Gd<Node3D>>, String> {
        // A build that has started is seen through, so that a handle in motion still shows results.
        if self.building.is_none() && self.is_edited() {
            self.problem = None;
            self.base_mut().call_deferred("update_gizmos", &[]);
            self.start()?;
        }
        let Some(outcome) = self.building.as_ref().and_then(|(_, ticket)| ticket.take()) else { return Ok(None) };
        let Some(((design, materials), _)) = self.building.take() else { return Ok(None) };
        let (shell, surfaces) = outcome.unwrap_or(Err(SolveError::Failed)).map_err(|error| error.to_string())?;
        let RoomNodes { mut root, shell: drawn, lamps } =
            rooms::nodes(&design, &surfaces, &materials, self.collision_layer.0);
        if self.keep_scatter_out {
            root.add_child(&rooms::clearing(&rooms::outlines(&design)));
        }
        let shell = self.shell.insert(shell.into()).clone();
        (self.lamps, self.splitter, self.is_unannounced) = (RoomLamps::new(lamps), Splitter::default(), true);
        self.splitter.insert(drawn.instance_id(), || {
            let is_small = surfaces.iter().map(|own| own.triangles.len()).sum::<usize>() <= SMALL_SHELL;
            let bounds = convert::bounds(drawn.get_aabb());
            let make = move || shell.surfaces().iter().filter_map(rooms::drawn).collect();
            Some(Group::of_meshes(vec![drawn.upcast()], glam::Affine3A::IDENTITY, bounds, is_small, make))
        });
        Ok(Some(root))
    }

    /// The node is not borrowed while children come and go, or `built` is emitted.
    fn tick(mut this: Gd<Self>) {
        let (node, mut own) = (this.clone().upcast(), this.bind_mut());
        let new = own.advance().inspect_err(|error| own.problem = Some(format!("{error}."))).unwrap_or_default();
        let problem = own.problem.clone();
        own.problems.report(&node, problem.as_slice());
        let old = new.as_ref().and_then(|new| own.nodes.replace(new.instance_id()));
        own.lamps.update(&node);
        drop(own);
        if let Some(new) = new {
            this.call_deferred("update_configuration_warnings", &[]);
            old.and_then(|id| Gd::try_from_instance_id(id).ok()).into_iter().for_each(super::discard);
            this.add_child_ex(&new).internal(InternalMode::FRONT).done();
        }
        let is_lit = Splitter::update_in(&mut this, |own| &mut own.splitter);
        if is_lit && std::mem::take(&mut this.bind_mut().is_unannounced) {
            this.emit_signal("built", &[]);
        }
    }
}
