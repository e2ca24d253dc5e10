//! The state of a node that its instances and bodies must follow.

use godot::classes::node::ProcessMode;
use godot::classes::notify::Node3DNotification as Notification;
use godot::prelude::*;

/// Where a node is, and how it is seen and touched.
#[derive(Clone, Copy, PartialEq)]
pub struct Anchor {
    /// Invalid outside a world.
    pub scenario: Rid,
    /// Invalid outside a world, and while the node is disabled.
    pub space: Rid,
    /// Global, and always invertible.
    pub transform: Transform3D,
    /// The inverse of `transform`.
    pub to_local: Transform3D,
    pub visible: bool,
    pub render_layers: u32,
    pub collision_layer: u32,
    pub collision_mask: u32,
    /// What a ray reports as its collider.
    pub owner: Option<InstanceId>,
}

impl Default for Anchor {
    fn default() -> Self {
        Self {
            scenario: Rid::Invalid,
            space: Rid::Invalid,
            transform: Transform3D::IDENTITY,
            to_local: Transform3D::IDENTITY,
            visible: false,
            render_layers: 1,
            collision_layer: 1,
            collision_mask: 1,
            owner: None,
        }
    }
}

fn is_disabled(node: &Gd<Node3D>) -> bool {
    let lineage = std::iter::successors(Some(node.clone().upcast::<Node>()), |node| node.get_parent());
    lineage.map(|node| node.get_process_mode()).find(|&mode| mode != ProcessMode::INHERIT)
        == Some(ProcessMode::DISABLED)
}

impl Anchor {
    /// Whether a notification may change it, apart from those of entering and leaving a world.
    pub fn handles(what: Notification) -> bool {
        use Notification::{DISABLED, ENABLED, TRANSFORM_CHANGED, VISIBILITY_CHANGED};
        matches!(what, TRANSFORM_CHANGED | VISIBILITY_CHANGED | DISABLED | ENABLED)
    }

    /// With the same layers, as `node` is now.
    pub fn following(self, node: &Gd<Node3D>, is_in_world: bool, is_enabled: bool) -> Self {
        let (scenario, space) = (Rid::Invalid, Rid::Invalid);
        let mut anchor = Self { scenario, space, visible: false, owner: Some(node.instance_id()), ..self };
        if let Some(world) = is_in_world.then(|| node.get_world_3d()).flatten() {
            anchor.scenario = world.get_scenario();
            // A node that is scaled to nothing is neither seen nor solid.
            let transform = node.get_global_transform();
            if transform.is_finite() && transform.basis.determinant().abs() > 1e-9 {
                (anchor.transform, anchor.to_local) = (transform, transform.affine_inverse());
                anchor.visible = is_enabled && node.is_visible_in_tree();
                anchor.space = if is_enabled && !is_disabled(node) { world.get_space() } else { Rid::Invalid };
            }
        }
        anchor
    }
}
