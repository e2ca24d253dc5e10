//! Ground heights for walls, fences and editor tools, from the terrain of a scatter or a ground node.

use std::sync::Arc;

use glam::Vec3Swizzles;
use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_runtime::Frame;
use strewn_scatter::limits;
use strewn_scatter::terrain::{Revision, Terrain};

use super::StrewnScatter3D;
use super::builder::BuildError;
use super::driver::{GROUND_GROUP, Streaming};
use super::ground::StrewnGround3D;
use super::terrain_binding::{ReadError, Reader, TerrainBinding};
use crate::convert;

/// A node's terrain snapshot, and the node's global transform.
pub struct GroundSampler {
    terrain: Arc<Terrain>,
    transform: Transform3D,
    reader: Option<Reader>,
    node: InstanceId,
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

/// Asks about the terrain of a scatter or a ground node. It is false for any other node.
fn with_binding(node: Gd<Node>, ask: impl Fn(&TerrainBinding) -> bool) -> bool {
    let scatter = node.try_cast::<StrewnScatter3D>().map(|node| ask(&node.bind().driver().terrain));
    scatter
        .or_else(|node| node.try_cast::<StrewnGround3D>().map(|node| ask(&node.bind().driver().terrain)))
        .unwrap_or(false)
}

impl GroundSampler {
    /// The nearest scatter or ground node: `node` or one of its children, or else the same for its parent, and so on up. A
    /// `StrewnWorld3D`'s children count as its parent's too. Of those that are equally near, one that has a terrain comes first.
    pub fn nearest_node(node: Gd<Node>) -> Option<Gd<Node>> {
        let all = node.is_inside_tree().then(|| node.get_tree().get_nodes_in_group(GROUND_GROUP))?;
        std::iter::successors(Some(node), |node| node.get_parent()).find_map(|node| {
            let is_child = |own: &Gd<Node>| own.get_parent().as_ref() == Some(&node);
            let is_in_world =
                |own: &Gd<Node>| own.get_parent().is_some_and(|up| up.is_class("StrewnWorld3D") && is_child(&up));
            let near = all.iter_shared().filter(|own| *own == node || is_child(own) || is_in_world(own));
            near.min_by_key(|own| (!has_terrain(own), *own != node && !is_child(own)))
        })
    }

    /// The ground of [`Self::nearest_node`], if it can be used.
    pub fn nearest(node: Gd<Node>) -> Option<Self> {
        Self::of(Self::nearest_node(node)?).ok()?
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
            Ok(GroundSampler {
                terrain: terrain.clone(),
                transform,
                reader: binding.reader(),
                node: base.instance_id(),
            })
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

    /// Has a scatter or a ground node read its terrain and its earthworks now.
    pub fn catch_up(node: Gd<Node>) {
        let scatter = node.try_cast::<StrewnScatter3D>().map(|mut node| node.bind_mut().catch_up());
        _ = scatter.or_else(|node| node.try_cast::<StrewnGround3D>().map(|mut node| node.bind_mut().catch_up()));
    }

    /// Whether a scatter or a ground node is about to read its ground.
    pub fn is_coming(node: Gd<Node>) -> bool {
        node.can_process() && with_binding(node, TerrainBinding::is_coming)
    }

    /// The snapshot.
    pub fn terrain(&self) -> &Arc<Terrain> {
        &self.terrain
    }

    /// From the terrain's space to global space.
    pub fn transform(&self) -> Transform3D {
        self.transform
    }

    /// The node whose terrain it is, unless that has been freed.
    pub fn node(&self) -> Option<Gd<Node3D>> {
        Gd::try_from_instance_id(self.node).ok()
    }

    /// Whether the snapshot has every edit so far to the terrain and its earthworks.
    pub fn is_current(&self) -> bool {
        self.node().is_some_and(|node| {
            let is_same = |own: &Arc<Terrain>| own.changes_since(&self.terrain) == Revision::Parts(Vec::new());
            with_binding(node.clone().upcast(), |own| !own.has_edits(&node) && own.terrain().is_some_and(is_same))
        })
    }

    /// Reads the ground in a rectangle of the terrain's space. It may run the terrain's script.
    pub fn read_now(&mut self, rect: Rect) -> Result<(), String> {
        self.reader.iter_mut().try_for_each(|reader| reader.read_now(rect))
    }

    /// Refuses a rectangle with more ground than the terrain's cache could hold while it is read.
    pub fn check_readable(&self, rect: Rect) -> Result<(), String> {
        let is_small = self.terrain.unread(rect).nth(2 * limits::QUERY_TILES).is_none();
        is_small.then_some(()).ok_or_else(|| "it needs more of this terrain than can be read at one time".into())
    }

    /// The same as [`Self::read_now`], as far as `frame` has time.
    pub fn read_within(&self, rect: Rect, frame: &mut Frame) -> Result<(), BuildError> {
        self.reader.iter().try_for_each(|reader| match reader.read_within(rect, frame, |_| true) {
            Ok(_) => Ok(()),
            Err(ReadError::OutOfTime) => Err(BuildError::Waiting),
            Err(ReadError::Fault(fault)) => Err(BuildError::Failed(fault)),
        })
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
        self.read_now(rect)?;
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
    /// The node that was last found, if it is in the tree.
    pub fn known(&self) -> Option<Gd<Node>> {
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
        self.known().is_some_and(GroundSampler::is_coming)
    }
}

/// [`GroundFinder::find`] for a node that its ground may read meanwhile, as a paused ground reads a road.
pub fn find_unborrowed<T: godot::obj::WithBaseField + Inherits<Node3D>>(
    own: &mut T,
    finder: fn(&mut T) -> &mut GroundFinder,
    path: NodePath,
    is_edited: bool,
) -> Result<Option<GroundSampler>, String> {
    let (node, mut taken) = (own.to_gd().upcast(), std::mem::take(finder(own)));
    let unborrowed = own.base_mut();
    let found = taken.find(&node, Some(&path), is_edited);
    drop(unborrowed);
    *finder(own) = taken;
    found
}
