//! Finds what is straight above or below a point.

use glam::Vec3;
use rstar::RTree;
use strewn_geometry::triangle;

use super::{Face, Index, entry};

/// Faces that are not upright, by their rectangles.
pub(crate) struct Columns(Index<[Vec3; 3]>);

impl Columns {
    pub fn new(faces: &[Face]) -> Self {
        let level = faces.iter().filter(|face| triangle::doubled_area(face.corners).y != 0.0);
        Self(RTree::bulk_load(level.map(|face| entry(face.rect(), face.corners)).collect()))
    }

    /// How far above `at` each face over or under it is, and whether it faces up.
    fn crossings(&self, at: Vec3) -> impl Iterator<Item = (f32, bool)> {
        let near = self.0.locate_all_at_point(&[at.x.into(), at.z.into()]).map(|entry| entry.data).collect::<Vec<_>>();
        near.into_iter()
            .filter_map(move |face| Some((triangle::hit(face, at, Vec3::Y)?.0, triangle::doubled_area(face).y > 0.0)))
    }

    /// Whether anything is over `at`.
    pub fn is_covered(&self, at: Vec3) -> bool {
        self.crossings(at).any(|(rise, _)| rise > 0.0)
    }

    /// The height of the nearest floor under `at`.
    pub fn floor(&self, at: Vec3) -> Option<f32> {
        self.crossings(at)
            .filter(|&(rise, faces_up)| rise <= 0.0 && faces_up)
            .map(|(rise, _)| at.y + rise)
            .reduce(f32::max)
    }
}
