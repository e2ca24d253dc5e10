//! `StrewnShelter3D`.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::classes::notify::Node3DNotification as Notification;
use godot::prelude::*;
use strewn_geometry::Limit;
use strewn_macros::properties;

use super::viewers;

/// How many shelters the shaders test.
pub const MOST_SHOWN: usize = 16;
const SIZE: Limit = Limit::new(0.01, 100_000.0);

/// The box of each shelter in the tree: a cube from -1 to 1, in global space.
fn boxes() -> MutexGuard<'static, BTreeMap<InstanceId, Transform3D>> {
    static BOXES: Mutex<BTreeMap<InstanceId, Transform3D>> = Mutex::new(BTreeMap::new());
    BOXES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For each of the shelters that are nearest to the camera of `node`, the rows of the transform into its cube.
pub fn nearest(node: &Gd<Node>) -> Vec<[Vector4; 3]> {
    let mut all: Vec<_> = boxes().iter().map(|(&id, &own)| (id, own)).collect();
    if all.len() > MOST_SHOWN {
        let any = Gd::try_from_instance_id(all[0].0).ok().filter(|_| node.is_inside_tree());
        let cameras = any.map(|shelter| viewers::cameras(&shelter, u32::MAX)).unwrap_or_default();
        let away = |own: &Transform3D| {
            let gaps = cameras.iter().map(|camera| camera.transform.origin.distance_to(own.origin));
            gaps.fold(f32::MAX, f32::min) - viewers::scale_of(own)
        };
        all.select_nth_unstable_by(MOST_SHOWN, |a, b| away(&a.1).total_cmp(&away(&b.1)));
    }
    let rows = |(_, own): (_, Transform3D)| {
        let Transform3D { basis, origin } = own.affine_inverse();
        std::array::from_fn(|row| {
            Vector4::new(basis.rows[row].x, basis.rows[row].y, basis.rows[row].z, origin.to_array()[row])
        })
    };
    all.into_iter().take(MOST_SHOWN).map(rows).collect()
}

/// A box in which a `StrewnSeason` lays no snow and no rain, such as a house, a porch or a cave. Rooms have their own.
///
/// The 16 that are nearest to a camera apply.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnShelter3D {
    /// The box's size, round the node's origin.
    #[property(default = Vector3::splat(4.0), range = SIZE, step = 0.01, hide_slider, suffix = "m")]
    size: Vector3,

    base: Base<Node3D>,
}

#[godot_api]
impl StrewnShelter3D {}

#[godot_api]
impl INode3D for StrewnShelter3D {
    fn on_notification(&mut self, what: Notification) {
        match what {
            Notification::ENTER_WORLD => {
                self.base_mut().set_notify_transform(true);
                self.edited("size");
            }
            Notification::TRANSFORM_CHANGED => self.edited("size"),
            Notification::EXIT_WORLD => _ = boxes().remove(&self.base().instance_id()),
            _ => {}
        }
    }
}

impl StrewnShelter3D {
    /// One that fills `bounds`.
    pub fn filling(bounds: Aabb) -> Gd<Node3D> {
        let mut shelter = Self::new_alloc();
        shelter.bind_mut().size = bounds.size;
        shelter.set_position(bounds.center());
        shelter.upcast()
    }

    fn edited(&mut self, _property: &str) {
        let cube =
            self.base().is_inside_tree().then(|| self.base().get_global_transform().scaled_local(self.size / 2.0));
        match cube.filter(|cube| cube.is_finite() && cube.basis.determinant().is_normal()) {
            Some(cube) => boxes().insert(self.base().instance_id(), cube),
            None => boxes().remove(&self.base().instance_id()),
        };
    }
}
