//! Ground heights for walls, fences and editor tools, from the terrain of a scatter or a ground node.

use std::sync::Arc;

use glam::Vec3Swizzles;
use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_scatter::terrain::{Revision, Terrain};

use super::StrewnScatter3D;
use super::driver::{GROUND_GROUP, Streaming};
use super::ground::StrewnGround3D;
use super::terrain_binding::Reader;
use crate::convert;

/// A node's terrain snapshot, and the node's global transform.
pub struct GroundSampler {
    terrain: Arc<Terrain>,
    transform: Transform3D,
    reader: Option<Reader>,
}

impl PartialEq for GroundSampler {
    fn eq(&self, other: &Self) -> bool {
        let is_same_ground = self.terrain.changes_since(&other.terrain) == Revision::Parts(Vec::new());
        is_same_ground && self.transform == other.transform
    }
}

fn has_terrain(node: &Gd<Node>) -> bool {
    !node.get("terrain").is_nil()
}

impl GroundSampler {
    /// The nearest scatter or ground node: `node` or one of its children, or else the same for its parent, and so on up. Of those
    /// that are equally near, one that has a terrain comes first.
    pub fn nearest_node(node: Gd<Node>) -> Option<Gd<Node>> {
        let all = node.is_inside_tree().then(|| node.get_tree().get_nodes_in_group(GROUND_GROUP))?;
        std::iter::successors(Some(node), |node| node.get_parent()).find_map(|node| {
            let near = all.iter_shared().filter(|own| *own == node || own.get_parent().as_ref() == Some(&node));
            near.min_by_key(|own| !has_terrain(own))
        })
    }

    /// None if the node has been given no terrain. It is an error if its terrain cannot be used, or it is another kind of node.
    pub fn of(node: Gd<Node>) -> Result<Option<Self>, String> {
        fn read<T: Streaming>(mut node: Gd<T>) -> Result<GroundSampler, String> {
            let base = node.bind().node();
            node.bind().driver().in_world.then_some(()).ok_or("it is not in the scene tree")?;
            // A node that is paused or disabled would never get to its terrain.
            if !base.can_process() && node.bind().driver().terrain.is_outdated(&base) {
                node.bind_mut().catch_up();
            }
            let (node, transform) = (node.bind(), base.get_global_transform());
            let binding = &node.driver().terrain;
            let terrain = binding.terrain().ok_or_else(|| binding.trouble().unwrap_or("it has not been read yet"))?;
            let is_invertible = transform.is_finite() && transform.basis.determinant().is_normal();
            is_invertible.then_some(()).ok_or("its scale is zero, or its transform is not finite")?;
            Ok(GroundSampler { terrain: terrain.clone(), transform, reader: binding.reader() })
        }
        let scatter = node.clone().try_cast::<StrewnScatter3D>().map(read);
        match scatter.or_else(|node| node.try_cast::<StrewnGround3D>().map(read)) {
            Ok(Err(_)) if !has_terrain(&node) => Ok(None),
            Ok(sampler) => sampler.map(Some).map_err(|reason| {
                format!("The terrain of \"{}\" cannot be read: {}", node.get_name(), reason.trim_end_matches('.'))
            }),
            Err(node) => Err(format!(
                "ground cannot be a {}: it must be a StrewnScatter3D or a StrewnGround3D",
                node.get_class()
            )),
        }
    }

    /// For a caller that itself limits how much terrain it reads in one frame.
    pub fn without_read_limit(self) -> Self {
        Self { reader: self.reader.map(|reader| reader.up_to(usize::MAX)), ..self }
    }

    /// Global boxes round the ground that differs from an `old` sampler's. None if all of it may.
    pub fn changes_since(&self, old: &Self) -> Option<Vec<Aabb>> {
        let Revision::Parts(areas) = self.terrain.changes_since(&old.terrain) else { return None };
        let corners = |area: Rect| [area.min, area.max].map(|at| glam::Vec3::new(at.x as f32, 0.0, at.y as f32));
        let global = |area| self.transform * convert::aabb(strewn_geometry::Aabb::around(corners(area)));
        (self.transform == old.transform).then(|| areas.into_iter().map(global).collect())
    }

    fn rect_under(&self, point: Vector3) -> Rect {
        Rect::around(convert::ground_point(self.transform.affine_inverse() * point), 0.0)
    }

    /// Whether [`Self::under`] has nothing to read for that global `point`.
    pub fn is_read(&self, point: Vector3) -> bool {
        self.terrain.is_read(self.rect_under(point))
    }

    /// The ground above or below a global `point`, if there is any. It may run the terrain's script.
    pub fn under(&mut self, point: Vector3) -> Result<Option<Vector3>, String> {
        let rect = self.rect_under(point);
        self.reader.iter_mut().try_for_each(|reader| reader.read_now(rect))?;
        Ok(self.under_if_read(point))
    }

    /// Like [`Self::under`], but None where the ground has not been read.
    pub fn under_if_read(&self, point: Vector3) -> Option<Vector3> {
        let at = convert::vec3(self.transform.affine_inverse() * point);
        Some(self.transform * convert::vector3(at.with_y(self.terrain.height_if_read(at.xz().as_dvec2())?)))
    }
}

/// Remembers which node another stands on.
#[derive(Default)]
pub struct GroundFinder(Option<InstanceId>);

impl GroundFinder {
    fn known(&self) -> Option<Gd<Node>> {
        Gd::<Node>::try_from_instance_id(self.0?).ok().filter(|node| node.is_inside_tree())
    }

    /// A sampler for the node at `path` from `own`, or for the nearest node if the path is empty. None with no path.
    pub fn find(
        &mut self,
        own: &Gd<Node3D>,
        path: Option<&NodePath>,
        is_edited: bool,
    ) -> Result<Option<GroundSampler>, String> {
        let has_none = || self.known().is_none_or(|node| !has_terrain(&node));
        let node = match path {
            None => None,
            Some(path) if !path.is_empty() => own.get_node_or_null(path),
            _ if is_edited || has_none() => GroundSampler::nearest_node(own.clone().upcast()),
            _ => self.known(),
        };
        self.0 = node.as_ref().map(Gd::instance_id);
        match path.filter(|path| !path.is_empty() && node.is_none()) {
            Some(path) => Err(format!("ground is \"{path}\", where there is no node")),
            None => node.map_or(Ok(None), GroundSampler::of),
        }
    }

    /// Whether the node that was last found is about to read its ground.
    pub fn is_coming(&self) -> bool {
        fn is_coming<T: Streaming>(node: Gd<T>) -> bool {
            node.bind().driver().terrain.is_coming()
        }
        self.known().filter(|node| node.can_process()).is_some_and(|node| {
            let scatter = node.try_cast::<StrewnScatter3D>().map(is_coming);
            scatter.or_else(|node| node.try_cast::<StrewnGround3D>().map(is_coming)).unwrap_or(false)
        })
    }
}
