//! The collision of a wall piece.

use super::{FOUNDATION_DEPTH, Form, POST, STAGES, STEPS, Section, TILE, Wall, sides};
use glam::{Affine3A, Vec3};
use strewn_geometry::Shape;

impl Wall {
    /// A box for each arm and one for a pier, and for a frame the box that its shut leaves fill.
    pub(super) fn boxes(&self, form: Form, place: Affine3A) -> Vec<Shape> {
        let height = self.size(|own| &own.height) * f32::from(form.stage) / f32::from(STAGES);
        let block = |turn: Affine3A, [from, to]: [f32; 2], top: f32, depth: f32| Shape::Cuboid {
            size: Vec3::new(to - from, top + FOUNDATION_DEPTH, depth),
            place: place
                * turn
                * Affine3A::from_translation(Vec3::new(from.midpoint(to), (top - FOUNDATION_DEPTH) / 2.0, 0.0)),
        };
        let (thickness, level) = (self.size(|own| &own.thickness), Affine3A::IDENTITY);
        let width = self.size(|own| &own.pier_width) * if form.section == Section::Post { POST } else { 1.0 };
        match form.section {
            Section::Leaf => vec![block(level, [0.0, TILE], height, 0.3)],
            Section::Frame => vec![block(level, [-TILE, TILE], height, 0.3)],
            Section::Gate => {
                let frame = (level, Form { section: Section::Frame, ..form });
                self.posts().into_iter().chain([frame]).flat_map(|(place, form)| self.boxes(form, place)).collect()
            }
            Section::Tile | Section::Post => {
                let arms = sides(form.mask).map(|(_, turn)| block(turn, [0.0, 1.0], height, thickness));
                let shoulders = sides(form.broken)
                    .map(|(_, turn)| block(turn, [0.0, STEPS[1][1]], height * STEPS[0][2], thickness));
                let pier = (!form.is_straight()).then(|| block(level, [-width / 2.0, width / 2.0], height, width));
                arms.chain(shoulders).chain(pier).collect()
            }
        }
    }
}
