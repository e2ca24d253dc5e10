//! Makes the nodes that show the walls' parts.

use std::collections::{BTreeMap, BTreeSet};

use glam::Affine3A;
use godot::classes::base_material_3d::Transparency;
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::{GeometryInstance3D, MeshInstance3D, StandardMaterial3D, StaticBody3D};
use godot::prelude::*;
use strewn_geometry::LazyPiece;
use strewn_runtime::{Frame, OutOfTime, Task, Work};
use strewn_tiles::walls::Walls;
use strewn_walls::{Backend, Part, PieceKey, Settings, Shard};

use super::doors::Door;
use crate::convert;
use crate::nodes::builder::{BuildError, Children, PieceJob};
use crate::nodes::splitting::{Group, drawn_bounds};
use crate::nodes::{StrewnKeepOut3D, merging};
use crate::upload::{StrewnPiece, crowds};

/// The most shards at once. Walls that fall while there are this many just vanish.
const MOST_SHARDS: usize = 600;

/// A part's node, unless the part is empty.
#[derive(Default)]
pub struct PartNode {
    root: Option<InstanceId>,
    /// Its body, and the physics layers that the body is on while it is shown.
    body: Option<(InstanceId, u32)>,
    /// Whether it is a batch that a static batch can merge.
    is_mergeable: bool,
}

pub struct Nodes {
    pub children: Children,
    pub pieces: BTreeMap<PieceKey, PieceJob>,
    /// Each starts to fall once its node is shown.
    pub shards: Vec<(Gd<MeshInstance3D>, Shard)>,
    /// By the id of each door's root.
    doors: BTreeMap<InstanceId, Door>,
    /// The walls as they were when every door last came to rest.
    doors_rest_at: Option<Walls>,
    ghost_material: Option<Gd<StandardMaterial3D>>,
    /// The roots of the batches that are shown, apart from ghosts.
    pub batches: BTreeSet<InstanceId>,
    /// Set when those change.
    pub has_new_batches: bool,
}

/// A body on no physics layer, with the shapes of some pieces.
pub fn body_of(pieces: impl Iterator<Item = (Gd<StrewnPiece>, Affine3A)>) -> Gd<StaticBody3D> {
    let mut body = StaticBody3D::new_alloc();
    body.set_collision_layer(0);
    for (piece, transform) in pieces {
        let (piece, transform, object) = (piece.bind(), convert::transform(&transform), body.clone());
        for (shape, offset) in piece.shapes.iter_shared().zip(piece.shape_transforms.iter_shared()) {
            let owner = body.create_shape_owner(&object);
            body.shape_owner_set_transform(owner, transform * offset);
            body.shape_owner_add_shape(owner, &shape);
        }
    }
    body
}

impl Nodes {
    pub fn new(parent: InstanceId) -> Self {
        let (pieces, shards, doors, doors_rest_at, ghost_material, batches, has_new_batches) = Default::default();
        Self {
            children: Children::new(parent, true),
            pieces,
            shards,
            doors,
            doors_rest_at,
            ghost_material,
            batches,
            has_new_batches,
        }
    }

    /// Moves the doors and the shards on by `seconds`.
    pub fn animate(&mut self, walls: &Walls, seconds: f32) {
        if !self.doors_rest_at.as_ref().is_some_and(|old| walls.has_same_gates(old)) {
            let moving = self.doors.values_mut().filter_map(|door| door.animate(walls, seconds).then_some(())).count();
            self.doors_rest_at = (moving == 0).then(|| walls.clone());
        }
        self.shards.retain_mut(|(node, shard)| {
            if node.is_instance_valid() && node.is_visible() {
                match shard.advance(seconds) {
                    Some((transform, transparency)) => {
                        node.set_transform(convert::transform(&transform));
                        node.set_transparency(transparency);
                    }
                    None => node.clone().free(),
                }
            }
            node.is_instance_valid()
        });
    }

    pub fn piece(&self, key: PieceKey) -> Option<Gd<StrewnPiece>> {
        self.pieces.get(&key)?.piece()
    }

    fn batch(&mut self, piece: &StrewnPiece, transforms: &[Affine3A], is_ghost: bool) -> Gd<Node3D> {
        let mut root = Node3D::new_alloc();
        crowds::add(&mut root, "Walls", piece, &transforms.iter().map(convert::transform).collect::<Vec<_>>());
        let mut lods: Vec<Gd<GeometryInstance3D>> = root.get_children().iter_shared().map(Gd::cast).collect();
        for lod in lods.iter_mut().filter(|_| is_ghost) {
            lod.set_material_override(&*self.ghost_material.get_or_insert_with(ghost_material));
            lod.set_cast_shadows_setting(ShadowCastingSetting::OFF);
        }
        self.children.splitter.insert(root.instance_id(), || {
            let (bounds, instances) =
                (drawn_bounds(lods.first()?), (transforms.to_vec(), convert::bounds(piece.bounds)));
            Some(Group::of_instances(lods, Affine3A::IDENTITY, bounds, move || Some(instances)))
        });
        root
    }

    fn create(&mut self, part: &Part) -> Option<PartNode> {
        let (mut root, body) = match *part {
            Part::Batch { piece, ref transforms, is_ghost } => {
                (self.batch(&self.piece(piece)?.bind(), transforms, is_ghost), None)
            }
            Part::Body { ref colliders, layer } => {
                let body =
                    body_of(colliders.iter().filter_map(|&(key, transform)| Some((self.piece(key)?, transform))));
                (body.clone().upcast(), Some((body.instance_id(), layer)))
            }
            Part::Door { tile, frame, leaf, transform, layer } => {
                let door = Door::new(tile, self.piece(frame)?, leaf.and_then(|leaf| self.piece(leaf)), transform);
                let (root, body) = (door.root.clone(), door.body.instance_id());
                self.doors.insert(root.instance_id(), door);
                self.doors_rest_at = None;
                (root, Some((body, layer)))
            }
            Part::KeepOut { centre, size } => {
                let mut node = StrewnKeepOut3D::occupied();
                node.set("size", &Vector2::new(size.x, size.y).to_variant());
                node.set_position(convert::vector3(centre));
                (node, None)
            }
            Part::Shard { piece, transform } => {
                let mesh = self.piece(piece)?.bind().meshes.get(1).filter(|_| self.shards.len() < MOST_SHARDS)?;
                let mut node = MeshInstance3D::new_alloc();
                node.set_mesh(&mesh);
                self.shards.push((node.clone(), Shard::new(convert::bounds(mesh.get_aabb()), transform)));
                (node.upcast(), None)
            }
        };
        root.set_visible(false);
        let node = PartNode {
            root: Some(root.instance_id()),
            body,
            is_mergeable: matches!(part, Part::Batch { is_ghost: false, .. }),
        };
        self.children.add(root);
        Some(node)
    }
}

fn ghost_material() -> Gd<StandardMaterial3D> {
    let mut material = StandardMaterial3D::new_gd();
    material.set_transparency(Transparency::ALPHA_DEPTH_PRE_PASS);
    material.set_albedo(Color::from_rgba(0.35, 0.8, 0.55, 0.55));
    material
}

impl Backend for Nodes {
    type Node = PartNode;

    fn load(&mut self, pieces: &BTreeSet<PieceKey>, settings: &Settings, frame: &mut Frame) -> Result<bool, OutOfTime> {
        let mut are_loaded = true;
        for &key in pieces {
            let job = self.pieces.entry(key).or_insert_with(|| {
                let recipe = settings.recipe(key);
                PieceJob::start(move || recipe.filter(|recipe| !recipe.is_empty()).map(LazyPiece::new))
            });
            match job.advance(frame) {
                Ok(_) => {}
                Err(BuildError::Waiting) => are_loaded = false,
                Err(BuildError::Failed(reason)) => godot_error!("StrewnWalls3D: {reason}."),
            }
        }
        Ok(are_loaded)
    }

    fn create_hidden(&mut self, part: &Part, frame: &mut Frame) -> Result<PartNode, OutOfTime> {
        let nodes = match part {
            Part::Batch { .. } => 6,
            Part::Body { colliders, .. } => 1 + colliders.len(),
            Part::Door { .. } => 20,
            Part::KeepOut { .. } | Part::Shard { .. } => 1,
        };
        frame.spend(Work(Task::Nodes, nodes), || self.create(part).unwrap_or_default())
    }

    fn prepare(&mut self, frame: &mut Frame) -> Result<bool, OutOfTime> {
        Ok(self.children.split(frame))
    }

    fn set_shown(&mut self, node: &mut PartNode, is_shown: bool) {
        let Some(mut root) = node.root.and_then(|id| Gd::<Node3D>::try_from_instance_id(id).ok()) else { return };
        self.doors.get_mut(&root.instance_id()).into_iter().for_each(|door| door.set_linked(is_shown));
        if let Some((Ok(mut body), layer)) =
            node.body.map(|(id, layer)| (Gd::<StaticBody3D>::try_from_instance_id(id), layer))
        {
            body.set_collision_layer(if is_shown { layer } else { 0 });
        }
        if node.is_mergeable {
            _ = if is_shown {
                self.batches.insert(root.instance_id())
            } else {
                self.batches.remove(&root.instance_id())
            };
            self.has_new_batches = true;
            merging::set_merged(&mut root, false);
        }
        root.set_visible(is_shown);
    }

    fn free(&mut self, node: PartNode) {
        let Some(id) = node.root else { return };
        Gd::<Node3D>::try_from_instance_id(id).into_iter().for_each(Gd::free);
        self.children.splitter.remove(id);
        self.doors.remove(&id);
    }
}
