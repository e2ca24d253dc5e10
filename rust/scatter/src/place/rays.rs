//! Rays against the ground and the shapes of blocking pieces. They need no physics.

use glam::{DVec3, Vec3, Vec3Swizzles};
use strewn_geometry::{Rect, triangle};
use strewn_runtime::Cancel;

use super::{Placed, Placer};

/// Metres of a ray for which pieces are placed at one time.
const SEGMENT_LENGTH: f64 = 48.0;

/// Where a ray stopped.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// The point.
    pub at: DVec3,
    /// Points out of the surface that was hit.
    pub normal: Vec3,
    /// None if the ground was hit.
    pub piece: Option<Placed>,
}

/// A part of a ray, short enough to place the pieces along it at once.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    start: DVec3,
    direction: DVec3,
    span: f64,
    /// The ground under the segment.
    pub rect: Rect,
}

impl Stretch {
    pub fn all(from: DVec3, to: DVec3) -> impl Iterator<Item = Self> {
        let (direction, length) = (to - from).normalize_and_length();
        (0..(length / SEGMENT_LENGTH).ceil() as usize).map(move |number| {
            let start = from + direction * (number as f64 * SEGMENT_LENGTH);
            let span = SEGMENT_LENGTH.min(length - number as f64 * SEGMENT_LENGTH);
            let ends = [start.xz(), (start + direction * span).xz()];
            Self { start, direction, span, rect: Rect { min: ends[0].min(ends[1]), max: ends[0].max(ends[1]) } }
        })
    }
}

impl Placer {
    /// Each layer that blocks, and the ground that holds the pivots of its pieces that may reach into `rect`.
    pub(super) fn blocking_round(&self, rect: Rect) -> impl Iterator<Item = (usize, Rect)> {
        self.lattices.iter().filter(|lattice| lattice.widest.block > 0.0).map(move |lattice| {
            let [scattered, plain] = lattice.overhang;
            (lattice.rank, rect.grown(scattered.max(plain * self.largest_planted_scale()).into()))
        })
    }

    /// The blocking pieces of `layer` whose pivots are in `rect`.
    pub(super) fn place_blocking(&self, layer: usize, rect: Rect) -> Vec<Placed> {
        self.place(layer, rect, &Cancel::default(), |candidate| candidate.radii.block > 0.0)
    }

    /// The first thing that is met between `from` and `to`. A ray that starts inside a thing passes out of it.
    pub fn cast(&self, from: DVec3, to: DVec3) -> Option<Hit> {
        Stretch::all(from, to).find_map(|stretch| self.hit_in(stretch, true))
    }

    pub(super) fn hit_in(&self, Stretch { start, direction, span, rect }: Stretch, pieces: bool) -> Option<Hit> {
        let pieces = pieces
            .then(|| self.blocking_round(rect).flat_map(|(layer, near)| self.place_blocking(layer, near)))
            .into_iter()
            .flatten()
            .filter_map(|placed| self.hit_on(placed, start, direction));
        let hits = pieces.chain(self.hit_on_ground(rect, start, direction));
        let hits = hits.filter(|hit| hit.at.distance(start) <= span + 1e-3);
        hits.min_by(|a, b| a.at.distance(start).total_cmp(&b.at.distance(start)))
    }

    fn hit_on(&self, placed: Placed, start: DVec3, direction: DVec3) -> Option<Hit> {
        let (piece, offset) = (self.piece(&placed.candidate), (start - placed.origin).as_vec3());
        let bounds = piece.footprint.bounds;
        let reach = bounds.min.abs().max(bounds.max.abs()).length() * placed.candidate.scale;
        if offset.reject_from_normalized(direction.as_vec3()).length() > reach {
            return None;
        }
        let faces = piece.collision_faces().iter().map(|face| face.map(|corner| placed.basis() * corner - offset));
        first_face(faces, start, direction).map(|hit| Hit { piece: Some(placed), ..hit })
    }

    fn hit_on_ground(&self, rect: Rect, start: DVec3, direction: DVec3) -> Option<Hit> {
        let across = direction.xz().perp().normalize_or_zero();
        let is_near = |offset: glam::DVec2, diagonal: f64| offset.dot(across).abs() <= diagonal;
        first_face(self.terrain().faces(rect, start, is_near), start, direction)
    }

    /// Where `stretch` enters the ellipsoid that fills a piece's bounds.
    pub(super) fn hit_on_bounds(&self, placed: Placed, Stretch { start, direction, span, .. }: Stretch) -> Option<Hit> {
        let (from, run) = self.in_unit_ball(&placed, [start, start + direction * span]);
        let nearest = -from.dot(run) / run.length_squared();
        let share = nearest - ((1.0 - (from + run * nearest).length_squared()) / run.length_squared()).sqrt();
        let at = start + direction * span * f64::from(share);
        (0.0..=1.0).contains(&share).then(|| Hit { at, normal: -direction.as_vec3(), piece: Some(placed) })
    }

    /// The start and the length of a ray, in the space where that ellipsoid is a unit ball.
    fn in_unit_ball(&self, piece: &Placed, [from, to]: [DVec3; 2]) -> (Vec3, Vec3) {
        let bounds = self.piece(&piece.candidate).footprint.bounds;
        let own = |at: DVec3| {
            (piece.basis().inverse() * (at - piece.origin).as_vec3() - bounds.centre()) * 2.0 / bounds.size()
        };
        (own(from), own(to) - own(from))
    }
}

/// The nearest of `faces`, which are relative to `start`, that the ray meets from the front.
fn first_face(faces: impl Iterator<Item = [Vec3; 3]>, start: DVec3, direction: DVec3) -> Option<Hit> {
    let hits = faces.filter_map(|face| {
        let normal = triangle::doubled_area(face).normalize_or_zero();
        // A little larger, so that no ray slips between two triangles.
        let middle = face.iter().sum::<Vec3>() / 3.0;
        let (distance, _) = triangle::hit(face.map(|at| middle.lerp(at, 1.0002)), Vec3::ZERO, direction.as_vec3())?;
        (distance >= 0.0 && normal.dot(direction.as_vec3()) < 0.0).then_some((distance, normal))
    });
    let (distance, normal) = hits.min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(Hit { at: start + direction * f64::from(distance), normal, piece: None })
}

impl Placer {
    /// The share of the ray at which it passes through the ellipsoid that fills a piece's bounds, if it does.
    pub fn passes_through(&self, piece: &Placed, ends: [DVec3; 2]) -> Option<f32> {
        let (start, run) = self.in_unit_ball(piece, ends);
        let share = -start.dot(run) / run.length_squared();
        ((0.0..1.0).contains(&share) && (start + run * share).length() < 1.0).then_some(share)
    }
}
