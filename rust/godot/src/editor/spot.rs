//! What the pointer is over: the scene's terrain or a body, whichever is nearer, or else the plane at a height of 0.

use godot::classes::{Camera3D, PhysicsRayQueryParameters3D};
use godot::prelude::*;

use crate::nodes::GroundSampler;

/// Metres from the editor's camera.
const REACH: f32 = 4000.0;

#[derive(Clone, Copy)]
pub struct Spot {
    pub point: Vector3,
    pub normal: Vector3,
}

impl Spot {
    pub fn at(root: &Gd<Node>, camera: &Gd<Camera3D>, pointer: Vector2) -> Option<Self> {
        let (from, way) = (camera.project_ray_origin(pointer), camera.project_ray_normal(pointer));
        let lay = GroundSampler::nearest_node(root.clone()).filter(|node| node == root || root.is_ancestor_of(node));
        let ground =
            lay.and_then(|node| GroundSampler::of(node).ok()?).and_then(|lay| Self::on_ground(&lay, from, way));
        let hits = ground.into_iter().chain(Self::on_a_body(camera, from, way));
        let level =
            || Some(Self { point: Plane::new(Vector3::UP, 0.0).intersect_ray(from, way)?, normal: Vector3::UP });
        hits.min_by(|a, b| a.point.distance_to(from).total_cmp(&b.point.distance_to(from))).or_else(level)
    }

    /// Where it meets `lay`, or else the plane at the height of `node`.
    pub fn on_the_ground_of(
        node: &Gd<Node3D>,
        lay: Option<GroundSampler>,
        camera: &Gd<Camera3D>,
        pointer: Vector2,
    ) -> Option<Vector3> {
        let (from, way) = (camera.project_ray_origin(pointer), camera.project_ray_normal(pointer));
        let level = || Plane::new(Vector3::UP, node.get_global_position().y).intersect_ray(from, way);
        let point = lay.and_then(|lay| Self::on_ground(&lay, from, way)).map(|own| own.point).or_else(level);
        point.filter(|point| point.distance_to(from) < REACH)
    }

    fn on_a_body(camera: &Gd<Camera3D>, from: Vector3, way: Vector3) -> Option<Self> {
        let query = PhysicsRayQueryParameters3D::create(from, from + way * REACH)?;
        let hit = camera.get_world_3d()?.get_direct_space_state()?.intersect_ray(&query);
        Some(Self { point: hit.get("position")?.to(), normal: hit.get("normal")?.to::<Vector3>().try_normalized()? })
    }

    fn on_ground(lay: &GroundSampler, from: Vector3, way: Vector3) -> Option<Self> {
        let is_under =
            |gone: f32| lay.under_if_read(from + way * gone).is_some_and(|ground| ground.y > (from + way * gone).y);
        let mut steps = std::iter::successors(Some([0.0, 0.25]), |&[_, far]| {
            Some([far, far * 1.01 + 0.25]).filter(|_| far < REACH)
        });
        let halved = |[near, far]: [f32; 2], _| {
            if is_under(near.midpoint(far)) { [near, near.midpoint(far)] } else { [near.midpoint(far), far] }
        };
        let [_, far] = (0..12).fold(steps.find(|&[near, far]| is_under(far) && !is_under(near))?, halved);
        let point = lay.under_if_read(from + way * far)?;
        let beside = |step: Vector3| Some(lay.under_if_read(point + step)? - lay.under_if_read(point - step)?);
        let normal = beside(Vector3::BACK * 0.5)
            .zip(beside(Vector3::RIGHT * 0.5))
            .and_then(|(z, x)| z.cross(x).try_normalized());
        Some(Self { point, normal: normal.unwrap_or(Vector3::UP) })
    }
}
