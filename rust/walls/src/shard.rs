//! The motion of a fragment of a destroyed wall. It tumbles and fades without physics, and touches nothing.

use glam::{Affine3A, Quat, Vec3};
use strewn_geometry::{Aabb, Hash, smoothstep};

const LIFETIME_SECONDS: f32 = 2.6;
/// The share of its lifetime at which a shard starts to fade.
const FADES_FROM: f32 = 0.6;

/// One falling fragment.
pub struct Shard {
    /// The centre of its mesh.
    pivot: Vec3,
    position: Vec3,
    rotation: Quat,
    velocity: Vec3,
    /// An axis, whose length is in radians a second.
    spin: Vec3,
    floor: f32,
    /// From 0 to 1.
    age: f32,
}

impl Shard {
    /// A shard whose mesh has these `bounds`, and which starts at `transform`.
    pub fn new(bounds: Aabb, transform: Affine3A) -> Self {
        let (pivot, size) = (bounds.centre(), bounds.size());
        let position = transform.transform_point3(pivot);
        let hash = position.to_array().into_iter().fold(Hash::new(0), |hash, axis| hash.with(axis.to_bits().into()));
        let jitter = |which| Vec3::from([0, 1, 2].map(|axis| hash.at(which, axis).between(-1.0, 1.0)));
        let outward = transform.transform_vector3(Vec3::new(pivot.x * 0.4, 0.0, pivot.z.signum()));
        Self {
            pivot,
            position,
            rotation: Quat::from_mat3a(&transform.matrix3),
            velocity: outward * (0.5 + pivot.y * 0.55) + jitter(0) * 0.6 + Vec3::Y * 1.2,
            spin: Vec3::Y.cross(outward) * 2.2 + jitter(1) * 1.6,
            floor: transform.translation.y + size.x.min(size.z) * 0.25,
            age: 0.0,
        }
    }

    /// Moves the shard on. Returns its transform and transparency, or None once it is gone.
    pub fn advance(&mut self, seconds: f32) -> Option<(Affine3A, f32)> {
        self.age += seconds / LIFETIME_SECONDS;
        self.velocity.y -= 9.8 * seconds;
        if self.position.y < self.floor && self.velocity.y < 0.0 {
            (self.velocity, self.spin) = (self.velocity * Vec3::new(0.6, -0.25, 0.6), self.spin * 0.5);
        }
        self.position += self.velocity * seconds;
        self.rotation = (Quat::from_scaled_axis(self.spin * seconds) * self.rotation).normalize();
        // Only Forward+ can fade an instance, so the shard shrinks too.
        let faded = smoothstep(FADES_FROM, 1.0, self.age);
        let scale = Vec3::splat(1.0 - faded * faded * 0.9);
        let transform = Affine3A::from_scale_rotation_translation(scale, self.rotation, self.position);
        (self.age < 1.0).then(|| (transform * Affine3A::from_translation(-self.pivot), faded))
    }
}
