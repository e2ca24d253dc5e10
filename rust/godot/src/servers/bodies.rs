//! The bodies of scattered pieces and of the ground.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use glam::DVec3;
use godot::classes::{HeightMapShape3D, Shape3D};
use godot::prelude::*;
use strewn_runtime::Work;
use strewn_scatter::parts::{Body, Collider, Floor};
use strewn_scatter::place::PieceId;

use super::{Anchor, StaticBody};
use crate::convert;
use crate::upload::{PieceCache, shapes};

/// What a tile of ground costs to put in a space, in shapes.
const FLOOR_WEIGHT: usize = 100;

/// For each body, its node and the piece of each of its shapes. Any thread can look a hit up here.
type Owners = BTreeMap<Rid, (Option<InstanceId>, Vec<PieceId>)>;

fn owners() -> MutexGuard<'static, Owners> {
    static OWNERS: Mutex<Owners> = Mutex::new(BTreeMap::new());
    OWNERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The piece that owns a shape of one of `node`'s bodies.
pub fn piece_at_hit(node: InstanceId, body: Rid, shape: usize) -> Option<PieceId> {
    owners().get(&body).filter(|(owner, _)| *owner == Some(node))?.1.get(shape).copied()
}

impl Drop for Solid {
    fn drop(&mut self) {
        owners().remove(&self.body.0);
    }
}

struct Solid {
    body: StaticBody,
    /// They are held so that they outlive the body.
    shapes: Vec<Gd<Shape3D>>,
    /// What it costs to put in a space, in shapes.
    weight: usize,
    origin: DVec3,
    shown: bool,
}

impl Solid {
    fn place(&self, anchor: &Anchor) {
        self.body.place(anchor, anchor.transform * convert::translation(self.origin));
    }

    fn set_space(&self, anchor: &Anchor) {
        self.body.set_space(if self.shown { anchor.space } else { Rid::Invalid });
    }
}

/// Everything of one node that is solid.
#[derive(Default)]
pub struct Bodies {
    live: BTreeMap<Rid, Solid>,
    shapes: PieceCache<Gd<Shape3D>>,
    /// For the collision view.
    edges: PieceCache<Vec<Vector3>>,
}

impl Bodies {
    /// The bodies that are in use, and their shapes.
    pub fn bodies_and_shapes(&self) -> (usize, usize) {
        let shown = self.live.values().filter(|solid| solid.shown);
        shown.fold((0, 0), |(bodies, shapes), solid| (bodies + 1, shapes + solid.shapes.len()))
    }

    fn first_missing<'a>(&self, body: &'a Body) -> Option<&'a Collider> {
        body.colliders.iter().find(|collider| self.shapes.get(&collider.piece, collider.shape).is_none())
    }

    fn shape(&self, collider: &Collider) -> &Gd<Shape3D> {
        self.shapes.get(&collider.piece, collider.shape).expect("uploaded before it is created")
    }

    pub(super) fn upload_work(&self, body: &Body) -> Option<Work> {
        self.first_missing(body).map(|collider| shapes::work(&collider.piece.shapes()[collider.shape]))
    }

    pub(super) fn upload(&mut self, body: &Body) {
        let Some(Collider { piece, shape: index, .. }) = self.first_missing(body) else { return };
        self.shapes.insert(piece, *index, shapes::shape(&piece.shapes()[*index]));
    }

    pub(super) fn create_body(&mut self, body: &Body, anchor: &Anchor) -> Rid {
        let shapes = (body.colliders.iter())
            .map(|collider| (self.shape(collider).clone(), convert::transform(&collider.transform)));
        let rid = self.add(shapes.collect(), body.colliders.len(), body.origin, anchor);
        owners().insert(rid, (anchor.owner, body.colliders.iter().map(|collider| collider.id).collect()));
        rid
    }

    pub(super) fn create_floor(&mut self, floor: &Floor, anchor: &Anchor) -> Rid {
        let mut shape = HeightMapShape3D::new_gd();
        shape.set_map_width(floor.size.x as i32);
        shape.set_map_depth(floor.size.y as i32);
        // Its vertices are a metre apart, so it is scaled: evenly, if the terrain's quads are square.
        shape.set_map_data(&floor.heights.iter().map(|height| height / floor.step.x).collect::<Vec<_>>().into());
        let scale = Transform3D::IDENTITY.scaled(Vector3::new(floor.step.x, floor.step.x, floor.step.y));
        let quarter_turn = Basis::from_cols(Vector3::FORWARD, Vector3::UP, Vector3::RIGHT);
        let turn = Transform3D::new(if floor.is_turned { quarter_turn } else { Basis::IDENTITY }, Vector3::ZERO);
        self.add(vec![(shape.upcast(), turn * scale)], FLOOR_WEIGHT, floor.origin, anchor)
    }

    fn add(&mut self, shapes: Vec<(Gd<Shape3D>, Transform3D)>, weight: usize, origin: DVec3, anchor: &Anchor) -> Rid {
        let body = StaticBody::new(anchor);
        let mut solid = Solid { body, shapes: Vec::with_capacity(shapes.len()), weight, origin, shown: false };
        solid.place(anchor);
        for (shape, transform) in shapes {
            solid.body.add_shape(shape.get_rid(), transform);
            solid.shapes.push(shape);
        }
        let body = solid.body.0;
        self.live.insert(body, solid);
        body
    }

    /// The ends of lines along every edge of `body`'s shapes.
    pub(super) fn outline(&mut self, body: &Body) -> Vec<Vector3> {
        let mut ends = Vec::new();
        for collider in &body.colliders {
            if self.edges.get(&collider.piece, collider.shape).is_none() {
                self.edges.insert(&collider.piece, collider.shape, shapes::edges(self.shape(collider)));
            }
            let transform = convert::transform(&collider.transform);
            ends.extend(
                self.edges.get(&collider.piece, collider.shape).into_iter().flatten().map(|&end| transform * end),
            );
        }
        ends
    }

    pub(super) fn weight(&self, body: Rid) -> usize {
        self.live[&body].weight
    }

    pub(super) fn set_shown(&mut self, body: Rid, shown: bool, anchor: &Anchor) {
        if let Some(solid) = self.live.get_mut(&body) {
            solid.shown = shown;
            solid.set_space(anchor);
        }
    }

    pub(super) fn free(&mut self, body: Rid) {
        self.live.remove(&body);
    }

    pub(super) fn follow(&self, old: &Anchor, new: &Anchor) {
        for solid in self.live.values() {
            solid.place(new);
            if old.space != new.space {
                solid.set_space(new);
            }
        }
    }

    pub(super) fn take_unused(&mut self, unused: &mut Vec<Box<dyn std::any::Any>>) {
        unused.extend(self.shapes.take_unused().map(|shape| Box::new(shape) as _));
        self.edges.forget_unused();
    }
}
