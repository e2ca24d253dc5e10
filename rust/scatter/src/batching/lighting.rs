//! Splits a batch for the lamps that touch it.
//!
//! Mobile and Compatibility light a batch with only a few lamps, so one that more touch is cut. And on every renderer, a lamp's
//! shadow map draws the whole of each batch whose box the lamp touches. So the casters near such lamps get a batch of their own.
//! The rest cast from a batch whose box is a wide slab above the lamps: no lamp touches that, but the sun's rays all cross it.

use glam::Vec3;
use strewn_geometry::Aabb;
use strewn_geometry::lamps::Lamps;

use super::Role;

/// Half the width of a slab. Under a sun one degree high, it catches the rays to ground that is 250 m below it.
const SLAB_REACH: f32 = 16_000.0;
/// A slab's height is a multiple of this, so that it seldom changes.
const SLAB_STEP: f32 = 32.0;

/// What one part of a batch is drawn for.
#[derive(Clone, Copy)]
pub(super) struct DrawPass {
    pub role: Role,
    /// The height of its slab, if only the sun's shadow draws it.
    pub slab_height: Option<f32>,
}

impl DrawPass {
    /// The box that the renderer is given for instances within `bounds`. Both are measured from the height `origin_height`.
    pub fn culling_box(self, bounds: Aabb, origin_height: f32) -> Aabb {
        self.slab_height.map_or(bounds, |height| {
            let (centre, half) =
                (bounds.centre().with_y(height - origin_height), Vec3::new(SLAB_REACH, 0.5, SLAB_REACH));
            Aabb { min: centre - half, max: centre + half }
        })
    }
}

/// Gives `batch` each part of `instances`, which are all within `whole`, and are drawn for `role`.
pub(super) fn split_by_lamps<T>(
    instances: &mut [T],
    (role, whole): (Role, Aabb),
    lamps: &Lamps,
    bounds_of: &impl Fn(&T) -> Aabb,
    batch: &mut impl FnMut(&[T], DrawPass),
) {
    let top = (role != Role::Seen && lamps.shadow_lamp_touches(whole)).then(|| lamps.top_of_shadows()).flatten();
    if let Some(top) = top {
        instances.sort_by_cached_key(|own| !lamps.shadow_lamp_touches(bounds_of(own)));
        let (near, far) =
            instances.split_at(instances.partition_point(|own| lamps.shadow_lamp_touches(bounds_of(own))));
        if !far.is_empty() {
            let height = (top.max(whole.max.y) / SLAB_STEP + 1.0).ceil() * SLAB_STEP;
            for (part, slab_height) in [(near, None), (far, Some(height))].into_iter().filter(|own| !own.0.is_empty()) {
                batch(part, DrawPass { role: Role::Shadow, slab_height });
            }
            if role == Role::Both {
                split_by_lamps(instances, (Role::Seen, whole), lamps, bounds_of, batch);
            }
            return;
        }
    }
    let pass = DrawPass { role, slab_height: None };
    // No lamp's light falls on a batch that only casts shadows.
    if role == Role::Shadow || !lamps.crowd(whole) {
        return batch(instances, pass);
    }
    lamps.split_instances(instances, bounds_of, &mut |part, _| batch(part, pass));
}
