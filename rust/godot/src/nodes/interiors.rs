//! `StrewnInteriors3D`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use strewn_geometry::Limit;
use strewn_kits::rooms::{Design, Entity, Sites, World};
use strewn_macros::{properties, thread_guard};
use strewn_runtime::{Frame, Task, Work};

use super::builder::{self, BuildError, Builder, Builds, Children};
use super::interiors_source::WorldSource;
use super::problems::Problems;
use super::{StrewnRooms3D, rooms, thread_transform, viewers};
use crate::resources::{StrewnRoomDesign, Watch};
use crate::untyped_properties::Layers;
use crate::{convert, scheduler, thread_snapshots};

/// The structures of a world file, whose interiors are built only while a visitor is in them or near.
///
/// Each camera that sees the world is a visitor, and so is each node of `add_visitor`. The node shows no structure and makes no actor: read those with
/// `get_structures` and `get_actors`, and put your own scenes there.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnInteriors3D {
    /// A world file, in JSON or YAML.
    #[property(hint = FILE("*.json,*.yaml,*.yml"))]
    file: GString,

    /// The same as text, in place of `file`.
    #[property(hint = MULTILINE_TEXT)]
    source: GString,

    /// How near a visitor must be to an interior for it to be built.
    #[property(default = 60.0, range = Limit::new(0.0, 10_000.0), step = 1.0, suffix = "m")]
    build_distance: f64,

    /// The physics layers that its interiors are on.
    #[property(default = Layers(1), hint = LAYERS_3D_PHYSICS)]
    collision_layer: Layers,

    /// Whether scatter keeps off the ground under each interior, built or not.
    #[property(default = true)]
    keep_scatter_out: bool,

    builder: Builder<InteriorsBuild>,
    shown: Shown,
    /// The interiors that have a node, by index, and whether `interior_built` has been emitted for each.
    active: BTreeMap<usize, (Gd<StrewnRooms3D>, bool)>,
    /// Interiors that are still to be freed.
    outdated: Vec<Gd<StrewnRooms3D>>,
    designs: BTreeMap<*const Design, Gd<StrewnRoomDesign>>,
    visitors: BTreeSet<InstanceId>,
    problems: Problems,
    base: Base<Node3D>,
}

/// A world, and the properties with which it is shown.
#[derive(Clone, Default)]
struct Shown {
    sites: Arc<Sites>,
    collision_layer: u32,
    keeps_scatter_out: bool,
}

/// The world is parsed in one step, so that scatter never grows in its interiors while a worker is busy. Then its keep-outs are made.
pub struct InteriorsBuild {
    source: Arc<WorldSource>,
    old: Shown,
    new: Shown,
    /// The next interior to get keep-outs.
    next: usize,
}

fn transform(entity: &Entity) -> Transform3D {
    convert::transform(&Affine3A::from(entity.transform.as_affine3()))
}

#[thread_guard]
#[godot_api]
impl StrewnInteriors3D {
    /// An interior is drawn and solid, so an actor can be let go in it.
    #[signal]
    fn interior_built(structure: GString, interior: GString);

    /// Has interiors built round a node too, such as a player or a server's actor. A freed node is forgotten.
    #[func]
    fn add_visitor(&mut self, visitor: Option<Gd<Node3D>>) {
        self.visitors.extend(visitor.map(|own| own.instance_id()));
    }

    /// Undoes `add_visitor`.
    #[func]
    fn remove_visitor(&mut self, visitor: Option<Gd<Node3D>>) {
        visitor.into_iter().for_each(|own| _ = self.visitors.remove(&own.instance_id()));
    }

    /// Each as `{name, model, structure, interior, transform}`, with a global transform.
    #[any_thread]
    #[func(gd_self)]
    fn get_structures(this: Gd<Self>) -> Array<VarDictionary> {
        Self::list(this, |world| world.structures.iter().collect())
    }

    /// The same for each interior, whose `model` is its design's name.
    #[any_thread]
    #[func(gd_self)]
    fn get_interiors(this: Gd<Self>) -> Array<VarDictionary> {
        Self::list(this, |world| world.interiors.iter().map(|(interior, _)| interior).collect())
    }

    /// The same for each actor, with the structure and the interior that it starts in.
    #[any_thread]
    #[func(gd_self)]
    fn get_actors(this: Gd<Self>) -> Array<VarDictionary> {
        Self::list(this, |world| world.actors.iter().collect())
    }

    /// The node of an interior, or null unless it is built. Do not keep the node, since it is freed when no visitor is near.
    #[func]
    fn get_rooms(&self, structure: GString, interior: GString) -> Option<Gd<StrewnRooms3D>> {
        let is_named = |entity: &Entity| structure == entity.structure.as_str() && interior == entity.name.as_str();
        let (_, (node, is_built)) =
            self.active.iter().find(|(index, _)| is_named(&self.shown.sites.world.interiors[**index].0))?;
        (*is_built && node.is_instance_valid()).then(|| node.clone())
    }
}

#[godot_api]
impl INode3D for StrewnInteriors3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if scheduler::handles(what) {
            scheduler::notified(what, &self.to_gd(), Self::update);
        } else if thread_transform::handles(what) {
            thread_transform::publish(self.to_gd().upcast(), &mut self.builder.snapshots);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.problems.warnings(&self.base())
    }
}

impl StrewnInteriors3D {
    fn edited(&mut self, property: &str) {
        let id = self.base().instance_id();
        if matches!(property, "file" | "source") {
            let source = thread_snapshots::read::<WorldSource>(id).unwrap_or_default();
            self.builder.snapshots.publish(id, source.edited(&self.source, &self.file));
        }
        if property != "build_distance" {
            self.builder.invalidate(id);
        }
    }

    fn report(&mut self, source: &WorldSource) {
        self.problems.report(&self.to_gd().upcast(), source.problem().as_slice());
    }

    /// Describes some of the world's entities. On another thread this binds nothing.
    fn list(mut this: Gd<Self>, entities: fn(&World) -> Vec<&Entity>) -> Array<VarDictionary> {
        let source = thread_snapshots::read::<WorldSource>(this.instance_id()).unwrap_or_default();
        if godot::init::is_main_thread() {
            this.bind_mut().report(&source);
        }
        let to_global = thread_transform::get(&this);
        let describe = |entity: &Entity| {
            vdict! {
                "name" => entity.name.as_str(),
                "model" => entity.model.as_str(),
                "structure" => entity.structure.as_str(),
                "interior" => entity.interior.as_str(),
                "transform" => to_global * transform(entity),
            }
        };
        entities(&source.sites().world).into_iter().map(describe).collect()
    }

    /// The indices of the interiors that are near a camera or a visitor.
    fn wanted(&mut self) -> BTreeSet<usize> {
        self.visitors.retain(|id| id.lookup_validity());
        let cameras = viewers::cameras(&self.base(), u32::MAX).into_iter().map(|camera| camera.transform.origin);
        let nodes = self.visitors.iter().filter_map(|&id| Gd::<Node3D>::try_from_instance_id(id).ok());
        let positions =
            nodes.filter(|node| node.is_inside_tree()).map(|node| node.get_global_position()).chain(cameras);
        let inverse = thread_transform::inverse(&self.base()).unwrap_or_default();
        let points: Vec<Vec3> = positions.map(|position| convert::vec3(inverse * position)).collect();
        self.shown.sites.wanted(&points, self.build_distance as f32, |index| self.active.contains_key(&index))
    }

    fn make_interior(&mut self, index: usize) -> Gd<Node3D> {
        let (interior, design) = &self.shown.sites.world.interiors[index];
        let design = self.designs.entry(Arc::as_ptr(design)).or_insert_with(|| StrewnRoomDesign::of(design));
        let mut node = StrewnRooms3D::new_alloc().upcast::<Node3D>();
        node.set("design", &design.to_variant());
        node.set("keep_scatter_out", &false.to_variant());
        node.set("collision_layer", &self.shown.collision_layer.to_variant());
        node.set_transform(transform(interior));
        self.active.insert(index, (node.clone().cast(), false));
        node
    }

    /// Drops the interiors that nobody is near, and returns those that need a node.
    fn follow_visitors(&mut self) -> Vec<usize> {
        let wanted = self.wanted();
        self.outdated.extend(self.active.extract_if(.., |index, _| !wanted.contains(index)).map(|(_, (node, _))| node));
        wanted.into_iter().filter(|index| !self.active.contains_key(index)).collect()
    }

    /// The index of an interior that has been built, and has not been announced.
    fn newly_built(&self) -> Option<usize> {
        let is_new = |(node, is_announced): &(Gd<StrewnRooms3D>, bool)| {
            !is_announced && node.is_instance_valid() && builder::is_built(node)
        };
        self.active.iter().find(|(_, interior)| is_new(interior)).map(|(&index, _)| index)
    }

    /// Marks such an interior as announced, and returns its names.
    fn take_built(&mut self) -> Option<[GString; 2]> {
        let index = self.newly_built()?;
        self.active.get_mut(&index)?.1 = true;
        let (interior, _) = &self.shown.sites.world.interiors[index];
        Some([&interior.structure, &interior.name].map(GString::from))
    }

    /// The node is not borrowed while children come and go, since their signals may free it.
    fn update(mut this: Gd<Self>, frame: &mut Frame) {
        builder::update(&mut this, frame);
        let is_alive = |this: &Gd<Self>| this.is_instance_valid() && this.is_inside_tree();
        for index in if is_alive(&this) { this.bind_mut().follow_visitors() } else { Vec::new() } {
            let add = |this: &mut Gd<Self>| {
                let node = this.bind_mut().make_interior(index);
                this.add_child_ex(&node).internal(InternalMode::FRONT).done();
            };
            if !is_alive(&this) || frame.spend(Work(Task::Nodes, 8), || add(&mut this)).is_err() {
                break;
            }
        }
        while is_alive(&this) && !this.bind().outdated.is_empty() {
            let free = || {
                let node = this.bind_mut().outdated.pop();
                node.into_iter().filter(Gd::is_instance_valid).for_each(Gd::free);
            };
            if frame.spend(Work(Task::Free, 64), free).is_err() {
                break;
            }
        }
        if is_alive(&this) && this.bind().newly_built().is_some() {
            scheduler::later_with::<Self>(this.instance_id(), |mut this| {
                let names = this.bind_mut().take_built();
                names.into_iter().for_each(|[structure, interior]| {
                    _ = this.emit_signal("interior_built", vslice![structure, interior])
                });
            });
        }
    }
}

impl InteriorsBuild {
    fn is_unchanged(&self) -> bool {
        let (old, new) = (&self.old, &self.new);
        Arc::ptr_eq(&old.sites, &new.sites)
            && (old.collision_layer, old.keeps_scatter_out) == (new.collision_layer, new.keeps_scatter_out)
    }
}

impl Builds for StrewnInteriors3D {
    type Build = InteriorsBuild;

    fn builder(&mut self) -> &mut Builder<InteriorsBuild> {
        &mut self.builder
    }

    fn start(&mut self, _watch: &mut Watch) -> Result<InteriorsBuild, String> {
        let source = thread_snapshots::read::<WorldSource>(self.base().instance_id()).unwrap_or_default();
        let (collision_layer, keeps_scatter_out) = (self.collision_layer.0, self.keep_scatter_out);
        let new = Shown { collision_layer, keeps_scatter_out, sites: source.sites().clone() };
        Ok(InteriorsBuild { source, old: self.shown.clone(), new, next: 0 })
    }

    fn advance(build: &mut InteriorsBuild, children: &mut Children, frame: &mut Frame) -> Result<(), BuildError> {
        children.is_unchanged = build.is_unchanged();
        let (sites, needs_keep_outs) = (&build.new.sites, build.new.keeps_scatter_out && !children.is_unchanged);
        while let Some(outlines) = sites.outlines.get(build.next).filter(|_| needs_keep_outs) {
            frame.spend(Work(Task::Nodes, outlines.len()), || {
                for mut node in outlines.iter().map(|corners| rooms::keep_out(corners)) {
                    node.set_transform(transform(&sites.world.interiors[build.next].0));
                    children.add(node);
                }
            })?;
            build.next += 1;
        }
        Ok(())
    }

    fn finish(this: &mut Gd<Self>, build: InteriorsBuild) {
        let node = &mut *this.bind_mut();
        node.report(&build.source);
        if !build.is_unchanged() {
            node.outdated.extend(std::mem::take(&mut node.active).into_values().map(|(rooms, _)| rooms));
            (node.shown, node.designs) = (build.new, BTreeMap::new());
        }
    }

    /// Each interior has a signal of its own instead.
    fn announce(_this: Gd<Self>) {}
}
