//! `StrewnInteriors3D`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use strewn_geometry::Limit;
use strewn_geometry::json::MOST_BYTES;
use strewn_kits::rooms::{Design, Entity, World};

use super::StrewnRooms3D;
use super::problems::{self, Problems};
use super::ticker::Ticker;
use crate::convert;
use crate::properties::setters;
use crate::resources::{StrewnRoomDesign, read_text};
use crate::untyped_properties::Layers;
use crate::upload::rooms;

/// An interior is freed at this many times the distance at which it is built, so that none comes and goes at a step.
const KEPT: f32 = 1.25;

/// The structures of a world file, whose interiors it builds only while someone is in them or near.
///
/// The camera is someone, and so is each node of `add_visitor`. It shows no structure and makes no actor: read those with
/// `get_structures` and `get_actors`, and put your own scenes there.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnInteriors3D {
    /// A world file, in JSON or YAML.
    #[export(file = "*.json,*.yaml,*.yml")]
    #[var(set)]
    file: GString,

    /// The same as text, in place of `file`.
    #[export(multiline)]
    #[var(set)]
    source: GString,

    /// How near someone must be to an interior for it to be built.
    #[export(range = (0.0, 10_000.0, 1.0, suffix = "m"))]
    #[var(set)]
    #[init(val = 60.0)]
    build_distance: f64,

    /// The physics layers that its interiors are on.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = Layers(1))]
    collision_layer: Layers,

    /// Whether scatter keeps off the ground under each interior, built or not.
    #[export]
    #[var(set)]
    #[init(val = true)]
    keep_scatter_out: bool,

    world: World,
    /// Whether `world` has been read since an edit, and whether its nodes have been made since.
    is_current: [bool; 2],
    /// For each interior, the box round it, and its node if it has one.
    sites: Vec<(Aabb, Option<Gd<StrewnRooms3D>>)>,
    /// Those that have been built, and announced.
    announced: BTreeSet<usize>,
    designs: BTreeMap<*const Design, Gd<StrewnRoomDesign>>,
    visitors: BTreeSet<InstanceId>,
    root: Option<Gd<Node3D>>,
    ticker: Ticker,
    problems: Problems,
    problem: Option<String>,
    base: Base<Node3D>,
}

fn transform(thing: &Entity) -> Transform3D {
    convert::transform(&glam::Affine3A::from(thing.transform.as_affine3()))
}

setters! {
    impl StrewnInteriors3D {
        set_file(file: GString);
        set_source(source: GString);
        set_build_distance(build_distance: f64) in Limit::new(0.0, 10_000.0);
        set_collision_layer(collision_layer: Layers);
        set_keep_scatter_out(keep_scatter_out: bool);
    }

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
    #[func]
    fn get_structures(&mut self) -> Array<VarDictionary> {
        self.read();
        self.world.structures.iter().map(|own| self.described(own)).collect()
    }

    /// The same for each interior, whose `model` is its design's name.
    #[func]
    fn get_interiors(&mut self) -> Array<VarDictionary> {
        self.read();
        self.world.interiors.iter().map(|(own, _)| self.described(own)).collect()
    }

    /// The same for each actor, with the structure and the interior that it starts in.
    #[func]
    fn get_actors(&mut self) -> Array<VarDictionary> {
        self.read();
        self.world.actors.iter().map(|own| self.described(own)).collect()
    }

    /// The node of an interior, or null unless it is built. Do not keep it, since it is freed when nobody is near.
    #[func]
    fn get_rooms(&self, structure: GString, interior: GString) -> Option<Gd<StrewnRooms3D>> {
        let is_it = |own: &Entity| structure == own.structure.as_str() && interior == own.name.as_str();
        let index = self.announced.iter().find(|&&index| self.world.interiors.get(index).is_some_and(|own| is_it(&own.0)))?;
        self.sites.get(*index)?.1.clone().filter(|own| self.is_current[1] && own.is_instance_valid())
    }
}

#[godot_api]
impl INode3D for StrewnInteriors3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if Ticker::heeds(what) {
            let node = self.to_gd();
            self.ticker.notified(what, node, Self::tick);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        problems::warnings(&self.base(), self.problem.as_slice())
    }
}

impl StrewnInteriors3D {
    fn edited(&mut self, property: &str) {
        if property != "build_distance" {
            self.is_current[usize::from(!matches!(property, "file" | "source"))] = false;
        }
    }

    fn described(&self, own: &Entity) -> VarDictionary {
        vdict! {
            "name" => own.name.as_str(),
            "model" => own.model.as_str(),
            "structure" => own.structure.as_str(),
            "interior" => own.interior.as_str(),
            "transform" => super::place_of(&self.base()) * transform(own),
        }
    }

    fn parse(&self) -> Result<World, String> {
        read_text(&self.source, &self.file, MOST_BYTES, World::parse)?
            .ok_or("It has no world. Set file or source".into())
    }

    /// If it is spoiled, the last good world stays.
    fn read(&mut self) {
        if !std::mem::replace(&mut self.is_current[0], true) {
            self.problem = self
                .parse()
                .map(|world| (self.world, self.is_current[1]) = (world, false))
                .err()
                .map(|error| format!("{error}."));
            let (node, problem) = (self.base().clone(), self.problem.clone());
            self.problems.report(&node, problem.as_slice());
        }
    }

    /// Gives a new root, which has only keep-outs.
    fn clear(&mut self) -> Gd<Node3D> {
        let (mut root, mut known) = (Node3D::new_alloc(), BTreeMap::new());
        (self.sites, self.announced, self.designs) = Default::default();
        for (own, design) in &self.world.interiors {
            let (bounds, clearing) =
                known.entry(Arc::as_ptr(design)).or_insert_with(|| (design.bounds(), rooms::outlines(design)));
            self.sites.push((transform(own) * convert::aabb(*bounds), None));
            if self.keep_scatter_out {
                let mut nodes = rooms::clearing(clearing);
                nodes.set_transform(transform(own));
                root.add_child(&nodes);
            }
        }
        root
    }

    /// Where the camera and the visitors are, in its own space.
    fn people(&mut self) -> Vec<Vector3> {
        self.visitors.retain(|id| id.lookup_validity());
        let camera = super::viewers::camera(&self.base()).map(Gd::upcast::<Node3D>);
        let nodes = self.visitors.iter().filter_map(|&id| Gd::<Node3D>::try_from_instance_id(id).ok()).chain(camera);
        let back = Some(super::place_of(&self.base()))
            .filter(|own| own.basis.determinant().is_normal())
            .unwrap_or_default()
            .affine_inverse();
        nodes.filter(|node| node.is_inside_tree()).map(|node| back * node.get_global_position()).collect()
    }

    /// The nodes to add, and those to take away.
    fn visit(&mut self) -> [Vec<Gd<Node3D>>; 2] {
        let (people, [mut new, mut old]) = (self.people(), [Vec::new(), Vec::new()]);
        for (index, ((bounds, node), (own, design))) in self.sites.iter_mut().zip(&self.world.interiors).enumerate() {
            let reach = self.build_distance as f32 * if node.is_some() { KEPT } else { 1.0 };
            if !people.iter().any(|&at| at.distance_to(at.coord_max(bounds.position).coord_min(bounds.end())) <= reach)
            {
                old.extend(node.take().filter(Gd::is_instance_valid).map(Gd::upcast));
                self.announced.remove(&index);
            } else if node.is_none() {
                let mut rooms = node.insert(StrewnRooms3D::new_alloc()).clone().upcast::<Node3D>();
                let design = self.designs.entry(Arc::as_ptr(design)).or_insert_with(|| StrewnRoomDesign::of(design));
                rooms.set("design", &design.to_variant());
                rooms.set("keep_scatter_out", &false.to_variant());
                rooms.set("collision_layer", &self.collision_layer.0.to_variant());
                rooms.set_transform(transform(own));
                new.push(rooms);
            }
        }
        [new, old]
    }

    /// The names of one that has just been built.
    fn next_built(&mut self) -> Option<[GString; 2]> {
        let is_built = |node: &Gd<StrewnRooms3D>| node.is_instance_valid() && node.bind().is_built();
        let index = (0..self.sites.len())
            .find(|index| self.sites[*index].1.as_ref().is_some_and(is_built) && !self.announced.contains(index))?;
        self.announced.insert(index);
        self.world.interiors.get(index).map(|(own, _)| [&own.structure, &own.name].map(GString::from))
    }

    /// The node is not borrowed while children come and go, or its signal is emitted.
    fn tick(mut this: Gd<Self>) {
        this.bind_mut().read();
        if !std::mem::replace(&mut this.bind_mut().is_current[1], true) {
            let new = this.bind_mut().clear();
            let old = this.bind_mut().root.replace(new.clone());
            old.into_iter().for_each(super::discard);
            this.add_child_ex(&new).internal(InternalMode::FRONT).done();
        }
        let [new, old] = this.bind_mut().visit();
        let built = this.bind_mut().next_built();
        let root = this.bind().root.clone();
        old.into_iter().for_each(super::discard);
        root.into_iter().for_each(|mut root| new.iter().for_each(|own| root.add_child(own)));
        if let Some([structure, interior]) = built.filter(|_| this.is_instance_valid()) {
            this.emit_signal("interior_built", vslice![structure, interior]);
        }
    }
}
