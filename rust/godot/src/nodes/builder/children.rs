//! The internal root under which a node's generated children go. They have no owner, so they are never saved.

use godot::classes::node::InternalMode;
use godot::prelude::*;
use strewn_runtime::{Frame, OutOfTime, Task, Work};

use crate::nodes::splitting::Splitter;
use crate::servers::LampRegistry;

/// A set of generated children. Scripts may free any node at any time, so each use checks first.
pub struct Children {
    parent: InstanceId,
    /// Made with the first child.
    root: Option<Gd<Node3D>>,
    is_visible: bool,
    /// Holds the children that lamps may split.
    pub splitter: Splitter,
    /// A build sets this to keep the children that are shown already.
    pub is_unchanged: bool,
}

impl Children {
    pub fn new(parent: InstanceId, is_visible: bool) -> Self {
        Self { parent, root: None, is_visible, splitter: Splitter::default(), is_unchanged: false }
    }

    pub fn root(&self) -> Option<Gd<Node3D>> {
        self.root.as_ref().filter(|root| root.is_instance_valid()).cloned()
    }

    pub fn child_count(&self) -> usize {
        self.root().map_or(0, |root| root.get_child_count() as usize)
    }

    /// Frees `child` instead if the parent has gone.
    pub fn add(&mut self, child: Gd<impl Inherits<Node3D>>) {
        if let (None, Ok(mut parent)) = (&self.root, Gd::<Node>::try_from_instance_id(self.parent)) {
            let root = self.root.insert(Node3D::new_alloc());
            root.set_visible(self.is_visible);
            parent.add_child_ex(&*root).internal(InternalMode::FRONT).done();
        }
        match self.root() {
            Some(mut root) => root.add_child(&child.upcast::<Node3D>()),
            None => child.upcast::<Node3D>().free(),
        }
    }

    pub fn set_visible(&mut self, is_visible: bool) {
        self.is_visible = is_visible;
        let Some(mut root) = self.root() else { return };
        if Splitter::is_needed() {
            LampRegistry::read_again(&root);
        }
        root.set_visible(is_visible);
    }

    /// Updates the splitter, and returns whether every child has had its first split.
    pub fn split(&mut self, frame: &mut Frame) -> bool {
        self.root().is_none_or(|root| self.splitter.update(&root, frame))
    }
}

/// Hidden roots, which are freed a child at a time.
#[derive(Default)]
pub struct PendingFree(Vec<Gd<Node3D>>);

impl PendingFree {
    pub fn push(&mut self, children: Option<Children>) {
        if let Some(mut children) = children {
            children.set_visible(false);
            self.0.extend(children.root());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn free(&mut self, frame: &mut Frame) -> Result<(), OutOfTime> {
        while let Some(root) = self.0.last() {
            if !root.is_instance_valid() {
                self.0.pop();
                continue;
            }
            let last_child = (root.get_child_count() > 0).then(|| root.get_child(-1)).flatten();
            let node = last_child.unwrap_or_else(|| root.clone().upcast());
            frame.spend(Work(Task::Free, 1 + node.get_child_count() as usize * 4), || node.free())?;
        }
        Ok(())
    }
}
