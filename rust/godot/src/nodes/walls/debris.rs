//! The shards of what has been destroyed. They tumble and fade without physics, and touch nothing.

use godot::classes::MeshInstance3D;
use godot::prelude::*;
use strewn_geometry::Hash;

use crate::upload::StrewnPiece;

/// The most at once. Walls that fall while there are that many just vanish.
const MOST: usize = 600;
const SECONDS: f32 = 2.6;
/// The share of that at which it starts to fade.
const FADES_FROM: f32 = 0.6;

struct Shard {
    node: Gd<MeshInstance3D>,
    /// Its middle, in its mesh.
    pivot: Vector3,
    place: Transform3D,
    velocity: Vector3,
    /// Radians a second, about that axis.
    spin: Vector3,
    floor: f32,
    age: f32,
}

#[derive(Default)]
pub struct Debris(Vec<Shard>);

impl Debris {
    /// `place` is that of the tile.
    pub fn add(&mut self, root: &mut Gd<Node3D>, piece: &StrewnPiece, place: Transform3D, hash: Hash) {
        let Some(mesh) = piece.meshes.get(1).filter(|_| self.0.len() < MOST) else { return };
        let (bounds, mut node) = (mesh.get_aabb(), MeshInstance3D::new_alloc());
        node.set_mesh(&mesh);
        node.set_transform(place);
        root.add_child(&node);
        let roll = |own| Vector3::from_array([0, 1, 2].map(|axis| hash.at(own, axis).between(-1.0, 1.0)));
        let (pivot, floor) = (bounds.center(), place.origin.y + bounds.size.x.min(bounds.size.z) * 0.25);
        let out = place.basis * Vector3::new(pivot.x * 0.4, 0.0, pivot.z.signum());
        let velocity = out * (0.5 + pivot.y * 0.55) + roll(0) * 0.6 + Vector3::UP * 1.2;
        let spin = Vector3::UP.cross(out) * 2.2 + roll(1) * 1.6;
        self.0.push(Shard { node, pivot, place: place.translated_local(pivot), velocity, spin, floor, age: 0.0 });
    }

    pub fn update(&mut self, seconds: f32) {
        for own in &mut self.0 {
            own.age += seconds / SECONDS;
            own.velocity.y -= 9.8 * seconds;
            if own.place.origin.y < own.floor && own.velocity.y < 0.0 {
                (own.velocity, own.spin) = (own.velocity * Vector3::new(0.6, -0.25, 0.6), own.spin * 0.5);
            }
            own.place.origin += own.velocity * seconds;
            if let Some(axis) = own.spin.try_normalized().filter(|_| own.spin.length() > 0.01) {
                own.place.basis = Basis::from_axis_angle(axis, own.spin.length() * seconds) * own.place.basis;
            }
            // Only Forward+ has transparency for an instance, so it shrinks too.
            let faded = strewn_geometry::smoothstep(FADES_FROM, 1.0, own.age);
            own.node.set_transparency(faded);
            own.node.set_transform(
                own.place.scaled_local(Vector3::splat(1.0 - faded * faded * 0.9)).translated_local(-own.pivot),
            );
        }
        self.0.extract_if(.., |own| own.age >= 1.0).for_each(|own| crate::nodes::discard(own.node.upcast()));
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}
