//! Static bodies. Shapes are added before a body enters its space: the other way round, Jolt's cost is quadratic.

use std::collections::BTreeMap;

use glam::DVec3;
use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::classes::{BoxShape3D, ConcavePolygonShape3D, ConvexPolygonShape3D, PhysicsServer3D, Shape3D};
use godot::prelude::*;
use strewn_geometry::Shape;
use strewn_scatter::parts::{Body, Collider, Floor};
use strewn_scatter::place::PieceId;
use strewn_scatter::stream::{Task, Work};

use super::Anchor;
use super::piece_cache::PieceCache;
use crate::convert;

struct Solid {
    body: Rid,
    /// In the order of a hit's shape index. They are held so that they outlive the body.
    shapes: Vec<(Gd<Shape3D>, Option<PieceId>)>,
    /// What it costs to put in a space, in shapes.
    weight: usize,
    origin: DVec3,
    shown: bool,
}

impl Solid {
    fn place(&self, anchor: &Anchor) {
        let mut server = PhysicsServer3D::singleton();
        let transform = anchor.transform * convert::translation(self.origin);
        server.body_set_state(self.body, BodyState::TRANSFORM, &transform.to_variant());
        server.body_set_collision_layer(self.body, anchor.collision_layer);
        server.body_set_collision_mask(self.body, anchor.collision_mask);
    }

    fn house(&self, anchor: &Anchor) {
        PhysicsServer3D::singleton().body_set_space(self.body, if self.shown { anchor.space } else { Rid::Invalid });
    }
}

impl Drop for Solid {
    fn drop(&mut self) {
        PhysicsServer3D::singleton().free_rid(self.body);
    }
}

/// Everything of one node that is solid.
#[derive(Default)]
pub struct Bodies {
    live: BTreeMap<Rid, Solid>,
    shapes: PieceCache<Gd<Shape3D>>,
}

impl Bodies {
    /// The bodies that are in use, and their shapes.
    pub fn bodies_and_shapes(&self) -> (usize, usize) {
        let shown = self.live.values().filter(|solid| solid.shown);
        shown.fold((0, 0), |(bodies, shapes), solid| (bodies + 1, shapes + solid.shapes.len()))
    }

    /// The piece that owns a shape of one of these bodies.
    pub fn piece_at(&self, body: Rid, shape: usize) -> Option<PieceId> {
        self.live.get(&body)?.shapes.get(shape)?.1
    }

    fn first_missing<'a>(&self, body: &'a Body) -> Option<&'a Collider> {
        body.colliders.iter().find(|collider| self.shapes.get(&collider.piece, collider.shape).is_none())
    }

    fn shape(&self, collider: &Collider) -> &Gd<Shape3D> {
        self.shapes.get(&collider.piece, collider.shape).expect("uploaded before it is raised")
    }

    pub(super) fn upload_work(&self, body: &Body) -> Option<Work> {
        self.first_missing(body).map(|collider| match &collider.piece.get().shapes[collider.shape] {
            Shape::Cuboid { .. } => Work(Task::Shape, 0),
            Shape::Hull(points) => Work(Task::Shape, points.len()),
        })
    }

    pub(super) fn upload(&mut self, body: &Body) {
        let Some(Collider { piece, shape: index, .. }) = self.first_missing(body) else { return };
        let shape = match &piece.get().shapes[*index] {
            Shape::Cuboid { size, .. } => {
                let mut shape = BoxShape3D::new_gd();
                shape.set_size(convert::vector3(*size));
                shape.upcast()
            }
            Shape::Hull(points) => {
                let mut shape = ConvexPolygonShape3D::new_gd();
                shape.set_points(&points.iter().copied().map(convert::vector3).collect());
                shape.upcast()
            }
        };
        self.shapes.insert(piece, *index, shape);
    }

    pub(super) fn raise_body(&mut self, body: &Body, anchor: &Anchor) -> Rid {
        let shapes = (body.colliders.iter())
            .map(|collider| (self.shape(collider).clone(), convert::transform(&collider.transform), Some(collider.id)));
        self.add(shapes.collect(), body.colliders.len(), body.origin, anchor)
    }

    pub(super) fn raise_floor(&mut self, floor: &Floor, anchor: &Anchor) -> Rid {
        let corners: Vec<_> =
            floor.triangles.iter().copied().flat_map(convert::flipped).map(convert::vector3).collect();
        let mut shape = ConcavePolygonShape3D::new_gd();
        shape.set_faces(&corners.into());
        self.add(vec![(shape.upcast(), Transform3D::IDENTITY, None)], floor.triangles.len(), floor.origin, anchor)
    }

    fn add(
        &mut self,
        shapes: Vec<(Gd<Shape3D>, Transform3D, Option<PieceId>)>,
        weight: usize,
        origin: DVec3,
        anchor: &Anchor,
    ) -> Rid {
        let mut server = PhysicsServer3D::singleton();
        let body = server.body_create();
        server.body_set_mode(body, BodyMode::STATIC);
        server.body_attach_object_instance_id(body, anchor.owner.map_or(0, |owner| owner.to_i64() as u64));
        let mut solid = Solid { body, shapes: Vec::with_capacity(shapes.len()), weight, origin, shown: false };
        solid.place(anchor);
        for (shape, transform, id) in shapes {
            server.body_add_shape_ex(body, shape.get_rid()).transform(transform).done();
            solid.shapes.push((shape, id));
        }
        self.live.insert(body, solid);
        body
    }

    /// The ends of lines along every edge of `body`'s shapes.
    pub(super) fn outline(&self, body: &Body) -> Vec<Vector3> {
        let mut ends = Vec::new();
        for collider in &body.colliders {
            let Some(mesh) = self.shape(collider).clone().get_debug_mesh() else { continue };
            let edges = mesh.surface_get_arrays(0).get(0).and_then(|edges| edges.try_to::<PackedVector3Array>().ok());
            let transform = convert::transform(&collider.transform);
            ends.extend(edges.unwrap_or_default().as_slice().iter().map(|&end| transform * end));
        }
        ends
    }

    pub(super) fn weight(&self, body: Rid) -> usize {
        self.live[&body].weight
    }

    pub(super) fn switch(&mut self, body: Rid, shown: bool, anchor: &Anchor) {
        if let Some(solid) = self.live.get_mut(&body) {
            solid.shown = shown;
            solid.house(anchor);
        }
    }

    pub(super) fn free(&mut self, body: Rid) {
        self.live.remove(&body);
    }

    pub(super) fn follow(&self, old: &Anchor, new: &Anchor) {
        for solid in self.live.values() {
            solid.place(new);
            if old.space != new.space {
                solid.house(new);
            }
        }
    }

    pub(super) fn forget_unused(&mut self) {
        self.shapes.forget_unused();
    }
}
