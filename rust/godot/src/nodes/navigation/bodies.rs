//! The static bodies on a tile, such as walls, buildings and the game's own. Nothing signals their changes, so they are polled.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use glam::Vec3;
use godot::classes::{BoxShape3D, PhysicsShapeQueryParameters3D, StaticBody3D};
use godot::prelude::*;
use strewn_geometry::Rect;

use super::{new_object, server};
use crate::convert;

/// The most bodies that are found on one tile.
const MOST_BODIES: usize = 512;
/// Metres above and below the navigation node within which they are looked for.
const REACH: f32 = 4000.0;

/// A body with the same key has the same triangles: its id, the bits of its global transform, and its count of shapes.
pub type Key = (InstanceId, [u32; 12], usize);
/// Its triangles, in global space.
pub type Faces = Arc<[[Vec3; 3]]>;

/// The bodies over `rect` that are on the layers in `mask`, in order. Call it in a physics frame.
pub fn over(node: &Gd<Node3D>, rect: Rect, mask: u32) -> Vec<Key> {
    let Some(mut space) = node.get_world_3d().and_then(|world| world.get_direct_space_state()) else {
        return Vec::new();
    };
    let (mut query, mut shape, middle) =
        (PhysicsShapeQueryParameters3D::new_gd(), BoxShape3D::new_gd(), rect.min.midpoint(rect.max));
    shape.set_size(Vector3::new(rect.size().x as f32, REACH * 2.0, rect.size().y as f32));
    query.set_shape(&shape);
    query.set_transform(convert::translation(glam::DVec3::new(
        middle.x,
        node.get_global_position().y.into(),
        middle.y,
    )));
    query.set_collision_mask(mask);
    let (mut found, mut keys) = (Array::new(), Vec::new());
    // One hit at a time, since a wall's body has hundreds of shapes.
    while let Some(hit) =
        (found.len() < MOST_BODIES).then(|| space.intersect_shape_ex(&query).max_results(1).done().front()).flatten()
    {
        found.push(hit.at("rid").to::<Rid>());
        query.set_exclude(&found);
        let body = hit.at("collider").try_to::<Gd<StaticBody3D>>().ok().filter(|own| !own.is_class("AnimatableBody3D"));
        keys.extend(body.map(|body| {
            let transform = convert::affine(&body.get_global_transform()).to_cols_array().map(f32::to_bits);
            (body.instance_id(), transform, body.get_shape_owners().len())
        }));
    }
    keys.sort_unstable();
    keys
}

/// The triangles of the bodies that some tile holds.
#[derive(Default)]
pub struct Cache(BTreeMap<Key, Weak<[[Vec3; 3]]>>);

impl Cache {
    pub fn get(&self, key: Key) -> Option<Faces> {
        self.0.get(&key).and_then(Weak::upgrade)
    }

    /// Has Godot turn the body's shapes into triangles, unless it has already.
    pub fn faces(&mut self, key: Key) -> Faces {
        self.get(key).unwrap_or_else(|| {
            let faces: Faces = parse(key.0).unwrap_or_default().into();
            self.0.retain(|_, faces| faces.strong_count() > 0);
            self.0.insert(key, Arc::downgrade(&faces));
            faces
        })
    }
}

fn parse(body: InstanceId) -> Option<Vec<[Vec3; 3]>> {
    let body = Gd::<Node3D>::try_from_instance_id(body).ok().filter(|own| own.is_inside_tree())?;
    let (mut settings, geometry) = (new_object("NavigationMesh")?, new_object("NavigationMeshSourceGeometryData3D")?);
    // Static colliders alone, of the nodes in a group and not of their children.
    let group = "_strewn_parsed_body";
    let values = vdict! { "geometry_parsed_geometry_type" => 1, "geometry_source_geometry_mode" => 2, "geometry_source_group_name" => group };
    values.iter_shared().for_each(|(name, value)| settings.set(&name.to_string(), &value));
    body.clone().add_to_group(group);
    server()?.call("parse_source_geometry_data", vslice![settings, geometry, body]);
    body.clone().remove_from_group(group);
    let (floats, indices) =
        (geometry.get("vertices").to::<PackedFloat32Array>(), geometry.get("indices").to::<PackedInt32Array>());
    let (transform, vertices) = (convert::affine(&body.get_global_transform()), floats.as_slice().as_chunks::<3>().0);
    let corner = |index: i32| transform.transform_point3(vertices[index as usize].into());
    Some(indices.as_slice().as_chunks::<3>().0.iter().map(|face| face.map(corner)).collect())
}
