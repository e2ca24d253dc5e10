//! The collision of blocking pieces as triangles, for baking navigation.

use glam::{Affine3A, DVec2, Vec3, Vec3Swizzles};
use strewn_geometry::Rect;

use super::{Placed, Placer, QueryTooLarge};
use crate::limits;

/// A rectangle of X and Z in another space, in which the placer may be moved or turned.
#[derive(Clone, Copy, Debug)]
pub struct Area {
    /// In the other space.
    pub rect: Rect,
    /// From the placer's space to the other.
    pub transform: Affine3A,
    /// A rectangle in the placer's space that holds `rect`.
    pub cover: Rect,
}

impl From<Rect> for Area {
    fn from(rect: Rect) -> Self {
        Self { rect, transform: Affine3A::IDENTITY, cover: rect }
    }
}

impl Area {
    /// Whether a triangle overlaps the rectangle from above, by the separating axis test.
    fn overlaps(&self, face: [Vec3; 3]) -> bool {
        let (middle, half) = (self.rect.min.midpoint(self.rect.max), self.rect.size() / 2.0);
        let [a, b, c] = face.map(|corner| self.transform.transform_point3(corner).xz().as_dvec2() - middle);
        [DVec2::X, DVec2::Y, (b - a).perp(), (c - b).perp(), (a - c).perp()].into_iter().all(|axis| {
            let ([a, b, c], reach) = ([a, b, c].map(|corner| corner.dot(axis)), half.dot(axis.abs()));
            a.min(b).min(c) <= reach && a.max(b).max(c) >= -reach
        })
    }
}

impl Placer {
    /// All the triangles of each blocking piece that reaches into `area`, anticlockwise from outside.
    pub fn blocking_faces(&self, area: impl Into<Area>) -> Result<Vec<[Vec3; 3]>, QueryTooLarge> {
        let area = area.into();
        self.check_slots(area.cover, |lattice| lattice.widest.block > 0.0)?;
        let Some(cover) = area.cover.clipped(self.terrain().extent()) else { return Ok(Vec::new()) };
        let own = |placed: &Placed| self.piece(&placed.candidate).collision_faces();
        let faces = |placed: Placed| {
            own(&placed).iter().map(move |face| face.map(|corner| placed.basis() * corner + placed.origin.as_vec3()))
        };
        let (mut pieces, mut triangles) = (Vec::new(), 0);
        for (layer, near) in self.blocking_round(cover) {
            for placed in self.blocks(layer, near).into_iter().flat_map(|block| self.place_blocking(layer, block)) {
                if faces(placed).any(|face| area.overlaps(face)) {
                    triangles += own(&placed).len();
                    QueryTooLarge::check(triangles, "triangles", limits::QUERY_SLOTS)?;
                    pieces.push(placed);
                }
            }
        }
        pieces.sort_by_cached_key(|Placed { candidate, .. }| {
            (candidate.layer, candidate.id.address().is_none(), candidate.id)
        });
        Ok(pieces.into_iter().flat_map(faces).collect())
    }
}
