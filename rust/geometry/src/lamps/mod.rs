//! Splits what is drawn into parts that each lamp can light.
//!
//! Godot's Mobile and Compatibility renderers light a mesh instance with at most 8 omni and 8 spot lamps: of the lamps whose
//! boxes touch the instance's box, those nearest its centre. So a large mesh, or a batch of many instances, loses the rest.
//!
//! Such a mesh or batch is cut in two again and again, as in a k-d tree, until no part loses a lamp that matters there. Where more lamps overlap than
//! the renderer allows, a part keeps its nearest, as a separate node would. What few lamps touch is left whole.

mod instances;
mod pacer;
mod picking;
mod shape;
mod tracking;
mod triangles;

use glam::{Affine3A, Vec3};

pub use pacer::LampPacer;
pub use picking::{Frustum, pick_lamps};
pub use shape::{Geometry, Part, Shape};
pub use tracking::LampChanges;
pub use triangles::MeshPart;

use crate::Aabb;

/// A part that is shorter than this many metres is not cut.
const LEAST_SIZE: f32 = 0.25;
/// A lost lamp matters where its distance is under this fraction of a kept lamp's. At 1, a chandelier would cut the floor under it
/// into hundreds of parts. At 0.5, a grid of overlapping lamps shows clear seams.
const CLEARLY_NEARER: f32 = 0.75;

/// Only a part that no more lamps than this touch is cut between its lamps, which saves about a third of the draw calls. A larger
/// part is cut in the middle, so that one moving lamp does not move every cut.
const FEW_LAMPS: usize = 64;

fn power_of_two_under(number: f32) -> f32 {
    libm::exp2f(libm::floorf(libm::log2f(number)))
}

/// An omni or a spot light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lamp {
    /// Identifies the lamp while it moves.
    pub id: u64,
    /// Spot and omni lamps are counted apart.
    pub is_spot: bool,
    /// Whether it has a shadow map that its reader cares for.
    pub has_shadows: bool,
    /// The bounding box of all that the lamp can light.
    pub bounds: Aabb,
    /// Range times energy. The renderer divides distances by this when it picks lamps.
    pub strength: f32,
}

impl Lamp {
    /// The renderer keeps the lamps with the lowest scores.
    fn score(&self, point: Vec3) -> f32 {
        self.bounds.centre().distance(point) / self.strength.max(0.01)
    }
}

/// The lamps around one node. The default has none, and splits nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lamps {
    /// In order of id. Their boxes have the world's axes, as the renderer's do, and are measured from the node's origin.
    all: Vec<Lamp>,
    /// From the space of what is split to the space of `all`.
    transform: Affine3A,
    /// The most lamps of each kind that light one mesh instance.
    limit: usize,
}

impl Lamps {
    /// Whether there are too few lamps to split anything.
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    fn touching(&self, bounds: Aabb) -> impl Iterator<Item = &Lamp> + Clone {
        let bounds = bounds.transformed(&self.transform);
        self.all.iter().filter(move |lamp| lamp.bounds.touches(bounds))
    }

    /// Whether more lamps of one kind touch `bounds` than the renderer allows.
    pub fn crowd(&self, bounds: Aabb) -> bool {
        let mut counts = [0, 0];
        self.touching(bounds).any(|lamp| {
            counts[usize::from(lamp.is_spot)] += 1;
            counts[usize::from(lamp.is_spot)] > self.limit
        })
    }

    /// Whether a lamp with shadows touches `bounds`.
    pub fn shadow_lamp_touches(&self, bounds: Aabb) -> bool {
        self.touching(bounds).any(|lamp| lamp.has_shadows)
    }

    /// A height above every lamp with shadows. None if the space is not upright.
    pub fn top_of_shadows(&self) -> Option<f32> {
        let (up, top) = (self.transform.matrix3.y_axis, |lamp: &Lamp| lamp.has_shadows.then_some(lamp.bounds.max.y));
        (up.y > up.length() * 0.999).then(|| self.all.iter().filter_map(top).fold(f32::MIN, f32::max) / up.y)
    }

    /// The same lamps, for splitting a mesh or a batch that is at `place` in the node.
    pub fn for_child(&self, place: Affine3A) -> Self {
        Self { transform: self.transform * place, ..self.clone() }
    }

    fn within(&self, bounds: Aabb) -> Self {
        Self { all: self.touching(bounds).copied().collect(), ..*self }
    }

    /// Where to cut a part, as an axis and a coordinate, or None if the part loses no lamp that matters.
    ///
    /// `self` has only the lamps that touch `bounds`. `spread` is the bounding box of the part's vertices, or its instances' centres.
    fn cut(&self, bounds: Aabb, spread: Aabb) -> Option<(usize, f32)> {
        let (axis, length) = (spread.size().max_position(), spread.size().max_element());
        let loses = |is_spot| self.loses_a_lamp(is_spot, bounds, spread);
        (length > LEAST_SIZE && length.is_finite() && (loses(false) || loses(true))).then_some(())?;
        // A round number in the middle half, so that a batch which gains or loses a few instances is cut in the same places.
        let step = power_of_two_under(length / 2.0);
        let middle = (axis, libm::roundf(spread.centre()[axis] / step) * step);
        let (axis, at) = self.cut_between_lamps(bounds, spread).unwrap_or(middle);
        // Far enough from the origin, floats are too coarse to lie between the two ends.
        (spread.min[axis] < at && at < spread.max[axis]).then_some((axis, at))
    }

    /// The cut that leaves the fewest parts, judged by the lamps on each side. None if no cut takes a lamp off both halves.
    fn cut_between_lamps(&self, bounds: Aabb, spread: Aabb) -> Option<(usize, f32)> {
        (self.all.len() <= FEW_LAMPS).then_some(())?;
        let size = spread.size();
        let cuts = (0..3).filter(|&axis| size[axis] * 4.0 >= size.max_element()).flat_map(|axis| {
            let (step, margin) = (power_of_two_under(size[axis] / 16.0), size[axis] / 8.0);
            let first = libm::ceilf((spread.min[axis] + margin) / step);
            let each = (0..24_u8).map(move |index| (axis, (first + f32::from(index)) * step));
            each.filter(move |&(_, at)| at <= spread.max[axis] - margin)
        });
        let cost = |&(axis, at): &(usize, f32)| {
            let (mut low, mut high) = (bounds, bounds);
            low.max[axis] -= spread.max[axis] - at;
            high.min[axis] += at - spread.min[axis];
            let counts = [low, high].map(|half| self.touching(half).count());
            let parts: usize = counts.iter().map(|count| count.div_ceil(self.limit).max(1)).sum();
            let longer_half = (at - spread.min[axis]).max(spread.max[axis] - at) / size[axis];
            (parts, counts[0].max(counts[1]), (longer_half * 100.0) as u8)
        };
        cuts.min_by_key(cost).filter(|cut| cost(cut).1 < self.all.len())
    }

    fn loses_a_lamp(&self, is_spot: bool, bounds: Aabb, spread: Aabb) -> bool {
        let mut lamps: Vec<&Lamp> = self.all.iter().filter(|lamp| lamp.is_spot == is_spot).collect();
        if lamps.len() <= self.limit {
            return false;
        }
        let (centre, spread) = (self.transform.transform_point3(bounds.centre()), spread.transformed(&self.transform));
        lamps.select_nth_unstable_by(self.limit, |a, b| a.score(centre).total_cmp(&b.score(centre)));
        let (kept, lost) = lamps.split_at(self.limit);
        lost.iter().any(|lamp| {
            let point = lamp.bounds.centre().max(spread.min).min(spread.max);
            let own = lamp.score(point);
            let is_nearest = || kept.iter().all(|other| own < other.score(point));
            kept.iter().any(|other| own < other.score(point) * CLEARLY_NEARER)
                || is_nearest() && kept.iter().any(|other| !other.bounds.contains(point))
        })
    }
}
