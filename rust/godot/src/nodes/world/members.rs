//! The nodes that stream in a world, and in the worlds that are its regions.

use godot::prelude::*;

use crate::nodes::borders::Membership;
use crate::nodes::driver::Streaming;
use crate::nodes::{StrewnGrass3D, StrewnGround3D, StrewnScatter3D};

/// What a world needs to know of a member in each frame.
#[derive(Clone, Copy)]
pub struct Status {
    pub sea_level: Option<f32>,
    pub is_at_rest: bool,
    pub settlings: u64,
}

/// A scatter, a ground or a grass node. Each method does nothing once it has been freed.
pub trait Member {
    fn id(&self) -> InstanceId;
    fn status(&self) -> Option<Status>;
    /// Its progress, and its weight in its world's.
    fn progress(&self) -> Option<[f32; 2]>;
    fn warnings(&self) -> Vec<GString>;
    fn join(&mut self, membership: Membership);
}

impl<N: Streaming + INode3D> Member for Gd<N> {
    fn id(&self) -> InstanceId {
        self.instance_id_unchecked()
    }

    fn status(&self) -> Option<Status> {
        let node = self.is_instance_valid().then(|| self.bind())?;
        let driver = node.driver();
        let sea_level = driver.terrain.terrain().and_then(|terrain| terrain.layout().sea_level);
        Some(Status { sea_level, is_at_rest: driver.is_at_rest(), settlings: driver.settlings })
    }

    fn progress(&self) -> Option<[f32; 2]> {
        // A scatter takes the longest.
        self.is_instance_valid().then(|| [self.bind().driver().progress(), if N::HAS_BATCHES { 4.0 } else { 1.0 }])
    }

    fn warnings(&self) -> Vec<GString> {
        if self.is_instance_valid() { self.bind().get_configuration_warnings().to_vec() } else { Vec::new() }
    }

    fn join(&mut self, membership: Membership) {
        if self.is_instance_valid() {
            self.bind_mut().driver_mut().borders.set(membership);
        }
    }
}

/// None unless `node` streams.
pub fn member(node: &Gd<Node>) -> Option<Box<dyn Member>> {
    fn of<N: Streaming + INode3D>(node: &Gd<Node>) -> Option<Box<dyn Member>> {
        Some(Box::new(node.clone().try_cast::<N>().ok()?))
    }
    of::<StrewnScatter3D>(node).or_else(|| of::<StrewnGround3D>(node)).or_else(|| of::<StrewnGrass3D>(node))
}

pub fn is_world(node: &Gd<Node>) -> bool {
    node.is_class("StrewnWorld3D")
}

/// `world`, and then its regions and theirs, in the order of the scene tree.
pub fn with_regions(world: Gd<Node>) -> Vec<Gd<Node>> {
    let regions = world.get_children().iter_shared().filter(is_world).flat_map(with_regions).collect::<Vec<_>>();
    [world].into_iter().chain(regions).collect()
}

/// The nodes that stream in `world` and its regions, each with the index of its region.
pub fn members_of(world: Gd<Node>) -> Vec<(Option<usize>, Gd<Node>)> {
    let children = |(index, world): (usize, Gd<Node>)| {
        let streaming = world.get_children().iter_shared().filter(|own| member(own).is_some()).collect::<Vec<_>>();
        streaming.into_iter().map(move |own| (index.checked_sub(1), own))
    };
    with_regions(world).into_iter().enumerate().flat_map(children).collect()
}

/// The progress of them all.
pub fn progress(members: &[Box<dyn Member>]) -> f32 {
    let add = |[left, total]: [f32; 2], [done, weight]: [f32; 2]| [left + (1.0 - done) * weight, total + weight];
    let [left, total] = members.iter().filter_map(|own| own.progress()).fold([0.0; 2], add);
    1.0 - left / total.max(1.0)
}
