//! Tracks moving lamps, with padded boxes, so that a small move splits nothing again.

use glam::{Affine3A, Mat3A, Vec3};

use super::{Lamp, Lamps};
use crate::Aabb;

/// A lamp's box is padded by this fraction of its half width, which covers rounding and the node's own slight turns.
const STILL_PADDING: f32 = 0.02;
/// The padding of a lamp that has moved or changed its range, since it will probably do so again.
const MOVING_PADDING: f32 = 0.25;
/// A node's axes may drift by this fraction of their length before its lamps are measured against the new axes.
const AXIS_DRIFT: f32 = 0.02;

fn padded(bounds: Aabb, share: f32) -> Aabb {
    bounds.grown(bounds.size().max_element() / 2.0 * share)
}

/// Whether a recorded box still holds a lamp's true box, and is not much larger.
fn still_fits(recorded: Aabb, now: Aabb) -> bool {
    let is_tight = recorded.size().max_element() <= now.size().max_element() * 2.0;
    is_tight && recorded.contains(now.min) && recorded.contains(now.max)
}

impl Lamps {
    /// The lamps to use from now on, or None if `self` still serves.
    ///
    /// `node` is the node's global transform, which must be invertible. `lamps` have global boxes, and are in order of id.
    /// `limit` is the most lamps of each kind that light one mesh instance.
    pub fn updated(&self, node: Affine3A, lamps: &[Lamp], limit: usize) -> Option<Self> {
        let spots = lamps.iter().filter(|lamp| lamp.is_spot).count();
        let is_crowded = spots.max(lamps.len() - spots) > limit;
        let lamps = lamps.iter().filter(|lamp| is_crowded || lamp.has_shadows);
        if lamps.clone().next().is_none() {
            return (!self.is_empty()).then(Self::default);
        }
        let drift = node.matrix3.inverse() * self.transform.matrix3;
        let keeps_axes = !self.is_empty() && drift.abs_diff_eq(Mat3A::IDENTITY, AXIS_DRIFT);
        let axes = if keeps_axes { self.transform.matrix3 } else { node.matrix3 };
        // Through the node's own space, so that a lamp which moves with the node, as on a ship, has not moved.
        let to_recorded = axes * node.matrix3.inverse();
        let recorded = |lamp: &Lamp| {
            let centre = to_recorded * (lamp.bounds.centre() - Vec3::from(node.translation));
            let now = Aabb { min: centre - lamp.bounds.size() / 2.0, max: centre + lamp.bounds.size() / 2.0 };
            match self.find(lamp.id) {
                Some(old) if still_fits(old.bounds, now) => Lamp { has_shadows: lamp.has_shadows, ..*old },
                Some(_) => Lamp { bounds: padded(now, MOVING_PADDING), ..*lamp },
                None => Lamp { bounds: padded(now, STILL_PADDING), ..*lamp },
            }
        };
        let new = Self { all: lamps.map(recorded).collect(), transform: Affine3A::from_mat3(axes.into()), limit };
        (new != *self).then_some(new)
    }

    fn find(&self, id: u64) -> Option<&Lamp> {
        self.all.binary_search_by_key(&id, |lamp| lamp.id).ok().map(|index| &self.all[index])
    }

    /// Where `self` differs from an earlier state of the same node's lamps.
    pub fn changes_since<'a>(&'a self, old: &'a Self) -> LampChanges<'a> {
        let only_in = |own: &Self, other: &Self| {
            let is_comparable = own.transform == other.transform;
            let all: Vec<Lamp> =
                own.all.iter().filter(|lamp| !is_comparable || other.find(lamp.id) != Some(lamp)).copied().collect();
            (all.iter().fold(Aabb::EMPTY, |bounds, lamp| bounds.union(lamp.bounds)), Self { all, ..*own })
        };
        LampChanges { differences: [only_in(old, self), only_in(self, old)], states: [old, self] }
    }
}

/// The difference between two states of a node's lamps.
pub struct LampChanges<'a> {
    /// The lamps that only the old state has, and those that only the new one has, each with the bounding box of them.
    differences: [(Aabb, Lamps); 2],
    states: [&'a Lamps; 2],
}

impl LampChanges<'_> {
    /// Whether a lamp has come to `bounds`, has left, or has moved there.
    pub fn touch(&self, bounds: Aabb) -> bool {
        self.differences.iter().any(|(all, lamps)| {
            all.touches(bounds.transformed(&lamps.transform)) && lamps.touching(bounds).next().is_some()
        })
    }

    /// Whether the mesh or batch that has these `bounds` when it is whole must be split again.
    pub fn affect(&self, bounds: Aabb) -> bool {
        self.touch(bounds) && self.states.iter().any(|lamps| lamps.crowd(bounds))
    }

    /// Whether a lamp with shadows has come to `bounds`, has left, or has moved there.
    pub fn affect_casters(&self, bounds: Aabb) -> bool {
        self.differences.iter().any(|(_, lamps)| lamps.shadow_lamp_touches(bounds))
    }
}
